//! Planners and autopilots. Units are SI unless a test loads a scenario in others.

mod missions;
mod planners;
mod tasks;
mod worlds;

use core::f64::consts::{PI, TAU};

use bevy::math::DVec3;
use bevy::prelude::*;
use bevy_orrery::{pilot::*, prelude::*, ship::*};

use crate::game::{Game, STEP, assert_near};
use crate::scenario::{relative, start_text};
use crate::ships::{G0, GM, RADIUS, body, fly, fly_anyhow, order, reopened};

const MOON_GM: f64 = 6.5e10;
const MOON_RADIUS: f64 = 2e5;

/// An upper stage with 4.5 km/s.
const TUG: &str = r#"mass: 800, stages: [(mass: 4600, dry_mass: 600, thrust: "50 kN", isp: 340)]"#;

/// A turning planet with air, a hilly moon on a tilted ellipse, and these craft.
fn system(craft: &str) -> String {
    format!(
        r#"(bodies: [
        (name: "Home", gm: {GM:e}, radius: {RADIUS:e}, motion: Fixed, rotation_period: "6 h",
         terrain: {{"hills": (height: 1500, count: 40)}}, atmosphere: (density: 1.2, scale_height: 5600, top: "70 km")),
        (name: "Moon", gm: {MOON_GM:e}, radius: {MOON_RADIUS:e}, motion: Rails, parent: "Home", rotation_period: "38 h",
         terrain: {{"hills": (height: 2500, count: 30)}}, orbit: (a: "12000 km", e: 0.1, i: 8, node: 40)),
        {craft}])"#
    )
}

/// The same with a tug named Ship that has these further fields.
fn tug(fields: &str) -> Game {
    start_text(&system(&format!(r#"(name: "Ship", feels: Primary, {TUG}, {fields})"#)))
}

/// Flies until Ship has no task left, and returns all events. Its tasks may fail.
fn finish_anyhow(game: &mut Game, warp: f64) -> Vec<OrbitEvent> {
    let mut events = game.messages();
    game.set_warp(warp);
    while !body(game, "Ship").tasks().is_empty() {
        game.frame(STEP);
        events.extend(game.messages::<OrbitEvent>());
    }
    events
}

#[track_caller]
fn finish(game: &mut Game, warp: f64) -> Vec<OrbitEvent> {
    let events = finish_anyhow(game, warp);
    let ship = body(game, "Ship");
    assert_eq!(ship.task_failure(), None, "at {:?}, with {:?}", ship.readings(), events.last());
    events
}

fn of_ship(events: &[OrbitEvent], kind: EventKind) -> impl Iterator<Item = &OrbitEvent> {
    events.iter().filter(move |event| event.kind() == kind && event.name() == "Ship")
}

/// The altitudes of the periapsis and the apoapsis of Ship.
fn apsides(game: &Game) -> [f64; 2] {
    let ship = body(game, "Ship");
    let orbit = ship.conic().unwrap().elements();
    [orbit.periapsis(), orbit.apoapsis().unwrap()].map(|it| it - ship.primary().unwrap().radius())
}

/// The two burns of Hohmann's transfer between circles.
fn hohmann(gm: f64, from: f64, to: f64) -> [f64; 2] {
    let burn =
        |here: f64| ((gm * (2.0 / here - 2.0 / (from + to))).sqrt() - (gm / here).sqrt()).abs();
    [burn(from), burn(to)]
}
