//! Telling whether a value that was read is of the type that wrote it.
//!
//! A fingerprint is a sum over the parts of a value, each hashed with the path that leads to it.
//! So the order of fields, of variants and of the items of a hash map changes nothing, while a name
//! or the type of a number does. Fingerprints are stored, so nothing here may change.

use core::{cell::Cell, fmt::Display};

use serde::{Serialize, ser};

/// The fingerprint of a value's names, types and lengths, and of the keys of its maps.
pub(super) fn of_shape(value: &impl Serialize) -> Result<[u8; 4], String> {
    fingerprint(value, false)
}

/// The fingerprint of a value's shape with every number and string in it.
pub(super) fn of_contents(value: &impl Serialize) -> Result<[u8; 4], String> {
    fingerprint(value, true)
}

fn fingerprint(value: &impl Serialize, contents: bool) -> Result<[u8; 4], String> {
    let sum = Cell::new(0);
    let root = Place { sum: &sum, path: 0xcbf2_9ce4_8422_2325, contents, items: 0 };
    value.serialize(root).map_err(|error| error.0)?;
    Ok(sum.get().to_le_bytes())
}

/// What a type's own `Serialize` gave up with.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Fault(String);

impl ser::Error for Fault {
    fn custom<T: Display>(cause: T) -> Self {
        Self(cause.to_string())
    }
}

type Outcome<T = ()> = Result<T, Fault>;

/// A place inside a value.
#[derive(Clone, Copy)]
struct Place<'a> {
    sum: &'a Cell<u32>,
    /// The 64-bit FNV-1a hash of the steps that lead here.
    path: u64,
    contents: bool,
    /// How many items of a tuple have been seen.
    items: u32,
}

impl Place<'_> {
    /// The place one step further in. A step ends with a byte that no name has.
    fn inside(self, step: impl AsRef<[u8]>) -> Self {
        let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3);
        Self { path: step.as_ref().iter().chain(&[0xff]).fold(self.path, mix), items: 0, ..self }
    }

    /// As [`Self::inside`], and adds that place to the sum.
    fn count(self, step: impl AsRef<[u8]>) -> Self {
        let place = self.inside(step);
        // Sums of FNV hashes cancel too easily, and a CRC is not linear in the same way.
        self.sum.set(self.sum.get().wrapping_add(crc32fast::hash(&place.path.to_le_bytes())));
        place
    }

    fn leaf(self, kind: &str, contents: impl AsRef<[u8]>) -> Outcome {
        self.inside(kind).count(if self.contents { contents.as_ref() } else { &[] });
        Ok(())
    }
}

macro_rules! numbers {
    ($($method:ident $number:ident),*) => {$(
        fn $method(self, number: $number) -> Outcome {
            self.leaf(stringify!($number), number.to_le_bytes())
        }
    )*};
}

impl ser::Serializer for Place<'_> {
    type Ok = ();
    type Error = Fault;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    numbers!(serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64);
    numbers!(serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64);
    numbers!(serialize_u128 u128, serialize_i128 i128, serialize_f32 f32, serialize_f64 f64);

    fn serialize_bool(self, value: bool) -> Outcome {
        self.leaf("bool", [u8::from(value)])
    }

    fn serialize_char(self, value: char) -> Outcome {
        self.leaf("char", u32::from(value).to_le_bytes())
    }

    fn serialize_str(self, value: &str) -> Outcome {
        self.leaf("str", value)
    }

    fn serialize_bytes(self, value: &[u8]) -> Outcome {
        self.leaf("bytes", value)
    }

    fn serialize_none(self) -> Outcome {
        self.leaf("none", "")
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome {
        value.serialize(self.inside("some"))
    }

    fn serialize_unit(self) -> Outcome {
        self.leaf("unit", "")
    }

    fn serialize_unit_struct(self, _: &str) -> Outcome {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Outcome {
        self.inside(variant).serialize_unit()
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Outcome {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Outcome {
        value.serialize(self.inside(variant))
    }

    fn serialize_seq(self, _: Option<usize>) -> Outcome<Self> {
        Ok(self.count("list"))
    }

    fn serialize_tuple(self, _: usize) -> Outcome<Self> {
        Ok(self.count("tuple"))
    }

    fn serialize_tuple_struct(self, _: &str, length: usize) -> Outcome<Self> {
        self.serialize_tuple(length)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        length: usize,
    ) -> Outcome<Self> {
        self.inside(variant).serialize_tuple(length)
    }

    fn serialize_map(self, _: Option<usize>) -> Outcome<Self> {
        Ok(self.count("map"))
    }

    fn serialize_struct(self, _: &str, _: usize) -> Outcome<Self> {
        Ok(self.count("struct"))
    }

    fn serialize_struct_variant(self, _: &str, _: u32, variant: &str, _: usize) -> Outcome<Self> {
        Ok(self.inside(variant).count("struct"))
    }
}

impl ser::SerializeSeq for Place<'_> {
    type Ok = ();
    type Error = Fault;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome {
        value.serialize(*self)
    }

    fn end(self) -> Outcome {
        Ok(())
    }
}

impl ser::SerializeMap for Place<'_> {
    type Ok = ();
    type Error = Fault;

    /// The keys of a flattened struct are the names of its fields, so their contents always count.
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Outcome {
        key.serialize(Self { contents: true, ..self.inside("key") })
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome {
        value.serialize(*self)
    }

    fn end(self) -> Outcome {
        Ok(())
    }
}

macro_rules! fields_by_position {
    ($($compound:ident $method:ident),*) => {$(
        impl ser::$compound for Place<'_> {
            type Ok = ();
            type Error = Fault;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome {
                self.items = self.items.wrapping_add(1);
                value.serialize(self.inside(self.items.to_le_bytes()))
            }

            fn end(self) -> Outcome {
                Ok(())
            }
        }
    )*};
}

fields_by_position!(SerializeTuple serialize_element);
fields_by_position!(SerializeTupleStruct serialize_field, SerializeTupleVariant serialize_field);

macro_rules! fields_by_name {
    ($($compound:ident),*) => {$(
        impl ser::$compound for Place<'_> {
            type Ok = ();
            type Error = Fault;

            fn serialize_field<T: Serialize + ?Sized>(
                &mut self,
                name: &'static str,
                value: &T,
            ) -> Outcome {
                value.serialize(self.inside(name))
            }

            fn end(self) -> Outcome {
                Ok(())
            }
        }
    )*};
}

fields_by_name!(SerializeStruct, SerializeStructVariant);
