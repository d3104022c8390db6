//! The way of an operation that finds a step for itself, and so need not arrive at its port.

use reo_automata::code::CellId;

use super::fire::Runner;
use super::listed::{Listed, Next, admit};
use super::state::Body;
use super::turns::Trial;
use super::{Finder, Region};
use crate::layout::{StepId, Subject};
use crate::value::Hand;

/// What an operation finds when it tries the steps of its port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Entry {
    /// Its step has fired.
    Passed,
    /// This step is enabled, but takes more rights. The value of a send is in the port's slot.
    Open(StepId),
    /// No step is enabled, as far as the rings tell.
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
    fn cover(self, listed: &Listed, step: StepId) -> bool {
        listed.turns.is_harmless(step, self.epoch)
            && (self.parallel || !listed.listing.step(step).program.is_parallel)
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
        let (entrance, cell) =
            (&listed.listing.links[port.index()].entrance, &state.cells[port.index()]);
        if cell.level > 0 {
            return Entry::Behind;
        } else if entrance.steps.is_empty()
            || cell.is_dead
            || matches!(&cell.body, Body::Port(port) if port.has_returns())
        {
            return Entry::Unknown;
        }
        hand.give(&mut state.values[port.slot()]);
        let trial = Trial::new(&listed.listing, runner, Some(port), may_wait(entrance.may_linger));
        let entry = match admit(trial, entrance, state, &mut listed.turns) {
            None => Entry::Blocked,
            Some(step)
                if !rights.second_choices && listed.listing.step(step).beaten_by.is_some() =>
            {
                Entry::Unknown
            }
            Some(step) if !rights.cover(listed, step) => return Entry::Open(step),
            Some(step) => {
                listed.fire(state, runner, step, Some(port));
                Entry::Passed
            }
        };
        self.leave(port, hand);
        entry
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
        self.is_idle() || self.proceed(runner, rights)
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
                Next::Fire(step) if rights.cover(listed, step) => {
                    listed.fire(state, runner, step, None)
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
