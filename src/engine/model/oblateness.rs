use bevy::{math::DVec3, reflect::Reflect};
use serde::{Deserialize, Serialize};

/// The equatorial bulge of a body, which turns the orbits around it.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::engine::forces::oblateness"]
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

/// An [`Oblateness`] in the form that the force kernels use.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Figure {
    /// `1.5·J2·R²`.
    pub strength: f64,
    /// A unit vector.
    pub pole: DVec3,
    /// The square of half the radius. Deeper than that the bulge's pull grows no further: its formula
    /// holds outside the body only, and would fling what falls through the centre.
    pub core: f64,
}
