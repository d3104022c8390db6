//! How a thread or task waits for its operation, and is told when it ends.

mod linger;
mod operation;

pub(crate) use linger::{SPINS, linger};
pub(crate) use operation::{Operation, Status, Waiter};
