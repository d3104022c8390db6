//! Operations on the real connector, with values that are serialised or elsewhere.

use reo_automata::net::Kind;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::task::Waker;

use super::source::Lost;
use super::tags::Tag;
use crate::engine::{Locked, OpId, Phase, Status, Waiter};
use crate::remote::Error;
use crate::remote::codec::contained;
use crate::remote::definition::Erased;
use crate::remote::wire::{Payload, ValueId};

pub(super) struct Bridge(pub Erased);

/// Must be collected.
pub(super) enum Pending {
    Operation(OpId),
    Watch(OpId),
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
        self.0.port.connector.net.kind(self.0.port.id)
    }

    pub fn send(&self, payload: &Payload) -> Result<Pending, Error> {
        let Erased { port, codec } = &self.0;
        let value = contained(|| (codec.decode)(payload))?;
        Ok(Pending::Operation(self.locked(|engine| {
            let ticket = (codec.put)(&mut engine.state.values, value);
            engine.post(port.id, Some(ticket))
        })))
    }

    /// Sends a value that stays at its site.
    pub fn send_by_name(&self, tag: Tag) -> Pending {
        let Erased { port, codec } = &self.0;
        Pending::Operation(self.locked(|engine| {
            let ticket = (codec.reserve)(&mut engine.state.values);
            engine.state.values.tags.attach(ticket, tag);
            engine.post(port.id, Some(ticket))
        }))
    }

    pub fn receive(&self) -> Pending {
        Pending::Operation(self.locked(|engine| engine.post(self.0.port.id, None)))
    }

    pub fn watch(&self) -> Pending {
        Pending::Watch(self.locked(|engine| engine.watch(self.0.port.id)))
    }

    /// Tells whether the operation still waits; if not, nobody is woken.
    pub fn wake_when_over(
        &self,
        (Pending::Operation(id) | Pending::Watch(id)): &Pending,
        waker: Waker,
    ) -> bool {
        self.locked(|engine| {
            let waits = engine.status(*id) == Status::Waiting;
            engine.set_waiter(*id, waits.then_some(Waiter::Task(waker)));
            waits
        })
    }

    /// Takes an operation back, whether it has ended or not.
    pub fn collect(&self, pending: Pending) -> Completion {
        let Erased { port, codec } = &self.0;
        let plain = |status| match status {
            Status::Waiting => Completion::Withdrawn,
            Status::Disconnected => Completion::Disconnected,
            Status::Done => Completion::Sent,
        };
        let mut received = None;
        let completion = self.locked(|engine| match pending {
            Pending::Watch(id) => {
                let status = engine.status(id);
                engine.unwatch(port.id, id);
                plain(status)
            }
            Pending::Operation(id) => {
                engine.set_waiter(id, None);
                let (status, ticket) = engine.collect(port.id, id);
                let Some(ticket) = ticket else { return plain(status) };
                let values = &mut engine.state.values;
                let tag = values.tags.get(ticket).cloned();
                let name = tag.as_ref().and_then(|tag| tag.name());
                let completion = match (status, name, values.tags.failure(ticket)) {
                    (Status::Done, Some(name), _) => Completion::Named(name),
                    (Status::Done, None, _) if values.is::<Lost>(ticket) => {
                        Completion::Failed(values.get::<Lost>(ticket).0.clone())
                    }
                    (Status::Done, None, _) => {
                        received = Some(((codec.take)(values, ticket), tag));
                        return plain(status);
                    }
                    (Status::Disconnected, _, Some(cause)) => Completion::Failed(cause.clone()),
                    _ => plain(status),
                };
                values.discard(ticket);
                completion
            }
        });
        // Encoding is the user's code, and needs no lock.
        received.map_or(completion, |(value, tag)| {
            contained(move || (codec.encode)(&value))
                .map_or_else(Completion::Failed, |payload| Completion::Value(payload, tag))
        })
    }

    pub fn close(&self) {
        self.locked(|engine| engine.close(self.0.port.id));
    }

    pub fn is_disconnected(&self) -> bool {
        matches!(self.collect(self.watch()), Completion::Disconnected)
    }

    /// What has gone wrong within the connector.
    pub fn trouble(&self) -> Option<Error> {
        self.locked(|engine| {
            let poisoned = (engine.phase == Phase::Poisoned).then_some(Error::Poisoned);
            let table = engine.state.values.tags.table();
            poisoned.or(table.breakdown.clone()).or(table.has_lost_site.then_some(Error::SiteLost))
        })
    }

    /// Releasing the lock resumes the panics of user code. The host lives on, to tell the sites.
    fn locked<R>(&self, work: impl FnOnce(&mut Locked<'_>) -> R) -> R {
        let mut engine = self.0.port.connector.lock();
        let result = work(&mut engine);
        if engine.state.values.tags.has_broken_down() {
            engine.abandon();
        }
        let _reported_by_the_hook = catch_unwind(AssertUnwindSafe(|| drop(engine)));
        result
    }
}
