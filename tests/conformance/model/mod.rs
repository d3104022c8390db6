//! A naive interpreter of what a connector does. It shares no code with the compiler.
//!
//! It lists every step of a connector up front, and keeps every state that the connector could be
//! in. That is exponential, and easy to check by eye.

mod checks;
mod data;
mod ending;
mod net;
mod parse;
mod part;
mod step;
mod tracker;

pub use checks::Verdict;
pub use net::Net;
pub use tracker::{Objection, Operation, Outcome, Report, Tracker};

/// A set of wires or of ports, one bit each.
type Set = u128;

fn set_of(members: impl IntoIterator<Item = usize>) -> Set {
    members.into_iter().fold(0, |set, member| set | 1 << member)
}

fn has(set: Set, member: usize) -> bool {
    set >> member & 1 == 1
}
