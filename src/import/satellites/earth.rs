//! The Earth that imported satellites go around.

use bevy::math::DVec3;

use super::satellite::Satellite;
use crate::import::draft::{Draft, ImportResult};
use crate::import::solar_system;
use crate::orbit::sgp4::teme;
use crate::scenario::Value;
use crate::units::Epoch;

pub(super) const NAME: &str = "Earth";
/// The fields that are copied from `solar_system`, spelt as they are there.
const CONSTANTS: [&str; 5] = ["gm", "radius", "j2", "rotation_period", "color"];

/// Adds Earth at the origin, turned as it is on the date, unless the draft has it already.
pub(super) fn add<'a>(first: &Satellite<'a>, date: Epoch, draft: &mut Draft<'a>) -> ImportResult {
    if draft.has(NAME) {
        return Ok(());
    } else if draft.has_bodies() {
        let message = "satellites need a body named \"Earth\", and the other files give it no \
                       place; add it to them, or import solar_system too";
        return Err(first.source.error(first.line, message));
    }
    let (sin, cos) = libm::sincos(teme::sidereal_angle(teme::utc_days(date)));
    let axes = teme::to_world(date);
    let (pole, greenwich) = (axes.z_axis, axes * DVec3::new(cos, sin, 0.0));
    let node = DVec3::Z.cross(pole);
    let meridian = libm::atan2(node.cross(greenwich).dot(pole), node.dot(greenwich));

    let earth = draft.add(NAME, first.source, first.line)?;
    let known = solar_system::body(NAME);
    for field in CONSTANTS {
        earth.put(field, known.as_ref().map(|known| Value::Ron(known.at(field).text().into())));
    }
    earth.put("pole", Value::vector(pole));
    earth.put("meridian", Value::Number(meridian.to_degrees()));
    Ok(())
}
