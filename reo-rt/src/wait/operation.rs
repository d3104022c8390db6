//! A send or receive that could not complete at once, as its caller and its port share it.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8 as PlainU8, AtomicU64};
use std::task::{Poll, Waker};
use std::time::Instant;

use super::linger::{is_late, learn_from, linger};
use super::selection::Arm;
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

/// An operation's state is its [`Status`], or one of these: it waits and has a [`Waiter`]; or it waits and
/// has been woken to try again.
const ASLEEP: u8 = 4;
const WOKEN: u8 = 5;

/// A future that has found its step taken so often is owed the next turn.
const MOST_MISSES: u8 = 4;

/// What becomes of an operation when a step is enabled for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Habit {
    /// The step fires.
    Eager,
    /// It fires if no other arm of the `select!` has been chosen.
    Arm,
    /// These three are *shy*: if the step needs no other operation, they are only woken. A port wakes a
    /// future for each value or free place, and all streams.
    Future,
    Stream,
    /// A future for which others have to wait.
    Owed,
}

impl Habit {
    const ALL: [Self; 5] = [Self::Eager, Self::Arm, Self::Future, Self::Stream, Self::Owed];

    #[inline]
    pub(crate) fn is_shy(self) -> bool {
        !matches!(self, Self::Eager | Self::Arm)
    }
}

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
    /// These three are written under the scheduler's lock.
    habit: PlainU8,
    misses: PlainU8,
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
    arm: Option<Arm>,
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
        operation.0.habit.store(Habit::Eager as u8, Ordering::Relaxed);
        operation.0.misses.store(0, Ordering::Relaxed);
        operation.set_turn(turn);
        operation
    }

    #[cold]
    fn allocate() -> Self {
        let contents = SpinLock::new(Contents { value: Slot::empty(), waiter: None, arm: None });
        let (habit, misses, turn) = Default::default();
        Self(Arc::new(Shared { state: AtomicU8::new(0), habit, misses, turn, contents }))
    }

    #[inline]
    pub(crate) fn turn(&self) -> u64 {
        self.0.turn.load(Ordering::Relaxed)
    }

    #[inline]
    pub(crate) fn set_turn(&self, turn: u64) {
        self.0.turn.store(turn, Ordering::Relaxed);
    }

    #[inline]
    pub(crate) fn habit(&self) -> Habit {
        Habit::ALL[usize::from(self.0.habit.load(Ordering::Relaxed))]
    }

    /// From now on it counts as not woken.
    pub(crate) fn set_habit(&self, habit: Habit) {
        self.0.habit.store(habit as u8, Ordering::Relaxed);
        if self.is_woken() {
            self.0.state.store(Status::Waiting as u8, Ordering::Relaxed);
        }
    }

    /// Counts that it has been woken, and gives its habit in case that was in vain.
    pub(crate) fn habit_after_poll(&self) -> Habit {
        let misses = self.0.misses.load(Ordering::Relaxed).saturating_add(self.is_woken().into());
        self.0.misses.store(misses, Ordering::Relaxed);
        match self.habit() {
            Habit::Future if misses >= MOST_MISSES => Habit::Owed,
            habit => habit,
        }
    }

    pub(crate) fn set_arm(&self, arm: Arm) {
        self.0.contents.lock().arm = Some(arm);
    }

    pub(crate) fn arm(&self) -> Arm {
        self.0.contents.lock().arm.clone().expect("it is an arm")
    }

    pub(crate) fn is_woken(&self) -> bool {
        self.0.state.load(Ordering::Relaxed) == WOKEN
    }

    /// Asks it to try again, and gives the waiter to wake once no lock is held.
    pub(crate) fn nudge(&self) -> Option<Waiter> {
        self.enter(WOKEN)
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
        self.enter(status as u8)
    }

    #[inline]
    fn enter(&self, state: u8) -> Option<Waiter> {
        let is_asleep = self.0.state.swap(state, Ordering::AcqRel) == ASLEEP;
        is_asleep.then(|| self.0.contents.lock().waiter.take()).flatten()
    }

    /// Leaves a waiter, and tells whether it could: not if it has ended or been woken.
    fn leave(&self, waiter: Waiter) -> bool {
        let mut contents = self.0.contents.lock();
        let waiting = Status::Waiting as u8;
        let state =
            self.0.state.compare_exchange(waiting, ASLEEP, Ordering::AcqRel, Ordering::Acquire);
        if state.is_err_and(|state| state != ASLEEP) {
            drop(contents);
            return false;
        }
        let _former = contents.waiter.replace(waiter);
        drop(contents);
        true
    }

    #[inline]
    pub(crate) fn poll(&self, waker: &Waker) -> Poll<Status> {
        if self.status() == Status::Waiting && self.leave(Waiter::Task(waker.clone())) {
            return Poll::Pending;
        }
        match self.status() {
            Status::Waiting => {
                // It was woken before it had a waker.
                waker.wake_by_ref();
                Poll::Pending
            }
            status => Poll::Ready(status),
        }
    }
}

/// Blocks the thread until one of the operations has ended, or the deadline has passed.
#[inline(never)]
pub(crate) fn wait_for_any(
    operations: &[Operation],
    deadline: Option<Instant>,
    has_lingered: bool,
) {
    let has_ended = || operations.iter().any(|it| it.status() != Status::Waiting);
    if !has_lingered && linger(1, deadline, has_ended)
        || is_late(deadline)
        || !operations.iter().all(|it| it.leave(Waiter::Thread(thread::current())))
    {
        return;
    }
    // It parks even if one has ended by now, so that it leaves no stray wake-up for its thread.
    learn_from(|| {
        loop {
            match deadline {
                #[cfg(not(loom))]
                Some(deadline) => {
                    thread::park_timeout(deadline.saturating_duration_since(Instant::now()))
                }
                _ => thread::park(),
            }
            if has_ended() || is_late(deadline) {
                return;
            }
        }
    });
}
