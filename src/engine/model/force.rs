//! A game's own forces.

use core::fmt;
use std::sync::Arc;

use bevy::math::{DQuat, DVec3};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::encoding::{self, Encoding};
use crate::{orbit::StateVector, units::WorldTime};

/// A force of the game's own, such as a solar sail, which the integrator evaluates inside its steps.
///
/// The value holds the parameters for one body, and is saved and replayed with it. Register the
/// type with [`add_force`](crate::gravity::ForceApp::add_force) and give it to a craft or a
/// massive body with [`set_force`](crate::gravity::OrbitalGravity::set_force).
///
/// ```
/// # use bevy::math::DVec3;
/// # use bevy_orrery::prelude::*;
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Spring {
///     stiffness: f64,
/// }
///
/// impl Force for Spring {
///     const NAME: &str = "spring";
///
///     fn acceleration(&self, body: &ForceInput) -> DVec3 {
///         body.world.position * (-self.stiffness / body.mass)
///     }
/// }
/// ```
pub trait Force: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The name in saves and replays. It must never change.
    const NAME: &'static str;

    /// The version of the parameters. Raise it when their fields or types change, and read the
    /// earlier versions in [`Self::migrate`].
    const VERSION: u32 = 1;

    /// The force that parameters of another [version](Self::VERSION) stand for. With `None`, a save
    /// or a replay that holds them is refused.
    ///
    /// ```
    /// # use bevy::math::DVec3;
    /// # use bevy_orrery::{gravity::NamedForce, prelude::*};
    /// # use serde::{Deserialize, Serialize};
    /// #[derive(Serialize, Deserialize)]
    /// struct Spring { stiffness: f64, damping: f64 }
    ///
    /// #[derive(Deserialize)]
    /// struct SpringV1 { stiffness: f64 }
    ///
    /// impl Force for Spring {
    ///     const NAME: &str = "spring";
    ///     const VERSION: u32 = 2;
    ///
    ///     fn migrate(stored: &NamedForce) -> Option<Self> {
    ///         let SpringV1 { stiffness } = stored.at_version(1)?;
    ///         Some(Self { stiffness, damping: 0.0 })
    ///     }
    ///
    ///     fn acceleration(&self, body: &ForceInput) -> DVec3 {
    ///         (body.world.position * self.stiffness + body.world.velocity * self.damping) / -body.mass
    ///     }
    /// }
    /// ```
    fn migrate(_stored: &NamedForce) -> Option<Self> {
        None
    }

    /// The acceleration in world units.
    ///
    /// It must depend on `self` and `body` alone, and take its sines and powers from the `libm`
    /// crate, or runs will differ between machines. It is called for trial states too, in no order
    /// of time. A smooth force is cheap; each jump in it costs some dozens of steps.
    fn acceleration(&self, body: &ForceInput) -> DVec3;

    /// The longest step, in seconds, that cannot pass over a feature of the force, such as a
    /// small region outside which it is zero.
    fn longest_step(&self) -> f64 {
        f64::INFINITY
    }
}

/// A body at one instant, as a [`Force`] sees it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ForceInput {
    /// The world time.
    pub time: WorldTime,
    /// Its state in world space.
    pub world: StateVector,
    /// Its state relative to its primary, or in world space if it has none.
    pub relative: StateVector,
    /// Its mass, with all that is attached to it.
    pub mass: f64,
    /// The rotation from its own axes to the world's.
    pub orientation: DQuat,
    /// The primary of a craft. A massive body is told of none.
    pub primary: Option<PrimaryInput>,
}

/// A craft's primary, as a [`Force`] sees it.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct PrimaryInput {
    /// Its radius.
    pub radius: f64,
    /// Its `GM`.
    pub gm: f64,
    /// Its angular velocity in world axes, with which its ground and its air turn.
    pub spin: DVec3,
    /// The density of its air where the craft is.
    pub density: f64,
    /// The pressure of its air where the craft is.
    pub pressure: f64,
}

/// The part of a [`Force`] that can be called without knowing its type.
pub trait Evaluate: Send + Sync {
    fn acceleration(&self, body: &ForceInput) -> DVec3;
    fn longest_step(&self) -> f64;
}

impl<F: Force> Evaluate for F {
    fn acceleration(&self, body: &ForceInput) -> DVec3 {
        Force::acceleration(self, body)
    }

    fn longest_step(&self) -> f64 {
        Force::longest_step(self)
    }
}

/// A [`Force`] as it is stored: its name and its parameters.
#[derive(Clone, Serialize, Deserialize)]
pub struct NamedForce {
    name: Arc<str>,
    /// A described value and then its version in four bytes, or a bare value of version 1.
    parameters: Arc<[u8]>,
    #[serde(skip)]
    pub(in crate::engine) live: Option<Arc<dyn Evaluate>>,
}

impl NamedForce {
    /// Stores a force. If it cannot be written and read back, the edit that carries it is refused.
    pub fn new<F: Force>(force: &F) -> Self {
        let is_plain = F::VERSION == 1 && encoding::is_lone_float(force);
        let form = if is_plain { Encoding::Bare } else { Encoding::Described };
        let mut parameters = form.write(force).unwrap_or_else(encoding::refusal);
        if encoding::is_described(&parameters) {
            parameters.extend(F::VERSION.to_le_bytes());
        }
        Self { name: F::NAME.into(), parameters: parameters.into(), live: None }
    }

    /// Its [`Force::NAME`].
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The force, if it is an `F` or [migrates](Force::migrate) to one.
    pub fn get<F: Force>(&self) -> Option<F> {
        (*self.name == *F::NAME).then(|| self.read().ok())?
    }

    /// Its parameters as an `Old`, if they were stored at this [version](Force::VERSION) and fit.
    pub fn at_version<Old: DeserializeOwned>(&self, version: u32) -> Option<Old> {
        let (value, stored) = self.value_and_version();
        (stored == version).then(|| encoding::read_old(value).ok())?
    }

    /// Whether its parameters are in a form that format version 1 lacks.
    pub(crate) fn is_described(&self) -> bool {
        encoding::is_described(&self.parameters)
    }

    fn value_and_version(&self) -> (&[u8], u32) {
        match self.parameters.split_last_chunk() {
            Some((value, version)) if self.is_described() => (value, u32::from_le_bytes(*version)),
            _ => (&self.parameters[..], 1),
        }
    }

    /// Its parameters as an `F`, or why they are not.
    pub(in crate::engine) fn read<F: Force>(&self) -> Result<F, String> {
        let ((value, stored), current) = (self.value_and_version(), F::VERSION);
        if stored == current {
            let advice = "if the type has changed, raise its VERSION and add a migration";
            return encoding::read(value).map_err(|cause| format!("{cause}; {advice}"));
        }
        F::migrate(self).ok_or_else(|| {
            format!(
                "they are stored as version {stored}, but are version {current} in this game, \
                 which has no migration that reads them"
            )
        })
    }
}

impl PartialEq for NamedForce {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.parameters) == (&other.name, &other.parameters)
    }
}

impl fmt::Debug for NamedForce {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("NamedForce").field(&self.name).finish_non_exhaustive()
    }
}
