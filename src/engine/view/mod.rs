//! What code outside the engine may read: settings, properties, primaries and states at a time.

mod body;
mod excerpt;
mod world;

pub use body::ViewedBody;
pub use world::WorldView;
