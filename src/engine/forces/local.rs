//! Forces on one body that depend on its own state: thrust, drag, lift and the game's own.

use std::{cell::OnceCell, sync::Arc};

use bevy::math::{DMat3, DQuat, DVec3};

use super::drag::{Drag, weather};
use super::{pointing::Pointing, push::Push};
use crate::engine::model::{Attitude, Evaluate, ForceInput, PrimaryInput, Properties, Segment};
use crate::engine::numeric::{Stages, tables};
use crate::engine::topology::{World, assembly, pose};
use crate::orbit::{Aim, StateVector};
use crate::units::{Units, WorldTime};

/// The share of its own time scale that a step may take of a burn's mass or direction.
const CAUTION: f64 = 0.25;
/// The first step under these forces, in seconds. Gravity may set no time scale to start from.
const FIRST_STEP: f64 = 1.0;
/// Orbital axes are taken to be lost when the speed that defines them could be gained in this
/// many seconds.
const AXES_LOST: f64 = 1e-6;
/// The share of gravity that is taken to act across the radius, as Earth's bulge does. With all of
/// it, a burn on a nearly vertical path would take steps of milliseconds.
const SIDEWAYS: f64 = 1e-3;
/// Wings that damp the wind across them at more than this rate, in 1/s, are a runaway.
const MOST_LIFT: f64 = 1e5;

/// Any larger acceleration is a runaway.
const STRONGEST: f64 = 1e30;

/// The local forces on one body through one step.
#[derive(Clone)]
pub struct LocalForces {
    start: WorldTime,
    mass: f64,
    push: Push,
    pointing: Pointing,
    /// Whether any of the forces depends on the orientation.
    turns: bool,
    pub drag: Option<Drag>,
    forces: Vec<Arc<dyn Evaluate>>,
    /// For the game's forces, the primary and, if that has air, all that the air depends on.
    primary: Option<PrimaryInput>,
    air: Option<Box<(Properties, Attitude, Units)>>,
}

/// What a step has fixed, because the velocity that it followed is lost.
#[derive(Clone, Copy, Default)]
pub struct Frozen {
    /// The state whose orbital axes the burns keep from now on.
    pub burns: Option<StateVector>,
    /// The axes that the hold keeps.
    pub hold: Option<DQuat>,
}

impl LocalForces {
    /// The local forces on a body in the step of `segment`, if there are any.
    #[inline]
    pub fn of(world: &World, index: usize, segment: &Segment) -> Option<Self> {
        let properties = world.properties(index);
        let is_plain = properties.controls.burn.is_none()
            && properties.forces.is_empty()
            && !assembly::is_ship(world, index)
            && world.laden_drag_area(index) == 0.0;
        if is_plain || !properties.is_movable() {
            None
        } else {
            Self::gather(world, index, segment)
        }
    }

    fn gather(world: &World, index: usize, segment: &Segment) -> Option<Self> {
        let (body, units) = (&world.bodies[index], world.units);
        let free = body.properties.is_free();
        let primary = segment.anchor.filter(|_| free).and_then(|id| world.body(id));
        let steady = OnceCell::new();
        let ground = |primary| *steady.get_or_init(|| pose::steady(world, primary, segment.start));
        let windy = primary.filter(|primary| primary.properties.atmosphere.is_some());
        let drag = windy.filter(|_| assembly::minds_air(world, index)).and_then(|primary| {
            let (area, position) = (world.laden_drag_area(index), segment.state.position.value());
            Drag::new(
                (&primary.properties, &ground(primary)),
                (segment.start, units),
                area,
                position,
            )
        });
        let forces = body.properties.forces.iter().filter(|_| free);
        let forces = Vec::from_iter(forces.filter_map(|force| force.live.clone()));
        let push = Push::of(world, index);
        if !push.is_on() && drag.is_none() && forces.is_empty() {
            return None;
        }
        let air = windy.filter(|_| !forces.is_empty());
        Some(Self {
            start: segment.start,
            mass: world.laden_mass(index, segment.start),
            pointing: Pointing::of(world, body, segment),
            turns: !forces.is_empty()
                || push.turns()
                || (drag.is_some() && push.wings != DMat3::ZERO),
            push,
            drag,
            primary: primary.map(|primary| PrimaryInput {
                radius: primary.properties.radius,
                gm: primary.properties.pull(units),
                spin: ground(primary).spin,
                ..PrimaryInput::default()
            }),
            air: air.map(|primary| Box::new((primary.properties.clone(), ground(primary), units))),
            forces,
        })
    }

    /// Whether any of the forces depends on the orientation.
    pub fn turns(&self) -> bool {
        self.turns
    }

    /// Whether the forces follow a hold, whose axes are those of the primary.
    pub fn is_steered(&self) -> bool {
        self.turns && matches!(self.pointing, Pointing::Held(_))
    }

    /// Whether a burn is aimed in orbital axes.
    pub fn is_orbital(&self) -> bool {
        self.push.burns.iter().any(|burn| matches!(burn.1, Aim::Orbital(_)))
    }

    /// The mass this many seconds into the step.
    pub fn mass_after(&self, seconds: f64) -> f64 {
        self.mass - self.push.flow * seconds
    }

    /// The drag, if it is stiff in a step of `seconds`: it damps a change of speed in less time.
    pub fn stiff_drag(&self, start: StateVector, pull: f64, seconds: f64) -> Option<Drag> {
        let push = pull + if self.push.is_on() { self.push.greatest() / self.mass } else { 0.0 };
        self.drag.filter(|drag| drag.damping(start, self.mass, push, seconds) * seconds > 1.0)
    }

    /// Whether the forces read the state in world space.
    pub fn needs_world(&self) -> bool {
        !self.forces.is_empty()
    }

    /// The step, in seconds, that is accepted however rough the forces are inside it. Without it
    /// the steps would close in on a jump in a force and never pass it.
    pub fn rough_step(&self) -> f64 {
        if self.forces.is_empty() && self.drag.is_none() { 0.0 } else { 1e-6 }
    }

    /// Adds the accelerations at the stages to `sum`, given the body's states relative to its
    /// primary and the primary's own. `pull` is raised to the size of the largest.
    pub fn add(
        &self,
        seconds: f64,
        relative: &[StateVector; 8],
        primary: &[StateVector; 8],
        with_drag: bool,
        Stages(sum): &mut Stages,
        pull: &mut f64,
    ) {
        for stage in 0..8 {
            let acceleration = self.acceleration(
                tables::NODES[stage] * seconds,
                relative[stage],
                primary[stage],
                with_drag,
            );
            let size = acceleration.length();
            let acceleration = if size <= STRONGEST { acceleration } else { DVec3::NAN };
            *pull = pull.max(size.min(STRONGEST));
            for axis in 0..3 {
                sum[axis][stage] += acceleration[axis];
            }
        }
    }

    /// The acceleration this many seconds into the step.
    pub fn acceleration(
        &self,
        seconds: f64,
        relative: StateVector,
        primary: StateVector,
        with_drag: bool,
    ) -> DVec3 {
        let mass = self.mass_after(seconds);
        let time = self.start + WorldTime::from_span_secs(seconds);
        let orientation =
            if self.turns { self.pointing.at(time, relative) } else { DQuat::IDENTITY };
        let mut sum = DVec3::ZERO;
        for (force, aim) in &self.push.burns {
            sum +=
                aim.in_world(relative, orientation) * (force / (mass * aim.components().length()));
        }
        if self.push.has_vessel_engines() || self.push.wings != DMat3::ZERO {
            sum += orientation * self.vessel_force(relative, orientation) / mass;
        }
        if let Some(drag) = self.drag.filter(|_| with_drag) {
            sum += drag.acceleration(relative, mass);
        }
        if self.forces.is_empty() {
            return sum;
        }
        let air = self.air.as_deref();
        let (density, pressure) =
            air.map_or((0.0, 0.0), |it| weather((&it.0, &it.1), (time, it.2), relative.position));
        let world = primary + relative;
        let primary = self.primary.map(|primary| PrimaryInput { density, pressure, ..primary });
        let input = ForceInput { time, world, relative, mass, orientation, primary };
        self.forces.iter().fold(sum, |sum, force| sum + force.acceleration(&input))
    }

    /// The force of the vessels' engines and wings, in the craft's own axes.
    fn vessel_force(&self, relative: StateVector, orientation: DQuat) -> DVec3 {
        let Some(air) = &self.drag else { return self.push.engine_force(0.0) };
        let (density, pressure) = air.weather(relative.position);
        let wind = orientation.conjugate() * air.wind(relative);
        self.push.engine_force(pressure) + self.push.wings * wind * (0.5 * density * wind.length())
    }

    /// The seconds in which a direction in the orbital axes of a state could lose the velocity that
    /// defines them. The normal and the radial need its part across the radius, on which this share
    /// of the pull acts.
    fn axes_time(&self, (state, aim): (StateVector, DVec3), pull: f64, sideways: f64) -> f64 {
        let push = self.push.greatest() / self.mass;
        let prograde = state.velocity.length() / (push + pull);
        if aim.y == 0.0 && aim.z == 0.0 {
            return prograde;
        }
        let across = state.position.normalize_or_zero().cross(state.velocity).length();
        prograde.min(across / (push + sideways * pull))
    }

    /// The least [`Self::axes_time`] of the burns, and that of the hold.
    fn axes_times(&self, relative: StateVector, pull: f64, sideways: f64) -> [f64; 2] {
        let burns = self.push.burns.iter().filter_map(|burn| match burn.1 {
            Aim::Orbital(aim) => Some((relative, aim)),
            _ => None,
        });
        let time = |aim| self.axes_time(aim, pull, sideways);
        let hold = self.pointing.follows(relative).filter(|_| self.turns);
        [burns.map(time).fold(f64::INFINITY, f64::min), hold.map_or(f64::INFINITY, time)]
    }

    /// Fixes the direction of a burn or a hold whose orbital axes are lost, as when it starts from
    /// rest or brakes to a stop. Following those axes would flip the thrust back and forth.
    pub fn freeze_if_lost(&mut self, relative: StateVector, pull: f64) -> Frozen {
        let [burns, hold] = self.axes_times(relative, pull, 1.0).map(|time| time < AXES_LOST);
        for (_, aim) in
            self.push.burns.iter_mut().filter(|it| burns && matches!(it.1, Aim::Orbital(_)))
        {
            *aim = Aim::Inertial(aim.in_world(relative, DQuat::IDENTITY));
        }
        let hold = hold.then(|| self.pointing.freeze(self.start, relative)).flatten();
        Frozen { burns: burns.then_some(relative), hold }
    }

    /// The longest step that these forces allow from this state, where gravity pulls with `pull`.
    pub fn cap(&self, relative: StateVector, pull: f64, fresh: bool) -> f64 {
        let mut cap = if fresh { FIRST_STEP } else { f64::INFINITY };
        cap = cap.min(CAUTION * self.mass / self.push.flow);
        let [burns, hold] = self.axes_times(relative, pull, SIDEWAYS);
        cap = cap.min(CAUTION * burns.min(hold));
        if self.turns {
            cap = cap.min(self.pointing.cap(self.start));
        }
        if let Some(drag) = &self.drag {
            cap = cap.min(drag.cap(relative, self.mass, pull));
        }
        if let Some(air) = self.drag.as_ref().filter(|_| self.push.wings != DMat3::ZERO) {
            // Wings damp the wind across them, and the iteration diverges on a much longer step.
            let DMat3 { x_axis, y_axis, z_axis } = self.push.wings;
            let flux = air.weather(relative.position).0 * air.wind(relative).length();
            let damping = flux * (x_axis.x + y_axis.y + z_axis.z) / self.mass;
            cap = if damping > MOST_LIFT { 0.0 } else { cap.min(4.0 / damping) };
        }
        self.forces.iter().fold(cap, |cap, force| cap.min(force.longest_step()))
    }
}
