use core::fmt;

use bevy::math::{DQuat, DVec3};
use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use super::LocalState;
use crate::engine::{CompensatedState, Edit, FrameAxes};
use crate::gravity::{BodyRef, BodyView, OrbitalGravity};
use crate::orbit::StateVector;

/// A pose and its rates of change in world space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
pub struct WorldState {
    /// The position.
    pub position: DVec3,
    /// The velocity.
    pub velocity: DVec3,
    /// The rotation from the thing's own axes to the world's.
    pub orientation: DQuat,
    /// The angular velocity, in radians a second about world axes.
    pub spin: DVec3,
}

/// The frame of one body as it is now, from [`OrbitalGravity::local_frame`].
///
/// Its origin is the anchor's centre and its axes are the anchor's own, so the anchor's hull
/// stands still in it. If the anchor spins, the frame turns with it.
#[derive(Clone, Copy)]
pub struct LocalFrame<'a> {
    gravity: &'a OrbitalGravity,
    anchor: BodyView<'a>,
    origin: CompensatedState,
    axes: FrameAxes,
}

impl fmt::Debug for LocalFrame<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LocalFrame").field("anchor", &self.anchor()).finish_non_exhaustive()
    }
}

impl<'a> LocalFrame<'a> {
    /// The body that it is anchored to.
    pub fn anchor(&self) -> BodyView<'a> {
        self.anchor
    }

    /// Any body as seen from this frame, at full precision however far out the two are.
    pub fn state_of(&self, body: impl Into<BodyRef>) -> Option<LocalState> {
        let body = self.gravity.body(body)?;
        Some(self.axes.enter(body.relative_to(self.anchor)?, body.orientation(), body.spin()))
    }

    /// A state in world space as seen from this frame. For a body, [`Self::state_of`] has more
    /// digits than a world position does.
    pub fn to_local(&self, world: WorldState) -> LocalState {
        let state = CompensatedState::from(StateVector::new(world.position, world.velocity));
        self.axes.enter(state.relative_to(&self.origin), world.orientation, world.spin)
    }

    /// A local state in world space. To put a body there and lose no digits, use
    /// [`OrbitalGravity::place_in_frame`].
    pub fn to_world(&self, local: LocalState) -> WorldState {
        let (state, orientation, spin) = self.axes.leave(local);
        let StateVector { position, velocity } = (self.origin + state.into()).value();
        WorldState { position, velocity, orientation, spin }
    }

    /// Gravity at a local position less the anchor's own acceleration, in the frame's axes.
    ///
    /// Near an anchor in free fall that is the tide. Near one that is landed, fixed or under
    /// thrust it includes the weight. It counts every attractor with its bulge, but not drag,
    /// relativity or the game's own forces.
    pub fn tidal_acceleration(&self, position: DVec3) -> DVec3 {
        let turn = self.axes.orientation;
        let tide = self.gravity.engine.view().tide(self.anchor.id(), turn * position);
        turn.conjugate() * tide.unwrap_or_default()
    }

    /// All the acceleration of something that drifts in this frame: the tidal one, and the
    /// Coriolis and centrifugal ones of a frame that turns.
    pub fn acceleration(&self, state: &LocalState) -> DVec3 {
        let spin = self.spin();
        self.tidal_acceleration(state.position)
            - spin.cross(2.0 * state.velocity + spin.cross(state.position))
    }

    /// What a member's own engines do to it now, in the frame's axes: its acceleration, and the torque
    /// of those engines and of its wheels. Its fuel burns by itself; the game's physics applies these.
    pub fn engine_push(&self, craft: impl Into<BodyRef>) -> Option<(DVec3, DVec3)> {
        let (craft, back) = (self.gravity.body(craft)?, self.axes.orientation.conjugate());
        let (force, mass) = (craft.engine_force(), craft.whole_mass());
        Some((
            if mass > 0.0 { back * force / mass } else { DVec3::ZERO },
            back * craft.engine_torque(),
        ))
    }

    /// The angular acceleration, as seen from this frame, of something whose spin is steady in
    /// world space.
    pub fn angular_acceleration(&self, state: &LocalState) -> DVec3 {
        state.spin.cross(self.spin())
    }

    /// The frame's own angular velocity, in its own axes.
    pub fn spin(&self) -> DVec3 {
        self.axes.orientation.conjugate() * self.axes.spin
    }
}

impl OrbitalGravity {
    /// The frame that is anchored to a body. Every body has one.
    pub fn local_frame(&self, anchor: impl Into<BodyRef>) -> Option<LocalFrame<'_>> {
        let anchor = self.body(anchor)?;
        let body = self.engine.view().body(anchor.id())?;
        let (origin, axes) = (body.absolute(), body.axes());
        Some(LocalFrame { gravity: self, anchor, origin, axes })
    }

    /// The frame that a craft has been handed to, if any.
    pub fn frame_of(&self, craft: impl Into<BodyRef>) -> Option<LocalFrame<'_>> {
        let body = self.engine.view().body(self.body(craft)?.id())?;
        self.local_frame(body.local_frame()?)
    }

    /// Queues handing a craft to the frame of `anchor`, as it is. From the next tick to start, the
    /// game moves it by its [`LocalState`].
    pub fn hand_over(&mut self, craft: impl Into<BodyRef>, anchor: impl Into<BodyRef>) {
        self.send(Edit::<BodyRef>::HandOver(craft.into(), anchor.into()));
    }

    /// Queues handing a member back to the engine, as it is. That is an [`Edit::Detach`], and all
    /// that detaches a body also hands it back.
    pub fn hand_back(&mut self, craft: impl Into<BodyRef>) {
        self.send(Edit::Detach(craft));
    }

    /// Queues giving a body a state in the frame of `anchor`, whether it is a member or not.
    pub fn place_in_frame(
        &mut self,
        body: impl Into<BodyRef>,
        anchor: impl Into<BodyRef>,
        state: LocalState,
    ) {
        self.send(Edit::<BodyRef>::PlaceInFrame(body.into(), anchor.into(), state));
    }
}
