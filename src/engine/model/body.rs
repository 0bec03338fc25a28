//! A body as the engine keeps it.

use bevy::math::DVec3;
use serde::Serialize;

use super::{Attitude, Curve, Drive, Kepler, Properties, Segment};

#[derive(Clone, Debug, Serialize)]
pub struct Body {
    pub properties: Properties,
    pub attitude: Attitude,
    pub segment: Segment,
}

impl Body {
    /// Its path around its parent, if it is on rails.
    #[inline]
    pub fn kepler(&self) -> Option<Kepler> {
        match (self.segment.curve, self.properties.drive) {
            (Curve::Conic(kepler), _) => Some(kepler),
            (_, Drive::Rails { conic, since, .. }) => Some(Kepler::new(conic, since)),
            _ => None,
        }
    }

    /// Whether it stays exactly as it is until an edit or a collision.
    pub fn is_idle(&self) -> bool {
        let controls = &self.properties.controls;
        matches!(self.properties.drive, Drive::Fixed | Drive::Kinematic { goal: None })
            && self.segment.state.velocity.value() == DVec3::ZERO
            && self.attitude.spin == DVec3::ZERO
            && !self.properties.ship.is_restless()
            && self.properties.rotation.is_none()
            && (controls.plan.is_empty() && controls.burn.is_none())
    }
}
