//! What code outside the engine may read: settings, properties, primaries and states at a time.

mod body;
mod excerpt;
mod haunt;
mod neighbours;
mod readings;
mod shadow;
mod world;

pub use body::ViewedBody;
pub use excerpt::{Excerpt, Scope};
pub use neighbours::Neighbours;
pub use readings::{ApsisReading, Readings};
pub use shadow::Shadow;
#[cfg(feature = "render")]
pub use shadow::apparent;
pub use world::WorldView;
