//! Reports a definition that uses itself whatever its arguments are.
//!
//! Recursion that ends for some arguments only is found by flattening.

use std::collections::BTreeSet;

use reo_automata::shape::{Body, Element, Statement};

use super::{DefId, Definition, Library, Site, Target};
use crate::errors::Errors;
use crate::tokens::name;

pub(super) fn refuse_endless(library: &mut Library, id: DefId, errors: &mut Errors) {
    let (mut seen, mut work) = (BTreeSet::new(), certain_sites(&library[id]));
    while let Some(site) = work.pop() {
        let Target::Definition(used) = site.target else { continue };
        if used == id {
            let own = name(&site.part.name);
            let message = format!(
                "`{own}` always uses itself, so the recursion never ends; give it a base case with `if`"
            );
            return errors.at(&site.part.name, message);
        } else if seen.insert(used) {
            work.extend(certain_sites(&library[used]));
        }
    }
}

/// The sites that stand in no `if` or `for`. A definition that has been reported has none, so a loop
/// through several is reported once.
fn certain_sites(definition: &Definition) -> Vec<&Site> {
    let shape = definition.shape.as_ref().filter(|_| definition.syntax.is_whole);
    match shape.map(|shape| &shape.body) {
        Some(Body::Alias) => definition.tables.sites.iter().collect(),
        Some(Body::Circuit(block)) => {
            let chains = block.statements.iter().filter_map(|statement| match statement {
                Statement::Chain(elements) => Some(elements.iter()),
                _ => None,
            });
            let sites = chains.flatten().filter_map(|(_, element)| match element {
                Element::Part(site) => Some(definition.tables.site(*site)),
                Element::Nodes(_) => None,
            });
            sites.collect()
        }
        _ => Vec::new(),
    }
}
