//! The causality check: no stream may need its own value of the same instant.
//!
//! An equation needs the streams that it reads, but for those to the right of an `fby`, and the
//! stream that samples it. A call is one equation, so each of its outputs needs all of its inputs.

use super::clocks::Clocked;
use super::program::{Delay, Equation, Kind, StreamId, Streams, Value};
use crate::errors::Errors;
use crate::tokens::Extent;

pub fn check(program: &Clocked, errors: &mut Errors) {
    let mut search = Search::new(&program.streams, &program.equations);
    (0..program.equations.len()).for_each(|equation| search.visit(equation));

    let mut blamed = vec![false; program.equations.len()];
    for cycle in &search.cycles {
        let equations = || cycle.iter().map(|stream| search.definitions[stream.0]);
        // Cycles that share an equation are most likely one mistake.
        if equations().any(|equation| blamed[equation]) {
            continue;
        }
        equations().for_each(|equation| blamed[equation] = true);

        let named: Vec<_> =
            cycle.iter().filter_map(|&it| Some((it, program.streams[it].name.as_ref()?))).collect();
        let shown = named.iter().chain(named.first()).map(|(_, name)| format!("`{name}`"));
        let path = shown.collect::<Vec<_>>().join(" needs ");
        let fix = if equations().any(|it| matches!(program.equations[it].value, Value::Call(..))) {
            "each output of a call needs all its inputs, so put an `fby` outside the call"
        } else {
            "use `fby` to read a value of the instant before"
        };
        let first = named.first().map_or(cycle[0], |(stream, _)| *stream);
        let targets = program.equations[search.definitions[first.0]].target.streams();
        for (_, span) in targets.into_iter().filter(|(stream, _)| *stream == first) {
            errors.at(Extent(span, span), format!("instantaneous cycle: {path}; {fix}"));
        }
    }
}

/// A depth-first search from equations to those that they need.
pub struct Search {
    /// The equation of each stream.
    pub definitions: Vec<usize>,
    /// The equations visited so far, each after all that it needs.
    pub order: Vec<usize>,
    needs: Vec<Vec<StreamId>>,
    marks: Vec<Mark>,
    cycles: Vec<Vec<StreamId>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    New,
    /// At this depth of the present path.
    Open(usize),
    Done,
}

impl Search {
    pub fn new(streams: &Streams, equations: &[Equation<impl Delay>]) -> Search {
        let mut definitions = vec![0; streams.all.len()];
        let mut needs = Vec::new();
        for (index, equation) in equations.iter().enumerate() {
            for (stream, _) in equation.target.streams() {
                definitions[stream.0] = index;
            }
            let mut streams = Vec::from_iter(equation.clock.sampler());
            for expr in equation.value.present() {
                expr.for_each(false, &mut |kind, _| match *kind {
                    Kind::Stream(stream, _) => streams.push(stream),
                    Kind::When(sampler) | Kind::Merge(sampler) => streams.push(sampler.stream),
                    _ => {}
                });
            }
            if let Value::Call(call, _) = &equation.value {
                let outputs = equation.target.streams();
                streams.extend(call.inputs.iter().filter_map(|&it| it?.clock(&outputs).sampler()));
            }
            needs.push(streams);
        }
        let marks = vec![Mark::New; needs.len()];
        Search { definitions, order: Vec::new(), needs, marks, cycles: Vec::new() }
    }

    /// Keeps a stack of its own, since a chain of equations may be long.
    pub fn visit(&mut self, root: usize) {
        if self.marks[root] != Mark::New {
            return;
        }
        self.marks[root] = Mark::Open(0);
        // Each open equation, and how many of its needs have been followed.
        let mut path = vec![(root, 0)];
        while let Some((equation, followed)) = path.last_mut() {
            let Some(&stream) = self.needs[*equation].get(*followed) else {
                self.marks[*equation] = Mark::Done;
                self.order.push(*equation);
                path.pop();
                continue;
            };
            *followed += 1;
            let next = self.definitions[stream.0];
            match self.marks[next] {
                Mark::New => {
                    self.marks[next] = Mark::Open(path.len());
                    path.push((next, 0));
                }
                Mark::Open(depth) => {
                    let steps =
                        path[depth..].iter().map(|&(it, followed)| self.needs[it][followed - 1]);
                    let mut cycle: Vec<_> = steps.collect();
                    cycle.rotate_right(1);
                    self.cycles.push(cycle);
                }
                Mark::Done => {}
            }
        }
    }
}
