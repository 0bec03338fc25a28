//! A body's `rotation`: a model, or a tidal lock.

use bevy::math::DQuat;

use super::node::{Fields, Node, Read};
use crate::engine::{BodyId, Edit, Engine, RotationModel};
use crate::scenario::rotation::{ANGLES, CENTURY, elapsed, icrf};
use crate::units::{Quantity, Units};

/// Gives a body that has its place its `rotation`.
pub(super) fn add<'a>(
    fields: &Fields<'a>,
    id: BodyId,
    parent: Option<BodyId>,
    engine: &mut Engine,
) -> Read<'a, ()> {
    let Some(node) = fields.get("rotation") else { return Ok(()) };
    ["rotation_period", "spin", "meridian", "site"]
        .iter()
        .try_for_each(|other| fields.either("rotation", other))?;
    if fields.get("j2").is_none() {
        fields.either("rotation", "pole")?;
    } else if fields.get("pole").is_none() {
        let advice = "it bulges about a fixed `pole`; give one, or write `harmonics`, which turn with the `rotation`";
        return Err(fields.at("j2").bad(advice));
    }
    if node.fields().is_err() {
        node.word(&[("Locked", ())])?;
        let parent = parent.ok_or_else(|| node.fault("is Locked, but has no `parent` to face"))?;
        return node.apply(engine, &Edit::SetTidalLock(id, Some(parent)));
    }
    let model = model(&node.fields()?)?.starting_after(elapsed(engine.view().epoch()));
    node.apply(engine, &Edit::SetRotationModel(id, Some(Box::new(model))))
}

fn model<'a>(fields: &Fields<'a>) -> Read<'a, RotationModel> {
    let names = ANGLES.map(|angle| angle.0);
    fields.allow(&[&names[..], &["axes", "terms"]].concat())?;
    let [first, second, third] = ANGLES.map(|(name, unit)| polynomial(fields.require(name)?, unit));
    let mut model = RotationModel::new(first?, second?, third?);
    for term in fields.list("terms")? {
        let ([angle], amplitudes) = term.arguments_and(["angle"], names)?;
        let [first, second, third] = amplitudes.map(|node| node.map_or(Ok(0.0), radians));
        model = model.with_term(polynomial(angle, CENTURY)?, [first?, second?, third?]);
    }
    let Some(node) = fields.get("axes") else { return Ok(model) };
    Ok(model.with_axes(match node.tuple() {
        Some([x, y, z, w]) => DQuat::from_xyzw(x.number()?, y.number()?, z.number()?, w.number()?),
        None => node.word(&[("World", DQuat::IDENTITY), ("Icrf", icrf())])?,
    }))
}

fn radians(node: Node<'_>) -> Read<'_, f64> {
    node.quantity(Quantity::Angle, Units::Dimensionless)
}

/// One angle, or a list of it, its rate and a coefficient of the square of time, whose unit has
/// this many seconds.
fn polynomial(node: Node<'_>, unit: f64) -> Read<'_, [f64; 3]> {
    let (items, mut all) = (node.items().unwrap_or_else(|_| vec![node]), [0.0; 3]);
    if !(1..=3).contains(&items.len()) {
        return Err(node.expected(
            "one to three numbers: the angle, its rate, and a factor of the square of time",
        ));
    }
    for ((value, item), divisor) in all.iter_mut().zip(items).zip([1.0, unit, unit * unit]) {
        *value = radians(item)? / divisor;
    }
    Ok(all)
}
