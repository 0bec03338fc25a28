//! The shape of a body's ground.

use bevy::math::{DVec2, DVec3};
use serde::{Deserialize, Serialize};

use super::{NamedTerrain, Relief, Site, Terrain};

/// Bowring's iteration reaches rounding in three rounds on Earth, and in six at the most flattening.
const MOST_ROUNDS: usize = 12;

/// The shape of a body's ground: a sphere or an ellipsoid at *sea level*, and a terrain on that.
///
/// As a component it gives its body this ground, and is then taken off the entity. It changes where
/// craft touch the body, and not the body's gravity.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ground {
    flattening: f64,
    pub(in crate::engine) terrain: Option<NamedTerrain>,
}

impl Ground {
    /// A smooth sphere with the body's radius.
    pub const fn new() -> Self {
        Self { flattening: 0.0, terrain: None }
    }

    /// Makes the radius at the poles shorter by this share, from 0 to 0.5. The body's radius is
    /// that at the equator.
    pub fn with_flattening(self, flattening: f64) -> Self {
        Self { flattening, ..self }
    }

    /// Lays a terrain over sea level.
    pub fn with_terrain(self, terrain: &impl Terrain) -> Self {
        self.with_named_terrain(Some(NamedTerrain::new(terrain)))
    }

    /// Lays a stored terrain over sea level, or none.
    pub fn with_named_terrain(self, terrain: Option<NamedTerrain>) -> Self {
        Self { terrain, ..self }
    }

    /// The share by which the radius at the poles is shorter.
    pub fn flattening(&self) -> f64 {
        self.flattening
    }

    /// Its terrain.
    pub fn terrain(&self) -> Option<&NamedTerrain> {
        self.terrain.as_ref()
    }

    pub(crate) fn is_sphere(&self) -> bool {
        self.flattening == 0.0 && self.terrain.is_none()
    }
}

/// A ground with its body's radius. All positions are in the body's own axes.
#[derive(Clone, Copy)]
pub struct Globe<'a> {
    pub radius: f64,
    pub relief: Relief,
    ground: &'a Ground,
}

impl<'a> Globe<'a> {
    pub fn new(ground: &'a Ground, radius: f64) -> Self {
        let live = ground.terrain.as_ref().and_then(|terrain| terrain.live.as_ref());
        Self { radius, relief: live.map(|it| it.relief(radius)).unwrap_or_default(), ground }
    }

    /// The polar radius as a share of the equatorial one.
    pub fn roundness(&self) -> f64 {
        1.0 - self.ground.flattening
    }

    /// The greatest distance of the ground from the centre.
    pub fn outer_radius(&self) -> f64 {
        self.radius + self.relief.highest().max(0.0)
    }

    /// The position of a site whose height is over sea level.
    pub fn position(&self, site: Site) -> DVec3 {
        self.position_along(site.up(), site.height())
    }

    /// The position at a height over sea level, on the vertical `up`.
    pub fn position_along(&self, up: DVec3, height: f64) -> DVec3 {
        let squash = DVec3::new(1.0, 1.0, self.roundness());
        (up * squash).normalize() * squash * self.radius + up * height
    }

    /// The vertical through a position, and the height over sea level, by the iteration of Bowring
    /// (1976).
    pub fn locate(&self, position: DVec3) -> (DVec3, f64) {
        let (ratio, radius) = (self.roundness(), self.radius);
        if ratio == 1.0 {
            return (position.normalize_or(DVec3::X), position.length() - radius);
        }
        let place = DVec2::new(position.truncate().length(), position.z);
        let evolute = DVec2::new(1.0, -1.0 / ratio) * (radius * (1.0 - ratio * ratio));
        let reduce = |vector: DVec2| (vector * DVec2::new(1.0, ratio)).normalize_or(DVec2::X);
        let mut up = (place * DVec2::new(ratio * ratio, 1.0)).normalize_or(DVec2::X);
        for _ in 0..MOST_ROUNDS {
            let foot = reduce(up);
            let better = (place - evolute * foot * foot * foot).normalize_or(DVec2::X);
            if core::mem::replace(&mut up, better).distance_squared(better) < 1e-30 {
                break;
            }
        }
        let height = (place - reduce(up) * DVec2::new(radius, radius * ratio)).dot(up);
        ((position.truncate().normalize_or(DVec2::X) * up.x).extend(up.y), height)
    }

    /// The height of the ground over sea level. If the terrain breaks its bounds, the error holds
    /// what it gave.
    pub fn checked_height(&self, up: DVec3) -> Result<f64, f64> {
        let live = self.ground.terrain.as_ref().and_then(|terrain| terrain.live.as_ref());
        let height = live.map_or(0.0, |terrain| terrain.height(up));
        let rounding = 1e-12 * self.radius;
        let bounds = self.relief.lowest() - rounding..=self.relief.highest() + rounding;
        if bounds.contains(&height) { Ok(height) } else { Err(height) }
    }

    /// The nearest height within the bounds. NaN is the lowest.
    pub fn tamed(&self, height: f64) -> f64 {
        height.max(self.relief.lowest()).min(self.relief.highest())
    }

    /// The height of the ground over sea level, within its bounds.
    pub fn height(&self, up: DVec3) -> f64 {
        self.checked_height(up).unwrap_or_else(|height| self.tamed(height))
    }

    /// The height of a position over the ground.
    pub fn clearance(&self, position: DVec3) -> f64 {
        let (up, height) = self.locate(position);
        height - self.height(up)
    }

    /// The most that the clearance changes for each unit of length moved.
    pub fn steepness(&self) -> f64 {
        // The vertical turns fastest in the deepest valley, where sea level is the most curved.
        let curvature = self.radius * self.roundness() * self.roundness();
        let least = (curvature + self.relief.lowest().min(0.0)).max(self.radius / 20.0);
        libm::hypot(1.0, self.relief.slope() * self.radius / least)
    }

    /// The unit vector at right angles to the ground under a position.
    pub fn normal(&self, position: DVec3) -> DVec3 {
        let rise = |axis: DVec3| {
            let step = axis * (1e-8 * self.radius);
            self.clearance(position + step) - self.clearance(position - step)
        };
        match self.ground.terrain {
            Some(_) => DVec3::from_array(DVec3::AXES.map(rise)).normalize_or(DVec3::X),
            None => self.locate(position).0,
        }
    }
}
