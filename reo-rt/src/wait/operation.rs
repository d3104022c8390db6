//! A send or receive that could not complete at once, as its caller and its port share it.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::task::{Poll, Waker};
use std::time::Instant;

use super::linger::{is_late, learn_from};
use crate::lock::SpinLock;
use crate::sync::atomic::{AtomicU8, Ordering};
use crate::sync::thread;
use crate::value::{Hand, Slot};

/// How far an operation has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Waiting,
    Done,
    Disconnected,
}

/// An operation's state is its [`Status`], or this: it waits, and has a [`Waiter`].
const ASLEEP: u8 = 4;

/// Who sleeps until an operation ends.
pub(crate) enum Waiter {
    Thread(thread::Thread),
    Task(Waker),
}

impl Waiter {
    /// This may run a user's code, so no lock may be held.
    #[inline]
    pub(crate) fn wake(self) {
        match self {
            Self::Thread(thread) => thread.unpark(),
            Self::Task(waker) => waker.wake(),
        }
    }
}

/// Its caller learns the result from here, and so need not take the connector's lock again.
#[derive(Clone)]
pub(crate) struct Operation(Arc<Shared>);

#[repr(C)]
struct Shared {
    state: AtomicU8,
    /// Its place in the order of arrival at its port. Once a receive has a value, that of the receive
    /// which first got it, which orders those that are given back.
    turn: AtomicU64,
    contents: SpinLock<Contents>,
}

#[repr(C)]
struct Contents {
    /// A value that waits behind another send, that was refused, or that has been received.
    value: Slot,
    waiter: Option<Waiter>,
}

/// How many operations a thread keeps for reuse.
const SPARES: usize = 64;

std::thread_local!(static SPARE: RefCell<Vec<Operation>> = const { RefCell::new(Vec::new()) });

impl Operation {
    #[inline(always)]
    pub(crate) fn new(turn: u64) -> Self {
        let spare = SPARE.try_with(|spare| spare.borrow_mut().pop()).ok().flatten();
        // Whoever ended it may not have let go yet.
        let spare = spare.filter(|spare| Arc::strong_count(&spare.0) == 1);
        let operation = spare.unwrap_or_else(Self::allocate);
        std::sync::atomic::fence(Ordering::Acquire);
        operation.0.state.store(Status::Waiting as u8, Ordering::Relaxed);
        operation.set_turn(turn);
        operation
    }

    #[cold]
    fn allocate() -> Self {
        let contents = SpinLock::new(Contents { value: Slot::empty(), waiter: None });
        Self(Arc::new(Shared { state: AtomicU8::new(0), turn: AtomicU64::new(0), contents }))
    }

    /// It is read and written under the scheduler's lock.
    #[inline]
    pub(crate) fn turn(&self) -> u64 {
        self.0.turn.load(Ordering::Relaxed)
    }

    #[inline]
    pub(crate) fn set_turn(&self, turn: u64) {
        self.0.turn.store(turn, Ordering::Relaxed);
    }

    /// Keeps an operation that has ended and holds nothing, for this thread's next.
    #[inline]
    pub(crate) fn recycle(self) {
        // loom's atomics do not outlive the run that made them, and a thread that exits keeps nothing.
        let _ = SPARE.try_with(|spare| {
            let mut spare = spare.borrow_mut();
            if spare.len() < SPARES && !cfg!(loom) {
                spare.push(self);
            }
        });
    }

    #[inline]
    pub(crate) fn status(&self) -> Status {
        match self.0.state.load(Ordering::Acquire) {
            state if state == Status::Done as u8 => Status::Done,
            state if state == Status::Disconnected as u8 => Status::Disconnected,
            _ => Status::Waiting,
        }
    }

    /// Takes in the value of `hand`, if any.
    #[inline]
    pub(crate) fn store(&self, hand: &mut (impl Hand + ?Sized)) {
        hand.give(&mut self.0.contents.lock().value);
    }

    /// Gives its value, if any, to `hand`.
    #[inline]
    pub(crate) fn unload(&self, hand: &mut (impl Hand + ?Sized)) {
        let mut contents = self.0.contents.lock();
        if !contents.value.is_empty() {
            hand.receive(&mut contents.value);
        }
    }

    /// Ends it, and gives the waiter to wake, or to drop, once no lock is held.
    #[inline]
    pub(crate) fn end(&self, status: Status) -> Option<Waiter> {
        let is_asleep = self.0.state.swap(status as u8, Ordering::AcqRel) == ASLEEP;
        is_asleep.then(|| self.0.contents.lock().waiter.take()).flatten()
    }

    /// Leaves a waiter, unless it has ended.
    fn leave(&self, waiter: Waiter) -> Status {
        let mut contents = self.0.contents.lock();
        let waiting = Status::Waiting as u8;
        let state =
            self.0.state.compare_exchange(waiting, ASLEEP, Ordering::AcqRel, Ordering::Acquire);
        if state.is_err_and(|state| state != ASLEEP) {
            drop(contents);
            return self.status();
        }
        let _former = contents.waiter.replace(waiter);
        drop(contents);
        Status::Waiting
    }

    #[inline]
    pub(crate) fn poll(&self, waker: &Waker) -> Poll<Status> {
        let status = match self.status() {
            Status::Waiting => self.leave(Waiter::Task(waker.clone())),
            status => status,
        };
        if status == Status::Waiting { Poll::Pending } else { Poll::Ready(status) }
    }

    /// Sleeps until it has ended or the deadline has passed.
    #[cold]
    pub(crate) fn sleep(&self, deadline: Option<Instant>) {
        if is_late(deadline) || self.leave(Waiter::Thread(thread::current())) != Status::Waiting {
            return;
        }
        // It parks even if it has ended by now, so that it leaves no stray wake-up for its thread.
        learn_from(|| {
            loop {
                match deadline {
                    #[cfg(not(loom))]
                    Some(deadline) => {
                        thread::park_timeout(deadline.saturating_duration_since(Instant::now()))
                    }
                    _ => thread::park(),
                }
                if self.status() != Status::Waiting || is_late(deadline) {
                    return;
                }
            }
        });
    }
}
