use bevy::math::{DQuat, DVec3};

/// The rotation about `turn` by its length in radians, with the same bits on every platform.
///
/// Use it in place of glam's constructors, whose sines come from the operating system.
pub fn rotation(turn: DVec3) -> DQuat {
    let angle = turn.length();
    if angle == 0.0 {
        return DQuat::IDENTITY;
    }
    let (sin, cos) = libm::sincos(angle / 2.0);
    DQuat::from_vec4((turn * (sin / angle)).extend(cos))
}

/// The ascending node and the inclination of the plane with this normal.
pub(crate) fn tilt(normal: DVec3) -> (f64, f64) {
    let lean = normal.truncate().length();
    (if lean == 0.0 { 0.0 } else { libm::atan2(normal.x, -normal.y) }, libm::atan2(lean, normal.z))
}

/// The rotation that lays the XY plane on one with this [`tilt`], with +X at its ascending node.
pub(crate) fn plane((node, inclination): (f64, f64)) -> DQuat {
    rotation(DVec3::Z * node) * rotation(DVec3::X * inclination)
}
