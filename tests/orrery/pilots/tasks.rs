//! Each task alone, its failures, and a game's own.

use serde::{Deserialize, Serialize};

use super::*;

const NIMBLE: &str = "inertia: (1000, 6000, 6000), torque: 2000";

#[test]
fn an_ascent_reaches_the_asked_altitude_and_inclination() {
    for (latitude, inclination) in [(0, 90), (20, 45), (-30, 140), (40, 10), (90, 90)] {
        let mut game = tug(&format!(
            r#"parent: "Moon", site: (latitude: {latitude}, longitude: 10), {NIMBLE},
            autopilot: [Ascend(altitude: "25 km", inclination: {inclination})]"#
        ));
        finish(&mut game, 1e5);
        apsides(&game).into_iter().for_each(|altitude| assert_near(altitude, 25e3, 250.0));
        let orbit = body(&game, "Ship").conic().unwrap().elements();
        assert_near(orbit.inclination().to_degrees(), f64::from(inclination), 0.2);
    }
}

#[test]
fn a_planned_impulse_is_flown_with_the_engines() {
    let [dv, _] = hohmann(GM, 7e5, 1.5e6);
    let mut game = tug(&format!(
        r#"parent: "Home", orbit: (a: "700 km"), {NIMBLE}, autopilot: [Execute],
        maneuvers: [Impulse(at: 600, dv: Orbital({dv}, 0, 0))]"#
    ));
    let before = body(&game, "Ship").delta_v();
    let events = finish(&mut game, 1e4);
    assert_eq!(of_ship(&events, EventKind::Impulse).count(), 0);
    assert_near(before - body(&game, "Ship").delta_v(), dv, 1.0);
    assert_near(apsides(&game)[1], 9e5, 500.0);
}

#[test]
fn a_craft_lands_at_a_site_in_a_vacuum_and_through_air() {
    for (planet, orbit, latitude, longitude, most) in [
        ("Moon", r#"a: "230 km", i: 30"#, 20.0, 100.0, 20.0),
        ("Moon", r#"a: "260 km", e: 0.05"#, -10.0, -40.0, 20.0),
        ("Home", r#"a: "700 km", i: 25"#, 12.0, 60.0, 50.0),
    ] {
        let mut game = tug(&format!(
            r#"parent: "{planet}", orbit: ({orbit}), drag_area: 4, {NIMBLE},
            autopilot: [LandAt(latitude: {latitude}, longitude: {longitude})]"#
        ));
        let events = finish(&mut game, 1e5);
        assert!(of_ship(&events, EventKind::Landing).all(|it| it.ground_velocity().length() < 3.0));
        let site = body(&game, "Ship").site().unwrap();
        let miss = site.up().distance(Site::from_degrees(latitude, longitude).up())
            * body(&game, planet).radius();
        assert!(miss < most, "{miss} m from its site on {planet}");
    }
}

#[test]
fn a_craft_comes_to_rest_beside_a_station_and_then_docks() {
    for station in [r#"a: "900 km", i: 3, mean_anomaly: 130"#, r#"a: "700 km", mean_anomaly: 200"#]
    {
        let mut game = tug(&format!(
            r#"parent: "Home", orbit: (a: "700 km"), radius: 3, {NIMBLE}, autopilot: [Rendezvous(with: "Station")]),
            (name: "Station", feels: Primary, mass: 4e4, radius: 10, parent: "Home", orbit: ({station})"#
        ));
        let mut events = finish(&mut game, 1e3);
        let gap = relative(&mut game, "Ship", "Station");
        assert!(
            (13.0..120.0).contains(&gap.position.length()) && gap.velocity.length() < 0.1,
            "{gap:?}"
        );
        let station = body(&game, "Station").id();
        order(&mut game, |gravity, ship| gravity.set_autopilot(ship, [Task::Dock(station)]));
        events.extend(finish(&mut game, 1e3));
        assert_eq!(body(&game, "Ship").whole_mass(), body(&game, "Ship").mass() + 4e4);
        assert_near(relative(&mut game, "Ship", "Station").position.length(), 13.5, 0.5);
        assert_eq!(of_ship(&events, EventKind::Impact).count(), 0);
    }
}

#[test]
fn a_task_that_cannot_be_done_says_why_and_ends_the_list() {
    let pad = r#"parent: "Home", site: (latitude: 0, longitude: 0), mass: 500, drag_area: 1"#;
    let orbit = r#"parent: "Home", orbit: (a: "700 km"), mass: 500"#;
    let stage = |mass: u32, thrust: u32| {
        format!("stages: [(mass: {mass}, dry_mass: 200, thrust: {thrust}, isp: 300)]")
    };
    let (ascend, transfer) =
        (r#"Ascend(altitude: "100 km")"#, r#"Transfer(to: "Moon", altitude: "30 km")"#);
    for (place, engines, task, words) in [
        (pad, stage(600, 30_000), ascend, "too little fuel"),
        (pad, stage(6000, 100), ascend, "too little thrust"),
        (pad, stage(6000, 150_000), r#"Ascend(altitude: "9 km")"#, "too low"),
        (pad, stage(6000, 150_000), transfer, "not in orbit"),
        (orbit, stage(300, 9000), transfer, "too little fuel"),
        (orbit, stage(2000, 20), transfer, "too little thrust"),
        (orbit, "drag_area: 1".into(), transfer, "no engine"),
        (orbit, stage(2000, 9000) + ", inertia: (9, 9, 9)", transfer, "cannot turn"),
        (orbit, stage(2000, 9000), "Execute", "no manoeuvre"),
        (
            r#"parent: "Moon", orbit: (a: "230 km"), mass: 500"#,
            stage(260, 9000),
            "Land",
            "too little fuel",
        ),
    ] {
        let craft = format!(
            r#"(name: "Ship", feels: Primary, {place}, {engines}, autopilot: [{task}, Coast(time: 1e9)])"#
        );
        let mut game = start_text(&system(&craft));
        let before = body(&game, "Ship").mass();
        let (events, troubles) = fly_anyhow(&mut game, 100.0, 1e4);
        assert!(matches!(troubles[..], [Trouble::TaskFailed { .. }]), "{task}: {troubles:?}");
        assert!(troubles[0].to_string().contains(words), "{}", troubles[0]);
        assert_eq!(of_ship(&events, EventKind::TaskFailed).count(), 1);
        assert_eq!((body(&game, "Ship").tasks(), body(&game, "Ship").mass()), (&[][..], before));
    }
}

#[test]
fn the_player_takes_over_at_any_moment() {
    let takeovers: [fn(&mut OrbitalGravity, BodyId); 3] = [
        |gravity, ship| gravity.set_throttle(ship, 0.1),
        |gravity, ship| gravity.set_steering(ship, Steering::new(DVec3::Z, DVec3::ZERO)),
        |gravity, ship| gravity.stop_autopilot(ship),
    ];
    for take_over in takeovers {
        let mut game = tug(&format!(
            r#"parent: "Moon", site: (latitude: 0, longitude: 0), {NIMBLE}, autopilot: [Ascend(altitude: 3e4), Land]"#
        ));
        fly(&mut game, 10.0, 100.0);
        // A game that writes its idle controls in every frame does not take over.
        order(&mut game, |gravity, ship| {
            gravity.set_throttle(ship, 0.0);
            gravity.set_steering(ship, Steering::NONE);
        });
        assert_eq!(body(&game, "Ship").tasks().len(), 2);
        order(&mut game, take_over);
        let ship = body(&game, "Ship");
        assert!(ship.tasks().is_empty() && ship.plan().is_empty() && ship.task_failure().is_none());
        assert!(ship.throttle() <= 0.1);
    }
}

/// Fires straight up for some decisions of a second each.
#[derive(Serialize, Deserialize)]
struct Hop(u32);

impl Pilot for Hop {
    const NAME: &str = "hop";

    fn decide(&mut self, helm: &mut Helm) -> Result<Decision, FlightError> {
        let Some(left) = self.0.checked_sub(1) else {
            helm.stop();
            return Ok(Decision::Done);
        };
        self.0 = left;
        Ok(helm.fire(Hold::UP, 1.0, 1.0))
    }
}

#[test]
fn a_game_adds_a_task_of_its_own_which_a_replay_does_not_need() {
    let mut game = tug(r#"parent: "Moon", site: (latitude: 0, longitude: 0)"#);
    order(&mut game, |gravity, ship| gravity.set_autopilot(ship, [Task::own(&Hop(20))]));
    finish_anyhow(&mut game, 1e4);
    assert!(body(&game, "Ship").task_failure().unwrap().to_string().contains("add_pilot"));

    game.add_pilot::<Hop>();
    ReplayCommand::Record(default()).run(game.world_mut()).unwrap();
    order(&mut game, |gravity, ship| {
        gravity.set_autopilot(ship, [Task::own(&Hop(20)), Task::Land])
    });
    let events = finish(&mut game, 1e4);
    let (start, end) = (
        of_ship(&events, EventKind::Liftoff).next().unwrap(),
        of_ship(&events, EventKind::TaskDone).next().unwrap(),
    );
    assert_near((end.time() - start.time()).as_secs(), 20.0, 1e-6);
    let climb = 340.0 * G0 * libm::log(5400.0 / (5400.0 - 20.0 * 5e4 / (340.0 * G0)))
        - 20.0 * MOON_GM / (MOON_RADIUS * MOON_RADIUS);
    assert_near(end.state().velocity.dot(end.state().position.normalize()), climb, 1.5);
    assert!(of_ship(&events, EventKind::Landing).next().unwrap().ground_velocity().length() < 3.0);
    assert_eq!(Recording::capture(game.world_mut()).unwrap().verify(|_| {}), Ok(None));
}

#[test]
fn a_freighter_flies_from_one_planet_to_another() {
    let mut game = start_text(&format!(
        r#"(bodies: [(name: "Sun", gm: 1.17e18, radius: 2.6e8, motion: Fixed),
        (name: "Home", gm: {GM:e}, radius: {RADIUS:e}, motion: Rails, parent: "Sun", orbit: (a: 1.36e10)),
        (name: "Red", gm: 3e11, radius: 3.2e5, motion: Rails, parent: "Sun", orbit: (a: 2.07e10, e: 0.05, i: 1, mean_anomaly: 100)),
        (name: "Ship", feels: Primary, {TUG}, parent: "Home", orbit: (a: "700 km"),
         autopilot: [Transfer(to: "Red", altitude: "60 km"), Transfer(to: "Home", altitude: "100 km")])])"#
    ));
    let events = finish(&mut game, 1e8);
    let stops =
        Vec::from_iter(of_ship(&events, EventKind::TaskDone).map(|it| it.other_name().unwrap()));
    assert_eq!(stops, ["Red", "Home"]);
    apsides(&game).into_iter().for_each(|altitude| assert_near(altitude, 1e5, 1e3));
}

#[test]
fn a_transfer_that_is_turned_on_again_goes_on_from_where_the_craft_is() {
    let mut game = tug(
        r#"parent: "Home", orbit: (a: "700 km"), autopilot: [Transfer(to: "Moon", altitude: 3e4)]"#,
    );
    game.set_warp(1e4);
    while body(&game, "Ship").readings().unwrap().altitude < 2e6 {
        game.frames(1);
    }
    let (moon, before) = (body(&game, "Moon").id(), body(&game, "Ship").delta_v());
    order(&mut game, |gravity, ship| {
        gravity.stop_autopilot(ship);
        gravity.impulse(ship, DVec3::Z);
        gravity.set_autopilot(ship, [Task::Transfer(moon, 3e4)]);
    });
    let now = game.gravity().time();
    finish(&mut game, 1e4);
    assert!(
        (game.gravity().time() - now).as_secs() < 4e4
            && before - body(&game, "Ship").delta_v() < 340.0
    );
    apsides(&game).into_iter().for_each(|altitude| assert_near(altitude, 3e4, 300.0));
}

#[test]
fn a_transfer_is_not_misled_where_the_craft_keeps_pace_with_its_target_far_away() {
    let mut game = start_text(
        r#"(units: Km, bodies: [(name: "Sun", gm: 1.327e11, radius: 7e5, motion: Fixed),
        (name: "Inner", gm: 3.25e5, radius: 6050, motion: Rails, parent: "Sun", orbit: (a: 1.08e8, e: 0.007, i: 3.4, mean_anomaly: 250)),
        (name: "Middle", gm: 3.99e5, radius: 6380, motion: Rails, parent: "Sun", orbit: (a: 1.5e8, e: 0.017)),
        (name: "Ship", parent: "Inner", feels: Primary, mute_apsides: true, mass: 1e4,
         orbit: (a: 7421.163, i: 3.0484, node: 172.9518, mean_anomaly: 265.5177),
         stages: [(mass: 9e4, dry_mass: 1e4, thrust: 1500, isp: 2000)],
         autopilot: [Coast(time: 9039689), Transfer(to: "Middle", altitude: 1200)])])"#,
    );
    finish(&mut game, 1e8);
    assert_eq!(body(&game, "Ship").primary().unwrap().name(), "Middle");
}
