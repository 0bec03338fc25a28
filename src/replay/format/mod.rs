//! The stored form of snapshots and journals. `docs/replay-format.md` describes it, and says under
//! "Changing the format" where new state, a new edit and a new input go.
//!
//! Nothing here stores a private type of the engine, the clock or the journal as it lies in memory.
//! Each is converted to a frozen twin in [`v1`], and what those cannot hold goes into [`v2`].

mod bytes;
mod difference;
mod interval;
mod packed;
mod part;
mod reader;
pub(super) mod ron_text;
mod v1;
mod v2;
pub(super) mod version;

pub(super) use bytes::put;
pub(super) use difference::Difference;
pub(super) use interval::{Inputs, Interval, Keyframe, Timeline};
pub(super) use packed::{Packed, estimate_size};
pub(super) use reader::Reader;
pub(super) use v1::{
    Checksums, GameInput, GameName, GameState, Key, Origin, RecordedEntities, Row, Table,
};
pub(super) use v2::extension::hash_extensions;
