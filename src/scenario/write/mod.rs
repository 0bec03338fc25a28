//! Writing the running world as a scenario.

mod attitude;
pub(crate) mod body;
mod flight;
mod ship;
mod swarm;
mod writer;

use std::path::Path;

use bevy::prelude::*;

use self::writer::Writer;
use super::{Looks, Record, Scenario, ScenarioError, Value, read::Contents};
use crate::clock::{Clock, TimeScale};
use crate::disk;
use crate::engine::{CollisionRule, Integrator};
use crate::gravity::OrbitalGravity;
use crate::units::Units;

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

/// Whether the game has set a scene scale. This module may not use `scene`, so it is handed this.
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
        let mut writer = Writer::new(engine, options.units.unwrap_or(gravity.units()))?;
        let mut file = settings(&mut writer, &options.name, clock.time_scale());
        if world.get_resource::<HasSceneScale>().is_some_and(|has| has.0(world)) {
            writer.caveat("the scene scale is left out, since it belongs to the game's view");
        }
        let bodies = (engine.view().bodies().zip(gravity.bodies()))
            .map(|(body, view)| body::record(&mut writer, body, world.get::<Looks>(view.entity())));
        file.put("bodies", Value::List(bodies.map(Value::Block).collect()));
        swarm::put_all(&mut file, &mut writer);

        let caveats = writer.caveats();
        let ron = Value::Block(file).file_text(&caveats);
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
        disk::replace(path, |file| std::io::Write::write_all(file, self.ron.as_bytes()))
            .map_err(|error| ScenarioError::new(format!("{}: {error}", path.display())))
    }
}

/// The settings and the bodies of a scenario with no swarms and none of a game's forces.
pub(crate) fn records(contents: &Contents) -> Result<(Record, Vec<Record>), ScenarioError> {
    let Contents { name, engine, time_scale, looks, .. } = contents;
    let mut writer = Writer::new(engine, engine.view().units())?;
    let file = settings(&mut writer, name, *time_scale);
    let bodies = (engine.view().bodies().zip(&**looks))
        .map(|(body, looks)| body::record(&mut writer, body, Some(looks)));
    Ok((file, bodies.collect()))
}

/// The outermost fields, up to the list of bodies.
fn settings(writer: &mut Writer, name: &str, time_scale: TimeScale) -> Record {
    let (engine, world, mut file) = (writer.engine, writer.engine.view(), Record::default());
    file.put_if(!name.is_empty(), "name", Value::text(name));
    file.put("units", Value::word(writer.units));
    match world.epoch().map(|epoch| (epoch + engine.now()).read_on(hifitime::TimeScale::TDB)) {
        Some(None) => writer.caveat("the date is left out, since its year has not four digits"),
        date => file.put("epoch", date.flatten().map(Value::Date)),
    }
    if let Some(scale) = engine.view().scale() {
        let (length, mass) = (writer.length(scale.length()), Value::Number(scale.mass()));
        file.put("scale", Value::inline([("length", length), ("mass", mass)]));
    }
    let (kind, seconds) = match time_scale {
        TimeScale::World(seconds) => ("World", Value::Number(seconds)),
        TimeScale::PerOrbit(seconds) => ("PerOrbit", Value::Number(seconds)),
    };
    file.put("time_scale", Value::Variant(kind, Box::new(Value::Tuple(vec![seconds]))));
    file.put_if(world.relativity(), "relativity", Value::word(true));
    let collisions = world.collisions();
    file.put_if(collisions != CollisionRule::default(), "collisions", Value::word(collisions));
    let integrator = match world.integrator() {
        Integrator::Auto => "Auto".into(),
        Integrator::Gauss => "Gauss".into(),
        Integrator::Leapfrog { step } => format!("Leapfrog(step: {step})"),
        Integrator::Tree { step, theta: None } => format!("Tree(step: {step})"),
        Integrator::Tree { step, theta: Some(it) } => format!("Tree(step: {step}, theta: {it:?})"),
    };
    file.put_if(world.integrator() != Integrator::default(), "integrator", Value::Ron(integrator));
    file.put_if(world.softening() != 0.0, "softening", writer.length(world.softening()));
    file
}
