//! Finds one step of the product, outward from one part.
//!
//! A part that joins the step picks a transition, and every end that fires in it draws in the part
//! at the other end of the wire. So only connected steps are found, and the cost follows the step
//! and not the net. After a dead end the search jumps back to the latest choice that had a hand in
//! it (conflict-directed backjumping), so independent branches are not retried in every
//! combination. There is no recursion: a step may have a million parts.
//!
//! What is possible is up to a [`World`]. One allows everything, to list all steps; that of a lazy
//! region is the present state; the may-fire analysis uses the states that may yet come.

mod prune;
mod step;

use std::ops::Range;

pub use prune::Pruning;
pub use step::{Choice, Step};
use step::{Trace, Traced};

use crate::net::{End, Guard, Kind, Net, PartId, Transition};

/// A [`World`]'s verdict on a transition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Admit {
    /// It is possible.
    Yes,
    /// It is impossible until its part changes.
    No,
    /// It is ruled out for this search only.
    NotNow,
}

/// Says which transitions are possible, and in which order to try them.
pub trait World {
    /// Whether a part's state allows a transition.
    fn admits(&mut self, choice: Choice, transition: &Transition) -> Admit;

    /// The outcome of a guard's test, whose values `step` determines; `None` lets every guard pass.
    fn outcome(&mut self, step: &Step, part: PartId, guard: Guard) -> Option<u32>;

    /// Whether a whole step will do. If not, the search goes on to the next.
    fn accept(&mut self, step: &Step) -> bool;

    /// The `nth` of several `alternatives` to try, or `None` if there are no more.
    fn candidate(&mut self, _part: PartId, alternatives: Range<u32>, nth: u32) -> Option<u32> {
        alternatives.into_iter().nth(nth as usize)
    }

    /// A bookmark, taken when a candidate is tried and handed back to [`refuted`](Self::refuted).
    fn bookmark(&self) -> u32 {
        0
    }

    /// Learns that the `nth` candidate is in no step at all. With a `bookmark`, that lasts until
    /// something changes that was refused since then; without, it holds for the present values only.
    /// Returns whether it took the candidate off its list.
    fn refuted(&mut self, _part: PartId, _nth: u32, _bookmark: Option<u32>) -> bool {
        false
    }

    /// Whether a wide merge or router is to join the step last. Another of its ends may have picked its
    /// alternative by then, and the search is spared trying them all.
    fn chooses_late(&self) -> bool {
        false
    }

    /// Whether to abandon the search.
    fn gives_up(&self) -> bool {
        false
    }
}

/// Where a search starts.
#[derive(Clone, Copy, Debug)]
pub enum Seed {
    /// Any step in which the part takes part.
    Part(PartId),
    /// Any step in which the end fires.
    End(End),
    /// The same, but the end's own part is left out and agrees to anything.
    Beyond(End),
}

/// Stands in a conflict for a reason that is no choice, but holds for this search only. Choices
/// count from 1.
const TRANSIENT: u32 = 0;

/// A part with more alternatives than this is wide.
const FEW: usize = 4;

/// A part that has joined the step, and how far it has got with its alternatives.
#[derive(Debug)]
struct Frame {
    part: PartId,
    entered_by: Option<u32>,
    /// The level that drew it in, and that level's position then.
    parent: (u32, u32),
    alternatives: Range<u32>,
    nth: u32,
    bookmark: u32,
    /// Where among its ends it starts.
    turn: u32,
    /// Where its conflicts begin in `Search::conflicts`.
    conflicts: usize,
    /// Every level up to this one is among its conflicts too.
    floor: u32,
    is_tested: bool,
    /// How many of `Search::late` had been taken up when it joined, and whether it is one of them.
    resumed: u32,
    is_late: bool,
}

/// An end that fires, and whose part has been left for later.
#[derive(Clone, Copy, Debug)]
struct Late {
    end: End,
    /// The level and position at the other end of its wire, and how many frames there were then.
    parent: (u32, u32),
    frames: usize,
}

/// A search and its scratch memory, which is reused from one search to the next.
#[derive(Debug)]
pub struct Search {
    /// How many parts all its searches have drawn in, which is about what they have cost.
    pub effort: usize,
    step: Step,
    frames: Vec<Frame>,
    transitions: Vec<Transition>,
    /// For each frame, the earlier levels that its failed alternatives depended on.
    conflicts: Vec<u32>,
    /// The levels that the present dead end depends on, besides all up to `floor`.
    failure: Vec<u32>,
    floor: u32,
    /// Guards whose values were not yet known: how many frames there were then, and whose guard.
    deferred: Vec<(usize, u32)>,
    late: Vec<Late>,
    resumed: u32,
    /// For each part, the end that failed last. It is tried first, so that each arrival at a
    /// barrier does not walk past all who came before.
    turns: Vec<u32>,
    trace: Trace,
}

impl Search {
    /// Prepares to search `net`.
    pub fn new(net: &Net) -> Self {
        Self {
            effort: 0,
            step: Step::new(net),
            frames: Vec::new(),
            transitions: Vec::new(),
            conflicts: Vec::new(),
            failure: Vec::new(),
            floor: 0,
            deferred: Vec::new(),
            late: Vec::new(),
            resumed: 0,
            turns: vec![0; net.part_count()],
            trace: Trace::default(),
        }
    }

    /// The step that the last search found.
    #[inline]
    pub fn step(&self) -> &Step {
        &self.step
    }

    /// Looks for a step that `world` accepts, and tells whether there is one.
    pub fn find(&mut self, net: &Net, world: &mut impl World, seed: Seed) -> bool {
        self.step.truncate(0);
        self.frames.clear();
        self.transitions.clear();
        self.conflicts.clear();
        self.deferred.clear();
        self.late.clear();
        self.failure.clear();
        (self.floor, self.resumed) = (0, 0);
        let (part, entered_by, absent) = match seed {
            Seed::Part(part) => (part, None, None),
            Seed::End(end) => (end.part, Some(end.index), None),
            Seed::Beyond(end) => (net.peer(end).part, Some(net.peer(end).index), Some(end.part)),
        };
        if absent == Some(part) {
            return world.accept(&self.step);
        }
        let mut is_going = self.open(net, world, part, entered_by, (0, 0));
        // A frame's positions are its inputs, then its guard, then its outputs.
        let (mut level, mut position) = (1, 0);
        loop {
            if !is_going {
                if !self.backjump(net, world) {
                    return false;
                }
                (level, position, is_going) = (self.frames.len() as u32, 0, true);
            }
            if level == 0
                && let Some(&Late { end, parent, .. }) = self.late.get(self.resumed as usize)
            {
                // If the part has joined meanwhile, its transition need not be one that fires this end.
                self.resumed += 1;
                match self.step.level(end.part) {
                    0 => {
                        is_going = self.open(net, world, end.part, Some(end.index), parent);
                        if let Some(frame) = self.frames.last_mut().filter(|_| is_going) {
                            frame.is_late = true;
                        }
                        (level, position) = (self.frames.len() as u32, 0);
                    }
                    other if self.transitions[other as usize - 1].fires(end.index) => {}
                    other => {
                        self.failure.extend([parent.0, other]);
                        is_going = false;
                    }
                }
                continue;
            } else if level == 0 {
                if self.conclude(net, world) {
                    return true;
                }
                is_going = false;
                continue;
            }
            let frame = &self.frames[level as usize - 1];
            let transition = &self.transitions[level as usize - 1];
            let inputs = transition.inputs.len();
            let (ends, nth) = if position < inputs {
                (transition.inputs, position)
            } else if position == inputs {
                position += 1;
                if transition.guard.is_some() && !frame.is_tested {
                    is_going = self.test(net, world, level, true);
                }
                continue;
            } else if position - inputs <= transition.outputs.len() {
                (transition.outputs, position - inputs - 1)
            } else {
                (level, position) =
                    if frame.is_late { (0, 0) } else { (frame.parent.0, frame.parent.1 + 1) };
                continue;
            };
            let index = ends.nth(rotate(nth, frame.turn, ends.len()));
            let peer = net.peer(End { part: frame.part, index });
            match self.step.level(peer.part) {
                0 if absent == Some(peer.part) => position += 1,
                0 if world.chooses_late() && is_wide_choice(net, peer) => {
                    let (parent, frames) = ((level, position), self.frames.len());
                    self.late.push(Late { end: peer, parent, frames });
                    position += 1;
                }
                0 => {
                    is_going =
                        self.open(net, world, peer.part, Some(peer.index), (level, position));
                    (level, position) = (self.frames.len() as u32, 0);
                }
                other if self.transitions[other as usize - 1].fires(peer.index) => position += 1,
                other => {
                    self.failure.extend([level, other]);
                    is_going = false;
                }
            }
        }
    }

    /// Draws a part into the step.
    #[inline]
    fn open(
        &mut self,
        net: &Net,
        world: &mut impl World,
        part: PartId,
        entered_by: Option<u32>,
        parent: (u32, u32),
    ) -> bool {
        self.effort = self.effort.wrapping_add(1);
        let mut frame = Frame {
            part,
            entered_by,
            parent,
            alternatives: match entered_by {
                Some(index) => net.alternatives_at(End { part, index }),
                None => net.alternatives(part),
            },
            nth: 0,
            bookmark: 0,
            turn: self.turns[part.index()],
            conflicts: self.conflicts.len(),
            floor: 0,
            is_tested: false,
            resumed: self.resumed,
            is_late: false,
        };
        // Where the test picks the alternative, one run of it replaces trying them all.
        if matches!(net.kind(part), Kind::Filter | Kind::Route)
            && entered_by == Some(0)
            && let Some(guard) = net.transition(part, 0).guard
            && self.follow(net, part, guard) == Traced::Grounded
            && let Some(outcome) = world.outcome(&self.step, part, guard)
        {
            frame.alternatives = outcome..outcome + 1;
            frame.is_tested = true;
            self.conflicts.push(TRANSIENT);
            self.conflicts.extend(&self.trace.path);
        }
        self.frames.push(frame);
        self.advance(net, world)
    }

    /// Gives the last frame its next possible alternative; or drops it, and says why in `failure`.
    #[inline]
    fn advance(&mut self, net: &Net, world: &mut impl World) -> bool {
        let top = self.frames.len() - 1;
        let frame = &mut self.frames[top];
        let part = frame.part;
        loop {
            frame.bookmark = world.bookmark();
            let candidate = if frame.alternatives.len() == 1 {
                (frame.nth == 0).then_some(frame.alternatives.start)
            } else {
                world.candidate(part, frame.alternatives.clone(), frame.nth)
            };
            let Some(alternative) = candidate else { break };
            let transition = net.transition(part, alternative);
            if frame.entered_by.is_none_or(|end| transition.fires(end)) {
                let choice = Choice { part, alternative };
                match world.admits(choice, &transition) {
                    Admit::Yes => {
                        self.step.push(choice);
                        self.transitions.push(transition);
                        return true;
                    }
                    Admit::No => {}
                    Admit::NotNow => self.conflicts.push(TRANSIENT),
                }
            }
            frame.nth += 1;
        }
        self.failure.extend(self.conflicts.drain(frame.conflicts..));
        self.floor = frame.floor;
        let (parent, position) = frame.parent;
        self.frames.pop();
        if parent > 0 {
            self.failure.push(parent);
            self.blame(parent, position);
        }
        false
    }

    /// Remembers that the end at this position of this level led to a dead end.
    #[inline]
    fn blame(&mut self, level: u32, position: u32) {
        let (frame, transition) =
            (&self.frames[level as usize - 1], &self.transitions[level as usize - 1]);
        let inputs = transition.inputs.len();
        let (nth, len) = if position < inputs {
            (position, inputs)
        } else {
            (position - inputs - 1, transition.outputs.len())
        };
        if len > 1 {
            self.turns[frame.part.index()] = rotate(nth, frame.turn, len);
        }
    }

    /// Undoes choices up to the latest one in `failure` that has another alternative, and takes that.
    fn backjump(&mut self, net: &Net, world: &mut impl World) -> bool {
        loop {
            let level = self.failure.iter().fold(self.floor, |latest, &level| latest.max(level));
            if level == 0 || world.gives_up() {
                return false;
            }
            let top = level as usize - 1;
            if let Some(next) = self.frames.get(top + 1) {
                self.conflicts.truncate(next.conflicts);
            }
            self.frames.truncate(top + 1);
            self.step.truncate(top);
            self.transitions.truncate(top);
            while self.deferred.pop_if(|(frames, _)| *frames > top).is_some() {}
            while self.late.pop_if(|late| late.frames > top).is_some() {}
            let frame = &mut self.frames[top];
            self.resumed = frame.resumed;
            self.failure.retain(|&other| other != level);
            if self.failure.len() > 1 {
                self.failure.sort_unstable();
                self.failure.dedup();
            }
            let is_refuted = self.failure.iter().all(|&other| other == TRANSIENT)
                && self.floor == 0
                && frame.alternatives.len() > 1;
            let bookmark = self.failure.is_empty().then_some(frame.bookmark);
            if !(is_refuted && world.refuted(frame.part, frame.nth, bookmark)) {
                frame.nth += 1;
            }
            frame.floor = frame.floor.max(self.floor.min(level - 1));
            self.floor = 0;
            self.conflicts.append(&mut self.failure);
            if self.advance(net, world) {
                return true;
            }
        }
    }

    fn follow(&mut self, net: &Net, part: PartId, guard: Guard) -> Traced {
        self.trace.follow(
            net,
            &self.step,
            guard.sees.iter().map(|index| End { part, index }),
            false,
        )
    }

    /// Checks the guard at `level`, or puts it off if it `may_wait` and its values are not known.
    fn test(&mut self, net: &Net, world: &mut impl World, level: u32, may_wait: bool) -> bool {
        let part = self.frames[level as usize - 1].part;
        let Some(guard) = self.transitions[level as usize - 1].guard else { return true };
        let passes = match self.follow(net, part, guard) {
            Traced::Grounded => world
                .outcome(&self.step, part, guard)
                .is_none_or(|outcome| outcome == guard.outcome),
            Traced::Circular => false,
            Traced::Open => {
                if may_wait {
                    self.deferred.push((self.frames.len(), level));
                }
                true
            }
        };
        if !passes {
            self.failure.extend([TRANSIENT, level]);
            self.failure.extend(&self.trace.path);
        }
        passes
    }

    /// The last checks, once every wire has found its other end.
    fn conclude(&mut self, net: &Net, world: &mut impl World) -> bool {
        if net.is_cyclic() {
            let parts = self.frames.iter().zip(&self.transitions);
            let inputs = parts.flat_map(|(frame, t)| {
                t.inputs.iter().map(|index| End { part: frame.part, index })
            });
            if self.trace.follow(net, &self.step, inputs, true) == Traced::Circular {
                self.failure.push(TRANSIENT);
                self.failure.extend(&self.trace.path);
                return false;
            }
        }
        if !(0..self.deferred.len()).all(|at| self.test(net, world, self.deferred[at].1, false)) {
            return false;
        }
        if world.accept(&self.step) {
            return true;
        }
        self.failure.push(TRANSIENT);
        self.floor = self.frames.len() as u32;
        false
    }
}

fn is_wide_choice(net: &Net, end: End) -> bool {
    matches!(net.kind(end.part), Kind::Node | Kind::Priority | Kind::Router)
        && net.alternatives_at(end).len() > FEW
}

#[inline]
fn rotate(nth: u32, turn: u32, len: u32) -> u32 {
    let turned = nth + if turn < len { turn } else { 0 };
    if turned < len { turned } else { turned - len }
}
