//! Making the present the start of a new run, forwards or backwards.

use super::{Attitude, Compensated, Engine, Segment, StateError};
use crate::units::WorldTime;

impl Engine {
    /// An engine at world time zero with the bodies as they are now. They must have no manoeuvres,
    /// and there must be no swarms, since those are tied to the old times.
    ///
    /// With `reversed`, every velocity and spin is negated. Gravity, with its bulges and its first
    /// relativistic terms, is the same both ways in time, so such a run retraces the past.
    pub fn restarted(&self, reversed: bool) -> Result<Self, StateError> {
        let (mut state, now) = (self.state.clone(), self.state.now);
        (state.now, state.fired) = (WorldTime::ZERO, Vec::new());
        for body in &mut state.bodies {
            let (mut start, mut spin) = (body.segment.at(now), body.attitude.spin);
            if reversed {
                (start.velocity, spin) = (Compensated::default() - start.velocity, -spin);
            }
            let orientation = body.attitude.at(now).normalize();
            body.segment = Segment::new(WorldTime::ZERO, body.segment.anchor, start);
            body.attitude = Attitude { since: WorldTime::ZERO, orientation, spin };
        }
        let mut engine = Self::from_state(state, &self.library)?;
        (0..engine.state.bodies.len()).for_each(|index| engine.renew_conic(index));
        Ok(engine)
    }
}
