//! Finds the least that must change for a port to fire.
//!
//! The search runs in a world that grants wishes: a transition that the state rules out is let
//! through, and what it lacks is noted. A connector can have 2^64 steps, so they are not listed.
//! One is found and its wishes are struck out one by one while a step remains. Other ways come
//! from forbidding one wish of each known way, breadth first.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use reo_automata::net::{Condition, Gate, Guard, Kind, Net, PartId, Transition};
use reo_automata::party::{Crossing, Seat};
use reo_automata::search::{Admit, Choice, Search, Seed, Step, World};
use reo_automata::shape::PartyId;

use crate::layout::Layout;
use crate::region::{Reading, Tenancy};

/// More alternatives would not help a reader.
const MAX_WAYS: usize = 8;
/// How many transitions may be tried, besides a few for each end of the net.
const BUDGET: usize = 200_000;
const BUDGET_PER_END: usize = 16;

/// What a transition lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lack {
    Operation,
    Value,
    Room,
    State,
    ClosedInputs,
    /// One more of this kind.
    Party(PartyId),
    /// So much more of it.
    Time(Duration),
    /// This outcome of this test. Users' code is not run to find out, so it always counts.
    Outcome(u32, u32),
}

/// For each timed row of an automaton's present state, how long it still has to wait; `None` if for ever.
pub(super) type Waits = BTreeMap<Choice, Option<Duration>>;

pub(super) type Wish = (PartId, Lack);
/// Wishes that together enable a step.
pub(super) type Way = BTreeSet<Wish>;

/// The ways for `port` to fire, the shortest first, and whether those are all.
pub(super) fn ways(
    layout: &Layout,
    readings: &[Reading],
    waits: &Waits,
    port: PartId,
) -> (Vec<Way>, bool) {
    let (net, entrances) = (&*layout.net, &entrances(layout, readings));
    let budget = BUDGET + BUDGET_PER_END * net.end_count();
    let mut seeker =
        Seeker { net, readings, waits, entrances, port, search: Search::new(net), budget };
    let mut ways: Vec<Way> = Vec::new();
    let mut bans = VecDeque::from([Way::new()]);
    let mut seen = BTreeSet::new();
    let mut is_complete = true;
    while let Some(banned) = bans.pop_front() {
        let known = ways.iter().position(|way| way.is_disjoint(&banned));
        if known.is_none() {
            let found = seeker.find(&|wish| !banned.contains(wish));
            if seeker.budget == 0 || found.is_some() && ways.len() == MAX_WAYS {
                is_complete = false;
                break;
            }
            let Some(way) = found else { continue };
            ways.push(seeker.minimise(way));
        }
        let way = &ways[known.unwrap_or(ways.len() - 1)];
        seeker.budget = seeker.budget.saturating_sub(way.len() * (1 + banned.len()));
        if seeker.budget == 0 {
            is_complete = false;
            break;
        }
        let stricter = way.iter().map(|wish| banned.iter().chain([wish]).copied().collect::<Way>());
        bans.extend(stricter.filter(|banned| seen.insert(banned.clone())));
    }
    ways.sort_by(|first, second| (first.len(), first).cmp(&(second.len(), second)));
    (ways, is_complete)
}

/// The gates at which a step may count on a party that has yet to join, each with its kind.
type Entrances = BTreeMap<PartId, PartyId>;

/// They are those of the last vacant seat of each kind, and the stand-ins of musters that this would wake.
fn entrances(layout: &Layout, readings: &[Reading]) -> Entrances {
    let is_vacant = |seat: &&Seat| {
        seat.crossings.iter().any(|it| readings[it.gate.index()].tenancy == Tenancy::Vacant)
    };
    let seats: BTreeMap<_, _> =
        layout.seating.seats.iter().filter(is_vacant).map(|it| (it.party, it)).collect();
    let gate = |it: &Crossing| it.fan.map_or(it.gate, |fan| layout.seating.fans[fan].stand_in);
    seats
        .into_iter()
        .flat_map(|(party, seat)| seat.crossings.iter().map(move |it| (gate(it), party)))
        .collect()
}

struct Seeker<'a> {
    net: &'a Net,
    readings: &'a [Reading],
    waits: &'a Waits,
    entrances: &'a Entrances,
    port: PartId,
    search: Search,
    budget: usize,
}

impl Seeker<'_> {
    /// The wishes of some step that has only wishes which are granted.
    fn find(&mut self, grants: &dyn Fn(&Wish) -> bool) -> Option<Way> {
        let Self { net, readings, waits, entrances, port, budget, .. } = *self;
        let mut world = Wishful { net, readings, waits, entrances, port, grants, budget };
        let is_found = self.search.find(net, &mut world, Seed::Part(port));
        self.budget = world.budget;
        is_found.then(|| {
            let wishes = self.search.step().choices().iter().flat_map(|choice| {
                world.wishes(*choice, &net.transition(choice.part, choice.alternative))
            });
            wishes.collect()
        })
    }

    fn minimise(&mut self, mut way: Way) -> Way {
        // A step that needs no wish at all is common, and would take many rounds to reach.
        if self.find(&|_| false).is_some() {
            return Way::new();
        }
        for doubted in way.clone() {
            if self.budget > 0
                && way.contains(&doubted)
                && let Some(shorter) = self.find(&|wish| *wish != doubted && way.contains(wish))
            {
                way = shorter;
            }
        }
        way
    }
}

struct Wishful<'a> {
    net: &'a Net,
    readings: &'a [Reading],
    waits: &'a Waits,
    entrances: &'a Entrances,
    /// It is taken to have an operation.
    port: PartId,
    grants: &'a dyn Fn(&Wish) -> bool,
    budget: usize,
}

impl Wishful<'_> {
    fn wishes(
        &self,
        choice @ Choice { part, .. }: Choice,
        transition: &Transition,
    ) -> impl Iterator<Item = Wish> + use<> {
        let Reading { level, capacity, ended, .. } = self.readings[part.index()];
        let is_unmet =
            |need: &Condition| part != self.port && !need.holds(level as usize, capacity as usize);
        let need = transition.needs.filter(is_unmet).map(|need| match need {
            Condition::Pending => Lack::Operation,
            Condition::HasValue => Lack::Value,
            Condition::HasRoom => Lack::Room,
            Condition::State(_) => {
                self.entrances.get(&part).map_or(Lack::State, |&it| Lack::Party(it))
            }
        });
        let closing = (transition.closed & !ended != 0).then_some(Lack::ClosedInputs);
        let own = self.waits.get(&choice).copied().flatten().filter(|wait| !wait.is_zero());
        // A step that needs no port may lead to the state that it lacks.
        let others = self
            .waits
            .range(Choice { part, alternative: 0 }..=Choice { part, alternative: u32::MAX });
        let others = others.filter(|(it, _)| {
            let step = self.net.transition(part, it.alternative);
            need == Some(Lack::State) && step.inputs.is_empty() && step.outputs.is_empty()
        });
        let time = own
            .or(others.filter_map(|(_, &wait)| wait).filter(|wait| !wait.is_zero()).min())
            .map(Lack::Time);
        let guard = transition.guard.filter(|_| own.is_none());
        let outcome = guard.map(|guard| Lack::Outcome(guard.test, guard.outcome));
        [need, closing, time, outcome].into_iter().flatten().map(move |lack| (part, lack))
    }
}

impl World for Wishful<'_> {
    fn admits(&mut self, choice @ Choice { part, .. }: Choice, transition: &Transition) -> Admit {
        self.budget = self.budget.saturating_sub(1);
        // Nobody hopes for a `detachable()` to lose its reader, or for a party to leave.
        let may_wish = match self.net.kind(part) {
            Kind::Gate(_) if choice.alternative == Gate::Skip as u32 => {
                self.entrances.contains_key(&part)
            }
            Kind::Gate(_) | Kind::Detachable => false,
            _ => true,
        };
        let is_granted =
            self.wishes(choice, transition).all(|wish| may_wish && (self.grants)(&wish));
        let is_dead = self.net.kind(part).is_port() && self.readings[part.index()].is_dead
            || self.waits.get(&choice) == Some(&None);
        if is_granted && !is_dead { Admit::Yes } else { Admit::No }
    }

    fn outcome(&mut self, _: &Step, _: PartId, _: Guard) -> Option<u32> {
        None
    }

    fn accept(&mut self, _: &Step) -> bool {
        true
    }

    fn gives_up(&self) -> bool {
        self.budget == 0
    }
}
