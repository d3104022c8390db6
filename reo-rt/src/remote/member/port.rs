//! What a claimed port does in place of calling its connector.

use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker, ready};
use std::time::Instant;

use super::Member;
use super::preview::preview;
use crate::engine::Status;
use crate::port::{self, Patience};
use crate::remote::codec::{Value, unbox};
use crate::remote::definition::Erased;
use crate::remote::wire::{self, Offer, Outcome, PortId, Request, RequestId};
use crate::remote::{Error, lock};

pub(crate) struct FarPort {
    member: Arc<Member>,
    id: PortId,
    /// The same port of the site's own copy of the connector.
    twin: Erased,
    fault: Mutex<Option<Error>>,
}

/// An operation that the host has been asked for, if any, with the value that it would have to give back.
pub(crate) struct FarRequest(Option<(RequestId, Option<Mutex<Value>>)>);

impl FarPort {
    pub(in crate::remote) fn new(member: Arc<Member>, id: PortId, twin: Erased) -> Self {
        Self { member, id, twin, fault: Mutex::default() }
    }

    pub(crate) fn perform<T: Send + 'static>(
        &self,
        value: Option<T>,
        patience: Patience,
    ) -> port::Outcome<T> {
        let (at_host, deadline) = match patience {
            Patience::None => (wire::Patience::None, None),
            Patience::Until(deadline) => (wire::Patience::UntilWithdrawn, Some(deadline)),
            Patience::Forever => (wire::Patience::UntilWithdrawn, None),
        };
        let (id, unsent) = self.start(value.map(|value| Box::new(value) as _), at_host);
        self.conclude(self.member.wait(id, deadline), unsent)
    }

    pub(crate) fn poll<T: Send + 'static>(
        &self,
        request: &mut FarRequest,
        value: &mut Option<T>,
        waker: &Waker,
    ) -> Poll<port::Outcome<T>> {
        let (id, _) = request.0.get_or_insert_with(|| {
            let (id, unsent) = self.start(
                value.take().map(|value| Box::new(value) as _),
                wire::Patience::UntilWithdrawn,
            );
            (id, unsent.map(Mutex::new))
        });
        let outcome = ready!(self.member.poll(*id, waker));
        Poll::Ready(self.conclude(outcome, request.take().and_then(|(_, unsent)| unsent)))
    }

    pub(crate) fn withdraw<T: 'static>(&self, request: &mut FarRequest) -> Option<T> {
        let (id, unsent) = request.take()?;
        let outcome = self.member.wait(id, Some(Instant::now()));
        if let (Outcome::Failed(_), None) = (&outcome, &unsent) {
            // `None` cannot tell of a lost value, so the next receive does.
            self.member.give_back(self.id, id, outcome.clone());
        }
        self.conclude(outcome, unsent).1
    }

    pub(crate) fn cancel(&self, request: &mut FarRequest) {
        let Some((id, unsent)) = request.take() else { return };
        let outcome = self.member.wait(id, Some(Instant::now()));
        if unsent.is_none() {
            self.member.give_back(self.id, id, outcome);
        }
    }

    pub(crate) fn poll_closed(&self, request: &mut FarRequest, waker: &Waker) -> Poll<()> {
        let (id, _) =
            request.0.get_or_insert_with(|| (self.member.start(Request::Watch(self.id)), None));
        let outcome = ready!(self.member.poll(*id, waker));
        request.0 = None;
        self.conclude::<()>(outcome, None);
        Poll::Ready(())
    }

    pub(crate) fn close(&self) {
        self.member.close(self.id);
    }

    pub(crate) fn is_poisoned(&self) -> bool {
        self.member.fault() == Some(Error::Poisoned)
    }

    pub(in crate::remote) fn fault(&self) -> Option<Error> {
        lock(&self.fault).clone()
    }

    fn start(&self, value: Option<Value>, patience: wire::Patience) -> (RequestId, Option<Value>) {
        let Some(value) = value else {
            return (self.member.start(Request::Receive(self.id, patience)), None);
        };
        let (value, offer) = match (self.twin.codec.encode)(&value) {
            Err(error) => return (self.member.refuse(error), Some(value)),
            // With the host gone, nobody would tell this site to forget the value.
            Ok(payload)
                if payload.len() <= self.member.network.config.inline_up_to
                    || self.member.has_ended() =>
            {
                (value, Offer::Inline(payload))
            }
            Ok(payload) => {
                let (value, verdicts) = preview(&self.twin, value);
                let serial = self.member.depot.hold_new(payload).serial;
                (value, Offer::Kept { serial, verdicts })
            }
        };
        (self.member.start(Request::Send(self.id, patience, offer)), Some(value))
    }

    fn conclude<T: 'static>(&self, outcome: Outcome, unsent: Option<Value>) -> port::Outcome<T> {
        let fault = match outcome {
            Outcome::Done => return (Status::Done, None),
            Outcome::Withdrawn => return (Status::Waiting, unsent.map(unbox)),
            Outcome::Received(payload) => match (self.twin.codec.decode)(&payload) {
                Ok(value) => return (Status::Done, Some(unbox(value))),
                Err(error) => Some(error),
            },
            Outcome::Disconnected => self.member.fault(),
            Outcome::Failed(error) => Some(error),
        };
        // An orderly end does not erase a loss that came before it.
        if fault.is_some() {
            *lock(&self.fault) = fault;
        }
        (Status::Disconnected, unsent.map(unbox))
    }
}

impl FarRequest {
    pub(crate) const fn new() -> Self {
        Self(None)
    }

    /// The mutex is there only to keep futures `Sync`.
    fn take(&mut self) -> Option<(RequestId, Option<Value>)> {
        let (id, unsent) = self.0.take()?;
        Some((id, unsent.and_then(|value| value.into_inner().ok())))
    }
}
