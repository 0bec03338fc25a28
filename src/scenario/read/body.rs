//! The fields of one body. A new one goes in [`FIELDS`], and is read where it belongs:
//! below, or in `motion`, `forces` or `flight`.

use core::f64::consts::TAU;

use bevy::math::{DQuat, DVec3};

use super::{
    Looks,
    error::Fault,
    motion,
    node::{Fields, Node, Read},
};
use crate::{
    engine::{BodyId, BodyMass, BodySpec, EditError, Placement},
    orbit::{Elements, StateVector, rotation},
    units::{Quantity, Units},
};

pub(super) const FIELDS: &[&str] = &[
    "name",
    "mass",
    "gm",
    "motion",
    "attracts",
    "radius",
    "parent",
    "position",
    "velocity",
    "orbit",
    "sgp4",
    "pole",
    "rotation_period",
    "meridian",
    "color",
    "j2",
    "atmosphere",
    "drag_area",
    "forces",
    "dry_mass",
    "maneuvers",
    "watches",
];
const ORBIT_FIELDS: &[&str] =
    &["a", "q", "e", "i", "node", "periapsis", "mean_anomaly", "true_anomaly"];

/// The body at the origin. It gets its [`placement`] once its parent has one.
pub(super) fn spec<'a>(fields: &Fields<'a>, units: Units) -> Read<'a, BodySpec> {
    fields.either("mass", "gm")?;
    let mass = match fields.quantity("gm", Quantity::Gm, units)? {
        Some(gm) => BodyMass::Gm(gm),
        None => BodyMass::Mass(fields.quantity("mass", Quantity::Mass, units)?.unwrap_or(0.0)),
    };
    let motion = motion::free(fields, mass.mass(units) > 0.0)?;
    let (orientation, spin) = attitude(fields, units)?;
    Ok(BodySpec::new(motion, mass, Placement::World(StateVector::default()))
        .with_radius(fields.quantity("radius", Quantity::Length, units)?.unwrap_or(0.0))
        .with_orientation(orientation)
        .with_spin(spin))
}

/// The unit vector that the body spins and bulges about.
pub(super) fn pole<'a>(fields: &Fields<'a>) -> Read<'a, DVec3> {
    let pole = fields.vector("pole", Quantity::Number, Units::Dimensionless)?.unwrap_or(DVec3::Z);
    pole.try_normalize().ok_or_else(|| fields.at("pole").expected("a direction"))
}

/// The orientation that puts the body's +Z on its pole, and its spin about that.
fn attitude<'a>(fields: &Fields<'a>, units: Units) -> Read<'a, (DQuat, DVec3)> {
    let pole = pole(fields)?;
    let lean = pole.truncate().length();
    let node = if lean == 0.0 { 0.0 } else { libm::atan2(pole.x, -pole.y) };
    let meridian = fields.quantity("meridian", Quantity::Angle, units)?.unwrap_or(0.0);
    let orientation = rotation(DVec3::Z * node)
        * rotation(DVec3::X * libm::atan2(lean, pole.z))
        * rotation(DVec3::Z * (meridian % TAU));
    let spin = match fields.quantity("rotation_period", Quantity::Time, units)? {
        Some(0.0) => return Err(fields.at("rotation_period").bad("for no spin, leave it out")),
        Some(period) => pole * (TAU / period),
        None => DVec3::ZERO,
    };
    Ok((orientation, spin))
}

pub(super) fn placement<'a>(
    fields: &Fields<'a>,
    parent: Option<BodyId>,
    units: Units,
) -> Read<'a, Placement> {
    if let Some(orbit) = fields.get("orbit") {
        fields.either("orbit", "position")?;
        fields.either("orbit", "velocity")?;
        let parent =
            parent.ok_or_else(|| orbit.fault("has an `orbit` but no `parent` to orbit"))?;
        return Ok(Placement::Orbit(parent, elements(orbit, units)?));
    }
    let state = StateVector::new(
        fields.vector("position", Quantity::Length, units)?.unwrap_or_default(),
        fields.vector("velocity", Quantity::Speed, units)?.unwrap_or_default(),
    );
    Ok(parent.map_or(Placement::World(state), |parent| Placement::Relative(parent, state)))
}

fn elements(orbit: Node<'_>, units: Units) -> Read<'_, Elements> {
    let fields = orbit.fields()?;
    fields.allow(ORBIT_FIELDS)?;
    fields.either("a", "q")?;
    fields.either("mean_anomaly", "true_anomaly")?;
    let length = |field| fields.quantity(field, Quantity::Length, units);
    let angle = |field| fields.quantity(field, Quantity::Angle, units);
    let eccentricity = fields.quantity("e", Quantity::Number, units)?.unwrap_or(0.0);
    let elements = match (length("a")?, length("q")?) {
        (Some(axis), _) => Elements::new(axis, eccentricity),
        (_, Some(closest)) => Elements::from_periapsis(closest, eccentricity),
        _ => return Err(orbit.bad("give the semi-major axis `a` or the closest distance `q`")),
    };
    let elements = elements
        .with_inclination(angle("i")?.unwrap_or(0.0))
        .with_node(angle("node")?.unwrap_or(0.0))
        .with_periapsis_argument(angle("periapsis")?.unwrap_or(0.0));
    Ok(match angle("mean_anomaly")? {
        Some(mean) => elements.with_mean_anomaly(mean),
        None => elements.with_true_anomaly(angle("true_anomaly")?.unwrap_or(0.0)),
    })
}

pub(super) fn looks<'a>(fields: &Fields<'a>) -> Read<'a, Looks> {
    let Some(node) = fields.get("color") else { return Ok(Looks::default()) };
    let srgb = match node.tuple() {
        Some([red, green, blue]) => Some([red.number()?, green.number()?, blue.number()?]),
        None => node.string().ok().as_deref().and_then(hex_color),
    };
    srgb.filter(|srgb| srgb.iter().all(|part| (0.0..=1.0).contains(part)))
        .map(|srgb| Looks::new(srgb.map(|part| part as f32)))
        .ok_or_else(|| node.expected("\"#rrggbb\", or (red, green, blue) from 0 to 1"))
}

fn hex_color(text: &str) -> Option<[f64; 3]> {
    let digits = text.strip_prefix('#')?;
    let well_formed = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let [_, srgb @ ..] =
        u32::from_str_radix(digits, 16).ok().filter(|_| well_formed)?.to_be_bytes();
    Some(srgb.map(|part| f64::from(part) / 255.0))
}

/// The engine's refusal of a body, at the field that caused it.
pub(super) fn refusal<'a>(fields: &Fields<'a>, error: &EditError) -> Fault<'a> {
    let suspects: &[&str] = match *error {
        EditError::OutOfRange { what: "GM", .. } => &["gm"],
        EditError::OutOfRange { what: "mass", .. } => &["mass", "motion"],
        EditError::OutOfRange { what: "spin", .. } => &["rotation_period"],
        EditError::OutOfRange { what, .. } => &[what, "orbit"],
        EditError::Orbit(_) => &["orbit"],
        _ => &[],
    };
    match suspects.iter().find_map(|field| fields.get(field)) {
        Some(node) => node.bad(error),
        None => fields.at("name").fault(format!("cannot be added: {error}")),
    }
}
