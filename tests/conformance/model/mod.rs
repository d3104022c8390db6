//! A naive interpreter of what a connector does. It shares no code with the compiler.
//!
//! It lists every step of a connector up front, and keeps every state that the connector could be
//! in. That is exponential, and easy to check by eye.
//!
//! | Module | Job |
//! |---|---|
//! | [`parse`], [`net`] | From text to parts joined by wires |
//! | [`part`], [`data`] | What each primitive does, and to what |
//! | [`party`] | Where parties are, who is present, and which of their arrows are left |
//! | [`step`] | Atomic steps, preferences and copies |
//! | [`ending`] | Cut-off ends, parties that leave, and the earliest and latest time for `Disconnected` |
//! | [`tracker`] | Progress and fairness; compares runs with what was seen |
//! | [`order`] | Finds an order for the calls of several threads |
//! | [`checks`] | Dead ports, deadlocks and endless steps |
//!
//! It knows the primitives only; [`crate::automata`] has a model of `automaton`.

mod checks;
mod data;
mod ending;
mod net;
mod order;
mod parse;
mod part;
mod party;
mod step;
mod tracker;

pub use checks::Verdict;
pub use net::Net;
pub use order::{Answer, Call, Judge};
pub use party::{Admission, Block};
pub use tracker::{Objection, Operation, Outcome, Report, Tracker};

/// A set of wires or of ports, one bit each.
type Set = u128;

fn set_of(members: impl IntoIterator<Item = usize>) -> Set {
    members.into_iter().fold(0, |set, member| set | 1 << member)
}

fn members(set: Set) -> impl Iterator<Item = usize> {
    (0..Set::BITS as usize).filter(move |&member| has(set, member))
}

fn has(set: Set, member: usize) -> bool {
    set >> member & 1 == 1
}
