//! The fixtures of the stored types that a single flight does not meet: the rarer kinds of motion,
//! swarms, a leapfrog and laws. [`super::format`] says what a failure means.

use core::{f64::consts::TAU, time::Duration};
use std::fs;

use super::{format::fixture, *};
use crate::game::{EARTH_GM, assert_at, assert_near};

/// The world minutes that have passed.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Minutes(u32);

pub fn harbour_game() -> Game {
    let count = |mut minutes: ResMut<Minutes>| minutes.0 += 1;
    Game::with(Units::Km, |app| {
        app.init_resource::<Minutes>()
            .record_resource::<Minutes>("minutes")
            .add_law(Law::new("count", Every::WorldSeconds(60.0), count).sets::<Minutes>());
    })
}

/// The fixture's scenario at its start, in ticks of ten world seconds.
fn harbour() -> Game {
    let mut game = harbour_game();
    game.clock().set_step(Duration::from_millis(100)).unwrap();
    let scenario = Scenario::from_ron(&fs::read_to_string(fixture("v1.orrery.ron")).unwrap());
    scenario.unwrap().load(game.world_mut()).unwrap();
    game
}

#[test]
#[ignore = "writes the fixtures that are absent"]
fn absent_fixtures_are_written() {
    let (mut game, path) = (harbour(), fixture("v1.kinds.replay"));
    game.record();
    game.ticks(100);
    if !path.exists() {
        fs::write(path, game.stop().to_bytes()).unwrap();
    }
}

fn assert_in_place(game: &mut Game, tick: u32) {
    let time = 10.0 * f64::from(tick);
    assert_eq!(game.world_mut().resource::<Minutes>().0, tick / 6);
    let gravity = game.gravity();
    let body = |name| gravity.find(name).unwrap();
    let turned = |radius, angle| DVec3::new(libm::cos(angle), libm::sin(angle), 0.0) * radius;
    let circling = |radius: f64| turned(radius, (EARTH_GM / radius).sqrt() / radius * time);
    for (name, expected, tolerance) in [
        ("Pebble", circling(40_000.0), 0.05),
        ("Relay", circling(20_000.0), 1e-6),
        ("Tug", circling(9000.0), 1e-6),
        ("Tower", turned(6378.0, TAU * time / 86_400.0), 1e-6),
        ("Drone", DVec3::new(time, 0.0, 50_000.0), 1e-6),
    ] {
        assert_at(body(name).state().position, expected, tolerance);
    }
    assert_eq!((body("Tug").plan().len(), body("Tug").watches().len()), (2, 2));
    // Kepler's third law gives 6,795 km for 15.5 turns a day, and Earth's bulge moves it by a few.
    assert_eq!(body("Station").motion(), Motion::Sgp4);
    assert_near(body("Station").state().position.length(), 6795.0, 12.0);

    let shapes = [(9, 12_000.5, 0.6), (9, 15_000.5, 0.6), (18, 1e9, 1000.0)];
    assert_eq!(gravity.swarms().len(), shapes.len());
    for (swarm, (count, distance, spread)) in gravity.swarms().zip(shapes) {
        assert_eq!(swarm.indices().count(), count);
        for index in swarm.indices() {
            assert_near(swarm.state(index).unwrap().position.length(), distance, spread);
        }
    }
}

#[test]
fn the_scenario_of_version_1_runs() {
    let mut game = harbour();
    game.ticks(100);
    assert_in_place(&mut game, 100);
}

#[test]
fn the_replay_of_version_1_plays_every_kind() {
    let mut game = harbour_game();
    game.replay(ReplayCommand::Play(Recording::open(fixture("v1.kinds.replay")).unwrap()));
    for tick in [25, 50, 75, 100] {
        game.replay(ReplayCommand::Seek(tick.into()));
        assert_in_place(&mut game, tick);
    }
}
