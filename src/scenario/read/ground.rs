//! A body's `flattening` and `terrain`, and a craft's `site` on those.

use super::node::{Fields, Node, Read};
use crate::engine::{BodyId, Edit, EditError, Engine, Ground, Site};
use crate::scenario::error::{Fault, advice};
use crate::units::Quantity;

/// Whether the terrains of a game are known.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Terrains {
    /// The engine's library has all that there are.
    Known,
    /// One that it lacks is left out, until a game loads the scenario.
    PutOff,
}

/// Gives a body its ground. Returns whether its terrain has been put off.
pub(super) fn add<'a>(
    fields: &Fields<'a>,
    id: BodyId,
    terrains: Terrains,
    engine: &mut Engine,
) -> Read<'a, bool> {
    let mut ground = Ground::new();
    if let Some(node) = fields.get("flattening") {
        ground = ground.with_flattening(node.number()?);
        node.apply(engine, &Edit::SetGround(id, Box::new(ground.clone())))?;
    }
    let Some(node) = fields.get("terrain") else { return Ok(false) };
    let form = || node.expected("{\"name\": (parameters)}");
    let [named] = node.fields().map_err(|_| form())?.all()?.try_into().map_err(|_| form())?;
    let named: Node = named;
    match engine.library.read_terrain(named.field(), named.text()) {
        Ok(terrain) => {
            let ground = ground.with_named_terrain(Some(terrain));
            node.apply(engine, &Edit::SetGround(id, Box::new(ground))).map(|()| false)
        }
        Err(EditError::UnknownTerrain(_)) if terrains == Terrains::PutOff => Ok(true),
        Err(EditError::UnknownTerrain(name)) => {
            let advice = advice(&name, engine.library.terrain_names());
            let predicate =
                format!("has the terrain {name:?}, which no add_terrain has registered; {advice}");
            Err(Fault::new(named.field(), predicate))
        }
        Err(error) => Err(named.fault(format!("has a bad `terrain`: {error}"))),
    }
}

/// Stands a craft at its `site`.
pub(super) fn stand<'a>(
    fields: &Fields<'a>,
    id: BodyId,
    parent: Option<BodyId>,
    engine: &mut Engine,
) -> Read<'a, ()> {
    let (node, units) = (fields.require("site")?, engine.view().units());
    let others =
        ["position", "velocity", "orbit", "sgp4", "rotation_period", "spin", "pole", "meridian"];
    others.iter().try_for_each(|other| fields.either("site", other))?;
    let parent = parent.ok_or_else(|| node.fault("has a `site` but no `parent` to stand on"))?;
    let ([latitude, longitude], [height]) =
        node.arguments_and(["latitude", "longitude"], ["height"])?;
    let site = Site::new(
        latitude.quantity(Quantity::Angle, units)?,
        longitude.quantity(Quantity::Angle, units)?,
    );
    let height = height.map(|node| node.quantity(Quantity::Length, units)).transpose()?;
    node.apply(engine, &Edit::PlaceAt(id, parent, site.with_height(height.unwrap_or(0.0))))
}
