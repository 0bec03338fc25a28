//! Swarms: particles in arrays, which feel the bodies and pull on none.

mod belt;
pub mod block;
mod ellipses;
pub mod limits;
mod random;
mod recipe;
mod record;
mod spec;

pub use belt::Belt;
pub use block::{BLOCKS_PER_TASK, Block, LANES};
pub use ellipses::ellipse;
pub use recipe::Recipe;
pub use record::{Projection, Swarm, SwarmProgress};
pub use spec::{Particles, Shape, SwarmMotion, SwarmSpec};
