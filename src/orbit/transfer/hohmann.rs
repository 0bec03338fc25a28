//! Transfers within the orbit's plane, by level impulses.

use core::f64::consts::{PI, TAU};

use super::{Apsis, Transfer, TransferError, check_same_centre, time_to_apsis};
use crate::orbit::{Conic, root};
use crate::units::WorldTime;

/// Above this eccentricity, level impulses waste much on cancelling the climb.
const MAX_ECCENTRICITY: f64 = 0.2;
/// The most tilt between two orbits that count as coplanar. The miss is up to this share of the
/// target's distance.
const MAX_TILT: f64 = 0.01;
/// Mean motions that differ by less than this share are the same.
const SAME_RATE: f64 = 1e-9;

impl Transfer {
    /// Makes the orbit circular with one impulse at the next such apsis. At periapsis, this also
    /// captures a craft from an open orbit.
    pub fn circularize(orbit: &Conic, now: WorldTime, at: Apsis) -> Result<Self, TransferError> {
        orbit.normal().ok_or(TransferError::Radial)?;
        Self::starting(orbit, now).then_level(time_to_apsis(orbit, at)?, None)
    }

    /// Goes from a closed orbit to a circular one of this radius, along half an ellipse.
    ///
    /// It leaves from whichever apsis costs less in all, or at once from a circular orbit.
    pub fn hohmann(orbit: &Conic, now: WorldTime, radius: f64) -> Result<Self, TransferError> {
        if !(radius > 0.0 && radius.is_finite()) {
            return Err(TransferError::NotPositive("radius"));
        }
        orbit.period().ok_or(TransferError::Open)?;
        orbit.normal().ok_or(TransferError::Radial)?;
        let from = |apsis| {
            let wait = time_to_apsis(orbit, apsis)?;
            let flight = half_period(orbit, wait, radius);
            Self::starting(orbit, now).then_level(wait, Some(radius))?.then_level(flight, None)
        };
        Self::cheaper(from(Apsis::Periapsis), from(Apsis::Apoapsis))
    }

    /// Waits for the phase at which half an ellipse meets `target`, and there matches its velocity.
    ///
    /// The states of both conics are at `now`. Their eccentricities must be at most 0.2, and their
    /// planes within 0.01 rad. The craft keeps its plane, so it misses by the target's height
    /// above that.
    pub fn rendezvous(
        orbit: &Conic,
        target: &Conic,
        now: WorldTime,
    ) -> Result<Self, TransferError> {
        check_same_centre(orbit, target)?;
        let (craft, goal) = (Circling::new(orbit)?, Circling::new(target)?);
        if orbit.normal().zip(target.normal()).is_none_or(|(a, b)| a.distance(b) > MAX_TILT) {
            return Err(TransferError::NotAlike);
        }
        let drift = goal.rate - craft.rate;
        if drift.abs() < SAME_RATE * craft.rate {
            return Err(TransferError::SamePeriod);
        }

        let head_start = orbit.angle_to(target.state().position).unwrap_or(0.0);
        let radius = |wait| goal.radius_at(craft.swept(wait) + PI - head_start);
        // The turns by which the target is past the meeting point on arrival, signed to rise.
        let phase = |wait: f64| {
            let arrival = wait + half_period(orbit, wait, radius(wait));
            (head_start + goal.swept(arrival) - craft.swept(wait) - PI) / TAU * drift.signum()
        };
        let (aligned, synodic) = (phase(0.0).ceil(), TAU / drift.abs());
        let late = |laps: f64| phase(laps * synodic) - aligned;
        let bound = (1..64).map(|n| (1_u64 << n) as f64).find(|&laps| late(laps) >= 0.0);
        let wait = synodic * root::between(0.0, bound.ok_or(TransferError::TimeOutOfRange)?, late);

        let flight = half_period(orbit, wait, radius(wait));
        Self::starting(orbit, now)
            .then_level(wait, Some(radius(wait)))?
            .then(flight, |_| target.state_after(wait + flight).velocity)
    }

    /// Coasts for `seconds`, then flies level with the opposite apsis at `far`, or in a circle.
    fn then_level(self, seconds: f64, far: Option<f64>) -> Result<Self, TransferError> {
        let (gm, normal) = (self.orbit.gm(), self.orbit.normal().ok_or(TransferError::Radial)?);
        self.then(seconds, |state| {
            let near = state.position.length();
            let far = far.unwrap_or(near);
            normal.cross(state.position / near) * (2.0 * gm / near * far / (near + far)).sqrt()
        })
    }
}

/// The seconds along half an ellipse, from where the craft is after `wait` to `radius`.
fn half_period(orbit: &Conic, wait: f64, radius: f64) -> f64 {
    let axis = (orbit.state_after(wait).position.length() + radius) / 2.0;
    PI * axis * (axis / orbit.gm()).sqrt()
}

/// A nearly circular orbit, with angles counted from the body's first place.
struct Circling<'a> {
    conic: &'a Conic,
    /// The mean motion.
    rate: f64,
}

impl<'a> Circling<'a> {
    fn new(conic: &'a Conic) -> Result<Self, TransferError> {
        let period = conic.period().filter(|_| conic.elements().eccentricity() <= MAX_ECCENTRICITY);
        Ok(Self { conic, rate: TAU / period.ok_or(TransferError::NotAlike)? })
    }

    /// The angle covered in this time, with its whole turns.
    fn swept(&self, seconds: f64) -> f64 {
        let angle = self.conic.angle_to(self.conic.state_after(seconds).position).unwrap_or(0.0);
        let mean = self.rate * seconds;
        mean + libm::remainder(angle - mean, TAU)
    }

    fn radius_at(&self, angle: f64) -> f64 {
        let elements = self.conic.elements();
        let e = elements.eccentricity();
        elements.periapsis() * (1.0 + e) / (1.0 + e * libm::cos(elements.true_anomaly() + angle))
    }
}
