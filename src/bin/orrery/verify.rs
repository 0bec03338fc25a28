//! `orrery verify`.

use std::io::{self, Write};

use crate::{failure::Failure, progress::ProgressMeter, source::ReplayFile};

pub fn verify(file: &ReplayFile) -> Result<(), Failure> {
    let recording = file.open()?;
    let (first, last) = (recording.first_tick(), recording.last_tick());
    let progress = ProgressMeter::new(true);
    let outcome = recording.verify(|tick| progress.set_tick(tick, first, last));
    drop(progress);
    match outcome.map_err(|error| file.failure(error))? {
        Some(drift) => Err(Failure::failed(drift)),
        None => {
            writeln!(io::stdout(), "the bodies match every snapshot from tick {first} to {last}")
                .map_err(Failure::of_output)
        }
    }
}
