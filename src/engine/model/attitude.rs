use bevy::math::{DQuat, DVec3};
use serde::Serialize;

use super::FrameAxes;
use crate::{orbit, units::WorldTime};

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
