//! The commonest step of all moves one value between a port and a ring, and does nothing else.
//!
//! While a region is apart, nothing can change for such a step but the ring. So once it has fired, the
//! ring's end is kept beside the region's lock, and later operations follow no pointer to find it.

use std::mem;

use reo_automata::code::CellId;

use super::state::Body;
use super::{Finder, Region};
use crate::value::{Carrier, Moving};

/// The end of a ring, taken out of its cell.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Shortcut {
    /// The port that may use it, and how often it has. None while the end is in its cell.
    user: Option<CellId>,
    passed: u64,
    /// For a reader, less the reserve.
    level: u32,
    pub(crate) capacity: u32,
    end: Body,
    /// How many values it leaves to the scheduler: 1 if taking the last may end something.
    reserve: u32,
    /// The cell that it had last, during this stay apart.
    last: Option<CellId>,
}

impl Shortcut {
    #[inline(always)]
    pub(crate) fn serves(&self, port: CellId) -> bool {
        self.user == Some(port)
    }

    /// Whether its ring is full or empty when it fails.
    #[inline(always)]
    pub(crate) fn is_final(&self) -> bool {
        self.reserve == 0
    }

    /// Goes over to another port that has had it before, and tells whether it could.
    #[inline]
    pub(crate) fn turn_to(&mut self, port: CellId, region: &mut Option<Box<Region>>) -> bool {
        let Some(region) = region.as_mut().filter(|_| self.user.is_some()) else { return false };
        let is_known = region.state.port(port).lease == region.leases;
        if is_known {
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
        let Finder::Listed(listed) = &region.finder else { return };
        let entrance = &listed.listing.links[port.index()].entrance;
        let ring = entrance.shortcut.filter(|ring| region.state.values[ring.slot()].is_empty());
        let Some(ring) = ring else { return };
        let (step, epoch) = (entrance.steps[0], region.epoch);
        let is_harmless = listed.turns.is_harmless(step, epoch);
        if !is_harmless && listed.turns.stock(step, epoch) != Some(ring) {
            return;
        }
        if self.last.replace(ring) != Some(ring) {
            (region.leases, self.reserve) = (region.leases + 1, 0);
        }
        self.reserve |= u32::from(!is_harmless);
        region.state.port(port).lease = region.leases;
        let cell = region.state.change(ring);
        (self.user, self.capacity) = (Some(port), cell.capacity);
        self.level = cell.level.saturating_sub(self.reserve);
        mem::swap(&mut self.end, &mut cell.body);
    }

    /// Puts the end back, for the region to use.
    #[inline(always)]
    pub(crate) fn close(&mut self, region: &mut Region) {
        if let (Some(_), Some(ring)) = (self.user, self.last) {
            self.hand_to(None, region);
            let cell = &mut region.state.cells[ring.index()];
            cell.level = self.level;
            mem::swap(&mut self.end, &mut cell.body);
        }
    }

    /// How many values a ring holds, if this is its end.
    pub(crate) fn len(&self, ring: CellId) -> Option<usize> {
        match &self.end {
            _ if self.last != Some(ring) => None,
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
            self.level = self.end.look(self.capacity).saturating_sub(self.reserve);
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
