//! `orrery run`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bevy_orrery::{prelude::*, units::Epoch};

use crate::events::EventLog;
use crate::failure::Failure;
use crate::table::{self, Table};
use crate::{headless, source};

/// Without `--warp`, a run takes about this many ticks: few to pay for, and enough for progress.
const TICKS_PER_RUN: f64 = 1000.0;
/// A closed pipe is noticed between ticks, so a tick holds no more samples than this.
const SAMPLES_PER_TICK: f64 = 100.0;

/// The game seconds that a recording lasts without `--warp`: long enough to see, and at most about
/// 18,000 ticks and 60 snapshots.
const SHORTEST_RECORDING: f64 = 10.0;
const LONGEST_RECORDING: f64 = 300.0;

#[derive(clap::Args)]
pub struct Options {
    /// A scenario file, or a built-in one such as solar_system or solar_system_full
    scenario: PathBuf,
    /// The world time to simulate: seconds, or with a unit, such as 90min or 10y
    #[arg(long = "for", value_name = "TIME", value_parser = table::time, allow_hyphen_values = true)]
    length: WorldTime,
    /// Start on this date, such as "2030-01-01T00:00:00 UTC", up to 101 years from the epoch
    #[arg(long)]
    date: Option<Epoch>,
    #[command(flatten)]
    rows: table::Options,
    /// Also write the events to this file, as CSV: apsides, spheres of influence, burns and impacts
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,
    /// Also write a replay to this file
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Leave out the scenario's relativity, J2 and gravity fields
    #[arg(long)]
    newtonian: bool,
    /// World seconds per game second. It changes no row, but sets the pace of a recording
    #[arg(long, value_name = "WORLD_S_PER_GAME_S", value_parser = warp, allow_hyphen_values = true)]
    warp: Option<f64>,
    /// The rate of the simulated frames. It changes no output
    #[arg(long, default_value = "60", value_parser = fps, allow_hyphen_values = true)]
    fps: f64,
    /// The number of worker threads. It changes no output [default: by the number of cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

fn warp(text: &str) -> Result<f64, &'static str> {
    let warp = text.parse().ok().filter(|&warp: &f64| warp > 0.0 && warp.is_finite());
    warp.ok_or("it must be a number above 0")
}

fn fps(text: &str) -> Result<f64, &'static str> {
    let fps = text.parse().ok().filter(|fps| (0.001..=100_000.0).contains(fps));
    fps.ok_or("it must be a number from 0.001 to 100000")
}

pub fn run(options: Options) -> Result<(), Failure> {
    let scenario = source::scenario(&options.scenario)?;
    let scenario = if options.newtonian { scenario.newtonian() } else { scenario };
    let scenario = match options.date {
        Some(date) => scenario.at_date(date).map_err(Failure::failed)?,
        None => scenario,
    };
    let mut app = headless::app(options.fps, options.threads);
    scenario.load(app.world_mut()).map_err(Failure::failed)?;
    let mut clock = app.world_mut().resource_mut::<Clock>();
    let warp = options.warp.unwrap_or_else(|| options.default_warp(&clock));
    clock.set_time_scale(TimeScale::World(warp)).map_err(Failure::failed)?;

    options.rows.origin(app.world().resource())?;
    options.check_files()?;
    // A recording keeps the events that its snapshots find unread.
    let is_unheard = options.events.is_none() && options.record.is_none();
    app.world_mut().resource_mut::<OrbitalGravity>().mute_all_apsides(is_unheard);
    if let Some(path) = &options.events {
        EventLog::begin(app.world_mut(), path)?;
    }
    if let Some(path) = &options.record {
        // The file gets everything, so memory need keep nothing.
        let recording = RecordOptions::default().to_file(path).keep_last(Duration::ZERO);
        ReplayCommand::Record(recording).run(app.world_mut()).map_err(Failure::failed)?;
    }

    let printed = Table::begin(&mut app, options.rows, WorldTime::ZERO)
        .and_then(|()| headless::run_until(&mut app, options.length))
        .and_then(|()| Table::end(app.world_mut()));
    // However the run ended, its recording is made whole.
    ReplayCommand::Stop.run(app.world_mut()).map_err(Failure::failed).and(printed)
}

impl Options {
    /// A warp that wastes no time on ticks. A scenario's own is for watching: at 1, a year is two
    /// billion ticks, and gives the same output. A recording comes as near to it as is cheap.
    fn default_warp(&self, clock: &Clock) -> f64 {
        let (length, step) = (self.length.as_secs(), clock.step().as_secs_f64());
        let warp = match self.record {
            Some(_) => clock.warp().clamp(length / LONGEST_RECORDING, length / SHORTEST_RECORDING),
            None => length / TICKS_PER_RUN / step,
        };
        let most =
            self.rows.every.map_or(f64::INFINITY, |every| every.as_secs() * SAMPLES_PER_TICK);
        warp.min(most / step).max(WorldTime::from_attos(100).as_secs() / step)
    }

    /// Refuses to write one of the run's files over another.
    fn check_files(&self) -> Result<(), Failure> {
        let scenario = fs::canonicalize(&self.scenario).ok();
        let [events, record] =
            [&self.events, &self.record].map(|path| path.as_deref().and_then(full_path));
        for (one, other, fault) in [
            (&record, &scenario, "--record would write over the scenario"),
            (&events, &scenario, "--events would write over the scenario"),
            (&events, &record, "--events and --record name the same file"),
        ] {
            if one.is_some() && one == other {
                return Err(Failure::Usage(fault.into()));
            }
        }
        Ok(())
    }
}

/// The canonical path of a file that may not exist yet.
fn full_path(path: &Path) -> Option<PathBuf> {
    fs::canonicalize(path).ok().or_else(|| {
        let folder = fs::canonicalize(std::path::absolute(path).ok()?.parent()?).ok()?;
        Some(folder.join(path.file_name()?))
    })
}
