//! A game's own types in saves and replays: whatever serde attributes they have, and once they change.

use core::fmt::Debug;
use std::{
    collections::{HashMap, HashSet},
    net::Ipv4Addr,
};

use bevy_orrery::{
    gravity::NamedForce,
    laws::Matched,
    replay::{CodeKind, ReplayError},
};
use serde::de::DeserializeOwned;

use super::{format::fixture, *};

trait Value: Clone + Debug + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Clone + Debug + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static> Value
    for T
{
}

/// A value as a component, an input and a force.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Part<T>(T);

#[derive(Resource, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Setting<T>(T);

impl<T: Value> Force for Part<T> {
    const NAME: &str = "part";

    fn acceleration(&self, _: &ForceInput) -> DVec3 {
        DVec3::ZERO
    }
}

/// The values that game logic was handed, with the way that each came.
#[derive(Resource)]
struct Seen<T>(Vec<(&'static str, T)>);

fn game_of<T: Value>() -> Game {
    Game::with(Units::Km, |app| {
        app.record_component::<Part<T>>("part")
            .record_resource::<Setting<T>>("setting")
            .record_input::<Part<T>>("input")
            .add_force::<Part<T>>();
    })
}

fn game_with_logic<T: Value>() -> Game {
    let hear = |inputs: Res<TickInput<Part<T>>>, mut seen: ResMut<Seen<T>>| {
        seen.0.extend(inputs.iter().map(|input| ("input", input.0.clone())));
    };
    let gather = |setting: Res<Setting<T>>| Some(setting.0.clone());
    let apply = |In(value): In<T>, mut seen: ResMut<Seen<T>>| seen.0.push(("job", value));
    let matched = |setting: Res<Matched<Setting<T>>>, mut seen: ResMut<Seen<T>>| {
        seen.0.push(("matched", Setting::clone(&setting).0));
    };
    let touch = |mut setting: ResMut<Setting<T>>| setting.set_changed();
    let mut game = game_of::<T>();
    game.insert_resource(Seen::<T>(Vec::new()))
        .add_systems(Tick, hear.in_set(TickSystems::Input))
        .add_law(Law::new("set", Every::Tick, touch).sets::<Setting<T>>())
        .add_law(Law::back_synchronised("job", Every::Ticks(1), 0.05, gather, |x| x, apply))
        .add_law(Law::new("matched", Every::Tick, matched).reads_closest::<Setting<T>>());
    game
}

fn ship(game: &mut Game) -> Entity {
    game.gravity().find("Ship").unwrap().entity()
}

/// Checks a value in each of its roles, by way of a file and another app.
#[track_caller]
fn assert_survives<T: Value>(value: T) {
    let mut game = game_with_logic::<T>();
    let (_, craft) = game.earth_and_ship();
    game.world_mut().entity_mut(craft).insert(Part(value.clone()));
    game.insert_resource(Setting(value.clone()));
    game.gravity().set_force(craft, &Part(value.clone()));
    game.frames(2);
    game.record();
    game.world_mut().resource_mut::<TickInput<Part<T>>>().send(Part(value.clone()));
    // The job that ends in these ticks began before them, so its input comes from the file.
    game.frames(3);
    let file = game.stop().to_bytes();
    assert_eq!(file[11..13], [2, 0], "the release must call this file too new");

    let mut other = game_with_logic::<T>();
    other.replay(ReplayCommand::Play(Recording::from_bytes(&file).unwrap()));
    other.ticks(3);
    let craft = ship(&mut other);
    assert_eq!(other.get::<Part<T>>(craft).0, value);
    assert_eq!(other.world().resource::<Setting<T>>().0, value);
    assert_eq!(other.gravity().body(craft).unwrap().forces()[0].get(), Some(Part(value.clone())));
    let seen = &other.world().resource::<Seen<T>>().0;
    assert!(seen.iter().all(|(_, seen)| *seen == value), "{seen:?}");
    for way in ["input", "job", "matched"] {
        assert!(seen.iter().any(|seen| seen.0 == way), "no {way} in {seen:?}");
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Plain {
    Off,
    Level(u8),
    Between(i8, i8),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Internal {
    Idle,
    Link { address: Ipv4Addr, mode: Plain, aim: DVec3 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "with")]
enum Adjacent {
    Idle,
    Pair(u8, String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged {
    Nothing,
    Count(u32),
    Ratio(f64),
    Named { name: String, mode: Plain },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Sparse {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    note: Option<char>,
    count: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Flat {
    #[serde(flatten)]
    sparse: Sparse,
    #[serde(flatten)]
    rest: HashMap<String, u8>,
}

/// Floats that are equal only if their bits are.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Bits {
    Of { wide: f64, narrow: f32 },
}

impl PartialEq for Bits {
    fn eq(&self, other: &Self) -> bool {
        let bits = |Self::Of { wide, narrow }: &Self| (wide.to_bits(), narrow.to_bits());
        bits(self) == bits(other)
    }
}

#[test]
fn any_ordinary_serde_type_survives_in_each_role() {
    let (address, mode) = (Ipv4Addr::new(192, 0, 2, 1), Plain::Between(-1, 1));
    let floats = [
        (0x7ff8_0000_dead_beef, 0xffc0_1234),
        (f64::NEG_INFINITY.to_bits(), f32::INFINITY.to_bits()),
        (1 << 63, 1),
    ];
    assert_survives((
        [Internal::Idle, Internal::Link { address, mode, aim: DVec3::X / 3.0 }],
        [Adjacent::Idle, Adjacent::Pair(1, "é".into())],
        [Untagged::Nothing, Untagged::Count(3), Untagged::Ratio(3.0)],
        Untagged::Named { name: "a".into(), mode: Plain::Off },
        [Sparse { note: None, count: -1 }, Sparse { note: Some('x'), count: i64::MIN }],
        Flat {
            sparse: Sparse { note: None, count: 7 },
            rest: (0..9).map(|number| (number.to_string(), number)).collect(),
        },
        HashMap::<_, _>::from([((1_u8, true), Plain::Level(2)), ((2, false), Plain::Off)]),
        (0..20).collect::<HashSet<u16>>(),
        (u128::MAX, i128::MIN, WorldTime::MAX, ()),
        floats.map(|(a, b)| Bits::Of { wide: f64::from_bits(a), narrow: f32::from_bits(b) }),
    ));
}

#[test]
fn an_option_in_an_option_survives() {
    assert_survives((Some(None::<u8>), None::<Option<u8>>, Some(())));
}

#[test]
fn an_entity_in_a_tagged_enum_survives() {
    #[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Goal {
        Follow {
            #[entities]
            leader: Entity,
        },
    }
    let build = || Game::with(Units::Km, |app| _ = app.record_component::<Goal>("goal"));
    let (mut game, mut other) = (build(), build());
    let (earth, craft) = game.earth_and_ship();
    game.world_mut().entity_mut(craft).insert(Goal::Follow { leader: earth });
    (0..9).for_each(|_| _ = other.spawn(()));
    Snapshot::from_ron(&game.snapshot().to_ron()).unwrap().restore(other.world_mut()).unwrap();
    let (leader, craft) = (other.gravity().find("Earth").unwrap().entity(), ship(&mut other));
    assert_eq!(other.get::<Goal>(craft), Goal::Follow { leader });
}

#[test]
fn a_value_that_would_not_come_back_is_refused_by_name_and_the_old_save_stays() {
    /// Reading takes the first variant that fits.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Ambiguous {
        Narrow(u8),
        Wide(u64),
    }
    let (folder, mut game) = (tempfile::tempdir().unwrap(), game_of::<Ambiguous>());
    let path = folder.path().join("save");
    game.insert_resource(Setting(Ambiguous::Narrow(1)));
    game.replay(ReplayCommand::Save(path.clone()));
    let old = std::fs::read(&path).unwrap();
    game.insert_resource(Setting(Ambiguous::Wide(1)));
    let error = ReplayCommand::Save(path.clone()).run(game.world_mut()).unwrap_err();
    assert!(matches!(&error, ReplayError::TypeData { name, .. } if name == "setting"), "{error}");
    assert_eq!(std::fs::read(&path).unwrap(), old);

    let (_, craft) = game.earth_and_ship();
    game.gravity().set_force(craft, &Part(Ambiguous::Wide(1)));
    game.frames(1);
    let trouble = game.messages::<Trouble>()[0].to_string();
    assert!(trouble.contains("\"part\"") && trouble.contains("does not read back"), "{trouble}");
}

/// What a game with the type `New` makes of a save that holds `old`, or `None` if it refuses the
/// save by the type's name.
#[track_caller]
fn changed<Old: Value, New: Value>(old: Old) -> Option<New> {
    let build = |set_up: fn(&mut App) -> &mut App| Game::with(Units::Km, |app| _ = set_up(app));
    let mut game = build(|app| app.record_resource::<Setting<Old>>("setting"));
    let mut later = build(|app| app.record_resource::<Setting<New>>("setting"));
    game.insert_resource(Setting(old));
    match Snapshot::from_bytes(&game.snapshot().to_bytes()).unwrap().restore(later.world_mut()) {
        Ok(()) => Some(later.world().resource::<Setting<New>>().0.clone()),
        Err(ReplayError::TypeData { name, .. }) if name == "setting" => None,
        Err(error) => panic!("{error}"),
    }
}

macro_rules! values {
    ($($item:item)*) => {$(#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)] $item)*};
}

#[test]
fn a_changed_type_loads_rightly_or_is_refused_by_name() {
    values! {
        struct Hold { ore: u32, ice: Option<u32> }
        struct Swapped { ice: Option<u32>, ore: u32 }
        struct Renamed { ore: u32, water: Option<u32> }
        struct Fewer { ore: u32 }
        enum Reordered { Between(i8, i8), Level(u8), Off }
        struct Both { a: Option<Option<u8>>, b: Option<Option<u8>> }
        struct Turned { b: Option<Option<u8>>, a: Option<Option<u8>> }
    }
    let hold = Hold { ore: 1, ice: Some(2) };
    assert_eq!(changed(hold.clone()), Some(Swapped { ice: Some(2), ore: 1 }));
    assert_eq!(changed(Plain::Off), Some(Reordered::Off));
    assert_eq!(changed::<_, Renamed>(hold.clone()), None);
    assert_eq!(changed::<_, Fewer>(hold), None);
    assert_eq!(changed::<_, Hold>(Fewer { ore: 1 }), None);
    assert_eq!(changed::<_, i32>(7_u32), None);
    assert_eq!(changed::<_, f32>(0.1_f64), None);
    assert_eq!(changed::<_, u128>(-1_i128), None);
    assert_eq!(changed::<_, (u32, u8)>((1_u8, 2_u32)), None);
    assert_eq!(changed::<_, Turned>(Both { a: Some(None), b: Some(Some(1)) }), None);
}

/// [`Wind`] as a later version of its game has it.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Gust<const VERSION: u32> {
    steady: DVec3,
    extra: f64,
}

impl<const VERSION: u32> Force for Gust<VERSION> {
    const NAME: &str = "wind";
    const VERSION: u32 = VERSION;

    fn migrate(stored: &NamedForce) -> Option<Self> {
        let Wind(steady) = stored.at_version(VERSION - 1)?;
        Some(Self { steady, extra: 0.0 })
    }

    fn acceleration(&self, _: &ForceInput) -> DVec3 {
        self.steady * (1.0 + self.extra)
    }
}

fn gusty_game<const VERSION: u32>() -> Game {
    Game::with(Units::Km, |app| _ = app.add_force::<Gust<VERSION>>())
}

#[test]
fn a_force_that_gained_a_field_is_migrated() {
    let ((recording, mut flown), mut game) = (kite_flight(), gusty_game::<2>());
    game.play_out(recording);
    assert_eq!((game.gravity().checksum(), game.first_drift()), (flown.gravity().checksum(), None));

    game.replay(ReplayCommand::Load(fixture("v1.save")));
    let wind = game.gravity().find("Kite").unwrap().forces()[0].get();
    assert_eq!(wind, Some(Gust::<2> { steady: DVec3::Y * 1e-3, extra: 0.0 }));
}

#[test]
fn a_force_that_does_not_fit_is_refused_by_name() {
    let (recording, mut flown) = kite_flight();
    for (mut game, words) in [
        (gusty_game::<1>(), "raise its VERSION"),
        (gusty_game::<3>(), "stored as version 1, but are version 3"),
    ] {
        let world = game.world_mut();
        let play = ReplayCommand::Play(recording.clone()).run(world);
        for result in [play, flown.snapshot().restore(world)] {
            let error = result.unwrap_err().to_string();
            assert!(error.starts_with("the parameters of the force \"wind\""), "{error}");
            assert!(error.contains(words), "{error}");
        }
    }
}

#[test]
fn the_bytes_of_a_described_value_are_as_documented() {
    let force = NamedForce::new(&Part(Sparse { note: None, count: 5 }));
    let (_, bytes): (String, Vec<u8>) =
        postcard::from_bytes(&postcard::to_allocvec(&force).unwrap()).unwrap();
    let hash = |steps: &[u8]| {
        let mix = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        crc32fast::hash(&steps.iter().fold(0xcbf2_9ce4_8422_2325, mix).to_le_bytes())
    };
    let sum = hash(b"struct\xff").wrapping_add(hash(b"struct\xffcount\xffi64\xff\xff"));
    let mark = b"\xff\xfe\xfd\xfc\xfb\xfa\xf9\xff";
    let parts: [&[u8]; 5] = [mark, &[0], &sum.to_le_bytes(), b"\x81\xa5count\x05", &[1, 0, 0, 0]];
    assert_eq!(bytes, parts.concat());
}

#[test]
fn the_games_state_in_files_of_version_1_is_compared_as_it_was_stored() {
    let in_game = |game: &mut Game| {
        let notices = game.messages::<ReplayNotice>();
        notices.iter().any(|it| matches!(it, ReplayNotice::Drifted(it) if it.in_game_state()))
    };
    let old = Recording::open(fixture("v1.kinds.replay")).unwrap();
    let short = Recording::from_code(&old.to_code(CodeKind::Short)).unwrap();
    for recording in [short, old] {
        let mut game = super::format_kinds::harbour_game();
        game.replay(ReplayCommand::Play(recording));
        game.ticks(100);
        assert!(!in_game(&mut game));
    }
}

#[test]
fn a_save_made_after_loading_one_of_version_1_is_described() {
    let (folder, mut game) = (tempfile::tempdir().unwrap(), super::format_kinds::harbour_game());
    let path = folder.path().join("save");
    game.replay(ReplayCommand::Load(fixture("v1.kinds.replay")));
    game.replay(ReplayCommand::Save(path.clone()));
    let mut later = Game::with(Units::Km, |app| _ = app.record_resource::<Setting<i32>>("minutes"));
    let result = ReplayCommand::Load(path).run(later.world_mut());
    assert!(matches!(result, Err(ReplayError::TypeData { .. })), "{result:?}");
    game.ticks(1);
    assert_eq!(game.snapshot().to_bytes()[11], 2);
}
