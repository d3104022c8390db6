//! Unifies a definition's types along its arrows, and reads its bounds and its order off them.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::ToTokens;
use reo_automata::shape::SiteId;
use syn::visit::{self, Visit};
use syn::{Expr, GenericArgument, Type, parse_quote};

use super::terms::{TermId, Terms};
use super::{Bound, Demands, Trait};
use crate::declare::{Split, field_types};
use crate::flatten::Flattened;
use crate::import::Target;
use crate::library::{DefId, Library};
use crate::primitives::{Argument, Typing};
use crate::resolve::{Machine, Site};
use crate::syntax::Param;
use crate::tokens::{as_ident, mentions, name};
use crate::typing::{Witness, WitnessId};

/// A definition's types, unified along its arrows.
pub(super) struct Inference {
    terms: Terms,
    witnesses: Vec<TermId>,
    /// For each site that is a definition: what its generics stand for.
    generics: Vec<BTreeMap<String, TermId>>,
}

/// The parameter that an argument is, if it is nothing more.
fn param_of<'a>(definition: &'a Flattened, site: &Site, arg: &Expr) -> Option<&'a Param> {
    let wanted = name(as_ident(arg)?);
    let is_shadowed = site.loops.iter().any(|variable| name(variable) == wanted);
    let visible =
        definition.syntax.all_params().filter(|(_, block)| block.is_none() || *block == site.party);
    visible
        .map(|(param, _)| param)
        .find(|param| name(&param.name) == wanted)
        .filter(|_| !is_shadowed)
}

/// Whether a type means the same in every module: it names only these generics, primitive types and `::std::…`.
fn is_absolute(ty: &Type, generics: &BTreeMap<String, TermId>) -> bool {
    const PRIMITIVE: &str = "bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";
    struct Paths<'a>(&'a BTreeMap<String, TermId>, bool);
    impl Visit<'_> for Paths<'_> {
        fn visit_path(&mut self, path: &syn::Path) {
            let first = path.segments.first().map(|it| name(&it.ident)).unwrap_or_default();
            self.1 &= match path.leading_colon {
                Some(_) => first == "std" || first == "core",
                None if path.segments.len() > 1 => false,
                None => self.0.contains_key(&first) || PRIMITIVE.split(' ').any(|it| it == first),
            };
            visit::visit_path(self, path);
        }
    }
    let mut paths = Paths(generics, true);
    paths.visit_type(ty);
    paths.1
}

impl Inference {
    pub(super) fn new(library: &Library<Flattened>, definition: &Flattened) -> Self {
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
                    for (ty, witness) in
                        field_types(&used.ports, &used.joiners).into_iter().zip(&ends.ports)
                    {
                        equal.push((witnesses[witness.0], terms.read(ty, &generics, is_foreign)));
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
                    equal.push((terms.read(&param.ty, &own, false), expected));
                }
            }
            all_generics.push(generics);
        }
        equal.into_iter().for_each(|(left, right)| terms.unify(left, right));
        Self { terms, witnesses, generics: all_generics }
    }

    /// What the definition needs, given what is known so far of those that it uses.
    pub(super) fn bounds(
        &mut self,
        library: &Library<Flattened>,
        id: DefId,
        all: &[Demands],
    ) -> Vec<Bound> {
        let definition = &library[id];
        let mut bounds = Vec::new();
        let mut written = |ty: &Type, demands, cause: &dyn ToTokens| {
            bounds.push(Bound { ty: ty.clone(), demands, cause: cause.to_token_stream() })
        };
        definition.ports.iter().for_each(|port| written(&port.ty, Trait::Send, &port.ty));
        definition
            .machine
            .iter()
            .flat_map(Machine::cloned)
            .for_each(|ty| written(ty, Trait::Clone, ty));
        let parties = definition.syntax.parties.iter();
        parties
            .flat_map(|party| &party.ports)
            .for_each(|port| written(&port.ty, Trait::Send, &port.ty));
        for ((param, _), &needs_clone) in
            definition.syntax.all_params().zip(&all[id.index()].captures.needs_clone)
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
                    for bound in &all[used.index()].bounds {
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

    /// Whether all of a type is written somewhere. This must be asked before the [order](Self::order).
    pub(super) fn is_written(&self, witness: WitnessId) -> bool {
        self.terms.is_settled(self.witnesses[witness.0])
    }

    /// The type, if it can be written in this definition.
    pub(super) fn written(&self, witness: WitnessId) -> Option<Type> {
        self.terms.write(self.witnesses[witness.0]).ok()
    }

    /// The [wishes](Demands::wishes) of its parts, in its own terms.
    pub(super) fn wishes_of_parts(
        &mut self,
        library: &Library<Flattened>,
        id: DefId,
        all: &[Demands],
    ) -> Vec<Option<Type>> {
        let mut wishes = Vec::new();
        for (site, generics) in library[id].tables.sites.iter().zip(&self.generics) {
            let Target::Definition(used) = site.target else { continue };
            let part = &library[used];
            wishes.extend(all[used.index()].wishes.values().map(|wish| {
                let ty = wish.as_ref()?;
                let mut lifetimes = part.syntax.generics.lifetimes();
                let is_foreign = lifetimes.any(|it| mentions(ty, &it.lifetime.ident))
                    || part.scope != library[id].scope && !is_absolute(ty, generics);
                let term = self.terms.read(ty, generics, is_foreign);
                self.terms.write(term).ok()
            }));
        }
        wishes
    }

    /// The sites, each after those that tell rustc the types of its inputs.
    pub(super) fn order(&mut self, definition: &Flattened) -> Vec<SiteId> {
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
            // The sites of a party are written together, where the first is, so they wait for all others.
            let begun = order
                .last()
                .and_then(|&at| sites[at].party.filter(|_| !sites[at].part.args.is_empty()));
            let ready_in =
                |party| waiting.iter().position(|&at| sites[at].party == party && is_ready(at));
            let next = ready_in(begun).or_else(|| ready_in(None));
            let next = waiting
                .remove(next.or_else(|| waiting.iter().position(|&at| is_ready(at))).unwrap_or(0));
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
