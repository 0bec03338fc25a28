//! Keeps the entities of swarms and the engine's swarms alike.

use core::mem::take;

use bevy::{ecs::entity::EntityHashSet, prelude::*};

use super::bridge::Bridge;
use crate::engine::{Edit, Obstacle};
use crate::gravity::{Disappearing, OrbitalGravity, Stamp, swarm};

impl Bridge<'_, '_> {
    /// The entities that wait to become swarms, in the order of spawning.
    pub(super) fn swarm_arrivals(&mut self) -> Vec<Entity> {
        let (mut arrived, mut seen) = (Vec::new(), EntityHashSet::default());
        for entity in take(&mut self.pending.swarms) {
            let Ok((_, is_body)) = self.swarms.get(entity) else {
                self.wait_until_enabled(entity);
                continue;
            };
            if is_body {
                self.refuse(entity, None, Obstacle::BodyAndSwarm.into());
            } else if self.gravity.bindings.id(entity).is_none() && seen.insert(entity) {
                arrived.push(entity);
            }
        }
        arrived
    }

    pub(super) fn spawn_swarms(&mut self, stamp: Stamp) {
        for entity in self.swarm_arrivals() {
            if let Ok((spec, _)) = self.swarms.get(entity) {
                let spec = spec.clone().with_name(self.swarm_name(entity));
                self.apply(stamp, Edit::SpawnSwarm(Box::new(spec)), Some(entity));
            }
        }
    }

    pub(super) fn swarm_name(&self, entity: Entity) -> &str {
        let own = || self.swarms.get(entity).map_or("", |(spec, _)| &spec.name);
        self.names.get(entity).map_or_else(|_| own(), Name::as_str)
    }

    /// Gives every swarm an entity, and despawns the entities of swarms that are gone.
    pub(super) fn provide_swarm_entities(&mut self) {
        let OrbitalGravity { engine, bindings, .. } = &mut *self.gravity;
        let gone = bindings.swarms.iter().filter(|&(&id, _)| engine.view().swarm(id).is_none());
        for (id, entity) in gone.map(|(&id, &entity)| (id, entity)).collect::<Vec<_>>() {
            bindings.unbind(id);
            self.commands.queue(move |world: &mut World| Disappearing::despawn(world, entity));
        }
        for swarm in engine.view().swarms() {
            if !bindings.swarms.contains_key(&swarm.id()) {
                let entity = self.commands.spawn_empty().id();
                bindings.bind_swarm(swarm.id(), entity);
                self.commands.queue(swarm::bundle(swarm, entity));
                self.pending.unannounced.push(entity);
            }
        }
    }
}
