//! The view of a dataflow. A stream is one of its values, and an equation an assignment.

use std::collections::BTreeMap;

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use reo_automata::shape::Direction;
use syn::{Expr, ExprCall, PathArguments, Type};

use super::cursor::{hole, offer_scope, typed, word};
use super::order::{Code, in_flow_order};
use super::view::{Sections, Spelt, View, Witness};
use super::words::Place;
use crate::syntax::Form;
use crate::syntax::dataflow::{OPERATORS, Statement, Target};
use crate::tokens::free_names::{self, Access, Usage, Visitor, unwrapped};

/// A stream that `let` declares.
struct Local {
    witness: Witness,
    has_type: bool,
}

type Locals = BTreeMap<String, Local>;

pub(super) fn sections(view: &mut View, statements: &[Statement]) -> Sections {
    let (mut variables, mut locals) = (TokenStream::new(), Locals::new());
    for statement in statements.iter().filter(|statement| statement.declares) {
        variables.extend(declare(view, &statement.target, statement.ty.as_ref(), &mut locals));
    }
    let mut clocks = TokenStream::new();
    let mut writer =
        Equations { view, locals: &locals, code: Code::default(), spelt: Spelt::default() };
    let declared = view.written.ports.iter().map(|port| &port.clock);
    for clock in declared.chain(statements.iter().map(|statement| &statement.when)).flatten() {
        clocks.extend([offer_scope(&clock.name), writer.mention(&clock.name)]);
    }
    let equations = statements.iter().filter_map(|statement| writer.of(statement)).collect();
    let (equations, end) = (in_flow_order(equations).tokens, Place::Dataflow.offer(&hole()));
    let ports = view.ports.iter().map(|field| field.variable(TokenStream::new(), &writer.spelt));
    let code = quote!(use __reo::operators::*; #(#ports)* #variables { #clocks #equations #end });
    Sections { code, ..Sections::default() }
}

/// Gives a variable for each name in the target of a `let`.
fn declare(
    view: &mut View,
    target: &Target,
    ty: Option<&Type>,
    locals: &mut Locals,
) -> TokenStream {
    match target {
        Target::Name(name) => {
            let (name, witness) = (typed(name), view.witness(ty));
            locals.insert(word(&name), Local { witness, has_type: ty.is_some() });
            quote!(let #name = #witness;)
        }
        Target::Tuple(parts) => {
            let types = if let Some(Type::Tuple(types)) = ty { Some(&types.elems) } else { None };
            let parts = parts.iter().enumerate();
            parts
                .map(|(at, it)| declare(view, it, types.and_then(|it| it.get(at)), locals))
                .collect()
        }
        Target::Ignored => TokenStream::new(),
    }
}

struct Equations<'v, 'a> {
    view: &'v View<'a>,
    locals: &'v Locals,
    /// That of the equation at hand.
    code: Code,
    spelt: Spelt,
}

impl Equations<'_, '_> {
    fn of(&mut self, statement: &Statement) -> Option<Code> {
        let mut value = statement.value.clone()?;
        let target = self.target(&statement.target, statement.declares);
        free_names::visit_expr(&mut value, self);
        self.code.tokens.extend(quote!((#target,).0 = #value;));
        Some(std::mem::take(&mut self.code))
    }

    /// Statements that use the stream of this name.
    fn mention(&self, name: &Ident) -> TokenStream {
        match self.view.port(name) {
            Some(field) => field.mention(name),
            None if self.locals.contains_key(&word(name)) => quote!(#name;),
            None => TokenStream::new(),
        }
    }

    /// A value of the type that the equation must give.
    fn target(&mut self, target: &Target, declares: bool) -> TokenStream {
        match target {
            Target::Name(name) => {
                // Every equation starts alike, since one that is typed may take the place of any.
                self.code.tokens.extend(match declares {
                    true => [Place::Dataflow.offer(&hole()), TokenStream::new()],
                    false => [Place::Dataflow.offer(name), self.mention(name)],
                });
                let local = self.locals.get(&word(name)).map(|local| local.witness);
                self.code.writes.extend(local);
                let witness = self.view.port(name).map(|field| field.witness).or(local);
                witness.map_or(quote!(__reo::any()), ToTokens::into_token_stream)
            }
            Target::Tuple(parts) => {
                let parts = parts.iter().map(|part| self.target(part, declares));
                quote!((#(#parts,)*))
            }
            Target::Ignored => quote!(__reo::any()),
        }
    }

    /// The parentheses of a call, with an argument for each that is `wanted`: whether it is optional.
    fn arguments(&mut self, call: Option<&ExprCall>, wanted: &[bool]) -> Group {
        let (mut given, mut within) =
            (call.iter().flat_map(|call| call.args.pairs()), TokenStream::new());
        for &is_optional in wanted {
            let pair = given.next();
            let mut value = match &pair {
                Some(pair) => Expr::clone(pair.value()),
                None => Expr::Verbatim(quote!(__reo::any())),
            };
            free_names::visit_expr(&mut value, self);
            let comma = pair.and_then(|pair| pair.punct().map(|it| **it)).unwrap_or_default();
            within.extend(match is_optional {
                true => quote!(::core::option::Option::Some(#value) #comma),
                false => quote!(#value #comma),
            });
        }
        let mut group = Group::new(Delimiter::Parenthesis, within);
        group.set_span(call.map_or_else(Span::call_site, |call| call.paren_token.span.open()));
        group
    }

    /// `fby`, `when` or `merge`, as a call of its function.
    fn operator(&mut self, name: &Ident, call: &ExprCall) -> Option<TokenStream> {
        let own = word(name);
        let &(_, count) = OPERATORS.iter().find(|(operator, _)| *operator == own)?;
        if self.view.written.params.iter().any(|param| word(&param.name) == own) {
            return None;
        }
        let (offer, arguments) =
            (offer_scope(name), self.arguments(Some(call), &vec![false; count]));
        Some(quote!(({ #offer __reo::operators::#name }) #arguments))
    }
}

impl Visitor for Equations<'_, '_> {
    fn name(&mut self, name: &Ident, usage: Usage) -> Option<TokenStream> {
        self.spelt.note(name, usage);
        let local = self.locals.get(&word(name)).filter(|local| !local.has_type);
        self.code.reads.extend(local.map(|local| local.witness));
        let field = self.view.port(name).filter(|_| usage.access != Access::Callee)?;
        Some(field.value(name, TokenStream::new()))
    }

    /// Another dataflow is called through its stepper.
    fn call(&mut self, call: &ExprCall, bound: &[Ident], _: bool) -> Option<TokenStream> {
        let (function, parameters) = match unwrapped(&call.func) {
            Expr::Call(inner) => (unwrapped(&inner.func), Some(inner)),
            other => (other, None),
        };
        let Expr::Path(syn::ExprPath { qself: None, path, .. }) = function else { return None };
        let segment = path.segments.first().filter(|_| path.segments.len() == 1)?;
        let (library, name) = (self.view.library, &segment.ident);
        if bound.contains(name) {
            return None;
        }
        let Some(used) = library.lookup(self.view.id, &typed(name)) else {
            return parameters.is_none().then(|| self.operator(name, call))?;
        };
        let callee = Some(&library[used]).filter(|it| it.syntax.form == Form::Dataflow)?;
        let given = match &segment.arguments {
            PathArguments::AngleBracketed(generics) => generics.args.iter().collect(),
            _ => Vec::new(),
        };
        let [on_struct, on_stepper] = self.view.turbofishes(used, &given);
        // A single pair of parentheses is taken for the first that the callee needs.
        let [parameters, inputs] = match parameters {
            None if !callee.syntax.params.is_empty() => [Some(call), None],
            _ => [parameters, Some(call)],
        };
        let [takes, gives] = [Direction::Input, Direction::Output].map(|side| {
            let ports = callee.ports.iter().filter(|port| port.direction == side);
            ports.map(|port| port.clock.is_some()).collect::<Vec<_>>()
        });
        let parameters = self.arguments(parameters, &vec![false; callee.syntax.params.len()]);
        let inputs = self.arguments(inputs, &takes);
        let step = quote!(#name #on_struct::stepper #on_stepper #parameters.step #inputs);
        let names: Vec<_> = (0..gives.len()).map(|at| format_ident!("output_{at}")).collect();
        let values = names.iter().zip(gives).map(|(name, is_sampled)| match is_sampled {
            true => quote!(#name.unwrap()),
            false => quote!(#name),
        });
        // The `.0` has a mismatch reported on the whole call.
        Some(quote!(({ let (#(#names),*) = #step; ((#(#values),*),) }.0)))
    }

    fn gives_places(&self) -> bool {
        true
    }
}
