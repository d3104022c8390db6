//! Definitions in both their forms, and the means to watch ports without blocking.

use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::pin::Pin;
use std::sync::mpsc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;
use std::{io, process, thread};

use reo_rt::{Clock, Receiver, Sender, TryRecvError, TrySendError};

/// Makes two modules of these definitions, each in braces, and tests: one with listed steps, and
/// one lazy.
macro_rules! listed_and_lazy {
    (imports { $($import:tt)* } definitions { $({ $($definition:tt)* })* } $($test:item)*) => {
        mod listed {
            use super::*;
            reo_rt::reo! { $($import)* $($($definition)*)* }
            $($test)*
        }
        mod lazy {
            use super::*;
            reo_rt::reo! { $($import)* $(#[reo(lazy)] $($definition)*)* }
            $($test)*
        }
    };
}

pub const NANO: Duration = Duration::from_nanos(1);
/// Longer than any test may take.
pub const AGES: Duration = Duration::from_secs(3600);

pub const fn secs(n: u64) -> Duration {
    Duration::from_secs(n)
}

/// Ends the test process unless it is dropped in time, so that a hang fails.
pub struct Deadline {
    _leash: mpsc::Sender<()>,
}

impl Deadline {
    pub fn start() -> Self {
        let name = thread::current().name().unwrap_or("a test").to_owned();
        let (leash, dropped) = mpsc::channel();
        thread::spawn(move || {
            if dropped.recv_timeout(secs(60)) == Err(mpsc::RecvTimeoutError::Timeout) {
                // The harness would keep the output of `eprintln!` to itself.
                let _ = writeln!(io::stderr(), "{name} hangs");
                process::exit(1);
            }
        });
        Self { _leash: leash }
    }
}

/// Runs a test inside a new manual clock, and under a deadline.
pub fn manually(test: impl FnOnce(&Clock)) {
    let (_deadline, clock) = (Deadline::start(), Clock::manual());
    clock.enter(|| test(&clock));
}

/// Sends values that must be accepted at once.
#[track_caller]
pub fn feed<T: Send + 'static>(port: &Sender<T>, values: impl IntoIterator<Item = T>) {
    for value in values {
        port.try_send(value).expect("the port takes a value");
    }
}

/// All that can be received at once.
pub fn taken<T: Send + 'static>(port: &Receiver<T>) -> Vec<T> {
    port.try_iter().collect()
}

pub fn is_empty<T: Send + 'static>(port: &Receiver<T>) -> bool {
    matches!(port.try_recv(), Err(TryRecvError::Empty))
}

pub fn has_ended<T: Send + 'static>(port: &Receiver<T>) -> bool {
    matches!(port.try_recv(), Err(TryRecvError::Disconnected))
}

pub fn is_full<T: Send + 'static>(port: &Sender<T>, value: T) -> bool {
    matches!(port.try_send(value), Err(TrySendError::Full(_)))
}

pub fn refuses<T: Send + 'static>(port: &Sender<T>, value: T) -> bool {
    matches!(port.try_send(value), Err(TrySendError::Disconnected(_)))
}

/// Polls a future once, with a waker that does nothing.
pub fn poll<F: Future + Unpin>(future: &mut F) -> Poll<F::Output> {
    Pin::new(future).poll(&mut Context::from_waker(Waker::noop()))
}

/// Whether a value passes at once from one port to the other.
pub fn passes(from: &Sender<u32>, to: &Receiver<u32>) -> bool {
    let mut send = from.send_async(7);
    poll(&mut send).is_pending() && to.try_recv() == Ok(7)
}

/// The message that `work` must panic with.
#[track_caller]
pub fn panic_of<R>(work: impl FnOnce() -> R) -> String {
    let payload = panic::catch_unwind(AssertUnwindSafe(work)).err().expect("it should panic");
    let text = payload.downcast_ref::<&str>().map(|text| text.to_string());
    text.unwrap_or_else(|| *payload.downcast().expect("the payload is a message"))
}
