//! Runs every connector of the corpus against the model, and explains each disagreement by the
//! shortest script that it can find.

use std::fmt::Write;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use crate::corpus::{self, Case, Composition};
use crate::driver::{Disagreement, Event, play};
use crate::model::{Net, Operation};
use crate::ports::Ports;
use crate::script::Action;

/// For one script, which takes milliseconds.
const DEADLINE: Duration = Duration::from_secs(60);

pub type Scripts = fn(net: &Net, seed: u64) -> Vec<Action>;

/// How many times the usual number of scripts to play.
pub fn effort() -> u64 {
    std::env::var("REO_EFFORT").map_or(1, |effort| effort.parse().expect("a number"))
}

pub fn is_chosen(case: &Case) -> bool {
    std::env::var("REO_CONNECTOR").ok().is_none_or(|only| only == case.name)
}

/// Panics unless each connector that is composed in that way does only what the model allows.
pub fn corpus(composition: Composition, scripts: Scripts, seeds: u64) {
    cases(corpus::all(), composition, scripts, seeds);
}

/// The same for the connectors that have parties.
pub fn parties(composition: Composition, scripts: Scripts, seeds: u64) {
    cases(corpus::parties::cases(), composition, scripts, seeds);
}

fn cases(cases: Vec<Case>, composition: Composition, scripts: Scripts, seeds: u64) {
    let seeds = seeds * effort();
    let mut all = corpus::all().into_iter().chain(corpus::parties::cases());
    assert!(all.any(|case| is_chosen(&case)), "no connector has that name");
    let (mut planned, mut played, mut failures) = (0, 0, Vec::new());
    for case in cases.into_iter().filter(is_chosen) {
        let name = case.name;
        let Some(&(_, build)) = case.builds.iter().find(|(way, _)| *way == composition) else {
            continue;
        };
        // A thread of its own, so that a connector that hangs or panics can be named.
        let (results, progress) = mpsc::channel();
        std::thread::spawn(move || {
            let net = case.net_of(composition);
            for seed in 0..seeds {
                let script = scripts(&net, seed);
                let result = match play(&net, build, &script) {
                    Ok(played) => Ok((script.len(), played)),
                    Err(found) => {
                        Err(explain(&case, &net, seed, &shrink(&net, build, script, found)))
                    }
                };
                if results.send(result).is_err() {
                    return;
                }
            }
        });
        for seed in 0..seeds {
            let failure = match progress.recv_timeout(DEADLINE) {
                Ok(Ok((length, done))) => {
                    planned += length;
                    played += done;
                    continue;
                }
                Ok(Err(explanation)) => explanation,
                Err(RecvTimeoutError::Disconnected) => format!("{name} panics at seed {seed}"),
                Err(RecvTimeoutError::Timeout) => panic!("{name} hangs at seed {seed}"),
            };
            failures.push(failure);
            break;
        }
    }
    println!("{composition:?}: played {played} of {planned} actions");
    assert!(
        failures.is_empty(),
        "{} connectors disagree with the model:\n\n{}",
        failures.len(),
        failures.join("\n")
    );
    assert!(played * 10 >= planned * 9, "too many scripts were cut short");
}

/// Leaves out runs of actions and then single ones, as long as a disagreement remains.
fn shrink(
    net: &Net,
    build: fn() -> Ports,
    mut script: Vec<Action>,
    mut found: Disagreement,
) -> Disagreement {
    // In actions played. A long script would otherwise miss its deadline.
    let mut budget = 10_000_usize;
    for length in [64, 8, 1] {
        for start in (0..script.len()).step_by(length).rev() {
            let Some(left) = budget.checked_sub(script.len()) else { return found };
            budget = left;
            let shorter =
                [&script[..start], script.get(start + length..).unwrap_or_default()].concat();
            if let Err(smaller) = play(net, build, &shorter) {
                (script, found) = (shorter, smaller);
            }
        }
    }
    found
}

fn explain(case: &Case, net: &Net, seed: u64, found: &Disagreement) -> String {
    let ports = &net.names;
    let call = |Operation { port, sends, .. }, prefix, suffix| match sends {
        Some(number) => format!("{}.{prefix}send{suffix}({number})", ports[port]),
        None => format!("{}.{prefix}recv{suffix}()", ports[port]),
    };
    let mut text = format!("{}, seed {seed}: {}\n", case.name, case.text());
    for (id, (event, report)) in found.log.iter().enumerate() {
        let event = match *event {
            Event::New => "new()".to_owned(),
            Event::Try(operation) => call(operation, "try_", ""),
            Event::Begin(operation) => call(operation, "", "_async"),
            Event::Withdraw(id) => format!("withdraw {id}"),
            Event::Close(port) => format!("{}.close()", ports[port]),
            Event::Join(place, answer) => format!("{}: {answer:?}", net.places[place].name),
            Event::Drop => "drop all ports".to_owned(),
        };
        writeln!(
            text,
            "{id:4}  {event:24} ends {:?}, {:?}, {} alive, parties {:?}",
            report.ended, report.work, report.alive, report.parties
        )
        .unwrap();
    }
    text + &format!("      but the model says {:?}\n", found.objections)
}
