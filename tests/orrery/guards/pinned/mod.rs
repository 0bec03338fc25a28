//! Whole runs whose every bit is pinned in `tests/orrery/data/pins/`, one file for each.
//!
//! The pins are what the engine computed, so they show that it has not changed, and not that it is
//! right. After a deliberate change of the arithmetic, with an accuracy test beside it,
//! `ORRERY_PIN=1 cargo test guards::pinned` writes them again. The package `platforms` includes this
//! module, to hold other CPUs to the same pins.

mod collisions;
mod crowds;
mod flight;
mod motion;
pub mod props;
mod scenarios;

use core::{fmt::Write, time::Duration};
use std::{collections::BTreeMap, env};

use bevy::{
    math::{DQuat, DVec3},
    tasks::{ComputeTaskPool, TaskPoolBuilder},
};
use bevy_orrery::gravity::{
    Atmosphere,
    BodyMass::{self, Gm, Mass},
    BodySpec, NamedForce, Oblateness, Placement, SwarmSpec,
};

use bevy_orrery::prelude::*;
use props::*;
use serde::Serialize;

use crate::{
    element_sets::{HIGH, LOW},
    files,
    game::{EARTH_GM, Game, STEP},
};

/// The variable that sets the number of compute threads, in a process that runs only these tests.
pub const THREADS: &str = "ORRERY_PINNED_THREADS";
const DAY: f64 = 86_400.0;

/// A CRC-32 of a series of values.
#[derive(Default)]
struct Digest(crc32fast::Hasher);

impl Digest {
    fn add(&mut self, value: impl Serialize) {
        self.0.update(&postcard::to_allocvec(&value).unwrap());
    }

    fn add_event(&mut self, event: &OrbitEvent) {
        self.add((event.time(), event.kind(), event.state()));
        self.add((event.body(), event.name(), event.other(), event.other_name()));
    }

    fn hex(&self) -> String {
        format!("{:08x}", self.0.clone().finalize())
    }
}

/// A game, and the log of its run.
struct Run {
    game: Game,
    log: String,
    /// Every event and trouble so far, in order.
    reports: Digest,
    /// How many there were of each kind.
    tally: BTreeMap<String, usize>,
}

impl Run {
    fn new(units: Units) -> Self {
        if let Ok(threads) = env::var(THREADS) {
            let threads = threads.parse().unwrap();
            let pool = || TaskPoolBuilder::new().num_threads(threads).build();
            assert_eq!(ComputeTaskPool::get_or_init(pool).thread_num(), threads);
        }
        let mut game = Game::with(units, |app| _ = app.add_force::<Sail>());
        game.gravity().measure_conservation(true);
        Self { game, log: String::new(), reports: Digest::default(), tally: BTreeMap::new() }
    }

    /// A run in km with a spinning Earth and the Moon.
    fn earth_and_moon() -> (Self, BodyId, BodyId) {
        let mut run = Self::new(Units::Km);
        let origin = Placement::World(StateVector::default());
        let earth = run.add("Earth", Motion::Massive, Gm(EARTH_GM), 6378.0, origin);
        run.edit(Edit::SetSpin(earth, DVec3::Z * 7.292e-5));
        let moon = run.add("Moon", Motion::Massive, Gm(4902.8), 1737.0, orbit(earth, 384e3, 0.05));
        (run, earth, moon)
    }

    fn frame(&mut self, length: Duration) {
        self.game.frame(length);
        for event in self.game.messages::<OrbitEvent>() {
            self.reports.add_event(&event);
            *self.tally.entry(format!("{:?}", event.kind())).or_default() += 1;
        }
        for trouble in self.game.messages::<Trouble>() {
            let fields = format!("{trouble:?}");
            self.reports.add((&fields, trouble.to_string()));
            *self.tally.entry(fields.split(' ').next().unwrap().into()).or_default() += 1;
        }
    }

    fn edit(&mut self, edit: Edit) {
        self.game.gravity().send(edit);
        self.frame(Duration::ZERO);
    }

    fn edits(&mut self, edits: impl IntoIterator<Item = Edit>) {
        edits.into_iter().for_each(|edit| self.game.gravity().send(edit));
        self.frame(Duration::ZERO);
    }

    fn add(
        &mut self,
        name: &str,
        motion: Motion,
        mass: BodyMass,
        radius: f64,
        place: Placement,
    ) -> BodyId {
        let spec = BodySpec::new(motion, mass, place).with_name(name).with_radius(radius);
        self.edit(Edit::Spawn(Box::new(spec)));
        self.id(name)
    }

    /// Adds a craft of a tonne with no size.
    fn craft(&mut self, name: &str, place: Placement) -> BodyId {
        self.add(name, Motion::Craft, Mass(1000.0), 0.0, place)
    }

    #[track_caller]
    fn id(&mut self, name: &str) -> BodyId {
        self.game.gravity().find(name).expect(name).id()
    }

    fn motion(&mut self, body: BodyId) -> Motion {
        self.game.gravity().body(body).unwrap().motion()
    }

    /// Runs on by this many world seconds, in a few ticks, and logs the state there.
    fn pass(&mut self, seconds: f64) {
        let end = self.game.gravity().time() + secs(seconds);
        self.game.set_warp(seconds / 3.3 / STEP.as_secs_f64());
        self.game.clock().pause_at(end);
        while !self.game.clock().is_paused() {
            self.frame(STEP);
        }
        self.game.clock().resume();
        self.note();
    }

    /// Makes each edit, and runs on for this long after each.
    fn one_by_one(&mut self, seconds: f64, edits: impl IntoIterator<Item = Edit>) {
        for edit in edits {
            self.edit(edit);
            self.pass(seconds);
        }
    }

    fn note(&mut self) {
        let snapshot = Snapshot::capture(self.game.world_mut()).unwrap().checksum();
        let (gravity, mut reads) =
            (self.game.world().resource::<OrbitalGravity>(), Digest::default());
        for body in gravity.bodies() {
            let primary = body.primary().map(|primary| (primary.id(), body.relative_to(primary)));
            reads.add((body.state(), primary, body.mass(), body.orientation(), body.thrust()));
            reads.add(self.game.get::<WorldPosition>(body.entity()));
            reads.add(gravity.frame_of(body).map(|frame| {
                (frame.state_of(body), frame.tidal_acceleration(DVec3::ONE), frame.spin())
            }));
        }
        for swarm in gravity.swarms() {
            let sample = swarm.indices().step_by(1 + swarm.count() / 50);
            sample.for_each(|index| reads.add(swarm.state(index)));
        }
        let drift = gravity.conservation().map_or("none".into(), |drift| {
            let mut digest = Digest::default();
            digest.add((drift.energy_drift(), drift.angular_momentum_drift()));
            digest.hex()
        });
        let (time, state, steps) = (gravity.time().as_secs(), gravity.checksum(), gravity.steps());
        let (reads, reports) = (reads.hex(), self.reports.hex());
        writeln!(
            self.log,
            "{time} s: state {state:016x} snapshot {snapshot:016x} reads {reads} \
             reports {reports} drift {drift} steps {steps}"
        )
        .unwrap();
    }

    /// Saves the run, and goes on from the bytes of the save.
    fn reload(&mut self) {
        let bytes = Snapshot::capture(self.game.world_mut()).unwrap().to_bytes();
        let save = Recording::from_bytes(&bytes).unwrap().trusted().last_snapshot().unwrap();
        save.restore(self.game.world_mut()).unwrap();
        self.game.gravity().measure_conservation(true);
    }

    fn predict(&mut self, body: BodyId, request: Predict) {
        let (path, mut digest) =
            (self.game.gravity().predict(body, &request).unwrap(), Digest::default());
        path.points().iter().for_each(|point| digest.add((point.time, point.state, point.mass)));
        path.events().iter().for_each(|event| digest.add_event(event));
        let (points, events, ending) = (path.points().len(), path.events().len(), path.ending());
        let digest = digest.hex();
        writeln!(self.log, "prediction {digest}: {points} points, {events} events, {ending:?}")
            .unwrap();
    }

    /// Holds the log to its pin. The run must have met the `kinds` of event and trouble, and have
    /// had no edit refused unless `Refused` is one of them.
    #[track_caller]
    fn check(mut self, name: &str, kinds: &str) {
        writeln!(self.log, "{:?}", self.tally).unwrap();
        let met = |kind| self.tally.contains_key(kind);
        let is_on_course =
            kinds.split_whitespace().all(met) && met("Refused") == kinds.contains("Refused");
        assert!(is_on_course, "{name} is meant to meet {kinds:?}, but gives\n{}", self.log);
        check_pin(name, &self.log);
    }
}

#[track_caller]
pub fn check_pin(name: &str, log: &str) {
    let path = format!("tests/orrery/data/pins/{name}.txt");
    if env::var_os("ORRERY_PIN").is_some() && env::var_os(THREADS).is_none() {
        files::write(&path, log.as_bytes());
    }
    let pin = String::from_utf8(files::read(&path)).unwrap();
    let line = 1 + pin.lines().zip(log.lines()).take_while(|(a, b)| a == b).count();
    assert!(
        pin.lines().eq(log.lines()),
        "{name} differs from line {line} on. It gives\n{log}\nand its pin is\n{pin}"
    );
}

/// A tilted ellipse.
fn orbit(parent: BodyId, semi_major_axis: f64, eccentricity: f64) -> Placement {
    let elements = Elements::new(semi_major_axis, eccentricity).with_inclination(0.3);
    Placement::Orbit(parent, elements.with_node(0.7).with_mean_anomaly(1.1))
}

fn near(parent: BodyId, position: [f64; 3], velocity: [f64; 3]) -> Placement {
    Placement::Relative(parent, state(position, velocity))
}

fn at(position: [f64; 3], velocity: [f64; 3]) -> Placement {
    Placement::World(state(position, velocity))
}
