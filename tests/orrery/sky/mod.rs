//! Gravity fields, rotation models, shadows and the full solar system. Units are km.

mod fields;
mod jpl;
mod rotation;

use core::f64::consts::TAU;

use bevy::math::DVec3;
use bevy::prelude::*;
use bevy_orrery::gravity::{Harmonics, RotationModel};
use bevy_orrery::prelude::*;
use bevy_orrery::scenario::{ScenarioOptions, ScenarioText};

use crate::game::{Game, assert_at, assert_near};
use crate::scenario::{entity, relative, start, start_text};
use crate::ships::{body, fly, reopened};

const DAY: f64 = 86_400.0;

fn full() -> Scenario {
    Scenario::built_in("solar_system_full").unwrap()
}

fn fault(bodies: &str) -> String {
    Scenario::from_ron(&format!("(units: Km, bodies: [{bodies}])")).unwrap_err().to_string()
}

/// A planet with a moving pole, a field and air; a locked moon with a field, in a system of their
/// own; a craft around each; and one that stands on each.
pub const EVERYTHING: &str = r#"(units: Km, epoch: "2031-03-04T05:06:07 TDB", bodies: [
    (name: "Sun", gm: 1.3e11, radius: 7e5),
    (name: "Home", gm: 4e5, radius: 6400, flattening: 0.003, parent: "Sun", orbit: (a: 1.5e8), system: Nested,
     atmosphere: ("1.2 kg/m^3", 30),
     rotation: (axes: Icrf, right_ascension: [10, 3000], declination: 70, meridian: [5, 361],
                terms: [(angle: [20, 500000], right_ascension: 2, declination: 1, meridian: 0.5)]),
     harmonics: (radius: 6400, terms: [(2, 0, -4.8e-4, 0), (2, 2, 2e-5, 1e-5), (3, 0, 1e-5, 0), (5, 3, 0, 2e-6)])),
    (name: "Moon", gm: 5e3, radius: 1700, parent: "Home", orbit: (a: 6e4, e: 0.1, i: 5, plane: Equator),
     rotation: Locked, harmonics: (radius: 1700, terms: [(2, 2, 3e-4, 0), (3, 0, 1e-4, 0)])),
    (name: "Twin", gm: 4e5, parent: "Sun", orbit: (a: 3e8), system: Nested),
    (name: "Pebble", gm: 1, parent: "Twin", orbit: (a: 2e4)),
    (name: "Low", mass: 900, motion: Craft, drag_area: "4 m^2", parent: "Home", orbit: (a: 7100, i: 50, plane: Equator)),
    (name: "Probe", feels: Primary, parent: "Moon", orbit: (a: 2300, i: 80)),
    (name: "Pad", mass: 1, parent: "Home", site: (28, -80)),
    (name: "Base", mass: 1, parent: "Moon", site: (1, 23)),
])"#;

#[test]
fn fields_and_rotations_give_the_same_bits_at_any_warp_and_through_saves() {
    let mut whole = start_text(EVERYTHING);
    fly(&mut whole, 3.0 * DAY, 1e8);
    let mut pieces = start_text(EVERYTHING);
    for (share, warp, as_text) in [(0.013, 1e4, true), (0.41, 3e5, false), (0.77, 1e7, true)] {
        fly(&mut pieces, 3.0 * DAY * share, warp);
        pieces = reopened(pieces, as_text);
    }
    fly(&mut pieces, 3.0 * DAY, 1e6);
    assert_eq!(pieces.gravity().checksum(), whole.gravity().checksum());
    for (name, latitude, longitude) in [("Pad", 28.0, -80.0), ("Base", 1.0, 23.0)] {
        let site = body(&whole, name).readings().unwrap().site;
        assert_near(site.latitude().to_degrees(), latitude, 1e-7);
        assert_near(site.longitude().to_degrees(), longitude, 1e-7);
    }
}

#[test]
fn a_written_scenario_keeps_fields_rotations_and_locks() {
    let mut game = start_text(EVERYTHING);
    fly(&mut game, DAY, 1e6);
    let written = ScenarioText::capture(game.world_mut(), &ScenarioOptions::default()).unwrap();
    let mut copy = start_text(written.ron());
    fly(&mut game, 2.0 * DAY, 1e6);
    fly(&mut copy, DAY, 1e6);
    for name in ["Moon", "Low", "Probe", "Pad", "Base"] {
        let expected = relative(&mut game, name, "Home").position;
        assert_at(relative(&mut copy, name, "Home").position, expected, 1e-3);
    }
}

#[test]
fn a_date_back_and_forth_turns_fields_and_locks_back_too() {
    let bodies = EVERYTHING.lines().filter(|line| !line.contains(r#""Low""#));
    let scenario = Scenario::from_ron(&Vec::from_iter(bodies).join("\n")).unwrap();
    let earlier = scenario.clone().at_date("2031-03-01T05:06:07 TDB".parse().unwrap()).unwrap();
    let (mut first, mut again) = (start(&scenario), start(&earlier));
    fly(&mut again, 3.0 * DAY, 1e7);
    for name in ["Moon", "Probe", "Pad", "Base"] {
        let expected = relative(&mut first, name, "Home").position;
        assert_at(relative(&mut again, name, "Home").position, expected, 0.5);
    }
}

#[test]
fn a_jump_in_slices_has_the_bits_of_one_made_at_once() {
    let date = "1999-12-01T00:00:00 TDB".parse().unwrap();
    let (mut jump, mut shares) = (full().jump_to(date).unwrap(), Vec::new());
    let sliced = loop {
        match jump.advance(default()).unwrap() {
            Some(scenario) => break scenario,
            None => shares.push(jump.progress()),
        }
    };
    assert!(shares.len() > 100 && shares.is_sorted() && jump.progress() == 1.0);
    let whole = full().at_date(date).unwrap();
    assert_eq!(start(&sliced).gravity().checksum(), start(&whole).gravity().checksum());
}
