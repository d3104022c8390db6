//! The handle on an input port.

use std::fmt;
use std::marker::PhantomData;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::time::{Duration, Instant};

use crossbeam_channel::{SendError, SendTimeoutError, TrySendError};

use super::{ClosedFuture, Handle, Patience, SendFuture};
use crate::wait::{Habit, Status};

/// Sends values to an `input` port of a connector.
///
/// Clones share the port, and their sends complete in the order in which they arrive. The port
/// closes when the last clone is dropped, or on [`close`](Self::close).
///
/// A send completes when a step of the connector takes its value. A send that fails has had no
/// effect, and its error holds the value.
///
/// Any operation, also a `try_` or a timed one, may run the connector's functions or wait for one that is
/// running. A timeout bounds only the wait for other parties.
///
/// # Panics
///
/// An operation passes on the panics of the functions that it runs.
pub struct Sender<T> {
    pub(crate) port: Handle<true>,
    values: PhantomData<fn(T) -> T>,
}

impl<T> Sender<T> {
    pub(crate) fn new(port: Handle<true>) -> Self {
        Self { port, values: PhantomData }
    }

    /// Waits until no send on this port can complete any more. Cancelling it has no effect.
    pub fn closed(&self) -> ClosedFuture<'_> {
        ClosedFuture::new(&self.port, Habit::Eager)
    }
}

impl<T: Send + 'static> Sender<T> {
    /// Sends a value, and blocks until a step takes it.
    ///
    /// # Errors
    ///
    /// The send can never complete, because ports have closed or the connector is poisoned.
    #[inline]
    pub fn send(&self, value: T) -> Result<(), SendError<T>> {
        match self.port.perform(Some(value), Patience::Forever) {
            (_, None) => Ok(()),
            (_, Some(value)) => Err(SendError(value)),
        }
    }

    /// Sends a value if a step can take it now.
    ///
    /// # Errors
    ///
    /// `Full` if the send would have to wait, and `Disconnected` if it can never complete.
    #[inline]
    pub fn try_send(&self, value: T) -> Result<(), TrySendError<T>> {
        self.port.try_send(value)
    }

    /// Sends a value, and blocks for at most `timeout`.
    ///
    /// # Errors
    ///
    /// `Timeout` if the time ran out, and `Disconnected` if the send can never complete.
    pub fn send_timeout(&self, value: T, timeout: Duration) -> Result<(), SendTimeoutError<T>> {
        self.send_timed(value, Patience::lasting(timeout))
    }

    /// Sends a value, and blocks until `deadline` at the latest.
    ///
    /// # Errors
    ///
    /// `Timeout` if the time ran out, and `Disconnected` if the send can never complete.
    pub fn send_deadline(&self, value: T, deadline: Instant) -> Result<(), SendTimeoutError<T>> {
        self.send_timed(value, Patience::Until(deadline))
    }

    /// Sends from a task, but **a send that loses a `select!` may have been made**; that of an
    /// [`AsyncSender`](crate::AsyncSender) is safe to cancel at a buffer.
    ///
    /// It has the result of [`send`](Self::send), and is pending from its first poll: another party may fire
    /// its step at any time. Cancelling it withdraws the send unless that has happened, which
    /// [`SendFuture::withdraw`] tells.
    pub fn send_async(&self, value: T) -> SendFuture<'_, T> {
        SendFuture::new(&self.port, value, Habit::Eager)
    }

    fn send_timed(&self, value: T, patience: Patience) -> Result<(), SendTimeoutError<T>> {
        match self.port.perform(Some(value), patience) {
            (_, None) => Ok(()),
            (Status::Waiting, Some(value)) => Err(SendTimeoutError::Timeout(value)),
            (_, Some(value)) => Err(SendTimeoutError::Disconnected(value)),
        }
    }
}

impl<T> Clone for Sender<T> {
    fn clone(&self) -> Self {
        Self { port: self.port.clone(), values: PhantomData }
    }
}

impl<T> fmt::Debug for Sender<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.port.describe("Sender", f)
    }
}

impl<T> UnwindSafe for Sender<T> {}
impl<T> RefUnwindSafe for Sender<T> {}
