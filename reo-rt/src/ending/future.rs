//! The world of a search for a step that shows one claim.

use std::ops::Range;

use reo_automata::code::Code;
use reo_automata::net::{Buffer, Call, Condition, End, Gate, Guard, Kind, Net, PartId, Transition};
use reo_automata::partition::RegionId;
use reo_automata::plan::{Command, Planner};
use reo_automata::search::{Admit, Choice, Pruning, Step, World};

use super::facts::{Claim, Fact, Facts};
use super::mirror::{Mirror, Scene, turnover};
use crate::layout::{Place, Program};
use crate::region::{Reading, Region, Regions, Tenancy};

/// Which closed ports an outlook takes to be closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Closed {
    /// All of them: this decides which operations fail.
    All,
    /// The outputs: this decides which ends are cut off.
    Outputs,
    /// None: an end that cannot fire even so is not cut off by closed outputs.
    None,
    /// Those of a party, with all outside it taken as ready: this decides which of its arrows go.
    Own,
}

impl Closed {
    /// Whether a part that is as in `reading` satisfies a condition without any step.
    pub(super) fn grants(self, kind: Kind, reading: &Reading, condition: Condition) -> bool {
        match (kind, self) {
            // A port that has disconnected stays so, even if a `detachable()` later sets it free.
            (Kind::Input | Kind::Output, Self::All) => !reading.is_dead,
            (Kind::Output, Self::Outputs) | (Kind::Input | Kind::Output, Self::Own) => {
                !reading.is_closed
            }
            (Kind::Input | Kind::Output, _) => true,
            (Kind::Gate(_), _) if condition == Condition::Pending => true,
            // Its party may yet leave; or some party would be there.
            (Kind::Gate(_), _) if condition == Condition::State(Gate::Skip as u32) => {
                reading.may_skip && self != Self::Own || self == Self::None
            }
            (Kind::Gate(_), _) => {
                let state = if self == Self::Own { Gate::Inside } else { Gate::Pass };
                reading.tenancy != Tenancy::Gone && condition == Condition::State(state as u32)
            }
            // If its output were cut off, it would drop.
            (Kind::Detachable, Self::Outputs) => true,
            // It would not have been cut off.
            (Kind::Buffer(_), Self::None) if reading.capacity == 0 => true,
            // It would not have taken the steps that follow a closed output.
            (Kind::Table(_), Self::None) if reading.has_lost_output => true,
            _ => reading.satisfies(condition),
        }
    }
}

/// Whether no step changes what a part allows.
fn is_given(kind: Kind) -> bool {
    kind.is_port() || matches!(kind, Kind::Gate(_))
}

/// Something that is true now, and quick to test again. Each is read where no other region can undo it.
#[derive(Clone, PartialEq)]
pub(super) enum Premise {
    Holds(Place, Condition),
    Empty(Place),
    /// A test has one of these outcomes, which are in order.
    Outcome(RegionId, Code, Vec<u32>),
}

/// What a proof of [`Fact::Regains`] may take as given.
pub(super) enum Given {
    /// What a step has just made true, whatever the state was.
    Sure(Vec<(PartId, Condition)>),
    /// The present state; with those of its facts that have been used.
    Present(Vec<Premise>),
}

impl Premise {
    /// That a part satisfies a condition, if it does.
    pub(super) fn of(scene: &mut Scene<'_>, part: PartId, condition: Condition) -> Option<Self> {
        let own = scene.layout.place(part)?;
        let writer = scene.layout.purpose(own).far.filter(|_| condition == Condition::HasRoom);
        Some(Self::Holds(writer.unwrap_or(own), condition)).filter(|it| it.holds(scene.regions))
    }

    /// Nothing is known to hold in a region that is apart.
    #[inline]
    pub(super) fn holds(&self, regions: &mut Regions) -> bool {
        let (Self::Holds(Place { region, .. }, _)
        | Self::Empty(Place { region, .. })
        | Self::Outcome(region, ..)) = self;
        let Some(Region { state, .. }) = regions.home(*region).as_deref_mut() else { return false };
        match self {
            Self::Holds(Place { cell, .. }, condition) => {
                let now = state.refresh(*cell);
                condition.holds(now.level as usize, now.capacity as usize)
            }
            Self::Empty(Place { cell, .. }) => state.refresh(*cell).level == 0,
            Self::Outcome(_, test, outcomes) => outcomes.binary_search(&state.test(test)).is_ok(),
        }
    }
}

/// What searches read and leave behind.
pub(super) struct Notes {
    pub(super) closed: Closed,
    pub(super) facts: Facts,
    pub(super) pruning: Pruning,
    pub(super) planner: Planner,
    pub(super) given: Given,
    /// The undecided claims that stood in the way of the last search.
    pub(super) blockers: Vec<Claim>,
    /// The present pass of a proof.
    pub(super) pass: u64,
    /// What its guards relied on.
    pub(super) grounds: Vec<Claim>,
    /// The outcomes that the guards on a value are taken to have, where it may be any value.
    pub(super) outcomes: Vec<Choice>,
    /// Whether the send that [`Fact::Carries`] is asked of is the first at its port.
    pub(super) is_first_offer: bool,
}

pub(super) struct Future<'a, 'b> {
    pub(super) net: &'a Net,
    pub(super) scene: &'a mut Scene<'b>,
    mirror: &'a Mirror,
    pub(super) notes: &'a mut Notes,
    pub(super) claim: Claim,
    /// The one transition that the claim's part may take.
    only: Option<u32>,
    /// Where choice points start. If every answer rested on one branch, each closing would undo them all.
    turn: u32,
    /// It has met a guard that it can neither pass nor run.
    is_spoilt: bool,
    /// It lets undecided claims and all guards pass.
    pub(super) is_hopeful: bool,
}

impl<'a, 'b> Future<'a, 'b> {
    pub(super) fn new(
        scene: &'a mut Scene<'b>,
        mirror: &'a Mirror,
        notes: &'a mut Notes,
        claim: Claim,
        only: Option<u32>,
        turn: u32,
    ) -> Self {
        let net = &*scene.layout.prospect;
        Self { net, scene, mirror, notes, claim, only, turn, is_spoilt: false, is_hopeful: false }
    }

    pub(super) fn reading(&self, part: PartId) -> &Reading {
        &self.mirror.readings[part.index()]
    }

    pub(super) fn is_true(&self, claim @ (part, fact): Claim) -> bool {
        let is_granted = |it| self.notes.closed.grants(self.net.kind(part), self.reading(part), it);
        self.notes.facts.get(claim).is_shown
            || match fact {
                Fact::Holds(it) => is_granted(it),
                // With nothing lost, a guard that never holds is no reason to end anything.
                Fact::Whole => self.mirror.is_intact || self.notes.closed == Closed::None,
                _ => false,
            }
    }

    /// Whether a claim is known to be true; if it is undecided, it is noted as a blocker.
    fn stands(&mut self, claim: Claim) -> bool {
        let stands = self.is_true(claim);
        if !stands && !self.notes.facts.get(claim).is_refuted && !is_given(self.net.kind(claim.0)) {
            self.notes.blockers.push(claim);
            return self.is_hopeful;
        }
        stands
    }

    pub(super) fn relies_on(&mut self, claim: Claim) -> bool {
        let stands = self.stands(claim);
        self.notes.grounds.extend(stands.then_some(claim));
        stands
    }

    /// The claim that a condition can be had in every state. `None` if that is plainly false.
    pub(super) fn recurrence(&self, part: PartId, condition: Condition) -> Option<Claim> {
        let reading = self.reading(part);
        let is_for_good = match (self.net.kind(part), condition) {
            (Kind::Gate(_), _) => return self.ground(part, condition),
            // There will always be another party in its first state.
            (_, it) if reading.tenancy == Tenancy::Vacant && reading.satisfies(it) => true,
            (Kind::Buffer(buffer), _) => {
                reading.capacity == 0 || buffer.keeps() && reading.level > 0
            }
            (Kind::Seq | Kind::Table(_), Condition::State(state)) => self
                .mirror
                .is_round_trip(self.net, part, [state, reading.level])
                .then_some(false)?,
            _ => true,
        };
        let claim = (part, if is_for_good { Fact::Holds } else { Fact::Recurs }(condition));
        (!is_for_good || self.is_true(claim)).then_some(claim)
    }

    /// Whether the claim takes it for granted that its own part allows the step. For a buffer that
    /// is fair, since one that does not is already as the step would leave it.
    pub(super) fn assumes(&self, part: PartId) -> bool {
        let (own, fact) = self.claim;
        own == part
            && !self.net.kind(part).is_port()
            && matches!(fact, Fact::Leaves | Fact::Recurs(_) | Fact::Whole)
    }

    /// The claim that a step's need comes to, in a proof that lasts.
    pub(super) fn ground(&self, part: PartId, need: Condition) -> Option<Claim> {
        match self.claim.1 {
            // One claim serves for whichever state is granted.
            _ if let kind @ Kind::Gate(_) = self.net.kind(part) => self
                .notes
                .closed
                .grants(kind, self.reading(part), need)
                .then_some((part, Fact::Holds(Condition::Pending))),
            Fact::Recurs(_) | Fact::Regains(_) | Fact::Whole => self.recurrence(part, need),
            _ => Some((part, Fact::Holds(need))),
        }
    }

    /// Whether a proof of [`Fact::Regains`] has a condition. With `is_used`, it notes any premise.
    pub(super) fn has_nearby(&mut self, part: PartId, condition: Condition, is_used: bool) -> bool {
        let recurrence = self.recurrence(part, condition);
        if recurrence.is_some_and(|claim| self.is_true(claim)) {
            return true;
        } else if is_given(self.net.kind(part)) || self.net.kind(part) == Kind::Detachable {
            return false;
        }
        let regained = (part, Fact::Regains(condition));
        if self.is_true(regained)
            || matches!(&self.notes.given, Given::Sure(sure) if sure.contains(&(part, condition)))
        {
            return true;
        }
        if matches!(self.notes.given, Given::Present(_))
            && let Some(premise) = Premise::of(self.scene, part, condition)
        {
            self.presume(is_used.then_some(premise));
            return true;
        }
        [Some(regained), recurrence].into_iter().flatten().any(|claim| self.stands(claim))
    }

    pub(super) fn presume(&mut self, premise: Option<Premise>) {
        if let Given::Present(premises) = &mut self.notes.given {
            premises.extend(premise.filter(|premise| !premises.contains(premise)));
        }
    }

    /// Whether a value other than the present one may get to the front of a buffer.
    fn may_change(&mut self, part: PartId) -> bool {
        self.notes.grounds.push((part, Fact::Front));
        let (read, written) = ((part, Fact::Read), (part, Fact::Written));
        match (self.net.kind(part), self.reading(part).level) {
            (_, 0) => true,
            (Kind::Buffer(Buffer::Constant), _) => false,
            (Kind::Buffer(Buffer::Variable), _) | (Kind::Buffer(Buffer::Overwrite), 1) => {
                self.relies_on(written)
            }
            (Kind::Buffer(Buffer::Overwrite), _) => self.relies_on(written) || self.relies_on(read),
            (_, level) => self.relies_on(read) && (level > 1 || self.relies_on(written)),
        }
    }

    /// Runs a test on the values that are at hand, if they can be had.
    fn run(&mut self, commands: &[Command], part: PartId, guard: Guard) -> Option<(Code, u32)> {
        let Scene { layout, regions, custodian, .. } = self.scene;
        let region = layout.place(part)?.region;
        let code = Program::new(layout, region, commands, Some((part, guard.test))).code;
        let state = &mut regions[region].state;
        state.reserve(code.slots);
        let outcome = custodian.is_none_or(|it| it.fetch_for_test(state, &code, part));
        let outcome = outcome.then(|| state.test(&code))?;
        if state.has_chores() {
            // What was made for the test is dropped when the region has run.
            regions.change(region);
        }
        Some((code, outcome))
    }

    /// Whether a test needs a part that is not there, or the values of whoever will be present.
    fn depends_on_parties(&self, commands: &[Command], part: PartId) -> bool {
        let (net, seating) = (&self.scene.layout.net, &self.scene.layout.seating);
        let is_absent = |part| self.reading(part).tenancy != Tenancy::Present;
        let is_mustered = |part| {
            let mut sources =
                (0..net.part(part).inputs).map(|index| net.peer(End { part, index }).part);
            sources.any(|it| net.kind(it) == Kind::Function(Call::Muster))
        };
        let depends = |command: &Command| match *command {
            Command::Front(buffer) => is_absent(buffer),
            Command::Call(Choice { part, .. }, _) => is_absent(part) || is_mustered(part),
            _ => false,
        };
        !seating.seats.is_empty() && (is_absent(part) || commands.iter().any(depends))
    }

    /// A guard passes unless all that it looks at is already at hand.
    pub(super) fn present_outcome(
        &mut self,
        commands: &[Command],
        part: PartId,
        guard: Guard,
    ) -> Option<u32> {
        let is_at_hand = commands.iter().all(|&command| match command {
            Command::Offered(port) => self.claim == (port, Fact::Carries),
            Command::Front(buffer) => !self.may_change(buffer),
            _ => true,
        });
        Some(is_at_hand.then(|| self.run(commands, part, guard))??.1)
    }

    /// The same for a proof that is to hold in other states too.
    fn lasting_outcome(&mut self, commands: &[Command], part: PartId, guard: Guard) -> Option<u32> {
        let (own, fact) = self.claim;
        let is_own =
            |it: &Command| matches!(*it, Command::Offered(p) | Command::Front(p) if p == own);
        if matches!(fact, Fact::Recurs(_)) && commands.iter().any(is_own) {
            let outcomes = &mut self.notes.outcomes;
            let known = outcomes.iter().find(|it| it.part == part).map(|it| it.alternative);
            outcomes.extend(known.is_none().then_some(Choice { part, alternative: 0 }));
            return known.or(Some(0));
        }
        if self.takes_any_value(commands) {
            return None;
        }
        let has_state = matches!((fact, &self.notes.given), (Fact::Regains(_), Given::Present(_)));
        let outcome = has_state.then(|| self.nearby_outcome(commands, part, guard));
        self.is_spoilt |= outcome.flatten().is_none();
        outcome.flatten().flatten()
    }

    /// Whether a test looks at a value that can be replaced again and again.
    pub(super) fn takes_any_value(&mut self, commands: &[Command]) -> bool {
        commands.iter().any(|&command| match command {
            Command::Offered(_) => true,
            Command::Front(buffer) => {
                let conditions = turnover(self.net.kind(buffer));
                conditions.iter().all(|&it| self.relies_on((buffer, Fact::Recurs(it))))
            }
            _ => false,
        })
    }

    /// What a guard says of the values in the present state; `None` if it cannot be run.
    pub(super) fn nearby_outcome(
        &mut self,
        commands: &[Command],
        part: PartId,
        guard: Guard,
    ) -> Option<Option<u32>> {
        for &command in commands {
            let Command::Front(buffer) = command else { continue };
            let Some(premise) = Premise::of(self.scene, buffer, Condition::HasValue) else {
                self.presume(Some(Premise::Empty(self.scene.layout.place(buffer)?)));
                return Some(None);
            };
            self.presume(Some(premise));
        }
        let (code, outcome) = self.run(commands, part, guard)?;
        let region = self.scene.layout.place(part)?.region;
        self.presume(Some(Premise::Outcome(region, code, vec![outcome])));
        Some(Some(outcome))
    }
}

impl World for Future<'_, '_> {
    fn admits(&mut self, choice: Choice, transition: &Transition) -> Admit {
        let (Choice { part, alternative }, (own, fact)) = (choice, self.claim);
        let row = self.net.row(part, alternative);
        let is_to_the_point = own != part
            || self.only.is_none_or(|only| only == alternative)
                && match fact {
                    Fact::Holds(Condition::State(state)) => transition.enters == Some(state),
                    // A step that stays in a state shows that the automaton is not stuck there.
                    Fact::Regains(it) if let Condition::State(state) = it => {
                        transition.enters.map_or(transition.needs == Some(it), |to| to == state)
                    }
                    Fact::Moves(without) => row.is_some_and(|row| {
                        (row.body || row.to != row.from)
                            && self.mirror.is_round_trip(self.net, part, [row.from, row.to])
                            && without.is_none_or(|input| row.inputs >> input & 1 == 0)
                    }),
                    _ => true,
                };
        let is_admitted = is_to_the_point
            && self.notes.pruning.allows(choice)
            && match transition.needs {
                Some(need) if matches!(fact, Fact::Regains(_)) => {
                    self.has_nearby(part, need, false)
                }
                Some(need) if !self.assumes(part) => {
                    self.ground(part, need).is_some_and(|ground| self.stands(ground))
                }
                _ => true,
            }
            && row.is_none_or(|row| row.closed == 0 || self.may_close(part, row));
        if is_admitted { Admit::Yes } else { Admit::No }
    }

    fn outcome(&mut self, step: &Step, part: PartId, guard: Guard) -> Option<u32> {
        if self.is_hopeful {
            return None;
        }
        let mut planner = std::mem::take(&mut self.notes.planner);
        let commands = planner.guard(self.net, step, part, guard);
        let outcome = match self.claim.1 {
            _ if self.depends_on_parties(commands, part) => None,
            _ if let (Kind::Table(_), Some(alternative)) =
                (self.net.kind(part), step.alternative(part)) =>
            {
                self.row_outcome(commands, Choice { part, alternative }, guard)
            }
            Fact::Recurs(_) | Fact::Regains(_) | Fact::Whole => {
                self.lasting_outcome(commands, part, guard)
            }
            _ => self.present_outcome(commands, part, guard),
        };
        self.notes.planner = planner;
        outcome
    }

    fn accept(&mut self, _: &Step) -> bool {
        !self.is_spoilt
    }

    fn candidate(&mut self, part: PartId, mut alternatives: Range<u32>, nth: u32) -> Option<u32> {
        if !matches!(self.net.kind(part), Kind::Node | Kind::Priority | Kind::Router | Kind::Route)
        {
            return alternatives.nth(nth as usize);
        }
        // The last ends of a hub are those of phantoms, and an answer that rests on one of them lasts.
        let (end, own) = (alternatives.end.checked_sub(1)?, self.net.part(part));
        let last = End { part, index: if own.inputs > 1 { end } else { own.inputs + end } };
        let phantoms =
            if matches!(self.net.kind(self.net.peer(last).part), Kind::Gate(_)) { 2 } else { 0 };
        let Some(nth) = nth.checked_sub(phantoms) else { return Some(end - nth) };
        // What stands in their way is pursued first, or all who are present would add to it.
        let Notes { blockers, facts, pass, .. } = &*self.notes;
        if phantoms > 0 && nth == 0 && blockers.iter().any(|&it| facts.get(it).pass != *pass) {
            return None;
        }
        let left = self.notes.pruning.left(part);
        ((nth as usize) < left.len()).then(|| left[(nth + self.turn) as usize % left.len()])
    }

    fn chooses_late(&self) -> bool {
        true
    }

    fn gives_up(&self) -> bool {
        self.is_spoilt
    }
}
