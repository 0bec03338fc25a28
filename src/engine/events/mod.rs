//! The search for events along the segments, at their exact times. It changes nothing.

mod broad;
mod contacts;
mod outline;
mod pair;
mod path;
mod profile;
pub mod search;
mod slice;

pub use broad::BroadPhase;
pub use contacts::{Contacts, Frame};
pub use pair::{Findings, Quest};
