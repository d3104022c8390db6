//! Seeded calls for each thread of a race.

use std::ops::Range;
use std::time::Duration;

use fastrand::Rng;

/// The search for an order is exponential, and many short races find more than one long one.
const CALLS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Manner {
    Try,
    Timed(Duration),
    Blocking,
    Close,
}

/// Ports go by number, the inputs first. Only a send uses its value.
#[derive(Clone, Copy, Debug)]
pub struct Action {
    pub port: usize,
    pub manner: Manner,
    pub value: u32,
}

pub struct Plan {
    /// Comes before the race, so that queues start at all levels.
    pub opening: Vec<Action>,
    /// For each thread, the seed of its delays and its calls.
    pub threads: Vec<(u64, Vec<Action>)>,
    /// Every port, in the order in which to close them while all threads are blocked.
    pub releases: Vec<usize>,
}

impl Plan {
    pub fn new(inputs: usize, outputs: usize, seed: u64) -> Plan {
        let mut rng = Rng::with_seed(seed);
        let all = 0..inputs + outputs;
        // No two alike, so that the order of values shows.
        let mut values: Vec<u32> = (0..64).collect();
        rng.shuffle(&mut values);
        let mut action = |rng: &mut Rng, ports: Range<usize>, manner| Action {
            port: rng.usize(ports),
            manner,
            value: values.pop().unwrap(),
        };
        let opening = (0..rng.u32(..4)).map(|_| action(&mut rng, 0..inputs, Manner::Try)).collect();
        // A producer and a consumer keep values moving, and the third thread looks at both ends.
        let mut threads = Vec::new();
        for ports in [0..inputs, inputs..all.end, all.clone()] {
            let calls = (0..CALLS).map(|_| {
                let manner = manner(&mut rng);
                action(&mut rng, ports.clone(), manner)
            });
            let calls: Vec<_> = calls.collect();
            threads.push((rng.u64(..), calls));
        }
        rng.shuffle(&mut threads);
        for _ in 0..rng.u32(..4).saturating_sub(1) {
            let (close, thread) =
                (action(&mut rng, all.clone(), Manner::Close), rng.usize(..threads.len()));
            threads[thread].1.insert(rng.usize(1..=CALLS), close);
        }
        let mut releases: Vec<_> = all.collect();
        rng.shuffle(&mut releases);
        Plan { opening, threads, releases }
    }
}

/// Mostly `try_` operations: their refusals say the most.
fn manner(rng: &mut Rng) -> Manner {
    match rng.u32(..10) {
        0..7 => Manner::Try,
        7 => Manner::Timed(Duration::from_micros(rng.u64(..3) * 50)),
        _ => Manner::Blocking,
    }
}
