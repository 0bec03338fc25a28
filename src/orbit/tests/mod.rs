//! Lengths are km and times are seconds, unless `GM` is 1.

mod conics;
mod lambert;
mod transfers;

use core::f64::consts::{PI, TAU};

use bevy::math::{DQuat, DVec3};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const EARTH_GM: f64 = 398_600.441_8;
const SUN_GM: f64 = 1.327_124_400_18e11;
const AU: f64 = 149_597_870.7;

fn seeded() -> Config {
    Config {
        cases: 4000,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    }
}

fn around_earth(position: [f64; 3], velocity: [f64; 3]) -> Conic {
    Conic::new(StateVector::new(position.into(), velocity.into()), EARTH_GM).unwrap()
}

fn conic(elements: Elements, gm: f64) -> Conic {
    Conic::new(elements.to_state(gm).unwrap(), gm).unwrap()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}

#[track_caller]
fn assert_at(found: DVec3, expected: impl Into<DVec3>, tolerance: f64) {
    let expected = expected.into();
    assert!(found.distance(expected) <= tolerance, "{found} is not {expected} ± {tolerance}");
}

/// A number between two powers of ten, with each decade as likely.
fn decades(low: f64, high: f64) -> impl Strategy<Value = f64> {
    (low..high).prop_map(libm::exp10)
}

fn signed(size: impl Strategy<Value = f64>) -> impl Strategy<Value = f64> {
    (size, any::<bool>()).prop_map(|(size, negative)| if negative { -size } else { size })
}

/// A turn of the XY plane, which often leaves it equatorial, or nearly, either way up.
fn attitude() -> impl Strategy<Value = DQuat> {
    let tilt = prop_oneof![select(vec![0.0, PI, PI / 2.0]), decades(-16.0, -6.0), 0.0..PI];
    (0.0..TAU, tilt, prop_oneof![Just(0.0), 0.0..TAU]).prop_map(|(node, tilt, along)| {
        rotation(DVec3::Z * node) * rotation(DVec3::X * tilt) * rotation(DVec3::Z * along)
    })
}

/// Any number, with the extremes well represented.
fn wild() -> impl Strategy<Value = f64> {
    signed(prop_oneof![
        1 => select(vec![f64::NAN, f64::INFINITY, f64::MAX, f64::MIN_POSITIVE, 5e-324]),
        6 => select(vec![0.0, 0.0, 1.0, 2.0]),
        2 => decades(-320.0, 308.0),
        6 => decades(-60.0, 60.0),
        6 => decades(-2.0, 2.0),
    ])
}

fn wild_vector() -> impl Strategy<Value = DVec3> {
    [wild(), wild(), wild()].prop_map(DVec3::from)
}

fn wild_conic(gm: f64) -> impl Strategy<Value = Result<Conic, OrbitError>> {
    (wild_vector(), wild_vector(), prop_oneof![Just(gm), wild()]).prop_map(
        |(position, velocity, gm)| Conic::new(StateVector::new(position, velocity), gm.abs()),
    )
}
