//! Brings a value to the host when the connector's own code reads it.

use crossbeam_channel::Sender;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::Notice;
use crate::remote::Error;
use crate::remote::codec::{Codec, contained};
use crate::remote::depot::Depot;
use crate::remote::wire::{Address, Format, Payload, ValueId};
use crate::value::Slot;

/// Where a value is to be had. It changes only under the connector's lock.
pub(super) struct Source {
    pub value: ValueId,
    holder: Option<Address>,
    depot: Arc<Depot>,
    notify: Sender<Notice>,
    is_requested: AtomicBool,
    /// Kept for the value's other clones.
    payload: OnceLock<Option<Payload>>,
    failure: OnceLock<Error>,
    codec: Codec,
    format: Format,
}

impl Source {
    pub fn new(
        value: ValueId,
        holder: Option<Address>,
        (codec, format): (Codec, Format),
        depot: Arc<Depot>,
        notify: Sender<Notice>,
    ) -> Self {
        let (is_requested, payload, failure) = Default::default();
        Self { value, holder, depot, notify, is_requested, payload, failure, codec, format }
    }

    pub fn failure(&self) -> Option<&Error> {
        self.failure.get()
    }

    /// Asks for the value unless that has been done, and tells whether it can be read now.
    pub fn request(&self) -> bool {
        if !self.is_requested.swap(true, Relaxed) {
            let (value, notify) = (self.value, self.notify.clone());
            let arrived = move |payload| drop(notify.send(Notice::Arrived(value, payload)));
            self.depot.obtain(value, self.holder, arrived);
        }
        self.payload.get().is_some()
    }

    pub fn arrive(&self, payload: Option<Payload>) {
        self.payload.get_or_init(|| payload);
    }

    pub fn read(&self) -> Result<Slot, Error> {
        let payload = self.payload.get().and_then(Option::as_ref).ok_or(Error::ValueLost);
        let value = payload.and_then(|it| contained(|| (self.codec.decode)(it, self.format)));
        value.map_err(|cause| self.failure.get_or_init(|| cause).clone())
    }
}
