//! The size that a scenario may have. "Limits" in `docs/scenarios.md` lists the same figures.

use core::fmt;

use serde::de::{self, DeserializeSeed, IgnoredAny};

/// Bodies, or the items of any other list: as many as a snapshot may hold.
pub(crate) const MOST_ITEMS: usize = 250_000;
/// Brackets inside each other. A manoeuvre's direction is six deep.
const DEEPEST: usize = 32;
/// Bodies on rails, each around the one before. Finding a body's place walks up its chain.
pub(super) const LONGEST_RAILS: usize = 256;

/// Refuses a text at the first list that is too long or too deep, before any memory is taken for
/// it. Other faults are left to the reader.
pub(super) fn check(text: &str) -> Result<(), ron::error::SpannedError> {
    match ron::Options::default().from_str_seed(text, Depth(0)) {
        Err(error) if matches!(error.code, ron::Error::Message(_)) => Err(error),
        _ => Ok(()),
    }
}

/// Passes over a value that is inside this many brackets.
#[derive(Clone, Copy)]
struct Depth(usize);

impl Depth {
    fn inner<E: de::Error>(self) -> Result<Self, E> {
        let refusal = || E::custom(format!("brackets are nested past the limit of {DEEPEST}"));
        (self.0 < DEEPEST).then_some(Self(self.0 + 1)).ok_or_else(refusal)
    }
}

fn count<E: de::Error>(mut next: impl FnMut() -> Result<bool, E>) -> Result<(), E> {
    for _ in 0..=MOST_ITEMS {
        if !next()? {
            return Ok(());
        }
    }
    Err(E::custom(too_long()))
}

pub(crate) fn too_long() -> String {
    format!("this list is over the limit of {MOST_ITEMS} bodies or other items")
}

impl<'a> DeserializeSeed<'a> for Depth {
    type Value = ();

    fn deserialize<D: de::Deserializer<'a>>(self, reader: D) -> Result<(), D::Error> {
        reader.deserialize_any(self)
    }
}

macro_rules! pass_over {
    ($($visit:ident($($value:ty)?)),*) => {
        $(fn $visit<E>(self, $(_: $value)?) -> Result<(), E> {
            Ok(())
        })*
    };
}

impl<'a> de::Visitor<'a> for Depth {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    pass_over!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_i128(i128));
    pass_over!(visit_u128(u128), visit_f64(f64), visit_str(&str), visit_bytes(&[u8]));
    pass_over!(visit_unit(), visit_none());

    fn visit_some<D: de::Deserializer<'a>>(self, reader: D) -> Result<(), D::Error> {
        self.inner::<D::Error>()?.deserialize(reader)
    }

    fn visit_seq<A: de::SeqAccess<'a>>(self, mut list: A) -> Result<(), A::Error> {
        let inner = self.inner::<A::Error>()?;
        count(|| Ok(list.next_element_seed(inner)?.is_some()))
    }

    fn visit_map<A: de::MapAccess<'a>>(self, mut map: A) -> Result<(), A::Error> {
        let inner = self.inner::<A::Error>()?;
        count(|| match map.next_key::<IgnoredAny>()? {
            Some(_) => map.next_value_seed(inner).map(|()| true),
            None => Ok(false),
        })
    }
}
