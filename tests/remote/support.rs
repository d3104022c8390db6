use reo_rt::remote::zenoh::{self, Session, Wait};
use reo_rt::remote::{Config, Remote, Site, Traffic};
use reo_rt::reo;
use std::net::TcpListener;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

pub const NAME: &str = "test";

/// Far more than travels inline.
pub const LARGE: usize = 100_000;

reo! {
    #[reo(remote)]
    pub connector Rendezvous<T> {
        input tx: T;
        output rx: T;

        tx -> rx;
    }

    #[reo(remote)]
    pub connector Queue<T> {
        input tx: T;
        output rx: T;

        tx -> fifo(8) -> rx;
    }
}

/// A value of `LARGE` bytes, which says which one it is.
pub fn large(mark: char) -> String {
    mark.to_string().repeat(LARGE)
}

/// What `n` large values take once serialised: each has three bytes of length.
pub fn bytes(n: u64) -> u64 {
    n * (LARGE as u64 + 3)
}

/// Sent and received, in large values.
pub fn values(traffic: Traffic) -> (u64, u64) {
    assert_eq!((traffic.sent % bytes(1), traffic.received % bytes(1)), (0, 0), "{traffic:?}");
    (traffic.sent / bytes(1), traffic.received / bytes(1))
}

pub fn host<C: Remote>(connector: C) -> Site<C> {
    Site::host(&Config::loopback(0), NAME, connector).unwrap()
}

pub fn host_with<C: Remote>(lease: Duration, connector: C) -> Site<C> {
    Site::host(&Config::loopback(0).lease(lease), NAME, connector).unwrap()
}

/// For a site that reaches its host through a relay on this port, and in no other way.
pub fn through(port: u16, mode: &str, lease: Duration) -> Config {
    Config::zenoh(zenoh_config(mode, None, Some(port))).lease(lease)
}

pub fn config<C>(host: &Site<C>) -> Config {
    Config::loopback(host.loopback_port().unwrap())
}

pub fn attach<C: Remote>(host: &Site<C>, connector: C) -> Site<C> {
    Site::attach(&config(host), NAME, connector).unwrap()
}

/// A Zenoh configuration as a user would pass it in, which looks for nobody.
pub fn zenoh_config(mode: &str, listen: Option<u16>, connect: Option<u16>) -> zenoh::Config {
    let [listen, connect] = [listen, connect]
        .map(|port| Vec::from_iter(port.map(|port| format!("tcp/127.0.0.1:{port}"))));
    let config = serde_json::json!({
        "mode": mode,
        "listen": { "endpoints": listen },
        "connect": { "endpoints": connect },
        "scouting": { "delay": 10, "multicast": { "enabled": false }, "gossip": { "enabled": false } },
    });
    zenoh::Config::from_json5(&config.to_string()).unwrap()
}

/// A Zenoh router, and the configuration of a site that connects to it.
pub fn router() -> (Session, Config) {
    let (router, port) = router_and_port();
    (router, client(port))
}

pub fn router_and_port() -> (Session, u16) {
    let start = |_| {
        let port = TcpListener::bind("127.0.0.1:0").ok()?.local_addr().ok()?.port();
        Some((zenoh::open(zenoh_config("router", Some(port), None)).wait().ok()?, port))
    };
    (0..8).find_map(start).expect("no free port")
}

pub fn client(port: u16) -> Config {
    Config::zenoh(zenoh_config("client", None, Some(port)))
}

/// Runs a test, and fails it if it hangs.
pub fn with_deadline(test: impl FnOnce() + Send + 'static) {
    let (running, finished) = channel::<()>();
    let name = std::thread::current().name().unwrap_or_default().to_owned();
    let thread = std::thread::Builder::new().name(name).spawn(move || {
        let _running = running;
        test();
    });
    assert_ne!(
        finished.recv_timeout(Duration::from_secs(60)),
        Err(RecvTimeoutError::Timeout),
        "the test hangs"
    );
    thread.unwrap().join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
}

/// Waits until `condition` holds, or the test's deadline ends it.
pub fn eventually(mut condition: impl FnMut() -> bool) {
    while !condition() {
        std::thread::sleep(Duration::from_millis(5));
    }
}
