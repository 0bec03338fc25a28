//! Which body gives the light.

use bevy::prelude::*;

/// Marks the body that lights the others. If several have it, each body is lit by the nearest.
///
/// Shadows and the rims of atmospheres are drawn for its light, and an orbit camera arrives on the
/// side of a body that faces it. It adds no Bevy light: aim a `DirectionalLight` away from it.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct Starlight;
