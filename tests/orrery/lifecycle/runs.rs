use bevy::ecs::entity_disabling::Disabled;
use bevy_orrery::replay::ReplayMode;
use serde::{Deserialize, Serialize};

use super::*;

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Score(u32);

struct Fire;

fn count<F: bevy::ecs::query::QueryFilter>(game: &mut Game) -> usize {
    game.world_mut().query_filtered::<(), F>().iter(game.world()).count()
}

fn is_on(game: &Game, law: &str) -> Option<bool> {
    Some(game.world().resource::<Laws>().get(law)?.is_on())
}

fn scoring_game() -> Game {
    let shoot = |fire: Res<TickInput<Fire>>, mut score: ResMut<Score>| {
        score.0 += fire.iter().len() as u32;
    };
    Game::with(Units::Km, |app| {
        app.insert_resource(Score(7))
            .record_resource::<Score>("score")
            .add_tick_input::<Fire>()
            .add_systems(Tick, shoot)
            .add_law(Law::new("wear", Every::Ticks(2), || {}))
            .add_law(Law::new("storm", Every::Tick, || {}).switched_off());
    })
}

/// A game that has been played, and has left its mark on all that a run has.
fn played_game() -> Game {
    let mut game = scoring_game();
    game.earth_and_ship();
    game.frames(1);
    game.spawn((Recorded, Name::new("Flag")));
    game.clock().hold_warp(true);
    let world = game.world_mut();
    world.commands().add_law(Law::new("late", Every::Tick, || {}));
    world.flush();
    world.resource_mut::<Score>().0 = 100;
    let mut laws = world.resource_mut::<Laws>();
    laws.set_rate("wear", Every::Ticks(9)).unwrap();
    laws.switch("wear", false).unwrap();
    laws.switch("storm", true).unwrap();
    game.frames(3);
    game.world_mut().resource_mut::<TickInput<Fire>>().send(Fire);
    game.clock().pause_at(WorldTime::from_secs(1.0));
    game
}

#[test]
fn a_scenario_lets_the_warp_go_and_keeps_the_games_own_state() {
    let mut game = played_game();
    earth_and_moon().load(game.world_mut()).unwrap();
    assert!(!game.clock().is_warp_held());
    assert_eq!(count::<With<Recorded>>(&mut game), 1);
    assert_eq!(game.world().resource::<Score>().0, 100);
    assert_eq!(
        ["wear", "storm", "late"].map(|law| is_on(&game, law)),
        [false, true, true].map(Some)
    );
}

#[test]
fn a_new_game_is_bit_for_bit_that_of_a_fresh_app() {
    let mut fresh = scoring_game();
    earth_and_moon().load(fresh.world_mut()).unwrap();
    fresh.frames(5);
    let mut game = played_game();
    for by_command in [false, true] {
        if by_command {
            game.world_mut().commands().new_game(earth_and_moon());
            game.world_mut().flush();
        } else {
            earth_and_moon().new_game(game.world_mut()).unwrap();
        }
        game.frames(5);
        assert_eq!(count::<With<Recorded>>(&mut game), 0);
        assert_eq!(game.world().resource::<Score>().0, 7);
        let laws = ["wear", "storm", "late"].map(|law| is_on(&game, law));
        assert_eq!(laws, [Some(true), Some(false), None]);
        assert_eq!(snapshot(&mut game).to_ron(), snapshot(&mut fresh).to_ron());
        game = played_game();
    }
}

/// A game that has recorded 400 ticks of a world second each, with a snapshot at the 300th.
fn recording_game(set_up: impl FnOnce(&mut App)) -> (Game, Entity) {
    let mut game = Game::with(Units::Km, set_up);
    let (earth, ship) = game.earth_and_ship();
    game.spawn(Swarm::on_rails(earth).with(Particles::belt(8, Belt::new(8000.0, 9000.0))));
    game.set_warp(1.0 / 0.016_666);
    command(&mut game, ReplayCommand::Record(default()));
    ticks(&mut game, 400);
    (game, ship)
}

fn assert_recording_ended_whole(game: &mut Game) {
    let replay = game.world().resource::<Replay>();
    assert_eq!(replay.mode(), ReplayMode::Idle);
    let recording = Recording::from_bytes(&replay.recording().unwrap().to_bytes()).unwrap();
    assert_eq!((recording.last_tick(), recording.verify(|_| {})), (300, Ok(None)));
    assert_eq!(game.messages::<ReplayNotice>(), [ReplayNotice::Interrupted]);
}

fn replace_sky(mut commands: Commands) {
    commands.insert_resource(OrbitalGravity::new(Units::Au));
    commands.spawn((Name::new("Rock"), Body::craft(), WorldVelocity(DVec3::X)));
}

#[test]
fn a_sky_that_is_inserted_at_any_point_starts_a_new_run() {
    let late = |clock: Res<Clock>| clock.tick() == 401;
    for place in ["between", "input", "law", "react"] {
        let (mut game, ship) = recording_game(|app| match place {
            "input" => {
                _ = app.add_systems(Tick, replace_sky.run_if(late).in_set(TickSystems::Input))
            }
            "react" => {
                _ = app.add_systems(Tick, replace_sky.run_if(late).in_set(TickSystems::React))
            }
            "law" => _ = app.add_law(Law::new("end", Every::WorldSeconds(400.5), replace_sky)),
            _ => {}
        });
        match place {
            "between" => game.world_mut().run_system_cached(replace_sky).unwrap(),
            _ => ticks(&mut game, 1),
        }
        ticks(&mut game, 2);
        assert_eq!(game.clock().tick(), 2, "{place}");
        assert_near(game.clock().world_time().as_secs(), 2.0, 1e-9);
        let rock = game.gravity().find("Rock").unwrap().state();
        assert_near(rock.position.x, 2.0, 1e-9);
        assert!(game.world().get_entity(ship).is_err());
        assert_eq!((count::<With<Body>>(&mut game), count::<With<Swarm>>(&mut game)), (1, 0));
        assert_recording_ended_whole(&mut game);
    }
}

#[test]
fn a_clock_that_is_inserted_at_any_point_starts_a_new_run_from_the_present() {
    let replace = |mut commands: Commands, clock: Res<Clock>| {
        if clock.tick() == 401 {
            commands.insert_resource(Clock::default());
        }
    };
    for (set, reached) in
        [(None, 400.0), (Some(TickSystems::Input), 400.0), (Some(TickSystems::React), 401.0)]
    {
        let (mut game, ship) = recording_game(|app| {
            if let Some(set) = set {
                app.add_systems(Tick, replace.in_set(set));
            }
        });
        match set {
            Some(_) => ticks(&mut game, 1),
            None => _ = game.insert_resource(Clock::default()),
        }
        game.set_warp(1.0 / 0.016_666);
        game.clock().set_governor(false);
        ticks(&mut game, 2);
        assert_eq!(game.clock().tick(), 2);
        assert_near(game.clock().world_time().as_secs(), reached + 2.0, 1e-9);
        assert_near(game.gravity().time().as_secs(), reached + 2.0, 1e-9);
        assert_near(game.state(ship).position.length(), 7000.0, 1e-6);
        assert_recording_ended_whole(&mut game);
    }
}

#[test]
fn a_sky_that_is_inserted_in_a_playback_ends_it() {
    let (mut game, _) = recording_game(|_| {});
    command(&mut game, ReplayCommand::Seek(400));
    game.world_mut().run_system_cached(replace_sky).unwrap();
    assert_eq!(snapshot(&mut game).body_names().collect::<Vec<_>>(), ["Rock"]);
    ticks(&mut game, 2);
    assert_eq!(game.clock().tick(), 2);
}

#[derive(Component)]
struct Shelved;

#[test]
fn what_is_spawned_disabled_joins_when_it_is_enabled() {
    let mut game = Game::with(Units::Km, |app| app.register_disabling_component::<Shelved>());
    let (earth, _) = game.earth_and_ship();
    let late = game.spawn((Body::craft(), Orbit::circular(9000.0).around(earth), Disabled));
    let shelved = game.spawn((Body::craft(), WorldPosition(DVec3::X * 1e6), Shelved));
    let belt = Particles::belt(8, Belt::new(8000.0, 9000.0));
    let swarm = game.spawn((Swarm::on_rails(earth).with(belt), Disabled));
    let dropped = game.spawn((Body::craft(), Disabled));
    game.frames(30);
    let gravity = game.gravity();
    assert_eq!((gravity.bodies().len(), gravity.swarms().len()), (2, 0));

    game.world_mut().despawn(dropped);
    for entity in [swarm, shelved, late] {
        game.world_mut().entity_mut(entity).remove::<(Disabled, Shelved)>();
    }
    game.frames(2);
    let order: Vec<_> = game.gravity().bodies().skip(2).map(|body| body.entity()).collect();
    assert_eq!(order, [late, shelved]);
    assert_near(game.get::<WorldPosition>(late).length(), 9000.0, 1e-6);
    assert_eq!(game.gravity().swarm(swarm).unwrap().count(), 8);
    assert_eq!(game.messages::<Trouble>(), []);
}

#[test]
fn a_save_or_a_replay_with_a_frozen_warp_runs() {
    for limit in ["0.0", "1e-300", "NaN"] {
        let mut game = Game::new(Units::Km);
        game.earth_and_ship();
        game.set_warp(1000.0);
        let text = snapshot(&mut game).to_ron();
        let frozen = text.replace("limit: None", &format!("limit: Some({limit})"));
        assert_ne!(frozen, text);
        let file = Snapshot::from_ron(&frozen).unwrap().to_bytes();
        game.clock().set_governor(true);
        for plays in [false, true] {
            if plays {
                command(&mut game, ReplayCommand::Play(Recording::from_bytes(&file).unwrap()));
                command(&mut game, ReplayCommand::TakeOver(default()));
            } else {
                Snapshot::from_bytes(&file).unwrap().restore(game.world_mut()).unwrap();
            }
            ticks(&mut game, 3);
            assert!(game.clock().world_time().as_secs() > 1.0, "{limit}");
        }
    }
}
