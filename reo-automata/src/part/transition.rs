//! One transition of one part: which ends fire, when, and what flows between them.

/// How a function treats its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Call {
    /// Takes them, and runs exactly once, when its step fires.
    Consume,
    /// The same, and changes memory of its own.
    Update,
    /// Takes them, but can give them back, so a guard may see its results: `zip`, `share`.
    Rearrange,
    /// The same, for the values of those parties that are present.
    Muster,
    /// Only looks at its one argument.
    Inspect,
    /// Needs no value, and gives `()`.
    Signal,
}

/// A set of ends of one part, all inputs or all outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ends {
    /// So many ends in a row.
    Run {
        /// The first of them.
        first: u32,
        /// How many.
        len: u32,
    },
    /// The end `first + i` for every bit `i` that is set.
    Mask {
        /// The end that bit 0 stands for.
        first: u32,
        /// The set.
        bits: u64,
    },
}

impl Ends {
    /// The empty set.
    pub const NONE: Self = Self::Run { first: 0, len: 0 };

    /// Just this end.
    #[inline]
    pub const fn one(first: u32) -> Self {
        Self::Run { first, len: 1 }
    }

    /// How many ends it holds.
    #[inline]
    pub fn len(self) -> u32 {
        match self {
            Self::Run { len, .. } => len,
            Self::Mask { bits, .. } => bits.count_ones(),
        }
    }

    /// Whether it holds none.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Whether it holds `end`.
    #[inline]
    pub fn contains(self, end: u32) -> bool {
        match self {
            Self::Run { first, len } => end.wrapping_sub(first) < len,
            Self::Mask { first, bits } => {
                bits.checked_shr(end.wrapping_sub(first)).unwrap_or(0) & 1 == 1
            }
        }
    }

    /// Its `n`th end, counting from 0.
    #[inline]
    pub fn nth(self, n: u32) -> u32 {
        match self {
            Self::Run { first, .. } => first + n,
            Self::Mask { first, bits } => {
                first + (0..n).fold(bits, |b, _| b & (b - 1)).trailing_zeros()
            }
        }
    }

    /// Its ends, in order.
    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = u32> {
        (0..self.len()).map(move |n| self.nth(n))
    }
}

/// What a transition asks of its part's present state.
///
/// A part's state is one number, its *level*: how many operations wait at a port, how many values
/// a buffer holds, or which state an automaton is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Condition {
    /// An operation waits at the port.
    Pending,
    /// The buffer is not empty.
    HasValue,
    /// The buffer is not full.
    HasRoom,
    /// The part is in this state.
    State(u32),
}

impl Condition {
    /// Whether it holds for a part with this level and capacity.
    #[inline]
    pub fn holds(self, level: usize, capacity: usize) -> bool {
        match self {
            Self::Pending | Self::HasValue => level > 0,
            Self::HasRoom => level < capacity,
            Self::State(state) => level == state as usize,
        }
    }
}

/// A demand that one of the part's tests, which are user code, has a certain outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Guard {
    /// Which test.
    pub test: u32,
    /// What it must give.
    pub outcome: u32,
    /// The inputs that it looks at.
    pub sees: Ends,
}

/// What a transition does with values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flow {
    /// Every output that fires carries the value of the one input; with no output, values are dropped.
    Pass,
    /// A send hands over its value.
    Send,
    /// A receive gets the value.
    Receive,
    /// The output, if it fires, reads the memory cell; then the input, if it fires, writes it.
    Cell {
        /// Whether a value that is read stays in the cell.
        keeps: bool,
    },
    /// A function makes the outputs.
    Call {
        /// How it treats its arguments.
        call: Call,
        /// The inputs that are its arguments.
        args: Ends,
        /// The arguments that it only looks at.
        borrows: Ends,
        /// The outputs that are its results. An automaton's other outputs are passed through.
        results: Ends,
    },
    /// An automaton passes some inputs through and drops the rest.
    Rewire,
}

/// Where the value at an output end comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// From this input of the same part, unchanged.
    Input(u32),
    /// From the send that waits at the port.
    Port,
    /// From the front of the buffer.
    Cell,
    /// From the part's function, as its result with this number.
    Result(u32),
}

/// One transition of one part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Transition {
    /// The inputs that fire.
    pub inputs: Ends,
    /// The outputs that fire.
    pub outputs: Ends,
    /// What it asks of the part's state.
    pub needs: Option<Condition>,
    /// The state that it enters, if that is another one.
    pub enters: Option<u32>,
    /// The inputs at which nothing more may be able to arrive, as a bit mask.
    pub closed: u64,
    /// What it asks of the values.
    pub guard: Option<Guard>,
    /// What it does with them.
    pub flow: Flow,
}

impl Transition {
    /// Whether `end` fires.
    #[inline]
    pub fn fires(&self, end: u32) -> bool {
        self.inputs.contains(end) || self.outputs.contains(end)
    }

    /// Whether it completes an operation or changes its part.
    #[inline]
    pub fn has_effect(&self) -> bool {
        self.enters.is_some()
            || match self.flow {
                Flow::Send | Flow::Receive => true,
                Flow::Cell { keeps } => !keeps || !self.inputs.is_empty(),
                Flow::Call { call, .. } => call == Call::Update,
                Flow::Pass | Flow::Rewire => false,
            }
    }
}
