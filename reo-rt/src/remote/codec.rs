//! The one place that knows a port's type, so that the rest of this module has no type parameters.

use serde::Serialize;
use serde::de::DeserializeOwned;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Error;
use super::wire::Payload;
use crate::value::Slot;

#[derive(Clone, Copy)]
pub(super) struct Codec {
    pub encode: fn(&Slot) -> Result<Payload, Error>,
    pub decode: fn(&Payload) -> Result<Slot, Error>,
}

impl Codec {
    pub fn of<T: Serialize + DeserializeOwned + Send + 'static>() -> Self {
        Self {
            encode: |value| Payload::encode(value.get::<T>()),
            decode: |payload| payload.decode::<T>().map(Slot::of),
        }
    }
}

/// Runs a type's serde code at the host, which must outlive a panic in it.
pub(super) fn contained<R>(serde: impl FnOnce() -> Result<R, Error>) -> Result<R, Error> {
    catch_unwind(AssertUnwindSafe(serde))
        .unwrap_or_else(|_| Err(Error::Encoding("its code panicked at the host".into())))
}
