//! The kinds of section in a snapshot, and their order.

use core::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::v1::Key;

/// What a section holds. The index of a variant is stored, so none may move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Part {
    /// The clock, and the engine without its bodies and swarms.
    Head,
    /// The properties of the group of bodies with this number.
    Properties(u64),
    Attitudes(u64),
    Segments(u64),
    RecordedEntities,
    /// The name and version of each of the game's tables.
    Types,
    /// A group of rows of the table with this index.
    Rows(u32, Key),
    /// The recipe of the swarm with this id.
    Swarm(u64),
    /// The start of a swarm's step, and the particles that are gone.
    SwarmProgress(u64),
    Particles(u64),
    /// The name and version of each extension that has content. Version 2 begins here.
    Extensions,
    /// A group of rows of the extension with this index in that list.
    ExtensionRows(u32, u64),
}

impl Part {
    /// Whether it belongs to the clock and the engine. Those sections come before the game's.
    pub fn is_of_run(self) -> bool {
        self < Self::RecordedEntities
    }
}

/// The order of the sections in a snapshot.
impl Ord for Part {
    fn cmp(&self, other: &Self) -> Ordering {
        let rank = |part: &Self| match *part {
            Self::Head => (0, 0, None),
            Self::Properties(group) => (1, group, None),
            Self::Attitudes(group) => (2, group, None),
            Self::Segments(group) => (3, group, None),
            Self::Swarm(id) => (4, id, None),
            Self::SwarmProgress(id) => (5, id, None),
            Self::Particles(id) => (6, id, None),
            Self::Extensions => (7, 0, None),
            Self::ExtensionRows(index, group) => (8, index.into(), Some(Key::Other(group))),
            Self::RecordedEntities => (9, 0, None),
            Self::Types => (10, 0, None),
            Self::Rows(table, group) => (11, table.into(), Some(group)),
        };
        rank(self).cmp(&rank(other))
    }
}

impl PartialOrd for Part {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
