//! The part of a [`View`] that follows its frame of reference.

use bevy::{math::DVec3, prelude::*};

use super::frame::{Framing, Reference};
use super::{ReferenceFrame, SceneAxes, SceneError, ShownSky, View};
use crate::{engine::Compensated, orbit::StateVector};

impl View {
    /// What the view holds still.
    pub fn frame(&self) -> ReferenceFrame {
        self.frame
    }

    /// Sets what the view holds still, from the end of this frame on.
    ///
    /// An origin that follows no entity moves to the centre of a new frame, unless
    /// [`Self::set_origin`] is called after this, and then rests in the frame. Trails start anew.
    pub fn set_frame(&mut self, frame: ReferenceFrame) -> Result<(), SceneError> {
        match frame {
            ReferenceFrame::Rotating(primary, secondary) if primary == secondary => {
                return Err(SceneError::Pair(primary));
            }
            _ if frame == self.frame => {}
            _ => (self.frame, self.framing.recentre) = (frame, frame != ReferenceFrame::Inertial),
        }
        Ok(())
    }

    /// A state in world space as seen from the frame at the moment shown: from its centre, along
    /// its axes, in world units.
    pub fn state_to_frame(&self, world: StateVector) -> StateVector {
        self.framing.pose.local(&world.into())
    }

    /// The inverse of [`Self::state_to_frame`].
    pub fn state_to_world(&self, in_frame: StateVector) -> StateVector {
        self.framing.pose.world(in_frame).value()
    }

    /// The world positions of L1 to L5 at the moment shown, if the frame is
    /// [rotating](ReferenceFrame::Rotating) with two bodies that have mass.
    pub fn lagrange_points(&self) -> Option<[DVec3; 5]> {
        Some(self.framing.lagrange_points?.map(Compensated::value))
    }

    /// Where a point of a line is drawn. The line's body is at the world offset `body` from the
    /// origin, and the point is at `beside` from the body along the frame's axes.
    pub(crate) fn draw_beside(&self, body: DVec3, beside: DVec3) -> Vec3 {
        self.draw(body + self.framing.pose.rotation * beside).0
    }

    /// Brings the frame to the moment shown, and the origin with it.
    pub(super) fn follow_frame(&mut self, sky: &ShownSky) {
        let (engine, shown) = (sky.engine(), |id| sky.shown(id));
        let (reference, pose) = (self.frame.resolve(&sky.gravity, self.axes() == SceneAxes::Flat))
            .and_then(|found| Some((found, found.pose_from(engine, sky.time(), shown)?)))
            .filter(|(_, pose)| pose.rotation.is_finite() && pose.centre.value().is_finite())
            .unwrap_or_default();
        let old = &self.framing;
        if reference == old.reference && pose != old.pose {
            self.origin = pose.carry(&old.pose, self.origin);
            self.announced = pose.carry(&old.pose, self.announced);
        }
        let waits = reference == Reference::World;
        if old.recentre && !waits {
            self.origin = pose.centre.position;
        }
        let (recentre, lagrange_points) =
            (old.recentre && waits, reference.lagrange_points(engine, shown));
        self.framing = Framing { reference, pose, lagrange_points, recentre };
    }
}
