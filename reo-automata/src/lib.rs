//! Constraint automata with memory cells, as `reo!` uses them.
//!
//! **This crate is internal.** It changes in any release; depend on `reo-rt` instead.
//!
//! The macro and the run time share these stages, so a connector means the same whichever of
//! them composes it. Users' code and types appear only as ids.
//!
//! 1. [`shape`]: a definition as data, and its flattening into a net.
//! 2. [`net`]: parts joined end to end, each with a small automaton.
//! 3. [`search`]: finds one step of the product of those automata.
//! 4. [`plan`]: turns a step's data constraint into ordered commands.
//! 5. [`patch`]: recognises wiring whose steps the macro has composed for any size.
//!
//! The `compiler` feature adds what only the macro needs: `compose` lists all steps, `fold` puts
//! internal ones into those before them, and `algebra` and `verify` check the result.

#![forbid(unsafe_code)]

mod digest;
pub mod net;
pub mod patch;
pub mod plan;
pub mod search;
pub mod shape;
mod shared;
mod step_set;

#[cfg(feature = "compiler")]
pub mod algebra;
#[cfg(feature = "compiler")]
pub mod compose;
#[cfg(feature = "compiler")]
pub mod fold;
#[cfg(feature = "compiler")]
pub mod verify;

pub use digest::scatter;
pub use shared::{List, Shared, Text};
pub use step_set::StepSet;
