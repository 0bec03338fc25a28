//! A craft's `stages` and `parts`.

use bevy::math::DVec3;

use super::node::{Fields, Node, Read};
use crate::engine::{BodyId, Edit, Engine, Parachute, Part, RocketEngine, Stage, Vessel};
use crate::units::{Quantity, Units};

const STAGE_FIELDS: [&str; 4] = ["mass", "dry_mass", "thrust", "isp"];

const PART_FIELDS: &[&str] = &[
    "name",
    "on",
    "stage",
    "at",
    "dry_mass",
    "fuel",
    "inertia",
    "torque",
    "drag_area",
    "wing",
    "engine",
    "thruster",
    "parachute",
];

/// Gives a craft its stages and its parts.
pub(super) fn add<'a>(fields: &Fields<'a>, id: BodyId, engine: &mut Engine) -> Read<'a, ()> {
    let Some(last) = fields.get("parts").or(fields.get("stages")) else {
        return fields
            .get("stage_on_command")
            .map_or(Ok(()), |node| Err(node.bad("give it `stages` or `parts`")));
    };
    let units = engine.view().units();
    let mut stages = Vec::new();
    for node in fields.list("stages")? {
        stages.push(stage(node, units)?);
        // Each is tried alone, so that a refusal points at its line.
        let alone = Vessel::staged(stages.last().copied());
        node.apply(engine, &Edit::SetVessel(id, Box::new(alone)))?;
    }
    let mut parts = Vessel::staged(stages).parts().to_vec();
    for node in fields.list("parts")? {
        let fields = node.fields()?;
        let part = part(&fields, units)?;
        node.apply(engine, &Edit::SetVessel(id, Box::new(Vessel::new([part.clone()]))))?;
        let parent = fields.get("on").map(Node::string).transpose()?;
        parts.push(parent.into_iter().fold(part, |part, parent| part.on(&parent)));
    }
    let on_command = fields.get("stage_on_command").map(Node::flag).transpose()?.unwrap_or(false);
    last.apply(
        engine,
        &Edit::SetVessel(id, Box::new(Vessel::new(parts).staging_on_command(on_command))),
    )
}

fn stage(node: Node<'_>, units: Units) -> Read<'_, Stage> {
    let ([mass, dry_mass, thrust, isp], [in_air]) =
        node.arguments_and(STAGE_FIELDS, ["isp_in_air"])?;
    let stage = Stage::new(
        mass.quantity(Quantity::Mass, units)?,
        dry_mass.quantity(Quantity::Mass, units)?,
        thrust.quantity(Quantity::Force, units)?,
        isp.quantity(Quantity::Time, units)?,
    );
    let in_air = in_air.map(|node| isp_in_air(node, units)).transpose()?;
    Ok(in_air.map_or(stage, |(pressure, isp)| stage.with_isp_at(pressure, isp)))
}

fn isp_in_air(node: Node<'_>, units: Units) -> Read<'_, (f64, f64)> {
    let [pressure, isp] = node.arguments(["pressure", "isp"])?;
    Ok((pressure.quantity(Quantity::Pressure, units)?, isp.quantity(Quantity::Time, units)?))
}

fn stage_number(node: Node<'_>) -> Read<'_, u32> {
    let number = node.number()?;
    (number == f64::from(number as u32))
        .then_some(number as u32)
        .ok_or_else(|| node.expected("a whole number"))
}

/// A part, without the one that it is on.
fn part<'a>(fields: &Fields<'a>, units: Units) -> Read<'a, Part> {
    let name = fields.name("part", PART_FIELDS)?;
    fields.allow(PART_FIELDS)?;
    fields.either("engine", "thruster")?;
    let value = |field, kind| fields.quantity(field, kind, units).map(Option::unwrap_or_default);
    let vector = |field, kind| fields.vector(field, kind, units).map(Option::unwrap_or_default);
    let mut part = Part::new(&name, fields.require("dry_mass")?.quantity(Quantity::Mass, units)?)
        .at(vector("at", Quantity::Length)?)
        .with_fuel(value("fuel", Quantity::Mass)?)
        .with_inertia(vector("inertia", Quantity::Inertia)?)
        .with_torque(value("torque", Quantity::Torque)?)
        .with_drag_area(value("drag_area", Quantity::Area)?);
    if let Some(node) = fields.get("stage") {
        part = part.in_stage(stage_number(node)?);
    }
    if let Some(node) = fields.get("wing") {
        let [area, normal] = node.arguments(["area", "normal"])?;
        part = part.with_wing(
            area.quantity(Quantity::Area, units)?,
            normal.vector(Quantity::Number, units)?,
        );
    }
    if let Some(node) = fields.get("engine").or(fields.get("thruster")) {
        part = part.with_engine(rocket_engine(node, units)?);
    }
    if let Some(node) = fields.get("parachute") {
        let ([area], [height, open]) = node.arguments_and(["area"], ["height", "open"])?;
        let mut parachute = Parachute::new(area.quantity(Quantity::Area, units)?);
        if let Some(height) = height {
            parachute = parachute.opening_at(height.quantity(Quantity::Length, units)?);
        }
        part = part
            .with_parachute(parachute.opened(open.map(Node::flag).transpose()?.unwrap_or(false)));
    }
    Ok(part)
}

fn rocket_engine(node: Node<'_>, units: Units) -> Read<'_, RocketEngine> {
    let ([thrust, isp], [direction, in_air, lit_in]) =
        node.arguments_and(["thrust", "isp"], ["direction", "isp_in_air", "lit_in_stage"])?;
    let (thrust, isp) =
        (thrust.quantity(Quantity::Force, units)?, isp.quantity(Quantity::Time, units)?);
    let direction =
        direction.map(|node| node.vector(Quantity::Number, units)).transpose()?.unwrap_or(DVec3::X);
    let mut engine = match node.field() {
        "thruster" => RocketEngine::thruster(thrust, isp, direction),
        _ => RocketEngine::new(thrust, isp).pushing(direction),
    };
    if let Some((pressure, isp)) = in_air.map(|node| isp_in_air(node, units)).transpose()? {
        engine = engine.with_isp_at(pressure, isp);
    }
    Ok(lit_in.map(stage_number).transpose()?.map_or(engine, |stage| engine.lit_in_stage(stage)))
}
