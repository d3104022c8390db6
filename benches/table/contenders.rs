//! Puts the connectors' ports into the workloads.

use std::iter::zip;

use reo_harness::ports::{Duplex, Exclude, Meet, Put, Reduce, Take};
use reo_harness::workloads::Order::{InTurn, PerProducer};
use reo_harness::workloads::pipelines::{CAPACITY, pool};
use reo_harness::workloads::{Load, barrier, cg, echo, fan_in, fan_out, lock, wavefront};
use reo_harness::{Contender, Host, Job, Protocol, Role, selecting};
use reo_rt::connectors::Broadcast;
use reo_rt::{AsyncReceiver, AsyncSender, Receiver, Sender};

use crate::connectors::{self, FanIn, Links, Team};
use crate::pipelines::Pool;

/// A handle as a port of a workload.
struct Port<P>(P);

impl Put for Port<Sender<u64>> {
    async fn put(&mut self, value: u64) {
        self.0.send(value).unwrap();
    }
}

impl Take for Port<Receiver<u64>> {
    async fn take(&mut self) -> u64 {
        self.0.recv().unwrap()
    }
}

impl Meet for Port<Sender<()>> {
    async fn meet(&mut self) {
        self.0.send(()).unwrap();
    }
}

impl Put for Port<AsyncSender<u64>> {
    async fn put(&mut self, value: u64) {
        self.0.send(value).await.unwrap();
    }
}

impl Take for Port<AsyncReceiver<u64>> {
    async fn take(&mut self) -> u64 {
        self.0.recv().await.unwrap()
    }
}

impl Meet for Port<AsyncSender<()>> {
    async fn meet(&mut self) {
        self.0.send(()).await.unwrap();
    }
}

/// The ports to acquire and to release.
impl<M: Meet> Exclude for Port<[M; 2]> {
    async fn exclusively(&mut self, section: impl FnOnce() + Send) {
        self.0[0].meet().await;
        section();
        self.0[1].meet().await;
    }
}

/// One worker's ports of a [`Team`].
struct Member {
    arrive: Sender<()>,
    part: Sender<f64>,
    sum: Receiver<f64>,
}

impl Meet for Member {
    async fn meet(&mut self) {
        self.arrive.send(()).unwrap();
    }
}

impl Reduce for Member {
    async fn sum(&mut self, part: f64) -> f64 {
        self.part.send(part).unwrap();
        self.sum.recv().unwrap()
    }
}

fn team(n: usize) -> Vec<Member> {
    let Team { arrive, parts, sums } = Team::new(n);
    zip(arrive, zip(parts, sums))
        .map(|(arrive, (part, sum))| Member { arrive, part, sum })
        .collect()
}

fn links(n: usize) -> (Vec<impl Put>, Vec<impl Take>) {
    let Links { tails, heads } = Links::new(n - 1, wavefront::DEPTH);
    (tails.into_iter().map(Port).collect(), heads.into_iter().map(Port).collect())
}

/// `tail`, `head` and `signal` give the kind of handle that the row's parties use.
fn build<P: Put, T: Take, M: Meet>(
    (protocol, n, load): (Protocol, usize, Load),
    tail: fn(Sender<u64>) -> P,
    head: fn(Receiver<u64>) -> T,
    signal: fn(Sender<()>) -> M,
) -> Job {
    let merging = |order, (tails, out): FanIn| {
        fan_in(load, order, (tails.into_iter().map(tail).collect(), head(out)))
    };
    let queue = |capacity| {
        let (tail, head) = connectors::queue(capacity);
        merging(PerProducer, (vec![tail; n], head))
    };
    match protocol {
        Protocol::Rendezvous => queue(0),
        Protocol::Queue(capacity) => queue(capacity),
        Protocol::Echo(capacity) => {
            let (a, b) = connectors::queue(capacity);
            echo(load, (tail(a), head(b)))
        }
        Protocol::Pool => {
            let Pool { item, results, jobs, out } = Pool::new(n);
            let crew = zip(results, jobs).map(|(result, job)| Duplex(tail(result), head(job)));
            pool(load, (tail(item), crew.collect(), head(out)))
        }
        Protocol::Broadcast => {
            let Broadcast { item, outs } = Broadcast::new(n, CAPACITY);
            fan_out(load, (tail(item), outs.into_iter().map(head).collect()))
        }
        Protocol::Select => {
            let (tails, heads): (Vec<_>, Vec<_>) =
                (0..n).map(|_| connectors::queue(CAPACITY)).unzip();
            let tails = tails.into_iter().map(tail).collect();
            fan_in(load, PerProducer, (tails, selecting!(reo_rt, heads)))
        }
        Protocol::Barrier => {
            barrier(load, connectors::barrier(n).into_iter().map(signal).collect())
        }
        Protocol::Alternator => merging(InTurn, connectors::alternator(n)),
        Protocol::Lock => {
            let party = |(acquire, release)| Port([acquire, release].map(signal));
            lock(load, connectors::lock(n).into_iter().map(party).collect())
        }
        Protocol::Cg => cg::job(|| team(n)),
        Protocol::Wavefront => wavefront::job(|| links(n)),
    }
}

fn for_task<T>(port: Sender<T>) -> Port<AsyncSender<T>> {
    Port(port.into_async())
}

pub fn reo(protocol: Protocol, n: usize, host: Host) -> Contender {
    Contender::new("reo", Role::Subject, move |load| match host {
        Host::Tokio => build((protocol, n, load), for_task, |it| Port(it.into_async()), for_task),
        _ => build((protocol, n, load), Port, Port, Port),
    })
}
