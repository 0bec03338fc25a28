//! Stored values as postcard bytes, and back.

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::replay::ReplayError;

/// Bodies and rows share a section with those whose number gives the same quotient by this. A
/// spawn or a despawn then rewrites one section, and leaves the others as they were.
pub(super) const PER_SECTION: u64 = 64;

/// Appends a value.
pub(in crate::replay) fn put(out: &mut Vec<u8>, value: &impl Serialize) {
    // Only a game's own types can fail to serialise, and they are bytes by now.
    *out = postcard::to_extend(value, core::mem::take(out)).unwrap_or_default();
}

/// Takes a value off the front of `bytes`.
pub(super) fn take<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> Result<T, ReplayError> {
    let (value, rest) = postcard::take_from_bytes(bytes).map_err(ReplayError::damaged)?;
    *bytes = rest;
    Ok(value)
}

/// Reads the value that fills a section.
pub(super) fn read<T: DeserializeOwned>(mut section: &[u8]) -> Result<T, ReplayError> {
    let value = take(&mut section)?;
    require(section.is_empty(), "a section has bytes left over").map(|()| value)
}

/// The length of the list that `bytes` start with, to check before any memory is taken for it.
pub(super) fn length(mut bytes: &[u8]) -> Result<usize, ReplayError> {
    take(&mut bytes)
}

pub(super) fn require(holds: bool, fault: &str) -> Result<(), ReplayError> {
    holds.then_some(()).ok_or_else(|| ReplayError::damaged(fault))
}

/// Serialises the items of an iterator as a list, without collecting them.
pub(super) struct List<I>(pub I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for List<I> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}
