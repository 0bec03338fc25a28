//! Which body or recorded entity each recorded entity is a child of. A child's `Transform` means
//! nothing without that.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::state_type::{Insertion, StateType};
use crate::encoding::Encoding;
use crate::replay::ReplayError;
use crate::replay::format::{Key, Row};

pub(super) const PARENT: &str = "orrery.parent";

pub(super) struct Parents;

/// The parent of a recorded entity that is no body, if snapshots hold that parent too.
fn stored_parent(world: &World, key: Key, entity: Entity) -> Option<Key> {
    let Key::Other(_) = key else { return None };
    Key::of(world, world.get::<ChildOf>(entity)?.parent())
}

fn descends_from(world: &World, entity: Entity, ancestor: Entity) -> bool {
    core::iter::successors(Some(entity), |&entity| Some(world.get::<ChildOf>(entity)?.parent()))
        .any(|entity| entity == ancestor)
}

impl StateType for Parents {
    fn version(&self) -> u32 {
        1
    }

    fn capture(
        &self,
        world: &World,
        owners: &[(Key, Entity)],
        _: Encoding,
    ) -> Result<Vec<Row>, ReplayError> {
        let row = |&(key, entity): &(Key, Entity)| {
            let bytes = postcard::to_allocvec(&stored_parent(world, key, entity)?).ok()?;
            Some(Row { key, bytes })
        };
        Ok(owners.iter().filter_map(row).collect())
    }

    fn decode(&self, _: u32, rows: &[Row]) -> Result<Insertion, ReplayError> {
        let mut parents = BTreeMap::<Key, Key>::new();
        for row in rows.iter().filter(|row| matches!(row.key, Key::Other(_))) {
            parents
                .insert(row.key, postcard::from_bytes(&row.bytes).map_err(ReplayError::damaged)?);
        }
        Ok(Box::new(move |world, owners| {
            // All wrong links go first, so that only a damaged file can close a loop.
            let mut moved = Vec::new();
            for &(key, entity) in owners {
                let parent = parents.get(&key).copied();
                if parent != stored_parent(world, key, entity)
                    && let Ok(mut child) = world.get_entity_mut(entity)
                {
                    child.remove::<ChildOf>();
                    moved.extend(parent.map(|parent| (entity, parent)));
                }
            }
            for (entity, parent) in moved {
                if let Some(parent) = parent.entity(world)
                    && !descends_from(world, parent, entity)
                    && let Ok(mut child) = world.get_entity_mut(entity)
                {
                    child.insert(ChildOf(parent));
                }
            }
        }))
    }
}
