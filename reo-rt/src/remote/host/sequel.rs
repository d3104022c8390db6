//! The steps that may follow once some values have come, if no further operation does.
//!
//! The connector has settled, so such a step has something new in it: an awaited value, or what an earlier one of these
//! steps has changed. Every guard is let pass, so this errs on the side of a step. It leaves out what only the end of
//! some part would enable elsewhere.

use reo_automata::net::{Buffer, End, Guard, Kind, PartId, Transition};
use reo_automata::search::{Admit, Choice, Search, Seed, Step, World};

use crate::layout::Layout;
use crate::region::{Reading, Regions};

/// So many steps with nothing new in them end a search as if it had found one. Each filter can double their number.
const PATIENCE: u32 = 64;

pub(super) struct Sequel<'a> {
    search: Search,
    world: Possible<'a>,
}

struct Possible<'a> {
    layout: &'a Layout,
    parts: Vec<Prospect>,
    /// Each part's cluster, and for each of those whether anything is new in it.
    clusters: Vec<u32>,
    is_reached: Vec<bool>,
    /// For this search: the first alternative that one part may not take, and how many steps it has seen.
    bound: Option<Choice>,
    seen: u32,
}

struct Prospect {
    now: Reading,
    /// Its level may change, so that any need of it may be met.
    may_change: bool,
    /// It may offer another value, or make another choice.
    is_news: bool,
}

impl<'a> Sequel<'a> {
    /// `sources` are the parts at which a step has been put off.
    pub fn new(layout: &'a Layout, regions: &mut Regions, sources: &[PartId]) -> Self {
        let net = &*layout.net;
        let prospect =
            |part| Prospect { now: regions.read(layout, part), may_change: false, is_news: false };
        let mut world = Possible {
            layout,
            parts: net.parts().map(prospect).collect(),
            clusters: net.clusters(),
            is_reached: vec![false; net.part_count()],
            bound: None,
            seen: 0,
        };
        for &part in sources {
            world.parts[part.index()].is_news = true;
            world.reach(part);
        }
        let mut sequel = Self { search: Search::new(net), world };
        sequel.unfold();
        sequel
    }

    /// Whether a port may take part in a step.
    pub fn may_fire(&mut self, port: PartId) -> bool {
        self.find(Seed::Part(port), None)
    }

    /// Whether a part may get an alternative that it prefers to this one.
    pub fn may_improve(&mut self, choice: Choice) -> bool {
        self.find(Seed::Part(choice.part), Some(choice))
    }

    /// Looks for a step through each end that would leave a trace, until no more are found.
    fn unfold(&mut self) {
        let net = &*self.world.layout.net;
        let parts = net.parts().filter(|&part| leaves_trace(net.kind(part)));
        let mut ends = Vec::from_iter(parts.flat_map(|part| self.world.ends(part)));
        let mut has_fired = vec![false; net.end_count()];
        loop {
            let before = ends.len();
            ends.retain(|&end| {
                if !has_fired[net.end_index(end)] && self.find(Seed::End(end), None) {
                    for &choice in self.search.step().choices() {
                        let transition = net.transition(choice.part, choice.alternative);
                        for index in transition.inputs.iter().chain(transition.outputs.iter()) {
                            has_fired[net.end_index(End { part: choice.part, index })] = true;
                        }
                        self.world.take(choice);
                    }
                }
                !has_fired[net.end_index(end)]
            });
            if ends.len() == before {
                return;
            }
        }
    }

    fn find(&mut self, seed: Seed, bound: Option<Choice>) -> bool {
        let Self { search, world } = self;
        let cluster = match seed {
            Seed::Part(part) => world.clusters[part.index()],
            Seed::End(end) | Seed::Beyond(end) => world.cluster_at(end),
        };
        (world.bound, world.seen) = (bound, 0);
        let layout = world.layout;
        world.is_reached[cluster as usize] && search.find(&layout.net, world, seed)
    }
}

/// Whether a step through such a part can make a difference to later steps, other than by using up a receive.
fn leaves_trace(kind: Kind) -> bool {
    has_level(kind) || kind == Kind::Input || kind.has_preference()
}

fn has_level(kind: Kind) -> bool {
    matches!(kind, Kind::Buffer(_) | Kind::Table(_) | Kind::Seq)
}

impl Possible<'_> {
    fn ends(&self, part: PartId) -> impl Iterator<Item = End> + use<> {
        (0..self.layout.net.part(part).output_ends().end).map(move |index| End { part, index })
    }

    /// A buffer belongs to the cluster that reads it, so its other end is told by its neighbour.
    fn cluster_at(&self, end: End) -> u32 {
        let net = &self.layout.net;
        let part =
            if end.index < net.part(end.part).inputs { net.peer(end).part } else { end.part };
        self.clusters[part.index()]
    }

    fn reach(&mut self, part: PartId) {
        for end in self.ends(part) {
            let cluster = self.cluster_at(end);
            self.is_reached[cluster as usize] = true;
        }
    }

    fn take(&mut self, Choice { part, alternative }: Choice) {
        let kind = self.layout.net.kind(part);
        if leaves_trace(kind) {
            let only_queues =
                matches!(kind, Kind::Buffer(it) if it.blocks() && alternative == Buffer::WRITE);
            let prospect = &mut self.parts[part.index()];
            prospect.may_change |= has_level(kind);
            prospect.is_news |= !only_queues;
            self.reach(part);
        }
    }

    fn is_possible_now(&self, part: PartId, transition: &Transition) -> bool {
        let now = &self.parts[part.index()].now;
        transition.needs.is_none_or(|need| now.satisfies(need))
            && transition.closed & !now.ended == 0
    }

    fn is_news(&self, Choice { part, alternative }: Choice) -> bool {
        let net = &self.layout.net;
        let only_writes = matches!(net.kind(part), Kind::Buffer(_)) && alternative == Buffer::WRITE;
        self.parts[part.index()].is_news && !only_writes
            || !self.is_possible_now(part, &net.transition(part, alternative))
    }
}

impl World for Possible<'_> {
    fn admits(&mut self, choice: Choice, transition: &Transition) -> Admit {
        let Choice { part, alternative } = choice;
        let is_admitted = !choice.is_needless(&self.layout.net, &self.layout.joint)
            && self.bound.is_none_or(|bound| part != bound.part || alternative < bound.alternative)
            && (self.parts[part.index()].may_change || self.is_possible_now(part, transition));
        if is_admitted { Admit::Yes } else { Admit::No }
    }

    fn outcome(&mut self, _: &Step, _: PartId, _: Guard) -> Option<u32> {
        None
    }

    fn accept(&mut self, step: &Step) -> bool {
        self.seen += 1;
        self.seen > PATIENCE || step.choices().iter().any(|&choice| self.is_news(choice))
    }
}
