//! How far the integrator has let energy and angular momentum drift.

mod meter;
mod totals;

pub use meter::{Conservation, DriftMeter, Unmeasured};
