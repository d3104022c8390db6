//! How sites come and go.

use crossbeam_channel::Receiver;
use std::time::Instant;

use super::ledger::Transfer;
use super::{Event, Host, Notice};
use crate::remote::Error;
use crate::remote::network::{Inbox, Incoming, Outbox, Presence};
use crate::remote::wire::{Address, Numbered, Payload, PortId, SiteId, ToHost, ToMember, ValueId};

/// Another site, for as long as its liveliness token is there.
pub(super) struct Guest {
    stage: Stage,
    inbox: Inbox,
    outbox: Outbox<ToMember>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Seen,
    Welcomed,
    Joined(Address),
    Dismissed,
}

impl Host {
    pub(super) fn tell(&self, site: SiteId, message: ToMember) {
        match self.guests.get(&site) {
            _ if site == self.me => self.near.handle(message),
            Some(Guest { stage: Stage::Joined(_), outbox, .. }) => outbox.send(message),
            _ => {}
        }
    }

    pub(super) fn address(&self, site: SiteId) -> Option<Address> {
        match self.guests.get(&site) {
            Some(Guest { stage: Stage::Joined(address), .. }) => Some(*address),
            _ => (site == self.me).then_some(self.network.address),
        }
    }

    pub(super) fn on_presence(&mut self, &Presence { site, alive, .. }: &Presence) {
        if site == self.me {
            return;
        }
        if alive {
            let guest = || Guest {
                stage: Stage::Seen,
                inbox: Inbox::default(),
                outbox: self.network.outbox(site),
            };
            self.guests.entry(site).or_insert_with(guest);
        } else if self.guests.remove(&site).is_some() {
            self.expel(site);
        }
    }

    pub(super) fn on_frame(&mut self, site: SiteId, incoming: Incoming<ToHost>) {
        let Some(guest) =
            self.guests.get_mut(&site).filter(|guest| guest.stage != Stage::Dismissed)
        else {
            return;
        };
        if let Some(Numbered { message: ToHost::Hello(definition), .. }) = &incoming {
            if let Some(difference) = definition.difference(&self.definition) {
                return guest.outbox.greet(ToMember::Refused(Error::Mismatch(difference)));
            }
            if guest.stage == Stage::Seen {
                guest.stage = Stage::Welcomed;
            }
            return guest.outbox.greet(ToMember::Welcome);
        }
        match (guest.inbox.accept(incoming), guest.stage) {
            (Ok(None), _) => {}
            (Ok(Some(ToHost::Join { loopback })), Stage::Welcomed) => {
                guest.stage = Stage::Joined(Address { site, loopback });
                self.fault
                    .iter()
                    .for_each(|fault| guest.outbox.send(ToMember::Fault(fault.clone())));
            }
            (Ok(Some(message)), Stage::Joined(_)) => self.on_message(site, message),
            _ => self.expel(site),
        }
    }

    /// Gives up on a site that is lost, or whose messages make no sense.
    pub(super) fn expel(&mut self, site: SiteId) {
        // First, so that closing one of its ports cannot hand it a value through another.
        self.abandon_operations(site);
        self.dismiss(site, Vec::new());
        if self.ports.iter().any(|port| port.is_open_at(site)) {
            self.report(Error::SiteLost);
        }
        self.close_ports(|owner| owner == Some(site));
    }

    pub(super) fn on_leave(&mut self, site: SiteId) {
        if site == self.me {
            self.closing = Some(Instant::now() + self.network.config.lease);
            return self.close_ports(|owner| owner.is_none_or(|owner| owner == site));
        }
        self.close_ports(|owner| owner == Some(site));
        // Closing may drop values, which then need no handing over.
        self.settle();
        for value in self.ledger.owed_by(site) {
            self.ledger.start(Transfer::Handover(value), value, self.me);
            let notify = self.notify.clone();
            let arrived = move |payload| drop(notify.send(Notice::HandedOver(value, payload)));
            self.near.depot.obtain(value, self.address(site), arrived);
        }
        self.leaving.insert(site);
    }

    pub(super) fn on_handover(&mut self, value: ValueId, payload: Option<Payload>) {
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
            guest.stage = Stage::Dismissed;
        }
        self.leaving.remove(&site);
        self.ledger.remove_site(site);
    }

    /// Whether a host whose own site has left still has values to deliver.
    pub(super) fn is_needed(&self, deadline: Instant) -> bool {
        self.ledger.has_transfers()
            || (Instant::now() < deadline && self.ports.iter().any(|port| port.may_deliver()))
    }

    pub(super) fn shut_down(&mut self, events: &Receiver<Event>) {
        let ended = self.ended_ports();
        self.guests.retain(|_, guest| matches!(guest.stage, Stage::Joined(_) | Stage::Dismissed));
        for site in self.guests.keys().copied().collect::<Vec<_>>() {
            self.dismiss(site, ended.clone());
        }
        // The end of the host's token could overtake its last messages, so the others go first.
        let deadline = Instant::now() + self.network.config.lease;
        while !self.guests.is_empty()
            && let Ok(event) = events.recv_deadline(deadline)
        {
            if let Event::Presence(Presence { site, alive: false, .. }) = event {
                self.guests.remove(&site);
            }
        }
    }
}
