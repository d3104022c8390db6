//! Works out what `new` must demand of a definition's generics, and the order of its closures.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::ToTokens;
use reo_automata::shape::SiteId;
use syn::{Expr, GenericArgument, Type, parse_quote};

use super::terms::{TermId, Terms};
use super::{DefId, Definition, Library, Site, Split, Target, Witness};
use crate::primitives::{Argument, Typing};
use crate::tokens::{as_ident, name};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trait {
    Clone,
    /// `Send + 'static`
    Send,
    Sync,
}

/// `ty: trait`, which the macro adds.
pub struct Bound {
    pub ty: Type,
    pub demands: Trait,
    /// The tokens that need it.
    pub cause: TokenStream,
}

/// A definition's types, unified along its arrows.
struct Inference {
    terms: Terms,
    witnesses: Vec<TermId>,
    /// For each site that is a definition: what its generics stand for.
    generics: Vec<BTreeMap<String, TermId>>,
}

/// A recursive definition can ask for ever larger types; rustc reports what is then still missing.
const MAX_RECURSION: usize = 3;

pub fn infer_bounds(library: &mut Library) {
    let ids: Vec<DefId> = library.ids().filter(|&id| library[id].shape.is_some()).collect();
    let mut inferences: Vec<Inference> =
        ids.iter().map(|&id| Inference::new(library, &library[id])).collect();
    for _ in 0..ids.len() + MAX_RECURSION {
        let mut has_changed = false;
        for (&id, inference) in ids.iter().zip(&mut inferences) {
            for param in passed_on_as_clone(library, id) {
                has_changed |=
                    !std::mem::replace(&mut library[id].captures.needs_clone[param], true);
            }
            for bound in inference.bounds(library, id) {
                let text = |bound: &Bound| (bound.demands, bound.ty.to_token_stream().to_string());
                if library[id].generics.is_mentioned_in(&bound.ty)
                    && library[id].bounds.iter().all(|known| text(known) != text(&bound))
                {
                    library[id].bounds.push(bound);
                    has_changed = true;
                }
            }
        }
        if !has_changed {
            break;
        }
    }
    for (&id, inference) in ids.iter().zip(&mut inferences) {
        library[id].types.order = inference.order(&library[id]);
    }
}

/// The parameter that an argument is, if it is nothing more.
fn param_of(definition: &Definition, site: &Site, arg: &Expr) -> Option<usize> {
    let wanted = name(as_ident(arg)?);
    let is_shadowed = site.loops.iter().any(|variable| name(variable) == wanted);
    definition
        .syntax
        .params
        .iter()
        .position(|param| name(&param.name) == wanted)
        .filter(|_| !is_shadowed)
}

/// The parameters that are handed to a definition which clones them.
fn passed_on_as_clone(library: &Library, id: DefId) -> Vec<usize> {
    let mut params = Vec::new();
    for site in &library[id].tables.sites {
        let Target::Definition(used) = site.target else { continue };
        let cloned = site
            .part
            .args
            .iter()
            .zip(&library[used].captures.needs_clone)
            .filter(|(_, needs_clone)| **needs_clone);
        for (arg, _) in cloned {
            let all = library[id].syntax.params.iter().enumerate();
            params.extend(
                all.filter(|(_, param)| {
                    crate::tokens::usage(arg, &param.name) == crate::tokens::Usage::Moved
                })
                .map(|(at, _)| at),
            );
        }
    }
    params
}

impl Inference {
    fn new(library: &Library, definition: &Definition) -> Self {
        let (mut terms, own) = (Terms::default(), BTreeMap::new());
        let mut witnesses: Vec<TermId> = Vec::new();
        for witness in &definition.types.witnesses {
            witnesses.push(match witness {
                Witness::Unknown | Witness::Port => terms.unknown(),
                Witness::Declared(ty) => terms.read(ty, &own, false),
                Witness::Unit => terms.apply(parse_quote!(()), Vec::new()),
                Witness::Shared(of) => {
                    terms.apply(parse_quote!(::std::sync::Arc<_>), vec![witnesses[of.0]])
                }
                Witness::Gathered(of) => {
                    terms.apply(parse_quote!(::std::vec::Vec<_>), vec![witnesses[of.0]])
                }
                Witness::Zipped(elements) => {
                    let holes = elements.iter().map(|_| quote::quote!(_));
                    terms.apply(
                        parse_quote!((#(#holes,)*)),
                        elements.iter().map(|element| witnesses[element.0]).collect(),
                    )
                }
            });
        }
        let mut equal: Vec<(TermId, TermId)> = definition
            .types
            .arrows
            .iter()
            .map(|(from, to, _)| (witnesses[from.0], witnesses[to.0]))
            .collect();
        let mut all_generics = Vec::new();
        for (site, ends) in definition.tables.sites.iter().zip(&definition.types.sites) {
            let mut generics = BTreeMap::new();
            // What each argument's type must be, as far as the part says.
            let expected: Vec<Option<TermId>> = match site.target {
                Target::Primitive(primitive) => primitive
                    .arguments
                    .iter()
                    .map(|&argument| {
                        (argument == Argument::Value).then(|| witnesses[ends.outputs[0].0])
                    })
                    .collect(),
                Target::Definition(used) => {
                    let (used, given) = (&library[used], Split::arguments(&site.part));
                    for (at, (param, _)) in used.generics.order.iter().enumerate() {
                        let term = match given.get(at) {
                            Some(GenericArgument::Type(ty)) => terms.read(ty, &own, false),
                            _ => terms.unknown(),
                        };
                        generics.insert(name(param), term);
                    }
                    let is_foreign = used.scope != definition.scope;
                    for (port, witness) in used.ports.iter().zip(&ends.ports) {
                        equal.push((
                            witnesses[witness.0],
                            terms.read(&port.ty, &generics, is_foreign),
                        ));
                    }
                    used.syntax
                        .params
                        .iter()
                        .map(|param| Some(terms.read(&param.ty, &generics, is_foreign)))
                        .collect()
                }
            };
            for (arg, expected) in site.part.args.iter().zip(expected) {
                if let Some((param, expected)) = param_of(definition, site, arg).zip(expected) {
                    equal.push((
                        terms.read(&definition.syntax.params[param].ty, &own, false),
                        expected,
                    ));
                }
            }
            all_generics.push(generics);
        }
        equal.into_iter().for_each(|(left, right)| terms.unify(left, right));
        Self { terms, witnesses, generics: all_generics }
    }

    /// What the definition needs, given what is known so far of those that it uses.
    fn bounds(&mut self, library: &Library, id: DefId) -> Vec<Bound> {
        let definition = &library[id];
        let mut bounds = Vec::new();
        let mut written = |ty: &Type, demands, cause: &dyn ToTokens| {
            bounds.push(Bound { ty: ty.clone(), demands, cause: cause.to_token_stream() })
        };
        definition.ports.iter().for_each(|port| written(&port.ty, Trait::Send, &port.ty));
        definition
            .machine
            .iter()
            .flat_map(|machine| &machine.cloned)
            .for_each(|ty| written(ty, Trait::Clone, ty));
        for (param, &needs_clone) in
            definition.syntax.params.iter().zip(&definition.captures.needs_clone)
        {
            if needs_clone
                && !crate::tokens::has_impl_trait(&param.ty)
                && !matches!(param.ty, Type::Reference(_))
            {
                written(&param.ty, Trait::Clone, &param.name);
            }
        }
        let mut inferred: Vec<(TermId, Trait, TokenStream)> = definition
            .copies
            .iter()
            .map(|(witness, cause)| (self.witnesses[witness.0], Trait::Clone, cause.clone()))
            .collect();
        for ((site, ends), generics) in
            definition.tables.sites.iter().zip(&definition.types.sites).zip(&self.generics)
        {
            let cause = site.part.name.to_token_stream();
            match site.target {
                Target::Primitive(primitive) if primitive.typing == Typing::Shared => {
                    inferred.push((self.witnesses[ends.inputs[0].0], Trait::Sync, cause));
                }
                Target::Primitive(_) => {}
                Target::Definition(used) => {
                    let is_foreign = library[used].scope != definition.scope;
                    for bound in &library[used].bounds {
                        inferred.push((
                            self.terms.read(&bound.ty, generics, is_foreign),
                            bound.demands,
                            cause.clone(),
                        ));
                    }
                }
            }
        }
        for (term, demands, cause) in inferred {
            let types = self.terms.write(term).map_or_else(|within| within, |ty| vec![ty]);
            bounds.extend(types.into_iter().map(|ty| Bound { ty, demands, cause: cause.clone() }));
        }
        bounds
    }

    /// The sites, each after those that tell rustc the types of its inputs.
    fn order(&mut self, definition: &Definition) -> Vec<SiteId> {
        let (sites, ends) = (&definition.tables.sites, &definition.types.sites);
        let (mut order, mut waiting): (Vec<usize>, Vec<usize>) =
            (0..sites.len()).partition(|&at| sites[at].part.args.is_empty());
        while !waiting.is_empty() {
            let is_ready = |at: usize| {
                let has_closure = sites[at].part.args.iter().any(crate::tokens::has_closure);
                !has_closure
                    || ends[at]
                        .inputs
                        .iter()
                        .all(|input| self.terms.is_settled(self.witnesses[input.0]))
            };
            let next = waiting.remove(waiting.iter().position(|&at| is_ready(at)).unwrap_or(0));
            let tells_types = match sites[next].target {
                Target::Primitive(primitive) => primitive.arguments != [Argument::Capacity],
                Target::Definition(_) => ends[next]
                    .inputs
                    .iter()
                    .all(|input| self.terms.is_settled(self.witnesses[input.0])),
            };
            for output in ends[next].outputs.iter().filter(|_| tells_types) {
                self.terms.settle(self.witnesses[output.0]);
            }
            order.push(next);
        }
        order.into_iter().map(|at| SiteId(at as u32)).collect()
    }
}
