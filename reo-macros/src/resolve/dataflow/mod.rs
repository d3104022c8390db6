//! Turns a `dataflow` into a table and a scheduled program: a small compiler for Lustre with Rust
//! expressions, one pass to a file.
//!
//! The passes follow Bourke, Jeanmaire, Pesin and Pouzet, "Verified Lustre Normalization with Node
//! Subsampling". Each is a function from the last one's result to a new type, and [`resolve`] shows their order.

mod callees;
mod causality;
mod clocks;
mod expression;
mod initialise;
mod moves;
pub mod program;
mod rows;
mod schedule;
mod streams;
mod unnest;

use reo_automata::net::Table;
use syn::Type;

pub(super) use callees::{Callees, Calls};
pub use initialise::Recall;
pub use moves::{Moves, Reader};
pub use schedule::Scheduled;

use super::Header;
use crate::errors::Errors;
use crate::library::DefId;
use crate::syntax::dataflow::Statement;

pub struct Dataflow {
    pub program: Scheduled,
    pub moves: Moves,
    /// The other dataflows that it calls.
    pub callees: Vec<DefId>,
    /// The types that must be `Clone`.
    pub cloned: Vec<Type>,
}

pub(super) fn resolve(
    header: &Header,
    statements: &[Statement],
    mut callees: Callees,
    errors: &mut Errors,
) -> Option<(Table, Dataflow)> {
    let earlier = errors.count();
    let written = streams::declare(header, statements, &mut callees, errors);
    let written = written.filter(|_| errors.count() == earlier && callees.are_whole())?;
    let mut cloned: Vec<_> = written.streams.all.iter().filter_map(|it| it.ty.clone()).collect();

    let clocked = clocks::infer(unnest::unnest(written), errors);
    causality::check(&clocked, errors);
    if errors.count() > earlier {
        return None;
    }
    let program = schedule::schedule(initialise::initialise(clocked));
    let moves = moves::find(&program);
    cloned.extend(moves.cloned.iter().filter_map(|it| header.parameter_type(it).cloned()));

    let table = rows::table(header, &program, errors)?;
    Some((table, Dataflow { program, moves, callees: callees.used, cloned }))
}
