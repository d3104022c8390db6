//! The connectors under stress: stock ones at sizes chosen at run time, some of them composed at a
//! known size, and plain channels.

use std::iter::zip;
use std::thread;

use fastrand::Rng;
use reo_rt::connectors::*;
use reo_rt::{Receiver, Sender};

use super::ledger::{Fate, Item};
use crate::support::connectors::composed::{Plain, Scheduled, Wire};

mod composed {
    reo_rt::reo! {
        use reo_rt::connectors::Alternator;
        use reo_rt::connectors::Broadcast;
        use reo_rt::connectors::EarlyAsyncMerger;
        use reo_rt::connectors::LateAsyncRouter;

        pub connector Alternator2<T> = Alternator<T>(2);
        pub connector Broadcast2<T> = Broadcast<T>(2, 3);
        pub connector Merger3<T> = EarlyAsyncMerger<T>(3);
        pub connector Router3<T> = LateAsyncRouter<T>(3);
    }
}
use composed::*;

/// Which outputs a value that was sent goes to, while all of them are open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Delivery {
    One,
    /// There is only one, at which values may overtake each other.
    Unordered,
    All,
    /// Each output may miss it.
    Any,
}

/// Which ports have no step that needs another operation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Buffered {
    Neither,
    Inputs,
    Both,
}

pub struct Subject {
    pub name: &'static str,
    pub inputs: Vec<Sender<Item>>,
    pub outputs: Vec<Receiver<Item>>,
    pub delivery: Delivery,
    pub buffered: Buffered,
    pub guests: Vec<Guest>,
}

/// Waits for somebody who serves or visits the connector, and checks what it saw against the fates of all values.
pub type Guest = Box<dyn FnOnce(&[Vec<Fate>])>;

/// A field of a connector, whether it is one port or many.
trait Ports<P> {
    fn all(self) -> Vec<P>;
}

impl<P> Ports<P> for P {
    fn all(self) -> Vec<P> {
        vec![self]
    }
}

impl<P> Ports<P> for Vec<P> {
    fn all(self) -> Vec<P> {
        self
    }
}

impl<P, const N: usize> Ports<P> for [P; N] {
    fn all(self) -> Vec<P> {
        self.into()
    }
}

macro_rules! subject {
    ($name:ident($($arg:expr),*): $inputs:ident -> $outputs:ident, $delivery:ident, $buffered:ident) => {{
        let connector = $name::<Item>::new($($arg),*);
        Subject {
            name: stringify!($name),
            inputs: connector.$inputs.all(),
            outputs: connector.$outputs.all(),
            delivery: Delivery::$delivery,
            buffered: Buffered::$buffered,
            guests: Vec::new(),
        }
    }};
}

pub fn pick(rng: &mut Rng) -> Subject {
    let (n, places) = (rng.usize(1..=3), [1, 2, 3, 16][rng.usize(..4)]);
    match rng.u8(..21) {
        0 => subject!(Wire(): a -> b, One, Neither),
        1 => subject!(Scheduled(places): a -> b, One, Both),
        2 => subject!(Alternator(n): tails -> head, One, Neither),
        3 => subject!(Alternator2(): tails -> head, One, Neither),
        4 => subject!(EarlyAsyncMerger(n): tails -> head, One, Both),
        5 => subject!(Merger3(): tails -> head, One, Both),
        6 => subject!(EarlyAsyncBarrierMerger(n): tails -> head, One, Both),
        7 => subject!(LateAsyncMerger(n): tails -> head, One, Both),
        8 => subject!(LateAsyncRouter(n): tail -> heads, One, Both),
        9 => subject!(Router3(): tail -> heads, One, Both),
        10 => subject!(EarlyAsyncOutSequencer(n): tail -> heads, One, Both),
        11 => subject!(InTurn(n): tails -> heads, One, Both),
        12 => subject!(EarlyAsyncReplicator(n): tail -> heads, All, Inputs),
        13 => subject!(LateAsyncReplicator(n): tail -> heads, All, Both),
        14 => subject!(Broadcast(n, places): item -> outs, All, Both),
        15 => subject!(Broadcast2(): item -> outs, All, Both),
        16 => subject!(LossyBroadcast(n, places): item -> outs, Any, Both),
        17 => ordered_map(n, places),
        _ => subject!(Plain(places): a -> b, One, Both),
    }
}

fn ordered_map(n: usize, window: usize) -> Subject {
    let OrderedMap { item, results, jobs, out } = OrderedMap::new(n, window);
    let work = |(jobs, results): (Receiver<Item>, Sender<Item>)| -> Guest {
        let worker = thread::spawn(move || drop(jobs.iter().try_for_each(|job| results.send(job))));
        Box::new(|_| worker.join().unwrap())
    };
    Subject {
        name: "OrderedMap",
        inputs: vec![item],
        outputs: vec![out],
        delivery: Delivery::One,
        buffered: Buffered::Both,
        guests: zip(jobs, results).map(work).collect(),
    }
}
