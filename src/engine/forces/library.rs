use std::{collections::BTreeMap, sync::Arc};

use crate::engine::model::surface::{Hills, NamedTerrain, Terrain};
use crate::engine::model::{EditError, Evaluate, Force, NamedForce};

/// What can be done with one type of force, without naming the type.
#[derive(Clone, Copy)]
struct Kind {
    revive: fn(&NamedForce) -> Result<Arc<dyn Evaluate>, String>,
    from_ron: fn(&str) -> ron::error::SpannedResult<NamedForce>,
    to_ron: fn(&NamedForce) -> Option<String>,
}

/// The same for one type of terrain.
#[derive(Clone, Copy)]
struct TerrainKind {
    revive: fn(&mut NamedTerrain) -> Result<(), String>,
    from_ron: fn(&str) -> ron::error::SpannedResult<NamedTerrain>,
    to_ron: fn(&NamedTerrain) -> Option<String>,
}

impl TerrainKind {
    fn of<T: Terrain>() -> Self {
        Self {
            revive: NamedTerrain::revive::<T>,
            from_ron: |text| Ok(NamedTerrain::new(&options().from_str::<T>(text)?)),
            to_ron: |stored| ron::to_string(&stored.get::<T>()?).ok(),
        }
    }
}

fn options() -> ron::Options {
    ron::Options::default().with_default_extension(ron::extensions::Extensions::IMPLICIT_SOME)
}

/// The forces and the terrains that a game has registered, by name.
#[derive(Clone, Default)]
pub struct ForceLibrary(
    Arc<BTreeMap<&'static str, Kind>>,
    Arc<BTreeMap<&'static str, TerrainKind>>,
);

impl ForceLibrary {
    pub fn add<F: Force>(&mut self) {
        let kind = Kind {
            revive: |stored| Ok(Arc::new(stored.read::<F>()?)),
            from_ron: |text| Ok(NamedForce::new(&options().from_str::<F>(text)?)),
            to_ron: |stored| ron::to_string(&stored.get::<F>()?).ok(),
        };
        Arc::make_mut(&mut self.0).insert(F::NAME, kind);
    }

    pub fn add_terrain<T: Terrain>(&mut self) {
        Arc::make_mut(&mut self.1).insert(T::NAME, TerrainKind::of::<T>());
    }

    pub fn terrain_names(&self) -> impl Iterator<Item = &'static str> + Clone {
        self.1.keys().copied().chain([Hills::NAME])
    }

    fn terrain_kind(&self, name: &str) -> Result<TerrainKind, EditError> {
        let kind =
            self.1.get(name).copied().or((name == Hills::NAME).then(TerrainKind::of::<Hills>));
        kind.ok_or_else(|| EditError::UnknownTerrain(name.into()))
    }

    /// Makes a stored terrain ready to be evaluated.
    pub fn revive_terrain(&self, terrain: &mut NamedTerrain) -> Result<(), EditError> {
        (self.terrain_kind(terrain.name())?.revive)(terrain)
            .map_err(|cause| EditError::TerrainParameters(terrain.name().into(), cause))
    }

    /// A terrain's parameters as RON, if they can be written so.
    pub fn write_terrain(&self, terrain: &NamedTerrain) -> Option<String> {
        (self.terrain_kind(terrain.name()).ok()?.to_ron)(terrain)
    }

    /// The terrain with this name, from its parameters as RON.
    pub fn read_terrain(&self, name: &str, parameters: &str) -> Result<NamedTerrain, EditError> {
        (self.terrain_kind(name)?.from_ron)(parameters)
            .map_err(|error| EditError::TerrainParameters(name.into(), error.code.to_string()))
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> + Clone {
        self.0.keys().copied()
    }

    fn kind(&self, name: &str) -> Result<Kind, EditError> {
        self.0.get(name).copied().ok_or_else(|| EditError::UnknownForce(name.into()))
    }

    /// Makes a stored force ready to be evaluated.
    pub fn revive(&self, force: &mut NamedForce) -> Result<(), EditError> {
        let live = (self.kind(force.name())?.revive)(force);
        let unreadable = |cause| EditError::ForceParameters(force.name().into(), cause);
        force.live = Some(live.map_err(unreadable)?);
        Ok(())
    }

    /// A force's parameters as RON, if they can be written so.
    pub fn write(&self, force: &NamedForce) -> Option<String> {
        (self.kind(force.name()).ok()?.to_ron)(force)
    }

    /// The force with this name, from its parameters as RON.
    pub fn read(&self, name: &str, parameters: &str) -> Result<NamedForce, EditError> {
        (self.kind(name)?.from_ron)(parameters)
            .map_err(|error| EditError::ForceParameters(name.into(), error.code.to_string()))
    }
}
