//! Forces on one body that depend on its own state: thrust, drag and the game's own.

use std::sync::Arc;

use bevy::math::{DQuat, DVec3};

use super::Drag;
use crate::engine::model::{Attitude, Body, Drive, Evaluate, ForceInput, Segment};
use crate::engine::numeric::{Stages, tables};
use crate::engine::topology::World;
use crate::orbit::{Aim, StateVector};
use crate::units::WorldTime;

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
/// Any larger acceleration is a runaway.
const STRONGEST: f64 = 1e30;

/// The local forces on one body through one step.
#[derive(Clone)]
pub struct LocalForces {
    start: WorldTime,
    mass: f64,
    flow: f64,
    /// The force and its direction.
    thrust: Option<(f64, Aim)>,
    attitude: Attitude,
    pub drag: Option<Drag>,
    forces: Vec<Arc<dyn Evaluate>>,
}

impl LocalForces {
    /// The local forces on a body in the step of `segment`, if there are any.
    #[inline]
    pub fn of(world: &World, index: usize, segment: &Segment) -> Option<Self> {
        let Body { properties, attitude, .. } = &world.bodies[index];
        let free = properties.drive == Drive::Forces;
        let area = if free { world.laden_drag_area(index) } else { 0.0 };
        let primary = segment.anchor.filter(|_| area > 0.0).and_then(|id| world.body(id));
        let drag = primary.and_then(|body| Drag::new(body, area, segment.state.position.value()));
        let burn = properties.controls.burn.filter(|_| properties.is_movable());
        if burn.is_none() && drag.is_none() && (properties.forces.is_empty() || !free) {
            return None;
        }
        Some(Self {
            start: segment.start,
            mass: world.laden_mass(index, segment.start),
            flow: burn.map_or(0.0, |burn| burn.thrust.mass_flow(world.units)),
            thrust: burn.map(|burn| {
                (burn.thrust.force(), burn.held.map_or(burn.thrust.direction(), Aim::Inertial))
            }),
            attitude: *attitude,
            drag,
            forces: properties
                .forces
                .iter()
                .filter(|_| free)
                .filter_map(|force| force.live.clone())
                .collect(),
        })
    }

    /// The mass this many seconds into the step.
    pub fn mass_after(&self, seconds: f64) -> f64 {
        self.mass - self.flow * seconds
    }

    /// The drag, if it is stiff in a step of `seconds`: it damps a change of speed in less time.
    pub fn stiff_drag(&self, start: StateVector, pull: f64, seconds: f64) -> Option<Drag> {
        let push = pull + self.thrust.map_or(0.0, |(force, _)| force / self.mass);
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

    fn acceleration(
        &self,
        seconds: f64,
        relative: StateVector,
        primary: StateVector,
        with_drag: bool,
    ) -> DVec3 {
        let mass = self.mass_after(seconds);
        let time = self.start + WorldTime::from_span_secs(seconds);
        let turns = self.needs_world() || matches!(self.thrust, Some((_, Aim::Body(_))));
        let orientation = if turns { self.attitude.at(time) } else { DQuat::IDENTITY };
        let mut sum = DVec3::ZERO;
        if let Some((force, aim)) = self.thrust {
            sum +=
                aim.in_world(relative, orientation) * (force / (mass * aim.components().length()));
        }
        if let Some(drag) = self.drag.filter(|_| with_drag) {
            sum += drag.acceleration(relative, mass);
        }
        let input = ForceInput { time, world: primary + relative, relative, mass, orientation };
        self.forces.iter().fold(sum, |sum, force| sum + force.acceleration(&input))
    }

    /// The seconds in which a burn in orbital axes could lose the velocity that defines them. The
    /// normal and the radial need its part across the radius, on which this share of the pull acts.
    fn axes_time(&self, relative: StateVector, pull: f64, sideways: f64) -> Option<f64> {
        let (force, Aim::Orbital(aim)) = self.thrust? else { return None };
        let prograde = relative.velocity.length() / (force / self.mass + pull);
        if aim.y == 0.0 && aim.z == 0.0 {
            return Some(prograde);
        }
        let across = relative.position.normalize_or_zero().cross(relative.velocity).length();
        Some(prograde.min(across / (force / self.mass + sideways * pull)))
    }

    /// Fixes the direction of a burn whose orbital axes are lost, as when it starts from rest or
    /// brakes to a stop, and returns it. Following those axes would flip the thrust back and forth.
    pub fn hold_if_lost(&mut self, relative: StateVector, pull: f64) -> Option<DVec3> {
        let lost = self.axes_time(relative, pull, 1.0)? < AXES_LOST;
        let (_, aim) = self.thrust.as_mut().filter(|_| lost)?;
        let held = aim.in_world(relative, DQuat::IDENTITY);
        *aim = Aim::Inertial(held);
        Some(held)
    }

    /// The longest step that these forces allow from this state, where gravity pulls with `pull`.
    pub fn cap(&self, relative: StateVector, pull: f64, fresh: bool) -> f64 {
        let mut cap = if fresh { FIRST_STEP } else { f64::INFINITY };
        cap = cap.min(CAUTION * self.mass / self.flow);
        let axes = self.axes_time(relative, pull, SIDEWAYS);
        cap = cap.min(CAUTION * axes.unwrap_or(f64::INFINITY));
        if self.needs_world() || matches!(self.thrust, Some((_, Aim::Body(_)))) {
            cap = cap.min(2.0 * CAUTION / self.attitude.spin.length());
        }
        cap = self.drag.map_or(cap, |drag| cap.min(drag.cap(relative, self.mass, pull)));
        self.forces.iter().fold(cap, |cap, force| cap.min(force.longest_step()))
    }
}
