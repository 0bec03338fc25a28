//! The steps of swarms. The engine stops at the end of each, which cuts nothing, so bodies have
//! the same bits with swarms as without.

mod mutual;
mod solver;
mod verlet;

pub use solver::{SwarmSolver, swarm_step_cost};
