//! `refines = Name` and `equivalent = Name`.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::Ident;
use reo_automata::algebra::{
    Budget, Difference, Mismatch, Move, OverBudget, Port, Side, Term, Var,
};
use reo_automata::compose;
use reo_automata::net::{Kind, PartId};
use reo_automata::verify::{Connector, Vocabulary, describe};

use super::prose::{Message, list, numbered, operations};
use super::{Outcome, Subject, settings};
use crate::errors::nearest;
use crate::flatten::{Flattened, Obstacle, Setting, flatten_at};
use crate::library::{DefId, Library};
use crate::tokens::name;

/// A second or two in an unoptimised macro. The user has asked for this, and gets no answer past it.
const BUDGET: Budget = Budget::new(5_000_000);
const LISTING: compose::Budget = compose::Budget { steps: 4096, size: 65_536 };

#[derive(Clone, Copy, PartialEq, Eq)]
enum Relation {
    Refines,
    Equivalent,
}

/// One option of a definition.
struct Claim<'a> {
    relation: Relation,
    /// The definition's name, and the name in the option.
    names: [&'a Ident; 2],
}

pub(super) fn check(library: &Library<Flattened>, id: DefId, outcome: &mut Outcome) {
    let syntax = &library[id].syntax;
    let refined = syntax.options.refines.iter().map(|other| (Relation::Refines, other));
    let equal = syntax.options.equivalent.iter().map(|other| (Relation::Equivalent, other));
    for (relation, written) in refined.chain(equal) {
        let claim = Claim { relation, names: [&syntax.name, written] };
        let verdict = match library.lookup(id, written) {
            // Its own errors have been reported.
            Some(other) if [id, other].iter().any(|&id| !library.is_sound(id)) => continue,
            Some(other) if [id, other].iter().any(|&id| !library[id].joiners.is_empty()) => {
                Err(Message::new(
                    "definitions with parties cannot be compared, as their ports are not fixed"
                        .into(),
                ))
            }
            Some(other) if outcome.settings.is_empty() => {
                claim.verify(library, [id, other], Setting::NONE)
            }
            Some(other) => outcome.settings.iter().try_for_each(|setting| {
                let verdict = claim.verify(library, [id, other], setting);
                verdict.map_err(|message| message.qualified(&settings::when(setting)))
            }),
            None => Err(unknown(library, id, &name(written))),
        };
        match verdict {
            Ok(()) => outcome.notes.push(format!("It {} `{}`.", claim.verb(), name(written))),
            Err(message) => outcome.errors.push(message.at(written)),
        }
    }
}

fn unknown(library: &Library<Flattened>, user: DefId, wanted: &str) -> Message {
    let mut message = Message::new(format!("cannot find a definition named `{wanted}`"));
    message.help(&match nearest(wanted, library.visible(user)) {
        Some(near) => format!("did you mean `{near}`?"),
        None => {
            format!("a definition from another `reo!` needs `use path::to::{wanted};` in this one")
        }
    });
    message
}

impl Claim<'_> {
    fn name(&self, side: Side) -> String {
        format!("`{}`", name(self.names[side as usize]))
    }

    fn verb(&self) -> &'static str {
        match self.relation {
            Relation::Refines => "refines",
            Relation::Equivalent => "is equivalent to",
        }
    }

    fn refuted(&self) -> Message {
        let verb = match self.relation {
            Relation::Refines => "does not refine",
            Relation::Equivalent => "is not equivalent to",
        };
        Message::new(format!("{} {verb} {}", self.name(Side::Left), self.name(Side::Right)))
    }

    fn undecided(&self, reason: &str, help: &str) -> Message {
        let (own, other) = (self.name(Side::Left), self.name(Side::Right));
        let mut message =
            Message::new(format!("cannot tell whether {own} {} {other}", self.verb()));
        message.note(reason);
        message.help(help);
        message
    }

    fn too_large(&self) -> Message {
        self.undecided(
            "comparing them is past the macro's budget",
            "compare aliases with smaller sizes and capacities",
        )
    }

    /// A setting gives values to the parameters of both, which match by name.
    fn verify(
        &self,
        library: &Library<Flattened>,
        ids: [DefId; 2],
        setting: &Setting,
    ) -> Result<(), Message> {
        let flats =
            ids.map(|id| (!setting.0.is_empty()).then(|| flatten_at(library, id, setting, 1)));
        let subject = |side: Side| {
            let (id, name) = (ids[side as usize], self.name(side));
            let flat = match &flats[side as usize] {
                Some(Err(Obstacle::Invalid(.., fault))) => {
                    let help = "give `check` only values with which both can be built";
                    return Err(self.undecided(&format!("in {name}, {fault}"), help));
                }
                Some(flat) => flat.as_ref().ok(),
                None => library[id].flat.as_ref(),
            };
            let flat = flat.ok_or_else(|| {
                self.undecided(
                    &format!("the sizes of {name} are known only at run time"),
                    "compare aliases with literal sizes, such as `connector Three = Name(3);`, or add `check(n = 1..=3)`",
                )
            });
            flat.map(|flat| Subject::new(library, id, flat).listed_within(LISTING))
        };
        let (mut own, mut other) = (subject(Side::Left)?, subject(Side::Right)?);
        let pairs = self.match_ports([&own, &other])?;
        // One may be generic where the other has `()`.
        for (left, right) in pairs {
            if own.units.contains(&left) || other.units.contains(&right) {
                own.units.insert(left);
                other.units.insert(right);
            }
        }

        let (own, other) =
            (self.connector(&own, Side::Left)?, self.connector(&other, Side::Right)?);
        let (mut vocabulary, budget) = (Vocabulary::default(), &mut { BUDGET });
        let difference = match self.relation {
            Relation::Refines => own.refines(other, &mut vocabulary, budget),
            Relation::Equivalent => own.equivalent(other, &mut vocabulary, budget),
        };
        let Some(difference) = difference.map_err(|OverBudget| self.too_large())? else {
            return Ok(());
        };
        let inputs = own.net.parts().filter(|&part| own.net.kind(part) == Kind::Input);
        let inputs = inputs.map(|part| vocabulary.port(own.net, part)).collect();
        let times = [own, other].map(Connector::times);
        Err(Story { claim: self, difference: &difference, vocabulary: &vocabulary, inputs, times }
            .tell())
    }

    fn connector<'s>(&self, subject: &'s Subject, side: Side) -> Result<Connector<'s>, Message> {
        let connector = subject.connector().ok_or_else(|| self.too_large())?;
        let Some(buffer) = connector.unlimited_buffer() else { return Ok(connector) };
        let reason = format!(
            "in {}, the macro cannot count the values of {}",
            self.name(side),
            describe(connector, buffer)
        );
        Err(self.undecided(
            &reason,
            "compare connectors whose queues have small literal capacities and contents",
        ))
    }

    /// Pairs the ports by name.
    fn match_ports(&self, subjects: [&Subject; 2]) -> Result<Vec<(PartId, PartId)>, Message> {
        let ports = subjects.map(|subject| -> BTreeMap<String, PartId> {
            let net = &subject.flat.net;
            let label = |part| {
                let direction = if net.kind(part) == Kind::Input { "input" } else { "output" };
                format!("{direction} `{}`", net.name(part))
            };
            net.ports().iter().flatten().map(|&part| (label(part), part)).collect()
        });
        if ports[0].keys().eq(ports[1].keys()) {
            return Ok(ports[0].values().copied().zip(ports[1].values().copied()).collect());
        }
        let mut message = self.refuted();
        for side in [Side::Left, Side::Right] {
            let own = ports[side as usize].keys();
            let extra: Vec<String> = own
                .filter(|port| !ports[side.other() as usize].contains_key(*port))
                .cloned()
                .collect();
            if !extra.is_empty() {
                message.note(&format!("only {} has {}", self.name(side), list(&extra, "and")));
            }
        }
        message.help("ports are matched by name, so both need the same ones");
        Err(message)
    }
}

/// A distinguishing run, to be put in words.
struct Story<'a> {
    claim: &'a Claim<'a>,
    difference: &'a Difference,
    vocabulary: &'a Vocabulary,
    inputs: BTreeSet<Port>,
    /// What each side's timed steps wait for.
    times: [BTreeSet<String>; 2],
}

impl Story<'_> {
    fn tell(&self) -> Message {
        let Difference { run, has_choice, mismatch, .. } = self.difference;
        let mut message = self.claim.refuted();
        let Some((last, before)) = run.split_last() else { return message };
        let shown = before.iter().filter(|step| !step.ports.is_empty() || !step.guards.is_empty());
        let lines: Vec<String> = shown.map(|step| self.step(step)).collect();
        if !lines.is_empty() {
            message.listing("both can make this run:", &numbered(&lines));
        }
        let when = if lines.is_empty() { "at the start" } else { "after that" };
        let (mover, other) = (self.claim.name(last.side), self.claim.name(last.side.other()));
        let step = self.step(last);
        match mismatch {
            Mismatch::Ports => {
                let unable = if *has_choice { "may be unable to" } else { "cannot" };
                message.note(&format!(
                    "{when}, {mover} can take this step, but {other} {unable}: {step}"
                ));
                if last.ports.iter().any(|&port| self.vocabulary.is_awaited(port)) {
                    message.help("a timed step matches only the same step of the same automaton, with the same arguments");
                } else if let times = &self.times[last.side.other() as usize]
                    && !times.is_empty()
                {
                    let times: Vec<String> = times.iter().map(|time| format!("`{time}`")).collect();
                    message.note(&format!(
                        "{other} has steps that wait, for {}; no untimed step matches those",
                        list(&times, "and")
                    ));
                }
            }
            Mismatch::Data { port, given, answered } => {
                message.note(&format!("{when}, both can take this step: {step}"));
                let (port, values) = (
                    self.vocabulary.port_name(*port),
                    [given, answered].map(|term| self.term(term)),
                );
                message.note(&format!(
                    "but `{port}` gets `{}` from {mover}, and `{}` from {other}",
                    values[0], values[1]
                ));
                if values.iter().any(|value| value.contains('#')) {
                    message.note("`#1` is the first value sent to a port");
                }
                if [given, answered].iter().any(|term| matches!(term, Term::Apply { .. })) {
                    message.help("functions and values are opaque: two are equal only if they are written alike and their names mean the same");
                }
            }
        }
        message
    }

    fn step(&self, step: &Move) -> String {
        let (mut inputs, mut outputs, mut times) = (Vec::new(), Vec::new(), Vec::new());
        for &port in &step.ports {
            let group = match self.inputs.contains(&port) {
                true => &mut inputs,
                false if self.vocabulary.is_awaited(port) => &mut times,
                false => &mut outputs,
            };
            group.push(format!("`{}`", self.vocabulary.port_name(port)));
        }
        let mut text = match inputs.is_empty() && outputs.is_empty() {
            true => format!("an internal step of {}", self.claim.name(step.side)),
            false => operations(&inputs, &outputs),
        };
        if !times.is_empty() {
            text += &format!(", timed by {}", list(&times, "and"));
        }
        // The time says more than the number of the test that it is part of.
        let guards = step.guards.iter().filter(|guard| {
            times.is_empty() || !matches!(self.vocabulary.tester(guard), Some(Kind::Table(_)))
        });
        let guards = guards.map(|guard| {
            format!("`{}`", self.vocabulary.show_guard(guard, &|var| self.variable(var)))
        });
        let guards: Vec<String> = guards.collect();
        if !guards.is_empty() {
            text += &format!(", where {}", list(&guards, "and"));
        }
        text
    }

    fn term(&self, term: &Term) -> String {
        self.vocabulary.show(term, &|var| self.variable(var))
    }

    fn variable(&self, var: Var) -> String {
        let Var::Earlier(number) = var else { return "_".into() };
        let (step, port) = self.difference.origins[number];
        let nth =
            self.difference.run[..=step].iter().filter(|step| step.ports.contains(&port)).count();
        format!("{}#{nth}", self.vocabulary.port_name(port))
    }
}
