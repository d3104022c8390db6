//! Compiles a definition's steps to *routines*: typed code that moves the values itself.
//!
//! A routine is written for an [`Outline`], and names no part. So one serves every round of a loop at
//! any size, also where the definition is a part of another. `new` uses it only for a step with that very
//! outline, so a poor choice of sizes here can cost speed, but cannot change what a connector does.

use std::collections::BTreeMap;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;
use reo_automata::code::{CellId, Code, Coder, Op, Outline, Stroke};
use reo_automata::compose::{Budget, Composer};
use reo_automata::net::{Call, InstanceId, Kind, Net, PartId};
use reo_automata::search::{Choice, Seed};
use reo_automata::shape::SiteId;

use super::place::variable;
use super::{Emitter, types};
use crate::flatten::specimen;
use crate::import::Target;
use crate::resolve::Site;
use crate::tokens::private;

/// The sizes at which a definition is looked at if only `new` knows its own. The last has rounds far
/// from both ends of a loop.
const SIZES: [usize; 3] = [2, 3, 5];
/// Past these, the code would cost more to build than it saves.
const MOST_PARTS: usize = 512;
const MOST_ROUTINES: usize = 24;

/// Whether routines know the type of the closure at a site.
pub(super) fn calls_directly(site: &Site) -> bool {
    let Target::Primitive(primitive) = site.target else { return false };
    use {Call::*, Kind::*};
    matches!(primitive.shape.kind, Filter | Route | Function(Consume | Update))
}

pub(super) fn function_witness(site: SiteId) -> Ident {
    variable("function", site.0 as usize)
}

/// Hands the routines to the `Wiring`, if there are any.
pub(super) fn statement(emitter: &Emitter) -> Option<TokenStream> {
    let &Emitter { library, id, definition, .. } = emitter;
    let has_primitives =
        definition.tables.sites.iter().any(|it| matches!(it.target, Target::Primitive(_)));
    if definition.syntax.options.lazy.is_present() || !has_primitives {
        return None;
    }
    let flat = definition.flat.as_ref();
    let sizes = SIZES.iter().filter(|_| flat.is_none());
    let specimens: Vec<_> =
        sizes.filter_map(|&size| Some(specimen(library, id, size)?.0)).collect();
    let nets = flat.into_iter().chain(&specimens).map(|flat| &flat.net);
    let mut routines = BTreeMap::new();
    for outline in nets.filter(|net| net.part_count() <= MOST_PARTS).flat_map(outlines) {
        if outline.0.len() <= Outline::MOST_OPS && routines.len() < MOST_ROUTINES {
            routines.extend(routine(emitter, &outline).map(|code| (outline.digest(), code)));
        }
    }
    let [wiring, firing, number] = ["wiring", "firing", "routine"].map(private);
    let (digests, numbers) = (routines.keys(), (0..).map(Literal::u32_unsuffixed));
    let arms = numbers.zip(routines.values()).map(|(number, code)| quote!(#number => { #code }));
    (!routines.is_empty()).then(|| {
        quote! {
            #wiring.routines(&[#(#digests),*], move |mut #firing, #number| match #number {
                #(#arms)*
                _ => ::core::unreachable!(),
            });
        }
    })
}

/// Those of a net's steps and tests, before any `detachable()` has begun to drop.
fn outlines(net: &Net) -> Vec<Outline> {
    let joint = net.joint_buffers();
    let mut composer = Composer::new(net, &joint);
    for part in net.parts().filter(|&part| net.kind(part) == Kind::Detachable) {
        composer.omit(Choice { part, alternative: 1 });
    }
    let seeds = net.parts().filter(|&part| net.kind(part).is_active()).map(Seed::Part);
    let steps = composer.list(seeds, Budget { steps: 256, size: 2048 }).unwrap_or_default();
    let plans = steps.iter().flat_map(|step| {
        let tests = step.tests.iter().map(|it| (&it.commands, Some((it.part, it.guard.test))));
        tests.chain([(&step.commands, None)])
    });
    let outlines = plans.map(|(commands, test)| {
        let (mut code, cells) = (Code::default(), net.part_count() as u32);
        Coder::default().write(&mut code, commands, test, cells, |part| CellId(part.0));
        code.outline(net, InstanceId(0), |cell| PartId(cell.0))
    });
    outlines.collect()
}

/// The code for an outline, unless no type is known in it.
///
/// A value stays in a variable only from one op to the next. So when a function panics, all others are in
/// their slots, from where they are handed back or dropped with no lock held.
fn routine(emitter: &Emitter, Outline(strokes): &Outline) -> Option<TokenStream> {
    let (definition, [firing, value]) = (emitter.definition, ["firing", "value"].map(private));
    let witness = |&Stroke { op, site, .. }: &Stroke| match op {
        Op::Pop(..) | Op::Push(..) => {
            Some(types::witness(*definition.types.sites[site?.0 as usize].outputs.first()?))
        }
        Op::Call(_) | Op::Test(_) => {
            site.filter(|&it| calls_directly(definition.tables.site(it))).map(function_witness)
        }
        _ => None,
    };
    let witnesses: Vec<_> = strokes.iter().map(witness).collect();
    let is_test = matches!(strokes.last()?.op, Op::Test(_));
    // What other functions make for a test has to be undone, which is left to the run time.
    let lends = strokes.iter().any(|it| !matches!(it.op, Op::Load(_) | Op::Test(_)));
    if witnesses.iter().all(Option::is_none) || is_test && (lends || witnesses.last()?.is_none()) {
        return None;
    }
    let (mut code, mut is_at_hand) = (TokenStream::new(), false);
    for (at, (stroke, witness)) in strokes.iter().zip(&witnesses).enumerate() {
        let goes_on = stroke.feeds_next && witnesses[at + 1].is_some();
        let at = Literal::usize_unsuffixed(at);
        let Some(witness) = witness else {
            code.extend(match stroke.op {
                Op::Discard(_) => quote!(#firing.discard(#at);),
                _ => quote!(#firing.run(#at);),
            });
            continue;
        };
        if !is_at_hand && matches!(stroke.op, Op::Call(_) | Op::Push(..)) {
            code.extend(quote!(let #value = #firing.take(#at);));
        }
        code.extend(match stroke.op {
            Op::Pop(..) => quote!(let #value = #firing.pop(#at, #witness);),
            Op::Call(_) => quote!(let #value = #witness.apply(&mut #firing, #at, #value);),
            Op::Push(..) => quote!(#firing.push(#at, #witness, #value);),
            _ => return Some(quote!(#code #witness.pick(&mut #firing, #at))),
        });
        is_at_hand = goes_on;
        if !goes_on && !matches!(stroke.op, Op::Push(..)) {
            code.extend(quote!(#firing.put(#at, #value);));
        }
    }
    Some(quote!(#code 0))
}
