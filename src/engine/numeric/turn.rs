//! Rotations that [`rotation`] does not give, with the same bits on every platform.

use bevy::math::{DQuat, DVec3};

use crate::orbit::rotation;

/// The inverse of [`rotation`], the short way round.
pub fn rotation_vector(turn: DQuat) -> DVec3 {
    let (axis, cos) = if turn.w < 0.0 { (-turn.xyz(), -turn.w) } else { (turn.xyz(), turn.w) };
    axis.normalize_or_zero() * (2.0 * libm::atan2(axis.length(), cos))
}

/// The least rotation that takes one unit vector to another.
pub fn shortest_arc(from: DVec3, to: DVec3) -> DQuat {
    let (across, cos) = (from.cross(to), from.dot(to));
    // For opposite vectors the cross product is noise, and need not be square to them.
    let axis = across.reject_from_normalized(from).try_normalize();
    rotation(axis.unwrap_or(from.any_orthonormal_vector()) * libm::atan2(across.length(), cos))
}
