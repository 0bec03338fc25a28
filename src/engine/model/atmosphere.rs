use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

/// Air whose density falls exponentially with altitude, and which turns with its body.
///
/// It slows the craft that have this body as their primary and a drag area. It ends at the ground.
/// An [`AirProfile`](crate::ship::AirProfile) gives it a top and layers.
///
/// As a component it gives its body this air, and is then taken off the entity.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::engine::forces::local"]
pub struct Atmosphere {
    density: f64,
    scale_height: f64,
}

impl Atmosphere {
    /// The density at the body's radius, in mass per cubed length unit, and the height over which
    /// it falls by a factor e.
    pub const fn new(density: f64, scale_height: f64) -> Self {
        Self { density, scale_height }
    }

    /// The density at an altitude. Below the surface it grows no further.
    pub fn density(self, altitude: f64) -> f64 {
        self.density * libm::exp(-altitude.max(0.0) / self.scale_height)
    }

    /// The height over which the density falls by a factor e.
    pub fn scale_height(self) -> f64 {
        self.scale_height
    }
}
