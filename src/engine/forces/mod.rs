//! Forces beyond the pull of point masses.

mod drag;
mod harmonics;
mod library;
mod lift_off;
mod local;
mod oblateness;
mod pointing;
mod push;
pub mod relativity;
mod tide;

pub use drag::{Drag, Linearised, weather};
pub use harmonics::TurnedField;
pub use library::ForceLibrary;
pub use lift_off::lift_off;
pub use local::{Frozen, LocalForces};
pub use push::Push;
pub use tide::{false_force, pull, tide};
