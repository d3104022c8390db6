//! Seeded calls for each thread of a race.

use std::time::Duration;

use fastrand::Rng;

use crate::model::Net;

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
    /// A `join` for this place.
    Join(usize),
    /// A joiner's `len()`.
    Count,
}

/// Ports go by number, as in the model. Only a send uses its value. An action at the port of a party
/// that has not joined yet is left out.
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
    /// How many parties come and go unseen through each joiner first, to use up the vacant seats.
    pub visitors: usize,
    /// Comes before the race, so that queues start at all levels.
    pub opening: Vec<Action>,
    /// For each thread, the seed of its delays and its calls.
    pub threads: Vec<(u64, Vec<Action>)>,
    /// Every port, in the order in which to close them while all threads are blocked.
    pub releases: Vec<usize>,
}

impl Plan {
    pub fn new(net: &Net, seed: u64) -> Plan {
        let mut rng = Rng::with_seed(seed);
        let places: Vec<_> = (0..net.places.len()).filter(|&it| !net.places[it].is_spare).collect();
        let ports_of = |&place: &usize| net.places[place].ports.clone();
        let all: Vec<_> =
            net.fixed_ports().into_iter().chain(places.iter().flat_map(ports_of)).collect();
        let (inputs, mut outputs): (Vec<_>, Vec<_>) =
            all.iter().partition(|&&port| net.is_input(port));
        if outputs.is_empty() {
            outputs.clone_from(&inputs);
        }
        // The fast paths are for connectors at which nobody selects or awaits. At a rendezvous the model
        // could not tell what became of a future that is dropped.
        let is_mixed = rng.bool() && !net.has_rendezvous();
        // No two alike, so that the order of values shows.
        let mut values: Vec<u32> = (0..64).collect();
        rng.shuffle(&mut values);
        let mut action = |rng: &mut Rng, ports: &[usize], manner| Action {
            port: ports[rng.usize(..ports.len())],
            manner,
            value: values.pop().unwrap(),
            rival: None,
        };
        let join = |&place: &usize| Action::new(net.places[place].joiner, Manner::Join(place));
        let (early, late): (Vec<usize>, Vec<_>) = places.iter().partition(|_| rng.bool());
        let mut opening: Vec<_> = early.iter().map(join).collect();
        opening.extend((0..rng.u32(..4)).map(|_| action(&mut rng, &inputs, Manner::Try)));
        // A producer and a consumer keep values moving, and the third thread looks at both ends.
        let mut threads = Vec::new();
        for ports in [&inputs, &outputs, &all] {
            let calls = (0..CALLS).map(|_| {
                let manner = manner(&mut rng, is_mixed);
                let is_future = matches!(manner, Manner::Awaited | Manner::Dropped(_));
                let rival =
                    (is_mixed && !is_future && rng.bool()).then(|| action(&mut rng, &all, manner));
                Action {
                    rival: rival.map(|it| (it.port, it.value)),
                    ..action(&mut rng, ports, manner)
                }
            });
            let calls: Vec<_> = calls.collect();
            threads.push((rng.u64(..), calls));
        }
        rng.shuffle(&mut threads);
        let mut releases = [all, net.joiners()].concat();
        let mut events: Vec<_> = late.iter().map(join).collect();
        let closes = rng.usize(..4).saturating_sub(1) + places.len() / 2;
        events.extend((0..closes).map(|_| action(&mut rng, &releases, Manner::Close)));
        for event in events {
            // Joins come early, so that their ports are used.
            let times = if event.manner == Manner::Close { 1..=CALLS } else { 0..=CALLS / 2 };
            let thread = rng.usize(..threads.len());
            threads[thread].1.insert(rng.usize(times), event);
        }
        rng.shuffle(&mut releases);
        Plan { visitors: rng.usize(3..=6), opening, threads, releases }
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
