//! The game that is measured: all of the plugins, with no renderer.

use std::time::{Duration, Instant};

use bevy::{
    ecs::schedule::SingleThreadedExecutor,
    prelude::*,
    tasks::ComputeTaskPool,
    time::{TimePlugin, TimeUpdateStrategy},
};
use bevy_orrery::prelude::*;

use crate::peer::Outcome;

/// A game with no bodies, and with the governor off.
pub fn empty() -> App {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin, OrreryPlugins));
    // Bevy's propagation of transforms needs a thread in the pool.
    if ComputeTaskPool::get().thread_num() > 0 {
        app.add_plugins(TransformPlugin);
    }
    app.finish();
    app.cleanup();
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO)).update();
    app.world_mut().resource_mut::<Clock>().set_governor(false);
    app
}

#[derive(Clone, Copy, PartialEq)]
pub enum Physics {
    /// Point masses, as the peer has them.
    Newtonian,
    /// With relativity and oblateness.
    Full,
}

/// A game at the start of the solar system, whose frames are one tick long.
pub fn solar_system(physics: Physics, warp: f64) -> Result<App> {
    let mut app = empty();
    let scenario = Scenario::built_in("solar_system")?;
    let scenario = if physics == Physics::Full { scenario } else { scenario.newtonian() };
    scenario.load(app.world_mut())?;
    app.world_mut().resource_mut::<Clock>().set_time_scale(TimeScale::World(warp))?;
    take_edits(&mut app);
    Ok(app)
}

/// Has Bevy run all systems on the calling thread, so that only the engine's steps can go to others.
pub fn keep_systems_on_one_thread(app: &mut App) {
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
}

/// Runs a frame with no tick, and makes those after it one tick long.
pub fn take_edits(app: &mut App) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO)).update();
    let step = app.world().resource::<Clock>().step();
    app.insert_resource(TimeUpdateStrategy::ManualDuration(step));
}

/// Runs frames up to exactly this world time.
pub fn timed(app: &mut App, until: f64) -> Outcome {
    keep_systems_on_one_thread(app);
    app.world_mut().resource_mut::<Clock>().pause_at(WorldTime::from_secs(until));
    let started = Instant::now();
    while !app.world().resource::<Clock>().is_paused() {
        app.update();
    }
    let seconds = started.elapsed().as_secs_f64();
    let gravity = app.world().resource::<OrbitalGravity>();
    let positions = gravity.bodies().map(|body| body.state().position).collect();
    Outcome { seconds, steps: gravity.steps(), positions }
}

/// Six numbers from 0 to 1. Multiples of irrational numbers spread evenly, however many there are.
pub fn spread(number: u32) -> [f64; 6] {
    [2.0, 3.0, 5.0, 7.0, 11.0, 13.0].map(|n: f64| (n.sqrt() * f64::from(number)).fract())
}
