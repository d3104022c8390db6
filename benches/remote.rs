//! Ports across processes, beside bare Zenoh in the same run: `cargo bench --features remote --bench remote`.

#[path = "../tests/remote/circuits.rs"]
mod circuits;
#[expect(dead_code, reason = "nothing is broken here")]
#[path = "../tests/remote/relay.rs"]
mod relay;

use reo_rt::remote::zenoh::qos::CongestionControl;
use reo_rt::remote::zenoh::{self, Session, Wait};
use reo_rt::remote::{Config, Site, Traffic};
use reo_rt::reo;
use std::env;
use std::net::{Ipv4Addr, TcpListener};
use std::process::{Child, Command};
use std::thread;
use std::time::{Duration, Instant};

use relay::{Line, Relay};

reo! {
    #[reo(remote)]
    connector Rendezvous {
        input tx: String;
        output rx: String;

        tx -> rx;
    }

    #[reo(remote)]
    connector Queue {
        input tx: u64;
        output rx: u64;

        tx -> fifo(256) -> rx;
    }
}

const NAME: &str = "bench";
const ROUNDS: usize = 5;
const ROUND: Duration = Duration::from_millis(200);

/// Ends with the benchmark, whatever happens to it.
struct Process(Child);

impl Process {
    fn start(role: &str, port: u16) -> Self {
        Self(
            Command::new(env::current_exe().unwrap())
                .args([role, &port.to_string()])
                .spawn()
                .unwrap(),
        )
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn main() {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [role, port] = &arguments[..] else {
        speed();
        batches();
        return traffic();
    };
    let port = port.parse().unwrap();
    let host = || Site::host(&Config::loopback(port), NAME, Rendezvous::new()).unwrap();
    let read = |site: Site<Rendezvous>| site.claim(|c| &c.rx).unwrap().iter().for_each(drop);
    match role.as_str() {
        "echo" => echo(port),
        "host" => drop(host().wait()),
        "host-and-read" => read(host()),
        _ => read(Site::attach(&Config::loopback(port), NAME, Rendezvous::new()).unwrap()),
    }
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn bare_session(side: &str, port: u16) -> Session {
    let mut config = serde_json::json!({
        "listen": { "endpoints": [] },
        "scouting": { "multicast": { "enabled": false }, "gossip": { "enabled": false } },
    });
    config[side]["endpoints"] = serde_json::json!([format!("tcp/127.0.0.1:{port}")]);
    zenoh::open(zenoh::Config::from_json5(&config.to_string()).unwrap()).wait().unwrap()
}

fn publisher(session: &Session, key: &'static str) -> zenoh::pubsub::Publisher<'static> {
    session
        .declare_publisher(key)
        .congestion_control(CongestionControl::Block)
        .express(true)
        .wait()
        .unwrap()
}

/// Acknowledges each message from within Zenoh's callback, which is the fastest that Zenoh answers.
fn echo(port: u16) {
    let session = bare_session("connect", port);
    let pong = publisher(&session, "pong");
    let _ping = session
        .declare_subscriber("ping")
        .callback(move |_| pong.put("").wait().unwrap())
        .wait()
        .unwrap();
    loop {
        thread::park();
    }
}

fn speed() {
    let port = free_port();
    let session = bare_session("listen", port);
    let (ping, pongs) =
        (publisher(&session, "ping"), session.declare_subscriber("pong").wait().unwrap());
    let _echo = Process::start("echo", port);
    while ping
        .put("")
        .wait()
        .and_then(|()| pongs.recv_timeout(Duration::from_millis(200)))
        .unwrap()
        .is_none()
    {}

    // The reader is at the host: two processes.
    let port = free_port();
    let _host_and_reader = Process::start("host-and-read", port);
    let near = Site::attach(&Config::loopback(port), NAME, Rendezvous::new()).unwrap();
    let to_host = near.claim(|c| &c.tx).unwrap();

    // Writer, host and reader are three processes.
    let port = free_port();
    let _processes = [Process::start("host", port), Process::start("read", port)];
    let far = Site::attach(&Config::loopback(port), NAME, Rendezvous::new()).unwrap();
    let to_site = far.claim(|c| &c.tx).unwrap();

    println!(
        "| Value | Path | Median µs | Round trips | Values/s | MB/s |\n|---|---|--:|--:|--:|--:|"
    );
    for (label, size) in [("8 B", 8), ("64 KiB", 64 << 10), ("1 MiB", 1 << 20)] {
        let paths: [(&str, &dyn Fn(String)); 3] = [
            ("bare Zenoh round trip", &|value| {
                drop(ping.put(value).wait().and_then(|()| pongs.recv()).unwrap())
            }),
            ("rendezvous with the host", &|value| to_host.send(value).unwrap()),
            ("rendezvous of two other sites", &|value| to_site.send(value).unwrap()),
        ];
        // Taking turns spreads the machine's moods over all three.
        let mut samples = [const { Vec::new() }; 3];
        for round in 0..=ROUNDS {
            for ((_, operation), samples) in paths.iter().zip(&mut samples) {
                let times = time(size, operation);
                samples.extend(times.into_iter().filter(|_| round > 0));
            }
        }
        samples.iter_mut().for_each(|samples| samples.sort_by(f64::total_cmp));
        let median = |samples: &[f64]| samples[samples.len() / 2];
        for ((path, _), times) in paths.iter().zip(&samples) {
            let (micros, trips) = (median(times) * 1e6, median(times) / median(&samples[0]));
            let rate = times.len() as f64 / times.iter().sum::<f64>();
            println!(
                "| {label} | {path} | {micros:.0} | {trips:.1} | {rate:.0} | {:.1} |",
                rate * size as f64 / 1e6
            );
        }
    }
}

/// The seconds that each operation of one round took.
fn time(size: usize, operation: impl Fn(String)) -> Vec<f64> {
    let (end, mut times) = (Instant::now() + ROUND, Vec::new());
    while Instant::now() < end {
        let (value, start) = ("x".repeat(size), Instant::now());
        operation(value);
        times.push(start.elapsed().as_secs_f64());
    }
    times
}

/// A writer and a reader, each 1 ms away from the host in either direction.
fn batches() {
    println!("\n| Values in a call | Values/s | Ratio |\n|--:|--:|--:|");
    let rates = [1, 64].map(|batch| {
        let host = Site::host(&Config::loopback(0), NAME, Queue::new()).unwrap();
        let line = Line { delay: Duration::from_millis(1), ..Line::default() };
        let address = (Ipv4Addr::LOCALHOST, host.loopback_port().unwrap()).into();
        let relay = Relay::over(line, address);
        let attach = || Site::attach(&Config::loopback(relay.port), NAME, Queue::new()).unwrap();
        let (writer, reader) = (attach(), attach());
        let (tx, rx) = (writer.claim(|c| &c.tx).unwrap(), reader.claim(|c| &c.rx).unwrap());
        let start = Instant::now();
        thread::spawn(move || {
            while start.elapsed() < ROUND * ROUNDS as u32 {
                match batch {
                    1 => tx.send(0).unwrap(),
                    _ => tx.send_many(&mut Vec::from_iter(0..batch as u64)).unwrap(),
                }
            }
        });
        let receive = || match batch {
            1 => rx.recv().ok().map(|_| 1),
            _ => rx.recv_many(&mut Vec::new(), batch).ok(),
        };
        (batch, std::iter::from_fn(receive).sum::<usize>() as f64 / start.elapsed().as_secs_f64())
    });
    for (batch, rate) in rates {
        println!("| {batch} | {rate:.0} | {:.1} |", rate / rates[0].1);
    }
}

fn traffic() {
    const SIZE: usize = 100_000;
    println!(
        "\n| Workload | Mode | Bytes received by each site, host first | In all |\n|---|---|---|--:|"
    );
    type Workload = fn(usize, usize) -> [Traffic; 4];
    for (name, workload) in
        [("chapter 3", circuits::thesis as Workload), ("broadcast", circuits::broadcast)]
    {
        for (mode, inline_up_to) in [("direct", 0), ("relayed", usize::MAX)] {
            let received = workload(SIZE, inline_up_to).map(|traffic| traffic.received);
            println!("| {name} | {mode} | {received:?} | {} |", received.iter().sum::<u64>());
        }
    }
}
