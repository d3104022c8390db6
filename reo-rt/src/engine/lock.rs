//! The lock around a connector, and the work that is put off until it is released.

use std::any::Any;
use std::mem::take;
use std::ops::{Deref, DerefMut};
use std::panic::{self, AssertUnwindSafe};

use reo_automata::net::Net;

use super::Engine;
use crate::spin::{Guard, SpinLock};
use crate::sync::Padded;
use crate::values::{Holder, Values};

/// A connector, as its ports share it.
pub(crate) struct Connector {
    engine: Padded<SpinLock<Engine>>,
    pub(crate) net: std::sync::Arc<Net>,
}

impl Connector {
    pub(crate) fn new(engine: Engine) -> Self {
        Self { net: engine.net.clone(), engine: Padded(SpinLock::new(engine)) }
    }

    #[inline]
    pub(crate) fn lock(&self) -> Locked<'_> {
        Locked { engine: Some(self.engine.0.lock()) }
    }
}

/// Holds the lock. Dropping it releases the lock, then wakes waiters and drops discarded values,
/// and last resumes a panic that a user's code raised meanwhile.
pub(crate) struct Locked<'a> {
    engine: Option<Guard<'a, Engine>>,
}

impl Drop for Locked<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.state.has_chores() {
            self.finish();
        }
    }
}

impl Locked<'_> {
    /// Takes along all the work that was put off, so that a `Drop` or waker which uses the connector
    /// finds none of it: each would otherwise run inside the one before.
    #[inline(never)]
    fn finish(&mut self) {
        if !self.state.has_remains() {
            let mut chores = Chores { locked: self, stack: 0, panic: None };
            chores.release();
            return chores.resume_panic();
        }
        let (functions, panic) = (take(&mut self.state.junk), self.state.panic.take());
        let mut chores = Chores { locked: self, stack: 0, panic };
        chores.proceed();
        functions.into_iter().for_each(|function| chores.attempt(|_| drop(function)));
        chores.resume_panic();
    }
}

/// How many bytes of the stack the chores may take, and about how many each call takes.
const STACK: usize = 32 * 1024;
const FRAME: usize = 256;

struct Chores<'a, 'b> {
    locked: &'a mut Locked<'b>,
    /// About how many bytes of the stack hold waiters and discarded values.
    stack: usize,
    /// The first panic of users' code.
    panic: Option<Box<dyn Any + Send>>,
}

impl Chores<'_, '_> {
    #[inline]
    fn attempt(&mut self, work: impl FnOnce(&mut Self)) {
        if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| work(self))) {
            self.panic.get_or_insert(payload);
        }
    }

    /// Releases the lock and wakes the waiters. They wait for that on the stack, as values do.
    fn release(&mut self) {
        let wakes = &mut self.locked.state.wakes;
        let waiter = wakes.pop();
        if wakes.is_empty() && self.locked.state.values.trash.is_empty() {
            self.locked.engine = None;
        } else if waiter.is_some() && self.stack < STACK {
            self.stack += FRAME;
            self.release();
        } else {
            self.release_by_heap();
        }
        if let Some(waiter) = waiter {
            self.attempt(|_| waiter.wake());
        }
    }

    /// Releases the lock, and deals with the waiters and values that found no room on the stack.
    #[cold]
    fn release_by_heap(&mut self) {
        let state = &mut self.locked.state;
        let (waiters, values) = (state.wakes.split_off(0), state.values.box_trash());
        self.locked.engine = None;
        waiters.into_iter().for_each(|waiter| self.attempt(|_| waiter.wake()));
        values.into_iter().for_each(|value| self.attempt(|_| drop(value)));
    }

    #[inline]
    fn resume_panic(self) {
        // A second panic while the thread unwinds would abort the process.
        if let Some(payload) = self.panic.filter(|_| !std::thread::panicking()) {
            panic::resume_unwind(payload);
        }
    }
}

impl Holder for Chores<'_, '_> {
    fn values(&mut self) -> &mut Values {
        &mut self.locked.state.values
    }

    /// Moves discarded values to the stack, latest first and one call deeper each, which needs no
    /// allocation. They are dropped on the way back, once the innermost call has released the lock.
    fn proceed(&mut self) {
        let values = &mut self.locked.state.values;
        let fits = |&ticket: &_| self.stack == 0 || self.stack + values.size_of(ticket) <= STACK;
        let Some(ticket) = values.trash.last().copied().filter(fits) else { return self.release() };
        self.stack += FRAME + values.size_of(ticket);
        values.trash.pop();
        self.attempt(|chores| Values::drop_unlocked(chores, ticket));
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
