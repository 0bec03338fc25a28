//! The solvers. Each reads the world and returns a step, or why there is none. None cuts a step,
//! attaches a body or reports anything: the scheduler acts on what they return.

pub mod closed;
pub mod craft;
mod gauss;
mod guess;
mod leapfrog;
pub mod sgp4;
mod shared;
mod swarm;
mod track;

pub use craft::CraftSolver;
pub use gauss::Failure;
pub use leapfrog::{Leapfrog, Plan, restore_cost};
pub use shared::{SharedSolver, SharedStart};
pub use swarm::{SwarmSolver, swarm_step_cost};

/// One of each solver. They hold buffers and work done ahead, but nothing that a result depends on.
#[derive(Clone, Default)]
pub struct Solvers {
    pub shared: SharedSolver,
    pub leapfrog: Leapfrog,
    pub craft: Box<CraftSolver>,
    pub swarms: SwarmSolver,
    /// Steps taken since the engine was made or restored, counting the shared step as one.
    pub steps: u64,
    /// The pairs that were searched closely for events in those steps.
    pub close_looks: u64,
}
