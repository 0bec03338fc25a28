//! Air by height: its layers, its pressure and its top.

use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use crate::engine::model::Atmosphere;

/// Where a body's [`Atmosphere`] ends, and how its density differs from one exponential.
///
/// As a component it gives its body this profile, and is then taken off the entity.
#[derive(Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::ship"]
pub struct AirProfile {
    top: Option<f64>,
    densities: Vec<(f64, f64)>,
}

impl AirProfile {
    /// One exponential with no end.
    pub const fn new() -> Self {
        Self { top: None, densities: Vec::new() }
    }

    /// Ends the air at this height over the body's radius. A craft above it costs no more than one
    /// in empty space.
    pub fn with_top(self, top: impl Into<Option<f64>>) -> Self {
        Self { top: top.into(), ..self }
    }

    /// Sets the density at a list of heights, which must rise as the densities fall.
    ///
    /// The density falls exponentially from the atmosphere's own at sea level to the first, and
    /// from each to the next. Above the last it falls with the atmosphere's scale height.
    pub fn with_densities(self, densities: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { densities: densities.into_iter().collect(), ..self }
    }

    /// The height above which there is no air.
    pub fn top(&self) -> Option<f64> {
        self.top
    }

    /// Each height with its density.
    pub fn densities(&self) -> &[(f64, f64)] {
        &self.densities
    }
}

/// An atmosphere with its profile.
#[derive(Clone, Copy)]
pub struct Air<'a> {
    pub atmosphere: Atmosphere,
    pub profile: &'a AirProfile,
    /// The acceleration of gravity at sea level, under which the air has its weight.
    pub gravity: f64,
}

/// A range of heights in which the density is one exponential.
#[derive(Clone, Copy)]
pub struct Layer {
    pub base: f64,
    pub ceiling: f64,
    /// At the base.
    pub density: f64,
    pub scale_height: f64,
    /// The pressure is the first of these times the density, plus the second.
    weight: (f64, f64),
}

impl Layer {
    /// The pressure where the layer has this density: the weight of all the air above.
    pub fn pressure(&self, density: f64) -> f64 {
        self.weight.0 * density + self.weight.1
    }
}

impl Air<'_> {
    /// The layer that holds a height over sea level. The lowest goes on downward.
    pub fn layer(&self, height: f64) -> Layer {
        let sea = (0.0, self.atmosphere.density(0.0));
        let mut bases = self.profile.densities.iter().copied().rev().chain([sea]);
        let ((base, density), scale_height) =
            (bases.next().unwrap_or(sea), self.atmosphere.scale_height());
        let weight = (self.gravity * scale_height, 0.0);
        let mut layer = Layer { base, ceiling: f64::INFINITY, density, scale_height, weight };
        while height < layer.base
            && let Some((base, density)) = bases.next()
        {
            let scale_height = (layer.base - base) / libm::log(density / layer.density);
            let own = self.gravity * scale_height;
            let weight = (own, layer.pressure(layer.density) - own * layer.density);
            layer = Layer { base, ceiling: layer.base, density, scale_height, weight };
        }
        layer
    }
}
