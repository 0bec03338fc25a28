//! The search for events along the steps' polynomials, at their exact times. It changes nothing.

mod broad;
mod outline;
mod pair;
mod profile;
pub mod search;

pub use broad::BroadPhase;
pub use outline::Outlines;
pub use pair::Findings;
