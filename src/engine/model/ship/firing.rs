//! Which of a vessel's engines run, and which tanks they drain.

use std::collections::BTreeMap;

use bevy::math::DVec3;
use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use super::{Part, Vessel, vessel::KEPT};
use crate::units::{Units, WorldTime};

/// A hold turns about one axis in one sense, for which this share of the thrusters is taken to fire.
const HOLDING_SHARE: f64 = 1.0 / 6.0;

/// The share of its fuel that a tank may keep by rounding when the others of its stage are dry.
const DREGS: f64 = 1e-13;

/// What a player's stick asks of a craft's wheels and thrusters. Each number is from −1 to 1, along
/// the craft's own axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::ship"]
pub struct Steering {
    turn: DVec3,
    push: DVec3,
}

impl Steering {
    /// The stick at rest.
    pub const NONE: Self = Self::new(DVec3::ZERO, DVec3::ZERO);

    /// Torque about the axes and force along them. While `turn` is not zero it overrides a hold.
    pub const fn new(turn: DVec3, push: DVec3) -> Self {
        Self { turn, push }
    }

    /// The share of its torque that is asked for about each axis.
    pub fn turn(self) -> DVec3 {
        self.turn
    }

    /// The share of its thrusters' force that is asked for along each axis.
    pub fn push(self) -> DVec3 {
        self.push
    }
}

/// All that a vessel's engines are told.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Command {
    pub throttle: f64,
    pub steering: Steering,
    /// See [`Turning::duty`](super::Turning::duty).
    pub duty: f64,
}

/// A run of a vessel's engines with one command, until a tank is dry.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Firing {
    pub since: WorldTime,
    pub command: Command,
    /// The centre of mass at the start, about which the thrusters were chosen.
    pub centre: DVec3,
    /// The rest follows from the command and the vessel, so files leave it out.
    #[serde(skip)]
    pub output: Output,
    /// The mass that leaves each part in a second.
    #[serde(skip)]
    drains: Vec<f64>,
    /// When the first tank is dry.
    #[serde(skip)]
    pub until: WorldTime,
}

/// What the running engines of a vessel add up to, in its own axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Output {
    pub flow: f64,
    /// Whether a main engine runs.
    pub is_main: bool,
    /// The force and its moment about the origin in a vacuum, and what a unit of pressure takes.
    vacuum: [DVec3; 2],
    loss: [DVec3; 2],
    /// The greatest share of an engine's thrust that a unit of pressure takes.
    greatest_loss: f64,
}

impl Output {
    /// The force, and its moment about the origin. Once the pressure chokes one engine, more of it
    /// changes nothing.
    pub fn at(&self, pressure: f64) -> [DVec3; 2] {
        let pressure = pressure.min(1.0 / self.greatest_loss);
        [0, 1].map(|at| self.vacuum[at] - self.loss[at] * pressure)
    }

    pub fn pushes(&self) -> bool {
        self.vacuum[0] != DVec3::ZERO
    }
}

/// The throttle of a part's engine, if it has fuel and its stage is lit.
fn throttle(part: &Part, command: Command, centre: DVec3) -> f64 {
    match part.engine() {
        Some(engine) if engine.is_thruster() => {
            let along = engine.direction().normalize_or_zero();
            let lever = (part.place() - centre).normalize_or_zero().cross(along);
            (along.dot(command.steering.push) + lever.dot(command.steering.turn)).clamp(0.0, 1.0)
        }
        Some(_) => command.throttle,
        None => 0.0,
    }
}

impl Firing {
    /// The firing that a command starts, unless it burns nothing. The vessel's centre of mass is at
    /// `centre`.
    pub fn new(
        vessel: &Vessel,
        command: Command,
        centre: DVec3,
        (since, units): (WorldTime, Units),
    ) -> Option<Self> {
        if command == Command::default() {
            return None;
        }
        let parts = Vec::from_iter(vessel.parts().iter().zip(vessel.stages()));
        // The fuel of each stage, and the flow from it.
        let mut tanks = BTreeMap::<u32, (f64, f64)>::new();
        parts.iter().for_each(|(part, stage)| tanks.entry(*stage).or_default().0 += part.fuel());
        let is_main = |part: &Part| part.engine().is_some_and(|engine| !engine.is_thruster());
        let lit = parts.iter().filter(|it| is_main(it.0)).map(|it| it.1).min().unwrap_or(KEPT);
        // Stages before that one have no engine, and are drop tanks.
        let spare = tanks.range(..lit).find(|(_, tank)| tank.0 > 0.0).map(|(&stage, _)| stage);

        let mut output = Output::default();
        for &(part, stage) in &parts {
            let Some(engine) = part.engine() else { continue };
            let is_lit = !is_main(part) || engine.lit_in().unwrap_or(stage).min(stage) <= lit;
            let source = spare.filter(|_| is_main(part)).unwrap_or(stage);
            let Some(tank) = tanks.get_mut(&source).filter(|tank| is_lit && tank.0 > 0.0) else {
                continue;
            };
            let throttle = throttle(part, command, centre);
            let holding = if is_main(part) { 0.0 } else { command.duty * HOLDING_SHARE };
            let flow = engine.mass_flow(units) * (throttle + holding);
            (tank.1, output.flow) = (tank.1 + flow, output.flow + flow);
            if throttle > 0.0 {
                let force = engine.force() * throttle;
                for (at, load) in [force, part.place().cross(force)].into_iter().enumerate() {
                    output.vacuum[at] += load;
                    output.loss[at] += load * engine.loss();
                }
                output.greatest_loss = output.greatest_loss.max(engine.loss());
                output.is_main |= is_main(part);
            }
        }
        let drained = tanks.values().filter(|tank| tank.1 > 0.0);
        let seconds = drained.map(|(fuel, flow)| fuel / flow).reduce(f64::min)?;
        let drain = |&(part, stage): &(&Part, u32)| match tanks[&stage] {
            (fuel, flow) if flow > 0.0 => flow * (part.fuel() / fuel),
            _ => 0.0,
        };
        let until = since + WorldTime::from_secs(seconds).max(WorldTime::from_attos(1));
        Some(Self {
            since,
            command,
            centre,
            output,
            drains: parts.iter().map(drain).collect(),
            until,
        })
    }

    /// What is left at a time of the fuel that the part at this place had at the start.
    pub fn fuel_left(&self, place: usize, fuel: f64, time: WorldTime) -> f64 {
        let Some(drain) = self.drains.get(place).filter(|_| time > self.since) else { return fuel };
        let left = fuel - drain * (time.min(self.until) - self.since).span_secs();
        // The end is rounded to an attosecond.
        let is_dry = time >= self.until && left <= DREGS * fuel + drain * 2e-18;
        if is_dry { 0.0 } else { left.max(0.0) }
    }
}
