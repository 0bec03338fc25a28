//! A game's own terrain.

use core::fmt;
use std::sync::Arc;

use bevy::math::DVec3;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::encoding::{self, Encoding};

/// The height of a body's ground in each direction. Impacts, landings, predictions and drawing all
/// follow it.
///
/// The value holds the parameters for one body, and is saved and replayed with it. Register the
/// type with [`add_terrain`](crate::gravity::ForceApp::add_terrain), and give it to a body in a
/// [`Ground`](super::Ground).
///
/// ```
/// # use bevy::math::DVec3;
/// # use bevy_orrery::ship::{Relief, Terrain};
/// /// A wall of mountains along the equator.
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Ridge {
///     height: f64,
/// }
///
/// impl Terrain for Ridge {
///     const NAME: &str = "ridge";
///
///     fn height(&self, up: DVec3) -> f64 {
///         self.height * (1.0 - 20.0 * up.z.abs()).max(0.0)
///     }
///
///     fn relief(&self, radius: f64) -> Relief {
///         Relief::new(0.0, self.height, 20.0 * self.height / radius)
///     }
/// }
/// ```
pub trait Terrain: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The name in saves, replays and scenario files. It must never change, and nor must the
    /// fields of the type: for other fields, add a type with another name.
    const NAME: &'static str;

    /// The height over sea level where the vertical is `up`, a unit vector in the body's own axes.
    ///
    /// It must depend on `self` and `up` alone, and take its sines and powers from the `libm`
    /// crate, or runs will differ between machines.
    fn height(&self, up: DVec3) -> f64;

    /// What the heights stay within, on a body of this radius. The search for contacts relies on
    /// it, and is quicker the tighter it is.
    fn relief(&self, radius: f64) -> Relief;
}

/// The bounds of a [`Terrain`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Relief {
    lowest: f64,
    highest: f64,
    slope: f64,
}

impl Relief {
    /// The least and the greatest height, and the steepest slope as rise over run: 1 is 45°.
    pub const fn new(lowest: f64, highest: f64, slope: f64) -> Self {
        Self { lowest, highest, slope }
    }

    /// The least height.
    pub fn lowest(self) -> f64 {
        self.lowest
    }

    /// The greatest height.
    pub fn highest(self) -> f64 {
        self.highest
    }

    /// The steepest slope, as rise over run.
    pub fn slope(self) -> f64 {
        self.slope
    }
}

/// The part of a [`Terrain`] that can be called without knowing its type.
pub trait Heights: Send + Sync {
    fn height(&self, up: DVec3) -> f64;
    fn relief(&self, radius: f64) -> Relief;
}

impl<T: Terrain> Heights for T {
    fn height(&self, up: DVec3) -> f64 {
        Terrain::height(self, up)
    }

    fn relief(&self, radius: f64) -> Relief {
        Terrain::relief(self, radius)
    }
}

/// A [`Terrain`] as it is stored: its name and its parameters.
#[derive(Clone, Serialize, Deserialize)]
pub struct NamedTerrain {
    name: Arc<str>,
    parameters: Arc<[u8]>,
    #[serde(skip)]
    pub(super) live: Option<Arc<dyn Heights>>,
}

impl NamedTerrain {
    /// Stores a terrain. If it cannot be written and read back, the edit that carries it is refused.
    pub fn new<T: Terrain>(terrain: &T) -> Self {
        let parameters = Encoding::Described.write(terrain).unwrap_or_else(encoding::refusal);
        Self { name: T::NAME.into(), parameters: parameters.into(), live: None }
    }

    /// Its [`Terrain::NAME`].
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The terrain, if it is a `T`.
    pub fn get<T: Terrain>(&self) -> Option<T> {
        (*self.name == *T::NAME).then(|| encoding::read(&self.parameters).ok())?
    }

    /// Makes it ready to be evaluated as a `T`, or says why its parameters are not those of one.
    pub(in crate::engine) fn revive<T: Terrain>(&mut self) -> Result<(), String> {
        let terrain: T = encoding::read(&self.parameters).map_err(|cause| cause.to_string())?;
        self.live = Some(Arc::new(terrain));
        Ok(())
    }
}

impl PartialEq for NamedTerrain {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.parameters) == (&other.name, &other.parameters)
    }
}

impl fmt::Debug for NamedTerrain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("NamedTerrain").field(&self.name).finish_non_exhaustive()
    }
}
