//! What writing one world keeps track of: its units, its bodies' names, and the caveats, which list
//! what the format cannot hold.

use std::collections::{BTreeMap, BTreeSet};

use bevy::math::DVec3;

use crate::engine::{BodyId, Engine, WorldView};
use crate::scenario::error::ScenarioError;
use crate::scenario::record::Value;
use crate::units::Units;

/// A caveat names this many bodies, and counts the rest.
const MOST_NAMED: usize = 3;

pub(super) struct Writer<'e> {
    pub engine: &'e Engine,
    /// The units of the file.
    pub units: Units,
    names: BTreeMap<BodyId, String>,
    /// The name of the body or swarm that is being written, or `None` during the settings.
    pub subject: Option<String>,
    /// For each caveat, the first names that it concerns and the count of all.
    caveats: BTreeMap<&'static str, (Vec<String>, usize)>,
}

impl<'e> Writer<'e> {
    pub fn new(engine: &'e Engine, to: Units) -> Result<Self, ScenarioError> {
        let (from, names) = (engine.view().units(), unique_names(engine.view()));
        if from.metres().is_some() != to.metres().is_some() {
            let problem = format!("{from:?} cannot be written as {to:?}");
            return Err(ScenarioError::new(problem + ": dimensionless units have no size"));
        }
        Ok(Self { engine, units: to, names, subject: None, caveats: BTreeMap::new() })
    }

    /// The name that a body has in the file, if the body still exists.
    pub fn name(&self, id: BodyId) -> Option<&str> {
        self.names.get(&id).map(String::as_str)
    }

    pub fn converts(&self) -> bool {
        self.engine.view().units() != self.units
    }

    /// A value whose unit has a length to this power in it.
    pub fn with_lengths(&self, value: f64, power: i8) -> Value {
        let sizes = self.engine.view().units().metres().zip(self.units.metres());
        let (from, to) = sizes.filter(|_| self.converts()).unwrap_or((1.0, 1.0));
        let (above, below) = if power < 0 { (to, from) } else { (from, to) };
        Value::Number((0..power.abs()).fold(value, |value, _| value * above / below))
    }

    /// A length, a speed or a force. Each has one length in its unit.
    pub fn length(&self, value: f64) -> Value {
        self.with_lengths(value, 1)
    }

    /// A position or a velocity.
    pub fn vector(&self, vector: DVec3) -> Value {
        Value::Tuple(vector.to_array().map(|part| self.length(part)).into())
    }

    /// Notes what became of something that the format cannot hold, for the present subject.
    pub fn caveat(&mut self, what: &'static str) {
        let (names, count) = self.caveats.entry(what).or_default();
        let name = self.subject.as_deref().map(|name| Value::text(name).to_string());
        if let Some(name) = name.filter(|name| !names.contains(name)) {
            names.extend((*count < MOST_NAMED).then_some(name));
            *count += 1;
        }
    }

    pub fn caveats(&self) -> Vec<String> {
        let line = |(what, (names, count)): (&&str, &(Vec<String>, usize))| match *count {
            0 => format!("The world: {what}."),
            1..=MOST_NAMED => format!("{}: {what}.", names.join(", ")),
            _ => format!("{} and {} more: {what}.", names.join(", "), count - MOST_NAMED),
        };
        self.caveats.iter().map(line).collect()
    }
}

/// A file refers to bodies by name. The first body with a name keeps it, and any other gets the
/// lowest number that makes its name unique.
fn unique_names(world: WorldView) -> BTreeMap<BodyId, String> {
    let given: BTreeSet<&str> = world.bodies().map(|body| &*body.properties.name).collect();
    let (mut counts, mut kept) = (BTreeMap::<&str, u64>::new(), BTreeSet::new());
    let names = world.bodies().map(|body| {
        let (id, name) = (body.properties.id, &*body.properties.name);
        let unnamed = name.trim().is_empty();
        if !unnamed && kept.insert(name) {
            return (id, name.to_owned());
        }
        let stem = if unnamed { "Body" } else { name };
        let count = counts.entry(stem).or_insert(u64::from(!unnamed));
        loop {
            *count += 1;
            let name = format!("{stem} {count}");
            if !given.contains(name.as_str()) {
                break (id, name);
            }
        }
    });
    names.collect()
}

/// An sRGB colour, in hexadecimal if that reads back the same.
pub(super) fn color(srgb: [f32; 3]) -> Value {
    let srgb = srgb.map(|part| if part > 0.0 { part.min(1.0) } else { 0.0 });
    let bytes @ [red, green, blue] = srgb.map(|part| (part * 255.0).round() as u8);
    if bytes.map(|byte| (f64::from(byte) / 255.0) as f32) == srgb {
        Value::Text(format!("#{red:02x}{green:02x}{blue:02x}"))
    } else {
        Value::Ron(format!("({:?}, {:?}, {:?})", srgb[0], srgb[1], srgb[2]))
    }
}
