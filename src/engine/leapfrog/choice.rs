//! Which method moves the bodies that attract.

use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use crate::{
    engine::{EditError, State, crowd::Method},
    units::WorldTime,
};

/// Gauss–Legendre takes about 4 ms a step for this many, and four times that for twice as many.
pub(in crate::engine) const MOST_FOR_GAUSS: usize = 256;
const LEAST_THETA: f64 = 0.1;

/// How the bodies that attract are moved. Craft always take Gauss–Legendre steps of their own.
///
/// The fixed-step methods sum Newtonian forces in single precision. Between attracting bodies they
/// leave out relativity, oblateness and a game's own forces, and warn if any is set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Integrator {
    /// By the number of attracting bodies alone: [`Self::Gauss`] up to 256, and then leapfrog over
    /// the direct sum or the tree, with a step that suits their orbits when the last edit was made.
    #[default]
    Auto,
    /// Order 16 with adaptive steps, as exact as `f64` allows. It sums every pair.
    Gauss,
    /// Leapfrog over the sum of every pair.
    #[non_exhaustive]
    Leapfrog {
        /// The length of each step.
        step: WorldTime,
    },
    /// Leapfrog over a tree, which takes far groups of bodies as one.
    #[non_exhaustive]
    Tree {
        /// The length of each step.
        step: WorldTime,
        /// The opening angle, from 0.1 to 1.5; less is slower and more exact. `None` gives a
        /// median force error of 0.2%.
        theta: Option<f64>,
    },
}

/// The settings of a leapfrog.
#[derive(Clone, Copy)]
pub(in crate::engine) struct Plan {
    pub method: Method,
    /// `None` if the engine chooses it.
    pub step: Option<WorldTime>,
}

impl Integrator {
    /// Leapfrog over the sum of every pair, in steps of this length.
    pub const fn leapfrog(step: WorldTime) -> Self {
        Self::Leapfrog { step }
    }

    /// Leapfrog over a tree, in steps of this length. The opening angle `theta` is from 0.1 to
    /// 1.5, or `None` for a median force error of 0.2%.
    pub const fn tree(step: WorldTime, theta: Option<f64>) -> Self {
        Self::Tree { step, theta }
    }

    pub(in crate::engine) fn check(self) -> Result<(), EditError> {
        let refuse = |what, value, expected| Err(EditError::OutOfRange { what, value, expected });
        match self {
            Self::Leapfrog { step } | Self::Tree { step, .. } if step <= WorldTime::ZERO => {
                refuse("integrator's step", step.as_secs(), "above 0")
            }
            Self::Tree { theta: Some(theta), .. } if !(LEAST_THETA..=1.5).contains(&theta) => {
                refuse("opening angle", theta, "a number from 0.1 to 1.5")
            }
            _ => Ok(()),
        }
    }
}

impl State {
    /// The leapfrog for this many attractors, or `None` for Gauss–Legendre.
    pub(in crate::engine) fn plan(&self, attractors: usize) -> Option<Plan> {
        let (method, step) = match self.integrator {
            Integrator::Auto if attractors > MOST_FOR_GAUSS => (Method::auto(attractors), None),
            Integrator::Auto | Integrator::Gauss => return None,
            Integrator::Leapfrog { step } => (Method::Direct, Some(step)),
            Integrator::Tree { step, theta } => {
                (Method::Tree { theta: theta.unwrap_or(Method::THETA) }, Some(step))
            }
        };
        Some(Plan { method, step })
    }

    /// What restoring it costs, in pairs of bodies in a Gauss–Legendre step.
    pub fn pairs(&self) -> u64 {
        let attractors = self.bodies.iter().filter(|body| body.properties.is_attractor()).count();
        let (own, others) = (attractors as u64, (self.bodies.len() - attractors) as u64);
        others * own + self.plan(attractors).map_or(own * own, |plan| plan.work(attractors))
    }
}

impl Plan {
    /// The work of one step, in the same measure. The factors are from the benchmarks.
    pub fn work(self, attractors: usize) -> u64 {
        let count = attractors as u64;
        let direct = count * count / 512;
        let forces = match self.method {
            Method::Direct => direct,
            Method::Tree { theta } => {
                // A file is priced before its angle is checked.
                let finer = (Method::THETA / theta.max(LEAST_THETA)).max(1.0);
                count * (10.0 * finer * finer * finer) as u64
            }
        };
        8 + 4 * count + forces
    }
}
