//! Taking the game's part of a snapshot from a world, and putting it back.

use bevy::prelude::*;

use super::events::EVENTS;
use super::identity::{Numbering, RecordNumber};
use super::{Recorded, Registry};
use crate::gravity::{Body, Disappearing, OrbitalGravity};
use crate::replay::ReplayError;
use crate::replay::format::{GameState, Key, RecordedEntities, Table};

/// The recorded entities that are not bodies, with their numbers.
fn others(world: &World) -> impl Iterator<Item = (u64, Entity)> {
    let entities =
        world.resource::<Numbering>().entities.iter().map(|(&number, &entity)| (number, entity));
    entities.filter(|&(_, entity)| {
        world.get::<Body>(entity).is_none() && world.get::<Recorded>(entity).is_some()
    })
}

fn everyone(world: &World) -> Vec<(Key, Entity)> {
    let bodies = world.resource::<OrbitalGravity>().bodies();
    (bodies.map(|body| (Key::Body(body.id()), body.entity())))
        .chain(others(world).map(|(number, entity)| (Key::Other(number), entity)))
        .collect()
}

fn name(world: &World, entity: Entity) -> &str {
    world.get::<Name>(entity).map_or("", Name::as_str)
}

impl RecordedEntities {
    /// Despawns and spawns entities to match, and returns those spawned.
    fn restore(&self, world: &mut World) -> Vec<Entity> {
        let stale: Vec<_> = others(world)
            .filter(|&(number, entity)| self.name(number) != Some(name(world, entity)))
            .collect();
        for (_, entity) in stale {
            Disappearing::despawn(world, entity);
        }
        let mut appeared = Vec::new();
        for (number, name) in &self.members {
            if !world.resource::<Numbering>().entities.contains_key(number) {
                let mut entity = world.spawn((Recorded, RecordNumber(Some(*number))));
                if !name.is_empty() {
                    entity.insert(Name::new(name.clone()));
                }
                appeared.push(entity.id());
            }
        }
        world.resource_mut::<Numbering>().next = self.next;
        appeared
    }
}

impl GameState {
    pub fn capture(world: &World) -> Result<Self, ReplayError> {
        let (owners, mut tables) = (everyone(world), Vec::new());
        for (name, kind) in &world.resource::<Registry>().state {
            tables.push(Table {
                name: name.clone(),
                version: kind.version(),
                rows: kind.capture(world, &owners)?,
            });
        }
        tables.retain(|table| &*table.name != EVENTS || !table.rows.is_empty());
        let members = others(world).map(|(number, entity)| (number, name(world, entity).into()));
        let entities = RecordedEntities {
            next: world.resource::<Numbering>().next,
            members: members.collect(),
        };
        Ok(Self { entities, tables })
    }

    /// Reads every value, so that nothing can fail once the world is touched. The result puts
    /// them into a world whose bodies are restored, and returns the entities that it spawned.
    ///
    /// Types that this game does not have are passed over, and those that the snapshot does not
    /// have are left as they are.
    pub fn decode(
        &self,
        registry: &Registry,
    ) -> Result<impl FnOnce(&mut World) -> Vec<Entity> + use<>, ReplayError> {
        let mut insertions = Vec::new();
        for table in &self.tables {
            if let Some(kind) = registry.state.get(&table.name) {
                insertions.push(kind.decode(table.version, &table.rows)?);
            }
        }
        let entities = self.entities.clone();
        Ok(move |world: &mut World| {
            let appeared = entities.restore(world);
            let everyone = everyone(world);
            for insert in insertions {
                insert(world, &everyone);
            }
            appeared
        })
    }
}
