//! Many spawns or merges in one tick.

use super::*;

const CRAFT: usize = 200;

#[derive(Component)]
struct Cargo;

/// What a law found at each run: the entities with cargo, the craft, and where the last
/// merged entity was shown.
#[derive(Resource, Default)]
struct Found(Vec<(usize, usize, DVec3)>);

/// Has a row of craft fly into a planet one after another, all in one tick.
fn merge_a_row(every: Every) -> Vec<(usize, usize, DVec3)> {
    #[derive(Resource, Default)]
    struct Mirrored(DVec3);

    let count = |cargo: Query<&Cargo>,
                 gravity: Res<OrbitalGravity>,
                 mirrored: Res<Mirrored>,
                 mut found: ResMut<Found>| {
        found.0.push((cargo.iter().len(), gravity.bodies().len() - 1, mirrored.0));
    };
    let note = |gone: On<Disappearing>, at: Query<&WorldPosition>, mut last: ResMut<Mirrored>| {
        last.0 = at.get(gone.entity).unwrap().0;
    };
    let mut game = Game::with(Units::Km, |app| {
        app.init_resource::<Found>().init_resource::<Mirrored>().add_observer(note);
        app.add_law(Law::new("count", every, count));
    });
    game.spawn((Body::massive(1.0), Radius(0.5)));
    for place in 1..=CRAFT {
        let craft = game.spawn_at(Body::craft(), [place as f64, 0.0, 0.0], [-1.0, 0.0, 0.0]);
        game.world_mut().entity_mut(craft).insert(Cargo);
    }
    game.gravity().set_collisions(CollisionRule::Merge);
    game.set_warp(300.0 / 0.016_666);
    game.frames(1);
    assert_eq!(game.gravity().bodies().len(), 1);
    game.world_mut().remove_resource::<Found>().unwrap().0
}

#[test]
fn a_law_finds_no_merged_entity_though_the_rest_are_not_mirrored_at_each_merge() {
    let found = merge_a_row(Every::Event(EventKind::Merge));
    let expected = (1..=CRAFT).map(|gone| (CRAFT - gone, CRAFT - gone, DVec3::X * gone as f64));
    assert_eq!(found, expected.collect::<Vec<_>>());

    let found = merge_a_row(Every::WorldSeconds(80.0));
    let left: Vec<_> = found.iter().map(|&(cargo, craft, _)| (cargo, craft)).collect();
    assert_eq!(left, [(120, 120), (40, 40), (0, 0)]);
}

#[derive(Component)]
struct Number(usize);

#[test]
fn a_playback_gives_each_spawn_the_entity_of_its_name_in_order() {
    let launch = |clock: Res<Clock>, mut commands: Commands| {
        for number in (0..CRAFT).filter(|_| clock.tick() == 2) {
            let place = WorldPosition(DVec3::X * number as f64);
            commands.spawn((
                Name::new(["A", "B"][number % 2]),
                Body::craft(),
                place,
                Number(number),
            ));
        }
    };
    let mut game = Game::with(Units::Km, |app| {
        app.add_systems(Tick, launch.in_set(TickSystems::Input));
    });
    command(&mut game, ReplayCommand::Record(default()));
    ticks(&mut game, 3);
    command(&mut game, ReplayCommand::Seek(2));
    let mut craft = game.world_mut().query::<(&Number, &WorldPosition)>();
    let at_home = craft.iter(game.world()).filter(|(number, at)| at.x == number.0 as f64);
    assert_eq!((at_home.count(), game.gravity().bodies().len()), (CRAFT, CRAFT));
}
