//! The SGP4 model of Spacetrack Report No. 3 (Hoots and Roehrich 1980), as revised by Vallado,
//! Crawford, Hujsak and Kelso (AIAA 2006-6753), in its AFSPC mode and with WGS 72.
//!
//! Inside, lengths are Earth radii and times are minutes.

use core::f64::consts::TAU;

use bevy::math::DVec3;

use super::drag::Drag;
use super::mean::{J2, J3_OVER_J2, J4, KE, Mean, RADIUS, polynomial};
use super::resonance::Resonance;
use super::third_body::SunAndMoon;
use super::{ElementSet, ElementSetError, teme};
use crate::{orbit::StateVector, units::Epoch};

/// From this period up, the Sun and the Moon count.
const DEEP_SPACE_PERIOD: f64 = 225.0;
/// A century. Resonances are integrated from the epoch, so this bounds the cost of a state.
const LONGEST_REACH: f64 = 36_525.0 * 1440.0;

impl ElementSet {
    /// The state relative to Earth on a date, in km and km/s, in the axes of the ecliptic of J2000.
    pub fn state_at(&self, date: Epoch) -> Result<StateVector, ElementSetError> {
        self.check()?;
        let state = Model::new(self).state(self.minutes_to(date))?;
        let turn = teme::to_world(date);
        Ok(StateVector::new(turn * state.position, turn * state.velocity))
    }
}

/// All that follows from an element set alone.
pub(crate) struct Model {
    start: Mean,
    rates: Mean,
    drag: Drag,
    sun_and_moon: Option<SunAndMoon>,
    resonance: Option<Resonance>,
}

fn semi_major_axis(motion: f64) -> f64 {
    libm::pow(KE / motion, 2.0 / 3.0)
}

impl Model {
    pub fn new(set: &ElementSet) -> Self {
        let &ElementSet { eccentricity, inclination, node, periapsis, .. } = set;
        let motion = brouwer_motion(set);
        let start =
            Mean { motion, eccentricity, inclination, node, periapsis, anomaly: set.mean_anomaly };
        let axis = semi_major_axis(motion);
        let (zonal, first_order_node_rate) = zonal_rates(&start, axis);
        let is_deep = TAU / motion >= DEEP_SPACE_PERIOD;
        let drag = Drag::new(&start, axis, set.bstar, first_order_node_rate, is_deep);
        if !is_deep {
            return Self { start, rates: zonal, drag, sun_and_moon: None, resonance: None };
        }
        let days = teme::utc_days(set.epoch);
        let (sun_and_moon, rates) = SunAndMoon::new(&start, days, zonal);
        let resonance =
            Resonance::new(&start, axis, &rates, zonal.periapsis, teme::sidereal_angle(days));
        Self { start, rates, drag, sun_and_moon: Some(sun_and_moon), resonance }
    }

    /// The state some minutes after the epoch, in km and km/s, in TEME axes.
    pub fn state(&self, minutes: f64) -> Result<StateVector, ElementSetError> {
        if minutes.abs() > LONGEST_REACH {
            return Err(ElementSetError::Expired);
        }
        self.try_state(minutes).ok_or(ElementSetError::Decayed)
    }

    fn try_state(&self, minutes: f64) -> Option<StateVector> {
        let mut mean = self.start.after(&self.rates, minutes);
        mean.node += self.drag.node_shift(minutes);
        if let Some(resonance) = &self.resonance {
            resonance.apply(&mut mean, minutes);
        }
        let shrink = self.drag.apply(&mut mean, minutes);
        // Past zero the published model squares this, and so raises a fallen satellite again.
        if !(shrink > 0.0 && shrink < 2.0 && (-0.001..1.0).contains(&mean.eccentricity)) {
            return None;
        }
        let axis = semi_major_axis(mean.motion) * shrink * shrink;
        mean.eccentricity = mean.eccentricity.max(1e-6);
        if let Some(sun_and_moon) = &self.sun_and_moon {
            sun_and_moon.apply(&mut mean, minutes);
        }
        let state = osculate(&mean, axis);
        let holds = (0.0..1.0).contains(&mean.eccentricity)
            && (RADIUS..1e9).contains(&state.position.length())
            && state.velocity.is_finite();
        holds.then_some(state)
    }
}

/// Brouwer's mean motion, from the Kozai mean motion that is published.
fn brouwer_motion(set: &ElementSet) -> f64 {
    let kozai = set.mean_motion * (TAU / 1440.0);
    let (cos, beta2) = (libm::cos(set.inclination), 1.0 - set.eccentricity * set.eccentricity);
    let bulge = 0.75 * J2 * (3.0 * cos * cos - 1.0) / (beta2 * beta2.sqrt());
    let first = semi_major_axis(kozai);
    let series = [1.0, -1.0 / 3.0, -1.0, -134.0 / 81.0];
    let second = first * polynomial(bulge / (first * first), series);
    kozai / (1.0 + bulge / (second * second))
}

/// The steady rates under J2 and J4, and the part of the node's that is linear in J2.
fn zonal_rates(start: &Mean, axis: f64) -> (Mean, f64) {
    let (cos, beta2) =
        (libm::cos(start.inclination), 1.0 - start.eccentricity * start.eccentricity);
    let (cos2, latus2) = (cos * cos, (axis * beta2) * (axis * beta2));
    let first = 1.5 * J2 * start.motion / latus2;
    let second = 0.5 * first * J2 / latus2;
    let fourth = -0.46875 * J4 * start.motion / (latus2 * latus2);
    let anomaly =
        0.5 * first * (3.0 * cos2 - 1.0) + 0.0625 * second * polynomial(cos2, [13.0, -78.0, 137.0]);
    let rates = Mean {
        anomaly: start.motion + beta2.sqrt() * anomaly,
        periapsis: 0.5 * first * (5.0 * cos2 - 1.0)
            + 0.0625 * second * polynomial(cos2, [7.0, -114.0, 395.0])
            + fourth * polynomial(cos2, [3.0, -36.0, 49.0]),
        node: cos
            * (0.5 * second * (4.0 - 19.0 * cos2) + 2.0 * fourth * (3.0 - 7.0 * cos2) - first),
        ..Mean::default()
    };
    (rates, -first * cos)
}

/// Adds the periodic terms of J3 and J2 to mean elements. The state is NaN if they are no ellipse.
fn osculate(mean: &Mean, axis: f64) -> StateVector {
    let (sin_i, cos_i) = libm::sincos(mean.inclination);
    let (sin_w, cos_w) = libm::sincos(mean.periapsis);
    let e = mean.eccentricity;
    let pear = -J3_OVER_J2 * sin_i / (axis * (1.0 - e * e));
    let (ex, ey) = (e * cos_w, e * sin_w + 0.5 * pear);
    let shift = 0.25 * pear * ex * (3.0 + 5.0 * cos_i) / (1.0 + cos_i).max(1.5e-12);
    let (sin, cos) = solve_kepler((mean.anomaly + mean.periapsis + shift) % TAU, ex, ey);

    let (e_sin, e_cos) = (ex * sin - ey * cos, ex * cos + ey * sin);
    let beta2 = 1.0 - (ex * ex + ey * ey);
    let (beta, latus, radius) = (beta2.sqrt(), axis * beta2, axis * (1.0 - e_cos));
    let lean = e_sin / (1.0 + beta);
    let (sin_u, cos_u) =
        (axis / radius * (sin - ey - ex * lean), axis / radius * (cos - ex + ey * lean));
    let (sin_2u, cos_2u) = (2.0 * sin_u * cos_u, 1.0 - 2.0 * sin_u * sin_u);

    let (k1, k2) = (0.5 * J2 / latus, 0.5 * J2 / (latus * latus));
    let (cos2, rate) = (cos_i * cos_i, k1 / (axis * axis.sqrt()));
    let (sin2, legendre) = (1.0 - cos2, 3.0 * cos2 - 1.0);
    let distance = radius * (1.0 - 1.5 * k2 * beta * legendre) + 0.5 * k1 * sin2 * cos_2u;
    let climb = axis.sqrt() * e_sin / radius - rate * sin2 * sin_2u;
    let sweep = latus.sqrt() / radius + rate * (sin2 * cos_2u + 1.5 * legendre);
    let latitude = libm::atan2(sin_u, cos_u) - 0.25 * k2 * (7.0 * cos2 - 1.0) * sin_2u;
    let (sin_u, cos_u) = libm::sincos(latitude);
    let (sin_node, cos_node) = libm::sincos(mean.node + 1.5 * k2 * cos_i * sin_2u);
    let (sin_i, cos_i) = libm::sincos(mean.inclination + 1.5 * k2 * cos_i * sin_i * cos_2u);

    let to_node = DVec3::new(cos_node, sin_node, 0.0);
    let to_apex = DVec3::new(-sin_node * cos_i, cos_node * cos_i, sin_i);
    let (out, along) = (to_node * cos_u + to_apex * sin_u, to_apex * cos_u - to_node * sin_u);
    StateVector::new(
        out * (distance * RADIUS),
        (out * climb + along * sweep) * (RADIUS * KE / 60.0),
    )
}

/// The sine and cosine of the eccentric anomaly plus the argument of periapsis.
fn solve_kepler(mean_latitude: f64, ex: f64, ey: f64) -> (f64, f64) {
    let mut angle = mean_latitude;
    for _ in 0..10 {
        let (sin, cos) = libm::sincos(angle);
        let step = (mean_latitude - ey * cos + ex * sin - angle) / (1.0 - ex * cos - ey * sin);
        angle += step.clamp(-0.95, 0.95);
        if step.abs() < 1e-12 {
            break;
        }
    }
    libm::sincos(angle)
}
