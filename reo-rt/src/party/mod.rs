//! Who is present in a connector with `party` blocks, and in which seat.
//!
//! A layout has a seat for each party, and as many again that are vacant. Joining equips a vacant seat and opens
//! its gates, which takes the same time however many are present. A seat is used once. When none is left, or
//! most have been given up, the connector *moves* to a new layout; the joins and leaves since the last move pay
//! for that.
//!
//! Each block also has *phantoms*: vacant seats that nobody takes, by which the may-fire analysis knows what
//! parties may yet do.

mod moving;
mod seats;

use std::collections::HashMap;
use std::hash::BuildHasherDefault;
use std::sync::Arc;

use reo_automata::Digest;
use reo_automata::net::PartId;
use reo_automata::party::{Core, Fragment};
use reo_automata::shape::PartyId;

pub(crate) use moving::{Gathered, Plan};

use crate::layout::Layout;
use crate::value::Cloners;

/// Its order is the same in every run.
type Map<K, V> = HashMap<K, V, BuildHasherDefault<Digest>>;

/// Names a party. Those of a block are numbered from 0, in the order in which they join.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Ticket {
    pub(crate) block: PartyId,
    pub(crate) number: u64,
}

/// Names a part in every layout: by its party, if it has one, and its place among the parts of that.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Key {
    pub(crate) ticket: Option<Ticket>,
    pub(crate) offset: u32,
}

struct Member {
    fragment: Arc<Fragment>,
    seat: usize,
}

struct Block {
    is_open: bool,
    /// The wiring of its phantoms, if that is known.
    sketch: Option<Fragment>,
    joined: u64,
    present: usize,
}

/// The seats for parties with one wiring.
#[derive(Default)]
struct Vacancies {
    /// The next one last.
    seats: Vec<usize>,
    taken: usize,
}

pub(crate) struct Roster {
    pub(crate) core: Arc<Core>,
    pub(crate) cloners: Cloners,
    blocks: Vec<Block>,
    members: Map<Ticket, Member>,
    vacancies: Map<Arc<Fragment>, Vacancies>,
    /// For each fan, how many arrows of parties it has.
    attendance: Vec<u32>,
    /// How many parts the core and the members have.
    parts: usize,
    /// How many parties have been freed since the last move.
    freed: usize,
}

impl Roster {
    pub(crate) fn new(core: Core, cloners: Cloners) -> Self {
        let block = |id| Block {
            is_open: true,
            sketch: Fragment::sketch(&core, id),
            joined: 0,
            present: 0,
        };
        let blocks = (0..core.shape().parties.len() as u32).map(PartyId).map(block).collect();
        let (members, vacancies, attendance) = Default::default();
        let parts = core.part_count();
        Self { core: core.into(), cloners, blocks, members, vacancies, attendance, parts, freed: 0 }
    }

    pub(crate) fn is_open(&self, block: PartyId) -> bool {
        self.blocks[block.index()].is_open
    }

    /// Whether some joiner has closed.
    pub(crate) fn has_closed(&self) -> bool {
        self.blocks.iter().any(|block| !block.is_open)
    }

    /// It must be followed by a move.
    pub(crate) fn close(&mut self, block: PartyId) {
        self.blocks[block.index()].is_open = false;
    }

    /// How many parties of a block have not been freed.
    pub(crate) fn len(&self, block: PartyId) -> usize {
        self.blocks[block.index()].present
    }

    /// How many parts the connector would have with one more party.
    pub(crate) fn parts_with(&self, fragment: &Fragment) -> usize {
        self.parts + fragment.part_count()
    }

    /// The seat of a party, until it is freed.
    #[inline]
    pub(crate) fn seat(&self, ticket: Ticket) -> Option<usize> {
        self.members.get(&ticket).map(|member| member.seat)
    }

    /// The part that a key names, until its party is freed.
    #[inline]
    pub(crate) fn part(&self, layout: &Layout, Key { ticket, offset }: Key) -> Option<PartId> {
        let Some(ticket) = ticket else { return Some(PartId(offset)) };
        Some(PartId(layout.seating.seats[self.seat(ticket)?].parts.start + offset))
    }

    /// The seat that the next party with this wiring takes, if one is left.
    pub(crate) fn vacancy(&self, fragment: &Fragment) -> Option<usize> {
        self.vacancies.get(fragment)?.seats.last().copied()
    }

    /// Whether so many seats have been given up that a move pays.
    pub(crate) fn is_sparse(&self) -> bool {
        self.freed > 16 + 2 * self.members.len()
    }
}
