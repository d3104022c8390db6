//! The thread of a bridge. It waits for a port and for a crossbeam channel at once, because the
//! port's waker rings a bell that is a crossbeam channel too.

use std::panic;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, JoinHandle};

struct Bell {
    ring: crossbeam_channel::Sender<()>,
    is_stopped: AtomicBool,
}

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        // If this fails, the bell rings already or the thread has ended.
        let _ = self.ring.try_send(());
    }
}

/// What the thread waits with.
pub(super) struct Shift {
    /// Gets a message when a future that was polled here is woken, or the pump is stopped.
    pub(super) rings: crossbeam_channel::Receiver<()>,
    bell: Arc<Bell>,
    waker: Waker,
}

impl Shift {
    pub(super) fn is_over(&self) -> bool {
        self.bell.is_stopped.load(Ordering::Acquire)
    }

    pub(super) fn poll<F: Future + Unpin>(&self, future: &mut F) -> Poll<F::Output> {
        Pin::new(future).poll(&mut Context::from_waker(&self.waker))
    }

    /// Blocks for a future, and gives `None` if the pump is stopped first.
    pub(super) fn wait<F: Future + Unpin>(&self, future: &mut F) -> Option<F::Output> {
        while !self.is_over() {
            match self.poll(future) {
                Poll::Ready(output) => return Some(output),
                Poll::Pending => self.rings.recv().expect("the shift holds the bell"),
            }
        }
        None
    }
}

/// Owns a thread that moves values, and ends it when dropped.
pub(super) struct Pump<T> {
    bell: Arc<Bell>,
    thread: Option<JoinHandle<Option<T>>>,
}

impl<T: Send + 'static> Pump<T> {
    /// Runs `work`, which must return once its shift is over, with the value that it still holds.
    pub(super) fn start(work: impl FnOnce(&Shift) -> Option<T> + Send + 'static) -> Self {
        let (ring, rings) = crossbeam_channel::bounded(1);
        let bell = Arc::new(Bell { ring, is_stopped: AtomicBool::new(false) });
        let shift = Shift { rings, bell: bell.clone(), waker: bell.clone().into() };
        let thread = thread::Builder::new().name("reo-bridge".into()).spawn(move || work(&shift));
        Self { bell, thread: Some(thread.expect("failed to spawn the thread of a bridge")) }
    }
}

impl<T> Pump<T> {
    /// Ends the thread, and gives the value that it held or passes on its panic.
    pub(super) fn stop(mut self) -> Option<T> {
        self.join()?.unwrap_or_else(|payload| panic::resume_unwind(payload))
    }

    fn join(&mut self) -> Option<thread::Result<Option<T>>> {
        self.bell.is_stopped.store(true, Ordering::Release);
        self.bell.wake_by_ref();
        // A value that owns the bridge may be dropped by the bridge's own thread.
        let handle = self.thread.take()?;
        (handle.thread().id() != thread::current().id()).then(|| handle.join())
    }
}

impl<T> Drop for Pump<T> {
    fn drop(&mut self) {
        self.join();
    }
}
