//! Keeping predictions up to date in an app without laws, one of which otherwise does it.

use std::sync::{Mutex, PoisonError};

use bevy::prelude::*;

use super::refresh::{self, BodyJob};
use crate::engine::Background;

type Job = Background<Mutex<Vec<BodyJob>>>;

/// Applies the job that is done, and starts the next when none is under way.
pub(super) fn keep_up(world: &mut World, mut job: Local<Option<Job>>) {
    if let Some(done) = job.take_if(|job| job.is_ready()) {
        let answers =
            core::mem::take(&mut *done.get().lock().unwrap_or_else(PoisonError::into_inner));
        world.run_system_cached_with(refresh::apply, answers).ok();
    }
    if job.is_none()
        && let Ok(Some(questions)) = world.run_system_cached(refresh::gather)
    {
        *job = Some(Background::spawn(move || Mutex::new(refresh::compute(questions))));
    }
}
