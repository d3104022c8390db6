//! What a claimed port does in place of calling its connector.

use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Poll, Waker};
use std::time::Instant;

use super::Member;
use super::preview::preview;
use crate::port::{Errand, Far, Patience};
use crate::remote::definition::Erased;
use crate::remote::wire::{self, Offer, Outcome, PortId, Request, RequestId};
use crate::remote::{Error, lock};
use crate::value::Slot;
use crate::wait::Status;

pub(in crate::remote) struct FarPort {
    member: Arc<Member>,
    id: PortId,
    /// The same port of the site's own copy of the connector.
    twin: Erased,
    fault: Mutex<Option<Error>>,
}

struct FarErrand {
    port: Arc<FarPort>,
    id: RequestId,
    /// The value that it would have to give back. The mutex is there only to keep futures `Sync`.
    unsent: Mutex<Slot>,
}

impl Far for FarPort {
    fn perform(&self, mut value: Slot, patience: Patience) -> (Status, Slot) {
        let (at_host, deadline) = match patience {
            Patience::None => (wire::Patience::None, None),
            Patience::Until(deadline) => (wire::Patience::UntilWithdrawn, Some(deadline)),
            Patience::Forever => (wire::Patience::UntilWithdrawn, None),
        };
        let id = self.request(&mut value, at_host);
        self.conclude(self.member.wait(id, deadline), value)
    }

    fn start(self: Arc<Self>, mut value: Slot) -> Box<dyn Errand> {
        let id = self.request(&mut value, wire::Patience::UntilWithdrawn);
        Box::new(FarErrand { port: self, id, unsent: value.into() })
    }

    fn observe(self: Arc<Self>) -> Box<dyn Errand> {
        let id = self.member.start(Request::Watch(self.id));
        Box::new(FarErrand { port: self, id, unsent: Slot::empty().into() })
    }

    fn close(&self) {
        self.member.close(self.id);
    }

    fn is_poisoned(&self) -> bool {
        self.member.fault() == Some(Error::Poisoned)
    }
}

impl FarErrand {
    fn unsent(&mut self) -> Slot {
        self.unsent.get_mut().unwrap_or_else(PoisonError::into_inner).split_off()
    }
}

impl Errand for FarErrand {
    fn poll(&mut self, waker: &Waker) -> Poll<(Status, Slot)> {
        self.port.member.poll(self.id, waker).map(|outcome| {
            let unsent = self.unsent();
            self.port.conclude(outcome, unsent)
        })
    }

    fn withdraw(mut self: Box<Self>) -> Slot {
        let (unsent, port) = (self.unsent(), &self.port);
        let outcome = port.member.wait(self.id, Some(Instant::now()));
        if matches!(outcome, Outcome::Failed(_)) && unsent.is_empty() {
            // `None` cannot tell of a lost value, so the next receive does.
            port.member.give_back(port.id, self.id, outcome.clone());
        }
        port.conclude(outcome, unsent).1
    }

    fn cancel(mut self: Box<Self>) {
        let outcome = self.port.member.wait(self.id, Some(Instant::now()));
        if self.unsent().is_empty() {
            self.port.member.give_back(self.port.id, self.id, outcome);
        }
    }
}

impl FarPort {
    pub(in crate::remote) fn new(member: Arc<Member>, id: PortId, twin: Erased) -> Self {
        Self { member, id, twin, fault: Mutex::default() }
    }

    pub(in crate::remote) fn fault(&self) -> Option<Error> {
        lock(&self.fault).clone()
    }

    /// Asks the host for a send of `value`, or for a receive.
    fn request(&self, value: &mut Slot, patience: wire::Patience) -> RequestId {
        if value.is_empty() {
            return self.member.start(Request::Receive(self.id, patience));
        }
        let offer = match (self.twin.codec.encode)(value) {
            Err(error) => return self.member.refuse(error),
            // With the host gone, nobody would tell this site to forget the value.
            Ok(payload)
                if payload.len() <= self.member.network.config.inline_up_to
                    || self.member.has_ended() =>
            {
                Offer::Inline(payload)
            }
            Ok(payload) => {
                let verdicts = preview(&self.twin, value);
                Offer::Kept { serial: self.member.depot.hold_new(payload).serial, verdicts }
            }
        };
        self.member.start(Request::Send(self.id, patience, offer))
    }

    fn conclude(&self, outcome: Outcome, unsent: Slot) -> (Status, Slot) {
        let fault = match outcome {
            Outcome::Done => return (Status::Done, Slot::empty()),
            Outcome::Withdrawn => return (Status::Waiting, unsent),
            Outcome::Received(payload) => match (self.twin.codec.decode)(&payload) {
                Ok(value) => return (Status::Done, value),
                Err(error) => Some(error),
            },
            Outcome::Disconnected => self.member.fault(),
            Outcome::Failed(error) => Some(error),
        };
        // An orderly end does not erase a loss that came before it.
        if fault.is_some() {
            *lock(&self.fault) = fault;
        }
        (Status::Disconnected, unsent)
    }
}
