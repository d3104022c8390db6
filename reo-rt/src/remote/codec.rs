//! The one place that knows a port's type, so that the rest of this module has no type parameters.

use serde::Serialize;
use serde::de::DeserializeOwned;
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Error;
use super::wire::Payload;
use crate::values::{Ticket, Values};

/// A value of a port's type.
pub(super) type Value = Box<dyn Any + Send>;

#[derive(Clone, Copy)]
pub(super) struct Codec {
    pub encode: fn(&Value) -> Result<Payload, Error>,
    pub decode: fn(&Payload) -> Result<Value, Error>,
    pub put: fn(&mut Values, Value) -> Ticket,
    pub take: fn(&mut Values, Ticket) -> Value,
    pub reserve: fn(&mut Values) -> Ticket,
    pub restore: fn(&mut Values, Ticket, Value),
}

impl Codec {
    pub fn of<T: Serialize + DeserializeOwned + Send + 'static>() -> Self {
        Self {
            encode: |value| {
                Payload::encode(value.downcast_ref::<T>().expect("a port has one type"))
            },
            decode: |payload| Ok(Box::new(payload.decode::<T>()?)),
            put: |values, value| values.put(unbox::<T>(value)),
            take: |values, ticket| Box::new(values.take::<T>(ticket)),
            reserve: Values::reserve::<T>,
            restore: |values, ticket, value| values.restore(ticket, unbox::<T>(value)),
        }
    }
}

pub(super) fn unbox<T: 'static>(value: Value) -> T {
    *value.downcast().expect("a port has one type")
}

/// Runs a type's serde code at the host, which must outlive a panic in it.
pub(super) fn contained<R>(serde: impl FnOnce() -> Result<R, Error>) -> Result<R, Error> {
    catch_unwind(AssertUnwindSafe(serde))
        .unwrap_or_else(|_| Err(Error::Encoding("its code panicked at the host".into())))
}
