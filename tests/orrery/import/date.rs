//! Starting a scenario on another date.

use bevy::math::{DQuat, DVec3};
use bevy_orrery::{prelude::*, units::Epoch};

use crate::{
    accuracy_reference::{YEAR, positions},
    game::{Game, assert_at},
    scenario::{entity, relative, start},
};

fn after(seconds: f64) -> Epoch {
    Epoch::J2000 + WorldTime::from_secs(seconds)
}

fn solar_system() -> Scenario {
    Scenario::built_in("solar_system").unwrap()
}

fn dated(bodies: &str) -> Scenario {
    let text = format!(r#"(units: Km, epoch: "2000-01-01T12:00:00 TDB", bodies: [{bodies}])"#);
    Scenario::from_ron(&text).unwrap()
}

fn orientation(game: &mut Game, name: &str) -> DQuat {
    let body = entity(game, name);
    game.world_mut().get::<WorldOrientation>(body).unwrap().0
}

#[test]
fn a_later_start_agrees_with_de440() {
    let scenario = solar_system().at_date(after(YEAR)).unwrap();
    assert_eq!(scenario.epoch().unwrap().to_string(), "2000-12-31T18:00:00 TDB");
    let (mut game, expected) =
        (start(&scenario), positions(include_str!("../data/de440.csv"), YEAR));
    for &(name, position) in &expected[1..] {
        assert_at(relative(&mut game, name, "Sun").position, position - expected[0].1, 1.0);
    }
}

#[test]
fn an_earlier_start_has_the_moon_before_the_sun_at_the_eclipse_of_1999() {
    let date = "1999-08-11T11:03:00 UTC".parse().unwrap();
    let mut game = start(&solar_system().at_date(date).unwrap());
    let [sun, moon] = ["Sun", "Moon"].map(|name| relative(&mut game, name, "Earth").position);
    // The axis of the shadow passed 0.506 Earth radii from Earth's centre; light time is 38 km.
    let miss = moon.cross((sun - moon).normalize()).length();
    assert!((miss - 0.506 * 6378.0).abs() < 40.0, "{miss}");
    // At that hour it is noon at 15.6° east, by the equation of time.
    let sun = orientation(&mut game, "Earth").inverse() * sun;
    let longitude = libm::atan2(sun.y, sun.x).to_degrees();
    assert!((longitude - 15.6).abs() < 0.5, "{longitude}");
}

#[test]
fn an_earlier_start_runs_into_the_epoch() {
    let earlier = solar_system().at_date(after(-YEAR)).unwrap();
    let (mut run, mut original) = (start(&earlier), start(&solar_system()));
    run.run_to(YEAR, 1e8);
    for mut game in [run, start(&earlier.clone().at_date(Epoch::J2000).unwrap())] {
        for name in earlier.body_names() {
            let [found, expected] = [&mut game, &mut original]
                .map(|game| (relative(game, name, "Sun"), orientation(game, name) * DVec3::X));
            // A start in mid-step takes that step's polynomial, whose small error in the Moon's
            // speed moves it along its orbit by up to 0.1 km in a year, and Earth by 1/81 of that.
            let km = match name {
                "Moon" => 0.1,
                "Earth" => 0.1 / 81.0,
                _ => 1e-4,
            };
            assert_at(found.0.position, expected.0.position, km);
            assert_at(found.0.velocity, expected.0.velocity, km * 1e-5);
            assert_at(found.1, expected.1, 1e-10);
        }
    }
}

#[test]
fn every_kind_of_motion_goes_both_ways() {
    // All of them turn once in 2π seconds.
    let scenario = dated(
        r#"(name: "Hub", gm: 1, motion: Fixed, rotation_period: 6.283185307179586),
        (name: "Craft", parent: "Hub", orbit: (a: 1)),
        (name: "Rails", parent: "Hub", orbit: (a: 1), motion: Rails),
        (name: "Moon", parent: "Hub", orbit: (a: 1, mean_anomaly: 180), motion: Rails, gm: 1e-20),
        (name: "Rider", parent: "Hub", position: (1, 0, 0), motion: Attached),
        (name: "Glider", position: (0, 0, 9), velocity: (2, 0, 0), motion: Kinematic)"#,
    );
    for seconds in [-2.0, 2.0] {
        let mut game = start(&scenario.clone().at_date(after(seconds)).unwrap());
        game.run_to(1.0, 10.0);
        let turned = DVec3::new(libm::cos(seconds + 1.0), libm::sin(seconds + 1.0), 0.0);
        for (name, side) in [("Craft", 1.0), ("Rails", 1.0), ("Moon", -1.0), ("Rider", 1.0)] {
            assert_at(relative(&mut game, name, "Hub").position, turned * side, 1e-9);
        }
        let glider = relative(&mut game, "Glider", "Hub").position;
        assert_at(glider, [2.0 * (seconds + 1.0), 0.0, 9.0], 1e-12);
    }
}

#[test]
fn the_years_1900_to_2100_are_in_reach() {
    let lone = dated(r#"(name: "A", velocity: (1, 0, 0))"#);
    for (date, is_near) in
        [("1900-01-01", true), ("2101-01-01", true), ("1898-12-01", false), ("2101-02-01", false)]
    {
        let moved = lone.clone().at_date(format!("{date}T00:00:00 TDB").parse().unwrap());
        assert_eq!(moved.is_ok(), is_near, "{date}");
    }
}

#[test]
fn advice_about_a_scenario_does_not_hold_it_to_its_epoch() {
    let scenario = dated(
        r#"(name: "Earth", gm: 398600, motion: Fixed),
        (name: "Moon", parent: "Earth", gm: 4903, orbit: (a: 384400), motion: Rails),
        (name: "Probe", parent: "Earth", orbit: (a: 100000), motion: Craft)"#,
    );
    let mut run = start(&scenario);
    run.set_warp(1e3);
    run.frames(2);
    assert!(matches!(run.messages()[..], [Trouble::FalseForce { .. }]));
    run.run_to(1e4, 1e3);
    let mut later = start(&scenario.at_date(after(1e4)).unwrap());
    let [found, expected] = [&mut later, &mut run].map(|game| relative(game, "Probe", "Earth"));
    assert_at(found.position, expected.position, 1e-6);
}

#[test]
fn what_gravity_alone_cannot_carry_is_refused() {
    let probe = |more| {
        dated(&format!(
            r#"(name: "Earth", gm: 398600, radius: 6378),
            (name: "Probe", parent: "Earth", position: (7000, 0, 0), {more})"#
        ))
    };
    for (scenario, cause) in [
        (Scenario::built_in("figure_eight").unwrap(), "no `epoch`"),
        (probe("maneuvers: [Impulse(at: 5, dv: Inertial(1, 0, 0))]"), "\"Probe\" has manoeuvres"),
        (probe("motion: Craft, mass: 1, drag_area: 1"), "\"Probe\" feels drag"),
        (probe("forces: {\"sail\": ()}"), "only its game"),
        (probe(""), "\"Probe\" meets \"Earth\" on the way, on 2000-01-01T11:53"),
    ] {
        let message = scenario.at_date(after(-1e4)).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
