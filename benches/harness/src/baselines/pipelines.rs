//! Pipelines made by hand from channels.

use std::hint::black_box;
use std::mem;

use super::channels::several;
use super::libraries::{Crossbeam, Kanal};
use super::{CHANNELS, STANDARD_CHANNELS};
use crate::host::Job;
use crate::ports::{Duplex, Put, Take};
use crate::row::{Contender, Pipeline};
use crate::workloads::Order::PerProducer;
use crate::workloads::pipelines::{
    BATCH, CAPACITY, alone, batched, calls, heavy, is_wanted, light, ordered, pool, routed, stream,
    way,
};
use crate::workloads::{Load, fan_in, fan_out};

/// The peers that do the work of `pipeline`.
pub fn pipeline_peers(pipeline: Pipeline) -> Vec<Contender> {
    let mut peers = vec![
        Contender::new("crossbeam-channel", STANDARD_CHANNELS, move |load| {
            job(Crossbeam, pipeline, load)
        }),
        Contender::new("kanal", CHANNELS, move |load| job(Kanal, pipeline, load)),
    ];
    let selecting: fn(Load) -> Job = match pipeline {
        Pipeline::Merge => |load| fan_in(load, PerProducer, selected(2)),
        Pipeline::Pool => |load| pool(load, crew(Crossbeam, selected(2))),
        _ => return peers,
    };
    peers.push(Contender::new("crossbeam-channel, select!", STANDARD_CHANNELS, selecting));
    peers
}

/// A library of channels for any type of value, whose two ends can both be shared.
trait Mpmc: Copy + Send + 'static {
    fn channel<T: Send + 'static>(
        self,
        capacity: usize,
    ) -> (impl Fn(T) + Clone + Send + 'static, impl Fn() -> T + Clone + Send + 'static);
}

macro_rules! mpmc {
    ($kind:ty, $bounded:path) => {
        impl Mpmc for $kind {
            fn channel<T: Send + 'static>(
                self,
                capacity: usize,
            ) -> (impl Fn(T) + Clone + Send + 'static, impl Fn() -> T + Clone + Send + 'static)
            {
                let (tail, head) = $bounded(capacity);
                (move |value| tail.send(value).unwrap(), move || head.recv().unwrap())
            }
        }
    };
}

mpmc!(Crossbeam, crossbeam_channel::bounded);
mpmc!(Kanal, kanal::bounded);

/// Where one channel stands for two of the connector's queues, it has the places of both.
fn job(kind: impl Mpmc, pipeline: Pipeline, load: Load) -> Job {
    let queue = |capacity| kind.channel::<u64>(capacity);
    match pipeline {
        Pipeline::FilterMap => {
            let (send, recv) = queue(CAPACITY);
            let tail = move |value| {
                if is_wanted(&value) {
                    send(light(value));
                }
            };
            stream(load, |value| is_wanted(&value).then(|| light(value)), (tail, recv))
        }
        Pipeline::MapBetweenQueues => {
            let (send, recv) = queue(2 * CAPACITY);
            stream(load, |value| Some(light(value)), (move |value| send(light(value)), recv))
        }
        Pipeline::HeavyMaps => {
            let (send, recv) = queue(CAPACITY);
            let ends = (move |value| send(heavy(value)), move || heavy(recv()));
            stream(load, |value| Some(light(light(value))), ends)
        }
        Pipeline::Route => {
            let [(even, evens), (odd, odds)] = [CAPACITY; 2].map(queue);
            let sends = [even, odd];
            routed(load, (move |value| sends[way(&value)](value), [evens, odds]))
        }
        Pipeline::Batch => {
            let (send, recv) = kind.channel(CAPACITY);
            let mut batch = Vec::with_capacity(BATCH);
            let tail = move |value| {
                batch.push(value);
                if batch.len() == BATCH {
                    send(mem::replace(&mut batch, Vec::with_capacity(BATCH)));
                }
            };
            batched(load, tail, recv)
        }
        Pipeline::Merge => {
            let (send, recv) = queue(2 * CAPACITY);
            fan_in(load, PerProducer, (vec![send; 2], recv))
        }
        Pipeline::Pool => {
            let (send, recv) = queue(CAPACITY);
            pool(load, crew(kind, (vec![send; 2], recv)))
        }
        Pipeline::OrderedMap => ordered(load, ordered_map(kind)),
        Pipeline::Broadcast => {
            let (sends, recvs): (Vec<_>, _) = [CAPACITY; 3].map(queue).into_iter().unzip();
            fan_out(load, (move |value| sends.iter().for_each(|send| send(value)), recvs))
        }
        Pipeline::RequestReply => request_reply(kind, load),
        Pipeline::Semaphore => {
            let (acquire, release) = kind.channel(CAPACITY);
            alone(load, move || {
                acquire(());
                release();
            })
        }
        Pipeline::Chunks => stream(load, Some, queue(CAPACITY)),
        Pipeline::NewAndDrop => {
            alone(load, move || drop(black_box((kind.channel::<u64>(1), kind.channel::<u64>(1)))))
        }
    }
}

/// A channel for each of `n` producers, and a consumer that takes from whichever has a value.
pub(super) fn selected(n: usize) -> (Vec<impl Put>, impl Take) {
    let (tails, heads) = several(Crossbeam, CAPACITY, n);
    (tails, crate::selecting!(crossbeam_channel, heads))
}

/// Workers that share one channel of jobs, and each send to one of `results`.
fn crew(
    kind: impl Mpmc,
    (results, head): (Vec<impl Put>, impl Take),
) -> (impl Put, Vec<impl Take + Put>, impl Take) {
    let (tail, jobs) = kind.channel::<u64>(CAPACITY);
    (tail, results.into_iter().map(|result| Duplex(result, jobs.clone())).collect(), head)
}

/// A worker whose answer carries the tag that came with its job.
#[derive(Clone)]
struct Tagged<R, S> {
    recv: R,
    send: S,
    tag: usize,
}

impl<R: Fn() -> (usize, u64) + Send + 'static, S: Send + 'static> Take for Tagged<R, S> {
    async fn take(&mut self) -> u64 {
        let value;
        (self.tag, value) = (self.recv)();
        value
    }
}

impl<R: Send + 'static, S: Fn((usize, u64)) + Send + 'static> Put for Tagged<R, S> {
    async fn put(&mut self, value: u64) {
        (self.send)((self.tag, value));
    }
}

/// Items are numbered, and the consumer puts early results aside. A channel of tokens bounds the
/// items under way, so no two of them have the same place there.
fn ordered_map(kind: impl Mpmc) -> (impl Put, Vec<impl Take + Put>, impl Take) {
    let (enter, leave) = kind.channel(CAPACITY);
    let (submit, jobs) = kind.channel(CAPACITY);
    let (finish, results) = kind.channel::<(usize, u64)>(CAPACITY);
    let mut number = 0;
    let tail = move |value: u64| {
        enter(());
        submit((number, value));
        number += 1;
    };
    let (mut early, mut next) = ([None; CAPACITY], 0);
    let head = move || loop {
        if let Some(result) = early[next].take() {
            next = (next + 1) % CAPACITY;
            leave();
            break result;
        }
        let (number, result) = results();
        early[number % CAPACITY] = Some(result);
    };
    (tail, vec![Tagged { recv: jobs, send: finish, tag: 0 }; 2], head)
}

/// Requests share a channel and name their client, which keeps its channel for replies.
fn request_reply(kind: impl Mpmc, load: Load) -> Job {
    let (ask, requests) = kind.channel(CAPACITY);
    let (answers, replies): (Vec<_>, Vec<_>) = (0..2).map(|_| kind.channel::<u64>(1)).unzip();
    let client = |(me, reply)| {
        let ask = ask.clone();
        Duplex(move |value: u64| ask((me, value)), reply)
    };
    let send = move |(client, value): (usize, u64)| answers[client](value);
    let server = Tagged { recv: requests, send, tag: 0 };
    calls(load, replies.into_iter().enumerate().map(client).collect(), server)
}
