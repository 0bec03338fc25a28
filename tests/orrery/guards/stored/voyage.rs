//! A replay that holds every edit, every kind of journal entry and section, and every variant of
//! the types in a snapshot.

use core::{fmt::Debug, time::Duration};
use std::collections::BTreeSet;

use bevy::prelude::*;
use bevy_orrery::clock::run_tick;

use super::{
    layout::{Change, Input, Key, Part, Phase},
    *,
};
use crate::game::{Game, STEP};

const REPLAY: &str = "v1.voyage.replay";
/// Its last snapshot.
const RON: &str = "v1.voyage.ron";
/// The CRC-32 of the RON of each of its snapshots.
const RON_SUMS: &str = "v1.voyage.ron.crc";

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Beats(u32);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Crew(u8);

#[derive(Clone, Serialize, Deserialize)]
struct Hail(u8);

fn idle_law(name: &str, every: Every) -> Law {
    Law::new(name, every, || {})
}

/// Adds the game's own state, in a tick so that a playback does the same.
fn board(world: &mut World) {
    let ship = world.resource::<OrbitalGravity>().body(id(edits::SHIP)).unwrap().entity();
    world.entity_mut(ship).insert((Crew(3), Looks::new([0.25, 0.5, 0.75])));
    world.spawn((
        Recorded,
        Name::new("Flag"),
        Crew(1),
        Transform::from_xyz(1.0, 2.0, 3.0),
        ChildOf(ship),
    ));
    world.spawn((Recorded, WorldPosition(DVec3::X), WorldVelocity(DVec3::Y), Spin(DVec3::Z)));
}

pub fn game() -> Game {
    let beat = |mut beats: ResMut<Beats>, mut gravity: ResMut<OrbitalGravity>| {
        beats.0 += 1;
        if beats.0 == 3 {
            gravity.send(Edit::SetRadius(id(edits::EARTH), 6371.0));
        }
    };
    // The impulse is an event that its law has yet to answer when the snapshot is taken.
    let nudge = |hails: Res<TickInput<Hail>>, mut gravity: ResMut<OrbitalGravity>| {
        for hail in hails.iter() {
            gravity.impulse(id(edits::SHIP), DVec3::X * 1e-3 * f64::from(hail.0));
        }
    };
    let gather = || Some(300_u32);
    let slow = Law::back_synchronised("slow", Every::Ticks(9), 1e7, gather, |x| x, |_: In<u32>| {});
    Game::with(Units::Si, |app| {
        app.name_game("Voyage", "2.5")
            .add_force::<Sail>()
            .init_resource::<Beats>()
            .record_resource::<Beats>("beats")
            .record_component::<Crew>(bevy_orrery::replay::Schema::new("crew"))
            .record_input::<Hail>("hail")
            .add_systems(Tick, (nudge.in_set(TickSystems::Input), nudge.in_set(TickSystems::React)))
            .add_systems(
                Tick,
                board.after(TickSystems::React).run_if(|clock: Res<Clock>| clock.tick() == 8),
            )
            .add_law(Law::new("beat", Every::WorldSeconds(25.0), beat).sets::<Beats>())
            .add_law(idle_law("listen", Every::Ticks(1000)).reads_closest::<Beats>())
            .add_law(idle_law("answer", Every::Event(EventKind::Impulse)))
            .add_law(idle_law("doomed", Every::Tick))
            .add_law(slow);
        for index in 0..RATES.len() {
            app.add_law(idle_law(&format!("rate {index}"), Every::Ticks(77)).reads::<Beats>());
        }
    })
}

const RATES: [Every; 6] = [
    Every::Tick,
    Every::Ticks(3),
    Every::WorldSeconds(1e5),
    Every::RealSeconds(2.0),
    Every::Change,
    Every::Event(EventKind::Impact),
];

/// Flies the voyage, in ticks of ten world seconds with a snapshot after each.
fn record() -> Recording {
    let mut game = game();
    let step = Duration::from_millis(100);
    game.clock().set_step(step).unwrap();
    game.set_warp(100.0);
    let options = RecordOptions::default().snapshot_every(STEP);
    ReplayCommand::Record(options).run(game.world_mut()).unwrap();
    for group in edits::groups() {
        group.into_iter().for_each(|edit| game.gravity().send(edit));
        run_tick(game.world_mut());
    }

    let world = game.world_mut();
    world.commands().add_law(idle_law("late", Every::Tick).switched_off());
    world.flush();
    let mut laws = world.resource_mut::<Laws>();
    laws.remove("doomed").unwrap();
    for (index, every) in RATES.into_iter().enumerate() {
        laws.set_rate(&format!("rate {index}"), every).unwrap();
    }
    laws.switch("rate 1", false).unwrap();
    game.clock().hold_warp(true);
    run_tick(game.world_mut());
    game.clock().hold_warp(false);

    // A governor with no time to spend sets a limit on the warp.
    game.clock().set_governor(true);
    game.clock().set_frame_budget(Duration::from_nanos(2));
    game.set_warp(1e6);
    run_tick(game.world_mut());
    game.clock().set_governor(false);
    run_tick(game.world_mut());

    // The last tick ends at an event, so its snapshot notes that event as fired.
    game.clock().set_time_scale(TimeScale::PerOrbit(1e-3)).unwrap();
    game.gravity().pause_at_event(id(3), &[EventKind::Apoapsis]);
    game.world_mut().resource_mut::<TickInput<Hail>>().send(Hail(2));
    run_tick(game.world_mut());
    ReplayCommand::Stop.run(game.world_mut()).unwrap();
    assert_eq!(game.messages::<LawError>().len(), 0);
    game.world().resource::<Replay>().recording().unwrap().clone()
}

fn bytes() -> Vec<u8> {
    fs::read(fixture(REPLAY)).unwrap()
}

pub fn stored() -> Recording {
    Recording::from_bytes(&bytes()).unwrap()
}

fn texts() -> Vec<String> {
    layout::snapshots(&bytes()).iter().map(|(snapshot, _)| snapshot.to_ron()).collect()
}

fn sums() -> String {
    texts().iter().map(|text| format!("{:08x}\n", crc32fast::hash(text.as_bytes()))).collect()
}

fn inputs(file: &[u8]) -> Vec<Input> {
    let entries = layout::segments(file).into_iter().flat_map(|segment| segment.entries);
    entries.map(|entry| entry.2).collect()
}

#[test]
#[ignore = "writes the fixtures that are absent"]
fn absent_fixtures_are_written() {
    write_if_absent(REPLAY, record().to_bytes());
    write_if_absent(RON, stored().last_snapshot().unwrap().to_ron() + "\n");
    write_if_absent(RON_SUMS, sums());
}

#[track_caller]
fn assert_has_each_variant<T: DeserializeOwned + Debug>(values: impl Iterator<Item = impl Debug>) {
    let name = |value| format!("{value:?}").split('(').next().unwrap().to_owned();
    let found: BTreeSet<_> = values.map(name).collect();
    assert_eq!(found, variants::<T>().iter().map(ToString::to_string).collect());
}

#[test]
fn it_holds_every_edit_and_every_kind_of_entry_and_section() {
    let segments = layout::segments(&bytes());
    let entries = || segments.iter().flat_map(|segment| &segment.entries);
    let parts = || segments.iter().flat_map(|segment| segment.sections.keys());
    for edit in edits::groups().concat().into_iter().map(Input::Edit) {
        assert!(entries().any(|entry| entry.2 == edit), "{edit:?}");
    }
    assert_has_each_variant::<Phase>(entries().map(|entry| &entry.1));
    assert_has_each_variant::<Input>(entries().map(|entry| &entry.2));
    assert_has_each_variant::<Change>(entries().filter_map(|entry| match &entry.2 {
        Input::Law(bytes) => Some(postcard::from_bytes::<(String, Change)>(bytes).unwrap().1),
        _ => None,
    }));
    let later = [Part::Extensions, Part::ExtensionRows(0, 0)];
    assert_has_each_variant::<Part>(parts().chain(&later));
    assert_has_each_variant::<Key>(parts().filter_map(|part| match part {
        Part::Rows(_, key) => Some(key),
        _ => None,
    }));
    assert!(segments.iter().any(|segment| !segment.game_inputs.is_empty()));
}

#[test]
fn its_snapshots_hold_every_variant() {
    let text: String = texts().concat().split_whitespace().collect();
    let expected = "units:Si units:Km units:Au units:Dimensionless scale:World( scale:PerOrbit( \
        limit:Some held:true epoch:Some scale:Some relativity:true collisions:Ignore \
        collisions:Report collisions:Merge collisions:Bounce integrator:Auto integrator:Gauss \
        integrator:Leapfrog theta:Some theta:None fired:[( mass:Mass mass:Gm drive:Forces \
        drive:Rails drive:Fixed goal:None goal:Some drive:Carried drive:Sgp4 oblateness:Some \
        atmosphere:Some forces:[( Approach( Altitude( dry_mass_given:true manual:Some Impulse( \
        Burn( burn:Some held:Some Inertial( Orbital( direction:Body( local_frame:Some anchor:Some \
        step:Fresh step:Proposed step:Running motion:Rails motion:Integrated \
        motion:SelfGravitating shape:Belt shape:Cluster shape:Cloud shape:Given shape:Spent \
        arc:Some arc:None gone:[1 blocks:[( members:[( key:Resource key:Body key:Other";
    let absent: Vec<_> = expected.split_whitespace().filter(|part| !text.contains(part)).collect();
    assert_eq!(absent, [""; 0]);
}

#[test]
fn its_snapshots_have_their_stored_ron() {
    let text = text_of(RON);
    assert_eq!(stored().last_snapshot().unwrap().to_ron(), text.trim_end());
    let last = layout::segments(&bytes()).pop().unwrap();
    assert_eq!(layout::sections(&Snapshot::from_ron(&text).unwrap()), last.sections);
    assert_eq!(sums(), text_of(RON_SUMS));
}

#[test]
fn a_fired_event_of_each_kind_is_stored_as_its_index() {
    let text = text_of(RON);
    let head = |kind: &str| {
        let text = text.replace("kind: Apoapsis", &format!("kind: {kind}"));
        let bytes = Snapshot::from_ron(&text).unwrap().to_bytes();
        assert_eq!(Snapshot::from_bytes(&bytes).unwrap().to_ron(), text.trim_end());
        layout::segments(&bytes)[0].sections[&Part::Head].clone()
    };
    let (first, second) = (head("Periapsis"), head("Apoapsis"));
    let at = first.iter().zip(&second).position(|(a, b)| a != b).unwrap();
    for (index, kind) in (0..12).zip(variants::<EventKind>()) {
        assert_eq!(head(kind)[at], index, "{kind}");
    }
}

/// The laws and the game's values are bytes inside a section, which only a world decodes.
#[test]
fn each_snapshot_comes_out_of_a_world_as_it_went_in() {
    for (snapshot, stored) in layout::snapshots(&bytes()) {
        let mut game = game();
        snapshot.restore(game.world_mut()).unwrap();
        let again = Snapshot::capture(game.world_mut()).unwrap();
        assert_eq!(layout::sections(&again), stored, "at tick {}", snapshot.tick());
    }
}

#[test]
fn the_same_inputs_are_journalled_as_the_same_bytes() {
    // Where ticks end and what the governor does depend on the arithmetic and the wall clock.
    let [found, stored] = [record().to_bytes(), bytes()].map(|file| {
        let mut inputs = inputs(&file);
        inputs.retain(|input| matches!(input, Input::Edit(_) | Input::Law(_)));
        inputs
    });
    assert_eq!(found, stored);
}

#[test]
fn it_plays_to_its_end() {
    let (recording, mut game) = (stored(), game());
    ReplayCommand::Play(recording.clone()).run(game.world_mut()).unwrap();
    for _ in 0..recording.last_tick() {
        run_tick(game.world_mut());
    }
    let replay = game.world().resource::<Replay>();
    assert!(replay.recording().unwrap().to_bytes() == bytes());
    assert_eq!((game.clock().tick(), game.clock().is_paused()), (recording.last_tick(), true));
    // Under any arithmetic, the snapshots hold a playback on its course.
    let last = layout::segments(&bytes()).pop().unwrap();
    assert_eq!(layout::sections(&Snapshot::capture(game.world_mut()).unwrap()), last.sections);
}

#[test]
fn its_playback_is_pinned() {
    use core::fmt::Write;

    let (recording, mut game) = (stored(), game());
    let mut log = String::new();
    ReplayCommand::Play(recording.clone()).run(game.world_mut()).unwrap();
    while game.clock().tick() < recording.last_tick() {
        bevy_orrery::clock::run_tick(game.world_mut());
        let snapshot = Snapshot::capture(game.world_mut()).unwrap();
        writeln!(log, "tick {}: snapshot {:016x}", snapshot.tick(), snapshot.checksum()).unwrap();
    }
    let drift = game.world().resource::<Replay>().first_drift().map(ToString::to_string);
    writeln!(log, "drift: {drift:?}").unwrap();
    crate::guards::pinned::check_pin("stored_voyage", &log);
}
