//! What a body feels, how it turns and how it meets others.

use bevy::math::DVec3;

use super::node::{Fields, Node, Read};
use crate::engine::{BodyId, CollisionRule, Edit, Engine, Feels, Hold, Inertia};
use crate::text::quoted;
use crate::units::{Quantity, Units};

const COLLISIONS: &[(&str, CollisionRule)] = &[
    ("Ignore", CollisionRule::Ignore),
    ("Report", CollisionRule::Report),
    ("Merge", CollisionRule::Merge),
    ("Bounce", CollisionRule::Bounce(0.0)),
];

/// The holds that are one word.
pub(crate) const NAMED_HOLDS: &[(&str, Hold)] = &[
    ("Prograde", Hold::PROGRADE),
    ("Retrograde", Hold::RETROGRADE),
    ("Normal", Hold::NORMAL),
    ("AntiNormal", Hold::ANTI_NORMAL),
    ("RadialOut", Hold::RADIAL_OUT),
    ("RadialIn", Hold::RADIAL_IN),
    ("SurfacePrograde", Hold::SURFACE_PROGRADE),
    ("SurfaceRetrograde", Hold::SURFACE_RETROGRADE),
    ("Up", Hold::UP),
];

pub(super) fn collisions(node: Node<'_>) -> Read<'_, CollisionRule> {
    match node.choose(COLLISIONS)? {
        (CollisionRule::Bounce(_), brackets) => {
            let [restitution] = brackets.arguments(["restitution"])?;
            Ok(CollisionRule::Bounce(restitution.number()?))
        }
        _ => node.word(COLLISIONS),
    }
}

/// Gives a body that has its place the rest of its outfit. `find` gives the body that a name stands
/// for, or advice.
pub(super) fn add<'a>(
    fields: &Fields<'a>,
    id: BodyId,
    find: impl Fn(&str) -> Result<BodyId, String>,
    engine: &mut Engine,
) -> Read<'a, ()> {
    let units = engine.view().units();
    if let Some(node) = fields.get("feels") {
        let feels = node.word(&[("All", Feels::All), ("Primary", Feels::Primary)])?;
        node.apply(engine, &Edit::SetFeels(id, feels))?;
    }
    if let Some(node) = fields.get("collisions") {
        node.apply(engine, &Edit::SetOwnCollisions(id, Some(collisions(node)?)))?;
    }
    if let Some(node) = fields.get("landing_speed") {
        let speed = node.quantity(Quantity::Speed, units)?;
        node.apply(engine, &Edit::SetLandingSpeed(id, Some(speed)))?;
    }
    if let Some(node) = fields.get("inertia") {
        let inertia = Inertia::new(node.vector(Quantity::Inertia, units)?);
        node.apply(engine, &Edit::SetInertia(id, Some(inertia)))?;
        if let Some(node) = fields.get("torque") {
            let inertia = inertia.with_torque(node.quantity(Quantity::Torque, units)?);
            node.apply(engine, &Edit::SetInertia(id, Some(inertia)))?;
        }
    } else if let Some(node) = fields.get("torque") {
        return Err(node.bad("a body without `inertia` needs none; give it one"));
    }
    if let Some(node) = fields.get("hold") {
        node.apply(engine, &Edit::SetHold(id, Some(hold(node, find)?)))?;
    }
    Ok(())
}

/// Opens a craft's throttle. It may leave the ground at once, so it comes after all else.
pub(super) fn throttle<'a>(fields: &Fields<'a>, id: BodyId, engine: &mut Engine) -> Read<'a, ()> {
    let Some(node) = fields.get("throttle") else { return Ok(()) };
    node.apply(engine, &Edit::SetThrottle(id, node.number()?))
}

fn hold(node: Node<'_>, find: impl Fn(&str) -> Result<BodyId, String>) -> Read<'_, Hold> {
    type Aimed = fn(DVec3) -> Hold;
    let aimed: [(&str, Aimed); 4] = [
        ("Orbital", Hold::Orbital),
        ("Surface", Hold::Surface),
        ("Horizon", Hold::Horizon),
        ("Fixed", Hold::Fixed),
    ];
    let (name, brackets) = node.variant();
    if let Some((_, make)) = aimed.iter().find(|(known, _)| *known == name) {
        return Ok(make(brackets.vector(Quantity::Number, Units::Dimensionless)?));
    } else if name == "Target" {
        let [target] = brackets.arguments(["target"])?;
        let name = target.string()?;
        let unknown = |advice| target.fault(format!("points at {}; {advice}", quoted(&name)));
        return find(&name).map(Hold::Target).map_err(unknown);
    }
    let others = aimed.iter().map(|it| it.0).chain(["Target"]).map(|name| (name, Hold::UP));
    node.word(&Vec::from_iter(NAMED_HOLDS.iter().copied().chain(others)))
}
