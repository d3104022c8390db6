//! What the arms of one `select!` share, so that only one of them has an effect.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::lock::SpinLock;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Decision {
    Open,
    Arm(usize),
    /// Its thread has stopped waiting.
    Closed,
}

/// Its lock is taken under a scheduler's, and no other is taken under it but those of other selections.
#[derive(Clone)]
pub(crate) struct Selection {
    decision: Arc<SpinLock<Decision>>,
    /// Tells it from all others.
    number: u64,
}

/// One arm of a selection.
#[derive(Clone)]
pub(crate) struct Arm {
    pub(crate) selection: Selection,
    pub(crate) index: usize,
}

/// Why a step cannot have its arms. Each names them as the caller of [`claim`] did.
pub(crate) enum Veto<N> {
    /// These two are of one selection.
    Twins(N, N),
    /// Another arm has been chosen already, or none will be.
    Stale(N),
}

impl Arm {
    pub(crate) fn is_twin_of(&self, other: &Self) -> bool {
        self.selection.number == other.selection.number
    }
}

impl Selection {
    pub(crate) fn new() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self {
            decision: Arc::new(SpinLock::new(Decision::Open)),
            number: COUNT.fetch_add(1, Relaxed),
        }
    }

    /// Lets no further step claim an arm, and gives the one that a step has claimed.
    pub(crate) fn close(&self) -> Option<usize> {
        let mut decision = self.decision.lock();
        if let Decision::Arm(index) = *decision {
            return Some(index);
        }
        *decision = Decision::Closed;
        None
    }
}

/// Decides all these selections for these arms, or none of them.
pub(crate) fn claim<N: Copy>(mut arms: Vec<(N, Arm)>) -> Result<(), Veto<N>> {
    // Steps of other connectors claim at the same time, so all lock in one order.
    arms.sort_unstable_by_key(|(_, arm)| arm.selection.number);
    if let Some([one, other]) = arms.array_windows().find(|[a, b]| a.1.is_twin_of(&b.1)) {
        return Err(Veto::Twins(one.0, other.0));
    }
    let mut held: Vec<_> = arms.iter().map(|(_, arm)| arm.selection.decision.lock()).collect();
    if let Some(stale) = held.iter().position(|decision| **decision != Decision::Open) {
        return Err(Veto::Stale(arms[stale].0));
    }
    held.iter_mut()
        .zip(&arms)
        .for_each(|(decision, (_, arm))| **decision = Decision::Arm(arm.index));
    Ok(())
}
