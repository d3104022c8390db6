//! The faults that a connector is checked for. A check never reports one that it is not sure of.

mod dead_port;
mod deadlock;
mod endless;
mod stepless;

pub use dead_port::{Cause, DeadPorts};
pub use deadlock::Deadlock;
pub use endless::Endless;

use super::space::{Model, Space};
use crate::algebra::OverBudget;
use crate::net::PartId;

/// The result of a check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict<Fault> {
    /// The connector is free of the fault.
    Clear,
    /// It has the fault.
    Found(Fault),
    /// None was found, but the check did not cover everything.
    Open(Gap),
}

/// What a check left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    /// It stopped after so many states.
    Budget(usize),
    /// It could not follow the level of this buffer, whose size or contents only `new` knows.
    Unknown(PartId),
}

impl<Fault> Verdict<Fault> {
    /// The verdict of a search that found nothing.
    fn nothing(model: &Model, space: &Space, ended: Result<(), OverBudget>) -> Self {
        match (ended, model.unknown_buffer()) {
            (_, Some(buffer)) => Self::Open(Gap::Unknown(buffer)),
            (Err(OverBudget), None) => Self::Open(Gap::Budget(space.edges.len())),
            (Ok(()), None) => Self::Clear,
        }
    }
}
