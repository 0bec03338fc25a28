//! Reference positions of the solar system. The benchmarks use this file too.

use bevy::math::DVec3;
use bevy_orrery::orbit::rotation;

pub const YEAR: f64 = 31_557_600.0;
pub const NEWTON: &str = include_str!("data/newton_reference.csv");

/// The tilt of the ecliptic axes from those of the ICRF.
const OBLIQUITY_ARCSECONDS: f64 = 84_381.448;

pub fn to_ecliptic(icrf: DVec3) -> DVec3 {
    rotation(DVec3::NEG_X * (OBLIQUITY_ARCSECONDS / 3600.0).to_radians()) * icrf
}

/// The name and position of the 11 bodies in a table at this time, in km and ecliptic axes.
pub fn positions(table: &str, seconds: f64) -> Vec<(&str, DVec3)> {
    let positions: Vec<_> = (table.lines().map(|line| line.split(',').collect::<Vec<_>>()))
        .filter(|cells| cells[0].parse() == Ok(seconds))
        .map(|cells| {
            let icrf = DVec3::from([2, 3, 4].map(|column| cells[column].parse().unwrap()));
            (cells[1], to_ecliptic(icrf))
        })
        .collect();
    assert_eq!(positions.len(), 11);
    positions
}
