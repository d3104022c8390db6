//! The benchmark table: `cargo bench --bench table`. `docs/performance.md` explains it.
//!
//! This file and `pipelines.rs` list the rows. The workloads, the peers and the stopwatch are in
//! `benches/harness`.

mod connectors;
mod contenders;
mod pipelines;

use std::process::ExitCode;

use reo_harness::Protocol::{
    self, Alternator, Barrier, Broadcast, Cg, Echo, Lock, Pool, Queue, Rendezvous, Select,
    Wavefront,
};
use reo_harness::{Host, Peers, Row, Target, baselines};

const LEVEL_WITH_STANDARD: Target = Target { ratio: 1.0, against: Peers::Standard };

fn main() -> ExitCode {
    let mut rows = pipelines::rows();
    rows.extend(on_threads());
    rows.extend(on_tasks());
    rows.extend(on_one_core());
    rows.extend(programs());
    reo_harness::main(rows)
}

fn on_threads() -> impl Iterator<Item = Row> {
    let channels =
        [(Rendezvous, 1), (Queue(1), 1), (Queue(1024), 1), (Queue(1024), 4), (Echo(1024), 1)];
    let rounds = [Barrier, Alternator].map(|protocol| [2, 4, 8, 64].map(|n| (protocol, n)));
    let all = channels.into_iter().chain(rounds.into_iter().flatten()).chain([
        (Lock, 4),
        (Select, 2),
        (Select, 8),
    ]);
    all.map(|(protocol, n)| {
        // A round on bare atomics cannot be closed or timed out, so it sets no target.
        let against =
            if matches!(protocol, Barrier | Alternator) { Peers::Channels } else { Peers::All };
        let mut row = row("threads", Host::Threads, Target { ratio: 1.0, against }, protocol, n);
        if !matches!(protocol, Echo(_) | Select) {
            row.contenders.push(baselines::floor());
        }
        row
    })
}

fn on_tasks() -> impl Iterator<Item = Row> {
    let queues = [(Queue(1024), 1), (Queue(1024), 4), (Pool, 2), (Broadcast, 3)];
    let others = [(Rendezvous, 1), (Queue(1), 1), (Barrier, 4), (Alternator, 4), (Lock, 4)];
    let rows = |target| move |(protocol, n)| row("tokio", Host::Tokio, target, protocol, n);
    let queues = queues.map(rows(Target { ratio: 1.0, against: Peers::All }));
    queues.into_iter().chain(others.map(rows(LEVEL_WITH_STANDARD)))
}

fn on_one_core() -> [Row; 3] {
    [(Rendezvous, 1), (Queue(1024), 1), (Barrier, 4)]
        .map(|(protocol, n)| row("one core", Host::OneCore, LEVEL_WITH_STANDARD, protocol, n))
}

fn programs() -> [Row; 2] {
    let target = Target { ratio: 1.0 / 1.05, against: Peers::All };
    [(Cg, 4), (Wavefront, 8)]
        .map(|(protocol, n)| row("program", Host::Threads, target, protocol, n))
}

fn row(group: &'static str, host: Host, target: Target, protocol: Protocol, n: usize) -> Row {
    let mut contenders = baselines::peers(protocol, n, host);
    contenders.push(contenders::reo(protocol, n, host));
    Row { group, name: name(protocol, n), host, target, contenders }
}

fn name(protocol: Protocol, n: usize) -> String {
    match protocol {
        Rendezvous => "a -> b".to_owned(),
        Queue(1) if n == 1 => "fifo1".to_owned(),
        Queue(capacity) if n == 1 => format!("fifo({capacity})"),
        Queue(capacity) => format!("fifo({capacity}), {n} producers"),
        Echo(capacity) => format!("fifo({capacity}), send then receive"),
        Pool => format!("pool of {n} workers"),
        Broadcast => format!("Broadcast({n}, 256)"),
        Select => format!("select! over {n} queues"),
        Barrier => format!("barrier, {n}"),
        Alternator => format!("alternator, {n}"),
        Lock => format!("lock, {n}"),
        Cg => format!("CG class S, {n}"),
        Wavefront => format!("wavefront, {n}"),
    }
}
