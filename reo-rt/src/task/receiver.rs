//! The handle on an output port, for tasks.

use std::fmt;
use std::marker::PhantomData;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::task::{Context, Poll};

use crossbeam_channel::{RecvError, TryRecvError};

use super::RecvManyFuture;
use crate::port::{Handle, Receiver, RecvFuture, Request};
use crate::wait::Habit;

/// Receives values from an `async output` of a connector, on any executor.
///
/// Its methods are named as in tokio's `mpsc`, but take `&self`, and end with an error instead of `None`.
/// Clones share the port, and each value goes to one of them. With the feature `futures` it is a `Stream`.
///
/// ```
/// use reo_rt::reo;
///
/// reo! {
///     connector Jobs {
///         input tx: u32;
///         async output rx: u32;
///
///         tx -> fifo(8) -> rx;
///     }
/// }
///
/// let Jobs { tx, rx } = Jobs::new();
/// std::thread::spawn(move || tx.send_all(1..=3));
/// let sum = futures::executor::block_on(async {
///     let mut sum = 0;
///     while let Ok(job) = rx.recv().await {
///         sum += job;
///     }
///     sum
/// });
/// assert_eq!(sum, 6);
/// ```
///
/// # Cancelling
///
/// A value is taken from a buffer while the future is being polled, and at no other time. So a worker that
/// quits by `select!`, `timeout` or `abort` takes no queued value with it.
///
/// A step that needs another operation too, such as a rendezvous, fires as soon as all are there. So does
/// one that a `lossy()` or `priority()` would otherwise pass over. If the future is dropped after that,
/// its value goes to the port's next receive; [`RecvFuture::withdraw`] hands it out instead.
pub struct AsyncReceiver<T> {
    pub(crate) port: Handle<false>,
    /// The receive of [`poll_recv`](Self::poll_recv), and whether that is under way.
    request: Mutex<Request>,
    is_streaming: AtomicBool,
    #[cfg(feature = "futures")]
    pub(crate) has_ended: bool,
    values: PhantomData<fn(T) -> T>,
}

impl<T> AsyncReceiver<T> {
    pub(crate) fn new(port: Handle<false>) -> Self {
        let (request, is_streaming) = Default::default();
        Self {
            port: port.for_tasks(),
            request,
            is_streaming,
            #[cfg(feature = "futures")]
            has_ended: false,
            values: PhantomData,
        }
    }

    /// Makes this a handle for threads, on the same port.
    pub fn into_sync(self) -> Receiver<T> {
        Receiver::new(self.port.clone())
    }

    /// The port, for a receive that is not the stream's. That would otherwise take its value at a rendezvous.
    #[inline]
    pub(crate) fn handle(&self) -> &Handle<false> {
        if self.is_streaming.load(Relaxed) {
            self.stop_streaming();
        }
        &self.port
    }

    #[cold]
    fn stop_streaming(&self) {
        self.is_streaming.store(false, Relaxed);
        let mut held = crate::lock::lock(&self.request);
        let mut request = std::mem::take(&mut *held);
        drop(held);
        request.cancel(&self.port);
    }
}

impl<T> Receiver<T> {
    /// Makes this a handle for tasks, on the same port.
    pub fn into_async(self) -> AsyncReceiver<T> {
        AsyncReceiver::new(self.port)
    }
}

impl<T: Send + 'static> AsyncReceiver<T> {
    /// Receives a value. It fails once no more can arrive.
    ///
    /// [Cancelling](Self#cancelling) it at a buffer has no effect, and it never loses a value while the port
    /// is open.
    #[inline]
    pub fn recv(&self) -> RecvFuture<'_, T> {
        RecvFuture::new(self.handle(), Habit::Future)
    }

    /// Receives a value if a step can give one now. It may overtake futures that wait for a buffer.
    ///
    /// # Errors
    ///
    /// As [`Receiver::try_recv`].
    #[inline]
    pub fn try_recv(&self) -> Result<T, TryRecvError> {
        self.handle().try_recv()
    }

    /// Waits for one value, appends it and those that need no wait, up to `limit` in all, and gives their
    /// number. It fails once no more can arrive. A `limit` of 0 gives `Ok(0)` at once.
    ///
    /// [Cancelling](Self#cancelling) it is as for [`recv`](Self::recv), and leaves `values` as they were.
    pub fn recv_many<'a>(&'a self, values: &'a mut Vec<T>, limit: usize) -> RecvManyFuture<'a, T> {
        RecvManyFuture::new(self.handle(), values, limit)
    }

    /// Receives a value, or arranges for the task to be woken when it should ask again. This is what the
    /// `Stream` does.
    ///
    /// At a buffer, a receiver that is not polled again holds no value and holds nobody up. At a rendezvous
    /// its receive stays pending, until it is dropped or used for another.
    #[inline]
    pub fn poll_recv(&mut self, cx: &mut Context<'_>) -> Poll<Result<T, RecvError>> {
        let request = self.request.get_mut().unwrap_or_else(PoisonError::into_inner);
        let (mut value, is_streaming) = (None, self.is_streaming.get_mut());
        // It stays set if the poll unwinds.
        *is_streaming = true;
        let poll = request.poll(&self.port, &mut value, cx, Habit::Stream);
        *is_streaming = request.is_under_way();
        poll.map(|_| value.ok_or(RecvError))
    }
}

impl<T> Drop for AsyncReceiver<T> {
    fn drop(&mut self) {
        self.handle();
    }
}

impl<T> Clone for AsyncReceiver<T> {
    fn clone(&self) -> Self {
        Self::new(self.port.clone())
    }
}

impl<T> fmt::Debug for AsyncReceiver<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.port.describe("AsyncReceiver", f)
    }
}

impl<T> UnwindSafe for AsyncReceiver<T> {}
impl<T> RefUnwindSafe for AsyncReceiver<T> {}
