//! Finds the next step of a lazy region, which has too many to list.
//!
//! No step was enabled before the last change, so every enabled step holds a cell that changed. The
//! search starts from those cells, and never lists all steps of a state.

mod choice_points;

use std::ops::Range;

use fastrand::Rng;
use reo_automata::code::{CellId, Code, Coder};
use reo_automata::net::{Condition, Guard, Kind, Net, PartId, Transition};
use reo_automata::partition::RegionId;
use reo_automata::plan::Planner;
use reo_automata::search::{Admit, Choice, Search, Seed, Step, World};

use crate::layout::{Layout, Place, Program};
use crate::region::{Agenda, Course, Custodian, Next, State};
use choice_points::ChoicePoints;

/// A step that the search has found.
#[derive(Default)]
pub(crate) struct Found {
    pub(crate) program: Program,
    pub(crate) choices: Vec<Choice>,
}

/// The search and its memory, which all lazy regions of a connector share.
pub(crate) struct Lazy {
    search: Search,
    notes: Notes,
    /// One that has fired, whose memory serves the next.
    pub(crate) spare: Option<Box<Found>>,
    /// The best step so far, while preferences are weighed.
    best: Step,
    /// The parts of that step that have yet to state their preference.
    unheard: Vec<PartId>,
    /// For each part with a preference, when it last had its way.
    wins: Vec<u64>,
    /// It always starts alike, so runs can be repeated.
    random: Rng,
}

/// What searches read and leave behind, besides the state.
struct Notes {
    points: ChoicePoints,
    planner: Planner,
    coder: Coder,
    test: Program,
    /// The parts that refused a transition in this search.
    blockers: Vec<PartId>,
    /// For each part, the first alternative that it may not take for now.
    bounds: Vec<u32>,
    bounded: Vec<PartId>,
    /// For each part, the last round in which its first alternative proved to be in no step.
    hopeless: Vec<u64>,
    /// Rises whenever the state may have changed.
    round: u64,
}

/// The region that is searched.
pub(crate) struct Scope<'a> {
    pub(crate) layout: &'a Layout,
    pub(crate) region: RegionId,
    pub(crate) state: &'a mut State,
    pub(crate) custodian: Option<&'a dyn Custodian>,
}

impl Notes {
    /// The code of a guard's test, for which the region has slots.
    fn test(&mut self, scope: &mut Scope<'_>, step: &Step, part: PartId, guard: Guard) -> &Code {
        let Scope { layout, region, state, .. } = scope;
        let commands = self.planner.guard(&layout.net, step, part, guard);
        self.test.rewrite(&mut self.coder, layout, *region, commands, Some((part, guard.test)));
        state.reserve(self.test.code.slots);
        &self.test.code
    }
}

/// The world of a search for a step that is enabled now.
struct Present<'a, 'b> {
    scope: &'a mut Scope<'b>,
    notes: &'a mut Notes,
}

impl Present<'_, '_> {
    #[inline]
    fn allows(&mut self, part: PartId, transition: &Transition) -> bool {
        let Scope { layout, region, state, custodian } = self.scope;
        let (Some(need), Some(id)) = (transition.needs, layout.cell(*region, part)) else {
            return true;
        };
        let cell = state.refresh(id);
        let is_met = need.holds(cell.level as usize, cell.capacity as usize);
        if !is_met && layout.purpose(Place { region: *region, cell: id }).far.is_some() {
            state.watch(id);
        }
        is_met
            && transition.closed & !state.ended(id) == 0
            && !custodian.is_some_and(|it| takes_value(need) && it.hides(state, id))
    }
}

impl World for Present<'_, '_> {
    #[inline]
    fn admits(&mut self, choice: Choice, transition: &Transition) -> Admit {
        let (Choice { part, alternative }, layout) = (choice, self.scope.layout);
        if choice.is_needless(&layout.net, &layout.joint) {
            Admit::No
        } else if !self.allows(part, transition) {
            self.notes.blockers.push(part);
            Admit::No
        } else if alternative > 0 && self.scope.custodian.is_some_and(|it| it.bars(choice)) {
            Admit::NotNow
        } else if self.notes.bounded.is_empty() || alternative < self.notes.bounds[part.index()] {
            Admit::Yes
        } else {
            Admit::NotNow
        }
    }

    fn outcome(&mut self, step: &Step, part: PartId, guard: Guard) -> Option<u32> {
        let test = self.notes.test(self.scope, step, part, guard);
        let Scope { state, custodian, .. } = self.scope;
        let is_postponed = custodian.is_some_and(|it| it.postpones(state, test, part));
        (!is_postponed).then(|| state.test(test))
    }

    #[inline]
    fn accept(&mut self, step: &Step) -> bool {
        step.has_effect(&self.scope.layout.net)
    }

    #[inline]
    fn candidate(&mut self, part: PartId, mut alternatives: Range<u32>, nth: u32) -> Option<u32> {
        let Scope { layout, region, state, .. } = self.scope;
        if layout.net.kind(part) == Kind::Seq {
            let cell = layout.cell(*region, part).filter(|_| nth == 0)?;
            return Some(state.cells[cell.index()].level);
        }
        let Some(awake) = self.notes.points.awake(part) else {
            // If a queue always tried to read or write alone first, a branch that needs it to do both would starve.
            let is_reversed = layout.joint[part.index()]
                && Rng::with_seed(self.notes.round << 20 ^ u64::from(part.0)).bool();
            return if is_reversed {
                alternatives.nth_back(nth as usize)
            } else {
                alternatives.nth(nth as usize)
            };
        };
        let candidate = awake.get(nth as usize).copied();
        if candidate.is_none() {
            // The choice point may yet succeed, when one of its alternatives wakes.
            self.notes.blockers.push(part);
        }
        candidate
    }

    #[inline]
    fn bookmark(&self) -> u32 {
        self.notes.blockers.len() as u32
    }

    fn refuted(&mut self, part: PartId, nth: u32, bookmark: Option<u32>) -> bool {
        if nth == 0 && self.notes.bounded.is_empty() && self.notes.points.awake(part).is_none() {
            self.notes.hopeless[part.index()] = self.notes.round;
        }
        bookmark.is_some_and(|since| {
            self.notes.points.sleep(part, nth, &self.notes.blockers[since as usize..])
        })
    }
}

fn takes_value(need: Condition) -> bool {
    matches!(need, Condition::Pending | Condition::HasValue)
}

impl Found {
    /// What the custodian says of this step.
    pub(crate) fn course(&self, scope: &mut Scope<'_>, custodian: &dyn Custodian) -> Course {
        let (layout, net) = (scope.layout, &scope.layout.net);
        let takes =
            |it: &&Choice| net.transition(it.part, it.alternative).needs.is_some_and(takes_value);
        let holders = self.choices.iter().filter(takes);
        let holders = Vec::from_iter(holders.filter_map(|it| layout.cell(scope.region, it.part)));
        custodian.fetch_for_step(scope.state, &self.program.code, &holders)
    }
}

/// Whether a part in the step would prefer another alternative.
fn is_second_choice(net: &Net, step: &[Choice]) -> bool {
    step.iter().any(|it| it.is_second(net))
}

impl Lazy {
    /// Each `seed` starts the turns in another order.
    pub(crate) fn new(net: &Net, seed: u32) -> Self {
        let parts = net.part_count();
        Self {
            search: Search::new(net),
            notes: Notes {
                points: ChoicePoints::new(net, seed),
                planner: Planner::default(),
                coder: Coder::default(),
                test: Program::default(),
                blockers: Vec::new(),
                bounds: vec![u32::MAX; parts],
                bounded: Vec::new(),
                hopeless: vec![0; parts],
                round: 1,
            },
            spare: None,
            best: Step::new(net),
            unheard: Vec::new(),
            wins: vec![0; parts],
            random: Rng::with_seed(seed.into()),
        }
    }

    /// Takes in that the cell of a part has changed.
    #[inline]
    pub(crate) fn notice(&mut self, agenda: &mut Agenda, cell: CellId, part: PartId) {
        self.notes.points.wake(part);
        agenda.second_choice.clear();
        if !std::mem::replace(&mut agenda.is_seed[cell.index()], true) {
            agenda.seeds.push(cell);
        }
    }

    /// The step to fire. A second choice is given only if the caller `is_sure` that no
    /// other region has anything left to do.
    pub(crate) fn next(
        &mut self,
        scope: &mut Scope<'_>,
        agenda: &mut Agenda,
        is_sure: bool,
    ) -> Next<Box<Found>> {
        if !agenda.second_choice.is_empty() {
            self.best.assign(&agenda.second_choice);
            agenda.second_choice.clear();
        } else if !self.find_best(scope, agenda) {
            agenda.has_fired = false;
            return Next::Nothing;
        }
        let (net, choices) = (&*scope.layout.net, self.best.choices());
        if is_second_choice(net, choices) && !(is_sure && scope.state.new_watches.is_empty()) {
            agenda.second_choice.extend(choices);
            return Next::Unsure;
        }
        agenda.has_fired = true;
        agenda.charge(choices.len());
        let (mut found, Notes { points, planner, coder, .. }) =
            (self.spare.take().unwrap_or_default(), &mut self.notes);
        choices.iter().for_each(|&choice| points.fired(choice, &mut self.random));
        choices.clone_into(&mut found.choices);
        found.program.rewrite(
            coder,
            scope.layout,
            scope.region,
            planner.step(net, &self.best),
            None,
        );
        found.program.note_drops(scope.layout, scope.region, choices);
        scope.state.reserve(found.program.code.slots);
        Next::Fire(found)
    }

    /// Leaves a step in `best`, if one is enabled.
    fn find_best(&mut self, scope: &mut Scope<'_>, agenda: &mut Agenda) -> bool {
        // Right after an operation arrives, every enabled step holds its port.
        let is_cascade = agenda.has_fired || agenda.seeds.len() > 1;
        self.notes.round += 1;
        loop {
            if agenda.seeds.is_empty() {
                return false;
            }
            // A fixed order of seeds could starve a step.
            let at = self.random.usize(..agenda.seeds.len());
            if self.find(scope, scope.layout.seed(scope.region, agenda.seeds[at])) {
                break;
            }
            agenda.is_seed[agenda.seeds.swap_remove(at).index()] = false;
        }
        // The seed may have drawn in a choice point by one branch, while another has waited longer.
        let mut choices = self.search.step().choices().iter().filter(|_| is_cascade);
        if let Some(&Choice { part, .. }) = choices.find(|&&it| self.notes.points.jumps_queue(it)) {
            let is_found = self.find(scope, Seed::Part(part));
            debug_assert!(is_found, "the choice point was in an enabled step");
        }
        if is_second_choice(&scope.layout.net, self.search.step().choices()) {
            self.prefer(scope);
        } else {
            self.best.assign(self.search.step().choices());
        }
        true
    }

    /// Searches again for as long as the step that was found has a guard that was postponed.
    fn find(&mut self, scope: &mut Scope<'_>, seed: Seed) -> bool {
        let net = &*scope.layout.net;
        loop {
            self.notes.blockers.clear();
            if !self.search.find(net, &mut Present { scope, notes: &mut self.notes }, seed) {
                return false;
            }
            let (Some(custodian), step) = (scope.custodian, self.search.step()) else {
                return true;
            };
            let has_fetched = step.choices().iter().any(|&Choice { part, alternative }| {
                net.transition(part, alternative).guard.is_some_and(|guard| {
                    let test = self.notes.test(scope, step, part, guard);
                    custodian.fetch_postponed(scope.state, test, part)
                })
            });
            if !has_fetched {
                return true;
            }
        }
    }

    /// Improves on the step that was found, leaving the result in `best`.
    ///
    /// Each part with a preference gets the best alternative that those heard before it allow. The
    /// part that had its way longest ago is heard first, so in a conflict they take turns.
    fn prefer(&mut self, scope: &mut Scope<'_>) {
        let net = &*scope.layout.net;
        self.adopt(net);
        while let Some(part) = self.unheard.pop() {
            let rank = |best: &Step| best.alternative(part).expect("it is in the step");
            self.notes.bounded.push(part);
            self.notes.bounds[part.index()] = rank(&self.best);
            // Preferences that go round in a circle come back to a part. Stopping at the same place
            // each time would starve a step.
            let may_improve = rank(&self.best) > 0
                && self.notes.hopeless[part.index()] != self.notes.round
                && (self.wins[part.index()] != self.notes.round || self.random.bool());
            let is_improved = may_improve && self.find(scope, Seed::Part(part));
            if is_improved {
                self.adopt(net);
            }
            if is_improved || rank(&self.best) == 0 {
                self.wins[part.index()] = self.notes.round;
            }
            self.notes.bounds[part.index()] = rank(&self.best) + 1;
        }
        for part in self.notes.bounded.drain(..) {
            self.notes.bounds[part.index()] = u32::MAX;
        }
    }

    /// Takes the step that was just found as the best so far.
    fn adopt(&mut self, net: &Net) {
        self.best.assign(self.search.step().choices());
        // A part has no say in steps that leave it out, and is heard again if it comes back.
        let Notes { bounded, bounds, .. } = &mut self.notes;
        for part in bounded.extract_if(.., |part| self.best.alternative(*part).is_none()) {
            bounds[part.index()] = u32::MAX;
        }
        let parts = self.best.choices().iter().map(|choice| choice.part);
        self.unheard.clear();
        self.unheard.extend(parts.filter(|&part| {
            net.kind(part).has_preference() && self.notes.bounds[part.index()] == u32::MAX
        }));
        self.unheard.sort_unstable_by_key(|part| std::cmp::Reverse(self.wins[part.index()]));
    }
}
