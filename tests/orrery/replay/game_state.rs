use core::f64::consts::TAU;

use bevy_orrery::{
    orbit::rotation,
    replay::{CodeKind, ReplayNotice},
};

use super::*;
use crate::game::{assert_at, assert_near};

/// A game that moves and turns a recorded wheel itself.
fn wheel_game() -> (Game, Entity) {
    type Wheel = (
        &'static mut WorldPosition,
        &'static WorldVelocity,
        &'static mut WorldOrientation,
        &'static Spin,
    );
    let mut game = Game::new(Units::Si);
    let roll = |time: Res<Time>, mut wheels: Query<Wheel>| {
        for (mut position, velocity, mut orientation, spin) in &mut wheels {
            position.0 += velocity.0 * time.delta_secs_f64();
            orientation.0 = rotation(spin.0 * time.delta_secs_f64()) * orientation.0;
        }
    };
    game.add_systems(Tick, roll.in_set(TickSystems::React));
    let motion = (WorldPosition::default(), WorldVelocity(DVec3::X), Spin(DVec3::Z * 50.0 * TAU));
    let wheel = game.spawn((Recorded, Name::new("Wheel"), motion));
    (game, wheel)
}

#[test]
fn a_fast_wheel_shows_its_true_angle_at_every_tick() {
    let (mut game, wheel) = wheel_game();
    game.record();
    game.frames(700);
    let recording = game.stop();
    game.replay(ReplayCommand::Play(recording));
    for tick in 1..=700 {
        game.frames(1);
        let (sin, cos) = libm::sincos(50.0 * TAU * 0.016_666 * f64::from(tick));
        assert_at(game.get::<WorldOrientation>(wheel).0 * DVec3::X, [cos, sin, 0.0], 1e-9);
    }
}

#[test]
fn drift_is_reported_and_gone_from_the_next_snapshot_on() {
    let (mut game, wheel) = wheel_game();
    game.record();
    let path: Vec<_> =
        (0..700).map(|_| (game.frames(1), game.get::<WorldPosition>(wheel)).1).collect();
    let recording = game.stop();
    game.replay(ReplayCommand::Play(recording.clone()));
    game.frames(100);
    game.world_mut().get_mut::<WorldVelocity>(wheel).unwrap().y = 3.0;
    game.frames(200);
    let notices = game.messages::<ReplayNotice>();
    let [ReplayNotice::Drifted(drift)] = &notices[..] else { panic!("{notices:?}") };
    assert_eq!((drift.tick(), drift.subject()), (300, "\"orrery.position\" of \"Wheel\""));
    assert_near(drift.distance().unwrap(), 3.0 * 200.0 * 0.016_666, 1e-9);
    for expected in &path[299..] {
        assert_eq!((game.get(wheel), game.get(wheel)), (*expected, WorldVelocity(DVec3::X)));
        game.frames(1);
    }

    game.replay(ReplayCommand::Play(
        Recording::from_code(&recording.to_code(CodeKind::Short)).unwrap(),
    ));
    game.world_mut().get_mut::<WorldVelocity>(wheel).unwrap().y = 3.0;
    game.frames(301);
    let drift = game.world().resource::<Replay>().first_drift().unwrap();
    assert_eq!((drift.tick(), drift.corrected()), (300, false));
    assert_eq!(game.get::<WorldVelocity>(wheel).y, 3.0);
}

#[test]
fn recorded_entities_come_and_go_with_their_references() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Tether(#[entities] Entity);
    let mut game = Game::with(Units::Km, |app| _ = app.record_component::<Tether>("tether"));
    let (_, ship) = game.earth_and_ship();
    let pose = Transform::from_xyz(1.0, 2.0, 3.0);
    let cargo = game.spawn((Recorded, Name::new("Cargo"), pose, Tether(ship)));
    game.world_mut().entity_mut(ship).insert(Tether(cargo));
    let snapshot = game.snapshot();
    game.world_mut().despawn(cargo);
    game.world_mut().despawn(ship);
    let later = game.spawn(Recorded);
    game.frames(3);

    snapshot.restore(game.world_mut()).unwrap();
    let ship = game.gravity().find("Ship").unwrap().entity();
    let cargo = game.get::<Tether>(ship).0;
    assert_eq!((game.get::<Name>(cargo).as_str(), game.get::<Transform>(cargo)), ("Cargo", pose));
    assert_eq!(game.get::<Tether>(cargo).0, ship);
    assert!(game.world().get_entity(later).is_err());
    assert_eq!(game.snapshot().checksum(), snapshot.checksum());
}

#[test]
fn an_entity_that_lost_its_recorded_mark_is_restored() {
    let mut game = empty_game();
    let (kept, dropped) = (game.spawn((Recorded, Fuel(1.0))), game.spawn((Recorded, Fuel(2.0))));
    game.world_mut().entity_mut(dropped).remove::<Recorded>();
    let snapshot = game.snapshot();
    let later = game.spawn((Recorded, Fuel(3.0)));
    for entity in [kept, later] {
        game.world_mut().entity_mut(entity).remove::<Recorded>().insert(Fuel(9.0));
    }

    snapshot.restore(game.world_mut()).unwrap();
    assert_eq!([kept, dropped, later].map(|entity| game.get::<Fuel>(entity).0), [1.0, 2.0, 9.0]);
    assert_eq!(game.snapshot().checksum(), snapshot.checksum());

    // The number that `later` had is handed out again, and must not go with it.
    let next = game.spawn((Recorded, Fuel(4.0)));
    game.world_mut().despawn(later);
    let snapshot = game.snapshot();
    game.world_mut().entity_mut(next).insert(Fuel(9.0));
    snapshot.restore(game.world_mut()).unwrap();
    assert_eq!(game.get::<Fuel>(next), Fuel(4.0));
}

#[test]
fn an_input_keeps_its_entity_in_another_app() {
    #[derive(Clone, Serialize, Deserialize, MapEntities)]
    struct Refuel(#[entities] Entity);
    let build = || {
        Game::with(Units::Km, |app| {
            app.record_input::<Refuel>(Schema::new("refuel").with_entities());
            app.add_systems(Tick, |orders: Res<TickInput<Refuel>>, mut commands: Commands| {
                orders.iter().for_each(|order| _ = commands.entity(order.0).insert(Fuel(5.0)));
            });
        })
    };
    let (mut game, mut viewer) = (build(), build());
    let (_, ship) = game.earth_and_ship();
    game.record();
    game.world_mut().resource_mut::<TickInput<Refuel>>().send(Refuel(ship));
    game.frames(2);
    (0..9).for_each(|_| _ = viewer.spawn(()));
    viewer.play_out(game.stop());
    let ship = viewer.gravity().find("Ship").unwrap().entity();
    assert_eq!(viewer.get::<Fuel>(ship), Fuel(5.0));
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Tank {
    fuel: f64,
    leaking: bool,
}

#[test]
fn an_old_save_opens_through_the_games_migration() {
    let schema =
        Schema::new("fuel").version(2).migrate_from(1, |Fuel(fuel)| Tank { fuel, leaking: false });
    let mut game = Game::with(Units::Km, |app| _ = app.record_component::<Tank>(schema));
    new_game().snapshot().restore(game.world_mut()).unwrap();
    let ship = game.gravity().find("Ship").unwrap().entity();
    assert_eq!(game.get::<Tank>(ship), Tank { fuel: 100.0, leaking: false });
}

#[test]
fn without_a_migration_the_error_names_the_type_and_both_versions() {
    for (version, words) in
        [(3, "\"fuel\" is stored as version 1, but is version 3"), (1, "raise its version")]
    {
        let mut game = Game::with(Units::Km, |app| {
            _ = app.record_component::<Tank>(Schema::new("fuel").version(version))
        });
        let error = new_game().snapshot().restore(game.world_mut()).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
        assert_eq!(game.gravity().bodies().len(), 0);
    }
}

#[test]
fn bodies_play_back_without_the_games_types() {
    let (recording, mut game) = mission();
    let mut stranger = Game::new(Units::Si);
    stranger.play_out(recording);
    assert_eq!(
        (stranger.gravity().checksum(), stranger.first_drift()),
        (game.gravity().checksum(), None)
    );
}

#[test]
fn a_recorded_child_comes_back_under_its_parent() {
    let mut game = Game::new(Units::Km);
    let (earth, ship) = game.earth_and_ship();
    let turret = game.spawn((Recorded, Name::new("Turret"), Transform::IDENTITY, ChildOf(ship)));
    game.spawn((Recorded, Name::new("Barrel"), Transform::IDENTITY, ChildOf(turret)));
    let loose = game.spawn(Recorded);
    let level = game.spawn(());
    let prop = game.spawn((Recorded, ChildOf(level)));
    let snapshot = game.snapshot();
    game.world_mut().despawn(ship);
    game.world_mut().entity_mut(loose).insert(ChildOf(earth));
    game.frames(1);

    snapshot.restore(game.world_mut()).unwrap();
    let mut parent = game.gravity().find("Ship").unwrap().entity();
    for name in ["Turret", "Barrel"] {
        let children = game.world().get::<Children>(parent).unwrap();
        assert_eq!((children.len(), game.get::<Name>(children[0]).as_str()), (1, name));
        parent = children[0];
    }
    assert!(game.world().get::<ChildOf>(loose).is_none());
    assert_eq!(game.get::<ChildOf>(prop).parent(), level);
}

#[test]
fn a_scenarios_looks_come_back_in_a_fresh_app() {
    let mut game = Game::new(Units::Km);
    Scenario::built_in("solar_system").unwrap().load(game.world_mut()).unwrap();
    let looks = |game: &mut Game| {
        let mars = game.gravity().find("Mars").unwrap().entity();
        game.get::<Looks>(mars)
    };
    let expected = looks(&mut game);
    assert_ne!(expected, Looks::default());
    let mut fresh = Game::new(Units::Si);
    fresh.add_observer(|new: On<Appeared>, looks: Query<&Looks>| {
        assert!(looks.contains(new.entity))
    });
    Snapshot::from_bytes(&game.snapshot().to_bytes()).unwrap().restore(fresh.world_mut()).unwrap();
    assert_eq!(looks(&mut fresh), expected);
}

#[test]
fn a_short_code_is_checked_in_the_types_that_both_games_have() {
    let short = |recording: Recording| Recording::from_code(&recording.to_code(CodeKind::Short));
    let mut plain = Game::new(Units::Km);
    plain.play_out(short(mission().0).unwrap());
    assert_eq!((plain.clock().tick(), plain.first_drift()), (1000, None));

    Scenario::built_in("earth_moon").unwrap().load(plain.world_mut()).unwrap();
    plain.clock().resume();
    plain.record();
    plain.frames(400);
    let (code, mut game) = (short(plain.stop()).unwrap(), empty_game());
    game.play_out(code.clone());
    assert_eq!((game.clock().tick(), game.first_drift()), (400, None));

    game.replay(ReplayCommand::Play(code));
    let moon = game.gravity().find("Moon").unwrap().entity();
    game.world_mut().entity_mut(moon).insert(Looks::new([1.0, 0.0, 1.0]));
    game.frames(301);
    assert!(game.world().resource::<Replay>().first_drift().unwrap().in_game_state());
}
