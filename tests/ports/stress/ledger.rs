//! Values that keep count of their own copies.

use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

/// What a producer knows of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Sent,
    /// Or dropped, by an operation that must have had no effect.
    HandedBack,
    /// Its future was dropped, before or after the step.
    Cancelled,
}

/// For each value of one producer, how many copies exist.
#[derive(Clone)]
pub struct Ledger(Arc<[AtomicI32]>);

impl Ledger {
    pub fn new(values: usize) -> Self {
        Self((0..values).map(|_| AtomicI32::new(0)).collect())
    }

    /// Makes the values, one by one.
    pub fn items(&self, producer: usize) -> impl Iterator<Item = Item> {
        (0..self.0.len()).map(move |number| Item::new((producer, number), self))
    }

    pub fn assert_all_dropped(&self) {
        let wrong = self.0.iter().position(|copies| copies.load(Relaxed) != 0);
        assert_eq!(wrong, None, "a value was not dropped exactly once");
    }
}

/// A value's producer, and its number there.
pub type Id = (usize, usize);

pub struct Item {
    pub id: Id,
    ledger: Ledger,
}

impl Item {
    fn new(id: Id, ledger: &Ledger) -> Self {
        ledger.0[id.1].fetch_add(1, Relaxed);
        Self { id, ledger: ledger.clone() }
    }
}

impl Clone for Item {
    fn clone(&self) -> Self {
        Self::new(self.id, &self.ledger)
    }
}

impl Drop for Item {
    fn drop(&mut self) {
        self.ledger.0[self.id.1].fetch_sub(1, Relaxed);
    }
}
