//! Belts, rings and discs.

use core::f64::consts::{PI, TAU};

use bevy::math::DVec3;
use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use super::random::Random;
use crate::orbit::{StateVector, rotation};

/// The tail of the eccentricities is cut here, so that every orbit is a plain ellipse.
const MOST_ECCENTRIC: f64 = 0.95;

/// The orbits of a belt, a ring or a disc, for [`Particles::belt`](super::Particles::belt).
/// Angles are in radians.
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::gravity"]
pub struct Belt {
    pub(crate) profile: Vec<(f64, f64)>,
    pub(crate) eccentricity: f64,
    pub(crate) inclination: f64,
    pub(crate) arc: Option<(f64, f64)>,
}

impl Belt {
    /// Flat circles that cover the area between two radii evenly.
    pub fn new(inner: f64, outer: f64) -> Self {
        Self::from_profile([(inner, 1.0), (outer, 1.0)])
    }

    /// Flat circles, with a relative density of particles by area at each of some rising radii.
    /// The number at a radius runs in a straight line between them, so zeros make a gap.
    pub fn from_profile(profile: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let profile = profile.into_iter().collect();
        Self { profile, eccentricity: 0.0, inclination: 0.0, arc: None }
    }

    /// Gives the orbits eccentricities with this root mean square, in a Rayleigh distribution.
    /// The radii become semi-major axes.
    pub fn with_eccentricity(self, eccentricity: f64) -> Self {
        Self { eccentricity, ..self }
    }

    /// Gives the orbits inclinations with this root mean square, in a Rayleigh distribution.
    pub fn with_inclination(self, inclination: f64) -> Self {
        Self { inclination, ..self }
    }

    /// Gathers the particles about one longitude, as Trojans are, with a standard deviation.
    pub fn with_arc(self, longitude: f64, spread: f64) -> Self {
        Self { arc: Some((longitude, spread)), ..self }
    }

    /// The weight of the profile inside each of its radii.
    pub(super) fn weights(&self) -> Vec<f64> {
        let bands = self.profile.array_windows().scan(0.0, |sum, &[(inner, a), (outer, b)]| {
            *sum += (outer - inner) * (inner * a + outer * b) / 2.0;
            Some(*sum)
        });
        [0.0].into_iter().chain(bands).collect()
    }

    /// The radius that has this share of the particles inside it.
    fn radius(&self, weights: &[f64], share: f64) -> f64 {
        let wanted = share * weights[weights.len() - 1];
        let band = weights.partition_point(|&sum| sum < wanted).clamp(1, weights.len() - 1);
        let [(inner, a), (outer, b)] = [self.profile[band - 1], self.profile[band]];
        let (a, b) = (inner * a, outer * b);
        let part = (wanted - weights[band - 1]) / (weights[band] - weights[band - 1]);
        let along = part * (a + b) / (a + (a * a * (1.0 - part) + b * b * part).sqrt());
        // A belt with no width has no weight either.
        if along.is_finite() { inner + (outer - inner) * along } else { inner }
    }

    /// One particle. `gm` gives the `GM` that holds an orbit, from its size and the share of the
    /// belt inside it.
    pub(super) fn draw(
        &self,
        weights: &[f64],
        gm: impl Fn(f64, f64) -> f64,
        random: &mut Random,
    ) -> StateVector {
        let share = random.unit();
        let axis = self.radius(weights, share);
        let e = random.rayleigh(self.eccentricity).min(MOST_ECCENTRIC);
        let tilt = random.rayleigh(self.inclination).min(PI);
        let (node, mean) = (TAU * random.unit(), TAU * random.unit());
        let longitude = match self.arc {
            Some((longitude, spread)) => longitude + spread * random.normal(),
            None => TAU * random.unit(),
        };
        // Newton's method converges from π for every ellipse.
        let mut anomaly = if e < 0.5 { mean } else { PI };
        for _ in 0..16 {
            let (sin, cos) = libm::sincos(anomaly);
            let change = (anomaly - e * sin - mean) / (1.0 - e * cos);
            anomaly -= change;
            if change.abs() < 1e-3 {
                break;
            }
        }
        let ((sin, cos), flat) = (libm::sincos(anomaly), (1.0 - e * e).sqrt());
        let speed = (gm(axis, share) / axis).sqrt() / (1.0 - e * cos);
        let (node_sin, node_cos) = libm::sincos(node);
        let turn = rotation(DVec3::new(node_cos, node_sin, 0.0) * tilt)
            * rotation(DVec3::Z * (longitude - mean));
        StateVector::new(
            turn * DVec3::new(cos - e, flat * sin, 0.0) * axis,
            turn * DVec3::new(-sin, flat * cos, 0.0) * speed,
        )
    }
}
