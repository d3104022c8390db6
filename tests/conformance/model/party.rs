//! Parties. A net has the wiring of a few for each block, and a state says which of those are present.
//!
//! A *place* is used again once its party has been freed. The last of each block stays vacant, so that
//! there is always one for the parties that are yet to come.

use std::ops::Range;

use super::net::{Net, State};
use super::part::{Kind, Part};
use super::{Set, has, members, set_of};

/// The text of a `party` block.
#[derive(Clone)]
pub struct Block {
    pub field: &'static str,
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    /// Its `let` nodes.
    pub nodes: Vec<String>,
    pub wiring: &'static str,
    /// Whether the compiler takes its wiring to depend on parameters.
    pub varies: bool,
}

/// What came of a `join`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Admission {
    Joined,
    Closed,
    Disconnected,
}

/// Room for one party.
pub struct Place {
    pub name: String,
    /// Joiners have numbers as ports do, and close as they do.
    pub joiner: usize,
    /// The inputs come first.
    pub ports: Range<usize>,
    /// Whether it is the one that stays vacant.
    pub is_spare: bool,
    /// Those that have an end in it.
    pub(super) wires: Set,
    /// Those whose other end is outside.
    pub(super) arrows: Set,
    /// Its parts alone, with a port at the far end of each arrow.
    pub(super) alone: Net,
}

impl Place {
    pub(super) fn new(
        parts: &[Part],
        number: usize,
        (name, joiner, ports, is_spare): (String, usize, Range<usize>, bool),
    ) -> Place {
        let own = || parts.iter().filter(|part| part.place == Some(number));
        let ins = set_of(own().flat_map(|part| part.ins.clone()));
        let outs = set_of(own().flat_map(|part| part.outs.clone()));
        let own_or_blank = |part: &Part| {
            if part.place == Some(number) { part.clone() } else { Part::new(Kind::Node) }
        };
        let mut alone: Vec<_> = parts.iter().map(own_or_blank).collect();
        let sender = |wire| Part { outs: vec![wire], ..Part::new(Kind::Input) };
        let receiver = |wire| Part { ins: vec![wire], ..Part::new(Kind::Output) };
        alone.extend(members(ins & !outs).map(sender).chain(members(outs & !ins).map(receiver)));
        let alone = Net::of_parts(alone);
        Place { name, joiner, ports, is_spare, wires: ins | outs, arrows: ins ^ outs, alone }
    }

    /// Whether an arrow leads to outputs of the party, and all of those are closed.
    pub(super) fn leads_to_closed_outputs(&self, arrow: usize, closed: Set) -> bool {
        let source = self.alone.source[arrow];
        let reached = set_of(self.alone.downstream(source, |_| true));
        let outputs = reached & self.alone.outputs & set_of(self.ports.clone());
        self.alone.parts[source].place.is_none() && outputs != 0 && outputs & !closed == 0
    }
}

impl Net {
    /// The ports of all places. Each counts as closed until a party takes it.
    pub(super) fn ports_of_parties(&self) -> Set {
        set_of(self.places.iter().flat_map(|place| place.ports.clone()))
    }

    /// Puts a party with fresh buffers in a place.
    pub(super) fn admit(&self, state: &mut State, place: usize) {
        self.refresh(state, place);
        state.present.push(place);
        state.absent &= !self.places[place].wires;
    }

    pub(super) fn free(&self, state: &mut State, place: usize) {
        self.refresh(state, place);
        state.present.retain(|&other| other != place);
        state.absent |= self.places[place].wires;
    }

    fn refresh(&self, state: &mut State, place: usize) {
        for (part, memory) in self.parts.iter().zip(&mut state.memories) {
            if part.place == Some(place) {
                *memory = part.start.clone();
            }
        }
    }

    /// The wires that will never fire if these ports and joiners take no part. Through any other
    /// joiner more parties will come, with all their ports open.
    pub(super) fn barred(&self, state: &State, shut: Set) -> Set {
        let mut barred =
            members(shut).fold(state.absent, |all, port| all | self.parts[port].ends());
        for (number, place) in self.places.iter().enumerate() {
            if !state.present.contains(&number) && !has(shut, place.joiner) {
                barred &= !place.wires;
            }
        }
        barred
    }

    /// Sorts the ends in of a part: as they are written, and those of one `field.node` as their
    /// parties joined. `None` for that of a party that is not `present`.
    pub(super) fn rank(&self, wire: usize, present: &[usize]) -> Option<(usize, usize)> {
        let Some(&crowd) = self.parts[self.sink[wire]].crowds.iter().find(|&&it| has(it, wire))
        else {
            return Some((wire, 0));
        };
        let own = self.parts[self.source[wire]].place;
        Some((members(crowd).next()?, present.iter().position(|&place| Some(place) == own)?))
    }
}
