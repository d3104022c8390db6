//! How a site reaches the others.

use std::net::{Ipv4Addr, TcpListener};
use std::time::Duration;
use zenoh::{Session, Wait};

use super::wire::MAX_FRAME;
use super::{Error, security};

/// Where a [`Site`](super::Site) finds the others, and the limits that it keeps to.
#[derive(Clone, Debug)]
pub struct Config {
    reach: Reach,
    pub(super) lease: Duration,
    pub(super) inline_up_to: usize,
    pub(super) cache: usize,
}

#[derive(Clone, Debug)]
enum Reach {
    Loopback(u16),
    Zenoh(Box<zenoh::Config>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Host,
    Member,
}

/// How often to try for a free port: another process can take one between finding it and Zenoh binding it.
const BIND_ATTEMPTS: usize = 8;

impl Config {
    /// Sites on this machine only. The host listens on TCP port `port` of 127.0.0.1, and the others connect to it.
    ///
    /// With port 0 the host takes a free one, which [`Site::loopback_port`](super::Site::loopback_port) tells.
    pub fn loopback(port: u16) -> Self {
        Self::new(Reach::Loopback(port))
    }

    /// Whatever network `config` describes: other machines, routers, passwords, TLS.
    ///
    /// Its lease, the time for which it blocks when congested, and its largest message are overwritten. So is
    /// scouting's `autoconnect`, at a host that authenticates and at a site that has only a dictionary of passwords:
    /// Zenoh does not check those to whom it connects.
    ///
    /// A security setting that would have no effect makes [`Site::host`](super::Site::host) and
    /// [`Site::attach`](super::Site::attach) fail. If it needs a feature of the crate `zenoh`, the error names that.
    pub fn zenoh(config: zenoh::Config) -> Self {
        Self::new(Reach::Zenoh(Box::new(config)))
    }

    fn new(reach: Reach) -> Self {
        Self { reach, lease: Duration::from_secs(10), inline_up_to: 1 << 10, cache: 64 << 20 }
    }

    /// How long this site may be silent before the others give it up, and how long it waits for a host to appear.
    ///
    /// The default is 10 s. It is kept between 100 ms and a day.
    #[must_use]
    pub fn lease(mut self, lease: Duration) -> Self {
        self.lease = lease.clamp(Duration::from_millis(100), Duration::from_secs(24 * 60 * 60));
        self
    }

    /// Values made at this site that take at most `bytes` travel with their operation, through the host.
    ///
    /// The default is 1 KiB.
    #[must_use]
    pub fn inline_up_to(mut self, bytes: usize) -> Self {
        self.inline_up_to = bytes;
        self
    }

    /// How many bytes of fetched values this site keeps for later readers. The default is 64 MiB.
    #[must_use]
    pub fn cache(mut self, bytes: usize) -> Self {
        self.cache = bytes;
        self
    }

    /// Opens the site's session, and tells the port on which it listens if that is on loopback.
    pub(super) fn open(&self, role: Role) -> Result<(Session, Option<u16>), Error> {
        let host = match &self.reach {
            Reach::Zenoh(config) => {
                let config = security::enforce(config, role).map_err(Error::network)?;
                return Ok((self.start(config).map_err(Error::network)?, None));
            }
            Reach::Loopback(port) => *port,
        };
        let listen = |port: u16| {
            let connect = (role == Role::Member).then_some(host);
            Ok((self.start(isolated("peer", Some(port), connect)?)?, Some(port)))
        };
        if role == Role::Host && host != 0 {
            return listen(host).map_err(Error::network);
        }
        if role == Role::Member && host == 0 {
            return Err(Error::Network("attaching needs the host's port, not 0".into()));
        }
        // Zenoh can bind port 0, but only its unstable API tells the result.
        let attempt = || {
            let free = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
            listen(free)
        };
        (1..BIND_ATTEMPTS)
            .fold(attempt(), |result, _| result.or_else(|_| attempt()))
            .map_err(Error::network)
    }

    /// Opens a session of its own to the site on `port`, since Zenoh's peers do not forward for each other.
    pub(super) fn open_direct(&self, port: u16) -> Option<Session> {
        match self.reach {
            Reach::Loopback(_) => self.start(isolated("client", None, Some(port)).ok()?).ok(),
            Reach::Zenoh(_) => None,
        }
    }

    fn start(&self, mut config: zenoh::Config) -> zenoh::Result<Session> {
        let lease = self.lease.as_millis();
        for (key, value) in [
            ("transport/link/tx/lease", lease),
            ("transport/link/tx/queue/congestion_control/block/wait_before_close", lease * 1000),
            // Zenoh drops a longer message while it arrives. The margin is for Zenoh's own header.
            ("transport/link/rx/max_message_size", MAX_FRAME as u128 + 4096),
        ] {
            config.insert_json5(key, &value.to_string())?;
        }
        if let Reach::Loopback(_) = self.reach {
            config.insert_json5("transport/unicast/open_timeout", &lease.to_string())?;
        }
        zenoh::open(config).wait()
    }
}

/// A configuration that uses the given ports of 127.0.0.1 and looks for nobody.
fn isolated(mode: &str, listen: Option<u16>, connect: Option<u16>) -> zenoh::Result<zenoh::Config> {
    let [listen, connect] = [listen, connect]
        .map(|port| port.map(|port| format!("'tcp/127.0.0.1:{port}'")).unwrap_or_default());
    zenoh::Config::from_json5(&format!(
        "{{
            mode: '{mode}',
            listen: {{ endpoints: [{listen}] }},
            connect: {{ endpoints: [{connect}], retry: {{ period_init_ms: 20, period_max_ms: 200 }} }},
            scouting: {{ multicast: {{ enabled: false }}, gossip: {{ enabled: false }} }},
            open: {{ return_conditions: {{ connect_scouted: false }} }},
        }}"
    ))
}
