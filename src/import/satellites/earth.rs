//! The Earth that imported satellites go around.

use bevy::math::DVec3;

use super::Entry;
use crate::{
    orbit::sgp4::teme,
    scenario::{
        ScenarioError,
        import::draft::Draft,
        write::pen::{direction, number},
    },
    units::Epoch,
};

pub(super) const NAME: &str = "Earth";
/// As in `solar_system`.
const FIELDS: [(&str, &str); 5] = [
    ("gm", "398600.435507"),
    ("radius", "6378.1366"),
    ("j2", "1.08262539e-3"),
    ("rotation_period", "\"0.9972696323 d\""),
    ("color", "\"#4f86d9\""),
];

/// Adds Earth at the origin, turned as it is on the date, unless the draft has it already.
pub(super) fn add<'a>(
    first: &Entry<'a>,
    date: Epoch,
    draft: &mut Draft<'a>,
) -> Result<(), ScenarioError> {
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
    FIELDS.into_iter().for_each(|(field, value)| earth.put(field, value));
    earth.put("pole", direction(pole));
    earth.put("meridian", number(meridian.to_degrees()));
    Ok(())
}
