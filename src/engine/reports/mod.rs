//! What the engine has to tell the game.

mod trouble;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bevy::math::DVec3;
pub use trouble::Trouble;

use super::model::{BodyId, EventKind};
use crate::{orbit::StateVector, units::WorldTime};

/// The events and the troubles that nobody has taken yet, each in the order that they
/// happened, and which warnings have been given already.
#[derive(Clone, Default)]
pub struct Reports {
    pub events: Vec<Event>,
    pub troubles: Vec<Trouble>,
    /// The primaries that a [`Trouble::FalseForce`] has named.
    pub false_forces: BTreeSet<BodyId>,
    /// For each craft, the start of the last planned burn that was reported as overridden.
    pub overridden: BTreeMap<BodyId, WorldTime>,
    /// The bodies that a [`Trouble::NoSystem`] has named since they were last asked to head one.
    pub unformed: BTreeSet<BodyId>,
    /// The bodies that a [`Trouble::BadTerrain`] or a [`Trouble::CannotHold`] has named since their
    /// ground or their hold was last set.
    pub blamed: BTreeSet<BodyId>,
    /// Whether a [`Trouble::QuickMoon`] has been reported.
    pub quick_moon: bool,
    /// Whether it has been said that the automatic integrator uses a leapfrog at present.
    pub leaps: bool,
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
    /// That of the other, if they touch or part. It is zero for all other events.
    pub spin: DVec3,
}
