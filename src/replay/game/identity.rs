//! Names for entities that hold from one run to the next.

use std::collections::BTreeMap;

use bevy::ecs::entity::EntityMapper;
use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

use crate::{engine::BodyId, gravity::OrbitalGravity, replay::format::Key};

/// Puts an entity that is no body into snapshots. Bodies are always in them.
///
/// A snapshot holds its `Name`, its pose and both velocities, its registered components, and its
/// parent if that is a body or recorded too. The pose
/// is its `WorldPosition` and `WorldOrientation` or else its `Transform`; the velocities are
/// `WorldVelocity` and `Spin`. Restoring despawns and spawns such entities as needed. Spawn and
/// move them in [`Tick`](crate::clock::Tick), so that playback does the same.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(RecordNumber)]
pub struct Recorded;

/// Recorded entities are numbered in the order of spawning, which game logic repeats in playback.
#[derive(Component, Default)]
#[component(on_add = number, on_remove = forget)]
pub(super) struct RecordNumber(pub Option<u64>);

#[derive(Resource, Default)]
pub(super) struct Numbering {
    pub next: u64,
    pub entities: BTreeMap<u64, Entity>,
}

fn number(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let given = world.get::<RecordNumber>(entity).and_then(|number| number.0);
    let Some(mut numbering) = world.get_resource_mut::<Numbering>() else { return };
    let number = given.unwrap_or(numbering.next);
    numbering.next = numbering.next.max(number.saturating_add(1));
    numbering.entities.insert(number, entity);
    if let Some(mut own) = world.get_mut::<RecordNumber>(entity) {
        own.0 = Some(number);
    }
}

fn forget(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let number = world.get::<RecordNumber>(entity).and_then(|number| number.0);
    if let (Some(number), Some(mut numbering)) = (number, world.get_resource_mut::<Numbering>()) {
        numbering.entities.remove(&number);
    }
}

/// What a reference to an entity that is not recorded is stored as.
const NOBODY: u64 = 1;

impl Key {
    pub fn of(world: &World, entity: Entity) -> Option<Self> {
        match world.get::<BodyId>(entity) {
            Some(&id) => Some(Self::Body(id)),
            None => world
                .get::<Recorded>(entity)
                .and(world.get::<RecordNumber>(entity))?
                .0
                .map(Self::Other),
        }
    }

    pub fn entity(self, world: &World) -> Option<Entity> {
        match self {
            Self::Resource => None,
            Self::Body(id) => Some(world.get_resource::<OrbitalGravity>()?.body(id)?.entity()),
            Self::Other(number) => {
                world.get_resource::<Numbering>()?.entities.get(&number).copied()
            }
        }
    }

    fn to_bits(self) -> u64 {
        match self {
            Self::Resource => NOBODY,
            Self::Body(id) => id.number().wrapping_mul(2).wrapping_add(2),
            Self::Other(number) => number.wrapping_mul(2).wrapping_add(3),
        }
    }

    fn from_bits(bits: u64) -> Option<Self> {
        let number = bits.checked_sub(2)? / 2;
        Some(if bits.is_multiple_of(2) { Self::Body(BodyId(number)) } else { Self::Other(number) })
    }
}

/// Replaces each entity inside a value by a stand-in whose bits are its key, or the other way round.
pub(super) enum Swap<'a> {
    ToKeys(&'a World),
    ToEntities(&'a World),
}

impl EntityMapper for Swap<'_> {
    fn get_mapped(&mut self, source: Entity) -> Entity {
        let mapped = match *self {
            Self::ToKeys(world) => {
                Entity::try_from_bits(Key::of(world, source).map_or(NOBODY, Key::to_bits))
            }
            Self::ToEntities(world) => {
                Key::from_bits(source.to_bits()).and_then(|key| key.entity(world))
            }
        };
        mapped.unwrap_or(Entity::PLACEHOLDER)
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}
