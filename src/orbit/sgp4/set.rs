use serde::{Deserialize, Serialize};

use super::teme;
use crate::units::Epoch;

/// The mean elements of an Earth satellite, which mean something only to the SGP4 model.
///
/// A body [follows](crate::gravity::Edit::FollowSgp4) one, and whole files of them can be
/// [imported](crate::scenario::Import).
///
/// ```
/// # use bevy_orrery::orbit::{ElementSet, ElementSetError};
/// let station = ElementSet::from_tle(
///     "1 90001U 24001A   24100.50000000  .00001000  00000-0  25000-3 0  9990",
///     "2 90001  51.6000 120.0000 0012000  80.0000 200.0000 15.50000000   102",
/// )?;
/// let state = station.state_at(station.epoch())?;
/// assert!((6700.0..6900.0).contains(&state.position.length()));
/// # Ok::<(), ElementSetError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ElementSet {
    pub(crate) epoch: Epoch,
    /// Kozai's mean motion, in revolutions a day.
    pub(crate) mean_motion: f64,
    pub(crate) eccentricity: f64,
    pub(crate) inclination: f64,
    pub(crate) node: f64,
    pub(crate) periapsis: f64,
    pub(crate) mean_anomaly: f64,
    /// The drag term B*, in inverse Earth radii.
    pub(crate) bstar: f64,
}

/// Why an element set cannot be read, or gives no state.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ElementSetError {
    /// One of the two lines is damaged.
    #[error("line {line} of the element set {problem}")]
    #[non_exhaustive]
    BadLine {
        /// 1 or 2.
        line: usize,
        /// What is wrong with it.
        problem: String,
    },
    /// An element is impossible.
    #[error("the {what} is {value:?}, but must be {expected}")]
    #[non_exhaustive]
    OutOfRange {
        /// The element.
        what: &'static str,
        /// Its value.
        value: f64,
        /// The values allowed.
        expected: &'static str,
    },
    /// On that date the satellite is under the ground, or its elements no longer make an orbit.
    #[error("the satellite has decayed: SGP4 gives it no orbit")]
    Decayed,
    /// The date is too far from the set's own.
    #[error("the element set is more than 100 years from its epoch")]
    Expired,
}

impl ElementSet {
    /// The date that the elements hold for.
    pub fn epoch(&self) -> Epoch {
        self.epoch
    }

    pub(crate) fn minutes_to(&self, date: Epoch) -> f64 {
        (date.since_j2000() - self.epoch.since_j2000()).as_secs() / 60.0
    }

    pub(crate) fn check(&self) -> Result<(), ElementSetError> {
        let year = 2000.0 + 100.0 * teme::centuries(self.epoch);
        let turn = "from -360 to 360 degrees";
        let ranges = [
            ("year of the epoch", year, 1900.0..=2200.0, "from 1900 to 2200"),
            ("mean motion", self.mean_motion, 0.001..=20.0, "from 0.001 to 20 revolutions a day"),
            ("eccentricity", self.eccentricity, 0.0..=1.0_f64.next_down(), "from 0 to under 1"),
            ("inclination", self.inclination.to_degrees(), 0.0..=180.0, "from 0 to 180 degrees"),
            ("node", self.node.to_degrees(), -360.0..=360.0, turn),
            ("argument of periapsis", self.periapsis.to_degrees(), -360.0..=360.0, turn),
            ("mean anomaly", self.mean_anomaly.to_degrees(), -360.0..=360.0, turn),
            ("drag term", self.bstar, -1000.0..=1000.0, "from -1000 to 1000"),
        ];
        ranges.into_iter().try_for_each(|(what, value, range, expected)| {
            let error = ElementSetError::OutOfRange { what, value, expected };
            range.contains(&value).then_some(()).ok_or(error)
        })
    }
}
