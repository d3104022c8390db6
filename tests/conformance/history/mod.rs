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
use crate::corpus::{Case, Composition, parties, regions};
use crate::model::{Answer, Call, Judge, Net};
use crate::ports::{Port, Ports};

#[test]
#[ignore = "slow, and so left to .ci/run"]
fn every_history_has_an_order_that_the_model_allows() {
    race_each(regions::cases(), 300);
}

#[test]
fn so_has_every_history_in_which_parties_join_and_leave() {
    race_each(parties::cases(), 10);
}

/// Plays so many histories on each connector. The ways to compose it take turns.
fn race_each(cases: Vec<Case>, histories: u64) {
    for case in cases.into_iter().filter(is_chosen) {
        let name = case.name;
        // A thread of its own, so that a connector that hangs or panics can be named.
        let (results, progress) = mpsc::channel();
        let runner = thread::spawn(move || {
            race_all(&case, histories, |result| results.send(result).is_ok())
        });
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
fn race_all(case: &Case, histories: u64, report: impl Fn(Result<(), String>) -> bool) {
    use Composition::{Lazy, Macro, RunTimeSize};
    // A remote port has a timing of its own, so no hosted connector takes part.
    let local = case.builds.iter().filter(|(way, _)| [Macro, Lazy, RunTimeSize].contains(way));
    let builds: Vec<_> = local.collect();
    for (first, &&(way, build)) in (0..).zip(&builds) {
        let (net, takes_visitors) = (case.net_of(way), leaves_no_trace(build()));
        let mut judge = Judge::new(&net);
        for seed in (first..histories * effort()).step_by(builds.len()) {
            let mut plan = Plan::new(&net, seed);
            plan.visitors *= usize::from(takes_visitors);
            let result = race::run(&net, build(), plan, &mut judge);
            if !report(result.map_err(|rejection| explain(case, &net, way, seed, rejection))) {
                return;
            }
        }
    }
}

/// Whether a party that comes and goes is freed at once. One with an arrow that needs none of its ports stays.
fn leaves_no_trace(ports: Ports) -> bool {
    ports.all.iter().filter_map(Port::joiner).all(|joiner| {
        drop(joiner.join(0));
        joiner.parties() == 0
    })
}

fn explain(case: &Case, net: &Net, way: Composition, seed: u64, rejection: Rejection) -> String {
    let mut text = format!("{} ({way:?}), seed {seed}: {}\n", case.name, case.text());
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
            Manner::Join(_) => "join".to_owned(),
            Manner::Count => "len".to_owned(),
        };
        let call = format!("{}.{method}({value})", net.names[port]);
        let end = if answer == Answer::Blocked { String::new() } else { returned.to_string() };
        writeln!(text, "{invoked:4}..{end:3} thread {}  {call:20} {answer:?}", record.thread)
            .unwrap();
    }
    let invoked = rejection.culprit.invoked;
    text + &format!("      but the model says that no order explains the call begun at {invoked}\n")
}
