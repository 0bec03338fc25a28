//! Impulses that take a craft from one conic to another.

mod error;
mod hohmann;
mod plane;
mod window;

use bevy::math::DVec3;
use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use super::{Aim, Conic, Maneuver, Route, StateVector, lambert};
use crate::units::WorldTime;

pub use error::TransferError;
pub use window::{LaunchWindow, WindowCell};

/// Below this eccentricity every point of an orbit serves as an apsis.
const CIRCULAR: f64 = 1e-9;
/// An impulse, or a saving, under this share of the speed is rounding noise.
const NEGLIGIBLE: f64 = 1e-12;

/// One of the two ends of an orbit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Apsis {
    /// The point nearest to the centre.
    Periapsis,
    /// The point farthest from the centre.
    Apoapsis,
}

/// Impulses that change an orbit, ready to plan.
///
/// Each constructor takes the craft's conic and `now`, the world time of that conic's state. It
/// knows one point mass only: other bodies and the surface of the centre are left to the caller.
#[derive(Clone, Debug, PartialEq)]
pub struct Transfer {
    maneuvers: Vec<Maneuver>,
    arrival: WorldTime,
    orbit: Conic,
}

impl Transfer {
    /// Leaves at `departure`, meets `target` after `flight`, and matches its velocity. The states
    /// of both conics are at `now`, and relative to the same centre.
    ///
    /// The impulses are in world axes, so they hold whichever body is the craft's primary then.
    pub fn lambert(
        orbit: &Conic,
        target: &Conic,
        now: WorldTime,
        departure: WorldTime,
        flight: WorldTime,
        route: Route,
    ) -> Result<Self, TransferError> {
        check_same_centre(orbit, target)?;
        let arrival = departure + flight;
        if departure < now {
            return Err(TransferError::InThePast);
        } else if arrival == WorldTime::MAX {
            return Err(TransferError::TimeOutOfRange);
        }
        let start = orbit.state_after((departure - now).as_secs());
        let end = target.state_after((arrival - now).as_secs());
        let route = route.for_orbit(orbit);
        let [leaving, arriving] =
            lambert(start.position, end.position, flight.as_secs(), orbit.gm(), route)?;
        let maneuvers = vec![
            Maneuver::Impulse { at: departure, dv: Aim::Inertial(leaving - start.velocity) },
            Maneuver::Impulse { at: arrival, dv: Aim::Inertial(end.velocity - arriving) },
        ];
        Ok(Self { maneuvers, arrival, orbit: Conic::new(end, orbit.gm())? })
    }

    /// The impulses in order of time. There are none if the orbit is already as asked.
    pub fn maneuvers(&self) -> &[Maneuver] {
        &self.maneuvers
    }

    /// The sum of the sizes of the impulses.
    pub fn delta_v(&self) -> f64 {
        self.impulses().fold(0.0, |sum, size| sum + size)
    }

    /// When the first impulse is due.
    pub fn departure(&self) -> WorldTime {
        self.maneuvers.first().map_or(self.arrival, Maneuver::start)
    }

    /// When the craft is on its new orbit.
    pub fn arrival(&self) -> WorldTime {
        self.arrival
    }

    /// The new orbit, with its state at [`Self::arrival`]. Another transfer can start from it.
    pub fn orbit(&self) -> &Conic {
        &self.orbit
    }

    /// The size of each impulse.
    fn impulses(&self) -> impl Iterator<Item = f64> {
        self.maneuvers.iter().filter_map(|maneuver| match maneuver {
            Maneuver::Impulse { dv, .. } => Some(dv.components().length()),
            _ => None,
        })
    }

    /// A transfer that has done nothing yet.
    fn starting(orbit: &Conic, now: WorldTime) -> Self {
        Self { maneuvers: Vec::new(), arrival: now, orbit: *orbit }
    }

    /// Coasts for `seconds`, then takes the velocity that `wanted` gives for the state there.
    ///
    /// The impulse is in orbital axes, which follow a craft that is a little early or late.
    fn then(
        mut self,
        seconds: f64,
        wanted: impl FnOnce(StateVector) -> DVec3,
    ) -> Result<Self, TransferError> {
        self.arrival = self.arrival + WorldTime::from_secs(seconds);
        if self.arrival == WorldTime::MAX || seconds >= WorldTime::MAX.as_secs() {
            return Err(TransferError::TimeOutOfRange);
        }
        let state = self.orbit.state_after(seconds);
        let velocity = wanted(state);
        self.orbit = Conic::new(StateVector::new(state.position, velocity), self.orbit.gm())?;
        let change = velocity - state.velocity;
        if change.length() > NEGLIGIBLE * velocity.length() {
            let dv = Aim::orbital(change, state);
            self.maneuvers.push(Maneuver::Impulse { at: self.arrival, dv });
        }
        Ok(self)
    }

    /// The cheaper of two transfers, or the sooner if they cost the same.
    fn cheaper(
        one: Result<Self, TransferError>,
        other: Result<Self, TransferError>,
    ) -> Result<Self, TransferError> {
        match (one, other) {
            (Ok(one), Ok(other)) => {
                let saving = other.delta_v() - one.delta_v();
                let tie = saving.abs() <= NEGLIGIBLE * one.orbit.state().velocity.length();
                let first_wins = if tie { one.arrival <= other.arrival } else { saving > 0.0 };
                Ok(if first_wins { one } else { other })
            }
            (one, other) => one.or(other),
        }
    }
}

fn time_to_apsis(orbit: &Conic, apsis: Apsis) -> Result<f64, TransferError> {
    match apsis {
        _ if orbit.elements().eccentricity() < CIRCULAR => Ok(0.0),
        Apsis::Periapsis => orbit.time_to_periapsis().ok_or(TransferError::Passed),
        Apsis::Apoapsis => orbit.time_to_apoapsis().ok_or(TransferError::Open),
    }
}

/// A conic's `GM` may include that of its own body, which at most doubles it.
fn check_same_centre(orbit: &Conic, target: &Conic) -> Result<(), TransferError> {
    let alike = (0.5..=2.0).contains(&(target.gm() / orbit.gm()));
    if alike { Ok(()) } else { Err(TransferError::DifferentCentres) }
}
