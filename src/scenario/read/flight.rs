//! A body's fuel, its plan and the events that it watches for.

use bevy::math::DVec3;

use super::body;
use super::node::{Fields, Node, Read};
use crate::engine::{BodyId, Edit, Engine, Motion, Watch};
use crate::orbit::{Aim, Maneuver, Thrust};
use crate::text::quoted;
use crate::units::{Quantity, Units};

#[derive(Clone, Copy)]
enum Step {
    Impulse,
    Burn,
    Fire,
}

/// Gives a body its plan. What is due at time zero happens here, so every body must have its place.
pub(super) fn plan<'a>(fields: &Fields<'a>, id: BodyId, engine: &mut Engine) -> Read<'a, ()> {
    let units = engine.view().units();
    if let Some(node) = fields.get("dry_mass") {
        node.apply(engine, &Edit::SetDryMass(id, node.quantity(Quantity::Mass, units)?))?;
    }
    let read = |node| Ok((maneuver(node, units)?, node));
    let mut plan = fields.list("maneuvers")?.into_iter().map(read).collect::<Read<Vec<_>>>()?;
    // The order in which they happen: at one instant, impulses come before a burn starts.
    plan.sort_by_key(|(maneuver, _)| (maneuver.start(), maneuver.end()));

    let motion = body::motion(fields)?;
    let attracts = engine.view().body(id).is_some_and(|body| body.properties.attracts);
    for &(maneuver, node) in &plan {
        let obstacle = match (maneuver, motion) {
            (_, Some(Motion::Fixed)) => "a Fixed body never moves; give it another `motion`",
            (Maneuver::Burn { .. }, Some(Motion::Rails | Motion::Attached)) if attracts => {
                "only a craft has an engine; write `attracts: false`"
            }
            (Maneuver::Burn { .. }, _) if attracts || motion == Some(Motion::Kinematic) => {
                "only a craft has an engine; write `motion: Craft`"
            }
            _ => continue,
        };
        return Err(node.bad(obstacle));
    }
    let whole = Edit::SetPlan(id, plan.iter().map(|&(maneuver, _)| maneuver).collect());
    if plan.is_empty() || engine.apply(&whole).is_ok() {
        return Ok(());
    }
    // Planning them one at a time takes quadratic time, but finds the manoeuvre that is refused.
    plan.into_iter().try_for_each(|(maneuver, node)| node.apply(engine, &Edit::Plan(id, maneuver)))
}

fn maneuver(node: Node<'_>, units: Units) -> Read<'_, Maneuver> {
    match node.choose(&[("Impulse", Step::Impulse), ("Burn", Step::Burn), ("Fire", Step::Fire)])? {
        (Step::Impulse, brackets) => {
            let [at, dv] = brackets.arguments(["at", "dv"])?;
            Ok(Maneuver::Impulse { at: at.time()?, dv: aim(dv, Quantity::Speed, units)? })
        }
        (Step::Fire, brackets) => {
            let ([at, duration, direction], [throttle]) =
                brackets.arguments_and(["at", "duration", "direction"], ["throttle"])?;
            let firing = Maneuver::fire(
                at.time()?,
                duration.time()?,
                aim(direction, Quantity::Number, units)?,
            );
            Ok(firing.throttled(throttle.map(Node::number).transpose()?.unwrap_or(1.0)))
        }
        (Step::Burn, brackets) => {
            let [at, duration, force, isp, direction] =
                brackets.arguments(["at", "duration", "thrust", "isp", "direction"])?;
            let (at, duration) = (at.time()?, duration.time()?);
            let thrust = Thrust::new(
                force.quantity(Quantity::Force, units)?,
                isp.quantity(Quantity::Time, units)?,
                aim(direction, Quantity::Number, units)?,
            );
            Ok(Maneuver::Burn { at, duration, thrust })
        }
    }
}

fn aim(node: Node<'_>, kind: Quantity, units: Units) -> Read<'_, Aim> {
    let (axes, brackets) = node.choose::<fn(DVec3) -> Aim>(&[
        ("Orbital", Aim::Orbital),
        ("Inertial", Aim::Inertial),
        ("Body", Aim::Body),
    ])?;
    Ok(axes(brackets.vector(kind, units)?))
}

/// Gives a body its watches. `find` gives the body that a name stands for, or advice.
pub(super) fn watch<'a>(
    fields: &Fields<'a>,
    id: BodyId,
    find: impl Fn(&str) -> Result<BodyId, String>,
    engine: &mut Engine,
) -> Read<'a, ()> {
    if let Some(node) = fields.get("mute_apsides") {
        node.apply(engine, &Edit::MuteApsides(id, node.flag()?))?;
    }
    for node in fields.list("watches")? {
        let kinds = [
            ("Approach", Watch::Approach(id)),
            ("Altitude", Watch::Altitude(0.0)),
            ("Air", Watch::Air),
            ("Shadow", Watch::Shadow(id)),
        ];
        let watch = match node.choose(&kinds)? {
            (Watch::Air, _) => node.word(&kinds)?,
            (kind @ (Watch::Approach(_) | Watch::Shadow(_)), brackets) => {
                let [target] = brackets.arguments(["target"])?;
                let name = target.string()?;
                let unknown = |advice| target.fault(format!("watches {}; {advice}", quoted(&name)));
                let target = find(&name).map_err(unknown)?;
                kind.named_by(|_| target)
            }
            (Watch::Altitude(_), brackets) => {
                let [height] = brackets.arguments(["height"])?;
                Watch::Altitude(height.quantity(Quantity::Length, engine.view().units())?)
            }
        };
        node.apply(engine, &Edit::Watch(id, watch))?;
    }
    Ok(())
}
