//! Taking imported moons out of a planet that stood for its whole system.
//!
//! From Mars on, an ephemeris gives the `GM` of a planet together with its moons, and the state of
//! their barycentre. A moon that becomes a body of its own would count twice, and would carry that
//! barycentre off its path.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::fields;
use crate::engine::{BodyId, Engine};
use crate::orbit::StateVector;
use crate::scenario::{Record, ScenarioError, Value};
use crate::text::quoted;

/// What the readers know of planets' systems. Bodies go by their names.
#[derive(Default)]
pub(super) struct Systems {
    /// The planets whose `GM` includes that of their moons.
    pub planets: BTreeMap<String, Centre>,
    /// The bodies that a source calls moons, with their planets. Others are known by their orbits.
    pub moons: BTreeMap<String, String>,
    /// The bodies whose state is relative to the barycentre of their parent's system.
    pub barycentric: BTreeSet<String>,
}

/// The point whose state a planet has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Centre {
    Planet,
    Barycentre,
}

/// A planet and its moons, as indices in the list of bodies.
struct System {
    planet: usize,
    centre: Centre,
    moons: Vec<usize>,
}

impl Systems {
    /// Takes the moons' `GM` out of each planet's, and moves a planet that is at the barycentre so
    /// that the barycentre of it and its moons has that state. `build` makes an engine of the
    /// bodies. The result is a warning for each planet that has moons.
    pub fn split(
        &self,
        bodies: &mut [Record],
        build: impl Fn(&[Record]) -> Result<Arc<Engine>, ScenarioError>,
    ) -> Result<Vec<String>, ScenarioError> {
        let engine = &*build(bodies)?;
        let (mut warnings, mut systems) = (Vec::new(), self.find(engine));
        systems.retain(|System { planet, moons, .. }| {
            let own = gm(engine, *planet) - moons.iter().map(|&it| gm(engine, it)).sum::<f64>();
            let name = fields::name(&bodies[*planet]);
            let moons = match moons[..] {
                [moon] => quoted(fields::name(&bodies[moon])),
                _ => format!("its {} moons", moons.len()),
            };
            if own > 0.0 {
                warnings
                    .push(format!("{name}'s GM was its system's; that of {moons} is taken out"));
                fields::set(&mut bodies[*planet], "gm", Value::Number(own));
            } else {
                warnings.push(format!("{name} keeps its system's GM, as that of {moons} is more"));
            }
            own > 0.0
        });
        systems.retain(|system| system.centre == Centre::Barycentre);
        if !systems.is_empty() {
            // A moon that is given by its elements has another speed around the lighter planet.
            let engine = build(bodies)?;
            systems.iter().for_each(|system| self.balance(system, bodies, &engine));
        }
        Ok(warnings)
    }

    fn find(&self, engine: &Engine) -> Vec<System> {
        let names: Vec<&str> = engine.view().bodies().map(|it| &*it.properties.name).collect();
        let sun = names.iter().position(|&name| name == "Sun");
        let system = |(planet, name): (usize, &&str)| {
            let centre = *self.planets.get(*name)?;
            let is_moon = |&body: &usize| {
                let is_named = self.moons.get(names[body]).is_some_and(|own| own == name);
                gm(engine, body) > 0.0 && (is_named || is_held(engine, body, planet, sun))
            };
            let moons: Vec<_> = (0..names.len()).filter(is_moon).collect();
            (!moons.is_empty()).then_some(System { planet, centre, moons })
        };
        names.iter().enumerate().filter_map(system).collect()
    }

    /// Moves a planet off the barycentre, along with the bodies that are placed relative to it.
    fn balance(&self, system: &System, bodies: &mut [Record], engine: &Engine) {
        let by_name: BTreeMap<_, _> = bodies.iter().map(|it| (fields::name(it), it)).collect();
        let planet = fields::name(&bodies[system.planet]).to_owned();
        let is_child = |body: &Record| fields::parent(body) == Some(&planet);
        let stays = |body: &Record| self.barycentric.contains(fields::name(body));

        let (mut moment, mut moving) = (StateVector::default(), gm(engine, system.planet));
        for &moon in &system.moons {
            let (gm, state) = (gm(engine, moon), relative(engine, moon, system.planet));
            moment = moment + StateVector::new(state.position * gm, state.velocity * gm);
            let mut lineage = core::iter::successors(Some(&bodies[moon]), |body| {
                by_name.get(fields::parent(body)?).copied()
            });
            if lineage.find(|body| is_child(body)).is_some_and(|child| !stays(child)) {
                moving += gm;
            }
        }
        let back = StateVector::new(moment.position / moving, moment.velocity / moving);
        fields::shift(&mut bodies[system.planet], StateVector::default() - back);
        for body in bodies.iter_mut().filter(|body| is_child(body) && stays(body)) {
            fields::shift(body, back);
        }
    }
}

/// The `GM` that a body pulls with.
fn gm(engine: &Engine, body: usize) -> f64 {
    let world = engine.view();
    world.body(BodyId(body as u64)).map_or(0.0, |body| body.properties.pull(world.units()))
}

fn relative(engine: &Engine, body: usize, origin: usize) -> StateVector {
    engine.view().relative(BodyId(body as u64), BodyId(origin as u64)).unwrap_or_default()
}

/// Whether a body is lighter than a planet, bound to it and, if there is a Sun, in its Hill sphere.
fn is_held(engine: &Engine, body: usize, planet: usize, sun: Option<usize>) -> bool {
    let (own, pull) = (gm(engine, body), gm(engine, planet));
    let state = relative(engine, body, planet);
    let distance = state.position.length();
    let hill_radius = |sun| {
        relative(engine, planet, sun).position.length() * libm::cbrt(pull / 3.0 / gm(engine, sun))
    };
    own < pull
        && state.velocity.length_squared() * distance < 2.0 * (pull + own)
        && sun.is_none_or(|sun| distance < hill_radius(sun))
}
