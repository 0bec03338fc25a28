//! Motion kinds, thrust, events, collisions and forces, as a game uses them. Units are km and s
//! unless a test says otherwise.

mod air;
mod collisions;
mod events;
mod mission;
mod motion;
mod primaries;
mod satellites;
mod stacks;
mod stalls;
mod thrust;

use core::f64::consts::TAU;

use bevy::{math::DVec3, prelude::*};
use bevy_orrery::{gravity::BodyView, orbit::Conic, prelude::*};

use crate::game::{EARTH_GM, Game, STEP, assert_at, assert_near};

const MOON_GM: f64 = 4902.8;
const EARTH_RADIUS: f64 = 6378.0;
/// Standard gravity in km/s².
const G0: f64 = 0.009_806_65;

/// The messages that game logic has read.
#[derive(Resource, Default)]
struct Heard {
    events: Vec<OrbitEvent>,
    troubles: Vec<String>,
}

fn listen(
    mut events: MessageReader<OrbitEvent>,
    mut troubles: MessageReader<Trouble>,
    mut heard: ResMut<Heard>,
) {
    heard.events.extend(events.read().cloned());
    heard.troubles.extend(troubles.read().map(ToString::to_string));
}

fn new_game(units: Units) -> Game {
    Game::with(units, |app| {
        app.init_resource::<Heard>().add_systems(Tick, listen.in_set(TickSystems::React));
    })
}

/// Flies one set-up in a single tick and in some three hundred, and checks that both end with the
/// same bits and events, and without trouble. Returns one game and what `set_up` gave for it.
#[track_caller]
fn at_two_warps<T>(units: Units, seconds: f64, set_up: impl Fn(&mut Game) -> T) -> (Game, T) {
    let [(mut slow, _), (mut fast, found)] = [0.2, 100.0].map(|runs_a_second| {
        let mut game = new_game(units);
        let found = set_up(&mut game);
        game.run_to(seconds, seconds * runs_a_second);
        (game, found)
    });
    assert_eq!(fast.troubles(), [""; 0]);
    assert_eq!(slow.story(), fast.story());
    assert_eq!(slow.gravity().checksum(), fast.gravity().checksum());
    (fast, found)
}

/// The text of a scenario in `data/scenarios`.
fn stored(name: &str) -> String {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/orrery/data/scenarios");
    std::fs::read_to_string(format!("{folder}/{name}.orrery.ron")).unwrap()
}

fn started(text: &str) -> Game {
    let mut game = new_game(Units::Si);
    Scenario::from_ron(text).unwrap().load(game.world_mut()).unwrap();
    game
}

/// Flies a scenario at once, and again in many ticks with the governor on and through several
/// saves. Both must end with the same bits and events. Returns the first game.
#[track_caller]
fn flown(text: &str, seconds: f64) -> Game {
    let (mut straight, mut broken) = (started(text), started(text));
    straight.run_to(seconds, seconds * 100.0);
    broken.clock().set_governor(true);
    for share in [0.003, 0.21, 0.5, 0.77, 1.0] {
        broken.run_to(seconds * share, seconds);
        broken.reload();
    }
    assert_eq!(straight.story(), broken.story());
    assert_eq!(straight.gravity().checksum(), broken.gravity().checksum());
    straight
}

fn secs(seconds: f64) -> WorldTime {
    WorldTime::from_secs(seconds)
}

fn burn(start: f64, seconds: f64, thrust: Thrust) -> Maneuver {
    Maneuver::burn(secs(start), secs(seconds), thrust)
}

/// An event without its entities, which differ from game to game.
type Line = (WorldTime, EventKind, BodyId, Option<BodyId>, StateVector);

impl Game {
    fn reload(&mut self) {
        let bytes = Snapshot::capture(self.world_mut()).unwrap().to_bytes();
        Snapshot::from_bytes(&bytes).unwrap().restore(self.world_mut()).unwrap();
    }

    #[track_caller]
    fn named(&self, name: &str) -> BodyView<'_> {
        self.world().resource::<OrbitalGravity>().find(name).unwrap()
    }

    fn primary_of(&self, name: &str) -> Option<&str> {
        self.named(name).primary().map(BodyView::name)
    }

    fn between(&self, name: &str, origin: &str) -> StateVector {
        self.named(name).relative_to(self.named(origin)).unwrap()
    }

    fn body_view(&self, body: Entity) -> BodyView<'_> {
        self.world().resource::<OrbitalGravity>().body(body).unwrap()
    }

    fn edit(&mut self, edit: Edit<Entity>) {
        self.gravity().send(edit);
    }

    fn troubles(&self) -> &[String] {
        &self.world().resource::<Heard>().troubles
    }

    fn events(&self) -> &[OrbitEvent] {
        &self.world().resource::<Heard>().events
    }

    fn events_of(&self, kind: EventKind) -> Vec<&OrbitEvent> {
        self.events().iter().filter(|event| event.kind() == kind).collect()
    }

    fn times(&self, kind: EventKind) -> Vec<f64> {
        self.events_of(kind).iter().map(|event| event.time().as_secs()).collect()
    }

    #[track_caller]
    fn only(&self, kind: EventKind) -> &OrbitEvent {
        let [event] = self.events_of(kind)[..] else { panic!("{:#?}", self.events()) };
        event
    }

    fn story(&self) -> Vec<Line> {
        self.events().iter().map(|e| (e.time(), e.kind(), e.body(), e.other(), e.state())).collect()
    }

    fn solid_earth(&mut self) -> Entity {
        self.spawn((Name::new("Earth"), Body::massive_gm(EARTH_GM), Radius(EARTH_RADIUS)))
    }

    /// Spawns a craft of 1,000 kg.
    fn ship(&mut self, place: impl Bundle) -> Entity {
        self.spawn((Name::new("Ship"), Body::craft().with_mass(1000.0), place))
    }

    /// Runs frames until something pauses the clock.
    #[track_caller]
    fn run_to_pause(&mut self) {
        self.clock().resume();
        for _ in 0..10_000 {
            self.frame(STEP);
            if self.clock().is_paused() {
                return;
            }
        }
        panic!("the clock never paused");
    }

    fn start_recording(&mut self) {
        ReplayCommand::Record(RecordOptions::default()).run(self.world_mut()).unwrap();
    }

    fn end_recording(&mut self) -> Recording {
        ReplayCommand::Stop.run(self.world_mut()).unwrap();
        self.world().resource::<Replay>().recording().unwrap().clone()
    }
}
