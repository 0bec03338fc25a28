//! `orrery replay`.

use bevy::prelude::*;
use bevy_orrery::{clock::run_tick, prelude::*, replay::ReplayNotice};

use crate::failure::Failure;
use crate::headless;
use crate::progress::ProgressMeter;
use crate::source::ReplayFile;
use crate::table::{self, Table};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    file: ReplayFile,
    /// The world time of the first rows [default: the start of the recording]
    #[arg(long, value_name = "TIME", value_parser = table::time, allow_hyphen_values = true)]
    from: Option<WorldTime>,
    #[command(flatten)]
    rows: table::Options,
}

pub fn replay(Options { file, from, rows }: Options) -> Result<(), Failure> {
    let (recording, from) = (file.open()?, from.unwrap_or_default());
    let (first, last) = (recording.tick_before(from), recording.last_tick());
    let starts_later = first > recording.first_tick();
    let mut app = headless::app(60.0, None);
    ReplayCommand::Play(recording).run(app.world_mut()).map_err(|error| file.failure(error))?;
    if starts_later {
        ReplayCommand::Seek(first).run(app.world_mut()).map_err(|error| file.failure(error))?;
    }
    Table::begin(&mut app, rows, from)?;

    let world = app.world_mut();
    let progress = ProgressMeter::new(!Table::scrolls_terminal(world));
    let mut drifted = false;
    loop {
        progress.warn_of_trouble(world);
        for notice in world.resource_mut::<Messages<ReplayNotice>>().drain() {
            match notice {
                ReplayNotice::Failed(error) => return Err(file.failure(error)),
                // Without the game's logic its own state stands still, and no row shows it.
                ReplayNotice::Drifted(drift) if !drifted && !drift.in_game_state() => {
                    drifted = true;
                    progress.warn(drift);
                }
                _ => {}
            }
        }
        Table::flush(world)?;
        let tick = world.resource::<Clock>().tick();
        if tick >= last {
            drop(progress);
            return Table::end(world);
        }
        progress.set_tick(tick, first, last);
        run_tick(world);
    }
}
