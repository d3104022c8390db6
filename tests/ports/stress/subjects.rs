//! The connectors under stress: stock ones at sizes chosen at run time, some of them composed at a
//! known size, and plain channels.

use std::iter::zip;
use std::thread::{self, JoinHandle};

use fastrand::Rng;
use reo_rt::connectors::*;
use reo_rt::{Receiver, Sender};

use super::ledger::Item;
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
    All,
    /// Each output may miss it.
    Any,
}

pub struct Subject {
    pub name: &'static str,
    pub inputs: Vec<Sender<Item>>,
    pub outputs: Vec<Receiver<Item>>,
    pub delivery: Delivery,
    pub workers: Vec<JoinHandle<()>>,
}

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
    ($name:ident($($arg:expr),*): $inputs:ident -> $outputs:ident, $delivery:ident) => {{
        let connector = $name::<Item>::new($($arg),*);
        Subject {
            name: stringify!($name),
            inputs: connector.$inputs.all(),
            outputs: connector.$outputs.all(),
            delivery: Delivery::$delivery,
            workers: Vec::new(),
        }
    }};
}

pub fn pick(rng: &mut Rng) -> Subject {
    let (n, places) = (rng.usize(1..=3), [1, 2, 3, 16][rng.usize(..4)]);
    match rng.u8(..21) {
        0 => subject!(Wire(): a -> b, One),
        1 => subject!(Scheduled(places): a -> b, One),
        2 => subject!(Alternator(n): tails -> head, One),
        3 => subject!(Alternator2(): tails -> head, One),
        4 => subject!(EarlyAsyncMerger(n): tails -> head, One),
        5 => subject!(Merger3(): tails -> head, One),
        6 => subject!(EarlyAsyncBarrierMerger(n): tails -> head, One),
        7 => subject!(LateAsyncMerger(n): tails -> head, One),
        8 => subject!(LateAsyncRouter(n): tail -> heads, One),
        9 => subject!(Router3(): tail -> heads, One),
        10 => subject!(EarlyAsyncOutSequencer(n): tail -> heads, One),
        11 => subject!(InTurn(n): tails -> heads, One),
        12 => subject!(EarlyAsyncReplicator(n): tail -> heads, All),
        13 => subject!(LateAsyncReplicator(n): tail -> heads, All),
        14 => subject!(Broadcast(n, places): item -> outs, All),
        15 => subject!(Broadcast2(): item -> outs, All),
        16 => subject!(LossyBroadcast(n, places): item -> outs, Any),
        17 => ordered_map(n, places),
        _ => subject!(Plain(places): a -> b, One),
    }
}

fn ordered_map(n: usize, window: usize) -> Subject {
    let OrderedMap { item, results, jobs, out } = OrderedMap::new(n, window);
    let work = |(jobs, results): (Receiver<Item>, Sender<Item>)| {
        thread::spawn(move || drop(jobs.iter().try_for_each(|job| results.send(job))))
    };
    Subject {
        name: "OrderedMap",
        inputs: vec![item],
        outputs: vec![out],
        delivery: Delivery::One,
        workers: zip(jobs, results).map(work).collect(),
    }
}
