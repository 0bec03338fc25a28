//! The part of the clock that is part of the run, and so is saved and journalled.

use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use super::ClockError;
use crate::units::WorldTime;

/// How much world time passes in a game second: the time warp.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum TimeScale {
    /// World seconds per game second.
    World(f64),
    /// Game seconds for one orbit at the orbit scale around the mass scale. Until a body with
    /// mass exists there is no such orbit, and the warp is 1.
    PerOrbit(f64),
}

impl Default for TimeScale {
    fn default() -> Self {
        Self::PerOrbit(60.0)
    }
}

impl TimeScale {
    pub(crate) fn check(self) -> Result<(), ClockError> {
        match self {
            Self::World(warp) if !(warp.is_finite() && warp >= 0.0) => Err(ClockError::Warp(warp)),
            Self::PerOrbit(seconds) if !(seconds.is_finite() && seconds > 0.0) => {
                Err(ClockError::OrbitSeconds(seconds))
            }
            _ => Ok(()),
        }
    }

    /// World seconds per game second, where an orbit takes `period` world seconds.
    pub(crate) fn warp(self, period: Option<f64>) -> f64 {
        match self {
            Self::World(warp) => warp,
            Self::PerOrbit(seconds) => period.map_or(1.0, |period| period / seconds),
        }
    }
}

/// Everything that decides how much world time a tick spans.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize)]
pub(crate) struct Rate {
    pub step_micros: u32,
    pub scale: TimeScale,
    /// The warp that the governor holds the game to.
    pub limit: Option<f64>,
    /// Whether the game holds the warp at 1.
    pub held: bool,
}

impl Rate {
    pub const LONGEST_STEP_MICROS: u32 = 60_000_000;

    pub fn is_valid(&self) -> bool {
        (1..=Self::LONGEST_STEP_MICROS).contains(&self.step_micros)
            && self.scale.check().is_ok()
            && self.limit.is_none_or(|limit| limit >= 0.0 || limit.is_nan())
    }

    pub fn warp(&self, period: Option<f64>) -> f64 {
        let wanted = if self.held { 1.0 } else { self.scale.warp(period) };
        wanted.min(self.limit.unwrap_or(f64::INFINITY))
    }

    pub fn span(&self, period: Option<f64>) -> WorldTime {
        WorldTime::from_attos((self.warp(period) * f64::from(self.step_micros) * 1e12) as i128)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize)]
pub(crate) struct ClockState {
    #[reflect(ignore)]
    pub tick: u64,
    #[reflect(ignore)]
    pub game_micros: u64,
    pub rate: Rate,
}

impl Default for ClockState {
    fn default() -> Self {
        let rate =
            Rate { step_micros: 16_666, scale: TimeScale::default(), limit: None, held: false };
        Self { tick: 0, game_micros: 0, rate }
    }
}

impl ClockState {
    pub fn count_tick(&mut self) {
        self.tick = self.tick.saturating_add(1);
        self.game_micros = self.game_micros.saturating_add(u64::from(self.rate.step_micros));
    }
}
