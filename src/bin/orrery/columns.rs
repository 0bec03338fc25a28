//! The further columns that `--with` asks for.

use std::io::{self, Write};

use bevy_orrery::gravity::BodyView;

/// A group of columns.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Columns {
    /// mass
    Mass,
    /// qx,qy,qz,qw from the body's axes to the world's, and wx,wy,wz in rad/s
    Attitude,
    /// latitude,longitude in degrees, and altitude, over the primary
    Surface,
}

impl Columns {
    pub fn header(self) -> &'static str {
        match self {
            Self::Mass => "mass",
            Self::Attitude => "qx,qy,qz,qw,wx,wy,wz",
            Self::Surface => "latitude,longitude,altitude",
        }
    }

    /// Writes a body's cells, each after a comma.
    pub fn write(self, out: &mut impl Write, body: BodyView) -> io::Result<()> {
        let cells = match self {
            Self::Mass => vec![body.mass()],
            Self::Attitude => {
                [&body.orientation().to_array()[..], &body.spin().to_array()].concat()
            }
            Self::Surface => match body.site() {
                Some(site) => {
                    vec![site.latitude().to_degrees(), site.longitude().to_degrees(), site.height()]
                }
                None => return write!(out, ",,,"),
            },
        };
        cells.iter().try_for_each(|cell| write!(out, ",{cell:?}"))
    }
}
