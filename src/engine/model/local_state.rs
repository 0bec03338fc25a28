//! The axes of a body as a frame of reference.

use bevy::math::{DQuat, DVec3};
use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use crate::orbit::StateVector;

/// A pose and its rates of change, as seen from a [`LocalFrame`](crate::local_frame::LocalFrame).
/// Lengths are in world units, and every vector is in the frame's axes.
///
/// It is also a component of each member of a frame, read from the engine as a tick starts and
/// written back after [`LocalPhysics`](crate::local_frame::LocalPhysics).
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::engine::local_frame"]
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
pub struct FrameAxes {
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
