//! Which bodies attract, which body each one orbits, and who carries whom, and
//! the tree of systems.

pub mod assembly;
mod barycentre;
pub mod contact;
mod ephemeris;
mod family;
mod followers;
mod group;
mod grouping;
mod outside;
pub mod pose;
pub mod primaries;
mod riders;
mod roster;
mod sky;
mod spheres;
mod world;

pub use assembly::Assembly;
pub use barycentre::Barycentre;
pub use followers::Followers;
pub use group::{ROOT, group_of};
pub use grouping::{Proposal, propose};
pub use outside::Tide;
pub use riders::Riders;
pub use roster::{Attractor, Roster};
pub use sky::Sky;
pub use spheres::Edge;
pub use world::World;
