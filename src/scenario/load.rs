//! Starting a run from a scenario, and again whenever its asset changes.

use std::sync::Arc;

use bevy::{asset::LoadState, prelude::*};

use super::{asset, error::ScenarioError, start::Scenario};
use crate::clock::{self, Clock, ClockState, Inboxes, Rate};
use crate::engine::Engine;
use crate::gravity::{self, Forces, GravityPlugin, NewGame, RestoreError, Restoring, RunState};
use crate::plugin::{Sealed, require};

/// Loads scenarios, and adds the [`Scenario`] asset if the app has Bevy's `AssetPlugin`.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct ScenarioPlugin;

impl Plugin for ScenarioPlugin {
    fn build(&self, app: &mut App) {
        require::<GravityPlugin>(app);
        let loading = (
            reload_changed.run_if(resource_exists::<Followed>),
            load_waiting.run_if(resource_exists::<Waiting>),
        )
            .chain()
            .after(bevy::asset::AssetTrackingSystems);
        Inboxes::add::<ScenarioLoaded>(app);
        Inboxes::add::<ScenarioError>(app);
        app.add_systems(PreUpdate, loading);
        asset::register(app);
    }

    fn finish(&self, app: &mut App) {
        // The `AssetPlugin` may have been added after this one.
        asset::register(app);
    }
}

/// A scenario has started a new run, and its bodies have their entities.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScenarioLoaded {
    /// The scenario's name, which may be empty.
    pub name: String,
}

/// A scenario, or the handle of one. Either converts with `into()`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ScenarioSource {
    /// One that has been read.
    Value(Scenario),
    /// An asset, which may still be on its way.
    Asset(Handle<Scenario>),
}

impl From<Scenario> for ScenarioSource {
    fn from(scenario: Scenario) -> Self {
        Self::Value(scenario)
    }
}

impl From<Handle<Scenario>> for ScenarioSource {
    fn from(handle: Handle<Scenario>) -> Self {
        Self::Asset(handle)
    }
}

/// Adds [`load_scenario`](Self::load_scenario) and [`new_game`](Self::new_game) to `Commands`.
pub trait ScenarioCommands: Sealed {
    /// Starts a new run from a scenario, as [`Scenario::load`] does.
    ///
    /// It waits for an asset to arrive and for a running tick to end, and a later call takes the
    /// place of one that still waits. The outcome is a message: [`ScenarioLoaded`], or a
    /// [`ScenarioError`], which leaves the running world as it was.
    ///
    /// An asset is followed until another scenario is loaded: each time that it changes, as when
    /// Bevy's `file_watcher` sees an edit, it is loaded again, with one of the same two outcomes.
    fn load_scenario(&mut self, scenario: impl Into<ScenarioSource>);

    /// As [`Self::load_scenario`], but starts a wholly new game, as [`Scenario::new_game`] does.
    fn new_game(&mut self, scenario: impl Into<ScenarioSource>);
}

impl ScenarioCommands for Commands<'_, '_> {
    fn load_scenario(&mut self, scenario: impl Into<ScenarioSource>) {
        self.insert_resource(Waiting(scenario.into(), Start::Run));
        self.queue(load_waiting);
    }

    fn new_game(&mut self, scenario: impl Into<ScenarioSource>) {
        self.insert_resource(Waiting(scenario.into(), Start::Game));
        self.queue(load_waiting);
    }
}

/// How much a load starts afresh.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    /// The bodies and the clock.
    Run,
    /// All that a snapshot holds.
    Game,
}

/// The scenario that is to be loaded as soon as it can be.
#[derive(Resource)]
struct Waiting(ScenarioSource, Start);

fn load_waiting(world: &mut World) {
    let Some(&Waiting(ref source, start)) = world.get_resource() else { return };
    let handle = match source {
        ScenarioSource::Asset(handle) => Some(handle.clone()),
        ScenarioSource::Value(_) => None,
    };
    let outcome = match source.fetch(world) {
        Ok(None) => return,
        Ok(Some(_)) if RunState::check_world(world) == Err(RestoreError::InsideTick) => return,
        Ok(Some(scenario)) => scenario.start(world, start),
        Err(error) => Err(error),
    };
    if let Err(error) = outcome {
        world.remove_resource::<Waiting>();
        report(world, error);
    }
    // An asset that failed is followed too, so that the run starts once its file is mended.
    if let Some(handle) = handle {
        world.insert_resource(Followed::new(world, handle, start));
    }
}

fn report(world: &mut World, error: ScenarioError) {
    error!("the scenario was not loaded: {error}");
    world.write_message(error);
}

impl ScenarioSource {
    /// The scenario, or `None` while it is on its way.
    fn fetch(&self, world: &World) -> Result<Option<Scenario>, ScenarioError> {
        let handle = match self {
            Self::Value(scenario) => return Ok(Some(scenario.clone())),
            Self::Asset(handle) => handle,
        };
        if let Some(scenario) = world.get_resource::<Assets<_>>().and_then(|all| all.get(handle)) {
            return Ok(Some(scenario.clone()));
        }
        match world.get_resource::<AssetServer>().and_then(|server| server.get_load_state(handle)) {
            Some(LoadState::Loading) => Ok(None),
            Some(LoadState::Failed(error)) => Err(asset::cause(&error)),
            _ => Err(ScenarioError::new("the handle is not that of a scenario or of one loading")),
        }
    }
}

impl Scenario {
    /// Starts a new run, at tick 0 and world time 0, from this scenario.
    ///
    /// The bodies of the old run are despawned, and each new one is announced as
    /// [`Appeared`](crate::gravity::Appeared). The units, the epoch, the scale and the time scale
    /// become the scenario's. The clock keeps its step, its speed and its pause, and lets a held
    /// warp go. [`Recorded`](crate::replay::Recorded) entities, the game's resources and the
    /// switches and rates of laws stay as they are; [`Self::new_game`] resets those too.
    ///
    /// It fails, and leaves the world as it was, inside a tick, without the plugins, or if the app
    /// cannot read one of the [forces](crate::gravity::Force) that the scenario names.
    pub fn load(&self, world: &mut World) -> Result<(), ScenarioError> {
        self.start(world, Start::Run)
    }

    /// As [`Self::load`], and all else that a save would hold starts afresh too.
    ///
    /// [`Recorded`](crate::replay::Recorded) entities are despawned. Each registered resource gets
    /// back the value that it had before the app's first tick or load, if it had one. Laws added to
    /// the `App` are as they were declared, and those added by `Commands` are removed. Queued
    /// [`TickInput`](crate::clock::TickInput)s, single steps and a timed pause are dropped.
    pub fn new_game(&self, world: &mut World) -> Result<(), ScenarioError> {
        self.start(world, Start::Game)
    }

    fn start(&self, world: &mut World, start: Start) -> Result<(), ScenarioError> {
        RunState::check_world(world).map_err(ScenarioError::new)?;
        gravity::adopt_replacements(world);

        let library = world.get_resource::<Forces>().cloned().unwrap_or_default();
        let engine = self.contents.engine_for(&library).map_err(|error| match &self.file {
            Some(file) => error.in_file(file),
            None => error,
        })?;
        world.remove_resource::<Waiting>();
        world.remove_resource::<Followed>();
        world.trigger(Restoring);
        world.flush();
        let old = world.resource::<Clock>().state.rate;
        let rate = Rate { scale: self.contents.time_scale, limit: None, held: false, ..old };
        let entities = gravity::restore(world, (ClockState { rate, ..default() }, engine), false);
        if start == Start::Game {
            clock::discard_requests(world);
            world.trigger(NewGame);
            world.flush();
        }
        for (&entity, &looks) in entities.iter().zip(&*self.contents.looks) {
            if let Ok(mut entity) = world.get_entity_mut(entity) {
                entity.insert(looks);
            }
        }
        gravity::announce(world, entities);
        if let Some(mut messages) = world.get_resource_mut::<Messages<ScenarioLoaded>>() {
            messages.write(ScenarioLoaded { name: self.contents.name.clone() });
        }
        Ok(())
    }
}

/// The scenario asset that the game last asked for, as it was when last loaded or reported.
///
/// A change is found by comparing this with the asset. Asset events would restart the run by
/// mistake, because the event of the first load comes after the run has started.
#[derive(Resource)]
struct Followed {
    handle: Handle<Scenario>,
    start: Start,
    /// Each reading of the file makes another engine, so a different address means a change.
    reading: Option<Arc<Engine>>,
    failure: Option<ScenarioError>,
}

impl Followed {
    fn new(world: &World, handle: Handle<Scenario>, start: Start) -> Self {
        let scenario = world.get_resource::<Assets<Scenario>>().and_then(|all| all.get(&handle));
        let server = world.get_resource::<AssetServer>();
        let failure = match server.and_then(|server| server.get_load_state(&handle)) {
            Some(LoadState::Failed(error)) => Some(asset::cause(&error)),
            _ => None,
        };
        Self { reading: scenario.map(|it| it.contents.engine.clone()), failure, handle, start }
    }
}

fn reload_changed(world: &mut World) {
    let Some(old) = world.get_resource::<Followed>() else { return };
    if world.contains_resource::<Waiting>() {
        return;
    }
    let new = Followed::new(world, old.handle.clone(), old.start);
    let address = |followed: &Followed| followed.reading.as_ref().map(Arc::as_ptr);
    if new.reading.is_some() && address(&new) != address(old) {
        world.insert_resource(Waiting(new.handle.into(), new.start));
    } else if let Some(error) = new.failure.clone().filter(|_| new.failure != old.failure) {
        world.insert_resource(new);
        report(world, error);
    }
}
