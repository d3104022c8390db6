//! The automaton of each kind of part.
//!
//! Transitions are numbered, and computed when asked for, so that a part with a million ends needs
//! no table. A transition's number is its *alternative*.

use std::ops::Range;

use super::{End, Net, PartId};
use crate::part::{
    Buffer, Call, Condition, Direction, Ends, Flow, Gate, Guard, Kind, Row, Source, Transition,
};

const PASS: Transition = Transition {
    inputs: Ends::NONE,
    outputs: Ends::NONE,
    needs: None,
    enters: None,
    closed: 0,
    guard: None,
    flow: Flow::Pass,
};

impl Net {
    /// All alternatives of a part.
    #[inline]
    pub fn alternatives(&self, part: PartId) -> Range<u32> {
        let part = self.part(part);
        0..match part.kind {
            Kind::Input | Kind::Output | Kind::Function(_) | Kind::SyncDrain => 1,
            Kind::Node | Kind::Priority | Kind::Seq => part.inputs,
            Kind::Router | Kind::Route => part.outputs,
            Kind::Lossy | Kind::Filter | Kind::Detachable => 2,
            Kind::Buffer(Buffer::Constant) => 1,
            Kind::Buffer(Buffer::Fifo1) => 2,
            Kind::Buffer(_) | Kind::Gate(_) => 3,
            Kind::Table(table) => self.table(table).rows.len() as u32,
        }
    }

    /// A short range that holds every alternative in which `end` fires, and perhaps others.
    #[inline]
    pub fn alternatives_at(&self, end: End) -> Range<u32> {
        let part = self.part(end.part);
        let is_input = end.index < part.inputs;
        match part.kind {
            Kind::Node | Kind::Priority | Kind::Seq if is_input => end.index..end.index + 1,
            Kind::Router | Kind::Route | Kind::Lossy | Kind::Filter | Kind::Detachable
                if !is_input =>
            {
                end.index - 1..end.index
            }
            _ => self.alternatives(end.part),
        }
    }

    /// The row that an alternative is, if its part is an automaton.
    #[inline]
    pub fn row(&self, part: PartId, alternative: u32) -> Option<&Row> {
        let Kind::Table(table) = self.kind(part) else { return None };
        Some(&self.table(table).rows[alternative as usize])
    }

    /// One alternative of a part.
    #[inline]
    pub fn transition(&self, part: PartId, alternative: u32) -> Transition {
        let part = self.part(part);
        let all_inputs = Ends::Run { first: 0, len: part.inputs };
        let all_outputs = Ends::Run { first: part.inputs, len: part.outputs };
        let all = Transition { inputs: all_inputs, outputs: all_outputs, ..PASS };
        let only_if = |ends: Ends, fires: bool| if fires { ends } else { Ends::NONE };
        let guard = Some(Guard { test: 0, outcome: alternative, sees: all_inputs });
        let pass_or_drop = Transition { outputs: only_if(all_outputs, alternative == 0), ..all };
        let pending = Some(Condition::Pending);
        match part.kind {
            Kind::Input => Transition { needs: pending, flow: Flow::Send, ..all },
            Kind::Output => Transition { needs: pending, flow: Flow::Receive, ..all },
            Kind::Node | Kind::Priority => Transition { inputs: Ends::one(alternative), ..all },
            Kind::Router => Transition { outputs: Ends::one(1 + alternative), ..all },
            Kind::Route => Transition { outputs: Ends::one(1 + alternative), guard, ..all },
            Kind::Lossy => pass_or_drop,
            Kind::Filter => Transition { guard, ..pass_or_drop },
            Kind::Detachable => Transition {
                needs: (alternative == 1).then_some(Condition::State(1)),
                ..pass_or_drop
            },
            Kind::Function(call) => Transition {
                flow: Flow::Call {
                    call,
                    args: all_inputs,
                    borrows: only_if(all_inputs, call == Call::Inspect),
                    results: all_outputs,
                },
                ..all
            },
            Kind::SyncDrain => all,
            Kind::Gate(direction) => {
                let [outside, inside] =
                    [Gate::Inside, Gate::Skip].map(|it| alternative != it as u32);
                let is_entrance = direction == Direction::Input;
                Transition {
                    inputs: only_if(all_inputs, if is_entrance { outside } else { inside }),
                    outputs: only_if(all_outputs, if is_entrance { inside } else { outside }),
                    needs: Some(Condition::State(alternative)),
                    ..PASS
                }
            }
            Kind::Seq => Transition {
                inputs: Ends::one(alternative),
                needs: Some(Condition::State(alternative)),
                enters: (part.inputs > 1).then(|| (alternative + 1) % part.inputs),
                ..PASS
            },
            Kind::Buffer(buffer) => Transition {
                inputs: only_if(all_inputs, alternative != Buffer::READ),
                outputs: only_if(all_outputs, alternative != Buffer::WRITE),
                needs: match alternative {
                    Buffer::WRITE => buffer.blocks().then_some(Condition::HasRoom),
                    _ => Some(Condition::HasValue),
                },
                flow: Flow::Cell { keeps: buffer.keeps() },
                ..PASS
            },
            Kind::Table(table) => {
                self.table(table).rows[alternative as usize].transition(part.inputs)
            }
        }
    }

    /// Where the value at the output `end` comes from when its part takes `alternative`.
    #[inline]
    pub fn source(&self, end: End, alternative: u32) -> Source {
        let part = self.part(end.part);
        let output = end.index - part.inputs;
        match part.kind {
            Kind::Input => Source::Port,
            // Like that of an open port, the value is not known.
            Kind::Gate(_) if alternative != Gate::Pass as u32 => Source::Port,
            Kind::Buffer(_) => Source::Cell,
            Kind::Function(_) => Source::Result(output),
            Kind::Node | Kind::Priority => Source::Input(alternative),
            Kind::Table(table) => self.table(table).rows[alternative as usize].source(output),
            _ => Source::Input(0),
        }
    }
}

impl Row {
    fn results(&self) -> u64 {
        self.passes.iter().fold(self.outputs, |bits, (output, _)| bits & !(1 << output))
    }

    fn transition(&self, first_output: u32) -> Transition {
        let inputs = |bits| Ends::Mask { first: 0, bits };
        let outputs = |bits| Ends::Mask { first: first_output, bits };

        Transition {
            inputs: inputs(self.inputs),
            outputs: outputs(self.outputs),
            needs: Some(Condition::State(self.from)),
            enters: (self.to != self.from).then_some(self.to),
            closed: self.closed,
            guard: self.guard.map(|guard| Guard {
                test: guard.test,
                outcome: guard.outcome,
                sees: inputs(guard.sees),
            }),
            flow: if self.body {
                Flow::Call {
                    call: Call::Update,
                    args: inputs(self.takes | self.looks),
                    borrows: inputs(self.looks),
                    results: outputs(self.results()),
                }
            } else {
                Flow::Rewire
            },
        }
    }

    fn source(&self, output: u32) -> Source {
        match self.passes.iter().find(|(passed, _)| *passed == output) {
            Some(&(_, input)) => Source::Input(input),
            None => Source::Result((self.results() & ((1 << output) - 1)).count_ones()),
        }
    }
}
