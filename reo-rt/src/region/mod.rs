//! A *region*: parts that fire together, and that are joined to the others only by rings.
//!
//! Nothing here takes a region's lock, or looks into another region.

mod buffers;
mod custodian;
mod fire;
mod lines;
mod ports;
mod routine;
mod set;
mod state;

use std::sync::Arc;

use reo_automata::code::CellId;
use reo_automata::net::{Kind, Net};
use reo_automata::partition::RegionId;
use reo_automata::search::Choice;

pub(crate) use custodian::{Course, Custodian};
pub(crate) use fire::Runner;
pub(crate) use lines::{Lines, Next};
pub(crate) use ports::Ticket;
pub(crate) use routine::{Applied, Picked};
pub use routine::{Apply, Firing, Pick};
pub(crate) use set::{Reading, Regions};
pub(crate) use state::{Body, State};

use crate::layout::{Blueprint, Layout, Listing, StepId, Subject};
use crate::value::{Hand, Slot};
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
    /// Whether the scheduler has it on the list of those that may be apart.
    pub(crate) has_been_apart: bool,
    /// A step has panicked halfway.
    pub(crate) is_broken: bool,
    /// An input of an automaton has ended, so its `closed` steps may fire with no operation.
    pub(crate) has_ended_input: bool,
    pub(crate) state: State,
    pub(crate) finder: Finder,
}

/// What a region remembers to find its next step.
#[expect(clippy::large_enum_variant, reason = "nearly all regions are listed")]
pub(crate) enum Finder {
    Listed(Lines, Arc<Listing>),
    Lazy(Agenda),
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
    /// If its list is only out of date: how many parts must fire before a new one has been paid for.
    pub(crate) until_listed: Option<usize>,
}

impl Agenda {
    /// Starts with every cell as a seed.
    pub(crate) fn new(blueprint: &Blueprint, until_listed: Option<usize>) -> Self {
        let seeds: Vec<_> = (0..blueprint.cells.len() as u32).map(CellId).collect();
        let is_seed = vec![true; seeds.len()];
        Self { is_seed, seeds, has_fired: false, second_choice: Vec::new(), until_listed }
    }
}

/// What an operation finds when it tries the steps of its port by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Entry {
    /// This step is enabled, and the operation is now at the port.
    Open(StepId),
    /// No step is enabled, as far as the rings tell.
    Blocked,
    /// Other operations wait at the port.
    Behind,
    /// It has to arrive to find out.
    Unknown,
}

/// A vector whose elements share no cache line with the next allocation, which may be another region's.
fn padded<T>(len: usize, is_alone: bool, element: impl FnMut() -> T) -> Vec<T> {
    let padding = if is_alone { 0 } else { 128_usize.div_ceil(size_of::<T>()) };
    let mut elements = Vec::with_capacity(len + padding);
    elements.resize_with(len, element);
    elements
}

impl Region {
    /// Its buffers have one place each, and it has neither rings nor functions yet.
    pub(crate) fn new(net: &Net, blueprint: &Blueprint, is_alone: bool) -> Box<Self> {
        let parts = blueprint.cells.len();
        let (cells, slots, finder) = match &blueprint.listing {
            Some(it) => {
                (it.links.len(), it.slots as usize, Finder::Listed(Lines::new(it), it.clone()))
            }
            None => (parts, parts, Finder::Lazy(Agenda::new(blueprint, None))),
        };
        let mut state = State::default();
        state.cells = padded(cells, is_alone, Cell::default);
        state.values.slots = padded(slots, is_alone, Slot::empty);
        for (cell, purpose) in state.cells.iter_mut().zip(&blueprint.cells) {
            match net.kind(purpose.part) {
                Kind::Input | Kind::Output => cell.body = Body::Port(Default::default()),
                Kind::Buffer(_) => cell.capacity = 1,
                _ => {}
            }
        }
        Box::new(Self {
            watched: 0,
            reported: 0,
            epoch: 0,
            streak: 0,
            has_been_apart: false,
            is_broken: false,
            has_ended_input: false,
            state,
            finder,
        })
    }

    /// Becomes lazy for a while, as its list no longer holds. Closing many ports in a row must not make
    /// a new list each time.
    pub(crate) fn unlist(&mut self, layout: &Layout, id: RegionId) {
        if let Some(listing) = self.listing() {
            let price = 2 * (layout.net.end_count() + listing.size);
            self.finder = Finder::Lazy(Agenda::new(&layout.regions[id.index()], Some(price)));
        }
    }

    /// Lists the steps anew, unless there are too many now.
    pub(crate) fn relist(&mut self, layout: &Layout, id: RegionId) {
        let (blueprint, state) = (&layout.regions[id.index()], &mut self.state);
        let listings = layout.list([id].into_iter(), |cell| state.cells[cell.index()].level == 1);
        self.finder = match listings.into_iter().flatten().next() {
            Some(listing) => {
                state.cells.truncate(blueprint.cells.len());
                state.cells.resize_with(listing.links.len(), Cell::default);
                state.reserve(listing.slots);
                Finder::Listed(Lines::new(&listing), listing)
            }
            None => Finder::Lazy(Agenda::new(blueprint, None)),
        };
        (0..blueprint.cells.len() as u32).for_each(|cell| _ = state.change(CellId(cell)));
    }

    #[inline]
    pub(crate) fn listing(&self) -> Option<&Listing> {
        if let Finder::Listed(_, listing) = &self.finder { Some(listing) } else { None }
    }

    /// Whether only a new operation can make it fire, and its steps can make no other region fire.
    #[inline]
    pub(crate) fn is_at_rest(&self) -> bool {
        self.state.waiting == 0
            && self.watched == 0
            && self.listing().is_some_and(|listing| !listing.has_internal_steps)
            && !self.has_ended_input
    }

    /// Looks for a step for an operation that has not arrived. None was enabled before, so any that is
    /// now needs this port.
    #[inline(always)]
    pub(crate) fn enter(
        &mut self,
        runner: &Runner,
        port: CellId,
        hand: &mut (impl Hand + ?Sized),
    ) -> Entry {
        let Self { state, finder: Finder::Listed(lines, listing), .. } = self else {
            return Entry::Unknown;
        };
        let (Some(entrance), cell) =
            (&listing.links[port.index()].entrance, &mut state.cells[port.index()])
        else {
            return Entry::Unknown;
        };
        if cell.level > 0 {
            return Entry::Behind;
        } else if cell.is_dead || matches!(&cell.body, Body::Port(port) if port.has_returns()) {
            return Entry::Unknown;
        }
        cell.level = 1;
        hand.give(&mut state.values[port.slot()]);
        let entry = oldest_enabled(listing, runner, &entrance.steps, lines, state);
        match entry {
            Entry::Open(step) => lines.restamp(step),
            _ => self.leave(port, hand),
        }
        entry
    }

    /// Fires a step of the list.
    #[inline(always)]
    pub(crate) fn fire(&mut self, runner: &Runner, step: StepId) {
        let Finder::Listed(_, listing) = &self.finder else { unreachable!("the region is listed") };
        self.state.fire(&listing.step(step).program, runner);
    }

    /// For an operation that is [`Entry::Blocked`] or [`Entry::Behind`], and may try again before it
    /// arrives: the fewest places among its rings.
    pub(crate) fn lingering(&self, port: CellId) -> Option<u32> {
        let listing = self.listing()?;
        let entrance = listing.links[port.index()].entrance.as_ref().filter(|it| it.may_linger)?;
        let needs = entrance.steps.iter().flat_map(|&step| listing.step(step).needs.last());
        let rings = needs.filter(|need| need.of == Subject::Ring);
        rings.map(|need| self.state.cells[need.cell().index()].capacity).min()
    }

    /// Takes an operation that has [entered](Self::enter) off its port, with what it has received or
    /// has not sent.
    #[inline(always)]
    pub(crate) fn leave(&mut self, port: CellId, hand: &mut (impl Hand + ?Sized)) {
        self.state.cells[port.index()].level = 0;
        let slot = &mut self.state.values[port.slot()];
        if !slot.is_empty() {
            hand.receive(slot);
        }
    }

    /// Whether a step has been shown to end nothing, in this epoch.
    #[inline]
    pub(crate) fn is_harmless(&self, step: StepId, epoch: u32) -> bool {
        matches!(&self.finder, Finder::Listed(it, _) if it.standings[step.0 as usize].harmless_in == epoch)
    }
}

#[inline(always)]
fn oldest_enabled(
    listing: &Listing,
    runner: &Runner,
    steps: &[StepId],
    lines: &Lines,
    state: &mut State,
) -> Entry {
    // Steps that differ in the outcome of a test run it once.
    let mut outcomes = [None; 2];
    let mut is_enabled = |id: StepId| {
        let step = listing.step(id);
        step.needs.iter().all(|need| need.of == Subject::Test || state.meets(need))
            && step.guards.iter().enumerate().all(|(depth, &(test, wanted))| {
                let known = &mut outcomes[depth.min(1)];
                if known.is_none_or(|(known, _)| known != test) {
                    *known = Some((test, state.judge(&listing.step(test).program, runner)));
                }
                *known == Some((test, wanted))
            })
    };
    let (mut best, mut stamp, mut has_second_choices) = (None, u64::MAX, false);
    for &id in steps {
        if listing.step(id).beaten_by.is_some() {
            has_second_choices = true;
        } else if lines.stamp(id) < stamp && is_enabled(id) {
            (best, stamp) = (Some(id), lines.stamp(id));
        }
    }
    let has_claim = |&id: &StepId| {
        let rivals = listing.step(id).beaten_by.as_ref();
        let is_beaten = |rivals: &Vec<StepId>| best.is_some_and(|best| rivals.contains(&best));
        rivals.is_some_and(|rivals| !is_beaten(rivals)) && lines.stamp(id) < stamp && is_enabled(id)
    };
    if has_second_choices && steps.iter().any(has_claim) {
        return Entry::Unknown;
    }
    best.map_or(Entry::Blocked, Entry::Open)
}
