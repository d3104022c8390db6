//! The kinds of part, and the tables of those that users define.

use super::transition::Call;
use crate::{List, Text};

/// Which way values pass a port, or a side of a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Direction {
    /// Into the connector, part or party.
    Input,
    /// Out of it.
    Output,
}

/// What a part does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    /// An arrow into or out of a party. Its alternative is the [`Gate`] that its state names.
    Gate(Direction),
}

/// What an arrow between a party and the rest does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    /// It is there, and passes values.
    Pass,
    /// It is not there, and a step that needs all parties goes on without it.
    Skip,
    /// It fires on the party's side alone, as if the rest were ready. No arrow is ever in this state.
    Inside,
    /// It is not there, and has no alternative.
    Shut,
}

impl Gate {
    /// How many states there are.
    pub const STATES: u32 = 4;
}

/// The kinds of buffer. Their alternatives are [`READ`](Self::READ), [`WRITE`](Self::WRITE) and
/// [`BOTH`](Self::BOTH), as far as they have them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

/// Names a [`Table`] of a [`Net`](crate::net::Net).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TableId(pub u32);

/// An automaton that a user defined. State 0 is the start, and a state without rows is final.
#[derive(Clone, Debug)]
pub struct Table {
    /// How many states it has.
    pub states: u32,
    /// What they are called. A dataflow's one state has no name.
    pub names: List<Text>,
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
    /// The inputs that must have ended and the outputs that must be cut off, as a bit mask of ends.
    pub closed: u64,
    /// Whether it has an `after` or an `at`, which are part of its guard.
    pub is_timed: bool,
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

/// The [`Guard`](super::Guard) of a [`Row`].
#[derive(Clone, Copy, Debug)]
pub struct RowGuard {
    /// Which test.
    pub test: u32,
    /// What it must give.
    pub outcome: u32,
    /// The inputs that the test looks at, as a bit mask.
    pub sees: u64,
    /// Whether this outcome depends on cells or on time.
    pub has_memory: bool,
}

impl Kind {
    /// Whether it passes a value in alternative 0, and drops it in 1.
    pub fn sifts(self) -> bool {
        matches!(self, Self::Filter | Self::Lossy | Self::Detachable)
    }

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

impl Table {
    /// For each state, the first of those that it can reach and come back from.
    pub fn components(&self) -> Vec<u32> {
        let mut next = vec![Vec::new(); self.states as usize];
        self.rows.iter().for_each(|row| next[row.from as usize].push(row.to as usize));
        let reach = |from: usize| {
            let (mut seen, mut work) = (vec![false; next.len()], vec![from]);
            while let Some(state) = work.pop() {
                if !std::mem::replace(&mut seen[state], true) {
                    work.extend(&next[state]);
                }
            }
            seen
        };
        let reached: Vec<_> = (0..next.len()).map(reach).collect();
        let first = |own: usize| (0..own).find(|&it| reached[own][it] && reached[it][own]);
        (0..next.len()).map(|own| first(own).unwrap_or(own) as u32).collect()
    }
}
