//! The part of the product that has been composed so far, within a bound.
//!
//! It holds steps with their commands. And for a part that is in only a few steps, whatever the
//! state, it holds a *menu* of them all, so that a change of that part needs no search.

use std::collections::HashMap;
use std::ops::Range;

use reo_automata::net::{Buffer, Condition, Guard, Kind, Net, PartId, Transition};
use reo_automata::plan::{Command, Planner};
use reo_automata::search::{Admit, Choice, Search, Seed, Step, World};

use crate::engine::random::scatter;
use crate::engine::state::State;

/// The longest menu.
const MOST_STEPS: usize = 8;
/// A part's menu is attempted after so many searches from it, each time with more effort.
const ATTEMPTS: [u32; 3] = [8, 64, 512];
/// How many transitions an attempt may try for each of those searches.
const EFFORT: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct StepId(u32);

/// A step that has been composed.
pub(super) struct Known {
    choices: Box<[Choice]>,
    /// The one that failed last comes first.
    conditions: Box<[(PartId, Condition)]>,
    /// The choices of its hubs.
    pub(super) turns: Box<[Choice]>,
    pub(super) commands: Box<[Command]>,
    /// Whether it takes more than its conditions to tell that it may fire: it has a guard, or a
    /// part in it would prefer another step.
    needs_search: bool,
}

impl Known {
    #[inline]
    fn is_possible(&mut self, state: &State) -> bool {
        let fails = |&(part, condition): &(PartId, Condition)| {
            !state.slots[part.index()].satisfies(condition)
        };
        match self.conditions.iter().position(fails) {
            None => return true,
            Some(0) => {}
            Some(at) => self.conditions.swap(0, at),
        }
        false
    }
}

#[derive(Clone, Debug)]
enum Menu {
    /// With how often it has been asked for.
    NotMade(u32),
    TooLong,
    /// Where it is in `Cache::listed`.
    Steps(Range<u32>),
}

/// What a menu says of the present state.
pub(super) enum Answer {
    /// No step with the part is enabled.
    None,
    /// Just this one is.
    Only(StepId),
    Search,
}

pub(super) struct Cache {
    steps: Vec<Known>,
    by_hash: HashMap<u64, StepId>,
    menus: Vec<Menu>,
    listed: Vec<StepId>,
    /// See [`Net::joint_buffers`].
    joint: Vec<bool>,
    planner: Planner,
    /// How many choices and commands the steps have.
    size: usize,
    /// Past this size everything is evicted, and composed again as it is needed.
    budget: usize,
}

impl Cache {
    pub(super) fn new(net: &Net) -> Self {
        Self {
            steps: Vec::new(),
            by_hash: HashMap::new(),
            menus: vec![Menu::NotMade(0); net.part_count()],
            listed: Vec::new(),
            joint: net.joint_buffers(),
            planner: Planner::default(),
            size: 0,
            budget: 4096 + 32 * net.end_count(),
        }
    }

    #[inline]
    pub(super) fn get(&self, step: StepId) -> &Known {
        &self.steps[step.0 as usize]
    }

    /// Whether a part is a buffer that may have to read and write in one step.
    #[inline]
    pub(super) fn is_joint(&self, part: PartId) -> bool {
        self.joint[part.index()]
    }

    /// Whether a choice reads and writes a buffer where two steps would do as well.
    #[inline]
    pub(super) fn is_needless(&self, net: &Net, choice: Choice) -> bool {
        choice.alternative == Buffer::BOTH
            && matches!(net.kind(choice.part), Kind::Buffer(_))
            && !self.is_joint(choice.part)
    }

    /// Evicts everything if the cache is over its budget. That voids every [`StepId`].
    #[inline]
    pub(super) fn trim(&mut self) {
        if self.size > self.budget {
            self.steps.clear();
            self.by_hash.clear();
            self.listed.clear();
            self.menus
                .iter_mut()
                .filter(|menu| matches!(menu, Menu::Steps(_)))
                .for_each(|menu| *menu = Menu::NotMade(0));
            self.size = 0;
        }
    }

    /// Looks at a part's menu, which is made now if need be.
    #[inline]
    pub(super) fn consult(
        &mut self,
        net: &Net,
        state: &State,
        search: &mut Search,
        part: PartId,
    ) -> Answer {
        if let Menu::NotMade(asked) = self.menus[part.index()] {
            self.menus[part.index()] = Menu::NotMade(asked + 1);
            if ATTEMPTS.contains(&asked) {
                self.make_menu(net, search, part, asked);
            }
        }
        let Menu::Steps(Range { start, end }) = self.menus[part.index()] else {
            return Answer::Search;
        };
        let mut answer = Answer::None;
        for &id in &self.listed[start as usize..end as usize] {
            let step = &mut self.steps[id.0 as usize];
            if step.is_possible(state) {
                if step.needs_search || matches!(answer, Answer::Only(_)) {
                    return Answer::Search;
                }
                answer = Answer::Only(id);
            }
        }
        answer
    }

    #[cold]
    fn make_menu(&mut self, net: &Net, search: &mut Search, part: PartId, asked: u32) {
        self.trim();
        let mut lister = Lister { net, cache: self, steps: Vec::new(), effort: asked * EFFORT };
        search.find(net, &mut lister, Seed::Part(part));
        let Lister { steps, effort, .. } = lister;
        if effort == 0 {
            if steps.len() == MOST_STEPS || ATTEMPTS.last() == Some(&asked) {
                self.menus[part.index()] = Menu::TooLong;
            }
            return;
        }
        let start = self.listed.len() as u32;
        for choices in steps {
            let id = self.intern(net, search.recall(&choices));
            self.listed.push(id);
        }
        self.menus[part.index()] = Menu::Steps(start..self.listed.len() as u32);
    }

    /// Finds a step, or plans and adds it.
    pub(super) fn intern(&mut self, net: &Net, step: &Step) -> StepId {
        // A sum, because the order in which parts joined depends on where the search began.
        let word = |choice: &Choice| {
            scatter(u64::from(choice.part.0) << 32 | u64::from(choice.alternative))
        };
        let hash = step.choices().iter().map(word).fold(0, u64::wrapping_add);
        let is_same = |id: &StepId| {
            let known = &self.get(*id).choices;
            known.len() == step.choices().len()
                && known
                    .iter()
                    .all(|choice| step.alternative(choice.part) == Some(choice.alternative))
        };
        if let Some(id) = self.by_hash.get(&hash).copied().filter(is_same) {
            return id;
        }
        let transitions = || {
            step.choices()
                .iter()
                .map(|&choice| (choice, net.transition(choice.part, choice.alternative)))
        };
        let known = Known {
            choices: step.choices().into(),
            conditions: transitions()
                .filter_map(|(choice, transition)| Some((choice.part, transition.needs?)))
                .collect(),
            turns: step
                .choices()
                .iter()
                .copied()
                .filter(|choice| super::hubs::is_hub(net, choice.part))
                .collect(),
            commands: self.planner.step(net, step).into(),
            needs_search: transitions().any(|(choice, transition)| {
                transition.guard.is_some()
                    || transition.closed != 0
                    || super::is_second_best(net, choice)
            }),
        };
        self.size += known.choices.len() + known.commands.len();
        self.steps.push(known);
        let id = StepId(self.steps.len() as u32 - 1);
        self.by_hash.insert(hash, id);
        id
    }
}

/// The world in which every state is possible, to list the steps of one part.
struct Lister<'a> {
    net: &'a Net,
    cache: &'a Cache,
    steps: Vec<Vec<Choice>>,
    effort: u32,
}

impl World for Lister<'_> {
    fn admits(&mut self, choice: Choice, _: &Transition) -> Admit {
        self.effort = self.effort.saturating_sub(1);
        if self.effort == 0 || self.cache.is_needless(self.net, choice) {
            Admit::No
        } else {
            Admit::Yes
        }
    }

    fn outcome(&mut self, _: &Step, _: PartId, _: Guard) -> Option<u32> {
        None
    }

    fn accept(&mut self, step: &Step) -> bool {
        if self.steps.len() == MOST_STEPS {
            self.effort = 0;
        } else if step.has_effect(self.net) {
            self.steps.push(step.choices().to_vec());
        }
        false
    }

    fn candidate(&mut self, _: PartId, mut alternatives: Range<u32>, nth: u32) -> Option<u32> {
        alternatives.nth(nth as usize).filter(|_| self.effort > 0)
    }

    fn gives_up(&self) -> bool {
        self.effort == 0
    }
}
