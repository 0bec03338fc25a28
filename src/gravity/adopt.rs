//! Starting a new run from a `Clock` or an `OrbitalGravity` that a game inserts in a running app.

use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

use super::binding::{Dormant, PendingSpawns};
use super::restore::{self, Restoring, RunState, announce};
use super::run::Run;
use super::{Body, Disappearing, Journal, OrbitalGravity, Swarm, unread};
use crate::clock::{Clock, ClockState, Rate};
use crate::engine::BodyId;

/// Starts a new run if either resource has been replaced. It does nothing inside a tick.
pub(crate) fn adopt_replacements(world: &mut World) {
    let (new_clock, new_sky) = Run::replaced(world);
    let Some(is_first) = world.get_resource::<Run>().map(|run| run.mark == 0) else { return };
    if !(is_first || new_clock || new_sky) || RunState::check_world(world).is_err() {
        return;
    }
    Run::mark(world);
    if is_first && !new_clock && !new_sky {
        return;
    }
    // With no journal, a recorder knows not to end on a snapshot of the present.
    world.resource_mut::<OrbitalGravity>().journal = Journal::Off;
    world.trigger(Restoring);
    world.flush();

    let view = world.resource::<OrbitalGravity>().engine.view();
    let (now, orbit_period) = (view.now(), view.orbit_period());
    let mut clock = world.resource_mut::<Clock>();
    let rate = Rate { limit: None, ..clock.state.rate };
    clock.restore(ClockState { rate, ..default() }, now);
    clock.orbit_period = orbit_period;
    Run::count_restore(world);
    world.resource_mut::<OrbitalGravity>().rollbacks = default();

    let mut appeared = Vec::new();
    if new_sky {
        unread::forget(world, true);
        world.resource_mut::<OrbitalGravity>().bindings = default();
        dismiss_old_entities(world);
        appeared = restore::provide_entities(world);
    }
    announce(world, appeared);
}

/// Despawns the entities of the old sky. Those that wait to become bodies or swarms join the new one.
fn dismiss_old_entities(world: &mut World) {
    let mut bodies = world.query_filtered::<(&BodyId, Entity), Allow<Disabled>>();
    let mut bodies: Vec<_> = bodies.iter(world).map(|(&id, entity)| (id, entity)).collect();
    bodies.sort_unstable();
    for (_, entity) in bodies {
        if world.get::<Body>(entity).is_some() {
            Disappearing::despawn(world, entity);
        } else if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity.remove::<BodyId>();
        }
    }
    let waiting: EntityHashSet = world.resource::<PendingSpawns>().swarms.iter().copied().collect();
    let mut swarms =
        world.query_filtered::<Entity, (With<Swarm>, Without<Dormant>, Allow<Disabled>)>();
    let swarms: Vec<_> = swarms.iter(world).filter(|entity| !waiting.contains(entity)).collect();
    for entity in swarms {
        Disappearing::despawn(world, entity);
    }
}
