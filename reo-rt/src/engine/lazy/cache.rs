//! The part of the product that has been composed so far, within a bound.
//!
//! It holds steps with their commands. And for a part that is in only a few steps, whatever the
//! state, it holds a *menu* of them all, so that a change of that part needs no search.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::ops::Range;

use reo_automata::net::{Buffer, Guard, Kind, Net, PartId, Transition};
use reo_automata::plan::{Command, Planner};
use reo_automata::search::{Admit, Choice, Search, Seed, Step, World};

use super::hubs::{Hubs, is_hub};
use super::needs::Needs;
use crate::engine::random::scatter;
use crate::engine::state::Slot;

/// The longest menu.
const MOST_STEPS: usize = 8;
/// A part's menu is first attempted once searches from it have cost so much, in transitions tried.
const FIRST_PRICE: u32 = 96;
/// What a search costs besides its transitions.
const OVERHEAD: u32 = 8;
/// An attempt may cost so many times its price, and the next one has that price.
const GROWTH: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct StepId(u32);

/// A step that has been composed.
pub(super) struct Known {
    choices: Box<[Choice]>,
    needs: Needs,
    /// The choices of its hubs.
    pub(super) turns: Box<[Choice]>,
    pub(super) commands: Box<[Command]>,
    /// Whether it takes more than its conditions to tell that it may fire: it has a guard, or a
    /// part in it would prefer another step.
    needs_search: bool,
}

#[derive(Clone, Debug)]
enum Menu {
    /// It is attempted once searches from the part have cost `price`.
    NotMade {
        spent: u32,
        price: u32,
    },
    TooLong,
    /// Where it is in `Cache::listed`.
    Steps(Range<u32>),
}

impl Menu {
    const FRESH: Self = Self::NotMade { spent: 0, price: FIRST_PRICE };
}

/// What a menu says of the present state.
pub(super) enum Answer {
    /// No step with the part is enabled.
    None,
    /// Just this one is.
    Only(StepId),
    /// Several are, which differ in the choice of one hub. This is the one whose turn it is.
    Next(StepId),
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
            menus: vec![Menu::FRESH; net.part_count()],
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
                .for_each(|menu| *menu = Menu::FRESH);
            self.size = 0;
        }
    }

    /// Looks at a part's menu.
    #[inline(always)]
    pub(super) fn consult(&mut self, slots: &[Slot], hubs: &Hubs, part: PartId) -> Answer {
        let Menu::Steps(Range { start, end }) = self.menus[part.index()] else {
            return Answer::Search;
        };
        let mut answer = Answer::None;
        for &id in &self.listed[start as usize..end as usize] {
            let step = &mut self.steps[id.0 as usize];
            if !step.needs.are_met(slots) {
                continue;
            }
            answer = match answer {
                _ if step.needs_search => return Answer::Search,
                Answer::Only(other) | Answer::Next(other) => {
                    match hubs.order(&self.get(id).turns, &self.get(other).turns) {
                        Ordering::Less => Answer::Next(id),
                        Ordering::Greater => Answer::Next(other),
                        Ordering::Equal => return Answer::Search,
                    }
                }
                _ => Answer::Only(id),
            };
        }
        answer
    }

    /// Notes that a search from a part tried so many transitions, and tries to make the part's menu if
    /// that is now worth it. So attempts never cost more than a fixed multiple of the searches.
    #[inline]
    pub(super) fn charge(&mut self, net: &Net, search: &mut Search, part: PartId, tried: u32) {
        if let Menu::NotMade { spent, price } = &mut self.menus[part.index()] {
            *spent = spent.saturating_add(OVERHEAD).saturating_add(tried);
            if spent > price && self.size <= self.budget {
                *price = price.saturating_mul(GROWTH);
                let effort = *price;
                self.make_menu(net, search, part, effort);
            }
        }
    }

    #[cold]
    fn make_menu(&mut self, net: &Net, search: &mut Search, part: PartId, effort: u32) {
        let mut lister = Lister { net, cache: self, steps: Vec::new(), effort };
        search.find(net, &mut lister, Seed::Part(part));
        let Lister { steps, effort, .. } = lister;
        if effort == 0 {
            if steps.len() == MOST_STEPS {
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
            needs: Needs::new(
                transitions()
                    .filter_map(|(choice, transition)| Some((choice.part, transition.needs?))),
            ),
            turns: step
                .choices()
                .iter()
                .copied()
                .filter(|choice| is_hub(net, choice.part))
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
