//! The automaton of a dataflow: one state, and one step for each set of ports that can take part
//! in an instant together.

use reo_automata::net::{Row, RowGuard, Table};

use super::program::{Clock, Sampler, StreamId, Streams};
use super::schedule::Scheduled;
use crate::errors::Errors;
use crate::resolve::Header;

/// Every independent clock of ports doubles the number of steps.
const MAX_VALUATIONS: usize = 256;

/// Each row has a test of its own, whose outcome is 1 if exactly its ports are due.
pub fn table(header: &Header, program: &Scheduled, errors: &mut Errors) -> Option<Table> {
    let Some(sets) = port_sets(&program.streams) else {
        let message = format!(
            "the clocks of these ports combine in more than {MAX_VALUATIONS} ways; split the \
             dataflow, or send an `Option`"
        );
        errors.at(header.name, message);
        return None;
    };
    let deciding = deciding_inputs(program);
    let rows = (0..).zip(&sets).map(|(test, &(inputs, outputs))| Row {
        from: 0,
        to: 0,
        inputs,
        outputs,
        closed: 0,
        is_timed: false,
        guard: (sets.len() > 1).then_some(RowGuard {
            test,
            outcome: 1,
            sees: deciding & inputs,
            has_memory: true,
        }),
        passes: Vec::new().into(),
        takes: inputs,
        looks: 0,
        body: true,
    });
    Some(Table { states: 1, names: Vec::new().into(), rows: rows.collect() })
}

/// The ports of each step, as masks of inputs and of outputs. `None` if there are too many.
fn port_sets(streams: &Streams) -> Option<Vec<(u64, u64)>> {
    // A valuation lists the clocks that tick. A sampler is split after those that sample it.
    let mut samplers: Vec<Sampler> = Vec::new();
    for port in streams.ports() {
        let (mut clock, known) = (streams[port].clock, samplers.len());
        while let Clock::On(sampler) = clock
            && samplers.iter().all(|it| it.stream != sampler.stream)
        {
            samplers.insert(known, sampler);
            clock = streams[sampler.stream].clock;
        }
    }
    let mut valuations = vec![vec![Clock::Base]];
    for sampler in samplers {
        let split = |ticking: Vec<Clock>| match ticking.contains(&streams[sampler.stream].clock) {
            true => [sampler, sampler.negated()]
                .map(|it| [&ticking[..], &[Clock::On(it)]].concat())
                .to_vec(),
            false => vec![ticking],
        };
        valuations = valuations.into_iter().flat_map(split).collect();
        if valuations.len() > MAX_VALUATIONS {
            return None;
        }
    }

    let mut sets = Vec::new();
    for ticking in valuations {
        let present = |port| ticking.contains(&streams[port].clock);
        let set = (mask(&streams.inputs, present), mask(&streams.outputs, present));
        if !sets.contains(&set) {
            sets.push(set);
        }
    }
    Some(sets)
}

/// The inputs that the deciding equations read, as a mask.
fn deciding_inputs(program: &Scheduled) -> u64 {
    let defined: Vec<_> =
        program.equations[..program.deciding].iter().flat_map(|it| it.target.streams()).collect();
    mask(&program.streams.inputs, |input| defined.iter().any(|(stream, _)| *stream == input))
}

fn mask(ports: &[StreamId], holds: impl Fn(StreamId) -> bool) -> u64 {
    ports.iter().enumerate().map(|(bit, &port)| u64::from(holds(port)) << bit).sum()
}
