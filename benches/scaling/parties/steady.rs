//! The same wiring at a fixed size, and with parties whose joiner stays open.

use std::any::Any;
use std::iter::zip;
use std::thread;

use reo_rt::connectors::{Broadcast, LossyBroadcast, LossyTopic, Topic, WorkerPool};
use reo_rt::{Joiner, Receiver, Sender, reo};

use crate::stopwatch::{Round, in_turns, per_round, seconds};
use crate::table::Table;

const ITEMS: usize = 1 << 16;

reo! {
    connector OpenPool(n: usize) {
        input item: usize;
        output out: usize;

        party workers: Hand {
            output job: usize;
            input result: usize;
        }
        workers.result -> merge() -> fifo(n) -> out;
        item -> fifo(n) -> router() -> workers.job;
    }
}

/// Its last field keeps a joiner open.
struct Ports(
    Sender<usize>,
    Vec<Receiver<usize>>,
    Vec<Sender<usize>>,
    Option<Receiver<usize>>,
    Box<dyn Any>,
);

pub fn rows(table: &mut Table) {
    for n in [4, 100] {
        table.pair(&format!("Broadcast to {n} by one thread, fixed and with parties"), move || {
            per_round(broadcasts(n).map(broadcast_round))
        });
        table.pair(
            &format!("Lossy broadcast to {n} by one thread, fixed and with parties"),
            move || per_round(lossy_broadcasts(n).map(broadcast_round)),
        );
        table.pair(
            &format!("Lossy broadcast to {n} who have stalled, fixed and with parties"),
            move || per_round(lossy_broadcasts(n).map(stalled_round)),
        );
        table.pair(&format!("Pool of {n} by one thread, fixed and with parties"), move || {
            per_round(pools(n).map(pool_round))
        });
    }
    table.pair("Broadcast to 3 threads, fixed and with parties", || {
        in_turns(|at| threads(broadcasts(3), at))
    });
    table
        .pair("Pool of 2 threads, fixed and with parties", || in_turns(|at| threads(pools(2), at)));
}

fn broadcasts(n: usize) -> [Ports; 2] {
    let (Broadcast { item, outs }, Topic { publish, subscribers }) =
        (Broadcast::new(n, 256), Topic::new(256));
    with_as_many_parties((item, outs), (publish, subscribers), |it| it.hear)
}

fn lossy_broadcasts(n: usize) -> [Ports; 2] {
    let (LossyBroadcast { item, outs }, LossyTopic { publish, subscribers }) =
        (LossyBroadcast::new(n, 256), LossyTopic::new(256));
    with_as_many_parties((item, outs), (publish, subscribers), |it| it.hear)
}

/// A broadcast of a fixed size, and a topic with a subscriber for each of its readers.
fn with_as_many_parties<P: 'static>(
    (item, outs): (Sender<usize>, Vec<Receiver<usize>>),
    (publish, subscribers): (Sender<usize>, Joiner<P>),
    hear: fn(P) -> Receiver<usize>,
) -> [Ports; 2] {
    let heard = outs.iter().map(|_| hear(subscribers.join().unwrap())).collect();
    [
        Ports(item, outs, Vec::new(), None, Box::new(())),
        Ports(publish, heard, Vec::new(), None, Box::new(subscribers)),
    ]
}

fn pools(n: usize) -> [Ports; 2] {
    let WorkerPool { item, jobs, results, out } = WorkerPool::new(n);
    let (fixed, OpenPool { item, out, workers }) =
        (Ports(item, jobs, results, Some(out), Box::new(())), OpenPool::new(n));
    let (jobs, results) =
        (0..n).map(|_| workers.join().unwrap()).map(|it| (it.job, it.result)).unzip();
    [fixed, Ports(item, jobs, results, Some(out), Box::new(workers))]
}

fn broadcast_round(ports: Ports) -> Round {
    Box::new(move |n| {
        let Ports(item, outs, .., _joiner) = &ports;
        item.send(n).unwrap();
        assert!(outs.iter().all(|out| out.recv() == Ok(n)));
    })
}

fn stalled_round(ports: Ports) -> Round {
    Box::new(move |n| {
        let Ports(item, _outs, .., _joiner) = &ports;
        item.send(n).unwrap();
    })
}

fn pool_round(ports: Ports) -> Round {
    Box::new(move |n| {
        let (Ports(item, jobs, results, out, _joiner), worker) = (&ports, n % ports.1.len());
        item.send(n).unwrap();
        results[worker].send(jobs[worker].recv().unwrap()).unwrap();
        assert!(out.iter().all(|out| out.recv() == Ok(n)));
    })
}

/// The time of an item, with a thread for each party.
fn threads(both: [Ports; 2], at: usize) -> f64 {
    let Ports(item, jobs, results, out, _joiner) = both.into_iter().nth(at).expect("there are two");
    let sum = |port: &Receiver<usize>| {
        assert_eq!(port.iter().take(ITEMS).sum::<usize>(), ITEMS * (ITEMS - 1) / 2)
    };
    let all = || {
        thread::scope(|scope| {
            scope.spawn(move || (0..ITEMS).try_for_each(|n| item.send(n)));
            let Some(out) = &out else {
                return jobs.iter().for_each(|it| _ = scope.spawn(|| sum(it)));
            };
            for (job, result) in zip(&jobs, &results) {
                scope.spawn(|| job.iter().try_for_each(|n| result.send(n)));
            }
            sum(out);
        });
    };
    seconds(all) / ITEMS as f64
}
