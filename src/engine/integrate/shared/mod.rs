//! The Gauss–Legendre step that the attractors of one group share.

mod fields;
mod frame;
mod iteration;
mod pairs;
mod solver;

pub use solver::{SharedSolver, SharedStart};
