//! Writing the running world as a scenario.

mod attitude;
mod body;
mod flight;
mod names;
pub(super) mod pen;
mod swarm;

use std::path::Path;

use bevy::prelude::*;

use self::{
    names::Names,
    pen::{Pen, Record, number, quoted},
};
use super::{Looks, Scenario, ScenarioError};
use crate::{
    clock::{Clock, TimeScale},
    disk,
    engine::{CollisionRule, Engine, Integrator},
    gravity::OrbitalGravity,
    units::{Epoch, Units},
};

/// How [`ScenarioText::capture`] writes a world.
#[derive(Clone, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub struct ScenarioOptions {
    pub(crate) name: String,
    pub(crate) units: Option<Units>,
}

impl ScenarioOptions {
    /// Names the scenario.
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Converts to these units. With `None` they are the world's, and numbers keep their bits.
    pub fn with_units(self, units: impl Into<Option<Units>>) -> Self {
        Self { units: units.into(), ..self }
    }
}

/// Asks the scene, which this module does not know, whether the game has set a scale.
#[derive(Resource)]
pub(crate) struct HasSceneScale(pub fn(&World) -> bool);

/// The present moment of a world as a scenario file, which starts from it at time zero.
///
/// It is for tuning and editing. To go on with the very same bits, and with the game's own state
/// and laws, save a [`Snapshot`](crate::replay::Snapshot) instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScenarioText {
    ron: String,
    caveats: Vec<String>,
}

impl ScenarioText {
    /// Writes the settings, the bodies and the swarms. Edits that are still queued are not in it.
    ///
    /// The text is read back before this returns, so it is sure to be a valid scenario.
    pub fn capture(world: &World, options: &ScenarioOptions) -> Result<Self, ScenarioError> {
        let (gravity, clock) = (world.get_resource::<OrbitalGravity>())
            .zip(world.get_resource::<Clock>())
            .ok_or_else(|| ScenarioError::new("there is no world to write; add OrreryPlugins"))?;
        let engine = &gravity.engine;
        let mut pen = Pen::new(gravity.units(), options.units.unwrap_or(gravity.units()))?;
        let mut file = Record::default();
        file.put_if(!options.name.is_empty(), "name", || quoted(&options.name));
        settings(&mut file, &mut pen, engine, clock.time_scale());
        if world.get_resource::<HasSceneScale>().is_some_and(|has| has.0(world)) {
            pen.caveat(None, "the scene scale is left out, since it belongs to the game's view");
        }

        let names = Names::new(engine.view(), &mut pen);
        let bodies = engine.view().bodies().zip(gravity.bodies()).map(|(body, view)| {
            body::record(&mut pen, engine, &names, body, world.get::<Looks>(view.entity()))
        });
        file.put("bodies", pen::list(bodies.map(|body| body.block(2)), 1));
        swarm::put_all(&mut file, &mut pen, engine.view(), &names);

        let caveats = pen.caveats();
        let mut ron: String = caveats.iter().map(|caveat| format!("// {caveat}\n")).collect();
        ron += &file.block(0);
        ron.push('\n');
        Scenario::from_ron(&ron).map_err(|error| {
            ScenarioError::new(format!("no scenario can hold this world; it would have at {error}"))
        })?;
        Ok(Self { ron, caveats })
    }

    /// The text, for [`Scenario::from_ron`].
    pub fn ron(&self) -> &str {
        &self.ron
    }

    /// All that the format cannot hold, and that was left out or changed, with the bodies that it
    /// concerns. The text opens with the same lines as comments.
    pub fn caveats(&self) -> &[String] {
        &self.caveats
    }

    /// Writes it to a file, which is replaced whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), ScenarioError> {
        let path = path.as_ref();
        disk::write_atomically(path, self.ron.as_bytes())
            .map_err(|error| ScenarioError::new(format!("{}: {error}", path.display())))
    }
}

impl Scenario {
    /// The settings and the bodies of a scenario with no swarms and none of a game's forces.
    pub(super) fn records(&self) -> Result<(Record, Vec<Record>), ScenarioError> {
        let (engine, mut file) = (&*self.engine, Record::default());
        let mut pen = Pen::new(self.units(), self.units())?;
        file.put_if(!self.name.is_empty(), "name", || quoted(&self.name));
        settings(&mut file, &mut pen, engine, self.time_scale);
        let names = Names::new(engine.view(), &mut pen);
        let bodies = (engine.view().bodies().zip(&*self.looks))
            .map(|(body, looks)| body::record(&mut pen, engine, &names, body, Some(looks)));
        Ok((file, bodies.collect()))
    }
}

fn settings(file: &mut Record, pen: &mut Pen, engine: &Engine, time_scale: TimeScale) {
    file.put("units", format!("{:?}", pen.units()));
    match engine.view().epoch().map(|epoch| (epoch + engine.now()).to_string()) {
        Some(date) if date.parse::<Epoch>().is_ok() => file.put("epoch", quoted(&date)),
        Some(_) => pen.caveat(None, "the date is left out, since its year has not four digits"),
        None => {}
    }
    if let Some(scale) = engine.view().scale() {
        let (length, mass) = (pen.length(scale.length()), number(scale.mass()));
        file.put("scale", format!("(length: {length}, mass: {mass})"));
    }
    let time_scale = match time_scale {
        TimeScale::World(warp) => format!("World({})", number(warp)),
        TimeScale::PerOrbit(seconds) => format!("PerOrbit({})", number(seconds)),
    };
    file.put("time_scale", time_scale);
    physics(file, pen, engine);
}

fn physics(file: &mut Record, pen: &Pen, engine: &Engine) {
    let world = engine.view();
    file.put_if(world.relativity(), "relativity", || "true");
    let collisions = world.collisions();
    file.put_if(collisions != CollisionRule::default(), "collisions", || format!("{collisions:?}"));
    file.put_if(world.integrator() != Integrator::default(), "integrator", || {
        match world.integrator() {
            Integrator::Auto => "Auto".into(),
            Integrator::Gauss => "Gauss".into(),
            Integrator::Leapfrog { step } => format!("Leapfrog(step: {step})"),
            Integrator::Tree { step, theta: None } => format!("Tree(step: {step})"),
            Integrator::Tree { step, theta: Some(theta) } => {
                format!("Tree(step: {step}, theta: {})", number(theta))
            }
        }
    });
    file.put_if(world.softening() != 0.0, "softening", || pen.length(world.softening()));
}
