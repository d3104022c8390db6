//! How a thread or task waits for its operation, and is told when it ends.

use std::cell::Cell;
use std::sync::{Mutex, PoisonError};
use std::task::Waker;
use std::time::Instant;

use super::linger::is_late;
use crate::spin::SpinLock;
use crate::sync::atomic::{AtomicU32, Ordering};
use crate::sync::thread;

/// Who to tell when an operation ends.
pub(crate) enum Waiter {
    Thread(&'static Signal),
    Task(Waker),
}

impl Waiter {
    /// Wakes a waiter that is asleep. This may run a user's code, so no lock may be held.
    #[inline]
    pub(crate) fn wake(self) {
        match self {
            Self::Thread(signal) => {
                let sleeper = signal.sleeper.lock().take();
                sleeper.iter().for_each(thread::Thread::unpark);
            }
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
///
/// Signals are never freed, but passed on to later threads. A reference count would send their cache
/// line between cores twice more for each wait.
#[repr(align(128))]
pub(crate) struct Signal {
    state: AtomicU32,
    sleeper: SpinLock<Option<thread::Thread>>,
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

/// The signals of threads that have exited.
static UNUSED: Mutex<Vec<&'static Signal>> = Mutex::new(Vec::new());

#[cfg(not(loom))]
std::thread_local!(static SPARE: Cell<Option<Parker>> = const { Cell::new(None) });
#[cfg(loom)]
loom::thread_local!(static SPARE: Cell<Option<Parker>> = Cell::new(None));

/// Lets a thread wait for one operation at a time.
pub(crate) struct Parker(&'static Signal);

impl Parker {
    /// Takes this thread's parker. A `Drop` or waker that waits meanwhile gets another.
    #[inline]
    pub(crate) fn take() -> Self {
        let parker = SPARE.try_with(Cell::take).ok().flatten().unwrap_or_else(Self::new);
        parker.0.state.store(AWAKE, Ordering::Relaxed);
        parker
    }

    #[cold]
    fn new() -> Self {
        let unused = UNUSED.lock().unwrap_or_else(PoisonError::into_inner).pop();
        Self(unused.unwrap_or_else(|| {
            Box::leak(Box::new(Signal {
                state: AtomicU32::new(AWAKE),
                sleeper: SpinLock::new(None),
            }))
        }))
    }

    /// Keeps the parker for this thread's next wait.
    #[inline]
    pub(crate) fn put_back(self) {
        // A thread that is exiting has nowhere to keep it.
        let _ = SPARE.try_with(|spare| spare.set(Some(self)));
    }

    #[inline]
    pub(crate) fn waiter(&self) -> Waiter {
        Waiter::Thread(self.0)
    }

    /// What the thread has been told so far.
    #[inline]
    pub(crate) fn news(&self) -> Option<News> {
        self.0.news()
    }

    /// Sleeps until there is news or the deadline has passed.
    #[cold]
    pub(crate) fn sleep(&self, deadline: Option<Instant>) {
        let Signal { state, sleeper } = self.0;
        // A late wake that was meant for an earlier wait may take the handle, so it is left anew.
        loop {
            *sleeper.lock() = Some(thread::current());
            let is_told = state
                .compare_exchange(AWAKE, PARKED, Ordering::AcqRel, Ordering::Acquire)
                .is_err_and(|state| state != PARKED);
            if is_told || is_late(deadline) {
                return;
            }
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

impl Drop for Parker {
    fn drop(&mut self) {
        // loom's atomics do not outlive the run that made them.
        if !cfg!(loom) {
            UNUSED.lock().unwrap_or_else(PoisonError::into_inner).push(self.0);
        }
    }
}
