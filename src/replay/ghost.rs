use core::fmt;

use bevy::prelude::*;

use super::{Recording, ReplayError, ReplayNotice, runner::Runner};
use crate::clock::Clock;
use crate::engine::{BodyId, CompensatedState, Engine, ForceLibrary};
use crate::gravity::{
    Forces, OrbitalGravity, Restoring, WorldOrientation, WorldPosition, WorldVelocity,
};
use crate::orbit::StateVector;
use crate::units::WorldTime;

/// The engine's work after which a ghost starts no more ticks in a frame. It is about the live
/// game's frame budget, so a ghost keeps up with any speed that the game can.
const WORK_PER_FRAME: u64 = 150_000;
/// The work that every tick is counted as, even with no step in it. Each body adds 1 more.
const WORK_OF_AN_IDLE_TICK: u64 = 10;

/// Moves an entity as one body of a recording, beside the live game and without touching it.
///
/// The recording starts at the tick when this is added, goes one tick for each live one, follows
/// the live game through seeks, starts again with a new scenario, and rests at its end.
///
/// The entity gets the body's [`WorldPosition`] and [`WorldVelocity`] in the live game's units,
/// and its [`WorldOrientation`] if it has that component. It must not be a body itself. If the
/// recording needs a force that the app lacks, that is a [`ReplayNotice::Failed`].
#[derive(Component)]
#[require(WorldPosition, WorldVelocity)]
pub struct Ghost {
    recording: Recording,
    /// Made in its first frame, with the forces of the app that it is in.
    runner: Option<Box<Runner>>,
    body: String,
    reference: Option<String>,
    /// The live tick that the recording's first one is played at.
    start: Option<u64>,
    /// The world time in the recording before its last tick.
    tick_start: WorldTime,
    present: bool,
    behind: bool,
    failed: bool,
}

impl fmt::Debug for Ghost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ghost")
            .field("body", &self.body)
            .field("reference", &self.reference)
            .field("present", &self.present)
            .finish_non_exhaustive()
    }
}

fn named(engine: &Engine, name: &str) -> Option<BodyId> {
    let body = engine.view().bodies().find(|body| &*body.properties.name == name)?;
    Some(body.properties.id)
}

impl Ghost {
    /// A ghost of the body with this name.
    pub fn new(recording: Recording, body: &str) -> Result<Self, ReplayError> {
        let start = recording.unpack(0)?;
        start.check_limits(recording.trust)?;
        Ok(Self {
            recording,
            runner: None,
            body: body.into(),
            reference: None,
            start: None,
            tick_start: start.run.engine.now,
            present: false,
            behind: false,
            failed: false,
        })
    }

    /// Places the ghost relative to a body that has this name in both the recording and the live
    /// game. Use it when the race starts at another world time, so that the planet is elsewhere.
    pub fn relative_to(self, reference: &str) -> Self {
        Self { reference: Some(reference.into()), ..self }
    }

    /// Whether the body exists at this point of the recording. If not, the entity stays put.
    pub fn is_present(&self) -> bool {
        self.present
    }

    /// Whether the recording has reached its end, or could not go on.
    pub fn is_finished(&self) -> bool {
        self.failed || self.runner.as_ref().is_some_and(|runner| runner.is_finished())
    }

    /// Whether it is behind the live game, as it can be for some frames after a seek.
    pub fn is_catching_up(&self) -> bool {
        self.behind
    }

    fn follow(&mut self, live_tick: u64, forces: &ForceLibrary) -> Result<(), ReplayError> {
        let recording = &self.recording;
        let played = live_tick.saturating_sub(*self.start.get_or_insert(live_tick));
        let target = recording.first_tick().saturating_add(played).min(recording.last_tick());
        // Start at least a tick early: the pose is drawn from the steps of the last tick.
        let index = recording.start_for(target.saturating_sub(1));
        let useful = recording.intervals()[index].tick..=target;
        let runner = match &mut self.runner {
            Some(runner) if useful.contains(&runner.clock.tick) => runner,
            slot => {
                if slot.is_none() {
                    recording.check_forces(forces)?;
                }
                let runner = slot.insert(Box::new(Runner::new(recording.clone(), index, forces)?));
                self.tick_start = runner.engine.now();
                runner
            }
        };
        runner.budget.begin_frame();
        let mut work = 0;
        while runner.clock.tick < target && work < WORK_PER_FRAME {
            self.tick_start = runner.engine.now();
            runner.engine.history.keep_since(self.tick_start);
            // A correction computes every step again, which is work enough for one frame.
            if runner.tick()?.is_some_and(|drift| drift.corrected()) {
                break;
            }
            work += runner.work + WORK_OF_AN_IDLE_TICK + runner.engine.view().bodies().len() as u64;
        }
        self.behind = runner.clock.tick < target;
        if played > target - recording.first_tick() {
            self.tick_start = runner.engine.now();
        }
        Ok(())
    }

    fn pose(&self, live: &Engine, clock: &Clock) -> Option<(StateVector, WorldOrientation)> {
        let engine = &self.runner.as_ref()?.engine;
        let (id, time) =
            (named(engine, &self.body)?, clock.shown_between(self.tick_start, engine.now()));
        let (there, here) = match &self.reference {
            Some(name) => (
                engine.view().recall(named(engine, name)?, time)?,
                live.view().recall(named(live, name)?, clock.display_time())?,
            ),
            None => <(CompensatedState, CompensatedState)>::default(),
        };
        let metres = engine.view().units().metres().zip(live.view().units().metres());
        let factor = metres.map_or(1.0, |(recorded, live)| recorded / live);
        let offset = engine.view().recall(id, time)?.relative_to(&there);
        let offset = StateVector::new(offset.position * factor, offset.velocity * factor);
        let orientation = WorldOrientation(engine.view().body(id)?.orientation_at(time));
        Some(((here + offset.into()).value(), orientation))
    }
}

/// A new scenario counts its ticks from zero.
pub(super) fn restart_ghosts(_: On<Restoring>, mut ghosts: Query<&mut Ghost>) {
    for mut ghost in &mut ghosts {
        ghost.start = Some(0);
    }
}

type Pose =
    (&'static mut WorldPosition, &'static mut WorldVelocity, Option<&'static mut WorldOrientation>);

pub(super) fn place_ghosts(
    clock: Res<Clock>,
    gravity: Res<OrbitalGravity>,
    forces: Res<Forces>,
    mut ghosts: Query<(&mut Ghost, Pose), Without<BodyId>>,
    mut notices: MessageWriter<ReplayNotice>,
) {
    for (mut ghost, (mut position, mut velocity, orientation)) in &mut ghosts {
        if !ghost.failed
            && let Err(error) = ghost.follow(clock.tick(), &forces)
        {
            error!("ghost: {error}");
            notices.write(ReplayNotice::Failed(error));
            (ghost.failed, ghost.behind) = (true, false);
        }
        let pose = ghost.pose(&gravity.engine, &clock);
        ghost.present = pose.is_some();
        if let Some((state, turn)) = pose {
            (position.0, velocity.0) = (state.position, state.velocity);
            if let Some(mut orientation) = orientation {
                *orientation = turn;
            }
        }
    }
}
