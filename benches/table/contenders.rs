//! Puts the connectors' ports into the workloads.

use std::iter::zip;

use reo_harness::ports::{Exclude, Meet, Put, Reduce, Take};
use reo_harness::workloads::Order::{InTurn, PerProducer};
use reo_harness::workloads::{Load, Order, barrier, cg, echo, fan_in, lock, wavefront};
use reo_harness::{Contender, Host, Job, Protocol, Role};
use reo_rt::{Receiver, Sender};

use crate::connectors::{self, FanIn, Links, Team};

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

fn links(n: usize) -> (Vec<impl Put>, Vec<impl Take>) {
    let Links { tails, heads } = Links::new(n - 1, wavefront::DEPTH);
    (each::<_, false>(tails), each::<_, false>(heads))
}

fn merging<const TASK: bool>(load: Load, order: Order, (tails, head): FanIn) -> Job {
    fan_in(load, order, (each::<_, TASK>(tails), Port::<_, TASK>(head)))
}

fn build<const TASK: bool>(protocol: Protocol, n: usize, load: Load) -> Job {
    let queue = |capacity| {
        let (tail, head) = connectors::queue(capacity);
        merging::<TASK>(load, PerProducer, (vec![tail; n], head))
    };
    match protocol {
        Protocol::Rendezvous => queue(0),
        Protocol::Queue(capacity) => queue(capacity),
        Protocol::Echo(capacity) => {
            let (tail, head) = connectors::queue(capacity);
            echo(load, (Port::<_, TASK>(tail), Port::<_, TASK>(head)))
        }
        Protocol::Barrier => barrier(load, each::<_, TASK>(connectors::barrier(n))),
        Protocol::Alternator => merging::<TASK>(load, InTurn, connectors::alternator(n)),
        Protocol::Lock => lock(load, each::<_, TASK>(connectors::lock(n))),
        Protocol::Cg => cg::job(|| team(n)),
        Protocol::Wavefront => wavefront::job(|| links(n)),
    }
}

pub fn reo(protocol: Protocol, n: usize, host: Host) -> Contender {
    let build = if host == Host::Tokio { build::<true> } else { build::<false> };
    Contender::new("reo", Role::Subject, move |load| build(protocol, n, load))
}
