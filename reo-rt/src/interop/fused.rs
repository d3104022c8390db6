//! The traits of the `futures` crate, for the handles for tasks and for all futures.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_core::{FusedFuture, FusedStream, Stream};

use crate::port::{ClosedFuture, RecvFuture, SendFuture};
use crate::task::{AsyncReceiver, RecvManyFuture, SendAllFuture, SendManyFuture};

/// See [`poll_recv`](AsyncReceiver::poll_recv). It ends when no more values can arrive.
impl<T: Send + 'static> Stream for AsyncReceiver<T> {
    type Item = T;

    #[inline]
    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<T>> {
        let this = self.get_mut();
        while !this.has_ended {
            match ready!(this.poll_recv(cx)) {
                Ok(value) => return Poll::Ready(Some(value)),
                Err(_) => this.has_ended = !this.port.skip_failure(),
            }
        }
        Poll::Ready(None)
    }
}

impl<T: Send + 'static> FusedStream for AsyncReceiver<T> {
    fn is_terminated(&self) -> bool {
        self.has_ended
    }
}

macro_rules! fused {
    ($([$($generics:tt)*] $future:ty;)*) => {$(
        impl<$($generics)*> FusedFuture for $future {
            fn is_terminated(&self) -> bool {
                self.is_over
            }
        }
    )*};
}

fused! {
    [] ClosedFuture<'_>;
    [T: Send + 'static] RecvFuture<'_, T>;
    [T: Send + 'static] RecvManyFuture<'_, T>;
    [T: Send + 'static] SendFuture<'_, T>;
    [T: Send + 'static] SendManyFuture<'_, T>;
    [I: Iterator<Item: Send + 'static>] SendAllFuture<'_, I>;
}
