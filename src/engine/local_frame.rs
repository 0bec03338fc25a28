//! The axes of a body as a frame of reference, and the craft that are handed to it.

use bevy::{
    math::{DQuat, DVec3},
    reflect::Reflect,
};
use serde::{Deserialize, Serialize};

use super::{BodyId, Compensated, EditError, Engine, Motion, apply::limits, record::Drive};
use crate::orbit::StateVector;

/// A pose and its rates of change, as seen from a [`LocalFrame`](crate::local_frame::LocalFrame).
/// Lengths are in world units, and every vector is in the frame's axes.
///
/// It is also a component of each member of a frame, read from the engine as a tick starts and
/// written back after [`LocalPhysics`](crate::local_frame::LocalPhysics).
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
pub struct LocalState {
    /// The offset from the anchor.
    pub position: DVec3,
    /// The rate of change of that offset, which is zero for what turns with the frame.
    pub velocity: DVec3,
    /// The rotation from the thing's own axes to the frame's.
    pub orientation: DQuat,
    /// The angular velocity relative to the frame, in radians a second.
    pub spin: DVec3,
}

/// The orientation and the spin of a frame, in world axes.
#[derive(Clone, Copy)]
pub(crate) struct FrameAxes {
    pub orientation: DQuat,
    pub spin: DVec3,
}

impl FrameAxes {
    /// The local form of a state relative to the anchor, an orientation and a spin.
    pub fn enter(self, state: StateVector, orientation: DQuat, spin: DVec3) -> LocalState {
        let back = self.orientation.conjugate();
        LocalState {
            position: back * state.position,
            velocity: back * (state.velocity - self.spin.cross(state.position)),
            orientation: back * orientation,
            spin: back * (spin - self.spin),
        }
    }

    /// The inverse of [`Self::enter`].
    pub fn leave(self, local: LocalState) -> (StateVector, DQuat, DVec3) {
        let position = self.orientation * local.position;
        let velocity = self.orientation * local.velocity + self.spin.cross(position);
        let spin = self.orientation * local.spin + self.spin;
        (StateVector::new(position, velocity), self.orientation * local.orientation, spin)
    }
}

impl Engine {
    pub fn frame_axes(&self, anchor: &super::Body) -> FrameAxes {
        FrameAxes { orientation: anchor.attitude.at(self.state.now), spin: anchor.attitude.spin }
    }

    /// The anchor of the frame that a body is a member of.
    pub fn frame_of(&self, body: &super::Body) -> Option<BodyId> {
        let anchor = body.properties.local_frame?;
        (body.properties.motion() == Motion::Craft && self.state.index(anchor).is_some())
            .then_some(anchor)
    }

    pub(super) fn enter_frame(&mut self, index: usize, anchor: usize) -> Result<(), EditError> {
        let (bodies, properties) = (&self.state.bodies, self.properties(index));
        let refusal = if properties.motion() != Motion::Craft {
            Some("only a craft in free flight can be handed to a local frame")
        } else if properties.controls.burn.is_some() {
            Some("stop its engine before handing it to a local frame")
        } else if self.root(anchor) == index {
            Some("a craft cannot be handed to its own frame, or to that of what rides on it")
        } else if self.frame_of(&bodies[self.root(anchor)]).is_some()
            || bodies.iter().any(|body| self.frame_of(body) == Some(properties.id))
        {
            Some("local frames do not nest: a member cannot be an anchor")
        } else {
            None
        };
        self.work.add(self.state.bodies.len() / 16);
        if let Some(reason) = refusal {
            return Err(EditError::NotPossible(reason));
        }
        self.state.bodies[index].properties.local_frame = Some(self.properties(anchor).id);
        Ok(())
    }

    pub(super) fn place_in_frame(
        &mut self,
        index: usize,
        anchor: usize,
        local: LocalState,
    ) -> Result<(), EditError> {
        limits::state(StateVector::new(local.position, local.velocity))?;
        limits::vector("spin", local.spin)?;
        let local = LocalState { orientation: limits::orientation(local.orientation)?, ..local };
        let anchor = &self.state.bodies[anchor];
        let (state, orientation, spin) = self.frame_axes(anchor).leave(local);
        limits::state(state)?;
        limits::vector("spin", spin)?;
        let frame =
            self.frame_of(&self.state.bodies[index]).filter(|&id| id == anchor.properties.id);
        self.set_state(index, self.absolute(anchor) + state.into());
        self.set_attitude(index, Some(orientation.normalize()), Some(spin));
        self.state.bodies[index].properties.local_frame = frame;
        Ok(())
    }

    /// Gravity at an offset from a body, less that body's own acceleration, in world axes.
    pub fn tide(&self, anchor: BodyId, offset: DVec3) -> Option<DVec3> {
        let index = self.state.index(anchor)?;
        Some(self.gravity_at(self.centre(index), offset) - self.frame_acceleration(index))
    }

    fn centre(&self, index: usize) -> Compensated {
        self.absolute(&self.state.bodies[index]).position
    }

    /// The pull of every attractor that is not at the very point, with its bulge.
    fn gravity_at(&self, origin: Compensated, offset: DVec3) -> DVec3 {
        let pulls = self.roster().attractors.iter().map(|attractor| {
            let toward = self.centre(attractor.index).offset_from(origin) - offset;
            let (properties, square) = (self.properties(attractor.index), toward.length_squared());
            let bulge = properties.oblateness.map_or(DVec3::ZERO, |figure| {
                let pole = figure.pole().normalize();
                let height = toward.dot(pole);
                (toward * (1.0 - 5.0 * height * height / square) + pole * (2.0 * height))
                    * (1.5 * figure.j2() * properties.radius * properties.radius / square)
            });
            let soft = square + self.state.softening * self.state.softening;
            (toward / (soft * soft.sqrt()) + bulge / (square * square.sqrt())) * attractor.gm
        });
        pulls.filter(|pull| pull.is_finite()).fold(DVec3::ZERO, |sum, pull| sum + pull)
    }

    /// A body's acceleration from gravity, its engine, or what holds it.
    fn frame_acceleration(&self, index: usize) -> DVec3 {
        let (mut index, mut sum) = (index, DVec3::ZERO);
        loop {
            let body = &self.state.bodies[index];
            let from = |other: usize| self.centre(index).offset_from(self.centre(other));
            match body.properties.drive {
                Drive::Carried { .. } if self.root(index) != index => {
                    let carrier = self.root(index);
                    let spin = self.state.bodies[carrier].attitude.spin;
                    sum += spin.cross(spin.cross(from(carrier)));
                    index = carrier;
                }
                Drive::Rails { parent, conic, .. } => {
                    let Some(parent) = self.state.index(parent) else { return sum };
                    let (offset, square) = (from(parent), from(parent).length_squared());
                    sum -= offset * (conic.gm() / (square * square.sqrt()));
                    index = parent;
                }
                Drive::Forces | Drive::Sgp4 { .. } => {
                    return sum
                        + self.gravity_at(self.centre(index), DVec3::ZERO)
                        + self.push(index);
                }
                _ => return sum,
            }
        }
    }

    /// The acceleration that a craft's engine gives it.
    fn push(&self, index: usize) -> DVec3 {
        let (body, now) = (&self.state.bodies[index], self.state.now);
        let Some(burn) = body.properties.controls.burn else { return DVec3::ZERO };
        let state = self.state_around(index, self.primary(body.properties.id));
        let aim = || burn.thrust.direction().in_world(state, body.attitude.at(now));
        burn.held.unwrap_or_else(aim).normalize_or_zero()
            * (burn.thrust.force() / self.laden_mass(index, now))
    }
}
