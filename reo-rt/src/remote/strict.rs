//! A serializer that refuses what its format would hand over as another value.

use serde::ser::{self, Serialize, Serializer};
use std::cell::Cell;
use std::fmt::Display;

use super::wire::Format;

/// What a format cannot carry.
#[derive(Clone, Copy)]
pub(super) enum Refusal {
    /// Postcard knows fields by their place, so the reader would take what follows for the missing one.
    SkippedField(&'static str),
    /// MessagePack writes `None`, `()` and a `Some` of either alike.
    SomeNothing,
}

#[derive(Clone, Copy)]
pub(super) struct Watch<'a> {
    pub format: Format,
    /// Postcard's errors keep no text.
    pub refusal: &'a Cell<Option<Refusal>>,
    /// Whether nothing has been written since a `Some`.
    pub is_in_some: bool,
}

/// A value, a serializer, or one of that's compounds.
pub(super) struct Strict<'a, T>(pub T, pub Watch<'a>);

impl<'a> Watch<'a> {
    fn refuse_in<E: ser::Error>(self, format: Format, refusal: Refusal) -> Result<(), E> {
        if self.format != format {
            return Ok(());
        }
        self.refusal.set(Some(refusal));
        Err(E::custom("refused"))
    }

    fn nothing<E: ser::Error>(self) -> Result<(), E> {
        if self.is_in_some {
            self.refuse_in(Format::MessagePack, Refusal::SomeNothing)
        } else {
            Ok(())
        }
    }

    fn inner<T>(self, inner: T) -> Strict<'a, T> {
        Strict(inner, Self { is_in_some: false, ..self })
    }
}

impl<T: Serialize + ?Sized> Serialize for Strict<'_, &T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(Strict(serializer, self.1))
    }
}

type Name = &'static str;

macro_rules! scalars {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        fn $method(self, $($argument: $type),*) -> Result<S::Ok, S::Error> {
            self.0.$method($($argument),*)
        }
    )*};
}

macro_rules! compounds {
    ($($method:ident($($argument:ident: $type:ty),*) -> $compound:ident)*) => {$(
        type $compound = Strict<'a, S::$compound>;

        fn $method(self, $($argument: $type),*) -> Result<Self::$compound, S::Error> {
            Ok(self.1.inner(self.0.$method($($argument),*)?))
        }
    )*};
}

impl<'a, S: Serializer> Serializer for Strict<'a, S> {
    type Ok = S::Ok;
    type Error = S::Error;

    scalars! {
        serialize_bool(v: bool) serialize_char(v: char) serialize_f32(v: f32) serialize_f64(v: f64)
        serialize_i8(v: i8) serialize_i16(v: i16) serialize_i32(v: i32) serialize_i64(v: i64) serialize_i128(v: i128)
        serialize_u8(v: u8) serialize_u16(v: u16) serialize_u32(v: u32) serialize_u64(v: u64) serialize_u128(v: u128)
        serialize_str(v: &str) serialize_bytes(v: &[u8]) serialize_unit_struct(name: Name)
        serialize_unit_variant(name: Name, index: u32, variant: Name)
    }

    compounds! {
        serialize_seq(len: Option<usize>) -> SerializeSeq
        serialize_map(len: Option<usize>) -> SerializeMap
        serialize_tuple(len: usize) -> SerializeTuple
        serialize_tuple_struct(name: Name, len: usize) -> SerializeTupleStruct
        serialize_tuple_variant(name: Name, index: u32, variant: Name, len: usize) -> SerializeTupleVariant
        serialize_struct(name: Name, len: usize) -> SerializeStruct
        serialize_struct_variant(name: Name, index: u32, variant: Name, len: usize) -> SerializeStructVariant
    }

    fn serialize_none(self) -> Result<S::Ok, S::Error> {
        self.1.nothing()?;
        self.0.serialize_none()
    }

    fn serialize_unit(self) -> Result<S::Ok, S::Error> {
        self.1.nothing()?;
        self.0.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<S::Ok, S::Error> {
        self.0.serialize_some(&Strict(value, Watch { is_in_some: true, ..self.1 }))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: Name,
        value: &T,
    ) -> Result<S::Ok, S::Error> {
        self.0.serialize_newtype_struct(name, &Strict(value, self.1))
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: Name,
        index: u32,
        variant: Name,
        value: &T,
    ) -> Result<S::Ok, S::Error> {
        self.0.serialize_newtype_variant(name, index, variant, &self.1.inner(value))
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Result<S::Ok, S::Error> {
        self.0.collect_str(value)
    }

    fn is_human_readable(&self) -> bool {
        self.0.is_human_readable()
    }
}

macro_rules! elements {
    ($($compound:ident: $($method:ident($($key:ident)?))* $(, $skip:ident)?;)*) => {$(
        impl<C: ser::$compound> ser::$compound for Strict<'_, C> {
            type Ok = C::Ok;
            type Error = C::Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($key: Name,)? value: &T) -> Result<(), C::Error> {
                self.0.$method($($key,)? &Strict(value, self.1))
            })*

            $(fn $skip(&mut self, key: Name) -> Result<(), C::Error> {
                self.1.refuse_in(Format::Postcard, Refusal::SkippedField(key))
            })?

            fn end(self) -> Result<C::Ok, C::Error> {
                self.0.end()
            }
        }
    )*};
}

elements! {
    SerializeSeq: serialize_element();
    SerializeMap: serialize_key() serialize_value();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeStruct: serialize_field(key), skip_field;
    SerializeStructVariant: serialize_field(key), skip_field;
}
