//! What `select!`, `select_biased!` and `Select` promise, and the questions that a port answers.

#[macro_use]
#[path = "../ports/support/mod.rs"]
#[allow(dead_code, reason = "it serves the tests of ports too")]
mod support;
#[macro_use]
mod wired;

mod crossbeam;
mod dynamic;
mod effects;
mod meeting;
mod preference;
mod questions;
mod readiness;
mod snapshot;
mod syntax;
