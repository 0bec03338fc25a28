//! The work of a slow law, off the main thread.

use core::{any::Any, panic::AssertUnwindSafe, time::Duration};
use std::panic::catch_unwind;
use std::sync::{Mutex, PoisonError};

use bevy::platform::time::Instant;

use super::error::Cause;
use crate::engine::Background;

type Output = Box<dyn Any + Send>;

/// A job's result, and the time that it took.
type Done = (Result<Output, Cause>, Duration);

#[derive(Clone)]
pub(super) struct Job(Background<Mutex<Option<Done>>>);

impl Job {
    pub fn spawn(work: impl FnOnce() -> Output + Send + 'static) -> Self {
        Self(Background::spawn(|| {
            let started = Instant::now();
            let output = catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text.or(panic.downcast_ref::<&str>().copied());
                Cause::Panicked(text.unwrap_or("with no message").into())
            });
            Mutex::new(Some((output, started.elapsed())))
        }))
    }

    pub fn is_done(&self) -> bool {
        self.0.is_ready()
    }

    pub fn wait(self) -> Option<Done> {
        self.0.get().lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}
