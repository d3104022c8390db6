//! What a composed step asks of the present state, in a form that is quick to test.

use std::num::NonZeroU32;

use reo_automata::net::{Condition, PartId};

use crate::engine::state::Slot;

/// A part's level must be among so many in a row, which takes no branch to tell.
#[derive(Clone, Copy)]
struct Need {
    part: PartId,
    least: u32,
    /// `None` for as many as the part has places.
    levels: Option<NonZeroU32>,
}

impl Need {
    fn new((part, condition): (PartId, Condition)) -> Self {
        let (least, levels) = match condition {
            Condition::Pending | Condition::HasValue => (1, u32::MAX),
            Condition::HasRoom => (0, 0),
            Condition::State(state) => (state, 1),
        };
        Self { part, least, levels: levels.try_into().ok() }
    }

    #[inline]
    fn fails(&self, slots: &[Slot]) -> bool {
        let slot = &slots[self.part.index()];
        slot.level.wrapping_sub(self.least) >= self.levels.map_or(slot.capacity, u32::from)
    }
}

/// All that one step needs.
pub(super) struct Needs {
    all: Box<[Need]>,
    /// Where testing starts, so that each arrival at a barrier does not walk past all who came before.
    first: usize,
}

impl Needs {
    pub(super) fn new(conditions: impl Iterator<Item = (PartId, Condition)>) -> Self {
        let mut conditions: Vec<_> = conditions.collect();
        // Ports come first, as the likeliest to fail.
        conditions.sort_unstable_by_key(|&(part, condition)| (condition, part));
        Self { all: conditions.into_iter().map(Need::new).collect(), first: 0 }
    }

    #[inline]
    pub(super) fn are_met(&mut self, slots: &[Slot]) -> bool {
        /// Walking past so few costs less than a write that other cores must fetch.
        const FEW: usize = 4;
        if self.all.len() <= FEW {
            return !self.all.iter().any(|need| need.fails(slots));
        }
        !self.all[self.first].fails(slots) && self.are_many_met(slots)
    }

    #[inline(never)]
    fn are_many_met(&mut self, slots: &[Slot]) -> bool {
        let mut order = (self.first..self.all.len()).chain(0..self.first);
        let failed = order.find(|&at| self.all[at].fails(slots));
        failed.inspect(|&at| self.first = at).is_none()
    }
}
