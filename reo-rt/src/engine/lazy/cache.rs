//! The part of the product that has been composed so far, within a bound.
//!
//! It holds steps with their commands. And for a part that is in only a few steps, whatever the
//! state, it holds a *menu* of them all, so that a change of that part needs no search.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::ops::Range;

use reo_automata::net::{Buffer, Condition, Guard, Kind, Net, PartId, Transition};
use reo_automata::plan::{Command, Planner};
use reo_automata::search::{Admit, Choice, Search, Seed, Step, World};

use super::arena::{Arena, Span};
use super::hubs::{Hubs, is_hub};
use super::needs::{Need, are_met};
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
struct Known {
    choices: Span,
    /// The choices of its hubs.
    turns: Span,
    commands: Span,
    needs: Span,
    last_failed: u32,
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
    Steps(Span),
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
    listed: Arena<StepId>,
    choices: Arena<Choice>,
    commands: Arena<Command>,
    needs: Arena<Need>,
    /// See [`Net::joint_buffers`].
    joint: Vec<bool>,
    planner: Planner,
    /// Past so many choices and commands everything is evicted, and composed again as it is needed.
    budget: usize,
}

impl Cache {
    pub(super) fn new(net: &Net) -> Self {
        Self {
            steps: Vec::new(),
            by_hash: HashMap::new(),
            menus: vec![Menu::FRESH; net.part_count()],
            listed: Arena::EMPTY,
            choices: Arena::EMPTY,
            commands: Arena::EMPTY,
            needs: Arena::EMPTY,
            joint: net.joint_buffers(),
            planner: Planner::default(),
            budget: 4096 + 32 * net.end_count(),
        }
    }

    /// The choices of a step's hubs.
    #[inline]
    pub(super) fn turns(&self, step: StepId) -> &[Choice] {
        &self.choices[self.steps[step.0 as usize].turns]
    }

    #[inline]
    pub(super) fn commands(&self, step: StepId) -> &[Command] {
        &self.commands[self.steps[step.0 as usize].commands]
    }

    #[inline]
    fn is_full(&self) -> bool {
        self.choices.len() + self.commands.len() > self.budget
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
        if self.is_full() {
            self.steps.clear();
            self.by_hash.clear();
            self.listed.clear();
            self.choices.clear();
            self.commands.clear();
            self.needs.clear();
            self.menus
                .iter_mut()
                .filter(|menu| matches!(menu, Menu::Steps(_)))
                .for_each(|menu| *menu = Menu::FRESH);
        }
    }

    /// Looks at a part's menu.
    #[inline(always)]
    pub(super) fn consult(&mut self, slots: &[Slot], hubs: &Hubs, part: PartId) -> Answer {
        let Menu::Steps(menu) = self.menus[part.index()] else {
            return Answer::Search;
        };
        let mut answer = Answer::None;
        for &id in &self.listed[menu] {
            let step = &mut self.steps[id.0 as usize];
            if !are_met(&self.needs[step.needs], &mut step.last_failed, slots) {
                continue;
            }
            answer = match answer {
                _ if step.needs_search => return Answer::Search,
                Answer::Only(other) | Answer::Next(other) => {
                    match hubs.order(self.turns(id), self.turns(other)) {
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
        let is_full = self.is_full();
        if let Menu::NotMade { spent, price } = &mut self.menus[part.index()] {
            *spent = spent.saturating_add(OVERHEAD).saturating_add(tried);
            if spent > price && !is_full {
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
        let ids: Vec<_> =
            steps.iter().map(|choices| self.intern(net, search.recall(choices))).collect();
        self.menus[part.index()] = Menu::Steps(self.listed.add(ids));
    }

    /// Finds a step, or plans and adds it.
    pub(super) fn intern(&mut self, net: &Net, step: &Step) -> StepId {
        // A sum, because the order in which parts joined depends on where the search began.
        let word = |choice: &Choice| {
            scatter(u64::from(choice.part.0) << 32 | u64::from(choice.alternative))
        };
        let hash = step.choices().iter().map(word).fold(0, u64::wrapping_add);
        let is_same = |id: &StepId| {
            let known = &self.choices[self.steps[id.0 as usize].choices];
            known.len() == step.choices().len()
                && known
                    .iter()
                    .all(|choice| step.alternative(choice.part) == Some(choice.alternative))
        };
        if let Some(id) = self.by_hash.get(&hash).copied().filter(is_same) {
            return id;
        }
        let choices = || step.choices().iter().copied();
        let transitions =
            || choices().map(|choice| (choice, net.transition(choice.part, choice.alternative)));
        let needs = |of_ports: bool| {
            let all = transitions()
                .filter_map(|(choice, transition)| Some((choice.part, transition.needs?)));
            all.filter(move |&(_, need)| (need == Condition::Pending) == of_ports)
                .map(|(part, need)| Need::new(part, need))
        };
        let known = Known {
            choices: self.choices.add(choices()),
            turns: self.choices.add(choices().filter(|choice| is_hub(net, choice.part))),
            commands: self.commands.add(self.planner.step(net, step).iter().copied()),
            // Ports come first, as the likeliest to fail.
            needs: self.needs.add(needs(true).chain(needs(false))),
            last_failed: 0,
            needs_search: transitions().any(|(choice, transition)| {
                transition.guard.is_some()
                    || transition.closed != 0
                    || super::is_second_best(net, choice)
            }),
        };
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
