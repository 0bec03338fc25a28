//! Finding the scenario or the recording that an argument names.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use bevy_orrery::{prelude::*, replay::ReplayError, scenario::read_file};

use crate::failure::{Failure, warn};
use crate::names::list;

/// The scenario in this file or, if there is no such file, the built-in one of this name.
pub fn scenario(path: &Path) -> Result<Scenario, Failure> {
    let name = path.to_string_lossy();
    match read_file(path) {
        Ok(contents) => Scenario::from_named_ron(&name, contents).map_err(Failure::failed),
        Err(error) => match (error.kind(), Scenario::built_in(&name)) {
            (ErrorKind::NotFound | ErrorKind::IsADirectory, Ok(scenario)) => Ok(scenario),
            (ErrorKind::NotFound, Err(_)) => {
                let known = Scenario::built_in_names().collect::<Vec<_>>().join(", ");
                Err(Failure::Failed(format!("{name}: no such file or built-in scenario ({known})")))
            }
            _ => Err(Failure::Failed(format!("{name}: {error}"))),
        },
    }
}

#[derive(clap::Args)]
pub struct ReplayFile {
    /// A replay, a save, a file that holds a replay code, or the code itself
    file: PathBuf,
    /// Lift the limits on memory, bodies and work, for a file that is known to be harmless
    #[arg(long)]
    trust: bool,
}

impl ReplayFile {
    /// The recording, if it is sound and can be simulated without its game.
    pub fn open(&self) -> Result<Recording, Failure> {
        let recording = recording(&self.file, self.trust).map_err(|error| self.failure(error))?;
        let forces = recording.forces().map_err(|error| refusal(&self.file, error))?;
        if !forces.is_empty() {
            let state = if recording.was_cut_short() { "intact up to the cut" } else { "intact" };
            return Err(Failure::Failed(format!(
                "{} is {state}, but only its own game can simulate it; forces needed: {}",
                label(&self.file),
                list(forces.iter().map(|name| format!("{name:?}"))),
            )));
        }
        Ok(if self.trust { recording.trusted() } else { recording })
    }

    /// Why the recording could not be opened or played.
    pub fn failure(&self, error: ReplayError) -> Failure {
        match error {
            ReplayError::OverLimit { .. } if !self.trust => {
                Failure::Failed(format!("{}: {error}; --trust lifts it", label(&self.file)))
            }
            _ => refusal(&self.file, error),
        }
    }
}

/// The argument, if it is a code and not the name of a file.
fn code(path: &Path) -> Option<&str> {
    let text = path.to_str().filter(|_| !path.exists())?;
    let (version, _) = text.trim_start().strip_prefix("orrery")?.split_once(':')?;
    version.parse::<u16>().is_ok().then_some(text)
}

fn label(path: &Path) -> String {
    code(path).map_or_else(|| path.display().to_string(), |_| "the code".into())
}

/// The recording in this file or code, with a warning if it was cut short.
pub fn recording(path: &Path, trust: bool) -> Result<Recording, ReplayError> {
    let recording = match code(path) {
        Some(code) => Recording::from_code(code)?,
        None if trust => Recording::open_trusted(path)?,
        None => Recording::open(path)?,
    };
    if recording.was_cut_short() {
        warn(format!("{} was cut short, and ends at tick {}", label(path), recording.last_tick()));
    }
    Ok(recording)
}

/// An error about a file, with its name once.
pub fn refusal(path: &Path, error: ReplayError) -> Failure {
    match error {
        ReplayError::Io { .. } => Failure::failed(error),
        _ => Failure::Failed(format!("{}: {error}", label(path))),
    }
}
