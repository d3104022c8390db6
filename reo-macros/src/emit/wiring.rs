//! The body of a definition's hidden function: its types, then its user code.
//!
//! All arrows are declared before any closure, and closures come in data-flow order, so rustc knows
//! the type of each closure's argument when it gets there.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use reo_automata::shape::{Body, PartyId, SiteId};
use syn::Expr;
use syn::visit_mut::VisitMut;

use super::place::{Place, variable};
use super::{Emitter, automaton, dataflow, routines, shape, types};
use crate::bounds::Captures;
use crate::import::Target;
use crate::primitives::{Primitive, Typing};
use crate::resolve::{LeafKind, Machine, Site};
use crate::tokens::{mentions, private};
use crate::typing::{Witness, WitnessId};

pub(super) fn body(emitter: &Emitter) -> TokenStream {
    let (definition, hidden) = (emitter.definition, &emitter.private);
    let [rt, wiring] = ["rt", "wiring"].map(private);
    let Some(own_shape) = definition.shape.as_ref().filter(|_| emitter.has_code) else {
        // This never runs. It keeps the definition's users free of further errors.
        let params = definition.syntax.params.iter().map(|param| &param.name);
        return quote!(let _ = (#wiring, #(#params,)*); ::core::unreachable!());
    };
    let own = private("shape");
    let (mut sites, mut names) = (TokenStream::new(), site_names(emitter, None));
    let mut blocks: Vec<_> = (0..own_shape.parties.len() as u32).map(PartyId).collect();
    for &id in &definition.order {
        let written = definition.tables.site(id);
        match written.party {
            None => sites.extend(site_statement(emitter, id)),
            Some(block) if !written.part.args.is_empty() && blocks.contains(&block) => {
                blocks.retain(|&other| other != block);
                sites.extend(party(emitter, block));
            }
            Some(_) => {}
        }
    }
    sites.extend(blocks.into_iter().map(|block| party(emitter, block)));
    let direct = (0..)
        .map(SiteId)
        .zip(&definition.tables.sites)
        .filter(|(_, it)| routines::calls_directly(it));
    let functions = direct.map(|(id, _)| routines::function_witness(id));
    if let (Some(machine), Body::Table(table)) = (&definition.machine, &own_shape.body) {
        let name = private("machine");
        let function = match machine {
            Machine::Automaton(machine) => automaton::function(emitter, machine),
            Machine::Dataflow(_) => dataflow::function(emitter, table),
        };
        sites.extend(
            quote!(let #name = #rt::Site::once(|_, _| #rt::Equipment::Function(#function));),
        );
        names.push(quote!(#name));
    }
    let (types, leaves) = (types::statements(emitter), leaves(emitter, None));
    let (routines, probes) = (routines::statement(emitter), types::probes(emitter));
    let own_shape = shape::constant(emitter.library, emitter.id, hidden);
    quote! {
        use #hidden::wiring as #rt;
        let #own = #own_shape;
        #types
        #(let #functions = #rt::Type::IS;)*
        #sites
        #routines
        #probes
        #wiring.flatten(#own, &mut #leaves, &mut [#(#names),*])
    }
}

fn site_statement(emitter: &Emitter, id: SiteId) -> TokenStream {
    let (name, code) = (variable("site", id.0 as usize), site(emitter, id));
    quote!(let #name = #code;)
}

/// All sites, as flattening a party's block or the rest sees them. It never comes to those of another.
fn site_names(emitter: &Emitter, party: Option<PartyId>) -> Vec<TokenStream> {
    let (rt, sites) = (private("rt"), emitter.definition.tables.sites.iter().enumerate());
    let name = |(at, site): (usize, &Site)| match site.party == party {
        true => variable("site", at).into_token_stream(),
        false => quote!(#rt::Site::plain()),
    };
    sites.map(name).collect()
}

/// Hands the `Wiring` a closure that flattens one party.
fn party(emitter: &Emitter, block: PartyId) -> TokenStream {
    let [rt, wiring, own] = ["rt", "wiring", "shape"].map(private);
    let (definition, number) = (emitter.definition, block.0);
    let written = &definition.syntax.parties[block.index()];
    let ids =
        definition.order.iter().filter(|&&id| definition.tables.site(id).party == Some(block));
    let sites = ids.map(|&id| site_statement(emitter, id));
    let (names, leaves) = (site_names(emitter, Some(block)), leaves(emitter, Some(block)));
    let clones = Captures::of_party(definition, block).map(clone_of);
    let (params, types) =
        (written.params.iter().map(|it| &it.name), &definition.joiners[block.index()].params);
    let place = Place::of(&written.field);
    let add = place.put(quote!(#rt::Wiring::party));
    let closure = quote_spanned! {place.last=>
        move |#wiring: &mut #rt::Wiring, (#(#params,)*): #types| {
            #(#sites)*
            #wiring.flatten(#own, &mut #leaves, &mut [#(#names),*])
        }
    };
    quote_spanned!(place.last=> { #(#clones)* #add(#wiring, #number, #closure); })
}

/// Shadows a parameter by its clone.
fn clone_of(param: &Ident) -> TokenStream {
    // At the parameter, so that rustc reports a missing `Clone` once for all its uses.
    let (place, rt, shared) = (Place::of(param), private("rt"), private("shared"));
    let clone = place.put(quote!(#rt::clone_for_each_use(#shared)));
    quote!(let #shared = &#param; let #param = #clone; let _ = &#param;)
}

/// Binds the loop variables that the tokens mention.
fn bind_rounds(tokens: &impl ToTokens, loops: &[Ident]) -> TokenStream {
    let rounds = private("rounds");
    let used = loops.iter().enumerate().filter(|(_, variable)| mentions(tokens, variable));
    used.map(|(depth, variable)| quote!(let #variable = #rounds[#depth]; let _ = #variable;))
        .collect()
}

/// An expression that may use up its own clones of the shared parameters.
fn with_clones(emitter: &Emitter, expr: &Expr, scope: (&[Ident], Option<PartyId>)) -> TokenStream {
    struct Move;
    impl VisitMut for Move {
        fn visit_expr_closure_mut(&mut self, closure: &mut syn::ExprClosure) {
            closure.capture.get_or_insert(syn::Token![move](closure.inputs_begin.span));
        }
    }
    let definition = emitter.definition;
    let cloned = definition.captures.cloned(&definition.syntax, expr, scope);
    let mut moving = expr.clone();
    Move.visit_expr_mut(&mut moving);
    if cloned.is_empty() {
        return moving.into_token_stream();
    }
    let clones = cloned.into_iter().map(clone_of);
    quote_spanned!(Place::of(expr).first=> { #(#clones)* #moving })
}

/// A closure that evaluates each leaf of a party's block, or of the rest.
fn leaves(emitter: &Emitter, party: Option<PartyId>) -> TokenStream {
    let [rt, rounds, number, value] = ["rt", "rounds", "leaf", "value"].map(private);
    let leaves = (0_u32..).zip(&emitter.definition.tables.leaves);
    let arms = leaves.filter(|(_, leaf)| leaf.is_emitted && leaf.party == party).map(|(at, leaf)| {
        let expr = match Captures::may_move(leaf.kind, &leaf.expr) {
            true => with_clones(emitter, &leaf.expr, (&leaf.loops, party)),
            false => leaf.expr.to_token_stream(),
        };
        let (bindings, place) = (bind_rounds(&leaf.expr, &leaf.loops), Place::of(&leaf.expr));
        let call = |function| {
            let (function, value) = (place.put(function), place.read(&value));
            quote_spanned!(place.last=> #function(#value))
        };
        let result = match leaf.kind {
            LeafKind::Number => call(quote!(#rt::Whole::leaf)),
            LeafKind::Items => call(quote!(#rt::Leaf::items)),
            // As an `if`, so that a condition of the wrong type gets the error that it would in Rust.
            LeafKind::Truth => {
                return quote!(#at => { #bindings #rt::Leaf::truth(match () { () if #expr => true, () => false }) });
            }
        };
        quote!(#at => { #bindings let #value = #expr; #result })
    });
    quote! {
        |#number, #rounds| -> #rt::Leaf { match #number { #(#arms)* _ => ::core::unreachable!() } }
    }
}

/// The `Site` that gives the part at a site its arguments.
fn site(emitter: &Emitter, id: SiteId) -> TokenStream {
    let [rt, wiring, rounds] = ["rt", "wiring", "rounds"].map(private);
    let site = emitter.definition.tables.site(id);
    let (place, given) = (Place::of(&site.part.name), &site.part.args);
    let args = given.iter().map(|arg| with_clones(emitter, arg, (&site.loops, site.party)));
    let equipment = match site.target {
        Target::Primitive(primitive) if !primitive.has_code() => return quote!(#rt::Site::plain()),
        Target::Primitive(primitive) => {
            let method = Ident::new(primitive.name, Span::call_site());
            let method = place.put(quote!(#wiring.#method));
            let types = end_types(emitter, id, primitive).map(|end| place.put(types::witness(end)));
            let witness = routines::calls_directly(site).then(|| routines::function_witness(id));
            let equip = witness.map(|witness| place.put(quote!(.equip(#witness))));
            quote_spanned!(place.last=> #method(#(#types,)* #(#args),*) #equip)
        }
        Target::Definition(used) => {
            let [path, turbofish] = types::paths(emitter, site, used);
            let own = types::part_witness(id.0 as usize);
            let first = place.put(quote!(#own, #wiring));
            let call = quote_spanned!(place.last=> #path::new_part #turbofish(#first, #(#args),*));
            quote!(#rt::Equipment::Definition(#call))
        }
    };
    let bindings = bind_rounds(&quote!(#(#given),*), &site.loops);
    let often = Ident::new(if site.loops.is_empty() { "once" } else { "each" }, place.last);
    let [rt, params] = [quote!(#rt), quote!(|#wiring, #rounds|)].map(|tokens| place.put(tokens));
    quote_spanned!(place.last=> #rt::Site::#often(#params { #bindings #equipment }))
}

/// The witnesses that a primitive's method takes.
fn end_types<'a>(
    emitter: &'a Emitter,
    site: SiteId,
    primitive: &'a Primitive,
) -> impl Iterator<Item = WitnessId> + 'a {
    let types = &emitter.definition.types;
    let ends = &types.sites[site.0 as usize];
    let all = ends.inputs.iter().chain(&ends.outputs).enumerate();
    let taken = all.filter(|(at, end)| match primitive.typing {
        Typing::Mapped => true,
        Typing::Tuple => matches!(types.witnesses[end.0], Witness::Zipped(_)),
        _ => *at == 0,
    });
    taken.map(|(_, &end)| end)
}
