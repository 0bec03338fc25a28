//! A vector at each of the eight stages of a step, with one stage in each SIMD lane.
//!
//! Everything here must be inlined into a `dispatch!`, or it loses the instruction set chosen
//! there. That is also why the kernels use loops and not closures. `build.rs` says why an unoptimised build does not inline.

use core::ops;

use bevy::math::DVec3;
use fearless_simd::{f64x8, prelude::*};

use super::inverse_cube;
use super::tables::{self, Row, Table};

/// A vector at each stage, as it is kept in memory: one row for each axis.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub struct Stages(pub [Row; 3]);

/// An offset with its [`Lanes::inverse_cube`].
///
/// The chain of operations for that is so long that a loop which also adds up the pulls stalls on
/// it. So one short loop finds these, and a second uses them.
#[derive(Clone, Copy, Default)]
pub struct Separation {
    pub offset: Stages,
    inverse_cube: Row,
}

impl Separation {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn set<S: Simd>(&mut self, offset: Lanes<S>, core: f64) {
        offset.store(&mut self.offset);
        offset.inverse_cube(core).store_array(&mut self.inverse_cube);
    }

    /// The pull of a point with this `GM`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn pull<S: Simd>(&self, simd: S, gm: f64) -> Lanes<S> {
        self.offset.load(simd).times(row(simd, &self.inverse_cube) * gm)
    }
}

impl Stages {
    /// The sum of the stages, each times its weight.
    #[inline(always)]
    pub fn weigh(&self, weights: &Row) -> DVec3 {
        let [x, y, z] = &self.0;
        DVec3::new(tables::dot(weights, x), tables::dot(weights, y), tables::dot(weights, z))
    }

    #[inline(always)]
    pub fn stage(&self, stage: usize) -> DVec3 {
        DVec3::new(self.0[0][stage], self.0[1][stage], self.0[2][stage])
    }

    pub fn set_stage(&mut self, stage: usize, value: DVec3) {
        [self.0[0][stage], self.0[1][stage], self.0[2][stage]] = value.to_array();
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn is_finite<S: Simd>(&self, simd: S) -> bool {
        let Lanes { x, y, z } = self.load(simd);
        (x + y + z).is_finite().all_true()
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn load<S: Simd>(&self, simd: S) -> Lanes<S> {
        let [x, y, z] = &self.0;
        Lanes { x: row(simd, x), y: row(simd, y), z: row(simd, z) }
    }

    /// Eight weighted sums at once: lane `i` weighs stage `j` by lane `i` of `weights[j]`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn weigh_lanes<S: Simd>(&self, weights: &[f64x8<S>; 8]) -> Lanes<S> {
        let [x, y, z] = &self.0;
        Lanes { x: combine(weights, x), y: combine(weights, y), z: combine(weights, z) }
    }
}

/// Eight weighted sums of one row, as [`Stages::weigh_lanes`] makes them.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn combine<S: Simd>(w: &[f64x8<S>; 8], a: &Row) -> f64x8<S> {
    ((w[0] * a[0] + w[1] * a[1]) + (w[2] * a[2] + w[3] * a[3]))
        + ((w[4] * a[4] + w[5] * a[5]) + (w[6] * a[6] + w[7] * a[7]))
}

#[cfg_attr(not(unoptimised), inline(always))]
pub fn row<S: Simd>(simd: S, row: &Row) -> f64x8<S> {
    f64x8::load_array_ref(simd, row)
}

/// A table times a factor, as weights for [`Stages::weigh_lanes`].
#[cfg_attr(not(unoptimised), inline(always))]
pub fn scaled<S: Simd>(simd: S, table: &Table, factor: f64) -> [f64x8<S>; 8] {
    let mut rows = [f64x8::splat(simd, 0.0); 8];
    for j in 0..8 {
        rows[j] = row(simd, &table[j]) * factor;
    }
    rows
}

/// [`tables::weights`] at eight fractions of a step, times a factor for each.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn dense<S: Simd>(simd: S, table: &Table, theta: f64x8<S>, factor: f64x8<S>) -> [f64x8<S>; 8] {
    let x = theta * 2.0 - 1.0;
    let mut sums = [x; 8];
    for j in 0..8 {
        let mut sum = f64x8::splat(simd, table[7][j]);
        for k in (0..7).rev() {
            sum = sum * x + table[k][j];
        }
        sums[j] = sum * factor;
    }
    sums
}

/// A vector at each stage, as it is kept in registers.
#[derive(Clone, Copy)]
pub struct Lanes<S: Simd> {
    pub x: f64x8<S>,
    pub y: f64x8<S>,
    pub z: f64x8<S>,
}

impl<S: Simd> Lanes<S> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn splat(simd: S, v: DVec3) -> Self {
        Self { x: f64x8::splat(simd, v.x), y: f64x8::splat(simd, v.y), z: f64x8::splat(simd, v.z) }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn zero(simd: S) -> Self {
        Self::splat(simd, DVec3::ZERO)
    }

    /// `start + rate × time` in each lane.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn line(start: DVec3, rate: DVec3, time: f64x8<S>) -> Self {
        Self { x: time * rate.x + start.x, y: time * rate.y + start.y, z: time * rate.z + start.z }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn store(self, stages: &mut Stages) {
        let [x, y, z] = &mut stages.0;
        self.x.store_array(x);
        self.y.store_array(y);
        self.z.store_array(z);
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn add_to(self, simd: S, stages: &mut Stages) {
        (stages.load(simd) + self).store(stages);
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn dot(self, other: Self) -> f64x8<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn times(self, factor: f64x8<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }

    /// The square of the length plus `core`, the square of the softening.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn softened_square(self, core: f64) -> f64x8<S> {
        (self.x * self.x + self.y * self.y) + (self.z * self.z + core)
    }

    /// One over the cube of the softened length.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn inverse_cube(self, core: f64) -> f64x8<S> {
        inverse_cube::double(self.softened_square(core))
    }

    /// The pull of a unit `GM` at this offset.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn inverse_square(self) -> Self {
        self.times(self.inverse_cube(0.0))
    }
}

impl<S: Simd> ops::Add for Lanes<S> {
    type Output = Self;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<S: Simd> ops::Sub for Lanes<S> {
    type Output = Self;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<S: Simd> ops::Mul<f64> for Lanes<S> {
    type Output = Self;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn mul(self, factor: f64) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

/// The larger of two numbers, or the second if either is NaN. `f64::max` takes several instructions.
#[inline(always)]
pub fn larger(new: f64, old: f64) -> f64 {
    if new > old { new } else { old }
}
