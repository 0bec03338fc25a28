//! The limits on gravity fields and rotation models.

use std::collections::BTreeSet;

use super::limits::{self, POSITIVE, require, within};
use super::{
    EditError, HIGHEST_DEGREE, Harmonics, Obstacle, Properties, Rotation, RotationModel, ensure,
};

/// The longest of the IAU's models for the solar system has under 20.
const MOST_PERIODIC_TERMS: f64 = 256.0;

/// Terms of degree 0 and 1 pass only with the values that published tables list for them.
pub fn term((n, m, cosine, sine): (u32, u32, f64, f64)) -> Result<(), EditError> {
    require(n as usize <= HIGHEST_DEGREE, "degree of a term", n.into(), "at most 1,200")?;
    require(m <= n, "order of a term", m.into(), "at most its degree")?;
    for value in [cosine, sine] {
        within("coefficient of a term", value, (-1.0, 1.0, "a number from -1 to 1"))?;
    }
    require(m > 0 || sine == 0.0, "S of a term of order 0", sine, "0")?;
    let is_trivial = sine == 0.0 && (cosine == 0.0 || (n == 0 && cosine == 1.0));
    ensure(n >= 2 || is_trivial, Obstacle::FieldOffCentre)
}

pub fn harmonics(harmonics: &Harmonics) -> Result<(), EditError> {
    within("radius of the harmonics", harmonics.radius(), POSITIVE)?;
    let mut seen = BTreeSet::new();
    harmonics.terms().iter().try_for_each(|&it| {
        term(it)?;
        ensure(seen.insert((it.0, it.1)), Obstacle::FieldTermRepeated)
    })
}

pub fn rotation(properties: &Properties) -> Result<(), EditError> {
    let (Some(rotation), ship) = (&properties.rotation, &properties.ship) else { return Ok(()) };
    let turns_itself = !ship.vessel.is_empty() || ship.inertia.is_some() || ship.hold.is_some();
    ensure(!turns_itself, Obstacle::TurnsOtherwise)?;
    ensure(!properties.is_rider(), Obstacle::TurnsWithCarrier)?;
    match rotation {
        Rotation::Model(own) => model(own),
        Rotation::Locked { to, .. } => ensure(*to != properties.id, Obstacle::LockedToItself),
    }
}

fn model(RotationModel { angles, terms, axes }: &RotationModel) -> Result<(), EditError> {
    let (count, length) = (terms.len() as f64, axes.length());
    require(count <= MOST_PERIODIC_TERMS, "number of periodic terms", count, "at most 256")?;
    require((length - 1.0).abs() < 1e-6, "length of the model's axes", length, "1")?;
    let mut all = angles.iter().copied().chain(terms.iter().flat_map(|term| [term.0, term.1]));
    all.try_for_each(|numbers| limits::vector("coefficient of a rotation model", numbers.into()))
}
