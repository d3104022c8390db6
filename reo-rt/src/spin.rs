//! A lock for sections that last nanoseconds.
//!
//! It costs one atomic exchange where a sleeping lock costs two, and nobody needs to be woken.
//! Whoever finds it taken spins, then yields, and at last naps, so a holder that lost its core or
//! runs a slow function is not kept from finishing.

#[cfg(loom)]
pub(crate) use model::{Guard, SpinLock};
#[cfg(not(loom))]
pub(crate) use real::{Guard, SpinLock};

/// Spins for about 20 ns a time.
#[inline]
pub(crate) fn pause(times: u32) {
    (0..times).for_each(|_| std::hint::spin_loop());
}

#[cfg(not(loom))]
mod real {
    use std::thread;
    use std::time::Duration;

    use ::spin::mutex::{SpinMutex, SpinMutexGuard};

    pub(crate) type Guard<'a, T> = SpinMutexGuard<'a, T>;

    pub(crate) struct SpinLock<T>(SpinMutex<T>);

    impl<T> SpinLock<T> {
        pub(crate) fn new(value: T) -> Self {
            Self(SpinMutex::new(value))
        }

        #[inline]
        pub(crate) fn lock(&self) -> Guard<'_, T> {
            self.0.try_lock().unwrap_or_else(|| self.contend())
        }

        #[cold]
        fn contend(&self) -> Guard<'_, T> {
            let mut round: u32 = 0;
            loop {
                match round {
                    0..6 => super::pause(1 << round),
                    6..64 => thread::yield_now(),
                    _ => thread::sleep(Duration::from_micros(round.min(1000).into())),
                }
                round = round.saturating_add(1);
                if let Some(guard) = self.0.try_lock() {
                    return guard;
                }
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
    }
}
