//! Pairs each acquire with exactly one release.

use std::iter::zip;
use std::time::{Duration, Instant};

use super::{DiningTable, Lock, Semaphore};
use crate::{SendError, SendFuture, SendTimeoutError, Sender, TrySendError};

/// A pair of ports that acquire and release something, as a source of [`Guard`]s.
///
/// Threads and tasks can share it, or clone it. An acquire that fails, times out or is cancelled
/// holds nothing afterwards. Its errors are those of the send to the acquiring port.
///
/// If the connector has functions, any call may run them or wait for one that is running. That
/// holds for [`try_acquire`](Self::try_acquire) too, and lets a timed call overrun.
///
/// ```
/// use reo_rt::connectors::Semaphore;
///
/// let permits = Semaphore::new(1).into_acquirer();
/// let guard = permits.acquire()?;
/// assert!(permits.try_acquire().is_err());
/// drop(guard);
/// assert!(permits.try_acquire().is_ok());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Acquirer {
    acquire: Sender<()>,
    release: Sender<()>,
}

/// Holds a lock or a permit, and releases it when dropped, also in a panic.
///
/// It borrows nothing, so it can move to another thread or task. Dropping it uses a port, so a
/// function of the connector that it belongs to must not drop it.
#[derive(Debug)]
#[must_use = "dropping the guard releases at once"]
pub struct Guard {
    release: Sender<()>,
}

impl Acquirer {
    /// Pairs two ports of any connector.
    ///
    /// Dropping a guard sends to `release`, so the connector should accept that from a holder
    /// without making it wait. The stock connectors do.
    #[must_use]
    pub fn new(acquire: Sender<()>, release: Sender<()>) -> Self {
        Self { acquire, release }
    }

    /// Blocks until it can acquire.
    ///
    /// # Errors
    ///
    /// As [`Sender::send`].
    pub fn acquire(&self) -> Result<Guard, SendError<()>> {
        self.acquire.send(()).map(|()| self.guard())
    }

    /// Acquires if that needs no wait for another party.
    ///
    /// # Errors
    ///
    /// As [`Sender::try_send`].
    pub fn try_acquire(&self) -> Result<Guard, TrySendError<()>> {
        self.acquire.try_send(()).map(|()| self.guard())
    }

    /// Waits for its turn for at most `timeout`.
    ///
    /// # Errors
    ///
    /// As [`Sender::send_timeout`].
    pub fn acquire_timeout(&self, timeout: Duration) -> Result<Guard, SendTimeoutError<()>> {
        self.acquire.send_timeout((), timeout).map(|()| self.guard())
    }

    /// Waits for its turn until `deadline` at the latest.
    ///
    /// # Errors
    ///
    /// As [`Sender::send_deadline`].
    pub fn acquire_deadline(&self, deadline: Instant) -> Result<Guard, SendTimeoutError<()>> {
        self.acquire.send_deadline((), deadline).map(|()| self.guard())
    }

    /// Acquires in a task. If the future is dropped after its turn has come, it releases.
    ///
    /// One that is leaked while it waits still gets its turn, and keeps the lock or permit for ever.
    ///
    /// # Errors
    ///
    /// As [`Sender::send`].
    pub async fn acquire_async(&self) -> Result<Guard, SendError<()>> {
        let mut attempt = Attempt { acquirer: self, send: None };
        let result = attempt.send.insert(self.acquire.send_async(())).await;
        attempt.send = None;
        result.map(|()| self.guard())
    }

    fn guard(&self) -> Guard {
        Guard { release: self.release.clone() }
    }
}

/// An acquire whose result its task has not seen yet.
struct Attempt<'a> {
    acquirer: &'a Acquirer,
    send: Option<SendFuture<'a, ()>>,
}

impl Drop for Attempt<'_> {
    fn drop(&mut self) {
        if self.send.take().is_some_and(|send| send.withdraw().is_none()) {
            drop(self.acquirer.guard());
        }
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        // If this fails the connector has ended, and nobody is left waiting for the release.
        let _ = self.release.send(());
    }
}

fn pairs(acquire: Vec<Sender<()>>, release: Vec<Sender<()>>) -> Vec<Acquirer> {
    zip(acquire, release).map(|(acquire, release)| Acquirer::new(acquire, release)).collect()
}

impl Lock {
    /// One source of guards for each party.
    #[must_use]
    pub fn into_acquirers(self) -> Vec<Acquirer> {
        pairs(self.acquire, self.release)
    }
}

impl DiningTable {
    /// One source of guards for each seat.
    #[must_use]
    pub fn into_acquirers(self) -> Vec<Acquirer> {
        pairs(self.acquire, self.release)
    }
}

impl Semaphore {
    /// A source of guards, each of which holds one permit.
    #[must_use]
    pub fn into_acquirer(self) -> Acquirer {
        Acquirer::new(self.acquire, self.release)
    }
}
