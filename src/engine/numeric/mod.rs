//! Arithmetic and threading that know nothing of bodies.

mod background;
mod compensated;
mod eigen;
pub mod elliptic;
mod exact_sum;
mod hash;
pub mod inverse_cube;
pub mod lanes;
mod linear;
mod parallel;
mod point_tree;
mod root;
pub mod tables;
mod turn;
mod work;

pub use background::{Background, Errand, IS_SLICED, work_in_slices};
pub use compensated::{Compensated, CompensatedState};
pub use eigen::{outer, principal_axes};
pub use exact_sum::ExactSum;
pub use hash::hash;
pub use lanes::{Lanes, Separation, Stages, larger};
pub use linear::solve_linear;
pub use parallel::in_parallel;
pub use point_tree::{Point, PointTree};
pub use root::first_root;
pub use turn::{rotation_vector, shortest_arc};
pub use work::Work;
