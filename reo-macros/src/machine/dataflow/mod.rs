//! `dataflow`: a small compiler for Lustre with Rust expressions, one pass to a file.
//!
//! The passes follow Bourke, Jeanmaire, Pesin and Pouzet, "Verified Lustre Normalization with Node
//! Subsampling". [`lower`] shows their order.

mod callees;
mod causality;
mod clocks;
mod expression;
mod initialise;
mod program;
mod resolve;
mod rows;
mod schedule;
mod step;
mod stepper;
mod syntax;
mod unnest;

pub use stepper::stepper;

use super::{Header, Machine};
use crate::errors::Errors;
use crate::resolve::{DefId, Library};

pub fn lower(
    library: &Library,
    id: DefId,
    header: &Header,
    statements: &[syntax::Statement],
    errors: &mut Errors,
) -> Option<Machine> {
    let earlier = errors.count();
    let mut callees = callees::Callees::new(library, id);
    let mut program = resolve::resolve(header, statements, &mut callees, errors);
    if errors.count() > earlier {
        return None;
    }
    let mut cloned: Vec<_> = program.streams.iter().filter_map(|it| it.ty.clone()).collect();

    unnest::unnest(&mut program);
    clocks::infer(&mut program, errors);
    causality::check(&program, errors);
    if errors.count() > earlier {
        return None;
    }
    initialise::initialise(&mut program);
    let schedule = schedule::schedule(&mut program);
    cloned.extend(schedule.cloned.iter().filter_map(|it| header.parameter_type(it).cloned()));

    let table = rows::table(header, &program, schedule.deciding, errors)?;
    let function = rows::function(header, &table);
    let step = library[id]
        .is_local()
        .then(|| step::step_function(&program, schedule.deciding, &header.private));
    Some(Machine {
        table,
        function,
        cloned,
        uses: callees.used,
        states: Vec::new(),
        is_total: Vec::new(),
        awaited: Vec::new(),
        step,
    })
}
