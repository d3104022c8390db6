//! The may-fire analysis: decides what may yet happen, taking open ports as always ready.
//!
//! Each part starts with its present state and gains the states that possible steps give it. That
//! set is not computed whole: a question is answered by a search for one step, and the states that
//! stand in its way become questions in turn. Answers are kept until something they rest on changes.

use fastrand::Rng;
use reo_automata::net::{Buffer, Condition, End, Flow, Kind, Net, PartId, Transition};
use reo_automata::plan::Planner;
use reo_automata::search::{Choice, Pruning, Search, Seed};

use super::facts::{Claim, Fact, Facts, Harm};
use super::future::{Closed, Future, Given, Notes, Premise};
use super::mirror::{Mirror, Scene, turnover};
use crate::region::Reading;

/// How many conditions one proof of [`Fact::Regains`] may try to regain.
const MOST_REGAINS: usize = 64;
/// With more blockers than this, such a proof pursues only those of one step.
const FEW_BLOCKERS: usize = 4;

pub(super) struct Outlook {
    search: Search,
    notes: Notes,
    /// The claims that the present proof waits for, the next one last.
    stack: Vec<Claim>,
    /// The claims that its present pass has come to.
    visited: Vec<Claim>,
    refuted: Vec<Claim>,
    /// The claims of [`Fact::Regains`] that have come up for the present question.
    passing: Vec<Claim>,
    /// The claims that harmless steps have made false. They are taken as shown while no other fires.
    lent: Vec<Claim>,
    random: Rng,
}

/// What a transition makes true of its part.
pub(super) fn gain(Choice { alternative, .. }: Choice, it: &Transition) -> Option<Condition> {
    match it.flow {
        Flow::Cell { keeps: false } if alternative == Buffer::READ => Some(Condition::HasRoom),
        Flow::Cell { .. } if alternative == Buffer::WRITE => Some(Condition::HasValue),
        _ => it.enters.map(Condition::State),
    }
}

impl Outlook {
    pub(super) fn new(net: &Net, mirror: &Mirror, closed: Closed) -> Self {
        // Some questions are about what could happen at an end of these, if they were willing.
        let pruning = Pruning::new(net, |kind| !matches!(kind, Kind::Table(_) | Kind::Detachable));
        let mut outlook = Self {
            search: Search::new(net),
            notes: Notes {
                closed,
                facts: Facts::new(net),
                pruning,
                planner: Planner::default(),
                given: Given::Sure(Vec::new()),
                blockers: Vec::new(),
                pass: 0,
                grounds: Vec::new(),
                outcomes: Vec::new(),
                is_first_offer: false,
            },
            stack: Vec::new(),
            visited: Vec::new(),
            refuted: Vec::new(),
            passing: Vec::new(),
            lent: Vec::new(),
            random: Rng::with_seed(0),
        };
        net.parts().for_each(|part| outlook.prune(net, mirror, part));
        outlook
    }

    /// Rules out the steps of a port that is closed, of a queue that is cut off, or of an arrow that has gone.
    fn prune(&mut self, net: &Net, mirror: &Mirror, part: PartId) {
        let Notes { closed, pruning, .. } = &mut self.notes;
        let (kind, now) = (net.kind(part), &mirror.readings[part.index()]);
        if kind.is_port() && !closed.grants(kind, now, Condition::Pending) {
            pruning.strike_part(net, part);
        } else if matches!(kind, Kind::Buffer(_)) && now.capacity == 0 && *closed != Closed::None {
            pruning.strike_end(net, End { part, index: 0 });
        } else if let Kind::Gate(_) = kind {
            let barred = net
                .alternatives(part)
                .filter(|&it| !closed.grants(kind, now, Condition::State(it)));
            barred.for_each(|alternative| pruning.strike(net, Choice { part, alternative }));
        }
    }

    /// Takes in a change of a part that cannot be undone.
    pub(super) fn observe_event(&mut self, net: &Net, mirror: &Mirror, part: PartId) {
        self.prune(net, mirror, part);
        let Notes { closed, facts, .. } = &mut self.notes;
        let (kind, now) = (net.kind(part), &mirror.readings[part.index()]);
        match kind {
            Kind::Input | Kind::Output if closed.grants(kind, now, Condition::Pending) => {}
            Kind::Input | Kind::Output => facts.withdraw((part, Fact::Holds(Condition::Pending))),
            Kind::Gate(_) => facts.withdraw((part, Fact::Holds(Condition::Pending))),
            Kind::Filter | Kind::Route | Kind::Lossy | Kind::Function(_) => {}
            Kind::Buffer(_) if *closed == Closed::None => {}
            Kind::Buffer(_) => turnover(kind).iter().for_each(|&condition| {
                facts.withdraw((part, Fact::Recurs(condition)));
                facts.withdraw((part, Fact::Holds(condition)));
            }),
            _ => {
                // A `detachable()` that has begun to drop makes more possible, and an automaton that has
                // gone on has other states that recur.
                facts.withdraw((part, Fact::Recurs(Condition::State(0))));
                if let Kind::Table(_) = kind {
                    facts.withdraw((part, Fact::Whole));
                }
                self.refuted.drain(..).for_each(|claim| facts.get_mut(claim).is_refuted = false);
            }
        }
    }

    /// Takes in that a part has got its party. Until then its guards counted as passable, and its first state
    /// as lasting.
    pub(super) fn observe_arrival(&mut self, net: &Net, part: PartId) {
        let first: &[_] = match net.kind(part) {
            Kind::Input | Kind::Output => &[Condition::Pending],
            Kind::Seq | Kind::Table(_) => &[Condition::State(0)],
            kind @ Kind::Buffer(_) => turnover(kind),
            _ => &[],
        };
        first
            .iter()
            .for_each(|&condition| self.notes.facts.withdraw((part, Fact::Holds(condition))));
    }

    /// Takes in the first loss, until which all automata counted as whole.
    pub(super) fn observe_first_loss(&mut self, net: &Net) {
        let automata = net.parts().filter(|&part| matches!(net.kind(part), Kind::Table(_)));
        automata.for_each(|part| self.notes.facts.withdraw((part, Fact::Whole)));
    }

    /// Takes in that something may have been lost for good.
    pub(super) fn observe_harm(&mut self) {
        self.lent.drain(..).for_each(|claim| self.notes.facts.withdraw(claim));
    }

    /// Takes in that a part is no longer as `before`. What rested on that still stands if it recurs, or
    /// if all changes were harmless.
    pub(super) fn observe(
        &mut self,
        scene: &mut Scene<'_>,
        mirror: &Mirror,
        (part, before): (PartId, Reading),
        harm: Harm,
    ) {
        let net = &*scene.layout.prospect;
        let (kind, now, closed) =
            (net.kind(part), &mirror.readings[part.index()], self.notes.closed);
        let conditions: &[Condition] = match kind {
            Kind::Buffer(_) => turnover(kind),
            Kind::Seq | Kind::Table(_) => &[Condition::State(before.level)],
            _ => &[],
        };
        let is_round_trip = mirror.is_round_trip(net, part, [before.level, now.level]);
        let mut replace = |claim: Claim, conditions: &[Condition]| {
            let facts = &self.notes.facts;
            if facts.get(claim).is_shown || !facts.is_relied_on(claim) {
                return;
            }
            let grounds = conditions.iter().map(|&condition| (part, Fact::Recurs(condition)));
            if is_round_trip
                && !conditions.is_empty()
                && grounds.clone().all(|it| self.allows(scene, mirror, it))
            {
                self.notes.facts.get_mut(claim).is_shown = true;
                grounds.for_each(|ground| self.notes.facts.rest(claim, ground));
            } else if harm == Harm::Perhaps {
                self.notes.facts.withdraw(claim);
            } else {
                self.notes.facts.get_mut(claim).is_shown = true;
                self.lent.push(claim);
            }
        };
        for &condition in conditions {
            if closed.grants(kind, &before, condition) && !closed.grants(kind, now, condition) {
                replace((part, Fact::Holds(condition)), &[condition]);
            }
        }
        match kind {
            Kind::Buffer(_) => replace((part, Fact::Front), conditions),
            Kind::Table(_) if (now.count, now.ended) != (before.count, before.ended) => {
                replace((part, Fact::Front), &[])
            }
            _ => {}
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

    /// Makes the doubts about inputs of automata come first. What an automaton can do depends on those.
    pub(super) fn sort_doubts(&mut self) {
        self.notes.facts.doubts.sort_by_key(|(_, fact)| matches!(fact, Fact::Arrives(_)));
    }

    #[inline]
    pub(super) fn has_doubts(&self) -> bool {
        !self.notes.facts.doubts.is_empty()
    }

    #[inline]
    pub(super) fn has_shown(&self, claim: Claim) -> bool {
        self.notes.facts.get(claim).is_shown
    }

    /// See [`Search::effort`].
    pub(super) fn effort(&self) -> usize {
        self.search.effort
    }

    /// Whether steps can make these conditions true, and if so what of `given` that takes.
    pub(super) fn regains(
        &mut self,
        scene: &mut Scene<'_>,
        mirror: &Mirror,
        goals: &[(PartId, Condition)],
        given: Given,
    ) -> Option<Vec<Premise>> {
        self.notes.given = given;
        let is_shown = goals.iter().all(|&(part, condition)| {
            self.passing.push((part, Fact::Regains(condition)));
            self.allows(scene, mirror, (part, Fact::Regains(condition)))
        });
        self.passing.drain(..).for_each(|it| *self.notes.facts.get_mut(it) = Default::default());
        match &mut self.notes.given {
            Given::Present(premises) => is_shown.then(|| std::mem::take(premises)),
            Given::Sure(_) => is_shown.then(Vec::new),
        }
    }

    /// Whether a step may yet take the value in a port's slot.
    pub(super) fn carries(
        &mut self,
        scene: &mut Scene<'_>,
        mirror: &Mirror,
        port: PartId,
        is_first: bool,
    ) -> bool {
        self.notes.is_first_offer = is_first;
        self.allows(scene, mirror, (port, Fact::Carries))
    }

    /// Whether a claim may yet come true.
    pub(super) fn allows(&mut self, scene: &mut Scene<'_>, mirror: &Mirror, goal: Claim) -> bool {
        let (record, is_kept) = (self.notes.facts.get(goal), goal.1 != Fact::Carries);
        if goal.1 == Fact::Whole && mirror.is_intact {
            return true;
        } else if is_kept && (record.is_shown || record.is_refuted) {
            return record.is_shown;
        }
        loop {
            self.notes.pass += 1;
            self.visited.clear();
            self.stack.clear();
            self.stack.push(goal);
            let mut has_progress = false;
            while let Some(&claim) = self.stack.last() {
                let is_goal = self.stack.len() == 1;
                if !is_goal && self.notes.facts.get(claim).is_shown {
                    self.stack.pop();
                } else if self.show(scene, mirror, claim) {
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
                self.visited.extend(is_kept.then_some(goal));
                // A step with the input that is left out can make this true again.
                self.visited.retain(|(_, fact)| !matches!(fact, Fact::Moves(Some(_))));
                for &claim in &self.visited {
                    self.notes.facts.get_mut(claim).is_refuted = true;
                }
                let lasting = self.visited.iter().filter(|it| !matches!(it.1, Fact::Regains(_)));
                self.refuted.extend(lasting);
                return false;
            }
        }
    }

    /// Stacks the blockers that this pass has not come to yet, and tells whether there were any.
    fn pursue_blockers(&mut self) -> bool {
        let depth = self.stack.len();
        let Notes { blockers, facts, pass, .. } = &mut self.notes;
        for claim in blockers.drain(..) {
            if matches!(claim.1, Fact::Regains(_)) && !self.passing.contains(&claim) {
                if self.passing.len() >= MOST_REGAINS {
                    continue;
                }
                self.passing.push(claim);
            }
            if std::mem::replace(&mut facts.get_mut(claim).pass, *pass) != *pass {
                self.stack.push(claim);
                self.visited.push(claim);
            }
        }
        self.stack.len() > depth
    }

    /// Looks for the steps that show a claim, using only what stands already.
    fn show(&mut self, scene: &mut Scene<'_>, mirror: &Mirror, claim: Claim) -> bool {
        let (net, (part, fact)) = (&*scene.layout.prospect, claim);
        let (inputs, reading) = (net.part(part).inputs, &mirror.readings[part.index()]);
        let end = |index| End { part, index };
        self.notes.blockers.clear();
        self.notes.grounds.clear();
        // From the far end of the wire, so that a closed reader is met before the writer's cluster.
        let read = || Seed::End(net.peer(end(inputs)));
        let (seed, only) = match (net.kind(part), fact) {
            (Kind::Detachable, Fact::Leaves) => (Seed::Beyond(end(inputs)), None),
            (Kind::Detachable, _) | (_, Fact::Front) => return false,
            (Kind::Buffer(_), Fact::Recurs(_)) if reading.capacity == 0 => return false,
            (Kind::Buffer(Buffer::Constant), Fact::Recurs(_) | Fact::Regains(_)) => return false,
            (_, Fact::Recurs(Condition::State(_)) | Fact::Whole) => {
                return self.show_round(scene, mirror, claim);
            }
            (
                Kind::Seq,
                Fact::Holds(Condition::State(it)) | Fact::Regains(Condition::State(it)),
            ) => (Seed::End(end((it + inputs - 1) % inputs)), None),
            (_, Fact::Arrives(input)) => (Seed::Beyond(end(input)), None),
            (_, Fact::Recurs(Condition::HasValue)) => (Seed::End(end(0)), Some(Buffer::WRITE)),
            (
                _,
                Fact::Holds(Condition::HasValue)
                | Fact::Regains(Condition::HasValue)
                | Fact::Written,
            ) => (Seed::End(end(0)), None),
            (_, Fact::Holds(it) | Fact::Recurs(it) | Fact::Regains(it))
                if it == Condition::HasRoom =>
            {
                (read(), Some(Buffer::READ))
            }
            (_, Fact::Read | Fact::Leaves) => (read(), None),
            _ => (Seed::Part(part), None),
        };
        // A claim about any value takes a step for each outcome of the guards on it.
        let (mut is_shown, mut cases) = (true, 0);
        self.notes.outcomes.clear();
        loop {
            is_shown &= self.find(scene, mirror, claim, seed, only);
            let outcomes = &mut self.notes.outcomes;
            let count = |it: &Choice| net.alternatives(it.part).end;
            let most_cases = 64 + 2 * outcomes.iter().map(count).sum::<u32>();
            while outcomes.pop_if(|last| last.alternative + 1 == count(last)).is_some() {}
            let Some(last) = outcomes.last_mut() else { break };
            (last.alternative, cases) = (last.alternative + 1, cases + 1);
            if cases > most_cases || !is_shown && self.notes.blockers.is_empty() {
                return false;
            }
        }
        if !is_shown && matches!(fact, Fact::Regains(_)) && self.notes.blockers.len() > FEW_BLOCKERS
        {
            self.narrow_blockers(scene, mirror, claim, seed, only);
        }
        self.conclude(claim, is_shown)
    }

    /// Keeps only what stands in the way of one step. Most branches of a wide merge are in no step with
    /// the claim's part, but a search meets their blockers before it finds that out.
    fn narrow_blockers(
        &mut self,
        scene: &mut Scene<'_>,
        mirror: &Mirror,
        claim: Claim,
        seed: Seed,
        only: Option<u32>,
    ) {
        let (net, turn) = (&*scene.layout.prospect, self.notes.pass as u32 % (1 << 30));
        let mut world = Future::new(scene, mirror, &mut self.notes, claim, only, turn);
        world.is_hopeful = true;
        let is_found = self.search.find(net, &mut world, seed);
        world.is_hopeful = false;
        world.notes.blockers.clear();
        let choices = if is_found { self.search.step().choices() } else { &[] };
        for &Choice { part, alternative } in choices {
            if let Some(need) = net.transition(part, alternative).needs {
                world.has_nearby(part, need, false);
            }
        }
    }

    /// Shows that a part can take each transition among the states that it can come back from. To be whole,
    /// it must also be able to take those that stay in one of them or leave them, unless they wait for an end.
    fn show_round(&mut self, scene: &mut Scene<'_>, mirror: &Mirror, claim: Claim) -> bool {
        let (net, part) = (&*scene.layout.prospect, claim.0);
        let is_near =
            |it| mirror.is_round_trip(net, part, [it, mirror.readings[part.index()].level]);
        let mut is_shown = true;
        for alternative in net.alternatives(part) {
            let transition = net.transition(part, alternative);
            let is_asked = match claim.1 {
                Fact::Whole => transition.closed == 0,
                _ => transition.enters.is_some_and(is_near),
            };
            if is_asked && matches!(transition.needs, Some(Condition::State(from)) if is_near(from))
            {
                let end = transition.inputs.iter().next().map(|index| End { part, index });
                let seed = end.map_or(Seed::Part(part), Seed::End);
                is_shown &= self.find(scene, mirror, claim, seed, Some(alternative));
            }
        }
        self.conclude(claim, is_shown)
    }

    fn conclude(&mut self, claim: Claim, is_shown: bool) -> bool {
        let Notes { facts, grounds, .. } = &mut self.notes;
        if is_shown {
            facts.get_mut(claim).is_shown = true;
            let lasting = grounds.drain(..).filter(|_| !matches!(claim.1, Fact::Regains(_)));
            lasting.for_each(|ground| facts.rest(claim, ground));
        }
        is_shown
    }

    /// Looks for one step, and notes what that relies on.
    fn find(
        &mut self,
        scene: &mut Scene<'_>,
        mirror: &Mirror,
        claim: Claim,
        seed: Seed,
        only: Option<u32>,
    ) -> bool {
        let (net, turn) = (&*scene.layout.prospect, self.random.u32(..1 << 30));
        let world = &mut Future::new(scene, mirror, &mut self.notes, claim, only, turn);
        if !self.search.find(net, world, seed) {
            return false;
        }
        let choices = self.search.step().choices().iter();
        let transitions = choices.map(|&it| (it, net.transition(it.part, it.alternative)));
        let mut assumption = None;
        for (Choice { part, .. }, transition) in transitions.clone() {
            let Some(need) = transition.needs else { continue };
            match world.ground(part, need) {
                _ if matches!(claim.1, Fact::Regains(_)) => _ = world.has_nearby(part, need, true),
                ground if world.assumes(part) => assumption = Some(ground),
                ground => world.notes.grounds.extend(ground),
            }
        }

        // A step that needs no leap of faith shows all else that it does, too. Otherwise a wide one
        // would be found again for each of its buffers.
        let is_whole = assumption.is_none_or(|it| it.is_some_and(|it| world.is_true(it)))
            && world.notes.outcomes.is_empty()
            && !matches!(seed, Seed::Beyond(_));
        for (choice, transition) in transitions.filter(|_| is_whole) {
            let is_buffer = matches!(transition.flow, Flow::Cell { .. });
            let fact = match claim.1 {
                Fact::Holds(_) => gain(choice, &transition).map(Fact::Holds),
                Fact::Regains(_) => gain(choice, &transition).map(Fact::Regains),
                Fact::Recurs(Condition::HasValue | Condition::HasRoom) if is_buffer => {
                    gain(choice, &transition).map(Fact::Recurs)
                }
                Fact::Leaves if is_buffer && !transition.outputs.is_empty() => Some(Fact::Leaves),
                _ => None,
            };
            let other = fact.map(|fact| (choice.part, fact));
            if let Some(other) = other.filter(|&other| other != claim && !world.is_true(other)) {
                let facts = &mut world.notes.facts;
                facts.get_mut(other).is_shown = true;
                if let Fact::Regains(_) = other.1 {
                    self.passing.push(other);
                    continue;
                }
                [claim]
                    .into_iter()
                    .chain(assumption.flatten())
                    .for_each(|it| facts.rest(other, it));
            }
        }
        true
    }
}
