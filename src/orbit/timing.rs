//! When a body next reaches a place on its conic.

use core::f64::consts::PI;

use bevy::math::DVec3;

use super::{Conic, Elements};

/// A place that was passed less than this share of the orbit's local time scale ago counts as
/// reached now, so that rounding does not put it a whole turn away.
const JUST_PASSED: f64 = 1e-10;
/// Below this sine of the inclination an orbit has no nodes.
const EQUATORIAL: f64 = 1e-14;

impl Conic {
    /// The seconds to the next periapsis, or `None` if an open orbit has passed it.
    pub fn time_to_periapsis(&self) -> Option<f64> {
        self.time_to(self.elements().with_universal_anomaly(0.0))
    }

    /// The seconds since the nearest periapsis, which are negative before it.
    pub(crate) fn time_since_periapsis(&self) -> f64 {
        self.elements().time_from_periapsis() / self.gm().sqrt()
    }

    /// The seconds to the next apoapsis, or `None` if the orbit is open.
    pub fn time_to_apoapsis(&self) -> Option<f64> {
        self.period()?;
        self.time_to(self.elements().with_universal_anomaly(PI / self.alpha().sqrt()))
    }

    /// The seconds until the body next rises through the XY plane, or `None` if it never does.
    pub fn time_to_ascending_node(&self) -> Option<f64> {
        self.time_toward(self.ascending_node()?)
    }

    /// The seconds until the body next sinks through the XY plane, or `None` if it never does.
    pub fn time_to_descending_node(&self) -> Option<f64> {
        self.time_toward(-self.ascending_node()?)
    }

    /// The seconds until the body is next at this angle from periapsis, or `None` if it never is
    /// or the orbit is radial.
    pub fn time_to_true_anomaly(&self, angle: f64) -> Option<f64> {
        self.normal()?;
        self.time_to(self.elements().with_true_anomaly(angle))
    }

    /// The seconds until the body next crosses this distance from the centre, inward or outward,
    /// or `None` if it never does.
    pub fn time_to_distance(&self, distance: f64) -> Option<f64> {
        let (elements, alpha) = (self.elements(), self.alpha());
        // From r = q + e·U₂(χ) and U₂(χ) = 2·U₁(χ/2)². Out of reach, this is NaN.
        let u1 = ((distance - elements.periapsis()) / (2.0 * elements.eccentricity())).sqrt();
        let root = alpha.abs().sqrt();
        let half = match alpha {
            alpha if alpha > 0.0 => libm::asin(root * u1) / root,
            alpha if alpha < 0.0 => libm::asinh(root * u1) / root,
            _ => u1,
        };
        [-2.0 * half, 2.0 * half]
            .into_iter()
            .filter_map(|chi| self.time_to(elements.with_universal_anomaly(chi)))
            .min_by(f64::total_cmp)
    }

    /// The seconds until the body lies in this direction, as projected on the orbit's plane.
    pub(super) fn time_toward(&self, direction: DVec3) -> Option<f64> {
        self.time_to_true_anomaly(self.elements().true_anomaly() + self.angle_to(direction)?)
    }

    /// The angle from the body to this direction, from −π to π and positive ahead.
    pub(super) fn angle_to(&self, direction: DVec3) -> Option<f64> {
        let position = self.state().position;
        Some(libm::atan2(position.cross(direction).dot(self.normal()?), position.dot(direction)))
    }

    /// The direction of the ascending node.
    pub(super) fn ascending_node(&self) -> Option<DVec3> {
        let node = DVec3::Z.cross(self.normal()?);
        (node.length() >= EQUATORIAL).then(|| node.normalize())
    }

    /// The seconds to `place`, which is this orbit with another anomaly.
    fn time_to(&self, place: Elements) -> Option<f64> {
        let time = place.time_from_periapsis() - self.elements().time_from_periapsis();
        let seconds = time / self.gm().sqrt();
        let distance = self.state().position.length();
        let speed = self.state().velocity.length().max((self.gm() / distance).sqrt());
        let slack = JUST_PASSED * distance / speed;
        let wait = match self.period() {
            Some(period) => {
                let nearest = libm::remainder(seconds, period);
                if nearest < -slack { nearest + period } else { nearest }
            }
            None => seconds,
        };
        (wait.is_finite() && wait >= -slack).then(|| wait.max(0.0))
    }
}
