//! The futures of ports. They need no particular executor.

use std::fmt;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::pin::Pin;
use std::task::{Context, Poll};

use crossbeam_channel::{RecvError, SendError};

use super::request::budgeted;
use super::{Handle, Port, Request};
use crate::wait::Habit;

/// The future of [`AsyncSender::send`](crate::AsyncSender::send) and of
/// [`Sender::send_async`](crate::Sender::send_async), which say when its step can fire.
///
/// Dropping it withdraws the send and drops the value, unless a step has taken the value already: then it
/// stays sent.
#[must_use = "a future does nothing unless it is polled"]
pub struct SendFuture<'a, T> {
    port: &'a Handle<true>,
    /// Cancelling leaves nothing to drop.
    request: ManuallyDrop<Request>,
    value: Option<T>,
    habit: Habit,
    pub(crate) is_over: bool,
}

impl<'a, T: Send + 'static> SendFuture<'a, T> {
    #[inline]
    pub(crate) fn new(port: &'a Handle<true>, value: T, habit: Habit) -> Self {
        Self { port, request: ManuallyDrop::default(), value: Some(value), habit, is_over: false }
    }

    /// Withdraws the send and gives the value back, or gives `None` if it was sent.
    pub fn withdraw(mut self) -> Option<T> {
        self.value.take().or_else(|| self.request.withdraw(self.port))
    }
}

impl<T: Send + 'static> Future for SendFuture<'_, T> {
    type Output = Result<(), SendError<T>>;

    #[inline(always)]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.get_mut();
        assert!(!this.is_over, "a `SendFuture` was polled after it completed or panicked");
        this.is_over = true;
        let poll = this.request.poll(this.port, &mut this.value, cx, this.habit);
        this.is_over = poll.is_ready();
        poll.map(|_| this.value.take().map_or(Ok(()), |value| Err(SendError(value))))
    }
}

// The value is never pinned.
impl<T> Unpin for SendFuture<'_, T> {}

impl<T> Drop for SendFuture<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.request.cancel(self.port);
    }
}

impl<T> fmt::Debug for SendFuture<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.port.describe("SendFuture", f)
    }
}

/// The future of [`AsyncReceiver::recv`](crate::AsyncReceiver::recv) and of
/// [`Receiver::recv_async`](crate::Receiver::recv_async), which say when its step can fire.
///
/// Dropping it withdraws the receive. If a step has given it a value already, that goes to the port's next
/// receive.
#[must_use = "a future does nothing unless it is polled"]
pub struct RecvFuture<'a, T> {
    port: &'a Handle<false>,
    request: ManuallyDrop<Request>,
    habit: Habit,
    pub(crate) is_over: bool,
    values: PhantomData<fn() -> T>,
}

impl<'a, T: Send + 'static> RecvFuture<'a, T> {
    #[inline]
    pub(crate) fn new(port: &'a Handle<false>, habit: Habit) -> Self {
        Self { port, request: ManuallyDrop::default(), habit, is_over: false, values: PhantomData }
    }

    /// Withdraws the receive, and gives the value if one has arrived.
    pub fn withdraw(mut self) -> Option<T> {
        self.request.withdraw(self.port)
    }
}

impl<T: Send + 'static> Future for RecvFuture<'_, T> {
    type Output = Result<T, RecvError>;

    #[inline(always)]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let (this, mut value) = (self.get_mut(), None);
        let poll = this.request.poll(this.port, &mut value, cx, this.habit);
        this.is_over = poll.is_ready();
        poll.map(|_| value.ok_or(RecvError))
    }
}

impl<T> Drop for RecvFuture<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.request.cancel(self.port);
    }
}

impl<T> fmt::Debug for RecvFuture<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.port.describe("RecvFuture", f)
    }
}

/// The future of [`Sender::closed`](crate::Sender::closed) and [`AsyncSender::closed`](crate::AsyncSender::closed).
#[must_use = "a future does nothing unless it is polled"]
pub struct ClosedFuture<'a> {
    port: &'a Port,
    request: Request,
    habit: Habit,
    pub(crate) is_over: bool,
}

impl<'a> ClosedFuture<'a> {
    pub(crate) fn new(port: &'a Port, habit: Habit) -> Self {
        Self { port, request: Request::new(), habit, is_over: false }
    }

    /// Stops waiting. Dropping it does the same.
    pub fn withdraw(self) {}
}

impl Future for ClosedFuture<'_> {
    type Output = ();

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let this = self.get_mut();
        let poll = budgeted(cx, this.habit, |waker| this.request.poll_closed(this.port, waker));
        this.is_over = poll.is_ready();
        poll
    }
}

impl Drop for ClosedFuture<'_> {
    fn drop(&mut self) {
        self.request.cancel(self.port);
    }
}

impl fmt::Debug for ClosedFuture<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.port.describe("ClosedFuture", f)
    }
}
