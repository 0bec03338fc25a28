//! Turns what the game did, or what a recording says it did, into edits.

use core::mem::take;
use std::collections::{BTreeMap, VecDeque};

use bevy::{ecs::entity::EntityHashSet, prelude::*};

use super::bridge::Bridge;
use crate::engine::{BodyId, BodySpec, Edit, EditError, Placement};
use crate::gravity::binding::Dormant;
use crate::gravity::{BodyRef, Disappearing, Input, Orbit, Stamp, outfit};
use crate::orbit::StateVector;
use crate::units::WorldTime;

impl Bridge<'_, '_> {
    /// Applies the game's inputs. Returns whether there were any.
    ///
    /// The order lets one frame do a whole job: clear the world, set its units, move a planet,
    /// spawn a ship around it, and give that ship a push.
    pub(super) fn take_live(&mut self, stamp: Stamp) -> bool {
        self.wake();
        let writes = self.writes();
        if self.is_idle() && writes.is_empty() {
            return false;
        }
        for id in self.departures() {
            self.apply(stamp, Edit::Despawn(id.into()), None);
        }
        let (settings, sent): (Vec<_>, Vec<_>) = (take(&mut self.gravity.queued).into_iter())
            .partition(|edit| {
                edit.body().is_none() && !matches!(edit, Edit::Spawn(_) | Edit::SpawnSwarm(_))
            });
        for edit in settings.into_iter().chain(writes) {
            self.apply(stamp, edit, None);
        }
        let arrivals = self.arrivals();
        let placed = self.placements();
        for entity in arrivals {
            match self.spec(entity) {
                Ok(spec) => self.apply(stamp, Edit::Spawn(Box::new(spec)), Some(entity)),
                Err(error) => self.refuse(entity, None, error),
            }
        }
        for (id, entity, orbit) in placed {
            match orbit.placement() {
                Ok(placement) => self.apply(stamp, Edit::Place(id.into(), placement), None),
                Err(error) => self.refuse(entity, Some(id), error),
            }
        }
        for edit in self.orders() {
            self.apply(stamp, edit, None);
        }
        self.spawn_swarms(stamp);
        for edit in sent {
            self.apply(stamp, edit, None);
        }
        true
    }

    /// Drops the game's inputs, and applies those of the recording that are due by `stamp`.
    /// Returns whether there were any of either.
    pub(super) fn take_script(&mut self, stamp: Option<Stamp>) -> bool {
        self.wake();
        let mut touched = !self.writes().is_empty() || !self.is_idle();
        // The entities that game logic has spawned, by whether they are swarms and by name.
        let mut candidates = BTreeMap::<(bool, String), VecDeque<Entity>>::new();
        if touched {
            self.gravity.queued.clear();
            self.departures();
            for entity in self.arrivals() {
                candidates.entry((false, self.name(entity).into())).or_default().push_back(entity);
            }
            for entity in self.swarm_arrivals() {
                let name = self.swarm_name(entity).into();
                candidates.entry((true, name)).or_default().push_back(entity);
            }
            self.placements();
            self.orders();
        }
        while let Some(stamp) = stamp
            && let Some(input) = self.gravity.bypass_change_detection().journal.next_due(stamp)
        {
            let edit = match input {
                Input::Edit(edit) => edit,
                Input::Law(change) => {
                    self.hooks.replayed.push(change);
                    continue;
                }
                Input::Rate(_) | Input::EndAt(_) => continue,
            };
            if self.gravity.engine.work.is_spent() {
                break;
            }
            // Game logic may have spawned this body again: an entity of that name stands for it.
            let key = match &edit {
                Edit::Spawn(spec) => Some((false, spec.name.to_string())),
                Edit::SpawnSwarm(spec) => Some((true, spec.name.to_string())),
                _ => None,
            };
            let again = key.and_then(|key| candidates.get_mut(&key)?.pop_front());
            self.apply(stamp, edit.named_by(BodyRef::Id), again);
            touched = true;
        }
        for entity in candidates.into_values().flatten() {
            self.commands.queue(move |world: &mut World| Disappearing::despawn(world, entity));
        }
        touched
    }

    /// Has the entities that were spawned disabled, and have been enabled since, arrive again.
    fn wake(&mut self) {
        if self.enabled.is_empty() {
            return;
        }
        let mut woken: Vec<_> = self.enabled.iter().map(|(entity, it)| (it.0, entity)).collect();
        woken.sort_unstable();
        let woken = woken.iter().map(|&(_, entity)| entity);
        for entity in woken.clone() {
            self.commands.entity(entity).try_remove::<Dormant>();
        }
        let bodies = self.bodies.p1();
        self.pending.arrivals.splice(..0, woken.clone().filter(|&it| bodies.contains(it)));
        self.pending.swarms.splice(..0, woken.filter(|&it| self.swarms.contains(it)));
    }

    fn is_idle(&self) -> bool {
        self.gravity.queued.is_empty()
            && self.pending.arrivals.is_empty()
            && self.pending.swarms.is_empty()
            && self.pending.departures.is_empty()
            && self.orbits.is_empty()
            && self.orders.is_empty()
    }

    /// The edits that stand for the game's writes to components, in the order of the bodies.
    fn writes(&mut self) -> Vec<Edit<BodyRef>> {
        let mut edits = Vec::new();
        // While the clock stands still between ticks, a dragged body has no time to glide in.
        // Nor has one that a law moves inside the step, where the tick must not matter.
        let still = (self.clock.is_paused() && !self.clock.in_tick()) || self.hooks.in_step;
        let glide = || {
            if still { WorldTime::ZERO } else { self.clock.natural_end() - self.clock.world_time() }
        };
        for (entity, parts) in &self.bodies.p0() {
            if let Some(id) = self.gravity.bindings.id(entity) {
                parts.differences(id, glide, &mut edits);
            }
        }
        edits.sort_by_key(|edit| edit.body().copied());
        edits.into_iter().map(|edit| edit.named_by(BodyRef::Id)).collect()
    }

    /// Unbinds the entities that have lost their `Body`, and returns the bodies.
    fn departures(&mut self) -> Vec<BodyId> {
        let mut ids = Vec::new();
        for entity in take(&mut self.pending.departures) {
            if let Some(id) = self.gravity.bindings.id(entity) {
                self.gravity.bindings.unbind(id);
                if let Ok(mut entity) = self.commands.get_entity(entity) {
                    entity.try_remove::<BodyId>();
                }
                ids.push(id);
            }
        }
        ids
    }

    /// The entities that wait to become bodies, in the order of spawning but with parents first.
    fn arrivals(&mut self) -> Vec<Entity> {
        let mut arrived = take(&mut self.pending.arrivals);
        arrived.retain(|&entity| self.gravity.bindings.id(entity).is_none());
        let bodies = self.bodies.p1();
        let (arrived, unseen): (Vec<_>, Vec<_>) =
            arrived.into_iter().partition(|&entity| bodies.contains(entity));
        for entity in unseen {
            self.wait_until_enabled(entity);
        }
        let mut waiting: EntityHashSet = arrived.iter().copied().collect();
        let mut ordered = Vec::with_capacity(arrived.len());
        for entity in arrived {
            let (first, mut next) = (ordered.len(), Some(entity));
            while let Some(entity) = next.filter(|entity| waiting.remove(entity)) {
                ordered.push(entity);
                next = self.orbits.get(entity).ok().and_then(|(_, orbit)| orbit.parent());
            }
            ordered[first..].reverse();
        }
        ordered
    }

    /// Takes every `Orbit` off its entity, and returns those of bodies that exist already.
    fn placements(&mut self) -> Vec<(BodyId, Entity, Orbit)> {
        let mut placed = Vec::new();
        for (entity, &orbit) in &self.orbits {
            self.commands.entity(entity).try_remove::<Orbit>();
            placed.extend(self.gravity.bindings.id(entity).map(|id| (id, entity, orbit)));
        }
        placed.sort_by_key(|&(id, ..)| id);
        placed
    }

    /// Takes the components that fit out a body off their entities, and returns their edits.
    fn orders(&mut self) -> Vec<Edit<BodyRef>> {
        let mut edits = Vec::new();
        for (entity, orders) in &self.orders {
            self.commands.entity(entity).try_remove::<outfit::Orders>();
            if let Some(id) = self.gravity.bindings.id(entity) {
                edits.extend(
                    outfit::edits(id.into(), orders).map(|(rank, edit)| ((rank, id), edit)),
                );
            }
        }
        edits.sort_by_key(|&(key, _)| key);
        edits.into_iter().map(|(_, edit)| edit).collect()
    }

    fn spec(&mut self, entity: Entity) -> Result<BodySpec<BodyRef>, EditError> {
        let (name, bodies) = (self.name(entity).into(), self.bodies.p1());
        let (_, parts) = bodies.get(entity).map_err(|_| EditError::NotABody)?;
        let placement = match self.orbits.get(entity) {
            Ok((_, orbit)) => orbit.placement()?,
            Err(_) => Placement::World(StateVector::new(parts.position.0, parts.velocity.0)),
        };
        Ok(BodySpec {
            name,
            radius: parts.radius.0,
            orientation: parts.orientation.map(|turn| turn.0).unwrap_or_default(),
            spin: parts.spin.map(|spin| spin.0).unwrap_or_default(),
            ..BodySpec::new(parts.body.motion, parts.body.mass, placement)
        })
    }
}
