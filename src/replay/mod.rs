//! Snapshots, saves, replays, rewind and ghosts.
//!
//! A [`Recording`] is a snapshot every 5 game seconds with the journal of inputs between them.
//! Playback simulates again, and at each snapshot measures its drift and resynchronises. Send
//! [`ReplayCommand`]s to the [`Replay`] resource to record, play and seek, and register the
//! game's own state through [`RecordApp`].

mod budget;
mod command;
mod drift;
mod error;
mod file;
mod format;
mod game;
mod ghost;
mod limits;
mod player;
mod recorder;
mod recording;
mod requests;
mod resource;
mod runner;
mod snapshot;
mod snapshot_data;

use bevy::app::MainScheduleOrder;
use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;

pub use command::ReplayCommand;
pub use drift::Drift;
pub use error::ReplayError;
pub use file::code::CodeKind;
pub use game::{RecordApp, Recorded, Schema};
pub use ghost::Ghost;
pub use recorder::RecordOptions;
pub use recording::Recording;
pub use resource::{Replay, ReplayMode, ReplayNotice};
pub use snapshot::Snapshot;

use crate::clock::{self, Inboxes, TickHooks, TickLoop};
use crate::gravity::{ApplyEdits, GravityPlugin, NewGame, Restoring};
use crate::plugin::require;

/// Runs after `Last`, where Bevy asks to exit once the last window has closed.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct AfterLast;

/// Adds the [`Replay`] resource and moves [`Ghost`]s.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct ReplayPlugin;

/// Builds the [`ReplayPlugin`], as far as it knows of no neighbour.
pub(crate) fn build(app: &mut App) {
    require::<GravityPlugin>(app);
    game::register_poses(app);
    Inboxes::add::<ReplayNotice>(app);
    app.init_resource::<Replay>()
        .add_systems(TickLoop, requests::run_requests.before(clock::run_frame))
        .add_systems(PostUpdate, ghost::place_ghosts.before(ApplyEdits))
        .add_systems(AfterLast, requests::finish_on_exit)
        .edit_schedule(AfterLast, |schedule| {
            schedule.set_executor(SingleThreadedExecutor::new());
        })
        .add_observer(ghost::restart_ghosts)
        .add_observer(|_: On<NewGame>, mut commands: Commands| commands.queue(game::begin_again))
        .add_observer(|_: On<Restoring>, mut commands: Commands| {
            commands.queue(resource::interrupt);
        });
    app.world_mut().resource_mut::<MainScheduleOrder>().insert_after(Last, AfterLast);
    let mut hooks = app.world_mut().resource_mut::<TickHooks>();
    hooks.before.push(game::note_beginning);
    hooks.before.push(resource::before_tick);
    hooks.after.push(resource::after_tick);
}
