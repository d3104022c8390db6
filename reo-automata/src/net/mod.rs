//! A flattened connector: parts, joined end to end by wires.
//!
//! Ports and branching nodes are parts too. A node with one arrow in and one out leaves no trace,
//! so a row of arrows is one wire.

mod automata;
mod builder;
mod flow;
mod looks;
mod queues;

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::OnceLock;

use crate::Digest;
use crate::shape::PartyId;

pub use builder::{Builder, Fault, Instance, InstanceId, NodeId, Origin, Role, Stop, Terminal};

pub(crate) use builder::Tap;

pub use crate::part::*;

/// Names a part of a [`Net`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PartId(pub u32);

impl PartId {
    /// The part's place in tables that have an entry for every part.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One end of a part. A part numbers its inputs first, then its outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct End {
    /// Whose end it is.
    pub part: PartId,
    /// Which of its ends.
    pub index: u32,
}

/// A part's behaviour and how many ends it has.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// Its automaton.
    pub kind: Kind,
    /// How many ends values enter by.
    pub inputs: u32,
    /// How many ends values leave by.
    pub outputs: u32,
    first_end: u32,
}

impl Part {
    /// The indices of its output ends.
    #[inline]
    pub fn output_ends(&self) -> Range<u32> {
        self.inputs..self.inputs + self.outputs
    }
}

/// A flattened connector.
#[derive(Clone, Debug)]
pub struct Net {
    pub(crate) parts: Vec<Part>,
    peers: Vec<End>,
    tables: Vec<Table>,
    origins: Vec<Origin>,
    instances: Vec<Instance>,
    pub(crate) ports: Vec<Vec<PartId>>,
    /// For each seat its parts, its block, and the number of the party that has taken it.
    pub(crate) seats: Vec<(Range<u32>, PartyId, OnceLock<u64>)>,
    cyclic: bool,
}

impl Net {
    /// How many parts it has.
    #[inline]
    pub fn part_count(&self) -> usize {
        self.parts.len()
    }

    /// How many ends its parts have in all.
    pub fn end_count(&self) -> usize {
        self.peers.len()
    }

    /// All parts, in order.
    pub fn parts(&self) -> impl DoubleEndedIterator<Item = PartId> + use<> {
        (0..self.parts.len() as u32).map(PartId)
    }

    /// Looks a part up.
    #[inline]
    pub fn part(&self, part: PartId) -> &Part {
        &self.parts[part.index()]
    }

    /// What a part does.
    #[inline]
    pub fn kind(&self, part: PartId) -> Kind {
        self.part(part).kind
    }

    /// The end's place in tables that have an entry for every end.
    #[inline]
    pub fn end_index(&self, end: End) -> usize {
        (self.part(end.part).first_end + end.index) as usize
    }

    /// The other end of the wire.
    #[inline]
    pub fn peer(&self, end: End) -> End {
        self.peers[self.end_index(end)]
    }

    /// The automaton of a part that a user defined.
    #[inline]
    pub fn table(&self, table: TableId) -> &Table {
        &self.tables[table.0 as usize]
    }

    /// The automata that users defined, in the order of their ids.
    pub fn tables(&self) -> &[Table] {
        &self.tables
    }

    /// The ports, one list for each declaration, in the order written.
    pub fn ports(&self) -> &[Vec<PartId>] {
        &self.ports
    }

    /// Where in the source a part comes from.
    pub fn origin(&self, part: PartId) -> Origin {
        self.origins[part.index()]
    }

    /// Looks up a use of a definition. The first is the connector itself.
    pub fn instance(&self, instance: InstanceId) -> &Instance {
        &self.instances[instance.0 as usize]
    }

    /// All uses of definitions.
    pub fn instances(&self) -> &[Instance] {
        &self.instances
    }

    /// What the user calls a part: `tails[2]`, `x`, `readers[0].hear` or `fifo1()`.
    pub fn name(&self, part: PartId) -> String {
        let origin = self.origin(part);
        origin.role.name_in_party(&self.instance(origin.instance).shape, self.sitter(part))
    }

    /// The [seat](crate::party::Seat) that a part is in, unless it is a node or belongs to no party.
    pub fn seat_of(&self, part: PartId) -> Option<usize> {
        let at = self.seats.partition_point(|(parts, ..)| parts.end <= part.0);
        self.seats.get(at).filter(|(parts, ..)| parts.contains(&part.0)).map(|_| at)
    }

    /// Notes the number of the party that takes a seat. Each is taken once.
    pub fn seat(&self, seat: usize, number: u64) {
        self.seats[seat].2.get_or_init(|| number);
    }

    /// The number of the party that a part belongs to.
    pub fn sitter(&self, part: PartId) -> Option<u64> {
        self.seats[self.seat_of(part)?].2.get().copied()
    }

    /// What the user calls that party: `readers[2]`.
    pub fn party_name(&self, part: PartId) -> Option<String> {
        let (_, block, number) = &self.seats[self.seat_of(part)?];
        let owner = self.instances.iter().find(|it| !it.shape.parties.is_empty())?;
        Some(format!("{}[{}]", owner.shape.parties[block.index()].name, number.get()?))
    }

    /// Whether a part is a buffer that may start with values.
    pub fn is_filled(&self, part: PartId) -> bool {
        let Origin { instance, role: Role::Site(site) } = self.origin(part) else { return false };
        self.instance(instance).shape.site(site).primitive.is_some_and(|it| it.is_filled)
    }

    /// Whether the wiring has a loop that passes no buffer.
    #[inline]
    pub fn is_cyclic(&self) -> bool {
        self.cyclic
    }

    /// Whether an automaton can bring about an end while all ports are open.
    pub fn may_end_by_itself(&self) -> bool {
        self.tables.iter().any(|table| table.states > 1 || table.rows.is_empty())
    }

    /// A digest of the parts and wires, equal wherever the same connector is flattened.
    pub fn fingerprint(&self) -> u64 {
        let mut digest = Digest::default();
        self.parts.iter().for_each(|it| (it.kind, it.inputs, it.outputs).hash(&mut digest));
        self.peers.iter().for_each(|peer| peer.hash(&mut digest));
        digest.finish()
    }
}
