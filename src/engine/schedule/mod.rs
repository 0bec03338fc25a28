//! Moving time forward: beginning and finishing steps, and letting events happen, in order.

mod own_step;
mod prefetch;
mod queue;
mod scheduler;
mod shared_step;

pub use scheduler::{Advance, Progress, Scheduler};
