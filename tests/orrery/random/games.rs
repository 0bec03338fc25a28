//! Random games. Each is played with pauses, saves, seeks and perhaps the governor, and then again
//! with none of those, in ticks that end at the same world times. Game logic must see no difference.

use core::mem::{replace, take};
use core::{f64::consts::TAU, time::Duration};
use std::thread::sleep;

use bevy::math::DVec3;
use bevy_orrery::gravity::{
    Atmosphere, BodyMass, BodySpec, BodyView, Placement, SwarmSpec, SystemKind,
};
use bevy_orrery::replay::{ReplayError, ReplayMode};
use bevy_orrery::{clock::run_tick, prelude::*, units::Epoch};

use super::dice::Dice;
use super::edits::{Author, EARTH_RADIUS, KINDS};
use super::seeds::{self, Outcome, Stop, note, require};
use super::session::{Action, LAWS, Session, Sight, Turn};
use crate::game::{EARTH_GM, STEP};

/// The bounds on the work of a tick, which spans at most a few of the shortest orbit.
const MOST_STEPS: u64 = 20_000;
const MOST_EVENTS: usize = 2000;
/// A body on an orbit of fewer seconds is despawned, since the work that it asks for is real.
const SHORTEST_ORBIT: f64 = 60.0;
/// The clock's default budget for a frame.
const USUAL_BUDGET: Duration = Duration::from_millis(14);
/// The ticks in a row that may wait for the background, with an edit before each and without.
const MOST_WAITS: [usize; 2] = [60, 1000];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Crowd {
    None,
    /// Enough of either for steps in the background.
    Attractors,
    Particles,
}

#[derive(Clone, Copy, Debug)]
struct Rules {
    crowd: Crowd,
    governor: bool,
    tick_seconds: f64,
    hostility: f64,
}

impl Rules {
    fn new(seed: u64, dice: &mut Dice) -> Self {
        let crowd = match seed % 250 {
            7 => Crowd::Attractors,
            11 => Crowd::Particles,
            _ => Crowd::None,
        };
        let hostility = dice.pick(&[0.0, 0.03, 0.15]);
        if crowd != Crowd::None {
            return Self { crowd, governor: true, tick_seconds: 5.0, hostility };
        }
        let governor = dice.chance(0.5);
        Self { crowd, governor, tick_seconds: dice.magnitude(3.0, 200.0), hostility }
    }

    fn warp(self) -> f64 {
        self.tick_seconds / STEP.as_secs_f64()
    }
}

/// The edits that make a crowd around Earth.
fn crowd(kind: Crowd, dice: &mut Dice, earth: BodyId) -> Vec<Edit> {
    let rock = |_| {
        let orbit = Elements::new(dice.between(2e4, 9e4), 0.1)
            .with_inclination(dice.between(0.0, 1.0))
            .with_mean_anomaly(dice.between(0.0, TAU));
        let spec =
            BodySpec::new(Motion::Massive, BodyMass::Gm(1e-3), Placement::Orbit(earth, orbit));
        Edit::Spawn(Box::new(spec))
    };
    match kind {
        Crowd::None => Vec::new(),
        Crowd::Attractors => (0..2060).map(rock).collect(),
        Crowd::Particles => {
            let disc = Particles::belt(1510, Belt::new(2e4, 5e4)).with_mass(1e20);
            let swarm = SwarmSpec::self_gravitating(10.0, 100.0).around(earth).with(disc);
            vec![Edit::SpawnSwarm(Box::new(swarm))]
        }
    }
}

/// Whether a body flies an orbit under [`SHORTEST_ORBIT`] around any other.
fn is_on_tight_orbit(gravity: &OrbitalGravity, body: BodyView) -> bool {
    let flies = matches!(body.motion(), Motion::Craft | Motion::Massive | Motion::Rails);
    let mut centres = gravity.bodies().take(24).filter(|other| other.gm() + body.gm() > 0.0);
    flies
        && centres.any(|centre| {
            let (gm, state) = (centre.gm() + body.gm(), body.relative_to(centre).unwrap());
            let axis = 1.0 / (2.0 / state.position.length() - state.velocity.length_squared() / gm);
            axis > 0.0 && TAU * axis * (axis / gm).sqrt() < SHORTEST_ORBIT
        })
}

fn checked<T>(what: &str, result: Result<T, ReplayError>) -> Outcome<T> {
    result.map_err(|error| Stop::Failed(format!("{what}: {error}")))
}

/// The game with all of the interruptions.
struct Player {
    dice: Dice,
    rules: Rules,
    session: Session,
    known: Vec<BodyId>,
    /// Each tick so far, without those that a seek has taken back.
    history: Vec<(Turn, Sight)>,
    /// The inputs of the next tick.
    turn: Turn,
}

impl Player {
    fn open_session(rules: Rules) -> Session {
        let mut session = Session::new();
        session.clock().set_governor(rules.governor);
        session
    }

    fn author(&mut self) -> Author<'_> {
        let (gravity, hostility) = (self.session.gravity(), self.rules.hostility);
        Author { dice: &mut self.dice, gravity, known: &self.known, hostility }
    }

    fn act(&mut self, action: Action) {
        note(format_args!("{action:?}"));
        self.session.act(&action);
        self.turn.before.push(action);
    }

    /// Applies the edits so far, and learns the ids that they made.
    fn flush(&mut self) {
        if matches!(self.turn.before.last(), Some(Action::Edit(_) | Action::Switch(..))) {
            self.act(Action::Flush);
        }
        let gravity = self.session.gravity();
        let swarms = gravity.swarms().map(|swarm| swarm.id());
        self.known.extend(gravity.bodies().take(24).map(BodyView::id).chain(swarms));
        self.known.sort();
        self.known.dedup();
    }

    fn set_up(&mut self) {
        let motion =
            self.dice.pick(&[Motion::Massive, Motion::Massive, Motion::Fixed, Motion::Kinematic]);
        let earth =
            BodySpec::new(motion, BodyMass::Gm(EARTH_GM), Placement::World(StateVector::default()))
                .with_radius(self.dice.pick(&[EARTH_RADIUS, EARTH_RADIUS, EARTH_RADIUS, 0.0]))
                .with_spin(DVec3::Z * self.dice.pick(&[0.0, 7e-5]));
        let start = [Edit::SetUnits(Units::Km), Edit::SetEpoch(Some(Epoch::J2000))];
        for edit in start.into_iter().chain([Edit::Spawn(Box::new(earth))]) {
            self.act(Action::Edit(edit));
        }
        self.flush();
        let air = self.dice.chance(0.5).then_some(Atmosphere::new(1.2e9, 8.5));
        let mut edits = vec![Edit::SetAtmosphere(self.known[0], air), self.author().collisions()];
        for motion in [Motion::Massive, Motion::Rails] {
            if self.dice.chance(0.3) && self.rules.crowd == Crowd::None {
                edits.push(self.author().spawn(motion, true));
            }
        }
        if self.dice.chance(0.4) && self.rules.crowd == Crowd::None {
            edits.extend(self.neighbours());
        }
        for _ in 0..=self.dice.below(3) {
            edits.push(self.author().spawn(Motion::Craft, false));
        }
        edits.into_iter().for_each(|edit| self.act(Action::Edit(edit)));
        for action in
            crowd(self.rules.crowd, &mut self.dice, self.known[0]).into_iter().map(Action::Edit)
        {
            self.session.act(&action);
            self.turn.before.push(action);
        }
        self.flush();
        if self.rules.crowd == Crowd::None && self.dice.chance(0.6) {
            self.fit_out();
        }
    }

    /// Makes the last body a vessel, and perhaps shapes the ground, stands it there and opens its throttle.
    fn fit_out(&mut self) {
        let ship = self.known[self.known.len() - 1];
        for kind in [44, 56, 57, 43, 51, 52, 53, 45] {
            if kind == 44 || self.dice.chance(0.6) {
                let edit = self.author().ship_edit(kind, ship);
                self.act(Action::Edit(edit));
            }
        }
        self.flush();
    }

    /// The edits that make Earth the head of a system, with a moon that may escape from it and a
    /// heavier body that passes through.
    fn neighbours(&mut self) -> [Edit; 3] {
        let (earth, dice) = (self.known[0], &mut self.dice);
        let moon = Elements::from_periapsis(2e4, dice.between(0.0, 1.2));
        let (heading, miss) = (dice.direction(), dice.direction() * 5e4);
        let speed = 1e6 / (self.rules.tick_seconds * dice.between(3.0, 9.0));
        let passage = StateVector::new(miss - heading * 1e6, heading * speed);
        let spawn = |gm, place| {
            Edit::Spawn(Box::new(BodySpec::new(Motion::Massive, BodyMass::Gm(gm), place)))
        };
        [
            spawn(5e3, Placement::Orbit(earth, moon)),
            spawn(3.0 * EARTH_GM, Placement::World(passage)),
            Edit::SetSystem(earth, Some(dice.pick(&[SystemKind::Nested, SystemKind::Isolated]))),
        ]
    }

    fn any_edit(&mut self) -> Edit {
        loop {
            let kind = self.dice.below(KINDS);
            let edit = self.author().edit(kind);
            // A crowd keeps the integrator that suits it, and its planet.
            let is_dear =
                matches!(edit, Edit::SetIntegrator(_) | Edit::SpawnSwarm(_) | Edit::Spawn(_))
                    || edit.body().is_some_and(|&id| {
                        self.session.gravity().body(id).is_some_and(|it| it.gm() > 0.0)
                    });
            if self.rules.crowd != Crowd::Attractors || !is_dear {
                return edit;
            }
        }
    }

    fn pause(&mut self) -> Outcome {
        let frames = self.dice.pick(&[1, 2, 3, 5, 8]);
        self.flush();
        note(format_args!("a pause of {frames} frames"));
        self.session.clock().pause();
        self.session.frames(frames);
        require(self.session.sights().is_empty(), || "a tick ran during a pause".into())
    }

    /// Saves, perhaps plays on a little, and loads: in this app or in another.
    fn save_and_load(&mut self) -> Outcome {
        let in_file = self.rules.crowd != Crowd::None || self.dice.chance(0.1);
        let (ticks, elsewhere) = (self.dice.pick(&[0, 0, 1]), self.dice.chance(0.15));
        note(format_args!(
            "a save, {ticks} ticks and a load; in a file: {in_file}; in another app: {elsewhere}"
        ));
        let folder = in_file.then(|| tempfile::tempdir().unwrap());
        let (path, world) =
            (folder.as_ref().map(|it| it.path().join("save")), self.session.world_mut());
        let bytes = match &path {
            Some(path) => {
                checked("saving", ReplayCommand::Save(path.clone()).run(world)).map(|()| Vec::new())
            }
            None => checked("saving", Snapshot::capture(world)).map(|snapshot| snapshot.to_bytes()),
        }?;
        let saved = self.session.gravity().checksum();
        (0..ticks).for_each(|_| run_tick(self.session.world_mut()));
        self.session.sights();
        if elsewhere {
            self.session = Self::open_session(self.rules);
        }
        let world = self.session.world_mut();
        let loaded = match path {
            Some(path) if self.rules.crowd == Crowd::None => ReplayCommand::Load(path).run(world),
            Some(path) => ReplayCommand::LoadTrusted(path).run(world),
            None => Snapshot::from_bytes(&bytes).and_then(|snapshot| snapshot.restore(world)),
        };
        checked("a save does not load", loaded)?;
        let loaded = self.session.gravity().checksum();
        require(loaded == saved, || format!("the checksum {saved} was saved, and {loaded} loaded"))
    }

    fn record_options(&mut self) -> RecordOptions {
        RecordOptions::default().snapshot_every(STEP * self.dice.pick(&[1, 3, 300]))
    }

    /// Starts a recording, or seeks about in the running one and takes over.
    fn record_or_seek(&mut self) -> Outcome {
        let (options, replay) = (self.record_options(), self.session.world().resource::<Replay>());
        let Some(recording) = replay.recording().filter(|_| replay.mode() == ReplayMode::Recording)
        else {
            note(format_args!("{options:?}"));
            return checked(
                "recording",
                ReplayCommand::Record(options).run(self.session.world_mut()),
            );
        };
        let (first, last) = (recording.first_tick() as usize, self.history.len());
        let back = first + self.dice.below(last - first + 1);
        let targets = [back, self.dice.pick(&[back, last, last])];
        note(format_args!("seeks to the ticks {targets:?}, and a take-over"));
        for tick in targets {
            checked("seeking", ReplayCommand::Seek(tick as u64).run(self.session.world_mut()))?;
            for sight in self.session.sights() {
                self.history[sight.tick as usize - 1]
                    .1
                    .compare(&sight, "the live game and its playback")?;
            }
        }
        let drift = self.session.world().resource::<Replay>().first_drift();
        require(drift.is_none(), || drift.unwrap().to_string())?;
        self.history.truncate(targets[1]);
        checked("taking over", ReplayCommand::TakeOver(options).run(self.session.world_mut()))
    }

    fn clear_tight_orbits(&mut self) {
        loop {
            self.flush();
            let gravity = self.session.gravity();
            let tight = gravity.bodies().take(24).rfind(|&body| is_on_tight_orbit(gravity, body));
            let Some(id) = tight.map(BodyView::id) else { return };
            self.act(Action::Edit(Edit::Despawn(id)));
        }
    }

    /// Runs a frame of one tick, and returns whether world time moved.
    fn tick(&mut self) -> Outcome<bool> {
        let (turn, number) = (take(&mut self.turn), self.history.len() + 1);
        let (start, steps) = (self.session.gravity().time(), self.session.gravity().steps());
        note(format_args!("tick {number} from {start} s, with {:?}", turn.inside));
        self.session.brief(&turn);
        self.session.clock().resume();
        self.session.frame(STEP);
        let Ok([sight]) = <[Sight; 1]>::try_from(self.session.sights()) else {
            return Err(Stop::Failed(format!("the frame of tick {number} did not run one tick")));
        };
        let (steps, events) = (self.session.gravity().steps() - steps, sight.events.len());
        let span = (sight.time - start).as_secs();
        require(steps <= MOST_STEPS && events <= MOST_EVENTS, || {
            format!("tick {number} took {steps} steps and had {events} events in {span} s")
        })?;
        let (warp, is_paused) = (self.session.clock().warp(), self.session.clock().is_paused());
        require(warp > 0.0, || format!("the warp is {warp} after tick {number}"))?;
        let is_whole = (span / self.rules.tick_seconds - 1.0).abs() < 1e-9;
        require(is_whole || is_paused || self.rules.governor, || {
            format!("tick {number} spans {span} s for no reason")
        })?;
        self.history.push((turn, sight));
        Ok(span > 0.0)
    }

    /// Runs ticks until world time moves. With `is_restless`, Earth is pushed before each.
    fn move_on(&mut self, is_restless: bool) -> Outcome {
        let most = MOST_WAITS[usize::from(!is_restless)];
        // The shorter budget has the governor end a tick early on any machine.
        let mut budget = self.dice.pick(&[USUAL_BUDGET, Duration::from_nanos(2)]);
        for _ in 0..most {
            self.session.clock().set_frame_budget(replace(&mut budget, USUAL_BUDGET));
            if is_restless {
                self.act(Action::Edit(Edit::Impulse(
                    self.known[0],
                    Aim::Inertial(DVec3::X * 1e-6),
                )));
            }
            if self.tick()? {
                return Ok(());
            }
            if self.rules.crowd != Crowd::None {
                sleep(STEP);
            }
        }
        let now = self.session.gravity().time();
        Err(Stop::Failed(format!("world time has stood at {now} s for {most} ticks")))
    }

    fn play_turn(&mut self) -> Outcome {
        // A seek goes to the end of a tick, so it comes before the next one's inputs.
        if !self.history.is_empty() && self.dice.chance(0.25) {
            self.record_or_seek()?;
        }
        for _ in 0..self.dice.below(5) {
            match self.dice.below(20) {
                0 | 1 => self.pause()?,
                2 => {
                    self.clear_tight_orbits();
                    self.save_and_load()?;
                }
                3 => {
                    let switch = Action::Switch(self.dice.pick(&LAWS), self.dice.chance(0.7));
                    self.act(switch);
                }
                _ => {
                    let edit = self.any_edit();
                    self.act(Action::Edit(edit));
                }
            }
        }
        self.clear_tight_orbits();
        if self.rules.crowd == Crowd::None && self.dice.chance(0.15) {
            self.turn.inside[0] = vec![self.author().control()];
        }
        if self.dice.chance(0.25) {
            self.turn.inside[1] = vec![self.any_edit()];
        }
        if self.dice.chance(0.1) {
            let body = self.dice.pick(&self.known);
            note(format_args!("a pause at the next event of {body}"));
            let kinds =
                [EventKind::Impact, EventKind::Periapsis, EventKind::SoiExit, EventKind::BurnEnd];
            self.session.world_mut().resource_mut::<OrbitalGravity>().pause_at_event(body, &kinds);
        }
        let is_restless = self.rules.crowd == Crowd::Attractors && self.dice.chance(0.3);
        self.move_on(is_restless)
    }
}

/// Plays the same turns with no pauses, saves, seeks or governor.
fn play_plainly(rules: Rules, history: &[(Turn, Sight)]) -> Outcome {
    note("the plain game");
    let mut session = Session::new();
    session.set_warp(rules.warp());
    for (turn, seen) in history {
        turn.before.iter().for_each(|action| session.act(action));
        session.brief(turn);
        session.clock().pause_at(seen.time);
        run_tick(session.world_mut());
        seen.compare(&session.sights()[0], "the interrupted game and the plain one")?;
    }
    Ok(())
}

fn case(seed: u64) -> Outcome {
    let mut dice = Dice::new(seed);
    let rules = Rules::new(seed, &mut dice);
    note(format_args!("{rules:?}"));
    let mut session = Player::open_session(rules);
    session.set_warp(rules.warp());
    let mut player = Player {
        dice,
        rules,
        session,
        known: Vec::new(),
        history: Vec::new(),
        turn: Turn::default(),
    };
    player.set_up();
    for _ in 0..if rules.crowd == Crowd::None { 12 } else { 4 } {
        player.play_turn()?;
    }
    play_plainly(rules, &player.history)
}

#[test]
fn a_game_goes_on_and_no_interruption_changes_it() {
    seeds::run(module_path!(), "a_game_goes_on_and_no_interruption_changes_it", 0..60, case);
}
