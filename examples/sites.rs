//! An ordered parallel map across processes: `cargo run --features remote --example sites`.
//!
//! The first process hosts the connector and starts the others: one that writes documents, and workers that sort
//! the words of each. The documents go straight from the writer to the workers.

use reo_rt::remote::{Config, Site};
use reo_rt::reo;
use std::env;
use std::process::{Child, Command};

reo! {
    /// Deals jobs out in turn and collects the results in the same turn, so their order is kept.
    #[reo(remote)]
    connector OrderedMap<T, U>(n: usize) {
        input jobs: T;
        output work[n]: T;
        input done[n]: U;
        output results: U;
        let dealt[n];
        let collected[n];

        jobs -> router() -> dealt;
        dealt -> seq();
        collected -> seq();
        collected -> results;
        for i in 0..n {
            dealt[i] -> fifo1() -> work[i];
            done[i] -> fifo1() -> collected[i];
        }
    }
}

const NAME: &str = "sort-words";
const WORKERS: usize = 3;
const DOCUMENTS: u64 = 30;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Every process builds the same connector.
fn connector() -> OrderedMap<String, String> {
    OrderedMap::new(WORKERS)
}

fn document(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..20_000).map(|i| if i % 8 == 7 { ' ' } else { random.lowercase() }).collect()
}

fn sort_words(document: &str) -> String {
    let mut words: Vec<&str> = document.split_whitespace().collect();
    words.sort_unstable();
    words.join(" ")
}

fn main() -> Result {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [port, role] = &arguments[..] else { return host() };

    let site = Site::attach(&Config::loopback(port.parse()?), NAME, connector())?;
    if role == "writer" {
        let jobs = site.claim(|ports| &ports.jobs)?;
        for seed in 0..DOCUMENTS {
            jobs.send(document(seed))?;
        }
    } else {
        let i: usize = role.parse()?;
        let (work, done) =
            (site.claim(|ports| &ports.work[i])?, site.claim(|ports| &ports.done[i])?);
        for document in &work {
            done.send(sort_words(&document))?;
        }
        work.fault().map_or(Ok(()), Err)?;
        println!("worker {i} received {} bytes", site.traffic().received);
    }
    // Dropping the site hands over the values that are still in the connector's buffers.
    Ok(())
}

fn host() -> Result {
    let site = Site::host(&Config::loopback(0), NAME, connector())?;
    let results = site.claim(|ports| &ports.results)?;
    let port = site.loopback_port().ok_or("not on loopback")?.to_string();

    let roles = (0..WORKERS).map(|i| i.to_string()).chain(["writer".into()]);
    let start = |role: String| Command::new(env::current_exe()?).args([&port, &role]).spawn();
    let processes = roles.map(start).collect::<std::io::Result<Vec<Child>>>()?;

    let sorted: Vec<String> = results.iter().collect();
    results.fault().map_or(Ok(()), Err)?;
    for mut process in processes {
        assert!(process.wait()?.success());
    }
    assert!(sorted.into_iter().eq((0..DOCUMENTS).map(|seed| sort_words(&document(seed)))));
    println!("{DOCUMENTS} documents came back in order from {WORKERS} worker processes");
    Ok(())
}
