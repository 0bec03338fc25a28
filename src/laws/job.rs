//! The work of a slow law, off the main thread.

use core::{any::Any, panic::AssertUnwindSafe, time::Duration};
use std::panic::catch_unwind;

use bevy::platform::time::Instant;

use super::error::Cause;
use crate::engine::Errand;

type Output = Box<dyn Any + Send>;

/// A job's result, and the time that it took.
type Done = (Result<Output, Cause>, Duration);

#[derive(Clone)]
pub(super) struct Job(Errand<Done>);

impl Job {
    /// Starts calling `step` until it gives the output.
    pub fn spawn(mut step: impl FnMut() -> Option<Output> + Send + 'static) -> Self {
        let mut took = Duration::ZERO;
        Self(Errand::spawn(move || {
            let started = Instant::now();
            let output = catch_unwind(AssertUnwindSafe(&mut step)).map_err(|panic| {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text.or(panic.downcast_ref::<&str>().copied());
                Cause::Panicked(text.unwrap_or("with no message").into())
            });
            took += started.elapsed();
            Some((output.transpose()?, took))
        }))
    }

    pub fn is_done(&self) -> bool {
        self.0.is_ready()
    }

    pub fn wait(self) -> Option<Done> {
        self.0.wait()
    }
}
