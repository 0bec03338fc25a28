//! The clock and the engine's settings as version 1 stores them.

use serde::{Deserialize, Serialize};

use super::body::Body;
use crate::clock::{self, TimeScale};
use crate::engine::{BodyId, CollisionRule, EventKind, Integrator, model as live};
use crate::gravity::RunState;
use crate::units::{Epoch, Units, WorldScale, WorldTime};

/// The clock and the engine. Swarms are always stored apart from it.
#[derive(Serialize, Deserialize)]
#[serde(rename = "RunState")]
pub struct Run<'a> {
    clock: Clock,
    engine: Engine<'a>,
}

impl<'a> Run<'a> {
    /// A run with its bodies, as RON holds it.
    pub fn with_bodies(run: &'a RunState) -> Self {
        let mut stored = Self::head(run);
        stored.engine.bodies = run.engine.bodies.iter().map(Body::from).collect();
        stored
    }

    /// A run without its bodies, which a file holds in sections of their own.
    pub fn head(RunState { clock, engine }: &RunState) -> Self {
        let live::State {
            units,
            epoch,
            scale,
            relativity,
            collisions,
            integrator,
            softening,
            now,
            ref fired,
            next_id,
            bodies: _,
            systems: _,
            swarms: _,
        } = *engine;
        let finding = |&live::Finding { kind, body, other }| Finding { kind, body, other };
        let engine = Engine {
            units,
            epoch,
            scale,
            relativity,
            collisions,
            integrator,
            softening,
            now,
            fired: fired.iter().map(finding).collect(),
            next_id,
            bodies: Vec::new(),
        };
        let clock::ClockState { tick, game_micros, rate } = *clock;
        Self { clock: Clock { tick, game_micros, rate: rate.into() }, engine }
    }
}

impl From<Run<'_>> for RunState {
    fn from(Run { clock: Clock { tick, game_micros, rate }, engine: stored }: Run) -> Self {
        let finding = |Finding { kind, body, other }| live::Finding { kind, body, other };
        let engine = live::State {
            units: stored.units,
            epoch: stored.epoch,
            scale: stored.scale,
            relativity: stored.relativity,
            collisions: stored.collisions,
            integrator: stored.integrator,
            softening: stored.softening,
            now: stored.now,
            fired: stored.fired.into_iter().map(finding).collect(),
            next_id: stored.next_id,
            bodies: stored.bodies.into_iter().map(Into::into).collect(),
            systems: Vec::new(),
            swarms: Vec::new(),
        };
        Self { clock: clock::ClockState { tick, game_micros, rate: rate.into() }, engine }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "State")]
struct Engine<'a> {
    units: Units,
    epoch: Option<Epoch>,
    scale: Option<WorldScale>,
    relativity: bool,
    collisions: CollisionRule,
    integrator: Integrator,
    softening: f64,
    now: WorldTime,
    fired: Vec<Finding>,
    next_id: u64,
    bodies: Vec<Body<'a>>,
}

#[derive(Serialize, Deserialize)]
struct Finding {
    kind: EventKind,
    body: BodyId,
    other: BodyId,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "ClockState")]
struct Clock {
    tick: u64,
    game_micros: u64,
    rate: Rate,
}

#[derive(Serialize, Deserialize)]
pub struct Rate {
    step_micros: u32,
    scale: TimeScale,
    limit: Option<f64>,
    held: bool,
}

impl From<clock::Rate> for Rate {
    fn from(clock::Rate { step_micros, scale, limit, held }: clock::Rate) -> Self {
        Self { step_micros, scale, limit, held }
    }
}

impl From<Rate> for clock::Rate {
    fn from(Rate { step_micros, scale, limit, held }: Rate) -> Self {
        Self { step_micros, scale, limit, held }
    }
}
