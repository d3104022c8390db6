//! A site's Zenoh session, and the links that run over it.
//!
//! Under `reo/<name>/`:
//!
//! | Key | Use |
//! |---|---|
//! | `host/<version>/<host>` | the host's liveliness token, by which it is found |
//! | `to/<site>` | frames; and queries, whose reply shows that there is a route to the site |

#[cfg(target_os = "linux")]
mod sockets;
mod spare;

use std::collections::HashMap;
use std::fmt::Write;
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed, Ordering::SeqCst};
use std::sync::{Arc, Mutex, Once, OnceLock};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};
use zenoh::liveliness::LivelinessToken;
use zenoh::qos::CongestionControl;
use zenoh::sample::{Sample, SampleKind};
use zenoh::{Session, Wait};

use super::config::{Config, Role};
use super::link::{Body, Frame, Handler, Link, LinkId, Medium, PROBE_PERIOD, Stake, heartbeat};
use super::wire::{Address, SiteId, VERSION};
use super::{Error, lock, spawn};
use spare::Spare;

/// The bytes of serialised values that a site has exchanged with other sites. Headers are not counted, nor is what
/// was sent again after a break.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// Bytes that left the site.
    pub sent: u64,
    /// Bytes that reached the site.
    pub received: u64,
}

#[derive(Default)]
struct Meter {
    sent: AtomicU64,
    received: AtomicU64,
}

pub(super) struct Network {
    /// `None` only while it is being dropped.
    session: Option<Session>,
    spare: Mutex<Spare>,
    #[cfg(target_os = "linux")]
    sockets: Mutex<sockets::Sockets>,
    role: Role,
    pub config: Config,
    pub address: Address,
    meter: Arc<Meter>,
    prefix: String,
    token: Mutex<Option<LivelinessToken>>,
    /// `None` once it is closed.
    links: Mutex<Option<Links>>,
    /// The thread that ticks the links, and whether it sleeps for longer than a busy link can wait.
    timer: OnceLock<Thread>,
    is_dozing: AtomicBool,
    closing: Once,
}

/// Which session a frame has come by.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Main,
    Spare,
}

#[derive(Default)]
struct Links {
    open: HashMap<LinkId, Arc<Link>>,
    /// For those that other sites open.
    acceptor: Option<Handler>,
}

/// A host's liveliness token came or went.
pub(super) struct Presence {
    pub version: String,
    pub site: SiteId,
    pub alive: bool,
}

impl Presence {
    fn of(sample: &Sample) -> Option<Self> {
        let mut chunks = sample.key_expr().rsplit('/');
        let site = SiteId(chunks.next()?.parse().ok()?);
        Some(Self { version: chunks.next()?.into(), site, alive: sample.kind() == SampleKind::Put })
    }
}

fn random() -> u64 {
    RandomState::new().hash_one(Instant::now())
}

impl Network {
    pub fn open(config: &Config, name: &str, role: Role) -> Result<Arc<Self>, Error> {
        let prefix = format!("reo/{}", escape(name));
        Self::start(config.open(role)?, (config, role), prefix, Arc::default())
    }

    /// A session of its own to another site on loopback, since Zenoh's peers do not forward for each other.
    pub fn open_direct(&self, port: u16) -> Option<Arc<Self>> {
        let session = (self.config.open_direct(port)?, None);
        Self::start(session, (&self.config, self.role), self.prefix.clone(), self.meter.clone())
            .ok()
    }

    fn start(
        (session, loopback): (Session, Option<u16>),
        (config, role): (&Config, Role),
        prefix: String,
        meter: Arc<Meter>,
    ) -> Result<Arc<Self>, Error> {
        let network = Arc::new(Self {
            #[cfg(target_os = "linux")]
            sockets: sockets::Sockets::of(&session).map_err(Error::network)?.into(),
            session: Some(session),
            spare: Spare::new().into(),
            role,
            config: config.clone(),
            address: Address { site: SiteId(random()), loopback },
            meter,
            prefix,
            token: Mutex::default(),
            links: Some(Links::default()).into(),
            timer: OnceLock::new(),
            is_dozing: AtomicBool::new(false),
            closing: Once::new(),
        });
        network.listen(network.session(), Source::Main).map_err(Error::network)?;
        let ticking = network.clone();
        network.timer.get_or_init(|| spawn("reo-links", move || ticking.tick()).thread().clone());
        Ok(network)
    }

    fn session(&self) -> &Session {
        self.session.as_ref().expect("the network has not been dropped")
    }

    fn key(&self, site: SiteId) -> String {
        format!("{}/to/{}", self.prefix, site.0)
    }

    fn hosts_key(&self) -> String {
        format!("{}/host/*/*", self.prefix)
    }

    pub fn traffic(&self) -> Traffic {
        Traffic { sent: self.meter.sent.load(Relaxed), received: self.meter.received.load(Relaxed) }
    }

    /// Shows this site as the host until the session ends.
    pub fn announce(&self) -> Result<(), Error> {
        let key = format!("{}/host/{VERSION}/{}", self.prefix, self.address.site.0);
        let token =
            self.session().liveliness().declare_token(key).wait().map_err(Error::network)?;
        *lock(&self.token) = Some(token);
        Ok(())
    }

    /// The hosts of this name that are known now, apart from this site.
    pub fn hosts(&self) -> Result<Vec<SiteId>, Error> {
        let liveliness = self.session().liveliness();
        let query = liveliness.get(self.hosts_key()).timeout(self.config.lease / 4);
        let replies = query.wait().map_err(Error::network)?;
        let hosts = replies.iter().filter_map(|reply| Presence::of(reply.result().ok()?));
        Ok(hosts.map(|host| host.site).filter(|&site| site != self.address.site).collect())
    }

    /// Reports the hosts of this name that there are, and those that come and go.
    pub fn watch_hosts(
        &self,
        report: impl Fn(Presence) + Send + Sync + 'static,
    ) -> Result<(), Error> {
        let callback = move |sample| Presence::of(&sample).into_iter().for_each(&report);
        let liveliness = self.session().liveliness();
        let subscriber = liveliness.declare_subscriber(self.hosts_key());
        subscriber.history(true).callback(callback).background().wait().map_err(Error::network)
    }

    /// Whether Zenoh has a route to a site, and that answers.
    pub fn reaches(&self, site: SiteId) -> bool {
        let patience = (self.config.lease / 8).min(Duration::from_secs(1));
        let query = self.session().get(self.key(site)).timeout(patience);
        let query = query.consolidation(zenoh::query::ConsolidationMode::None);
        let replies = query.congestion_control(CongestionControl::Drop).wait();
        replies.is_ok_and(|replies| replies.recv().is_ok_and(|reply| reply.result().is_ok()))
    }

    fn listen(self: &Arc<Self>, session: &Session, source: Source) -> zenoh::Result<()> {
        let (key, network) = (self.key(self.address.site), Arc::downgrade(self));
        let on_sample = move |sample: Sample| {
            network
                .upgrade()
                .inspect(|network| network.receive(&sample.payload().to_bytes(), source));
        };
        session.declare_subscriber(&key).callback(on_sample).background().wait()?;
        let on_query = |query: zenoh::query::Query| _ = query.reply(query.key_expr(), "").wait();
        session.declare_queryable(&key).callback(on_query).background().wait()
    }

    /// Lets other sites open links to this one.
    pub fn accept(&self, handler: Handler) {
        lock(&self.links).iter_mut().for_each(|links| links.acceptor = Some(handler.clone()));
    }

    pub fn connect(self: &Arc<Self>, peer: SiteId, stake: Stake, handler: Handler) -> Arc<Link> {
        if stake == Stake::Site {
            lock(&self.spare).host = Some(peer);
        }
        let link = Link::new((LinkId(random()), peer), self.clone(), &self.config, stake, handler);
        match &mut *lock(&self.links) {
            Some(links) => _ = links.open.insert(link.id, link.clone()),
            None => link.close(),
        }
        link
    }

    /// A frame that cannot be read is like one that was lost.
    fn receive(self: &Arc<Self>, bytes: &[u8], source: Source) {
        let Some((frame, piece)) = Frame::read(bytes) else { return };
        lock(&self.spare).hear(frame.sender, source);
        match self.link_of(&frame) {
            Some(link) => link.receive(frame.body, piece),
            // So a site that has been given up learns of it as soon as it is back.
            None if matches!(frame.body, Body::Data { is_opening: false, .. }) => {
                self.put(frame.sender, frame.link, Body::Reset, &[]);
            }
            None => {}
        }
    }

    fn link_of(self: &Arc<Self>, frame: &Frame) -> Option<Arc<Link>> {
        let mut links = lock(&self.links);
        let Links { open, acceptor } = links.as_mut()?;
        if let (Body::Data { is_opening: true, .. }, Some(handler)) = (&frame.body, acceptor) {
            let ends = (frame.link, frame.sender);
            let new = || Link::new(ends, self.clone(), &self.config, Stake::Site, handler.clone());
            open.entry(frame.link).or_insert_with(new);
        }
        open.get(&frame.link).cloned()
    }

    /// `None` once it is closed.
    fn open_links(&self) -> Option<Vec<Arc<Link>>> {
        Some(lock(&self.links).as_ref()?.open.values().cloned().collect())
    }

    /// Other systems never block in closing a non-blocking socket.
    fn stop_lingering(&self) {
        #[cfg(target_os = "linux")]
        lock(&self.sockets).stop_lingering();
    }

    fn tick(self: &Arc<Self>) {
        // Zenoh connects at any time, and closes a silent connection after half a lease.
        let (period, mut sweep) =
            ((self.config.lease / 4).min(Duration::from_secs(1)), Instant::now());
        loop {
            if Instant::now() >= sweep {
                self.stop_lingering();
                sweep = Instant::now() + period;
            }
            // Set before looking, so that a link which gets busy after its turn is not missed.
            self.is_dozing.store(true, SeqCst);
            let Some(links) = self.open_links() else { return };
            self.dial_if_cut_off();
            let mut wake = sweep.min(Instant::now() + heartbeat(self.config.lease));
            for link in links {
                match link.tick() {
                    Some(due) => wake = wake.min(due),
                    None => {
                        lock(&self.links).iter_mut().for_each(|it| _ = it.open.remove(&link.id))
                    }
                }
            }
            let sleep = wake.saturating_duration_since(Instant::now());
            self.is_dozing.fetch_and(sleep > PROBE_PERIOD, SeqCst);
            thread::park_timeout(sleep);
        }
    }

    /// Ends all links, without telling their handlers, and returns once the session is closed.
    pub fn close(&self) {
        self.closing.call_once(|| {
            let links = lock(&self.links).take();
            links.iter().flat_map(|links| links.open.values()).for_each(|link| link.close());
            self.timer.get().inspect(|timer| timer.unpark());
            // Closing may lose what is under way, and a host that misses the reset waits for a lease before it
            // shuts down. A query follows the reset on its way, so its reply shows that that has arrived.
            let host = lock(&self.spare).host;
            host.inspect(|&host| _ = self.reaches(host));
            self.stop_lingering();
            lock(&self.spare).replace(None);
            // Others learn of the end from the resets or the lease, whether or not this succeeds.
            let _ = self.session().close().wait();
        });
    }
}

impl Medium for Network {
    fn put(&self, receiver: SiteId, link: LinkId, body: Body, piece: &[u8]) {
        let frame = Frame { link, sender: self.address.site, body }.write(piece);
        let put = |session: &Session, frame| {
            let put = session.put(self.key(receiver), frame);
            // This fails only on a closed session.
            let _ = put.congestion_control(CongestionControl::Drop).express(true).wait();
        };
        let spare = lock(&self.spare).session.clone();
        spare.inspect(|spare| put(spare, frame.clone()));
        put(self.session(), frame);
    }

    fn rouse(&self) {
        if self.is_dozing.swap(false, SeqCst) {
            self.timer.get().inspect(|timer| timer.unpark());
        }
    }

    fn count_sent(&self, bytes: usize) {
        self.meter.sent.fetch_add(bytes as u64, Relaxed);
    }

    fn count_received(&self, bytes: usize) {
        self.meter.received.fetch_add(bytes as u64, Relaxed);
    }
}

/// Dropping a session blocks on Zenoh's runtime, even if it is closed. The last owner may be a task, or
/// one of Zenoh's own callbacks.
impl Drop for Network {
    fn drop(&mut self) {
        let remains = (lock(&self.token).take(), self.session.take());
        spawn("reo-close", move || drop(remains));
    }
}

/// Makes any name one chunk of a key, in which `/`, `*`, `$`, `?`, `#` and `@` would have a meaning.
fn escape(name: &str) -> String {
    let mut chunk = String::from(if name.is_empty() { "%" } else { "" });
    for byte in name.bytes() {
        if byte.is_ascii_alphanumeric() || b"-_.".contains(&byte) {
            chunk.push(byte.into());
        } else {
            write!(chunk, "%{byte:02X}").expect("a string takes any text");
        }
    }
    chunk
}
