//! Scheduling: puts each equation after those that it needs, and finds the reads that may move.
//!
//! Registers are written after all equations, so nothing has to be ordered around them.

use std::mem::take;

use syn::Ident;

use super::causality::Search;
use super::program::{Expr, Kind, Program, Read};
use crate::machine::free_names::{Access, same};

pub struct Schedule {
    /// So many leading equations decide which ports take part in an instant.
    pub deciding: usize,
    /// The parameters that are cloned.
    pub cloned: Vec<Ident>,
}

pub fn schedule(program: &mut Program) -> Schedule {
    let mut search = Search::new(program);
    for sampler in program.ports().filter_map(|port| program.clock(port).sampler()) {
        search.visit(search.definitions[sampler.0]);
    }
    let deciding = search.order.len();
    (0..program.equations.len()).for_each(|equation| search.visit(equation));

    let mut equations: Vec<_> = take(&mut program.equations).into_iter().map(Some).collect();
    program.equations = search.order.iter().filter_map(|&index| equations[index].take()).collect();
    mark_last_reads(program);
    Schedule { deciding, cloned: mark_only_reads(program) }
}

/// Goes through the step backwards. Of two reads in one statement neither is last, since one may
/// borrow while the other runs.
fn mark_last_reads(program: &mut Program) {
    let mut reads_to_come = vec![0; program.streams.len()];
    program.outputs.iter().for_each(|output| reads_to_come[output.0] += 1);
    let equations = program.equations.iter_mut().map(|equation| &mut equation.value);
    let updates = program.registers.iter_mut().map(|register| &mut register.next);

    for statement in equations.chain(updates).rev() {
        let mut reads = Vec::new();
        statement.for_each(false, &mut |kind, repeated| {
            if let Kind::Stream(stream, read) = kind {
                reads_to_come[stream.0] += 1;
                reads.push((*stream, read, repeated));
            }
        });
        for (stream, read, repeated) in reads {
            read.last = reads_to_come[stream.0] == 1 && !repeated;
        }
    }
}

/// A parameter that is read once, and before the first instant, need not be `Clone`.
/// Gives those that must.
fn mark_only_reads(program: &mut Program) -> Vec<Ident> {
    let mut reads = Vec::new();
    for equation in &mut program.equations {
        parameter_reads(&mut equation.value, false, &mut reads);
    }
    for register in &mut program.registers {
        register.start.iter_mut().for_each(|start| parameter_reads(start, true, &mut reads));
        parameter_reads(&mut register.next, false, &mut reads);
    }
    let names: Vec<_> = reads.iter().map(|(name, ..)| *name).collect();
    let mut cloned = Vec::new();
    for (name, read, once) in reads {
        read.last = once && names.iter().filter(|it| same(it, name)).count() == 1;
        if read.access == Access::Value && !read.last {
            cloned.push(name.clone());
        }
    }
    cloned
}

fn parameter_reads<'a>(
    expr: &'a mut Expr,
    once: bool,
    reads: &mut Vec<(&'a Ident, &'a mut Read, bool)>,
) {
    expr.for_each(!once, &mut |kind, repeated| match kind {
        Kind::Parameter(name, read) => reads.push((name, read, !repeated)),
        Kind::Call(call) => {
            call.parameters.iter_mut().for_each(|it| parameter_reads(it, true, reads))
        }
        _ => {}
    });
}
