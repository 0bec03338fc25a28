//! The pull of an equatorial bulge.

use bevy::math::DVec3;
use fearless_simd::{f64x8, prelude::*};

use crate::engine::{model::Figure, numeric::Lanes};

impl Figure {
    /// What the bulge adds to the potential of a unit `GM` at this offset.
    pub fn potential(&self, offset: DVec3) -> f64 {
        let (inverse, height) = (offset.length_recip(), offset.dot(self.pole));
        self.strength
            * (height * height * inverse * inverse - 1.0 / 3.0)
            * inverse
            * inverse
            * inverse
    }

    /// The torque on the orbit of a pair at this offset, for a unit `GM` of each.
    pub fn torque(&self, offset: DVec3) -> DVec3 {
        let square = offset.length_squared();
        let size = 2.0 * self.strength * offset.dot(self.pole) / (square * square * square.sqrt());
        self.pole.cross(offset) * size
    }

    /// What the bulge adds to the pull of a unit `GM` at this offset. It is odd in the offset, so
    /// it serves for the bulge of either body of a pair.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn pull<S: Simd>(&self, simd: S, offset: Lanes<S>) -> Lanes<S> {
        let pole = Lanes::splat(simd, self.pole);
        let (square, height) = (offset.dot(offset), offset.dot(pole));
        let core = f64x8::splat(simd, self.core);
        let inverse = f64x8::splat(simd, 1.0) / square.simd_lt(core).select(core, square);
        let along = height * height * inverse * -5.0 + 1.0;
        let scale = inverse * inverse * inverse.sqrt() * self.strength;
        (offset.times(along) + pole.times(height * 2.0)).times(scale)
    }
}
