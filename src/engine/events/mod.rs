//! The search for events along the segments, at their exact times. It changes nothing.

mod broad;
mod clearance;
mod contacts;
mod grid;
mod outline;
mod pair;
mod path;
mod profile;
pub mod search;
mod shadow;
mod slice;
mod sweep;
mod ticket;

pub use broad::BroadPhase;
pub use contacts::Contacts;
pub use pair::{Findings, Quest};
pub use ticket::Frame;
