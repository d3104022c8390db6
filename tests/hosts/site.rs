//! What one process does.

use reo_rt::remote::{Config, Error, zenoh};
use reo_rt::{Receiver, Sender};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::io::{Read, stdin};
use std::net::{Ipv4Addr, SocketAddr};
use std::process::ExitCode;
use std::time::Duration;
use std::{env, thread};

use crate::history::Event;
use crate::relay::{Line, Relay};
use crate::{ordered, pool};

pub const LEASE: Duration = Duration::from_secs(4);
pub const NAME: &str = "hosts";

/// That of the first host, as `.ci/hosts` gives it.
pub const HOST: Ipv4Addr = Ipv4Addr::new(10, 77, 0, 1);

/// The last host has a slow line, through a relay in each of its sites.
pub const SLOW_HOST: usize = 2;
const SLOW_LINE: Line =
    Line { delay: Duration::from_millis(10), bytes_per_second: Some(512 << 10) };

pub const PART: &str = "REO_PART";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    OrderedHost,
    OrderedWriter,
    OrderedWorker(usize),
    PoolHost,
    PoolWriter,
    PoolWorker(usize),
}

/// All that a process is told.
#[derive(Serialize, Deserialize)]
pub struct Part {
    pub role: Role,
    pub host: usize,
    pub port: u16,
    /// Zenoh's section `transport`.
    pub transport: Value,
}

pub type Job = (u64, String);

pub fn part() -> Option<Part> {
    Some(serde_json::from_str(&env::var(PART).ok()?).unwrap())
}

pub fn play(Part { role, host, port, transport }: Part) -> ExitCode {
    let address = SocketAddr::from((HOST, port));
    let relay = (host == SLOW_HOST).then(|| Relay::over(SLOW_LINE, address));
    let address = relay.as_ref().map_or(address, |relay| (Ipv4Addr::LOCALHOST, relay.port).into());
    let (mode, side) = match role {
        Role::OrderedHost | Role::PoolHost => ("peer", "listen"),
        _ => ("client", "connect"),
    };
    let config = json!({
        "mode": mode,
        side: { "endpoints": [format!("tls/{address}")] },
        "scouting": { "multicast": { "enabled": false }, "gossip": { "enabled": false } },
        "transport": transport,
    });
    let config =
        Config::zenoh(zenoh::Config::from_json5(&config.to_string()).unwrap()).lease(LEASE);
    match role {
        Role::OrderedHost => ordered::host(&config),
        Role::OrderedWriter => ordered::writer(&config),
        Role::OrderedWorker(i) => ordered::worker(&config, i),
        Role::PoolHost => pool::host(&config),
        Role::PoolWriter => pool::writer(&config),
        Role::PoolWorker(_) => pool::worker(&config),
    }
    .unwrap();
    ExitCode::SUCCESS
}

pub fn note(event: Event) {
    println!("{}", serde_json::to_string(&event).unwrap());
}

fn end(fault: Option<Error>) {
    note(Event::Ended(fault.map(|fault| fault.to_string())));
}

/// Every fourth is large.
fn text(job: u64) -> String {
    let mut random = fastrand::Rng::with_seed(job);
    (0..if job.is_multiple_of(4) { 30_000 } else { 20 }).map(|_| random.lowercase()).collect()
}

/// Sends jobs until its input is closed.
pub fn write(jobs: &Sender<Job>) {
    note(Event::Ready);
    let stop = thread::spawn(|| stdin().read_to_end(&mut Vec::new()));
    for job in (0..).take_while(|_| !stop.is_finished()) {
        if jobs.send((job, text(job))).is_err() {
            break;
        }
        note(Event::Sent(job));
    }
    end(jobs.fault());
}

pub fn work(jobs: &Receiver<Job>, results: &Sender<Job>) {
    note(Event::Ready);
    for (job, text) in jobs {
        thread::sleep(Duration::from_millis(10));
        if results.send((job, text.to_uppercase())).is_err() {
            break;
        }
    }
    end(jobs.fault().or(results.fault()));
}

pub fn read(results: &Receiver<Job>) {
    note(Event::Ready);
    for (job, result) in results {
        assert!(result == text(job).to_uppercase(), "the result of {job} has changed");
        note(Event::Delivered(job));
    }
    end(results.fault());
}
