//! Connectors across three hosts, with mutual TLS and a password, under seeded faults. `.ci/hosts` makes the hosts
//! and runs this. Each site is this program once more, and prints what it does; the histories are then checked.

#[path = "../remote/certificates.rs"]
mod certificates;
mod cluster;
mod history;
mod ordered;
mod pool;
#[expect(dead_code, reason = "here it is the network that breaks")]
#[path = "../remote/relay.rs"]
mod relay;
mod site;

use std::env;
use std::process::ExitCode;

use cluster::Fault;

type Run = fn(u64) -> Result<String, String>;

const RUNS: &[(&str, Run)] = &[
    ("ordered-short-faults", |seed| ordered::run(seed, None)),
    ("ordered-partition", |seed| ordered::run(seed, Some(Fault::Partition))),
    ("ordered-freeze", |seed| ordered::run(seed, Some(Fault::Freeze))),
    ("ordered-kill", |seed| ordered::run(seed, Some(Fault::Kill))),
    ("pool", pool::run),
];

fn main() -> ExitCode {
    let arguments = Vec::from_iter(env::args().skip(1));
    if let Some(part) = site::part() {
        return site::play(part);
    }
    let seed: u64 = env::var("REO_SEED").map_or(0, |seed| seed.parse().expect("a number"));
    let (mut passed, mut failed) = (0, 0);
    for (&(name, run), offset) in RUNS.iter().zip(0..) {
        if arguments.is_empty() || arguments.iter().any(|wanted| name.contains(wanted)) {
            let result = run(seed * RUNS.len() as u64 + offset);
            *if result.is_ok() { &mut passed } else { &mut failed } += 1;
            let report = result.unwrap_or_else(|why| format!("FAILED with REO_SEED={seed}: {why}"));
            println!("{name}: {report}");
        }
    }
    println!("{passed} passed, {failed} failed");
    ExitCode::from(u8::from(failed > 0 || passed == 0))
}
