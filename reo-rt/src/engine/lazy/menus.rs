//! For a part that is in only a few steps, whatever the state, a *menu* of them all. Then a change of
//! that part needs no search.
//!
//! The menu comes from the macro, if that has composed the part's patch. Any other is made here, once
//! the part has proved to be in use.

use std::cmp::Ordering;
use std::ops::Range;

use reo_automata::net::{Guard, Net, PartId, Transition};
use reo_automata::patch::{MOST_STEPS, Patch};
use reo_automata::search::{Admit, Choice, Search, Seed, Step, World};

use super::arena::{Arena, Span};
use super::cache::{Cache, StepId};
use super::hubs::Hubs;
use super::patches::Patches;
use crate::engine::state::State;

/// A part's menu is first attempted once searches from it have cost so much, in transitions tried.
const FIRST_PRICE: u32 = 96;
/// What a search costs besides its transitions.
const OVERHEAD: u32 = 8;
/// An attempt may cost so many times its price, and the next one has that price.
const GROWTH: u32 = 8;

#[derive(Clone, Copy, Debug)]
enum Menu {
    /// The macro may have made it.
    NotSought,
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

pub(super) struct Menus {
    /// Holds the steps that the menus name, and others.
    pub(super) cache: Cache,
    /// See [`Net::joint_buffers`].
    pub(super) joint: Vec<bool>,
    menus: Vec<Menu>,
    listed: Arena<StepId>,
    patches: &'static Patches,
    patch: Patch,
    /// A step of a patch, while it is added.
    placed: Vec<Choice>,
}

impl Menus {
    pub(super) fn new(net: &Net, patches: &'static Patches) -> Self {
        Self {
            cache: Cache::new(net),
            joint: net.joint_buffers(),
            menus: vec![Menu::NotSought; net.part_count()],
            listed: Arena::EMPTY,
            patches,
            patch: Patch::default(),
            placed: Vec::new(),
        }
    }

    /// Evicts all steps and menus if the cache is over its budget. That voids every [`StepId`].
    #[inline]
    pub(super) fn trim(&mut self) {
        if self.cache.is_full() {
            self.cache.clear();
            self.listed.clear();
            let made = self.menus.iter_mut().filter(|menu| matches!(menu, Menu::Steps(_)));
            made.for_each(|menu| *menu = Menu::NotSought);
        }
    }

    /// Looks at a part's menu.
    #[inline(always)]
    pub(super) fn consult(
        &mut self,
        net: &Net,
        state: &mut State,
        hubs: &Hubs,
        part: PartId,
    ) -> Answer {
        let menu = match self.menus[part.index()] {
            Menu::Steps(menu) => menu,
            Menu::NotSought => return self.consult_first(net, state, hubs, part),
            _ => return Answer::Search,
        };
        // A call within this loop would slow it down for all steps.
        let plain =
            self.choose(menu, state, hubs, |cache, _, id| cache.is_plain(id).then_some(true));
        plain.unwrap_or_else(|| self.consult_guards(menu, state, hubs))
    }

    #[inline(never)]
    fn consult_guards(&mut self, menu: Span, state: &mut State, hubs: &Hubs) -> Answer {
        let answer = self.choose(menu, state, hubs, |cache, state, id| cache.passes(id, state));
        answer.unwrap_or(Answer::Search)
    }

    /// Gives `None` as soon as `passes` does for a step that is possible.
    #[inline(always)]
    fn choose(
        &mut self,
        menu: Span,
        state: &mut State,
        hubs: &Hubs,
        passes: impl Fn(&Cache, &mut State, StepId) -> Option<bool>,
    ) -> Option<Answer> {
        let (cache, mut answer) = (&mut self.cache, Answer::None);
        for &id in &self.listed[menu] {
            if !cache.is_possible(id, &state.slots) || !passes(cache, state, id)? {
                continue;
            }
            answer = match answer {
                Answer::Only(other) | Answer::Next(other) => {
                    match hubs.order(cache.turns(id), cache.turns(other)) {
                        Ordering::Less => Answer::Next(id),
                        Ordering::Greater => Answer::Next(other),
                        Ordering::Equal => return Some(Answer::Search),
                    }
                }
                _ => Answer::Only(id),
            };
        }
        Some(answer)
    }

    #[cold]
    fn consult_first(&mut self, net: &Net, state: &mut State, hubs: &Hubs, part: PartId) -> Answer {
        if self.cache.is_full() {
            return Answer::Search;
        }
        let menu = self.take_from_macro(net, part);
        self.menus[part.index()] = menu.map_or(Menu::FRESH, Menu::Steps);
        menu.map_or(Answer::Search, |menu| self.consult_guards(menu, state, hubs))
    }

    fn take_from_macro(&mut self, net: &Net, part: PartId) -> Option<Span> {
        let Self { cache, patches, patch, placed, .. } = self;
        if patches.menus.is_empty() {
            return None;
        }
        let menu = patches.menu(patch.survey(net, &self.joint, part)?)?;
        Some(self.listed.add(menu.iter().map(|&(routine, places)| {
            placed.clear();
            placed.extend(places.iter().map(|&place| patch.choices()[usize::from(place)]));
            cache.adopt(net, placed, &patches.routines[routine])
        })))
    }

    /// Notes that a search from a part tried so many transitions, and tries to make the part's menu if
    /// that is now worth it. So attempts never cost more than a fixed multiple of the searches.
    #[inline]
    pub(super) fn charge(&mut self, net: &Net, search: &mut Search, part: PartId, tried: u32) {
        if let Menu::NotMade { spent, price } = &mut self.menus[part.index()] {
            *spent = spent.saturating_add(OVERHEAD).saturating_add(tried);
            if spent > price && !self.cache.is_full() {
                *price = price.saturating_mul(GROWTH);
                let effort = *price;
                self.make(net, search, part, effort);
            }
        }
    }

    #[cold]
    fn make(&mut self, net: &Net, search: &mut Search, part: PartId, effort: u32) {
        let mut lister = Lister { net, joint: &self.joint, steps: Vec::new(), effort };
        search.find(net, &mut lister, Seed::Part(part));
        let Lister { steps, effort, .. } = lister;
        if effort == 0 {
            if steps.len() == MOST_STEPS {
                self.menus[part.index()] = Menu::TooLong;
            }
            return;
        }
        let ids = steps.iter().map(|choices| self.cache.intern(net, search.recall(choices)));
        self.menus[part.index()] = Menu::Steps(self.listed.add(ids));
    }
}

/// The world in which every state is possible, to list the steps of one part.
struct Lister<'a> {
    net: &'a Net,
    joint: &'a [bool],
    steps: Vec<Vec<Choice>>,
    effort: u32,
}

impl World for Lister<'_> {
    fn admits(&mut self, choice: Choice, _: &Transition) -> Admit {
        self.effort = self.effort.saturating_sub(1);
        if self.effort == 0 || choice.is_needless(self.net, self.joint) {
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
