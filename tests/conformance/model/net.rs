//! A connector as parts joined end to end by wires, and what its wiring alone tells.

use std::collections::BTreeSet;
use std::ops::Index;

use super::part::{Kind, Memory, Part};
use super::party::{Block, Place};
use super::step::Step;
use super::{Set, has, members, parse, set_of};

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// That of each part.
    pub memories: Vec<Memory>,
    /// The places that have a party, in the order in which those joined.
    pub present: Vec<usize>,
    /// The wires of the other places, and the arrows that have gone.
    pub absent: Set,
}

impl Index<usize> for State {
    type Output = Memory;

    fn index(&self, part: usize) -> &Memory {
        &self.memories[part]
    }
}

pub struct Net {
    /// A port's number is that of its part. The inputs come first, then the outputs, the joiners, and
    /// the ports of each place.
    pub(super) parts: Vec<Part>,
    /// Those of the ports and joiners.
    pub names: Vec<String>,
    pub places: Vec<Place>,
    pub(super) inputs: Set,
    pub(super) outputs: Set,
    pub(super) joiners: Set,
    /// For each wire, the part that it leaves.
    pub(super) source: Vec<usize>,
    /// For each wire, the part that it enters.
    pub(super) sink: Vec<usize>,
    pub(super) steps: Vec<Step>,
}

impl Net {
    pub fn new(inputs: &[String], outputs: &[String], wiring: &str) -> Net {
        Net::with_parties(inputs, outputs, wiring, &[])
    }

    pub fn with_parties(
        inputs: &[String],
        outputs: &[String],
        wiring: &str,
        blocks: &[Block],
    ) -> Net {
        let (parts, names, places) = parse::connector(inputs, outputs, wiring, blocks);
        let mut net = Net { names, places, ..Net::of_parts(parts) };
        // A joiner counts as an output if its block has one.
        let first = inputs.len() + outputs.len();
        let numbered = (first..).zip(blocks).filter(|(_, block)| !block.outputs.is_empty());
        net.outputs |= set_of(numbered.map(|(joiner, _)| joiner));
        net
    }

    pub(super) fn of_parts(parts: Vec<Part>) -> Net {
        let wires = parts.iter().flat_map(|part| &part.ins).max().map_or(0, |last| last + 1);
        let (mut source, mut sink) = (vec![0; wires], vec![0; wires]);
        for (index, part) in parts.iter().enumerate() {
            part.outs.iter().for_each(|&wire| source[wire] = index);
            part.ins.iter().for_each(|&wire| sink[wire] = index);
        }
        let all =
            |is: fn(&Kind) -> bool| set_of((0..parts.len()).filter(|&it| is(&parts[it].kind)));
        let mut net = Net {
            names: Vec::new(),
            places: Vec::new(),
            inputs: all(|kind| matches!(kind, Kind::Input)),
            outputs: all(|kind| matches!(kind, Kind::Output)),
            joiners: all(|kind| matches!(kind, Kind::Joiner)),
            parts,
            source,
            sink,
            steps: Vec::new(),
        };
        net.steps = Step::all(&net);
        net
    }

    /// The ports that it has from the start.
    pub fn fixed_ports(&self) -> Vec<usize> {
        let is_fixed = |&port: &usize| !has(self.joiners | self.ports_of_parties(), port);
        (0..self.names.len()).filter(is_fixed).collect()
    }

    pub fn joiners(&self) -> Vec<usize> {
        members(self.joiners).collect()
    }

    pub fn is_input(&self, port: usize) -> bool {
        has(self.inputs, port)
    }

    /// Whether some step needs the operations at two ports.
    pub fn has_rendezvous(&self) -> bool {
        self.steps.iter().any(|step| step.ports.count_ones() > 1)
    }

    pub fn number_of_steps(&self) -> usize {
        self.steps.len()
    }

    pub(super) fn describe(&self, wire: usize) -> String {
        let part = |part: usize| format!("{:?} {part}", self.parts[part].kind);
        format!("{} -> {}", part(self.source[wire]), part(self.sink[wire]))
    }

    pub(super) fn start(&self) -> State {
        State {
            memories: self.parts.iter().map(|part| part.start.clone()).collect(),
            present: Vec::new(),
            absent: self.places.iter().fold(0, |wires, place| wires | place.wires),
        }
    }

    /// Lets every `detachable()` drop values as well as pass them.
    pub(super) fn detach(&self, memories: &mut [Memory]) {
        for (part, memory) in self.parts.iter().zip(memories) {
            memory.cut_off |= matches!(part.kind, Kind::Detachable);
        }
    }

    /// The parts that the values of `from` reach, going on through the kinds that `through` allows.
    pub(super) fn downstream(
        &self,
        from: usize,
        through: impl Fn(&Kind) -> bool,
    ) -> BTreeSet<usize> {
        let mut reached = BTreeSet::new();
        let mut wires = self.parts[from].outs.clone();
        while let Some(wire) = wires.pop() {
            let part = &self.parts[self.sink[wire]];
            if reached.insert(self.sink[wire]) && through(&part.kind) {
                wires.extend(&part.outs);
            }
        }
        reached
    }

    /// Whether a value of this buffer can reach a port or a user function. A lock's token cannot.
    pub(super) fn is_looked_at(&self, buffer: usize) -> bool {
        use Kind::*;
        self.downstream(buffer, |kind| !matches!(kind, Signal)).into_iter().any(|part| {
            matches!(
                self.parts[part].kind,
                Output | Filter(_) | Route | Map | MapRef | Split | Scan
            )
        })
    }

    /// Whether what enters this part can reach a guard within one step.
    pub(super) fn feeds_a_guard(&self, part: usize) -> bool {
        let reached = self.downstream(part, |kind| !kind.is_buffer());
        !self.parts[part].kind.is_buffer()
            && reached.iter().any(|&part| self.parts[part].kind.is_guard())
    }

    /// Whether a guard needs the result of a `map` or `scan` of its own step: a compile error.
    pub fn guards_a_result(&self) -> bool {
        (0..self.parts.len())
            .any(|part| self.parts[part].kind.runs_once() && self.feeds_a_guard(part))
    }

    /// Whether a `signal()` feeds itself within a step. It needs no value, so whether that makes a
    /// value cause itself is a matter of taste.
    pub fn has_signal_loop(&self) -> bool {
        (0..self.parts.len())
            .filter(|&part| matches!(self.parts[part].kind, Kind::Signal))
            .any(|part| self.downstream(part, |kind| !kind.is_buffer()).contains(&part))
    }
}
