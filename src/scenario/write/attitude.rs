//! A body's orientation, spin and bulge, which a file gives by one pole.

use core::f64::consts::TAU;

use bevy::math::DVec3;

use super::writer::Writer;
use crate::engine::ViewedBody;
use crate::scenario::{Record, Value};

/// Axes that differ by less than this many radians are the same but for rounding.
const ALIGNED: f64 = 1e-9;

/// Writes the pole, the period and the meridian. If the body's +Z and its bulge have different axes,
/// the pole is the bulge's, because that changes paths.
pub(super) fn put(
    record: &mut Record,
    writer: &mut Writer,
    body: ViewedBody,
    bulge: Option<DVec3>,
) {
    let orientation = body.orientation_at(writer.engine.now());
    let spin = if body.properties.is_rider() { DVec3::ZERO } else { body.spin() };
    let aligned = |one: DVec3, other: DVec3| one.cross(other).length() < ALIGNED;
    let (own, axis) = ((orientation * DVec3::Z).normalize(), spin.try_normalize());
    // A spin about another axis than its own +Z has a field of its own.
    let is_askew = bulge.is_none() && axis.is_some_and(|axis| !aligned(axis, own));
    record.put_if(is_askew, "spin", Value::vector(spin));
    let axis = axis.filter(|_| !is_askew);
    let pole = match bulge.and_then(DVec3::try_normalize).or(axis) {
        Some(pole) if !aligned(pole, own) => {
            writer.caveat("it is turned so that its +Z lies on its axis of spin or bulge");
            pole
        }
        _ if aligned(own, DVec3::Z) && own.z > 0.0 => DVec3::Z,
        _ => own,
    };
    record.put_if(pole != DVec3::Z, "pole", Value::vector(pole));

    if let Some(axis) = axis {
        if !aligned(axis, pole) {
            writer.caveat("it spins about the axis of its bulge, and not its own");
        }
        let period = TAU / spin.length().copysign(axis.dot(pole));
        record.put("rotation_period", Value::Number(period));
    }

    // The meridian counts from where the equator rises through the XY plane.
    let node = DVec3::Z.cross(pole).normalize_or(DVec3::X);
    let prime = orientation * DVec3::X;
    let meridian = libm::atan2(node.cross(prime).dot(pole), node.dot(prime));
    record.put_if(meridian != 0.0, "meridian", Value::Number(meridian.to_degrees()));
}
