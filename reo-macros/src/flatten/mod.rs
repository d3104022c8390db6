//! Flattens and composes each definition whose sizes the macro knows.
//!
//! The others are flattened for a few [`samples`] of their sizes, to learn where they copy values.

mod evaluate;
mod samples;
mod setting;
mod twins;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;
use std::rc::Rc;

use proc_macro2::TokenStream;
use reo_automata::compose::{Budget, ComposedStep, compose};
use reo_automata::net::{Fault, InstanceId, Net, PartId, Role, Stop};
use reo_automata::shape::{LeafId, Mark, SiteId};

use evaluate::Evaluation;
pub use evaluate::{USUAL_ATTENDANCE, elements};
pub use samples::specimen;
pub use setting::Setting;

use crate::errors::Errors;
use crate::import::Target;
use crate::library::{DefId, Library};
use crate::resolve::Site;
use crate::tokens::name;
use crate::typing::{Typed, WitnessId};

/// The most parts that the macro flattens. It runs unoptimised, on every keystroke in an editor.
pub const MAX_KNOWN_PARTS: usize = 100_000;

/// A definition that has been flattened as far as its sizes allow.
pub struct Flattened {
    typed: Rc<Typed>,
    /// `None` if its sizes are not known, or it is not sound.
    pub flat: Option<Flat>,
    pub copies: Copies,
}

impl Deref for Flattened {
    type Target = Typed;

    fn deref(&self) -> &Typed {
        &self.typed
    }
}

/// The types that a definition's wiring clones, each with the tokens that are to blame.
pub type Copies = BTreeMap<WitnessId, TokenStream>;

/// The net of a definition at known sizes, with two parties of each kind.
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

#[derive(Clone, Debug, Default)]
pub struct Use {
    /// The values of the parameters that are known numbers.
    pub params: Vec<Option<i128>>,
    /// The variables of the enclosing loops.
    pub rounds: Vec<usize>,
}

impl Flat {
    /// Where a primitive is written.
    pub fn site<'a>(&self, library: &'a Library<Typed>, part: PartId) -> Option<&'a Site> {
        let origin = self.net.origin(part);
        let Role::Site(site) = origin.role else { return None };
        Some(library[self.definitions[origin.instance.0 as usize]].tables.site(site))
    }

    /// Lists its steps, unless there are too many.
    pub fn compose(&self, library: &Library<Typed>, budget: Budget) -> Option<Vec<ComposedStep>> {
        let fits = self.net.part_count() <= budget.size;
        fits.then(|| compose(&self.net, budget, &twins::twins(library, self)))?
    }
}

pub fn flatten(library: Library<Typed>, errors: &mut Errors) -> Library<Flattened> {
    let (mut reported, mut broken) = (BTreeSet::new(), BTreeSet::new());
    let (mut flats, mut copies) = (Vec::new(), vec![Copies::new(); library.ids().count()]);
    for id in library.ids() {
        if !library.is_sound(id) {
            flats.push(None);
            continue;
        }
        let mut findings = Findings::default();
        flats.push(flatten_one(&library, id, &mut findings));
        for (at, mark, message) in findings.faults {
            broken.insert(id);
            if library[id].is_local() && reported.insert((at, mark)) {
                errors.at(library[at].tables.tokens(mark), message);
            }
        }
        for (id, role) in keepers(&library[id]).map(|role| (id, role)).chain(findings.copies) {
            note_copy(&library[id], role, &mut copies[id.index()]);
        }
    }
    let broken = library.spread_errors(broken);
    let definitions = library.ids().zip(flats).zip(copies).map(|((id, flat), copies)| Flattened {
        typed: library.share(id),
        flat: flat.filter(|_| !broken.contains(&id)),
        copies,
    });
    let definitions = definitions.collect();
    library.advance(definitions, broken)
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
        library: &Library<Typed>,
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

    fn verdict(&self) -> Result<(), Obstacle> {
        let first = self.faults.first().cloned();
        first.map_or(Ok(()), |(at, mark, message)| Err(Obstacle::Invalid(at, mark, message)))
    }

    fn inspect(&mut self, library: &Library<Typed>, net: &Net, definitions: &[DefId]) {
        for fault in net.guard_faults() {
            self.fault(library, definitions, |id| net.instance(id), fault);
        }
        let origins = net.copying_nodes(|_| true).into_iter().map(|part| net.origin(part));
        self.copies
            .extend(origins.map(|origin| (definitions[origin.instance.0 as usize], origin.role)));
    }
}

/// Why a definition has no net.
pub enum Obstacle {
    /// The first fault, with the definition whose tokens it is on.
    Invalid(DefId, Mark, String),
    /// The macro does not know a size, for want of this leaf.
    Unknown(Option<(DefId, LeafId)>),
}

/// Runs an evaluation to its end. All its faults go to `findings`.
fn evaluate(
    library: &Library<Typed>,
    id: DefId,
    mut evaluation: Evaluation,
    findings: &mut Findings,
) -> Result<Flat, Obstacle> {
    let outcome = evaluation.run(id);
    let Evaluation { builder, definitions, uses, arguments, mut faults, .. } = evaluation;
    match outcome.clone() {
        // With nobody present, the nodes that wait for parties have no arrow.
        Ok(()) if faults.is_empty() && evaluation.attendance > 0 => {
            faults.extend(builder.dangling())
        }
        Ok(()) | Err(Stop::Unknown) => {}
        Err(Stop::Fault(fault)) => faults.push(fault),
        Err(Stop::Limit(mut fault)) => {
            if fault.message.contains(&MAX_KNOWN_PARTS.to_string()) {
                fault.message += match evaluation.setting.0[..] {
                    [] => {
                        " where sizes are literals; a size that is a parameter or a `const` may be larger"
                    }
                    _ => " for the checks",
                };
            }
            faults.push(fault);
        }
    }
    for fault in faults {
        findings.fault(library, &definitions, |id| &builder.instances()[id.0 as usize], fault);
    }
    findings.verdict()?;
    outcome.map_err(|_| Obstacle::Unknown(evaluation.unknown))?;
    Ok(Flat { net: builder.finish(), definitions, uses, arguments, steps: None })
}

fn flatten_one(library: &Library<Typed>, id: DefId, findings: &mut Findings) -> Option<Flat> {
    let flat = evaluate(library, id, Evaluation::new(library, MAX_KNOWN_PARTS, None), findings);
    if let Err(Obstacle::Unknown(_)) = flat {
        samples::each(library, id, |net, definitions| findings.inspect(library, net, definitions));
    }
    let mut flat = flat.ok()?;
    findings.inspect(library, &flat.net, &flat.definitions);
    let budget = Budget { steps: (64 + flat.net.end_count() / 2).min(256), size: 4096 };
    if findings.faults.is_empty() {
        flat.steps = flat.compose(library, budget);
    }
    Some(flat)
}

/// The net of a sound definition with these values, and so many parties of each kind.
pub fn flatten_at(
    library: &Library<Typed>,
    id: DefId,
    setting: &Setting,
    attendance: usize,
) -> Result<Flat, Obstacle> {
    let mut evaluation = Evaluation::new(library, MAX_KNOWN_PARTS, None);
    (evaluation.setting, evaluation.attendance) = (setting, attendance);
    let mut findings = Findings::default();
    let flat = evaluate(library, id, evaluation, &mut findings)?;
    findings.inspect(library, &flat.net, &flat.definitions);
    findings.verdict().map(|()| flat)
}

/// A definition's variables and constants, which give out clones.
fn keepers(definition: &Typed) -> impl Iterator<Item = Role> {
    let keeps =
        |site: &Site| matches!(site.target, Target::Primitive(primitive) if primitive.copies());
    let sites = (0..).map(SiteId).zip(&definition.tables.sites);
    sites.filter(move |(_, site)| keeps(site)).map(|(site, _)| Role::Site(site))
}

/// Records that the values which leave a part are cloned.
fn note_copy(definition: &Typed, role: Role, copies: &mut Copies) {
    let (Some(witness), Some(shape)) = (definition.types.of(role), &definition.shape) else {
        return;
    };
    let arrow = definition
        .types
        .leaving(witness, &definition.tables)
        .filter(|_| !matches!(role, Role::Site(_)));
    let cause = arrow.unwrap_or(definition.tables.tokens(role.mark(shape)));
    copies.entry(witness).or_insert_with(|| cause.clone());
}
