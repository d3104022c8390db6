//! One record for each primitive.
//!
//! A primitive that `has_code` also has a method of its name on the run time's `Wiring`.

use reo_automata::net::{Buffer, Call, Kind};
use reo_automata::shape::{self, Arity, Direction};

/// How the types at a primitive's ends relate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Typing {
    /// All ends have one type.
    Same,
    /// Each end has a type of its own, which nothing depends on.
    Any,
    /// The user's function relates them.
    Mapped,
    /// The output is `()`.
    Unit,
    /// The output is an `Arc` of the input.
    Shared,
    /// The output is a `Vec` of the inputs.
    Gathered,
    /// The one end is a tuple of the many.
    Tuple,
}

/// What a primitive's argument is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    Capacity,
    /// A value that it starts with.
    Value,
    /// Values that it starts with.
    Values,
    /// The first state of its function.
    State,
    Function,
}

impl Argument {
    /// What it is called in messages.
    pub fn name(self) -> &'static str {
        match self {
            Self::Capacity => "capacity",
            Self::Value => "value",
            Self::Values => "values",
            Self::State => "init",
            Self::Function => "function",
        }
    }
}

#[derive(Debug)]
pub struct Primitive {
    pub name: &'static str,
    pub arguments: &'static [Argument],
    pub shape: shape::Primitive,
    pub typing: Typing,
    /// What it does, to follow its name in a sentence.
    pub doc: &'static str,
}

impl Primitive {
    /// How it is written: `fifo_from(capacity, values)`.
    pub fn signature(&self) -> String {
        let arguments: Vec<&str> = self.arguments.iter().map(|argument| argument.name()).collect();
        format!("{}({})", self.name, arguments.join(", "))
    }

    /// Whether it is a queue without a bound.
    pub fn is_unbounded(&self) -> bool {
        self.shape.kind == Kind::Buffer(Buffer::Queue) && self.arguments.is_empty()
    }

    /// Whether `new` runs typed code to set it up.
    pub fn has_code(&self) -> bool {
        !self.arguments.is_empty()
            || self.is_unbounded()
            || self.shape.kind == Kind::Function(Call::Rearrange)
    }

    /// Whether `field.node` may stand on this side of it: it has one end there, or treats any number alike.
    pub fn takes_parties(&self, side: Direction) -> bool {
        let arity = if side == Direction::Input { self.shape.inputs } else { self.shape.outputs };
        arity != Arity::Many
            || self.typing != Typing::Tuple && !matches!(self.shape.kind, Kind::Route | Kind::Seq)
    }

    /// Whether it gives out clones of a value that it keeps.
    pub fn copies(&self) -> bool {
        matches!(self.shape.kind, Kind::Buffer(buffer) if buffer.keeps())
    }
}

macro_rules! primitives {
    ($($name:ident($($argument:ident),*): $inputs:ident -> $outputs:ident, $typing:ident, $kind:expr, $doc:literal;)*) => {
        pub const PRIMITIVES: &[Primitive] = &[$(Primitive {
            name: stringify!($name),
            arguments: &[$(Argument::$argument),*],
            shape: shape::Primitive {
                kind: $kind,
                inputs: Arity::$inputs,
                outputs: Arity::$outputs,
                is_filled: false $(|| matches!(Argument::$argument, Argument::Value | Argument::Values))*,
            },
            typing: Typing::$typing,
            doc: $doc,
        }),*];
    };
}

primitives! {
    lossy(): One -> One, Same, Kind::Lossy, "passes a value if it can pass now, and else drops it";
    detachable(): One -> One, Same, Kind::Detachable, "passes values, and drops them once its output is cut off";
    filter(Function): One -> One, Same, Kind::Filter, "passes the values that satisfy a test";
    map(Function): One -> One, Mapped, Kind::Function(Call::Consume), "turns each value into another";
    map_ref(Function): One -> One, Mapped, Kind::Function(Call::Inspect), "makes a value by looking at another";
    scan(State, Function): One -> One, Mapped, Kind::Function(Call::Update), "maps values with a state";
    signal(): One -> One, Unit, Kind::Function(Call::Signal), "gives `()` for each value";
    share(): One -> One, Shared, Kind::Function(Call::Rearrange), "puts each value in an `Arc`";
    fifo1(): One -> One, Same, Kind::Buffer(Buffer::Fifo1), "is a buffer with one place";
    fifo1_full(Value): One -> One, Same, Kind::Buffer(Buffer::Fifo1), "is a buffer with one place that starts full";
    fifo(Capacity): One -> One, Same, Kind::Buffer(Buffer::Queue), "is a bounded queue";
    fifo_from(Capacity, Values): One -> One, Same, Kind::Buffer(Buffer::Queue), "is a bounded queue that starts with values";
    unbounded(): One -> One, Same, Kind::Buffer(Buffer::Queue), "is a queue without a bound";
    overwrite(Capacity): One -> One, Same, Kind::Buffer(Buffer::Overwrite), "is a queue that drops its oldest value when full";
    variable(): One -> One, Same, Kind::Buffer(Buffer::Variable), "gives its latest value as often as asked";
    merge(): Many -> One, Same, Kind::Node, "takes from one input in each step, fairly";
    priority(): Many -> One, Same, Kind::Priority, "takes from the first input that can fire";
    replicate(): One -> Many, Same, Kind::Node, "gives each value to all outputs";
    router(): One -> Many, Same, Kind::Router, "gives each value to one output that can take it";
    route(Function): One -> Many, Same, Kind::Route, "gives each value to the output that a function picks";
    zip(): Many -> One, Tuple, Kind::Function(Call::Rearrange), "makes a tuple of one value from each input";
    unzip(): One -> Many, Tuple, Kind::Function(Call::Rearrange), "gives each element of a tuple to its own output";
    gather(): Many -> One, Gathered, Kind::Function(Call::Rearrange), "makes a `Vec` of one value from each input";
    sync_drain(): Many -> Zero, Any, Kind::SyncDrain, "drops a value from all inputs at once";
    async_drain(): Many -> Zero, Any, Kind::Node, "drops a value from one input in each step";
    drain(): One -> Zero, Any, Kind::SyncDrain, "drops every value";
    seq(): Many -> Zero, Any, Kind::Seq, "drops a value from each input in turn";
    repeat(Value): Zero -> One, Same, Kind::Buffer(Buffer::Constant), "always offers a clone of its value";
}
