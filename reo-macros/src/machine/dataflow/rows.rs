//! The automaton of a dataflow: one state, and one step for each set of ports that can take part
//! in an instant together.

use proc_macro2::TokenStream;
use quote::quote;
use reo_automata::net::{Row, RowGuard, Table};

use super::program::{Clock, Program, Sampler, StreamId};
use crate::errors::Errors;
use crate::machine::Header;
use crate::tokens::private;

/// Every independent clock of ports doubles the number of steps.
const MAX_VALUATIONS: usize = 256;

/// Each row has a test of its own, whose outcome is 1 if exactly its ports are due.
pub fn table(
    header: &Header,
    program: &Program,
    deciding: usize,
    errors: &mut Errors,
) -> Option<Table> {
    let Some(sets) = port_sets(program) else {
        let message = format!(
            "the clocks of these ports combine in more than {MAX_VALUATIONS} ways; split the \
             dataflow, or send an `Option`"
        );
        errors.at(header.name, message);
        return None;
    };
    let deciding = deciding_inputs(program, deciding);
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

/// The code behind the rows: it moves values between the connector and a stepper.
pub fn function(header: &Header, table: &Table) -> TokenStream {
    let Header { private: rt, parameters, .. } = header;
    let [step, request, row, frame, inputs, outputs, sees, results] =
        ["step", "request", "row", "frame", "inputs", "outputs", "sees", "results"].map(private);
    let generics = header
        .definition
        .generics
        .order
        .iter()
        .filter(|(_, on_struct)| !on_struct)
        .map(|(it, _)| it);
    let seen = |row: &Row| row.guard.map_or(0, |guard| guard.sees);
    let masks = table
        .rows
        .iter()
        .map(|row| [row.inputs, row.outputs, seen(row)])
        .map(|masks| quote!([#(#masks),*]));
    let masks = quote! {
        let [#inputs, #outputs, #sees] = (&[#(#masks),*])[#row as ::core::primitive::usize];
    };

    let input_numbers = 0..header.inputs.len() as u32;
    let test = (table.rows.len() > 1).then(|| {
        let any_seen = table.rows.iter().fold(0, |mask, row| mask | seen(row));
        let values = input_numbers.clone().map(|input| match any_seen >> input & 1 {
            1 => quote!(#frame.sampled(#sees, #input)),
            _ => quote!(::core::option::Option::None),
        });
        let count = input_numbers.end;
        quote!(#rt::Request::Test(#row, _, #frame) => {
            #masks
            let #outputs = ::core::primitive::u128::from(#outputs) << #count;
            let #inputs = ::core::primitive::u128::from(#inputs);
            #step.would_fire(#outputs | #inputs, (#(#values,)*)).into()
        })
    });
    let (output_numbers, fields) =
        ((0..header.outputs.len() as u32), (0..header.outputs.len()).map(syn::Index::from));
    quote!({
        let mut #step = Self::stepper::<#(#generics),*>(#(#parameters),*).__step;
        #rt::function(move |#request| match #request {
            #test
            #rt::Request::Body(#row, mut #frame) => {
                #masks
                let #results = #step.step((#(#frame.take_sampled(#inputs, #input_numbers),)*));
                #(#frame.put_sampled(#outputs, #output_numbers, #results.#fields);)*
                0
            }
            _ => ::core::unreachable!(),
        })
    })
}

/// The ports of each step, as masks of inputs and of outputs. `None` if there are too many.
fn port_sets(program: &Program) -> Option<Vec<(u64, u64)>> {
    // A valuation lists the clocks that tick. A sampler is split after those that sample it.
    let mut samplers: Vec<Sampler> = Vec::new();
    for port in program.ports() {
        let (mut clock, known) = (program.clock(port), samplers.len());
        while let Clock::On(sampler) = clock
            && samplers.iter().all(|it| it.stream != sampler.stream)
        {
            samplers.insert(known, sampler);
            clock = program.clock(sampler.stream);
        }
    }
    let mut valuations = vec![vec![Clock::Base]];
    for sampler in samplers {
        let split = |ticking: Vec<Clock>| match ticking.contains(&program.clock(sampler.stream)) {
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
        let present = |port| ticking.contains(&program.clock(port));
        let set = (mask(&program.inputs, present), mask(&program.outputs, present));
        if !sets.contains(&set) {
            sets.push(set);
        }
    }
    Some(sets)
}

/// The inputs that the first `deciding` equations read, as a mask.
fn deciding_inputs(program: &Program, deciding: usize) -> u64 {
    let defined: Vec<_> =
        program.equations[..deciding].iter().flat_map(|it| it.target.streams()).collect();
    mask(&program.inputs, |input| defined.iter().any(|(stream, _)| *stream == input))
}

fn mask(ports: &[StreamId], holds: impl Fn(StreamId) -> bool) -> u64 {
    ports.iter().enumerate().map(|(bit, &port)| u64::from(holds(port)) << bit).sum()
}
