//! The commonest step of all moves one value between a port and a ring, and does nothing else.
//!
//! While a region is apart, nothing can change for such a step but the ring. So once it has fired, the
//! ring's end is kept beside the region's lock, and later operations follow no pointer to find it.

use std::mem;

use reo_automata::code::CellId;

use super::Region;
use super::state::Body;
use crate::value::{Carrier, Moving};

/// Some ports of one region. Only those with the first 64 cells can be among them.
#[derive(Clone, Copy, Default)]
pub(crate) struct PortSet(u64);

impl PortSet {
    pub(crate) fn of(port: CellId) -> Self {
        Self(1_u64.checked_shl(port.0).unwrap_or(0))
    }
}

/// The end of a ring, taken out of its cell.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Shortcut {
    /// Those that may use it. None while the end is in its cell.
    ports: PortSet,
    level: u32,
    pub(crate) capacity: u32,
    end: Body,
    /// The cell and the ports that it had last, during this stay apart.
    last: Option<(CellId, PortSet)>,
}

impl Shortcut {
    #[inline(always)]
    pub(crate) fn serves(&self, port: PortSet) -> bool {
        self.ports.0 & port.0 != 0
    }

    /// Takes over the only step of a port, which has just fired, if that is of this kind.
    #[inline(always)]
    pub(crate) fn open(&mut self, region: &mut Region, port: CellId) {
        let ring = region.listing().and_then(|it| it.links[port.index()].entrance.shortcut);
        if let Some(ring) = ring.filter(|ring| region.state.values[ring.slot()].is_empty()) {
            let others = self.last.filter(|&(last, _)| last == ring).map_or(0, |(_, it)| it.0);
            let cell = region.state.change(ring);
            self.ports = PortSet(others | PortSet::of(port).0);
            (self.level, self.capacity, self.last) =
                (cell.level, cell.capacity, Some((ring, self.ports)));
            mem::swap(&mut self.end, &mut cell.body);
        }
    }

    /// Puts the end back, for the region to use.
    #[inline(always)]
    pub(crate) fn close(&mut self, region: &mut Region) {
        if let Some((ring, _)) = self.last.filter(|_| !matches!(self.end, Body::Bare)) {
            let cell = &mut region.state.cells[ring.index()];
            (self.ports, cell.level) = (PortSet::default(), self.level);
            mem::swap(&mut self.end, &mut cell.body);
        }
    }

    /// Sends values while there is room, and tells whether there was.
    #[inline(always)]
    pub(crate) fn send(&mut self, carrier: &mut impl Carrier) -> bool {
        if self.level == self.capacity {
            self.level -= self.end.look(self.capacity);
            if self.level == self.capacity {
                return false;
            }
        }
        let Body::Writer(ring) = &mut self.end else { unreachable!("an input writes its ring") };
        while let Some(value) = carrier.unload() {
            ring.push(Moving::new(value), self.capacity);
            self.level += 1;
            if !carrier.has_more() || self.level == self.capacity {
                break;
            }
        }
        true
    }

    /// Receives values while there are any, and tells whether there were.
    #[inline(always)]
    pub(crate) fn receive(&mut self, carrier: &mut impl Carrier) -> bool {
        if self.level == 0 {
            self.level = self.end.look(self.capacity);
            if self.level == 0 {
                return false;
            }
        }
        let Body::Reader(ring) = &mut self.end else { unreachable!("an output reads its ring") };
        loop {
            self.level -= 1;
            carrier.load(ring.pop().into_inner());
            if !carrier.has_more() || self.level == 0 {
                ring.release();
                return true;
            }
        }
    }
}
