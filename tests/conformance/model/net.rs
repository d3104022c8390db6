//! A connector as parts joined end to end by wires, and what its wiring alone tells.

use std::collections::BTreeSet;

use super::part::{Kind, Memory, Part};
use super::step::Step;
use super::{Set, parse, set_of};

/// The memory of each part.
pub type State = Vec<Memory>;

pub struct Net {
    /// A port's number is that of its part: the inputs come first, then the outputs.
    pub(super) parts: Vec<Part>,
    pub(super) inputs: Set,
    pub(super) outputs: Set,
    /// For each wire, the part that it leaves.
    pub(super) source: Vec<usize>,
    /// For each wire, the part that it enters.
    pub(super) sink: Vec<usize>,
    pub(super) steps: Vec<Step>,
}

impl Net {
    pub fn new(inputs: &[String], outputs: &[String], wiring: &str) -> Net {
        let parts = parse::parts(inputs, outputs, wiring);
        let wires = parts.iter().map(|part| part.ins.len()).sum();
        let (mut source, mut sink) = (vec![0; wires], vec![0; wires]);
        for (index, part) in parts.iter().enumerate() {
            part.outs.iter().for_each(|&wire| source[wire] = index);
            part.ins.iter().for_each(|&wire| sink[wire] = index);
        }
        let mut net = Net {
            parts,
            inputs: set_of(0..inputs.len()),
            outputs: set_of(inputs.len()..inputs.len() + outputs.len()),
            source,
            sink,
            steps: Vec::new(),
        };
        net.steps = Step::all(&net);
        net
    }

    pub fn number_of_steps(&self) -> usize {
        self.steps.len()
    }

    pub(super) fn describe(&self, wire: usize) -> String {
        let part = |part: usize| format!("{:?} {part}", self.parts[part].kind);
        format!("{} -> {}", part(self.source[wire]), part(self.sink[wire]))
    }

    pub(super) fn start(&self) -> State {
        self.parts.iter().map(|part| part.start.clone()).collect()
    }

    /// Lets every `detachable()` drop values as well as pass them.
    pub(super) fn detach(&self, state: &mut State) {
        for (part, memory) in self.parts.iter().zip(state) {
            memory.cut_off |= matches!(part.kind, Kind::Detachable);
        }
    }

    /// The parts that the values of `from` reach, going on through the kinds that `through` allows.
    fn downstream(&self, from: usize, through: impl Fn(&Kind) -> bool) -> BTreeSet<usize> {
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
