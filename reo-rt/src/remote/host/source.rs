//! Brings a value to the host when the connector's own code reads it.
//!
//! The host's thread waits for it with the connector locked. If it served other operations meanwhile,
//! they would meet a connector in which an enabled step has not fired.

use crossbeam_channel::{Sender, bounded};
use std::sync::{Arc, OnceLock};

use super::Notice;
use crate::remote::Error;
use crate::remote::codec::{Codec, Value, contained};
use crate::remote::depot::Depot;
use crate::remote::wire::{Address, Payload, ValueId};
use crate::values::{Ticket, Values};

/// Where a value is to be had.
pub(super) struct Source {
    value: ValueId,
    holder: Option<Address>,
    depot: Arc<Depot>,
    notify: Sender<Notice>,
    /// Kept for the value's other clones.
    payload: OnceLock<Option<Payload>>,
    failure: OnceLock<Error>,
    codec: Codec,
}

/// Stands for what a function would have made of a value that it could not get.
#[derive(Clone)]
pub(super) struct Lost(pub Error);

impl Source {
    pub fn new(
        value: ValueId,
        holder: Option<Address>,
        codec: Codec,
        depot: Arc<Depot>,
        notify: Sender<Notice>,
    ) -> Self {
        let (payload, failure) = Default::default();
        Self { value, holder, depot, notify, payload, failure, codec }
    }

    pub fn failure(&self) -> Option<&Error> {
        self.failure.get()
    }

    fn read(&self) -> Result<Value, Error> {
        let payload = self.payload.get_or_init(|| self.download()).as_ref();
        let value = payload
            .ok_or(Error::ValueLost)
            .and_then(|payload| contained(|| (self.codec.decode)(payload)));
        value.map_err(|cause| self.failure.get_or_init(|| cause).clone())
    }

    fn download(&self) -> Option<Payload> {
        let (arrive, arrival) = bounded(1);
        self.depot.obtain(self.value, self.holder, move |payload| drop(arrive.send(payload)));
        let payload = arrival.recv().ok().flatten();
        // The host holds it from now on, so that it outlives its site.
        let _ = self.notify.send(Notice::HandedOver(self.value, payload.clone()));
        payload
    }
}

impl Values {
    /// Makes sure that a value is here, or tells why it never will be.
    pub(crate) fn fetch(&mut self, ticket: Ticket) -> Result<(), Error> {
        if self.is::<Lost>(ticket) {
            return Err(self.get::<Lost>(ticket).0.clone());
        }
        let tag = self.tags.get(ticket).filter(|_| self.is_away(ticket)).cloned();
        let Some(source) = tag.as_ref().and_then(|tag| tag.source.as_ref()) else { return Ok(()) };
        let value = source.read();
        self.tags.table().has_lost_site |= matches!(value, Err(Error::ValueLost));
        value.map(|value| (source.codec.restore)(self, ticket, value))
    }
}
