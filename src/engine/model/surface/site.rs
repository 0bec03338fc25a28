use bevy::math::DVec3;
use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

/// A place on or above a body: a latitude, a longitude and a height.
///
/// The body's own +Z is north, and longitude runs east from its own +X. On a flattened body the
/// latitude is geodetic, as on maps: it is that of the local vertical.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::ship"]
pub struct Site {
    latitude: f64,
    longitude: f64,
    height: f64,
}

impl Site {
    /// A place at height 0, from angles in radians.
    pub const fn new(latitude: f64, longitude: f64) -> Self {
        Self { latitude, longitude, height: 0.0 }
    }

    /// A place at height 0, from angles in degrees.
    pub const fn from_degrees(latitude: f64, longitude: f64) -> Self {
        Self::new(latitude.to_radians(), longitude.to_radians())
    }

    /// The place whose vertical is this unit vector, in the body's own axes.
    pub fn from_up(up: DVec3) -> Self {
        Self::new(libm::atan2(up.z, up.truncate().length()), libm::atan2(up.y, up.x))
    }

    /// The same place at another height.
    pub const fn with_height(self, height: f64) -> Self {
        Self { height, ..self }
    }

    /// In radians north of the equator.
    pub fn latitude(self) -> f64 {
        self.latitude
    }

    /// In radians east of the body's own +X.
    pub fn longitude(self) -> f64 {
        self.longitude
    }

    /// In world length units, along the vertical.
    pub fn height(self) -> f64 {
        self.height
    }

    /// The vertical, as a unit vector in the body's own axes. A [`Terrain`](super::Terrain) is
    /// asked for its height by this.
    pub fn up(self) -> DVec3 {
        let [(sin, cos), (y, x)] = [self.latitude, self.longitude].map(libm::sincos);
        DVec3::new(x * cos, y * cos, sin)
    }

    /// The level direction to the east, as a unit vector in the body's own axes.
    pub fn east(self) -> DVec3 {
        let (sin, cos) = libm::sincos(self.longitude);
        DVec3::new(-sin, cos, 0.0)
    }

    /// The level direction to the north, as a unit vector in the body's own axes.
    pub fn north(self) -> DVec3 {
        self.up().cross(self.east())
    }
}
