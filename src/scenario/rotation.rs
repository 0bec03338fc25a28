//! The units and axes in which a scenario gives a rotation model. They are those of the IAU's reports.

use bevy::math::{DQuat, DVec3};

use crate::orbit::{rotation, sgp4::teme::OBLIQUITY};
use crate::units::Epoch;

pub(super) const DAY: f64 = 86_400.0;
pub(super) const CENTURY: f64 = 36_525.0 * DAY;
/// The fields for the pole and the meridian, each with the seconds in its unit of time. The angles
/// of periodic terms go by the century.
pub(super) const ANGLES: [(&str, f64); 3] =
    [("right_ascension", CENTURY), ("declination", CENTURY), ("meridian", DAY)];

/// The rotation from the axes of the ICRF to those of the ecliptic of J2000.
pub(super) fn icrf() -> DQuat {
    rotation(DVec3::X * -(OBLIQUITY[0] / 3600.0).to_radians())
}

/// The seconds from the moment that a file's models count from to its start.
pub(super) fn elapsed(epoch: Option<Epoch>) -> f64 {
    epoch.map_or(0.0, |epoch| epoch.since_j2000().as_secs())
}
