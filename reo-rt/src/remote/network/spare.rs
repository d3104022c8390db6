//! A second session, for as long as the first does not get through.
//!
//! Zenoh connects again by itself, but not always in time. It never does if a connection fails just as it opens. And
//! it cannot close a TLS connection whose buffer is full, while which the other end refuses a new one from the same
//! session. Links do not care which session carries their frames.

use std::sync::Arc;
use std::time::Instant;
use zenoh::{Session, Wait};

use super::{Network, Source};
use crate::remote::wire::SiteId;
use crate::remote::{lock, spawn};

pub(super) struct Spare {
    pub session: Option<Session>,
    /// For a member, the only site whose frames count.
    pub host: Option<SiteId>,
    heard: Instant,
    dialed: Instant,
    replaced: Instant,
}

impl Spare {
    pub fn new() -> Self {
        let now = Instant::now();
        Self { session: None, host: None, heard: now, dialed: now, replaced: now }
    }

    pub fn replace(&mut self, session: Option<Session>) {
        if let Some(old) = std::mem::replace(&mut self.session, session) {
            spawn("reo-close", move || drop(old.close().wait()));
        }
    }

    pub fn hear(&mut self, sender: SiteId, source: Source) {
        if self.host.is_none_or(|host| host == sender) {
            self.heard = Instant::now();
            if source == Source::Main {
                self.replace(None);
            }
        }
    }
}

impl Network {
    /// Whether Zenoh has had its chance. It gives a connection up after half the lease of the other end.
    fn is_cut_off(&self) -> bool {
        let links = self.open_links().unwrap_or_default();
        let lease = links.iter().filter_map(|link| link.peer_lease()).min();
        lease.is_some_and(|lease| lock(&self.spare).heard.elapsed() > lease * 5 / 8)
    }

    /// Attempts overlap, since TCP waits a second and more before it repeats one.
    pub(super) fn dial_if_cut_off(self: &Arc<Self>) {
        if lock(&self.spare).dialed.elapsed() >= self.config.lease / 8 && self.is_cut_off() {
            lock(&self.spare).dialed = Instant::now();
            let network = self.clone();
            spawn("reo-dial", move || network.dial());
        }
    }

    fn dial(self: &Arc<Self>) {
        let Some(session) = self.config.open_spare(self.role) else { return };
        if self.is_cut_off() && self.listen(&session, Source::Spare).is_ok() {
            let mut spare = lock(&self.spare);
            // A peer's session opens before it is connected, so the last one gets some time.
            if spare.replaced.elapsed() >= self.config.lease / 4 && lock(&self.links).is_some() {
                spare.replaced = Instant::now();
                return spare.replace(Some(session));
            }
        }
        let _ = session.close().wait();
    }
}
