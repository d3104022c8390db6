//! The way of an operation that finds a step for itself, and so need not arrive at its port.

use reo_automata::code::CellId;

use super::fire::Runner;
use super::listed::{Listed, Next, admit};
use super::state::{Body, State};
use super::turns::{Trial, Turns};
use super::{Finder, Region};
use crate::layout::{Rivalry, Step, StepId, Subject};
use crate::value::Hand;

/// What an operation finds when it tries the steps of its port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Entry {
    /// Its step has fired.
    Passed,
    /// This step is enabled, but takes more rights. The value of a send is in the port's slot.
    Open(StepId),
    /// No step is enabled, as far as the rings tell. The value of a send is in the port's slot.
    Blocked,
    /// Other operations wait at the port.
    Behind,
    /// It has to arrive to find out.
    Unknown,
}

/// Which steps a region may fire without the scheduler's hearing of each.
#[derive(Clone, Copy)]
pub(crate) struct Rights {
    /// Those that are harmless in this epoch,
    pub(crate) epoch: u32,
    /// but only if this allows their running parallel functions,
    pub(crate) parallel: bool,
    /// and this their being second choices.
    pub(crate) second_choices: bool,
}

impl Rights {
    /// No step is harmless in this epoch.
    pub(crate) const NONE: Self = Self { epoch: u32::MAX, parallel: false, second_choices: false };

    #[inline(always)]
    fn cover(self, state: &mut State, turns: &Turns, id: StepId, step: &Step) -> bool {
        (turns.is_harmless(id, self.epoch) || turns.leaves_stock(id, self.epoch, state))
            && (self.parallel || !step.program.is_parallel)
            && step.program.overwrites.iter().all(|&ring| !state.is_full(ring))
    }
}

impl Region {
    /// Fires a step for an operation, if it can. One that `may_wait` for a ring begins to watch that.
    #[inline(always)]
    pub(crate) fn enter(
        &mut self,
        runner: &Runner,
        (port, hand): (CellId, &mut (impl Hand + ?Sized)),
        rights: Rights,
        may_wait: impl FnOnce(bool) -> bool,
    ) -> Entry {
        let Self { state, finder: Finder::Listed(listed), .. } = self else {
            return Entry::Unknown;
        };
        let Listed { listing, turns, candidates, .. } = listed;
        let (listing, cell) = (&**listing, &state.cells[port.index()]);
        let entrance = &listing.links[port.index()].entrance;
        if cell.level > 0 {
            return Entry::Behind;
        } else if entrance.steps.is_empty()
            || cell.is_dead
            || matches!(&cell.body, Body::Port(port) if port.has_returns())
        {
            return Entry::Unknown;
        }
        hand.give(&mut state.values[port.slot()]);
        let trial = Trial::new(listing, runner, Some(port), may_wait(entrance.may_linger));
        let Some(id) = admit(trial, entrance, state, turns) else { return Entry::Blocked };
        let step = listing.step(id);
        if entrance.rivalry != Rivalry::None {
            if !rights.second_choices && step.beaten_by.is_some() {
                self.leave(port, hand);
                return Entry::Unknown;
            }
            turns.take(id);
        }
        if !rights.cover(state, turns, id, step) {
            return Entry::Open(id);
        }
        *candidates |= step.enables;
        state.fire(&step.program, runner, Some(port));
        self.leave(port, hand);
        Entry::Passed
    }

    /// Gives an operation that has not arrived what it has received, or has not sent.
    #[inline(always)]
    pub(crate) fn leave(&mut self, port: CellId, hand: &mut (impl Hand + ?Sized)) {
        let slot = &mut self.state.values[port.slot()];
        if !slot.is_empty() {
            hand.receive(slot);
        }
    }

    /// Fires the steps that an operation's own has enabled, and tells whether that is all of them.
    #[inline(always)]
    pub(crate) fn follow(&mut self, runner: &Runner, rights: Rights) -> bool {
        match &mut self.finder {
            Finder::Listed(listed) if !listed.is_long() => {
                if self.state.waiting == 0 {
                    listed.candidates &= listed.listing.portless;
                }
                listed.candidates == 0 || self.fire_candidates(runner, rights)
            }
            _ => self.is_idle(),
        }
    }

    /// Fires the candidates of a short list, and tells whether none is left.
    #[inline(always)]
    pub(crate) fn proceed(&mut self, runner: &Runner, rights: Rights) -> bool {
        matches!(&self.finder, Finder::Listed(listed) if !listed.is_long())
            && self.fire_candidates(runner, rights)
    }

    #[inline(never)]
    fn fire_candidates(&mut self, runner: &Runner, rights: Rights) -> bool {
        let Self { state, finder: Finder::Listed(listed), .. } = self else {
            return false;
        };
        while listed.candidates != 0 {
            match listed.next(state, runner, rights.second_choices) {
                Next::Nothing => {}
                Next::Fire(id)
                    if rights.cover(state, &listed.turns, id, listed.listing.step(id)) =>
                {
                    listed.fire(state, runner, id, None)
                }
                Next::Fire(_) | Next::Unsure => return false,
            }
        }
        true
    }

    /// For an operation that is [`Entry::Blocked`] or [`Entry::Behind`], and may try again before it
    /// arrives: the fewest places among its rings.
    pub(crate) fn lingering(&self, port: CellId) -> Option<u32> {
        let listing = self.listing()?;
        let entrance = Some(&listing.links[port.index()].entrance).filter(|it| it.may_linger)?;
        let needs = entrance.steps.iter().filter_map(|&step| listing.step(step).needs.last());
        let rings = needs.filter(|need| need.of == Subject::Ring);
        rings.map(|need| self.state.cells[need.cell().index()].capacity).min()
    }
}
