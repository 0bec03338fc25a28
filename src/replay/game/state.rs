//! Taking the game's part of a snapshot from a world, and putting it back.

use bevy::prelude::*;

use super::events::EVENTS;
use super::identity::{Numbering, RecordNumber};
use super::schema::is_built_in;
use super::{Recorded, Registry};
use crate::encoding::{self, Encoding};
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
    /// Gives [`Recorded`] back to the members that have lost it. Any other entity that has lost it
    /// gives up its number, which the restored run may hand out again.
    fn reclaim(&self, world: &mut World) {
        let lapsed: Vec<_> = (world.resource::<Numbering>().entities.iter())
            .filter(|&(_, &entity)| world.get::<Recorded>(entity).is_none())
            .map(|(&number, &entity)| (entity, self.name(number) == Some(name(world, entity))))
            .collect();
        for (entity, is_member) in lapsed {
            match world.get_entity_mut(entity) {
                Ok(mut entity) if is_member => _ = entity.insert(Recorded),
                Ok(mut entity) => _ = entity.remove::<RecordNumber>(),
                Err(_) => {}
            }
        }
    }

    /// Despawns and spawns entities to match, and returns those spawned.
    fn restore(&self, world: &mut World) -> Vec<Entity> {
        self.reclaim(world);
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
    pub fn capture(world: &World, encoding: Encoding) -> Result<Self, ReplayError> {
        let (owners, mut tables) = (everyone(world), Vec::new());
        for (name, kind) in &world.resource::<Registry>().state {
            tables.push(Table {
                name: name.clone(),
                version: kind.version(),
                rows: kind.capture(world, &owners, encoding)?,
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

    /// The encoding that the game's own types have in it.
    fn encoding(&self) -> Encoding {
        let own = self.tables.iter().filter(|table| !is_built_in(&table.name));
        match own.flat_map(|table| &table.rows).all(|row| encoding::is_described(&row.bytes)) {
            true => Encoding::Described,
            false => Encoding::Bare,
        }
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
        let (entities, encoding) = (self.entities.clone(), self.encoding());
        Ok(move |world: &mut World| {
            world.resource_mut::<Registry>().restored = encoding;
            let appeared = entities.restore(world);
            let everyone = everyone(world);
            for insert in insertions {
                insert(world, &everyone);
            }
            appeared
        })
    }
}
