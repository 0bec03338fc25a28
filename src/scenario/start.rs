//! A scenario that has been read and checked: the start of a run.

use core::fmt;
use std::{path::Path, sync::Arc};

use bevy::prelude::*;

use super::error::{ScenarioError, advice};
use super::read::Contents;
use crate::clock::TimeScale;
use crate::engine::Edit;
use crate::text;
use crate::units::{Epoch, Units};

pub(crate) const SOLAR_SYSTEM: &str = include_str!("../../assets/solar_system.orrery.ron");
const BUILT_IN: &[(&str, &str)] = &[
    ("solar_system", SOLAR_SYSTEM),
    ("solar_system_full", include_str!("../../assets/solar_system_full.orrery.ron")),
    ("earth_moon", include_str!("../../assets/earth_moon.orrery.ron")),
    ("figure_eight", include_str!("../../assets/figure_eight.orrery.ron")),
    ("asteroid_belt", include_str!("../../assets/asteroid_belt.orrery.ron")),
    ("saturn_rings", include_str!("../../assets/saturn_rings.orrery.ron")),
    ("star_cluster", include_str!("../../assets/star_cluster.orrery.ron")),
    ("galaxy_collision", include_str!("../../assets/galaxy_collision.orrery.ron")),
];

/// The start of a run: its units, its date, its time scale and its bodies.
///
/// A scenario is a level, written in RON. Use one to keep a world in a file instead of spawning it from
/// code, or to start from the real solar system. Loading it despawns the old bodies and starts again at
/// tick 0. The new bodies have no meshes, so add those in an observer of
/// [`Appeared`](crate::gravity::Appeared).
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
///
/// Reading a scenario finds every fault in it, except those in a game's own forces, which show when it
/// is loaded. It is cheap to clone, and is also the asset that `*.orrery.ron` files load as.
/// [Scenarios](crate::manual::scenarios) in the manual lists the fields.
#[derive(Asset, TypePath, Clone)]
#[type_path = "bevy_orrery::scenario"]
pub struct Scenario {
    /// The name that its errors carry.
    pub(crate) file: Option<String>,
    pub(crate) contents: Contents,
}

impl Scenario {
    /// Reads a scenario from its text.
    pub fn from_ron(text: &str) -> Result<Self, ScenarioError> {
        let text = text::tidy(text).map_err(ScenarioError::of_text)?;
        Ok(Self { file: None, contents: Contents::from_text(&text)? })
    }

    /// Reads a scenario from the contents of a file, whose name its errors carry.
    pub fn from_named_ron(file: &str, contents: impl AsRef<[u8]>) -> Result<Self, ScenarioError> {
        let text = text::decode(contents.as_ref()).map_err(ScenarioError::of_text);
        let read = text.and_then(|text| Contents::from_text(&text));
        Ok(Self { file: Some(file.to_owned()), contents: read.map_err(|it| it.in_file(file))? })
    }

    /// Reads a scenario from a file at once, such as one that the player has chosen. Levels that ship
    /// with a game are better loaded as assets.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, ScenarioError> {
        let name = path.as_ref().to_string_lossy();
        let contents = text::read_file(&path);
        let contents = contents.map_err(|error| ScenarioError::new(format!("{name}: {error}")))?;
        Self::from_named_ron(&name, contents)
    }

    /// One of the scenarios that are [compiled in](Self::built_in_names).
    pub fn built_in(name: &str) -> Result<Self, ScenarioError> {
        let Some((_, text)) = BUILT_IN.iter().find(|(known, _)| *known == name) else {
            let advice = advice(name, Self::built_in_names());
            return Err(ScenarioError::new(format!("no built-in scenario is {name:?}; {advice}")));
        };
        Self::from_named_ron(name, text)
    }

    /// The names that [`Self::built_in`] takes: `solar_system`, `solar_system_full`, `earth_moon`,
    /// `figure_eight`, `asteroid_belt`, `saturn_rings`, `star_cluster` and `galaxy_collision`.
    pub fn built_in_names() -> impl ExactSizeIterator<Item = &'static str> + Clone {
        BUILT_IN.iter().map(|&(name, _)| name)
    }

    /// The same scenario under Newton's gravity between point masses: with no relativity, no J2 and no
    /// gravity fields.
    pub fn newtonian(mut self) -> Self {
        let world = self.contents.engine.view();
        let oblate = world.bodies().filter(|body| body.properties.oblateness.is_some());
        let mut edits: Vec<_> =
            oblate.map(|body| Edit::SetOblateness(body.properties.id, None)).collect();
        let uneven = world.bodies().filter(|body| body.properties.field.is_some());
        edits.extend(uneven.map(|body| Edit::SetHarmonics(body.properties.id, None)));
        edits.extend(world.relativity().then_some(Edit::SetRelativity(false)));
        for edit in &edits {
            // Taking a force away is never refused.
            Arc::make_mut(&mut self.contents.engine).apply(edit).ok();
        }
        self
    }

    /// Its name, which may be empty.
    pub fn name(&self) -> &str {
        &self.contents.name
    }

    /// The units that it gives to the world.
    pub fn units(&self) -> Units {
        self.contents.engine.view().units()
    }

    /// The date that it starts on, if it has one.
    pub fn epoch(&self) -> Option<Epoch> {
        self.contents.engine.view().epoch()
    }

    /// The time scale that it starts with.
    pub fn time_scale(&self) -> TimeScale {
        self.contents.time_scale
    }

    /// The names of its bodies, in the order of the file, which is that of their ids.
    pub fn body_names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.contents.engine.view().bodies().map(|body| &*body.properties.name)
    }
}

impl fmt::Debug for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scenario")
            .field("name", &self.contents.name)
            .field("units", &self.units())
            .field("bodies", &self.contents.looks.len())
            .finish_non_exhaustive()
    }
}
