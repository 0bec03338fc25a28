//! Scenarios: the start of a run, read from RON and written to it.

mod asset;
mod bodies;
mod body;
mod date;
mod error;
mod file;
mod flight;
mod forces;
mod import;
mod limits;
mod load;
mod looks;
mod motion;
mod node;
mod reload;
mod sgp4;
mod swarm;
mod syntax;
mod write;

use core::fmt;
use std::sync::Arc;

use bevy::prelude::*;

pub use error::ScenarioError;
pub use import::{Import, Imported};
pub use load::{ScenarioCommands, ScenarioLoaded, ScenarioSource};
pub use looks::Looks;
pub use write::{ScenarioOptions, ScenarioText};

pub(crate) use write::HasSceneScale;

pub use crate::text::read_file;
use crate::{
    clock::TimeScale,
    engine::{Edit, Engine},
    gravity::GravityPlugin,
    plugin::require,
    text,
    units::{Epoch, Units},
};

const BUILT_IN: &[(&str, &str)] = &[
    ("solar_system", include_str!("../../assets/solar_system.orrery.ron")),
    ("earth_moon", include_str!("../../assets/earth_moon.orrery.ron")),
    ("figure_eight", include_str!("../../assets/figure_eight.orrery.ron")),
    ("asteroid_belt", include_str!("../../assets/asteroid_belt.orrery.ron")),
    ("saturn_rings", include_str!("../../assets/saturn_rings.orrery.ron")),
    ("star_cluster", include_str!("../../assets/star_cluster.orrery.ron")),
    ("galaxy_collision", include_str!("../../assets/galaxy_collision.orrery.ron")),
];

/// The start of a run: its units, its date, its time scale and its bodies.
///
/// Reading one finds every fault in it, but for those in a game's own forces, which show when it
/// is loaded. It is cheap to clone, and is also the asset that `*.orrery.ron` files load as.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_orrery::prelude::*;
/// fn start(mut commands: Commands) -> Result {
///     commands.load_scenario(Scenario::built_in("solar_system")?);
///     Ok(())
/// }
///
/// fn start_from_a_file(mut commands: Commands, assets: Res<AssetServer>) {
///     commands.load_scenario(assets.load("earth_moon.orrery.ron"));
/// }
/// ```
#[derive(Asset, TypePath, Clone)]
pub struct Scenario {
    name: String,
    /// The name that its errors carry.
    file: Option<String>,
    time_scale: TimeScale,
    /// At time zero, with every edit of the file applied but the game's forces.
    engine: Arc<Engine>,
    /// In the order of the bodies.
    looks: Arc<[Looks]>,
    forces: forces::NamedForces,
}

impl Scenario {
    /// Reads a scenario from its text.
    pub fn from_ron(text: &str) -> Result<Self, ScenarioError> {
        file::read(&text::tidy(text).map_err(ScenarioError::of_text)?)
    }

    /// Reads a scenario from the contents of a file, whose name its errors carry.
    pub fn from_named_ron(file: &str, contents: impl AsRef<[u8]>) -> Result<Self, ScenarioError> {
        let text = text::decode(contents.as_ref()).map_err(ScenarioError::of_text);
        let read = text.and_then(|text| file::read(&text)).map_err(|error| error.in_file(file))?;
        Ok(Self { file: Some(file.to_owned()), ..read })
    }

    /// One of the scenarios that are [compiled in](Self::built_in_names).
    pub fn built_in(name: &str) -> Result<Self, ScenarioError> {
        let Some((_, text)) = BUILT_IN.iter().find(|(known, _)| *known == name) else {
            let advice = error::advice(name, Self::built_in_names());
            return Err(ScenarioError::new(format!("no built-in scenario is {name:?}; {advice}")));
        };
        Self::from_named_ron(name, text)
    }

    /// The names that [`Self::built_in`] takes: `solar_system`, `earth_moon`, `figure_eight`,
    /// `asteroid_belt`, `saturn_rings`, `star_cluster` and `galaxy_collision`.
    pub fn built_in_names() -> impl ExactSizeIterator<Item = &'static str> + Clone {
        BUILT_IN.iter().map(|&(name, _)| name)
    }

    /// The same scenario under Newton's gravity between point masses: with no relativity and no J2.
    pub fn newtonian(mut self) -> Self {
        let bodies = &self.engine.state().bodies;
        let oblate = bodies.iter().filter(|body| body.properties.oblateness.is_some());
        let mut edits: Vec<_> =
            oblate.map(|body| Edit::SetOblateness(body.properties.id, None)).collect();
        edits.extend(self.engine.state().relativity.then_some(Edit::SetRelativity(false)));
        for edit in &edits {
            // Taking a force away is never refused.
            Arc::make_mut(&mut self.engine).apply(edit).ok();
        }
        self
    }

    /// Its name, which may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The units that it gives to the world.
    pub fn units(&self) -> Units {
        self.engine.state().units
    }

    /// The date that it starts on, if it has one.
    pub fn epoch(&self) -> Option<Epoch> {
        self.engine.state().epoch
    }

    /// The time scale that it starts with.
    pub fn time_scale(&self) -> TimeScale {
        self.time_scale
    }

    /// The names of its bodies, in the order of the file, which is that of their ids.
    pub fn body_names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.engine.state().bodies.iter().map(|body| &*body.properties.name)
    }
}

impl fmt::Debug for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scenario")
            .field("name", &self.name)
            .field("units", &self.units())
            .field("bodies", &self.looks.len())
            .finish_non_exhaustive()
    }
}

/// Loads scenarios, and adds the [`Scenario`] asset if the app has Bevy's `AssetPlugin`.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct ScenarioPlugin;

impl Plugin for ScenarioPlugin {
    fn build(&self, app: &mut App) {
        require::<GravityPlugin>(app);
        let load_waiting = (
            reload::reload_changed.run_if(resource_exists::<reload::Followed>),
            load::load_waiting.run_if(resource_exists::<load::Waiting>),
        )
            .chain()
            .after(bevy::asset::AssetTrackingSystems);
        app.add_message::<ScenarioLoaded>()
            .add_message::<ScenarioError>()
            .add_systems(PreUpdate, load_waiting);
        asset::register(app);
    }

    fn finish(&self, app: &mut App) {
        // The `AssetPlugin` may have been added after this one.
        asset::register(app);
    }
}
