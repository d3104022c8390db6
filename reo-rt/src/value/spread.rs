//! Clones one value into many buffers, by code that knows its type. That is most of the work of a wide broadcast.

use std::panic::{self, AssertUnwindSafe};

use super::{Junk, Moving, Producer, Slot, SlotId, Values};

/// Where a buffer takes its next value.
pub(crate) enum Back<'a> {
    /// With the buffer's capacity.
    Ring(&'a mut Producer, u32),
    Slot(&'a mut Slot),
}

impl Back<'_> {
    #[inline(always)]
    pub(crate) fn put<T: 'static>(self, value: Moving<T>) {
        match self {
            Self::Ring(ring, capacity) => ring.push(value, capacity),
            Self::Slot(slot) => slot.put(value),
        }
    }
}

/// The buffers that each get a clone.
pub(crate) trait Buffers {
    /// The slots of their region.
    fn values(&mut self) -> &mut Values;

    /// Counts one more value in the buffer with this place among them. It must be put there next.
    fn back(&mut self, nth: usize) -> Back<'_>;
}

/// [`spread`] for one type.
pub(crate) type Spreader = fn(SlotId, usize, &mut dyn Buffers);

/// Gives so many buffers a clone of the `T` in a slot: all of them, or none if a clone panics. The clones are `Send`,
/// as the original is.
pub(super) fn spread<T: Clone + 'static>(from: SlotId, count: usize, buffers: &mut dyn Buffers) {
    let (values, mut clones) = (buffers.values(), Vec::with_capacity(count));
    let original: &T = values.get(from);
    let clone_all = AssertUnwindSafe(|| clones.extend((0..count).map(|_| original.clone())));
    if let Err(payload) = panic::catch_unwind(clone_all) {
        for clone in clones {
            let mut slot = Slot::empty();
            slot.put(Moving(clone));
            values.trash.push(Junk::Value(slot));
        }
        panic::resume_unwind(payload);
    }
    clones.into_iter().enumerate().for_each(|(nth, clone)| buffers.back(nth).put(Moving(clone)));
}
