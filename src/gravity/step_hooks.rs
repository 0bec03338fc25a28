//! How the step calls laws, which are built on gravity and so unknown to it.

use bevy::prelude::*;

use super::Stamp;
use crate::engine::{Event, EventKind};
use crate::units::WorldTime;

/// The calls are plain functions. A schedule or an observer returns no value, and would cost more
/// at each of the several calls in a tick.
#[derive(Resource, Default)]
pub(crate) struct StepHooks {
    /// Runs the laws that are due, as a step begins and wherever it stops. Returns the next world
    /// time to stop at.
    pub run_laws: Option<fn(&mut World) -> Option<WorldTime>>,
    /// Whether any law runs in ticks. If none does, the step never calls `run_laws`.
    pub laws_run: bool,
    /// Applies changes to the laws, after each point of a tick at which inputs enter.
    pub apply_law_changes: Option<fn(&mut World, Stamp)>,
    /// Has the autopilots that are due decide, in a live game.
    pub run_pilots: Option<fn(&mut World, Stamp)>,
    /// Whether a step is running.
    pub in_step: bool,
    /// The kinds of event that laws answer. The step stops at each.
    pub kinds: Vec<EventKind>,
    /// The events of those kinds that the laws have yet to take.
    pub heard: Vec<Event>,
    /// The stored changes to the laws that a playback has reached.
    pub replayed: Vec<Box<[u8]>>,
}
