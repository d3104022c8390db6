//! Reports a definition that uses itself whatever its arguments are.
//!
//! Recursion that ends for some arguments only is found by flattening.

use std::collections::BTreeSet;

use reo_automata::shape::{Body, Element, Statement};

use super::{Resolved, Site};
use crate::errors::Errors;
use crate::import::Target;
use crate::library::DefId;
use crate::tokens::name;

/// Adds the definition to the `broken` ones if it is endless. Those are not followed, so a loop through
/// several is reported once.
pub(super) fn refuse_endless(
    definitions: &[Resolved],
    id: DefId,
    broken: &mut BTreeSet<DefId>,
    errors: &mut Errors,
) {
    let sites = |id: DefId| match broken.contains(&id) {
        true => Vec::new(),
        false => certain_sites(&definitions[id.index()]),
    };
    let (mut seen, mut work) = (BTreeSet::new(), sites(id));
    while let Some(site) = work.pop() {
        let Target::Definition(used) = site.target else { continue };
        if used == id {
            let own = name(&site.part.name);
            let message = format!(
                "`{own}` always uses itself, so the recursion never ends; give it a base case with `if`"
            );
            broken.insert(id);
            return errors.at(&site.part.name, message);
        } else if seen.insert(used) {
            work.extend(sites(used));
        }
    }
}

/// The sites that stand in no `if` or `for`.
fn certain_sites(definition: &Resolved) -> Vec<&Site> {
    match definition.shape.as_ref().map(|shape| &shape.body) {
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
