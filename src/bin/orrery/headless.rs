//! An app with no window, whose frames are simulated and run back to back.

use std::time::Duration;

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use bevy::tasks::{ComputeTaskPool, TaskPoolBuilder};
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy_orrery::{prelude::*, replay::ReplayNotice, scene::OrreryScenePlugin};

use crate::{events::EventLog, failure::Failure, progress::ProgressMeter, table::Table};

/// An empty world with the governor off. By default it has a thread for each core.
pub fn app(fps: f64, threads: Option<u16>) -> App {
    if let Some(threads) = threads {
        // `TaskPoolOptions` would share them out with pools that do no simulation.
        ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(threads.into()).build());
    }
    let mut app = App::new();
    let simulation = OrreryPlugins.build().disable::<OrreryScenePlugin>();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin, simulation))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / fps)));
    app.finish();
    app.cleanup();
    app.world_mut().resource_mut::<Clock>().set_governor(false);
    // Handing a frame's few systems to other threads costs more than running them.
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    app
}

/// Runs frames until the clock pauses at `end`, with progress and warnings on standard error.
pub fn run_until(app: &mut App, end: WorldTime) -> Result<(), Failure> {
    Table::flush(app.world_mut())?;
    let progress = ProgressMeter::new(!Table::scrolls_terminal(app.world()));
    app.world_mut().resource_mut::<Clock>().pause_at(end);
    loop {
        app.update();
        let world = app.world_mut();
        progress.warn_of_trouble(world);
        EventLog::flush(world)?;
        for notice in world.resource_mut::<Messages<ReplayNotice>>().drain() {
            match notice {
                ReplayNotice::Failed(error) => return Err(Failure::failed(error)),
                ReplayNotice::WriterBehind => progress.warn(notice),
                _ => {}
            }
        }
        Table::flush(world)?;
        let clock = world.resource::<Clock>();
        if clock.is_paused() {
            return Ok(());
        }
        if clock.tick() > 0 && clock.world_time() == WorldTime::ZERO {
            return Err(Failure::Usage("time stands still at this warp; raise --warp".into()));
        }
        progress.set(clock.world_time().as_secs() / end.as_secs());
    }
}
