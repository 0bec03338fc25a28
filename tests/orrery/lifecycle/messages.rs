use core::time::Duration;

use bevy_orrery::replay::CodeKind;

use super::*;

/// The tick at which a system read each message.
#[derive(Resource)]
struct Read<M, const READER: u8>(Vec<(u64, M)>);

const INPUT: u8 = 0;
const REACT: u8 = 1;
const UPDATE: u8 = 2;

fn note<M: Message + Clone, const READER: u8>(
    mut messages: MessageReader<M>,
    clock: Res<Clock>,
    mut read: ResMut<Read<M, READER>>,
) {
    read.0.extend(messages.read().map(|message| (clock.tick(), message.clone())));
}

fn listen<M: Message + Clone>(app: &mut App) {
    app.insert_resource(Read::<M, INPUT>(Vec::new()))
        .insert_resource(Read::<M, REACT>(Vec::new()))
        .insert_resource(Read::<M, UPDATE>(Vec::new()))
        .add_systems(Tick, note::<M, INPUT>.in_set(TickSystems::Input))
        .add_systems(Tick, note::<M, REACT>.in_set(TickSystems::React))
        .add_systems(Update, note::<M, UPDATE>);
}

fn take<M: Message, const READER: u8>(game: &mut Game) -> Vec<(u64, M)> {
    core::mem::take(&mut game.world_mut().resource_mut::<Read<M, READER>>().0)
}

fn ticks_of<M: Message, const READER: u8>(game: &mut Game) -> Vec<u64> {
    take::<M, READER>(game).into_iter().map(|(tick, _)| tick).collect()
}

fn push(gravity: &mut OrbitalGravity) {
    let ship = gravity.find("Ship").unwrap().id();
    gravity.impulse(ship, DVec3::Z * 0.01);
}

/// A game that gives the ship an impulse in `React` of the tick 5.
fn empty_game() -> Game {
    let react = |clock: Res<Clock>, mut gravity: ResMut<OrbitalGravity>| {
        if clock.tick() == 5 {
            push(&mut gravity);
        }
    };
    Game::with(Units::Km, |app| {
        app.add_systems(Tick, react.in_set(TickSystems::React));
        listen::<OrbitEvent>(app);
        listen::<Trouble>(app);
        listen::<ScenarioLoaded>(app);
        listen::<LawError>(app);
        listen::<ReplayNotice>(app);
    })
}

fn new_game() -> Game {
    let mut game = empty_game();
    // Far from an apsis, so that the impulses are the only events.
    game.spawn((Name::new("Earth"), Body::massive_gm(EARTH_GM)));
    let ship = game.spawn_at(Body::craft(), [9000.0, 0.0, 0.0], [1.0, 7.0, 0.0]);
    game.world_mut().entity_mut(ship).insert(Name::new("Ship"));
    game.set_warp(1.0);
    game
}

fn pause_for(game: &mut Game, frames: u64) {
    game.clock().pause();
    game.frames(frames);
    game.clock().resume();
}

#[test]
fn each_reader_gets_an_event_once_and_in_the_same_tick_after_any_pause() {
    for frames in [0, 1, 2, 30, 300] {
        let mut game = new_game();
        game.frames(2);
        push(&mut game.gravity());
        pause_for(&mut game, frames);
        game.frames(3);
        pause_for(&mut game, frames);
        game.frames(5);
        assert_eq!(ticks_of::<OrbitEvent, REACT>(&mut game), [3, 6], "{frames} frames");
        assert_eq!(ticks_of::<OrbitEvent, INPUT>(&mut game), [3, 6], "{frames} frames");
        assert_eq!(ticks_of::<OrbitEvent, UPDATE>(&mut game).len(), 2, "{frames} frames");
        assert_eq!(game.messages::<OrbitEvent>(), []);
    }
}

#[test]
fn an_event_of_the_step_reaches_input_in_the_next_tick_after_a_pause() {
    let mut game = new_game();
    game.frames(1);
    let (ship, soon) = (game.gravity().find("Ship").unwrap().id(), WorldTime::from_secs(0.02));
    game.gravity().plan(ship, Maneuver::impulse(soon, Aim::Inertial(DVec3::Z)));
    game.frames(1);
    pause_for(&mut game, 30);
    game.frames(2);
    assert_eq!(ticks_of::<OrbitEvent, REACT>(&mut game), [2]);
    assert_eq!(ticks_of::<OrbitEvent, INPUT>(&mut game), [3]);
    assert_eq!(ticks_of::<OrbitEvent, UPDATE>(&mut game), [2]);
}

#[test]
fn every_other_message_outlasts_a_pause_too() {
    let mut game = empty_game();
    game.clock().pause();
    earth_and_moon().load(game.world_mut()).unwrap();
    game.gravity().set_softening(-1.0);
    game.add_law(Law::new("never", Every::WorldSeconds(-1.0), || {}));
    game.world_mut().resource_mut::<Replay>().request(ReplayCommand::Seek(3));
    pause_for(&mut game, 30);
    game.frames(3);
    fn check<M: Message>(game: &mut Game) {
        assert_eq!(ticks_of::<M, REACT>(game), [1], "{}", core::any::type_name::<M>());
        assert_eq!(ticks_of::<M, UPDATE>(game), [0], "{}", core::any::type_name::<M>());
    }
    check::<Trouble>(&mut game);
    check::<ScenarioLoaded>(&mut game);
    check::<LawError>(&mut game);
    check::<ReplayNotice>(&mut game);
}

#[test]
fn a_save_holds_the_events_that_no_tick_has_read() {
    let mut game = new_game();
    game.frames(4);
    assert!(snapshot(&mut game).stored_types().all(|(name, _)| name != "orrery.events"));
    game.frames(1);
    let save = snapshot(&mut game);
    game.frames(3);
    let [(6, original)] = &take::<OrbitEvent, REACT>(&mut game)[..] else { panic!() };
    for save in [through_a_file(&save), Snapshot::from_ron(&save.to_ron()).unwrap(), save] {
        for game in [&mut game, &mut empty_game()] {
            take::<OrbitEvent, UPDATE>(game);
            save.restore(game.world_mut()).unwrap();
            assert_eq!(snapshot(game).checksum(), save.checksum());
            pause_for(game, 30);
            game.frames(3);
            let [(6, event)] = &take::<OrbitEvent, REACT>(game)[..] else { panic!() };
            assert_eq!((event.time(), event.state()), (original.time(), original.state()));
            assert_eq!(event.entity(), game.gravity().find("Ship").unwrap().entity());
            assert_eq!(take::<OrbitEvent, UPDATE>(game), []);
        }
    }
}

#[test]
fn a_snapshot_in_memory_holds_the_troubles_that_no_tick_has_read() {
    let mut game = new_game();
    game.frames(1);
    game.gravity().set_softening(-1.0);
    let moment = snapshot(&mut game);
    game.frames(2);
    moment.restore(game.world_mut()).unwrap();
    game.frames(2);
    assert_eq!(ticks_of::<Trouble, REACT>(&mut game), [2, 2]);
    assert_eq!(ticks_of::<Trouble, UPDATE>(&mut game).len(), 1);
}

#[test]
fn a_restore_or_a_scenario_leaves_no_stale_message() {
    for is_scenario in [false, true] {
        let mut game = new_game();
        game.frames(1);
        let before = snapshot(&mut game);
        push(&mut game.gravity());
        game.gravity().set_softening(-1.0);
        pause_for(&mut game, 1);
        match is_scenario {
            true => earth_and_moon().load(game.world_mut()).unwrap(),
            false => before.restore(game.world_mut()).unwrap(),
        }
        game.frames(3);
        assert_eq!(take::<OrbitEvent, REACT>(&mut game), []);
        assert_eq!(take::<OrbitEvent, INPUT>(&mut game), []);
        assert_eq!(take::<OrbitEvent, UPDATE>(&mut game), []);
        assert_eq!(take::<Trouble, REACT>(&mut game), []);
    }
}

#[test]
fn loading_the_present_takes_no_event_from_update() {
    let mut game = new_game();
    game.frames(1);
    push(&mut game.gravity());
    through_a_file(&snapshot(&mut game)).restore(game.world_mut()).unwrap();
    game.frames(3);
    assert_eq!(ticks_of::<OrbitEvent, REACT>(&mut game), [2]);
    assert_eq!(ticks_of::<OrbitEvent, UPDATE>(&mut game), [2]);
}

#[test]
fn a_rollback_gives_react_the_event_again_as_a_repeat() {
    let mut game = new_game();
    ticks(&mut game, 5);
    let moment = snapshot(&mut game);
    ticks(&mut game, 2);
    moment.roll_back(game.world_mut()).unwrap();
    game.frames(3);
    let read = take::<OrbitEvent, REACT>(&mut game);
    let read: Vec<_> = read.iter().map(|(tick, event)| (*tick, event.is_repeat())).collect();
    assert_eq!(read, [(6, false), (6, true)]);
    let [(_, shown)] = &take::<OrbitEvent, UPDATE>(&mut game)[..] else { panic!() };
    assert!(!shown.is_repeat());
}

#[test]
fn after_a_seek_to_any_tick_react_reads_what_it_read_live() {
    for interval in [Duration::ZERO, Duration::from_secs(5)] {
        let mut game = new_game();
        let options = RecordOptions::default().snapshot_every(interval);
        command(&mut game, ReplayCommand::Record(options));
        game.frames(2);
        push(&mut game.gravity());
        pause_for(&mut game, 30);
        game.frames(7);
        command(&mut game, ReplayCommand::Stop);
        let recording = game.world().resource::<Replay>().recording().unwrap().clone();
        assert_eq!(recording.verify(|_| {}), Ok(None));
        let code = Recording::from_code(&recording.to_code(CodeKind::Short)).unwrap();
        for recording in [recording, code] {
            command(&mut game, ReplayCommand::Play(recording));
            for target in 0..9 {
                command(&mut game, ReplayCommand::Seek(target));
                take::<OrbitEvent, REACT>(&mut game);
                ticks(&mut game, 9 - target);
                let later: Vec<_> = [3, 6].into_iter().filter(|&tick| tick > target).collect();
                assert_eq!(ticks_of::<OrbitEvent, REACT>(&mut game), later, "from {target}");
            }
            assert_eq!(game.world().resource::<Replay>().first_drift(), None);
        }
    }
}
