//! What the tree knows of its cells, laid out so that one vector holds the eight of a node.

use core::array;

use bevy::math::{DVec3, Vec3};
use fearless_simd::{f32x8, prelude::*};

use super::points::split;

pub(super) const CELLS: usize = 8;

type Row = [f32; CELLS];

#[derive(Clone, Default)]
#[repr(C, align(32))]
pub(super) struct Node {
    /// The centres of mass, in the two parts of [`split`].
    pub coarse: [Row; 3],
    pub fine: [Row; 3],
    pub mass: Row,
    /// A cell is opened within this distance of its centre. Until the tree is finished, it is only
    /// the cell's radius.
    pub reach: Row,
    spread: [Row; 6],
    /// A leaf's first body, or another cell's node.
    pub link: [u32; CELLS],
    /// The number of bodies in a leaf, and zero for any other cell.
    pub bodies: [u8; CELLS],
    /// A bit for each cell that is a leaf.
    pub leaves: u8,
    pub cells: u8,
}

/// One cell, or one body. The lengths are from the centre of mass.
#[derive(Clone, Copy, Default)]
pub(super) struct Moments {
    pub centre: DVec3,
    pub mass: f64,
    /// The means of xx, yy and zz, and of xy, yz and zx, by mass.
    pub spread: [DVec3; 2],
    /// No body with mass is farther than this.
    pub radius: f64,
}

impl Moments {
    #[inline(always)]
    pub fn join(parts: &[Self]) -> Self {
        let parts = parts.iter().filter(|part| part.mass > 0.0);
        // Summing from one of the parts keeps the centre exact when all are on one point.
        let Some(&Self { centre: first, .. }) = parts.clone().next() else {
            return Self::default();
        };
        let (mut mass, mut moment) = (0.0, DVec3::ZERO);
        for part in parts.clone() {
            mass += part.mass;
            moment += (part.centre - first) * part.mass;
        }
        let per_mass = 1.0 / mass;
        let centre = first + moment * per_mass;
        let (mut spread, mut radius) = ([DVec3::ZERO; 2], 0.0);
        for part in parts {
            let (d, share) = (part.centre - centre, part.mass * per_mass);
            spread[0] += (part.spread[0] + d * d) * share;
            spread[1] += (part.spread[1] + d * DVec3::new(d.y, d.z, d.x)) * share;
            let far_side = d.length() + part.radius;
            radius = if far_side > radius { far_side } else { radius };
        }
        Self { centre, mass, spread, radius }
    }
}

impl Node {
    pub fn with_cells(cells: usize) -> Self {
        Self { cells: cells as u8, ..Self::default() }
    }

    #[inline]
    pub fn set(&mut self, cell: usize, moments: &Moments) {
        let (coarse, fine) = split(moments.centre);
        for axis in 0..3 {
            (self.coarse[axis][cell], self.fine[axis][cell]) = (coarse[axis], fine[axis]);
            self.spread[axis][cell] = moments.spread[0][axis] as f32;
            self.spread[3 + axis][cell] = moments.spread[1][axis] as f32;
        }
        (self.mass[cell], self.reach[cell]) = (moments.mass as f32, moments.radius as f32);
    }

    /// What [`Self::set`] stored.
    #[inline]
    pub fn get(&self, cell: usize) -> Moments {
        let vector =
            |rows: &[Row]| Vec3::new(rows[0][cell], rows[1][cell], rows[2][cell]).as_dvec3();
        Moments {
            centre: vector(&self.coarse) + vector(&self.fine),
            mass: self.mass[cell].into(),
            spread: [vector(&self.spread[..3]), vector(&self.spread[3..])],
            radius: self.reach[cell].into(),
        }
    }

    /// The mean square of the distance of a cell's mass from its centre.
    #[inline]
    pub fn variance(&self, cell: usize) -> f32 {
        self.spread[0][cell] + self.spread[1][cell] + self.spread[2][cell]
    }

    /// How far a cell's mass is from round: 0 for a ball or a cube, 0.5 for a disc, 1 for a rod.
    #[inline]
    pub fn flatness(&self, cell: usize) -> f32 {
        let per_variance = 1.0 / self.variance(cell).max(f32::MIN_POSITIVE);
        let [xx, yy, zz, xy, yz, zx] = array::from_fn(|row| self.spread[row][cell] * per_variance);
        let square = (xx * xx + yy * yy + zz * zz) + 2.0 * (xy * xy + yz * yz + zx * zx);
        (1.5 * square - 0.5).max(0.0).sqrt()
    }

    /// What the cells' shapes add to their pulls, at these offsets and reciprocal distances.
    ///
    /// With `I` the spread and `u` the direction, it is `m/s⁴·(7.5u(u·Iu) − 3Iu − 1.5u·tr I)`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn quadrupole<S: Simd>(
        &self,
        simd: S,
        offset: [f32x8<S>; 3],
        per_length: f32x8<S>,
    ) -> [f32x8<S>; 3] {
        let mut spread = [per_length; 6];
        for (lanes, row) in spread.iter_mut().zip(&self.spread) {
            *lanes = f32x8::load_array_ref(simd, row);
        }
        let [xx, yy, zz, xy, yz, zx] = spread;
        let (x, y, z) = (offset[0] * per_length, offset[1] * per_length, offset[2] * per_length);
        let (ix, iy, iz) =
            (xx * x + xy * y + zx * z, xy * x + yy * y + yz * z, zx * x + yz * y + zz * z);
        let along = (ix * x + iy * y + iz * z) * 2.5 - (xx + yy + zz) * 0.5;
        // The fourth power of the distance would leave `f32`, so it goes in by halves.
        let per_square = per_length * per_length;
        let pull = f32x8::load_array_ref(simd, &self.mass) * per_square * 3.0;
        [
            (x * along - ix) * per_square * pull,
            (y * along - iy) * per_square * pull,
            (z * along - iz) * per_square * pull,
        ]
    }
}
