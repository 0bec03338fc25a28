//! The constants of the Sun, the planets and the Moon, for files that do not give them.

use bevy::math::DVec3;

use super::fields;
use crate::orbit::sgp4::teme;
use crate::scenario::{Record, SOLAR_SYSTEM, Value, read::Fields};
use crate::units::{Epoch, Quantity, Units};

pub(super) const EARTH: &str = "Earth";
/// The bodies that are the barycentres of their systems, with the `GM` of their moons.
pub(super) const SYSTEMS: [&str; 6] = ["Mars", "Jupiter", "Saturn", "Uranus", "Neptune", "Pluto"];

/// The fields of a body of the built-in `solar_system`, which is in km.
fn body(name: &str) -> Option<Fields<'static>> {
    let bodies = Fields::of_file(SOLAR_SYSTEM).ok()?.list("bodies").ok()?;
    let mut bodies = bodies.into_iter().filter_map(|body| body.fields().ok());
    bodies.find(|body| body.at("name").string().is_ok_and(|own| own == name))
}

/// A field of a body that is a bare number.
pub(super) fn number(name: &str, field: &str) -> Option<f64> {
    body(name)?.get(field)?.number().ok()
}

/// Gives a body what it lacks of the mass, size, bulge, spin and colour of the one with this name,
/// turned as that is on the date. It returns the fields that were added.
pub(super) fn complete(record: &mut Record, name: &str, date: Epoch) -> Vec<&'static str> {
    let Some(known) = body(name) else { return Vec::new() };
    let as_written = |field| known.get(field).map(|node| Value::Ron(node.text().into()));
    let number = |field| known.get(field)?.number().ok();
    // A field of gravity fixes J2 times the square of the radius that J2 is referred to.
    let j2 = match (number("j2").zip(number("radius")), fields::number(record, "radius")) {
        (Some((j2, usual)), Some(own)) if own != usual => {
            (own > 0.0).then(|| Value::Number(j2 * (usual / own) * (usual / own)))
        }
        _ => as_written("j2"),
    };
    let (pole, meridian) = if name == EARTH {
        let (pole, meridian) = attitude_of_earth(date);
        (Some(Value::vector(pole)), Some(meridian))
    } else {
        (as_written("pole"), meridian_on(date, &known))
    };
    let all = [
        ("gm", as_written("gm").filter(|_| fields::get(record, "mass").is_none())),
        ("radius", as_written("radius")),
        ("j2", j2),
        ("rotation_period", as_written("rotation_period")),
        ("color", as_written("color")),
        ("pole", pole),
        ("meridian", meridian.map(Value::Number)),
    ];
    let mut added = Vec::new();
    for (field, value) in all {
        if value.is_some() && fields::get(record, field).is_none() {
            record.put(field, value);
            added.push(field);
        }
    }
    added
}

/// In degrees, after a steady spin from J2000, which is the epoch of `solar_system`.
fn meridian_on(date: Epoch, body: &Fields) -> Option<f64> {
    let period = body.get("rotation_period")?.quantity(Quantity::Time, Units::Km).ok()?;
    let turned = 360.0 * date.since_j2000().as_secs() / period;
    Some((body.get("meridian")?.number().ok()? + turned).rem_euclid(360.0))
}

/// Earth's true pole of the date, which satellites' orbits precess about, and its meridian in degrees.
fn attitude_of_earth(date: Epoch) -> (DVec3, f64) {
    let (sin, cos) = libm::sincos(teme::sidereal_angle(teme::utc_days(date)));
    let axes = teme::to_world(date);
    let (pole, greenwich) = (axes.z_axis, axes * DVec3::new(cos, sin, 0.0));
    let node = DVec3::Z.cross(pole);
    (pole, libm::atan2(node.cross(greenwich).dot(pole), node.dot(greenwich)).to_degrees())
}
