//! Collects parts, nodes and arrows, checks them, and joins them into a [`Net`].

use super::{End, Kind, Net, Part, PartId, Table, TableId};
use crate::Shared;
use crate::shape::{Direction, Family, FamilyId, Mark, Shape, SiteId};

/// Names a node while a net is built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(crate) u32);

/// Names one use of a definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstanceId(pub u32);

/// One use of a definition.
#[derive(Clone, Debug)]
pub struct Instance {
    /// The definition.
    pub shape: Shared<Shape>,
    /// Who uses it, and where. The connector itself has no user.
    pub user: Option<(InstanceId, SiteId)>,
}

/// Where in the source a part or node comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    /// The use of a definition that it belongs to.
    pub instance: InstanceId,
    /// What it is there.
    pub role: Role,
}

/// What a part or node is in its definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// A node or port, with its index if it is in an array.
    Named(FamilyId, Option<u32>),
    /// The primitive written at this site.
    Site(SiteId),
    /// The unnamed node at an end of the part written at this site; the number counts the part's
    /// ports on that side.
    Beside(SiteId, Direction, u32),
    /// The automaton that is the whole definition.
    Whole,
}

impl Role {
    /// What the user calls it.
    pub fn name(self, shape: &Shape) -> String {
        match self {
            Self::Named(..) => self.name_in_party(shape, None),
            Self::Site(site) | Self::Beside(site, ..) => format!("{}()", shape.site(site).name),
            Self::Whole => format!("{}()", shape.name),
        }
    }

    /// The same for a node, which may be one of the party with this number: `readers[2].hear`.
    pub fn name_in_party(self, shape: &Shape, number: Option<u64>) -> String {
        let Self::Named(family, index) = self else { return self.name(shape) };
        let subscript = |it: Option<u64>| it.map(|it| format!("[{it}]")).unwrap_or_default();
        let Family { name, party, .. } = shape.family(family);
        let party =
            party.map(|it| format!("{}{}.", shape.parties[it.index()].name, subscript(number)));
        format!("{}{name}{}", party.unwrap_or_default(), subscript(index.map(u64::from)))
    }

    /// Where it is written.
    pub fn mark(self, shape: &Shape) -> Mark {
        match self {
            Self::Named(family, _) => shape.family(family).mark,
            Self::Site(site) | Self::Beside(site, ..) => shape.site(site).mark,
            Self::Whole => Mark::NAME,
        }
    }
}

/// Something that makes a wiring invalid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The use of a definition in which it shows.
    pub instance: InstanceId,
    /// The offending tokens.
    pub mark: Mark,
    /// What is wrong, in the user's names.
    pub message: String,
}

/// Why flattening did not go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The statement is wrong; others may still be worth a look.
    Fault(Fault),
    /// A limit is passed, so nothing more is worth a look.
    Limit(Fault),
    /// The macro does not know a size, so the rest is left to the run time.
    Unknown,
}

/// Something that an arrow starts or ends at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Terminal {
    /// A node.
    Node(NodeId),
    /// An end of a part, which has exactly one arrow.
    End(End),
}

/// A place where `field.node` is written, which the arrows of parties will meet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tap {
    /// It stands for the parties among the other nodes.
    pub(crate) node: NodeId,
    pub(crate) family: FamilyId,
    /// Whether values go into the parties.
    pub(crate) direction: Direction,
    /// The primitive at whose many ends it stands, if any.
    pub(crate) hub: Option<Kind>,
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) origin: Origin,
    arrows_in: u32,
    arrows_out: u32,
}

/// A net under construction.
#[derive(Clone, Debug)]
pub struct Builder {
    pub(crate) net: Net,
    pub(crate) nodes: Vec<Node>,
    pub(crate) arrows: Vec<(Terminal, Terminal)>,
    pub(crate) taps: Vec<Tap>,
    limit: usize,
    work: usize,
}

impl Builder {
    /// How many times the limit on parts may be spent on nodes, arrows and rounds of loops.
    const WORK_PER_PART: usize = 10;

    /// Starts a net that may have `limit` parts, and arrays and loops as long.
    pub fn new(limit: usize) -> Self {
        let net = Net {
            parts: Vec::new(),
            peers: Vec::new(),
            tables: Vec::new(),
            origins: Vec::new(),
            instances: Vec::new(),
            ports: Vec::new(),
            seats: Vec::new(),
            cyclic: false,
        };
        Self { net, nodes: Vec::new(), arrows: Vec::new(), taps: Vec::new(), limit, work: 0 }
    }

    /// The most parts that the net may have.
    pub fn limit(&self) -> usize {
        self.limit
    }

    /// Counts a round of a loop, and tells whether the net is still within its limit.
    pub fn spend(&mut self) -> bool {
        self.work += 1;
        self.net.parts.len() <= self.limit
            && self.work + self.nodes.len() + self.arrows.len() <= self.limit * Self::WORK_PER_PART
    }

    /// Starts a use of a definition.
    pub fn add_instance(&mut self, instance: Instance) -> InstanceId {
        self.net.instances.push(instance);
        InstanceId(self.net.instances.len() as u32 - 1)
    }

    /// The uses of definitions so far.
    pub fn instances(&self) -> &[Instance] {
        &self.net.instances
    }

    /// Adds a user's automaton, for [`Kind::Table`].
    pub fn add_table(&mut self, table: Table) -> TableId {
        self.net.tables.push(table);
        TableId(self.net.tables.len() as u32 - 1)
    }

    /// Adds a part. Each of its ends must get exactly one arrow.
    pub fn add_part(&mut self, kind: Kind, inputs: u32, outputs: u32, origin: Origin) -> PartId {
        let part = PartId(self.net.parts.len() as u32);
        let first_end = self.net.peers.len() as u32;
        self.net.parts.push(Part { kind, inputs, outputs, first_end });
        self.net.origins.push(origin);
        self.net.peers.extend((0..inputs + outputs).map(|index| End { part, index }));
        part
    }

    /// What has been added, with no wire joined yet.
    pub fn net(&self) -> &Net {
        &self.net
    }

    /// Looks up a part that was added.
    pub fn part(&self, part: PartId) -> &Part {
        self.net.part(part)
    }

    /// Adds a node.
    pub fn add_node(&mut self, origin: Origin) -> NodeId {
        self.nodes.push(Node { origin, arrows_in: 0, arrows_out: 0 });
        NodeId(self.nodes.len() as u32 - 1)
    }

    /// Adds an arrow.
    pub fn add_arrow(&mut self, from: Terminal, to: Terminal) {
        if let Terminal::Node(node) = from {
            self.nodes[node.0 as usize].arrows_out += 1;
        }
        if let Terminal::Node(node) = to {
            self.nodes[node.0 as usize].arrows_in += 1;
        }
        self.arrows.push((from, to));
    }

    /// Makes these nodes, which belong to one declaration, ports of the whole connector.
    pub fn add_ports(&mut self, direction: Direction, nodes: &[NodeId]) {
        let ports = nodes.iter().map(|&node| {
            let origin = self.nodes[node.0 as usize].origin;
            let (kind, inputs, outputs) = match direction {
                Direction::Input => (Kind::Input, 0, 1),
                Direction::Output => (Kind::Output, 1, 0),
            };
            let part = self.add_part(kind, inputs, outputs, origin);
            let (port, node) = (Terminal::End(End { part, index: 0 }), Terminal::Node(node));
            match direction {
                Direction::Input => self.add_arrow(port, node),
                Direction::Output => self.add_arrow(node, port),
            }
            part
        });
        let ports = ports.collect();
        self.net.ports.push(ports);
    }

    /// The nodes that lack an arrow in or out.
    pub fn dangling(&self) -> impl Iterator<Item = Fault> {
        let loose = self.nodes.iter().filter(|node| node.arrows_in == 0 || node.arrows_out == 0);
        loose.map(|node| {
            let Origin { instance, role } = node.origin;
            let shape = &self.net.instances[instance.0 as usize].shape;
            let side = if node.arrows_in == 0 { "enters" } else { "leaves" };
            let message = format!("no arrow {side} `{}`", role.name(shape));
            Fault { instance, mark: role.mark(shape), message }
        })
    }

    /// [Finishes](Self::finish) a net that is to run.
    ///
    /// # Errors
    ///
    /// Its first fault, with the uses of definitions that this refers to.
    pub fn check(self) -> Result<Net, (Fault, Vec<Instance>)> {
        if let Some(fault) = self.dangling().next() {
            return Err((fault, self.instances().to_vec()));
        }
        let net = self.finish();
        let fault = net.guard_faults().next();
        match fault {
            Some(fault) => Err((fault, net.instances)),
            None => Ok(net),
        }
    }

    /// Joins everything up. A dangling node becomes a part that never fires, or a drain.
    pub fn finish(mut self) -> Net {
        let nodes = std::mem::take(&mut self.nodes);
        // A branching node becomes a part, and hands out its ends as its arrows come by.
        let mut next_ends: Vec<Option<[End; 2]>> = Vec::with_capacity(nodes.len());
        for &Node { origin, arrows_in, arrows_out } in &nodes {
            next_ends.push(((arrows_in, arrows_out) != (1, 1)).then(|| {
                let part = self.add_part(Kind::Node, arrows_in, arrows_out, origin);
                [End { part, index: 0 }, End { part, index: arrows_in }]
            }));
        }
        let mut onward = vec![0; nodes.len()];
        for (arrow, (from, to)) in self.arrows.iter_mut().enumerate() {
            for (terminal, side) in [(to, 0), (from, 1)] {
                let Terminal::Node(NodeId(node)) = *terminal else { continue };
                match &mut next_ends[node as usize] {
                    Some(next) => {
                        *terminal = Terminal::End(next[side]);
                        next[side].index += 1;
                    }
                    None if side == 1 => onward[node as usize] = arrow,
                    None => {}
                }
            }
        }
        let mut net = self.net;
        for &(from, mut to) in &self.arrows {
            let Terminal::End(from) = from else { continue };
            let to = loop {
                match to {
                    Terminal::End(end) => break end,
                    Terminal::Node(node) => to = self.arrows[onward[node.0 as usize]].1,
                }
            };
            let (left, right) = (net.end_index(from), net.end_index(to));
            net.peers[left] = to;
            net.peers[right] = from;
        }
        net.cyclic = net.upstream_first().len() < net.part_count();
        net
    }
}

impl Net {
    /// The guards that need a result which exists only once their step fires.
    pub fn guard_faults(&self) -> impl Iterator<Item = Fault> {
        self.premature_guards().into_iter().map(|(function, guard)| {
            let Origin { instance, role } = self.origin(guard);
            let (function, guard) = (self.name(function), self.name(guard));
            let message = format!(
                "`{guard}` would test the result of `{function}`, which runs only once the step fires; \
                 use `map_ref`, or put a buffer such as `fifo1()` in between"
            );
            Fault { instance, mark: role.mark(&self.instance(instance).shape), message }
        })
    }
}
