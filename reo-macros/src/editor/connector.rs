//! The view of a connector, or of an alias.

use std::collections::BTreeMap;

use proc_macro2::{Delimiter, Group, Ident, TokenStream};
use quote::quote;
use syn::{BinOp, Expr, Lit, UnOp};

use super::arrows::{self, Ends, Run};
use super::cursor::{cue, hole, is_hole, offer_members, offer_scope, typed, word};
use super::order::{Code, in_flow_order};
use super::view::{self, Field, Sections, Spelt, View, Witness, copy};
use super::words::Place;
use crate::declare::Split;
use crate::import::Target;
use crate::syntax::{Element, Let, Nodes, Part, Statement};
use crate::tokens::{name, peel};

/// A port, a node or an array.
#[derive(Clone)]
struct Node<'a> {
    name: Ident,
    witness: Witness,
    len: Option<usize>,
    field: Option<Field<'a>>,
    has_type: bool,
}

/// The nodes of one block.
#[derive(Clone, Default)]
struct Scope<'a> {
    nodes: BTreeMap<String, Node<'a>>,
    /// A variable for each.
    variables: TokenStream,
}

struct Circuit<'v, 'a> {
    view: &'v mut View<'a>,
    /// The enclosing blocks. The first also has the ports and the undeclared names.
    scopes: Vec<Scope<'a>>,
    /// Each party's block, and the uses of its nodes from outside.
    parties: Vec<(Scope<'a>, TokenStream)>,
    arrows: TokenStream,
}

pub(super) fn circuit<'a>(view: &mut View<'a>, statements: &'a [Statement]) -> Sections {
    let (written, ports) = (view.written, view.ports.clone());
    let joiners = &view.library[view.id].joiners;
    let mut circuit = Circuit::new(view);
    let own = circuit.scope(&ports, statements);
    circuit.scopes.push(own);
    for party in &written.parties {
        let joiner = joiners.iter().find(|joiner| name(&joiner.name) == word(&party.field));
        let ports = circuit.view.fields(&party.ports, copy(joiner.map(|it| &it.party)));
        let scope = circuit.scope(&ports, &party.statements);
        circuit.parties.push((scope, TokenStream::new()));
    }

    let mut names = TokenStream::new();
    let mut code = circuit.statements(statements, &mut names);
    for (at, party) in written.parties.iter().enumerate() {
        let (scope, outside) = circuit.parties[at].clone();
        let mut within = circuit.block(scope, &party.statements, outside, &mut names);
        let (params, tokens) = (view::params(&party.params), &within.tokens);
        let lens = party.ports.iter().filter_map(|port| port.len.as_ref()).map(number);
        let swept = circuit.view.swept(party.params.iter().map(|param| &param.name));
        within.tokens = quote!(let _ = |#params| { #(#lens)* #tokens #swept };);
        code.push(within);
    }
    let lens = written.ports.iter().filter_map(|port| port.len.as_ref()).map(number);
    let (variables, code) = (&circuit.scopes[0].variables, in_flow_order(code).tokens);
    let fields: Vec<_> = joiners.iter().map(|joiner| cue(&joiner.name)).collect();
    let end = Place::Connector.offer(&hole());
    Sections {
        names: quote! {
            use __reo::primitives::*;
            #(let #fields = __reo::any::<Self>().#fields;)*
            #variables
            { #names #end }
        },
        code: quote!(#(#lens)* #code),
        arrows: circuit.arrows,
    }
}

pub(super) fn alias(view: &mut View, part: &Part) -> Sections {
    let (mut circuit, mut code) = (Circuit::new(view), Code::default());
    circuit.part(part, &mut code);
    Sections { names: offer_scope(&part.name), code: code.tokens, arrows: circuit.arrows }
}

impl<'v, 'a> Circuit<'v, 'a> {
    fn new(view: &'v mut View<'a>) -> Self {
        Self { view, scopes: Vec::new(), parties: Vec::new(), arrows: TokenStream::new() }
    }

    /// Declares the ports and the `let` nodes of a block.
    fn scope(&mut self, ports: &[Field<'a>], statements: &[Statement]) -> Scope<'a> {
        let mut scope = Scope::default();
        for field in ports {
            let (name, len) = (typed(&field.port.name), literal_len(field.port.len.as_ref()));
            scope.variables.extend(field.variable(TokenStream::new(), &Spelt::default()));
            let (witness, field) = (field.witness, Some(field.clone()));
            scope.nodes.entry(word(&name)).or_insert(Node {
                name,
                witness,
                len,
                field,
                has_type: true,
            });
        }
        for statement in statements {
            if let Statement::Let(node) = statement {
                let Let { name, len, ty } = &**node;
                let witness = self.view.witness(ty.as_ref());
                let node = scope.declare(name, witness, len.is_some());
                (node.len, node.has_type) = (literal_len(len.as_ref()), ty.is_some());
            }
        }
        scope
    }

    /// Adds a block to the `names`, with `more` of them at its end, and gives its code.
    fn block(
        &mut self,
        scope: Scope<'a>,
        statements: &[Statement],
        more: TokenStream,
        names: &mut TokenStream,
    ) -> Code {
        let (variables, mut within) = (scope.variables.clone(), TokenStream::new());
        self.scopes.push(scope);
        let code = self.statements(statements, &mut within);
        self.scopes.pop();
        let end = Place::Connector.offer(&hole());
        names.extend(quote!({ #variables { #within #end #more } }));
        in_flow_order(code)
    }

    fn inner_block(&mut self, statements: &[Statement], names: &mut TokenStream) -> Code {
        let scope = self.scope(&[], statements);
        self.block(scope, statements, TokenStream::new(), names)
    }

    fn statements(&mut self, statements: &[Statement], names: &mut TokenStream) -> Vec<Code> {
        let code = |statement: &Statement| match statement {
            Statement::Let(node) => {
                Code { tokens: node.len.iter().map(number).collect(), ..Code::default() }
            }
            Statement::Chain(elements) => self.chain(elements, names),
            Statement::For(variable, rounds, body) => {
                let (rounds, Code { tokens, reads, writes }) =
                    (number(rounds), self.inner_block(body, names));
                let variable = quote!(let #variable: ::core::primitive::usize = __reo::any(););
                Code { tokens: quote!({ #rounds #variable #tokens }), reads, writes }
            }
            Statement::If(test, then, otherwise) => {
                let test = Code { tokens: condition(test), ..Code::default() };
                let branches = [then, otherwise].map(|branch| self.inner_block(branch, names));
                in_flow_order([test].into_iter().chain(branches).collect())
            }
        };
        statements.iter().map(code).collect()
    }

    fn chain(&mut self, elements: &[(TokenStream, Element)], names: &mut TokenStream) -> Code {
        let (mut code, mut ends) = (Code::default(), Vec::new());
        // Until an arrow follows, its first name may be the start of a word.
        let first = syn::parse2(elements[0].0.clone()).unwrap_or_else(|_| hole());
        names.extend(Place::Connector.offer(&first));
        for (at, (arrow, element)) in elements.iter().enumerate() {
            let own = match element {
                Element::Part(part) => {
                    names.extend(offer_scope(&part.name));
                    self.part(part, &mut code)
                }
                Element::Nodes(items) => {
                    let runs = |item| self.nodes(item, at == 0, names, &mut code);
                    Ends::Nodes(items.iter().map(runs).collect())
                }
            };
            ends.push((arrow, own));
        }
        self.arrows.extend(arrows::chain(self.view.library, &ends));
        code
    }

    fn nodes(
        &mut self,
        nodes: &Nodes,
        is_source: bool,
        names: &mut TokenStream,
        code: &mut Code,
    ) -> Vec<Run> {
        let found = match nodes {
            Nodes::Tuple(items) => {
                return items
                    .iter()
                    .flat_map(|it| self.nodes(it, is_source, names, code))
                    .collect();
            }
            Nodes::Parties(field, node) => {
                self.party_node(field, node, names).map(|node| (node, Some(1)))
            }
            Nodes::Named(ident, index) => {
                code.tokens.extend(index.as_deref().map(number));
                self.node(ident, index.is_some(), names).map(|node| {
                    let len = match index.as_deref().map(peel) {
                        Some(Expr::Range(_)) => None,
                        Some(_) => Some(1),
                        None => node.len,
                    };
                    (node, len)
                })
            }
        };
        let Some((Node { witness, has_type, .. }, len)) = found else { return vec![Run::UNKNOWN] };
        if !has_type {
            if is_source { &mut code.reads } else { &mut code.writes }.insert(witness);
        }
        vec![Run { place: Some(quote!(#witness)), len }]
    }

    /// The node of this name. Its first use declares it, if nothing else does.
    fn node(&mut self, ident: &Ident, is_array: bool, names: &mut TokenStream) -> Option<Node<'a>> {
        let wanted = word(ident);
        if let Some(node) = self.scopes.iter().rev().find_map(|scope| scope.nodes.get(&wanted)) {
            names.extend(node.mention(ident));
            return Some(node.clone());
        }
        names.extend(offer_scope(ident));
        let witness = (!is_hole(ident)).then(|| self.view.witness(None))?;
        Some(self.scopes[0].declare(ident, witness, is_array).clone())
    }

    /// What `field.node` stands for.
    fn party_node(
        &mut self,
        field: &Ident,
        ident: &Ident,
        names: &mut TokenStream,
    ) -> Option<Node<'a>> {
        names.extend(offer_scope(field));
        let at = self.view.written.parties.iter().position(|it| word(&it.field) == word(field))?;
        let (scope, outside) = &mut self.parties[at];
        let variants = scope.nodes.values().map(|node| cue(&node.name));
        let offer = offer_members(quote!(Party), ident);
        names.extend(quote!(__reo::any::<Self>().#field; { enum Party { #(#variants,)* } #offer }));
        let node = scope.nodes.get(&word(ident))?;
        outside.extend(node.mention(ident));
        Some(node.clone())
    }

    /// Calls a part's function, after its types are known.
    fn part(&mut self, part: &Part, code: &mut Code) -> Ends {
        let (library, own, witness) = (self.view.library, &part.name, self.view.witness(None));
        let anything = |count| vec![quote!(__reo::any()); count];
        let (function, count, result, ends) = match library.find(self.view.id, &typed(own)) {
            Some(Target::Primitive(primitive)) => {
                let (function, count) =
                    (quote!(__reo::primitives::#own), primitive.arguments.len());
                let (copy, arguments) = (copy(&function), anything(count));
                self.arrows.extend(quote!(#witness = #copy(#(#arguments),*);));
                (function, count, quote!(#witness), Ends::Primitive(witness, primitive))
            }
            Some(Target::Definition(used)) if library[used].has_ports => {
                let [on_struct, on_new] = self.view.turbofishes(used, &Split::arguments(part));
                let copy = copy(quote!(#own #on_struct));
                self.arrows.extend(quote!(#witness = #copy::port_types();));
                let (function, count) =
                    (quote!(#own #on_struct::new #on_new), library[used].syntax.params.len());
                (function, count, quote!(__reo::of(#witness.0).0), Ends::Definition(witness, used))
            }
            _ => {
                let arguments = &part.args;
                code.tokens.extend(quote!(#(let _ = #arguments;)*));
                return Ends::Nodes(vec![vec![Run::UNKNOWN]]);
            }
        };
        // The first call settles the generics, which a closure in the second then knows.
        let (unknown, arguments) = (anything(count), arguments(&part.parens, &part.args, count));
        code.tokens.extend(
            quote!(({ let part = #function; #result = part(#(#unknown),*); part }) #arguments;),
        );
        ends
    }
}

impl<'a> Scope<'a> {
    fn declare(&mut self, ident: &Ident, witness: Witness, is_array: bool) -> &mut Node<'a> {
        let name = typed(ident);
        let value = if is_array { quote!(__reo::array(#witness)) } else { quote!(#witness) };
        self.variables.extend(quote!(let #name = #value;));
        let node = Node { name, witness, len: Some(1), field: None, has_type: false };
        self.nodes.entry(word(ident)).insert_entry(node).into_mut()
    }
}

impl Node<'_> {
    fn mention(&self, ident: &Ident) -> TokenStream {
        let mention = self.field.as_ref().map_or_else(|| quote!(#ident;), |it| it.mention(ident));
        [offer_scope(ident), mention].into_iter().collect()
    }
}

/// The user's parentheses, with `count` arguments in them: the macro reports any other number.
fn arguments(parens: &Group, given: &[Expr], count: usize) -> Group {
    let written = parens.stream();
    let within = match count.checked_sub(given.len()) {
        Some(0) => return parens.clone(),
        Some(missing) => {
            let is_open = written.clone().into_iter().last().is_none_or(|it| it.to_string() == ",");
            let (comma, rest) =
                ((!is_open).then(|| quote!(,)), vec![quote!(__reo::any()); missing]);
            quote!(#written #comma #(#rest),*)
        }
        None => given[..count].iter().map(|argument| quote!(#argument,)).collect(),
    };
    let mut group = Group::new(Delimiter::Parenthesis, within);
    group.set_span(parens.span_open());
    group
}

/// How many nodes a declaration with this length makes, if that is plain to see.
fn literal_len(len: Option<&Expr>) -> Option<usize> {
    match len.map(peel) {
        None => Some(1),
        Some(Expr::Lit(syn::ExprLit { lit: Lit::Int(len), .. })) => len.base10_parse().ok(),
        Some(_) => None,
    }
}

/// A statement for each operand of a size or an index, since those may differ in their types.
fn number(expr: &Expr) -> TokenStream {
    match peel(expr) {
        Expr::Binary(it) => [number(&it.left), number(&it.right)].into_iter().collect(),
        Expr::Range(it) => it.start.iter().chain(&it.end).map(|it| number(it)).collect(),
        operand => quote!(let _ = #operand;),
    }
}

fn condition(expr: &Expr) -> TokenStream {
    match peel(expr) {
        Expr::Binary(it) if matches!(it.op, BinOp::And(_) | BinOp::Or(_)) => {
            [condition(&it.left), condition(&it.right)].into_iter().collect()
        }
        Expr::Binary(_) => number(expr),
        Expr::Unary(it) if matches!(it.op, UnOp::Not(_)) => condition(&it.expr),
        test => quote!(let _: ::core::primitive::bool = #test;),
    }
}
