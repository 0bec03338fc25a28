//! The shared step of many attractors: kick-drift-kick leapfrog at a fixed step.
//!
//! The path inside a step is the cubic Hermite curve through the states at its ends. Its
//! acceleration is linear in time, so it is stored as any other step's polynomial is.

mod cache;
mod plan;
mod solver;
mod step_length;

pub use plan::{Plan, restore_cost};
pub use solver::Leapfrog;
