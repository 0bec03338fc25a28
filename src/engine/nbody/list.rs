//! The list of masses that pull on a group, and the sum over it.
//!
//! A mass whose pull is smooth enough across the group goes into one series. The rest pull on
//! each body in turn, with the masses in the lanes, so a group of any size fills the vectors.

use core::ops::Range;

use bevy::math::Vec3;
use fearless_simd::{f32x8, f32x16, mask32x8, prelude::*};

use super::cell::CELLS;
use super::far;
use super::pairs::{Pair, RUN, offsets, vectors};
use super::points::{LANES, LEAST_LENGTH, Points};
use super::tree::GROUP;

/// A list is summed and emptied at this length, which keeps it in the first cache.
const FULL: usize = 1536;
/// Past a full list, there is room for one node of leaves and a vector of padding.
const ROOM: usize = FULL + (CELLS + 2) * LANES;
/// The series takes no mass from which the group's radius spans a wider angle than this.
const WIDEST_ANGLE: f32 = 0.4;
/// The series takes a mass if its first term left out is under this part of all the pulls on the
/// group, times the cube of the opening angle.
const TOLERANCE: f64 = 2e-4;

/// Bodies relative to their centre, and the pulls on them so far.
pub(super) struct Group {
    len: usize,
    pub radius: f32,
    offsets: [[f32; GROUP]; 3],
    pulls: [[f32; GROUP]; 3],
}

impl Default for Group {
    fn default() -> Self {
        Self { len: 0, radius: 0.0, offsets: [[0.0; GROUP]; 3], pulls: [[0.0; GROUP]; 3] }
    }
}

impl Group {
    #[inline(always)]
    pub fn place(&mut self, points: &Points, run: Range<usize>, centre: (Vec3, Vec3)) {
        *self = Self { len: run.len(), ..Self::default() };
        let mut most = (LEAST_LENGTH * LEAST_LENGTH) as f32;
        for (i, place) in run.enumerate() {
            let (coarse, fine) = points.parts(place);
            let offset = (coarse - centre.0) + (fine - centre.1);
            [self.offsets[0][i], self.offsets[1][i], self.offsets[2][i]] = offset.to_array();
            most = if offset.length_squared() > most { offset.length_squared() } else { most };
        }
        self.radius = most.sqrt();
    }

    /// The pulls on the bodies, each with a pull that is the same for all.
    #[inline(always)]
    pub fn pulls(&self, shared: Vec3) -> impl Iterator<Item = Vec3> {
        let [x, y, z] = &self.pulls;
        (0..self.len).map(move |i| Vec3::new(x[i], y[i], z[i]) + shared)
    }
}

#[repr(C, align(64))]
pub(super) struct List {
    /// The offsets on three axes, and the masses.
    rows: [[f32; ROOM]; 4],
    pairs: [Pair; RUN / LANES],
    len: usize,
    softening_squared: f32,
    tolerance: f32,
}

impl Default for List {
    fn default() -> Self {
        let pairs = Default::default();
        Self { rows: [[0.0; ROOM]; 4], pairs, len: 0, softening_squared: 0.0, tolerance: 0.0 }
    }
}

impl List {
    pub fn prepare(&mut self, softening_squared: f32, theta: f64) {
        self.softening_squared = softening_squared;
        self.tolerance = (TOLERANCE * theta * theta * theta).min(1.0) as f32;
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.len >= FULL
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn push_where<S: Simd>(&mut self, at: [f32x8<S>; 3], mass: f32x8<S>, keep: mask32x8<S>) {
        let lanes = self.len..self.len + CELLS;
        let [x, y, z, m] = &mut self.rows;
        at[0].compress(keep).store_slice(&mut x[lanes.clone()]);
        at[1].compress(keep).store_slice(&mut y[lanes.clone()]);
        at[2].compress(keep).store_slice(&mut z[lanes.clone()]);
        mass.compress(keep).store_slice(&mut m[lanes]);
        self.len += keep.to_bitmask().count_ones() as usize;
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn push_first<S: Simd>(&mut self, at: [f32x16<S>; 3], mass: f32x16<S>, count: usize) {
        let lanes = self.len..self.len + LANES;
        let [x, y, z, m] = &mut self.rows;
        at[0].store_slice(&mut x[lanes.clone()]);
        at[1].store_slice(&mut y[lanes.clone()]);
        at[2].store_slice(&mut z[lanes.clone()]);
        mass.store_slice(&mut m[lanes]);
        self.len += count;
    }

    /// Adds the pulls of all the masses to the group's, and empties the list.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn drain<S: Simd>(&mut self, simd: S, group: &mut Group) {
        self.pad(simd);
        self.pull_from_afar(simd, group);
        self.pad(simd);
        self.pull_each(simd, group);
        self.len = 0;
    }

    /// Fills the last vector with no mass.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn pad<S: Simd>(&mut self, simd: S) {
        let zero = f32x16::splat(simd, 0.0);
        self.push_first([zero; 3], zero, 0);
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn eight<S: Simd>(&self, simd: S, start: usize) -> ([f32x8<S>; 3], f32x8<S>) {
        let ([x, y, z, mass], lanes) = (&self.rows, start..start + CELLS);
        let at = [
            f32x8::from_slice(simd, &x[lanes.clone()]),
            f32x8::from_slice(simd, &y[lanes.clone()]),
            f32x8::from_slice(simd, &z[lanes.clone()]),
        ];
        (at, f32x8::from_slice(simd, &mass[lanes]))
    }

    /// Takes the masses that a series can stand for out of the list, and adds their pulls.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn pull_from_afar<S: Simd>(&mut self, simd: S, group: &mut Group) {
        let (zero, len) = (f32x8::splat(simd, 0.0), self.len);
        let blur = self.softening_squared + group.radius * group.radius;
        let mut total = zero;
        for start in (0..len).step_by(CELLS) {
            let ([x, y, z], mass) = self.eight(simd, start);
            total += mass / ((x * x + blur) + (y * y + z * z));
        }
        let allowed = total.reduce_sum() * self.tolerance;

        let mut sums = far::Sums::new(simd);
        self.len = 0;
        for start in (0..len).step_by(CELLS) {
            let ([x, y, z], mass) = self.eight(simd, start);
            let square = (x * x + self.softening_squared) + (y * y + z * z);
            let per_length = f32x8::splat(simd, 1.0) / square.sqrt();
            let (pull, angle) = (mass * per_length * per_length, per_length * group.radius);
            let far = angle.simd_lt(WIDEST_ANGLE) & (pull * angle * angle * angle).simd_lt(allowed);
            let direction = [x * per_length, y * per_length, z * per_length];
            sums.add(direction, far.select(pull, zero), angle);
            self.push_where([x, y, z], mass, !far & mass.simd_gt(zero));
        }

        let (series, per_radius) = (sums.finish(), 1.0 / group.radius);
        for start in (0..group.len).step_by(CELLS) {
            let mut offset = [zero; 3];
            for (offset, row) in offset.iter_mut().zip(&group.offsets) {
                *offset = f32x8::from_slice(simd, &row[start..start + CELLS]) * per_radius;
            }
            for (pull, row) in series.at(offset).into_iter().zip(&mut group.pulls) {
                let lanes = &mut row[start..start + CELLS];
                (f32x8::from_slice(simd, lanes) + pull).store_slice(lanes);
            }
        }
    }

    /// Adds the pull of each mass on each body. That of a body on itself is zero.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn pull_each<S: Simd>(&mut self, simd: S, group: &mut Group) {
        let zero = f32x16::splat(simd, 0.0);
        for start in (0..self.len).step_by(RUN) {
            let len = RUN.min(self.len - start);
            let [x, y, z, mass] = &self.rows;
            let (x, y) = (vectors(x, start, len), vectors(y, start, len));
            let (z, mass) = (vectors(z, start, len), vectors(mass, start, len));
            let pairs = &mut self.pairs[..mass.len()];
            for i in 0..group.len {
                let at = Vec3::new(group.offsets[0][i], group.offsets[1][i], group.offsets[2][i]);
                for (k, pair) in pairs.iter_mut().enumerate() {
                    pair.set(offsets(simd, [&x[k], &y[k], &z[k]], at), self.softening_squared);
                }
                let (mut ax, mut ay, mut az) = (zero, zero, zero);
                for (pair, mass) in pairs.iter().zip(mass) {
                    let ([dx, dy, dz], per_cube) = pair.get(simd);
                    let factor = f32x16::load_array_ref(simd, mass) * per_cube;
                    ax += dx * factor;
                    ay += dy * factor;
                    az += dz * factor;
                }
                group.pulls[0][i] += ax.reduce_sum();
                group.pulls[1][i] += ay.reduce_sum();
                group.pulls[2][i] += az.reduce_sum();
            }
        }
    }
}
