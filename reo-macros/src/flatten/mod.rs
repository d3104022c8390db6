//! Flattens and composes each definition whose sizes the macro knows.
//!
//! The others are flattened for a few [`samples`] of their sizes, to learn where they copy values.

mod evaluate;
mod samples;
mod twins;

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use reo_automata::compose::{Budget, ComposedStep, compose};
use reo_automata::net::{Fault, InstanceId, Net, PartId, Role, Stop};
use reo_automata::shape::{Mark, SiteId};

use evaluate::Evaluation;
pub use evaluate::{elements, known_value, port_len};
pub use samples::specimen;

use crate::errors::Errors;
use crate::resolve::{DefId, Library, Site, Target};
use crate::tokens::name;

/// The most parts that the macro flattens. It runs unoptimised, on every keystroke in an editor.
const MAX_KNOWN_PARTS: usize = 100_000;

/// A definition with known sizes, flattened.
pub struct Flat {
    pub net: Net,
    /// For each instance of the net, its definition.
    pub definitions: Vec<DefId>,
    /// For each instance, what the macro knows of its use.
    pub uses: Vec<Use>,
    /// For each primitive, what the macro knows of its arguments.
    pub arguments: Vec<Arguments>,
    /// All its steps, unless there are too many.
    pub steps: Option<Vec<ComposedStep>>,
}

#[derive(Clone, Debug, Default)]
pub struct Arguments {
    /// A buffer's capacity.
    pub capacity: Option<usize>,
    /// How many values a buffer starts with.
    pub level: Option<usize>,
    /// The variables of the enclosing loops.
    pub rounds: Vec<usize>,
}

#[derive(Debug, Default)]
pub struct Use {
    /// The values of the parameters that are known numbers.
    pub params: Vec<Option<i128>>,
    /// The variables of the enclosing loops.
    pub rounds: Vec<usize>,
}

impl Flat {
    /// Where a primitive is written.
    pub fn site<'a>(&self, library: &'a Library, part: PartId) -> Option<&'a Site> {
        let origin = self.net.origin(part);
        let Role::Site(site) = origin.role else { return None };
        Some(library[self.definitions[origin.instance.0 as usize]].tables.site(site))
    }

    /// Lists its steps, unless there are too many.
    pub fn compose(&self, library: &Library, budget: Budget) -> Option<Vec<ComposedStep>> {
        let fits = self.net.part_count() <= budget.size;
        fits.then(|| compose(&self.net, budget, &twins::twins(library, self)))?
    }
}

/// Gives each definition's net, where its sizes are known and it has no error.
pub fn flatten_all(library: &mut Library, errors: &mut Errors) -> Vec<Option<Flat>> {
    let mut reported = BTreeSet::new();
    let mut flats = Vec::new();
    for id in library.ids() {
        let mut findings = Findings::default();
        let flat =
            library[id].shape.is_some().then(|| flatten(library, id, &mut findings)).flatten();
        for (at, mark, message) in findings.faults {
            library[id].syntax.is_whole = false;
            if library[id].is_local() && reported.insert((at, mark)) {
                errors.at(library[at].tables.tokens(mark), message);
            }
        }
        note_copies(library, id, findings.copies);
        flats.push(flat);
    }
    library.spread_errors();
    library
        .ids()
        .zip(flats)
        .map(|(id, flat)| flat.filter(|_| library[id].shape.is_some()))
        .collect()
}

#[derive(Default)]
struct Findings {
    /// Each with the definition whose tokens it is on.
    faults: Vec<(DefId, Mark, String)>,
    /// The nodes that give a value to two takers.
    copies: Vec<(DefId, Role)>,
}

impl Findings {
    /// Puts a fault within an imported definition on the part that uses it.
    fn fault<'a>(
        &mut self,
        library: &Library,
        definitions: &[DefId],
        instance: impl Fn(InstanceId) -> &'a reo_automata::net::Instance,
        fault: Fault,
    ) {
        let Fault { instance: mut at, mut mark, mut message } = fault;
        let own = definitions[at.0 as usize];
        while !library[definitions[at.0 as usize]].is_local()
            && let Some((user, site)) = instance(at).user
        {
            (at, mark) = (user, instance(user).shape.site(site).mark);
        }
        let at = definitions[at.0 as usize];
        if at != own {
            message = format!("in `{}`, {message}", name(&library[own].syntax.name));
        } else if at != definitions[0] && !library[at].syntax.params.is_empty() {
            message =
                format!("{message}, when `{}` uses it", name(&library[definitions[0]].syntax.name));
        }
        self.faults.push((at, mark, message));
    }

    fn inspect(&mut self, library: &Library, net: &Net, definitions: &[DefId]) {
        for fault in net.guard_faults() {
            self.fault(library, definitions, |id| net.instance(id), fault);
        }
        let origins = net.copying_nodes().into_iter().map(|part| net.origin(part));
        self.copies
            .extend(origins.map(|origin| (definitions[origin.instance.0 as usize], origin.role)));
    }
}

fn flatten(library: &Library, id: DefId, findings: &mut Findings) -> Option<Flat> {
    let mut evaluation = Evaluation::new(library, MAX_KNOWN_PARTS, None);
    let outcome = evaluation.run(id);
    let Evaluation { builder, definitions, uses, arguments, mut faults, .. } = evaluation;
    match outcome.clone() {
        Ok(()) if faults.is_empty() => faults.extend(builder.dangling()),
        Ok(()) | Err(Stop::Unknown) => {}
        Err(Stop::Fault(fault)) => faults.push(fault),
        Err(Stop::Limit(mut fault)) => {
            if fault.message.contains(&MAX_KNOWN_PARTS.to_string()) {
                fault.message += " where sizes are literals; a size that is a parameter or a `const` may be larger";
            }
            faults.push(fault);
        }
    }
    let is_valid = faults.is_empty();
    for fault in faults {
        findings.fault(library, &definitions, |id| &builder.instances()[id.0 as usize], fault);
    }
    if !is_valid {
        return None;
    } else if outcome.is_err() {
        samples::each(library, id, |net, definitions| findings.inspect(library, net, definitions));
        return None;
    }
    let mut flat = Flat { net: builder.finish(), definitions, uses, arguments, steps: None };
    findings.inspect(library, &flat.net, &flat.definitions);
    let budget = Budget { steps: (64 + flat.net.end_count() / 2).min(256), size: 4096 };
    if findings.faults.is_empty() {
        flat.steps = flat.compose(library, budget);
    }
    Some(flat)
}

/// Records which types the wiring clones: at these nodes, and in `id`'s variables and constants.
fn note_copies(library: &mut Library, id: DefId, nodes: Vec<(DefId, Role)>) {
    let keeps =
        |site: &Site| matches!(site.target, Target::Primitive(primitive) if primitive.copies());
    let sites = (0..)
        .map(SiteId)
        .zip(&library[id].tables.sites)
        .filter(|(_, site)| keeps(site) && library[id].shape.is_some());
    let keepers: Vec<(DefId, Role)> = sites.map(|(site, _)| (id, Role::Site(site))).collect();
    for (id, role) in keepers.into_iter().chain(nodes) {
        let definition = &library[id];
        let (Some(witness), Some(shape)) = (definition.types.of(role), &definition.shape) else {
            continue;
        };
        let arrow = definition
            .types
            .leaving(witness, &definition.tables)
            .filter(|_| !matches!(role, Role::Site(_)));
        let cause: TokenStream =
            arrow.unwrap_or(definition.tables.tokens(role.mark(shape))).clone();
        library[id].copies.entry(witness).or_insert(cause);
    }
}
