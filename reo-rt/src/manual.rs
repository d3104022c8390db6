//! The reference for what stands inside [`reo!`](crate::reo). Start with the [`language`] and its [`primitives`].
//!
//! # Other pages
//!
//! These modules hold no code. They are pages of the manual, all of which is in the repository's `docs/` folder.
//! It also has a cookbook, a guide for those who come from crossbeam or tokio, and pages on debugging, on
//! performance and on connectors across machines.

reo_macros::manual_pages! {
    automata checks connectors dataflow language parties ports primitives select semantics sizes tasks time
}
