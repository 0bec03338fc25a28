use core::ops::Range;

use bevy::math::{DQuat, DVec3};

use crate::engine::model::{Body, BodyId, BodyMass, FrameAxes, Properties, State};
use crate::engine::numeric::CompensatedState;
use crate::engine::topology::pose;
use crate::units::WorldTime;

/// One body, from a [`WorldView`](super::WorldView).
#[derive(Clone, Copy)]
pub struct ViewedBody<'a> {
    pub properties: &'a Properties,
    body: &'a Body,
    state: &'a State,
}

impl<'a> ViewedBody<'a> {
    pub(super) fn new(state: &'a State, body: &'a Body) -> Self {
        Self { properties: &body.properties, body, state }
    }

    /// Its present state in world space.
    pub fn absolute(self) -> CompensatedState {
        pose::absolute(self.state, self.body)
    }

    /// Its present mass.
    pub fn mass(self) -> BodyMass {
        self.properties.mass_at(self.state.now, self.state.units)
    }

    pub fn orientation_at(self, time: WorldTime) -> DQuat {
        pose::axes(self.state, self.body, time).orientation
    }

    /// Its J2 times the square of its radius, and the pole of that bulge.
    pub fn bulge(self) -> Option<(f64, DVec3)> {
        pose::figure(self.state, self.body).map(|figure| (figure.strength / 1.5, figure.pole))
    }

    pub fn spin(self) -> DVec3 {
        self.axes().spin
    }

    /// Its present orientation and spin.
    pub fn axes(self) -> FrameAxes {
        pose::axes(self.state, self.body, self.state.now)
    }

    /// The times of its step in progress, or of as much of a closed form as a step would span. The
    /// range is empty until time moves into the step.
    pub fn step(self) -> Range<WorldTime> {
        self.body.segment.piece_at(self.state.now)
    }

    /// Whether it follows a closed form, and so takes no steps.
    #[cfg(feature = "inspector")]
    pub fn is_closed(self) -> bool {
        self.body.segment.is_closed()
    }

    /// The head of the innermost system that holds it.
    pub fn system(self) -> Option<BodyId> {
        Some(self.state.systems_around(&self.body.segment).next()?.head)
    }

    /// The body that its path is computed around, relative to which its state is the most precise.
    /// For a rider that is its carrier.
    pub fn centre(self) -> Option<BodyId> {
        self.properties.rails_parent().or(self.body.segment.anchor.filter(|id| !id.is_centre()))
    }

    /// Its [`Self::centre`], or for a rider the body that it was attached to.
    pub fn holder(self) -> Option<BodyId> {
        self.properties.mount().or(self.centre())
    }

    /// The anchor of the local frame that it is a member of.
    pub fn local_frame(self) -> Option<BodyId> {
        self.state.frame_of(self.body)
    }

    pub fn is_idle(self) -> bool {
        self.body.is_idle()
    }
}
