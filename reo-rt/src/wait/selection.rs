//! What the arms of one `select!` share, so that only one of them has an effect.

use std::sync::Arc;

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
pub(crate) struct Selection(Arc<SpinLock<Decision>>);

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

impl Selection {
    pub(crate) fn new() -> Self {
        Self(Arc::new(SpinLock::new(Decision::Open)))
    }

    /// Lets no further step claim an arm, and gives the one that a step has claimed.
    pub(crate) fn close(&self) -> Option<usize> {
        let mut decision = self.0.lock();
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
    let address = |(_, arm): &(N, Arm)| Arc::as_ptr(&arm.selection.0);
    arms.sort_unstable_by_key(address);
    if let Some([one, other]) = arms.array_windows().find(|[a, b]| address(a) == address(b)) {
        return Err(Veto::Twins(one.0, other.0));
    }
    let mut held: Vec<_> = arms.iter().map(|(_, arm)| arm.selection.0.lock()).collect();
    if let Some(stale) = held.iter().position(|decision| **decision != Decision::Open) {
        return Err(Veto::Stale(arms[stale].0));
    }
    held.iter_mut()
        .zip(&arms)
        .for_each(|(decision, (_, arm))| **decision = Decision::Arm(arm.index));
    Ok(())
}
