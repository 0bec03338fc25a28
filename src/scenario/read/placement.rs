//! How a body moves, and the edits that start it so.

use bevy::math::DVec3;

use super::{
    body,
    node::{Fields, Read},
    sgp4,
};
use crate::{
    engine::{BodyId, Edit, Engine, Motion, Placement},
    orbit::StateVector,
};

const MOTIONS: &[(&str, Motion)] = &[
    ("Massive", Motion::Massive),
    ("Craft", Motion::Craft),
    ("Rails", Motion::Rails),
    ("Fixed", Motion::Fixed),
    ("Kinematic", Motion::Kinematic),
    ("Attached", Motion::Attached),
    ("Sgp4", Motion::Sgp4),
];

/// The motion that the file names, if it does.
pub(super) fn named<'a>(fields: &Fields<'a>) -> Read<'a, Option<Motion>> {
    fields.get("motion").map(|node| node.word(MOTIONS)).transpose()
}

/// `Massive` or `Craft`: what a body is until its parent has a place.
pub(super) fn free<'a>(fields: &Fields<'a>, has_mass: bool) -> Read<'a, Motion> {
    let attracts = match (named(fields)?, fields.get("attracts")) {
        (None | Some(Motion::Massive | Motion::Craft | Motion::Sgp4), Some(node)) => {
            let advice = "it is for Rails, Fixed, Kinematic and Attached; \
                          for a free body write `motion: Massive` or `motion: Craft`";
            return Err(node.bad(advice));
        }
        (_, Some(node)) => node.flag()?,
        (Some(Motion::Massive), None) => true,
        (Some(Motion::Craft | Motion::Attached), None) => false,
        (_, None) => has_mass && fields.get("sgp4").is_none(),
    };
    Ok(if attracts { Motion::Massive } else { Motion::Craft })
}

/// Gives a body its state and any motion but rails. Its parent must have had both.
pub(super) fn place<'a>(
    fields: &Fields<'a>,
    id: BodyId,
    parent: Option<BodyId>,
    engine: &mut Engine,
) -> Read<'a, ()> {
    let motion = named(fields)?;
    if motion == Some(Motion::Sgp4) || fields.get("sgp4").is_some() {
        return sgp4::place(fields, motion, id, parent, engine);
    }
    let placement = body::placement(fields, parent, engine.state().units)?;
    match (motion, placement) {
        (Some(Motion::Attached), _) => return attach(fields, id, placement, engine),
        (Some(Motion::Fixed), Placement::World(state) | Placement::Relative(_, state))
            if state.velocity != DVec3::ZERO =>
        {
            let advice = "a Fixed body has none; leave it out, or write `motion: Kinematic`";
            return Err(fields.at("velocity").bad(advice));
        }
        (Some(motion @ (Motion::Fixed | Motion::Kinematic)), _) => {
            fields.at("motion").apply(engine, &Edit::SetMotion(id, motion))?;
        }
        _ => {}
    }
    engine.apply(&Edit::Place(id, placement)).map_err(|error| body::refusal(fields, &error))
}

fn attach<'a>(
    fields: &Fields<'a>,
    id: BodyId,
    placement: Placement,
    engine: &mut Engine,
) -> Read<'a, ()> {
    let own_motion = ["velocity", "orbit", "rotation_period"];
    if let Some(node) = own_motion.iter().find_map(|field| fields.get(field)) {
        return Err(node.bad("an Attached body moves and turns with its parent; leave it out"));
    }
    let Placement::Relative(parent, StateVector { position, .. }) = placement else {
        return Err(fields.at("motion").fault("is Attached, but has no `parent` to ride on"));
    };
    // It joins the body that carries them both, at rest, so as to give that no push.
    let rider = engine.state().body(parent).filter(|parent| parent.properties.is_rider());
    let carrier = rider.and_then(|rider| rider.segment.anchor).unwrap_or(parent);
    let position = engine.relative(parent, carrier).unwrap_or_default().position + position;
    let place =
        Edit::Place(id, Placement::Relative(carrier, StateVector::new(position, DVec3::ZERO)));
    engine.apply(&place).map_err(|error| body::refusal(fields, &error))?;
    fields.at("parent").apply(engine, &Edit::Attach(id, carrier))
}

/// Puts a body on rails if it asks for them. With no parent they go around its primary, so every
/// body must have its place.
pub(super) fn lay_rails<'a>(
    fields: &Fields<'a>,
    id: BodyId,
    parent: Option<BodyId>,
    engine: &mut Engine,
) -> Read<'a, ()> {
    match (named(fields)?, parent) {
        (Some(Motion::Rails), Some(parent)) => engine
            .apply(&Edit::PutOnRails(id, parent))
            .map_err(|error| fields.at("parent").fault(format!("cannot be put on rails: {error}"))),
        (Some(Motion::Rails), None) => engine
            .apply(&Edit::SetMotion(id, Motion::Rails))
            .map_err(|error| fields.at("motion").bad(format!("{error}; give it a `parent`"))),
        _ => Ok(()),
    }
}
