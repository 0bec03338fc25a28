//! Satellites that follow SGP4.

use super::*;
use crate::{orbit::ElementSet, units::Epoch};

const LOW: ElementSet = ElementSet {
    epoch: Epoch::J2000,
    mean_motion: 15.5,
    eccentricity: 0.001,
    inclination: 0.9,
    node: 2.0,
    periapsis: 4.7,
    mean_anomaly: 3.0,
    bstar: 2e-4,
};

fn follow(body: BodyId, earth: BodyId, set: ElementSet) -> Edit {
    Edit::FollowSgp4(body, earth, Box::new(set))
}

/// An engine with Earth, the Moon and a satellite of 500 kg, and the ids of Earth and the satellite.
fn launched(set: ElementSet) -> (Engine, BodyId, BodyId) {
    let mut engine = Engine::new(Units::Km);
    engine.edit(Edit::SetEpoch(Some(Epoch::J2000)));
    let earth = engine.add_as(Motion::Massive, 5.972e24, 6378.0, at([1e6; 3], [30.0, 0.0, 0.0]));
    engine.add(4902.8, Placement::Orbit(earth, Elements::new(384_400.0, 0.05)));
    let satellite = engine.add_as(Motion::Craft, 500.0, 0.0, at([0.0; 3], [0.0; 3]));
    engine.edit(follow(satellite, earth, set));
    (engine, earth, satellite)
}

#[test]
fn the_steps_keep_to_the_model_and_to_their_bits_through_saves() {
    let orbits = [(15.5, 0.001, 0.9), (2.006, 0.72, 1.1), (1.0027, 2e-4, 1e-3), (0.3, 0.9, 0.4)];
    for (mean_motion, eccentricity, inclination) in orbits {
        let set = ElementSet { mean_motion, eccentricity, inclination, ..LOW };
        let (mut engine, earth, satellite) = launched(set);
        let mut straight = engine.clone();
        for count in 1..=300 {
            engine.run_to(f64::from(count) * 977.5);
            engine = engine.reloaded();
            let model = |seconds| set.state_at(set.epoch + engine.now() + secs(seconds)).unwrap();
            let found = engine.relative(satellite, earth).unwrap();
            let miss = found.position.distance(model(0.0).position);
            assert!(miss < 1e-5, "{mean_motion}: {miss} km");
            let rate = (model(0.05).position - model(-0.05).position) * 10.0;
            let miss = found.velocity.distance(rate);
            assert!(miss < 1e-6, "{mean_motion}: {miss} km/s");
        }
        straight.advance(engine.now(), |_| true);
        assert_eq!(hash(&straight.world.state), hash(&engine.world.state));
        assert_eq!(straight.reports.events, engine.reports.events);
    }
}

#[test]
fn each_orbit_has_one_periapsis() {
    let (mut engine, ..) = launched(ElementSet { mean_motion: 12.0, eccentricity: 0.1, ..LOW });
    engine.run_to(86_400.0);
    let times = engine.times(EventKind::Periapsis);
    assert_eq!(times.len(), 12);
    assert!(times.windows(2).all(|pair| (pair[1] - pair[0] - 7200.0).abs() < 10.0), "{times:?}");
}

#[test]
fn an_edit_that_needs_another_path_starts_it_from_where_the_satellite_is() {
    let (mut flying, earth, it) = launched(LOW);
    flying.run_to(1234.5);
    let thrust = Thrust::new(1e-3, 300.0, Aim::Orbital(DVec3::X));
    for (edit, motion) in [
        (Edit::SetMass(it, BodyMass::Mass(9.0)), Motion::Sgp4),
        (Edit::SetDragArea(it, 1.0), Motion::Sgp4),
        (Edit::Impulse(earth, Aim::Inertial(DVec3::X)), Motion::Sgp4),
        (Edit::Detach(it), Motion::Craft),
        (Edit::Impulse(it, Aim::Orbital(DVec3::X * 0.01)), Motion::Craft),
        (Edit::SetThrust(it, Some(thrust)), Motion::Craft),
        (Edit::SetVelocity(it, DVec3::X * 38.0), Motion::Craft),
        (Edit::SetMotion(it, Motion::Rails), Motion::Rails),
        (Edit::SetMotion(it, Motion::Massive), Motion::Massive),
        (Edit::Attach(it, earth), Motion::Attached),
        (Edit::Despawn(earth), Motion::Craft),
        (Edit::SetMotion(earth, Motion::Craft), Motion::Craft),
        (Edit::Attach(earth, BodyId(1)), Motion::Craft),
    ] {
        let mut engine = flying.clone();
        engine.edit(edit.clone());
        assert_eq!(engine.motion_of(it), motion, "{edit:?}");
        assert!(engine.of(it).position.distance(flying.of(it).position) < 1e-9, "{edit:?}");
        let mut stored = engine.reloaded();
        engine.run_to(1500.0);
        stored.run_to(1500.0);
        assert_eq!(hash(&engine.reloaded().world.state), hash(&stored.world.state), "{edit:?}");
    }
}

#[test]
fn what_sgp4_cannot_do_is_refused_and_changes_nothing() {
    let (mut engine, earth, it) = launched(LOW);
    let before = engine.world.state.clone();
    for (edit, cause) in [
        (follow(earth, BodyId(1), LOW), "only a craft"),
        (follow(it, it, LOW), "needs an Earth"),
        (follow(it, earth, ElementSet { eccentricity: f64::NAN, ..LOW }), "eccentricity is NaN"),
        (follow(it, earth, ElementSet { mean_motion: 19.0, ..LOW }), "decayed"),
        (Edit::SetEpoch(None), "while a body follows SGP4"),
        (Edit::SetMotion(BodyId(1), Motion::Sgp4), "no element set"),
    ] {
        let error = engine.apply(&edit).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(hash(&engine.world.state), hash(&before));
    }
    engine.edit(Edit::Detach(it));
    engine.edit(Edit::SetEpoch(None));
    assert!(engine.apply(&follow(it, earth, LOW)).unwrap_err().to_string().contains("an epoch"));
    assert!(Engine::from_state(State { epoch: None, ..before }, &engine.library).is_err());
}

#[test]
fn a_satellite_that_decays_is_reported_once_and_falls_as_a_craft() {
    let set = ElementSet { mean_motion: 16.2, eccentricity: 0.004, bstar: 5e-3, ..LOW };
    let (mut engine, _, satellite) = launched(set);
    let has_orbit = |time| set.state_at(set.epoch + time).is_ok();
    engine.run_to(3e5);
    let [Trouble::Decayed { time, body, .. }] = engine.reports.troubles[..] else {
        panic!("{:?}", engine.reports.troubles)
    };
    assert!(has_orbit(time) && !has_orbit(time + secs(1.0)), "{time}");
    assert_eq!((body, engine.motion_of(satellite)), (satellite, Motion::Craft));
    assert!(engine.of(satellite).is_finite());
}
