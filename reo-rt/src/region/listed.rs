//! Finds the next step of a region that has a list of them.

use std::sync::Arc;

use reo_automata::code::CellId;

use super::fire::Runner;
use super::lines::{Field, Lines};
use super::state::State;
use super::turns::{Trial, Turns};
use crate::layout::{Entrance, Listing, Need, Rivalry, StepId};

/// What a region can do next.
pub(crate) enum Next<S> {
    Nothing,
    Fire(S),
    /// A step that `lossy()` or `priority()` would pass over for another, which what other regions
    /// have yet to do may enable.
    Unsure,
}

impl<S> Next<S> {
    #[inline]
    pub(crate) fn map<T>(self, convert: impl FnOnce(S) -> T) -> Next<T> {
        match self {
            Self::Nothing => Next::Nothing,
            Self::Fire(step) => Next::Fire(convert(step)),
            Self::Unsure => Next::Unsure,
        }
    }
}

#[repr(C)]
pub(crate) struct Listed {
    pub(crate) listing: Arc<Listing>,
    /// The steps that may be enabled: of a short list in this set, and of a long one in `lines`.
    pub(super) candidates: u64,
    pub(super) lines: Option<Box<Lines>>,
    pub(crate) turns: Turns,
}

impl Listed {
    pub(super) fn new(listing: Arc<Listing>, is_alone: bool, seed: u32) -> Self {
        let turns = Turns::new(&listing, is_alone, seed);
        let lines = (!listing.is_short).then(|| Box::new(Lines::new(&listing, &turns)));
        let all = listing.links.iter().fold(0, |all, links| all | links.enables);
        Self { candidates: if listing.has_internal_steps { all } else { 0 }, listing, lines, turns }
    }

    /// Whether it needs [`notice`](Self::notice) also of what its own steps change.
    #[inline(always)]
    pub(crate) fn is_long(&self) -> bool {
        self.lines.is_some()
    }

    /// Takes in that a cell has changed.
    #[inline(always)]
    pub(crate) fn notice(&mut self, state: &mut State, cell: CellId) {
        let Self { listing, turns, lines, candidates } = self;
        let links = &listing.links[cell.index()];
        *candidates |= links.enables;
        for &(input, own) in &links.inputs {
            state.cells[own.index()].level = (state.ended(cell) >> input & 1) as u32;
            lines.iter_mut().for_each(|it| it.notice(&mut Field { listing, turns, state }, own));
        }
        if let Some(lines) = lines {
            lines.notice(&mut Field { listing, turns, state }, cell);
        }
    }

    /// Takes in that the other end of a ring has moved.
    #[inline]
    pub(crate) fn reconsider(&mut self, ring: CellId) {
        self.candidates |= self.listing.links[ring.index()].enables;
        self.lines.iter_mut().for_each(|lines| lines.reconsider(&self.listing, &self.turns, ring));
    }

    /// Leaves out, for now, all steps that need of a buffer what `step` does, except those of the port `keeper`.
    /// Tells whether it will: that is only to save time, in a long list.
    pub(crate) fn skip(&mut self, step: StepId, buffer: CellId, keeper: CellId) -> bool {
        let Self { listing, lines: Some(lines), .. } = self else { return false };
        let need = listing.step(step).needs.iter().find(|need| need.cell() == buffer);
        let line = need.map(Need::line).filter(|it| listing.lines[it.0 as usize].may_be_skipped);
        let has_few_steps = !listing.links[keeper.index()].entrance.steps.is_empty();
        line.is_some_and(|line| has_few_steps && lines.skip(line, keeper))
    }

    pub(crate) fn skip_none(&mut self) {
        self.lines.iter_mut().for_each(|lines| lines.skip_none(&self.turns));
    }

    /// The step to fire. A second choice is given only if the caller `is_sure` that no other region has
    /// anything left to do.
    #[inline(always)]
    pub(crate) fn next(
        &mut self,
        state: &mut State,
        runner: &Runner,
        is_sure: bool,
    ) -> Next<StepId> {
        let Self { listing, turns, lines, candidates } = self;
        let may_fire = |state: &State, step| {
            listing.step(step).beaten_by.is_none() || is_sure && state.new_watches.is_empty()
        };
        let chosen = match lines {
            Some(lines) => lines.choose(&mut Field { listing, turns, state }, runner, may_fire),
            None => {
                if state.waiting == 0 {
                    *candidates &= listing.portless;
                }
                Trial::new(listing, runner, None, true).oldest(state, turns, candidates, StepId)
            }
        };
        match chosen {
            Some(step) if may_fire(state, step) => Next::Fire(step),
            Some(_) => Next::Unsure,
            None => Next::Nothing,
        }
    }

    /// Fires a step. The `caller` is a port whose operation has not had to arrive.
    #[inline(always)]
    pub(crate) fn fire(
        &mut self,
        state: &mut State,
        runner: &Runner,
        id: StepId,
        caller: Option<CellId>,
    ) {
        // One that has come out of its line has had its turn, and stands in another already.
        if caller.is_some() || self.lines.is_none() {
            self.turns.take(id);
        }
        let step = self.listing.step(id);
        self.candidates |= step.enables;
        state.fire(&step.program, runner, caller);
    }
}

/// The step for an operation that has not arrived. None was enabled before, so any that is now needs
/// its port.
#[inline(always)]
pub(super) fn admit(
    mut trial: Trial<'_>,
    entrance: &Entrance,
    state: &mut State,
    turns: &mut Turns,
) -> Option<StepId> {
    let (mut chosen, mut since) = (None, u64::MAX);
    if entrance.rivalry == Rivalry::ByPreference {
        return oldest(trial, &entrance.steps, state, turns);
    }
    for &step in &entrance.steps {
        if (chosen.is_none() || turns.stamp(step) < since) && trial.is_enabled(state, turns, step) {
            if entrance.rivalry == Rivalry::None {
                return Some(step);
            }
            (chosen, since) = (Some(step), turns.stamp(step));
        }
    }
    chosen
}

#[inline(never)]
fn oldest(
    mut trial: Trial<'_>,
    steps: &[StepId],
    state: &mut State,
    turns: &mut Turns,
) -> Option<StepId> {
    trial.oldest(state, turns, &mut ((1 << steps.len()) - 1), |place| steps[place as usize])
}
