//! Random numbers that are the same on every machine.

use core::f64::consts::TAU;

use bevy::math::DVec3;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

pub struct Dice(TestRng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, &key))
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.0.next_u64() % count as u64) as usize
    }

    pub fn between(&mut self, least: f64, most: f64) -> f64 {
        least + (most - least) * ((self.0.next_u64() >> 11) as f64 / (1_u64 << 53) as f64)
    }

    /// A number whose logarithm is evenly spread.
    pub fn magnitude(&mut self, least: f64, most: f64) -> f64 {
        least * libm::pow(most / least, self.between(0.0, 1.0))
    }

    pub fn chance(&mut self, share: f64) -> bool {
        self.between(0.0, 1.0) < share
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn direction(&mut self) -> DVec3 {
        let (z, (sin, cos)) = (self.between(-1.0, 1.0), libm::sincos(self.between(0.0, TAU)));
        let across = (1.0 - z * z).sqrt();
        DVec3::new(across * cos, across * sin, z)
    }

    /// A direction at right angles to `axis`.
    pub fn across(&mut self, axis: DVec3) -> DVec3 {
        axis.cross(self.direction()).normalize()
    }
}
