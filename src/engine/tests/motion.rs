use super::*;
use crate::orbit::rotation;

#[test]
fn bodies_on_rails_keep_their_conics_and_attract() {
    let mut engine = Engine::new(Units::Km);
    let sun = engine.add_at(SUN_GM, [0.0; 3], [0.0; 3]);
    let mut rails = |gm, parent, orbit| {
        engine.add_spec(BodySpec::new(
            Motion::Rails,
            BodyMass::Gm(gm),
            Placement::Orbit(parent, orbit),
        ))
    };
    let earth = rails(EARTH_GM, sun, Elements::new(AU, 0.0167));
    let moon = rails(4902.8, earth, Elements::new(384_400.0, 0.05).with_inclination(0.1));
    let ship = engine.add(0.0, Placement::Orbit(moon, Elements::new(2000.0, 0.0)));
    let conics = [(earth, sun), (moon, earth)]
        .map(|(id, parent)| (id, parent, engine.view().conic(id, parent).unwrap()));
    for seconds in [12_345.6, 3e6, 3.3e8] {
        engine.run_to(seconds);
        for (id, parent, conic) in conics {
            close(
                engine.relative(id, parent).unwrap().position,
                conic.state_after(seconds).position,
                1e-4,
            );
        }
        if engine.world.index(ship).is_some() {
            near(engine.relative(ship, moon).unwrap().position.length(), 2000.0, 1.0);
            engine.edit(Edit::Despawn(ship));
        }
    }
    assert!(engine.of(sun).velocity.length() > 1e-6);
}

#[test]
fn rails_cannot_form_a_loop_and_end_with_their_parent() {
    let (mut engine, earth) = earth();
    let moon = engine.add_as(
        Motion::Rails,
        7e22,
        0.0,
        Placement::Orbit(earth, Elements::new(384_400.0, 0.0)),
    );
    assert!(
        engine
            .apply(&Edit::PutOnRails(earth, moon))
            .unwrap_err()
            .to_string()
            .contains("around itself")
    );
    engine.run_to(1e4);
    let before = engine.of(moon);
    engine.edit(Edit::Despawn(earth));
    engine.run_to(2e4);
    assert_eq!(engine.motion_of(moon), Motion::Massive);
    close(engine.of(moon).position, before.position + before.velocity * 1e4, 1e-8);
}

#[test]
fn a_fixed_body_attracts_and_stays_put() {
    let mut engine = Engine::new(Units::Dimensionless);
    let star = engine.add_as(Motion::Fixed, 1.0, 0.0, at([0.0; 3], [5.0, 0.0, 0.0]));
    let planet = engine.add_at(1.0, [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]);
    engine.run_to(10.5 * TAU);
    assert_eq!(engine.of(star), StateVector::default());
    close(engine.of(planet).position, [-1.0, 0.0, 0.0], 1e-11);
    assert!(engine.apply(&Edit::Impulse(star, Aim::Inertial(DVec3::X))).is_err());
}

#[test]
fn a_kinematic_body_glides_to_its_goal_and_hits_what_is_in_the_way() {
    let mut engine = Engine::new(Units::Dimensionless);
    let hand = engine.add_as(Motion::Kinematic, 1e-9, 1.0, at([0.0; 3], [0.0; 3]));
    engine.add_as(Motion::Fixed, 1e-9, 1.0, at([52.0, 0.0, 0.0], [0.0; 3]));
    engine.edit(Edit::Glide(hand, DVec3::X * 100.0, secs(10.0)));
    engine.run_to(2.5);
    assert_eq!(engine.of(hand), state([25.0, 0.0, 0.0], [10.0, 0.0, 0.0]));
    engine.run_to(20.0);
    assert_eq!(engine.of(hand), state([100.0, 0.0, 0.0], [0.0; 3]));
    assert_eq!(engine.times(EventKind::Impact), [5.0]);
}

#[test]
fn switching_kind_in_flight_keeps_the_state() {
    let (mut engine, earth) = earth();
    let ship = engine.add_as(
        Motion::Craft,
        1000.0,
        0.0,
        Placement::Orbit(earth, Elements::new(9000.0, 0.2)),
    );
    let conic = engine.view().conic(ship, earth).unwrap();
    for (motion, turn) in
        [Motion::Rails, Motion::Craft, Motion::Massive, Motion::Rails, Motion::Craft]
            .into_iter()
            .zip(1..)
    {
        engine.edit(Edit::SetMotion(ship, motion));
        let seconds = 3000.0 * f64::from(turn);
        engine.run_to(seconds);
        close(engine.of(ship).position, conic.state_after(seconds).position, 1e-6);
    }
}

#[test]
fn a_lander_turns_with_its_planet_and_lifts_off_with_the_grounds_speed() {
    const DAY: f64 = 86_164.0;
    let (mut engine, earth) = earth();
    engine.edit(Edit::SetCollisions(CollisionRule::Merge));
    engine.edit(Edit::SetSpin(earth, DVec3::Z * (TAU / DAY)));
    let pad = Placement::Relative(earth, state([6378.0, 0.0, 0.0], [0.0; 3]));
    let lander = engine.add_as(Motion::Attached, 1000.0, 0.0, pad);
    engine.run_to(100.25 * DAY);
    close(engine.of(lander).position, [0.0, 6378.0, 0.0], 1e-8);
    close(engine.of(lander).velocity, [-6378.0 * TAU / DAY, 0.0, 0.0], 1e-11);
    close(engine.world.bodies[1].attitude.at(engine.now()) * DVec3::X, DVec3::Y, 1e-11);

    engine.edit(Edit::SetThrust(lander, Some(Thrust::new(20.0, 300.0, Aim::Body(DVec3::X)))));
    engine.run_to(100.25 * DAY + 10.0);
    assert_eq!(engine.motion_of(lander), Motion::Craft);
    near(engine.of(lander).position.length(), 6378.53, 0.01);
    assert_eq!(engine.of(earth), StateVector::default());
}

#[test]
fn docked_craft_share_their_momentum_their_thrust_and_their_turns() {
    let mut engine = Engine::new(Units::Si);
    let tug = engine.add_as(Motion::Craft, 300.0, 0.0, at([0.0; 3], [0.0; 3]));
    let cargo = engine.add_as(Motion::Craft, 100.0, 0.0, at([0.0, 5.0, 0.0], [4.0, 0.0, 0.0]));
    engine.edit(Edit::Attach(cargo, tug));
    assert!(engine.apply(&Edit::Attach(tug, cargo)).is_err());
    engine.edit(Edit::SetThrust(
        tug,
        Some(Thrust::new(400.0, f64::INFINITY, Aim::Inertial(DVec3::X))),
    ));
    engine.run_to(10.0);
    close(engine.of(cargo).position, [60.0, 5.0, 0.0], 1e-12);
    engine.edit(Edit::SetOrientation(tug, rotation(DVec3::X * (TAU / 4.0))));
    engine.edit(Edit::Detach(cargo));
    engine.run_to(13.0);
    close(engine.of(cargo).position, [93.0, 0.0, 5.0], 1e-12);
    near(engine.of(tug).velocity.x, 15.0, 1e-12);
}

/// Events and cuts read a step's polynomial, of degree 7 in the acceleration, and not its end, of
/// order 16. These bounds set the tolerances of the tests that have either.
#[test]
fn a_reading_inside_a_step_is_good_to_eleven_digits_in_position_and_nine_in_velocity() {
    for eccentricity in [0.0, 0.3, 0.715] {
        let (mut engine, earth) = earth();
        let orbit = Elements::from_periapsis(7000.0, eccentricity);
        let ship = engine.add(0.0, Placement::Orbit(earth, orbit));
        let conic = engine.view().conic(ship, earth).unwrap();
        for count in 1..2000 {
            let seconds = conic.period().unwrap() * f64::from(count) / 2000.0;
            engine.run_to(seconds);
            let StateVector { position, velocity } = conic.state_after(seconds);
            close(engine.of(ship).position, position, 1e-11 * position.length());
            close(engine.of(ship).velocity, velocity, 1e-9 * velocity.length());
        }
    }
}
