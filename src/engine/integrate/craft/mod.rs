//! The Gauss–Legendre steps of a body that takes no part in the shared one, and is nested in it.

mod field;
mod solver;
mod stiff;
mod tracks;

pub use solver::{CraftSolver, Flight, coasts, room, step_cost};
