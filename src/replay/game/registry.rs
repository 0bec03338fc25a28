//! The types that a game has registered, by name.

use std::{collections::BTreeMap, sync::Arc};

use bevy::{math::DVec3, prelude::*};
use serde::{Serialize, de::DeserializeOwned};

use super::Schema;
use super::events::{EVENTS, UnreadEvents};
use super::identity::{Numbering, Swap};
use super::parents::{PARENT, Parents};
use super::state_type::{ComponentType, ResourceType, StateType};
use crate::clock::{TickInput, TickInputApp};
use crate::encoding::Encoding;
use crate::gravity::{Spin, WorldOrientation, WorldPosition, WorldVelocity};
use crate::plugin::Sealed;
use crate::replay::ReplayError;
use crate::replay::format::{GameInput, GameName, Key, Row, Table};

/// Registers a game's own state for snapshots and its inputs for the journal.
///
/// Each call takes a name or a [`Schema`]. A reference to a body or to a
/// [`Recorded`](super::Recorded) entity survives a restore; one to any other entity becomes
/// `Entity::PLACEHOLDER`.
pub trait RecordApp: Sealed {
    /// Names the game and its version in the files that it writes. Once named, it refuses the
    /// files of a game with another name.
    fn name_game(&mut self, name: &str, version: &str) -> &mut Self;

    /// Stores a component of bodies and recorded entities in each snapshot.
    fn record_component<T: Component + Clone + Serialize + DeserializeOwned>(
        &mut self,
        schema: impl Into<Schema<T>>,
    ) -> &mut Self;

    /// Stores a resource in each snapshot.
    fn record_resource<T: Resource + Clone + Serialize + DeserializeOwned>(
        &mut self,
        schema: impl Into<Schema<T>>,
    ) -> &mut Self;

    /// Adds [`TickInput<T>`] and journals it. In playback ticks get the recorded inputs, and not
    /// the live ones.
    fn record_input<T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static>(
        &mut self,
        schema: impl Into<Schema<T>>,
    ) -> &mut Self;
}

trait InputType: Send + Sync {
    fn capture(
        &self,
        world: &World,
        tick: u64,
        out: &mut Vec<GameInput>,
    ) -> Result<(), ReplayError>;
    fn check(&self, input: &GameInput) -> Result<(), ReplayError>;
    fn deliver(&self, world: &mut World, inputs: &[GameInput]);
}

#[derive(Resource, Clone, Default)]
pub(in crate::replay) struct Registry {
    pub game: GameName,
    /// The encoding of the snapshot that was last restored, until the game runs on live. Taking a
    /// snapshot in it gives back the bytes that were restored.
    pub restored: Encoding,
    pub(super) state: BTreeMap<Arc<str>, Arc<dyn StateType>>,
    inputs: BTreeMap<Arc<str>, Arc<dyn InputType>>,
}

impl Registry {
    pub fn check_game(&self, stored: &GameName) -> Result<(), ReplayError> {
        let names = [&self.game.name, &stored.name];
        if names[0] == names[1] || names.iter().any(|name| name.is_empty()) {
            return Ok(());
        }
        Err(ReplayError::WrongGame(stored.name.clone()))
    }

    pub fn capture_inputs(&self, world: &World, tick: u64) -> Result<Vec<GameInput>, ReplayError> {
        let mut inputs = Vec::new();
        self.inputs.values().try_for_each(|kind| kind.capture(world, tick, &mut inputs))?;
        Ok(inputs)
    }

    /// Checks that an input can be read, or is of a type that this game does not have.
    pub fn check_input(&self, input: &GameInput) -> Result<(), ReplayError> {
        self.inputs.get(&input.name).map_or(Ok(()), |kind| kind.check(input))
    }

    /// Gives the coming tick these inputs in place of the live ones.
    pub fn deliver_inputs(world: &mut World, inputs: &[GameInput]) {
        let kinds: Vec<_> = world.resource::<Self>().inputs.values().cloned().collect();
        for kind in kinds {
            kind.deliver(world, inputs);
        }
    }
}

impl<T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static> InputType for Schema<T> {
    fn capture(
        &self,
        world: &World,
        tick: u64,
        out: &mut Vec<GameInput>,
    ) -> Result<(), ReplayError> {
        for value in world.get_resource::<TickInput<T>>().into_iter().flat_map(TickInput::iter) {
            let (name, version) = (self.name.clone(), self.version);
            let bytes = self.write(value, world, Encoding::Described)?;
            out.push(GameInput { tick, name, version, bytes });
        }
        Ok(())
    }

    fn check(&self, input: &GameInput) -> Result<(), ReplayError> {
        self.read(input.version, &input.bytes).map(drop)
    }

    fn deliver(&self, world: &mut World, inputs: &[GameInput]) {
        let own = inputs.iter().filter(|input| input.name == self.name);
        let mut values: Vec<T> =
            own.flat_map(|input| self.read(input.version, &input.bytes)).collect();
        for value in &mut values {
            self.swapper()(value, &mut Swap::ToEntities(world));
        }
        if let Some(mut queue) = world.get_resource_mut::<TickInput<T>>() {
            queue.current = values;
        }
    }
}

/// Adds a type under a name, unless that is taken.
fn claim<K: ?Sized>(kinds: &mut BTreeMap<Arc<str>, Arc<K>>, name: Arc<str>, kind: Arc<K>) {
    if kinds.contains_key(&name) {
        return error!("two recorded types are named {name:?}; the second is not recorded");
    }
    kinds.insert(name, kind);
}

fn registry(app: &mut App) -> &mut Registry {
    app.init_resource::<Numbering>().world_mut().get_resource_or_init::<Registry>().into_inner()
}

/// Lets a schema find the entities in a value through Bevy's `#[entities]`, unless it has its own way.
fn with_component_entities<T: Component>(mut schema: Schema<T>) -> Schema<T> {
    schema.swap.get_or_insert(|value, swap| T::map_entities(value, swap));
    schema
}

fn record_where<T: Component + Clone + Serialize + DeserializeOwned>(
    app: &mut App,
    schema: Schema<T>,
    applies: fn(&World, Key, Entity) -> bool,
) {
    let (name, schema) = (schema.name.clone(), with_component_entities(schema));
    claim(&mut registry(app).state, name, Arc::new(ComponentType { schema, applies }));
}

impl RecordApp for App {
    fn name_game(&mut self, name: &str, version: &str) -> &mut Self {
        registry(self).game = GameName { name: name.into(), version: version.into() };
        self
    }

    fn record_component<T: Component + Clone + Serialize + DeserializeOwned>(
        &mut self,
        schema: impl Into<Schema<T>>,
    ) -> &mut Self {
        record_where(self, schema.into(), |_, _, _| true);
        self
    }

    fn record_resource<T: Resource + Clone + Serialize + DeserializeOwned>(
        &mut self,
        schema: impl Into<Schema<T>>,
    ) -> &mut Self {
        let schema = with_component_entities(schema.into());
        claim(&mut registry(self).state, schema.name.clone(), Arc::new(ResourceType(schema)));
        self
    }

    fn record_input<T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static>(
        &mut self,
        schema: impl Into<Schema<T>>,
    ) -> &mut Self {
        let schema = schema.into();
        claim(&mut registry(self).inputs, schema.name.clone(), Arc::new(schema));
        self.add_tick_input::<T>()
    }
}

const POSITION: &str = "orrery.position";
const TRANSFORM: &str = "orrery.transform";

/// The place that a row gives, if its table is one of poses.
pub(in crate::replay) fn place_of(table: &Table, row: &Row) -> Option<DVec3> {
    match &*table.name {
        POSITION => postcard::from_bytes(&row.bytes).ok(),
        TRANSFORM => Some(postcard::from_bytes::<Transform>(&row.bytes).ok()?.translation.into()),
        _ => None,
    }
}

/// Registers the parent, pose and velocities of recorded entities. The engine holds those of bodies.
pub(in crate::replay) fn register_poses(app: &mut App) {
    claim(&mut registry(app).state, PARENT.into(), Arc::new(Parents));
    claim(&mut registry(app).state, EVENTS.into(), Arc::new(UnreadEvents));
    let no_body = |_: &World, key, _| matches!(key, Key::Other(_));
    record_where::<WorldPosition>(app, POSITION.into(), no_body);
    record_where::<WorldVelocity>(app, "orrery.velocity".into(), no_body);
    record_where::<WorldOrientation>(app, "orrery.orientation".into(), no_body);
    record_where::<Spin>(app, "orrery.spin".into(), no_body);
    // With a world position the transform is the scene's output. Types are restored in the order
    // of their names, so the position is in place by then.
    record_where::<Transform>(app, TRANSFORM.into(), |world, key, entity| {
        matches!(key, Key::Other(_)) && world.get::<WorldPosition>(entity).is_none()
    });
}
