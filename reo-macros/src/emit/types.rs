//! The first half of a definition's hidden function: a witness for each type, and what must hold of
//! them. It lets rustc infer the types of nodes, and check the arrows.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::WherePredicate;

use super::Emitter;
use super::place::{Place, variable};
use crate::bounds::{Outlet, Probe, Subject};
use crate::declare::Split;
use crate::import::Target;
use crate::library::DefId;
use crate::resolve::Site;
use crate::tokens::private;
use crate::typing::{Witness, WitnessId};

pub(super) fn witness(id: WitnessId) -> Ident {
    variable("type", id.0)
}

/// The witness of the struct of the definition at a site.
pub(super) fn part_witness(site: usize) -> Ident {
    variable("part", site)
}

pub(super) fn statements(emitter: &Emitter) -> TokenStream {
    [witnesses(emitter), arrows(emitter), copies(emitter)].into_iter().collect()
}

fn witnesses(emitter: &Emitter) -> TokenStream {
    let (definition, rt) = (emitter.definition, private("rt"));
    let mut code = TokenStream::new();
    for (at, kind) in definition.types.witnesses.iter().enumerate() {
        let value = match kind {
            Witness::Port => continue,
            Witness::Unknown => quote!(#rt::Type::IS),
            Witness::Declared(ty) => {
                let place = Place::of(ty);
                let [name, of] = [witness(WitnessId(at)).into_token_stream(), quote!(#rt::Type)]
                    .map(|code| place.put(code));
                code.extend(quote_spanned!(place.last=> let #name = #of::<#ty>::IS;));
                continue;
            }
            Witness::Unit => quote!(#rt::Type::<()>::IS),
            Witness::Shared(of) => {
                let of = witness(*of);
                quote!(#of.shared())
            }
            Witness::Gathered(of) => {
                let of = witness(*of);
                quote!(#of.gathered())
            }
            Witness::Zipped(elements) => {
                let elements = elements.iter().copied().map(witness);
                quote!(#rt::Types::zipped(&(#(#elements,)*)))
            }
        };
        let name = witness(WitnessId(at));
        code.extend(quote!(let #name = #value;));
    }
    let sites = definition.tables.sites.iter().zip(&definition.types.sites);
    for (at, (site, ends)) in sites.enumerate() {
        let Target::Definition(used) = site.target else { continue };
        let (place, ports) = (Place::of(&site.part.name), ends.ports.iter().copied().map(witness));
        let (own, [path, _]) = (part_witness(at), paths(emitter, site, used));
        let pattern = place.put(quote!((#own, #(#ports,)*)));
        code.extend(quote_spanned!(place.last=> let #pattern = #path::port_types();));
    }
    code
}

fn arrows(emitter: &Emitter) -> TokenStream {
    let (definition, rt) = (emitter.definition, private("rt"));
    let arrows = definition.types.arrows.iter().map(|&(from, to, arrow)| {
        let place = Place::of(definition.tables.tokens(arrow));
        let [from, to] = [from, to].map(|end| place.read(&witness(end)));
        let [function, own] =
            [quote!(#rt::Carries::check), quote!(&#rt::arrow)].map(|path| place.put(path));
        quote_spanned!(place.last=> #function(#from, #to, #own);)
    });
    arrows.collect()
}

/// Demands `Clone` of what the wiring copies.
fn copies(emitter: &Emitter) -> TokenStream {
    let (definition, rt, wiring) = (emitter.definition, private("rt"), private("wiring"));
    let mut code = TokenStream::new();
    for (&copied, cause) in &definition.copies {
        let place = Place::of(cause);
        let [function, wiring] =
            [quote!(#rt::Wiring::copies), quote!(#wiring)].map(|code| place.put(code));
        let copied = place.read(&witness(copied));
        code.extend(quote_spanned!(place.last=> #function(#wiring, #copied);));
    }
    // The user may know of copies that no sample of the sizes showed.
    let generics = &definition.generics;
    for predicate in generics.on_struct.predicates.iter().chain(&generics.on_new.predicates) {
        if let WherePredicate::Type(predicate) = predicate
            && predicate.lifetimes.is_none()
            && predicate.bounds.iter().any(|bound| bound.to_token_stream().to_string() == "Clone")
        {
            let ty = &predicate.bounded_ty;
            code.extend(quote!(#wiring.copies(#rt::Type::<#ty>::IS);));
        }
    }
    code
}

/// Asks which types are `Clone` without demanding it. It comes after the user's code, from which they are inferred.
pub(super) fn probes(emitter: &Emitter) -> TokenStream {
    let (rt, wiring) = (private("rt"), private("wiring"));
    let statements = emitter.definition.probes.iter().map(|Probe { subject, outlets, advice }| {
        let asked = match subject {
            Subject::Witness(id) => {
                let own = witness(*id);
                quote!(#rt::Probe(#own))
            }
            Subject::Undecidable(id) => witness(*id).into_token_stream(),
            Subject::Written(ty) => quote!(#rt::Probe(#rt::Type::<#ty>::IS)),
        };
        let outlets = outlets.iter().map(|outlet| match outlet {
            Outlet::Nodes(family) => quote!(#rt::Outlet::Nodes(#family)),
            Outlet::Outputs(site) => quote!(#rt::Outlet::Outputs(#site)),
            Outlet::Look(input, name) => quote!(#rt::Outlet::Look(#input, #name)),
            Outlet::Output(site, port) => quote!(#rt::Outlet::Output(#site, #port)),
        });
        quote!(#wiring.may_copy(#asked.copier(), &[#(#outlets),*], #advice);)
    });
    statements.collect()
}

/// The struct of the definition at a site, and the turbofish of its hidden function.
pub(super) fn paths(emitter: &Emitter, site: &Site, used: DefId) -> [TokenStream; 2] {
    let is_recursive = used == emitter.id;
    let (used, given) = (&emitter.library[used], Split::arguments(&site.part));
    let place = Place::of(&site.part.name);
    let [on_struct, on_new] = [true, false].map(|wanted| {
        let params = used.generics.order.iter().enumerate();
        let arguments =
            params.filter(|(_, (_, is_on_struct))| *is_on_struct == wanted).map(|(at, _)| {
                given.get(at).map_or_else(|| place.put(quote!(_)), ToTokens::to_token_stream)
            });
        quote_spanned!(place.last=> ::<#(#arguments),*>)
    });
    let path = place.put(used.path());
    let path = quote!(#path #on_struct);
    [if is_recursive { emitter.own_use(path) } else { path }, on_new]
}
