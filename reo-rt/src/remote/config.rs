//! How a site reaches the others.

use std::fmt;
use std::net::{Ipv4Addr, TcpListener};
use std::time::Duration;
use zenoh::{Session, Wait};

use super::wire::{Format, MAX_MESSAGE};
use super::{Error, security};

/// Where a [`Site`](super::Site) finds the others, and the limits that it keeps to.
#[derive(Clone, Debug)]
pub struct Config {
    reach: Reach,
    pub(super) lease: Duration,
    pub(super) inline_up_to: usize,
    pub(super) cache: usize,
    pub(super) format: Format,
}

#[derive(Clone)]
enum Reach {
    Loopback(u16),
    Zenoh(Box<zenoh::Config>),
}

impl fmt::Debug for Reach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Loopback(port) => f.debug_tuple("Loopback").field(port).finish(),
            // Zenoh's own would print the password.
            Self::Zenoh(_) => f.debug_tuple("Zenoh").finish_non_exhaustive(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Host,
    Member,
}

/// How often to try for a free port: another process can take one between finding it and Zenoh binding it.
const BIND_ATTEMPTS: usize = 8;

pub(super) const LONGEST_LEASE: Duration = Duration::from_secs(24 * 60 * 60);

impl Config {
    /// Sites on this machine only. The host listens on TCP port `port` of 127.0.0.1, and the others connect to it.
    ///
    /// With port 0 the host takes a free one, which [`Site::loopback_port`](super::Site::loopback_port) tells.
    pub fn loopback(port: u16) -> Self {
        Self::new(Reach::Loopback(port))
    }

    /// Whatever network `config` describes: other machines, routers, passwords, TLS.
    ///
    /// Its lease, its times for connecting again, its queues and its largest message are overwritten. So is
    /// scouting's `autoconnect`, at a host that authenticates and at a site that has only a dictionary of passwords:
    /// Zenoh does not check those to whom it connects. With settings for TLS, Zenoh's default listener for plain TCP
    /// is left out.
    ///
    /// A security setting that would have no effect makes [`Site::host`](super::Site::host) and
    /// [`Site::attach`](super::Site::attach) fail. If it needs a feature of the crate `zenoh`, the error names that.
    pub fn zenoh(config: zenoh::Config) -> Self {
        Self::new(Reach::Zenoh(Box::new(config)))
    }

    fn new(reach: Reach) -> Self {
        let (lease, format) = (Duration::from_secs(10), Format::Postcard);
        Self { reach, lease, inline_up_to: 1 << 10, cache: 64 << 20, format }
    }

    /// How long this site may be cut off or frozen without being lost, and how long it waits for a host to appear.
    ///
    /// The others give it up after a quarter more, which it may need to connect again. That also holds if it is killed.
    ///
    /// The default is 10 s. It is kept between 100 ms and a day.
    #[must_use]
    pub fn lease(mut self, lease: Duration) -> Self {
        self.lease = lease.clamp(Duration::from_millis(100), LONGEST_LEASE);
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

    /// Whether values travel as MessagePack, with the names of their fields and variants. All sites must agree.
    ///
    /// Tagged and untagged enums, flattened and skipped fields, and `serde_json::Value` need it. The default is
    /// postcard's format, which is smaller.
    #[must_use]
    pub fn self_describing(mut self, self_describing: bool) -> Self {
        self.format = if self_describing { Format::MessagePack } else { Format::Postcard };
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

    /// Opens a session to the site on `port`, if sites are on loopback.
    pub(super) fn open_direct(&self, port: u16) -> Option<Session> {
        match self.reach {
            Reach::Loopback(_) => self.start(isolated("client", None, Some(port)).ok()?).ok(),
            Reach::Zenoh(_) => None,
        }
    }

    /// Opens one more session to where the site's own connects, if it does.
    pub(super) fn open_spare(&self, role: Role) -> Option<Session> {
        let mut config = match &self.reach {
            &Reach::Loopback(port) if role == Role::Member => return self.open_direct(port),
            Reach::Loopback(_) => return None,
            Reach::Zenoh(config) => security::enforce(config, role).ok()?,
        };
        config.get_json("connect/endpoints").ok().filter(|endpoints| endpoints.contains('/'))?;
        for (key, value) in [("listen/endpoints", "[]"), ("id", "null")] {
            config.insert_json5(key, value).ok()?;
        }
        self.start(config).ok()
    }

    fn start(&self, mut config: zenoh::Config) -> zenoh::Result<Session> {
        let lease = self.lease.as_millis();
        for (key, value) in [
            // A connection that has died in silence is replaced while its site's lease still runs.
            ("transport/link/tx/lease", lease / 2),
            ("transport/unicast/open_timeout", (lease / 4).max(2000)),
            // Room for a link's whole window, so that a frame is dropped only if its connection is in trouble.
            ("transport/link/tx/queue/size/data", 16),
            ("transport/link/tx/queue/congestion_control/drop/wait_before_drop", 10_000),
            // Zenoh's own messages block when their queue is full, and hold up its routing meanwhile.
            ("transport/link/tx/queue/size/control", 16),
            (
                "transport/link/tx/queue/congestion_control/block/wait_before_close",
                lease * 1000 / 8,
            ),
            // Zenoh drops a longer message while it arrives.
            ("transport/link/rx/max_message_size", MAX_MESSAGE as u128),
        ] {
            config.insert_json5(key, &value.to_string())?;
        }
        let (first, longest) = ((lease / 16).min(20), lease / 16);
        let retry = format!("{{ period_init_ms: {first}, period_max_ms: {longest} }}");
        config.insert_json5("connect/retry", &retry)?;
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
            connect: {{ endpoints: [{connect}] }},
            scouting: {{ multicast: {{ enabled: false }}, gossip: {{ enabled: false }} }},
            open: {{ return_conditions: {{ connect_scouted: false }} }},
        }}"
    ))
}
