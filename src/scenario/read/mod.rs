//! Checking the fields of a scenario, and making the edits that they stand for. The outermost
//! fields are read here.

mod autopilot;
mod bodies;
mod body;
mod flight;
mod forces;
mod ground;
pub(crate) mod limits;
mod node;
mod placement;
mod rotation;
mod ship;
mod swarm;
mod syntax;
mod vessel;

use std::sync::Arc;

use self::forces::NamedForces;
use self::ground::Terrains;
use self::node::{Node, Read};
pub(crate) use self::{node::Fields, placement::ORBIT_FIELDS, ship::NAMED_HOLDS};
use super::{error::ScenarioError, looks::Looks, record::Value};
use crate::clock::TimeScale;
use crate::engine::{Edit, Engine, ForceLibrary, Integrator};
use crate::units::{Quantity, Units, WorldScale, WorldTime};

const VERSION: f64 = 1.0;
const FIELDS: &[&str] = &[
    "version",
    "name",
    "units",
    "epoch",
    "scale",
    "time_scale",
    "relativity",
    "collisions",
    "integrator",
    "softening",
    "bodies",
    "swarms",
];
const UNITS: &[(&str, Units)] = &[
    ("Si", Units::Si),
    ("Km", Units::Km),
    ("Au", Units::Au),
    ("Dimensionless", Units::Dimensionless),
];
const INTEGRATORS: &[(&str, Integrator)] = &[
    ("Auto", Integrator::Auto),
    ("Gauss", Integrator::Gauss),
    ("Leapfrog", Integrator::Leapfrog { step: WorldTime::ZERO }),
    ("Tree", Integrator::Tree { step: WorldTime::ZERO, theta: None }),
];

/// All that a scenario says.
#[derive(Clone)]
pub(crate) struct Contents {
    pub name: String,
    pub time_scale: TimeScale,
    /// At time zero, with every edit of the file applied but the game's forces.
    pub engine: Arc<Engine>,
    /// In the order of the bodies.
    pub looks: Arc<[Looks]>,
    pub forces: NamedForces,
    /// The text, if it names a terrain that only its game has. Craft stand on that, so a game
    /// reads it all again.
    pub unfinished: Option<Arc<str>>,
}

impl Contents {
    /// Reads a text that is [tidy](crate::text::tidy).
    pub fn from_text(text: &str) -> Result<Self, ScenarioError> {
        if text.trim().is_empty() {
            let message = "the scenario is empty; the least it takes is (bodies: [])";
            return Err(ScenarioError::after("", None, message.into()));
        }
        read(text, &Fields::of_file(text)?, None).map_err(|fault| fault.locate(text))
    }

    /// The engine at time zero in a game with these forces and terrains.
    pub fn engine_for(&self, library: &ForceLibrary) -> Result<Engine, ScenarioError> {
        let mut engine = Engine::clone(&self.engine);
        if let Some(text) = &self.unfinished {
            let whole = read(text, &Fields::of_file(text)?, Some(library))
                .map_err(|fault| fault.locate(text))?;
            engine = Arc::unwrap_or_clone(whole.engine);
            // The one setting that a scenario can be given after it is read.
            engine.apply(&Edit::SetRelativity(self.engine.view().relativity())).ok();
        }
        self.forces.apply(library, &mut engine)?;
        Ok(engine)
    }

    /// Builds a scenario from typed values, which must not include a game's own `forces`.
    pub fn from_value(file: &Value) -> Result<Self, ScenarioError> {
        let fields = Node::of_value(file, "scenario").fields();
        fields
            .and_then(|fields| read("", &fields, None))
            .map_err(|fault| fault.locate("").nowhere())
    }
}

fn read<'a>(
    text: &'a str,
    fields: &Fields<'a>,
    library: Option<&ForceLibrary>,
) -> Read<'a, Contents> {
    // A later version may have fields that this one would call unknown.
    if let Some(node) = fields.get("version")
        && node.number()? != VERSION
    {
        return Err(node.bad(format!("this release of bevy_orrery reads version {VERSION}")));
    }
    fields.allow(FIELDS)?;
    let name = fields.get("name").map(Node::string).transpose()?.unwrap_or_default();
    let units = fields.get("units").map(units).transpose()?.unwrap_or_default();
    let time_scale = fields.get("time_scale").map(time_scale).transpose()?.unwrap_or_default();

    let mut engine = Engine::new(units);
    engine.library = library.cloned().unwrap_or_default();
    if let Some(node) = fields.get("epoch") {
        node.apply(&mut engine, &Edit::SetEpoch(Some(node.date()?)))?;
    }
    if let Some(node) = fields.get("scale") {
        node.apply(&mut engine, &Edit::SetScale(scale(node, units)?))?;
    }
    if let Some(node) = fields.get("relativity") {
        node.apply(&mut engine, &Edit::SetRelativity(node.flag()?))?;
    }
    if let Some(node) = fields.get("collisions") {
        node.apply(&mut engine, &Edit::SetCollisions(ship::collisions(node)?))?;
    }
    if let Some(node) = fields.get("integrator") {
        node.apply(&mut engine, &Edit::SetIntegrator(integrator(node)?))?;
    }
    if let Some(node) = fields.get("softening") {
        node.apply(&mut engine, &Edit::SetSoftening(node.quantity(Quantity::Length, units)?))?;
    }
    fields.require("bodies")?;
    let terrains = if library.is_some() { Terrains::Known } else { Terrains::PutOff };
    let (looks, forces, is_put_off) = bodies::add(fields.list("bodies")?, terrains, &mut engine)?;
    swarm::add(fields.list("swarms")?, &mut engine)?;
    let forces = NamedForces::new(text, &forces);
    Ok(Contents {
        name,
        time_scale,
        engine: Arc::new(engine),
        looks: looks.into(),
        forces,
        unfinished: is_put_off.then(|| text.into()),
    })
}

/// Unlike other bare words, units may be in any letter case: people write `SI`, `km` and `AU`.
fn units(node: Node<'_>) -> Read<'_, Units> {
    let found = UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(node.text()));
    found.map_or_else(|| node.word(UNITS), |&(_, units)| Ok(units))
}

fn scale(node: Node<'_>, units: Units) -> Read<'_, WorldScale> {
    let [length, mass] = node.arguments(["length", "mass"])?;
    let length = length.quantity(Quantity::Length, units)?;
    Ok(WorldScale::new(length, mass.quantity(Quantity::Mass, units)?))
}

fn integrator(node: Node<'_>) -> Read<'_, Integrator> {
    match node.choose(INTEGRATORS)? {
        (Integrator::Leapfrog { .. }, brackets) => {
            let [step] = brackets.arguments(["step"])?;
            Ok(Integrator::Leapfrog { step: step.time()? })
        }
        (Integrator::Tree { .. }, brackets) => {
            let fields = brackets.fields()?;
            fields.allow(&["step", "theta"])?;
            let theta = fields.get("theta").map(Node::number).transpose()?;
            Ok(Integrator::Tree { step: fields.require("step")?.time()?, theta })
        }
        _ => node.word(INTEGRATORS),
    }
}

fn time_scale(node: Node<'_>) -> Read<'_, TimeScale> {
    type Make = fn(f64) -> TimeScale;
    let (make, brackets) =
        node.choose::<Make>(&[("World", TimeScale::World), ("PerOrbit", TimeScale::PerOrbit)])?;
    let [seconds] =
        brackets.tuple().ok_or_else(|| node.expected("World(seconds) or PerOrbit(seconds)"))?;
    let scale = make(seconds.quantity(Quantity::Time, Units::Si)?);
    scale.check().map_err(|error| seconds.bad(error))?;
    Ok(scale)
}
