//! Checks the compiler and the run time against an independent model of what connectors do.
//!
//! Each connector of the [`corpus`] is compiled, and [`driver`] plays seeded [`script`]s on it. After
//! every call, the [`model`] must have a run that ends the same operations with the same results,
//! makes as many clones and calls of `map` and `scan`, holds no fewer values, and has as many parties. The [`history`] test
//! holds threads that race to the same model. [`automata`] with cells and time have a smaller model of their own.
//!
//! | Variable | Effect |
//! |---|---|
//! | `REO_EFFORT=100` | Plays a hundred times as many scripts |
//! | `REO_CONNECTOR=Name` | Plays them on that connector alone |
//! | `REO_REGENERATE=1` | Rewrites `corpus/generated.rs` |
//!
//! `.ci/planted-faults` applies each patch in `faults/` and requires these tests to fail.

mod automata;
mod compare;
mod corpus;
mod driver;
mod history;
#[cfg(feature = "remote")]
mod hosted;
mod model;
mod ports;
mod script;
mod values;

use corpus::Composition;

#[test]
fn connectors_composed_by_the_macro_do_what_the_model_allows() {
    compare::corpus(Composition::Macro, script::mixed, 12);
}

#[test]
fn lazy_connectors_do_what_the_model_allows() {
    compare::corpus(Composition::Lazy, script::mixed, 12);
}

#[test]
fn connectors_sized_at_run_time_do_what_the_model_allows() {
    compare::corpus(Composition::RunTimeSize, script::mixed, 12);
}

#[cfg(feature = "remote")]
#[test]
fn hosted_connectors_do_what_the_model_allows() {
    compare::corpus(Composition::Hosted, script::mixed, 2);
}

#[test]
fn connectors_composed_by_the_macro_starve_no_arrow() {
    compare::corpus(Composition::Macro, script::saturating, 2);
}

#[test]
fn lazy_connectors_starve_no_arrow() {
    compare::corpus(Composition::Lazy, script::saturating, 2);
}

#[test]
fn connectors_sized_at_run_time_starve_no_arrow() {
    compare::corpus(Composition::RunTimeSize, script::saturating, 2);
}

#[test]
fn parties_do_what_the_model_allows() {
    compare::parties(Composition::Macro, script::visits, 3);
}

#[test]
fn parties_of_lazy_connectors_do_what_the_model_allows() {
    compare::parties(Composition::Lazy, script::visits, 2);
}

#[test]
fn parties_that_stay_keep_their_order_and_starve_no_arrow() {
    compare::parties(Composition::Macro, script::steady, 1);
    compare::parties(Composition::Lazy, script::steady, 1);
}
