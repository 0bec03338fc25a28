//! Each goal, checked by flying its plan in the game itself.

use bevy_orrery::orbit::Apsis;

use super::*;
use crate::scenario::start;

fn plan(game: &Game, goal: Goal) -> Result<FlightPlan, FlightError> {
    game.world().resource::<OrbitalGravity>().plan_flight(body(game, "Ship"), goal)
}

/// Plans for a goal, and adopts the plan.
#[track_caller]
fn adopt(game: &mut Game, goal: Goal) -> FlightPlan {
    let plan = plan(game, goal).unwrap();
    order(game, |gravity, ship| gravity.adopt(ship, &plan));
    plan
}

/// Flies a little past a plan's arrival, and returns the state at the last periapsis around a body.
#[track_caller]
fn arrive(game: &mut Game, plan: &FlightPlan, at: &str) -> StateVector {
    let events = fly(game, plan.arrival().as_secs() + 60.0, 1e7);
    assert_eq!(of_ship(&events, EventKind::Impact).count(), 0);
    of_ship(&events, EventKind::Periapsis)
        .filter(|it| it.other_name() == Some(at))
        .last()
        .unwrap()
        .state()
}

/// The real solar system, in km, with a vessel 400 km over the Earth.
fn low_earth_orbit() -> Game {
    let mut game = start(&Scenario::built_in("solar_system").unwrap());
    let earth = body(&game, "Earth");
    let orbit = Elements::new(earth.radius() + 400.0, 0.0).with_inclination(0.5);
    let (orbit, stages) =
        (Orbit::from_elements(orbit).around(earth.entity()), [Stage::new(3e4, 3e3, 250.0, 450.0)]);
    game.spawn((Name::new("Ship"), Body::craft().with_mass(4e3), Vessel::staged(stages), orbit));
    game.idle();
    game
}

#[test]
fn a_transfer_to_the_real_moon_is_cheap_and_arrives_where_it_was_asked_to() {
    let mut game = low_earth_orbit();
    let (moon, radius) = (body(&game, "Moon").id(), body(&game, "Moon").radius());
    let plan = adopt(&mut game, Goal::transfer(moon, 100.0));
    assert!((3.0..3.25).contains(&plan.delta_v()), "{plan:?}");
    assert_near(arrive(&mut game, &plan, "Moon").position.length() - radius, 100.0, 1.0);
}

#[test]
fn a_transfer_to_mars_arrives_within_10_km_after_one_correction() {
    let mut game = low_earth_orbit();
    let (mars, radius) = (body(&game, "Mars").id(), body(&game, "Mars").radius());
    let first = adopt(&mut game, Goal::transfer(mars, 500.0));
    assert!((3.4..4.6).contains(&first.delta_v()), "{first:?}");
    fly(&mut game, first.maneuvers()[0].end().as_secs() + 20.0 * 86_400.0, 1e8);
    order(&mut game, |gravity, ship| gravity.impulse(ship, DVec3::splat(1e-3)));
    let second = adopt(&mut game, Goal::correction(mars, 500.0));
    assert!(second.delta_v() < 0.02, "{second:?}");
    assert_near(arrive(&mut game, &second, "Mars").position.length() - radius, 500.0, 10.0);
}

#[test]
fn a_moon_is_reached_from_any_inclination_at_the_asked_one_and_the_craft_is_captured() {
    for (from, to) in [(0, 1.2), (55, 2.0), (90, PI / 2.0), (170, 1.0)] {
        let mut game = tug(&format!(r#"parent: "Home", orbit: (a: "700 km", i: {from})"#));
        let moon = body(&game, "Moon").id();
        let transfer = adopt(&mut game, Goal::transfer(moon, 4e4).with_inclination(to));
        assert_near(transfer.delta_v(), hohmann(GM, 7e5, 1.2e7)[0], 70.0);
        let capture = adopt(&mut game, Goal::capture(moon));
        fly(&mut game, capture.arrival().as_secs() + 1.0, 1e6);
        apsides(&game).into_iter().for_each(|altitude| assert_near(altitude, 4e4, 1500.0));
        assert_near(body(&game, "Ship").conic().unwrap().elements().inclination(), to, 2e-3);
    }
}

#[test]
fn a_craft_comes_back_from_a_moon_into_the_air_of_its_planet() {
    let mut game = tug(r#"parent: "Moon", orbit: (a: "230 km", i: 20)"#);
    let goal = Goal::transfer(body(&game, "Home").id(), 3e4);
    let plan = adopt(&mut game, goal);
    assert!(plan.delta_v() < 340.0, "{plan:?}");
    assert_near(arrive(&mut game, &plan, "Home").position.length() - RADIUS, 3e4, 100.0);
}

#[test]
fn one_apsis_is_moved_by_an_impulse_a_plain_engine_or_a_vessel() {
    let engine = Thrust::new(5e4, 340.0, Aim::Orbital(DVec3::X));
    for (fields, engine) in
        [("motion: Craft", None), ("motion: Craft, mass: 5000", Some(engine)), (TUG, None)]
    {
        let craft = format!(
            r#"(name: "Ship", feels: Primary, parent: "Home", orbit: (a: "700 km"), {fields})"#
        );
        let mut game = start_text(&system(&craft));
        let goal = Goal::apsis(Apsis::Apoapsis, 9e5);
        let plan = adopt(&mut game, engine.map_or(goal, |engine| goal.with_engine(engine)));
        assert_near(plan.delta_v(), hohmann(GM, 7e5, 1.5e6)[0], 1.0);
        fly(&mut game, plan.arrival().as_secs() + 1.0, 1e5);
        assert_near(apsides(&game)[1], 9e5, 1.0);
        // A burn of 40 s lifts the periapsis a little.
        assert_near(apsides(&game)[0], 1e5, 200.0);
    }
}

#[test]
fn a_craft_intercepts_another_and_matches_its_velocity() {
    let mut game = tug(r#"parent: "Home", orbit: (a: "700 km")),
        (name: "Station", feels: Primary, parent: "Home", orbit: (a: "900 km", i: 2, mean_anomaly: 130)"#);
    let station = body(&game, "Station").id();
    let first = adopt(&mut game, Goal::intercept(station, 100.0));
    fly(&mut game, first.arrival().as_secs() - 300.0, 1e5);
    let second = adopt(&mut game, Goal::match_velocity(station));
    fly(&mut game, second.arrival().as_secs() + 0.01, 1e5);
    let gap = relative(&mut game, "Ship", "Station");
    assert!(gap.position.length() < 300.0 && gap.velocity.length() < 0.01, "{gap:?}");
    assert!(first.delta_v() + second.delta_v() < 1.2 * hohmann(GM, 7e5, 9e5).iter().sum::<f64>());
}

#[test]
fn a_planner_says_why_there_is_no_plan() {
    let game = tug(r#"parent: "Home", orbit: (a: "700 km")"#);
    let [home, moon, ship] = ["Home", "Moon", "Ship"].map(|name| body(&game, name).id());
    let error = |goal| plan(&game, goal).unwrap_err();
    assert!(matches!(error(Goal::transfer(moon, -5e3)), FlightError::TooLow(_)));
    assert!(matches!(error(Goal::transfer(moon, 1e7)), FlightError::TooHigh(_)));
    assert_eq!(error(Goal::transfer(moon, f64::NAN)), FlightError::BadGoal);
    assert_eq!(error(Goal::transfer(moon, 3e4).with_inclination(f64::NAN)), FlightError::BadGoal);
    assert_eq!(error(Goal::transfer(Entity::PLACEHOLDER, 3e4)), FlightError::NoBody);
    assert_eq!(error(Goal::transfer(ship, 3e4)), FlightError::OutOfReach);
    assert_eq!(error(Goal::transfer(home, 3e5)), FlightError::OutOfReach);
    assert_eq!(error(Goal::capture(moon)), FlightError::NoWay);

    let landed = tug(r#"parent: "Home", site: (latitude: 0, longitude: 0)"#);
    assert_eq!(plan(&landed, Goal::transfer(moon, 3e4)), Err(FlightError::NotInOrbit));
}
