//! A *region*: parts that fire together, and that are joined to the others only by rings.
//!
//! Nothing here takes a region's lock, or looks into another region.

mod buffers;
mod crowd;
mod custodian;
mod entry;
mod equip;
mod fire;
mod lines;
mod listed;
mod moving;
mod ports;
mod routine;
mod seats;
mod set;
mod shortcut;
mod state;
mod turns;

use reo_automata::code::CellId;
use reo_automata::net::Kind;
use reo_automata::partition::RegionId;
use reo_automata::search::Choice;

pub(crate) use crowd::Setting;
pub(crate) use custodian::{Course, Custodian};
pub(crate) use entry::{Entry, Rights};
pub use equip::Equipment;
pub(crate) use fire::Runner;
pub(crate) use listed::{Listed, Next};
pub(crate) use routine::{Applied, Picked};
pub use routine::{Apply, Firing, Pick};
pub(crate) use set::{Reading, Regions};
pub(crate) use shortcut::Shortcut;
pub(crate) use state::{Body, State, Tenancy};

use crate::layout::{Blueprint, Layout, Listing, Strategy};
use crate::value::Slot;
use state::Cell;

#[repr(C)]
pub(crate) struct Region {
    /// How many of its rings their other ends are watching.
    pub(crate) watched: u32,
    /// How many of its waiters the scheduler has counted.
    pub(crate) reported: u32,
    /// How often the connector had lost ports or states when the region was last set apart.
    pub(crate) epoch: u32,
    /// How many operations in a row have needed nobody else.
    pub(crate) streak: u8,
    /// Whether the scheduler has noted that it changes by itself.
    pub(crate) is_unheard: bool,
    /// A step has panicked halfway.
    pub(crate) is_broken: bool,
    /// An end of an automaton has ended, so its `closed` steps may fire with no operation.
    pub(crate) has_ended_input: bool,
    /// Something other than a step has changed a cell, and the finder has yet to hear of it.
    pub(crate) is_disturbed: bool,
    /// See [`Blueprint::is_exact`].
    pub(crate) is_exact: bool,
    pub(crate) state: State,
    pub(crate) finder: Finder,
    /// How often a [`Shortcut`] has taken over another of its rings, or come anew.
    leases: u64,
}

/// What a region remembers to find its next step.
pub(crate) enum Finder {
    Listed(Listed),
    Lazy(Box<Agenda>),
}

/// Where the search of a lazy region has to look.
pub(crate) struct Agenda {
    /// Every enabled step holds one of these cells.
    pub(crate) seeds: Vec<CellId>,
    pub(crate) is_seed: Vec<bool>,
    /// Whether a step has fired since none was enabled.
    pub(crate) has_fired: bool,
    /// A second choice that has been found, if any. It stands unless a cell changes.
    pub(crate) second_choice: Vec<Choice>,
    /// If its list is only out of date: what is left to pay for a new one.
    pub(crate) until_listed: Option<usize>,
}

impl Agenda {
    /// Starts with every cell as a seed.
    pub(crate) fn new(blueprint: &Blueprint, until_listed: Option<usize>) -> Box<Self> {
        let seeds: Vec<_> = (0..blueprint.cells.len() as u32).map(CellId).collect();
        let is_seed = vec![true; seeds.len()];
        Box::new(Self { is_seed, seeds, has_fired: false, second_choice: Vec::new(), until_listed })
    }

    /// Notes that searches have drawn in so many parts, which a list would have saved.
    pub(crate) fn charge(&mut self, parts: usize) {
        self.until_listed = self.until_listed.map(|it| it.saturating_sub(parts));
    }
}

/// Room for elements that share no cache line with the next allocation, which may be another region's.
fn padded<T>(len: usize, is_alone: bool) -> Vec<T> {
    Vec::with_capacity(len + if is_alone { 0 } else { 128_usize.div_ceil(size_of::<T>()) })
}

impl Region {
    /// Its buffers have one place each, and it has neither rings nor functions yet.
    fn new(layout: &Layout, blueprint: &Blueprint, seed: u32) -> Box<Self> {
        let (net, parts, is_alone) =
            (&layout.net, blueprint.cells.len(), layout.regions.len() == 1);
        let is_put_off = blueprint.has_gates && layout.strategy == Strategy::Listed;
        let (cells, slots, finder) = match &blueprint.listing {
            Some(it) => (
                it.links.len(),
                it.slots as usize,
                Finder::Listed(Listed::new(it.clone(), is_alone, seed)),
            ),
            None => {
                let price = is_put_off.then(|| net.end_count());
                (parts, parts, Finder::Lazy(Agenda::new(blueprint, price)))
            }
        };
        let mut state = State::default();
        (state.cells, state.values.slots) = (padded(cells, is_alone), padded(slots, is_alone));
        state.cells.resize_with(cells, Cell::default);
        state.values.slots.resize_with(slots, Slot::empty);
        for (cell, purpose) in state.cells.iter_mut().zip(&blueprint.cells) {
            match net.kind(purpose.part) {
                Kind::Input | Kind::Output => cell.body = Body::Port(Default::default()),
                Kind::Buffer(_) => (cell.capacity, cell.places) = (1, 1),
                _ => {}
            }
        }
        Box::new(Self {
            watched: 0,
            reported: 0,
            epoch: 0,
            is_disturbed: false,
            is_exact: blueprint.is_exact,
            streak: 0,
            is_unheard: false,
            is_broken: false,
            has_ended_input: false,
            state,
            finder,
            leases: 0,
        })
    }

    /// Becomes lazy for a while, as its list no longer holds. Closing many ports in a row must not make
    /// a new list each time.
    pub(crate) fn unlist(&mut self, layout: &Layout, id: RegionId) {
        if let Some(listing) = self.listing() {
            let price = layout.net.end_count() + listing.size;
            let blueprint = &layout.regions[id.index()];
            self.adopt(Finder::Lazy(Agenda::new(blueprint, Some(price))), blueprint);
        }
    }

    /// Lists the steps anew, unless there are too many now.
    pub(crate) fn relist(&mut self, layout: &Layout, id: RegionId) {
        let (blueprint, state) = (&layout.regions[id.index()], &mut self.state);
        let level = |id: CellId| {
            let Cell { level, tenancy, .. } = state.cells[id.index()];
            let is_gate =
                matches!(layout.net.kind(blueprint.cells[id.index()].part), Kind::Gate(_));
            (tenancy == Tenancy::Present || is_gate || !blueprint.has_gates).then_some(level)
        };
        let listings = layout.list([id].into_iter(), level);
        let finder = match listings.into_iter().flatten().next() {
            Some(listing) => {
                state.cells.truncate(blueprint.cells.len());
                state.cells.resize_with(listing.links.len(), Cell::default);
                state.reserve(listing.slots);
                Finder::Listed(Listed::new(listing, false, 0))
            }
            None => Finder::Lazy(Agenda::new(blueprint, None)),
        };
        self.adopt(finder, blueprint);
    }

    /// A finder has heard of nothing that changed while the other was in charge, so all is news to it.
    fn adopt(&mut self, finder: Finder, blueprint: &Blueprint) {
        (self.finder, self.is_disturbed) = (finder, true);
        (0..blueprint.cells.len() as u32).for_each(|cell| _ = self.state.change(CellId(cell)));
    }

    #[inline]
    pub(crate) fn listing(&self) -> Option<&Listing> {
        if let Finder::Listed(listed) = &self.finder { Some(&listed.listing) } else { None }
    }

    /// Whether only a new operation can make it fire.
    #[inline(always)]
    pub(crate) fn is_idle(&self) -> bool {
        self.state.waiting == 0
            && self.listing().is_some_and(|listing| !listing.has_internal_steps)
            && !self.has_ended_input
    }

    /// Whether nobody waits in it, and no step of it waits for another region, or enables one there.
    #[inline]
    pub(crate) fn is_at_rest(&self) -> bool {
        let Finder::Listed(listed) = &self.finder else { return false };
        self.watched == 0
            && !self.state.is_fussy()
            && self.state.waiting == 0
            && (self.is_idle() || !listed.is_long() && self.state.watching == 0)
    }
}
