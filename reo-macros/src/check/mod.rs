//! Looks for protocol bugs. `reo_automata::verify` finds them; this decides what to look at, and
//! puts the findings in the user's words.

mod code;
mod comparison;
mod faults;
mod prose;
mod settings;
mod subject;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::ops::Deref;
use std::rc::Rc;

use reo_automata::algebra::Budget;
use reo_automata::compose;
use reo_automata::net::{Kind, PartId};
use reo_automata::verify::{Connector, DeadPorts, Gap, Verdict};
use syn::Visibility;

pub use subject::Subject;

use crate::bounds::Bounded;
use crate::errors::Errors;
use crate::flatten::{Flat, Flattened, Setting, USUAL_ATTENDANCE, flatten_at};
use crate::library::{DefId, Library};
use crate::syntax::{Body, Options};

/// What each check may spend: some 40 ms in an unoptimised macro.
const BUDGET: Budget = Budget::new(800_000);

/// The steps that are listed for the checks alone, where there are too many to become code.
const LISTING: compose::Budget = compose::Budget { steps: 1024, size: 16_384 };

/// A definition that has been checked. A protocol bug leaves it sound, as its code can be written.
pub struct Checked {
    bounded: Rc<Bounded>,
    /// The paragraph for its docs that says how far the checks went.
    pub note: Option<String>,
}

impl Deref for Checked {
    type Target = Bounded;

    fn deref(&self) -> &Bounded {
        &self.bounded
    }
}

/// What the checks have to say about one definition.
#[derive(Default)]
struct Outcome {
    errors: Vec<syn::Error>,
    /// Sentences for its docs.
    notes: Vec<String>,
    /// The values that it was checked with.
    settings: Vec<Setting>,
    /// The definitions in the nets that were checked.
    used: BTreeSet<DefId>,
}

impl Outcome {
    /// Takes over the errors that were found in some circumstance.
    fn report(&mut self, errors: &[syn::Error], circumstance: &str) {
        self.errors.extend(errors.iter().map(|error| {
            syn::Error::new(error.span(), prose::qualified(&error.to_string(), circumstance))
        }));
    }
}

/// Checks the local definitions.
pub fn check(library: Library<Bounded>, errors: &mut Errors) -> Library<Checked> {
    let others = |user| library[user].uses().filter(move |&used| used != user);
    let parts: BTreeSet<DefId> = library.local().flat_map(others).collect();
    let check_one = |id: DefId| {
        let (syntax, mut outcome) = (&library[id].syntax, Outcome::default());
        if !library[id].is_local() || !library.is_sound(id) {
            return outcome;
        }
        if parts.contains(&id) && is_private(&syntax.vis) && syntax.options.check.is_empty() {
            outcome.notes.push("As a private part, it is checked only within its users.".into());
            return outcome;
        }
        match settings::flatten_each(&library, id) {
            Ok(nets) if nets.is_empty() => check_as_written(&library, id, &mut outcome),
            Ok(nets) => check_each(&library, id, nets, &mut outcome),
            Err(error) => outcome.errors.push(error),
        }
        outcome
    };
    let mut outcomes: Vec<Outcome> = library.ids().map(check_one).collect();

    // A fault in a part would show again in each of its users. If two use each other, both are reported.
    let hides = |part: DefId, user: DefId| {
        let Outcome { errors, used, .. } = &outcomes[part.index()];
        part != user && !errors.is_empty() && !used.contains(&user)
    };
    let is_shown = |&id: &DefId| !outcomes[id.index()].used.iter().any(|&part| hides(part, id));
    for id in library.local().filter(is_shown).collect::<Vec<_>>() {
        let outcome = &mut outcomes[id.index()];
        if outcome.errors.is_empty() {
            comparison::check(&library, id, outcome);
        }
        outcome.errors.drain(..).for_each(|error| errors.push(error));
    }
    let definitions = library.ids().zip(outcomes).map(|(id, Outcome { notes, .. })| Checked {
        bounded: library.share(id),
        note: (!notes.is_empty()).then(|| notes.join(" ")),
    });
    let definitions = definitions.collect();
    library.advance(definitions, BTreeSet::new())
}

/// Checks a definition as far as that is possible without values for its parameters.
fn check_as_written(library: &Library<Flattened>, id: DefId, outcome: &mut Outcome) {
    let advice = settings::advice(library, id);
    let Some(flat) = &library[id].flat else {
        let general = "`#[reo(check(...))]` has a definition checked if its sizes are parameters.";
        outcome.notes.push(unchecked("its sizes are known only at run time"));
        outcome.notes.push(advice.unwrap_or(general.into()));
        return outcome.notes.push("An alias with literal sizes is checked.".into());
    };
    check_flat(library, id, Setting::NONE, flat, outcome);
    let is_unknown = |part: PartId| {
        matches!(flat.net.kind(part), Kind::Buffer(_))
            && flat.arguments[part.index()].capacity.is_none()
    };
    outcome.notes.extend(advice.filter(|_| flat.net.parts().any(is_unknown)));
}

/// Checks a definition with each of its settings, up to the first that has a fault.
fn check_each(
    library: &Library<Flattened>,
    id: DefId,
    nets: Vec<(Setting, Flat)>,
    outcome: &mut Outcome,
) {
    // The settings of which the same is to be said.
    let mut groups: Vec<(String, Vec<&Setting>)> = Vec::new();
    for (setting, flat) in &nets {
        let mut own = Outcome::default();
        check_flat(library, id, setting, flat, &mut own);
        outcome.used.append(&mut own.used);
        if !own.errors.is_empty() {
            return outcome.report(&own.errors, &settings::when(setting));
        }
        let note = own.notes.join(" ");
        match groups.iter_mut().find(|(known, _)| *known == note) {
            Some((_, settings)) => settings.push(setting),
            None => groups.push((note, vec![setting])),
        }
    }
    let notes = groups.iter().map(|(note, all)| format!("For {}: {note}", settings::describe(all)));
    outcome.notes.extend(notes);
    outcome.settings = nets.into_iter().map(|(setting, _)| setting).collect();
}

/// `flat` is the definition's net with this setting.
fn check_flat(
    library: &Library<Flattened>,
    id: DefId,
    setting: &Setting,
    flat: &Flat,
    outcome: &mut Outcome,
) {
    outcome.used.extend(&flat.definitions);
    match library[id].joiners[..] {
        [] => check_net(library, id, flat, None, outcome),
        _ => check_parties(library, id, setting, flat, outcome),
    }
}

/// `attendance` is how many parties of each kind are present, if there are any kinds.
fn check_net(
    library: &Library<Flattened>,
    id: DefId,
    flat: &Flat,
    attendance: Option<usize>,
    outcome: &mut Outcome,
) {
    let subject = Subject::new(library, id, flat).listed_within(LISTING);
    match subject.connector() {
        Some(connector) => look_for_faults(&subject, connector, attendance == Some(0), outcome),
        None => outcome.notes.push(unchecked("it has too many different steps")),
    }
}

/// Checks with one party of each kind, with two, and with none, up to the first fault.
fn check_parties(
    library: &Library<Flattened>,
    id: DefId,
    setting: &Setting,
    usual: &Flat,
    outcome: &mut Outcome,
) {
    for (attendance, who) in
        [(1, "one party of each kind"), (2, "two parties of each kind"), (0, "no party")]
    {
        let is_usual = attendance == USUAL_ATTENDANCE;
        let other = (!is_usual).then(|| flatten_at(library, id, setting, attendance));
        let Ok(flat) = other.as_ref().map_or(Ok(usual), Result::as_ref) else { continue };
        let mut own = Outcome::default();
        check_net(library, id, flat, Some(attendance), &mut own);
        outcome.notes.push(format!("With {who}: {}", own.notes.join(" ")));
        if !own.errors.is_empty() {
            return outcome.report(&own.errors, &format!("with {who}"));
        }
    }
}

fn is_private(vis: &Visibility) -> bool {
    match vis {
        Visibility::Inherited => true,
        Visibility::Restricted(restricted) => restricted.path.is_ident("self"),
        Visibility::Public(_) => false,
    }
}

fn unchecked(reason: &str) -> String {
    format!("Not checked for dead ports, deadlock or endless internal steps: {reason}.")
}

/// Whether a definition has some option. An alias has those of its target.
fn has_option(library: &Library<Flattened>, id: DefId, flag: fn(&Options) -> bool) -> bool {
    let definition = &library[id];
    let mut target = definition.uses().filter(|_| matches!(definition.syntax.body, Body::Alias(_)));
    flag(&definition.syntax.options) || target.any(|id| has_option(library, id, flag))
}

/// A connector that `is_vacant` waits for its parties, so only endless steps are a fault.
fn look_for_faults(
    subject: &Subject,
    connector: Connector,
    is_vacant: bool,
    outcome: &mut Outcome,
) {
    let is_on = |flag| !is_vacant && !has_option(subject.library, subject.id, flag);
    let dead = is_on(|options| options.allow.iter().any(|allow| allow.dead_port.is_present()))
        .then(|| dead_ports(subject, connector));
    let stuck = is_on(|options| options.allow.iter().any(|allow| allow.deadlock.is_present()))
        .then(|| connector.deadlock(&mut { BUDGET }));
    let endless = Some(connector.endless_steps(&mut { BUDGET }));

    // The other faults often bring a deadlock with them. That is one mistake, so it is one error.
    if let Some(groups) = found(&dead) {
        let error = |(at, group)| {
            faults::dead_ports(subject, connector, group, found(&stuck).filter(|_| at == 0))
        };
        outcome.errors.extend(groups.iter().enumerate().map(error));
    }
    outcome
        .errors
        .extend(found(&endless).map(|endless| faults::endless(subject, connector, endless)));
    if outcome.errors.is_empty() {
        outcome
            .errors
            .extend(found(&stuck).map(|stuck| faults::deadlock(subject, connector, stuck)));
    }

    let mut report = Report { connector, clear: Vec::new(), gaps: Vec::new() };
    if !is_vacant {
        report.add("dead ports", dead);
        report.add("deadlock", stuck);
    }
    report.add("endless internal steps", endless);
    if !report.clear.is_empty() {
        outcome.notes.push(format!("Checked in full for {}.", prose::list(&report.clear, "and")));
    }
    outcome.notes.extend(report.gaps);
}

/// Preferences count only on request, as connectors that compile without must go on doing so.
fn dead_ports(subject: &Subject, connector: Connector) -> Verdict<Vec<DeadPorts>> {
    let is_strict = has_option(subject.library, subject.id, |options| !options.check.is_empty());
    match connector.dead_ports(&mut { BUDGET }) {
        found @ Verdict::Found(_) => found,
        other if is_strict => connector.passed_over_ports(&mut { BUDGET }).unwrap_or(other),
        other => other,
    }
}

fn found<Fault>(verdict: &Option<Verdict<Fault>>) -> Option<&Fault> {
    match verdict {
        Some(Verdict::Found(fault)) => Some(fault),
        _ => None,
    }
}

/// How far the checks went.
struct Report<'a> {
    connector: Connector<'a>,
    clear: Vec<String>,
    gaps: Vec<String>,
}

impl Report<'_> {
    fn add<Fault>(&mut self, fault: &str, verdict: Option<Verdict<Fault>>) {
        self.gaps.push(match verdict {
            Some(Verdict::Clear) => return self.clear.push(fault.into()),
            Some(Verdict::Found(_)) => return,
            Some(Verdict::Open(Gap::Budget(states))) => {
                format!("Checked for {fault} only in the first {}.", prose::count(states, "state"))
            }
            Some(Verdict::Open(Gap::Unknown(buffer))) => format!(
                "Checked for {fault} only in part: the size or contents of a `{}` are known only at run time.",
                self.connector.net.name(buffer)
            ),
            None => format!("Not checked for {fault}, which it allows."),
        });
    }
}
