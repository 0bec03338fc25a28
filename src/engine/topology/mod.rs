//! Which bodies attract, which body each one orbits, and who carries whom.

mod barycentre;
mod followers;
mod riders;
mod roster;
mod spheres;
mod world;

pub use barycentre::Barycentre;
pub use followers::Followers;
pub use riders::Riders;
pub use roster::{Attractor, Roster};
pub use spheres::{Edge, innermost};
pub use world::{Centre, World};
