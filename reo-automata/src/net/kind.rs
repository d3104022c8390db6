//! The automaton of each kind of part.
//!
//! Transitions are numbered, and computed when asked for, so that a part with a million ends needs
//! no table. A transition's number is its *alternative*.

use std::ops::Range;

use super::{Condition, End, Ends, Flow, Guard, Net, PartId, Source, Transition};
use crate::List;

/// What a part does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A port that users send to.
    Input,
    /// A port that users receive from.
    Output,
    /// Takes from one input and gives to all outputs. Alternative `i` takes from input `i`.
    Node,
    /// A node that prefers its earlier inputs.
    Priority,
    /// Gives to one output. Alternative `i` gives to output `i`.
    Router,
    /// A router whose test picks the output.
    Route,
    /// Passes (alternative 0) or, less gladly, drops (1).
    Lossy,
    /// Passes (0) or drops (1), as its test says.
    Filter,
    /// Passes (0) or, once the run time has put it in state 1, drops (1).
    Detachable,
    /// Fires all ends at once and applies a function.
    Function(Call),
    /// Drops a value from every input at once.
    SyncDrain,
    /// Drops a value from input `i` in state `i`.
    Seq,
    /// Holds values from one step to a later one.
    Buffer(Buffer),
    /// An automaton that a user defined. Its alternatives are its rows.
    Table(TableId),
}

/// How a function treats its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Call {
    /// Takes them, and runs exactly once, when its step fires.
    Consume,
    /// The same, and changes memory of its own.
    Update,
    /// Takes them, but can give them back, so a guard may see its results: `zip`, `share`.
    Rearrange,
    /// Only looks at its one argument.
    Inspect,
    /// Needs no value, and gives `()`.
    Signal,
}

/// The kinds of buffer. Their alternatives are [`READ`](Self::READ), [`WRITE`](Self::WRITE) and
/// [`BOTH`](Self::BOTH), as far as they have them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Buffer {
    /// One place, never read and written in one step.
    Fifo1,
    /// Refuses a value when full.
    Queue,
    /// Drops its oldest value when full.
    Overwrite,
    /// Gives its latest value again and again.
    Variable,
    /// Has no input, and gives its one value again and again.
    Constant,
}

impl Buffer {
    /// The alternative that only reads.
    pub const READ: u32 = 0;
    /// The alternative that only writes.
    pub const WRITE: u32 = 1;
    /// The alternative that reads and then writes.
    pub const BOTH: u32 = 2;

    /// Whether it makes its writer wait when it is full.
    #[inline]
    pub fn blocks(self) -> bool {
        matches!(self, Self::Fifo1 | Self::Queue)
    }

    /// Whether a value stays after it is read.
    #[inline]
    pub fn keeps(self) -> bool {
        matches!(self, Self::Variable | Self::Constant)
    }
}

/// Names a [`Table`] of a [`Net`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TableId(pub u32);

/// An automaton that a user defined. State 0 is the start, and a state without rows is final.
#[derive(Clone, Debug)]
pub struct Table {
    /// How many states it has.
    pub states: u32,
    /// Its transitions.
    pub rows: List<Row>,
}

/// A transition of a [`Table`]. Inputs and outputs are each numbered from 0, in the order declared.
#[derive(Clone, Debug)]
pub struct Row {
    /// The state that it leaves.
    pub from: u32,
    /// The state that it enters.
    pub to: u32,
    /// The inputs that fire, as a bit mask.
    pub inputs: u64,
    /// The outputs that fire, as a bit mask.
    pub outputs: u64,
    /// The inputs that must have ended, as a bit mask.
    pub closed: u64,
    /// What it asks of values and cells.
    pub guard: Option<RowGuard>,
    /// Pairs of an output and the input that it carries unchanged.
    pub passes: List<(u32, u32)>,
    /// The inputs that the body owns, as a bit mask. None of them is passed.
    pub takes: u64,
    /// The inputs that the body only looks at, as a bit mask.
    pub looks: u64,
    /// Whether it runs code, which makes the outputs that are not passed.
    pub body: bool,
}

/// The [`Guard`] of a [`Row`].
#[derive(Clone, Copy, Debug)]
pub struct RowGuard {
    /// Which test.
    pub test: u32,
    /// What it must give.
    pub outcome: u32,
    /// The inputs that the test looks at, as a bit mask.
    pub sees: u64,
}

impl Kind {
    /// Whether it is a port.
    #[inline]
    pub fn is_port(self) -> bool {
        matches!(self, Self::Input | Self::Output)
    }

    /// Whether it prefers its lower alternatives to its higher ones.
    #[inline]
    pub fn has_preference(self) -> bool {
        matches!(self, Self::Lossy | Self::Priority)
    }

    /// Whether it can have an effect. Every step that fires has such a part.
    pub fn is_active(self) -> bool {
        matches!(
            self,
            Self::Input
                | Self::Output
                | Self::Seq
                | Self::Buffer(_)
                | Self::Table(_)
                | Self::Function(Call::Update)
        )
    }
}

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
            Kind::Buffer(_) => 3,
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
