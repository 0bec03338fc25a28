//! What the engine has to tell the game.

mod trouble;

use std::sync::Arc;

pub use trouble::Trouble;

use super::model::{BodyId, EventKind};
use crate::{orbit::StateVector, units::WorldTime};

/// The events and the troubles that nobody has taken yet, each in the order that they happened.
#[derive(Clone, Default)]
pub struct Reports {
    pub events: Vec<Event>,
    pub troubles: Vec<Trouble>,
}

impl Reports {
    pub fn clear(&mut self) {
        self.events.clear();
        self.troubles.clear();
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub time: WorldTime,
    pub kind: EventKind,
    pub body: (BodyId, Arc<str>),
    pub other: Option<(BodyId, Arc<str>)>,
    /// Of the body relative to the other, or in world space if there is none.
    pub state: StateVector,
}
