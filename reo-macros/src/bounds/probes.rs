//! Finds the types that may have to be cloned at sizes which the macro has not tried.
//!
//! It cannot demand `Clone` of those, since most never are. So the generated code asks rustc whether they are
//! `Clone` anyway, and `new` refuses a wiring that needs more.

use std::collections::{BTreeMap, BTreeSet};

use reo_automata::net::{Kind, Table};
use reo_automata::shape::{
    Arity, Block, Body, Direction, Element, Nodes, Shape, SiteId, Statement,
};
use syn::visit::Visit;
use syn::{Expr, Type};

use super::Demands;
use super::inference::Inference;
use super::terms::{TermId, Terms};
use crate::flatten::Flattened;
use crate::import::Target;
use crate::library::{DefId, Library};
use crate::primitives::Argument;
use crate::resolve::Site;
use crate::tokens::{has_impl_trait, is_plain_macro, name, peel, spelling, type_spelling};
use crate::typing::{Witness, WitnessId};

/// One type to ask about.
pub struct Probe {
    pub subject: Subject,
    /// Where its values may fan out. If nowhere, a part may want to know.
    pub outlets: BTreeSet<Outlet>,
    /// How to make it `Clone`.
    pub advice: String,
}

pub enum Subject {
    Witness(WitnessId),
    /// It may hold a closure. rustc learns what that captures, and so whether it is `Clone`, too late to tell.
    Undecidable(WitnessId),
    /// A type within a part, which has no witness here.
    Written(Box<Type>),
}

/// As the run time's type of this name.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outlet {
    Nodes(u32),
    Outputs(u32),
    Output(u32, u32),
    Look(u32, String),
}

/// The places where a definition may need a copy for which it does not demand `Clone`, and their types.
pub(super) fn outlets(definition: &Flattened) -> Vec<(WitnessId, Outlet)> {
    let Some(shape) = &definition.shape else { return Vec::new() };
    let mut outlets = Outlets { definition, shape, found: Vec::new() };
    match &shape.body {
        Body::Circuit(block) if definition.flat.is_none() => {
            outlets.block(block);
            shape.parties.iter().for_each(|party| outlets.block(&party.block));
        }
        Body::Table(table) => outlets.looks(table),
        _ => {}
    }
    outlets.found
}

pub(super) fn probes(
    library: &Library<Flattened>,
    id: DefId,
    (outlets, all): (Vec<(WitnessId, Outlet)>, &[Demands]),
    inference: &mut Inference,
) -> Vec<Probe> {
    let definition = &library[id];
    let mut wanted: Vec<_> = outlets.into_iter().map(|(it, outlet)| (it, Some(outlet))).collect();
    // A generic part does not know what its user does. That may be only by rustc's inference.
    for (site, ends) in definition.tables.sites.iter().zip(&definition.types.sites) {
        if matches!(site.target, Target::Definition(used) if !all[used.index()].wishes.is_empty()) {
            wanted.extend(ends.inputs.iter().chain(&ends.outputs).map(|&witness| (witness, None)));
        }
    }
    let asked: Vec<_> =
        wanted.iter().filter_map(|it| inference.written(it.0)).map(spelling).collect();
    let mut probes = of_witnesses(library, definition, wanted, inference);
    let within = inference.wishes_of_parts(library, id, all).into_iter().flatten();
    let within: BTreeMap<_, _> = within.map(|ty| (spelling(&ty), ty)).collect();
    probes.extend(within.into_iter().filter(|(text, _)| !asked.contains(text)).map(|(_, ty)| {
        Probe {
            subject: Subject::Written(Box::new(ty)),
            outlets: BTreeSet::new(),
            advice: String::new(),
        }
    }));
    probes
}

/// One probe for each type among the `wanted` that need not be `Clone` already.
fn of_witnesses(
    library: &Library<Flattened>,
    definition: &Flattened,
    wanted: Vec<(WitnessId, Option<Outlet>)>,
    inference: &Inference,
) -> Vec<Probe> {
    if wanted.is_empty() {
        return Vec::new();
    }
    let classes = classes(definition);
    let witnesses = (0..).map(WitnessId).zip(&definition.types.witnesses);
    let units = witnesses.filter(|(_, it)| matches!(it, Witness::Unit)).map(|(id, _)| id);
    let cloned: BTreeSet<TermId> =
        definition.copies.keys().copied().chain(units).map(|it| classes[it.0]).collect();
    let may_hold_closure = definition.tables.sites.iter().any(|it| makes_closure(library, it));
    let mut probes = BTreeMap::new();
    for (witness, outlet) in wanted.into_iter().filter(|it| !cloned.contains(&classes[it.0.0])) {
        let subject = match !may_hold_closure || inference.is_written(witness) {
            true => Subject::Witness(witness),
            false if outlet.is_some() => Subject::Undecidable(witness),
            false => continue,
        };
        let new = || Probe { subject, outlets: BTreeSet::new(), advice: String::new() };
        let probe = probes.entry(classes[witness.0]).or_insert_with(new);
        if outlet.is_some() && probe.outlets.is_empty() {
            probe.advice = advice(definition, inference.written(witness));
        }
        probe.outlets.extend(outlet);
    }
    probes.into_values().collect()
}

/// For each witness, a name that it shares with all that arrows join it to.
fn classes(definition: &Flattened) -> Vec<TermId> {
    let mut terms = Terms::default();
    let own: Vec<TermId> = definition.types.witnesses.iter().map(|_| terms.unknown()).collect();
    definition.types.arrows.iter().for_each(|(from, to, _)| terms.unify(own[from.0], own[to.0]));
    own.into_iter().map(|term| terms.root(term)).collect()
}

fn advice(definition: &Flattened, ty: Option<Type>) -> String {
    let own = name(&definition.syntax.name);
    match ty {
        Some(ty) if definition.generics.is_mentioned_in(&ty) => {
            format!("add the bound `{}: Clone` to `{own}`", type_spelling(&ty))
        }
        Some(ty) => format!("it takes `{}: Clone`, or a `share()` before it", type_spelling(&ty)),
        None => format!("give it a type that is in `{own}`, as in `let node: Type;`"),
    }
}

/// Whether a site's arguments may have a closure or `async` block that becomes a value, or a part of one.
fn makes_closure(library: &Library<Flattened>, site: &Site) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_expr_closure(&mut self, _: &syn::ExprClosure) {
            self.0 = true;
        }

        fn visit_expr_async(&mut self, _: &syn::ExprAsync) {
            self.0 = true;
        }

        fn visit_macro(&mut self, call: &syn::Macro) {
            let text = call.tokens.to_string();
            self.0 |= !is_plain_macro(call) || text.contains('|') || text.contains("async");
        }
    }
    let is_only_called = |at: usize| match site.target {
        Target::Primitive(it) => it.arguments.get(at) == Some(&Argument::Function),
        Target::Definition(used) => {
            library[used].syntax.params.get(at).is_some_and(|param| has_impl_trait(&param.ty))
        }
    };
    let mut finder = Finder(false);
    for (at, arg) in site.part.args.iter().enumerate() {
        match peel(arg) {
            Expr::Closure(closure) if is_only_called(at) && closure.asyncness.is_none() => {
                finder.visit_expr(&closure.body)
            }
            other => finder.visit_expr(other),
        }
    }
    finder.0
}

/// Collects the places from which several arrows might leave, and those where an automaton might look too late.
struct Outlets<'a> {
    definition: &'a Flattened,
    shape: &'a Shape,
    found: Vec<(WitnessId, Outlet)>,
}

impl Outlets<'_> {
    /// The inputs that a guard or a body looks at together with others.
    fn looks(&mut self, table: &Table) {
        let uses = table.rows.iter().flat_map(|row| {
            let seen = row.guard.map_or(0, |guard| guard.sees);
            [(seen, seen), (row.looks, row.looks | row.takes)]
        });
        let seen = uses.filter(|(_, all)| all.count_ones() > 1).fold(0, |mask, it| mask | it.0);
        let ports = self.definition.ports.iter().enumerate();
        let inputs = (0..).zip(ports.filter(|(_, port)| port.direction == Direction::Input));
        for (input, (at, port)) in inputs.filter(|(input, _)| seen >> input & 1 == 1) {
            self.found.push((WitnessId(at), Outlet::Look(input, name(&port.name))));
        }
    }

    fn block(&mut self, block: &Block) {
        for statement in block.statements.iter() {
            match statement {
                Statement::Chain(elements) => {
                    elements.windows(2).for_each(|pair| self.arrow(&pair[0].1, &pair[1].1))
                }
                Statement::For(_, body) => self.block(body),
                Statement::If(_, then, otherwise) => {
                    self.block(then);
                    self.block(otherwise);
                }
            }
        }
    }

    fn arrow(&mut self, from: &Element, to: &Element) {
        match from {
            Element::Nodes(items) => items.iter().for_each(|nodes| self.nodes(nodes)),
            Element::Part(site) if self.replicates(*site) || !self.is_one_for_each(to) => {
                let outputs = &self.definition.types.sites[site.0 as usize].outputs;
                let outlet = |port| match outputs.len() {
                    1 => Outlet::Outputs(site.0),
                    _ => Outlet::Output(site.0, port),
                };
                self.found.extend((0..).zip(outputs).map(|(port, &it)| (it, outlet(port))));
            }
            Element::Part(_) => {}
        }
        // An arrow to `field.node` fans out where it meets the parties.
        if let Element::Nodes(items) = to {
            items.iter().filter(|it| it.has_parties()).for_each(|nodes| self.nodes(nodes));
        }
    }

    fn nodes(&mut self, nodes: &Nodes) {
        match nodes {
            Nodes::Tuple(items) => items.iter().for_each(|nodes| self.nodes(nodes)),
            Nodes::Whole(id)
            | Nodes::Index(id, _)
            | Nodes::Slice(id, ..)
            | Nodes::Parties(id, _) => {
                self.found.push((WitnessId(id.0 as usize), Outlet::Nodes(id.0)))
            }
        }
    }

    fn replicates(&self, site: SiteId) -> bool {
        let primitive = self.shape.site(site).primitive;
        primitive.is_some_and(|it| it.kind == Kind::Node && it.outputs == Arity::Many)
    }

    /// Whether an arrow to this element is sure to leave each end before it just once.
    fn is_one_for_each(&self, element: &Element) -> bool {
        match element {
            Element::Part(site) => self.shape.site(*site).primitive.is_some(),
            Element::Nodes(items) => match items[..] {
                [Nodes::Index(..)] => true,
                [Nodes::Whole(family)] => self.shape.family(family).len.is_none(),
                _ => false,
            },
        }
    }
}
