//! Taking the measures, and putting them in the store.

use core::mem::{replace, take};
use core::time::Duration;

use bevy::diagnostic::{Diagnostic, DiagnosticMeasurement, DiagnosticPath, DiagnosticsStore};
use bevy::platform::collections::HashSet;
use bevy::platform::time::Instant;
use bevy::prelude::*;

use super::{
    ACHIEVED_WARP, ANGULAR_MOMENTUM_DRIFT, DELAY, ENERGY_DRIFT, LawMeasure, PathMeasure, STEP_RATE,
    TICK_RATE,
};
use crate::{clock::Clock, gravity::OrbitalGravity, laws::Laws};

/// Often enough for a display, and long enough to hold several ticks.
const PERIOD: Duration = Duration::from_millis(250);

#[derive(Resource, Default)]
pub(super) struct Tally {
    /// The real time of the last measures.
    published_at: Option<Duration>,
    done: Done,
    /// The counts of restores and of steps after the last tick.
    seen: (u64, u64),
    /// The diagnostics of the laws and their paths.
    of_laws: HashSet<DiagnosticPath>,
}

/// The work since the last measures. It is summed by ticks, because a restore resets the clock.
#[derive(Default)]
struct Done {
    ticks: u64,
    world_seconds: f64,
    steps: u64,
}

pub(super) fn count_tick(world: &mut World) {
    let seconds = world.resource::<Clock>().world_delta().as_secs();
    let gravity = world.get_resource::<OrbitalGravity>();
    let (restores, steps) = gravity.map_or((0, 0), |gravity| (gravity.restores, gravity.steps()));
    let Some(mut tally) = world.get_resource_mut::<Tally>() else { return };
    let (old_restores, old_steps) = replace(&mut tally.seen, (restores, steps));
    tally.done.ticks += 1;
    tally.done.world_seconds += seconds;
    tally.done.steps += steps.saturating_sub(if restores == old_restores { old_steps } else { 0 });
}

pub(super) fn publish(
    mut tally: ResMut<Tally>,
    mut store: ResMut<DiagnosticsStore>,
    real: If<Res<Time<Real>>>,
    clock: If<Res<Clock>>,
    gravity: Option<ResMut<OrbitalGravity>>,
    laws: Option<Res<Laws>>,
) {
    let elapsed = tally.published_at.map(|last| real.elapsed().saturating_sub(last));
    if elapsed.is_some_and(|elapsed| elapsed < PERIOD) {
        return;
    }
    tally.published_at = Some(real.elapsed());
    let Done { ticks, world_seconds, steps } = take(&mut tally.done);
    let rate = |count: f64| elapsed.map(|elapsed| count / elapsed.as_secs_f64());
    put(&mut store, &TICK_RATE, rate(ticks as f64));
    put(&mut store, &ACHIEVED_WARP, rate(world_seconds));
    put(&mut store, &STEP_RATE, rate(steps as f64));
    put(&mut store, &DELAY, Some(clock.delay().as_secs_f64()));

    if let Some(mut gravity) = gravity {
        let is_enabled = |path| store.get(path).is_some_and(|diagnostic| diagnostic.is_enabled);
        let wanted = [ENERGY_DRIFT, ANGULAR_MOMENTUM_DRIFT].iter().any(is_enabled);
        gravity.bypass_change_detection().measure_conservation(wanted);
        let drift = gravity.conservation().ok();
        put(&mut store, &ENERGY_DRIFT, drift.map(|it| it.energy_drift()));
        put(&mut store, &ANGULAR_MOMENTUM_DRIFT, drift.map(|it| it.angular_momentum_drift()));
    }

    let mut gone = take(&mut tally.of_laws);
    for (path, suffix, value) in laws.as_deref().map(measure_laws).unwrap_or_default() {
        if store.get(&path).is_none() {
            store.add(Diagnostic::new(path.clone()).with_suffix(suffix));
        }
        put(&mut store, &path, Some(value));
        gone.remove(&path);
        tally.of_laws.insert(path);
    }
    if !gone.is_empty() {
        // A store cannot remove, so all the others move to a new one.
        for kept in take(&mut *store).iter_mut().filter(|old| !gone.contains(old.path())) {
            store.add(replace(kept, Diagnostic::new(DELAY)));
        }
    }
}

/// Each measure with its path and suffix.
fn measure_laws(laws: &Laws) -> Vec<(DiagnosticPath, &'static str, f64)> {
    let millis = |span: Duration| span.as_secs_f64() * 1e3;
    let mut measures = Vec::new();
    for law in laws.iter() {
        measures.extend([
            (LawMeasure::RunTime.of(law.name()), "ms", millis(law.run_time())),
            (LawMeasure::AchievedRate.of(law.name()), "/s", law.achieved_rate()),
            (LawMeasure::Skipped.of(law.name()), "", law.skipped() as f64),
        ]);
    }
    for path in laws.paths() {
        let names = || path.laws().iter().map(|law| law.name());
        measures.extend([
            (PathMeasure::Latency.of(names()), "ms", millis(path.latency())),
            (PathMeasure::InteractivityRate.of(names()), "/s", path.interactivity_rate()),
            (PathMeasure::Consistency.of(names()), "s", path.consistency()),
        ]);
    }
    measures
}

/// Without a finite value the history goes too, so that nobody takes an old one for the present.
fn put(store: &mut DiagnosticsStore, path: &DiagnosticPath, value: Option<f64>) {
    let Some(diagnostic) = store.get_mut(path).filter(|it| it.is_enabled) else { return };
    match value.filter(|value| value.is_finite()) {
        Some(value) => {
            diagnostic.add_measurement(DiagnosticMeasurement { time: Instant::now(), value });
        }
        None => diagnostic.clear_history(),
    }
}
