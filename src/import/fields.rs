//! Reading and changing the fields of a body that is in the draft.

use bevy::math::DVec3;

use crate::orbit::StateVector;
use crate::scenario::{Record, Value};

pub(super) fn get<'r>(body: &'r Record, field: &str) -> Option<&'r Value> {
    body.0.iter().find(|(own, _)| *own == field).map(|(_, value)| value)
}

pub(super) fn number(body: &Record, field: &str) -> Option<f64> {
    get(body, field).and_then(as_number)
}

pub(super) fn name(body: &Record) -> &str {
    text(body, "name").unwrap_or_default()
}

pub(super) fn parent(body: &Record) -> Option<&str> {
    text(body, "parent")
}

/// Replaces a field's value, or adds the field.
pub(super) fn set(body: &mut Record, field: &'static str, value: Value) {
    match body.0.iter_mut().find(|(own, _)| *own == field) {
        Some((_, old)) => *old = value,
        None => body.put(field, value),
    }
}

/// Adds to the position and the velocity of a body that is not placed by an orbit.
pub(super) fn shift(body: &mut Record, by: StateVector) {
    for (field, by) in [("position", by.position), ("velocity", by.velocity)] {
        let old = match get(body, field) {
            Some(Value::Tuple(parts)) => {
                DVec3::from([0, 1, 2].map(|at| parts.get(at).and_then(as_number).unwrap_or(0.0)))
            }
            _ => DVec3::ZERO,
        };
        set(body, field, Value::vector(old + by));
    }
}

fn as_number(value: &Value) -> Option<f64> {
    if let Value::Number(number) = value { Some(*number) } else { None }
}

fn text<'r>(body: &'r Record, field: &str) -> Option<&'r str> {
    if let Value::Text(text) = get(body, field)? { Some(text) } else { None }
}
