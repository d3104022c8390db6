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
    /// A future of the handle for tasks, which is polled whenever it is woken.
    Awaited,
    /// The same, but it is dropped when it is woken, or after this time.
    Dropped(Duration),
    Close,
}

/// Ports go by number, the inputs first. Only a send uses its value.
#[derive(Clone, Copy, Debug)]
pub struct Action {
    pub port: usize,
    pub manner: Manner,
    pub value: u32,
    /// The port and value of a second arm, which makes it a selection.
    pub rival: Option<(usize, u32)>,
}

impl Action {
    pub fn new(port: usize, manner: Manner) -> Action {
        Action { port, manner, value: 0, rival: None }
    }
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
        // The fast paths are for connectors at which nobody selects or awaits.
        let is_mixed = rng.bool();
        // No two alike, so that the order of values shows.
        let mut values: Vec<u32> = (0..64).collect();
        rng.shuffle(&mut values);
        let mut action = |rng: &mut Rng, ports: Range<usize>, manner| Action {
            port: rng.usize(ports),
            manner,
            value: values.pop().unwrap(),
            rival: None,
        };
        let opening = (0..rng.u32(..4)).map(|_| action(&mut rng, 0..inputs, Manner::Try)).collect();
        // A producer and a consumer keep values moving, and the third thread looks at both ends.
        let mut threads = Vec::new();
        for ports in [0..inputs, inputs..all.end, all.clone()] {
            let calls = (0..CALLS).map(|_| {
                let manner = manner(&mut rng, is_mixed);
                let is_future = matches!(manner, Manner::Awaited | Manner::Dropped(_));
                let rival = (is_mixed && !is_future && rng.bool())
                    .then(|| action(&mut rng, all.clone(), manner));
                Action {
                    rival: rival.map(|it| (it.port, it.value)),
                    ..action(&mut rng, ports.clone(), manner)
                }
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
fn manner(rng: &mut Rng, with_futures: bool) -> Manner {
    let moment = Duration::from_micros(rng.u64(..3) * 50);
    match rng.u32(..10) {
        0 | 1 if with_futures => Manner::Awaited,
        2 | 3 if with_futures => Manner::Dropped(moment),
        0..7 => Manner::Try,
        7 => Manner::Timed(moment),
        _ => Manner::Blocking,
    }
}
