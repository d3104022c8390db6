//! Looks for protocol bugs. `reo_automata::verify` finds them; this decides what to look at, and
//! puts the findings in the user's words.

mod code;
mod comparison;
mod faults;
mod prose;
mod spelling;
mod subject;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use reo_automata::algebra::Budget;
use reo_automata::compose;
use reo_automata::verify::{Connector, Gap, Verdict};
use syn::Visibility;

pub use spelling::spelling;
pub use subject::Subject;

use crate::errors::Errors;
use crate::flatten::Flat;
use crate::resolve::{DefId, Library};
use crate::syntax::{Body, Options};

/// What each check may spend: some 40 ms in an unoptimised macro.
const BUDGET: Budget = Budget::new(800_000);

/// The steps that are listed for the checks alone, where there are too many to become code.
const LISTING: compose::Budget = compose::Budget { steps: 1024, size: 16_384 };

/// What the checks have to say about one definition.
#[derive(Default)]
struct Outcome {
    errors: Vec<syn::Error>,
    /// Sentences for its docs.
    notes: Vec<String>,
}

/// Checks the local definitions, and gives for each definition the paragraphs to add to its docs.
pub fn check_all(
    library: &Library,
    flats: &[Option<Flat>],
    errors: &mut Errors,
) -> Vec<Vec<String>> {
    let others = |user| library[user].uses().filter(move |&used| used != user);
    let parts: BTreeSet<DefId> = library.local().flat_map(others).collect();
    let check_one = |id: DefId| {
        let definition = &library[id];
        let mut outcome = Outcome::default();
        if !definition.is_local() || definition.shape.is_none() {
            return outcome;
        }
        if parts.contains(&id) && is_private(&definition.syntax.vis) {
            outcome.notes.push("As a private part, it is checked only within its users.".into());
        } else if let Some(flat) = &flats[id.index()] {
            let subject = Subject::new(library, id, flat).listed_within(LISTING);
            match subject.connector() {
                Some(connector) => check(&subject, connector, &mut outcome),
                None => outcome.notes.push(unchecked("it has too many different steps")),
            }
        } else {
            outcome.notes.push(unchecked("its sizes are known only at run time"));
            outcome.notes.push("An alias with literal sizes is checked.".into());
        }
        outcome
    };
    let mut outcomes: Vec<Outcome> = library.ids().map(check_one).collect();

    // A fault in a part would show again in each of its users.
    let faulty: Vec<bool> = outcomes.iter().map(|outcome| !outcome.errors.is_empty()).collect();
    for id in library.local() {
        let outcome = &mut outcomes[id.index()];
        let mut used = flats[id.index()].iter().flat_map(|flat| &flat.definitions);
        if used.any(|&used| used != id && faulty[used.index()]) {
            continue;
        }
        if outcome.errors.is_empty() {
            comparison::check(library, flats, id, outcome);
        }
        outcome.errors.drain(..).for_each(|error| errors.push(error));
    }
    let paragraph = |notes: Vec<String>| (!notes.is_empty()).then(|| notes.join(" "));
    outcomes.into_iter().map(|outcome| paragraph(outcome.notes).into_iter().collect()).collect()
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

/// Whether a definition turns a check off. An alias allows what its target does.
fn allows(library: &Library, id: DefId, flag: fn(&Options) -> bool) -> bool {
    let definition = &library[id];
    let mut target = definition.uses().filter(|_| matches!(definition.syntax.body, Body::Alias(_)));
    flag(&definition.syntax.options) || target.any(|id| allows(library, id, flag))
}

fn check(subject: &Subject, connector: Connector, outcome: &mut Outcome) {
    let is_on = |flag| !allows(subject.library, subject.id, flag);
    let dead = is_on(|options| options.allow.iter().any(|allow| allow.dead_port.is_present()))
        .then(|| connector.dead_ports(&mut { BUDGET }));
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
    report.add("dead ports", dead);
    report.add("deadlock", stuck);
    report.add("endless internal steps", endless);
    if !report.clear.is_empty() {
        outcome.notes.push(format!("Checked in full for {}.", prose::list(&report.clear, "and")));
    }
    outcome.notes.extend(report.gaps);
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
