//! Keeping predictions up to date in an app without laws, one of which otherwise does it.

use bevy::prelude::*;

use super::refresh::{self, BodyJob};
use crate::engine::Errand;

/// Applies the job that is done, and starts the next when none is under way.
pub(super) fn keep_up(world: &mut World, mut job: Local<Option<Errand<Vec<BodyJob>>>>) {
    if let Some(answers) = Errand::collect(&mut job) {
        world.run_system_cached_with(refresh::apply, answers).ok();
    }
    if job.is_none()
        && let Ok(mut questions @ Some(_)) = world.run_system_cached(refresh::gather)
    {
        *job = Some(Errand::spawn(move || questions.take().map(refresh::compute)));
    }
}
