//! The baselines pass the workloads' checks, wrong protocols fail them, and ratios point the right way.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::baselines::{peers, pipeline_peers};
use crate::measure::{Score, quantile};
use crate::ports::{Exclude, Meet, Put, Reduce, Take};
use crate::report::{Outcome, chart, table};
use crate::workloads::{self, Load, Order, pipelines};
use crate::{Host, Job, Peers, Pipeline, Protocol, Role, Row, Target};

fn load() -> Load {
    Load { rounds: 2 * Load::FIRST }
}

fn passes(host: Host, job: Job) -> bool {
    let (done, finished) = mpsc::channel();
    thread::spawn(move || done.send(host.run(job)));
    match finished.recv_timeout(Duration::from_secs(60)) {
        Err(mpsc::RecvTimeoutError::Timeout) => panic!("the job hangs"),
        result => result.is_ok(),
    }
}

#[test]
fn every_baseline_passes_its_check() {
    use Protocol::*;
    let channels = [Rendezvous, Queue(1), Echo(1)].map(|protocol| (protocol, 1));
    let protocols = [Queue(4), Broadcast, Barrier, Alternator, Lock];
    let cases = protocols.into_iter().flat_map(|protocol| [(protocol, 2), (protocol, 3)]);
    let on_both = |(protocol, n)| [Host::Threads, Host::Tokio].map(|host| (protocol, n, host));
    let on_one = [(Pool, 2, Host::Tokio), (Select, 2, Host::Threads), (Select, 8, Host::Threads)];
    for (protocol, n, host) in cases.chain(channels).flat_map(on_both).chain(on_one) {
        let peers = peers(protocol, n, host);
        assert!(peers.iter().any(|peer| Peers::Standard.include(peer.role)));
        for peer in peers {
            assert!(passes(host, (peer.job)(load())), "{} as {protocol:?}", peer.name);
        }
    }
}

#[test]
fn every_pipeline_by_hand_passes_its_check() {
    use Pipeline::*;
    let streams = [FilterMap, MapBetweenQueues, HeavyMaps, Route, Batch, Merge, Broadcast, Chunks];
    let others = [Pool, OrderedMap, RequestReply, Semaphore, NewAndDrop];
    // Enough to go round every queue.
    let load = Load { rounds: 4 * pipelines::CAPACITY as u64 };
    for pipeline in streams.into_iter().chain(others) {
        for peer in pipeline_peers(pipeline) {
            assert!(passes(Host::Threads, (peer.job)(load)), "{} as {pipeline:?}", peer.name);
        }
    }
}

#[test]
fn whole_programs_give_the_known_results() {
    for protocol in [Protocol::Cg, Protocol::Wavefront] {
        let peer = &peers(protocol, 3, Host::Threads)[0];
        assert!(passes(Host::Threads, (peer.job)(load())), "{protocol:?}");
    }
}

/// A port that does not synchronise at all.
#[derive(Clone)]
struct Broken;

impl Put for Broken {
    async fn put(&mut self, _: u64) {}
}

impl Take for Broken {
    async fn take(&mut self) -> u64 {
        0
    }
}

impl Meet for Broken {
    async fn meet(&mut self) {}
}

impl Reduce for Broken {
    async fn sum(&mut self, part: f64) -> f64 {
        part
    }
}

impl Exclude for Broken {
    async fn exclusively(&mut self, _: impl FnOnce() + Send) {}
}

#[test]
fn every_check_catches_a_broken_protocol() {
    let two = || vec![Broken; 2];
    let jobs = [
        workloads::fan_in(load(), Order::InTurn, (two(), Broken)),
        workloads::fan_in(load(), Order::PerProducer, (two(), Broken)),
        workloads::fan_out(load(), (Broken, two())),
        workloads::echo(load(), (Broken, Broken)),
        pipelines::stream(load(), Some, (Broken, Broken)),
        pipelines::routed(load(), (Broken, [Broken, Broken])),
        pipelines::batched(load(), Broken, Vec::new),
        pipelines::chunked(load(), Vec::clear, |values| values.push(0)),
        pipelines::pool(load(), (Broken, Vec::<Broken>::new(), Broken)),
        pipelines::ordered(load(), (Broken, Vec::<Broken>::new(), Broken)),
        pipelines::calls(load(), two(), Broken),
        workloads::lock(load(), two()),
        workloads::cg::job(two),
        workloads::wavefront::job(|| (two(), two())),
    ];
    for (index, job) in jobs.into_iter().enumerate() {
        assert!(!passes(Host::Threads, job), "job {index}");
    }
    // More tasks than workers, and none suspends, so they cannot keep in step by luck.
    assert!(!passes(Host::Tokio, workloads::barrier(load(), vec![Broken; 8])));
}

#[test]
fn quantiles_interpolate() {
    assert_eq!([0.0, 0.5, 1.0].map(|rank| quantile(&[8.0, 1.0, 2.0, 4.0], rank)), [1.0, 3.0, 8.0]);
}

#[test]
fn a_target_is_judged_against_the_peer_that_it_names() {
    let report = |against| {
        let score = |name: &str, role, wall: f64| {
            let name = name.to_owned();
            Score { name, role, samples: 1, wall, wall_quartiles: (wall, wall), cpu: 2.0 * wall }
        };
        let scores = vec![
            score("reo", Role::Subject, 200.0),
            score("slow", Role::Peer { is_standard: true, is_channels: true }, 3000.0),
            score("middling", Role::Peer { is_standard: false, is_channels: true }, 300.0),
            score("fast", Role::Peer { is_standard: false, is_channels: false }, 100.0),
            score("floor", Role::Floor, 50.0),
        ];
        let (name, host) = ("a <& b".to_owned(), Host::Threads);
        let target = Target { ratio: 1.0, against };
        let row = Row { group: "g", name, host, target, contenders: Vec::new() };
        let outcome = Outcome { row: &row, scores };
        (table::line(&outcome), chart::svg(&[outcome]))
    };
    let (line, svg) = report(Peers::All);
    assert_eq!(
        line,
        "| g: a <& b | 1.00× | **no** | 0.50× | fast | 200 ns / 400 ns | 100 ns / 200 ns | 15.00× |  | 4.0 |"
    );
    assert!(svg.contains(">a &lt;&amp; b<") && svg.contains(">0.50×<"));
    let (line, svg) = report(Peers::Standard);
    assert!(line.contains("| yes |") && svg.contains(">15.00×<"));
    let (line, svg) = report(Peers::Channels);
    assert!(line.contains("| 1.00× channels | yes | 1.50× | middling |"));
    assert!(line.contains("| 0.50× fast |") && svg.contains(">1.50×<"));
}
