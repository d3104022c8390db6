//! Composes at run time, one step at a time.
//!
//! No step was enabled before the last change, so every enabled step holds a part that changed. The
//! search starts from those parts, and never lists all steps of a state.

mod arena;
mod cache;
mod hubs;
mod menus;
mod needs;
mod patches;

use std::ops::Range;

use reo_automata::net::{Guard, Kind, Net, PartId, Transition};
use reo_automata::plan::Planner;
use reo_automata::scatter;
use reo_automata::search::{Admit, Choice, Search, Seed, Step, World};

use super::Interlude;
#[cfg(feature = "remote")]
use super::away::{self, Course};
use super::random::Random;
use super::registers::Registers;
use super::state::State;
use cache::StepId;
use hubs::Hubs;
use menus::{Answer, Menus};
pub use patches::{Patches, Routine};

pub(crate) struct Lazy {
    search: Search,
    notes: Notes,
    /// Every enabled step holds one of these parts.
    seeds: Vec<PartId>,
    is_seed: Vec<bool>,
    /// The best step so far, while preferences are weighed.
    best: Step,
    /// The parts of that step that have yet to state their preference.
    unheard: Vec<PartId>,
    /// For each part with a preference, when it last had its way.
    wins: Vec<u64>,
    has_preferences: bool,
    /// Whether there may be enabled steps without the seed that is being tried.
    is_cascade: bool,
    random: Random,
}

/// What searches read and leave behind, besides the state.
struct Notes {
    hubs: Hubs,
    menus: Menus,
    planner: Planner,
    registers: Registers,
    /// The parts that refused a transition in this search.
    blockers: Vec<PartId>,
    /// For each part, the first alternative that it may not take for now.
    bounds: Vec<u32>,
    bounded: Vec<PartId>,
    /// For each part, the last round in which its first alternative proved to be in no step.
    hopeless: Vec<u64>,
    /// Rises whenever the state may have changed.
    round: u64,
    /// How many transitions the searches for this step have tried.
    tried: u32,
}

/// The world of a search for a step that is enabled now.
struct Present<'a> {
    net: &'a Net,
    state: &'a mut State,
    notes: &'a mut Notes,
}

impl World for Present<'_> {
    #[inline]
    fn admits(&mut self, choice: Choice, transition: &Transition) -> Admit {
        let Choice { part, alternative } = choice;
        self.notes.tried = self.notes.tried.saturating_add(1);
        if choice.is_needless(self.net, &self.notes.menus.joint) {
            return Admit::No;
        }
        let is_possible =
            transition.needs.is_none_or(|need| self.state.slots[part.index()].satisfies(need))
                && (transition.closed == 0 || self.state.has_ended(part.0, transition.closed));
        if !is_possible {
            self.notes.blockers.push(part);
            Admit::No
        } else if self.notes.bounded.is_empty() || alternative < self.notes.bounds[part.index()] {
            Admit::Yes
        } else {
            Admit::NotNow
        }
    }

    fn outcome(&mut self, step: &Step, part: PartId, guard: Guard) -> Option<u32> {
        let commands = self.notes.planner.guard(self.net, step, part, guard);
        #[cfg(feature = "remote")]
        if away::postpones(self.state, commands, part) {
            return None;
        }
        Some(self.notes.registers.test(self.state, commands, part, guard.test, None))
    }

    #[inline]
    fn accept(&mut self, step: &Step) -> bool {
        step.has_effect(self.net)
    }

    #[inline]
    fn candidate(&mut self, part: PartId, mut alternatives: Range<u32>, nth: u32) -> Option<u32> {
        if self.net.kind(part) == Kind::Seq {
            return (nth == 0).then_some(self.state.slots[part.index()].level);
        }
        let Some(awake) = self.notes.hubs.awake(part) else {
            // If a queue always tried to read or write alone first, a branch that needs it to do both would starve.
            let is_reversed = self.notes.menus.joint[part.index()]
                && scatter(self.notes.round << 20 ^ u64::from(part.0)) & 1 == 1;
            return if is_reversed {
                alternatives.nth_back(nth as usize)
            } else {
                alternatives.nth(nth as usize)
            };
        };
        let candidate = awake.get(nth as usize).copied();
        if candidate.is_none() {
            // The hub may yet succeed, when one of its alternatives wakes.
            self.notes.blockers.push(part);
        }
        candidate
    }

    #[inline]
    fn bookmark(&self) -> u32 {
        self.notes.blockers.len() as u32
    }

    fn refuted(&mut self, part: PartId, nth: u32, bookmark: Option<u32>) -> bool {
        if nth == 0 && self.notes.bounded.is_empty() && self.notes.hubs.awake(part).is_none() {
            self.notes.hopeless[part.index()] = self.notes.round;
        }
        bookmark.is_some_and(|since| {
            self.notes.hubs.sleep(part, nth, &self.notes.blockers[since as usize..])
        })
    }
}

/// Whether a part would prefer another alternative.
fn is_second_best(net: &Net, choice: Choice) -> bool {
    choice.alternative > 0 && net.kind(choice.part).has_preference()
}

impl Lazy {
    pub(crate) fn new(net: &Net, patches: &'static Patches) -> Self {
        let parts = net.part_count();
        Self {
            search: Search::new(net),
            notes: Notes {
                hubs: Hubs::new(net),
                menus: Menus::new(net, patches),
                planner: Planner::default(),
                registers: Registers::default(),
                blockers: Vec::new(),
                bounds: vec![u32::MAX; parts],
                bounded: Vec::new(),
                hopeless: vec![0; parts],
                round: 1,
                tried: 0,
            },
            seeds: Vec::new(),
            is_seed: vec![false; parts],
            best: Step::new(net),
            unheard: Vec::new(),
            wins: vec![0; parts],
            has_preferences: net.parts().any(|part| net.kind(part).has_preference()),
            is_cascade: false,
            random: Random::new(),
        }
    }

    /// Fires steps until none is enabled.
    #[inline(never)]
    pub(crate) fn run(&mut self, net: &Net, state: &mut State, mut interlude: Interlude<'_>) {
        let mut has_fired = false;
        while let Some(id) = self.next_step(net, state, has_fired) {
            has_fired = true;
            #[cfg(feature = "remote")]
            if state.values.tags.is_hosted() {
                match away::fetch_for_step(state, self.notes.menus.cache.commands(id)) {
                    Course::Fire => {}
                    Course::Skip => continue,
                    Course::Stop => return,
                }
            }
            for &choice in self.notes.menus.cache.turns(id) {
                self.notes.hubs.fired(choice, &mut self.random);
            }
            self.notes.menus.cache.fire(id, state, &mut self.notes.registers);
            if let Some(interlude) = &mut interlude {
                interlude(state);
            }
        }
    }

    /// Takes in the parts that changed. Mostly their menus leave no step or one, and none becomes a seed.
    #[inline]
    fn next_step(&mut self, net: &Net, state: &mut State, has_fired: bool) -> Option<StepId> {
        let mut sole = None;
        while let Some(part) = state.next_dirty() {
            self.notes.hubs.wake(part);
            match self.notes.menus.consult(net, state, &self.notes.hubs, part) {
                Answer::None => {}
                Answer::Only(id) if sole.is_none_or(|(_, other)| other == id) => {
                    sole = Some((part, id))
                }
                _ => self.sow(part),
            }
        }
        if self.seeds.is_empty() {
            // If it can fire again, that is because of a part which it changes.
            return sole.map(|(_, id)| id);
        }
        sole.into_iter().for_each(|(part, _)| self.sow(part));
        self.is_cascade = has_fired || self.seeds.len() > 1;
        self.step_of_seeds(net, state)
    }

    #[inline]
    fn sow(&mut self, part: PartId) {
        if !std::mem::replace(&mut self.is_seed[part.index()], true) {
            self.seeds.push(part);
        }
    }

    #[inline(never)]
    fn step_of_seeds(&mut self, net: &Net, state: &mut State) -> Option<StepId> {
        self.notes.round += 1;
        self.notes.menus.trim();
        loop {
            // A fixed order of seeds could starve a step.
            let at = match self.seeds.len() {
                0 => return None,
                1 => 0,
                len => self.random.below(len as u32) as usize,
            };
            if let Some(id) = self.step_with(net, state, self.seeds[at]) {
                return Some(id);
            }
            self.is_seed[self.seeds.swap_remove(at).index()] = false;
        }
    }

    /// The step to fire, if one with this part is enabled. It may be another that has more right to.
    #[inline]
    fn step_with(&mut self, net: &Net, state: &mut State, seed: PartId) -> Option<StepId> {
        match self.notes.menus.consult(net, state, &self.notes.hubs, seed) {
            Answer::None => None,
            Answer::Only(id) | Answer::Next(id) => {
                match self.jumped_hub(self.notes.menus.cache.turns(id)) {
                    Some(hub) => self.step_of_hub(net, state, hub),
                    None => Some(id),
                }
            }
            Answer::Search => self.search_from(net, state, seed),
        }
    }

    #[inline]
    fn step_of_hub(&mut self, net: &Net, state: &mut State, hub: PartId) -> Option<StepId> {
        match self.notes.menus.consult(net, state, &self.notes.hubs, hub) {
            Answer::Only(id) | Answer::Next(id) => Some(id),
            _ => self.search_from(net, state, hub),
        }
    }

    /// A hub that the seed drew in by one branch, while another that has waited longer may be as ready.
    /// Right after an operation arrives that cannot be, since every enabled step holds its port.
    #[inline]
    fn jumped_hub(&self, choices: &[Choice]) -> Option<PartId> {
        let mut choices = choices.iter().filter(|_| self.is_cascade);
        choices.find(|&&choice| self.notes.hubs.jumps_queue(choice)).map(|choice| choice.part)
    }

    #[inline(never)]
    fn search_from(&mut self, net: &Net, state: &mut State, seed: PartId) -> Option<StepId> {
        self.notes.tried = 0;
        let id = self.best_step(net, state, seed);
        self.notes.menus.charge(net, &mut self.search, seed, self.notes.tried);
        id
    }

    #[inline]
    fn best_step(&mut self, net: &Net, state: &mut State, seed: PartId) -> Option<StepId> {
        if !self.find(net, state, seed) {
            return None;
        }
        if let Some(hub) = self.jumped_hub(self.search.step().choices()).filter(|&hub| hub != seed)
        {
            let is_found = self.find(net, state, hub);
            debug_assert!(is_found, "the hub was in an enabled step");
        }
        let step = if self.has_preferences
            && self.search.step().choices().iter().any(|&choice| is_second_best(net, choice))
        {
            self.prefer(net, state);
            &self.best
        } else {
            self.search.step()
        };
        Some(self.notes.menus.cache.intern(net, step))
    }

    #[inline]
    fn find(&mut self, net: &Net, state: &mut State, seed: PartId) -> bool {
        self.notes.blockers.clear();
        let world = &mut Present { net, state, notes: &mut self.notes };
        let is_found = self.search.find(net, world, Seed::Part(seed));
        #[cfg(feature = "remote")]
        if is_found && state.values.tags.is_hosted() {
            return self.confirm(net, state, seed);
        }
        is_found
    }

    /// Searches again for as long as the step that was found has a postponed guard.
    #[cfg(feature = "remote")]
    #[inline(never)]
    fn confirm(&mut self, net: &Net, state: &mut State, seed: PartId) -> bool {
        while away::fetch_for_guard(net, state, self.search.step(), &mut self.notes.planner) {
            self.notes.blockers.clear();
            let world = &mut Present { net, state, notes: &mut self.notes };
            if !self.search.find(net, world, Seed::Part(seed)) {
                return false;
            }
        }
        true
    }

    /// Improves on the step that was found, leaving the result in `best`.
    ///
    /// Each part with a preference gets the best alternative that those heard before it allow. The
    /// part that had its way longest ago is heard first, so in a conflict they take turns.
    fn prefer(&mut self, net: &Net, state: &mut State) {
        self.adopt(net);
        while let Some(part) = self.unheard.pop() {
            let rank = |best: &Step| best.alternative(part).expect("it is in the step");
            self.notes.bounded.push(part);
            self.notes.bounds[part.index()] = rank(&self.best);
            // Preferences that go round in a circle come back to a part. Stopping at the same place
            // each time would starve a step.
            let may_improve = rank(&self.best) > 0
                && self.notes.hopeless[part.index()] != self.notes.round
                && (self.wins[part.index()] != self.notes.round || self.random.below(2) == 0);
            let is_improved = may_improve && self.find(net, state, part);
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
