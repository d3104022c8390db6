//! A site's Zenoh session: its key space, its liveliness, and ordered streams of messages.
//!
//! Under `reo/<name>/`:
//!
//! | Key | Use |
//! |---|---|
//! | `host/<version>/<host>` | the host's liveliness token |
//! | `member/<host>/<site>` | another site's liveliness token |
//! | `to/<receiver>/<sender>` | messages |
//! | `value/<site>` | queries for values |

use std::fmt::Write;
use std::hash::{BuildHasher, RandomState};
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use zenoh::key_expr::KeyExpr;
use zenoh::liveliness::LivelinessToken;
use zenoh::qos::CongestionControl;
use zenoh::sample::SampleKind;
use zenoh::{Session, Wait};

use super::config::{Config, Role};
use super::wire::{self, Address, Message, Numbered, Payload, SiteId};
use super::{Error, lock, spawn};

/// The bytes of serialised values that a site has exchanged with other sites. Headers are not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// Bytes that left the site.
    pub sent: u64,
    /// Bytes that reached the site.
    pub received: u64,
}

#[derive(Default)]
pub(super) struct Meter(AtomicU64);

impl Meter {
    pub fn count(&self, payload: Option<&Payload>) {
        self.0.fetch_add(payload.map_or(0, Payload::len) as u64, Relaxed);
    }
}

pub(super) struct Network {
    /// `None` only while it is being dropped.
    session: Option<Session>,
    pub config: Config,
    pub address: Address,
    pub sent: Meter,
    pub received: Arc<Meter>,
    prefix: String,
    token: Mutex<Option<LivelinessToken>>,
}

/// A liveliness token came or went.
pub(super) struct Presence {
    /// The last chunk but one of the token's key.
    pub group: String,
    pub site: SiteId,
    pub alive: bool,
}

/// What came in from one sender; `None` is a frame that could not be read.
pub(super) type Incoming<M> = Option<Numbered<M>>;

impl Network {
    pub fn open(config: &Config, name: &str, role: Role) -> Result<Arc<Self>, Error> {
        let (session, loopback) = config.open(role)?;
        let site = SiteId(RandomState::new().hash_one(session.zid()));
        Ok(Arc::new(Self {
            session: Some(session),
            config: config.clone(),
            address: Address { site, loopback },
            sent: Meter::default(),
            received: Arc::default(),
            prefix: format!("reo/{}", escape(name)),
            token: Mutex::default(),
        }))
    }

    pub fn session(&self) -> &Session {
        self.session.as_ref().expect("the network has not been dropped")
    }

    pub fn traffic(&self) -> Traffic {
        Traffic { sent: self.sent.0.load(Relaxed), received: self.received.0.load(Relaxed) }
    }

    pub fn value_key(&self, site: SiteId) -> String {
        format!("{}/value/{}", self.prefix, site.0)
    }

    /// Shows this site as alive under `group` until the session ends.
    pub fn announce(&self, group: &str) -> Result<(), Error> {
        let key = format!("{}/{group}/{}", self.prefix, self.address.site.0);
        let token =
            self.session().liveliness().declare_token(key).wait().map_err(Error::network)?;
        *lock(&self.token) = Some(token);
        Ok(())
    }

    /// Reports the sites that are, and will be, announced under `groups`.
    pub fn watch(
        &self,
        groups: &str,
        report: impl Fn(Presence) + Send + Sync + 'static,
    ) -> Result<(), Error> {
        let callback = move |sample: zenoh::sample::Sample| {
            if let Some((group, site)) = last_chunks(sample.key_expr()) {
                report(Presence {
                    group: group.into(),
                    site,
                    alive: sample.kind() == SampleKind::Put,
                });
            }
        };
        let liveliness = self.session().liveliness();
        let subscriber = liveliness.declare_subscriber(format!("{}/{groups}/*", self.prefix));
        subscriber.history(true).callback(callback).background().wait().map_err(Error::network)
    }

    /// Passes on the messages for this site. `deliver` runs on Zenoh's threads, so it must not wait.
    pub fn listen<M: Message>(
        &self,
        deliver: impl Fn(SiteId, Incoming<M>) + Send + Sync + 'static,
    ) -> Result<(), Error> {
        let received = self.received.clone();
        let callback = move |sample: zenoh::sample::Sample| {
            if let Some((_, sender)) = last_chunks(sample.key_expr()) {
                let incoming: Incoming<M> = wire::unframe(&sample.payload().to_bytes());
                received.count(incoming.as_ref().and_then(|numbered| numbered.message.payload()));
                deliver(sender, incoming);
            }
        };
        let subscriber = self
            .session()
            .declare_subscriber(format!("{}/to/{}/*", self.prefix, self.address.site.0));
        subscriber.callback(callback).background().wait().map_err(Error::network)
    }

    pub fn outbox<M>(self: &Arc<Self>, receiver: SiteId) -> Outbox<M> {
        let key = format!("{}/to/{}/{}", self.prefix, receiver.0, self.address.site.0);
        let key = key.try_into().expect("an escaped name and numbers make a valid key");
        Outbox { network: self.clone(), key, last: Mutex::new(0), messages: PhantomData }
    }

    pub fn close(&self) {
        // Others learn of the end from the closed connection or the lease, whether or not this succeeds.
        let _ = self.session().close().wait();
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

/// The sending end of a stream.
///
/// Zenoh keeps the order of messages of one priority on one route. With [`CongestionControl::Block`] it drops none
/// without also closing the connection, but a route can change; the numbers let the receiver notice.
pub(super) struct Outbox<M> {
    network: Arc<Network>,
    key: KeyExpr<'static>,
    last: Mutex<u64>,
    messages: PhantomData<fn(M)>,
}

impl<M: Message> Outbox<M> {
    /// Sends outside the stream. Until each side's subscriber is known to the other, a message can vanish.
    pub fn greet(&self, message: M) {
        self.put(0, message);
    }

    pub fn send(&self, message: M) {
        let mut last = lock(&self.last);
        *last += 1;
        self.put(*last, message);
    }

    fn put(&self, number: u64, message: M) {
        self.network.sent.count(message.payload());
        let put = self.network.session().put(&self.key, wire::frame(&Numbered { number, message }));
        // This fails only on a closed session, whose site has ended already.
        let _ = put.congestion_control(CongestionControl::Block).express(true).wait();
    }
}

/// The receiving end of a stream.
#[derive(Default)]
pub(super) struct Inbox {
    last: u64,
}

/// A message is missing or unreadable, so the two sides no longer agree on what has happened.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Broken;

impl Inbox {
    /// Gives the next message of the stream, or `None` for a repeat or a greeting.
    pub fn accept<M>(&mut self, incoming: Incoming<M>) -> Result<Option<M>, Broken> {
        let Numbered { number, message } = incoming.ok_or(Broken)?;
        match number.saturating_sub(self.last) {
            0 => Ok(None),
            1 => {
                self.last = number;
                Ok(Some(message))
            }
            _ => Err(Broken),
        }
    }
}

fn last_chunks(key: &str) -> Option<(&str, SiteId)> {
    let mut chunks = key.rsplit('/');
    let site = SiteId(chunks.next()?.parse().ok()?);
    Some((chunks.next()?, site))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_skips_repeats_and_breaks_at_a_gap() {
        let mut inbox = Inbox::default();
        let mut accept = |number| inbox.accept(Some(Numbered { number, message: number }));
        assert_eq!(
            [1, 0, 2, 2, 4].map(&mut accept),
            [Ok(Some(1)), Ok(None), Ok(Some(2)), Ok(None), Err(Broken)]
        );
        assert_eq!(inbox.accept::<u64>(None), Err(Broken));
    }
}
