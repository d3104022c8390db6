//! Ports and run time of `reo!`.

#![forbid(unsafe_code)]

// The stock connectors' generated code names this crate as users' does.
extern crate self as reo_rt;

pub mod connectors;
mod engine;
mod inspect;
mod interop;
mod machine;
mod port;
#[cfg(feature = "remote")]
pub mod remote;
mod spin;
mod sync;
mod values;
mod wiring;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use crossbeam_channel::{
    RecvError, RecvTimeoutError, SendError, SendTimeoutError, TryRecvError, TrySendError,
};
pub use inspect::*;
pub use interop::*;
pub use port::{ClosedFuture, IntoIter, Iter, Receiver, RecvFuture, SendFuture, Sender, TryIter};
pub use reo_macros::reo;
pub use wiring::BuildError;
