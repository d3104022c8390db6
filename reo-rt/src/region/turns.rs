//! Whether a step of a list is enabled, and which has waited longest. That one goes first, which is fair.

use fastrand::Rng;
use reo_automata::code::CellId;

use super::fire::Runner;
use super::padded;
use super::state::State;
use crate::layout::{FEW, Listing, Need, StepId, Subject};

/// What changes about a step.
#[derive(Clone, Copy)]
struct Standing {
    /// When it last fired. Judgements keep 0, since the steps that wait for them may be older than any.
    stamp: u64,
    /// Where among its many needs it last failed.
    cursor: u32,
    /// The epoch in which it was shown that firing it ends nothing.
    harmless_in: u32,
    /// That in which it was shown to end nothing unless it empties this queue.
    drains: (u32, CellId),
}

#[repr(C)]
pub(crate) struct Turns {
    clock: u64,
    standings: Vec<Standing>,
}

impl Turns {
    /// With a `seed` other than 0 the steps start in an order of its own, so that a connector which moves
    /// often does not always favour the first.
    pub(super) fn new(listing: &Listing, is_alone: bool, seed: u32) -> Self {
        let mut standings = padded(listing.steps.len(), is_alone);
        let (mut random, clock) =
            (Rng::with_seed(seed.into()), if seed == 0 { 1 } else { 1 << 16 });
        let stamps = listing
            .steps
            .iter()
            .map(|it| if it.judges.is_none() { random.u64(1..=clock) } else { 0 });
        standings.extend(stamps.map(|stamp| Standing {
            stamp,
            cursor: 0,
            harmless_in: 0,
            drains: (0, CellId(0)),
        }));
        Self { clock, standings }
    }

    #[inline(always)]
    pub(super) fn stamp(&self, step: StepId) -> u64 {
        self.standings[step.0 as usize].stamp
    }

    /// Notes that a step fires. If it has not left its line, it keeps its place there for one more turn.
    #[inline(always)]
    pub(crate) fn take(&mut self, step: StepId) {
        // With one step there is no choice, and so nothing that another core would have to fetch.
        if self.standings.len() > 1 {
            self.clock += 1;
            self.standings[step.0 as usize].stamp = self.clock;
        }
    }

    /// Whether a step has been shown to end nothing, in this epoch.
    #[inline(always)]
    pub(crate) fn is_harmless(&self, step: StepId, epoch: u32) -> bool {
        epoch == 0 || self.standings[step.0 as usize].harmless_in == epoch
    }

    pub(crate) fn acquit(&mut self, step: StepId, epoch: u32) {
        self.standings[step.0 as usize].harmless_in = epoch;
    }

    /// If a step has been shown, in this epoch, to end nothing while some queue keeps a value: that queue.
    #[inline]
    pub(super) fn stock(&self, step: StepId, epoch: u32) -> Option<CellId> {
        let (shown_in, queue) = self.standings[step.0 as usize].drains;
        (shown_in == epoch).then_some(queue)
    }

    /// Whether that would keep one after the step.
    #[inline(never)]
    pub(super) fn leaves_stock(&self, step: StepId, epoch: u32, state: &mut State) -> bool {
        self.stock(step, epoch)
            .is_some_and(|it| state.cells[it.index()].level > 1 || state.refresh(it).level > 1)
    }

    pub(crate) fn acquit_while_stocked(&mut self, step: StepId, epoch: u32, queue: CellId) {
        self.standings[step.0 as usize].drains = (epoch, queue);
    }

    /// One of a step's needs that is not met. The `caller` is a port that counts as having an operation.
    #[inline(always)]
    pub(super) fn unmet<'a>(
        &mut self,
        state: &mut State,
        step: StepId,
        needs: &'a [Need],
        caller: Option<CellId>,
    ) -> Option<&'a Need> {
        if needs.len() > FEW {
            return self.unmet_of_many(state, step, needs, caller);
        }
        let mut rest = needs;
        while let [need, others @ ..] = rest
            && (Some(need.cell()) == caller || state.meets(need))
        {
            rest = others;
        }
        rest.first()
    }

    /// Starts where it last failed, so that each arrival at a barrier does not walk past all before it.
    #[inline(never)]
    fn unmet_of_many<'a>(
        &mut self,
        state: &mut State,
        step: StepId,
        needs: &'a [Need],
        caller: Option<CellId>,
    ) -> Option<&'a Need> {
        let cursor = &mut self.standings[step.0 as usize].cursor;
        let mut is_unmet = |need: &Need| Some(need.cell()) != caller && !state.meets(need);
        if is_unmet(&needs[0]) {
            return Some(&needs[0]);
        }
        let (before, after) = needs.split_at(*cursor as usize % needs.len());
        let later = after.iter().position(&mut is_unmet).map(|at| before.len() + at);
        let unmet = later.or_else(|| before.iter().position(is_unmet))?;
        *cursor = unmet as u32;
        Some(&needs[unmet])
    }
}

/// Tries steps in one state. Those that differ in the outcome of a test run it once.
pub(super) struct Trial<'a> {
    listing: &'a Listing,
    runner: &'a Runner,
    /// A port that counts as having an operation.
    caller: Option<CellId>,
    /// Whether to watch a ring that is all that a step lacks.
    watches: bool,
    /// The last test that came first in its step, and the last that did not, with their outcomes.
    outcomes: [(StepId, u32); 2],
}

impl<'a> Trial<'a> {
    #[inline(always)]
    pub(super) fn new(
        listing: &'a Listing,
        runner: &'a Runner,
        caller: Option<CellId>,
        watches: bool,
    ) -> Self {
        Self { listing, runner, caller, watches, outcomes: [(StepId(u32::MAX), 0); 2] }
    }

    #[inline(always)]
    pub(super) fn is_enabled(&mut self, state: &mut State, turns: &mut Turns, id: StepId) -> bool {
        let step = self.listing.step(id);
        let ports = step.program.code.ports.len();
        let others = ports - usize::from(self.caller.is_some());
        if others > 0
            && (others > state.waiting as usize
                || turns.unmet(state, id, &step.needs[..ports], self.caller).is_some())
        {
            return false;
        }
        if let Some(unmet) = turns.unmet(state, id, &step.plain_needs, None) {
            if self.watches && unmet.of == Subject::Ring {
                state.watch(unmet.cell());
            }
            return false;
        }
        let mut known = 0;
        for &(test, wanted) in &step.guards {
            let (last, outcome) = &mut self.outcomes[std::mem::replace(&mut known, 1)];
            if std::mem::replace(last, test) != test {
                *outcome = state.judge(&self.listing.step(test).program, self.runner);
            }
            if *outcome != wanted {
                return false;
            }
        }
        true
    }

    /// The enabled step that has waited longest, among those that no other beats. `steps` are named by
    /// their places in a set, which is left with those that are enabled.
    #[inline(always)]
    pub(super) fn oldest(
        &mut self,
        state: &mut State,
        turns: &mut Turns,
        set: &mut u64,
        steps: impl Fn(u32) -> StepId,
    ) -> Option<StepId> {
        for place in members(*set) {
            if !self.is_enabled(state, turns, steps(place)) {
                *set ^= 1 << place;
            }
        }
        if *set & set.wrapping_sub(1) == 0 {
            return (*set != 0).then(|| steps(set.trailing_zeros()));
        }
        let enabled = || members(*set).map(&steps);
        let is_beaten = |id: StepId| {
            let rivals = self.listing.step(id).beaten_by.as_ref();
            rivals.is_some_and(|rivals| enabled().any(|other| rivals.contains(&other)))
        };
        // Preferences that go round in a circle never block.
        enabled().min_by_key(|&id| (is_beaten(id), turns.stamp(id)))
    }
}

#[inline(always)]
fn members(mut set: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let place = (set != 0).then(|| set.trailing_zeros())?;
        set &= set - 1;
        Some(place)
    })
}
