//! Earth satellites from their published element sets.
//!
//! The `sgp4` crate reads the two-line format, and the tests hold our propagator to its results.
//! Its own propagator cannot move a body: it takes its trigonometry from `num-traits`, which calls
//! the platform's library, not `libm`, once any crate of the game (Bevy's renderer is one) turns on
//! that crate's `std` feature. Paths would then differ between machines.

mod drag;
mod mean;
mod model;
mod resonance;
mod set;
pub(crate) mod teme;
#[cfg(test)]
mod tests;
mod third_body;
mod tle;

pub use set::{ElementSet, ElementSetError};

pub(crate) use mean::GM;
pub(crate) use model::Model;
