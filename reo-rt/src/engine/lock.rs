//! The lock around a connector, and the work that is put off until it is released.

use std::any::Any;
use std::ops::{Deref, DerefMut};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{PoisonError, TryLockError};

use reo_automata::net::Net;

use super::Engine;
use super::wait::Waiter;
use crate::sync::{Mutex, MutexGuard, thread};
use crate::values::{Holder, Values};

/// A connector, as its ports share it.
#[repr(align(128))]
pub(crate) struct Connector {
    engine: Mutex<Engine>,
    pub(crate) net: std::sync::Arc<Net>,
}

impl Connector {
    pub(crate) fn new(engine: Engine) -> Self {
        Self { net: engine.net.clone(), engine: Mutex::new(engine) }
    }

    #[inline]
    pub(crate) fn lock(&self) -> Locked<'_> {
        Locked {
            connector: self,
            engine: Some(self.try_acquire().unwrap_or_else(|| self.acquire())),
        }
    }

    // The engine catches users' panics and keeps its own record of them, so the mutex's is ignored.
    #[inline]
    fn try_acquire(&self) -> Option<MutexGuard<'_, Engine>> {
        match self.engine.try_lock() {
            Ok(engine) => Some(engine),
            Err(TryLockError::Poisoned(error)) => Some(error.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
    }

    /// The lock is held for nanoseconds and sleeping costs microseconds, so back off before sleeping.
    #[cold]
    fn acquire(&self) -> MutexGuard<'_, Engine> {
        const ROUNDS: u32 = if cfg!(loom) { 0 } else { 16 };
        for round in 0..ROUNDS {
            match round {
                0..8 => (0..1 << round).for_each(|_| std::hint::spin_loop()),
                _ => thread::yield_now(),
            }
            if let Some(engine) = self.try_acquire() {
                return engine;
            }
        }
        self.engine.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Holds the lock. Dropping it releases the lock, then wakes waiters and drops discarded values,
/// and last resumes a panic that a user's code raised meanwhile.
pub(crate) struct Locked<'a> {
    connector: &'a Connector,
    engine: Option<MutexGuard<'a, Engine>>,
}

impl Locked<'_> {
    /// Does some of the work that was put off, and releases the lock before any user's code runs.
    /// `has_more` says whether to come back, even if that code panics.
    fn work(&mut self, has_more: &mut bool) {
        /// So many waiters are taken along at once, which needs no allocation.
        const BATCH: usize = 8;
        let state = &mut self.state;
        if !state.wakes.is_empty() {
            let waiters: [Option<Waiter>; BATCH] = std::array::from_fn(|_| state.wakes.pop_front());
            *has_more = state.has_chores();
            self.release();
            let mut first_panic = None;
            for waiter in waiters.into_iter().flatten() {
                first_panic =
                    first_panic.or(panic::catch_unwind(AssertUnwindSafe(|| waiter.wake())).err());
            }
            if let Some(payload) = first_panic {
                panic::resume_unwind(payload);
            }
        } else if let Some(ticket) = state.values.trash.pop() {
            *has_more = state.has_chores();
            Values::drop_unlocked(self, ticket);
        } else {
            let _function = state.junk.pop();
            *has_more = state.has_chores();
            self.release();
        }
    }

    fn finish(&mut self) {
        let mut first_panic: Option<Box<dyn Any + Send>> = self.state.panic.take();
        let mut has_more = true;
        while has_more {
            if self.engine.is_none() {
                self.engine =
                    Some(self.connector.try_acquire().unwrap_or_else(|| self.connector.acquire()));
            }
            let result = panic::catch_unwind(AssertUnwindSafe(|| self.work(&mut has_more)));
            first_panic = first_panic.or(result.err());
        }
        // A second panic while the thread unwinds would abort the process.
        if let Some(payload) = first_panic.filter(|_| !std::thread::panicking()) {
            panic::resume_unwind(payload);
        }
    }
}

impl Drop for Locked<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.state.has_chores() {
            self.finish();
        }
    }
}

impl Holder for Locked<'_> {
    fn values(&mut self) -> &mut Values {
        &mut self.state.values
    }

    fn release(&mut self) {
        self.engine = None;
    }
}

impl Deref for Locked<'_> {
    type Target = Engine;

    #[inline]
    fn deref(&self) -> &Engine {
        self.engine.as_ref().expect("the lock is held")
    }
}

impl DerefMut for Locked<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Engine {
        self.engine.as_mut().expect("the lock is held")
    }
}
