//! The benchmark table: `cargo bench --bench table`. `docs/performance.md` explains it.
//!
//! This file lists the rows. The workloads, the peers and the stopwatch are in `benches/harness`.

mod connectors;
mod contenders;

use std::process::ExitCode;

use reo_harness::Protocol::{
    self, Alternator, Barrier, Broadcast, Cg, Echo, Lock, OrderedMerge, Queue, Rendezvous,
    Wavefront,
};
use reo_harness::workloads::cg::Class;
use reo_harness::{Contender, Host, Role, Row, Target, baselines};

use crate::connectors::Size;

const PROTOCOLS: [Protocol; 5] = [Barrier, Alternator, OrderedMerge, Broadcast, Lock];
const CHANNELS: [(Protocol, usize); 4] =
    [(Rendezvous, 1), (Queue(1), 1), (Queue(1024), 1), (Queue(1024), 4)];
const LEVEL_WITH_STANDARD: Target = Target::Standard(1.0);

fn main() -> ExitCode {
    let mut rows = Vec::new();
    rows.extend(everyday().map(on_threads));
    rows.extend(computing());
    rows.extend(everyday().map(|(protocol, n)| {
        against_peers("tokio", Host::Tokio, LEVEL_WITH_STANDARD, protocol, Size::Known(n))
    }));
    rows.extend(run_time_sizes());
    rows.extend(arrows());
    rows.extend(crowded());
    rows.extend(programs());
    reo_harness::main(rows)
}

fn name(protocol: Protocol, n: usize) -> String {
    let queue = |capacity| match capacity {
        1 => "fifo1".to_owned(),
        _ => format!("fifo({capacity})"),
    };
    let what = match protocol {
        Rendezvous => "a -> b".to_owned(),
        Queue(capacity) => queue(capacity),
        Echo(capacity) => format!("{}, send then receive", queue(capacity)),
        Barrier => "barrier".to_owned(),
        Alternator => "alternator".to_owned(),
        OrderedMerge => "ordered merge".to_owned(),
        Broadcast => "broadcast".to_owned(),
        Lock => "lock".to_owned(),
        Cg(class) => format!("CG class {class:?}"),
        Wavefront => "wavefront".to_owned(),
    };
    match protocol {
        _ if n == 1 => what,
        Rendezvous | Queue(_) => format!("{what}, {n} producers"),
        _ => format!("{what}, {n}"),
    }
}

fn against_peers(
    group: &'static str,
    host: Host,
    target: Target,
    protocol: Protocol,
    size: Size,
) -> Row {
    let mut contenders = baselines::peers(protocol, size.n(), host);
    contenders.push(Contender::new("reo", Role::Subject, contenders::job(protocol, size, host)));
    Row { group, name: name(protocol, size.n()), host, compute_us: 0, target, contenders }
}

/// The work that is measured both on threads and on tasks.
fn everyday() -> impl Iterator<Item = (Protocol, usize)> {
    let protocols = PROTOCOLS.into_iter().flat_map(|protocol| [2, 4, 8].map(|n| (protocol, n)));
    CHANNELS.into_iter().chain([(Echo(1), 1), (Echo(1024), 1)]).chain(protocols)
}

fn on_threads((protocol, n): (Protocol, usize)) -> Row {
    let target = Target::Fastest(match protocol {
        Rendezvous | Queue(1) => 1.5,
        Queue(_) | Echo(_) | Lock => 1.0,
        _ => 2.0,
    });
    let mut row = against_peers("threads", Host::Threads, target, protocol, Size::Known(n));
    if !matches!(protocol, Echo(_)) {
        row.contenders.push(baselines::floor());
    }
    row
}

fn computing() -> [Row; 3] {
    [(Rendezvous, 1), (Barrier, 4), (OrderedMerge, 4)].map(|(protocol, n)| Row {
        compute_us: 10,
        ..against_peers(
            "10 µs of work",
            Host::Threads,
            LEVEL_WITH_STANDARD,
            protocol,
            Size::Known(n),
        )
    })
}

/// A row in which reo is its own peer, and may be `slack` times slower than that.
fn against_itself(
    group: &'static str,
    name: String,
    slack: f64,
    jobs: [(&str, contenders::Jobs); 2],
) -> Row {
    let contenders = (jobs.into_iter().zip([Role::Subject, Role::Peer]))
        .map(|((name, job), role)| Contender::new(name, role, job))
        .collect();
    let target = Target::Fastest(1.0 / slack);
    Row { group, name, host: Host::Threads, compute_us: 0, target, contenders }
}

fn run_time_sizes() -> impl Iterator<Item = Row> {
    const N: usize = 4;
    const GROUP: &str = "run-time size";
    let sizes = [("reo", Size::AtRunTime(N)), ("reo, known size", Size::Known(N))];
    let threads = PROTOCOLS.map(|protocol| {
        let jobs = sizes.map(|(name, size)| (name, contenders::job(protocol, size, Host::Threads)));
        against_itself(GROUP, name(protocol, N), 1.25, jobs)
    });
    let alone = [OrderedMerge, Broadcast].map(|protocol| {
        let jobs = sizes.map(|(name, size)| (name, contenders::on_one_thread(protocol, size)));
        against_itself(GROUP, format!("{}, one thread", name(protocol, N)), 3.0, jobs)
    });
    threads.into_iter().chain(alone)
}

fn arrows() -> [Row; 2] {
    [Rendezvous, Echo(1)].map(|protocol| {
        let one = contenders::job(protocol, Size::Known(1), Host::Threads);
        let jobs = [("reo", contenders::hundred_arrows(protocol)), ("reo, one arrow", one)];
        against_itself("100 arrows", name(protocol, 1), 1.05, jobs)
    })
}

fn crowded() -> impl Iterator<Item = Row> {
    let one_core = CHANNELS.into_iter().chain(PROTOCOLS.map(|protocol| (protocol, 4)));
    let one_core = one_core.map(|(protocol, n)| {
        against_peers("one core", Host::OneCore, LEVEL_WITH_STANDARD, protocol, Size::Known(n))
    });
    let many = [Rendezvous, Queue(1024)].into_iter().chain(PROTOCOLS).map(|protocol| {
        against_peers(
            "oversubscribed",
            Host::Threads,
            LEVEL_WITH_STANDARD,
            protocol,
            Size::AtRunTime(64),
        )
    });
    one_core.chain(many)
}

fn programs() -> impl Iterator<Item = Row> {
    let target = Target::Fastest(1.0 / 1.05);
    [Cg(Class::S), Cg(Class::W), Wavefront].into_iter().flat_map(move |protocol| {
        [2, 4, 8, 16, 32, 64]
            .map(|n| against_peers("program", Host::Threads, target, protocol, Size::AtRunTime(n)))
    })
}
