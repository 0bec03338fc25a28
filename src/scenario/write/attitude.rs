//! A body's orientation, spin and bulge, which a file gives by one pole.

use core::f64::consts::TAU;

use bevy::math::{DQuat, DVec3};

use super::writer::Writer;
use crate::engine::{BodyId, Motion, RotationModel, ViewedBody};
use crate::scenario::rotation::{ANGLES, CENTURY, elapsed, icrf};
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
    let rotation = match body.properties.rotation_model() {
        Some(model) => Some(model_value(writer, model)),
        None => partner(writer, body).map(|_| Value::Ron("Locked".into())),
    };
    if rotation.is_some() {
        let has_j2 = record.0.iter().any(|field| field.0 == "j2");
        record.put("pole", bulge.filter(|_| has_j2).map(Value::vector));
        return record.put("rotation", rotation);
    } else if body.properties.locked_to().is_some() {
        writer.caveat("it spins steadily, since it is locked to another body than its parent");
    }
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

/// The body that this one is locked to, if that can be its `parent`. Of two that are locked to each
/// other, only the lighter can have the other.
pub(super) fn partner(writer: &Writer, body: ViewedBody) -> Option<BodyId> {
    let (to, world) = (body.properties.locked_to()?, writer.engine.view());
    let is_free = matches!(body.properties.motion(), Motion::Massive | Motion::Craft);
    let can_be_parent = if is_free { world.primary(body.properties.id) } else { body.holder() };
    (can_be_parent == Some(to)).then_some(to)
}

fn model_value(writer: &Writer, model: &RotationModel) -> Value {
    let world = writer.engine.view();
    let shift =
        if world.epoch().is_some() { -elapsed(world.epoch()) } else { world.now().as_secs() };
    let model = model.clone().starting_after(shift);
    let polynomial = |[angle, rate, gain]: [f64; 3], unit: f64| {
        let mut all = vec![angle, rate * unit, gain * unit * unit];
        while all.len() > 1 && all.pop_if(|last| *last == 0.0).is_some() {}
        Value::word(Vec::from_iter(all.into_iter().map(f64::to_degrees)))
    };
    let mut record = Record::default();
    let axes = match model.axes {
        axes if axes == icrf() => Value::Ron("Icrf".into()),
        axes => Value::Tuple(axes.to_array().map(Value::Number).into()),
    };
    record.put_if(model.axes != DQuat::IDENTITY, "axes", axes);
    for ((name, unit), angle) in ANGLES.into_iter().zip(model.angles) {
        record.put(name, polynomial(angle, unit));
    }
    let terms = model.terms.iter().map(|&(angle, amplitudes)| {
        let amplitudes = ANGLES.into_iter().zip(amplitudes).filter(|it| it.1 != 0.0);
        let amplitudes = amplitudes.map(|((name, _), size)| (name, Value::Angle(size)));
        Value::inline([("angle", polynomial(angle, CENTURY))].into_iter().chain(amplitudes))
    });
    record.put_if(!model.terms.is_empty(), "terms", Value::List(terms.collect()));
    Value::Block(record)
}
