//! The one way in which an edit reaches the engine, and in which a new body gets its entity.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::mirror::{self, bundle};
use crate::clock::Clock;
use crate::engine::{BodyId, Edit, EditError, Trouble};
use crate::gravity::binding::{Dormant, PendingSpawns};
use crate::gravity::body::Mirrored;
use crate::gravity::outfit::AnyOrder;
use crate::gravity::{
    Body, BodyRef, Disappearing, Forces, Input, Orbit, OrbitEvent, OrbitalGravity, Stamp,
    StepHooks, Swarm,
};
use crate::text::quoted;

#[derive(SystemParam)]
pub(super) struct Bridge<'w, 's> {
    pub gravity: ResMut<'w, OrbitalGravity>,
    pub clock: ResMut<'w, Clock>,
    pub pending: ResMut<'w, PendingSpawns>,
    pub troubles: MessageWriter<'w, Trouble>,
    pub events: MessageWriter<'w, OrbitEvent>,
    pub forces: Res<'w, Forces>,
    pub hooks: ResMut<'w, StepHooks>,
    pub commands: Commands<'w, 's>,
    pub bodies:
        ParamSet<'w, 's, (mirror::Written<'static, 'static>, mirror::All<'static, 'static>)>,
    pub orbits: Query<'w, 's, (Entity, &'static Orbit), With<Mirrored>>,
    pub orders: Query<'w, 's, (Entity, AnyOrder), With<Mirrored>>,
    pub enabled: Query<'w, 's, (Entity, &'static Dormant)>,
    pub names: Query<'w, 's, &'static Name>,
    pub swarms: Query<'w, 's, (&'static Swarm, Has<Body>)>,
}

impl Bridge<'_, '_> {
    pub fn report(&mut self, trouble: Trouble) {
        warn!("{trouble}");
        self.troubles.write(trouble);
    }

    pub fn name(&self, entity: Entity) -> &str {
        self.names.get(entity).map_or("", Name::as_str)
    }

    /// Reports that what the game put on an entity could not become an edit.
    pub fn refuse(&mut self, entity: Entity, body: Option<BodyId>, error: EditError) {
        let label = match self.name(entity) {
            "" => format!("entity {entity}"),
            name => quoted(name),
        };
        self.report(Trouble::Refused { body, label, error });
    }

    /// Applies and journals one edit, or reports why not. A spawn is bound to `entity`.
    pub fn apply(&mut self, stamp: Stamp, edit: Edit<BodyRef>, entity: Option<Entity>) {
        let OrbitalGravity { engine, bindings, journal, .. } = &mut *self.gravity;
        let mut stranger = false;
        let edit = edit.named_by(|body| {
            let id = bindings.id(body);
            stranger |= id.is_none();
            id.unwrap_or(BodyId(u64::MAX))
        });
        if engine.is_repeat(&edit) {
            return;
        } else if matches!(edit, Edit::SetForce(..) | Edit::SetGround(..)) {
            engine.library.clone_from(&self.forces);
        }
        let new_id = engine.view().next_id();
        if let Err(error) =
            if stranger { Err(EditError::NotABody) } else { engine.apply_in_batch(&edit) }
        {
            let trouble = engine.refusal(&edit, error);
            return self.report(trouble);
        }
        if let (Some(entity), Edit::SpawnSwarm(_)) = (entity, &edit) {
            bindings.bind_swarm(new_id, entity);
        } else if let Some(entity) = entity {
            bindings.bind(new_id, entity);
            self.commands.entity(entity).try_insert(new_id);
        }
        let body = match edit {
            Edit::Spawn(_) | Edit::SpawnSwarm(_) | Edit::Promote(..) => Some(new_id),
            _ => edit.body().copied(),
        };
        journal.note(stamp, || Input::Edit(edit));
        self.gravity.edits.note(body);
    }

    /// Despawns the entities of those of these bodies that are gone.
    pub fn dismiss_gone(&mut self, ids: Vec<BodyId>) {
        let OrbitalGravity { engine, bindings, .. } = &mut *self.gravity;
        let gone = ids.into_iter().filter(|&id| engine.view().body(id).is_none());
        for entity in gone.filter_map(|id| bindings.unbind(id)) {
            self.commands.queue(move |world: &mut World| Disappearing::despawn(world, entity));
        }
    }

    /// Has an entity that no query finds wait until it is enabled, if it is a body or a swarm.
    pub fn wait_until_enabled(&mut self, entity: Entity) {
        let dormant = Dormant(self.pending.dormant);
        self.pending.dormant += 1;
        self.commands.queue(move |world: &mut World| {
            if let Ok(mut entity) = world.get_entity_mut(entity)
                && (entity.contains::<Body>() || entity.contains::<Swarm>())
            {
                entity.insert(dormant);
            }
        });
    }

    /// Gives every body an entity, and despawns the entities of bodies that are gone.
    pub fn provide_entities(&mut self) {
        let OrbitalGravity { engine, bindings, .. } = &mut *self.gravity;
        let world = engine.view();
        if bindings.iter().map(|(id, _)| id).eq(world.bodies().map(|body| body.properties.id)) {
            return;
        }
        let ids = bindings.iter().map(|(id, _)| id).collect();
        self.dismiss_gone(ids);
        self.provide_new_entities();
    }

    /// Gives an entity to each body that has none.
    pub fn provide_new_entities(&mut self) {
        let OrbitalGravity { engine, bindings, .. } = &mut *self.gravity;
        for body in engine.view().bodies() {
            if bindings.entity(body.properties.id).is_none() {
                let entity = self.commands.spawn_empty().id();
                self.commands.queue(bundle(body, entity));
                bindings.bind(body.properties.id, entity);
                self.pending.unannounced.push(entity);
            }
        }
    }
}
