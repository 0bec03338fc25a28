//! TEME, the axes of SGP4: the true equator and the mean equinox of the date.
//!
//! Precession is that of IAU 1976 and nutation that of IAU 1980, as in Vallado, Crawford, Hujsak
//! and Kelso, "Revisiting Spacetrack Report #3" (AIAA 2006-6753).

use core::f64::consts::{PI, TAU};

use bevy::math::{DMat3, DQuat, DVec3};

use super::mean::polynomial;
use crate::orbit::rotation;
use crate::units::{Epoch, utc};

const ARCSECOND: f64 = PI / 648_000.0;
/// The obliquity of the ecliptic in arcseconds, as a polynomial in centuries from J2000. JPL defines
/// the ecliptic of J2000 by its first term.
pub(crate) const OBLIQUITY: [f64; 4] = [84_381.448, -46.815, -0.000_59, 0.001_813];

/// In degrees: the Moon's elongation, the Sun's mean anomaly, and the Moon's mean anomaly, argument
/// of latitude and node.
const ARGUMENTS: [[f64; 3]; 5] = [
    [297.850_363_06, 445_267.111_48, -0.001_914_2],
    [357.527_723_33, 35_999.050_34, -0.000_160_3],
    [134.962_981_39, 477_198.867_398_1, 0.008_697_2],
    [93.271_910_28, 483_202.017_538_1, -0.003_682_5],
    [125.044_522_22, -1_934.136_260_8, 0.002_070_8],
];

/// The terms of nutation from 0.0005″ up: multiples of [`ARGUMENTS`], then the amplitude and its change
/// in a century, in longitude and in obliquity, in units of 0.0001″.
const NUTATION: [([i8; 5], [f64; 2], [f64; 2]); 49] = [
    ([0, 0, 0, 0, 1], [-171_996.0, -174.2], [92_025.0, 8.9]),
    ([-2, 0, 0, 2, 2], [-13_187.0, -1.6], [5736.0, -3.1]),
    ([0, 0, 0, 2, 2], [-2274.0, -0.2], [977.0, -0.5]),
    ([0, 0, 0, 0, 2], [2062.0, 0.2], [-895.0, 0.5]),
    ([0, 1, 0, 0, 0], [1426.0, -3.4], [54.0, -0.1]),
    ([0, 0, 1, 0, 0], [712.0, 0.1], [-7.0, 0.0]),
    ([-2, 1, 0, 2, 2], [-517.0, 1.2], [224.0, -0.6]),
    ([0, 0, 0, 2, 1], [-386.0, -0.4], [200.0, 0.0]),
    ([0, 0, 1, 2, 2], [-301.0, 0.0], [129.0, -0.1]),
    ([-2, -1, 0, 2, 2], [217.0, -0.5], [-95.0, 0.3]),
    ([-2, 0, 1, 0, 0], [-158.0, 0.0], [0.0, 0.0]),
    ([-2, 0, 0, 2, 1], [129.0, 0.1], [-70.0, 0.0]),
    ([0, 0, -1, 2, 2], [123.0, 0.0], [-53.0, 0.0]),
    ([2, 0, 0, 0, 0], [63.0, 0.0], [0.0, 0.0]),
    ([0, 0, 1, 0, 1], [63.0, 0.1], [-33.0, 0.0]),
    ([2, 0, -1, 2, 2], [-59.0, 0.0], [26.0, 0.0]),
    ([0, 0, -1, 0, 1], [-58.0, -0.1], [32.0, 0.0]),
    ([0, 0, 1, 2, 1], [-51.0, 0.0], [27.0, 0.0]),
    ([-2, 0, 2, 0, 0], [48.0, 0.0], [0.0, 0.0]),
    ([0, 0, -2, 2, 1], [46.0, 0.0], [-24.0, 0.0]),
    ([2, 0, 0, 2, 2], [-38.0, 0.0], [16.0, 0.0]),
    ([0, 0, 2, 2, 2], [-31.0, 0.0], [13.0, 0.0]),
    ([0, 0, 2, 0, 0], [29.0, 0.0], [0.0, 0.0]),
    ([-2, 0, 1, 2, 2], [29.0, 0.0], [-12.0, 0.0]),
    ([0, 0, 0, 2, 0], [26.0, 0.0], [0.0, 0.0]),
    ([-2, 0, 0, 2, 0], [-22.0, 0.0], [0.0, 0.0]),
    ([0, 0, -1, 2, 1], [21.0, 0.0], [-10.0, 0.0]),
    ([0, 2, 0, 0, 0], [17.0, -0.1], [0.0, 0.0]),
    ([2, 0, -1, 0, 1], [16.0, 0.0], [-8.0, 0.0]),
    ([-2, 2, 0, 2, 2], [-16.0, 0.1], [7.0, 0.0]),
    ([0, 1, 0, 0, 1], [-15.0, 0.0], [9.0, 0.0]),
    ([-2, 0, 1, 0, 1], [-13.0, 0.0], [7.0, 0.0]),
    ([0, -1, 0, 0, 1], [-12.0, 0.0], [6.0, 0.0]),
    ([0, 0, 2, -2, 0], [11.0, 0.0], [0.0, 0.0]),
    ([2, 0, -1, 2, 1], [-10.0, 0.0], [5.0, 0.0]),
    ([2, 0, 1, 2, 2], [-8.0, 0.0], [3.0, 0.0]),
    ([0, 1, 0, 2, 2], [7.0, 0.0], [-3.0, 0.0]),
    ([-2, 1, 1, 0, 0], [-7.0, 0.0], [0.0, 0.0]),
    ([0, -1, 0, 2, 2], [-7.0, 0.0], [3.0, 0.0]),
    ([2, 0, 0, 2, 1], [-7.0, 0.0], [3.0, 0.0]),
    ([2, 0, 1, 0, 0], [6.0, 0.0], [0.0, 0.0]),
    ([-2, 0, 2, 2, 2], [6.0, 0.0], [-3.0, 0.0]),
    ([-2, 0, 1, 2, 1], [6.0, 0.0], [-3.0, 0.0]),
    ([2, 0, -2, 0, 1], [-6.0, 0.0], [3.0, 0.0]),
    ([2, 0, 0, 0, 1], [-6.0, 0.0], [3.0, 0.0]),
    ([0, -1, 1, 0, 0], [5.0, 0.0], [0.0, 0.0]),
    ([-2, -1, 0, 2, 1], [-5.0, 0.0], [3.0, 0.0]),
    ([-2, 0, 0, 0, 1], [-5.0, 0.0], [3.0, 0.0]),
    ([0, 0, 2, 2, 1], [-5.0, 0.0], [3.0, 0.0]),
];

pub(super) fn centuries(date: Epoch) -> f64 {
    date.since_j2000().as_secs() / (36_525.0 * 86_400.0)
}

/// The nutation in longitude and in obliquity, in arcseconds.
fn nutation(centuries: f64) -> (f64, f64) {
    let arguments = ARGUMENTS.map(|terms| (polynomial(centuries, terms) % 360.0).to_radians());
    NUTATION.iter().fold((0.0, 0.0), |sum, &(multiples, longitude, obliquity)| {
        let angle = multiples.iter().zip(arguments).map(|(&times, angle)| f64::from(times) * angle);
        let (sin, cos) = libm::sincos(angle.sum());
        (
            sum.0 + 1e-4 * polynomial(centuries, longitude) * sin,
            sum.1 + 1e-4 * polynomial(centuries, obliquity) * cos,
        )
    })
}

/// The rotation from the TEME axes of a date to those of the ecliptic of J2000.
pub(crate) fn to_world(date: Epoch) -> DMat3 {
    let t = centuries(date);
    let (obliquity, (longitude, tilt)) = (polynomial(t, OBLIQUITY), nutation(t));
    let turns = [
        // From the mean equinox to the true one,
        (DVec3::Z, longitude * libm::cos(obliquity * ARCSECOND)),
        // to the mean equator,
        (DVec3::X, -(obliquity + tilt)),
        (DVec3::Z, -longitude),
        (DVec3::X, obliquity),
        // to that of J2000,
        (DVec3::Z, -polynomial(t, [0.0, 2306.2181, 1.094_68, 0.018_203])),
        (DVec3::Y, polynomial(t, [0.0, 2004.3109, -0.426_65, -0.041_833])),
        (DVec3::Z, -polynomial(t, [0.0, 2306.2181, 0.301_88, 0.017_998])),
        // and to its ecliptic.
        (DVec3::X, -OBLIQUITY[0]),
    ];
    let turn = |so_far, (axis, angle): (DVec3, f64)| rotation(axis * (angle * ARCSECOND)) * so_far;
    DMat3::from_quat(turns.into_iter().fold(DQuat::IDENTITY, turn).normalize())
}

/// The days from 2000-01-01T12:00 UTC, each of 86,400 s.
pub(crate) fn utc_days(date: Epoch) -> f64 {
    const J2000_FROM_1900: f64 = 36_524.5 * 86_400.0;
    let sun_anomaly = polynomial(centuries(date), ARGUMENTS[1]).to_radians();
    let tdb_less_tt = 1.657e-3 * libm::sin(sun_anomaly + 0.0167 * libm::sin(sun_anomaly));
    let tai = date.since_j2000().as_secs() - tdb_less_tt - 32.184;
    let leaps = hifitime::Epoch::from_tai_seconds(tai + J2000_FROM_1900).leap_seconds_iers();
    (tai - utc::lag_at_tai(tai).unwrap_or(f64::from(leaps))) / 86_400.0
}

/// The angle from TEME's x axis to the meridian of Greenwich (IAU 1982), with UTC taken for UT1.
pub(crate) fn sidereal_angle(utc_days: f64) -> f64 {
    let terms = [67_310.548_41, 876_600.0 * 3600.0 + 8_640_184.812_866, 0.093_104, -6.2e-6];
    (polynomial(utc_days / 36_525.0, terms) / 240.0).to_radians().rem_euclid(TAU)
}
