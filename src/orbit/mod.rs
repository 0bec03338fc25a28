//! Two-body maths: orbital elements, motion along a conic, and transfers between conics.
//!
//! These are plain functions of plain values, in any consistent units. Angles are radians.

mod conic;
mod elements;
mod lagrange;
mod lambert;
mod maneuver;
mod root;
mod rotation;
pub(crate) mod sgp4;
#[cfg(test)]
mod tests;
mod timing;
mod transfer;
mod universal;

use core::ops;

use bevy::{math::DVec3, reflect::Reflect};
use serde::{Deserialize, Serialize};

pub use conic::Conic;
pub use elements::Elements;
pub use lagrange::lagrange_points;
pub use lambert::{Branch, Route, Sense, lambert};
pub(crate) use maneuver::STANDARD_GRAVITY;
pub use maneuver::{Aim, Maneuver, Thrust};
pub use rotation::rotation;
pub(crate) use rotation::{plane, tilt};
pub use sgp4::{ElementSet, ElementSetError};
pub use transfer::{Apsis, LaunchWindow, Transfer, TransferError, WindowCell};

/// A position and a velocity, relative to some origin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
pub struct StateVector {
    /// In world length units.
    pub position: DVec3,
    /// In world length units a second.
    pub velocity: DVec3,
}

impl StateVector {
    /// A state from its position and velocity.
    pub const fn new(position: DVec3, velocity: DVec3) -> Self {
        Self { position, velocity }
    }

    /// Whether no component is infinite or NaN.
    pub fn is_finite(&self) -> bool {
        self.position.is_finite() && self.velocity.is_finite()
    }
}

impl ops::Add for StateVector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.position + other.position, self.velocity + other.velocity)
    }
}

impl ops::Sub for StateVector {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.position - other.position, self.velocity - other.velocity)
    }
}

/// Why some numbers describe no orbit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OrbitError {
    /// A number is NaN or infinite, or a result would be.
    #[error("the orbit has a number that is not finite")]
    NotFinite,
    /// The central body has no mass.
    #[error("an orbit needs a parent with mass")]
    NoMass,
    /// The eccentricity is below zero.
    #[error("the eccentricity is negative")]
    NegativeEccentricity,
    /// The size and the eccentricity contradict each other.
    #[error(
        "no orbit has this size and eccentricity: give a > 0 with e < 1, a < 0 with e > 1, \
         or the closest distance q > 0 with any e"
    )]
    Impossible,
    /// An open orbit never reaches the true anomaly.
    #[error("the true anomaly lies beyond the asymptotes of this open orbit")]
    BeyondAsymptote,
    /// The body is at the very centre of attraction.
    #[error("the body is at the centre of its parent")]
    AtCentre,
    /// The distance, the speed or `GM` is so extreme that the arithmetic would overflow.
    #[error("the distance, the speed or the parent's mass is too large or too small for an orbit")]
    OutOfRange,
}

/// The unit normal of the plane of motion, given the unit vector to the body. Straight motion has
/// no plane, and gets the normal nearest to +Z.
pub(crate) fn plane_normal(outward: DVec3, velocity: DVec3) -> DVec3 {
    /// Below this sine, rounding would choose the plane.
    const STRAIGHT: f64 = 1e-12;
    let across = Some(outward.cross(velocity.normalize_or_zero()));
    let normal = across.filter(|across| across.length() > STRAIGHT).unwrap_or(DVec3::Z);
    normal.reject_from_normalized(outward).normalize_or(DVec3::Y)
}

fn check_gm(gm: f64) -> Result<(), OrbitError> {
    match gm {
        gm if !gm.is_finite() => Err(OrbitError::NotFinite),
        gm if gm <= 0.0 => Err(OrbitError::NoMass),
        _ => Ok(()),
    }
}
