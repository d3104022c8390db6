//! The commonest step of all moves one value between a port and a ring, and does nothing else.
//!
//! While a region is apart, nothing can change for such a step but the ring. So once it has fired, the
//! ring's end is kept beside the region's lock, and later operations follow no pointer to find it.

use std::mem;

use reo_automata::code::CellId;

use super::Region;
use super::state::Body;
use crate::value::{Carrier, Moving};

/// The end of a ring, taken out of its cell.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Shortcut {
    /// The port that may use it, and how often it has. None while the end is in its cell.
    user: Option<CellId>,
    passed: u64,
    level: u32,
    pub(crate) capacity: u32,
    end: Body,
    /// The cell that it had last, during this stay apart, and those among the first 64 cells that are ports
    /// which have had it.
    last: Option<(CellId, u64)>,
}

fn bit(port: CellId) -> u64 {
    1_u64.checked_shl(port.0).unwrap_or(0)
}

impl Shortcut {
    #[inline(always)]
    pub(crate) fn serves(&self, port: CellId) -> bool {
        self.user == Some(port)
    }

    /// Goes over to another port that has had it before, and tells whether it could.
    #[inline]
    pub(crate) fn turn_to(&mut self, port: CellId, region: &mut Option<Box<Region>>) -> bool {
        let is_known =
            self.user.is_some() && self.last.is_some_and(|(_, all)| all & bit(port) != 0);
        if let Some(region) = region.as_mut().filter(|_| is_known) {
            self.hand_to(Some(port), region);
        }
        is_known
    }

    #[inline]
    fn hand_to(&mut self, user: Option<CellId>, region: &mut Region) {
        if let Some(former) = mem::replace(&mut self.user, user) {
            region.state.cells[former.index()].count += mem::take(&mut self.passed);
        }
    }

    /// Takes over the only step of a port, which has just fired, if that is of this kind.
    #[inline(always)]
    pub(crate) fn open(&mut self, region: &mut Region, port: CellId) {
        let ring = region.listing().and_then(|it| it.links[port.index()].entrance.shortcut);
        if let Some(ring) = ring.filter(|ring| region.state.values[ring.slot()].is_empty()) {
            let others = self.last.filter(|&(last, _)| last == ring).map_or(0, |(_, all)| all);
            let cell = region.state.change(ring);
            (self.user, self.last) = (Some(port), Some((ring, others | bit(port))));
            (self.level, self.capacity) = (cell.level, cell.capacity);
            mem::swap(&mut self.end, &mut cell.body);
        }
    }

    /// Puts the end back, for the region to use.
    #[inline(always)]
    pub(crate) fn close(&mut self, region: &mut Region) {
        if let (Some(_), Some((ring, _))) = (self.user, self.last) {
            self.hand_to(None, region);
            let cell = &mut region.state.cells[ring.index()];
            cell.level = self.level;
            mem::swap(&mut self.end, &mut cell.body);
        }
    }

    /// How many values a ring holds, if this is its end.
    pub(crate) fn len(&self, ring: CellId) -> Option<usize> {
        match &self.end {
            _ if self.last.is_none_or(|(own, _)| own != ring) => None,
            Body::Reader(ring) => Some(ring.len()),
            Body::Writer(ring) => Some(ring.len()),
            _ => None,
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
            (self.level, self.passed) = (self.level + 1, self.passed + 1);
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
            (self.level, self.passed) = (self.level - 1, self.passed + 1);
            carrier.load(ring.pop().into_inner());
            if !carrier.has_more() || self.level == 0 {
                ring.release();
                return true;
            }
        }
    }
}
