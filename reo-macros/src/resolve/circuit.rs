//! Turns a definition's statements into a shape, and reports names that are misused.

use std::collections::BTreeMap;

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use reo_automata::List;
use reo_automata::net::Table;
use reo_automata::shape::{
    self, Arity, Block, Direction, Family, FamilyId, PartyId, Shape, SiteId, Size,
};
use syn::{Expr, Type};

use super::dangling::{self, Origin, Usage};
use super::sizes::{self, Reader};
use super::{Site, Tables};
use crate::declare::{Declared, Split};
use crate::errors::{Errors, count};
use crate::import::Target;
use crate::library::{DefId, Library};
use crate::primitives::Argument;
use crate::syntax::{Body, Element, Nodes, Part, Port, Statement};
use crate::tokens::{mentions, name, peel};

pub(super) struct Resolver<'a> {
    pub(super) library: &'a Library<Declared>,
    pub(super) id: DefId,
    pub(super) errors: &'a mut Errors,
    tables: Tables,
    families: Vec<Family>,
    usages: Vec<Usage>,
    sites: Vec<shape::Site>,
    /// The names of each enclosing block. The first also has the ports and the undeclared names.
    pub(super) scopes: Vec<BTreeMap<String, FamilyId>>,
    loops: Vec<Ident>,
    /// The block that is being resolved.
    pub(super) party: Option<PartyId>,
    /// For each block, the names that it declares outside `for` and `if`.
    pub(super) party_scopes: Vec<BTreeMap<String, FamilyId>>,
    /// Whether every arrow that was meant has been seen, so that a dangling name is a mistake of its own.
    has_all_arrows: bool,
}

/// `table` is the body of an automaton or a dataflow.
pub(super) fn shape(
    library: &Library<Declared>,
    id: DefId,
    table: Option<Table>,
    errors: &mut Errors,
) -> (Option<Shape>, Tables) {
    let definition = &library[id].syntax;

    let mut resolver = Resolver {
        library,
        id,
        errors,
        tables: Tables::default(),
        families: Vec::new(),
        usages: Vec::new(),
        sites: Vec::new(),
        scopes: vec![BTreeMap::new()],
        loops: Vec::new(),
        party: None,
        party_scopes: Vec::new(),
        has_all_arrows: definition.is_whole,
    };
    resolver.tables.mark(&definition.name);
    for port in &definition.ports {
        let family = resolver.declare_port(port);
        let len = resolver.families[family.0 as usize].len.clone();
        resolver.tables.port_lens.push(len.map(|len| len.expr));
    }
    let mut parties = Vec::new();
    let body = match &definition.body {
        Body::Circuit(statements) => {
            parties = resolver.declare_parties();
            let block = resolver.statements(statements);
            resolver.wire_parties(&mut parties);
            if definition.is_whole && definition.ports.is_empty() && parties.is_empty() {
                resolver
                    .errors
                    .at(&definition.name, "a connector needs a port, such as `input a: T;`");
            } else if resolver.has_all_arrows {
                dangling::refuse(library, id, &resolver.usages, resolver.errors);
            }
            Some(shape::Body::Circuit(block))
        }
        Body::Alias(part) => {
            // Otherwise its mistake was reported when it inherited its ports.
            let is_found = library[id].has_ports;
            is_found.then(|| resolver.site(part)).flatten().map(|_| shape::Body::Alias)
        }
        Body::Lost => None,
        Body::Automaton(_) | Body::Dataflow(_) => table.map(shape::Body::Table),
    };
    let shape = body.map(|body| Shape {
        name: name(&definition.name).into(),
        families: resolver.families.into(),
        ports: definition.ports.iter().map(|port| port.direction).collect(),
        sites: resolver.sites.into(),
        is_parallel: definition.options.parallel.is_present(),
        body,
        parties: parties.into(),
    });
    (shape, resolver.tables)
}

impl Resolver<'_> {
    fn reader(&mut self, is_emitted: bool) -> Reader<'_> {
        let visible = self.library[self.id]
            .syntax
            .all_params()
            .filter(|(_, it)| it.is_none() || *it == self.party);
        Reader {
            params: visible.map(|(param, _)| param).collect(),
            party: self.party,
            loops: &self.loops,
            tables: &mut self.tables,
            is_emitted,
        }
    }

    fn declare(
        &mut self,
        ident: &Ident,
        len: Option<&Expr>,
        ty: Option<&Type>,
        origin: Origin,
    ) -> FamilyId {
        let id = FamilyId(self.families.len() as u32);
        let len = len.map(|len| self.reader(true).size(len));
        let is_declared = matches!(origin, Origin::Let | Origin::Port);
        let party = self.party.filter(|_| is_declared);
        self.families.push(Family {
            name: name(ident).into(),
            mark: self.tables.mark(ident),
            len,
            party,
        });
        self.tables.family_types.push(ty.cloned());
        let party = party.map(|it| self.library[self.id].syntax.parties[it.index()].field.clone());
        self.usages.push(Usage {
            ident: ident.clone(),
            origin,
            party,
            is_entered: false,
            is_left: false,
        });
        let scope = if is_declared { self.scopes.len() - 1 } else { 0 };
        let first = *self.scopes[scope].entry(name(ident)).or_insert(id);
        if first != id {
            self.has_all_arrows = false;
            let what =
                if self.usages[first.0 as usize].origin == Origin::Port { "port" } else { "node" };
            self.errors.at(ident, format!("there is already a {what} named `{}`", name(ident)));
        }
        id
    }

    pub(super) fn declare_port(&mut self, port: &Port) -> FamilyId {
        let family = self.declare(&port.name, port.len.as_ref(), Some(&port.ty), Origin::Port);
        let usage = &mut self.usages[family.0 as usize];
        (usage.is_entered, usage.is_left) =
            (port.direction == Direction::Input, port.direction == Direction::Output);
        family
    }

    fn block(&mut self, statements: &[Statement]) -> Block {
        self.scopes.push(BTreeMap::new());
        let block = self.statements(statements);
        self.scopes.pop();
        block
    }

    fn statements(&mut self, statements: &[Statement]) -> Block {
        Block { declares: self.declare_nodes(statements), statements: self.wire(statements) }
    }

    /// A `let` holds for its whole block, so the order of statements never matters.
    pub(super) fn declare_nodes(&mut self, statements: &[Statement]) -> List<FamilyId> {
        let declares = statements.iter().filter_map(|statement| match statement {
            Statement::Let(node) => {
                Some(self.declare(&node.name, node.len.as_ref(), node.ty.as_ref(), Origin::Let))
            }
            _ => None,
        });
        declares.collect()
    }

    pub(super) fn wire(&mut self, statements: &[Statement]) -> List<shape::Statement> {
        statements.iter().filter_map(|statement| self.statement(statement)).collect()
    }

    fn statement(&mut self, statement: &Statement) -> Option<shape::Statement> {
        Some(match statement {
            Statement::Let(_) => return None,
            Statement::Chain(elements) => {
                self.has_all_arrows &= !self.breaks_off(elements);
                let resolved = elements.iter().enumerate().map(|(at, (arrow, element))| {
                    let element = match element {
                        Element::Part(part) => shape::Element::Part(self.site(part)?),
                        Element::Nodes(items) => shape::Element::Nodes(self.tuple(
                            items,
                            at > 0,
                            at + 1 < elements.len(),
                        )?),
                    };
                    Some((self.tables.mark(arrow), element))
                });
                shape::Statement::Chain(
                    resolved.collect::<Vec<_>>().into_iter().collect::<Option<_>>()?,
                )
            }
            Statement::For(variable, rounds, body) => {
                let rounds = self.reader(true).rounds(rounds);
                self.loops.push(variable.clone());
                let body = self.block(body);
                self.loops.pop();
                shape::Statement::For(rounds, body)
            }
            Statement::If(condition, then, otherwise) => shape::Statement::If(
                self.reader(true).condition(condition),
                self.block(then),
                self.block(otherwise),
            ),
        })
    }

    /// Whether a chain ends in a part that has outputs. That is an error of its own, as while it is being typed.
    fn breaks_off(&self, elements: &[(TokenStream, Element)]) -> bool {
        let Some((_, Element::Part(part))) = elements.last() else { return false };
        match self.library.find(self.id, &part.name) {
            Some(Target::Primitive(primitive)) => primitive.shape.outputs != Arity::Zero,
            Some(Target::Definition(used)) => {
                self.library[used].ports.iter().any(|port| port.direction == Direction::Output)
            }
            None => true,
        }
    }

    fn tuple(
        &mut self,
        items: &[Nodes],
        is_entered: bool,
        is_left: bool,
    ) -> Option<List<shape::Nodes>> {
        let resolved = items.iter().map(|item| match item {
            Nodes::Tuple(items) => self.tuple(items, is_entered, is_left).map(shape::Nodes::Tuple),
            Nodes::Parties(field, node) => {
                let family = self.party_node(field, node);
                self.has_all_arrows &= family.is_some();
                let usage = &mut self.usages[family?.0 as usize];
                usage.is_entered |= is_entered;
                usage.is_left |= is_left;
                Some(shape::Nodes::Parties(family?, self.tables.mark(quote!(#field #node))))
            }
            Nodes::Named(ident, index) => {
                let known =
                    self.scopes.iter().rev().find_map(|scope| scope.get(&name(ident)).copied());
                let origin = if index.is_some() { Origin::Array } else { Origin::Node };
                let family = known.unwrap_or_else(|| self.declare(ident, None, None, origin));
                let usage = &mut self.usages[family.0 as usize];
                usage.is_entered |= is_entered;
                usage.is_left |= is_left;
                self.nodes(family, ident, index.as_deref())
            }
        });
        resolved.collect::<Vec<_>>().into_iter().collect()
    }

    fn nodes(
        &mut self,
        family: FamilyId,
        ident: &Ident,
        index: Option<&Expr>,
    ) -> Option<shape::Nodes> {
        let len: Option<Size> = self.families[family.0 as usize].len.clone();
        let is_loose_array = self.usages[family.0 as usize].origin == Origin::Array;
        let own = name(ident);
        let problem = match index.map(peel) {
            None if !is_loose_array => return Some(shape::Nodes::Whole(family)),
            None => format!(
                "`{own}` has an index elsewhere; to use the whole array, declare its length with `let {own}[n];`"
            ),
            Some(_) if len.is_none() && !is_loose_array => {
                format!("`{own}` is one node, not an array, so it takes no index")
            }
            Some(Expr::Range(range)) => match self.reader(true).range(range, len.as_ref()) {
                Some((from, to)) => return Some(shape::Nodes::Slice(family, from, to)),
                None => format!(
                    "the range has no end, and `{own}` has no length; declare it with `let {own}[n];`"
                ),
            },
            Some(index) => return Some(shape::Nodes::Index(family, self.reader(true).size(index))),
        };
        self.errors.at(ident, problem);
        None
    }

    fn site(&mut self, part: &Part) -> Option<SiteId> {
        let own = name(&part.name);
        let is_node = self.scopes.iter().any(|scope| scope.contains_key(&own));
        if is_node && self.library.find(self.id, &part.name).is_none() {
            self.has_all_arrows = false;
            let help = "an index goes in `[]`, and a statement ends with `;`";
            self.errors.at(&part.name, format!("`{own}` is a node, so it takes no `(`; {help}"));
            return None;
        }
        let target = self.library.target(self.id, &part.name, self.errors)?;
        if matches!(target, Target::Definition(id) if !self.library[id].joiners.is_empty())
            && !matches!(self.library[self.id].syntax.body, Body::Alias(_))
        {
            let help = format!(
                "write its `party` block here, or give it an alias: `connector Name = {own}(…);`"
            );
            self.errors
                .at(&part.name, format!("`{own}` has parties, so it cannot be a part; {help}"));
            return None;
        }
        // For each parameter: whether it is a size.
        let (signature, sizes, generics): (String, Vec<bool>, usize) = match target {
            Target::Primitive(primitive) => (
                primitive.signature(),
                primitive.arguments.iter().map(|&a| a == Argument::Capacity).collect(),
                0,
            ),
            Target::Definition(id) => {
                let used = &self.library[id];
                let params = &used.syntax.params;
                let names: Vec<String> = params.iter().map(|param| name(&param.name)).collect();
                let is_size = |param: &crate::syntax::Param| {
                    sizes::is_one_of(&param.ty, sizes::UNSIGNED)
                        || used.ports.iter().any(|port| mentions(&port.len, &param.name))
                };
                (
                    format!("{own}({})", names.join(", ")),
                    params.iter().map(is_size).collect(),
                    used.generics.order.len(),
                )
            }
        };
        if part.args.len() != sizes.len() {
            let (takes, given) = (count(sizes.len(), "argument"), part.args.len());
            let given = if given == 0 { "none".to_owned() } else { given.to_string() };
            self.errors
                .at(&part.name, format!("`{signature}` takes {takes}, but is given {given}"));
            return None;
        }
        if let Some(given) = &part.generics
            && Split::arguments(part).len() > generics
        {
            self.errors.at(given, format!("`{own}` takes {}", count(generics, "generic argument")));
            return None;
        }
        let checked = part
            .args
            .iter()
            .zip(sizes)
            .filter(|(arg, is_size)| *is_size && sizes::is_plain_arithmetic(arg));
        let sizes = checked.map(|(arg, _)| self.reader(true).size(arg)).collect();
        let values = part.args.iter().map(|arg| self.reader(false).argument(arg)).collect();
        let primitive = match target {
            Target::Primitive(primitive) => Some(primitive.shape),
            Target::Definition(_) => None,
        };
        self.sites.push(shape::Site {
            name: own.into(),
            mark: self.tables.mark(&part.name),
            primitive,
            sizes,
            shape: None,
        });
        self.tables.sites.push(Site {
            part: part.clone(),
            target,
            loops: self.loops.clone(),
            party: self.party,
            values,
        });
        Some(SiteId(self.sites.len() as u32 - 1))
    }
}
