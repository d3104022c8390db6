//! Puts the connectors' ports into the workloads.

use std::iter::zip;

use reo_harness::ports::{Exclude, Meet, Put, Reduce, Take};
use reo_harness::workloads::Order::{InTurn, PerProducer};
use reo_harness::workloads::{Load, Order, barrier, cg, echo, fan_in, fan_out, lock, wavefront};
use reo_harness::{Host, Job, Protocol};
use reo_rt::{Receiver, Sender};

use crate::connectors::{self, FanIn, HundredArrows, HundredArrowsToFifo1, Pipeline, Size, Team};

/// Makes a fresh job for each sample.
pub type Jobs = Box<dyn Fn(Load) -> Job>;

/// Ports that a task awaits, or else that a thread blocks on.
struct Port<P, const TASK: bool>(P);

fn each<P, const TASK: bool>(ports: Vec<P>) -> Vec<Port<P, TASK>> {
    ports.into_iter().map(Port).collect()
}

async fn send<T: Send + 'static, const TASK: bool>(port: &Sender<T>, value: T) {
    if TASK { port.send_async(value).await.unwrap() } else { port.send(value).unwrap() }
}

impl<const TASK: bool> Put for Port<Sender<u64>, TASK> {
    fn put(&mut self, value: u64) -> impl Future<Output = ()> + Send {
        send::<_, TASK>(&self.0, value)
    }
}

impl<const TASK: bool> Take for Port<Receiver<u64>, TASK> {
    async fn take(&mut self) -> u64 {
        if TASK { self.0.recv_async().await.unwrap() } else { self.0.recv().unwrap() }
    }
}

impl<const TASK: bool> Meet for Port<Sender<()>, TASK> {
    fn meet(&mut self) -> impl Future<Output = ()> + Send {
        send::<_, TASK>(&self.0, ())
    }
}

impl<const TASK: bool> Exclude for Port<(Sender<()>, Sender<()>), TASK> {
    async fn exclusively(&mut self, section: impl FnOnce() + Send) {
        let (acquire, release) = &self.0;
        send::<_, TASK>(acquire, ()).await;
        section();
        send::<_, TASK>(release, ()).await;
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

fn pipeline(n: usize) -> (Vec<impl Put>, Vec<impl Take>) {
    let Pipeline { tails, heads } = Pipeline::new(n - 1, wavefront::DEPTH);
    (each::<_, false>(tails), each::<_, false>(heads))
}

fn merging<const TASK: bool>(load: Load, order: Order, (tails, head): FanIn) -> Job {
    fan_in(load, order, (each::<_, TASK>(tails), Port::<_, TASK>(head)))
}

fn echoing<const TASK: bool>(
    load: Load,
    tails: Vec<Sender<u64>>,
    heads: Vec<Receiver<u64>>,
) -> Job {
    echo(load, (each::<_, TASK>(tails), each::<_, TASK>(heads)))
}

fn build<const TASK: bool>(protocol: Protocol, size: Size, load: Load) -> Job {
    let queue = |capacity| {
        let (tail, head) = connectors::queue(capacity);
        merging::<TASK>(load, PerProducer, (vec![tail; size.n()], head))
    };
    match protocol {
        Protocol::Rendezvous => queue(0),
        Protocol::Queue(capacity) => queue(capacity),
        Protocol::Echo(capacity) => {
            let (tail, head) = connectors::queue(capacity);
            echoing::<TASK>(load, vec![tail], vec![head])
        }
        Protocol::Barrier => barrier(load, each::<_, TASK>(connectors::barrier(size))),
        Protocol::Alternator => merging::<TASK>(load, InTurn, connectors::alternator(size)),
        Protocol::OrderedMerge => merging::<TASK>(load, InTurn, connectors::ordered_merge(size)),
        Protocol::Broadcast => {
            let (tail, heads) = connectors::broadcast(size);
            fan_out(load, (Port::<_, TASK>(tail), each::<_, TASK>(heads)))
        }
        Protocol::Lock => lock(load, each::<_, TASK>(connectors::lock(size))),
        Protocol::Cg(class) => cg::job(class, || team(size.n())),
        Protocol::Wavefront => wavefront::job(|| pipeline(size.n())),
    }
}

pub fn job(protocol: Protocol, size: Size, host: Host) -> Jobs {
    let build = if host == Host::Tokio { build::<true> } else { build::<false> };
    Box::new(move |load| build(protocol, size, load))
}

/// One thread plays every party, which the buffers of these two protocols allow.
pub fn on_one_thread(protocol: Protocol, size: Size) -> Jobs {
    Box::new(move |load| match protocol {
        Protocol::OrderedMerge => {
            let (tails, head) = connectors::ordered_merge(size);
            echoing::<false>(load, tails, vec![head])
        }
        Protocol::Broadcast => {
            let (tail, heads) = connectors::broadcast(size);
            echoing::<false>(load, vec![tail], heads)
        }
        _ => panic!("{protocol:?} needs several threads"),
    })
}

/// As [`job`], with a hundred arrows where that has one.
pub fn hundred_arrows(protocol: Protocol) -> Jobs {
    Box::new(move |load| match protocol {
        Protocol::Rendezvous => {
            let HundredArrows { a, b } = HundredArrows::new();
            merging::<false>(load, PerProducer, (vec![a], b))
        }
        Protocol::Echo(1) => {
            let HundredArrowsToFifo1 { a, b } = HundredArrowsToFifo1::new();
            echoing::<false>(load, vec![a], vec![b])
        }
        _ => panic!("{protocol:?} has no form with a hundred arrows"),
    })
}
