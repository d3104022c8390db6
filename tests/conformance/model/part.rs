//! The table of primitives: which ends of a part fire together, and what it remembers.

use std::collections::BTreeMap;

use super::data::Data;
use super::{Set, has, members, set_of};
use crate::values::arithmetic;

#[derive(Clone, Debug)]
pub enum Kind {
    Input,
    Output,
    /// It has no ends.
    Joiner,
    /// From one end in to all ends out: a node, `merge()` or `replicate()`.
    Node,
    Priority,
    Router,
    Route,
    Lossy,
    Detachable,
    Filter(fn(u32) -> bool),
    Map,
    MapRef,
    /// `map_ref` to a pair, which `unzip()` can take apart.
    Split,
    Scan,
    Signal,
    Share,
    /// `zip()` or `gather()`.
    Join,
    Unzip,
    Fifo1,
    Queue(usize),
    Overwrite(usize),
    Variable,
    Repeat,
    /// `sync_drain()` or `drain()`.
    SyncDrain,
    AsyncDrain,
    Seq,
}

/// The state of one part.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Memory {
    /// Oldest first.
    pub held: Vec<Data>,
    /// The end that a `seq()` takes from next.
    pub turn: usize,
    /// Whether the output of a queue or a `detachable()` is cut off.
    pub cut_off: bool,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub kind: Kind,
    pub ins: Vec<usize>,
    pub outs: Vec<usize>,
    pub start: Memory,
    /// That of its party, if it has one.
    pub place: Option<usize>,
    /// Its arrows to or from parties, where it matters who is present: one set for each `field.node`.
    pub crowds: Vec<Set>,
}

impl Kind {
    /// Whether a value that enters comes out in a later step.
    pub fn is_buffer(&self) -> bool {
        matches!(self, Kind::Fifo1 | Kind::Queue(_) | Kind::Overwrite(_) | Kind::Variable)
    }

    /// Whether what comes out is the very value that enters in the same step.
    pub fn forwards(&self) -> bool {
        use Kind::*;
        matches!(self, Node | Priority | Router | Route | Lossy | Detachable | Filter(_))
    }

    /// Whether it needs a value of its own.
    pub fn takes(&self) -> bool {
        use Kind::*;
        self.is_buffer() || matches!(self, Output | Map | Scan | Share | Join | Unzip)
    }

    /// Whether it still holds a value after giving it.
    pub fn keeps(&self) -> bool {
        matches!(self, Kind::Variable | Kind::Repeat)
    }

    pub fn is_guard(&self) -> bool {
        matches!(self, Kind::Filter(_) | Kind::Route)
    }

    /// Whether its function runs exactly once, when its step fires.
    pub fn runs_once(&self) -> bool {
        matches!(self, Kind::Map | Kind::Scan)
    }
}

impl Part {
    pub fn new(kind: Kind) -> Part {
        let (ins, outs, start, crowds) = Default::default();
        Part { kind, ins, outs, start, place: None, crowds }
    }

    pub fn ends(&self) -> Set {
        set_of(self.ins.iter().chain(&self.outs).copied())
    }

    /// The arrows of parties that take part in each of its moves, as long as they are there.
    pub fn mustered(&self) -> Set {
        let all = self.crowds.iter().fold(0, |all, crowd| all | crowd);
        if matches!(self.kind, Kind::Priority) { 0 } else { all }
    }

    /// The sets of ends that can fire together, in some state and with some parties.
    pub fn moves(&self) -> Vec<Set> {
        let mut moves = self.moves_with_everybody();
        for arrow in members(self.mustered()) {
            moves.extend(moves.clone().into_iter().map(|ends| ends & !(1 << arrow)));
        }
        // With nobody present a broadcast drops its values, and the others wait.
        if matches!(self.kind, Kind::Join | Kind::SyncDrain) {
            moves.retain(|ends| self.crowds.iter().all(|crowd| ends & crowd != 0));
        }
        moves
    }

    fn moves_with_everybody(&self) -> Vec<Set> {
        use Kind::*;
        let ins = set_of(self.ins.iter().copied());
        let outs = set_of(self.outs.iter().copied());
        let one_of = |ends: &[usize], with: Set| ends.iter().map(|end| 1 << end | with).collect();
        match self.kind {
            Node | Priority | AsyncDrain | Seq => one_of(&self.ins, outs),
            Router | Route => one_of(&self.outs, ins),
            Lossy | Detachable | Filter(_) => vec![ins | outs, ins],
            Joiner => Vec::new(),
            Fifo1 => vec![ins, outs],
            Queue(_) | Overwrite(_) | Variable => vec![ins, outs, ins | outs],
            Input | Output | Map | MapRef | Split | Scan | Signal | Share | Join | Unzip
            | Repeat | SyncDrain => vec![ins | outs],
        }
    }

    /// Which of its ends in fires among `wires`; the first, if several do.
    pub fn entry(&self, wires: Set) -> Option<usize> {
        self.ins.iter().position(|&wire| has(wires, wire))
    }

    pub fn exit(&self, wires: Set) -> Option<usize> {
        self.outs.iter().position(|&wire| has(wires, wire))
    }

    /// Whether its state allows its move.
    pub fn admits(&self, memory: &Memory, wires: Set) -> bool {
        let gives = || self.exit(wires).is_some();
        let held = memory.held.len();
        match self.kind {
            Kind::Fifo1 | Kind::Queue(_) if memory.cut_off => false,
            _ if self.kind.is_buffer() && gives() => held > 0,
            Kind::Fifo1 => held == 0,
            Kind::Queue(places) => held < places,
            Kind::Detachable => gives() || memory.cut_off,
            Kind::Seq => self.entry(wires) == Some(memory.turn),
            _ => true,
        }
    }

    /// Whether its guard allows its move.
    pub fn passes(&self, wires: Set, values: &[Data]) -> bool {
        let item = || values[self.ins[0]].digest();
        match self.kind {
            Kind::Filter(test) => item().is_none_or(|n| test(n) == self.exit(wires).is_some()),
            Kind::Route => item()
                .is_none_or(|n| self.exit(wires) == Some(arithmetic::pick(n) % self.outs.len())),
            _ => true,
        }
    }

    /// The value on its end `out`, given the value that it has in `store` and those that enter it.
    /// `rank` sorts its ends in, if their order is known.
    pub fn gives(
        &self,
        out: usize,
        wires: Set,
        store: impl FnOnce() -> Data,
        rank: impl Fn(usize) -> Option<(usize, usize)>,
        values: &[Data],
    ) -> Data {
        use Kind::*;
        let item = || &values[self.ins[self.entry(wires).unwrap()]];
        match self.kind {
            Input | Repeat | Fifo1 | Queue(_) | Overwrite(_) | Variable => store(),
            Node | Priority | Router | Route | Lossy | Detachable | Filter(_) => item().clone(),
            Map => item().apply(arithmetic::next),
            MapRef => item().apply(arithmetic::peek),
            Split => Data::List(vec![item().apply(|n| n), item().apply(arithmetic::peek)]),
            Scan => match store().digest() {
                Some(sum) => item().apply(|n| arithmetic::combine(sum, n)),
                None => Data::Unknown,
            },
            Signal => Data::List(Vec::new()),
            Share => Data::Shared(Box::new(item().clone())),
            Join => {
                let firing = self.ins.iter().filter(|&&wire| has(wires, wire));
                let ranked = firing.map(|&wire| Some((rank(wire)?, values[wire].clone())));
                let ranked: Option<BTreeMap<_, _>> = ranked.collect();
                ranked.map_or(Data::Unknown, |all| Data::List(all.into_values().collect()))
            }
            Unzip => match item() {
                Data::List(items) => items[self.exit(1 << out).unwrap()].clone(),
                _ => Data::Unknown,
            },
            Output | Joiner | SyncDrain | AsyncDrain | Seq => {
                unreachable!("{self:?} has no end out")
            }
        }
    }

    /// Its state after its move, where `written` gives the value to remember of a wire.
    pub fn after(&self, memory: &Memory, wires: Set, written: impl Fn(usize) -> Data) -> Memory {
        let mut next = memory.clone();
        match self.kind {
            Kind::Seq => next.turn = (memory.turn + 1) % self.ins.len(),
            Kind::Scan => next.held = vec![written(self.outs[0])],
            _ if self.kind.is_buffer() => {
                if self.exit(wires).is_some() && !self.kind.keeps() {
                    next.held.remove(0);
                }
                if self.entry(wires).is_some() {
                    next.held.push(written(self.ins[0]));
                }
                if let (Kind::Variable, 2) = (&self.kind, next.held.len()) {
                    next.held.remove(0);
                }
                if matches!(self.kind, Kind::Overwrite(places) if next.held.len() > places) {
                    next.held.remove(0);
                }
            }
            _ => {}
        }
        next
    }

    /// As [`Part::after`], for searches of the future: only finitely many states come of it.
    pub fn foresee(&self, memory: &Memory, wires: Set) -> Memory {
        // More than any bounded queue of the corpus holds.
        const MANY: usize = 4;
        let mut next = self.after(memory, wires, |_| Data::Unknown);
        next.held.truncate(MANY.max(memory.held.len()));
        next
    }
}

impl Memory {
    pub fn head(&self) -> Data {
        self.held.first().cloned().unwrap_or(Data::Unknown)
    }

    /// The same state, with all but the first `known` values forgotten.
    pub fn blurred(&self, known: usize) -> Memory {
        let mut blurred = self.clone();
        blurred.held.iter_mut().skip(known).for_each(|data| *data = Data::Unknown);
        blurred
    }
}
