//! Operations on the real connector, with values that are serialised or elsewhere.

use reo_automata::net::Kind;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::task::Waker;

use super::tags::{Elsewhere, Tag};
use crate::engine::{Locked, OpId, Status, Waiter};
use crate::remote::Error;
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
    Value(Result<Payload, Error>, Option<Arc<Tag>>),
}

impl Bridge {
    pub fn kind(&self) -> Kind {
        self.0.port.connector.net.kind(self.0.port.id)
    }

    /// Without a payload, the connector gets a stand-in for the value.
    pub fn send(&self, payload: Option<Payload>, tag: Option<Arc<Tag>>) -> Result<Pending, Error> {
        let Erased { port, codec } = &self.0;
        let value = payload.map(|payload| contained(|| (codec.decode)(&payload))).transpose()?;
        Ok(Pending::Operation(self.locked(|engine| {
            let values = &mut engine.state.values;
            let ticket = match value {
                Some(value) => (codec.put)(values, value),
                None => values.put(Elsewhere),
            };
            values.tags.attach(ticket, tag);
            engine.post(port.id, Some(ticket))
        })))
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
        let (status, received) = self.locked(|engine| match pending {
            Pending::Watch(id) => {
                let status = engine.status(id);
                engine.unwatch(port.id, id);
                (status, None)
            }
            Pending::Operation(id) => {
                engine.set_waiter(id, None);
                let (status, ticket) = engine.collect(port.id, id);
                let values = &mut engine.state.values;
                let Some(ticket) = ticket else { return (status, None) };
                let tag = values.tags.get(ticket).cloned();
                if status == Status::Done && tag.as_ref().is_none_or(|tag| tag.name().is_none()) {
                    return (status, Some((Some((codec.take)(values, ticket)), tag)));
                }
                values.discard(ticket);
                (status, Some((None, tag)))
            }
        });
        match (status, received) {
            (Status::Waiting, _) => Completion::Withdrawn,
            (Status::Disconnected, _) => Completion::Disconnected,
            (Status::Done, Some((Some(value), tag))) => {
                Completion::Value(contained(move || (codec.encode)(&value)), tag)
            }
            (Status::Done, received) => received
                .and_then(|(_, tag)| tag?.name())
                .map_or(Completion::Sent, Completion::Named),
        }
    }

    pub fn close(&self) {
        self.locked(|engine| engine.close(self.0.port.id));
    }

    pub fn is_disconnected(&self) -> bool {
        matches!(self.collect(self.watch()), Completion::Disconnected)
    }

    pub fn is_poisoned(&self) -> bool {
        self.0.port.is_poisoned()
    }

    /// Releasing the lock resumes the panics of user code. The host lives on, to tell the sites.
    fn locked<R>(&self, work: impl FnOnce(&mut Locked<'_>) -> R) -> R {
        let mut engine = self.0.port.connector.lock();
        let result = work(&mut engine);
        let _reported_by_the_hook = catch_unwind(AssertUnwindSafe(|| drop(engine)));
        result
    }
}

fn contained<R>(serde: impl FnOnce() -> Result<R, Error>) -> Result<R, Error> {
    catch_unwind(AssertUnwindSafe(serde))
        .unwrap_or_else(|_| Err(Error::Encoding("its code panicked at the host".into())))
}
