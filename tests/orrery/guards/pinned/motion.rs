//! Bodies that something other than gravity moves, and changes from one motion to another.

use bevy::prelude::Name;

#[cfg(target_family = "wasm")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::*;

#[test]
fn planets_on_rails() {
    let mut run = Run::new(Units::Km);
    let sun = run.add("Sun", Motion::Fixed, Gm(1.327e11), 7e5, at([0.0; 3], [0.0; 3]));
    let planet = run.add("Planet", Motion::Rails, Gm(EARTH_GM), 6378.0, orbit(sun, 1.5e8, 0.1));
    let moon = run.add("Moon", Motion::Rails, Gm(4902.8), 1737.0, orbit(planet, 2e5, 0.2));
    run.add("Rock", Motion::Massive, Gm(50.0), 100.0, orbit(planet, 5e5, 0.0));
    let ship = run.craft("Ship", orbit(moon, 6000.0, 0.3));
    let relay = run.add("Relay", Motion::Rails, Mass(0.0), 0.0, orbit(planet, 4e4, 0.5));
    run.pass(3.0 * DAY);
    run.reload();
    run.predict(ship, Predict::new(secs(DAY)));
    run.one_by_one(
        DAY,
        [
            Edit::SetMass(planet, Gm(4.2e5)),
            Edit::Place(relay, orbit(moon, 4000.0, 0.1)),
            Edit::SetVelocity(planet, vector(-28.0, -3.0, 4.0)),
            Edit::Place(moon, orbit(planet, 2.5e5, 0.1)),
            Edit::SetPosition(sun, vector(1e4, 0.0, 0.0)),
            Edit::SetMotion(moon, Motion::Massive),
            Edit::PutOnRails(moon, planet),
            Edit::SetScale(WorldScale::new(1e5, 1e24)),
            Edit::SetMotion(moon, Motion::Craft),
            Edit::Despawn(sun),
        ],
    );
    run.check("rails", "Periapsis Apoapsis");
}

#[test]
fn every_change_of_motion() {
    use Motion::{Craft, Fixed, Kinematic, Massive, Rails};
    let (mut run, earth, _) = Run::earth_and_moon();
    let body = run.add("Body", Craft, Gm(10.0), 5.0, orbit(earth, 6e4, 0.2));
    run.craft("Witness", near(body, [300.0, 0.0, 0.0], [0.0, 0.1, 0.0]));
    // Each ordered pair of the five motions comes once.
    let tour = [
        Massive, Rails, Fixed, Kinematic, Craft, Rails, Kinematic, Massive, Fixed, Craft, Fixed,
        Massive, Kinematic, Rails, Craft, Kinematic, Fixed, Rails, Massive, Craft,
    ];
    run.one_by_one(700.0, tour.map(|motion| Edit::SetMotion(body, motion)));
    run.check("changes_of_motion", "");
}

#[test]
fn kinematic_bodies_and_written_components() {
    let (mut run, earth, moon) = Run::earth_and_moon();
    let lure =
        run.add("Lure", Motion::Kinematic, Gm(900.0), 10.0, at([5e4, 0.0, 0.0], [0.0, 1.0, 0.0]));
    let drone =
        run.add("Drone", Motion::Kinematic, Mass(0.0), 0.0, at([0.0, 3e4, 0.0], [0.5, 0.0, 0.0]));
    let [earth, moon, drone_entity] =
        [earth, moon, drone].map(|id| run.game.gravity().body(id).unwrap().entity());
    let ship =
        run.game.spawn((Name::new("Ship"), Body::craft(), Orbit::circular(3e4).around(earth)));
    run.one_by_one(
        1000.0,
        [
            Edit::Glide(lure, vector(4e4, 1e4, 0.0), secs(2500.0)),
            Edit::Glide(drone, vector(0.0, 2e4, 1e4), secs(1200.0)),
        ],
    );
    run.reload();
    run.pass(2000.0);
    let world = run.game.world_mut();
    world.get_mut::<WorldPosition>(drone_entity).unwrap().x += 100.0;
    world.get_mut::<WorldVelocity>(ship).unwrap().z += 0.3;
    world.get_mut::<Radius>(moon).unwrap().0 = 2000.0;
    world.entity_mut(moon).insert((Body::massive_gm(5000.0), Spin(DVec3::Y * 1e-4)));
    run.pass(DAY);
    run.game.world_mut().despawn(moon);
    run.one_by_one(DAY, [Edit::Impulse(lure, Aim::Inertial(DVec3::Z))]);
    run.check("kinematic", "Periapsis");
}

#[test]
fn docking_and_riding() {
    let (mut run, earth, moon) = Run::earth_and_moon();
    let station = run.craft("Station", orbit(earth, 8000.0, 0.02));
    let tug = run.craft("Tug", near(station, [0.1, 0.0, 0.0], [0.0, 1e-4, 0.0]));
    let pod =
        run.add("Pod", Motion::Attached, Mass(200.0), 0.0, near(tug, [0.0, 0.01, 0.0], [0.0; 3]));
    let base = run.add(
        "Base",
        Motion::Attached,
        Mass(500.0),
        0.0,
        near(moon, [1737.0, 0.0, 0.0], [0.0; 3]),
    );
    let rock = run.add(
        "Rock",
        Motion::Massive,
        Gm(5.0),
        0.0,
        near(moon, [0.0, 9000.0, 0.0], [0.7, 0.0, 0.0]),
    );
    let thrust = Some(Thrust::new(0.05, 300.0, Aim::Body(DVec3::X)));
    run.one_by_one(
        400.0,
        [
            Edit::SetSpin(station, vector(0.0, 0.002, 0.01)),
            Edit::Attach(tug, station),
            Edit::SetThrust(station, thrust),
            Edit::SetMass(pod, Mass(300.0)),
            Edit::Attach(rock, base),
            Edit::SetSpin(moon, DVec3::Z * 1e-4),
        ],
    );
    run.reload();
    run.predict(pod, Predict::new(secs(3000.0)));
    run.one_by_one(
        400.0,
        [
            Edit::SetOrientation(station, DQuat::from_xyzw(0.0, 0.6, 0.0, 0.8)),
            Edit::SetThrust(tug, thrust),
            Edit::Despawn(station),
            Edit::Impulse(base, Aim::Inertial(DVec3::X * 2.0)),
            Edit::Detach(rock),
        ],
    );
    run.check("docking", "BurnStart Impulse");
}

#[test]
fn satellites_that_follow_sgp4() {
    let (mut run, earth, _) = Run::earth_and_moon();
    let falling = LOW.replace("25000-3", "50000-0").replace("15.50000000", "16.20000000");
    let sets = [("Low", LOW), ("High", HIGH), ("Falling", &falling), ("Pushed", LOW)];
    run.edit(Edit::SetEpoch(Some(element_set(LOW).epoch())));
    let [low, high, _, pushed] = sets.map(|(name, set)| {
        let satellite = run.craft(name, orbit(earth, 9000.0, 0.0));
        run.edit(Edit::FollowSgp4(satellite, earth, Box::new(element_set(set))));
        satellite
    });
    run.edit(Edit::Plan(pushed, Maneuver::impulse(secs(3e4), Aim::Orbital(DVec3::X * 0.01))));
    run.edit(Edit::Watch(low, Watch::Approach(high)));
    run.pass(0.2 * DAY);
    run.reload();
    run.predict(high, Predict::new(secs(DAY)));
    run.pass(DAY);
    run.one_by_one(0.2 * DAY, [Edit::SetEpoch(None), Edit::Detach(low), Edit::Despawn(earth)]);
    run.check("sgp4", "Decayed Impulse ClosestApproach Refused");
}

#[test]
fn craft_in_a_local_frame() {
    let (mut run, earth, _) = Run::earth_and_moon();
    let station = run.craft("Station", orbit(earth, 7000.0, 0.001));
    let [ship, tool] = [("Ship", 0.05), ("Tool", -0.02)]
        .map(|(name, x)| run.craft(name, near(station, [x, 0.01, 0.0], [0.0, 1e-5, 0.0])));
    let pose = LocalState {
        position: vector(0.01, 0.02, 0.0),
        spin: DVec3::Y * 0.1,
        ..LocalState::default()
    };
    run.one_by_one(
        0.5,
        [
            Edit::SetSpin(station, DVec3::Z * 0.01),
            Edit::HandOver(ship, station),
            Edit::HandOver(tool, station),
            Edit::PlaceInFrame(ship, station, pose),
        ],
    );
    run.reload();
    run.one_by_one(
        20.0,
        [
            Edit::Impulse(station, Aim::Orbital(DVec3::X * 1e-4)),
            Edit::Detach(ship),
            Edit::PlaceInFrame(ship, earth, LocalState { position: DVec3::X * 9000.0, ..pose }),
            Edit::Despawn(station),
        ],
    );
    run.check("local_frame", "Impulse");
}
