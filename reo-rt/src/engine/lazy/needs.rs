//! What a composed step asks of the present state, in a form that is quick to test.

use std::num::NonZeroU32;

use reo_automata::net::{Condition, PartId};

use crate::engine::state::Slot;

/// A part's level must be among so many in a row, which takes no branch to tell.
#[derive(Clone, Copy)]
pub(super) struct Need {
    part: PartId,
    least: u32,
    /// `None` for as many as the part has places.
    levels: Option<NonZeroU32>,
}

impl Need {
    pub(super) fn new(part: PartId, condition: Condition) -> Self {
        let (least, levels) = match condition {
            Condition::Pending | Condition::HasValue => (1, u32::MAX),
            Condition::HasRoom => (0, 0),
            Condition::State(state) => (state, 1),
        };
        Self { part, least, levels: NonZeroU32::new(levels) }
    }

    #[inline]
    fn fails(&self, slots: &[Slot]) -> bool {
        let slot = &slots[self.part.index()];
        slot.level.wrapping_sub(self.least) >= self.levels.map_or(slot.capacity, u32::from)
    }
}

/// Whether all needs are met. Among many, testing starts at the one that failed last, so that each
/// arrival at a barrier does not walk past all who came before.
#[inline]
pub(super) fn are_met(needs: &[Need], last_failed: &mut u32, slots: &[Slot]) -> bool {
    /// Walking past so few costs less than a write that other cores must fetch.
    const FEW: usize = 4;
    if needs.len() <= FEW {
        return !needs.iter().any(|need| need.fails(slots));
    }
    !needs[*last_failed as usize].fails(slots) && are_many_met(needs, last_failed, slots)
}

#[inline(never)]
fn are_many_met(needs: &[Need], last_failed: &mut u32, slots: &[Slot]) -> bool {
    let mut order = (*last_failed..needs.len() as u32).chain(0..*last_failed);
    let failed = order.find(|&at| needs[at as usize].fails(slots));
    failed.inspect(|&at| *last_failed = at).is_none()
}
