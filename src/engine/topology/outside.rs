//! What the members of a nested system feel of the rest of the world.

use fearless_simd::{f64x8, prelude::*};

use super::Attractor;
use crate::engine::model::Segment;
use crate::engine::numeric::tables::{self, Row};
use crate::engine::numeric::{Lanes, Stages, lanes};
use crate::units::WorldTime;

/// A source is *distant* if the part of its tide that a tensor misses is below this share of the
/// pull on the outermost member. That part averages out over each orbit.
const DISTANT: f64 = 1e-11;

/// The outside through one step of the system around this one.
#[derive(Clone, Default)]
pub struct Outside {
    /// The attractors that are felt one by one.
    pub near: Vec<Attractor>,
    /// The tidal tensor of all others, by `xx, yy, zz, xy, xz, yz`, and their potential, at the stages.
    distant: [Row; 7],
}

/// The field of the distant sources at the stages of an inner step.
#[derive(Clone, Copy, Default)]
pub struct Tide([Row; 7]);

impl Tide {
    /// The acceleration at an offset from the barycentre, less that at the barycentre.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn pull<S: Simd>(&self, simd: S, Lanes { x, y, z }: Lanes<S>) -> Lanes<S> {
        let (xx, yy, zz) = (
            lanes::row(simd, &self.0[0]),
            lanes::row(simd, &self.0[1]),
            lanes::row(simd, &self.0[2]),
        );
        let (xy, xz, yz) = (
            lanes::row(simd, &self.0[3]),
            lanes::row(simd, &self.0[4]),
            lanes::row(simd, &self.0[5]),
        );
        Lanes {
            x: xx * x + xy * y + xz * z,
            y: xy * x + yy * y + yz * z,
            z: xz * x + yz * y + zz * z,
        }
    }

    /// The sum of their `GM/r`.
    pub fn potential(&self) -> Row {
        self.0[6]
    }
}

impl Outside {
    /// An outside with no near source yet, and the tide that is felt in the system around this one.
    pub(super) fn new(Tide(distant): Tide) -> Self {
        Self { near: Vec::new(), distant }
    }

    /// Takes in a source, for a system with this `GM` and extent. The places are those at the stages.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn add<S: Simd>(
        &mut self,
        simd: S,
        source: &Attractor,
        [theirs, own]: [&Stages; 2],
        (gm, extent): (f64, f64),
        softening: f64,
    ) {
        let offset = theirs.load(simd) - own.load(simd);
        let square = offset.dot(offset);
        let near = (extent * extent * (source.gm / gm / DISTANT).sqrt())
            .max(256.0 * extent * extent)
            .max(1e12 * softening * softening);
        if !square.simd_gt(near).all_true() {
            return self.near.push(*source);
        }
        let cube = offset.inverse_cube(0.0) * source.gm;
        let Lanes { x, y, z } = offset.times(cube * 3.0 / square);
        let terms: [f64x8<S>; 7] = [
            x * offset.x - cube,
            y * offset.y - cube,
            z * offset.z - cube,
            x * offset.y,
            x * offset.z,
            y * offset.z,
            cube * square,
        ];
        for (sum, term) in self.distant.iter_mut().zip(terms) {
            (lanes::row(simd, sum) + term).store_array(sum);
        }
    }

    /// The tide through `seconds` from `start`, which lie in the step of the barycentre.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn tide<S: Simd>(&self, simd: S, centre: &Segment, start: WorldTime, seconds: f64) -> Tide {
        let times = lanes::row(simd, &tables::NODES) * seconds + (start - centre.start).span_secs();
        let one = f64x8::splat(simd, 1.0);
        let weights =
            lanes::dense(simd, &tables::DENSE_ACCELERATION, times * (1.0 / centre.seconds()), one);
        self.weighed_tide(&weights)
    }

    /// As [`Self::tide`], given the weights of the stages of the barycentre's step.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn weighed_tide<S: Simd>(&self, weights: &[f64x8<S>; 8]) -> Tide {
        let mut tide = Tide::default();
        for (own, outer) in tide.0.iter_mut().zip(&self.distant) {
            lanes::combine(weights, outer).store_array(own);
        }
        tide
    }
}
