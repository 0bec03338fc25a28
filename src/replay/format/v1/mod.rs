//! Version 1 of the format. **No type here may change:** the order of its fields is the layout of
//! files, and their names are the RON of a snapshot.
//!
//! The conversions name every field of the live types, so a field that is added there does not
//! compile until it is decided on here: ignore it with `field: _` on the way in, give it the value
//! that an old file means on the way out, and store it in an extension.
//!
//! Released public types, such as `Thrust`, are embedded as they are. Games store those too, so
//! their serde shape is frozen already, with that of the private types inside them.

mod body;
mod framing;
mod game;
mod run;
mod swarm;

pub(super) use body::{Attitude, Body, Properties, Segment};
pub(super) use framing::{IntervalHead, JournalEntry, KeyframeForm};
pub(super) use run::{Rate, Run};
pub(super) use swarm::{Block, Recipe, Swarm, SwarmProgress};

pub(in crate::replay) use framing::{Checksums, Origin};
pub(in crate::replay) use game::{
    GameInput, GameName, GameState, Key, RecordedEntities, Row, Table,
};
