//! A craft's `autopilot`.

use super::node::{Fields, Node, Read};
use crate::engine::{BodyId, Edit, Engine, Site, Task};
use crate::text::quoted;
use crate::units::{Quantity, Units};

const TASKS: [&str; 9] =
    ["Ascend", "Execute", "Transfer", "Land", "LandAt", "Rendezvous", "Dock", "KeepOrbit", "Coast"];

/// Gives a craft its tasks. `find` gives the body that a name stands for, or advice.
pub(super) fn add<'a>(
    fields: &Fields<'a>,
    id: BodyId,
    find: impl Fn(&str) -> Result<BodyId, String>,
    engine: &mut Engine,
) -> Read<'a, ()> {
    let Some(list) = fields.get("autopilot") else { return Ok(()) };
    fields.either("autopilot", "throttle")?;
    let mut tasks = Vec::new();
    for node in list.items()? {
        tasks.push(task(node, &find, engine.view().units())?);
        // Each is tried alone, so that a refusal points at its line.
        node.apply(engine, &Edit::SetAutopilot(id, tasks[tasks.len() - 1..].to_vec()))?;
    }
    list.apply(engine, &Edit::SetAutopilot(id, tasks))
}

fn task<'a>(
    node: Node<'a>,
    find: impl Fn(&str) -> Result<BodyId, String>,
    units: Units,
) -> Read<'a, Task> {
    let (name, brackets) = node.choose(&TASKS.map(|name| (name, name)))?;
    let (length, angle) = (Quantity::Length, Quantity::Angle);
    let body = |node: Node<'a>| {
        let name = node.string()?;
        find(&name).map_err(|advice| node.fault(format!("flies to {}; {advice}", quoted(&name))))
    };
    Ok(match name {
        "Ascend" => {
            let ([altitude], [inclination]) =
                brackets.arguments_and(["altitude"], ["inclination"])?;
            Task::Ascend(
                altitude.quantity(length, units)?,
                inclination.map(|it| it.quantity(angle, units)).transpose()?,
            )
        }
        "Transfer" => {
            let [to, altitude] = brackets.arguments(["to", "altitude"])?;
            Task::Transfer(body(to)?, altitude.quantity(length, units)?)
        }
        "LandAt" => {
            let [latitude, longitude] = brackets.arguments(["latitude", "longitude"])?;
            Task::LandAt(Site::new(
                latitude.quantity(angle, units)?,
                longitude.quantity(angle, units)?,
            ))
        }
        "Rendezvous" => Task::Rendezvous(body(brackets.arguments(["with"])?[0])?),
        "Dock" => Task::Dock(body(brackets.arguments(["with"])?[0])?),
        "KeepOrbit" => {
            let [altitude, within] = brackets.arguments(["altitude", "within"])?;
            Task::KeepOrbit(altitude.quantity(length, units)?, within.quantity(length, units)?)
        }
        "Coast" => Task::Coast(brackets.arguments(["time"])?[0].time()?),
        _ => node
            .word(&[("Execute", false), ("Land", true)])
            .map(|lands| if lands { Task::Land } else { Task::Execute })?,
    })
}
