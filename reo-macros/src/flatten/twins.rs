//! Finds the guards that are sure to give the same answer for the same value.

use std::collections::HashMap;
use std::mem::discriminant;

use quote::ToTokens;
use reo_automata::net::{Kind, PartId};
use syn::Expr;

use super::Flat;
use crate::library::Library;
use crate::resolve::Site;
use crate::tokens::{mentions, peel};
use crate::typing::Typed;

/// For each part, the first that runs the same test. Mostly that is the part itself.
pub(super) fn twins(library: &Library<Typed>, flat: &Flat) -> Vec<PartId> {
    let net = &flat.net;
    let (mut texts, mut firsts) = (HashMap::new(), HashMap::new());
    let mut first_twin = |part: PartId| {
        let site = flat
            .site(library, part)
            .filter(|_| matches!(net.kind(part), Kind::Filter | Kind::Route))?;
        // A loop makes many parts of one site, whose test is read only once.
        let text =
            texts.entry(std::ptr::from_ref(site)).or_insert_with(|| fixed_test(site)).clone();
        let shape = (discriminant(&net.kind(part)), net.part(part).outputs);
        Some(
            *firsts
                .entry((net.origin(part).instance, net.seat_of(part), shape, text?))
                .or_insert(part),
        )
    };
    net.parts().map(|part| first_twin(part).unwrap_or(part)).collect()
}

/// The text of a site's test, if that is the same function in every round of its loops.
fn fixed_test(site: &Site) -> Option<String> {
    let test = site.part.args.first()?;
    let is_fixed = matches!(peel(test), Expr::Path(_) | Expr::Closure(_))
        && !site.loops.iter().any(|variable| mentions(test, variable));
    is_fixed.then(|| test.to_token_stream().to_string())
}
