//! The handle on an input port, for tasks.

use std::fmt;
use std::marker::PhantomData;
use std::panic::{RefUnwindSafe, UnwindSafe};

use crossbeam_channel::TrySendError;

use super::{SendAllFuture, SendManyFuture};
use crate::port::{ClosedFuture, Handle, SendFuture, Sender};
use crate::wait::Habit;

/// Sends values to an `async input` of a connector, on any executor.
///
/// Its methods are named as in tokio's `mpsc`. Clones share the port, which closes when the last is dropped.
///
/// ```
/// use reo_rt::reo;
///
/// reo! {
///     async connector Jobs {
///         input tx: u32;
///         output rx: u32;
///
///         tx -> fifo(8) -> rx;
///     }
/// }
///
/// let Jobs { tx, rx } = Jobs::new();
/// futures::executor::block_on(async {
///     tx.send(7).await.unwrap();
///     assert_eq!(rx.recv().await, Ok(7));
/// });
/// ```
///
/// # Cancelling
///
/// A send that waits only for a buffer is made while its future is being polled, and at no other time.
/// So if the future loses a `select!`, times out or is aborted, nothing has been sent.
///
/// A step that needs another operation too, such as a rendezvous or a barrier, fires as soon as all are
/// there. So does one that a `lossy()` or `priority()` would otherwise pass over. There a value may have
/// been sent since the last poll; [`SendFuture::withdraw`] tells whether it was.
pub struct AsyncSender<T> {
    pub(crate) port: Handle<true>,
    values: PhantomData<fn(T) -> T>,
}

impl<T> AsyncSender<T> {
    pub(crate) fn new(port: Handle<true>) -> Self {
        Self { port: port.for_tasks(), values: PhantomData }
    }

    /// Makes this a handle for threads, on the same port.
    pub fn into_sync(self) -> Sender<T> {
        Sender::new(self.port)
    }

    /// Completes when no send can complete any more. Cancelling it has no effect.
    pub fn closed(&self) -> ClosedFuture<'_> {
        ClosedFuture::new(&self.port, Habit::Future)
    }
}

impl<T> Sender<T> {
    /// Makes this a handle for tasks, on the same port.
    pub fn into_async(self) -> AsyncSender<T> {
        AsyncSender::new(self.port)
    }
}

impl<T: Send + 'static> AsyncSender<T> {
    /// Sends a value, and completes when a step has taken it. If the port disconnects first, the error
    /// holds the value.
    ///
    /// [Cancelling](Self#cancelling) it at a buffer drops the value, and has no other effect.
    #[inline]
    pub fn send(&self, value: T) -> SendFuture<'_, T> {
        SendFuture::new(&self.port, value, Habit::Future)
    }

    /// Sends a value if a step can take it now. It may overtake futures that wait for a buffer.
    ///
    /// # Errors
    ///
    /// As [`Sender::try_send`].
    #[inline]
    pub fn try_send(&self, value: T) -> Result<(), TrySendError<T>> {
        self.port.try_send(value)
    }

    /// Sends the values of an iterator in order, and stops at the first that fails, which the error holds.
    /// It pulls a value only when the one before has been sent.
    ///
    /// [Cancelling](Self#cancelling) it drops the iterator and the value that was waiting. Earlier values
    /// stay sent.
    pub fn send_all<I: IntoIterator<Item = T>>(&self, values: I) -> SendAllFuture<'_, I::IntoIter> {
        SendAllFuture::new(&self.port, values.into_iter())
    }

    /// Sends all of `values`, from the front. This is faster than a loop.
    ///
    /// Whatever a failure or [cancelling](Self#cancelling) leaves unsent stays in `values`.
    pub fn send_many<'a>(&'a self, values: &'a mut Vec<T>) -> SendManyFuture<'a, T> {
        SendManyFuture::new(&self.port, values)
    }
}

impl<T> Clone for AsyncSender<T> {
    fn clone(&self) -> Self {
        Self::new(self.port.clone())
    }
}

impl<T> fmt::Debug for AsyncSender<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.port.describe("AsyncSender", f)
    }
}

impl<T> UnwindSafe for AsyncSender<T> {}
impl<T> RefUnwindSafe for AsyncSender<T> {}
