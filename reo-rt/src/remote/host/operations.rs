//! Sends and receives on behalf of sites.

use crossbeam_channel::Sender;
use reo_automata::net::Kind;
use std::collections::VecDeque;
use std::sync::Arc;
use std::task::{Wake, Waker};
use std::time::Instant;

use super::awaited::Cause;
use super::bridge::{Bridge, Completion, Offered, Pending};
use super::ledger::Transfer;
use super::source::Source;
use super::tags::{Name, Tag};
use super::{Host, Notice};
use crate::remote::wire::{
    Answer, Delivery, Offer, Outcome, Patience, PortId, Request, RequestId, SiteId, ToMember,
    ValueId, batch_has_room,
};
use crate::remote::{Error, lock};

/// Whose request it is.
pub(super) type Ticket = (SiteId, RequestId);

/// The operations of one request, which are posted one after the other.
pub(super) struct Batch {
    bridge: Arc<Bridge>,
    patience: Patience,
    work: Work,
    answer: Answer,
    /// The large value of the send that is posted.
    offer: Option<ValueId>,
}

/// Why a request is not withdrawn yet.
pub(super) enum Deferral {
    /// It may not wait, but a step that has been put off might let it through.
    Refusal(Cause),
    /// Its step lacks only its own value. Or else a send with a short time-out would never succeed.
    OwnValue(ValueId),
}

enum Work {
    Send(VecDeque<Offered>),
    Receive { limit: usize, bytes: usize },
    Watch,
}

struct Ready(Sender<Notice>, Ticket);

impl Wake for Ready {
    fn wake(self: Arc<Self>) {
        let _ = self.0.send(Notice::Ready(self.1));
    }
}

impl Host {
    pub(super) fn on_request(&mut self, ticket @ (site, _): Ticket, request: Request) {
        let owned = |port| self.ports.get(&port).filter(|port| port.owner == Some(site));
        let usable = |port, kind| owned(port).is_some_and(|port| port.bridge.kind() == kind);
        let (port, patience, work) = match request {
            _ if self.pending.contains_key(&ticket) => return self.expel(site),
            Request::Claim(port) if self.ports.contains_key(&port) => {
                return self.claim(ticket, port);
            }
            Request::Send(port, ..)
            | Request::Receive(port, ..)
            | Request::Watch(port)
            | Request::Close(port)
                if self.is_forgotten(port) =>
            {
                return self.answer(ticket, Outcome::Disconnected);
            }
            Request::Send(port, patience, offers) if usable(port, Kind::Input) => {
                let offered = offers.into_iter().map(|offer| self.enter(site, port, offer));
                let Some(offered) = offered.collect() else { return self.expel(site) };
                (port, patience, Work::Send(offered))
            }
            Request::Receive(port, patience, limit) if usable(port, Kind::Output) => {
                (port, patience, Work::Receive { limit, bytes: 0 })
            }
            Request::Watch(port) if owned(port).is_some() => {
                (port, Patience::UntilWithdrawn, Work::Watch)
            }
            Request::Close(port) if owned(port).is_some() => {
                self.close(port);
                return self.answer(ticket, Outcome::Done);
            }
            Request::AwaitEnd => {
                self.awaiting_end.push(ticket);
                return self.announce_end();
            }
            Request::Join(joiner, arguments) if joiner.0 < self.joiners.len() => {
                let outcome = self.join(site, joiner, &arguments);
                return self.answer(ticket, outcome);
            }
            Request::CloseJoiner(joiner) if joiner.0 < self.joiners.len() => {
                self.close_joiner(joiner);
                return self.answer(ticket, Outcome::Done);
            }
            Request::CountParties(joiner) if joiner.0 < self.joiners.len() => {
                return self.answer(ticket, Outcome::Counted(self.joiners[joiner.0].real.len()));
            }
            _ => return self.expel(site),
        };
        let bridge = self.ports[&port].bridge.clone();
        self.advance(
            ticket,
            Batch { bridge, patience, work, answer: Outcome::Done.into(), offer: None },
        );
    }

    /// `None` if the identifier of the value is in use.
    fn enter(&mut self, origin: SiteId, port: PortId, offer: Offer) -> Option<Offered> {
        let (value, verdicts) = match offer {
            Offer::Inline(payload) => return Some(Offered::Inline(payload)),
            Offer::Kept { serial, verdicts } => (ValueId { origin, serial }, verdicts),
        };
        if self.ledger.contains(value) {
            return None;
        }
        self.ledger.enter(value, origin);
        let (holder, depot) = (self.address(origin), self.near.depot.clone());
        let codec = self.ports[&port].bridge.codec();
        let source = Source::new(value, holder, codec, depot, self.notify.clone());
        let name = Name::new(value, self.notify.clone());
        Some(Offered::Named(Tag::new(name, verdicts, source)))
    }

    /// Posts operations until one waits, or the request has been answered.
    fn advance(&mut self, ticket: Ticket, mut batch: Batch) {
        while let Some(pending) = self.post(&mut batch) {
            let waker = || Waker::from(Arc::new(Ready(self.notify.clone(), ticket)));
            let refusal = (batch.patience == Patience::None)
                .then(|| Deferral::Refusal(lock(&self.keeper.awaited).cause()));
            // A batch that has received something takes only what is at hand.
            if batch.answer.received.is_empty()
                && refusal.as_ref().is_none_or(|it| self.defers(&batch, it))
                && pending.wake_when_over(&waker())
            {
                self.deferred.extend(refusal.map(|it| (ticket, it)));
                self.pending.insert(ticket, (batch, pending));
                return;
            }
            if !self.collect(ticket, &mut batch, pending) {
                break;
            }
        }
        self.answer(ticket, batch.answer);
    }

    /// Posts the next operation, if there is one and it has not failed already.
    fn post(&mut self, Batch { bridge, work, answer, offer, .. }: &mut Batch) -> Option<Pending> {
        let sent = match work {
            Work::Send(offered) => {
                let next = offered.pop_front()?;
                *offer = if let Offered::Named(tag) = &next { tag.name() } else { None };
                bridge.send(next)
            }
            &mut Work::Receive { limit, bytes } => {
                let count = answer.received.len();
                return (count < limit && batch_has_room(count, bytes)).then(|| bridge.receive());
            }
            Work::Watch => return Some(bridge.watch()),
        };
        answer.outcome = match sent {
            // In one process, this is the call that the panic would have unwound.
            Ok(pending) if self.trouble() == Some(Error::Poisoned) => {
                bridge.collect(pending);
                self.report(Error::Poisoned);
                Outcome::Disconnected
            }
            Ok(pending) => return Some(pending),
            Err(error) => Outcome::Failed(error),
        };
        None
    }

    /// Takes an operation back, and tells whether the next may follow.
    fn collect(&mut self, (site, id): Ticket, batch: &mut Batch, pending: Pending) -> bool {
        let Batch { bridge, work, answer, .. } = batch;
        let transfer = Transfer::Delivery(site, id, answer.received.len());
        let delivery = match (bridge.collect(pending), &*work) {
            (Completion::Sent, _) => {
                answer.sent += 1;
                return true;
            }
            (Completion::Named(value), _) => self.deliver(transfer, site, value),
            (Completion::Value(payload, _), _)
                if payload.len() <= self.network.config.inline_up_to =>
            {
                Delivery::Inline(payload)
            }
            (Completion::Value(payload, tag), _) => {
                // A large value made by a user function: from here on its clones share one name.
                let value = self.near.depot.hold_new(payload);
                self.ledger.enter(value, self.me);
                tag.unwrap_or_default().christen(Name::new(value, self.notify.clone()));
                self.deliver(transfer, site, value)
            }
            (Completion::Failed(error), Work::Receive { .. }) => Delivery::Failed(error),
            (Completion::Failed(error), _) => {
                answer.outcome = Outcome::Failed(error);
                return false;
            }
            (Completion::Withdrawn, _) => {
                answer.outcome = Outcome::Withdrawn;
                return false;
            }
            (Completion::Disconnected, _) => {
                self.report_trouble();
                answer.outcome = Outcome::Disconnected;
                return false;
            }
        };
        if let Some(deadline) = &mut self.closing {
            *deadline = Instant::now() + self.network.config.lease;
        }
        if let Work::Receive { bytes, .. } = work {
            *bytes += delivery.inline_bytes();
        }
        answer.received.push(delivery);
        true
    }

    fn deliver(&mut self, transfer: Transfer, reader: SiteId, value: ValueId) -> Delivery {
        let holder = self.ledger.start(transfer, value, reader);
        Delivery::Kept(value, holder.and_then(|holder| self.address(holder)))
    }

    /// Goes on with a request whose operation has ended.
    pub(super) fn on_ready(&mut self, ticket: Ticket) {
        if let Some(Deferral::OwnValue(_)) = self.deferred.remove(&ticket) {
            return self.conclude(ticket);
        }
        let Some((mut batch, pending)) = self.pending.remove(&ticket) else { return };
        match self.collect(ticket, &mut batch, pending) {
            true => self.advance(ticket, batch),
            false => self.answer(ticket, batch.answer),
        }
    }

    pub(super) fn withdraw(&mut self, ticket: Ticket) {
        let Some((batch, _)) = self.pending.get(&ticket) else { return };
        match batch.offer.map(Deferral::OwnValue).filter(|it| self.defers(batch, it)) {
            Some(deferral) => _ = self.deferred.insert(ticket, deferral),
            None => self.conclude(ticket),
        }
    }

    fn defers(&self, batch: &Batch, deferral: &Deferral) -> bool {
        match *deferral {
            Deferral::Refusal(since) => batch.bridge.may_yet_complete(since),
            Deferral::OwnValue(value) => lock(&self.keeper.awaited).contains(value),
        }
    }

    pub(super) fn end_deferrals(&mut self) {
        while let Some((&ticket, _)) = self.deferred.iter().find(|(ticket, deferral)| {
            self.pending.get(ticket).is_none_or(|(batch, _)| !self.defers(batch, deferral))
        }) {
            self.deferred.remove(&ticket);
            self.conclude(ticket);
        }
    }

    /// Answers a request with what has become of it so far.
    fn conclude(&mut self, ticket: Ticket) {
        let Some((mut batch, pending)) = self.pending.remove(&ticket) else { return };
        if self.collect(ticket, &mut batch, pending)
            && matches!(&batch.work, Work::Send(offered) if !offered.is_empty())
        {
            batch.answer.outcome = Outcome::Withdrawn;
        }
        self.answer(ticket, batch.answer);
    }

    /// Latest first, so that withdrawing one send cannot let the next one fire.
    pub(super) fn abandon_operations(&mut self, site: SiteId) {
        self.awaiting_end.retain(|&(waiter, _)| waiter != site);
        let mut abandoned: Vec<_> =
            self.pending.extract_if(|&(owner, _), _| owner == site).collect();
        abandoned.sort_unstable_by_key(|(_, (_, pending))| pending.turn());
        for (_, (batch, pending)) in abandoned.into_iter().rev() {
            batch.bridge.collect(pending);
        }
    }

    pub(super) fn answer(&self, (site, id): Ticket, answer: impl Into<Answer>) {
        self.tell(site, ToMember::Answer(id, answer.into()));
    }
}
