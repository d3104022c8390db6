//! The futures that move many values.

use std::collections::VecDeque;
use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use crossbeam_channel::{RecvError, SendError};

use crate::port::{Handle, Inbox, Outbox, Request, SendFuture};
use crate::value::{Hand, Slot};
use crate::wait::{Habit, Status};

/// The future of [`AsyncSender::send_all`](crate::AsyncSender::send_all).
#[must_use = "a future does nothing unless it is polled"]
pub struct SendAllFuture<'a, I: Iterator> {
    port: &'a Handle<true>,
    values: I,
    send: Option<SendFuture<'a, I::Item>>,
    pub(crate) is_over: bool,
}

impl<'a, I: Iterator<Item: Send + 'static>> SendAllFuture<'a, I> {
    pub(super) fn new(port: &'a Handle<true>, values: I) -> Self {
        Self { port, values, send: None, is_over: false }
    }

    /// Stops, and gives the value that had been pulled from the iterator but not sent, if any.
    pub fn withdraw(self) -> Option<I::Item> {
        self.send?.withdraw()
    }
}

impl<I: Iterator<Item: Send + 'static>> Future for SendAllFuture<'_, I> {
    type Output = Result<(), SendError<I::Item>>;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let Self { port, values, send, is_over } = self.get_mut();
        assert!(!*is_over, "a `SendAllFuture` was polled after it completed");
        let result = loop {
            if send.is_none() {
                *send = values.next().map(|value| SendFuture::new(port, value, Habit::Future));
            }
            let Some(pending) = send else { break Ok(()) };
            let result = ready!(Pin::new(pending).poll(cx));
            *send = None;
            if result.is_err() {
                break result;
            }
        };
        *is_over = true;
        Poll::Ready(result)
    }
}

/// The future of [`AsyncSender::send_many`](crate::AsyncSender::send_many).
#[must_use = "a future does nothing unless it is polled"]
pub struct SendManyFuture<'a, T: 'static> {
    port: &'a Handle<true>,
    request: Request,
    outbox: Outbox<'a, T>,
    pub(crate) is_over: bool,
}

impl<'a, T: Send + 'static> SendManyFuture<'a, T> {
    pub(super) fn new(port: &'a Handle<true>, values: &'a mut Vec<T>) -> Self {
        Self { port, request: Request::new(), outbox: Outbox::new(values), is_over: false }
    }

    /// Stops, and leaves in the `Vec` exactly what has not been sent. Dropping it does the same.
    pub fn withdraw(self) {}
}

impl<T: Send + 'static> Future for SendManyFuture<'_, T> {
    type Output = Result<(), SendError<()>>;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let Self { port, request, outbox, is_over } = self.get_mut();
        let mut status = Status::Done;
        while status == Status::Done && (request.is_under_way() || !outbox.values.is_empty()) {
            status = ready!(request.poll(port, outbox, cx, Habit::Future));
        }
        *is_over = true;
        Poll::Ready(if status == Status::Done { Ok(()) } else { Err(SendError(())) })
    }
}

/// Takes values back without asking for `T: Send`, which a `Drop` cannot.
struct Unsent<'a, T>(&'a mut VecDeque<T>);

impl<T: 'static> Hand for Unsent<'_, T> {
    fn give(&mut self, _: &mut Slot) {}

    fn receive(&mut self, slot: &mut Slot) {
        self.0.push_front(slot.take().into_inner());
    }
}

impl<T: 'static> Drop for SendManyFuture<'_, T> {
    fn drop(&mut self) {
        self.request.withdraw_to(self.port, &mut Unsent(&mut self.outbox.values));
    }
}

/// The future of [`AsyncReceiver::recv_many`](crate::AsyncReceiver::recv_many).
#[must_use = "a future does nothing unless it is polled"]
pub struct RecvManyFuture<'a, T> {
    port: &'a Handle<false>,
    request: Request,
    inbox: Inbox<'a, T>,
    pub(crate) is_over: bool,
}

impl<'a, T: Send + 'static> RecvManyFuture<'a, T> {
    pub(super) fn new(port: &'a Handle<false>, values: &'a mut Vec<T>, limit: usize) -> Self {
        Self { port, request: Request::new(), inbox: Inbox::new(values, limit), is_over: false }
    }

    /// Stops. If steps have given it values, it appends those; it returns how many it appended.
    pub fn withdraw(mut self) -> usize {
        let before = self.inbox.count();
        self.request.withdraw_to(self.port, &mut self.inbox);
        self.inbox.count() - before
    }
}

impl<T: Send + 'static> Future for RecvManyFuture<'_, T> {
    type Output = Result<usize, RecvError>;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let Self { port, request, inbox, is_over } = self.get_mut();
        assert!(!*is_over, "a `RecvManyFuture` was polled after it completed");
        let has_failed =
            inbox.room > 0 && ready!(request.poll(port, inbox, cx, Habit::Future)) != Status::Done;
        *is_over = true;
        if !has_failed {
            inbox.top_up(port);
        }
        Poll::Ready(if has_failed { Err(RecvError) } else { Ok(inbox.count()) })
    }
}

impl<T> Drop for RecvManyFuture<'_, T> {
    fn drop(&mut self) {
        self.request.cancel(self.port);
    }
}

// No value and no iterator is ever pinned.
impl<I: Iterator> Unpin for SendAllFuture<'_, I> {}
impl<T> Unpin for SendManyFuture<'_, T> {}

impl<I: Iterator> fmt::Debug for SendAllFuture<'_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.port.describe("SendAllFuture", f)
    }
}

impl<T> fmt::Debug for SendManyFuture<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.port.describe("SendManyFuture", f)
    }
}

impl<T> fmt::Debug for RecvManyFuture<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.port.describe("RecvManyFuture", f)
    }
}
