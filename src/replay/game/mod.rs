//! The game's own state: registered components, resources and inputs, and recorded entities.

mod events;
mod identity;
mod new_game;
mod parents;
mod registry;
mod schema;
mod state;
mod state_type;

pub use identity::Recorded;
pub use registry::RecordApp;
pub use schema::Schema;

pub(super) use events::match_events;
pub(super) use new_game::{begin_again, note_beginning};
pub(super) use registry::{Registry, place_of, register_poses};
