//! How a thread or task waits for its operation, and is told when it ends.

mod linger;
mod operation;

pub(crate) use linger::{linger, should_slip, slip, stride};
pub(crate) use operation::{Operation, Status, Waiter};
