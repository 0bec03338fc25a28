//! The game's components and resources, each behind one interface.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

use super::{Schema, identity::Swap};
use crate::encoding::Encoding;
use crate::replay::ReplayError;
use crate::replay::format::{Key, Row};

/// Puts decoded values into a world that has the bodies and recorded entities of their snapshot.
pub(super) type Insertion = Box<dyn FnOnce(&mut World, &[(Key, Entity)])>;

/// A registered type, whose values go into snapshots. `owners` are all bodies and recorded entities.
pub(super) trait StateType: Send + Sync {
    fn version(&self) -> u32;
    fn capture(
        &self,
        world: &World,
        owners: &[(Key, Entity)],
        encoding: Encoding,
    ) -> Result<Vec<Row>, ReplayError>;
    fn decode(&self, version: u32, rows: &[Row]) -> Result<Insertion, ReplayError>;
}

pub(super) struct ComponentType<T> {
    pub schema: Schema<T>,
    /// Which entities it is stored for.
    pub applies: fn(&World, Key, Entity) -> bool,
}

impl<T: Clone + Serialize + DeserializeOwned> Schema<T> {
    fn read_rows(&self, version: u32, rows: &[Row]) -> Result<BTreeMap<Key, T>, ReplayError> {
        rows.iter().map(|row| Ok((row.key, self.read(version, &row.bytes)?))).collect()
    }
}

impl<T: Component + Clone + Serialize + DeserializeOwned> StateType for ComponentType<T> {
    fn version(&self) -> u32 {
        self.schema.version
    }

    fn capture(
        &self,
        world: &World,
        owners: &[(Key, Entity)],
        encoding: Encoding,
    ) -> Result<Vec<Row>, ReplayError> {
        (owners.iter().filter(|&&(key, entity)| (self.applies)(world, key, entity)))
            .filter_map(|&(key, entity)| Some((key, world.get::<T>(entity)?)))
            .map(|(key, value)| Ok(Row { key, bytes: self.schema.write(value, world, encoding)? }))
            .collect()
    }

    fn decode(&self, version: u32, rows: &[Row]) -> Result<Insertion, ReplayError> {
        let mut values = self.schema.read_rows(version, rows)?;
        let (swap, applies) = (self.schema.swapper(), self.applies);
        Ok(Box::new(move |world, owners| {
            for &(key, entity) in owners {
                let mut value = values.remove(&key);
                if let Some(value) = &mut value {
                    swap(value, &mut Swap::ToEntities(world));
                }
                let applies = applies(world, key, entity);
                match (world.get_entity_mut(entity), value) {
                    (Ok(mut entity), Some(value)) if applies => _ = entity.insert(value),
                    (Ok(mut entity), None) if applies => _ = entity.remove::<T>(),
                    _ => {}
                }
            }
        }))
    }
}

pub(super) struct ResourceType<T>(pub Schema<T>);

impl<T: Resource + Clone + Serialize + DeserializeOwned> StateType for ResourceType<T> {
    fn version(&self) -> u32 {
        self.0.version
    }

    fn capture(
        &self,
        world: &World,
        _: &[(Key, Entity)],
        encoding: Encoding,
    ) -> Result<Vec<Row>, ReplayError> {
        let row =
            |value| Ok(Row { key: Key::Resource, bytes: self.0.write(value, world, encoding)? });
        world.get_resource::<T>().map(row).into_iter().collect()
    }

    fn decode(&self, version: u32, rows: &[Row]) -> Result<Insertion, ReplayError> {
        let (value, swap) =
            (self.0.read_rows(version, rows)?.remove(&Key::Resource), self.0.swapper());
        Ok(Box::new(move |world, _| match value {
            Some(mut value) => {
                swap(&mut value, &mut Swap::ToEntities(world));
                world.insert_resource(value);
            }
            None => _ = world.remove_resource::<T>(),
        }))
    }
}
