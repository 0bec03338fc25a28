//! The bodies at the moment that a frame shows.

use bevy::{ecs::system::SystemParam, math::DQuat, prelude::*};

use super::Reference;
use crate::clock::Clock;
use crate::engine::{BodyId, Compensated, CompensatedState, WorldView};
use crate::gravity::OrbitalGravity;
use crate::orbit::StateVector;
use crate::units::WorldTime;

#[derive(SystemParam)]
pub(crate) struct ShownSky<'w> {
    pub gravity: Res<'w, OrbitalGravity>,
    clock: Res<'w, Clock>,
}

impl ShownSky<'_> {
    pub fn engine(&self) -> WorldView<'_> {
        self.gravity.engine.view()
    }

    /// The world time that the frame shows.
    pub fn time(&self) -> WorldTime {
        self.clock.display_time()
    }

    /// The world time at which a body is shown. That is the frame's, unless the body is newer or
    /// the tick took more steps than are remembered; then it is the present.
    pub fn moment(&self, id: BodyId) -> WorldTime {
        let time = self.clock.display_time();
        let known = self.engine().step_at(id, time).is_some_and(|step| step.start <= time);
        if known { time } else { self.engine().now() }
    }

    /// Where a body is shown.
    pub fn position(&self, id: BodyId) -> Option<Compensated> {
        let (engine, mut id, mut offset) = (self.engine(), id, None);
        // A body that is shown ahead of its time must still be beside its primary.
        loop {
            let moment = self.moment(id);
            let is_ahead = moment != self.clock.display_time();
            let Some(primary) = is_ahead.then(|| engine.primary(id)).flatten() else { break };
            let gap =
                engine.recall(id, moment)?.position - engine.recall(primary, moment)?.position;
            (id, offset) = (primary, Some(offset.map_or(gap, |offset| offset + gap)));
        }
        let position = engine.recall(id, self.moment(id))?.position;
        Some(offset.map_or(position, |offset| offset + position))
    }

    /// Where a body is shown, with its velocity.
    pub fn shown(&self, id: BodyId) -> Option<CompensatedState> {
        let velocity = self.engine().recall(id, self.moment(id))?.velocity;
        Some(CompensatedState { position: self.position(id)?, velocity })
    }

    pub fn orientation(&self, id: BodyId) -> Option<DQuat> {
        Some(self.engine().body(id)?.orientation_at(self.clock.display_time()))
    }

    /// A body's state at a recent time, in a frame of reference.
    pub fn state(
        &self,
        id: BodyId,
        frame: impl Into<Reference>,
        time: WorldTime,
    ) -> Option<StateVector> {
        frame.into().state(self.engine(), id, time)
    }
}

/// Has the engine keep its steps from this frame's moment on, for the next frame to read.
pub(super) fn forget_the_past(mut gravity: ResMut<OrbitalGravity>, clock: Res<Clock>) {
    gravity.bypass_change_detection().engine.history.keep_since(clock.display_time());
}
