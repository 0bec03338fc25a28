//! The CSV of states on standard output.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

use bevy::prelude::*;
use bevy_orrery::{gravity::WorldSample, prelude::*};

use crate::columns::Columns;
use crate::failure::Failure;
use crate::names::{cell, quoted};

/// Which rows to print.
#[derive(clap::Args)]
#[group(id = "rows")]
pub struct Options {
    /// Also print at each multiple of this time, such as 1d
    #[arg(long, value_name = "TIME", value_parser = period, allow_hyphen_values = true)]
    pub every: Option<WorldTime>,
    /// Print states relative to this body
    #[arg(long, value_name = "BODY")]
    pub relative_to: Option<String>,
    /// Add columns after vz, such as mass,surface
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true)]
    pub with: Vec<Columns>,
}

impl Options {
    /// The body that `--relative-to` names.
    pub fn origin(&self, gravity: &OrbitalGravity) -> Result<Option<(BodyId, String)>, Failure> {
        self.relative_to.clone().map(|name| origin(gravity, name)).transpose()
    }
}

pub fn time(text: &str) -> Result<WorldTime, String> {
    let time = text.parse::<WorldTime>().map_err(|error| error.to_string())?;
    (time >= WorldTime::ZERO).then_some(time).ok_or_else(|| "time only runs forward".into())
}

fn period(text: &str) -> Result<WorldTime, String> {
    let period = text.parse::<WorldTime>().map_err(|error| error.to_string())?;
    (period > WorldTime::ZERO).then_some(period).ok_or_else(|| "it must be above 0".into())
}

#[derive(Resource)]
pub struct Table {
    out: BufWriter<Stdout>,
    origin: Option<(BodyId, String)>,
    options: Options,
    /// The time of the last rows, so that an end that is also a sample is printed once.
    printed: Option<WorldTime>,
    failure: Option<Failure>,
}

impl Table {
    /// Has the app print the header and the first rows at `from`, or now if that has passed, and
    /// each sample from then on.
    pub fn begin(app: &mut App, options: Options, from: WorldTime) -> Result<(), Failure> {
        let mut gravity = app.world_mut().resource_mut::<OrbitalGravity>();
        let out = BufWriter::with_capacity(1 << 16, io::stdout());
        let mut table = Self { out, origin: None, options, printed: None, failure: None };
        if from > gravity.time() {
            // Samples come at multiples of the period, so the first one is at `from`.
            gravity.sample_every(from);
        } else {
            table.print(&gravity)?;
            gravity.sample_every(table.options.every);
        }
        app.insert_resource(table).add_systems(WorldSample, sample);
        Ok(())
    }

    /// Whether rows keep coming to a terminal, where a progress bar would be drawn among them.
    pub fn scrolls_terminal(world: &World) -> bool {
        world.get_resource::<Self>().is_some_and(|table| table.options.every.is_some())
            && io::stdout().is_terminal()
    }

    /// Sends on the rows of the samples so far, or says why they could not be printed.
    pub fn flush(world: &mut World) -> Result<(), Failure> {
        let Some(mut table) = world.get_resource_mut::<Self>() else { return Ok(()) };
        match table.failure.take() {
            Some(failure) => Err(failure),
            None if table.out.buffer().is_empty() => Ok(()),
            None => table.out.flush().map_err(Failure::of_output),
        }
    }

    /// Prints the present as the last rows.
    pub fn end(world: &mut World) -> Result<(), Failure> {
        let Some(mut table) = world.remove_resource::<Self>() else { return Ok(()) };
        let gravity = world.resource::<OrbitalGravity>();
        if table.printed.is_none() {
            let problem = format!("the recording ends before that, at {} s", gravity.time());
            return Err(Failure::Usage(format!("--from: {problem}")));
        }
        table.print(gravity)?;
        table.out.flush().map_err(Failure::of_output)
    }

    fn print(&mut self, gravity: &OrbitalGravity) -> Result<(), Failure> {
        match self.printed.replace(gravity.time()) {
            Some(time) if time == gravity.time() => return Ok(()),
            Some(_) => {}
            None => {
                self.origin = self.options.origin(gravity)?;
                let mut seen = Vec::new();
                self.options.with.retain(|&group| {
                    !seen.contains(&group) && {
                        seen.push(group);
                        true
                    }
                });
                let more = String::from_iter(seen.iter().flat_map(|group| [",", group.header()]));
                writeln!(self.out, "time,body,x,y,z,vx,vy,vz{more}").map_err(Failure::of_output)?;
            }
        }
        let time = gravity.time().to_string();
        for body in gravity.bodies() {
            let state = match &self.origin {
                None => body.state(),
                Some((id, name)) => body.relative_to(*id).ok_or_else(|| {
                    Failure::Failed(format!("--relative-to: {} is gone at {time} s", quoted(name)))
                })?,
            };
            let ([x, y, z], [vx, vy, vz]) = (state.position.to_array(), state.velocity.to_array());
            let name = cell(body.name());
            // `Debug` gives the fewest digits that read back, with an exponent where that is short.
            write!(self.out, "{time},{name},{x:?},{y:?},{z:?},{vx:?},{vy:?},{vz:?}")
                .and_then(|()| {
                    self.options.with.iter().try_for_each(|group| group.write(&mut self.out, body))
                })
                .and_then(|()| writeln!(self.out))
                .map_err(Failure::of_output)?;
        }
        Ok(())
    }
}

fn sample(mut table: ResMut<Table>, mut gravity: ResMut<OrbitalGravity>) {
    table.failure = table.print(&gravity).err();
    gravity.sample_every(table.options.every.filter(|_| table.failure.is_none()));
}

fn origin(gravity: &OrbitalGravity, name: String) -> Result<(BodyId, String), Failure> {
    if let Some(body) = gravity.find(&name) {
        return Ok((body.id(), name));
    }
    let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
    let names = gravity.bodies().map(|body| body.name());
    let advice = (names.max_by(|a, b| likeness(a).total_cmp(&likeness(b))))
        .map_or(String::new(), |nearest| format!("; the nearest name is {}", quoted(nearest)));
    Err(Failure::Usage(format!("--relative-to: there is no body {}{advice}", quoted(&name))))
}
