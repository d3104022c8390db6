//! The work that is put off until no lock is held, since it runs users' code.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};

use smallvec::SmallVec;

use crate::region::State;
use crate::value::{Junk, Slot};
use crate::wait::Waiter;

/// The caller takes all of it along, so that a `Drop` or waker which uses the connector finds none of
/// it: each would otherwise run inside the one before.
#[derive(Default)]
pub(super) struct Chores {
    wakes: SmallVec<[Waiter; 4]>,
    junk: SmallVec<[Junk; 2]>,
    /// The first panic of users' code.
    pub(super) panic: Option<Box<dyn Any + Send>>,
}

impl Chores {
    #[inline]
    pub(super) fn collect(&mut self, state: &mut State) {
        if !state.wakes.is_empty() {
            self.wakes.extend(state.wakes.drain(..));
        }
        if !state.values.trash.is_empty() {
            self.junk.extend(state.values.trash.drain(..));
        }
    }

    /// Takes a waiter along only to drop it.
    pub(super) fn release(&mut self, waiter: Option<Waiter>) {
        self.junk.extend(waiter.map(|waiter| Junk::Value(Slot::of(waiter))));
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.wakes.is_empty() && self.junk.is_empty() && self.panic.is_none()
    }

    /// Wakes, then drops, and last resumes a panic. One that panics spares none of the others.
    #[inline(never)]
    pub(super) fn run(&mut self) {
        let Self { wakes, junk, panic } = self;
        wakes.drain(..).for_each(|waiter| attempt(panic, || waiter.wake()));
        for junk in junk.drain(..) {
            match junk {
                Junk::Value(value) => attempt(panic, || drop(value)),
                Junk::Function(function) => attempt(panic, || drop(function)),
                Junk::Queue(mut queue) => {
                    let mut value = Slot::empty();
                    for _ in 0..queue.refresh() {
                        queue.pop_into(&mut value);
                        attempt(panic, || value.clear());
                    }
                }
            }
        }
        // A second panic while the thread unwinds would abort the process.
        if let Some(payload) = panic.take().filter(|_| !std::thread::panicking()) {
            panic::resume_unwind(payload);
        }
    }
}

#[inline]
fn attempt(first_panic: &mut Option<Box<dyn Any + Send>>, work: impl FnOnce()) {
    if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(work)) {
        first_panic.get_or_insert(payload);
    }
}
