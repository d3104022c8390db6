//! Brings a value to the host when the connector's own code reads it.
//!
//! The host's thread waits for it with the connector locked. If it served other operations meanwhile,
//! they would meet a connector in which an enabled step has not fired.

use crossbeam_channel::{Sender, bounded};
use std::sync::{Arc, OnceLock};

use super::Notice;
use crate::remote::Error;
use crate::remote::codec::{Codec, contained};
use crate::remote::depot::Depot;
use crate::remote::wire::{Address, Payload, ValueId};
use crate::value::Slot;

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

    pub fn read(&self) -> Result<Slot, Error> {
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
