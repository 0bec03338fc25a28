use core::ops::{Deref, DerefMut};

use serde::{Serialize, Serializer};

/// A value that has a shared default, for [`Rare`].
pub trait Blank: Clone + PartialEq + 'static {
    fn blank() -> &'static Self;
}

/// Properties that most bodies leave at their default, and then pay one word for.
#[derive(Clone, Debug)]
pub struct Rare<T>(Option<Box<T>>);

impl<T: Blank> Rare<T> {
    pub const BLANK: Self = Self(None);

    /// The value, unless it has never been written to. It is a quick test, and no proof of a change.
    #[inline(always)]
    pub fn get(&self) -> Option<&T> {
        self.0.as_deref()
    }

    #[inline]
    pub fn is_blank(&self) -> bool {
        self.get().is_none_or(|value| value == T::blank())
    }
}

impl<T: Blank> Deref for Rare<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.get().unwrap_or(T::blank())
    }
}

impl<T: Blank> DerefMut for Rare<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.get_or_insert_with(|| Box::new(T::blank().clone()))
    }
}

impl<T: Blank> PartialEq for Rare<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0.is_none() && other.0.is_none() || **self == **other
    }
}

impl<T: Blank + Serialize> Serialize for Rare<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (**self).serialize(serializer)
    }
}
