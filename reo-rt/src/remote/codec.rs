//! The one place that knows a port's type, so that the rest of this module has no type parameters.

use serde::Serialize;
use serde::de::DeserializeOwned;
use std::cell::Cell;
use std::fmt::Display;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Error;
use super::strict::{Refusal, Strict, Watch};
use super::wire::{Format, MAX_VALUE, Payload};
use crate::value::Slot;

#[derive(Clone, Copy)]
pub(super) struct Codec {
    pub encode: fn(&Slot, Format) -> Result<Payload, Error>,
    pub decode: fn(&Payload, Format) -> Result<Slot, Error>,
}

impl Codec {
    pub fn of<T: Serialize + DeserializeOwned + Send + 'static>() -> Self {
        Self {
            encode: |value, format| encode(value.get::<T>(), format),
            decode: |payload, format| decode::<T>(&payload.0, format).map(Slot::of),
        }
    }
}

/// Runs a type's serde code at the host, which must outlive a panic in it.
pub(super) fn contained<R>(serde: impl FnOnce() -> Result<R, Error>) -> Result<R, Error> {
    catch_unwind(AssertUnwindSafe(serde))
        .unwrap_or_else(|_| Err(Error::Encoding("its code panicked at the host".into())))
}

/// MessagePack claims to be human-readable, because serde says so of whatever it buffers for a tagged enum or a
/// flattened field, and types such as `IpAddr` must hear the same when they are written and read.
pub(super) fn encode<T: Serialize>(value: &T, format: Format) -> Result<Payload, Error> {
    let (mut output, refusal) = (Bounded::default(), Cell::new(None));
    let value = Strict(value, Watch { format, refusal: &refusal, is_in_some: false });
    let failure = match format {
        Format::Postcard => postcard::to_io(&value, &mut output).err().map(postcard_failure),
        Format::MessagePack => {
            let serializer = rmp_serde::Serializer::new(&mut output);
            value
                .serialize(&mut serializer.with_struct_map().with_human_readable())
                .err()
                .map(failure)
        }
    };
    match (failure, refusal.get()) {
        _ if output.has_overflowed => Err(Error::TooLarge),
        (_, Some(Refusal::SkippedField(name))) => {
            Err(postcard_failure(format_args!("the field `{name}` is skipped")))
        }
        (_, Some(Refusal::SomeNothing)) => Err(Error::Encoding(
            "with `Config::self_describing`, a `Some` of `None`, `()` or null would arrive as `None`".into(),
        )),
        (Some(failure), None) => Err(failure),
        (None, None) => Ok(output.bytes.into()),
    }
}

pub(super) fn decode<T: DeserializeOwned>(mut bytes: &[u8], format: Format) -> Result<T, Error> {
    let left_over = |rest: &[u8]| format!("{} bytes are left over", rest.len());
    match format {
        Format::Postcard => match postcard::take_from_bytes(bytes).map_err(postcard_failure)? {
            (value, []) => Ok(value),
            (_, rest) => Err(postcard_failure(left_over(rest))),
        },
        Format::MessagePack => {
            let mut deserializer = rmp_serde::Deserializer::new(&mut bytes).with_human_readable();
            let value = T::deserialize(&mut deserializer).map_err(failure)?;
            if bytes.is_empty() { Ok(value) } else { Err(failure(left_over(bytes))) }
        }
    }
}

fn failure(cause: impl Display) -> Error {
    Error::Encoding(cause.to_string())
}

fn postcard_failure(cause: impl Display) -> Error {
    failure(format_args!(
        "{cause}; tagged and untagged enums, flattened and skipped fields, and `serde_json::Value` need \
         `Config::self_describing` at every site"
    ))
}

/// Stops serialising at [`MAX_VALUE`], however large the value is.
#[derive(Default)]
struct Bounded {
    bytes: Vec<u8>,
    has_overflowed: bool,
}

impl Write for Bounded {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.bytes.len() + bytes.len() > MAX_VALUE {
            self.has_overflowed = true;
            return Err(io::ErrorKind::StorageFull.into());
        }
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_on_values_is_exact() {
        for (format, prefix) in [(Format::Postcard, 4), (Format::MessagePack, 5)] {
            let size = |len| encode(&"x".repeat(len), format).map(|payload| payload.len());
            assert_eq!(size(MAX_VALUE - prefix), Ok(MAX_VALUE));
            assert_eq!(size(MAX_VALUE - prefix + 1), Err(Error::TooLarge));
        }
    }
}
