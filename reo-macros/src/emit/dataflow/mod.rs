//! Writes a dataflow: its `step` function, the `stepper` that holds that, and the code behind its rows.

mod step;
mod stepper;

use proc_macro2::TokenStream;
use quote::quote;
use reo_automata::net::{Row, Table};

pub(super) use stepper::stepper;
pub use stepper::stepper_name;

use super::Emitter;
use crate::resolve::Header;
use crate::tokens::private;

/// The code behind the rows: it moves values between the connector and a stepper.
pub(super) fn function(emitter: &Emitter, table: &Table) -> TokenStream {
    let header = Header::unchecked(emitter.definition);
    let (rt, parameters) = (&emitter.private, &header.parameters);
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
        let widen = quote!(
            <::core::primitive::u128 as ::core::convert::From<::core::primitive::u64>>::from
        );
        quote!(#rt::Request::Test(#row, _, #frame) => {
            #masks
            let #outputs = #widen(#outputs) << #count;
            let #inputs = #widen(#inputs);
            ::core::convert::From::from(#step.would_fire(#outputs | #inputs, (#(#values,)*)))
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
