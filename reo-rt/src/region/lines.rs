//! Finds the next step of a long list.
//!
//! Each step stands in the *line* of one of its needs, like a clause that watches a literal in a SAT
//! solver. When that need is met, the step is either enabled or moves to the line of one that is not.
//! So a change costs time only for steps that were waiting for it. Lines are ordered by when their steps
//! last fired, and the enabled step that has waited longest goes first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use reo_automata::code::CellId;

use super::fire::Runner;
use super::state::State;
use super::turns::{Trial, Turns};
use crate::layout::{FEW, LineId, Listing, Need, StepId, Subject};

const NONE: u32 = u32::MAX;

/// A step's place in its line. That is a leftist heap, whose operations take logarithmic time and no memory.
#[derive(Clone, Copy)]
struct Node {
    children: [u32; 2],
    rank: u8,
    /// A judgement stands in no line while no step waits for it.
    is_in_line: bool,
}

#[derive(Clone, Copy)]
struct Head {
    first: u32,
    is_open: bool,
}

/// What [`Lines`] work on.
pub(super) struct Field<'a> {
    pub(super) listing: &'a Listing,
    pub(super) turns: &'a mut Turns,
    pub(super) state: &'a mut State,
}

pub(super) struct Lines {
    /// The lines whose need may be met, each by the stamp of its first step.
    open: BinaryHeap<Reverse<(u64, LineId)>>,
    heads: Vec<Head>,
    nodes: Vec<Node>,
    /// Lines whose need counts as not met for now, each with the one port whose steps are tried all the same.
    skipped: Vec<(LineId, CellId)>,
}

impl Lines {
    pub(super) fn new(listing: &Listing, turns: &Turns) -> Self {
        let mut lines = Self {
            open: BinaryHeap::new(),
            heads: vec![Head { first: NONE, is_open: false }; listing.lines.len()],
            nodes: vec![
                Node { children: [NONE; 2], rank: 1, is_in_line: false };
                listing.steps.len()
            ],
            skipped: Vec::new(),
        };
        let steps = (0..).map(StepId).zip(&listing.steps);
        for (id, step) in steps.filter(|(_, step)| step.judges.is_none()) {
            lines.join(turns, id, step.needs[0].line());
            if step.needs[0].of != Subject::Port {
                lines.open(turns, step.needs[0].line());
            }
        }
        lines
    }

    /// Takes in that a cell has changed.
    #[inline]
    pub(super) fn notice(&mut self, field: &mut Field<'_>, id: CellId) {
        let (links, cell) = (&field.listing.links[id.index()], &field.state.cells[id.index()]);
        if links.has_states {
            self.open(field.turns, LineId(links.first_line + cell.level));
        } else {
            if cell.level > 0 {
                self.open(field.turns, LineId(links.first_line));
            }
            if cell.level < cell.capacity {
                self.open(field.turns, LineId(links.first_line + 1));
            }
        }
        links.tests.iter().for_each(|&test| self.set(field, test, 0));
    }

    /// Takes in that the other end of a ring has moved. Whoever still waits must watch it anew.
    pub(super) fn reconsider(&mut self, listing: &Listing, turns: &Turns, ring: CellId) {
        let first = listing.links[ring.index()].first_line;
        [first, first + 1].into_iter().for_each(|line| self.open(turns, LineId(line)));
    }

    /// Tells whether that is news.
    pub(super) fn skip(&mut self, line: LineId, keeper: CellId) -> bool {
        let is_new = !self.is_skipped(line);
        self.skipped.extend(is_new.then_some((line, keeper)));
        is_new
    }

    pub(super) fn skip_none(&mut self, turns: &Turns) {
        while let Some((line, _)) = self.skipped.pop() {
            self.open(turns, line);
        }
    }

    #[inline]
    fn is_skipped(&self, line: LineId) -> bool {
        self.skipped.iter().any(|it| it.0 == line)
    }

    /// An enabled step of a port that is excepted from a skipped line. It stays where it stands.
    #[inline(never)]
    fn of_keepers(&self, field: &mut Field<'_>, runner: &Runner) -> Option<StepId> {
        let Field { listing, turns, state } = field;
        let mut trial = Trial::new(listing, runner, None, true);
        let steps =
            self.skipped.iter().flat_map(|(_, port)| &listing.links[port.index()].entrance.steps);
        let enabled =
            Vec::from_iter(steps.copied().filter(|&it| trial.is_enabled(state, turns, it)));
        let oldest = enabled.into_iter().min_by_key(|&it| turns.stamp(it))?;
        turns.take(oldest);
        Some(oldest)
    }

    #[inline]
    fn set(&mut self, field: &mut Field<'_>, test: CellId, level: u32) {
        if std::mem::replace(&mut field.state.cells[test.index()].level, level) != level {
            self.open(field.turns, LineId(field.listing.links[test.index()].first_line + level));
        }
    }

    /// The enabled step that has waited longest, among those that no other beats. It will be looked at
    /// again, and goes to the back if it `is_fired`.
    pub(super) fn choose(
        &mut self,
        field: &mut Field<'_>,
        runner: &Runner,
        is_fired: impl Fn(&State, StepId) -> bool,
    ) -> Option<StepId> {
        if !self.skipped.is_empty()
            && let Some(step) = self.of_keepers(field, runner)
        {
            return Some(step);
        }
        let (listing, mut beaten) = (field.listing, Vec::new());
        let chosen = loop {
            let Some(id) = self.next_enabled(field, runner) else {
                // Preferences that go round in a circle never block.
                break (!beaten.is_empty()).then(|| beaten.remove(0));
            };
            let mut trial = Trial::new(listing, runner, None, true);
            let mut rivals = listing.step(id).beaten_by.iter().flatten();
            if !rivals.any(|&rival| trial.is_enabled(field.state, field.turns, rival)) {
                break Some(id);
            }
            beaten.push(id);
        };
        if let Some(id) = chosen {
            if is_fired(field.state, id) {
                field.turns.take(id);
            }
            self.put_back(field, id);
        }
        beaten.into_iter().for_each(|id| self.put_back(field, id));
        chosen
    }

    /// Takes the enabled step that has waited longest out of its line.
    #[inline]
    fn next_enabled(&mut self, field: &mut Field<'_>, runner: &Runner) -> Option<StepId> {
        let listing = field.listing;
        while let Some(Reverse((_, id))) = self.open.pop() {
            let is_skipped = self.is_skipped(id);
            let (line, head) = (&listing.lines[id.0 as usize], &mut self.heads[id.0 as usize]);
            head.is_open = false;
            if head.first == NONE || is_skipped {
                continue;
            }
            let unmet = match field.state.meets(&line.need) {
                true => line.common.iter().find(|need| !field.state.meets(need)),
                false => Some(&line.need),
            };
            if let Some(unmet) = unmet {
                let steps = std::mem::replace(&mut head.first, NONE);
                self.wait_for(field, steps, unmet);
                continue;
            }
            let id = self.leave(field.turns, id);
            let step = listing.step(id);
            if step.judges.is_some_and(|test| !self.is_wanted(listing, test)) {
                self.nodes[id.0 as usize].is_in_line = false;
            } else if let Some(unmet) = field.turns.unmet(field.state, id, &step.needs, None) {
                self.wait_for(field, id.0, unmet);
            } else if let Some(test) = step.judges {
                let links = &listing.links[test.index()];
                let highest = links.judgement.map_or(0, |(_, levels)| levels - 1);
                let level = field.state.judge(&step.program, runner).saturating_add(1).min(highest);
                self.set(field, test, level);
                self.join(field.turns, id, LineId(links.first_line));
            } else if let Some(&(line, _)) =
                self.skipped.iter().find(|it| step.needs.iter().any(|need| need.line() == it.0))
            {
                self.join(field.turns, id, line);
            } else {
                return Some(id);
            }
        }
        None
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
    fn wait_for(&mut self, field: &mut Field<'_>, steps: u32, need: &Need) {
        let line = need.line().0 as usize;
        self.heads[line].first = self.merge(field.turns, self.heads[line].first, steps);
        if need.of == Subject::Ring {
            field.state.watch(need.cell());
        } else if need.of == Subject::Test
            && let Some((judgement, _)) = field.listing.links[need.cell().index()].judgement
            && !self.nodes[judgement.0 as usize].is_in_line
        {
            self.put_back(field, judgement);
        }
    }

    /// Gives a step a line, in which it will be looked at again.
    #[inline]
    fn put_back(&mut self, field: &Field<'_>, step: StepId) {
        let line = field.listing.step(step).needs[0].line();
        self.join(field.turns, step, line);
        self.open(field.turns, line);
    }

    #[inline(always)]
    fn open(&mut self, turns: &Turns, line: LineId) {
        let head = &mut self.heads[line.0 as usize];
        if head.first != NONE && !std::mem::replace(&mut head.is_open, true) {
            self.open.push(Reverse((turns.stamp(StepId(head.first)), line)));
        }
    }

    #[inline]
    fn join(&mut self, turns: &Turns, step: StepId, line: LineId) {
        self.nodes[step.0 as usize].is_in_line = true;
        let line = line.0 as usize;
        self.heads[line].first = self.merge(turns, self.heads[line].first, step.0);
    }

    /// Takes the first step out of a line whose need is met.
    #[inline]
    fn leave(&mut self, turns: &Turns, line: LineId) -> StepId {
        let first = self.heads[line.0 as usize].first;
        let node = &mut self.nodes[first as usize];
        node.rank = 1;
        let [left, right] = std::mem::replace(&mut node.children, [NONE; 2]);
        self.heads[line.0 as usize].first = self.merge(turns, left, right);
        self.open(turns, line);
        StepId(first)
    }

    #[inline(always)]
    fn merge(&mut self, turns: &Turns, one: u32, other: u32) -> u32 {
        if one == NONE || other == NONE {
            one.min(other)
        } else {
            self.merge_heaps(turns, one, other)
        }
    }

    fn merge_heaps(&mut self, turns: &Turns, one: u32, other: u32) -> u32 {
        let key = |step: u32| (turns.stamp(StepId(step)), step);
        let (top, rest) = if key(one) < key(other) { (one, other) } else { (other, one) };
        let [left, right] = self.nodes[top as usize].children;
        let right = self.merge(turns, right, rest);
        let rank = |step: u32| self.nodes.get(step as usize).map_or(0, |it| it.rank);
        let children = if rank(left) < rank(right) { [right, left] } else { [left, right] };
        let rank = rank(children[1]) + 1;
        self.nodes[top as usize] = Node { children, rank, is_in_line: true };
        top
    }
}
