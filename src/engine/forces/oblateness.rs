use bevy::{math::DVec3, reflect::Reflect};
use fearless_simd::{f64x8, prelude::*};
use serde::{Deserialize, Serialize};

use crate::engine::{Properties, lanes::Lanes};

/// The equatorial bulge of a body, which turns the orbits around it.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
pub struct Oblateness {
    j2: f64,
    pole: DVec3,
}

impl Oblateness {
    /// The coefficient J2, referred to the body's radius, about a pole fixed in world axes.
    pub const fn new(j2: f64, pole: DVec3) -> Self {
        Self { j2, pole }
    }

    /// The second zonal coefficient.
    pub fn j2(self) -> f64 {
        self.j2
    }

    /// The axis of symmetry, as it was given.
    pub fn pole(self) -> DVec3 {
        self.pole
    }
}

/// An oblateness in the form that the kernels use.
#[derive(Clone, Copy)]
pub(in crate::engine) struct Figure {
    /// `1.5·J2·R²`.
    strength: f64,
    pole: DVec3,
}

impl Figure {
    pub fn of(properties: &Properties) -> Option<Self> {
        let Oblateness { j2, pole } = properties.oblateness?;
        Some(Self {
            strength: 1.5 * j2 * properties.radius * properties.radius,
            pole: pole.normalize(),
        })
    }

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
    #[inline(always)]
    pub fn pull<S: Simd>(&self, simd: S, offset: Lanes<S>) -> Lanes<S> {
        let pole = Lanes::splat(simd, self.pole);
        let (square, height) = (offset.dot(offset), offset.dot(pole));
        let inverse = f64x8::splat(simd, 1.0) / square;
        let along = height * height * inverse * -5.0 + 1.0;
        let scale = inverse * inverse * inverse.sqrt() * self.strength;
        (offset.times(along) + pole.times(height * 2.0)).times(scale)
    }
}
