//! Moving time forward: beginning and finishing steps, and letting events happen, in order.

mod own_step;
mod prefetch;
mod queue;
mod scheduler;
mod shared_step;
mod siblings;
mod sprint;

pub use scheduler::{Advance, Progress, Scheduler};
