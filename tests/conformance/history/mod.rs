//! Threads race on connectors of several regions, and the model must have an order for their calls.
//!
//! | Module | Job |
//! |---|---|
//! | [`plan`] | What each thread is to do |
//! | [`race`] | Does it, and records the history |
//! | [`calls`] | Makes one call, of any kind |
//! | [`delay`] | Holds threads up inside user code, to widen the races |
//! | [`verdicts`] | Written-out histories that the model must reject or accept |
//!
//! A seed fixes the calls and the delays, but not the schedule.

mod calls;
mod delay;
mod plan;
mod race;
mod verdicts;

use std::fmt::Write;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;

pub use delay::dawdle;
use plan::{Manner, Plan};
use race::{PATIENCE, Rejection};

use crate::compare::{effort, is_chosen};
use crate::corpus::{Case, Composition, regions};
use crate::model::{Answer, Call, Judge};

/// For each connector. The ways to compose it take turns.
const HISTORIES: u64 = 300;

#[test]
fn every_history_has_an_order_that_the_model_allows() {
    for case in regions::cases().into_iter().filter(is_chosen) {
        let name = case.name;
        // A thread of its own, so that a connector that hangs or panics can be named.
        let (results, progress) = mpsc::channel();
        let runner = thread::spawn(move || race_all(&case, |result| results.send(result).is_ok()));
        loop {
            match progress.recv_timeout(3 * PATIENCE) {
                Ok(result) => result.unwrap_or_else(|explanation| panic!("{explanation}")),
                Err(RecvTimeoutError::Timeout) => panic!("{name} hangs"),
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        assert!(runner.join().is_ok(), "{name} panics");
    }
}

/// Reports on each history, for as long as `report` says to go on.
fn race_all(case: &Case, report: impl Fn(Result<(), String>) -> bool) {
    use Composition::{Lazy, Macro, RunTimeSize};
    let net = case.net();
    let mut judge = Judge::new(&net);
    // A remote port has a timing of its own, so no hosted connector takes part.
    let local = case.builds.iter().filter(|(way, _)| [Macro, Lazy, RunTimeSize].contains(way));
    let builds: Vec<_> = local.collect();
    for (seed, &&(way, build)) in (0..HISTORIES * effort()).zip(builds.iter().cycle()) {
        let plan = Plan::new(case.inputs.len(), case.outputs.len(), seed);
        let result = race::run(build(), plan, &mut judge);
        if !report(result.map_err(|rejection| explain(case, way, seed, rejection))) {
            return;
        }
    }
}

fn explain(case: &Case, way: Composition, seed: u64, rejection: Rejection) -> String {
    let ports: Vec<_> = case.inputs.iter().chain(&case.outputs).collect();
    let wiring = case.wiring.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut text = format!("{} ({way:?}), seed {seed}: {wiring}\n", case.name);
    // The arms of a selection show as calls with the same times.
    for record in rejection.history {
        let Call { port, sends, answer, invoked, returned, .. } = record.call;
        let (verb, value) = sends.map_or(("recv", String::new()), |n| ("send", n.to_string()));
        let method = match record.manner {
            Manner::Try => format!("try_{verb}"),
            Manner::Timed(_) => format!("{verb}_timeout"),
            Manner::Blocking => verb.to_owned(),
            Manner::Awaited | Manner::Dropped(_) => format!("async {verb}"),
            Manner::Close => "close".to_owned(),
        };
        let call = format!("{}.{method}({value})", ports[port]);
        let end = if answer == Answer::Blocked { String::new() } else { returned.to_string() };
        writeln!(text, "{invoked:4}..{end:3} thread {}  {call:20} {answer:?}", record.thread)
            .unwrap();
    }
    let invoked = rejection.culprit.invoked;
    text + &format!("      but the model says that no order explains the call begun at {invoked}\n")
}
