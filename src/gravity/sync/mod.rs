//! Keeps entities and engine alike: what the game did becomes edits, and the result is mirrored.

mod intake;
mod mirror;
mod swarms;

use bevy::{ecs::system::SystemParam, prelude::*};

pub(super) use mirror::{Mirrored, Restless, bundle};

use super::{
    Appeared, Body, BodyRef, Disappearing, Forces, Input, Interlude, Orbit, OrbitEvent,
    OrbitalGravity, Phase, Stamp, Swarm, binding::Traffic,
};
use crate::{
    clock::{Clock, Driver},
    engine::{BodyId, Edit, EditError, Trouble},
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Occasion {
    /// A point of a tick at which inputs enter.
    Edits(Phase),
    /// Between ticks. The game's inputs enter, but those of a playback wait for their tick.
    Frame,
    /// The engine has moved on or been replaced, and only the mirror needs work.
    Moved,
}

/// Applies what the game has done since the last tick.
pub(crate) fn flush(world: &mut World) {
    sync(world, Occasion::Frame);
}

/// As [`flush`], and in playback also applies what the recording did before the next tick.
pub(crate) fn apply_edits_before_tick(world: &mut World) {
    sync(world, Occasion::Edits(Phase::Before));
}

/// All occasions share one instance of the system, so that it never sees its own writes as changes.
pub(super) fn sync(world: &mut World, occasion: Occasion) {
    if let Ok(Some((settle, stamp))) = world.run_system_cached_with(run, occasion) {
        settle(world, stamp);
    }
}

#[derive(SystemParam)]
struct Bridge<'w, 's> {
    gravity: ResMut<'w, OrbitalGravity>,
    clock: ResMut<'w, Clock>,
    traffic: ResMut<'w, Traffic>,
    troubles: MessageWriter<'w, Trouble>,
    events: MessageWriter<'w, OrbitEvent>,
    forces: Res<'w, Forces>,
    interlude: ResMut<'w, Interlude>,
    commands: Commands<'w, 's>,
    bodies: ParamSet<'w, 's, (mirror::Written<'static, 'static>, mirror::All<'static, 'static>)>,
    orbits: Query<'w, 's, (Entity, &'static Orbit), With<Mirrored>>,
    names: Query<'w, 's, &'static Name>,
    swarms: Query<'w, 's, (&'static Swarm, Has<Body>)>,
}

type Settle = fn(&mut World, Stamp);

fn run(In(occasion): In<Occasion>, mut bridge: Bridge) -> Option<(Settle, Stamp)> {
    let tick = bridge.clock.tick();
    let stamp = match occasion {
        Occasion::Frame | Occasion::Edits(Phase::Before) => (tick.saturating_add(1), Phase::Before),
        Occasion::Edits(phase) => (tick, phase),
        Occasion::Moved => (tick, Phase::Step),
    };
    let touched = match occasion {
        Occasion::Moved => true,
        _ if bridge.gravity.journal.is_playing() => {
            bridge.take_script(Some(stamp).filter(|_| occasion != Occasion::Frame))
        }
        _ => bridge.take_live(stamp),
    };
    let gravity = bridge.gravity.bypass_change_detection();
    let rate = gravity.journal.match_rate(stamp, bridge.clock.state.rate);
    if rate != bridge.clock.state.rate {
        bridge.clock.state.rate = rate;
    }
    if touched {
        let mut only_time_passed = occasion == Occasion::Moved;
        for trouble in bridge.gravity.engine.take_troubles() {
            only_time_passed = false;
            bridge.report(trouble);
        }
        let may_roll_back = bridge.clock.driver() == Driver::Game;
        let OrbitalGravity { engine, bindings, rollbacks, .. } = &mut *bridge.gravity;
        let Interlude { kinds, heard, .. } = &mut *bridge.interlude;
        bridge.events.write_batch(engine.take_events().map(|event| {
            only_time_passed &= !event.kind.is_collision();
            heard.extend(kinds.contains(&event.kind).then(|| event.clone()));
            let repeat = may_roll_back && rollbacks.is_repeat(tick, &event);
            let mut message = OrbitEvent::new(event, bindings);
            message.repeat = repeat;
            message
        }));
        bridge.clock.orbit_period = bridge.gravity.engine.orbit_period();
        bridge.gravity.restless.valid &= only_time_passed;
        if !bridge.gravity.restless.valid {
            bridge.provide_entities();
        }
        bridge.provide_swarm_entities();
        mirror::mirror(&mut bridge.gravity, &mut bridge.bodies.p1(), &mut bridge.commands);
    }
    Some((bridge.interlude.settle.filter(|_| occasion != Occasion::Moved)?, stamp))
}

impl Bridge<'_, '_> {
    fn report(&mut self, trouble: Trouble) {
        warn!("{trouble}");
        self.troubles.write(trouble);
    }

    /// Applies and journals one edit, or reports why not. A spawn is bound to `entity`.
    fn apply(&mut self, stamp: Stamp, edit: Edit<BodyRef>, entity: Option<Entity>) {
        let OrbitalGravity { engine, bindings, journal, .. } = &mut *self.gravity;
        let mut stranger = false;
        let edit = edit.named_by(|body| {
            let id = bindings.id(body);
            stranger |= id.is_none();
            id.unwrap_or(BodyId(u64::MAX))
        });
        if engine.is_repeat(&edit) {
            return;
        } else if matches!(edit, Edit::SetForce(..)) {
            engine.library.clone_from(&self.forces);
        }
        let new_id = BodyId(engine.state().next_id);
        if let Err(error) = if stranger { Err(EditError::NotABody) } else { engine.apply(&edit) } {
            let trouble = engine.refusal(&edit, error);
            return self.report(trouble);
        }
        if let (Some(entity), Edit::SpawnSwarm(_)) = (entity, &edit) {
            bindings.bind_swarm(new_id, entity);
        } else if let Some(entity) = entity {
            bindings.bind(new_id, entity);
            self.commands.entity(entity).try_insert(new_id);
        }
        journal.note(stamp, || Input::Edit(edit));
        self.gravity.edits += 1;
    }

    /// Gives every body an entity, and despawns the entities of bodies that are gone.
    fn provide_entities(&mut self) {
        let OrbitalGravity { engine, bindings, .. } = &mut *self.gravity;
        let bodies = &engine.state().bodies;
        if bindings.iter().map(|(id, _)| id).eq(bodies.iter().map(|body| body.properties.id)) {
            return;
        }
        let gone: Vec<_> =
            bindings.iter().filter(|&(id, _)| engine.state().index(id).is_none()).collect();
        for (id, entity) in gone {
            bindings.unbind(id);
            self.commands.queue(move |world: &mut World| Disappearing::despawn(world, entity));
        }
        let mut appeared = Vec::new();
        for body in bodies {
            if bindings.entity(body.properties.id).is_none() {
                let entity = self.commands.spawn_empty().id();
                self.commands.queue(bundle(engine, body, entity));
                bindings.bind(body.properties.id, entity);
                appeared.push(entity);
            }
        }
        for entity in appeared {
            self.commands.trigger(Appeared { entity });
        }
    }
}
