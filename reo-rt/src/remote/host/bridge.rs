//! Operations on the real connector, with values that are serialised or elsewhere.

use reo_automata::net::Kind;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::task::Waker;

use super::tags::{Lost, Tag, Tagged, Trouble, untag};
use crate::remote::codec::contained;
use crate::remote::definition::Erased;
use crate::remote::wire::{Payload, ValueId};
use crate::remote::{Error, lock};
use crate::scheduler::{Locked, Phase};
use crate::value::Slot;
use crate::wait::{Operation, Status};

pub(super) struct Bridge(pub Erased, pub Arc<Mutex<Trouble>>);

/// Must be collected.
pub(super) enum Pending {
    Operation(Operation),
    Watch(Operation),
}

pub(super) enum Completion {
    Sent,
    Withdrawn,
    Disconnected,
    /// Received a value that the ledger knows.
    Named(ValueId),
    /// Received any other value. It has a tag if it has clones.
    Value(Payload, Option<Arc<Tag>>),
    /// The value that it sent or received is not to be had, or cannot be encoded.
    Failed(Error),
}

impl Bridge {
    pub fn kind(&self) -> Kind {
        self.0.port.connector.layout.net.kind(self.0.port.part())
    }

    pub fn send(&self, payload: &Payload) -> Result<Pending, Error> {
        Ok(self.post(contained(|| (self.0.codec.decode)(payload))?))
    }

    /// Sends a value that stays at its site.
    pub fn send_by_name(&self, tag: Tag) -> Pending {
        self.post(Slot::of(Tagged { value: Slot::empty(), tag: Arc::new(tag) }))
    }

    pub fn receive(&self) -> Pending {
        self.post(Slot::empty())
    }

    fn post(&self, mut value: Slot) -> Pending {
        Pending::Operation(self.locked(|locked| locked.post(self.0.port.socket, &mut value, None)))
    }

    pub fn watch(&self) -> Pending {
        Pending::Watch(self.locked(|locked| locked.observe(self.0.port.socket)))
    }

    /// Tells whether the operation still waits; if not, nobody is woken.
    pub fn wake_when_over(
        &self,
        (Pending::Operation(operation) | Pending::Watch(operation)): &Pending,
        waker: &Waker,
    ) -> bool {
        operation.poll(waker).is_pending()
    }

    /// Takes an operation back, whether it has ended or not.
    pub fn collect(&self, pending: Pending) -> Completion {
        let (Erased { port, codec }, mut value) = (&self.0, Slot::empty());
        let status = self.locked(|locked| match pending {
            Pending::Watch(operation) => locked.withdraw(port.socket, &operation),
            Pending::Operation(operation) => locked.collect(port.socket, operation, &mut value),
        });
        let tag = untag(&mut value);
        let (name, failure) = tag.as_ref().map_or((None, None), |tag| (tag.name(), tag.failure()));
        // Encoding and dropping the value is the user's code.
        let completion = contained(|| {
            let value = value;
            Ok(match (status, name, failure) {
                (Status::Waiting, ..) => Completion::Withdrawn,
                (Status::Disconnected, _, Some(cause)) => Completion::Failed(cause.clone()),
                (Status::Disconnected, ..) => Completion::Disconnected,
                (Status::Done, Some(name), _) => Completion::Named(name),
                (Status::Done, ..) if value.is_empty() => Completion::Sent,
                (Status::Done, ..) if value.is::<Lost>() => {
                    return Err(value.get::<Lost>().0.clone());
                }
                (Status::Done, ..) => Completion::Value((codec.encode)(&value)?, tag.clone()),
            })
        });
        completion.unwrap_or_else(Completion::Failed)
    }

    pub fn close(&self) {
        self.locked(|locked| locked.close(self.0.port.socket));
    }

    pub fn is_disconnected(&self) -> bool {
        matches!(self.collect(self.watch()), Completion::Disconnected)
    }

    /// What has gone wrong within the connector.
    pub fn trouble(&self) -> Option<Error> {
        let poisoned = self.0.port.is_poisoned().then_some(Error::Poisoned);
        let trouble = lock(&self.1);
        poisoned.or(trouble.breakdown.clone()).or(trouble.has_lost_site.then_some(Error::SiteLost))
    }

    /// Releasing the lock resumes the panics of user code. The host lives on, to tell the sites.
    fn locked<R>(&self, work: impl FnOnce(&mut Locked<'_>) -> R) -> R {
        let mut locked = self.0.port.connector.lock();
        let result = work(&mut locked);
        if lock(&self.1).breakdown.is_some() {
            locked.stop(Phase::Abandoned);
        }
        let _reported_by_the_hook = catch_unwind(AssertUnwindSafe(|| drop(locked)));
        result
    }
}
