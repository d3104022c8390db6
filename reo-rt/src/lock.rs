//! A lock for sections that last nanoseconds.
//!
//! It costs one atomic exchange where a sleeping lock costs two, and nobody needs to be woken.
//! Whoever finds it taken spins, then yields, and at last claims the next turn and naps. So a holder
//! that lost its core or runs a slow function can finish, but cannot take the lock again and again.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

#[cfg(loom)]
pub(crate) use model::{Guard, SpinLock};
#[cfg(not(loom))]
pub(crate) use real::{Guard, SpinLock};

/// Takes one of std's locks, around data that a panic cannot leave inconsistent.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Spins for about 20 ns a time.
#[inline]
pub(crate) fn pause(times: u32) {
    static HINTS: LazyLock<u32> = LazyLock::new(hints_in_a_pause);
    hint(times * *HINTS);
}

#[inline]
fn hint(times: u32) {
    (0..times).for_each(|_| std::hint::spin_loop());
}

/// A hint takes 7 ns on one processor and 20 ns on another. Spinning too briefly misses the other
/// side's answer, and a thread then gives spinning up.
#[cold]
fn hints_in_a_pause() -> u32 {
    const PAUSE: Duration = Duration::from_nanos(20);
    const SAMPLE: u32 = 128;
    let time = |_| {
        let start = Instant::now();
        hint(SAMPLE);
        start.elapsed()
    };
    // The shortest sample is the one that no interrupt fell into.
    let sample = (0..3).map(time).fold(Duration::MAX, Duration::min);
    ((PAUSE * SAMPLE).div_duration_f32(sample).round() as u32).clamp(1, 8)
}

#[cfg(not(loom))]
mod real {
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
    use std::sync::{Mutex, PoisonError};
    use std::thread;
    use std::time::{Duration, Instant};

    use spin::mutex::{SpinMutex, SpinMutexGuard};

    pub(crate) type Guard<'a, T> = SpinMutexGuard<'a, T>;

    #[repr(C)]
    pub(crate) struct SpinLock<T> {
        /// Somebody has waited long, and nobody else may take the lock first.
        is_claimed: AtomicBool,
        lock: SpinMutex<T>,
        /// Those who have waited long sleep here, but for the one whose claim it is.
        line: Mutex<()>,
    }

    impl<T> SpinLock<T> {
        pub(crate) fn new(value: T) -> Self {
            Self { is_claimed: false.into(), lock: SpinMutex::new(value), line: Mutex::new(()) }
        }

        #[inline]
        pub(crate) fn lock(&self) -> Guard<'_, T> {
            self.try_lock().unwrap_or_else(|| self.contend())
        }

        #[inline]
        pub(crate) fn try_lock(&self) -> Option<Guard<'_, T>> {
            // In this order the cache line moves once, and not once to read and again to write.
            self.lock.try_lock().filter(|_| !self.is_claimed.load(Relaxed))
        }

        #[cold]
        fn contend(&self) -> Guard<'_, T> {
            const PATIENCE: Duration = Duration::from_micros(200);
            const LEAST_TRIES: u32 = 8;
            for round in 0..6 {
                super::pause(1 << round);
                if let Some(guard) = self.try_lock() {
                    return guard;
                }
            }
            // Among many threads one yield can outlast the patience, though the lock was long free.
            let (start, mut tries) = (Instant::now(), 0);
            while tries < LEAST_TRIES || start.elapsed() < PATIENCE {
                tries += 1;
                thread::yield_now();
                if let Some(guard) = self.try_lock() {
                    return guard;
                }
            }
            self.claim()
        }

        fn claim(&self) -> Guard<'_, T> {
            const LONGEST_NAP: Duration = Duration::from_millis(1);
            let _first = self.line.lock().unwrap_or_else(PoisonError::into_inner);
            self.is_claimed.store(true, Relaxed);
            let mut nap = LONGEST_NAP / 64;
            loop {
                if let Some(guard) = self.lock.try_lock() {
                    self.is_claimed.store(false, Relaxed);
                    return guard;
                }
                thread::sleep(nap);
                nap = LONGEST_NAP.min(2 * nap);
            }
        }
    }
}

#[cfg(loom)]
mod model {
    pub(crate) type Guard<'a, T> = loom::sync::MutexGuard<'a, T>;

    pub(crate) struct SpinLock<T>(loom::sync::Mutex<T>);

    impl<T> SpinLock<T> {
        pub(crate) fn new(value: T) -> Self {
            Self(loom::sync::Mutex::new(value))
        }

        pub(crate) fn lock(&self) -> Guard<'_, T> {
            self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
        }

        pub(crate) fn try_lock(&self) -> Option<Guard<'_, T>> {
            self.0.try_lock().ok()
        }
    }
}
