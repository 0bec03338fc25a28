//! Which method moves the bodies that attract.

use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use super::EditError;
use crate::units::WorldTime;

/// Gauss–Legendre takes about 4 ms a step for this many, and four times that for twice as many.
const MOST_FOR_GAUSS: usize = 256;
/// Where one body has most of the mass, the quickest orbit sets a leapfrog's step. That is far less
/// exact, and hardly quicker than Gauss–Legendre up to this many.
const MOST_FOR_GAUSS_AROUND_ONE: usize = 1024;
/// The smallest opening angle of a tree.
pub const LEAST_THETA: f64 = 0.1;

/// How the bodies that attract are moved. Craft always take Gauss–Legendre steps of their own.
///
/// The fixed-step methods sum Newtonian forces in single precision. Between attracting bodies they
/// leave out relativity, oblateness, gravity fields and a game's own forces, and warn if any is set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::engine::leapfrog::choice"]
#[non_exhaustive]
pub enum Integrator {
    /// [`Self::Gauss`] for up to 256 attracting bodies, or up to 1,024 if one has most of the mass.
    /// For more it is leapfrog over the direct sum or the tree, with a step that suits their orbits
    /// when the last edit was made, and a [`Trouble`](crate::gravity::Trouble) says so.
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

    pub(crate) fn check(self) -> Result<(), EditError> {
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

/// The count and the masses of the attractors, from which [`Integrator::Auto`] chooses.
#[derive(Clone, Copy, Default)]
pub struct Census {
    pub count: usize,
    total: f64,
    heaviest: f64,
}

impl Census {
    pub fn with(self, gm: f64) -> Self {
        Self { count: self.count + 1, total: self.total + gm, heaviest: self.heaviest.max(gm) }
    }

    /// Whether they are few enough to go over every pair in each step.
    pub fn are_few(self) -> bool {
        let is_dominated = 2.0 * self.heaviest > self.total;
        self.count <= if is_dominated { MOST_FOR_GAUSS_AROUND_ONE } else { MOST_FOR_GAUSS }
    }
}
