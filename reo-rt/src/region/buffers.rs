//! Reading and writing buffers. One that lies within the region has its first value in its slot.

use reo_automata::code::{CellId, SlotId};

use super::state::{Body, Cell, State};
use crate::time::Timer;
use crate::value::{Back, Buffers, Consumer, Junk, Moving, Producer, Slot, Values, ring};

impl Cell {
    /// Frees the place of a buffer's first value, which has been taken from `front`.
    #[inline(always)]
    fn advance(&mut self, front: &mut Slot) {
        self.level -= 1;
        match &mut self.body {
            Body::Reader(ring) => ring.release(),
            Body::Backlog(ring) if self.level > 0 => move_up(&mut ring.1, front),
            _ => {}
        }
    }

    /// Counts one more value in a buffer, and gives the ring for it, unless it goes into the slot.
    #[inline(always)]
    fn back(&mut self, id: CellId, values: &mut Values) -> Option<&mut Producer> {
        if self.level > 0 && !matches!(self.body, Body::Writer(_)) {
            self.make_way(id, values);
        }
        self.level += 1;
        match &mut self.body {
            Body::Writer(ring) => Some(ring),
            Body::Backlog(ring) if self.level > 1 => Some(&mut ring.0),
            _ => None,
        }
    }

    #[inline(never)]
    fn make_way(&mut self, id: CellId, values: &mut Values) {
        if self.level == self.capacity {
            self.drop_first(id, values);
        } else if matches!(self.body, Body::Bare) {
            self.body = Body::Backlog(Box::new(ring(false)));
        }
    }

    /// That value is in the buffer's slot.
    #[inline]
    fn drop_first(&mut self, id: CellId, values: &mut Values) {
        self.count += 1;
        values.discard(id.slot());
        self.advance(&mut values[id.slot()]);
    }
}

#[inline(never)]
fn move_up(backlog: &mut Consumer, front: &mut Slot) {
    backlog.pop_into(front);
    backlog.release();
}

impl Buffers for (&mut State, &[CellId]) {
    fn values(&mut self) -> &mut Values {
        &mut self.0.values
    }

    fn back(&mut self, nth: usize) -> Back<'_> {
        let (state, buffer) = (&mut *self.0, self.1[nth]);
        // Without a call in it, the way into a ring saves no registers.
        if !matches!(state.cells[buffer.index()].body, Body::Writer(_)) {
            return state.back_of_any(buffer);
        }
        state.back(buffer)
    }
}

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

    /// For the writer of a ring, who asks the reader only if what it knows leaves no room.
    #[inline]
    pub(crate) fn is_full(&mut self, ring: CellId) -> bool {
        let is_full = |cell: &Cell| cell.level >= cell.capacity;
        is_full(&self.cells[ring.index()]) && is_full(self.refresh(ring))
    }

    /// For the reader of a ring: drops its first value if it is full.
    #[inline]
    pub(crate) fn evict(&mut self, ring: CellId) {
        let &Cell { level, capacity, .. } = self.refresh(ring);
        if level == capacity {
            self.load(ring);
            let (cell, values) = self.change_with_values(ring);
            cell.drop_first(ring, values);
        }
    }

    /// Moves a buffer's first value to an empty slot.
    #[inline]
    pub(super) fn pop_into(&mut self, buffer: CellId, to: SlotId) {
        let (cell, values) = self.change_with_values(buffer);
        match &mut cell.body {
            Body::Reader(ring) if values[buffer.slot()].is_empty() => {
                ring.pop_into(&mut values[to])
            }
            _ => values.shift(buffer.slot(), to),
        }
        cell.advance(&mut values[buffer.slot()]);
    }

    #[inline(always)]
    pub(super) fn pop<T: 'static>(&mut self, buffer: CellId) -> Moving<T> {
        let (cell, values) = self.change_with_values(buffer);
        let front = &mut values[buffer.slot()];
        let value = match &mut cell.body {
            Body::Reader(ring) if front.is_empty() => ring.pop(),
            _ => front.take(),
        };
        cell.advance(front);
        value
    }

    /// Moves the value of a slot to the back of a buffer. A full one loses its first.
    #[inline]
    pub(crate) fn push_from(&mut self, from: SlotId, buffer: CellId) {
        let (cell, values) = self.change_with_values(buffer);
        let capacity = cell.capacity;
        match cell.back(buffer, values) {
            Some(ring) => ring.push_from(&mut values[from], capacity),
            None => values.shift(from, buffer.slot()),
        }
    }

    #[inline(always)]
    pub(super) fn push<T: 'static>(&mut self, value: Moving<T>, buffer: CellId) {
        self.back(buffer).put(value);
    }

    #[inline(always)]
    fn back(&mut self, buffer: CellId) -> Back<'_> {
        let (cell, values) = self.change_with_values(buffer);
        let capacity = cell.capacity;
        match cell.back(buffer, values) {
            Some(ring) => Back::Ring(ring, capacity),
            None => Back::Slot(&mut values[buffer.slot()]),
        }
    }

    #[inline(never)]
    fn back_of_any(&mut self, buffer: CellId) -> Back<'_> {
        self.back(buffer)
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
        self.refresh(id);
        self.values.discard(id.slot());
        let cell = self.change(id);
        cell.count += u64::from(cell.level.min(cell.capacity));
        (cell.level, cell.capacity) = (0, 0);
        cell.body.timer().into_iter().for_each(Timer::stop);
        let junk = match std::mem::take(&mut cell.body) {
            Body::Reader(ring) => Junk::Queue(ring),
            Body::Backlog(ring) => Junk::Queue(ring.1),
            Body::Function(function, _) => Junk::Function(function),
            Body::Bare | Body::Writer(_) | Body::Port(_) => return,
        };
        self.values.trash.push(junk);
    }
}
