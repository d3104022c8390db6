//! Stock parts that depend on data and history, written as automata.

mod batch;
mod gates;
mod readers_writer;
mod sorted_merge;
mod worklist;

pub use batch::{Batch, TickBatch};
pub use gates::{TokenBucket, Valve};
pub use readers_writer::ReadersWriter;
pub use sorted_merge::SortedMerge;
pub use worklist::Worklist;
