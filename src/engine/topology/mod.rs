//! Which bodies attract, which body each one orbits, and who carries whom.

mod roster;
mod spheres;
mod world;

pub use roster::{Attractor, Roster};
pub use spheres::innermost;
pub use world::World;
