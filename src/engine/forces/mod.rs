//! Forces beyond the pull of point masses.

mod library;
mod local;
mod oblateness;
pub mod relativity;
mod tide;

pub use library::ForceLibrary;
pub use local::LocalForces;
pub use tide::tide;
