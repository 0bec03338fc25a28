use core::f64::consts::PI;

use bevy::math::DVec3;
use serde::{Deserialize, Serialize};

use super::{Elements, OrbitError, StateVector, check_gm, universal};

/// The largest distance, the largest `v²r/GM`, and the most time in units of `√(r³/GM)`; its
/// inverse is the smallest distance. With [`GM_RANGE`] it keeps every product below 1e300.
const RANGE: f64 = 1e60;
/// The largest `GM`, and the inverse of the smallest.
const GM_RANGE: f64 = 1e100;
/// A sum this many times smaller than its terms has lost more than it costs to start again from
/// periapsis.
const CANCELLATION: f64 = 16.0;
/// Below this share of the speed, motion across the radius is rounding noise.
const RADIAL: f64 = 1e-14;

/// The path of a body under one point mass: an ellipse, a parabola, a hyperbola or a line.
///
/// ```
/// # use bevy::math::DVec3;
/// # use bevy_orrery::orbit::{Conic, StateVector};
/// let start = StateVector::new(DVec3::X, DVec3::Y);
/// let half_a_turn = Conic::new(start, 1.0)?.state_after(core::f64::consts::PI);
/// assert!(half_a_turn.position.distance(-DVec3::X) < 1e-14);
/// # Ok::<(), bevy_orrery::orbit::OrbitError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Conic {
    state: StateVector,
    gm: f64,
}

#[derive(Deserialize)]
#[serde(rename = "Conic")]
struct Unchecked {
    state: StateVector,
    gm: f64,
}

impl TryFrom<Unchecked> for Conic {
    type Error = OrbitError;

    fn try_from(read: Unchecked) -> Result<Self, OrbitError> {
        Self::new(read.state, read.gm)
    }
}

impl Conic {
    /// The conic through `state`, which is relative to a centre with this `GM`.
    pub fn new(state: StateVector, gm: f64) -> Result<Self, OrbitError> {
        check_gm(gm)?;
        let distance = state.position.length();
        if state.position == DVec3::ZERO {
            Err(OrbitError::AtCentre)
        } else if !state.is_finite() {
            Err(OrbitError::NotFinite)
        } else if (1.0 / RANGE..=RANGE).contains(&distance)
            && (1.0 / GM_RANGE..=GM_RANGE).contains(&gm)
            && state.velocity.length_squared() * distance / gm <= RANGE
        {
            Ok(Self { state, gm })
        } else {
            Err(OrbitError::OutOfRange)
        }
    }

    /// The state that the conic was made from.
    pub fn state(&self) -> StateVector {
        self.state
    }

    /// The `GM` of the centre.
    pub fn gm(&self) -> f64 {
        self.gm
    }

    /// The orbital elements at [`Self::state`].
    pub fn elements(&self) -> Elements {
        Elements::of(self.state, self.gm, self.alpha(), self.sigma(), self.normal())
    }

    /// The seconds in one orbit, or `None` if it is open.
    pub fn period(&self) -> Option<f64> {
        let alpha = self.alpha();
        (alpha > 0.0).then(|| 2.0 * PI / (alpha * (alpha * self.gm).sqrt()))
    }

    /// The unit vector along the angular momentum, or `None` if the orbit is radial.
    pub fn normal(&self) -> Option<DVec3> {
        let outward = self.state.position.normalize();
        let across = outward.cross(self.state.velocity.try_normalize()?);
        (across.length() > RADIAL).then(|| across.reject_from_normalized(outward).normalize())
    }

    /// The state this many seconds later, or earlier if negative. It is always finite.
    ///
    /// A radial orbit rebounds from the centre, as the thinnest ellipses do. NaN counts as zero.
    pub fn state_after(&self, seconds: f64) -> StateVector {
        let StateVector { position, velocity } = self.state;
        let (start, sigma, root_gm) = (position.length(), self.sigma(), self.gm.sqrt());
        let longest = RANGE * start * start.sqrt();
        let time = if seconds.is_nan() { 0.0 } else { root_gm * seconds }.clamp(-longest, longest);
        let chi = universal::solve(start, sigma, self.alpha(), time);
        let [u0, u1, u2, _] = universal::functions(chi, self.alpha());
        let distance = start * u0 + sigma * u1 + u2;
        let terms = (start * u0).abs() + (sigma * u1).abs() + u2;
        if !terms.is_finite() || distance * CANCELLATION < terms {
            return self.by_way_of_periapsis(time);
        }
        let f_rate = -root_gm * u1 / (distance * start);
        // This is 1 − U₂/r, which as written would cancel far out on a parabola.
        let g_rate = (start * u0 + sigma * u1) / distance;
        StateVector::new(position + self.offset(u1, u2), position * f_rate + velocity * g_rate)
    }

    /// The state after `time` (seconds times `√GM`), in the axes of periapsis. Nothing cancels
    /// there, whereas `f` and `g` lose every digit on a body that falls in from far away.
    fn by_way_of_periapsis(&self, time: f64) -> StateVector {
        let elements = self.elements();
        let outward = self.state.position.normalize();
        let forward = self.normal().map_or(DVec3::ZERO, |normal| normal.cross(outward));
        let start = elements.in_plane(self.gm).position.normalize_or(DVec3::NEG_X);
        let (x, y) = (outward * start.x - forward * start.y, outward * start.y + forward * start.x);
        let StateVector { position, velocity } = elements.after(time).in_plane(self.gm);
        StateVector::new(x * position.x + y * position.y, x * velocity.x + y * velocity.y)
    }

    /// A point of the conic as an offset from the body, exact near the body however large the
    /// orbit. `along` runs from −1 behind the body through 0 to 1 ahead of it; that is the whole
    /// of an ellipse, and of an open orbit a stretch several times the body's distance.
    pub(crate) fn offset_along(&self, along: f64) -> DVec3 {
        let alpha = self.alpha();
        let reach = if alpha > 0.0 {
            PI / alpha.sqrt()
        } else {
            let parabolic = 4.0 * self.state.position.length().sqrt();
            let root = (-alpha).sqrt();
            let hyperbolic = 2.0 * libm::asinh(root * parabolic / 2.0) / root;
            parabolic.min(hyperbolic)
        };
        let [_, u1, u2, _] = universal::functions(along * reach, alpha);
        Some(self.offset(u1, u2)).filter(|offset| offset.is_finite()).unwrap_or_default()
    }

    /// Lagrange's `f` and `g`, with the start position left out of `f`.
    fn offset(&self, u1: f64, u2: f64) -> DVec3 {
        let start = self.state.position.length();
        let g = (start * u1 + self.sigma() * u2) / self.gm.sqrt();
        self.state.position * (-u2 / start) + self.state.velocity * g
    }

    /// One over the semi-major axis.
    pub(super) fn alpha(&self) -> f64 {
        2.0 / self.state.position.length() - self.state.velocity.length_squared() / self.gm
    }

    pub(super) fn sigma(&self) -> f64 {
        self.state.position.dot(self.state.velocity) / self.gm.sqrt()
    }
}
