//! Seeded random games and worlds. Units are km, kg and s.
//!
//! Each test runs a few dozen seeds. `ORRERY_SEEDS=0..5000` runs that range instead, and lists every
//! seed that fails. `ORRERY_PATIENCE` sets the seconds of silence after which a seed has hung.

mod comparison;
pub mod dice;
mod edits;
mod flights;
mod games;
mod kepler;
mod rails;
mod runge_kutta;
pub mod seeds;
mod session;
mod system;
