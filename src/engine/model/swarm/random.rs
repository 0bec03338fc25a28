//! Random numbers for drawing particles. Each particle has its own, so threads change nothing.

use core::f64::consts::{SQRT_2, TAU};

use bevy::math::DVec3;

use crate::orbit::StateVector;

/// The share of a Plummer sphere's mass that is drawn. It ends at 22 scale radii, not at infinity.
const PLUMMER_SHARE: f64 = 0.997;

/// The SplitMix64 generator of Steele, Lea and Flood.
pub(super) struct Random(u64);

impl Random {
    pub fn new(seed: u64, group: usize, particle: usize) -> Self {
        Self(Self(Self(seed).next() ^ ((group as u64) << 32 | particle as u64)).next())
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    }

    /// Above 0 and below 1.
    pub fn unit(&mut self) -> f64 {
        ((self.next() >> 12) as f64 + 0.5) * f64::EPSILON
    }

    pub fn rayleigh(&mut self, root_mean_square: f64) -> f64 {
        root_mean_square * (-libm::log(self.unit())).sqrt()
    }

    pub fn normal(&mut self) -> f64 {
        self.rayleigh(SQRT_2) * libm::cos(TAU * self.unit())
    }

    fn direction(&mut self) -> DVec3 {
        let (z, (sin, cos)) = (2.0 * self.unit() - 1.0, libm::sincos(TAU * self.unit()));
        let across = (1.0 - z * z).sqrt();
        DVec3::new(across * cos, across * sin, z)
    }

    pub fn in_ball(&mut self, radius: f64) -> DVec3 {
        self.direction() * (radius * libm::cbrt(self.unit()))
    }

    /// A star of a Plummer sphere, by the method of Aarseth, Hénon and Wielen.
    pub fn star(&mut self, radius: f64, gm: f64) -> StateVector {
        let root = libm::cbrt(PLUMMER_SHARE * self.unit());
        let distance = root / (1.0 - root * root).sqrt();
        let escape = (2.0 * gm / (radius * (1.0 + distance * distance).sqrt())).sqrt();
        let share = loop {
            let share = self.unit();
            let rest = 1.0 - share * share;
            if 0.1 * self.unit() < share * share * rest * rest * rest * rest.sqrt() {
                break share;
            }
        };
        StateVector::new(
            self.direction() * (radius * distance),
            self.direction() * (escape * share),
        )
    }
}
