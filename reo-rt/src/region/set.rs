//! The regions of a connector, as far as they are not apart.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use reo_automata::net::{Condition, Direction, End, Kind, PartId};
use reo_automata::partition::RegionId;

use super::{Cell, Region, State, Tenancy};
use crate::layout::Layout;
use crate::value::Cloners;

/// A part at one moment.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reading {
    pub(crate) level: u32,
    pub(crate) capacity: u32,
    pub(crate) places: u32,
    pub(crate) is_closed: bool,
    pub(crate) is_dead: bool,
    pub(crate) ended: u64,
    /// Whether one of the ends in `ended` is an output.
    pub(crate) has_lost_output: bool,
    /// Whether it is a gate of a broadcast that is still one in the [prospect](Layout::prospect).
    pub(crate) may_skip: bool,
    pub(crate) count: u64,
    pub(crate) tenancy: Tenancy,
}

impl Reading {
    pub(crate) fn satisfies(&self, condition: Condition) -> bool {
        condition.holds(self.level as usize, self.capacity as usize)
    }
}

pub(crate) struct Regions {
    /// Each with whether it is among those that are due.
    all: Vec<(Option<Box<Region>>, bool)>,
    /// Those that have changed since they last ran.
    due: Vec<RegionId>,
}

impl Regions {
    /// Their parts have yet to be [equipped](Self::equip). Each `seed` starts the turns in another order.
    pub(crate) fn new(layout: &Layout, cloners: Cloners, seed: u32) -> Self {
        let cloners = (!cloners.is_empty()).then(|| Arc::new(cloners));
        let region = |blueprint| {
            let mut region = Region::new(layout, blueprint, seed);
            region.state.values.cloners.clone_from(&cloners);
            (Some(region), false)
        };
        Self { all: layout.regions.iter().map(region).collect(), due: Vec::new() }
    }

    /// Where a region is kept unless it is apart.
    #[inline]
    pub(crate) fn home(&mut self, region: RegionId) -> &mut Option<Box<Region>> {
        &mut self.all[region.index()].0
    }

    /// A region that will have to run.
    #[inline]
    pub(crate) fn schedule(&mut self, region: RegionId) -> &mut Region {
        if !std::mem::replace(&mut self.all[region.index()].1, true) {
            self.due.push(region);
        }
        &mut self[region]
    }

    /// The state of a region, for a change that is no step.
    pub(crate) fn change(&mut self, region: RegionId) -> &mut State {
        let region = self.schedule(region);
        region.is_disturbed = true;
        &mut region.state
    }

    #[inline]
    pub(crate) fn next_due(&mut self) -> Option<RegionId> {
        self.due.pop().inspect(|region| self.all[region.index()].1 = false)
    }

    pub(crate) fn read(&mut self, layout: &Layout, part: PartId) -> Reading {
        let Some(place) = layout.place(part) else { return Reading::default() };
        let state = &mut self[place.region].state;
        let (ended, cell) = (state.ended(place.cell), state.refresh(place.cell));
        let &Cell { level, capacity, places, is_closed, is_dead, count, tenancy, .. } = cell;
        let has_lost_output = ended.unbounded_shr(layout.net.part(part).inputs) != 0;
        let may_skip = layout.net.kind(part) == Kind::Gate(Direction::Input)
            && layout.prospect.kind(layout.net.peer(End { part, index: 0 }).part) != Kind::Router;
        // A vacant part reads as it will be when its party has just joined. A dead one will be cut off.
        let level = match layout.net.kind(part) {
            Kind::Table(_) if tenancy == Tenancy::Vacant => 0,
            Kind::Buffer(_) if tenancy == Tenancy::Vacant => {
                (layout.net.is_filled(part) && !is_dead).into()
            }
            _ => level,
        };
        let capacity = match tenancy {
            Tenancy::Vacant if is_dead => 0,
            Tenancy::Vacant => u32::MAX,
            _ => capacity,
        };
        Reading {
            level,
            capacity,
            places,
            is_closed,
            is_dead,
            ended,
            has_lost_output,
            may_skip,
            count,
            tenancy,
        }
    }
}

impl Index<RegionId> for Regions {
    type Output = Region;

    #[inline]
    fn index(&self, region: RegionId) -> &Region {
        self.all[region.index()].0.as_ref().expect("the region has been recalled")
    }
}

impl IndexMut<RegionId> for Regions {
    #[inline]
    fn index_mut(&mut self, region: RegionId) -> &mut Region {
        self.home(region).as_mut().expect("the region has been recalled")
    }
}
