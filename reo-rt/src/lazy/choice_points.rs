//! The order in which parts with a choice try their alternatives.
//!
//! A *choice point* treats its alternatives as a listed region does its steps. The one that has waited
//! longest goes first, and one that is in no step sleeps until a part that blocked it changes. So a
//! merger of thousands of ports looks only at those that may be ready.

use std::collections::VecDeque;

use fastrand::Rng;
use reo_automata::net::{Kind, Net, PartId};
use reo_automata::search::Choice;

/// With no more alternatives than this, trying them all is cheaper than keeping track.
const FEW: usize = 4;

/// Whether a part has a choice that neither its state nor a guard decides.
fn is_choice_point(net: &Net, part: PartId) -> bool {
    matches!(net.kind(part), Kind::Node | Kind::Router | Kind::Priority | Kind::Table(_))
        && net.alternatives(part).len() > 1
}

struct ChoicePoint {
    /// The alternatives that are awake, by increasing stamp.
    awake: VecDeque<u32>,
    /// When each alternative last fired. A `priority()` keeps its first stamps.
    stamps: Vec<u64>,
    /// How often each has fallen asleep or woken; odd while it sleeps.
    naps: Vec<u32>,
    clock: u64,
    is_fair: bool,
    /// Another choice point in its cluster may depend on this one's choice.
    is_nested: bool,
}

impl ChoicePoint {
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

pub(super) struct ChoicePoints {
    points: Vec<Option<Box<ChoicePoint>>>,
    /// For each part, who waits for it to change. Some may have been woken by another part.
    sleepers: Vec<Vec<Sleeper>>,
    changed: Vec<PartId>,
}

impl ChoicePoints {
    pub(super) fn new(net: &Net, seed: u32) -> Self {
        let all: Vec<PartId> = net.parts().filter(|&part| is_choice_point(net, part)).collect();
        let clusters = if all.len() > 1 { net.clusters() } else { Vec::new() };
        let mut points_in = vec![0; clusters.len()];
        for cluster in all.iter().filter_map(|part| clusters.get(part.index())) {
            points_in[*cluster as usize] += 1;
        }
        let mut random = Rng::with_seed(seed.into());
        let mut point = |part: PartId| {
            let (alternatives, is_fair) =
                (net.alternatives(part), net.kind(part) != Kind::Priority);
            let len = alternatives.end;
            let first = if is_fair && seed != 0 { random.u32(..len) } else { 0 };
            Box::new(ChoicePoint {
                awake: (first..len).chain(0..first).collect(),
                stamps: (len - first..len).chain(0..len - first).map(u64::from).collect(),
                naps: vec![0; alternatives.len()],
                clock: alternatives.end.into(),
                is_fair,
                is_nested: clusters
                    .get(part.index())
                    .is_some_and(|&cluster| points_in[cluster as usize] > 1),
            })
        };
        Self {
            points: net
                .parts()
                .map(|part| is_choice_point(net, part).then(|| point(part)))
                .collect(),
            sleepers: vec![Vec::new(); net.part_count()],
            changed: Vec::new(),
        }
    }

    /// The alternatives of a choice point that are worth trying, in order; `None` for any other part.
    #[inline]
    pub(super) fn awake(&self, part: PartId) -> Option<&VecDeque<u32>> {
        self.points[part.index()].as_ref().map(|point| &point.awake)
    }

    /// Whether a choice passes over an alternative that has waited longer.
    #[inline]
    pub(super) fn jumps_queue(&self, choice: Choice) -> bool {
        let point = self.points[choice.part.index()].as_ref();
        point.is_some_and(|point| point.is_fair && point.awake.front() != Some(&choice.alternative))
    }

    /// Puts the `nth` awake alternative to sleep until one of `blockers` changes, if that pays.
    pub(super) fn sleep(&mut self, part: PartId, nth: u32, blockers: &[PartId]) -> bool {
        let Some(point) = self.points[part.index()].as_mut().filter(|point| point.naps.len() > FEW)
        else {
            return false;
        };
        let alternative = point.awake.remove(nth as usize).expect("the candidate was awake");
        let nap = &mut point.naps[alternative as usize];
        *nap = nap.wrapping_add(1);
        let sleeper = Sleeper { choice: Choice { part, alternative }, nap: *nap };
        for blocker in blockers {
            let sleepers = &mut self.sleepers[blocker.index()];
            if sleepers.len() == sleepers.capacity() {
                sleepers.retain(|sleeper| is_asleep(&self.points, *sleeper));
                sleepers.reserve(sleepers.len());
            }
            sleepers.push(sleeper);
        }
        true
    }

    /// Wakes the alternatives that `part` blocked, and those that these blocked in turn.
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
                if is_asleep(&self.points, sleeper)
                    && let Some(point) = &mut self.points[part.index()]
                {
                    point.naps[alternative as usize] = sleeper.nap.wrapping_add(1);
                    point.awake.insert(point.place(alternative), alternative);
                    self.changed.push(part);
                }
            }
            let Some(next) = self.changed.pop() else { return };
            part = next;
        }
    }

    /// Sends an alternative that fired to the back.
    #[inline]
    pub(super) fn fired(&mut self, Choice { part, alternative }: Choice, random: &mut Rng) {
        let Some(point) = self.points[part.index()].as_mut().filter(|point| point.is_fair) else {
            return;
        };
        // Strict turns could keep in phase with the ready ports of an inner one, and starve some.
        if point.is_nested && random.u8(..8) == 0 {
            return;
        }
        if point.awake.back() != Some(&alternative) {
            match point.place(alternative) {
                0 => point.awake.pop_front(),
                at => point.awake.remove(at),
            };
            point.awake.push_back(alternative);
        }
        point.stamps[alternative as usize] = point.clock;
        point.clock += 1;
    }
}

fn is_asleep(points: &[Option<Box<ChoicePoint>>], Sleeper { choice, nap }: Sleeper) -> bool {
    points[choice.part.index()]
        .as_ref()
        .is_some_and(|point| point.naps[choice.alternative as usize] == nap)
}
