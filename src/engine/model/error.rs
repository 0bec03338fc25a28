use super::{BodyId, Obstacle};
use crate::orbit::{ElementSetError, OrbitError};
use crate::units::WorldTime;

/// Why an edit was refused. A refused edit changes nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    /// It names a body that does not exist.
    #[error("there is no {0}; it may have been despawned")]
    UnknownBody(BodyId),
    /// It names an entity that is no body.
    #[error("it names an entity that is not a body, or whose own spawn was refused")]
    NotABody,
    /// A number is NaN, infinite, negative or too large.
    #[error("the {what} is {value:?}, but must be {expected}")]
    #[non_exhaustive]
    OutOfRange {
        /// The quantity.
        what: &'static str,
        /// Its value.
        value: f64,
        /// The values allowed.
        expected: &'static str,
    },
    /// The orbit is impossible.
    #[error(transparent)]
    Orbit(#[from] OrbitError),
    /// The element set is impossible, or gives no state on this date.
    #[error(transparent)]
    ElementSet(#[from] ElementSetError),
    /// A manoeuvre is planned for the past.
    #[error("the manoeuvre at {at} s is in the past; the world time is {now} s")]
    #[non_exhaustive]
    TooLate {
        /// When it was to start.
        at: WorldTime,
        /// The world time.
        now: WorldTime,
    },
    /// No force is registered under this name.
    #[error("it needs the force {0:?}, which only its own game has, through add_force")]
    UnknownForce(String),
    /// The parameters of the force with this name cannot be read, for the reason given.
    #[error("the parameters of the force {0:?} cannot be read: {1}")]
    ForceParameters(String, String),
    /// No terrain is registered under this name.
    #[error("it needs the terrain {0:?}, which only its own game has, through add_terrain")]
    UnknownTerrain(String),
    /// The parameters of the terrain with this name cannot be read, for the reason given.
    #[error("the parameters of the terrain {0:?} cannot be read: {1}")]
    TerrainParameters(String, String),
    /// It makes no sense for this body or this world, for the reason given. To tell the reasons
    /// apart, match on [`Self::obstacle`].
    #[error("{0}")]
    NotPossible(&'static str),
}

impl EditError {
    /// The cause of a [`Self::NotPossible`], as a value to match.
    pub fn obstacle(&self) -> Option<Obstacle> {
        Obstacle::ALL.iter().copied().find(|&obstacle| *self == obstacle.into())
    }
}

impl From<Obstacle> for EditError {
    fn from(obstacle: Obstacle) -> Self {
        Self::NotPossible(obstacle.reason())
    }
}

/// Refuses an edit for this reason unless the condition holds.
pub fn ensure(holds: bool, obstacle: Obstacle) -> Result<(), EditError> {
    holds.then_some(()).ok_or(obstacle.into())
}
