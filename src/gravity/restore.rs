//! Replacing the running state with a stored one.

use bevy::prelude::*;
use serde::Serialize;

use super::binding::PendingSpawns;
use super::run::Run;
use super::sync::{self, Occasion};
use super::{Appeared, Body, Disappearing, Journal, OrbitEvent, OrbitalGravity, swarm, unread};
use crate::clock::{Clock, ClockState, Inboxes};
use crate::engine::{self, EditError, Engine, ForceLibrary, StateError};

/// The clock and the engine at one moment between ticks.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct RunState {
    pub clock: ClockState,
    pub engine: engine::State,
}

/// Why a state could not be taken from a world or put into it. The world is left as it was.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RestoreError {
    /// The app lacks the plugins.
    #[error("the app needs OrreryPlugins")]
    NoPlugin,
    /// A tick is running.
    #[error("this cannot be done inside a tick; do it from Update")]
    InsideTick,
    /// The stored state is not one that the engine could have been in.
    #[error("the stored state is damaged: {0}")]
    Damaged(String),
    /// A body is under a force that this app has not registered.
    #[error("it needs the force {0:?}, which only its own game has, through add_force")]
    UnknownForce(String),
    /// The stored parameters of the force with this name do not fit this app's type of that name,
    /// for the reason given.
    #[error("the parameters of the force {0:?} cannot be read: {1}")]
    ForceParameters(String, String),
    /// A body has a terrain that this app has not registered, or whose parameters it cannot read.
    #[error(transparent)]
    Terrain(EditError),
}

/// The running state is about to be replaced by a new run. A recorder must finish with it.
#[derive(Event)]
pub(crate) struct Restoring;

/// The bodies of a new game are in place, and all else that a snapshot holds is to start afresh.
/// It comes between [`Restoring`] and [`Restored`].
#[derive(Event)]
pub(crate) struct NewGame;

/// All of a new run, or of a stored state, is in place.
#[derive(Event)]
pub(crate) struct Restored;

/// The running state is about to be stored.
#[derive(Event)]
pub(crate) struct Capturing;

impl RunState {
    /// The present state, with the waiting edits applied.
    pub fn capture(world: &mut World) -> Result<Self, RestoreError> {
        Self::check_world(world)?;
        sync::flush(world);
        world.trigger(Capturing);
        world.flush();
        Ok(Self {
            clock: world.resource::<Clock>().state,
            engine: world.resource::<OrbitalGravity>().engine.view().to_state(),
        })
    }

    pub fn check_world(world: &World) -> Result<(), RestoreError> {
        match world.get_resource::<Clock>() {
            Some(clock) if clock.in_tick() || Inboxes::in_tick(world) => {
                Err(RestoreError::InsideTick)
            }
            Some(_) if world.contains_resource::<OrbitalGravity>() => Ok(()),
            _ => Err(RestoreError::NoPlugin),
        }
    }

    /// Checks the state and makes it ready to run.
    pub fn start(self, forces: &ForceLibrary) -> Result<(ClockState, Engine), RestoreError> {
        if !self.clock.rate.is_valid() {
            return Err(RestoreError::Damaged("the step or the warp is out of range".into()));
        }
        match Engine::from_state(self.engine, forces) {
            Ok(engine) => Ok((self.clock, engine)),
            Err(StateError::Body(_, EditError::UnknownForce(name))) => {
                Err(RestoreError::UnknownForce(name))
            }
            Err(StateError::Body(_, EditError::ForceParameters(name, cause))) => {
                Err(RestoreError::ForceParameters(name, cause))
            }
            Err(StateError::Body(
                _,
                error @ (EditError::UnknownTerrain(_) | EditError::TerrainParameters(..)),
            )) => Err(RestoreError::Terrain(error)),
            Err(error) => Err(RestoreError::Damaged(error.to_string())),
        }
    }
}

/// Puts a clock and an engine in place of the world's, with no edit, and turns the journal off.
///
/// A body keeps its entity if `keep_entities` is set and its id and name are the same. Returns
/// the entities spawned for the others, to [`announce`] once they are complete. The world must
/// have passed [`RunState::check_world`].
pub(crate) fn restore(
    world: &mut World,
    (clock, mut engine): (ClockState, Engine),
    keep_entities: bool,
) -> Vec<Entity> {
    forget_messages(world, &clock, &engine, keep_entities);
    world.resource_mut::<Clock>().restore(clock, engine.now());
    swarm::dismiss(world, keep_entities.then_some(&engine));
    let old = world.resource::<OrbitalGravity>();
    engine.inherit_rails(&old.engine);
    let name =
        |engine: &Engine, id| engine.view().body(id).map(|body| body.properties.name.clone());
    let stale: Vec<_> = (old.bindings.iter())
        .filter(|&(id, entity)| {
            !keep_entities
                || name(&engine, id) != name(&old.engine, id)
                || world.get::<Body>(entity).is_none()
        })
        .collect();
    for &(_, entity) in &stale {
        if world.get::<Body>(entity).is_some() {
            Disappearing::despawn(world, entity);
        }
    }

    let mut gravity = world.resource_mut::<OrbitalGravity>();
    for (id, _) in stale {
        gravity.bindings.unbind(id);
    }
    engine.drift.switch(gravity.engine.drift.is_on());
    engine.mute_apsides(gravity.engine.mutes_apsides());
    (gravity.engine, gravity.journal) = (engine, Journal::Off);
    gravity.queued.clear();
    gravity.awaited.clear();
    gravity.rollbacks = default();
    Run::count_restore(world);
    provide_entities(world)
}

/// Drops the messages that a jump to this clock and engine makes stale.
fn forget_messages(world: &mut World, clock: &ClockState, engine: &Engine, is_stored: bool) {
    let old = world.resource::<OrbitalGravity>();
    // A playback that corrects its drift makes no jump.
    if old.journal.is_playing() {
        return;
    }
    // After a rollback frames need the first sending of an event, since they skip its repeat.
    let frames_keep = old.rollbacks.under_way
        || world.get_resource::<Messages<OrbitEvent>>().is_none_or(Messages::is_empty)
        || (is_stored
            && clock.tick == world.resource::<Clock>().tick()
            && engine.view().checksum() == old.checksum());
    unread::forget(world, !frames_keep);
}

/// Brings the entities up to an engine that has just been put in place, and returns those spawned.
pub(super) fn provide_entities(world: &mut World) -> Vec<Entity> {
    world.resource_mut::<OrbitalGravity>().moving.valid = false;
    sync::sync(world, Occasion::Restored);
    core::mem::take(&mut world.resource_mut::<PendingSpawns>().unannounced)
}

/// Ends a restore, and tells the game of the entities that it has spawned.
pub(crate) fn announce(world: &mut World, entities: Vec<Entity>) {
    world.trigger(Restored);
    world.flush();
    for entity in entities {
        world.trigger(Appeared { entity });
    }
    world.flush();
}

/// Runs `restore` as a step back within one run. The world must have passed
/// [`RunState::check_world`].
pub(crate) fn roll_back<E>(
    world: &mut World,
    restore: impl FnOnce(&mut World) -> Result<(), E>,
) -> Result<(), E> {
    let clock = world.resource::<Clock>();
    let (from_tick, furthest) = (clock.tick(), clock.tick().max(clock.rerun_until));
    let mut gravity = world.resource_mut::<OrbitalGravity>();
    let (from, restores) = (gravity.time(), gravity.restores);
    let (mut rollbacks, history) =
        (core::mem::take(&mut gravity.rollbacks), core::mem::take(&mut gravity.engine.history));
    gravity.rollbacks.under_way = true;

    let result = restore(world);
    let tick = world.resource::<Clock>().tick();
    if result.is_ok() {
        if tick > from_tick {
            return result;
        }
        world.resource_mut::<Clock>().rerun_until = furthest;
        rollbacks.undo_after(tick, from);
        if tick < furthest {
            unread::mark_repeats(world);
        }
    }
    let mut gravity = world.resource_mut::<OrbitalGravity>();
    gravity.engine.inherit_history(history);
    (gravity.rollbacks, gravity.restores) = (rollbacks, restores);
    // A prediction treats a rollback as an edit: the old path is shown until the new one is ready.
    if result.is_ok() {
        gravity.edits.note(None);
    }
    result
}
