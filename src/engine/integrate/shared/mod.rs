//! The Gauss–Legendre step that all attractors share.

mod iteration;
mod pairs;
mod solver;

pub use solver::SharedSolver;
