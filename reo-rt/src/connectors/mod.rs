//! Stock connectors, written in [`reo!`](crate::reo) themselves.
//!
//! Each can be built with `new`, or brought into your own `reo!` with `use` and wired in as a part.
//! All work with one party, and refuse a size of 0 with a [`BuildError`](crate::BuildError).
//!
//! These let parties [join and leave](crate::Joiner), and so cannot be parts: [`Topic`], [`LossyTopic`],
//! [`Watch`], [`RetryPool`], [`Service`] and [`Phaser`].
//!
//! These go by a [`Clock`](crate::Clock): [`TimedBatch`], [`Delay`], [`DelayQueue`], [`Debounce`],
//! [`Ticker`], [`RateLimit`], [`Timeout`] and [`Watchdog`].
//!
//! ```
//! use reo_rt::reo;
//!
//! reo! {
//!     use reo_rt::connectors::Gather;
//!
//!     /// Adds up one number from each of three parties.
//!     connector Sum {
//!         input terms[3]: u32;
//!         output sum: u32;
//!
//!         terms -> Gather(3) -> map(|terms| terms.iter().sum()) -> sum;
//!     }
//! }
//!
//! let Sum { terms: [a, b, c], sum } = Sum::new();
//! a.send(1)?;
//! b.send(20)?;
//! c.send(300)?;
//! assert_eq!(sum.recv(), Ok(321));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod broadcast;
mod collectives;
mod coordination;
mod fan_in;
mod fan_out;
mod guard;
mod machines;
mod parties;
mod pools;
mod resources;
mod timed;

pub use broadcast::{Broadcast, LossyBroadcast};
pub use collectives::{AllReduce, Gather, Scatter};
pub use coordination::{Barrier, DiningTable, InTurn, Lock, Semaphore, Sequencer};
pub use fan_in::{Alternator, EarlyAsyncBarrierMerger, EarlyAsyncMerger, LateAsyncMerger};
pub use fan_out::{
    EarlyAsyncOutSequencer, EarlyAsyncReplicator, LateAsyncReplicator, LateAsyncRouter,
};
pub use guard::{Acquirer, Guard};
pub use machines::*;
pub use parties::*;
pub use pools::{OrderedMap, RequestReply, WorkerPool};
pub use resources::{Lender, Loan, ResourcePool};
pub use timed::*;
