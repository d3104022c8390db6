//! Threads and tasks mix every operation of both kinds of handle, selections, timeouts, cancellations
//! and closes on stock connectors, also while parties come and go. Each value must be delivered, handed back or dropped exactly once,
//! and in order.
//!
//! `REO_STRESS_OPERATIONS` says how long to go on, and `REO_STRESS_SEED` is the first round's seed.
//! A seed fixes the connector and each party's choices; the schedule is the system's.

mod ledger;
mod parties;
mod selections;
mod subjects;
mod visits;

use std::sync::Arc;
use std::{env, thread};

use fastrand::Rng;
use futures::channel::oneshot;
use futures::executor::block_on;
use tokio::runtime::{Builder, Runtime};

use crate::support::Watchdog;
use ledger::{Fate, Ledger};
use parties::{Host, Party};
use selections::Rival;
use subjects::{Buffered, Delivery, Subject};

#[derive(Debug, Default)]
struct Totals {
    rounds: u64,
    operations: u64,
    delivered: u64,
    handed_back: u64,
    cancelled: u64,
    sent_though_cancelled: u64,
    dropped_inside: u64,
    rivals_met: u64,
}

fn setting(name: &str, default: u64) -> u64 {
    let parse = |text: String| text.parse().unwrap_or_else(|_| panic!("{name} is not a number"));
    env::var(name).map_or(default, parse)
}

#[test]
fn every_value_is_accounted_for() {
    play(|rng, _, _| subjects::pick(rng), 1);
}

#[test]
fn so_is_every_value_while_parties_come_and_go() {
    // A join takes as long as many operations.
    play(visits::pick, 20);
}

/// Makes a connector, and starts those who serve or visit it.
type Pick = fn(&mut Rng, &Runtime, &Arc<Rival>) -> Subject;

/// Plays rounds, until one in `share` of the operations that were asked for are done.
fn play(pick: Pick, share: u64) {
    let (operations, first) =
        (setting("REO_STRESS_OPERATIONS", 150_000) / share, setting("REO_STRESS_SEED", 0));
    let runtime = Builder::new_multi_thread().worker_threads(2).enable_time().build().unwrap();
    let mut totals = Totals::default();
    // Short runs have short rounds, so that they too meet every connector and many endings.
    let longest = (operations / 1000).clamp(100, 2000) as usize;
    while totals.operations < operations {
        round(&runtime, pick, first + totals.rounds, longest, &mut totals);
        totals.rounds += 1;
    }
    println!("{totals:?}");
    let Totals { delivered, handed_back, cancelled, dropped_inside, .. } = totals;
    assert!([delivered, handed_back, cancelled, dropped_inside].iter().all(|&count| count > 0));
}

/// Starts a party, and gives a function that waits for its result.
fn start<R: Send + 'static, F: Future<Output = R> + Send + 'static>(
    runtime: &Runtime,
    host: Host,
    party: F,
) -> impl FnOnce() -> R + use<R, F> {
    let (report, result) = oneshot::channel();
    let party = async move { drop(report.send(party.await)) };
    match host {
        Host::Thread => drop(thread::spawn(|| block_on(party))),
        Host::Task => drop(runtime.spawn(party)),
    }
    || block_on(result).expect("the party panicked")
}

/// Names the round if it fails.
struct Round(u64, &'static str);

impl Drop for Round {
    fn drop(&mut self) {
        if thread::panicking() {
            println!("REO_STRESS_SEED={} fails, on {}", self.0, self.1);
        }
    }
}

fn round(runtime: &Runtime, pick: Pick, seed: u64, longest: usize, totals: &mut Totals) {
    let (mut rng, rival) = (Rng::with_seed(seed), Arc::new(Rival::new()));
    let Subject { name, inputs, outputs, delivery, buffered, guests } =
        pick(&mut rng, runtime, &rival);
    let _round = (Round(seed, name), Watchdog::named(format!("REO_STRESS_SEED={seed} on {name}")));
    let outputs_leave_early = rng.u8(..3) == 0;
    let output_count = outputs.len();

    let (mut ledgers, mut producers, mut consumers) = (Vec::new(), Vec::new(), Vec::new());
    for port in inputs {
        for port in vec![port; rng.usize(1..=3)] {
            let party = Party::new(&mut rng, &rival, buffered != Buffered::Neither);
            let ledger = Ledger::new(rng.usize(1..=longest));
            producers.push(start(
                runtime,
                party.host,
                party.produce(port, ledgers.len(), ledger.clone()),
            ));
            ledgers.push(ledger);
        }
    }
    for (output, port) in outputs.into_iter().enumerate() {
        let sharers = rng.usize(1..=2);
        // A value that one receiver gives back may reach another after a later one.
        let gives_back = sharers == 1 || rng.bool();
        for port in vec![port; sharers] {
            let party = Party::new(&mut rng, &rival, buffered == Buffered::Both);
            let limit = (outputs_leave_early && rng.bool()).then(|| rng.usize(..longest));
            let consumer = start(runtime, party.host, party.consume(port, limit, gives_back));
            let is_ordered = delivery != Delivery::Unordered && (sharers == 1 || !gives_back);
            consumers.push((output, is_ordered, consumer));
        }
    }

    let fates: Vec<Vec<Fate>> = producers.into_iter().map(|producer| producer()).collect();
    // For each value, the outputs at which it arrived, as a bit mask.
    let mut arrivals: Vec<Vec<u32>> = fates.iter().map(|fates| vec![0; fates.len()]).collect();
    for (output, is_ordered, consumer) in consumers {
        let (values, operations) = consumer();
        totals.operations += operations as u64;
        let mut latest = vec![None; fates.len()];
        for (producer, number) in values {
            let before = latest[producer].replace(number);
            assert!(!is_ordered || before < Some(number), "{number} arrived after {before:?}");
            assert_eq!(arrivals[producer][number] >> output & 1, 0, "a value arrived twice");
            arrivals[producer][number] |= 1 << output;
        }
    }
    guests.into_iter().for_each(|finish| finish(&fates));
    totals.rivals_met += rival.meetings();

    let copies = if delivery == Delivery::One { 1 } else { output_count as u32 };
    let may_drop = outputs_leave_early || delivery == Delivery::Any;
    for (fate, outputs) in fates.iter().flatten().zip(arrivals.iter().flatten()) {
        let count = outputs.count_ones();
        let is_complete = count == copies || may_drop && count < copies;
        let (is_right, total) = match (fate, count) {
            (Fate::HandedBack, _) => (count == 0, &mut totals.handed_back),
            (Fate::Cancelled, 0) => (true, &mut totals.cancelled),
            (Fate::Cancelled, _) => (is_complete, &mut totals.sent_though_cancelled),
            (Fate::Sent, 0) => (is_complete, &mut totals.dropped_inside),
            (Fate::Sent, _) => (is_complete, &mut totals.delivered),
        };
        assert!(is_right, "a value that was {fate:?} arrived at {count} of {copies} outputs");
        *total += 1;
        totals.operations += 1;
    }
    ledgers.iter().for_each(Ledger::assert_all_dropped);
}
