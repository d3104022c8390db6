//! Parties that join and leave.

#[path = "../language/allocator.rs"]
#[allow(dead_code, reason = "it serves the tests of the language too")]
mod allocator;
#[macro_use]
#[path = "../ports/support/mod.rs"]
#[allow(dead_code, unused_macros, unused_imports, reason = "it serves the tests of ports too")]
mod support;

mod automata;
mod cutting;
mod definitions;
mod ending;
mod hubs;
mod inspection;
mod joining;
mod leaving;
mod moving;
mod stock;
mod tasks;
mod threads;
