//! Constraint automata with memory cells, as `reo!` uses them.
//!
//! **This crate is internal.** It changes in any release; depend on `reo-rt` instead.
//!
//! The macro and the run time share these stages, so a connector means the same to both. Users' code
//! and types appear only as ids. Each module imports only those before it.
//!
//! 1. [`part`]: the kinds of part, and their transitions.
//! 2. [`shape`]: a definition as data.
//! 3. [`net`]: parts joined end to end.
//! 4. [`flatten`]: runs a shape's loops, and gives a net.
//! 5. [`party`]: joins the wiring of parties to the rest.
//! 6. [`partition`]: cuts a net at its queues into regions.
//! 7. [`search`]: finds one step of the product of the parts' automata.
//! 8. [`plan`]: turns a step's data constraint into ordered commands.
//! 9. [`compose`]: lists all steps, with their plans.
//! 10. [`code`]: gives each value of a plan a place.
//!
//! The `compiler` feature adds what only the macro needs: `algebra` and `verify` check a connector.

#![forbid(unsafe_code)]

pub mod code;
pub mod compose;
mod digest;
pub mod flatten;
pub mod net;
pub mod part;
pub mod partition;
pub mod party;
pub mod plan;
pub mod search;
pub mod shape;
mod shared;

#[cfg(feature = "compiler")]
pub mod algebra;
#[cfg(feature = "compiler")]
pub mod verify;

pub use digest::Digest;
pub use shared::{List, Shared, Text};
