//! Vectors with about 77 bits of precision, for compensated sums.

use core::ops;

use bevy::math::{DVec3, Vec3};
use serde::Serialize;

use crate::orbit::StateVector;

/// The sum of a vector and what its rounding lost. It resolves an atom at Neptune.
///
/// The lost part is single precision, which makes snapshots a quarter smaller.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Compensated {
    pub high: DVec3,
    pub low: Vec3,
}

/// Knuth's error-free sum.
#[inline(always)]
fn two_sum(a: DVec3, b: DVec3) -> (DVec3, DVec3) {
    let sum = a + b;
    let from_b = sum - a;
    (sum, (a - (sum - from_b)) + (b - from_b))
}

impl Compensated {
    /// The nearest plain vector.
    #[inline(always)]
    pub fn value(self) -> DVec3 {
        self.high
    }

    #[inline(always)]
    pub fn low(self) -> DVec3 {
        self.low.as_dvec3()
    }

    /// Adds `large + small`, of which only `large` may be near this vector in size.
    #[inline(always)]
    pub fn plus(self, large: DVec3, small: DVec3) -> Self {
        let (sum, lost) = two_sum(self.high, large);
        let (high, low) = two_sum(sum, (lost + self.low()) + small);
        Self { high, low: low.as_vec3() }
    }

    /// The difference as a plain vector, precise when the two are close.
    #[inline(always)]
    pub fn offset_from(self, origin: Self) -> DVec3 {
        (self.high - origin.high) + (self.low() - origin.low())
    }
}

impl From<DVec3> for Compensated {
    fn from(high: DVec3) -> Self {
        Self { high, low: Vec3::ZERO }
    }
}

impl ops::Add for Compensated {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        self.plus(other.high, other.low())
    }
}

impl ops::Sub for Compensated {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self.plus(-other.high, -other.low())
    }
}

/// A position and a velocity in extended precision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct CompensatedState {
    pub position: Compensated,
    pub velocity: Compensated,
}

impl CompensatedState {
    pub fn value(&self) -> StateVector {
        StateVector::new(self.position.value(), self.velocity.value())
    }

    #[inline(always)]
    pub fn relative_to(&self, origin: &Self) -> StateVector {
        StateVector::new(
            self.position.offset_from(origin.position),
            self.velocity.offset_from(origin.velocity),
        )
    }
}

impl From<StateVector> for CompensatedState {
    fn from(state: StateVector) -> Self {
        Self { position: state.position.into(), velocity: state.velocity.into() }
    }
}

impl ops::Add for CompensatedState {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { position: self.position + other.position, velocity: self.velocity + other.velocity }
    }
}

impl ops::Sub for CompensatedState {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self { position: self.position - other.position, velocity: self.velocity - other.velocity }
    }
}
