//! The errors for dead ports, deadlocks and endless internal steps.

use std::collections::BTreeSet;

use reo_automata::net::{Buffer, Condition, End, Kind, PartId};
use reo_automata::verify::{Cause, Connector, Contents, DeadPorts, Deadlock, Endless, describe};

use super::Subject;
use super::prose::{Message, count, list, numbered, operations};
use crate::syntax::Body;
use crate::tokens::name;

pub fn dead_ports(
    subject: &Subject,
    connector: Connector,
    dead: &DeadPorts,
    stuck: Option<&Deadlock>,
) -> syn::Error {
    let mut names = Vec::new();
    for (port, parts) in subject.ports() {
        let own: Vec<PartId> =
            parts.iter().copied().filter(|part| dead.ports.binary_search(part).is_ok()).collect();
        if own.len() > 1 && own.len() == parts.len() {
            let party = connector.net.party_name(own[0]).map(|it| it + ".").unwrap_or_default();
            names.push(format!("`{party}{}[..]`", name(&port.name)));
        } else {
            names.extend(own.into_iter().map(|part| quoted(connector, part)));
        }
    }
    let ports = if dead.ports.len() == 1 { "port" } else { "ports" };
    let definition = &subject.library[subject.id].syntax;
    let mut message = Message::new(format!(
        "{ports} {} of `{}` can never fire",
        list(&names, "and"),
        name(&definition.name)
    ));
    explain(subject, connector, &dead.cause, &mut message);
    match stuck.map(|deadlock| visible(connector, &deadlock.run)) {
        Some(run) if run.is_empty() => {
            message.note("the connector is in a deadlock from the start")
        }
        Some(run) => {
            message.listing("the connector also runs into a deadlock, after these steps:", &run)
        }
        None => {}
    }
    if let Some(advice) = advice(connector, &dead.cause) {
        message.help(advice);
    }
    let allow = if stuck.is_some() { "dead_port, deadlock" } else { "dead_port" };
    message.help(&format!("if that is intended, add `#[reo(allow({allow}))]`"));

    // The ports of an alias are declared elsewhere.
    let declared = subject.ports().find(|(_, parts)| parts.contains(&dead.ports[0]));
    let declared = declared.filter(|_| !matches!(definition.body, Body::Alias(_)));
    message.at(declared.map_or(&definition.name, |(port, _)| &port.name))
}

fn explain(subject: &Subject, connector: Connector, cause: &Cause, message: &mut Message) {
    let parts =
        |parts: &[PartId]| parts.iter().map(|&part| describe(connector, part)).collect::<Vec<_>>();
    let wishes = |wishes: &[(PartId, Condition)]| {
        wishes
            .iter()
            .map(|&(part, condition)| wish(subject, connector, part, condition))
            .collect::<Vec<_>>()
    };
    match cause {
        Cause::Waits(ring) => match ring[..] {
            [(part, condition)] => message.note(&format!(
                "{}: the step that would change that needs {} first",
                lack(subject, connector, part, condition),
                match condition {
                    Condition::HasValue => "a value from it",
                    Condition::HasRoom => "room in it",
                    Condition::State(_) | Condition::Pending => "that very state",
                }
            )),
            _ => {
                message.note(&lack(subject, connector, ring[0].0, ring[0].1));
                message.listing(
                    "each of these needs the next first, and the last needs the first:",
                    &wishes(ring),
                );
            }
        },
        Cause::Lacks(part, condition, cause) => {
            message.note(&lack(subject, connector, *part, *condition));
            explain(subject, connector, cause, message);
        }
        Cause::NeverTogether(conditions) => {
            message.listing(
                "its step needs all of these, and they never hold at the same time:",
                &wishes(conditions),
            );
        }
        Cause::Loop(ring) => message.note(&format!(
            "a value would cause itself, in the loop through {}",
            list(&parts(ring), "and")
        )),
        Cause::Exclusion(part, ends) => message.note(&exclusion(connector, *part, ends)),
        Cause::Contradiction(tests) => message.note(&format!(
            "{} would have to give different answers to the same test of one value",
            list(&parts(tests), "and")
        )),
        Cause::PassedOver(choosers) => message
            .note(&format!("{} always has a step that it prefers", list(&parts(choosers), "or"))),
        Cause::Missing => {}
    }
}

fn advice(connector: Connector, cause: &Cause) -> Option<&'static str> {
    match cause {
        Cause::Waits(ring)
            if ring.iter().all(|(_, condition)| *condition == Condition::HasValue) =>
        {
            Some("a loop needs a value to start with; see `fifo1_full` and `fifo_from`")
        }
        Cause::Waits(ring)
            if ring.iter().all(|(_, condition)| *condition == Condition::HasRoom) =>
        {
            Some("values cannot move in a loop of full buffers; add an empty `fifo1()`")
        }
        Cause::Lacks(.., cause) => advice(connector, cause),
        Cause::PassedOver(_) => Some(
            "`merge()` takes its inputs in turn; `priority()` takes a later one only while no earlier one can fire",
        ),
        Cause::Loop(_) => Some(
            "break the loop with a buffer that starts with a value, such as `fifo_from(1, [start])`",
        ),
        Cause::Exclusion(part, _) => match connector.net.kind(*part) {
            Kind::Buffer(Buffer::Fifo1) => Some(
                "`fifo(n)` and `fifo_from(n, values)` can be read and then written in one step",
            ),
            Kind::Table(_) => None,
            _ => Some(
                "a buffer such as `fifo1()` on one of those arrows lets it fire in a step of its own",
            ),
        },
        _ => None,
    }
}

/// A condition, as a clause.
fn wish(subject: &Subject, connector: Connector, part: PartId, condition: Condition) -> String {
    let own = describe(connector, part);
    match condition {
        Condition::HasValue | Condition::Pending => format!("{own} has a value"),
        Condition::HasRoom => format!("{own} has room"),
        Condition::State(state) => {
            format!("{own} is {}", position(subject, connector, part, state))
        }
    }
}

/// That a condition never comes true.
fn lack(subject: &Subject, connector: Connector, part: PartId, condition: Condition) -> String {
    let own = describe(connector, part);
    match condition {
        Condition::HasValue | Condition::Pending => {
            format!("{own} starts empty, and nothing fills it")
        }
        Condition::HasRoom => format!("{own} starts full, and nothing empties it"),
        Condition::State(state) => {
            format!("{own} is never {}", position(subject, connector, part, state))
        }
    }
}

fn position(subject: &Subject, connector: Connector, part: PartId, state: u32) -> String {
    match connector.net.kind(part) {
        Kind::Seq => format!("at the turn of its input {}", state + 1),
        Kind::Detachable => "cut off while all outputs are open".into(),
        _ => match subject.automaton(part).and_then(|it| it.states.get(state as usize)) {
            Some(state) => format!("in state `{}`", name(state)),
            None => "ready".into(),
        },
    }
}

fn exclusion(connector: Connector, part: PartId, ends: &[u32]) -> String {
    let (net, own) = (connector.net, describe(connector, part));
    let inputs = net.part(part).inputs;
    // What would be true of two ends on one side is enough to say, if there are two.
    let (entering, leaving) = ends.split_at(ends.partition_point(|&end| end < inputs));
    let neighbours = |ends: &[u32]| {
        let peers = ends.iter().map(|&index| net.peer(End { part, index }).part);
        let names: BTreeSet<String> = peers.map(|peer| quoted(connector, peer)).collect();
        if names.len() == ends.len() {
            list(&Vec::from_iter(names), "and")
        } else {
            format!("{} arrows", ends.len())
        }
    };
    match net.kind(part) {
        Kind::Table(_) => {
            let ports = table_ports(connector, part);
            let used: Vec<String> = ends.iter().map(|&end| ports[end as usize].clone()).collect();
            let together = if used.len() > 1 { " together" } else { "" };
            format!("no step of {own} uses {}{together}", list(&used, "and"))
        }
        Kind::Buffer(_) => format!(
            "{own} would have to be read and written in one step, and those ends exclude each other"
        ),
        _ if leaving.len() > 1 => format!(
            "{own} would have to give to {} in one step, and those ends exclude each other",
            neighbours(leaving)
        ),
        _ if entering.len() > 1 => format!(
            "{own} would have to take from {} in one step, and those ends exclude each other",
            neighbours(entering)
        ),
        _ => format!("no arrow enters {own}"),
    }
}

/// The names of an automaton's ends.
fn table_ports(connector: Connector, part: PartId) -> Vec<String> {
    let shape = &connector.net.instance(connector.net.origin(part).instance).shape;
    let mut ports: Vec<_> = shape.ports.iter().zip(shape.families.iter()).collect();
    ports.sort_by_key(|(direction, _)| **direction);
    ports.into_iter().map(|(_, family)| format!("`{}`", family.name)).collect()
}

pub fn deadlock(subject: &Subject, connector: Connector, deadlock: &Deadlock) -> syn::Error {
    let own = &subject.library[subject.id].syntax.name;
    let mut message = Message::new(format!("`{}` can deadlock", name(own)));
    match &visible(connector, &deadlock.run)[..] {
        [] => message.note("it can be left without a step before any port has fired"),
        run => message.listing("no step is left after this run:", run),
    }

    let (full, empty): (Vec<Contents>, Vec<Contents>) = connector
        .contents_after(&deadlock.run)
        .into_iter()
        .partition(|contents| contents.count > 0);
    let mut lines: Vec<String> = full.iter().map(|contents| holding(connector, contents)).collect();
    let has_sent_value = lines.iter().any(|line| line.contains('#'));
    lines.extend(
        deadlock
            .states
            .iter()
            .map(|&(part, state)| wish(subject, connector, part, Condition::State(state))),
    );
    lines.extend(
        empty.iter().map(|contents| format!("{} is empty", describe(connector, contents.buffer))),
    );
    if !lines.is_empty() {
        let legend = if has_sent_value { " (`#1` is the first value sent to a port)" } else { "" };
        message.listing(&format!("at that point{legend}:"), &lines);
    }
    message.help("if it is meant to stop there, add `#[reo(allow(deadlock))]`");
    message.at(own)
}

fn holding(connector: Connector, Contents { buffer, count: held, values }: &Contents) -> String {
    let shown: Vec<String> = values.iter().map(|value| format!("`{value}`")).collect();
    let what = match *held > values.len() {
        true => format!("{}: {}, …", count(*held, "value"), shown.join(", ")),
        false => list(&shown, "and"),
    };
    format!("{} holds {what}", describe(connector, *buffer))
}

pub fn endless(subject: &Subject, connector: Connector, endless: &Endless) -> syn::Error {
    let own = &subject.library[subject.id].syntax.name;
    let mut message = Message::new(format!("`{}` can take internal steps for ever", name(own)));
    if endless.is_detached {
        message.note("once an output is closed, a `detachable()` before it drops values as fast as they come");
    }
    match &visible(connector, &endless.run)[..] {
        [] if endless.is_detached => {}
        [] => message.note("they begin at once, so `new` would never return"),
        run => message
            .listing("they begin after this run, whose last operation would never return:", run),
    }
    let choices = endless.cycle.iter().flat_map(|&step| &connector.steps[step].choices);
    let parts: BTreeSet<PartId> = choices
        .map(|choice| choice.part)
        .filter(|&part| connector.net.kind(part).is_active())
        .collect();
    let parts: Vec<String> = parts.into_iter().map(|part| describe(connector, part)).collect();
    message.listing("they involve no port, only these parts:", &parts);
    message.help("tie one of those steps to a port, with `sync_drain()` for example");
    message.at(own)
}

/// The steps of a run in which ports fire.
fn visible(connector: Connector, run: &[usize]) -> Vec<String> {
    let step = |&step: &usize| {
        let [inputs, outputs] = [Kind::Input, Kind::Output].map(|kind| {
            let parts = connector.steps[step].choices.iter().map(|choice| choice.part);
            parts
                .filter(|&part| connector.net.kind(part) == kind)
                .map(|part| quoted(connector, part))
                .collect::<Vec<_>>()
        });
        operations(&inputs, &outputs)
    };
    numbered(&run.iter().map(step).filter(|text| !text.is_empty()).collect::<Vec<_>>())
}

fn quoted(connector: Connector, part: PartId) -> String {
    format!("`{}`", connector.net.name(part))
}
