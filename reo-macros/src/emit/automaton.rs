//! Writes an automaton's guards and bodies as one closure, which owns its cells and parameters.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::quote;
use reo_automata::shape::Direction;
use syn::Type;

use super::Emitter;
use crate::resolve::Header;
use crate::resolve::automaton::{Automaton, Step, Test, body_label, is_timed};
use crate::syntax::automaton::{Cell, Requirement, Time};
use crate::tokens::free_names::located;
use crate::tokens::private;

/// An expression for its `Box<dyn Function>`.
pub(super) fn function(emitter: &Emitter, automaton: &Automaton) -> TokenStream {
    let (header, rt) = (&Header::unchecked(emitter.definition), &emitter.private);
    let Automaton { requirements, cells, steps, tests, .. } = automaton;
    let [memory, request, frame, closed] = ["cells", "request", "frame", "closed"].map(private);
    let (timer, is_timed) = (private("timer"), is_timed(steps));
    let names: Vec<_> = cells.iter().map(|cell| &cell.name).collect();
    let open = |borrow| quote!(let (#(#names,)*) = #borrow #memory; let _ = (#(&#names,)*););
    let (shared, unique) = (open(quote!(&)), open(quote!(&mut)));

    let starts = cells.iter().map(|Cell { name, ty, start }| {
        let ty = ty.iter();
        quote!(let #name #(: #ty)* = #start;)
    });
    let passes = steps.iter().flat_map(|step| &step.passes).map(|pass| {
        let (from, to) = (&header.inputs[pass.input].ty, &header.outputs[pass.output].ty);
        let ends = quote!(#rt::wiring::Type::<#from>::IS, #rt::wiring::Type::<#to>::IS);
        let check = quote!(#rt::wiring::Carries::check(#ends, &#rt::wiring::arrow););
        relocate(check, pass.span)
    });
    let tests = (0_u32..).zip(tests).map(|(number, it)| {
        let code = test(header, it, steps, &frame, &closed);
        quote!(#rt::Request::Test(#number, #closed, #frame) => { #shared #code })
    });
    let bodies = (0_u32..).zip(steps).filter(|(_, step)| step.body.is_some()).map(|(row, step)| {
        let code = body(header, step, &frame);
        let (now, to) = (
            step.now.iter(),
            Some(step.to as u32).filter(|_| is_timed && step.has_target).into_iter(),
        );
        quote!(#rt::Request::Body(#row, mut #frame) => {
            #unique
            #(let #now = #timer.now();)*
            #(#timer.enter(#to);)*
            #code
            0
        })
    });
    let requirements = requirements.iter().map(|Requirement { condition, message }| {
        quote!(if #condition {} else { return #rt::wiring::Equipment::Refusal(::std::format!(#message)); })
    });
    let times = (0_u32..).zip(steps).flat_map(|(row, step)| {
        let (from, timer) = (step.from as u32, &timer);
        let note = move |Time { keyword, value }: &Time| {
            let method = Ident::new(&keyword.to_string(), located(keyword.span()));
            quote!(if #timer.state() == #from { #timer.#method(#row, #value); })
        };
        step.times.iter().map(note)
    });
    let (make, parameters, times) = match is_timed {
        true => (
            quote!(timed_function),
            quote!(#request, #timer),
            quote!(#rt::Request::Times => { #shared #(#times)* 0 }),
        ),
        false => (quote!(function), quote!(#request), TokenStream::new()),
    };
    quote!({
        #(#passes)*
        #(#requirements)*
        #(#starts)*
        let mut #memory = (#(#names,)*);
        #rt::#make(move |#parameters| match #request {
            #(#tests)*
            #(#bodies)*
            #times
            _ => ::core::unreachable!(),
        })
    })
}

/// The same code with the same meaning, whose errors point at `span`.
fn relocate(tokens: TokenStream, span: Span) -> TokenStream {
    let relocated = tokens.into_iter().map(|mut token| {
        let own = token.span();
        if let TokenTree::Group(group) = &mut token {
            *group = Group::new(group.delimiter(), relocate(group.stream(), span));
        }
        token.set_span(own.located_at(span));
        token
    });
    relocated.collect()
}

/// The ports of a step that are in `mask`: their names, types, and places among those in `given`.
fn ports<'a>(
    header: &'a Header,
    step: &'a Step,
    side: Direction,
    (mask, given): (u64, u64),
) -> impl Iterator<Item = (&'a Ident, &'a Type, usize)> {
    let declared = if side == Direction::Input { &header.inputs } else { &header.outputs };
    let wanted =
        step.names.iter().filter(move |(it, port, _)| *it == side && mask >> port & 1 == 1);
    wanted.map(move |(_, port, name)| {
        (name, &declared[*port].ty, (given & ((1 << port) - 1)).count_ones() as usize)
    })
}

fn test(
    header: &Header,
    test: &Test,
    steps: &[Step],
    frame: &Ident,
    closed: &Ident,
) -> TokenStream {
    let mut code = TokenStream::new();
    for (outcome, &index) in test.steps.iter().enumerate() {
        let step = &steps[index];
        let inputs = ports(header, step, Direction::Input, (step.sees, test.sees));
        let inputs =
            inputs.map(|(name, ty, at)| quote!(let #name = #frame.get::<#ty>(#at); let _ = #name;));
        let (mask, guard, number) = (step.closed, step.guard.iter(), outcome as u32);
        let (timer, row) = (private("timer"), index as u32);
        let time = (!step.times.is_empty()).then(|| quote!(&& #timer.has_come(#row)));
        code.extend(
            quote!(if #closed & #mask == #mask #time { #(#inputs)* #(if #guard)* { return #number; } }),
        );

        // Has rustc warn of a step that is never tried, as it does of an arm of a `match`.
        let mut earlier = test.steps[..outcome].iter().map(|&it| &steps[it]);
        if let Some(cover) =
            earlier.find(|it| it.is_unconditional() && it.closed & !step.closed == 0)
        {
            let [first, second] = [cover, step].map(|it| syn::Token![_](it.on));
            code.extend(quote!(match () { #first => {} #second => {} }));
        }
    }
    quote!(#code ::core::primitive::u32::MAX)
}

fn body(header: &Header, step: &Step, frame: &Ident) -> TokenStream {
    let arguments = step.takes | step.looks;
    let taken = ports(header, step, Direction::Input, (step.takes, arguments))
        .map(|(name, ty, at)| quote!(let mut #name = #frame.take::<#ty>(#at); let _ = &mut #name;));
    let seen = ports(header, step, Direction::Input, (step.looks, arguments))
        .map(|(name, ty, at)| quote!(let #name = #frame.get::<#ty>(#at);));
    let results = step.passes.iter().fold(step.outputs, |mask, pass| mask & !(1 << pass.output));
    let end = step.body.as_ref().map(|body| body.brace_token.span.close());
    let (declared, given): (Vec<_>, Vec<_>) =
        ports(header, step, Direction::Output, (results, results))
            .map(|(name, ty, at)| {
                // As a tuple, or rustc would suggest a start value in the port's declaration.
                let (declaration, value) = (
                    quote!(let (#name,): (#ty,);),
                    relocate(quote!(#name), end.unwrap_or(name.span())),
                );
                (declaration, quote!(#frame.put(#at, #value);))
            })
            .unzip();

    let (label, body) = (body_label(), &step.body);
    let mut code = quote!(#label: #body);
    if results == 0 {
        // A body may do nothing but panic, and then what follows must not count as unreachable.
        code = quote!(if true { #code });
    }
    quote!(#(#taken)* #(#seen)* #(#declared)* #code #(#given)*)
}
