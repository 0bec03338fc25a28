//! The game's own state and inputs as version 1 stores them. These types exist only to be stored,
//! so they have no live twins.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::engine::BodyId;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GameName {
    pub name: String,
    pub version: String,
}

/// One journalled [`TickInput`](crate::clock::TickInput).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GameInput {
    pub tick: u64,
    pub name: Arc<str>,
    pub version: u32,
    pub bytes: Vec<u8>,
}

/// The game's part of a snapshot.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GameState {
    #[serde(rename = "cast")]
    pub entities: RecordedEntities,
    /// In the order of their names.
    pub tables: Vec<Table>,
}

/// The recorded entities that are not bodies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename = "Cast")]
pub struct RecordedEntities {
    /// The number that the next one gets.
    pub next: u64,
    /// The number and name of each, in the order of their numbers.
    pub members: Vec<(u64, String)>,
}

impl RecordedEntities {
    pub fn name(&self, number: u64) -> Option<&str> {
        let index = self.members.binary_search_by_key(&number, |member| member.0).ok()?;
        Some(&self.members[index].1)
    }
}

/// All values of one registered type, in the order of their keys.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub name: Arc<str>,
    pub version: u32,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub key: Key,
    pub bytes: Vec<u8>,
}

/// The owner of a stored value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Key {
    Resource,
    Body(BodyId),
    /// The recorded entity with this number.
    Other(u64),
}
