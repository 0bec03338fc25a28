//! `orrery info`. Text from a file is quoted and escaped, so that it cannot drive the terminal.

use std::io::{self, Write};
use std::path::PathBuf;

use bevy_orrery::{prelude::*, replay::ReplayError};

use crate::failure::Failure;
use crate::names::{list, quoted};
use crate::source;

#[derive(clap::Args)]
pub struct Options {
    /// A scenario or the name of a built-in one, a replay, a save or a replay code
    file: PathBuf,
    /// Lift the limits on memory, for a file that is known to be harmless
    #[arg(long)]
    trust: bool,
}

/// Labels and values. A line with no value is left out.
type Lines = Vec<(&'static str, Option<String>)>;

pub fn info(Options { file, trust }: &Options) -> Result<(), Failure> {
    let lines = match source::recording(file, *trust) {
        Ok(recording) => of_recording(&recording).map_err(|error| source::refusal(file, error))?,
        Err(ReplayError::NotAReplay | ReplayError::Io { .. }) => {
            of_scenario(&source::scenario(file)?)
        }
        Err(error @ ReplayError::OverLimit { .. }) => return Err(source::refusal(file, error)),
        // A scenario's comment may look like the start of a code.
        Err(error) => {
            of_scenario(&source::scenario(file).map_err(|_| source::refusal(file, error))?)
        }
    };
    let mut out = io::stdout().lock();
    for (label, value) in lines {
        if let Some(value) = value {
            writeln!(out, "{:<12}{value}", format!("{label}:")).map_err(Failure::of_output)?;
        }
    }
    Ok(())
}

fn of_scenario(scenario: &Scenario) -> Lines {
    vec![
        ("kind", Some("scenario".into())),
        ("name", unless_empty(scenario.name())),
        ("units", Some(format!("{:?}", scenario.units()))),
        ("epoch", scenario.epoch().map(|epoch| epoch.to_string())),
        ("time scale", Some(format!("{:?}", scenario.time_scale()))),
        ("bodies", Some(list(scenario.body_names().map(quoted)))),
    ]
}

fn of_recording(recording: &Recording) -> Result<Lines, ReplayError> {
    let (start, (from, to)) = (recording.first_snapshot()?, recording.world_times()?);
    let snapshots = recording.snapshot_ticks().count();
    let (kind, times) = if recording.is_abridged() {
        ("short replay", format!("from {from} s"))
    } else if snapshots == 1 {
        ("save", format!("{from} s"))
    } else {
        ("replay", format!("{from} s to {to} s"))
    };
    let types: Vec<_> =
        start.stored_types().map(|(name, version)| format!("{name:?} v{version}")).collect();
    let forces = recording.forces()?;
    let forces = (!forces.is_empty()).then(|| list(forces.iter().map(|name| quoted(name))));
    Ok(vec![
        ("kind", Some(kind.into())),
        ("game", unless_empty(recording.game())),
        ("version", unless_empty(recording.game_version())),
        ("written by", Some(format!("bevy_orrery {}", recording.release().escape_debug()))),
        ("units", Some(format!("{:?}", start.units()))),
        ("epoch", start.epoch().map(|epoch| epoch.to_string())),
        ("world time", Some(times)),
        ("ticks", Some(format!("{} to {}", recording.first_tick(), recording.last_tick()))),
        ("snapshots", Some(snapshots.to_string())),
        ("inputs", Some(recording.input_ticks().count().to_string())),
        ("bodies", Some(list(start.body_names().map(quoted)))),
        ("types", Some(list(types.into_iter()))),
        ("forces", forces),
    ])
}

fn unless_empty(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| quoted(text))
}
