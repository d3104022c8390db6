//! Makes one net of a connector's fixed wiring, its [`Core`], and the wiring of its parties.
//!
//! Each party is flattened on its own, to a [`Fragment`]. The macro grafts one or two on the core, and checks
//! the result. The run time grafts each on a *seat*, behind gates, so that it can come and go while the net
//! stays as it is.

mod fragment;
mod graft;
mod prospect;

use std::collections::BTreeMap;

pub use fragment::Fragment;
pub use graft::{Crossing, Fan, Joints, Seat, Seating, Sitter};

use crate::Shared;
use crate::net::{Builder, InstanceId, Kind, NodeId, Origin, Role};
use crate::shape::{Direction, FamilyId, PartyId, Shape};

/// A node that parties may share: its family, and its index if that is an array.
type SharedNode = (FamilyId, Option<u32>);

/// All of a connector but its parties.
#[derive(Debug)]
pub struct Core {
    builder: Builder,
    /// The use of the definition that has the blocks. It is not the first if the connector is an alias.
    instance: InstanceId,
    shape: Shared<Shape>,
    nodes: BTreeMap<SharedNode, NodeId>,
    lens: Vec<Option<usize>>,
}

impl Core {
    /// Takes a flattened connector whose ports are exposed. With no `party` block, it is all of it.
    pub fn new(builder: Builder) -> Self {
        let at =
            builder.instances().iter().position(|it| !it.shape.parties.is_empty()).unwrap_or(0);
        let (instance, owner) = (InstanceId(at as u32), &builder.instances()[at]);
        let shape = owner.shape.clone();
        let nodes = (0..).map(NodeId).zip(&builder.nodes);
        let nodes =
            nodes.filter_map(|(id, node)| Some((shared(node.origin, instance, &shape)?, id)));
        let nodes: BTreeMap<_, _> = nodes.collect();
        let mut lens: Vec<_> = shape.families.iter().map(|it| it.len.as_ref().map(|_| 0)).collect();
        for (family, _) in nodes.keys() {
            lens[family.0 as usize].iter_mut().for_each(|len| *len += 1);
        }
        Self { builder, instance, shape, nodes, lens }
    }

    /// The definition that has the blocks.
    pub fn shape(&self) -> &Shared<Shape> {
        &self.shape
    }

    /// Its use in the net.
    pub fn instance(&self) -> InstanceId {
        self.instance
    }

    /// For [`flatten_party`](crate::flatten::flatten_party).
    pub fn lens(&self) -> &[Option<usize>] {
        &self.lens
    }

    /// How many parts it has, besides nodes. They come first in every net that is made of it.
    pub fn part_count(&self) -> usize {
        self.builder.net.part_count()
    }

    /// Whether the order in which parties of this kind have joined makes a difference.
    pub fn is_ordered(&self, party: PartyId) -> bool {
        self.builder.taps.iter().any(|tap| {
            self.shape.family(tap.family).party == Some(party)
                && matches!(tap.hub, Some(Kind::Priority | Kind::Function(_)))
        })
    }

    /// How many kinds of party have an output.
    pub fn joiners_with_outputs(&self) -> usize {
        (0..self.shape.parties.len() as u32).filter(|&it| self.has_output(PartyId(it))).count()
    }

    /// Whether parties of this kind have an output.
    pub fn has_output(&self, party: PartyId) -> bool {
        self.shape.parties[party.index()].ports.iter().any(|&(_, it)| it == Direction::Output)
    }
}

/// What a node is, if it is one that parties share.
fn shared(origin: Origin, owner: InstanceId, shape: &Shape) -> Option<SharedNode> {
    match origin.role {
        Role::Named(family, index) if origin.instance == owner => {
            shape.family(family).party.is_none().then_some((family, index))
        }
        _ => None,
    }
}
