//! Takes part in one step at several ports from one thread, so that no test here can hang.

use futures::FutureExt;
use reo_rt::{Receiver, Sender, TryRecvError, TrySendError};

/// A send or receive that is pending until it is asked for its outcome.
pub struct Pending<'a, T>(
    futures::future::MaybeDone<futures::future::LocalBoxFuture<'a, Option<T>>>,
);

impl<'a, T> Pending<'a, T> {
    fn start(operation: impl Future<Output = Option<T>> + 'a) -> Self {
        let mut operation = futures::future::maybe_done(operation.boxed_local());
        (&mut operation).now_or_never();
        Pending(operation)
    }

    /// What it gave, if it has succeeded by now. Otherwise it is withdrawn.
    pub fn outcome(mut self) -> Option<T> {
        (&mut self.0).now_or_never();
        std::pin::Pin::new(&mut self.0).take_output().flatten()
    }

    pub fn succeeded(self) -> bool {
        self.outcome().is_some()
    }
}

pub fn offer<T: Send + 'static>(port: &Sender<T>, value: T) -> Pending<'_, ()> {
    Pending::start(port.send_async(value).map(Result::ok))
}

pub fn ask<T: Send + 'static>(port: &Receiver<T>) -> Pending<'_, T> {
    Pending::start(port.recv_async().map(Result::ok))
}

/// Sends a value and receives one, in the same step or one after the other.
pub fn exchange<T: Send + 'static, U: Send + 'static>(
    input: &Sender<T>,
    value: T,
    output: &Receiver<U>,
) -> Option<U> {
    let _offered = offer(input, value);
    output.try_recv().ok()
}

/// Sends values that are each accepted at once.
#[track_caller]
pub fn feed<T: Send + 'static>(port: &Sender<T>, values: impl IntoIterator<Item = T>) {
    for value in values {
        assert!(port.try_send(value).is_ok(), "the value was not accepted");
    }
}

pub fn is_full<T: Send + 'static>(port: &Sender<T>, value: T) -> bool {
    matches!(port.try_send(value), Err(TrySendError::Full(_)))
}

pub fn has_ended<T: Send + 'static>(port: &Receiver<T>) -> bool {
    matches!(port.try_recv(), Err(TryRecvError::Disconnected))
}

pub fn is_empty<T: Send + 'static>(port: &Receiver<T>) -> bool {
    matches!(port.try_recv(), Err(TryRecvError::Empty))
}
