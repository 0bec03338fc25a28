use bevy::math::DVec3;
use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::units::{Epoch, WorldTime};

/// The figures are from ERFA's `pnm80`, `nut80` and `obl80`, with all 106 terms of nutation.
#[test]
fn teme_turns_into_the_ecliptic_as_in_erfa() {
    for (year, expected) in [
        (1960, [4919.392538, 8337.220299, 4036.128684]),
        (2004, [5008.448521, 8284.323382, 4035.520973]),
        (2090, [5181.277149, 8177.105772, 4036.001524]),
    ] {
        let turn = teme::to_world(format!("{year}-04-06T00:00:00 TT").parse().unwrap());
        let miss = (turn * DVec3::new(5000.0, 6000.0, 7000.0)).distance(expected.into());
        assert!(miss < 1e-4, "{year}: {miss} km");
    }
}

/// Revolutions a day and eccentricity: low, high, of half a day and of a day.
fn orbits() -> impl Strategy<Value = (f64, f64)> {
    prop_oneof![
        (13.0..16.4, prop_oneof![0.0..0.0002, 0.0..0.02]),
        (0.2..12.0, 0.0..0.7),
        (1.9..2.1, 0.5..0.74),
        (0.9..1.1, 0.0..0.2),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_model_agrees_with_the_sgp4_crate(
        (mean_motion, eccentricity) in orbits(),
        inclination in prop_oneof![0.0..12.0_f64, 0.0..179.0_f64],
        [node, periapsis, mean_anomaly] in [0.0..360.0_f64, 0.0..360.0, 0.0..360.0],
        bstar in -1e-4..5e-4,
        year in 1975..2040,
        minutes in -3000.0..6000.0,
    ) {
        let date = format!("{year}-05-09T08:48:19.5");
        let theirs: sgp4::Elements = serde_json::from_value(serde_json::json!({
            "NORAD_CAT_ID": 1, "CLASSIFICATION_TYPE": "U", "EPOCH": date, "MEAN_MOTION_DOT": 0,
            "MEAN_MOTION_DDOT": 0, "BSTAR": bstar, "ELEMENT_SET_NO": 1, "INCLINATION": inclination,
            "RA_OF_ASC_NODE": node, "ECCENTRICITY": eccentricity, "ARG_OF_PERICENTER": periapsis,
            "MEAN_ANOMALY": mean_anomaly, "MEAN_MOTION": mean_motion, "REV_AT_EPOCH": 1,
            "EPHEMERIS_TYPE": 0,
        }))
        .unwrap();
        let theirs = sgp4::Constants::from_elements_afspc_compatibility_mode(&theirs).unwrap();
        let theirs = theirs.propagate_afspc_compatibility_mode(sgp4::MinutesSinceEpoch(minutes));
        let ours = Model::new(&ElementSet {
            epoch: format!("{date} UTC").parse().unwrap(),
            mean_motion,
            eccentricity,
            inclination: inclination.to_radians(),
            node: node.to_radians(),
            periapsis: periapsis.to_radians(),
            mean_anomaly: mean_anomaly.to_radians(),
            bstar,
        });
        // The crate goes on under the ground, and after a fall.
        let perigee = 42_241.0 / libm::cbrt(mean_motion * mean_motion) * (1.0 - eccentricity);
        match (ours.state(minutes), theirs) {
            (Ok(ours), Ok(theirs)) => {
                let miss = ours.position.distance(theirs.position.into());
                prop_assert!(miss < 1e-5, "{miss} km");
                prop_assert!(ours.velocity.distance(theirs.velocity.into()) < 1e-8);
            }
            (Ok(_), Err(error)) => prop_assert!(false, "{error}"),
            (Err(_), _) => prop_assert!(perigee < 6600.0),
        }
    }
}

#[test]
fn a_fallen_satellite_does_not_rise_again() {
    let epoch = Epoch::J2000;
    let [eccentricity, inclination, node, periapsis, mean_anomaly] = [1e-3, 0.9, 0.0, 0.0, 0.0];
    let (mean_motion, bstar) = (16.0, 1e-3);
    let set = ElementSet {
        epoch,
        mean_motion,
        eccentricity,
        inclination,
        node,
        periapsis,
        mean_anomaly,
        bstar,
    };
    let on = |day: i32| set.state_at(epoch + WorldTime::from_secs(f64::from(day) * 86_400.0));
    let fall = (0..100).find(|&day| on(day).is_err()).unwrap();
    assert!(fall > 1 && (fall..1000).all(|day| on(day) == Err(ElementSetError::Decayed)));
    assert_eq!(on(40_000), Err(ElementSetError::Expired));
}
