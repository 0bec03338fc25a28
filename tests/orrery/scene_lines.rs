//! Trails and orbit lines.

use core::f64::consts::TAU;

use bevy::{math::DVec3, prelude::*};
use bevy_orrery::prelude::*;

use crate::{
    game::{AU_KM, EARTH_GM, Game, STEP, assert_at, assert_near},
    scene::METRES,
};

/// The seconds in an orbit of Earth with a semi-major axis of 7,000 km.
const PERIOD: f64 = 5828.517;

fn trail(game: &Game, body: Entity) -> Vec<DVec3> {
    game.get::<Trail>(body).points().iter().map(|point| point.as_dvec3()).collect()
}

fn length(line: &[DVec3]) -> f64 {
    line.windows(2).map(|ends| ends[0].distance(ends[1])).sum()
}

/// In degrees. The newest segment may be too short to have a direction, so it is left out.
fn sharpest_bend(line: &[DVec3]) -> f64 {
    let bend = |p: &[DVec3]| (p[1] - p[0]).normalize().distance((p[2] - p[1]).normalize());
    line[..line.len() - 1].windows(3).map(bend).fold(0.0, f64::max).to_degrees()
}

/// Asserts that each segment's middle is on the ellipse with a = 7,000 and e = 0.6.
#[track_caller]
fn assert_on_the_ellipse(line: &[DVec3]) {
    for ends in line.windows(2) {
        let middle = ends[0].midpoint(ends[1]);
        assert_near(middle.length() + middle.distance(DVec3::X * -8400.0), 14_000.0, 10.0);
    }
}

fn ship_on_the_ellipse(orbits_a_tick: f64, line: impl Bundle) -> (Game, Entity) {
    let mut game = Game::scene(orbits_a_tick * PERIOD / STEP.as_secs_f64(), 1.0);
    let earth = game.spawn(Body::massive_gm(EARTH_GM));
    let orbit = Orbit::from_elements(Elements::new(7000.0, 0.6)).around(earth);
    let ship = game.spawn((Body::craft(), orbit, line));
    (game, ship)
}

/// That ellipse's circumference, 4a·E(e).
const CIRCUMFERENCE: f64 = 28_000.0 * 1.418_083;

#[test]
fn a_trail_is_the_ellipse_at_any_warp() {
    for (orbits_a_tick, frames) in [(0.001, 1500), (0.13, 30), (10.0, 4), (10.37, 4), (300.3, 4)] {
        let (mut game, ship) = ship_on_the_ellipse(orbits_a_tick, Trail::default());
        game.frames(frames);
        let line = trail(&game, ship);
        assert_on_the_ellipse(&line);
        assert_near(length(&line) / CIRCUMFERENCE, 1.0, 0.02);
        assert!(line.len() < 400 && sharpest_bend(&line) < 3.0, "at {orbits_a_tick}");
        assert_eq!(line.last(), Some(&game.drawn(ship)));
    }
}

#[test]
fn a_trail_is_as_many_turns_long_as_asked() {
    let (mut game, ship) = ship_on_the_ellipse(1.7, Trail::new(3.0).unwrap());
    game.frames(5);
    assert_near(length(&trail(&game, ship)) / CIRCUMFERENCE, 3.0, 0.03);
}

#[test]
fn a_trail_has_no_kink_across_an_origin_shift_and_a_change_of_scale() {
    let mut game = Game::scene(1000.0, 1.0);
    let (earth, ship) = game.earth_and_ship();
    game.insert(ship, Trail::default());
    game.frames(100);
    game.view().set_origin(DVec3::new(5000.0, -3000.0, 100.0)).unwrap();
    game.frames(100);
    game.view().set_scale(0.5).unwrap();
    game.frames(101);
    let line = trail(&game, ship);
    for point in &line {
        assert_near(point.distance(game.drawn(earth)), 3500.0, 0.01);
    }
    assert_near(length(&line), 0.5 * 7.546_053 * 300.0 * 16.666, 2.0);
    assert!(sharpest_bend(&line) < 3.0);
}

#[test]
fn a_slow_trail_stays_round_when_a_fast_moon_fills_the_history() {
    // A tick is a third of the outer orbit, and 333 of the inner one.
    let mut game = Game::scene(333.0 * PERIOD / STEP.as_secs_f64(), 0.01);
    let earth = game.spawn(Body::massive_gm(EARTH_GM));
    let [_, outer] = [7000.0, 700_000.0].map(|radius| {
        game.spawn((
            Body::massive_gm(1e-3),
            Orbit::circular(radius).around(earth),
            Trail::default(),
        ))
    });
    game.frames(6);
    let line = trail(&game, outer);
    assert_near(length(&line) / (TAU * 7000.0), 1.0, 0.02);
    assert!(sharpest_bend(&line) < 3.0);
}

#[test]
fn a_trail_is_relative_to_the_primary_unless_told_otherwise() {
    let mut game = Game::scene(1e5, 0.01);
    let (_, neptune) = game.sun_and_neptune();
    game.view().set_focus(neptune);
    let [near, world] = [PathFrame::Primary, PathFrame::World].map(|frame| {
        let orbit = Orbit::circular(500_000.0).around(neptune);
        game.spawn((Body::craft(), orbit, Trail::default().with_frame(frame)))
    });
    game.frames(100);
    assert!(trail(&game, near).iter().all(|point| (point.length() - 5000.0).abs() < 1.0));
    // The oldest point stays where the craft began, however far Neptune has gone.
    let oldest = game.get::<Trail>(world).points()[0];
    assert_at(game.view().to_world(oldest), [30.0 * AU_KM + 500_000.0, 0.0, 0.0], 1.0);
}

#[test]
fn equal_masses_leave_their_trails_in_the_world() {
    let mut game = Game::new(Units::Dimensionless);
    game.view().set_scale(1.0).unwrap();
    let (place, speed) =
        (DVec3::new(0.970_004_36, -0.243_087_53, 0.0), DVec3::new(0.932_407_37, 0.864_731_46, 0.0));
    let bodies = [(place, speed / 2.0), (-place, speed / 2.0), (DVec3::ZERO, -speed)]
        .map(|(at, going)| game.spawn_at(Body::massive(1.0), at.into(), going.into()));
    for body in bodies {
        game.insert(body, Trail::new(4.0).unwrap());
    }
    game.run_to(6.325_913_98, 5.0);
    // After one period each has drawn the same closed eight.
    let lines = bodies.map(|body| trail(&game, body));
    for line in &lines {
        assert_at(line[0], line[line.len() - 1], 1e-5);
        assert_near(length(line), length(&lines[0]), 0.01);
        assert!(line.iter().any(|point| point.x > 1.0) && line.iter().any(|point| point.x < -1.0));
    }
}

#[test]
fn a_trail_does_not_jump_when_the_primary_changes() {
    let mut game = Game::scene(1e4, 0.01);
    let earth = game.spawn(Body::massive_gm(EARTH_GM));
    let moon = game.spawn((Body::massive_gm(4902.8), Orbit::circular(384_400.0).around(earth)));
    let start = Orbit::from_state(DVec3::Z * 10_000.0, DVec3::X * 2.0).around(moon);
    let ship = game.spawn((Body::craft(), start, Trail::default()));
    game.frames(3);
    assert_eq!(game.gravity().body(ship).unwrap().primary().unwrap().entity(), moon);
    for _ in 0..600 {
        let tail = trail(&game, ship)[0];
        game.frames(1);
        // It moves with the Moon, at 1.02 km/s, or not at all.
        assert_at(trail(&game, ship)[0], tail, 1.8);
    }
    assert_eq!(game.gravity().body(ship).unwrap().primary().unwrap().entity(), earth);
}

#[test]
fn a_trail_goes_on_through_an_impulse_and_starts_anew_after_a_move() {
    for paused in [false, true] {
        let mut game = Game::scene(1000.0, 1.0);
        let (earth, ship) = game.earth_and_ship();
        game.insert(ship, Trail::default());
        game.frames(50);
        game.gravity().impulse(ship, DVec3::Z);
        game.frames(5);
        assert_at(trail(&game, ship)[0], [7000.0, 0.0, 0.0], 0.01);
        if paused {
            game.clock().pause();
            game.frames(1);
        }
        game.insert(ship, Orbit::circular(9000.0).around(earth));
        game.frames(5);
        let line = trail(&game, ship);
        assert!(!line.is_empty() && line.iter().all(|point| (point.length() - 9000.0).abs() < 0.1));
    }
}

#[test]
fn an_orbit_line_is_the_whole_ellipse() {
    let (mut game, ship) = ship_on_the_ellipse(0.1, OrbitLine::default());
    game.frames(4);
    let line: Vec<_> = game.get::<OrbitLine>(ship).points().iter().map(|p| p.as_dvec3()).collect();
    assert_on_the_ellipse(&line);
    assert_near(length(&line) / CIRCUMFERENCE, 1.0, 1e-3);
}

#[test]
fn a_landed_craft_has_no_orbit_line_until_it_leaves_the_ground() {
    use bevy_orrery::ship::{Landed, Site};
    let mut game = Game::scene(1.0, 1.0);
    let earth = game.spawn((Body::massive_gm(EARTH_GM), Radius(6378.0), Spin(DVec3::Z * 7e-5)));
    let pad = Landed::on(earth, Site::from_degrees(5.0, 0.0));
    let ship = game.spawn((Body::craft(), pad, OrbitLine::default()));
    game.frames(3);
    assert!(game.get::<OrbitLine>(ship).points().is_empty());
    game.world_mut().resource_mut::<OrbitalGravity>().send(Edit::SetMotion(ship, Motion::Craft));
    game.insert(ship, Orbit::circular(7000.0).around(earth));
    game.frames(3);
    assert!(!game.get::<OrbitLine>(ship).points().is_empty());
}

#[test]
fn an_orbit_line_at_30_au_passes_through_its_body() {
    let mut game = Game::scene(1e6, METRES);
    let (sun, neptune) = game.sun_and_neptune();
    game.insert(neptune, OrbitLine::default());
    game.insert(sun, OrbitLine::default());
    game.spawn((FloatingOrigin, Transform::from_xyz(0.0, 100.0, 0.0), ChildOf(neptune)));
    for _ in 0..20 {
        game.frame(STEP * 3 / 4);
        let line = game.get::<OrbitLine>(neptune);
        let misses =
            line.points().iter().map(|point| game.drawn(neptune).distance(point.as_dvec3()));
        assert!(misses.fold(f64::INFINITY, f64::min) < 1.0);
        assert!(line.points().iter().all(|point| point.length() < 100_000.0));
    }
    assert!(game.get::<OrbitLine>(sun).points().is_empty());
}
