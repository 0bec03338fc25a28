//! The fixed-step clock: pacing, pause, speed, time warp and the [`Tick`] schedule.

mod control;
mod error;
mod governor;
mod input;
mod messages;
mod pacer;
mod rate;
mod tick;

use bevy::app::MainScheduleOrder;
use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;

pub use control::{Clock, Driver, Speed};
pub use error::ClockError;
pub use governor::WarpGoverned;
pub use input::{TickInput, TickInputApp};
pub use rate::TimeScale;
pub use tick::{Tick, TickSystems, run_tick};

pub(crate) use messages::Inboxes;
pub(crate) use rate::{ClockState, Rate};
pub(crate) use tick::{TickHooks, TickLoop, discard_requests, run_frame, settle_time};

/// Adds the [`Clock`] and runs the [`Tick`] schedule before `Update`.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct ClockPlugin;

impl Plugin for ClockPlugin {
    fn build(&self, app: &mut App) {
        if app.is_plugin_added::<Self>() {
            return;
        }
        app.register_type::<Clock>().init_resource::<Clock>().init_resource::<TickHooks>();
        Inboxes::add::<WarpGoverned>(app);
        // One thread keeps the order of systems fixed, and costs less than a tick's work in handoffs.
        for label in [Tick.intern(), TickLoop.intern()] {
            app.edit_schedule(label, |schedule| {
                schedule.set_executor(SingleThreadedExecutor::new());
            });
        }
        app.configure_sets(
            Tick,
            (TickSystems::Input, TickSystems::Step, TickSystems::React).chain(),
        )
        .add_systems(Tick, settle_time.in_set(TickSystems::Step))
        .add_systems(TickLoop, run_frame);
        app.world_mut().get_resource_or_init::<MainScheduleOrder>().insert_before(Update, TickLoop);
    }

    /// Other plugins add it if the app lacks it, so a game may add it before or after those.
    fn is_unique(&self) -> bool {
        false
    }
}

/// A run condition that holds while the [`Clock`] is paused.
pub fn clock_paused(clock: Res<Clock>) -> bool {
    clock.is_paused()
}
