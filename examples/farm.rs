//! A pool whose workers come, and are killed, while it runs. Every job is done and delivered exactly once.
//!
//! `cargo run --features remote --example farm` starts and kills workers on this machine. Across machines, give the
//! example `host ADDRESS` on one, and `worker ADDRESS` on any others, as often as you like. `ADDRESS` is that of the
//! host, as in `192.0.2.1:7447`; or a file of Zenoh's settings, such as those of `docs/remote-security.md`.

use reo_rt::connectors::{RetryPool, Worker};
use reo_rt::remote::{Config, Site, zenoh};
use std::collections::{BTreeMap, VecDeque};
use std::process::{Child, Command};
use std::time::Duration;
use std::{env, thread};

reo_rt::reo! {
    use RetryPool;

    /// A job is a number, and its result is that number with its count of divisors.
    #[reo(remote)]
    connector Farm = RetryPool<u32, (u32, usize)>(8);
}

const NAME: &str = "farm";
const JOBS: u32 = 200;

/// A killed worker's job goes to another once this is over.
const LEASE: Duration = Duration::from_secs(4);

fn main() -> zenoh::Result<()> {
    let arguments = Vec::from_iter(env::args().skip(1));
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        [] => demonstrate(),
        ["host", address] => serve(&host(config("listen", address)?)?, |_| Ok(())),
        ["worker", address] => work(config("connect", address)?),
        _ => Err("usage: farm [host ADDRESS | worker ADDRESS]".into()),
    }
}

fn config(side: &str, address: &str) -> zenoh::Result<Config> {
    if address.ends_with(".json5") {
        return Ok(Config::zenoh(zenoh::Config::from_file(address)?));
    }
    let mut config = zenoh::Config::default();
    config.insert_json5("listen/endpoints", "[]")?;
    config.insert_json5(&format!("{side}/endpoints"), &format!("['tcp/{address}']"))?;
    config.insert_json5(
        "scouting",
        "{ multicast: { enabled: false }, gossip: { enabled: false } }",
    )?;
    Ok(Config::zenoh(config))
}

fn divisors(number: u32) -> usize {
    (1..=number).filter(|&divisor| number.is_multiple_of(divisor)).count()
}

fn work(config: Config) -> zenoh::Result<()> {
    let site = Site::attach(&config.lease(LEASE), NAME, Farm::new())?;
    let Worker { job, result } = site.claim(|farm| &farm.workers)?.join()?;
    for number in &job {
        // Real work would take a while.
        thread::sleep(Duration::from_millis(50));
        result.send((number, divisors(number)))?;
    }
    Ok(job.fault().map_or(Ok(()), Err)?)
}

fn host(config: Config) -> zenoh::Result<Site<Farm>> {
    Ok(Site::host(&config.lease(LEASE), NAME, Farm::new())?)
}

/// Calls `progress` with the number of results so far, from 0.
fn serve(
    site: &Site<Farm>,
    mut progress: impl FnMut(usize) -> zenoh::Result<()>,
) -> zenoh::Result<()> {
    let (item, out) = (site.claim(|farm| &farm.item)?, site.claim(|farm| &farm.out)?);
    thread::spawn(move || item.send_all(1..=JOBS));
    let mut results = BTreeMap::new();
    progress(0)?;
    for (number, count) in &out {
        assert!(results.insert(number, count).is_none(), "job {number} came twice");
        progress(results.len())?;
    }
    out.fault().map_or(Ok(()), Err)?;
    assert!(results.into_iter().eq((1..=JOBS).map(|number| (number, divisors(number)))));
    println!("each of {JOBS} jobs came back once");
    Ok(())
}

/// Is killed when it is dropped.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

fn demonstrate() -> zenoh::Result<()> {
    let site = host(Config::loopback(0))?;
    let address = format!("127.0.0.1:{}", site.loopback_port().ok_or("not on loopback")?);
    let mut workers = VecDeque::new();
    serve(&site, |done| {
        if done % 30 == 29
            && done < 150
            && let Some(Process(worker)) = &workers.pop_front()
        {
            println!("after {done} results, worker {} is killed", worker.id());
        }
        while workers.len() < 3 {
            let worker = Command::new(env::current_exe()?).args(["worker", &address]).spawn()?;
            workers.push_back(Process(worker));
        }
        Ok(())
    })?;
    // The host says goodbye to the workers that are left, and they exit.
    drop(site);
    workers.iter_mut().try_for_each(|Process(worker)| worker.wait().map(drop))?;
    Ok(())
}
