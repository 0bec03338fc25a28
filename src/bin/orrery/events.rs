//! The CSV of events, in the file that `--events` names.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use bevy::prelude::*;
use bevy_orrery::prelude::*;

use crate::{failure::Failure, names::cell};

#[derive(Resource)]
pub struct EventLog {
    path: PathBuf,
    out: BufWriter<File>,
}

impl EventLog {
    /// Creates the file, with its header and the events at the start.
    pub fn begin(world: &mut World, path: &Path) -> Result<(), Failure> {
        let mut out = BufWriter::new(File::create(path).map_err(|error| failure(path, error))?);
        writeln!(out, "time,event,body,other,distance,speed")
            .map_err(|error| failure(path, error))?;
        world.insert_resource(Self { path: path.into(), out });
        Self::flush(world)
    }

    /// Writes the events since the last call. Messages last two frames, so call it after each.
    pub fn flush(world: &mut World) -> Result<(), Failure> {
        let written = world.try_resource_scope(|world, mut log: Mut<Self>| {
            let Self { path, out } = &mut *log;
            let mut events = world.resource_mut::<Messages<OrbitEvent>>();
            let written = events.drain().try_for_each(|event| write_row(out, &event));
            written.and_then(|()| out.flush()).map_err(|error| failure(path, error))
        });
        written.unwrap_or(Ok(()))
    }
}

fn write_row(out: &mut impl Write, event: &OrbitEvent) -> io::Result<()> {
    let (time, kind) = (event.time(), event.kind().name());
    let (body, other) = (cell(event.name()), cell(event.other_name().unwrap_or_default()));
    let velocity = match event.kind() {
        EventKind::Landing | EventKind::Liftoff => event.ground_velocity(),
        _ => event.state().velocity,
    };
    let (distance, speed) = (event.state().position.length(), velocity.length());
    writeln!(out, "{time},{kind},{body},{other},{distance:?},{speed:?}")
}

fn failure(path: &Path, error: io::Error) -> Failure {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
        _ => Failure::Failed(format!("cannot write the events to {}: {error}", path.display())),
    }
}
