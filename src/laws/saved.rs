//! The laws as files store them: the resource `orrery.laws`, and the changes in the journal.
//!
//! The order of the fields and of the variants here is the file format. None can move, and no
//! struct can grow. "Changing the format" in `docs/replay-format.md` says how to store more.

use std::sync::Arc;

use bevy::prelude::Resource;
use serde::{Deserialize, Serialize};

use super::Every;
use crate::engine::{BodyId, EventKind};
use crate::orbit::StateVector;
use crate::units::WorldTime;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Change {
    Add { on: bool },
    Remove,
    Switch(bool),
    Rate(Every),
}

/// The laws' part of a snapshot, in the order of their names. It is only up to date while a
/// snapshot is being taken.
#[derive(Resource, Clone, Serialize, Deserialize)]
pub(crate) struct SavedLaws(pub(super) Vec<SavedLaw>);

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SavedLaw {
    pub name: Arc<str>,
    pub status: Status,
    pub new_rate: Option<Every>,
    /// `None` for a law that is off, and for a display law, whose agenda depends on real time.
    pub agenda: Option<SavedAgenda>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Status {
    #[default]
    Absent,
    Off,
    On,
}

impl Status {
    pub fn of(on: bool) -> Self {
        if on { Self::On } else { Self::Off }
    }
}

/// An [`Agenda`](super::state::Agenda), which describes the fields.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SavedAgenda {
    pub last_run: WorldTime,
    pub due_time: WorldTime,
    pub due_tick: u64,
    pub changed: Vec<bool>,
    pub samples: Vec<Vec<(WorldTime, Vec<u8>)>>,
    pub events: Vec<(WorldTime, EventKind, NamedBody, Option<NamedBody>, StateVector)>,
    /// When each job was started, when it is due, and its input.
    pub jobs: Vec<(WorldTime, WorldTime, Vec<u8>)>,
}

type NamedBody = (BodyId, Arc<str>);
