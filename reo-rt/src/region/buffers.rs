//! Reading and writing buffers. One that lies within the region has its first value in its slot.

use reo_automata::code::{CellId, SlotId};

use super::state::{Body, State};
use crate::value::{Junk, Moving, Slot, ring};

impl State {
    /// Makes sure that a buffer's first value is in its slot.
    #[inline]
    pub(crate) fn load(&mut self, buffer: CellId) {
        let slot = &mut self.values[buffer.slot()];
        if slot.is_empty()
            && let Body::Reader(ring) = &mut self.cells[buffer.index()].body
        {
            ring.pop_into(slot);
        }
    }

    /// Moves a buffer's first value to an empty slot.
    #[inline]
    pub(super) fn pop_into(&mut self, buffer: CellId, to: SlotId) {
        match &mut self.cells[buffer.index()].body {
            Body::Reader(ring) if self.values[buffer.slot()].is_empty() => {
                ring.pop_into(&mut self.values[to])
            }
            _ => self.values.shift(buffer.slot(), to),
        }
        self.advance(buffer);
    }

    #[inline]
    pub(super) fn pop<T: 'static>(&mut self, buffer: CellId) -> Moving<T> {
        let front = &mut self.values[buffer.slot()];
        let value = match &mut self.cells[buffer.index()].body {
            Body::Reader(ring) if front.is_empty() => ring.pop(),
            _ => front.take(),
        };
        self.advance(buffer);
        value
    }

    /// Frees the place of a buffer's first value, which has been taken.
    #[inline]
    fn advance(&mut self, buffer: CellId) {
        self.change(buffer);
        let cell = &mut self.cells[buffer.index()];
        cell.level -= 1;
        match &mut cell.body {
            Body::Reader(ring) => ring.release(),
            Body::Backlog(ring) if cell.level > 0 => {
                ring.1.pop_into(&mut self.values[buffer.slot()]);
                ring.1.release();
            }
            _ => {}
        }
    }

    /// Moves the value of a slot to the back of a buffer. A full one loses its first.
    #[inline]
    pub(crate) fn push_from(&mut self, from: SlotId, buffer: CellId) {
        self.make_room(buffer);
        let cell = &mut self.cells[buffer.index()];
        match &mut cell.body {
            Body::Writer(ring) => ring.push_from(&mut self.values[from], cell.capacity as usize),
            _ if cell.level == 1 => self.values.shift(from, buffer.slot()),
            Body::Backlog(ring) => ring.0.push_from(&mut self.values[from], cell.capacity as usize),
            _ => unreachable!("room has been made"),
        }
    }

    #[inline]
    pub(super) fn push<T: 'static>(&mut self, value: Moving<T>, buffer: CellId) {
        self.make_room(buffer);
        let cell = &mut self.cells[buffer.index()];
        match &mut cell.body {
            Body::Writer(ring) => ring.push(value, cell.capacity as usize),
            _ if cell.level == 1 => self.values[buffer.slot()].put(value),
            Body::Backlog(ring) => ring.0.push(value, cell.capacity as usize),
            _ => unreachable!("room has been made"),
        }
    }

    /// Counts one more value in a buffer.
    #[inline]
    fn make_room(&mut self, buffer: CellId) {
        let cell = self.change(buffer);
        if cell.level == cell.capacity || cell.level > 0 && matches!(cell.body, Body::Bare) {
            self.make_way(buffer);
        }
        self.cells[buffer.index()].level += 1;
    }

    #[inline(never)]
    fn make_way(&mut self, buffer: CellId) {
        let cell = &mut self.cells[buffer.index()];
        if cell.level == cell.capacity {
            self.values.discard(buffer.slot());
            self.advance(buffer);
        } else {
            cell.body = Body::Backlog(Box::new(ring()));
        }
    }

    /// Gives a new buffer one of the values that it starts with.
    pub(crate) fn fill(&mut self, buffer: CellId, value: Slot) {
        self.values.slots.push(value);
        self.push_from(SlotId(self.values.slots.len() as u32 - 1), buffer);
        self.values.slots.pop();
    }

    /// Drops all that a cell holds, and leaves it no room. The other end of a ring must follow before
    /// any lock is released.
    pub(crate) fn dismantle(&mut self, id: CellId) {
        self.values.discard(id.slot());
        let cell = self.change(id);
        (cell.level, cell.capacity) = (0, 0);
        let junk = match std::mem::take(&mut cell.body) {
            Body::Reader(ring) => Junk::Queue(ring),
            Body::Backlog(ring) => Junk::Queue(ring.1),
            Body::Function(function, _) => Junk::Function(function),
            Body::Bare | Body::Writer(_) | Body::Port(_) => return,
        };
        self.values.trash.push(junk);
    }
}
