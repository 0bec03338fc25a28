//! Where a body starts and how it moves, and the edits that make it so.

use core::f64::consts::TAU;

use bevy::math::DVec3;

use super::node::{Fields, Node, Read};
use super::{body, ground, rotation};
use crate::engine::{BodyId, Edit, Engine, Motion, Placement, RailsPace, SystemKind};
use crate::orbit::{ElementSet, Elements, StateVector};
use crate::units::{Quantity, Units};

pub(crate) const ORBIT_FIELDS: &[&str] =
    &["a", "q", "e", "i", "node", "periapsis", "mean_anomaly", "true_anomaly"];
const SGP4_FIELDS: &[&str] =
    &["epoch", "mean_motion", "e", "i", "node", "periapsis", "mean_anomaly", "bstar"];

/// A body that has been spawned at the origin, and is yet to be put where its fields say.
#[derive(Clone, Copy)]
pub(super) struct Spawned<'f, 'a> {
    pub fields: &'f Fields<'a>,
    pub id: BodyId,
    pub parent: Option<BodyId>,
}

/// Gives a body its state and any motion but rails. Its parent must have had both.
pub(super) fn place<'a>(spawned: Spawned<'_, 'a>, engine: &mut Engine) -> Read<'a, ()> {
    set_state(spawned, engine)?;
    // What stands on it, or orbits about its equator, is placed next.
    rotation::add(spawned.fields, spawned.id, spawned.parent, engine)
}

fn set_state<'a>(spawned: Spawned<'_, 'a>, engine: &mut Engine) -> Read<'a, ()> {
    let Spawned { fields, id, parent } = spawned;
    let motion = body::motion(fields)?;
    if let Some(node) = fields.get("joined").filter(|_| motion != Some(Motion::Attached)) {
        return Err(node.bad("it is for a craft with `motion: Attached`"));
    } else if fields.get("site").is_some() {
        return match motion {
            None | Some(Motion::Craft | Motion::Attached) => {
                ground::stand(fields, id, parent, engine)
            }
            _ => Err(fields
                .at("motion")
                .bad("a craft with a `site` stands on its parent; leave it out")),
        };
    } else if motion == Some(Motion::Sgp4) || fields.get("sgp4").is_some() {
        return follow_sgp4(spawned, engine);
    }
    let mut placement = placement(fields, parent, engine)?;
    // What is placed relative to it must get the velocity that it has at its own pace.
    if let (Some((node, gm)), Placement::Orbit(parent, orbit)) =
        (own_gm(fields, engine.view().units())?, placement)
    {
        placement =
            Placement::Relative(parent, orbit.to_state(gm).map_err(|error| node.bad(error))?);
    }
    match (motion, placement) {
        (Some(Motion::Attached), _) => return attach(spawned, placement, engine),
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

fn placement<'a>(
    fields: &Fields<'a>,
    parent: Option<BodyId>,
    engine: &Engine,
) -> Read<'a, Placement> {
    let units = engine.view().units();
    if let Some(orbit) = fields.get("orbit") {
        fields.either("orbit", "position")?;
        fields.either("orbit", "velocity")?;
        let parent =
            parent.ok_or_else(|| orbit.fault("has an `orbit` but no `parent` to orbit"))?;
        let (elements, plane) = (elements(orbit, units)?, orbit.fields()?.get("plane"));
        let is_tilted =
            plane.map(|node| node.word(&[("World", false), ("Equator", true)])).transpose()?;
        let equator = engine.view().body(parent).filter(|_| is_tilted == Some(true));
        let pole = equator.map(|parent| parent.axes().orientation * DVec3::Z);
        return Ok(Placement::Orbit(
            parent,
            pole.map_or(elements, |pole| elements.about_equator(pole)),
        ));
    }
    let state = fields.state(units)?;
    Ok(parent.map_or(Placement::World(state), |parent| Placement::Relative(parent, state)))
}

fn elements(orbit: Node<'_>, units: Units) -> Read<'_, Elements> {
    let fields = orbit.fields()?;
    fields.allow(&[ORBIT_FIELDS, &["gm", "period", "plane"]].concat())?;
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

/// The `GM` that a body's `orbit` is given, as such or by a period, and the field that gives it.
fn own_gm<'a>(body: &Fields<'a>, units: Units) -> Read<'a, Option<(Node<'a>, f64)>> {
    let Some(orbit) = body.get("orbit") else { return Ok(None) };
    let fields = orbit.fields()?;
    fields.either("gm", "period")?;
    let Some(node) = fields.get("gm").or(fields.get("period")) else { return Ok(None) };
    if body::motion(body)? != Some(Motion::Rails) {
        return Err(node.bad("only an orbit on rails has its own pace; write `motion: Rails`"));
    }
    let is_gm = fields.get("gm").is_some();
    let value = node.quantity(if is_gm { Quantity::Gm } else { Quantity::Time }, units)?;
    let (elements, rate) = (elements(orbit, units)?, TAU / value);
    let axis = elements.semi_major_axis();
    match elements.apoapsis() {
        _ if value <= 0.0 => Err(node.bad("it must be above 0")),
        _ if is_gm => Ok(Some((node, value))),
        Some(_) => Ok(Some((node, rate * rate * axis * axis * axis))),
        None => Err(node.bad("an open orbit has none; give its `gm`")),
    }
}

/// Has a body head a system, if it asks to.
pub(super) fn ask_for_system<'a>(
    fields: &Fields<'a>,
    id: BodyId,
    engine: &mut Engine,
) -> Read<'a, ()> {
    let Some(node) = fields.get("system") else { return Ok(()) };
    let kind = node.word(&[("Nested", SystemKind::Nested), ("Isolated", SystemKind::Isolated)])?;
    node.apply(engine, &Edit::SetSystem(id, Some(kind)))
}

/// Has a body follow its element set or, if its motion is `Craft`, start from it.
fn follow_sgp4<'a>(spawned: Spawned<'_, 'a>, engine: &mut Engine) -> Read<'a, ()> {
    let Spawned { fields, id, parent } = spawned;
    let (node, motion) = (fields.require("sgp4")?, body::motion(fields)?);
    ["position", "velocity", "orbit"].iter().try_for_each(|other| fields.either("sgp4", other))?;
    if !matches!(motion, None | Some(Motion::Sgp4 | Motion::Craft)) {
        return Err(fields.at("motion").bad("with `sgp4` it is Sgp4 or Craft"));
    }
    let parent = parent.ok_or_else(|| node.fault("has `sgp4` but no `parent` to be its Earth"))?;
    node.apply(engine, &Edit::FollowSgp4(id, parent, Box::new(element_set(node)?)))?;
    if motion == Some(Motion::Craft) { node.apply(engine, &Edit::Detach(id)) } else { Ok(()) }
}

fn element_set(node: Node<'_>) -> Read<'_, ElementSet> {
    let fields = node.fields()?;
    fields.allow(SGP4_FIELDS)?;
    let value = |field, kind| {
        fields.quantity(field, kind, Units::Dimensionless).map(Option::unwrap_or_default)
    };
    Ok(ElementSet {
        epoch: fields.require("epoch")?.date()?,
        mean_motion: fields.require("mean_motion")?.number()?,
        eccentricity: value("e", Quantity::Number)?,
        inclination: value("i", Quantity::Angle)?,
        node: value("node", Quantity::Angle)?,
        periapsis: value("periapsis", Quantity::Angle)?,
        mean_anomaly: value("mean_anomaly", Quantity::Angle)?,
        bstar: value("bstar", Quantity::Number)?,
    })
}

fn attach<'a>(spawned: Spawned<'_, 'a>, at: Placement, engine: &mut Engine) -> Read<'a, ()> {
    let Spawned { fields, id, .. } = spawned;
    let own_motion = ["velocity", "orbit", "rotation_period", "spin"];
    if let Some(node) = own_motion.iter().find_map(|field| fields.get(field)) {
        return Err(node.bad("an Attached body moves and turns with its parent; leave it out"));
    }
    let Placement::Relative(parent, StateVector { position, .. }) = at else {
        return Err(fields.at("motion").fault("is Attached, but has no `parent` to ride on"));
    };
    // If the parent is attached too, both ride on the parent's carrier. The body is first put at
    // rest beside the carrier, so that attaching it gives the carrier no push.
    let rider = engine.view().body(parent).filter(|parent| parent.properties.is_rider());
    let carrier = rider.and_then(|rider| rider.centre()).unwrap_or(parent);
    let position = engine.view().relative(parent, carrier).unwrap_or_default().position + position;
    let is_joined = fields.get("joined").map(Node::flag).transpose()?.unwrap_or(false);
    // With a rigid joint it is put in step with the carrier's spin, so that this stays too.
    let spin =
        engine.view().body(carrier).filter(|_| is_joined).map_or(DVec3::ZERO, |it| it.spin());
    let place = Edit::Place(
        id,
        Placement::Relative(carrier, StateVector::new(position, spin.cross(position))),
    );
    engine.apply(&place).map_err(|error| body::refusal(fields, &error))?;
    if is_joined {
        fields.at("joined").apply(engine, &Edit::SetSpin(id, spin))?;
        return fields.at("joined").apply(engine, &Edit::Join(id, parent));
    }
    fields.at("parent").apply(engine, &Edit::Attach(id, parent))
}

/// Puts a body on rails if it asks for them. With no parent it orbits its primary, which is known
/// only once every body has its place.
pub(super) fn lay_rails<'a>(spawned: Spawned<'_, 'a>, engine: &mut Engine) -> Read<'a, ()> {
    let Spawned { fields, id, parent } = spawned;
    match (body::motion(fields)?, parent) {
        (Some(Motion::Rails), Some(parent)) => {
            let units = engine.view().units();
            let pace = own_gm(fields, units)?;
            if let Some((node, _)) = pace {
                // A new pace keeps the shape that the orbit has at the natural one.
                node.apply(engine, &Edit::Place(id, placement(fields, Some(parent), engine)?))?;
            }
            let refusal =
                |error| fields.at("parent").fault(format!("cannot be put on rails: {error}"));
            engine.apply(&Edit::PutOnRails(id, parent)).map_err(refusal)?;
            pace.map_or(Ok(()), |(node, gm)| {
                node.apply(engine, &Edit::SetRailsPace(id, RailsPace::Gm(gm)))
            })
        }
        (Some(Motion::Rails), None) => engine
            .apply(&Edit::SetMotion(id, Motion::Rails))
            .map_err(|error| fields.at("motion").bad(format!("{error}; give it a `parent`"))),
        _ => Ok(()),
    }
}
