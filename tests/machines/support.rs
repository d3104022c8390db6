//! Pending operations and calls with a deadline, so that no test here can hang.

use futures::FutureExt;
use reo_rt::{Receiver, Sender, TryRecvError, TrySendError};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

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

/// A call on a thread of its own, so that a hang fails one test.
pub struct Call<T>(mpsc::Receiver<thread::Result<T>>);

impl<T: Send + 'static> Call<T> {
    pub fn start(call: impl FnOnce() -> T + Send + 'static) -> Self {
        let (done, result) = mpsc::channel();
        thread::spawn(move || _ = done.send(catch_unwind(AssertUnwindSafe(call))));
        Call(result)
    }

    /// Starts a call that must block, and gives it time to do so.
    #[track_caller]
    pub fn blocked(call: impl FnOnce() -> T + Send + 'static) -> Self {
        let call = Self::start(call);
        assert!(call.0.recv_timeout(Duration::from_millis(20)).is_err(), "it should wait");
        call
    }

    #[track_caller]
    pub fn outcome(self) -> thread::Result<T> {
        self.0.recv_timeout(Duration::from_secs(10)).expect("the call hangs")
    }

    #[track_caller]
    pub fn result(self) -> T {
        self.outcome().unwrap_or_else(|panic| resume_unwind(panic))
    }
}

pub fn is_refused<T: Send + 'static>(port: &Sender<T>, value: T) -> bool {
    matches!(port.try_send(value), Err(TrySendError::Disconnected(_)))
}

/// Expands `$tests` twice: with listed steps, and with the option that makes connectors lazy.
macro_rules! listed_and_lazy {
    ($tests:ident) => {
        mod listed {
            use super::*;
            $tests!();
        }
        mod lazy {
            use super::*;
            $tests!(#[reo(lazy)]);
        }
    };
}
pub(crate) use listed_and_lazy;
