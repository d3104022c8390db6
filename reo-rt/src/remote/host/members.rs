//! How sites come and go.

use crossbeam_channel::Receiver;
use std::sync::Arc;
use std::time::Instant;

use super::ledger::Transfer;
use super::{Event, Host, Notice};
use crate::remote::Error;
use crate::remote::link::Link;
use crate::remote::wire::{
    Address, Answer, Format, JoinerId, Message, Outcome, Payload, PortId, Request, SiteId, ToHost,
    ToMember, ValueId,
};

/// Another site, from when it is let in until its link ends.
pub(super) struct Guest {
    link: Arc<Link>,
    /// `None` once it has been told goodbye.
    address: Option<Address>,
}

impl Host {
    pub(super) fn tell(&self, site: SiteId, message: ToMember) {
        match self.guests.get(&site) {
            _ if site == self.me => self.near.handle(message),
            Some(Guest { link, address: Some(_) }) => _ = link.send(Message::ToMember(message)),
            _ => {}
        }
    }

    pub(super) fn tell_all(&self, message: impl Fn() -> ToMember) {
        self.guests.keys().chain([&self.me]).for_each(|&site| self.tell(site, message()));
    }

    pub(super) fn address(&self, site: SiteId) -> Option<Address> {
        let own = (site == self.me).then_some(self.network.address);
        own.or_else(|| self.guests.get(&site)?.address)
    }

    pub(super) fn on_link(&mut self, link: &Arc<Link>, message: Option<Message>) {
        let site = link.peer;
        match (self.guests.get(&site), message) {
            (Some(guest), _) if guest.link.id != link.id => link.close(),
            (Some(Guest { address: None, .. }), Some(_)) => {}
            (Some(_), Some(Message::ToHost(message))) => self.on_message(site, message),
            (Some(_), _) => self.expel(site),
            (None, Some(Message::ToHost(ToHost::Request(id, request)))) if site != self.me => {
                let answer = Answer::from(self.admit(link, request));
                link.send(Message::ToMember(ToMember::Answer(id, answer)));
            }
            (None, _) => link.close(),
        }
    }

    fn admit(&mut self, link: &Arc<Link>, request: Request) -> Outcome {
        let Request::Attach { definition, format, loopback } = request else {
            return Outcome::Failed(Error::HostLost);
        };
        let other_format = (format != self.network.config.format).then(|| match format {
            Format::Postcard => "the host has `Config::self_describing`, and it has not".into(),
            Format::MessagePack => "it has `Config::self_describing`, and the host has not".into(),
        });
        if let Some(difference) = definition.difference(&self.definition).or(other_format) {
            return Outcome::Failed(Error::Mismatch(difference));
        }
        let site = link.peer;
        self.guests
            .insert(site, Guest { link: link.clone(), address: Some(Address { site, loopback }) });
        self.near.depot.add_neighbour(link);
        self.fault.iter().for_each(|fault| self.tell(site, ToMember::Fault(fault.clone())));
        Outcome::Done
    }

    /// Gives up on a site whose link has ended, or whose messages make no sense.
    pub(super) fn expel(&mut self, site: SiteId) {
        if let Some(Guest { link, .. }) = self.guests.remove(&site) {
            link.close();
            self.near.depot.lose(&link);
        }
        // First, so that closing one of its ports cannot hand it a value through another.
        self.abandon_operations(site);
        self.dismiss(site, Vec::new());
        let open = Vec::from_iter(
            self.ports.values().filter(|port| port.is_open_at(site)).map(|it| it.joiner),
        );
        // While others can join, a party that leaves disconnects nobody.
        if open.iter().any(|joiner| joiner.is_none_or(|it| self.joiners[it.0].is_closed)) {
            self.report(Error::SiteLost);
        } else if !open.is_empty() {
            self.tell_all(|| ToMember::PartiesLost);
        }
        self.close_ports(|owner| owner == Some(site));
    }

    pub(super) fn on_leave(&mut self, site: SiteId) {
        if site == self.me {
            self.closing = Some(Instant::now() + self.network.config.lease);
            (0..self.joiners.len()).for_each(|joiner| self.close_joiner(JoinerId(joiner)));
            return self.close_ports(|owner| owner.is_none_or(|owner| owner == site));
        }
        self.close_ports(|owner| owner == Some(site));
        // Closing may drop values, which then need no handing over.
        self.settle();
        for value in self.ledger.owed_by(site) {
            self.ledger.start(Transfer::Handover(value), value, self.me);
            let notify = self.notify.clone();
            let arrived = move |payload| drop(notify.send(Notice::Arrived(value, payload)));
            self.near.depot.obtain(value, self.address(site), arrived);
        }
        self.leaving.insert(site);
    }

    pub(super) fn take_over(&mut self, value: ValueId, payload: Option<Payload>) {
        if let Some(payload) = payload.filter(|_| self.ledger.contains(value)) {
            self.near.depot.hold(value, payload);
            self.ledger.enter(value, self.me);
        }
        self.ledger.finish(Transfer::Handover(value));
    }

    pub(super) fn dismiss_leavers(&mut self) {
        for site in self
            .leaving
            .iter()
            .copied()
            .filter(|&site| !self.ledger.is_busy(site))
            .collect::<Vec<_>>()
        {
            self.dismiss(site, Vec::new());
        }
    }

    fn dismiss(&mut self, site: SiteId, ended: Vec<PortId>) {
        self.tell(site, ToMember::Goodbye { ended });
        if let Some(guest) = self.guests.get_mut(&site) {
            guest.address = None;
        }
        self.leaving.remove(&site);
        self.ledger.remove_site(site);
    }

    /// Whether a host whose own site has left still has values to deliver.
    pub(super) fn is_needed(&self, deadline: Instant) -> bool {
        self.has_transfers()
            || (Instant::now() < deadline && self.ports.values().any(|port| port.may_deliver()))
    }

    pub(super) fn shut_down(&mut self, events: &Receiver<Event>) {
        let ended = self.ended_ports();
        for site in self.guests.keys().copied().collect::<Vec<_>>() {
            self.dismiss(site, ended.clone());
        }
        // Each site ends its link once it has had the goodbye, which may have to be sent again.
        let deadline = Instant::now() + self.network.config.lease;
        while !self.guests.is_empty()
            && let Ok(event) = events.recv_deadline(deadline)
        {
            if let Event::Far(link, None) = event {
                self.guests.remove(&link.peer);
            }
        }
    }
}
