//! The one type of every port in the corpus, and the user functions that its connectors call.
//!
//! Each function boils its argument down to a number and hands that to [`arithmetic`], which the
//! model calls too. What cannot be seen at a port (clones, calls, live values) is counted.

use std::cell::Cell;
use std::sync::Arc;

use crate::history::dawdle;

/// What the user functions compute.
pub mod arithmetic {
    pub fn even(n: u32) -> bool {
        n.is_multiple_of(2)
    }

    pub fn most(n: u32) -> bool {
        !n.is_multiple_of(5)
    }

    pub fn pick(n: u32) -> usize {
        n as usize / 2
    }

    /// Not commutative, so that values in the wrong order show.
    pub fn combine(left: u32, right: u32) -> u32 {
        (left * 31 + right + 7) % 9973
    }

    pub fn next(n: u32) -> u32 {
        combine(n, 0)
    }

    pub fn peek(n: u32) -> u32 {
        combine(n, 1)
    }
}

/// How often user code ran.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Work {
    pub clones: usize,
    /// Calls of `map` and `scan` functions. Guards and `map_ref` may run any number of times.
    pub calls: usize,
}

thread_local! {
    static CLONES: Cell<usize> = const { Cell::new(0) };
    static CALLS: Cell<usize> = const { Cell::new(0) };
    static ALIVE: Cell<usize> = const { Cell::new(0) };
}

/// The work done on this thread since the last call.
pub fn take_work() -> Work {
    Work { clones: CLONES.take(), calls: CALLS.take() }
}

/// How many values exist on this thread.
pub fn alive() -> usize {
    ALIVE.get()
}

#[derive(Debug)]
pub struct Value(u32);

pub fn value(n: u32) -> Value {
    ALIVE.set(ALIVE.get().wrapping_add(1));
    Value(n)
}

impl Value {
    /// Its digest, without the delay.
    pub fn number(&self) -> u32 {
        self.0
    }
}

impl Clone for Value {
    fn clone(&self) -> Self {
        dawdle();
        CLONES.set(CLONES.get() + 1);
        value(self.0)
    }
}

impl Drop for Value {
    fn drop(&mut self) {
        dawdle();
        // A hosted connector drops values that another thread has made.
        ALIVE.set(ALIVE.get().wrapping_sub(1));
    }
}

/// Whatever can travel inside a connector of the corpus.
pub trait Digest {
    fn digest(&self) -> u32;
}

impl Digest for Value {
    fn digest(&self) -> u32 {
        // Every user function comes through here.
        dawdle();
        self.0
    }
}

impl Digest for () {
    fn digest(&self) -> u32 {
        0
    }
}

impl<T: Digest> Digest for Arc<T> {
    fn digest(&self) -> u32 {
        T::digest(self)
    }
}

impl<A: Digest, B: Digest> Digest for (A, B) {
    fn digest(&self) -> u32 {
        [self.0.digest(), self.1.digest()].into_iter().fold(0, arithmetic::combine)
    }
}

impl<T: Digest> Digest for Vec<T> {
    fn digest(&self) -> u32 {
        self.iter().map(T::digest).fold(0, arithmetic::combine)
    }
}

pub fn even<T: Digest>(item: &T) -> bool {
    arithmetic::even(item.digest())
}

pub fn most<T: Digest>(item: &T) -> bool {
    arithmetic::most(item.digest())
}

pub fn pick<T: Digest>(item: &T) -> usize {
    arithmetic::pick(item.digest())
}

pub fn peek<T: Digest>(item: &T) -> Value {
    value(arithmetic::peek(item.digest()))
}

pub fn split<T: Digest>(item: &T) -> (Value, Value) {
    (value(item.digest()), peek(item))
}

pub fn next<T: Digest>(item: T) -> Value {
    CALLS.set(CALLS.get() + 1);
    value(arithmetic::next(item.digest()))
}

pub fn total<T: Digest>(sum: &mut u32, item: T) -> Value {
    CALLS.set(CALLS.get() + 1);
    *sum = arithmetic::combine(*sum, item.digest());
    value(*sum)
}
