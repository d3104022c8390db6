//! What the compiler can find out about a connector before it runs.
//!
//! - `space` explores the states that the composed steps lead to. Values play no part there.
//! - `checks` looks in that space for dead ports, deadlocks and endless internal steps.
//! - `data` adds symbolic values, which turns the space into an automaton of the
//!   [`algebra`](crate::algebra), to be compared with another or drawn.

mod checks;
mod data;
mod names;
pub(crate) mod space;

use std::hash::{Hash, Hasher};

pub use checks::{Cause, DeadPorts, Deadlock, Endless, Gap, Verdict};
pub use data::{Arc, Contents, Diagram, Folding, Vocabulary};
pub use names::describe;

use crate::compose::ComposedStep;
use crate::net::{InstanceId, Net, PartId};
use crate::shape::LeafId;

/// A flattened connector, its steps, and what the macro knows of its parts' arguments.
#[derive(Clone, Copy)]
pub struct Connector<'a> {
    /// The parts and wires.
    pub net: &'a Net,
    /// What [`compose`](crate::compose::compose) made of them.
    pub steps: &'a [ComposedStep],
    /// What the net leaves out.
    pub arguments: &'a dyn Arguments,
}

/// The arguments of a net's parts.
pub trait Arguments {
    /// The places of a queue, or of an overwriting one.
    fn capacity(&self, buffer: PartId) -> Capacity;

    /// How many values a buffer starts with, if that is known.
    fn held(&self, buffer: PartId) -> Option<usize>;

    /// One of the values that a buffer starts with, or the start of a `scan`.
    fn value(&self, part: PartId, nth: usize) -> Code;

    /// A part's function or test. An automaton has one `Code` for all of its own.
    fn function(&self, part: PartId) -> Code;

    /// Whether a port is known to carry `()`, so that all its values are alike.
    fn is_unit(&self, port: PartId) -> bool;

    /// The variables of the loops around a part, outermost first.
    fn rounds(&self, part: PartId) -> &[usize];

    /// The same for a use of a definition.
    fn rounds_of_use(&self, instance: InstanceId) -> &[usize];

    /// The value of a leaf in one use of a definition, if it is known.
    fn leaf(&self, instance: InstanceId, leaf: LeafId) -> Option<i128>;

    /// Whether one of an automaton's tests always picks a row.
    fn is_total(&self, automaton: PartId, test: u32) -> bool;

    /// What a row of an automaton lists that does not fire, as written: `closed a`, `after d`.
    fn awaited(&self, _automaton: PartId, _row: u32) -> &[String] {
        &[]
    }
}

/// How many values a buffer can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Capacity {
    /// So many.
    Of(usize),
    /// Any number.
    Unbounded,
    /// Only `new` knows.
    Unknown,
}

/// A function or constant of the user's.
#[derive(Clone, Debug)]
pub enum Code {
    /// Nothing is known of what it does.
    Opaque {
        /// How to show it.
        text: String,
        /// Equal for equal functions. One closure in two rounds of a loop may be two functions.
        identity: u64,
    },
    /// Makes a tuple of its arguments; as a constant, it is `()`.
    Zip,
    /// Takes a tuple apart.
    Unzip,
}

/// Hashes what it is, and not how it is shown.
impl Hash for Code {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        std::mem::discriminant(self).hash(hasher);
        if let Self::Opaque { identity, .. } = self {
            identity.hash(hasher);
        }
    }
}
