//! Finds the next step of a listed region.
//!
//! Each step stands in the *line* of one of its needs, like a clause that watches a literal in a SAT
//! solver. When that need is met, the step is either enabled or moves to the line of one that is not.
//! So a change costs time only for steps that were waiting for it. Lines are ordered by when their steps
//! last fired, and the enabled step that has waited longest goes first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use reo_automata::code::CellId;
use smallvec::SmallVec;

use super::fire::Runner;
use super::state::State;
use crate::layout::{FEW, LineId, Listing, Need, Step, StepId, Subject};

const NONE: u32 = u32::MAX;

/// What changes about a step.
#[derive(Clone, Copy)]
pub(crate) struct Standing {
    /// When it last fired. Judgements keep 0, since the steps that wait for them may be older than any.
    stamp: u64,
    /// A line is a leftist heap, whose operations take logarithmic time and no memory.
    children: [u32; 2],
    /// Where among its many needs it last failed.
    cursor: u32,
    /// The epoch in which it was shown that firing it ends nothing.
    pub(crate) harmless_in: u32,
    rank: u8,
    /// A judgement stands in no line while no step waits for it.
    is_in_line: bool,
}

#[derive(Clone, Copy)]
struct Head {
    first: u32,
    is_open: bool,
}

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
pub(crate) struct Lines {
    clock: u64,
    /// The lines whose need may be met, each by the stamp of its first step. The top one is kept apart,
    /// as mostly there is no other.
    open: Option<Reverse<(u64, LineId)>>,
    heads: SmallVec<[Head; 8]>,
    pub(crate) standings: SmallVec<[Standing; 2]>,
    more_open: BinaryHeap<Reverse<(u64, LineId)>>,
}

impl Lines {
    pub(crate) fn new(listing: &Listing) -> Self {
        let standing = |step: &Step| Standing {
            stamp: step.judges.is_none().into(),
            children: [NONE; 2],
            cursor: 0,
            harmless_in: 0,
            rank: 1,
            is_in_line: false,
        };
        let mut lines = Self {
            clock: 1,
            open: None,
            heads: SmallVec::from_elem(Head { first: NONE, is_open: false }, listing.lines.len()),
            standings: listing.steps.iter().map(standing).collect(),
            more_open: BinaryHeap::new(),
        };
        let steps = (0..).map(StepId).zip(&listing.steps);
        for (id, step) in steps.filter(|(_, step)| step.judges.is_none()) {
            lines.join(id, step.needs[0].line());
            if step.needs[0].of != Subject::Port {
                lines.open(step.needs[0].line());
            }
        }
        lines
    }

    /// Takes in that a cell has changed.
    #[inline]
    pub(crate) fn notice(&mut self, listing: &Listing, state: &mut State, id: CellId) {
        let (links, cell) = (&listing.links[id.index()], &state.cells[id.index()]);
        if links.has_states {
            self.open(LineId(links.first_line + cell.level));
        } else {
            let conditions = [cell.level > 0, cell.level < cell.capacity];
            let lines = (links.first_line..).map(LineId).zip(conditions);
            lines.filter(|&(_, is_met)| is_met).for_each(|(line, _)| self.open(line));
        }
        for &test in &links.tests {
            self.set(listing, state, test, 0);
        }
        for &(input, cell) in &links.inputs {
            self.set(listing, state, cell, (state.ended(id) >> input & 1) as u32);
        }
    }

    /// Takes in that the other end of a ring has moved. Whoever still waits must watch it anew.
    pub(crate) fn reconsider(&mut self, listing: &Listing, ring: CellId) {
        let first = listing.links[ring.index()].first_line;
        [first, first + 1].into_iter().for_each(|line| self.open(LineId(line)));
    }

    #[inline]
    fn set(&mut self, listing: &Listing, state: &mut State, cell: CellId, level: u32) {
        if std::mem::replace(&mut state.cells[cell.index()].level, level) != level {
            self.open(LineId(listing.links[cell.index()].first_line + level));
        }
    }

    #[inline]
    pub(super) fn stamp(&self, step: StepId) -> u64 {
        self.standings[step.0 as usize].stamp
    }

    /// Notes that a step fires. If it has not left its line, it keeps its place there for one more turn.
    #[inline]
    pub(crate) fn restamp(&mut self, step: StepId) {
        self.clock += 1;
        self.standings[step.0 as usize].stamp = self.clock;
    }

    /// The step to fire. A second choice is given only if the caller `is_sure` that no other region has
    /// anything left to do.
    #[inline]
    pub(crate) fn next(
        &mut self,
        listing: &Listing,
        state: &mut State,
        runner: &Runner,
        is_sure: bool,
    ) -> Next<StepId> {
        if self.open.is_none() {
            Next::Nothing
        } else {
            self.choose(listing, state, runner, is_sure)
        }
    }

    fn choose(
        &mut self,
        listing: &Listing,
        state: &mut State,
        runner: &Runner,
        is_sure: bool,
    ) -> Next<StepId> {
        let mut beaten = SmallVec::<[StepId; 4]>::new();
        let chosen = loop {
            let Some(id) = self.next_enabled(listing, state, runner) else {
                // Preferences that go round in a circle never block.
                break (!beaten.is_empty()).then(|| beaten.remove(0));
            };
            let mut rivals = listing.step(id).beaten_by.iter().flatten();
            if !rivals.any(|&rival| state.enables(listing, rival, runner, State::watch)) {
                break Some(id);
            }
            beaten.push(id);
        };
        let next = match chosen {
            None => Next::Nothing,
            Some(id) if listing.step(id).beaten_by.is_none() => Next::Fire(id),
            Some(id) if is_sure && state.new_watches.is_empty() => Next::Fire(id),
            Some(_) => Next::Unsure,
        };
        if let Next::Fire(id) = next {
            self.restamp(id);
        }
        beaten.into_iter().chain(chosen).for_each(|id| self.put_back(listing, id));
        next
    }

    /// Takes the enabled step that has waited longest out of its line.
    #[inline]
    fn next_enabled(
        &mut self,
        listing: &Listing,
        state: &mut State,
        runner: &Runner,
    ) -> Option<StepId> {
        while let Some(Reverse((_, id))) = self.open {
            self.open = self.more_open.pop();
            let (line, head) = (&listing.lines[id.0 as usize], &mut self.heads[id.0 as usize]);
            head.is_open = false;
            if head.first == NONE {
                continue;
            }
            if let Some(unmet) =
                [&line.need].into_iter().chain(&line.common).find(|it| !state.meets(it))
            {
                let steps = std::mem::replace(&mut head.first, NONE);
                self.wait_for(listing, state, steps, unmet);
                continue;
            }
            let id = self.leave(id);
            let step = listing.step(id);
            if step.judges.is_some_and(|test| !self.is_wanted(listing, test)) {
                self.standings[id.0 as usize].is_in_line = false;
            } else if let Some(unmet) = self.unmet(id, step, state) {
                self.wait_for(listing, state, id.0, unmet);
            } else if let Some(test) = step.judges {
                let links = &listing.links[test.index()];
                let highest = links.judgement.map_or(0, |(_, levels)| levels - 1);
                let level = state.judge(&step.program, runner).saturating_add(1).min(highest);
                self.set(listing, state, test, level);
                self.join(id, LineId(links.first_line));
            } else {
                return Some(id);
            }
        }
        None
    }

    #[inline]
    fn unmet<'a>(&mut self, id: StepId, step: &'a Step, state: &mut State) -> Option<&'a Need> {
        let needs = &step.needs[..];
        if needs.len() <= FEW || !state.meets(&needs[0]) {
            return needs.iter().find(|need| !state.meets(need));
        }
        let cursor = &mut self.standings[id.0 as usize].cursor;
        let mut order = (*cursor as usize..needs.len()).chain(0..*cursor as usize);
        let unmet = order.find(|&at| !state.meets(&needs[at]))?;
        *cursor = unmet as u32;
        Some(&needs[unmet])
    }

    /// Whether a step may be waiting for a test.
    fn is_wanted(&self, listing: &Listing, test: CellId) -> bool {
        let links = &listing.links[test.index()];
        let levels = links.judgement.map_or(0, |(_, levels)| levels as usize);
        let outcomes = &self.heads[links.first_line as usize..][1..levels];
        levels > FEW || outcomes.iter().any(|head| head.first != NONE)
    }

    /// Puts a heap of steps into the line of a need that is not met.
    #[inline]
    fn wait_for(&mut self, listing: &Listing, state: &mut State, steps: u32, need: &Need) {
        let line = need.line().0 as usize;
        self.heads[line].first = self.merge(self.heads[line].first, steps);
        if need.of == Subject::Ring {
            state.watch(need.cell());
        } else if let Some((judgement, _)) = listing.links[need.cell().index()].judgement
            && !self.standings[judgement.0 as usize].is_in_line
        {
            self.put_back(listing, judgement);
        }
    }

    /// Gives a step a line, in which it will be looked at again.
    #[inline]
    fn put_back(&mut self, listing: &Listing, step: StepId) {
        let line = listing.step(step).needs[0].line();
        self.join(step, line);
        self.open(line);
    }

    #[inline]
    fn open(&mut self, line: LineId) {
        let head = &mut self.heads[line.0 as usize];
        if head.first != NONE && !std::mem::replace(&mut head.is_open, true) {
            let entry = Reverse((self.standings[head.first as usize].stamp, line));
            match self.open {
                None => self.open = Some(entry),
                Some(top) => {
                    self.open = Some(top.max(entry));
                    self.more_open.push(top.min(entry));
                }
            }
        }
    }

    #[inline]
    fn join(&mut self, step: StepId, line: LineId) {
        self.standings[step.0 as usize].is_in_line = true;
        self.heads[line.0 as usize].first = self.merge(self.heads[line.0 as usize].first, step.0);
    }

    /// Takes the first step out of a line whose need is met.
    #[inline]
    fn leave(&mut self, line: LineId) -> StepId {
        let first = self.heads[line.0 as usize].first;
        let standing = &mut self.standings[first as usize];
        standing.rank = 1;
        let [left, right] = std::mem::replace(&mut standing.children, [NONE; 2]);
        self.heads[line.0 as usize].first = self.merge(left, right);
        self.open(line);
        StepId(first)
    }

    #[inline]
    fn merge(&mut self, one: u32, other: u32) -> u32 {
        if one == NONE || other == NONE { one.min(other) } else { self.merge_heaps(one, other) }
    }

    fn merge_heaps(&mut self, one: u32, other: u32) -> u32 {
        let key = |step: u32| (self.stamp(StepId(step)), step);
        let (top, rest) = if key(one) < key(other) { (one, other) } else { (other, one) };
        let [left, right] = self.standings[top as usize].children;
        let right = self.merge(right, rest);
        let rank = |step: u32| self.standings.get(step as usize).map_or(0, |it| it.rank);
        let children = if rank(left) < rank(right) { [right, left] } else { [left, right] };
        let rank = rank(children[1]) + 1;
        let standing = &mut self.standings[top as usize];
        (standing.children, standing.rank) = (children, rank);
        top
    }
}

impl State {
    /// Whether a step is enabled, whatever line it stands in. `missed` is told of a ring that it lacks.
    #[inline]
    pub(super) fn enables(
        &mut self,
        listing: &Listing,
        step: StepId,
        runner: &Runner,
        missed: impl FnOnce(&mut Self, CellId),
    ) -> bool {
        let step = listing.step(step);
        if let Some(unmet) = step.needs.iter().find(|it| it.of != Subject::Test && !self.meets(it))
        {
            if unmet.of == Subject::Ring {
                missed(self, unmet.cell());
            }
            return false;
        }
        let mut guards = step.guards.iter();
        guards.all(|&(test, outcome)| self.judge(&listing.step(test).program, runner) == outcome)
    }
}
