//! Operations on the real connector, with values that are serialised or elsewhere.

use reo_automata::net::Kind;
use std::sync::Arc;
use std::task::Waker;

use super::awaited::Cause;
use super::custodian::Keeper;
use super::tags::{Lost, Tag, Tagged, untag};
use crate::remote::codec::{Codec, contained};
use crate::remote::definition::Erased;
use crate::remote::wire::{Format, Payload, ValueId};
use crate::remote::{Config, Error, lock};
use crate::scheduler::Locked;
use crate::value::Slot;
use crate::wait::{Operation, Status};

pub(super) struct Bridge {
    real: Erased,
    format: Format,
    keeper: Keeper,
}

/// A value to send.
pub(super) enum Offered {
    Inline(Payload),
    /// It stays at its site.
    Named(Tag),
}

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

impl Pending {
    fn operation(&self) -> &Operation {
        let (Self::Operation(operation) | Self::Watch(operation)) = self;
        operation
    }

    /// Tells whether the operation still waits; if not, nobody is woken.
    pub fn wake_when_over(&self, waker: &Waker) -> bool {
        self.operation().poll(waker).is_pending()
    }

    /// Its place in the order of arrival at its port.
    pub fn turn(&self) -> u64 {
        self.operation().turn()
    }
}

impl Bridge {
    pub fn new(real: Erased, config: &Config, keeper: &Keeper) -> Self {
        Self { real, format: config.format, keeper: keeper.clone() }
    }

    pub fn codec(&self) -> (Codec, Format) {
        (self.real.codec, self.format)
    }

    pub fn kind(&self) -> Kind {
        if self.real.port.socket.is_input { Kind::Input } else { Kind::Output }
    }

    pub fn send(&self, offered: Offered) -> Result<Pending, Error> {
        Ok(self.post(match offered {
            Offered::Inline(it) => contained(|| (self.real.codec.decode)(&it, self.format))?,
            Offered::Named(tag) => Slot::of(Tagged { value: Slot::empty(), tag: Arc::new(tag) }),
        }))
    }

    pub fn receive(&self) -> Pending {
        self.post(Slot::empty())
    }

    fn post(&self, mut value: Slot) -> Pending {
        Pending::Operation(
            self.locked(|locked| locked.post(self.real.port.socket, &mut value, None)),
        )
    }

    pub fn watch(&self) -> Pending {
        Pending::Watch(self.locked(|locked| locked.observe(self.real.port.socket)))
    }

    /// Takes an operation back, whether it has ended or not.
    pub fn collect(&self, pending: Pending) -> Completion {
        let (Erased { port, codec }, mut value) = (&self.real, Slot::empty());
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
                (Status::Done, ..) => {
                    Completion::Value((codec.encode)(&value, self.format)?, tag.clone())
                }
            })
        });
        completion.unwrap_or_else(Completion::Failed)
    }

    /// Whether a value on its way could make the refusal of an operation untrue, which came with this event.
    pub fn may_yet_complete(&self, since: Cause) -> bool {
        self.locked(|locked| {
            let Some((layout, port)) = self.real.port.whereabouts(locked) else { return false };
            lock(&self.keeper.awaited).holds_back_refusal(&layout, &mut locked.regions, port, since)
        })
    }

    pub fn close(&self) {
        self.locked(|locked| locked.close(self.real.port.socket));
    }

    pub fn is_disconnected(&self) -> bool {
        matches!(self.collect(self.watch()), Completion::Disconnected)
    }

    fn locked<R>(&self, work: impl FnOnce(&mut Locked<'_>) -> R) -> R {
        self.keeper.locked(&self.real.port.connector, work)
    }
}
