//! Joins ports to other crates.

mod crossbeam;
#[cfg(feature = "futures")]
mod fused;
#[cfg(feature = "futures")]
mod futures;
mod pump;

pub use crossbeam::{CrossbeamReceiver, Feed};
#[cfg(feature = "futures")]
pub use futures::{RecvStream, SendSink};
