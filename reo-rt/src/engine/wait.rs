//! How a thread or task waits for its operation, and is told when it ends.

use std::cell::Cell;
use std::task::Waker;
use std::time::Instant;

use crate::sync::atomic::{AtomicU32, Ordering};
use crate::sync::{Arc, thread};

/// Who to tell when an operation ends.
pub(crate) enum Waiter {
    Thread(Arc<Signal>),
    Task(Waker),
}

impl Waiter {
    /// Wakes a waiter that is asleep. This may run a user's code, so no lock may be held.
    pub(crate) fn wake(self) {
        match self {
            Self::Thread(signal) => signal.thread.unpark(),
            Self::Task(waker) => waker.wake(),
        }
    }
}

/// What a thread is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum News {
    /// Its send is done and already collected, so it need not take the lock again.
    Sent = 2,
    /// Its operation has ended.
    Ended = 3,
}

const AWAKE: u32 = 0;
const PARKED: u32 = 1;

/// The word that a waiting thread watches.
#[repr(align(128))]
pub(crate) struct Signal {
    state: AtomicU32,
    thread: thread::Thread,
}

impl Signal {
    /// Tells the thread, and returns whether it must be woken as well.
    #[inline]
    pub(crate) fn tell(&self, news: News) -> bool {
        self.state.swap(news as u32, Ordering::AcqRel) == PARKED
    }

    #[inline]
    fn news(&self) -> Option<News> {
        match self.state.load(Ordering::Acquire) {
            AWAKE | PARKED => None,
            state if state == News::Sent as u32 => Some(News::Sent),
            _ => Some(News::Ended),
        }
    }
}

/// Lets a thread wait for one operation at a time.
pub(crate) struct Parker {
    signal: Arc<Signal>,
    /// How long to spin. It shrinks while spinning is in vain, as when threads share a core.
    spins: u32,
}

#[cfg(not(loom))]
std::thread_local!(static SPARE: Cell<Option<Parker>> = const { Cell::new(None) });
#[cfg(loom)]
loom::thread_local!(static SPARE: Cell<Option<Parker>> = Cell::new(None));

const MOST_SPINS: u32 = if cfg!(loom) { 0 } else { 128 };
const YIELDS: u32 = if cfg!(loom) { 0 } else { 40 };

impl Parker {
    /// Takes this thread's parker. A `Drop` or waker that waits meanwhile gets another.
    #[inline]
    pub(crate) fn take() -> Self {
        let parker = SPARE.try_with(Cell::take).ok().flatten().unwrap_or_else(|| Self {
            signal: Arc::new(Signal { state: AtomicU32::new(AWAKE), thread: thread::current() }),
            spins: MOST_SPINS,
        });
        parker.signal.state.store(AWAKE, Ordering::Relaxed);
        parker
    }

    /// Keeps the parker for this thread's next wait.
    #[inline]
    pub(crate) fn put_back(self) {
        // A thread that is exiting has nowhere to keep it.
        let _ = SPARE.try_with(|spare| spare.set(Some(self)));
    }

    #[inline]
    pub(crate) fn waiter(&self) -> Waiter {
        Waiter::Thread(Arc::clone(&self.signal))
    }

    /// What the thread has been told so far.
    #[inline]
    pub(crate) fn news(&self) -> Option<News> {
        self.signal.news()
    }

    /// Spins, then yields, then sleeps, until there is news or the deadline has passed.
    pub(crate) fn wait(&mut self, deadline: Option<Instant>) {
        for _ in 0..self.spins {
            if self.news().is_some() {
                self.spins = MOST_SPINS;
                return;
            }
            std::hint::spin_loop();
        }
        self.spins = (self.spins / 2).max(MOST_SPINS / 16);
        let is_late = || deadline.is_some_and(|deadline| Instant::now() >= deadline);
        for _ in 0..YIELDS {
            if self.news().is_some() || is_late() {
                return;
            }
            thread::yield_now();
        }
        if self
            .signal
            .state
            .compare_exchange(AWAKE, PARKED, Ordering::AcqRel, Ordering::Acquire)
            .is_err()
        {
            return;
        }
        while self.news().is_none() && !is_late() {
            match deadline {
                #[cfg(not(loom))]
                Some(deadline) => {
                    thread::park_timeout(deadline.saturating_duration_since(Instant::now()))
                }
                _ => thread::park(),
            }
        }
    }
}
