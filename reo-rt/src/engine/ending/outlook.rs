//! Decides what may yet happen, taking open ports as always ready.
//!
//! Each part starts with its present state and gains the states that possible steps give it. That
//! set is not computed whole: a question is answered by a search for one step, and the states that
//! stand in its way become questions in turn. Answers are kept until something they rest on changes.

use std::ops::Range;

use reo_automata::net::{Buffer, Condition, End, Flow, Guard, Kind, Net, PartId, Transition};
use reo_automata::plan::{Command, Planner};
use reo_automata::search::{Admit, Choice, Search, Seed, Step, World};

use super::facts::{Claim, Fact, Facts};
use crate::engine::random::Random;
use crate::engine::registers::Registers;
use crate::engine::state::{Slot, State};
use crate::values::Ticket;

/// Which closed ports an outlook takes to be closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Closed {
    /// All of them: this decides which operations fail.
    All,
    /// The outputs: this decides which ends are cut off.
    Outputs,
    /// None: an end that cannot fire even so is not cut off by closed outputs.
    None,
}

pub(super) struct Outlook {
    search: Search,
    notes: Notes,
    /// The claims that the present proof waits for, the next one last.
    stack: Vec<Claim>,
    /// The claims that its present pass has come to.
    visited: Vec<Claim>,
    pass: u64,
    refuted: Vec<Claim>,
    random: Random,
}

struct Notes {
    closed: Closed,
    facts: Facts,
    planner: Planner,
    registers: Registers,
    /// The undecided claims that stood in the way of the last search.
    blockers: Vec<Claim>,
    /// What the guards of the last search relied on.
    grounds: Vec<Claim>,
}

/// The world of a search for a step that shows a claim.
struct Future<'a> {
    net: &'a Net,
    state: &'a mut State,
    notes: &'a mut Notes,
    claim: Claim,
    /// The value of the send that is asked about.
    offer: Option<Ticket>,
    /// Where hubs start. If every answer rested on the same branch, each closing would undo them all.
    turn: u32,
}

impl Notes {
    /// Whether a claim is true now, without any step.
    fn is_given(&self, net: &Net, state: &State, (part, fact): Claim) -> bool {
        let slot = &state.slots[part.index()];
        let Fact::Holds(condition) = fact else { return false };
        match (net.kind(part), self.closed) {
            // A port that has disconnected stays so, even if a `detachable()` later sets it free.
            (Kind::Input | Kind::Output, Closed::All) => !slot.is_dead,
            (Kind::Output, Closed::Outputs) => !slot.is_closed,
            (Kind::Input | Kind::Output, _) => true,
            // If its output were cut off, it would drop.
            (Kind::Detachable, Closed::Outputs) => true,
            // It would not have been cut off.
            (Kind::Buffer(_), Closed::None) if slot.capacity == 0 => true,
            _ => slot.satisfies(condition),
        }
    }
}

impl Future<'_> {
    /// Whether a claim is known to be true; if it is undecided, it is noted as a blocker.
    fn stands(&mut self, claim: Claim) -> bool {
        let record = self.notes.facts.get(claim);
        let stands = record.is_shown || self.notes.is_given(self.net, self.state, claim);
        if !stands && !record.is_refuted && !self.net.kind(claim.0).is_port() {
            self.notes.blockers.push(claim);
        }
        stands
    }

    fn relies_on(&mut self, claim: Claim) -> bool {
        let stands = self.stands(claim);
        self.notes.grounds.extend(stands.then_some(claim));
        stands
    }

    /// Whether a value other than the present one may get to the front of a buffer.
    fn may_change(&mut self, part: PartId) -> bool {
        self.notes.grounds.push((part, Fact::Front));
        let (read, written) = ((part, Fact::Read), (part, Fact::Written));
        match (self.net.kind(part), self.state.slots[part.index()].level) {
            (_, 0) => true,
            (Kind::Buffer(Buffer::Constant), _) => false,
            (Kind::Buffer(Buffer::Variable), _) | (Kind::Buffer(Buffer::Overwrite), 1) => {
                self.relies_on(written)
            }
            (Kind::Buffer(Buffer::Overwrite), _) => self.relies_on(written) || self.relies_on(read),
            (_, level) => self.relies_on(read) && (level > 1 || self.relies_on(written)),
        }
    }
}

impl World for Future<'_> {
    fn admits(&mut self, Choice { part, alternative }: Choice, transition: &Transition) -> Admit {
        let is_admitted = match self.claim {
            (own, Fact::Leaves) if own == part => true,
            (own, Fact::Holds(Condition::HasRoom))
                if own == part && alternative != Buffer::READ =>
            {
                false
            }
            (own, Fact::Holds(Condition::State(state)))
                if own == part && transition.enters != Some(state) =>
            {
                false
            }
            _ => transition.needs.is_none_or(|need| self.stands((part, Fact::Holds(need)))),
        };
        if is_admitted { Admit::Yes } else { Admit::No }
    }

    /// A guard passes unless all that it looks at is already at hand.
    fn outcome(&mut self, step: &Step, part: PartId, guard: Guard) -> Option<u32> {
        if matches!(self.net.kind(part), Kind::Table(_)) {
            return None;
        }
        let mut planner = std::mem::take(&mut self.notes.planner);
        let commands = planner.guard(self.net, step, part, guard);
        let is_at_hand = commands.iter().all(|&command| match command {
            Command::Offered(port) => self.offer.is_some() && port == self.claim.0,
            Command::Front(buffer) => !self.may_change(buffer),
            _ => true,
        });
        #[cfg(feature = "remote")]
        let is_at_hand = is_at_hand
            && crate::engine::away::fetch_for_test(self.state, commands, part, self.offer);
        let outcome = is_at_hand
            .then(|| self.notes.registers.test(self.state, commands, part, guard.test, self.offer));
        self.notes.planner = planner;
        outcome
    }

    fn accept(&mut self, _: &Step) -> bool {
        true
    }

    fn candidate(&mut self, part: PartId, alternatives: Range<u32>, nth: u32) -> Option<u32> {
        let len = alternatives.len() as u32;
        let is_hub =
            matches!(self.net.kind(part), Kind::Node | Kind::Priority | Kind::Router | Kind::Route);
        (nth < len).then(|| alternatives.start + if is_hub { (nth + self.turn) % len } else { nth })
    }
}

impl Outlook {
    pub(super) fn new(net: &Net, closed: Closed) -> Self {
        Self {
            search: Search::new(net),
            notes: Notes {
                closed,
                facts: Facts::new(net),
                planner: Planner::default(),
                registers: Registers::default(),
                blockers: Vec::new(),
                grounds: Vec::new(),
            },
            stack: Vec::new(),
            visited: Vec::new(),
            pass: 0,
            refuted: Vec::new(),
            random: Random::new(),
        }
    }

    /// Takes in that a part has changed from `before` to `now`.
    pub(super) fn observe(&mut self, net: &Net, part: PartId, before: &Slot, now: &Slot) {
        let facts = &mut self.notes.facts;
        let conditions: &[Condition] = match (net.kind(part), self.notes.closed) {
            (Kind::Input, Closed::All) | (Kind::Output, Closed::All | Closed::Outputs) => {
                return facts.withdraw((part, Fact::Holds(Condition::Pending)));
            }
            (Kind::Buffer(_), _) => {
                facts.withdraw((part, Fact::Front));
                &[Condition::HasValue, Condition::HasRoom]
            }
            (Kind::Seq | Kind::Table(_), _) => &[Condition::State(before.level)],
            (Kind::Detachable, _) => {
                // It has begun to drop, which is the one change that makes more possible.
                return self
                    .refuted
                    .drain(..)
                    .for_each(|claim| facts.get_mut(claim).is_refuted = false);
            }
            _ => &[],
        };
        for &condition in conditions.iter().filter(|&&c| before.satisfies(c) && !now.satisfies(c)) {
            facts.withdraw((part, Fact::Holds(condition)));
        }
    }

    /// Asks for a claim to be handed out by [`next_doubt`](Self::next_doubt).
    pub(super) fn doubt(&mut self, claim: Claim) {
        self.notes.facts.doubts.push(claim);
    }

    /// A claim that was true when last asked, and may be so no longer.
    #[inline]
    pub(super) fn next_doubt(&mut self) -> Option<Claim> {
        self.notes.facts.doubts.pop()
    }

    /// Whether a claim may yet come true. With an `offer`, the claim is about that value.
    pub(super) fn allows(
        &mut self,
        net: &Net,
        state: &mut State,
        goal: Claim,
        offer: Option<Ticket>,
    ) -> bool {
        let record = self.notes.facts.get(goal);
        if offer.is_none() && (record.is_shown || record.is_refuted) {
            return record.is_shown;
        }
        loop {
            self.pass += 1;
            self.visited.clear();
            self.stack.clear();
            self.stack.push(goal);
            let mut has_progress = false;
            while let Some(&claim) = self.stack.last() {
                let is_goal = self.stack.len() == 1;
                if !is_goal && self.notes.facts.get(claim).is_shown {
                    self.stack.pop();
                } else if self.show(net, state, claim, offer.filter(|_| is_goal)) {
                    if is_goal {
                        return true;
                    }
                    has_progress = true;
                    self.stack.pop();
                } else if !self.pursue_blockers() {
                    self.stack.pop();
                }
            }
            if !has_progress {
                // These claims wait only for each other.
                self.visited.extend(offer.is_none().then_some(goal));
                for &claim in &self.visited {
                    self.notes.facts.get_mut(claim).is_refuted = true;
                }
                self.refuted.append(&mut self.visited);
                return false;
            }
        }
    }

    /// Stacks the blockers that this pass has not come to yet, and tells whether there were any.
    fn pursue_blockers(&mut self) -> bool {
        let depth = self.stack.len();
        for claim in self.notes.blockers.drain(..) {
            if std::mem::replace(&mut self.notes.facts.get_mut(claim).pass, self.pass) != self.pass
            {
                self.stack.push(claim);
                self.visited.push(claim);
            }
        }
        self.stack.len() > depth
    }

    /// Looks for one step that shows a claim, using only what stands already.
    fn show(&mut self, net: &Net, state: &mut State, claim: Claim, offer: Option<Ticket>) -> bool {
        let (part, fact) = claim;
        let inputs = net.part(part).inputs;
        let end = |index| End { part, index };
        self.notes.blockers.clear();
        self.notes.grounds.clear();
        let seed = match (net.kind(part), fact) {
            (Kind::Detachable, Fact::Leaves) => Seed::Beyond(end(inputs)),
            (Kind::Detachable, _) | (_, Fact::Front) => return false,
            (Kind::Seq, Fact::Holds(Condition::State(state))) => {
                Seed::End(end((state + inputs - 1) % inputs))
            }
            (_, Fact::Arrives(input)) => Seed::Beyond(end(input)),
            (_, Fact::Holds(Condition::HasValue) | Fact::Written) => Seed::End(end(0)),
            // From the far end of the wire, so that a closed reader is met before the writer's region.
            (_, Fact::Holds(Condition::HasRoom) | Fact::Read | Fact::Leaves) => {
                Seed::End(net.peer(end(inputs)))
            }
            (_, Fact::Holds(_) | Fact::Fires | Fact::Carries) => Seed::Part(part),
        };
        let turn = self.random.below(1 << 30);
        if !self.search.find(
            net,
            &mut Future { net, state, notes: &mut self.notes, claim, offer, turn },
            seed,
        ) {
            return false;
        }
        let transitions = || {
            self.search.step().choices().iter().map(|c| (*c, net.transition(c.part, c.alternative)))
        };
        let notes = &mut self.notes;
        notes.facts.get_mut(claim).is_shown = true;
        let needs =
            transitions().filter_map(|(choice, t)| Some((choice.part, Fact::Holds(t.needs?))));
        for ground in
            needs.filter(|ground| (ground.0, Fact::Leaves) != claim).chain(notes.grounds.drain(..))
        {
            notes.facts.rest(claim, ground);
        }
        // A step that needs no leap of faith shows all else that it does, too.
        if matches!(fact, Fact::Holds(_)) {
            for (choice, transition) in transitions() {
                let gained = match transition.flow {
                    Flow::Cell { .. } if choice.alternative == Buffer::READ => Condition::HasRoom,
                    Flow::Cell { .. } => Condition::HasValue,
                    _ => match transition.enters {
                        Some(state) => Condition::State(state),
                        None => continue,
                    },
                };
                let gained = (choice.part, Fact::Holds(gained));
                if !notes.facts.get(gained).is_shown && !notes.is_given(net, state, gained) {
                    notes.facts.get_mut(gained).is_shown = true;
                    notes.facts.rest(gained, claim);
                }
            }
        }
        true
    }
}
