//! What a game asks to have predicted.

use bevy::prelude::*;

use super::PredictionLine;
use crate::engine::{self, EditError};
use crate::orbit::Maneuver;
use crate::scene::PathFrame;
use crate::units::WorldTime;

/// Asks for a body's future path and events.
///
/// Use it to show the player where a ship is going. Unlike an [`OrbitLine`](crate::scene::OrbitLine), the
/// path includes every force, the body's planned manoeuvres and a throttle that is held.
///
/// As a component, it has the plugin compute the path in the background. The plugin adds a
/// [`Prediction`](super::Prediction) to the entity a frame or more later, or else a [`PredictError`], and
/// replaces it whenever it is out of date. Removing this component removes the results.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_orrery::prelude::*;
/// /// Shows the next orbit, but no more than a week.
/// fn show_path(commands: &mut Commands, ship: Entity) {
///     let week = WorldTime::from_secs(7.0 * 86_400.0);
///     commands.entity(ship).insert(Predict::new(week).with_orbits(1.0));
/// }
/// ```
///
/// The frame in which the result arrives depends on the machine. So game logic that must replay should pass
/// the request to [`predict`](crate::gravity::OrbitalGravity::predict), which answers at once. See
/// [Prediction](crate::manual::prediction) in the manual.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component)]
#[require(PredictionLine)]
#[non_exhaustive]
pub struct Predict {
    /// How far ahead to look, at most.
    pub horizon: WorldTime,
    /// Ends the path sooner, once it has gone this many times around one primary after its last
    /// manoeuvre. The default is infinite.
    pub orbits: f64,
    /// What the path is relative to. The default is the body's present primary.
    pub frame: PathFrame,
    /// Manoeuvres to fly as if they were added to the plan. Those that are over are left out.
    pub trial: Vec<Maneuver>,
    /// Whether to fly as if the throttle were released now, which shows a pilot when to release
    /// it. Planned burns still happen.
    pub coasting: bool,
}

impl Predict {
    /// Looks this far ahead.
    pub fn new(horizon: WorldTime) -> Self {
        Self {
            horizon,
            orbits: f64::INFINITY,
            frame: PathFrame::Primary,
            trial: Vec::new(),
            coasting: false,
        }
    }

    /// Sets [`Self::orbits`].
    pub fn with_orbits(self, orbits: f64) -> Self {
        Self { orbits, ..self }
    }

    /// Sets [`Self::frame`].
    pub fn with_frame(self, frame: PathFrame) -> Self {
        Self { frame, ..self }
    }

    /// Sets [`Self::trial`].
    pub fn with_trial(self, trial: impl Into<Vec<Maneuver>>) -> Self {
        Self { trial: trial.into(), ..self }
    }

    /// Sets [`Self::coasting`].
    pub fn with_coasting(self, coasting: bool) -> Self {
        Self { coasting, ..self }
    }

    /// Stands for all but the frame. Unlike `==`, it finds a request with a NaN equal to itself.
    pub(super) fn fingerprint(&self) -> u64 {
        engine::hash(&(self.horizon, self.orbits, &self.trial, self.coasting))
    }

    pub(super) fn check(&self) -> Result<(), PredictError> {
        if self.horizon <= WorldTime::ZERO {
            Err(PredictError::Horizon(self.horizon))
        } else if self.orbits.is_nan() || self.orbits <= 0.0 {
            Err(PredictError::Orbits(self.orbits))
        } else {
            Ok(())
        }
    }
}

/// Why there is no prediction. On an entity it takes the place of the
/// [`Prediction`](super::Prediction).
#[derive(Component, Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PredictError {
    /// What was named is no body.
    #[error("there is no such body; a new one exists from the end of the frame that spawns it")]
    NotABody,
    /// The horizon is zero or negative.
    #[error("the horizon is {0} s, but must be above 0")]
    Horizon(WorldTime),
    /// The number of orbits is NaN, zero or negative.
    #[error("the path is to be {0} orbits long, but that must be above 0")]
    Orbits(f64),
    /// The trial manoeuvre at this index could not be planned.
    #[error("trial manoeuvre {0} cannot be planned: {1}")]
    Trial(usize, EditError),
    /// The run has reached a state that cannot be copied, for the reason given.
    #[error("the present state cannot be copied: {0}")]
    State(String),
}
