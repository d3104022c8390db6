//! Looks into a running connector: how it stands, what a port waits for, and which steps fire.

mod diagnosis;
mod questions;
mod snapshot;
mod trace;
mod ways;

pub use diagnosis::{Diagnosis, Obstacle};
pub use questions::{WeakAsyncSender, WeakSender};
pub use snapshot::{PartSnapshot, Snapshot};
pub use trace::Step;
