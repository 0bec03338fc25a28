use std::{env, process::Command};

use bevy::app::PluginGroupBuilder;
use bevy::tasks::{AsyncComputeTaskPool, ComputeTaskPool, IoTaskPool};
use bevy::time::TimePlugin;
use bevy_orrery::clock::ClockPlugin;
use bevy_orrery::gravity::GravityPlugin;
use bevy_orrery::laws::LawsPlugin;
use bevy_orrery::local_frame::LocalFramePlugin;
use bevy_orrery::prediction::PredictionPlugin;
use bevy_orrery::replay::ReplayPlugin;
use bevy_orrery::scenario::ScenarioPlugin;
use bevy_orrery::scene::OrreryScenePlugin;

use super::*;

fn game_with(add: impl FnOnce(&mut App)) -> Game {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin));
    add(&mut app);
    app.finish();
    let mut game = Game(app);
    game.clock().set_governor(false);
    game.idle();
    game
}

fn main_views(game: &mut Game) -> usize {
    game.world_mut().query::<&MainView>().iter(game.world()).count()
}

#[test]
fn each_subset_of_the_group_has_only_what_was_asked_for_and_flies_alike() {
    let optional: [fn(PluginGroupBuilder) -> PluginGroupBuilder; 6] = [
        PluginGroupBuilder::disable::<OrreryScenePlugin>,
        PluginGroupBuilder::disable::<LawsPlugin>,
        PluginGroupBuilder::disable::<PredictionPlugin>,
        PluginGroupBuilder::disable::<ReplayPlugin>,
        PluginGroupBuilder::disable::<ScenarioPlugin>,
        PluginGroupBuilder::disable::<LocalFramePlugin>,
    ];
    let mut checksums = Vec::new();
    for disabled in 0..64 {
        let has = |index: usize| disabled & (1 << index) == 0;
        let group = (0..6)
            .filter(|&index| !has(index))
            .fold(OrreryPlugins.build(), |group, index| optional[index](group));
        let mut game = game_with(|app| _ = app.add_plugins(group));
        assert_eq!(main_views(&mut game), usize::from(has(0)));
        assert_eq!(game.world().contains_resource::<Laws>(), has(1));

        earth_and_moon().load(game.world_mut()).unwrap();
        let earth = game.gravity().find("Earth").unwrap().entity();
        let predict = Predict::new(WorldTime::from_secs(600.0));
        let ship = game.spawn((Body::craft(), Orbit::circular(9000.0).around(earth), predict));
        game.frames(2);
        while has(2) && game.world().get::<Prediction>(ship).is_none() {
            std::thread::yield_now();
            game.idle();
        }
        if has(3) {
            through_a_file(&snapshot(&mut game)).restore(game.world_mut()).unwrap();
        }
        game.frames(1);
        checksums.push(game.gravity().checksum());
    }
    assert_eq!(checksums, [checksums[0]; 64]);
}

#[test]
fn plugins_added_one_by_one_in_any_order_save_what_the_group_saves() {
    let plugins: [fn(&mut App) -> &mut App; 8] = [
        |app| app.add_plugins(ClockPlugin::default()),
        |app| app.add_plugins(GravityPlugin::default()),
        |app| app.add_plugins(LawsPlugin::default()),
        |app| app.add_plugins(LocalFramePlugin::default()),
        |app| app.add_plugins(ReplayPlugin::default()),
        |app| app.add_plugins(ScenarioPlugin::default()),
        |app| app.add_plugins(OrreryScenePlugin::default()),
        |app| app.add_plugins(PredictionPlugin::default()),
    ];
    let save = |mut game: Game| {
        game.add_law(Law::new("wear", Every::Ticks(2), || {}));
        earth_and_moon().load(game.world_mut()).unwrap();
        game.frames(3);
        assert_eq!(game.clock().tick(), 3);
        assert_eq!(main_views(&mut game), 1);
        snapshot(&mut game)
    };
    let expected = save(game_with(|app| _ = app.add_plugins(OrreryPlugins)));
    let types: Vec<_> = expected.stored_types().map(|(name, _)| name).collect();
    assert_eq!(types, ["orrery.laws", "orrery.looks"]);
    // Each plugin comes first, and each comes both before and after each other.
    for (first, stride) in (0..8).flat_map(|first| [(first, 1), (first, 3), (first, 7)]) {
        let game = game_with(|app| {
            for place in 0..8 {
                plugins[(first + place * stride) % 8](app);
            }
        });
        assert_eq!(save(game).to_ron(), expected.to_ron(), "from {first} by {stride}");
    }
}

/// Does each kind of work that goes to a pool if there is one, and gives the checksum.
fn run_pooled_work() -> u64 {
    Scenario::built_in("asteroid_belt").unwrap();
    let mut app = App::new();
    app.add_plugins(OrreryPlugins).insert_resource(OrbitalGravity::new(Units::Km));
    let soften = |length: In<f64>, mut gravity: ResMut<OrbitalGravity>| {
        gravity.set_softening(*length);
    };
    let half = |length: f64| length / 2.0;
    app.add_law(Law::back_synchronised("slow", Every::Tick, 0.5, || Some(2.0), half, soften));
    let mut game = Game(app);
    game.clock().set_governor(false);
    game.set_warp(60.0);
    let (earth, _) = game.earth_and_ship();
    let belt = Particles::belt(20_000, Belt::new(8000.0, 9000.0));
    game.spawn(Swarm::integrated(1.0).around(earth).with(belt));
    game.spawn(Swarm::self_gravitating(1.0, 10.0).with(Particles::cluster(300, 1e5, 1e20)));
    ticks(&mut game, 3);
    let gravity = game.gravity();
    assert_eq!((gravity.swarms().len(), gravity.softening()), (2, 1.0));
    gravity.checksum()
}

/// Pools belong to the process, so the half of this test that has none runs in another.
#[test]
fn the_library_creates_no_task_pool_and_gives_the_same_bits_without() {
    const EXPECTED: &str = "ORRERY_CHECKSUM_WITH_POOLS";
    if let Ok(expected) = env::var(EXPECTED) {
        assert_eq!(run_pooled_work().to_string(), expected);
        assert!(ComputeTaskPool::try_get().is_none());
        assert!(AsyncComputeTaskPool::try_get().is_none());
        assert!(IoTaskPool::try_get().is_none());
        return;
    }
    TaskPoolOptions::default().create_default_pools();
    let output = Command::new(env::current_exe().unwrap())
        .arg("the_library_creates_no_task_pool")
        .env(EXPECTED, run_pooled_work().to_string())
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && text.contains("1 passed"), "{text}");
}
