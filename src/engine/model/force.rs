//! A game's own forces.

use core::fmt;
use std::sync::Arc;

use bevy::math::{DQuat, DVec3};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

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
    /// The name in saves and replays. If the parameters change their form, so must the name.
    const NAME: &'static str;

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
    parameters: Arc<[u8]>,
    #[serde(skip)]
    pub(in crate::engine) live: Option<Arc<dyn Evaluate>>,
}

impl NamedForce {
    /// Stores a force. If it cannot be serialised, the edit that carries it is refused.
    pub fn new<F: Force>(force: &F) -> Self {
        let parameters = postcard::to_allocvec(force).unwrap_or_default().into();
        Self { name: F::NAME.into(), parameters, live: None }
    }

    /// Its [`Force::NAME`].
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The force, if it is an `F`.
    pub fn get<F: Force>(&self) -> Option<F> {
        match postcard::take_from_bytes(&self.parameters) {
            Ok((force, [])) if *self.name == *F::NAME => Some(force),
            _ => None,
        }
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
