use super::*;

const MOON_GM: f64 = 4902.8;

#[test]
fn a_flyby_has_its_periapsis_at_the_known_time() {
    let mut engine = Engine::new(Units::Km);
    engine.add_at(MOON_GM, [0.0; 3], [0.0; 3]);
    engine.add_at(0.0, [66_000.0, 0.0, 0.0], [-0.997_354_521_7, 0.072_690_838_7, 0.0]);
    engine.run_to(2e5);
    let [event] = &engine.reports.events[..] else { panic!("{:?}", engine.reports.events) };
    assert_eq!(event.kind, EventKind::Periapsis);
    near(event.time.as_secs(), 59_122.0, 0.05);
    near(event.state.position.length(), 2000.0, 0.005);
}

#[test]
fn apsides_come_every_half_period_and_never_on_a_circle() {
    for (eccentricity, count) in [(0.0, 0), (1e-6, 20), (0.7, 20)] {
        let (mut engine, earth) = earth();
        let ship = engine
            .add(0.0, Placement::Orbit(earth, Elements::from_periapsis(7000.0, eccentricity)));
        let period = engine.view().conic(ship, earth).unwrap().period().unwrap();
        engine.run_to(10.25 * period);
        assert_eq!(engine.reports.events.len(), count);
        for (event, half_turns) in engine.reports.events.iter().zip(1..) {
            assert_eq!(
                event.kind,
                if half_turns % 2 == 1 { EventKind::Apoapsis } else { EventKind::Periapsis }
            );
            // The error of the radial speed inside a step, over the radial acceleration `e·g`.
            near(
                event.time.as_secs(),
                f64::from(half_turns) * period / 2.0,
                1e-6 + 1e-8 / eccentricity,
            );
        }
    }
}

/// A craft on its way past a Moon that is on rails.
fn lunar_flyby(motion: Motion) -> (Engine, BodyId, BodyId) {
    let (mut engine, earth) = earth();
    engine.edit(Edit::SetMotion(earth, Motion::Fixed));
    let orbit = Placement::Orbit(earth, Elements::new(384_400.0, 0.0).with_mean_anomaly(2.1));
    let moon = engine.add_spec(BodySpec::new(Motion::Rails, BodyMass::Gm(MOON_GM), orbit));
    let ship = engine.add_as(
        motion,
        0.0,
        0.0,
        Placement::Orbit(earth, Elements::from_periapsis(6700.0, 0.966)),
    );
    (engine, moon, ship)
}

#[test]
fn a_sphere_of_influence_is_entered_and_left_at_its_radius() {
    for motion in [Motion::Craft, Motion::Rails] {
        let (mut engine, moon, _) = lunar_flyby(motion);
        engine.run_to(6e5);
        let at_moon: Vec<_> =
            engine.reports.events.iter().filter(|e| e.other.as_ref().unwrap().0 == moon).collect();
        let kinds: Vec<_> = at_moon.iter().map(|event| event.kind).collect();
        assert_eq!(
            kinds,
            [EventKind::SoiEnter, EventKind::Periapsis, EventKind::SoiExit],
            "{motion:?}"
        );
        for event in [at_moon[0], at_moon[2]] {
            near(
                event.state.position.length(),
                384_400.0 * libm::pow(MOON_GM / EARTH_GM, 0.4),
                1e-5,
            );
        }
    }
}

#[test]
fn a_craft_on_rails_follows_one_conic_in_each_sphere() {
    let (mut engine, moon, ship) = lunar_flyby(Motion::Rails);
    let outbound = engine.view().conic(ship, BodyId(0)).unwrap();
    engine.advance(secs(6e5), |progress| progress.events.is_empty());
    let entry = engine.now().as_secs();
    close(engine.of(ship).position, outbound.state_after(entry).position, 1e-5);
    assert_eq!(engine.view().primary(ship), Some(moon));
    let flyby = Conic::new(engine.relative(ship, moon).unwrap(), MOON_GM).unwrap();
    engine.run_to(entry + 5e4);
    close(engine.relative(ship, moon).unwrap().position, flyby.state_after(5e4).position, 1e-5);
    engine.run_to(6e5);
    assert_eq!(engine.view().primary(ship), Some(BodyId(0)));
}

#[test]
fn closest_approaches_of_two_circles_come_once_a_synodic_period() {
    for gm in [0.0, 1e-20] {
        let (mut engine, earth) = earth();
        let [low, high] = [7000.0, 8000.0]
            .map(|radius| engine.add(gm, Placement::Orbit(earth, Elements::new(radius, 0.0))));
        engine.run_to(10.0);
        let before = engine.clone();
        engine.edit(Edit::Watch(low, Watch::Approach(high)));
        engine.run_to(1e5);
        let rate = |radius: f64| (EARTH_GM / (radius * radius * radius)).sqrt();
        let synodic = TAU / (rate(7000.0) - rate(8000.0));
        assert_eq!(engine.all(EventKind::ClosestApproach).len(), 3);
        for (event, count) in engine.all(EventKind::ClosestApproach).into_iter().zip(1..) {
            near(event.time.as_secs(), f64::from(count) * synodic, 1e-6);
            near(event.state.position.length(), 1000.0, 1e-7);
        }
        let mut unwatched = before;
        unwatched.run_to(1e5);
        assert_eq!(unwatched.of(low), engine.of(low));
    }
}

#[test]
fn an_altitude_is_crossed_at_keplers_times_and_once_even_if_the_step_is_cut_there() {
    let (mut engine, earth) = earth();
    let ship = engine.add(0.0, Placement::Orbit(earth, Elements::new(10_000.0, 0.3)));
    engine.edit(Edit::Watch(ship, Watch::Altitude(10_000.0 - 6378.0)));
    let period = engine.view().conic(ship, earth).unwrap().period().unwrap();
    while engine.now() < secs(20.0 * period) {
        engine.advance(secs(20.0 * period), |progress| progress.events.is_empty());
        engine.edit(Edit::SetVelocity(ship, engine.of(ship).velocity));
        engine = engine.reloaded();
    }
    // The distance is the semi-major axis where the eccentric anomaly is a right angle.
    let rise = (TAU / 4.0 - 0.3) / TAU;
    for (kind, phase) in [(EventKind::Ascent, rise), (EventKind::Descent, 1.0 - rise)] {
        assert_eq!(engine.times(kind).len(), 20);
        for (time, turns) in engine.times(kind).into_iter().zip(0..) {
            // Each of 80 cuts keeps an error of up to 1e-10 in the speed, and so in the period.
            near(time, (f64::from(turns) + phase) * period, 1e-4);
        }
    }
}

#[test]
fn a_pass_that_grazes_a_sphere_has_its_periapsis() {
    let edge = 384_400.0 * libm::pow(MOON_GM / EARTH_GM, 0.4);
    for lead in (0..10).map(|count| 6000.0 + 500.0 * f64::from(count)) {
        let (mut engine, moon, _) = lunar_flyby(Motion::Craft);
        let start = state([-lead, 0.0, 0.999 * edge], [20.0, 0.0, 0.0]);
        let ship = engine.add(0.0, Placement::Relative(moon, start));
        engine.run_to(1000.0);
        let own = engine.reports.events.iter().filter(|event| event.body.0 == ship);
        let at_moon = own.filter(|event| event.other.as_ref().unwrap().0 == moon);
        assert_eq!(
            at_moon.map(|event| event.kind).collect::<Vec<_>>(),
            [EventKind::SoiEnter, EventKind::Periapsis, EventKind::SoiExit]
        );
    }
}
