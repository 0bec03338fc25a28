//! The inner loop of both methods: one body against a run of masses, with a mass in each lane.
//!
//! It is two loops, one for the distances and one for the sums. In one loop, the chain
//! from a position to its pull is so long that the CPU cannot overlap enough of them.

use bevy::math::Vec3;
use fearless_simd::{f32x16, prelude::*};

use super::points::LANES;
use crate::engine::numeric::inverse_cube;

/// The most masses in a run.
pub(super) const RUN: usize = 512;

pub(super) type Vector = [f32; LANES];

/// The whole vectors that cover `len` numbers of a row.
#[inline(always)]
pub(super) fn vectors(row: &[f32], start: usize, len: usize) -> &[Vector] {
    &row[start..].as_chunks().0[..len.div_ceil(LANES)]
}

/// What the first loop hands to the second, for one vector of masses.
///
/// With `DIVIDED` it takes a root in the first loop and a quotient in the second. That is slower
/// by itself, but all but free beside the products of another pair.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Pair<const DIVIDED: bool = false> {
    offset: [Vector; 3],
    /// The softened distances cubed if `DIVIDED`, and else one over that.
    power: Vector,
}

impl<const DIVIDED: bool> Pair<DIVIDED> {
    /// Stores the offsets of the masses, and returns their softened distances squared.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn set<S: Simd>(&mut self, [x, y, z]: [f32x16<S>; 3], softening_squared: f32) -> f32x16<S> {
        let square = (x * x + softening_squared) + (y * y + z * z);
        x.store_array(&mut self.offset[0]);
        y.store_array(&mut self.offset[1]);
        z.store_array(&mut self.offset[2]);
        let power = if DIVIDED { square * square.sqrt() } else { inverse_cube::single(square) };
        power.store_array(&mut self.power);
        square
    }

    /// The offsets, and one over the softened distances cubed.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn get<S: Simd>(&self, simd: S) -> ([f32x16<S>; 3], f32x16<S>) {
        let ([x, y, z], power) = (&self.offset, f32x16::load_array_ref(simd, &self.power));
        let per_cube = if DIVIDED { f32x16::splat(simd, 1.0) / power } else { power };
        (offsets(simd, [x, y, z], Vec3::ZERO), per_cube)
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn offsets<S: Simd>(simd: S, [x, y, z]: [&Vector; 3], from: Vec3) -> [f32x16<S>; 3] {
    [
        f32x16::load_array_ref(simd, x) - from.x,
        f32x16::load_array_ref(simd, y) - from.y,
        f32x16::load_array_ref(simd, z) - from.z,
    ]
}
