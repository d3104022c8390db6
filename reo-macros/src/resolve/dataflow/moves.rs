//! Finds the reads after which nothing needs the value, so that it need not be cloned.

use syn::Ident;

use super::program::{Expr, Kind, StreamId, Value};
use super::schedule::Scheduled;
use crate::tokens::free_names::{Access, same};

/// A statement of the step function, by its index.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    Equation(usize),
    Register(usize),
}

pub struct Moves {
    /// For each stream, the statement that may take its value.
    takers: Vec<Option<Reader>>,
    /// The parameters that are read just once, and before the first instant.
    taken: Vec<Ident>,
    /// The parameters that must be `Clone`.
    pub cloned: Vec<Ident>,
}

impl Moves {
    pub fn takes_stream(&self, reader: Reader, stream: StreamId) -> bool {
        self.takers[stream.0] == Some(reader)
    }

    pub fn takes_parameter(&self, name: &Ident) -> bool {
        self.taken.iter().any(|it| same(it, name))
    }
}

pub fn find(program: &Scheduled) -> Moves {
    let (reads, mut taken, mut cloned) = (parameter_reads(program), Vec::new(), Vec::new());
    for &(name, access, repeated) in &reads {
        if !repeated && reads.iter().filter(|(it, ..)| same(it, name)).count() == 1 {
            taken.push(name.clone());
        } else if access == Access::Value {
            cloned.push(name.clone());
        }
    }
    Moves { takers: takers(program), taken, cloned }
}

/// Of two reads in one statement neither is the last, since one may borrow while the other runs.
fn takers(program: &Scheduled) -> Vec<Option<Reader>> {
    let mut last_reads = vec![None; program.streams.all.len()];
    let mut note = |reader, expr: &Expr| {
        expr.for_each(false, &mut |kind, repeated| {
            if let Kind::Stream(stream, _) = kind {
                let is_second = last_reads[stream.0].is_some_and(|(earlier, _)| earlier == reader);
                last_reads[stream.0] = Some((reader, !repeated && !is_second));
            }
        });
    };
    for (at, equation) in program.equations.iter().enumerate() {
        equation.value.present().iter().for_each(|expr| note(Reader::Equation(at), expr));
    }
    for (at, register) in program.registers.iter().enumerate() {
        note(Reader::Register(at), &register.next);
    }
    program.streams.outputs.iter().for_each(|output| last_reads[output.0] = None);
    let taker = |(reader, is_alone): (Reader, bool)| is_alone.then_some(reader);
    last_reads.into_iter().map(|read| read.and_then(taker)).collect()
}

/// Each read of a parameter, and whether it may run more than once.
fn parameter_reads<'a>(program: &'a Scheduled) -> Vec<(&'a Ident, Access, bool)> {
    let mut reads = Vec::new();
    let mut note = |expr: &'a Expr, in_each_instant| {
        expr.for_each(in_each_instant, &mut |kind, repeated| {
            if let Kind::Parameter(name, access) = kind {
                reads.push((name, *access, repeated));
            }
        });
    };
    for equation in &program.equations {
        if let Value::Call(call, _) = &equation.value {
            call.parameters.iter().for_each(|it| note(it, false));
        }
        equation.value.present().iter().for_each(|it| note(it, true));
    }
    for register in &program.registers {
        register.start.iter().for_each(|start| note(start, false));
        note(&register.next, true);
    }
    reads
}
