//! `orrery import`.

use std::io::{self, Write};
use std::path::PathBuf;

use bevy_orrery::scenario::{Import, read_file};
use bevy_orrery::units::Epoch;

use crate::failure::{Failure, warn};

#[derive(clap::Args)]
pub struct Options {
    /// JPL Horizons vector tables, element sets (TLE or OMM) and CSV tables of bodies. With
    /// solar_system among them, their bodies are added to that
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The date to start on, such as "2030-01-01T00:00:00 UTC" [default: the data's first]
    #[arg(long)]
    date: Option<Epoch>,
    /// Have satellites start from their element sets as craft, instead of following SGP4
    #[arg(long)]
    craft: bool,
}

pub fn import(options: &Options) -> Result<(), Failure> {
    let mut import = Import::default().with_date(options.date);
    if options.craft {
        import = import.with_satellites_as_craft();
    }
    for path in &options.files {
        let name = path.to_string_lossy();
        import = match read_file(path) {
            Ok(contents) => import.with_file(name, contents),
            Err(_) if name == "solar_system" && !path.is_file() => import.with_solar_system(),
            Err(error) => return Err(Failure::Failed(format!("{name}: {error}"))),
        };
    }
    let imported = import.finish().map_err(Failure::failed)?;
    imported.warnings().iter().for_each(warn);
    io::stdout().write_all(imported.ron().as_bytes()).map_err(Failure::of_output)
}
