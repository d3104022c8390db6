//! Scheduling: puts each equation after those that it needs.
//!
//! Registers are written after all equations, so nothing has to be ordered around them.

use super::causality::Search;
use super::initialise::{Initialised, Recall, Register};
use super::program::{Equation, Streams};

/// A dataflow whose equations are in the order in which they run.
pub struct Scheduled {
    pub streams: Streams,
    pub equations: Vec<Equation<Recall>>,
    /// So many leading equations decide which ports take part in an instant.
    pub deciding: usize,
    pub registers: Vec<Register>,
}

pub fn schedule(Initialised { streams, equations, registers }: Initialised) -> Scheduled {
    let mut search = Search::new(&streams, &equations);
    for sampler in streams.ports().filter_map(|port| streams[port].clock.sampler()) {
        search.visit(search.definitions[sampler.0]);
    }
    let deciding = search.order.len();
    (0..equations.len()).for_each(|equation| search.visit(equation));

    let mut equations: Vec<_> = equations.into_iter().map(Some).collect();
    let equations = search.order.iter().filter_map(|&index| equations[index].take()).collect();
    Scheduled { streams, equations, deciding, registers }
}
