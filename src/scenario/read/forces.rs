//! The fields for forces beyond the pull of point masses.

use core::ops::Range;
use std::sync::Arc;

use super::body;
use super::node::{Fields, Node, Read};
use crate::engine::{
    AirProfile, Atmosphere, BodyId, Edit, EditError, Engine, ForceLibrary, Harmonics, Oblateness,
    check_harmonic_term,
};
use crate::scenario::error::{Fault, ScenarioError, advice, span};
use crate::units::{Quantity, Units};

/// Gives a body its bulge, its field, its air and its drag area. Any that could have no effect is refused.
pub(super) fn add<'a>(fields: &Fields<'a>, id: BodyId, engine: &mut Engine) -> Read<'a, ()> {
    const NO_PULL: &str =
        "only a body that attracts has one; give it a mass and no `motion: Craft`";

    let units = engine.view().units();
    let (attracts, radius) = (engine.view().body(id))
        .map_or((false, 0.0), |body| (body.properties.attracts, body.properties.radius));
    if let Some(node) = fields.get("j2") {
        match node.number()? {
            0.0 => {}
            _ if !attracts => return Err(node.bad(NO_PULL)),
            _ if radius == 0.0 => return Err(node.bad("it is referred to the `radius`; give one")),
            j2 => {
                let bulge = Oblateness::new(j2, body::pole(fields)?);
                node.apply(engine, &Edit::SetOblateness(id, Some(bulge)))?;
            }
        }
    }
    if let Some(node) = fields.get("harmonics") {
        let harmonics = harmonics(node, units)?;
        if !attracts {
            return Err(node.bad(NO_PULL));
        } else if let Some(j2) =
            fields.get("j2").filter(|_| harmonics.terms().iter().any(|it| (it.0, it.1) == (2, 0)))
        {
            return Err(
                j2.bad("the term (2, 0) of its `harmonics` is the same bulge; leave one out")
            );
        }
        node.apply(engine, &Edit::SetHarmonics(id, Some(Box::new(harmonics))))?;
    }
    if let Some(node) = fields.get("atmosphere") {
        let ([density, height], [top, densities]) =
            node.arguments_and(["density", "scale_height"], ["top", "densities"])?;
        let air = Atmosphere::new(
            density.quantity(Quantity::Density, units)?,
            height.quantity(Quantity::Length, units)?,
        );
        if !attracts {
            return Err(node.bad(NO_PULL));
        }
        node.apply(engine, &Edit::SetAtmosphere(id, Some(air)))?;
        if let Some(node) = densities.or(top) {
            let top = top.map(|node| node.quantity(Quantity::Length, units)).transpose()?;
            let layers = densities.map_or(Ok(Vec::new()), Node::items)?.into_iter().map(|node| {
                let [height, density] = node.arguments(["height", "density"])?;
                Ok((
                    height.quantity(Quantity::Length, units)?,
                    density.quantity(Quantity::Density, units)?,
                ))
            });
            let profile =
                AirProfile::new().with_top(top).with_densities(layers.collect::<Read<Vec<_>>>()?);
            node.apply(engine, &Edit::SetAirProfile(id, Box::new(profile)))?;
        }
    }
    if let Some(node) = fields.get("drag_area") {
        let area = node.quantity(Quantity::Area, units)?;
        if attracts && area != 0.0 {
            return Err(node.bad("only a craft feels drag; write `motion: Craft`"));
        }
        node.apply(engine, &Edit::SetDragArea(id, area))?;
    }
    Ok(())
}

fn harmonics(node: Node<'_>, units: Units) -> Read<'_, Harmonics> {
    let [radius, terms] = node.arguments(["radius", "terms"])?;
    let terms = terms.items()?.into_iter().map(|node| {
        let [n, m, cosine, sine] =
            node.tuple().ok_or_else(|| node.expected("terms like (n, m, C, S)"))?;
        let [n, m] = [n, m].map(|node| {
            let number = node.number()?;
            let whole = Some(number as u32).filter(|&whole| f64::from(whole) == number);
            whole.ok_or_else(|| node.expected("a whole number from 0 up, for a degree or an order"))
        });
        let term = (n?, m?, cosine.number()?, sine.number()?);
        check_harmonic_term(term).map(|()| term).map_err(|error| node.bad(error))
    });
    Ok(Harmonics::new(radius.quantity(Quantity::Length, units)?, terms.collect::<Read<Vec<_>>>()?))
}

/// The parameters of each of the game's forces on a body, as a field with the force's name.
pub(super) fn named<'a>(fields: &Fields<'a>) -> Read<'a, Vec<Node<'a>>> {
    let Some(node) = fields.get("forces") else { return Ok(Vec::new()) };
    let forces = node.fields().map_err(|_| node.expected("{\"name\": (parameters), …}"))?;
    forces.all()
}

/// The game's own forces in a scenario. They stay text until an app, which knows their types, loads it.
#[derive(Clone, Default)]
pub(crate) struct NamedForces {
    /// The whole file, for the line of a fault. Empty if there are no forces.
    text: Arc<str>,
    forces: Arc<[NamedForce]>,
}

struct NamedForce {
    body: BodyId,
    name: Range<usize>,
    parameters: Range<usize>,
}

impl NamedForces {
    /// Keeps forces that were [read](named) from `text`.
    pub fn new(text: &str, forces: &[(BodyId, Node<'_>)]) -> Self {
        let spans = forces.iter().map(|&(body, node)| NamedForce {
            body,
            name: span(node.field(), text),
            parameters: span(node.text(), text),
        });
        Self { text: if forces.is_empty() { "" } else { text }.into(), forces: spans.collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.forces.is_empty()
    }

    /// Gives the forces to their bodies.
    pub fn apply(&self, library: &ForceLibrary, engine: &mut Engine) -> Result<(), ScenarioError> {
        engine.library.clone_from(library);
        let slice = |range: &Range<usize>| self.text.get(range.clone()).unwrap_or_default();
        for NamedForce { body, name, parameters } in &*self.forces {
            let (name, parameters) = (slice(name), slice(parameters));
            let force = library.read(name, parameters);
            let fault = match force.and_then(|force| engine.apply(&Edit::SetForce(*body, force))) {
                Ok(()) => continue,
                Err(EditError::UnknownForce(_)) => {
                    let advice = match library.names().next() {
                        Some(_) => advice(name, library.names()),
                        None => "load it in a game that registers it with add_force".into(),
                    };
                    Fault::new(name, format!("has the unknown force {name:?}; {advice}"))
                }
                Err(error) => Fault::new(parameters, format!("has a bad `forces`: {error}")),
            };
            let owner = engine.view().body(*body).map_or("", |body| &*body.properties.name);
            return Err(fault.of_body(owner).locate(&self.text));
        }
        Ok(())
    }
}
