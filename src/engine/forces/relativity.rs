//! The first post-Newtonian terms: the Einstein–Infeld–Hoffmann equations, in the form that JPL's
//! ephemerides use, with β = γ = 1.

use fearless_simd::{f64x8, prelude::*};

use crate::engine::model::State;
use crate::engine::numeric::Lanes;
use crate::units::Units;

/// In metres a second.
const LIGHT_SPEED: f64 = 299_792_458.0;

/// `1/c²` in these units, if they have a speed of light.
pub fn inverse_c_squared(units: Units) -> Option<f64> {
    let light = LIGHT_SPEED / units.metres()?;
    Some(1.0 / (light * light))
}

/// `1/c²`, if relativity is on.
pub fn strength(state: &State) -> Option<f64> {
    inverse_c_squared(state.units).filter(|_| state.relativity)
}

/// One body of a pair at the stages of a step.
#[derive(Clone, Copy)]
pub struct Mover<S: Simd> {
    pub velocity: Lanes<S>,
    pub acceleration: Lanes<S>,
    /// The sum of `GM/r` over all other bodies.
    pub potential: f64x8<S>,
}

/// `c²` times what a unit `GM` of `by`, at `offset` from `on`, adds to the acceleration of `on`.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn pair<S: Simd>(
    offset: Lanes<S>,
    inverse_distance: f64x8<S>,
    on: &Mover<S>,
    by: &Mover<S>,
) -> Lanes<S> {
    let (v, w) = (on.velocity, by.velocity);
    let receding = offset.dot(w) * inverse_distance;
    let along = v.dot(v) + w.dot(w) * 2.0
        - (v.dot(w) + on.potential) * 4.0
        - by.potential
        - receding * receding * 1.5
        + offset.dot(by.acceleration) * 0.5;
    let across = offset.dot(w * 3.0 - v * 4.0);
    let cube = inverse_distance * inverse_distance * inverse_distance;
    (offset.times(along) + (v - w).times(across)).times(cube)
        + by.acceleration.times(inverse_distance * 3.5)
}

/// `c²` times the same for a craft, relative to a primary at `offset` that is taken to be alone.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn around_primary<S: Simd>(simd: S, offset: Lanes<S>, velocity: Lanes<S>, gm: f64) -> Lanes<S> {
    let inverse = f64x8::splat(simd, 1.0) / offset.dot(offset).sqrt();
    let along = velocity.dot(velocity) - inverse * (4.0 * gm);
    let across = offset.dot(velocity) * -4.0;
    (offset.times(along) + velocity.times(across)).times(inverse * inverse * inverse * gm)
}
