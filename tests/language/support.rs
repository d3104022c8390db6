//! Drives ports from one thread, so that a test states exactly which operations are pending.

use std::fmt::Debug;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{panic, thread};

use futures::FutureExt;
use reo_rt::{Receiver, Sender, TryRecvError, TrySendError};

/// Starts an operation, which must have to wait.
#[track_caller]
pub fn pending<F: Future<Output: Debug> + Unpin>(mut operation: F) -> F {
    let result = (&mut operation).now_or_never();
    assert!(result.is_none(), "the operation should wait, but gave {result:?}");
    operation
}

/// The result of an operation, which must have ended.
#[track_caller]
pub fn done<F: Future>(operation: F) -> F::Output {
    operation.now_or_never().expect("the operation should have ended")
}

/// Sends values until one would have to wait, and counts those that were taken.
pub fn fill<T: Send + 'static>(port: &Sender<T>, values: impl IntoIterator<Item = T>) -> usize {
    values.into_iter().map_while(|value| port.try_send(value).ok()).count()
}

/// The values that can be had without waiting.
pub fn drain<T: Send + 'static>(port: &Receiver<T>) -> Vec<T> {
    port.try_iter().collect()
}

/// The values that can be had without waiting, after which the port must be disconnected.
#[track_caller]
pub fn rest<T: Send + 'static>(port: &Receiver<T>) -> Vec<T> {
    let values = drain(port);
    assert_eq!(
        port.try_recv().err(),
        Some(TryRecvError::Disconnected),
        "{port:?} should have ended"
    );
    values
}

/// Whether a receive would wait.
pub fn is_empty<T: Send + 'static>(port: &Receiver<T>) -> bool {
    port.try_recv().err() == Some(TryRecvError::Empty)
}

/// Whether a send of this value would wait.
pub fn is_full<T: Send + 'static>(port: &Sender<T>, value: T) -> bool {
    matches!(port.try_send(value), Err(TrySendError::Full(_)))
}

/// Whether a send of this value can never complete.
pub fn is_refused<T: Send + 'static>(port: &Sender<T>, value: T) -> bool {
    matches!(port.try_send(value), Err(TrySendError::Disconnected(_)))
}

/// Runs a test that could hang, and fails it if it does.
pub fn with_deadline(test: impl FnOnce() + Send + 'static) {
    let (alive, ended) = mpsc::channel::<()>();
    let runner = thread::spawn(move || {
        let _alive = alive;
        test();
    });
    let outcome = ended.recv_timeout(Duration::from_secs(120));
    assert_eq!(outcome, Err(RecvTimeoutError::Disconnected), "the test hangs");
    runner.join().unwrap_or_else(|payload| panic::resume_unwind(payload));
}

/// A value that is not `Clone`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unique(pub usize);
