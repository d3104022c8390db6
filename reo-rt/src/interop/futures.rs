//! Ports as a `Stream` and a `Sink`.

use std::fmt;
use std::mem;
use std::pin::Pin;
use std::task::{Context, Poll, Waker, ready};

use futures_core::{FusedStream, Stream};
use futures_sink::Sink;

use crate::port::Request;
use crate::wait::Habit;
use crate::{Receiver, SendError, Sender};

/// The [`Stream`] of [`Receiver::into_stream`].
///
/// A receive is pending from the poll that returns `Pending` until the stream gives its value, even
/// if the future of `next()` is dropped meanwhile. Dropping the stream withdraws it, as dropping a
/// [`RecvFuture`](crate::RecvFuture) does.
#[must_use = "a stream does nothing unless it is polled"]
pub struct RecvStream<T> {
    receiver: Receiver<T>,
    request: Request,
    has_ended: bool,
}

impl<T: Send + 'static> Receiver<T> {
    /// Makes this handle a [`Stream`], which ends when no more values can arrive.
    pub fn into_stream(self) -> RecvStream<T> {
        RecvStream { receiver: self, request: Request::new(), has_ended: false }
    }
}

impl<T: Send + 'static> RecvStream<T> {
    /// Withdraws the pending receive, and gives its value if one has arrived. The stream goes on.
    pub fn withdraw(&mut self) -> Option<T> {
        self.request.withdraw(&self.receiver.port)
    }
}

impl<T: Send + 'static> Stream for RecvStream<T> {
    type Item = T;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<T>> {
        let this = self.get_mut();
        let (port, mut value) = (&this.receiver.port, None);
        while value.is_none() && !this.has_ended {
            ready!(this.request.poll(port, &mut value, cx, Habit::Eager));
            this.has_ended = value.is_none() && !port.skip_failure();
        }
        Poll::Ready(value)
    }
}

impl<T: Send + 'static> FusedStream for RecvStream<T> {
    fn is_terminated(&self) -> bool {
        self.has_ended
    }
}

impl<T> Drop for RecvStream<T> {
    fn drop(&mut self) {
        self.request.cancel(&self.receiver.port);
    }
}

impl<T> fmt::Debug for RecvStream<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RecvStream").field(&self.receiver).finish()
    }
}

/// The [`Sink`] of [`Sender::into_sink`].
///
/// It holds at most one value, whose send is pending from `start_send`. Flushing waits for that
/// send. Closing flushes and then drops this handle, so other clones of the port go on. Dropping the
/// sink withdraws the send, as dropping a [`SendFuture`](crate::SendFuture) does.
#[must_use = "a sink does nothing unless it is given values"]
pub struct SendSink<T> {
    /// `None` once the sink is closed.
    sender: Option<Sender<T>>,
    request: Request,
    is_sending: bool,
}

impl<T: Send + 'static> Sender<T> {
    /// Makes this handle a [`Sink`], whose errors hold the value that was not sent.
    pub fn into_sink(self) -> SendSink<T> {
        SendSink { sender: Some(self), request: Request::new(), is_sending: false }
    }
}

impl<T: Send + 'static> SendSink<T> {
    /// Withdraws the pending send, and gives its value back unless it was sent. The sink goes on.
    pub fn withdraw(&mut self) -> Option<T> {
        self.is_sending = false;
        self.request.withdraw(&self.sender.as_ref()?.port)
    }

    /// Posts `value` if there is one, and looks how far the send is.
    fn poll_send(&mut self, mut value: Option<T>, waker: &Waker) -> Poll<Result<(), SendError<T>>> {
        // A poll that unwinds leaves the flag clear, so that the request is not polled again.
        let was_sending = mem::take(&mut self.is_sending);
        if let Some(sender) = self.sender.as_ref().filter(|_| was_sending || value.is_some()) {
            let cx = &mut Context::from_waker(waker);
            if self.request.poll(&sender.port, &mut value, cx, Habit::Eager).is_pending() {
                self.is_sending = true;
                return Poll::Pending;
            }
            if value.is_some() {
                sender.port.skip_failure();
            }
        }
        Poll::Ready(value.map_or(Ok(()), |value| Err(SendError(value))))
    }
}

impl<T: Send + 'static> Sink<T> for SendSink<T> {
    type Error = SendError<T>;

    fn poll_ready(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        self.poll_flush(cx)
    }

    fn start_send(self: Pin<&mut Self>, value: T) -> Result<(), Self::Error> {
        let this = self.get_mut();
        assert!(!this.is_sending, "`start_send` was called before `poll_ready` was ready");
        // A poll that unwound may have left its send behind.
        this.withdraw();
        // Whoever cares how the send ends polls again, and leaves a waker then.
        match this.poll_send(Some(value), Waker::noop()) {
            Poll::Ready(result) => result,
            Poll::Pending => Ok(()),
        }
    }

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        self.get_mut().poll_send(None, cx.waker())
    }

    fn poll_close(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        let this = self.get_mut();
        let result = ready!(this.poll_send(None, cx.waker()));
        this.withdraw();
        this.sender = None;
        Poll::Ready(result)
    }
}

impl<T> Drop for SendSink<T> {
    fn drop(&mut self) {
        if let Some(sender) = &self.sender {
            self.request.cancel(&sender.port);
        }
    }
}

impl<T> fmt::Debug for SendSink<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SendSink").field(&self.sender).finish()
    }
}
