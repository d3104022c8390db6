//! How a thread or task waits for its operation, and is told when it ends.

use std::cell::Cell;
use std::sync::{Mutex, PoisonError};
use std::task::Waker;
use std::time::Instant;

use crate::spin::{SpinLock, pause};
use crate::sync::atomic::{AtomicU32, Ordering};
use crate::sync::thread;

/// Who to tell when an operation ends.
pub(crate) enum Waiter {
    Thread(&'static Signal),
    Task(Waker),
}

impl Waiter {
    /// Wakes a waiter that is asleep. This may run a user's code, so no lock may be held.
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
std::thread_local! {
    static SPARE: Cell<Option<Parker>> = const { Cell::new(None) };
    /// While this is above 0, spinning has lately been worth it on this thread.
    static CREDIT: Cell<i32> = const { Cell::new(MOST_CREDIT) };
}
#[cfg(loom)]
loom::thread_local! {
    static SPARE: Cell<Option<Parker>> = Cell::new(None);
    static CREDIT: Cell<i32> = Cell::new(0);
}

/// How long a thread spins, in pauses: about two switches between threads.
pub(crate) const SPINS: u32 = 96;
/// How often it yields before it sleeps, which costs ten to twenty such switches.
const YIELDS: u32 = 40;
/// A spin that succeeds earns one credit, up to this many.
const MOST_CREDIT: i32 = 8;
/// A spin in vain costs so many.
const PENALTY: i32 = 2;
/// Out of credit, a thread sits out so many waits before it tries spinning again.
const PROBATION: i32 = 48;

/// Asks `is_ready` again and again for some microseconds, and tells whether it said yes.
///
/// Spinning wins if the other party has a core of its own, and only delays it if not. So a thread
/// spins, `stride` pauses at a time, only while that has lately paid, and else yields at once.
#[inline]
pub(crate) fn linger(
    stride: u32,
    deadline: Option<Instant>,
    mut is_ready: impl FnMut() -> bool,
) -> bool {
    if cfg!(loom) {
        return false;
    }
    let credit = CREDIT.with(Cell::get);
    let set_credit = |credit| CREDIT.with(|cell| cell.set(credit));
    if credit >= 0 {
        if (0..SPINS.div_ceil(stride)).any(|_| {
            pause(stride);
            is_ready()
        }) {
            set_credit(MOST_CREDIT.min(credit + 1));
            return true;
        }
        set_credit(if credit >= PENALTY { credit - PENALTY } else { -PROBATION });
    } else {
        set_credit(credit + 1);
    }
    (0..YIELDS).take_while(|_| !is_late(deadline)).any(|_| {
        thread::yield_now();
        is_ready()
    })
}

fn is_late(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() >= deadline)
}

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
