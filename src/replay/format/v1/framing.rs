//! What a recording stores around its snapshots: its origin, and the head and the journal entries
//! of each interval.

use serde::{Deserialize, Serialize};

use super::game::GameName;
use crate::{gravity, units::WorldTime};

/// Who made a recording.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Origin {
    pub game: GameName,
    pub release: String,
}

/// The fixed part of an interval. Its counts come before their lists, to be checked first.
#[derive(Serialize, Deserialize)]
pub struct IntervalHead {
    /// Since the keyframe before, or since zero.
    pub ticks: u64,
    pub entries: u64,
    pub game_inputs: u64,
    pub keyframe: KeyframeForm,
}

#[derive(Serialize, Deserialize)]
pub enum KeyframeForm {
    /// A whole snapshot, in this many sections.
    Sections(u64),
    Checksums(Checksums),
}

/// What a short code keeps of a snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checksums {
    pub run: [u8; 4],
    pub game: [u8; 4],
    /// Of the list of the game's types. `game` can be compared only where these are equal.
    pub types: [u8; 4],
}

/// `I` is the stored input, whose list of kinds grows with the version.
#[derive(Serialize, Deserialize)]
pub struct JournalEntry<I> {
    tick: u64,
    phase: Phase,
    input: I,
}

#[derive(Serialize, Deserialize)]
enum Phase {
    Before,
    Input,
    At(WorldTime, u32),
    Step,
    React,
}

impl<'a, I: From<&'a gravity::Input>> From<&'a gravity::JournalEntry> for JournalEntry<I> {
    fn from(&gravity::JournalEntry { tick, phase, ref input }: &'a gravity::JournalEntry) -> Self {
        let phase = match phase {
            gravity::Phase::Before => Phase::Before,
            gravity::Phase::Input => Phase::Input,
            gravity::Phase::At(time, turn) => Phase::At(time, turn),
            gravity::Phase::Step => Phase::Step,
            gravity::Phase::React => Phase::React,
        };
        Self { tick, phase, input: input.into() }
    }
}

impl<I: Into<gravity::Input>> From<JournalEntry<I>> for gravity::JournalEntry {
    fn from(JournalEntry { tick, phase, input }: JournalEntry<I>) -> Self {
        let phase = match phase {
            Phase::Before => gravity::Phase::Before,
            Phase::Input => gravity::Phase::Input,
            Phase::At(time, turn) => gravity::Phase::At(time, turn),
            Phase::Step => gravity::Phase::Step,
            Phase::React => gravity::Phase::React,
        };
        Self { tick, phase, input: input.into() }
    }
}
