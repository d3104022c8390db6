//! The view of an automaton. Its cells are variables, as a body has them, and its states an enum.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::Expr;

use super::cursor::{hole, offer_members, word};
use super::view::{Sections, Spelt, View};
use super::words::Place;
use crate::syntax::automaton::{Cell, Listed, Requirement, State, Statement, Step, Time};
use crate::tokens::free_names::{self, Access, Usage, Visitor};

pub(super) fn sections(view: &mut View, statements: &[Statement]) -> Sections {
    let (mut code, mut starts) = (TokenStream::new(), TokenStream::new());
    let (mut cells, mut states) = (Vec::new(), Vec::new());
    for statement in statements {
        match statement {
            Statement::Requirement(requirement) => {
                let Requirement { condition, message } = &**requirement;
                code.extend(quote!(if #condition { ::std::format!(#message); }));
            }
            Statement::Cell(cell) => {
                let Cell { name, ty, start } = &**cell;
                let start = Rewriter::new(view, &cells, Context::Start).expr(start);
                let ty = ty.iter();
                starts.extend(quote!(let #name = &mut { let start #(: #ty)* = #start; start };));
                cells.push(word(name));
            }
            Statement::State(state) => states.push(state),
        }
    }
    code.extend(starts);
    code.extend(states.iter().flat_map(|state| &state.steps).map(|it| step(view, &cells, it)));
    Sections { names: names(view, &states), code, ..Sections::default() }
}

/// The ports that the steps list, and their targets.
fn names(view: &View, states: &[&State]) -> TokenStream {
    let (mut uses, end) = (TokenStream::new(), Place::Step.offer(&hole()));
    for step in states.iter().flat_map(|state| &state.steps) {
        for Listed { name, .. } in &step.ports {
            uses.extend(Place::Step.offer(name));
            uses.extend(view.port(name).map(|field| field.mention(name)));
        }
        uses.extend(step.target.iter().map(|target| {
            let offer = offer_members(quote!(State), target);
            let is_state = states.iter().any(|state| word(&state.name) == word(target));
            if is_state { quote!(#offer State::#target;) } else { offer }
        }));
    }
    let variables =
        view.ports.iter().map(|field| field.variable(TokenStream::new(), &Spelt::default()));
    let states = states.iter().map(|state| &state.name);
    quote!(enum State { #(#states,)* } #(#variables)* { #uses #end })
}

fn step(view: &View, cells: &[String], step: &Step) -> TokenStream {
    let [mut asking, mut acting] =
        [Context::Guard, Context::Body].map(|it| Rewriter::new(view, cells, it));
    let times = step.times.iter().map(|Time { keyword, value }| {
        let value = asking.expr(value);
        match keyword == "after" {
            true => quote!(let _: &::core::time::Duration = &(#value);),
            false => quote!(let _ = #value;),
        }
    });
    let times: TokenStream = times.collect();
    let guard = step.guard.as_ref().map(|guard| asking.expr(guard));
    let guard = guard.map_or(quote!(true), |guard| quote!(#guard));
    let mut body = step.body.clone();
    body.iter_mut().for_each(|it| free_names::visit_block(it, &mut acting));

    let firing = step.ports.iter().filter(|listed| !listed.closed);
    let fields = firing.filter_map(|listed| view.port(&listed.name));
    let seen = fields.clone().map(|field| field.variable(quote!(&), &asking.spelt));
    let owned = fields.map(|field| field.variable(TokenStream::new(), &acting.spelt));
    let (now, body) = (step.now.iter(), body.iter());
    quote!({
        #(let #now: ::std::time::Instant = __reo::any();)*
        #times
        #(#seen)*
        if #guard {}
        #(#owned)*
        #(if true #body)*
    })
}

/// What some Rust is for, which says how it has the cells and the ports.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    /// The start value of a cell. It owns the earlier cells.
    Start,
    /// A guard or a time, which has all by `&`.
    Guard,
    Body,
}

struct Rewriter<'v, 'a> {
    view: &'v View<'a>,
    cells: &'v [String],
    context: Context,
    spelt: Spelt,
}

impl<'v, 'a> Rewriter<'v, 'a> {
    fn new(view: &'v View<'a>, cells: &'v [String], context: Context) -> Self {
        Self { view, cells, context, spelt: Spelt::default() }
    }

    fn expr(&mut self, expr: &Expr) -> Expr {
        let mut expr = expr.clone();
        free_names::visit_expr(&mut expr, self);
        expr
    }
}

impl Visitor for Rewriter<'_, '_> {
    fn name(&mut self, name: &Ident, usage: Usage) -> Option<TokenStream> {
        self.spelt.note(name, usage);
        let is_cell = self.cells.contains(&word(name));
        let port = self.view.port(name).filter(|_| usage.access != Access::Callee);
        match self.context {
            Context::Start => is_cell.then(|| quote!((*#name))),
            Context::Guard if is_cell => Some(quote!((&*#name))),
            Context::Guard => Some(port?.value(name, quote!(&))),
            Context::Body => Some(port?.value(name, TokenStream::new())),
        }
    }

    fn gives_places(&self) -> bool {
        true
    }
}
