//! Claims, sends and receives on behalf of sites.

use crossbeam_channel::Sender;
use std::sync::{Arc, Mutex};
use std::task::{Wake, Waker};
use std::time::Instant;

use super::bridge::{Bridge, Completion, Pending};
use super::ledger::Transfer;
use super::source::Source;
use super::tags::{Name, Tag, Trouble};
use super::{Host, Notice};
use crate::remote::Error;
use crate::remote::definition::Erased;
use crate::remote::wire::{
    Answer, Offer, Outcome, Patience, PortId, Request, RequestId, SiteId, ToMember, ValueId,
};
use reo_automata::net::Kind;

pub(super) struct Port {
    bridge: Bridge,
    owner: Option<SiteId>,
    closed: bool,
}

impl Port {
    pub fn new(port: Erased, trouble: Arc<Mutex<Trouble>>) -> Self {
        Self { bridge: Bridge(port, trouble), owner: None, closed: false }
    }

    pub fn is_open_at(&self, site: SiteId) -> bool {
        self.owner == Some(site) && !self.closed
    }

    pub fn may_deliver(&self) -> bool {
        self.bridge.kind() == Kind::Output && !self.bridge.is_disconnected()
    }

    pub fn trouble(&self) -> Option<Error> {
        self.bridge.trouble()
    }
}

pub(super) struct Operation {
    port: PortId,
    pending: Pending,
}

struct Ready(Sender<Notice>, SiteId, RequestId);

impl Wake for Ready {
    fn wake(self: Arc<Self>) {
        let _ = self.0.send(Notice::Ready(self.1, self.2));
    }
}

impl Host {
    pub(super) fn on_request(&mut self, site: SiteId, id: RequestId, request: Request) {
        let owned = |port: PortId| self.ports.get(port.0).filter(|port| port.owner == Some(site));
        let usable = |port, kind| owned(port).is_some_and(|port| port.bridge.kind() == kind);
        match request {
            _ if self.pending.contains_key(&(site, id)) => self.expel(site),
            Request::Claim(port) if port.0 < self.ports.len() => {
                let outcome = match &mut self.ports[port.0] {
                    Port { owner: Some(_), .. } => Outcome::Failed(Error::Claimed),
                    Port { closed: true, .. } => Outcome::Failed(Error::HostLost),
                    Port { owner, .. } => {
                        *owner = Some(site);
                        Outcome::Done
                    }
                };
                self.answer(site, id, outcome);
            }
            Request::Send(port, patience, offer) if usable(port, Kind::Input) => {
                let Some(sent) = self.send(site, port, offer) else { return self.expel(site) };
                match sent {
                    // In one process, this is the call that the panic would have unwound.
                    Ok(pending) if self.ports[port.0].trouble() == Some(Error::Poisoned) => {
                        self.ports[port.0].bridge.collect(pending);
                        self.report(Error::Poisoned);
                        self.answer(site, id, Outcome::Disconnected);
                    }
                    Ok(pending) => self.post(site, id, port, patience, pending),
                    Err(error) => self.answer(site, id, Outcome::Failed(error)),
                }
            }
            Request::Receive(port, patience) if usable(port, Kind::Output) => {
                let pending = self.ports[port.0].bridge.receive();
                self.post(site, id, port, patience, pending);
            }
            Request::Watch(port) if owned(port).is_some() => {
                let pending = self.ports[port.0].bridge.watch();
                self.post(site, id, port, Patience::UntilWithdrawn, pending);
            }
            Request::Close(port) if owned(port).is_some() => {
                self.close(port);
                self.answer(site, id, Outcome::Done);
            }
            Request::AwaitEnd => {
                self.awaiting_end.push((site, id));
                self.announce_end();
            }
            _ => self.expel(site),
        }
    }

    /// Posts a send, or gives `None` if the identifier of its value is in use.
    fn send(
        &mut self,
        origin: SiteId,
        port: PortId,
        offer: Offer,
    ) -> Option<Result<Pending, Error>> {
        let bridge = &self.ports[port.0].bridge;
        let (value, verdicts) = match offer {
            Offer::Inline(payload) => return Some(bridge.send(&payload)),
            Offer::Kept { serial, verdicts } => (ValueId { origin, serial }, verdicts),
        };
        if self.ledger.contains(value) {
            return None;
        }
        self.ledger.enter(value, origin);
        let (holder, depot) = (self.address(origin), self.near.depot.clone());
        let source = Source::new(value, holder, bridge.0.codec, depot, self.notify.clone());
        let name = Name::new(value, self.notify.clone());
        Some(Ok(bridge.send_by_name(Tag::new(name, verdicts, source))))
    }

    fn post(
        &mut self,
        site: SiteId,
        id: RequestId,
        port: PortId,
        patience: Patience,
        pending: Pending,
    ) {
        let waker = Arc::new(Ready(self.notify.clone(), site, id));
        if patience == Patience::UntilWithdrawn
            && self.ports[port.0].bridge.wake_when_over(&pending, &Waker::from(waker))
        {
            self.pending.insert((site, id), Operation { port, pending });
        } else {
            self.complete(site, id, Operation { port, pending });
        }
    }

    /// Answers a request with what has become of it, and withdraws it if it still waits.
    pub(super) fn conclude(&mut self, site: SiteId, id: RequestId) {
        if let Some(operation) = self.pending.remove(&(site, id)) {
            self.complete(site, id, operation);
        }
    }

    /// Latest first, so that withdrawing one send cannot let the next one fire.
    pub(super) fn abandon_operations(&mut self, site: SiteId) {
        self.awaiting_end.retain(|&(waiter, _)| waiter != site);
        let mut abandoned: Vec<_> =
            self.pending.extract_if(|&(owner, _), _| owner == site).collect();
        abandoned.sort_unstable_by_key(|&((_, id), _)| id);
        for (_, Operation { port, pending }) in abandoned.into_iter().rev() {
            self.ports[port.0].bridge.collect(pending);
        }
    }

    fn complete(&mut self, site: SiteId, id: RequestId, Operation { port, pending }: Operation) {
        let completion = self.ports[port.0].bridge.collect(pending);
        if let (
            Some(deadline),
            Completion::Named(_) | Completion::Value(..) | Completion::Failed(_),
        ) = (&mut self.closing, &completion)
        {
            *deadline = Instant::now() + self.network.config.lease;
        }
        let outcome = match completion {
            Completion::Sent => Outcome::Done,
            Completion::Withdrawn => Outcome::Withdrawn,
            Completion::Disconnected => {
                self.report_trouble();
                Outcome::Disconnected
            }
            Completion::Named(value) => return self.deliver(site, id, value),
            Completion::Failed(error) => Outcome::Failed(error),
            Completion::Value(payload, _) if payload.len() <= self.network.config.inline_up_to => {
                Outcome::Received(payload)
            }
            Completion::Value(payload, tag) => {
                // A large value made by a user function: from here on its clones share one name.
                let value = self.near.depot.hold_new(payload);
                self.ledger.enter(value, self.me);
                tag.unwrap_or_default().christen(Name::new(value, self.notify.clone()));
                return self.deliver(site, id, value);
            }
        };
        self.answer(site, id, outcome);
    }

    fn deliver(&mut self, site: SiteId, id: RequestId, value: ValueId) {
        let holder = self.ledger.start(Transfer::Delivery(site, id), value, site);
        self.tell(
            site,
            ToMember::Answer(
                id,
                Answer::Fetch(value, holder.and_then(|holder| self.address(holder))),
            ),
        );
    }

    fn answer(&self, site: SiteId, id: RequestId, outcome: Outcome) {
        self.tell(site, ToMember::Answer(id, Answer::Final(outcome)));
    }

    pub(super) fn close_ports(&mut self, of: impl Fn(Option<SiteId>) -> bool) {
        for port in 0..self.ports.len() {
            if of(self.ports[port].owner) {
                self.close(PortId(port));
            }
        }
    }

    fn close(&mut self, port: PortId) {
        let port = &mut self.ports[port.0];
        port.closed = true;
        port.bridge.close();
        self.report_trouble();
        self.announce_end();
    }

    fn announce_end(&mut self) {
        if !self.awaiting_end.is_empty() && self.ports.iter().all(|port| port.closed) {
            for (site, id) in std::mem::take(&mut self.awaiting_end) {
                self.answer(site, id, Outcome::Done);
            }
        }
    }

    /// The ports on which an operation would fail even if the host stayed.
    pub(super) fn ended_ports(&self) -> Vec<PortId> {
        (0..self.ports.len())
            .filter(|&port| self.ports[port].bridge.is_disconnected())
            .map(PortId)
            .collect()
    }
}
