//! The wiring of one party.

use std::hash::{Hash, Hasher};

use super::Core;
use crate::Digest;
use crate::flatten::{Host, Ports, flatten, flatten_party};
use crate::net::{Builder, InstanceId, Origin, PartId, Stop};
use crate::shape::{LeafId, PartyId, SiteId};

/// A flattened party. Those whose parameters give the same wiring are equal.
#[derive(Debug)]
pub struct Fragment {
    /// Its block.
    pub party: PartyId,
    pub(super) builder: Builder,
    digest: u64,
}

impl Fragment {
    /// Takes what [`flatten_party`] has made.
    pub fn new(party: PartyId, mut builder: Builder, ports: &Ports) -> Self {
        ports.expose(&mut builder);
        let mut digest = Digest::default();
        builder.nodes.iter().for_each(|node| (party, node.origin).hash(&mut digest));
        Self { party, builder, digest: digest.finish() }
    }

    /// The wiring of every party of a kind, unless that depends on parameters. None of the user's code runs.
    pub fn sketch(core: &Core, party: PartyId) -> Option<Self> {
        let mut host = Sketcher(Builder::new(core.builder.limit()));
        let ports = flatten_party(core.shape.clone(), party, &core.lens, &mut host).ok()?;
        Some(Self::new(party, host.0, &ports))
    }

    /// How many parts it has, besides nodes. They come first in its seat.
    pub fn part_count(&self) -> usize {
        self.builder.net.part_count()
    }

    fn parts(&self) -> impl Iterator<Item = (Origin, u32, u32)> {
        let net = &self.builder.net;
        net.parts().map(|it| (net.origin(it), net.part(it).inputs, net.part(it).outputs))
    }

    fn nodes(&self) -> impl Iterator<Item = Origin> {
        self.builder.nodes.iter().map(|node| node.origin)
    }

    fn users(&self) -> impl Iterator<Item = Option<(InstanceId, SiteId)>> {
        self.builder.instances().iter().map(|it| it.user)
    }
}

impl PartialEq for Fragment {
    fn eq(&self, other: &Self) -> bool {
        (self.party, &self.builder.arrows) == (other.party, &other.builder.arrows)
            && self.parts().eq(other.parts())
            && self.nodes().eq(other.nodes())
            && self.users().eq(other.users())
    }
}

impl Eq for Fragment {}

impl Hash for Fragment {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest.hash(state);
    }
}

/// Knows no leaf, and of the definitions in a block only their shapes.
struct Sketcher(Builder);

impl Host for Sketcher {
    fn builder(&mut self) -> &mut Builder {
        &mut self.0
    }

    fn leaf(&mut self, _: LeafId, _: &[usize]) -> Result<i128, Stop> {
        Err(Stop::Unknown)
    }

    fn items(&mut self, _: LeafId, _: &[usize]) -> Result<Vec<usize>, Stop> {
        Err(Stop::Unknown)
    }

    fn equip(&mut self, _: SiteId, _: PartId, _: &[usize]) -> Result<(), String> {
        Ok(())
    }

    fn instantiate(&mut self, user: (InstanceId, SiteId), _: &[usize]) -> Result<Ports, Stop> {
        let shape = self.0.instances()[user.0.0 as usize].shape.site(user.1).shape.clone();
        flatten(shape.ok_or(Stop::Unknown)?, Some(user), self)
    }
}
