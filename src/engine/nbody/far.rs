//! The pull of distant masses across a group, as a series about the group's centre.
//!
//! Take a mass at the softened distance `s` along `u = d/s`, with the pull `g = m/s²`. At the
//! offset `t·s` from the centre, its pull to second order is
//!
//! `g·(u + 3u(u·t) − t + 7.5u(u·t)² − 3t(u·t) − 1.5u|t|²)`.
//!
//! The sums over the masses are taken once, at the price of about three bodies, and then serve
//! the whole group. Offsets are in units of the group's radius, so that no power leaves `f32`.

use bevy::math::Vec3;
use fearless_simd::{f32x8, prelude::*};

const TERMS: usize = 23;

/// The sums in progress, with a mass in each lane.
pub(super) struct Sums<S: Simd>([f32x8<S>; TERMS]);

impl<S: Simd> Sums<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self([f32x8::splat(simd, 0.0); TERMS])
    }

    /// Adds masses with the directions `u`, the pulls `g`, and the group's radius over `s`.
    #[inline(always)]
    pub fn add(&mut self, [x, y, z]: [f32x8<S>; 3], pull: f32x8<S>, angle: f32x8<S>) {
        let sums = &mut self.0;
        sums[0] += pull * x;
        sums[1] += pull * y;
        sums[2] += pull * z;

        let first = pull * angle;
        let (fx, fy, fz) = (first * x, first * y, first * z);
        let (xx, yy, zz, xy) = (fx * x, fy * y, fz * z, fx * y);
        sums[3] += first;
        sums[4] += xx;
        sums[5] += yy;
        sums[6] += zz;
        sums[7] += xy;
        sums[8] += fx * z;
        sums[9] += fy * z;

        let (x, y, z) = (x * angle, y * angle, z * angle);
        sums[10] += first * x;
        sums[11] += first * y;
        sums[12] += first * z;
        sums[13] += xx * x;
        sums[14] += xx * y;
        sums[15] += xx * z;
        sums[16] += yy * x;
        sums[17] += yy * y;
        sums[18] += yy * z;
        sums[19] += zz * x;
        sums[20] += zz * y;
        sums[21] += zz * z;
        sums[22] += xy * z;
    }

    #[inline(always)]
    pub fn finish(&self) -> Series {
        let mut terms = [0.0; TERMS];
        for (term, sum) in terms.iter_mut().zip(&self.0) {
            *term = sum.reduce_sum();
        }
        Series(terms)
    }
}

/// The finished sums.
pub(super) struct Series([f32; TERMS]);

impl Series {
    /// The pull at eight offsets from the centre.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn at<S: Simd>(&self, t: [f32x8<S>; 3]) -> [f32x8<S>; 3] {
        let [ax, ay, az, first, xx, yy, zz, xy, xz, yz, cx, cy, cz, third @ ..] = self.0;
        let [xxx, xxy, xxz, yyx, yyy, yyz, zzx, zzy, zzz, xyz] = third;
        let (constant, second) = (Vec3::new(ax, ay, az), Vec3::new(cx, cy, cz));
        let linear = [[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]];
        let squared = [[xxx, yyx, zzx], [xxy, yyy, zzy], [xxz, yyz, zzz]];
        let mixed = [[xxy, xxz, xyz], [yyx, xyz, yyz], [xyz, zzx, zzy]];

        let [x, y, z] = t;
        let (squares, products) = ([x * x, y * y, z * z], [x * y, x * z, y * z]);
        let length_squared = squares[0] + squares[1] + squares[2];
        let inward = dot(t, second.to_array()) * 3.0 + first;
        let mut pull = t;
        for axis in 0..3 {
            pull[axis] = dot(squares, squared[axis]) * 7.5 + dot(products, mixed[axis]) * 15.0
                - length_squared * (1.5 * second[axis])
                + (dot(t, linear[axis]) * 3.0 - t[axis] * inward)
                + constant[axis];
        }
        pull
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn dot<S: Simd>(a: [f32x8<S>; 3], b: [f32; 3]) -> f32x8<S> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
