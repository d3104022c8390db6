//! The cells of a region: the present state of its parts.

use reo_automata::code::CellId;

use super::crowd::Crowd;
use crate::layout::{Need, Subject};
use crate::time::Timer;
use crate::value::{Consumer, Function, Producer, Values};
use crate::wait::{Operation, Waiter, should_slip, slip};

/// The state of one part, or of one end of a ring.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Cell {
    /// Whether an operation waits at a port, how many values a buffer holds, or which state an automaton
    /// is in. The reader of a ring may know of too few values, and its writer of too many.
    pub(crate) level: u32,
    /// How many places a buffer has, and how many it had before it was cut off.
    pub(crate) capacity: u32,
    pub(crate) places: u32,
    /// Its place in the list of changed cells: 0 if it is not in it, else 1 + the list's rest.
    link: u32,
    /// This region waits for the other end of the ring to move.
    pub(crate) is_watching: bool,
    /// The other region waits for this end to move.
    pub(crate) is_watched: bool,
    /// Its users have closed the port.
    pub(crate) is_closed: bool,
    /// The port is closed, or no step will ever use it again. Or the queue of a vacant seat is cut off.
    pub(crate) is_dead: bool,
    /// An operation at the port may wait in vain, for all that is known.
    pub(crate) is_doubtful: bool,
    pub(crate) tenancy: Tenancy,
    /// How many operations a port has completed, how many steps have changed an automaton, or how many
    /// values another part has dropped.
    pub(crate) count: u64,
    pub(crate) body: Body,
}

/// Whether a part is there. Only those of parties may not be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Tenancy {
    #[default]
    Present,
    /// Its seat waits for a party. It is in no step, but the may-fire analysis counts on it.
    Vacant,
    Gone,
}

#[derive(Default)]
#[repr(u8)]
pub(crate) enum Body {
    /// The level and the slot are all.
    #[default]
    Bare,
    Port(Port),
    /// The values of a buffer behind the one in its slot.
    Backlog(Box<(Producer, Consumer)>),
    Reader(Consumer),
    Writer(Producer),
    /// With the inputs at which nothing more can arrive and the outputs that are cut off, as a mask of ends.
    Function(Box<dyn Function>, u64),
}

#[derive(Default)]
pub(crate) struct Port {
    /// The operation that is served next. A send's value is in the port's slot.
    pub(super) first: Option<Operation>,
    /// The turn of the latest to arrive.
    pub(super) turn: u64,
    pub(super) crowd: Option<Box<Crowd>>,
    /// The last [lease](super::Region::leases) under which it has had the shortcut; 0 for none.
    pub(super) lease: u64,
}

/// The present state of a region.
#[derive(Default)]
#[repr(C)]
pub(crate) struct State {
    /// The list of changed cells: 0 if empty, else 1 + its first.
    changed: u32,
    /// How many operations a step may fire for, and how many others wait.
    pub(crate) waiting: u32,
    pub(crate) observers: u32,
    /// How many ports are fussy, and how many of those strict.
    pub(super) fussy: u32,
    pub(super) strict: u32,
    /// How many rings it is watching.
    pub(crate) watching: u32,
    pub(crate) cells: Vec<Cell>,
    pub(crate) values: Values,
    /// Waiters to wake once no lock is held. Mostly there is at most one.
    pub(crate) wake: Option<Waiter>,
    pub(crate) more_wakes: Vec<Waiter>,
    /// The rings that it has begun to watch, and whose other ends have yet to be told.
    pub(crate) new_watches: Vec<CellId>,
    /// The ports that may have something reserved, or shy sends with different prospects.
    pub(super) noted: Vec<CellId>,
}

impl Body {
    pub(crate) fn timer(&mut self) -> Option<&mut Timer> {
        if let Self::Function(function, _) = self { function.timer() } else { None }
    }

    /// How many values the reader of a ring can take now, or its writer add.
    #[inline(always)]
    pub(super) fn look(&mut self, capacity: u32) -> u32 {
        let found = self.glance(capacity);
        if should_slip(found, capacity) { self.look_later(found, capacity) } else { found }
    }

    #[inline(never)]
    fn look_later(&mut self, found: u32, capacity: u32) -> u32 {
        slip(found, capacity, || self.glance(capacity))
    }

    #[inline(always)]
    fn glance(&mut self, capacity: u32) -> u32 {
        match self {
            Self::Reader(ring) => ring.look() as u32,
            Self::Writer(ring) => capacity.saturating_sub(ring.len() as u32),
            _ => 0,
        }
    }
}

impl Cell {
    #[inline(always)]
    fn enlist(&mut self, id: CellId, changed: &mut u32) -> &mut Self {
        if self.link == 0 {
            self.link = 1 + std::mem::replace(changed, 1 + id.0);
        }
        self
    }
}

impl State {
    /// A cell that is about to change, which may enable steps.
    #[inline(always)]
    pub(crate) fn change(&mut self, id: CellId) -> &mut Cell {
        self.cells[id.index()].enlist(id, &mut self.changed)
    }

    /// The same, with the slots.
    #[inline(always)]
    pub(super) fn change_with_values(&mut self, id: CellId) -> (&mut Cell, &mut Values) {
        (self.cells[id.index()].enlist(id, &mut self.changed), &mut self.values)
    }

    /// Takes one of the cells that have changed.
    #[inline]
    pub(crate) fn next_changed(&mut self) -> Option<CellId> {
        let id = CellId(self.changed.checked_sub(1)?);
        self.changed = std::mem::take(&mut self.cells[id.index()].link) - 1;
        Some(id)
    }

    /// Whether a need is met. A ring is asked only if what is known of it will not do.
    #[inline(always)]
    pub(crate) fn meets(&mut self, need: &Need) -> bool {
        let cell = &self.cells[need.cell().index()];
        need.is_met(cell.level, cell.capacity)
            || need.of == Subject::Ring && self.can_move(need.cell())
    }

    /// Whether this end of a ring has a value to take, or a place to fill.
    fn can_move(&mut self, id: CellId) -> bool {
        let cell = &mut self.cells[id.index()];
        // A value in the slot would have met the need.
        let found = cell.body.look(cell.capacity);
        cell.level = if let Body::Writer(_) = cell.body { cell.capacity - found } else { found };
        found > 0
    }

    /// Learns how far the other end has got, if this is an end of a ring.
    pub(crate) fn refresh(&mut self, id: CellId) -> &Cell {
        let cell = &mut self.cells[id.index()];
        match &mut cell.body {
            Body::Reader(ring) => {
                cell.level = ring.look() as u32 + u32::from(!self.values[id.slot()].is_empty())
            }
            Body::Writer(ring) => cell.level = ring.len() as u32,
            _ => {}
        }
        cell
    }

    /// Asks to be told when the other end of a ring moves.
    #[inline]
    pub(crate) fn watch(&mut self, ring: CellId) {
        let cell = &mut self.cells[ring.index()];
        // One that is cut off has no capacity, and never moves again.
        if cell.capacity > 0 && !std::mem::replace(&mut cell.is_watching, true) {
            self.new_watches.push(ring);
            self.watching += 1;
        }
    }

    /// An automaton's inputs at which nothing more can arrive, as a bit mask.
    pub(crate) fn ended(&self, id: CellId) -> u64 {
        if let Body::Function(_, ended) = self.cells[id.index()].body { ended } else { 0 }
    }

    /// Whether anything is put off until no lock is held.
    #[inline]
    pub(crate) fn has_chores(&self) -> bool {
        self.wake.is_some() || !self.values.trash.is_empty()
    }
}
