use core::fmt;
use std::sync::Arc;

use bevy::{ecs::entity::MapEntities, prelude::*};
use serde::{Serialize, de::DeserializeOwned};

use super::identity::Swap;
use crate::encoding::{self, Encoding};
use crate::replay::ReplayError;

type Migration<T> = Box<dyn Fn(&[u8]) -> Result<T, String> + Send + Sync>;

/// How one of the game's types is stored: its lasting name, its version and its migrations.
///
/// A plain `&str` converts into one at version 1. Values are stored with the names of their fields
/// and variants, which may therefore change places. After any other change a stored value is
/// refused, so raise the version and add a migration:
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_orrery::{prelude::*, replay::Schema};
/// # use serde::{Deserialize, Serialize};
/// #[derive(Component, Clone, Serialize, Deserialize)]
/// struct Tank { fuel: f64, leaking: bool }
///
/// #[derive(Deserialize)]
/// struct TankV1 { fuel: f64 }
///
/// App::new().record_component::<Tank>(
///     Schema::new("tank")
///         .version(2)
///         .migrate_from(1, |old: TankV1| Tank { fuel: old.fuel, leaking: false }),
/// );
/// ```
pub struct Schema<T> {
    pub(super) name: Arc<str>,
    pub(super) version: u32,
    migrations: Vec<(u32, Migration<T>)>,
    pub(super) swap: Option<fn(&mut T, &mut Swap)>,
}

impl<T> fmt::Debug for Schema<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Schema")
            .field("name", &self.name)
            .field("version", &self.version)
            .finish_non_exhaustive()
    }
}

impl<T> From<&str> for Schema<T> {
    fn from(name: &str) -> Self {
        Self::new(name)
    }
}

/// Whether a name is that of one of the plugin's own types. Their layout is part of the format, so
/// they need no description.
pub(super) fn is_built_in(name: &str) -> bool {
    name.starts_with("orrery.")
}

impl<T> Schema<T> {
    /// Version 1 of a type, under a name that must never change.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), version: 1, migrations: Vec::new(), swap: None }
    }

    /// Sets the version that is written from now on.
    pub fn version(self, version: u32) -> Self {
        Self { version, ..self }
    }

    /// Reads values stored at `version` as an `Old`, and converts them. `Old` needs the names of
    /// the fields and variants that the type had then, and for files of format version 1 their order.
    pub fn migrate_from<Old: DeserializeOwned>(
        mut self,
        version: u32,
        convert: impl Fn(Old) -> T + Send + Sync + 'static,
    ) -> Self {
        let migrate = move |bytes: &[u8]| encoding::read_old(bytes).map(&convert);
        self.migrations.push((version, Box::new(migrate)));
        self
    }

    /// Keeps the entities inside a resource or an input valid. A component need only mark its own
    /// with Bevy's `#[entities]`.
    pub fn with_entities(self) -> Self
    where
        T: MapEntities,
    {
        Self { swap: Some(|value, swap| value.map_entities(swap)), ..self }
    }

    pub(super) fn swapper(&self) -> fn(&mut T, &mut Swap) {
        self.swap.unwrap_or(|_, _| {})
    }

    fn check_version(&self, stored: u32) -> Result<(), ReplayError> {
        if stored == self.version || self.migrations.iter().any(|(from, _)| *from == stored) {
            return Ok(());
        }
        Err(ReplayError::TypeVersion { name: self.name.to_string(), stored, current: self.version })
    }

    fn bad_data(&self, version: u32, cause: impl ToString) -> ReplayError {
        ReplayError::TypeData { name: self.name.to_string(), version, cause: cause.to_string() }
    }
}

impl<T: Clone + Serialize + DeserializeOwned> Schema<T> {
    pub(super) fn write(
        &self,
        value: &T,
        world: &World,
        encoding: Encoding,
    ) -> Result<Vec<u8>, ReplayError> {
        let mut value = value.clone();
        self.swapper()(&mut value, &mut Swap::ToKeys(world));
        if is_built_in(&self.name) {
            return postcard::to_allocvec(&value)
                .map_err(|error| self.bad_data(self.version, error));
        }
        encoding.write(&value).map_err(|cause| self.bad_data(self.version, cause))
    }

    /// Reads a value whose entities are still stand-ins.
    pub(super) fn read(&self, version: u32, bytes: &[u8]) -> Result<T, ReplayError> {
        self.check_version(version)?;
        let value = match self.migrations.iter().find(|(from, _)| *from == version) {
            Some((_, migrate)) if version != self.version => migrate(bytes),
            _ => encoding::read(bytes),
        };
        value.map_err(|cause| self.bad_data(version, cause))
    }
}
