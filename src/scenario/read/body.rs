//! The fields of one body. A new one goes in [`FIELDS`], and is read where it belongs:
//! below, or in `placement`, `rotation`, `forces`, `flight`, `ground`, `vessel` or `ship`.

use core::f64::consts::TAU;

use bevy::math::{DQuat, DVec3};

use super::node::{Fields, Read};
use crate::engine::{BodyMass, BodySpec, EditError, Motion, Placement};
use crate::orbit::{StateVector, plane, rotation, tilt};
use crate::scenario::error::Fault;
use crate::scenario::looks::Looks;
use crate::units::{Quantity, Units};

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
    "rotation",
    "color",
    "j2",
    "harmonics",
    "atmosphere",
    "drag_area",
    "forces",
    "dry_mass",
    "maneuvers",
    "watches",
    "mute_apsides",
    "system",
    "feels",
    "site",
    "stages",
    "parts",
    "stage_on_command",
    "throttle",
    "inertia",
    "torque",
    "spin",
    "hold",
    "joined",
    "landing_speed",
    "collisions",
    "flattening",
    "terrain",
    "autopilot",
];

/// A body with any of these is a craft, even if it has a mass.
const CRAFT_FIELDS: &[&str] =
    &["feels", "site", "stages", "parts", "hold", "landing_speed", "autopilot"];
const MOTIONS: &[(&str, Motion)] = &[
    ("Massive", Motion::Massive),
    ("Craft", Motion::Craft),
    ("Rails", Motion::Rails),
    ("Fixed", Motion::Fixed),
    ("Kinematic", Motion::Kinematic),
    ("Attached", Motion::Attached),
    ("Sgp4", Motion::Sgp4),
];

/// The body at the origin. It is put in its place later, after its parent.
pub(super) fn spec<'a>(fields: &Fields<'a>, units: Units) -> Read<'a, BodySpec> {
    fields.either("mass", "gm")?;
    let mass = match fields.quantity("gm", Quantity::Gm, units)? {
        Some(gm) => BodyMass::Gm(gm),
        None => BodyMass::Mass(fields.quantity("mass", Quantity::Mass, units)?.unwrap_or(0.0)),
    };
    let motion = free_motion(fields, mass.mass(units) > 0.0)?;
    let (orientation, spin) = attitude(fields, units)?;
    Ok(BodySpec::new(motion, mass, Placement::World(StateVector::default()))
        .with_radius(fields.quantity("radius", Quantity::Length, units)?.unwrap_or(0.0))
        .with_orientation(orientation)
        .with_spin(spin))
}

/// The motion that the file names, if it does.
pub(super) fn motion<'a>(fields: &Fields<'a>) -> Read<'a, Option<Motion>> {
    fields.get("motion").map(|node| node.word(MOTIONS)).transpose()
}

/// `Massive` or `Craft`: what a body is spawned as, before it gets its place and its own motion.
fn free_motion<'a>(fields: &Fields<'a>, has_mass: bool) -> Read<'a, Motion> {
    let of_craft = CRAFT_FIELDS.iter().find_map(|field| fields.get(field));
    let attracts = match (motion(fields)?, fields.get("attracts")) {
        (None | Some(Motion::Massive | Motion::Craft | Motion::Sgp4), Some(node)) => {
            let advice = "it is for Rails, Fixed, Kinematic and Attached; \
                          for a free body write `motion: Massive` or `motion: Craft`";
            return Err(node.bad(advice));
        }
        (_, Some(node)) => node.flag()?,
        (Some(Motion::Massive), None) => true,
        (Some(Motion::Craft | Motion::Attached), None) => false,
        (_, None) => has_mass && fields.get("sgp4").is_none() && of_craft.is_none(),
    };
    if let Some(node) = of_craft.filter(|_| attracts) {
        return Err(node.bad("only a craft has one, and this body attracts; write `motion: Craft`"));
    }
    Ok(if attracts { Motion::Massive } else { Motion::Craft })
}

/// The unit vector that the body spins and bulges about.
pub(super) fn pole<'a>(fields: &Fields<'a>) -> Read<'a, DVec3> {
    let pole = fields.vector("pole", Quantity::Number, Units::Dimensionless)?.unwrap_or(DVec3::Z);
    pole.try_normalize().ok_or_else(|| fields.at("pole").expected("a direction"))
}

/// The orientation that puts the body's +Z on its pole, and its spin about that.
fn attitude<'a>(fields: &Fields<'a>, units: Units) -> Read<'a, (DQuat, DVec3)> {
    let pole = pole(fields)?;

    let meridian = fields.quantity("meridian", Quantity::Angle, units)?.unwrap_or(0.0);
    let orientation = plane(tilt(pole)) * rotation(DVec3::Z * (meridian % TAU));
    let spin = match fields.quantity("rotation_period", Quantity::Time, units)? {
        Some(0.0) => return Err(fields.at("rotation_period").bad("for no spin, leave it out")),
        Some(period) => pole * (TAU / period),
        None => fields.vector("spin", Quantity::Number, units)?.unwrap_or_default(),
    };
    fields.either("rotation_period", "spin")?;
    Ok((orientation, spin))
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
        EditError::OutOfRange { what: "spin", .. } => &["rotation_period", "spin"],
        EditError::OutOfRange { what, .. } => &[what, "orbit"],
        EditError::Orbit(_) => &["orbit"],
        _ => &[],
    };
    match suspects.iter().find_map(|field| fields.get(field)) {
        Some(node) => node.bad(error),
        None => fields.at("name").fault(format!("cannot be added: {error}")),
    }
}
