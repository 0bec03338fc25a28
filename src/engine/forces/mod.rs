//! Forces beyond the pull of point masses.

mod drag;
mod library;
mod lift_off;
mod local;
mod oblateness;
pub mod relativity;
mod tide;

pub use drag::{Drag, Linearised};
pub use library::ForceLibrary;
pub use lift_off::lift_off;
pub use local::LocalForces;
pub use tide::{false_force, tide};
