//! The order in which parts with a choice try their alternatives.
//!
//! A *hub* tries first the alternative that has waited longest, which makes it fair. An alternative
//! that is in no step falls asleep until one of the parts that blocked it changes. So a merger of
//! thousands of ports looks only at those that may be ready.

use std::cmp::Ordering;
use std::collections::VecDeque;

use reo_automata::net::{Kind, Net, PartId};
use reo_automata::search::Choice;

use crate::engine::random::Random;

/// With no more alternatives than this, trying them all is cheaper than keeping track.
const FEW: usize = 4;

/// Whether a part has a choice that neither its state nor a guard decides.
pub(super) fn is_hub(net: &Net, part: PartId) -> bool {
    matches!(net.kind(part), Kind::Node | Kind::Router | Kind::Priority | Kind::Table(_))
        && net.alternatives(part).len() > 1
}

struct Hub {
    /// The alternatives that are awake, by increasing stamp.
    awake: VecDeque<u32>,
    /// When each alternative last fired. A `priority()` keeps its first stamps.
    stamps: Vec<u64>,
    /// How often each has fallen asleep or woken; odd while it sleeps.
    naps: Vec<u32>,
    clock: u64,
    is_fair: bool,
    /// Another hub in its region may depend on this one's choice.
    is_nested: bool,
}

impl Hub {
    fn place(&self, alternative: u32) -> usize {
        let stamp = self.stamps[alternative as usize];
        match (self.awake.front(), self.awake.back()) {
            (Some(&first), _) if stamp <= self.stamps[first as usize] => 0,
            (_, Some(&last)) if stamp > self.stamps[last as usize] => self.awake.len(),
            _ => self.awake.partition_point(|&other| self.stamps[other as usize] < stamp),
        }
    }
}

/// An alternative that sleeps until some part changes.
#[derive(Clone, Copy)]
struct Sleeper {
    choice: Choice,
    nap: u32,
}

pub(super) struct Hubs {
    hubs: Vec<Option<Box<Hub>>>,
    /// For each part, who waits for it to change. Some may have been woken by another part.
    sleepers: Vec<Vec<Sleeper>>,
    changed: Vec<PartId>,
}

impl Hubs {
    pub(super) fn new(net: &Net) -> Self {
        let all: Vec<PartId> = net.parts().filter(|&part| is_hub(net, part)).collect();
        let regions = if all.len() > 1 { net.regions() } else { Vec::new() };
        let mut hubs_in = vec![0; regions.len()];
        for region in all.iter().filter_map(|part| regions.get(part.index())) {
            hubs_in[*region as usize] += 1;
        }
        let hub = |part: PartId| {
            let alternatives = net.alternatives(part);
            Box::new(Hub {
                awake: alternatives.clone().collect(),
                stamps: alternatives.clone().map(u64::from).collect(),
                naps: vec![0; alternatives.len()],
                clock: alternatives.end.into(),
                is_fair: net.kind(part) != Kind::Priority,
                is_nested: regions
                    .get(part.index())
                    .is_some_and(|&region| hubs_in[region as usize] > 1),
            })
        };
        Self {
            hubs: net.parts().map(|part| is_hub(net, part).then(|| hub(part))).collect(),
            sleepers: vec![Vec::new(); net.part_count()],
            changed: Vec::new(),
        }
    }

    /// The alternatives of a hub that are worth trying, in order; `None` for any other part.
    #[inline]
    pub(super) fn awake(&self, part: PartId) -> Option<&VecDeque<u32>> {
        self.hubs[part.index()].as_ref().map(|hub| &hub.awake)
    }

    /// Whether a choice passes over an alternative that has waited longer.
    #[inline]
    pub(super) fn jumps_queue(&self, choice: Choice) -> bool {
        let hub = self.hubs[choice.part.index()].as_ref();
        hub.is_some_and(|hub| hub.is_fair && hub.awake.front() != Some(&choice.alternative))
    }

    /// Which of two steps comes first, by the choices of their hubs. Only steps that have one hub, and
    /// the same, are ever unequal.
    pub(super) fn order(&self, first: &[Choice], second: &[Choice]) -> Ordering {
        let ([first], [second]) = (first, second) else { return Ordering::Equal };
        let hub = self.hubs[first.part.index()].as_ref().filter(|_| first.part == second.part);
        let stamp = |choice: &Choice| hub.map(|hub| hub.stamps[choice.alternative as usize]);
        stamp(first).cmp(&stamp(second))
    }

    /// Puts the `nth` awake alternative to sleep until one of `blockers` changes, if that pays.
    pub(super) fn sleep(&mut self, part: PartId, nth: u32, blockers: &[PartId]) -> bool {
        let Some(hub) = self.hubs[part.index()].as_mut().filter(|hub| hub.naps.len() > FEW) else {
            return false;
        };
        let alternative = hub.awake.remove(nth as usize).expect("the candidate was awake");
        let nap = &mut hub.naps[alternative as usize];
        *nap = nap.wrapping_add(1);
        let sleeper = Sleeper { choice: Choice { part, alternative }, nap: *nap };
        for blocker in blockers {
            let sleepers = &mut self.sleepers[blocker.index()];
            if sleepers.len() == sleepers.capacity() {
                sleepers.retain(|sleeper| is_asleep(&self.hubs, *sleeper));
                sleepers.reserve(sleepers.len());
            }
            sleepers.push(sleeper);
        }
        true
    }

    /// Wakes the alternatives that `part` blocked, and those that their hubs blocked in turn.
    #[inline]
    pub(super) fn wake(&mut self, part: PartId) {
        if !self.sleepers[part.index()].is_empty() {
            self.wake_sleepers(part);
        }
    }

    #[inline(never)]
    fn wake_sleepers(&mut self, mut part: PartId) {
        loop {
            while let Some(sleeper) = self.sleepers[part.index()].pop() {
                let Choice { part, alternative } = sleeper.choice;
                if is_asleep(&self.hubs, sleeper)
                    && let Some(hub) = &mut self.hubs[part.index()]
                {
                    hub.naps[alternative as usize] = sleeper.nap.wrapping_add(1);
                    hub.awake.insert(hub.place(alternative), alternative);
                    self.changed.push(part);
                }
            }
            let Some(next) = self.changed.pop() else { return };
            part = next;
        }
    }

    /// Sends an alternative that fired to the back.
    #[inline]
    pub(super) fn fired(&mut self, Choice { part, alternative }: Choice, random: &mut Random) {
        let Some(hub) = self.hubs[part.index()].as_mut().filter(|hub| hub.is_fair) else { return };
        // Strict turns could keep in phase with an inner hub's ready ports, and starve one of them.
        if hub.is_nested && random.below(8) == 0 {
            return;
        }
        if hub.awake.back() != Some(&alternative) {
            match hub.place(alternative) {
                0 => hub.awake.pop_front(),
                at => hub.awake.remove(at),
            };
            hub.awake.push_back(alternative);
        }
        hub.stamps[alternative as usize] = hub.clock;
        hub.clock += 1;
    }
}

fn is_asleep(hubs: &[Option<Box<Hub>>], Sleeper { choice, nap }: Sleeper) -> bool {
    hubs[choice.part.index()]
        .as_ref()
        .is_some_and(|hub| hub.naps[choice.alternative as usize] == nap)
}
