//! What the parties do, written once for all contenders. Every workload checks its result.

pub mod cg;
pub mod pipelines;
pub mod wavefront;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::time::Instant;

use crossbeam_utils::CachePadded;

use crate::host::{Extent, Job};
use crate::ports::{Exclude, Meet, Put, Take};

/// How much a workload should do.
#[derive(Clone, Copy)]
pub struct Load {
    /// How often each party repeats its part.
    pub(crate) rounds: u64,
}

impl Load {
    /// The fewest rounds.
    pub(crate) const FIRST: u64 = 16;

    fn job(self, operations_per_round: usize) -> Job {
        Job::new(Extent::Rounds { rounds: self.rounds, operations: operations_per_round as u64 })
    }
}

/// The order in which a consumer must see its producers' values.
#[derive(Clone, Copy)]
pub enum Order {
    /// One from each, round and round.
    InTurn,
    /// Each producer's own in sequence.
    PerProducer,
}

/// A value holds its producer in the low bits, and its round above them.
const PRODUCER_BITS: u32 = 8;

#[inline]
fn item(producer: usize, round: u64) -> u64 {
    round << PRODUCER_BITS | producer as u64
}

fn produce(job: &mut Job, load: Load, producer: usize, mut port: impl Put) {
    job.party(async move {
        for round in 0..load.rounds {
            port.put(item(producer, round)).await;
        }
        port
    });
}

/// Many producers and one consumer. An operation is one value received.
pub fn fan_in(load: Load, order: Order, (tails, mut head): (Vec<impl Put>, impl Take)) -> Job {
    let n = tails.len();
    let mut job = load.job(n);
    job.party(async move {
        let mut next = [0; 1 << PRODUCER_BITS];
        for _ in 0..load.rounds {
            for turn in 0..n {
                let value = head.take().await;
                let producer = match order {
                    Order::InTurn => turn,
                    Order::PerProducer => value as usize % next.len(),
                };
                assert_eq!(value, item(producer, next[producer]), "a value is out of order");
                next[producer] += 1;
            }
        }
        assert!(next[..n].iter().all(|&count| count == load.rounds), "a value is missing");
        head
    });
    for (producer, tail) in tails.into_iter().enumerate() {
        produce(&mut job, load, producer, tail);
    }
    job
}

/// One producer, and consumers that each get every value. An operation is one value sent.
pub fn fan_out(load: Load, (tail, heads): (impl Put, Vec<impl Take>)) -> Job {
    let mut job = load.job(1);
    produce(&mut job, load, 0, tail);
    for mut head in heads {
        job.party(async move {
            for round in 0..load.rounds {
                assert_eq!(head.take().await, item(0, round), "a value is out of order");
            }
            head
        });
    }
    job
}

/// One party sends a value, then receives it. An operation is both.
pub fn echo(load: Load, (mut tail, mut head): (impl Put, impl Take)) -> Job {
    let mut job = load.job(1);
    job.party(async move {
        for round in 0..load.rounds {
            tail.put(round).await;
            assert_eq!(head.take().await, round, "a value is out of order");
        }
        (tail, head)
    });
    job
}

/// Parties meet again and again. An operation is one meeting.
pub fn barrier(load: Load, ports: Vec<impl Meet>) -> Job {
    /// The check moves cache lines of its own, which in every round would hide the barrier's.
    const CHECK_EVERY: u64 = 16;
    let reached: Arc<[_]> = ports.iter().map(|_| CachePadded::new(AtomicU64::new(0))).collect();
    let mut job = load.job(1);
    for (me, mut port) in ports.into_iter().enumerate() {
        let reached = reached.clone();
        job.party(async move {
            for round in 1..=load.rounds {
                let is_checked = round % CHECK_EVERY == 0;
                if is_checked {
                    reached[me].store(round, Relaxed);
                }
                port.meet().await;
                if is_checked {
                    let neighbour = reached[(me + 1) % reached.len()].load(Relaxed);
                    assert!(neighbour >= round, "a party left the barrier early");
                }
            }
            port
        });
    }
    job
}

/// Parties add to a counter that only the lock protects. An operation is one acquire and release.
pub fn lock(load: Load, ports: Vec<impl Exclude>) -> Job {
    /// A fair lock can turn a thousand times slower at any moment, when its waiters start to sleep.
    const MOST_OPERATIONS: u64 = 50_000;
    let n = ports.len() as u64;
    let load = Load { rounds: load.rounds.min(MOST_OPERATIONS / n) };
    let counters = Arc::new([(); 3].map(|()| CachePadded::new(AtomicU64::new(0))));
    let mut job = load.job(ports.len());
    for mut port in ports {
        let counters = counters.clone();
        job.party(async move {
            let [started, count, finished] = &*counters;
            // The first holder lets a queue form. Otherwise luck decides whether threads that share
            // a core contend at all, or each finishes within its own time slice.
            started.fetch_add(1, Relaxed);
            let all_started = || started.load(Relaxed) == n;
            port.exclusively(|| {
                (0..1000).take_while(|_| !all_started()).for_each(|_| std::thread::yield_now());
            })
            .await;
            for _ in 0..load.rounds {
                port.exclusively(|| count.store(count.load(Relaxed) + 1, Relaxed)).await;
            }
            if finished.fetch_add(1, AcqRel) + 1 == n {
                assert_eq!(count.load(Relaxed), n * load.rounds, "an update was lost");
            }
            port
        });
    }
    job
}

/// Two threads pass one cache line to and fro. An operation is one round trip.
pub(crate) fn round_trip(load: Load) -> Job {
    let line = Arc::new(CachePadded::new(AtomicU64::new(0)));
    let mut job = load.job(1);
    for me in 0..2 {
        let line = line.clone();
        job.party(async move {
            for turn in (me..2 * load.rounds).step_by(2) {
                // No pause instruction, which takes a good part of a round trip.
                while !(0..10_000).any(|_| line.load(Relaxed) == turn) {
                    std::thread::yield_now();
                }
                line.store(turn + 1, Relaxed);
            }
        });
    }
    job
}

/// The part of `0..total` that falls to one of `n` workers.
fn share(total: usize, worker: usize, n: usize) -> std::ops::Range<usize> {
    total * worker / n..total * (worker + 1) / n
}

/// Starts the job of a whole program, with the time to build its ports on the clock.
fn program<P>(build: impl FnOnce() -> P) -> (Job, P) {
    let start = Instant::now();
    let ports = build();
    (Job::new(Extent::Program { setup: start.elapsed() }), ports)
}
