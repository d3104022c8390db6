//! The handle on an output port, and its iterators.

use std::fmt;
use std::iter::FusedIterator;
use std::marker::PhantomData;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::time::{Duration, Instant};

use crossbeam_channel::{RecvError, RecvTimeoutError, TryRecvError};

use super::{Handle, Patience, RecvFuture};
use crate::wait::{Habit, Status};

/// Receives values from an `output` port of a connector.
///
/// Clones share the port: each value goes to one of them, in the order in which their receives
/// arrive. The port closes when the last clone is dropped, or on [`close`](Self::close).
///
/// Any operation, also a `try_` or a timed one, may run the connector's functions or wait for one that is
/// running. A timeout bounds only the wait for other parties.
///
/// # Panics
///
/// An operation passes on the panics of the functions that it runs.
pub struct Receiver<T> {
    pub(crate) port: Handle<false>,
    values: PhantomData<fn(T) -> T>,
}

impl<T> Receiver<T> {
    pub(crate) fn new(port: Handle<false>) -> Self {
        Self { port, values: PhantomData }
    }
}

impl<T: Send + 'static> Receiver<T> {
    /// Blocks until a step gives a value.
    ///
    /// # Errors
    ///
    /// No value can ever arrive, because ports have closed or the connector is poisoned.
    #[inline]
    pub fn recv(&self) -> Result<T, RecvError> {
        self.port.perform(None, Patience::Forever).1.ok_or(RecvError)
    }

    /// Receives a value if a step can give one now.
    ///
    /// # Errors
    ///
    /// `Empty` if the receive would have to wait, and `Disconnected` if no value can ever arrive.
    #[inline]
    pub fn try_recv(&self) -> Result<T, TryRecvError> {
        self.port.try_recv()
    }

    /// Receives a value, and blocks for at most `timeout`.
    ///
    /// # Errors
    ///
    /// `Timeout` if the time ran out, and `Disconnected` if no value can ever arrive.
    pub fn recv_timeout(&self, timeout: Duration) -> Result<T, RecvTimeoutError> {
        self.recv_timed(Patience::lasting(timeout))
    }

    /// Receives a value, and blocks until `deadline` at the latest.
    ///
    /// # Errors
    ///
    /// `Timeout` if the time ran out, and `Disconnected` if no value can ever arrive.
    pub fn recv_deadline(&self, deadline: Instant) -> Result<T, RecvTimeoutError> {
        self.recv_timed(Patience::Until(deadline))
    }

    /// Receives in a task, but **can strand a value in a `select!`**; an
    /// [`AsyncReceiver`](crate::AsyncReceiver) is safe to cancel at a buffer.
    ///
    /// It has the result of [`recv`](Self::recv), and is pending from its first poll: another party may fire
    /// its step at any time. If it is cancelled after that, the value waits for this port's next receive, and
    /// is dropped if there is none.
    pub fn recv_async(&self) -> RecvFuture<'_, T> {
        RecvFuture::new(&self.port, Habit::Eager)
    }

    /// Blocks for each value, until no more can arrive.
    pub fn iter(&self) -> Iter<'_, T> {
        Iter(self)
    }

    /// Gives the values that can be had without waiting.
    pub fn try_iter(&self) -> TryIter<'_, T> {
        TryIter(self)
    }

    fn recv_timed(&self, patience: Patience) -> Result<T, RecvTimeoutError> {
        match self.port.perform(None, patience) {
            (_, Some(value)) => Ok(value),
            (Status::Waiting, None) => Err(RecvTimeoutError::Timeout),
            (_, None) => Err(RecvTimeoutError::Disconnected),
        }
    }
}

impl<T> Clone for Receiver<T> {
    fn clone(&self) -> Self {
        Self { port: self.port.clone(), values: PhantomData }
    }
}

impl<T> fmt::Debug for Receiver<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.port.describe("Receiver", f)
    }
}

impl<T> UnwindSafe for Receiver<T> {}
impl<T> RefUnwindSafe for Receiver<T> {}

/// The iterator of [`Receiver::iter`].
pub struct Iter<'a, T>(&'a Receiver<T>);

/// The iterator of [`Receiver::try_iter`].
pub struct TryIter<'a, T>(&'a Receiver<T>);

/// An iterator that owns a [`Receiver`], and blocks for each value until no more can arrive.
pub struct IntoIter<T>(Receiver<T>);

macro_rules! iterators {
    ($($name:ident $(<$life:lifetime>)? by $method:ident),*) => {$(
        impl<T: Send + 'static> Iterator for $name<$($life,)? T> {
            type Item = T;

            #[inline]
            fn next(&mut self) -> Option<T> {
                self.0.$method().ok()
            }
        }

        impl<T> fmt::Debug for $name<$($life,)? T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.0).finish()
            }
        }
    )*};
}

iterators!(Iter<'_> by recv, TryIter<'_> by try_recv, IntoIter by recv_skipping);

impl<T: Send + 'static> Receiver<T> {
    /// For an iterator that owns its port, where nobody could ask why it has ended.
    #[inline]
    fn recv_skipping(&self) -> Result<T, RecvError> {
        loop {
            match self.recv() {
                Err(_) if self.port.skip_failure() => {}
                result => return result,
            }
        }
    }
}

// A port that has disconnected stays so. Only a receive that is cancelled can still give a value back.
impl<T: Send + 'static> FusedIterator for Iter<'_, T> {}
impl<T: Send + 'static> FusedIterator for IntoIter<T> {}

impl<'a, T: Send + 'static> IntoIterator for &'a Receiver<T> {
    type Item = T;
    type IntoIter = Iter<'a, T>;

    fn into_iter(self) -> Iter<'a, T> {
        self.iter()
    }
}

impl<T: Send + 'static> IntoIterator for Receiver<T> {
    type Item = T;
    type IntoIter = IntoIter<T>;

    fn into_iter(self) -> IntoIter<T> {
        IntoIter(self)
    }
}
