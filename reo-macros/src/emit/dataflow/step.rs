//! Writes a scheduled dataflow as a step function: a closure that owns its registers and callees.
//!
//! It is a closure because only rustc knows the types of the streams that normalisation added. A
//! stream on the base clock is a variable, and a sampled one an `Option`.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::Ident;
use syn::ext::IdentExt;

use crate::resolve::dataflow::program::{
    Call, Clock, Equation, Expr, Kind, Pattern, StreamId, Streams, Value, operand_of,
};
use crate::resolve::dataflow::{Dataflow, Moves, Reader, Recall};
use crate::tokens::free_names::{Access, located};
use crate::tokens::private;

/// A block that gives a `StepFunction`.
pub(super) fn step_function(dataflow: &Dataflow, rt: &TokenStream) -> TokenStream {
    let Dataflow { program, moves, .. } = dataflow;
    let streams = &program.streams;
    let writer = Writer { streams, moves, rt, phase: own("phase", 0) };
    let phase = &writer.phase;

    let mut memory = TokenStream::new();
    let mut updates = TokenStream::new();
    for (index, register) in program.registers.iter().enumerate() {
        let (name, ty) = (own("register", index), or_inferred(&register.ty));
        let reader = Reader::Register(index);
        let start = match &register.start {
            Some(start) => writer.some(&ty, writer.expr(start, reader)),
            None => quote!(::core::option::Option::None),
        };
        memory.extend(quote!(let mut #name = #rt::Register::<#ty>::new(#start);));
        let next = writer.expr(&register.next, reader);
        let condition = writer.holds(register.clock).map(|holds| quote!(if #holds));
        updates.extend(quote!(#condition { #name.write(#next); }));
    }

    let mut equations = Vec::new();
    for (index, equation) in program.equations.iter().enumerate() {
        let reader = Reader::Equation(index);
        equations.push(match &equation.value {
            Value::Input(input) => writer.input(*input),
            Value::Expr(expr) => writer.equation(equation, writer.expr(expr, reader)),
            Value::Delay(recall) => writer.equation(equation, writer.recall(recall, reader)),
            Value::Call(call, inputs) => {
                let (name, stepper) = (own("callee", index), &call.stepper);
                let parameters = call.parameters.iter().map(|it| writer.expr(it, reader));
                memory.extend(quote!(let mut #name = #stepper(#(#parameters),*).__step;));
                writer.call(equation, (call, inputs), &name, reader)
            }
        });
    }
    let (deciding, rest) = equations.split_at(program.deciding);

    let inputs = streams.inputs.iter().map(|&input| writer.variable(input));
    let outputs = streams.outputs.iter().map(|&output| {
        let variable = writer.variable(output);
        if writer.is_sampled(output) {
            quote!(#variable)
        } else {
            quote!(::core::option::Option::Some(#variable))
        }
    });
    let decision = streams.ports().any(|port| writer.is_sampled(port)).then(|| {
        let present =
            streams.ports().map(|port| writer.holds(streams[port].clock).unwrap_or(quote!(true)));
        quote!(if #phase.only_decides() { return #rt::Reply::ports(&[#(#present),*]); })
    });
    let updates = (!updates.is_empty()).then(|| quote!(if #phase.commits() { #updates }));
    quote!({
        #memory
        #rt::StepFunction::new(move |#phase, (#(#inputs,)*)| {
            #(#deciding)*
            #decision
            #(#rest)*
            #updates
            #rt::Reply::Outputs((#(#outputs,)*))
        })
    })
}

fn own(name: &str, index: usize) -> Ident {
    private(&format!("__{name}{index}"))
}

fn or_inferred(ty: &Option<syn::Type>) -> TokenStream {
    ty.as_ref().map_or(quote!(_), |ty| quote!(#ty))
}

struct Writer<'a> {
    streams: &'a Streams,
    moves: &'a Moves,
    rt: &'a TokenStream,
    phase: Ident,
}

impl Writer<'_> {
    /// The user's own name, so that rustc and editors treat it as any other variable.
    fn variable(&self, stream: StreamId) -> Ident {
        self.streams[stream].name.clone().unwrap_or_else(|| own("stream", stream.0))
    }

    fn variable_at(&self, stream: StreamId, span: Span) -> Ident {
        let mut name = self.variable(stream);
        name.set_span(name.span().located_at(span));
        name
    }

    fn is_sampled(&self, stream: StreamId) -> bool {
        self.streams[stream].clock != Clock::Base
    }

    fn ty(&self, stream: StreamId) -> TokenStream {
        or_inferred(&self.streams[stream].ty)
    }

    /// Whether the present instant is on a clock, unless all are.
    fn holds(&self, clock: Clock) -> Option<TokenStream> {
        let Clock::On(sampler) = clock else { return None };
        let (flag, is) = (self.variable_at(sampler.stream, sampler.span), sampler.is);
        let span = located(sampler.span);
        Some(match self.is_sampled(sampler.stream) {
            true => {
                quote_spanned!(span=> ::core::matches!(#flag, ::core::option::Option::Some(#is)))
            }
            false if is => quote!(#flag),
            false => quote_spanned!(span=> !#flag),
        })
    }

    /// `Some(value)`, written so that a wrong type is reported as in a plain `let`.
    fn some(&self, ty: &TokenStream, value: TokenStream) -> TokenStream {
        let name = own("value", 0);
        quote!({ let #name: #ty = #value; ::core::option::Option::Some(#name) })
    }

    /// An `Option` that holds `value` at the instants of a clock.
    fn sampled(&self, clock: Clock, ty: &TokenStream, value: TokenStream) -> TokenStream {
        let some = self.some(ty, value);
        match self.holds(clock) {
            Some(holds) => quote!(if #holds #some else { ::core::option::Option::None }),
            None => some,
        }
    }

    fn input(&self, input: StreamId) -> TokenStream {
        let (rt, variable, ty) = (self.rt, self.variable(input), self.ty(input));
        let name = variable.unraw().to_string();
        let mut value = quote!(match #variable {
            ::core::option::Option::Some(#variable) => #variable,
            ::core::option::Option::None => return #rt::Reply::Missing(#name),
        });
        if self.is_sampled(input) {
            value = self.sampled(self.streams[input].clock, &ty, value);
            return quote!(let #variable = #value; let _ = #variable;);
        }
        // An input may be there only to set the pace.
        quote!(let #variable: #ty = #value; let _ = #variable;)
    }

    fn equation(&self, equation: &Equation<Recall>, value: TokenStream) -> TokenStream {
        let Equation { target, clock, .. } = equation;
        let (pattern, ty) = self.pattern(target);
        let definition = quote!(let #pattern: #ty = #value;);
        let Some(holds) = self.holds(*clock) else { return definition };
        let streams: Vec<_> = target.streams().iter().map(|&(it, _)| self.variable(it)).collect();
        let absent = streams.iter().map(|_| quote!(::core::option::Option::None));
        quote!(let (#(#streams,)*) = if #holds {
            #definition
            (#(::core::option::Option::Some(#streams),)*)
        } else {
            (#(#absent,)*)
        };)
    }

    /// A pattern and its type.
    fn pattern(&self, pattern: &Pattern) -> (TokenStream, TokenStream) {
        match pattern {
            Pattern::Stream(stream, span) => {
                let variable = self.variable_at(*stream, *span);
                (quote!(#variable), self.ty(*stream))
            }
            Pattern::Tuple(parts) => {
                let (parts, types): (Vec<_>, Vec<_>) =
                    parts.iter().map(|it| self.pattern(it)).unzip();
                (quote!((#(#parts,)*)), quote!((#(#types,)*)))
            }
            Pattern::Ignored => (quote!(_), quote!(_)),
        }
    }

    /// A step function takes and gives every port as an `Option`.
    fn call(
        &self,
        equation: &Equation<Recall>,
        (call, inputs): (&Call, &[Expr]),
        callee: &Ident,
        reader: Reader,
    ) -> TokenStream {
        let (rt, phase, targets) = (self.rt, &self.phase, equation.target.streams());
        let inputs = inputs.iter().zip(&call.inputs).map(|(argument, sampler)| {
            let clock = sampler.map_or(Clock::Base, |it| it.clock(&targets));
            let some = quote_spanned!(located(argument.extent.0)=> ::core::option::Option::Some);
            let value = self.expr(argument, reader);
            match self.holds(clock) {
                Some(holds) => {
                    quote!(if #holds { #some(#value) } else { ::core::option::Option::None })
                }
                None => quote!(#some(#value)),
            }
        });
        let mut value = quote!(#callee.nested(#phase, (#(#inputs,)*)));
        if let Some(holds) = self.holds(equation.clock) {
            let absent = targets.iter().map(|_| quote!(::core::option::Option::None));
            value = quote!(if #holds { #value } else { (#(#absent,)*) });
        }
        let variables: Vec<_> =
            targets.iter().map(|&(it, span)| self.variable_at(it, span)).collect();
        let typed = targets.iter().zip(&variables).map(|(&(stream, _), variable)| {
            let ty = self.ty(stream);
            match self.is_sampled(stream) {
                true => quote!(let #variable: ::core::option::Option<#ty> = #variable;),
                false => {
                    quote!(let #variable = #rt::present(#variable); let #variable: #ty = #variable;)
                }
            }
        });
        quote!(let (#(#variables,)*) = #value; #(#typed)*)
    }

    fn recall(&self, Recall { register, first, extent }: &Recall, reader: Reader) -> TokenStream {
        let (register, phase, span) = (own("register", *register), &self.phase, located(extent.0));
        let later = quote_spanned!(span=> #register.read(#phase));
        let Some(first) = first else { return later };
        let [flag, first] = first.each_ref().map(|it| self.expr(it, reader));
        quote_spanned!(span=> if (#flag) { #first } else { #later })
    }

    fn expr(&self, expr: &Expr, reader: Reader) -> TokenStream {
        let (rt, span) = (self.rt, located(expr.extent.0));
        let operands: Vec<_> =
            expr.operands.iter().map(|operand| self.expr(operand, reader)).collect();
        match (&expr.kind, &operands[..]) {
            (&Kind::Stream(stream, access), _) => {
                let is_last = self.moves.takes_stream(reader, stream);
                let variable = self.variable_at(stream, expr.extent.0);
                let borrowed = matches!(access, Access::Look | Access::Part | Access::Callee);
                match self.is_sampled(stream) {
                    false => owned(quote!(#variable), access, is_last, span),
                    true if is_last && !borrowed => {
                        quote_spanned!(span=> #rt::present(#variable))
                    }
                    true => owned(
                        quote_spanned!(span=> (*#rt::present(#variable.as_ref()))),
                        access,
                        is_last,
                        span,
                    ),
                }
            }
            // A parameter need not be `Clone`, so its methods are called in place.
            (Kind::Parameter(name, Access::Receiver), _) => quote!(#name),
            (Kind::Parameter(name, access), _) => {
                owned(quote!(#name), *access, self.moves.takes_parameter(name), span)
            }
            (Kind::Rust(code), _) => {
                let operands =
                    expr.operands.iter().zip(operands).map(|(operand, code)| match operand.kind {
                        Kind::Stream(..) | Kind::Parameter(..) => code,
                        _ => quote_spanned!(located(operand.extent.0)=> (#code)),
                    });
                fill(code.clone(), &operands.collect::<Vec<_>>())
            }
            (Kind::Tuple, parts) => quote_spanned!(span=> (#(#parts,)*)),
            (Kind::If, [condition, then, otherwise]) => {
                quote_spanned!(span=> if (#condition) { #then } else { #otherwise })
            }
            (Kind::When(_), [value]) => value.clone(),
            (Kind::Merge(sampler), [then, otherwise]) => {
                let holds = self.holds(Clock::On(*sampler));
                quote_spanned!(span=> if #holds { #then } else { #otherwise })
            }
            _ => unreachable!("each operator has its number of operands"),
        }
    }
}

/// Reads a place, and clones it if the reader may consume a value that is needed later.
fn owned(place: TokenStream, access: Access, is_last: bool, span: Span) -> TokenStream {
    match access {
        Access::Value | Access::Receiver | Access::Unknown if !is_last => {
            quote_spanned!(span=> ::core::clone::Clone::clone(&#place))
        }
        _ => place,
    }
}

/// Puts operands in the holes of the user's code.
fn fill(code: TokenStream, operands: &[TokenStream]) -> TokenStream {
    if operands.is_empty() {
        return code;
    }
    let filled = code.into_iter().map(|token| match &token {
        TokenTree::Ident(name)
            if let Some(operand) = operand_of(name).and_then(|it| operands.get(it)) =>
        {
            operand.clone()
        }
        TokenTree::Group(group) => {
            let mut filled = Group::new(group.delimiter(), fill(group.stream(), operands));
            filled.set_span(group.span());
            TokenTree::Group(filled).into()
        }
        _ => token.into(),
    });
    filled.collect()
}
