//! Keeps entities and engine alike: what the game did becomes edits, and the result is mirrored.

mod bridge;
mod intake;
mod mirror;
mod swarms;

use bevy::prelude::*;

use self::bridge::Bridge;
use super::run::Run;
use super::{Appeared, OrbitEvent, OrbitalGravity, Phase, Stamp, StepHooks};
use crate::clock::{Clock, Driver, Inboxes};
use crate::engine::EventKind;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Occasion {
    /// A point of a tick at which inputs enter.
    Edits(Phase),
    /// Between ticks. The game's inputs enter, but those of a playback wait for their tick.
    Frame,
    /// The engine has moved on, and only the mirror needs work.
    Moved,
    /// The step has stopped for laws. Its reports go out and merged bodies lose their entities,
    /// but the mirror waits, since a step may stop once for every body.
    Stopped,
    /// The engine has been replaced. The caller announces the new entities once they are complete.
    Restored,
}

/// Applies what the game has done since the last tick.
pub(crate) fn flush(world: &mut World) {
    sync(world, Occasion::Frame);
}

/// As [`flush`], and in playback also applies what the recording did before the next tick.
pub(crate) fn apply_edits_before_tick(world: &mut World) {
    sync(world, Occasion::Edits(Phase::Before));
}

/// Brings components, entities and messages up to the instant that the step has stopped at.
pub(crate) fn show_instant(world: &mut World) {
    sync(world, Occasion::Moved);
}

/// Applies the edits of a law that has just run inside the step, or in playback the edits that the
/// journal has for that run. `number` counts the runs at this instant.
pub(crate) fn end_law_run(world: &mut World, number: u32, may_have_written: bool) {
    let gravity = world.resource::<OrbitalGravity>();
    let phase = Phase::At(gravity.time(), number);
    let scripted = || gravity.journal.is_due((world.resource::<Clock>().tick(), phase));
    if may_have_written
        || !gravity.queued.is_empty()
        || (gravity.journal.is_playing() && scripted())
    {
        sync(world, Occasion::Edits(phase));
    }
}

/// All occasions share one instance of the system, so that it never sees its own writes as changes.
pub(super) fn sync(world: &mut World, occasion: Occasion) {
    if Run::is_over(world) {
        return;
    }
    if let Ok(Some((apply_law_changes, stamp))) = world.run_system_cached_with(run, occasion) {
        apply_law_changes(world, stamp);
    }
}

type Hook = fn(&mut World, Stamp);

/// Returns the hook to call once the system has let go of the world, if inputs have entered.
fn run(In(occasion): In<Occasion>, mut bridge: Bridge) -> Option<(Hook, Stamp)> {
    let tick = bridge.clock.tick();
    let stamp = match occasion {
        Occasion::Frame | Occasion::Edits(Phase::Before) => (tick.saturating_add(1), Phase::Before),
        Occasion::Edits(phase) => (tick, phase),
        Occasion::Moved | Occasion::Stopped | Occasion::Restored => (tick, Phase::Step),
    };
    let takes_inputs = matches!(occasion, Occasion::Frame | Occasion::Edits(_));
    let touched = match occasion {
        _ if !takes_inputs => true,
        _ if bridge.gravity.journal.is_playing() => {
            bridge.take_script(Some(stamp).filter(|_| occasion != Occasion::Frame))
        }
        _ => bridge.take_live(stamp),
    };
    let gravity = bridge.gravity.bypass_change_detection();
    gravity.engine.end_batch();
    let rate = gravity.journal.match_rate(stamp, bridge.clock.state.rate);
    if rate != bridge.clock.state.rate {
        bridge.clock.state.rate = rate;
    }
    if touched {
        let mut only_time_passed = matches!(occasion, Occasion::Moved | Occasion::Stopped);
        for trouble in core::mem::take(&mut bridge.gravity.engine.reports.troubles) {
            only_time_passed = false;
            bridge.report(trouble);
        }
        // A stage has its entity before the event that names it is sent.
        if bridge.gravity.engine.reports.events.iter().any(|event| event.kind == EventKind::Staging)
        {
            bridge.provide_new_entities();
        }
        let may_roll_back = bridge.clock.driver() == Driver::Game;
        let OrbitalGravity { engine, bindings, rollbacks, .. } = &mut *bridge.gravity;
        let StepHooks { kinds, heard, .. } = &mut *bridge.hooks;
        let mut merged = Vec::new();
        bridge.events.write_batch(engine.reports.events.drain(..).map(|event| {
            only_time_passed &= !event.kind.is_upheaval();
            merged.extend((event.kind == EventKind::Merge).then_some(event.body.0));
            heard.extend(kinds.contains(&event.kind).then(|| event.clone()));
            let repeat = may_roll_back && rollbacks.is_repeat(tick, &event);
            let mut message = OrbitEvent::new(event, bindings);
            message.repeat = repeat;
            message
        }));
        if !bridge.clock.in_tick() {
            // At once, so that a snapshot has them and a game that drains them takes none away.
            bridge.commands.queue(Inboxes::collect);
        }
        bridge.gravity.moving.valid &= only_time_passed;
        if occasion == Occasion::Stopped {
            bridge.dismiss_gone(merged);
            bridge.provide_swarm_entities();
            return None;
        }
        bridge.clock.orbit_period = bridge.gravity.engine.view().orbit_period();
        if !bridge.gravity.moving.valid {
            bridge.provide_entities();
        }
        bridge.provide_swarm_entities();
        for entity in bridge.pending.unannounced.extract_if(.., |_| occasion != Occasion::Restored)
        {
            bridge.commands.trigger(Appeared { entity });
        }
        mirror::mirror(&mut bridge.gravity, &mut bridge.bodies.p1(), &mut bridge.commands);
    }
    Some((bridge.hooks.apply_law_changes.filter(|_| takes_inputs)?, stamp))
}
