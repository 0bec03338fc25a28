//! Which entity stands for which body.

use std::collections::BTreeMap;

use bevy::ecs::component::{Immutable, StorageType};
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

use crate::engine::BodyId;

impl Component for BodyId {
    const STORAGE_TYPE: StorageType = StorageType::Table;
    type Mutability = Immutable;
}

/// A body or a swarm, named by its entity or by its id. Either converts with `into()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
#[non_exhaustive]
pub enum BodyRef {
    /// By its entity.
    Entity(Entity),
    /// By its id.
    Id(BodyId),
}

impl From<Entity> for BodyRef {
    fn from(entity: Entity) -> Self {
        Self::Entity(entity)
    }
}

impl From<BodyId> for BodyRef {
    fn from(id: BodyId) -> Self {
        Self::Id(id)
    }
}

/// The plugin has spawned an entity, which has no looks yet: for a scenario, for an
/// [`Edit::Spawn`](crate::gravity::Edit::Spawn), or because a seek or a load brought it back.
///
/// Observe it to add meshes, trails and the like. The entity has its `Name`, its body's
/// components and its recorded ones by then.
///
/// It is not triggered for an entity that the game spawns. To give looks to all bodies in one place,
/// query for `Added<BodyId>` in `Update` instead.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Appeared {
    /// The new entity.
    pub entity: Entity,
}

/// The plugin is about to despawn an entity and its children, because its body is no more.
///
/// Observe it to detach children that should live on.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Disappearing {
    /// The entity, which still exists.
    pub entity: Entity,
}

impl Disappearing {
    /// Announces and then despawns an entity.
    pub(crate) fn despawn(world: &mut World, entity: Entity) {
        if world.get_entity(entity).is_ok() {
            world.trigger(Self { entity });
            world.flush();
            world.try_despawn(entity).ok();
        }
    }
}

#[derive(Default)]
pub(super) struct Bindings {
    entities: BTreeMap<BodyId, Entity>,
    pub swarms: BTreeMap<BodyId, Entity>,
    /// Of bodies and swarms alike.
    ids: EntityHashMap<BodyId>,
}

impl Bindings {
    pub fn entity(&self, id: BodyId) -> Option<Entity> {
        self.entities.get(&id).copied()
    }

    pub fn id(&self, body: impl Into<BodyRef>) -> Option<BodyId> {
        match body.into() {
            BodyRef::Entity(entity) => self.ids.get(&entity).copied(),
            BodyRef::Id(id) => Some(id),
        }
    }

    /// The ways in which a game can name a body.
    pub fn names(&self, id: BodyId) -> impl Iterator<Item = BodyRef> + use<> {
        self.entity(id).map(BodyRef::Entity).into_iter().chain([BodyRef::Id(id)])
    }

    pub fn iter(&self) -> impl Iterator<Item = (BodyId, Entity)> {
        self.entities.iter().map(|(&id, &entity)| (id, entity))
    }

    pub fn bind(&mut self, id: BodyId, entity: Entity) {
        self.entities.insert(id, entity);
        self.ids.insert(entity, id);
    }

    pub fn bind_swarm(&mut self, id: BodyId, entity: Entity) {
        self.swarms.insert(id, entity);
        self.ids.insert(entity, id);
    }

    pub fn unbind(&mut self, id: BodyId) -> Option<Entity> {
        let entity = self.entities.remove(&id).or_else(|| self.swarms.remove(&id))?;
        self.ids.remove(&entity);
        Some(entity)
    }
}

/// The index and the entity of each body that changes as time passes. A tick with no edit and no
/// collision updates only their components.
#[derive(Default)]
pub(super) struct MovingBodies {
    pub bodies: Vec<(usize, Entity)>,
    /// Whether the list is up to date, and the components of all other bodies are too.
    pub valid: bool,
}

/// The entities that gained or lost a `Body`, in the order of the commands that did it. Queries
/// would give them in the order of archetypes, which differs from run to run.
#[derive(Resource, Default)]
pub(super) struct PendingSpawns {
    pub arrivals: Vec<Entity>,
    /// The entities that lost a `Body` or a `Swarm`.
    pub departures: Vec<Entity>,
    /// The entities that gained a `Swarm`.
    pub swarms: Vec<Entity>,
    /// The entities that the plugin has spawned, and has yet to trigger [`Appeared`] for.
    pub unannounced: Vec<Entity>,
    /// How many entities have been made [`Dormant`].
    pub dormant: u64,
}

/// Marks a disabled entity that is to become a body or a swarm, with its place in the order of
/// spawning. Queries pass over disabled entities, so one that finds this has found it enabled.
#[derive(Component)]
pub(super) struct Dormant(pub u64);

pub(super) fn arrive(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut pending) = world.get_resource_mut::<PendingSpawns>() {
        pending.arrivals.push(context.entity);
    }
}

pub(super) fn depart(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut pending) = world.get_resource_mut::<PendingSpawns>() {
        pending.departures.push(context.entity);
    }
}
