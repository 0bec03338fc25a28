//! A body as the engine keeps it.

use bevy::math::{DQuat, DVec3};
use serde::Serialize;

use super::{Drive, FrameAxes, Properties, Segment};
use crate::{orbit, units::WorldTime};

#[derive(Clone, Debug, Serialize)]
pub struct Body {
    pub properties: Properties,
    pub attitude: Attitude,
    pub segment: Segment,
}

impl Body {
    /// Whether it stays exactly as it is until an edit or a collision.
    pub fn is_idle(&self) -> bool {
        let controls = &self.properties.controls;
        matches!(self.properties.drive, Drive::Fixed | Drive::Kinematic { goal: None })
            && self.segment.state.velocity.value() == DVec3::ZERO
            && self.attitude.spin == DVec3::ZERO
            && (controls.plan.is_empty() && controls.burn.is_none())
    }
}

/// A steady spin. The orientation is a function of time, so ticks cannot change its bits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Attitude {
    pub since: WorldTime,
    pub orientation: DQuat,
    pub spin: DVec3,
}

impl Attitude {
    pub fn at(&self, time: WorldTime) -> DQuat {
        if self.spin == DVec3::ZERO || time == self.since {
            return self.orientation;
        }
        orbit::rotation(self.spin * (time - self.since).span_secs()) * self.orientation
    }

    pub fn axes_at(&self, time: WorldTime) -> FrameAxes {
        FrameAxes { orientation: self.at(time), spin: self.spin }
    }

    /// The attitude that goes on from this one at `now` with another spin.
    pub fn spun(&self, now: WorldTime, spin: DVec3) -> Self {
        Self { since: now, orientation: self.at(now).normalize(), spin }
    }
}
