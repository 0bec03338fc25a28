//! Craft and planets under every force.

#[cfg(target_family = "wasm")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::*;

fn engine(aim: Aim) -> Thrust {
    Thrust::new(0.5, 300.0, aim)
}

#[test]
fn burns_and_impulses() {
    let (mut run, earth, moon) = Run::earth_and_moon();
    let ship = run.craft("Ship", orbit(earth, 7000.0, 0.01));
    let riser = run.craft("Riser", near(earth, [0.0, 0.0, 90_000.0], [0.0, 0.0, 0.3]));
    let (prograde, nose) = (Aim::Orbital(DVec3::X), Aim::Body(DVec3::Y));
    let dropped = Maneuver::burn(secs(2900.0), secs(900.0), engine(nose));
    run.edits([
        Edit::SetDryMass(ship, 600.0),
        Edit::SetSpin(ship, vector(0.001, 0.002, 0.0)),
        Edit::Watch(ship, Watch::Altitude(900.0)),
        Edit::Watch(ship, Watch::Approach(moon)),
        Edit::Plan(ship, Maneuver::impulse(secs(500.0), Aim::Orbital(vector(0.1, 0.02, 0.01)))),
        Edit::Plan(ship, Maneuver::burn(secs(800.0), secs(400.0), engine(prograde))),
        Edit::Plan(ship, dropped),
        Edit::Plan(
            riser,
            Maneuver::burn(secs(10.0), secs(4000.0), engine(Aim::Orbital(-DVec3::X * 2.0))),
        ),
    ]);
    run.pass(1000.0);
    run.reload();
    let trial = [Maneuver::impulse(secs(9000.0), Aim::Inertial(DVec3::Z * 0.2))];
    run.predict(ship, Predict::new(secs(DAY)).with_trial(trial).with_orbits(2.0));
    run.pass(2000.0);
    run.one_by_one(
        150.0,
        [
            Edit::SetOrientation(ship, DQuat::from_xyzw(0.5, 0.5, 0.5, 0.5)),
            Edit::Cancel(ship, dropped),
            Edit::Impulse(ship, Aim::Body(DVec3::X * 0.05)),
            Edit::SetThrust(ship, Some(engine(Aim::Inertial(DVec3::Z)))),
            Edit::SetMass(ship, Mass(900.0)),
        ],
    );
    run.predict(ship, Predict::new(secs(DAY)).with_coasting(true));
    run.edit(Edit::SetThrust(ship, None));
    // The fuel runs out during this burn.
    run.edit(Edit::SetPlan(ship, vec![Maneuver::burn(secs(2e4), secs(1e4), engine(prograde))]));
    run.pass(DAY);
    run.one_by_one(DAY, [Edit::Unwatch(ship, Watch::Altitude(900.0)), Edit::Despawn(moon)]);
    run.check(
        "burns",
        "Impulse BurnStart BurnEnd Periapsis Apoapsis Ascent Descent ClosestApproach",
    );
}

#[test]
fn bulges_relativity_and_a_games_force() {
    let (mut run, earth, moon) = Run::earth_and_moon();
    let low = run.craft("Low", orbit(earth, 7200.0, 0.05));
    run.craft("Lunar", orbit(moon, 2500.0, 0.1));
    run.edit(Edit::Watch(moon, Watch::Approach(earth)));
    run.one_by_one(
        0.6 * DAY,
        [
            Edit::SetOblateness(earth, Some(Oblateness::new(1.0826e-3, vector(0.0, 0.4, 0.9)))),
            Edit::SetRelativity(true),
            Edit::SetOblateness(moon, Some(Oblateness::new(2e-4, DVec3::Z))),
            Edit::SetForce(low, NamedForce::new(&Sail(1e-4))),
            Edit::SetForce(moon, NamedForce::new(&Sail(1e13))),
        ],
    );
    run.reload();
    run.predict(low, Predict::new(secs(0.3 * DAY)).with_frame(PathFrame::World));
    run.one_by_one(
        0.6 * DAY,
        [
            Edit::SetForce(low, NamedForce::new(&Sail(2e-4))),
            Edit::RemoveForce(moon, "sail".into()),
            Edit::SetRadius(earth, 6300.0),
            Edit::SetSoftening(50.0),
            Edit::SetMass(moon, Gm(6000.0)),
            Edit::SetRelativity(false),
            Edit::SetOblateness(earth, None),
        ],
    );
    run.edit(Edit::Despawn(low));
    run.pass(25.0 * DAY);
    run.check("forces", "Periapsis ClosestApproach");
}

#[test]
fn entry_landing_and_lift_off() {
    let (mut run, earth, _) = Run::earth_and_moon();
    let capsule = run.add(
        "Capsule",
        Motion::Craft,
        Mass(1000.0),
        0.002,
        near(earth, [6500.0, 0.0, 0.0], [-0.3, 7.4, 1.0]),
    );
    let skimmer = run.craft("Skimmer", orbit(earth, 6900.0, 0.055));
    run.edits([
        Edit::SetCollisions(CollisionRule::Bounce(0.2)),
        Edit::SetAtmosphere(earth, Some(Atmosphere::new(1.2e9, 8.5))),
        Edit::SetDragArea(capsule, 4e-6),
        Edit::SetDragArea(skimmer, 2e-6),
        Edit::Watch(capsule, Watch::Altitude(3.0)),
    ]);
    run.predict(capsule, Predict::new(secs(DAY)));
    run.pass(200.0);
    run.reload();
    run.one_by_one(100.0, [Edit::SetSpin(earth, DVec3::Z * 8e-5)]);
    run.pass(3000.0);
    assert_eq!(run.motion(capsule), Motion::Attached);
    let up = run.game.gravity().body(capsule).unwrap().relative_to(earth).unwrap().position;
    let thrust = Thrust::new(25.0, 900.0, Aim::Inertial(up.normalize()));
    run.edit(Edit::Plan(capsule, Maneuver::burn(secs(3400.0), secs(150.0), thrust)));
    run.pass(250.0);
    assert_eq!(run.motion(capsule), Motion::Craft);
    run.one_by_one(3000.0, [Edit::SetAtmosphere(earth, None)]);
    run.check("landing", "Descent Impact BurnStart Ascent");
}

#[test]
fn passages_through_a_sphere_of_influence() {
    let (mut run, earth, moon) = Run::earth_and_moon();
    let sun =
        run.add("Sun", Motion::Massive, Gm(1.327e11), 7e5, at([1.5e8, 0.0, 0.0], [0.0, 29.7, 0.0]));
    let flyby = near(moon, [-9e4, 9000.0, 500.0], [1.2, 0.0, 0.0]);
    let free = run.craft("Free", flyby);
    let railed = run.craft("Railed", flyby);
    let leaver = run.craft("Leaver", near(earth, [9000.0, 0.0, 0.0], [0.0, 11.0, 1.0]));
    run.edits([
        Edit::SetMotion(railed, Motion::Rails),
        Edit::PutOnRails(leaver, earth),
        Edit::Watch(free, Watch::Approach(railed)),
        Edit::Watch(railed, Watch::Altitude(20_000.0)),
    ]);
    run.predict(railed, Predict::new(secs(4.0 * DAY)));
    run.pass(0.7 * DAY);
    run.reload();
    run.one_by_one(
        0.2 * DAY,
        [
            Edit::Impulse(railed, Aim::Orbital(DVec3::X * 0.02)),
            Edit::Plan(
                railed,
                Maneuver::burn(secs(DAY), secs(60.0), engine(Aim::Orbital(DVec3::X))),
            ),
        ],
    );
    run.pass(6.0 * DAY);
    assert_eq!(run.game.gravity().body(leaver).unwrap().primary().unwrap().id(), sun);
    run.check("spheres", "SoiEnter SoiExit Periapsis Descent Ascent BurnEnd");
}

#[test]
fn forces_that_no_step_can_follow() {
    let (mut run, earth, moon) = Run::earth_and_moon();
    let ship = run.craft("Ship", orbit(earth, 9000.0, 0.1));
    run.pass(500.0);
    run.one_by_one(
        5000.0,
        [ship, moon].map(|body| Edit::SetForce(body, NamedForce::new(&Sail(f64::NAN)))),
    );
    run.check("runaway", "Runaway");
}

#[test]
fn refused_edits() {
    let (mut run, earth, moon) = Run::earth_and_moon();
    let ship = run.craft("Ship", orbit(earth, 9000.0, 0.1));
    let post = run.add("Post", Motion::Fixed, Mass(0.0), 0.0, at([1e6, 0.0, 0.0], [0.0; 3]));
    let tower = run.add(
        "Tower",
        Motion::Attached,
        Mass(1.0),
        0.0,
        near(earth, [6378.0, 0.0, 0.0], [0.0; 3]),
    );
    let gone = run.craft("Gone", orbit(earth, 9900.0, 0.1));
    run.one_by_one(500.0, [Edit::Despawn(gone)]);
    let spawn =
        |motion| Edit::Spawn(Box::new(BodySpec::new(motion, Mass(1.0), at([1e5; 3], [0.0; 3]))));
    let late = Maneuver::impulse(secs(1.0), Aim::Inertial(DVec3::X));
    let escaping = SwarmSpec::on_rails(earth).with(Particles::cloud(5, 1e5, 100.0));
    let edits = [
        spawn(Motion::Attached),
        spawn(Motion::Sgp4),
        Edit::Despawn(gone),
        Edit::Impulse(post, Aim::Inertial(DVec3::X)),
        Edit::Impulse(ship, Aim::Inertial(DVec3::NAN)),
        Edit::Place(ship, orbit(ship, 1.0, 0.0)),
        Edit::Place(ship, orbit(earth, 9000.0, -1.0)),
        Edit::SetPosition(ship, DVec3::INFINITY),
        Edit::SetVelocity(post, DVec3::X),
        Edit::SetOrientation(ship, DQuat::from_xyzw(0.0, 0.0, 0.0, 0.0)),
        Edit::SetSpin(tower, DVec3::X),
        Edit::SetMass(moon, Mass(-1.0)),
        Edit::SetRadius(moon, -1.0),
        Edit::SetMotion(ship, Motion::Attached),
        Edit::SetUnits(Units::Au),
        Edit::SetScale(WorldScale::new(0.0, 1.0)),
        Edit::SetIntegrator(Integrator::tree(secs(1.0), Some(9.0))),
        Edit::SetSoftening(-1.0),
        Edit::SetCollisions(CollisionRule::Bounce(2.0)),
        Edit::PutOnRails(moon, ship),
        Edit::PutOnRails(earth, earth),
        Edit::Glide(ship, DVec3::X, secs(1.0)),
        Edit::Attach(moon, ship),
        Edit::Attach(earth, tower),
        Edit::SetThrust(moon, Some(engine(Aim::Body(DVec3::X)))),
        Edit::SetDryMass(ship, 2000.0),
        Edit::Plan(ship, late),
        Edit::Cancel(ship, late),
        Edit::SetPlan(ship, vec![late]),
        Edit::Watch(ship, Watch::Approach(ship)),
        Edit::SetOblateness(earth, Some(Oblateness::new(f64::NAN, DVec3::Z))),
        Edit::SetAtmosphere(earth, Some(Atmosphere::new(1.0, -1.0))),
        Edit::SetDragArea(ship, -1.0),
        Edit::SetForce(ship, ron::from_str(r#"(name: "unknown", parameters: [])"#).unwrap()),
        Edit::SpawnSwarm(Box::new(escaping)),
        Edit::Promote(ship, 0, Motion::Craft),
        Edit::RemoveParticle(ship, 0),
        Edit::HandOver(ship, ship),
        Edit::PlaceInFrame(ship, gone, LocalState::default()),
        Edit::FollowSgp4(ship, earth, Box::new(element_set(LOW))),
    ];
    let count = edits.len();
    run.edits(edits);
    run.pass(5000.0);
    assert_eq!(run.tally["Refused"], count);
    run.check("refused", "Refused");
}
