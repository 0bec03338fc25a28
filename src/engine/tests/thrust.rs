use super::*;

const G0: f64 = 0.009_806_65;

fn burn(start: f64, seconds: f64, force: f64, isp: f64, aim: Aim) -> Maneuver {
    Maneuver::Burn {
        at: secs(start),
        duration: secs(seconds),
        thrust: Thrust::new(force, isp, aim),
    }
}

fn lone_ship() -> (Engine, BodyId) {
    let mut engine = Engine::new(Units::Km);
    let ship = engine.add_as(Motion::Craft, 1000.0, 0.0, at([0.0; 3], [0.0; 3]));
    (engine, ship)
}

fn ship_in_orbit(motion: Motion) -> (Engine, BodyId, BodyId) {
    let (mut engine, earth) = earth();
    let ship = engine.add_as(
        Motion::Craft,
        1000.0,
        0.0,
        Placement::Orbit(earth, Elements::new(7000.0, 0.0)),
    );
    engine.edit(Edit::SetMotion(ship, motion));
    (engine, earth, ship)
}

#[test]
fn an_ion_engine_follows_the_rocket_equation() {
    let (mut engine, ship) = lone_ship();
    engine.edit(Edit::Plan(
        ship,
        burn(10.0, 8.64e6, 0.092e-3, 3000.0, Aim::Inertial(DVec3::X * 5.0)),
    ));
    engine.run_to(1e7);
    near(1000.0 - engine.mass_of(ship), 27.0184, 5e-5);
    near(engine.of(ship).velocity.x, 0.805_816, 5e-7);
    near(engine.of(ship).velocity.x, 3000.0 * G0 * libm::log(1000.0 / engine.mass_of(ship)), 1e-13);
    assert_eq!(
        (engine.times(EventKind::BurnStart), engine.times(EventKind::BurnEnd)),
        (vec![10.0], vec![8_640_010.0])
    );
}

#[test]
fn a_burn_ends_when_the_fuel_does() {
    for (dry_mass, left) in [(None, 1.0), (Some(400.0), 400.0)] {
        let (mut engine, ship) = lone_ship();
        dry_mass.into_iter().for_each(|mass| engine.edit(Edit::SetDryMass(ship, mass)));
        engine.edit(Edit::Plan(ship, burn(0.0, 1e6, 10.0, 300.0, Aim::Inertial(DVec3::Y))));
        engine.run_to(2e6);
        assert_eq!(engine.mass_of(ship), left);
        // The end of the burn cuts a step, inside which the velocity is less exact.
        near(engine.of(ship).velocity.y, 300.0 * G0 * libm::log(1000.0 / left), 1e-10);
        let ends = engine.times(EventKind::BurnEnd);
        assert_eq!(ends.len(), 1);
        near(ends[0], (1000.0 - left) * 300.0 * G0 / 10.0, 1e-9);
    }
}

#[test]
fn a_planned_hohmann_transfer_ends_on_a_circle() {
    for motion in [Motion::Craft, Motion::Rails] {
        let (mut engine, earth, ship) = ship_in_orbit(motion);
        let (low, high) = (7000.0, 42_164.0);
        let speed = |radius: f64, axis: f64| (EARTH_GM * (2.0 / radius - 1.0 / axis)).sqrt();
        let axis = (low + high) / 2.0;
        for (time, dv) in [
            (100.0, speed(low, axis) - speed(low, low)),
            (
                100.0 + TAU / 2.0 * (axis * axis * axis / EARTH_GM).sqrt(),
                speed(high, high) - speed(high, axis),
            ),
        ] {
            engine.edit(Edit::Plan(
                ship,
                Maneuver::Impulse { at: secs(time), dv: Aim::Orbital(DVec3::X * dv) },
            ));
        }
        engine.run_to(1e5);
        let orbit = engine.view().conic(ship, earth).unwrap().elements();
        // The second impulse cuts a step of the ellipse, and `δa/a = 2·δv/v`.
        near(orbit.semi_major_axis(), high, 1e-5);
        assert!(orbit.eccentricity() < 1e-10);
        assert_eq!((engine.times(EventKind::Impulse).len(), engine.motion_of(ship)), (2, motion));
    }
}

#[test]
fn a_slow_prograde_spiral_gives_up_the_speed_that_it_burns() {
    for motion in [Motion::Craft, Motion::Rails] {
        let (mut engine, earth, ship) = ship_in_orbit(motion);
        engine.edit(Edit::Plan(ship, burn(0.0, 1e6, 1e-3, f64::INFINITY, Aim::Orbital(DVec3::X))));
        engine.run_to(1.1e6);
        // Edelbaum's result for a low thrust: the circular speed falls by the delta-v.
        let axis = engine.view().conic(ship, earth).unwrap().elements().semi_major_axis();
        near((EARTH_GM / axis).sqrt(), (EARTH_GM / 7000.0).sqrt() - 1.0, 1e-5);
        assert_eq!(engine.mass_of(ship), 1000.0);
    }
}

#[test]
fn thrust_in_the_crafts_own_axes_turns_with_it() {
    let (mut engine, ship) = lone_ship();
    engine.edit(Edit::SetSpin(ship, DVec3::Z * 0.1));
    engine.edit(Edit::SetThrust(ship, Some(Thrust::new(1.0, f64::INFINITY, Aim::Body(DVec3::X)))));
    engine.run_to(1000.0);
    let gained = DVec3::new(libm::sin(100.0), 1.0 - libm::cos(100.0), 0.0) * 0.01;
    close(engine.of(ship).velocity, gained, 1e-13);
    engine.edit(Edit::SetSpin(ship, DVec3::ZERO));
    engine.edit(Edit::SetOrientation(ship, crate::orbit::rotation(DVec3::Y * (-TAU / 4.0))));
    engine.run_to(1010.0);
    close(engine.of(ship).velocity, gained + DVec3::Z * 0.01, 1e-13);
}

#[test]
fn orbital_axes_stay_defined_from_rest_straight_up_and_through_a_stop() {
    for (speed, aim, direction) in
        [(0.0, DVec3::X, DVec3::X), (1.0, DVec3::Y, DVec3::Z), (0.05, -DVec3::X, -DVec3::X)]
    {
        let mut engine = Engine::new(Units::Km);
        let ship =
            engine.add_as(Motion::Craft, 1000.0, 0.0, at([7000.0, 0.0, 0.0], [speed, 0.0, 0.0]));
        engine.edit(Edit::Plan(ship, burn(0.0, 100.0, 1.0, f64::INFINITY, Aim::Orbital(aim))));
        engine.run_to(200.0);
        close(engine.of(ship).velocity, DVec3::X * speed + direction * 0.1, 1e-12);
        assert!(
            engine.steps() < 200 && engine.reports.troubles.is_empty(),
            "{} steps",
            engine.steps()
        );
    }
}

#[test]
fn a_plan_changes_no_bit_before_it_is_due_or_once_it_is_cancelled() {
    let [mut plain, mut planned] = [(); 2].map(|()| ship_in_orbit(Motion::Craft).0);
    let (ship, maneuver) = (BodyId(1), burn(5000.0, 60.0, 1.0, 300.0, Aim::Orbital(DVec3::X)));
    planned.run_to(100.0);
    planned.edit(Edit::Plan(ship, maneuver));
    planned.run_to(4999.0);
    planned.edit(Edit::Cancel(ship, maneuver));
    planned.run_to(1e4);
    plain.run_to(1e4);
    assert_eq!(hash(&planned.world.state), hash(&plain.world.state));
}

#[test]
fn a_live_throttle_and_a_planned_burn_give_the_same_bits() {
    let [mut live, mut planned] = [(); 2].map(|()| ship_in_orbit(Motion::Craft).0);
    let (ship, aim) = (BodyId(1), Aim::Orbital(DVec3::new(1.0, 0.5, 0.2)));
    planned.edit(Edit::Plan(ship, burn(500.0, 300.0, 2.0, 300.0, aim)));
    planned.run_to(1e4);
    for (time, thrust) in
        [(500.0, Some(Thrust::new(4.0, 300.0, aim).throttled(0.5))), (800.0, None)]
    {
        live.run_to(time);
        live.edit(Edit::SetThrust(ship, thrust));
    }
    live.run_to(1e4);
    assert_eq!(
        (hash(&live.world.state), &live.reports.events),
        (hash(&planned.world.state), &planned.reports.events)
    );
}

#[test]
fn a_running_burn_can_be_cancelled() {
    let (mut engine, ship) = lone_ship();
    engine.edit(Edit::Plan(ship, burn(0.0, 100.0, 1.0, f64::INFINITY, Aim::Inertial(DVec3::X))));
    engine.run_to(30.0);
    engine.edit(Edit::SetPlan(ship, Vec::new()));
    engine.run_to(200.0);
    near(engine.of(ship).velocity.x, 0.03, 1e-15);
}

#[test]
fn plans_that_cannot_be_flown_are_refused_with_the_reason() {
    let (mut engine, earth, ship) = ship_in_orbit(Motion::Craft);
    let feather = engine.add_at(0.0, [1e5; 3], [0.0; 3]);
    let x = Aim::Inertial(DVec3::X);
    engine.edit(Edit::Plan(ship, burn(200.0, 50.0, 1.0, 300.0, x)));
    engine.run_to(100.0);
    let before = hash(&engine.world.state);
    for (edit, words) in [
        (Edit::Plan(ship, Maneuver::Impulse { at: secs(99.0), dv: x }), "in the past"),
        (Edit::Plan(ship, burn(240.0, 50.0, 1.0, 300.0, x)), "overlap"),
        (Edit::Plan(ship, burn(400.0, 0.0, 1.0, 300.0, x)), "duration"),
        (Edit::Plan(ship, burn(400.0, 1.0, -1.0, 300.0, x)), "thrust is -1"),
        (Edit::Plan(ship, burn(400.0, 1.0, 1.0, f64::NAN, x)), "specific impulse"),
        (Edit::Plan(ship, burn(400.0, 1.0, 1.0, 300.0, Aim::Body(DVec3::ZERO))), "direction"),
        (Edit::Plan(earth, burn(400.0, 1.0, 1.0, 300.0, x)), "only a craft"),
        (Edit::Plan(feather, burn(400.0, 1.0, 1.0, 300.0, x)), "needs a mass"),
        (Edit::SetDryMass(ship, 2000.0), "dry mass"),
    ] {
        let error = engine.apply(&edit).unwrap_err().to_string();
        assert!(error.contains(words) && hash(&engine.world.state) == before, "{error}");
    }
}
