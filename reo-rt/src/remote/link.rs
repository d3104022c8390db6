//! A stream between two sites that outlives Zenoh's connections, and ends after a lease of silence.
//!
//! Zenoh takes a site's liveliness away with its connection, and loses what was under way. It is used here only to
//! carry frames, which it may drop: if it had to block instead, a frozen site would stop whoever sends to it, and
//! every router on the way.

use serde::{Deserialize, Serialize};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::config::{Config, LONGEST_LEASE};
use super::lock;
use super::stream::{Header, Stream};
use super::wire::{self, Message, SiteId, VERSION};

/// How soon a link that is not idle acknowledges, or finds that its last frame was lost.
pub(super) const PROBE_PERIOD: Duration = Duration::from_millis(20);

/// Drawn at random by the site that opens the link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct LinkId(pub u64);

/// On the wire: the version in one byte, this, the bytes of a piece, and a CRC-32 of all that.
///
/// The checksum is there because Zenoh, when it gives a connection up, may follow half a batch with the next.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Frame {
    pub link: LinkId,
    pub sender: SiteId,
    pub body: Body,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Body {
    Data {
        /// Its sender has had no frame of this link yet.
        is_opening: bool,
        lease_ms: u32,
        header: Header,
    },
    /// Its sender has ended the link.
    Reset,
}

impl Frame {
    pub fn write(&self, piece: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(piece.len() + 80);
        bytes.push(VERSION);
        wire::append(self, &mut bytes);
        bytes.extend_from_slice(piece);
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    pub fn read(bytes: &[u8]) -> Option<(Self, &[u8])> {
        let (bytes, checksum) = bytes.split_last_chunk()?;
        (crc32fast::hash(bytes).to_le_bytes() == *checksum).then_some(())?;
        postcard::take_from_bytes(bytes.strip_prefix(&[VERSION])?).ok()
    }
}

/// What a link needs of its network.
pub(super) trait Medium: Send + Sync {
    fn put(&self, receiver: SiteId, link: LinkId, body: Body, piece: &[u8]);

    /// A link is no longer idle.
    fn rouse(&self);

    fn count_sent(&self, bytes: usize);

    fn count_received(&self, bytes: usize);
}

/// Gets a link's messages in order, and `None` when the other site has ended it, fallen silent or made no sense.
/// It runs on Zenoh's threads, so it must not wait.
pub(super) type Handler = Arc<dyn Fn(&Arc<Link>, Option<Message>) + Send + Sync>;

/// What it means to give a link up, which decides how long its other site may be silent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stake {
    /// A site is lost. The last sign of life came before the break, and Zenoh needs time to connect again after it.
    Site,
    /// Values take the way through the host.
    Shortcut,
}

pub(super) struct Link {
    pub id: LinkId,
    pub peer: SiteId,
    medium: Arc<dyn Medium>,
    lease: Duration,
    stake: Stake,
    /// Held while the handler runs, since Zenoh calls from several threads. The handler may send.
    delivering: Mutex<()>,
    /// `None` once the link has ended.
    open: Mutex<Option<Open>>,
}

struct Open {
    stream: Stream,
    handler: Handler,
    /// Known from the other site's first frame.
    peer_lease: Option<Duration>,
    heard: Instant,
    spoken: Instant,
}

/// How often an idle link shows that its site is alive.
pub(super) fn heartbeat(lease: Duration) -> Duration {
    lease / 16
}

impl Link {
    pub fn new(
        (id, peer): (LinkId, SiteId),
        medium: Arc<dyn Medium>,
        &Config { lease, .. }: &Config,
        stake: Stake,
        handler: Handler,
    ) -> Arc<Self> {
        let (stream, now) = (Stream::new(lease / 8), Instant::now());
        let open = Some(Open { stream, handler, peer_lease: None, heard: now, spoken: now }).into();
        Arc::new(Self { id, peer, medium, lease, stake, delivering: Mutex::default(), open })
    }

    /// `None` if it has ended, is a shortcut, or has not heard of the other site.
    pub fn peer_lease(&self) -> Option<Duration> {
        lock(&self.open).as_ref()?.peer_lease.filter(|_| self.stake == Stake::Site)
    }

    /// Never waits for the other site. Tells whether the link is still open.
    pub fn send(&self, message: Message) -> bool {
        let Some(open) = &mut *lock(&self.open) else { return false };
        self.medium.count_sent(message.value_bytes());
        open.stream.push(message);
        self.flush(open, Instant::now());
        self.medium.rouse();
        true
    }

    fn flush(&self, open: &mut Open, now: Instant) {
        let (is_opening, lease_ms) = (open.peer_lease.is_none(), self.lease.as_millis() as u32);
        while let Some((header, piece)) = open.stream.pull(now) {
            self.medium.put(self.peer, self.id, Body::Data { is_opening, lease_ms, header }, piece);
            open.spoken = now;
        }
    }

    pub fn receive(self: &Arc<Self>, body: Body, piece: &[u8]) {
        let _delivering = lock(&self.delivering);
        let Body::Data { lease_ms, header, .. } = body else { return self.give_up() };
        let mut guard = lock(&self.open);
        let Some(open) = &mut *guard else { return };
        open.heard = Instant::now();
        open.peer_lease = Some(Duration::from_millis(lease_ms.into()).min(LONGEST_LEASE));
        let Ok(messages) = open.stream.accept(header, piece, open.heard) else {
            drop(guard);
            return self.give_up();
        };
        self.flush(open, open.heard);
        if !open.stream.is_idle() {
            self.medium.rouse();
        }
        let handler = open.handler.clone();
        drop(guard);
        for message in messages {
            self.medium.count_received(message.value_bytes());
            handler(self, Some(message));
        }
    }

    /// Does what is due by now, and tells when to come back, unless the link has ended.
    pub fn tick(self: &Arc<Self>) -> Option<Instant> {
        let (mut guard, now) = (lock(&self.open), Instant::now());
        let open = guard.as_mut()?;
        let lease = open.peer_lease.unwrap_or(self.lease);
        let expiry = open.heard + if self.stake == Stake::Site { lease * 5 / 4 } else { lease / 2 };
        if now >= expiry {
            drop(guard);
            let _delivering = lock(&self.delivering);
            self.give_up();
            return None;
        }
        let beat = heartbeat(self.lease);
        let period = if open.stream.is_idle() { beat } else { beat.min(PROBE_PERIOD) };
        if now >= open.spoken + period {
            open.stream.probe();
            self.flush(open, now);
        }
        Some(expiry.min(open.spoken + period))
    }

    fn give_up(self: &Arc<Self>) {
        if let Some(handler) = self.end() {
            handler(self, None);
        }
    }

    /// Ends the link at both sites, and drops what has not arrived. The handler is not told.
    pub fn close(&self) {
        self.end();
    }

    fn end(&self) -> Option<Handler> {
        let open = lock(&self.open).take()?;
        self.medium.put(self.peer, self.id, Body::Reset, &[]);
        Some(open.handler)
    }
}
