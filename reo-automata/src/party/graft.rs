//! Adds parties to a copy of the core.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::OnceLock;

use super::{Core, Fragment, SharedNode, shared};
use crate::net::{
    Builder, Call, End, Gate, Instance, InstanceId, Kind, NodeId, Origin, PartId, Role, Tap,
    Terminal,
};
use crate::shape::{Block, Direction, Element, FamilyId, Nodes, PartyId, Statement};

/// What is to be in a seat.
#[derive(Clone, Copy)]
pub enum Sitter<'a> {
    /// A party with this wiring.
    Party(&'a Fragment),
    /// One whose wiring is not known. It has a port at every node that its block might meet, and so must come
    /// after all others.
    Anybody(PartyId),
}

/// How parties are joined to the rest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Joints {
    /// By plain arrows, for good.
    Fixed,
    /// By gates.
    Gated,
}

/// The place of one party in a net.
#[derive(Debug)]
pub struct Seat {
    /// Its block.
    pub party: PartyId,
    /// The parts of its fragment, and then its gates.
    pub parts: Range<u32>,
    /// Its gates.
    pub crossings: Vec<Crossing>,
    /// Its declarations among [`Net::ports`](crate::net::Net::ports).
    pub ports: Range<usize>,
}

/// An arrow between a party and the rest.
#[derive(Clone, Copy, Debug)]
pub struct Crossing {
    /// Its gate.
    pub gate: PartId,
    /// The fan that it is an end of, if any.
    pub fan: Option<usize>,
}

impl Crossing {
    /// The state of its gate while it is not there.
    pub fn absent(&self) -> Gate {
        if self.fan.is_some() { Gate::Skip } else { Gate::Shut }
    }
}

/// A part that fires with all parties that are present: a broadcast to them, or a muster of their values.
#[derive(Clone, Copy, Debug)]
pub struct Fan {
    /// The part.
    pub part: PartId,
    /// Whether it is a broadcast.
    pub direction: Direction,
    /// One more gate, with no party behind it. That of a muster is shut while nobody is present.
    pub stand_in: PartId,
}

/// Where the parties are in a net.
#[derive(Debug, Default)]
pub struct Seating {
    /// In the order of the sitters.
    pub seats: Vec<Seat>,
    /// Only if the joints are gated.
    pub fans: Vec<Fan>,
}

/// The arrows of all parties that meet one node of the core in one direction.
struct Bundle {
    hub: Option<Kind>,
    ends: Vec<Terminal>,
    fan: Option<usize>,
}

struct Grafter<'a> {
    core: &'a Core,
    joints: Joints,
    builder: Builder,
    nodes: BTreeMap<SharedNode, NodeId>,
    bundles: BTreeMap<(NodeId, Direction), Bundle>,
    fans: usize,
    crossings: Vec<Crossing>,
}

impl Core {
    /// The core with these parties, which has yet to be checked and finished.
    pub fn graft<'a>(
        &self,
        sitters: impl IntoIterator<Item = Sitter<'a>>,
        joints: Joints,
    ) -> (Builder, Seating) {
        let (builder, nodes, bundles) = (self.builder.clone(), self.nodes.clone(), BTreeMap::new());
        let mut grafter =
            Grafter { core: self, joints, builder, nodes, bundles, fans: 0, crossings: Vec::new() };
        self.builder
            .taps
            .iter()
            .for_each(|tap| _ = grafter.bundle(tap.node, tap.direction, tap.hub));
        let seats = sitters.into_iter().map(|sitter| grafter.seat(sitter)).collect();
        let fans = grafter.tie_bundles();
        (grafter.builder, Seating { seats, fans })
    }

    fn taps(&self, family: FamilyId) -> impl Iterator<Item = &Tap> {
        self.builder.taps.iter().filter(move |tap| tap.family == family)
    }
}

fn end(part: PartId, index: u32) -> Terminal {
    Terminal::End(End { part, index })
}

impl Grafter<'_> {
    fn seat(&mut self, sitter: Sitter<'_>) -> Seat {
        let (first, first_port) =
            (self.builder.net.part_count() as u32, self.builder.net.ports.len());
        let party = match sitter {
            Sitter::Party(fragment) => self.add_party(fragment),
            Sitter::Anybody(party) => self.add_anybody(party),
        };
        let net = &self.builder.net;
        let (parts, ports) = (first..net.part_count() as u32, first_port..net.ports.len());
        self.builder.net.seats.push((parts.clone(), party, OnceLock::new()));
        Seat { party, parts, crossings: std::mem::take(&mut self.crossings), ports }
    }

    fn add_party(&mut self, Fragment { party, builder: own, .. }: &Fragment) -> PartyId {
        let (core, first) = (self.core, self.builder.net.part_count() as u32);
        let before = self.builder.instances().len() as u32 - 1;
        let instance =
            |it: InstanceId| if it.0 == 0 { core.instance } else { InstanceId(before + it.0) };
        let origin = |it: Origin| Origin { instance: instance(it.instance), ..it };
        for Instance { shape, user } in &own.instances()[1..] {
            let user = user.map(|(user, site)| (instance(user), site));
            self.builder.add_instance(Instance { shape: shape.clone(), user });
        }
        for id in own.net.parts() {
            let part = own.net.part(id);
            let kind = match part.kind {
                Kind::Table(table) => {
                    Kind::Table(self.builder.add_table(own.net.table(table).clone()))
                }
                kind => kind,
            };
            self.builder.add_part(kind, part.inputs, part.outputs, origin(own.net.origin(id)));
        }
        let ports =
            own.net.ports.iter().map(|all| all.iter().map(|it| PartId(first + it.0)).collect());
        self.builder.net.ports.extend(ports);

        // Each node with whether it is shared.
        let mut nodes = Vec::with_capacity(own.nodes.len());
        for node in &own.nodes {
            if let Some(key) = shared(node.origin, InstanceId(0), &core.shape) {
                nodes.push((self.shared_node(key), true));
                continue;
            }
            let id = self.builder.add_node(origin(node.origin));
            nodes.push((id, false));
            if let Origin { instance: InstanceId(0), role: Role::Named(family, _) } = node.origin {
                core.taps(family)
                    .for_each(|tap| self.cross(tap.node, tap.direction, Terminal::Node(id)));
            }
        }
        for &(from, to) in &own.arrows {
            let [from, to] = [from, to].map(|terminal| match terminal {
                Terminal::End(it) => (end(PartId(first + it.part.0), it.index), None),
                Terminal::Node(it) => {
                    let (node, is_shared) = nodes[it.0 as usize];
                    (Terminal::Node(node), is_shared.then_some(node))
                }
            });
            match (from, to) {
                ((from, None), (to, None)) => self.builder.add_arrow(from, to),
                ((_, Some(from)), (to, None)) => self.cross(from, Direction::Input, to),
                ((from, None), (_, Some(to))) => self.cross(to, Direction::Output, from),
                ((_, Some(from)), (_, Some(to))) => {
                    let between = Terminal::Node(self.builder.add_node(self.origin(from)));
                    self.cross(from, Direction::Input, between);
                    self.cross(to, Direction::Output, between);
                }
            }
        }
        *party
    }

    fn add_anybody(&mut self, party: PartyId) -> PartyId {
        let (core, mut mentions) = (self.core, BTreeSet::new());
        note_mentions(&core.shape.parties[party.index()].block, &mut mentions);
        let taps =
            core.builder.taps.iter().filter(|it| core.shape.family(it.family).party == Some(party));
        let mut meetings: Vec<_> = taps.map(|tap| (tap.node, tap.direction)).collect();
        for (family, direction, is_indexed) in mentions {
            if core.shape.family(family).party.is_some() {
                continue;
            } else if !is_indexed && core.lens[family.0 as usize].is_none() {
                self.shared_node((family, None));
            }
            let all = self.nodes.range((family, None)..=(family, Some(u32::MAX)));
            meetings.extend(all.map(|(_, &node)| (node, direction)));
        }
        for (node, direction) in meetings {
            let (kind, inputs) =
                if direction == Direction::Input { (Kind::Output, 1) } else { (Kind::Input, 0) };
            let port = self.builder.add_part(kind, inputs, 1 - inputs, self.origin(node));
            self.cross(node, direction, end(port, 0));
        }
        party
    }

    fn origin(&self, node: NodeId) -> Origin {
        self.builder.nodes[node.0 as usize].origin
    }

    fn shared_node(&mut self, key @ (family, index): SharedNode) -> NodeId {
        let origin = Origin { instance: self.core.instance, role: Role::Named(family, index) };
        *self.nodes.entry(key).or_insert_with(|| self.builder.add_node(origin))
    }

    fn bundle(&mut self, node: NodeId, direction: Direction, hub: Option<Kind>) -> &mut Bundle {
        self.bundles.entry((node, direction)).or_insert_with(|| {
            let needs_all = match direction {
                Direction::Input => hub != Some(Kind::Router),
                Direction::Output => matches!(hub, Some(Kind::SyncDrain | Kind::Function(_))),
            };
            let fan = (needs_all && self.joints == Joints::Gated).then_some(self.fans);
            self.fans += usize::from(fan.is_some());
            Bundle { hub, ends: Vec::new(), fan }
        })
    }

    /// Adds a gate, and gives it with the terminal by which it meets the core.
    fn gate(&mut self, node: NodeId, direction: Direction, inside: Terminal) -> (PartId, Terminal) {
        let gate = self.builder.add_part(Kind::Gate(direction), 1, 1, self.origin(node));
        match direction {
            Direction::Input => self.builder.add_arrow(end(gate, 1), inside),
            Direction::Output => self.builder.add_arrow(inside, end(gate, 0)),
        }
        (gate, end(gate, (direction == Direction::Output).into()))
    }

    /// Adds an arrow between a node of the core and something `inside` a party.
    fn cross(&mut self, node: NodeId, direction: Direction, mut inside: Terminal) {
        if self.joints == Joints::Gated {
            let gate;
            (gate, inside) = self.gate(node, direction, inside);
            let fan = self.bundle(node, direction, None).fan;
            self.crossings.push(Crossing { gate, fan });
        }
        self.bundle(node, direction, None).ends.push(inside);
    }

    /// Joins each bundle to its node, by a part that treats the parties as its hub treats its ends.
    fn tie_bundles(&mut self) -> Vec<Fan> {
        let mut fans = BTreeMap::new();
        for ((node, direction), Bundle { hub, mut ends, fan }) in std::mem::take(&mut self.bundles)
        {
            let origin = self.origin(node);
            let stand_in = fan.map(|_| {
                let nobody = self.builder.add_part(
                    Kind::Node,
                    (direction == Direction::Input).into(),
                    (direction == Direction::Output).into(),
                    origin,
                );
                let (gate, outside) = self.gate(node, direction, end(nobody, 0));
                ends.push(outside);
                gate
            });
            let kind = match hub {
                Some(kind @ (Kind::Router | Kind::Priority)) => kind,
                _ if ends.is_empty() => Kind::Node,
                Some(Kind::SyncDrain) => Kind::Function(Call::Signal),
                Some(Kind::Function(_)) if fan.is_some() => Kind::Function(Call::Muster),
                Some(kind @ Kind::Function(_)) => kind,
                _ => Kind::Node,
            };
            let (count, node) = (ends.len() as u32, Terminal::Node(node));
            if kind == Kind::Node && fan.is_none() {
                // The node does that itself.
                let arrow =
                    |end| if direction == Direction::Input { (node, end) } else { (end, node) };
                ends.into_iter().map(arrow).for_each(|(from, to)| self.builder.add_arrow(from, to));
                continue;
            }
            let (inputs, outputs) =
                if direction == Direction::Input { (1, count) } else { (count, 1) };
            let part = self.builder.add_part(kind, inputs, outputs, origin);
            let (sources, sinks) = match direction {
                Direction::Input => (vec![node], ends),
                Direction::Output => (ends, vec![node]),
            };
            (0..).zip(sources).for_each(|(at, from)| self.builder.add_arrow(from, end(part, at)));
            (inputs..).zip(sinks).for_each(|(at, to)| self.builder.add_arrow(end(part, at), to));
            fans.extend(fan.zip(stand_in.map(|stand_in| Fan { part, direction, stand_in })));
        }
        fans.into_values().collect()
    }
}

/// Notes each family that a block's arrows start or end at, with whether it is indexed there.
fn note_mentions(block: &Block, mentions: &mut BTreeSet<(FamilyId, Direction, bool)>) {
    fn note(
        nodes: &Nodes,
        direction: Direction,
        mentions: &mut BTreeSet<(FamilyId, Direction, bool)>,
    ) {
        match nodes {
            Nodes::Whole(family) => _ = mentions.insert((*family, direction, false)),
            Nodes::Index(family, _) | Nodes::Slice(family, ..) => {
                _ = mentions.insert((*family, direction, true))
            }
            Nodes::Tuple(items) => items.iter().for_each(|it| note(it, direction, mentions)),
            Nodes::Parties(..) => {}
        }
    }
    for statement in block.statements.iter() {
        match statement {
            Statement::Chain(elements) => {
                let arrows = elements.windows(2);
                let ends = arrows
                    .flat_map(|it| [(&it[0].1, Direction::Input), (&it[1].1, Direction::Output)]);
                for (element, direction) in ends {
                    let Element::Nodes(items) = element else { continue };
                    items.iter().for_each(|it| note(it, direction, mentions));
                }
            }
            Statement::For(_, body) => note_mentions(body, mentions),
            Statement::If(_, then, otherwise) => {
                [then, otherwise].into_iter().for_each(|it| note_mentions(it, mentions))
            }
        }
    }
}
