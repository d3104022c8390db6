//! The work that is put off until no lock is held, since it runs users' code.

use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use crate::region::State;
use crate::value::{Junk, Slot};
use crate::wait::Waiter;

/// The caller takes all of it along, so that a `Drop` or waker which uses the connector finds none of
/// it: each would otherwise run inside the one before.
#[derive(Default)]
pub(super) struct Chores {
    wake: Option<Waiter>,
    more: Option<Box<More>>,
}

#[derive(Default)]
struct More {
    wakes: Vec<Waiter>,
    junk: Vec<Junk>,
    /// The first panic of users' code.
    panic: Option<Box<dyn Any + Send>>,
}

thread_local! {
    /// So that dropping a value takes no allocation.
    static SPARE: Cell<Option<Box<More>>> = const { Cell::new(None) };
}

/// A thread keeps no room for more chores than this.
const MOST_KEPT: usize = 256;

impl Chores {
    fn more(&mut self) -> &mut More {
        self.more
            .get_or_insert_with(|| SPARE.try_with(Cell::take).ok().flatten().unwrap_or_default())
    }

    #[inline(always)]
    pub(super) fn collect(&mut self, state: &mut State) {
        if !state.has_chores() {
            return;
        }
        if self.is_empty() && state.more_wakes.is_empty() && state.values.trash.is_empty() {
            self.wake = state.wake.take();
        } else {
            self.collect_more(state);
        }
    }

    #[inline(never)]
    fn collect_more(&mut self, state: &mut State) {
        let More { wakes, junk, .. } = self.more();
        wakes.extend(state.wake.take());
        wakes.append(&mut state.more_wakes);
        junk.append(&mut state.values.trash);
    }

    /// Takes a waiter along only to drop it.
    pub(super) fn release(&mut self, waiter: Waiter) {
        self.more().junk.push(Junk::Value(Slot::of(waiter)));
    }

    pub(super) fn resume(&mut self, panic: Box<dyn Any + Send>) {
        self.more().panic = Some(panic);
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.wake.is_none() && self.more.is_none()
    }

    /// Wakes, then drops, and last resumes a panic. One that panics spares none of the others.
    #[inline(never)]
    pub(super) fn run(&mut self) {
        let mut panic = self.more.as_mut().and_then(|more| more.panic.take());
        if let Some(waiter) = self.wake.take() {
            attempt(&mut panic, || waiter.wake());
        }
        if let Some(mut more) = self.more.take() {
            more.wakes.drain(..).for_each(|waiter| attempt(&mut panic, || waiter.wake()));
            more.junk.drain(..).for_each(|junk| dispose(&mut panic, junk));
            if more.wakes.capacity().max(more.junk.capacity()) <= MOST_KEPT {
                let _ = SPARE.try_with(|spare| spare.set(Some(more)));
            }
        }
        // A second panic while the thread unwinds would abort the process.
        if let Some(payload) = panic.filter(|_| !std::thread::panicking()) {
            panic::resume_unwind(payload);
        }
    }
}

fn dispose(first_panic: &mut Option<Box<dyn Any + Send>>, junk: Junk) {
    match junk {
        Junk::Value(value) => attempt(first_panic, || drop(value)),
        Junk::Function(function) => attempt(first_panic, || drop(function)),
        Junk::Queue(mut queue) => {
            let mut value = Slot::empty();
            for _ in 0..queue.len() {
                queue.pop_into(&mut value);
                attempt(first_panic, || value.clear());
            }
        }
    }
}

#[inline]
fn attempt(first_panic: &mut Option<Box<dyn Any + Send>>, work: impl FnOnce()) {
    if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(work)) {
        first_panic.get_or_insert(payload);
    }
}
