//! What every later release must still open: the files of `tests/fixtures/`.
//!
//! If a test here fails, the stored bytes have changed. See "Changing the format" in
//! `docs/replay-format.md`.

use core::time::Duration;
use std::{
    fs,
    path::{Path, PathBuf},
};

use bevy_orrery::{
    gravity::{Atmosphere, BodyMass, Oblateness, Placement},
    replay::CodeKind,
    units::Epoch,
};
use serde::de::DeserializeOwned;

use super::*;
use crate::game::{EARTH_GM, assert_at, assert_near};

/// So far from Earth that its pull is 4e-19 km/s².
const FAR: DVec3 = DVec3::new(1e12, 0.0, 0.0);
const SECONDS_PER_TICK: f64 = 10.0;
const WIND: f64 = 1e-3;
const EARTH_SPIN: f64 = 1e-3;

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Cargo {
    crates: u32,
    label: String,
}

/// Puts this many crates into every hold.
#[derive(Clone, Serialize, Deserialize)]
struct Stow(u32);

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn freighter_game() -> Game {
    let stow = |orders: Res<TickInput<Stow>>, mut holds: Query<&mut Cargo>| {
        for mut hold in &mut holds {
            hold.crates += orders.iter().map(|order| order.0).sum::<u32>();
        }
    };
    Game::with(Units::Km, |app| {
        app.name_game("Freighter", "1.0")
            .record_component::<Cargo>("cargo")
            .record_input::<Stow>("stow")
            .add_force::<Wind>()
            .add_systems(Tick, stow.in_set(TickSystems::Input));
    })
}

#[test]
#[ignore = "writes the fixtures that are absent"]
fn absent_fixtures_are_written() {
    let mut game = freighter_game();
    let earth = Body::massive_gm(EARTH_GM);
    let earth =
        game.spawn((Name::new("Earth"), earth, Radius(6378.0), Spin(DVec3::Z * EARTH_SPIN)));
    let circling =
        |name, body, radius| (Name::new(name), body, Orbit::circular(radius).around(earth));
    let cargo = Cargo { crates: 3, label: "tea".into() };
    let ship = game.spawn((circling("Ship", Body::craft(), 7000.0), cargo));
    let debris = game.spawn(circling("Debris", Body::craft(), 8000.0));
    game.spawn(circling("Station", Body::craft().with_motion(Motion::Rails), 10_000.0));
    let craft = Body::craft().with_mass(1000.0);
    let rocket = game.spawn((Name::new("Rocket"), craft, WorldPosition(FAR)));
    let kite = game.spawn((Name::new("Kite"), craft, WorldPosition(-FAR)));
    let rock = Body::massive(1.0).with_motion(Motion::Fixed);
    let rock = game.spawn((Name::new("Rock"), rock, Radius(1.0), WorldPosition(FAR * 2.0)));
    let mut gravity = game.gravity();
    gravity.set_epoch(Epoch::J2000);
    gravity.send(Edit::Watch(ship, Watch::Altitude(100.0)));
    gravity.send(Edit::SetOblateness(rock, Some(Oblateness::new(0.01, DVec3::Z))));
    gravity.send(Edit::SetAtmosphere(rock, Some(Atmosphere::new(2.0, 0.5))));
    game.clock().set_step(Duration::from_millis(100)).unwrap();
    game.set_warp(100.0);

    game.record();
    game.ticks(10);
    let (at, duration) = (WorldTime::from_secs(200.0), WorldTime::from_secs(600.0));
    let thrust = Thrust::new(0.5, 300.0, Aim::Inertial(DVec3::Y));
    game.gravity().plan(rocket, Maneuver::burn(at, duration, thrust));
    game.gravity().set_force(kite, &Wind(DVec3::Y * WIND));
    game.ticks(20);
    game.spawn(circling("Probe", Body::craft(), 9000.0));
    game.world_mut().resource_mut::<TickInput<Stow>>().send(Stow(4));
    game.ticks(10);
    game.world_mut().despawn(debris);
    game.ticks(20);
    let save = game.snapshot();
    game.ticks(40);
    let recording = game.stop();

    fs::create_dir_all(fixture("")).unwrap();
    for (name, bytes) in [
        ("v1.replay", recording.to_bytes()),
        ("v1.code", (recording.to_code(CodeKind::Short) + "\n").into_bytes()),
        ("v1.save", save.to_bytes()),
        ("v1.save.ron", (save.to_ron() + "\n").into_bytes()),
    ] {
        if !fixture(name).exists() {
            fs::write(fixture(name), bytes).unwrap();
        }
    }
}

/// Checks the world against the closed forms of the fixtures' flight, at any tick after the 20th.
fn assert_on_course(game: &mut Game, tick: u64) {
    let time = tick as f64 * SECONDS_PER_TICK;
    assert_eq!((game.clock().tick(), game.clock().world_time().as_secs()), (tick, time));
    let gravity = game.gravity();
    let body = |name| gravity.find(name).unwrap();
    assert_eq!(gravity.find("Debris").is_some(), tick <= 40);
    assert_eq!(gravity.find("Probe").is_some(), tick > 30);
    for (name, radius, since) in
        [("Ship", 7000.0, 0.0), ("Station", 10_000.0, 0.0), ("Probe", 9000.0, 300.0)]
    {
        if time > since {
            let angle = (EARTH_GM / radius).sqrt() / radius * (time - since);
            let expected = DVec3::new(libm::cos(angle), libm::sin(angle), 0.0) * radius;
            assert_at(body(name).state().position, expected, 1e-8);
        }
    }

    // The rocket equation.
    let exhaust = 300.0 * 9.806_65e-3;
    let mass = 1000.0 - 0.5 / exhaust * (time.min(800.0) - 200.0);
    assert_near(body("Rocket").mass(), mass, 1e-9);
    assert_near(body("Rocket").state().velocity.y, exhaust * libm::log(1000.0 / mass), 1e-12);
    assert_near(
        body("Kite").state().position.y,
        WIND * (time - 100.0) * (time - 100.0) / 2.0,
        1e-9,
    );
    let turn = EARTH_SPIN * time;
    assert_at(
        body("Earth").orientation() * DVec3::X,
        [libm::cos(turn), libm::sin(turn), 0.0],
        1e-12,
    );

    assert_eq!((gravity.units(), gravity.epoch()), (Units::Km, Some(Epoch::J2000)));
    assert_eq!(body("Ship").watches(), [Watch::Altitude(100.0)]);
    assert_eq!(body("Rock").oblateness(), Some(Oblateness::new(0.01, DVec3::Z)));
    assert_eq!(body("Rock").atmosphere(), Some(Atmosphere::new(2.0, 0.5)));
    let (ship, crates) = (body("Ship").entity(), if tick > 30 { 7 } else { 3 });
    assert_eq!(game.get::<Cargo>(ship), Cargo { crates, label: "tea".into() });
}

#[test]
fn the_replay_and_the_code_of_version_1_play() {
    for name in ["v1.replay", "v1.code"] {
        let (recording, mut game) = (Recording::open(fixture(name)).unwrap(), freighter_game());
        assert_eq!((recording.game(), recording.was_cut_short()), ("Freighter", false));
        game.replay(ReplayCommand::Play(recording));
        // The snapshots are at ticks 0, 50 and 100, so most of these are simulated.
        for tick in [25, 35, 49, 50, 75, 99, 100, 45] {
            game.replay(ReplayCommand::Seek(tick));
            assert_on_course(&mut game, tick);
        }
    }
}

#[test]
fn the_saves_of_version_1_go_on_from_the_middle_of_a_burn() {
    let text = fs::read_to_string(fixture("v1.save.ron")).unwrap();
    for save in [Snapshot::open(fixture("v1.save")), Snapshot::from_ron(&text)] {
        let mut game = freighter_game();
        save.unwrap().restore(game.world_mut()).unwrap();
        assert_on_course(&mut game, 60);
        game.ticks(90);
        assert_on_course(&mut game, 150);
    }
}

/// The names of an enum's variants, in order.
fn variants<T: DeserializeOwned>() -> &'static [&'static str] {
    match ron::from_str::<T>("NoSuchVariant").map_err(|error| error.code) {
        Err(ron::Error::NoSuchEnumVariant { expected, .. }) => expected,
        _ => panic!("the error does not list the variants"),
    }
}

/// The compiler does not notice when one of these grows, because version 1 embeds them whole.
/// Before raising a count, follow "A variant of a public enum" in `docs/replay-format.md`.
#[test]
fn each_variant_of_an_embedded_enum_has_been_given_a_version() {
    for (names, count) in [
        (variants::<Aim>(), 3),
        (variants::<BodyMass>(), 2),
        (variants::<CollisionRule>(), 4),
        (variants::<EventKind>(), 24),
        (variants::<Every>(), 6),
        (variants::<Integrator>(), 4),
        (variants::<Maneuver>(), 3),
        (variants::<Motion>(), 7),
        (variants::<Placement>(), 3),
        (variants::<TimeScale>(), 2),
        (variants::<Units>(), 4),
        (variants::<Watch>(), 4),
    ] {
        assert_eq!(names.len(), count, "{names:?}");
    }
}

#[test]
fn every_edit_is_stored_under_its_documented_index() {
    let page = include_str!("../../../docs/replay-format.md");
    for (index, name) in variants::<Edit>().iter().enumerate() {
        let row = format!("| {index} | `{name}` |");
        assert!(page.contains(&row), "docs/replay-format.md has no row that starts {row}");
    }
}
