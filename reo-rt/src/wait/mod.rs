//! How a thread or task waits for its operation, and is told when it ends.

mod linger;
mod operation;
mod selection;

pub(crate) use linger::{linger, should_slip, slip, spin, stride};
pub(crate) use operation::{Habit, Operation, Status, Waiter, wait_for_any};
pub(crate) use selection::{Arm, Selection, Veto, claim};
