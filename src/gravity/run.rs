//! Telling the `Clock` and the `OrbitalGravity` of the running run from ones that a game inserts.

use core::sync::atomic::{AtomicU64, Ordering};

use bevy::prelude::*;

use super::OrbitalGravity;
use crate::clock::Clock;

/// What outlasts a replacement of either resource.
#[derive(Resource, Default)]
pub(super) struct Run {
    /// The mark on both resources, or 0 until the plugin first uses them.
    pub mark: u64,
    /// The highest `OrbitalGravity::restores` so far.
    restores: u64,
}

impl Run {
    /// Whether the clock, and whether the sky, is not the one that was last marked.
    pub fn replaced(world: &World) -> (bool, bool) {
        let mark = world.get_resource::<Self>().map_or(0, |run| run.mark);
        (
            world.get_resource::<Clock>().is_some_and(|clock| clock.mark != mark),
            world.get_resource::<OrbitalGravity>().is_some_and(|gravity| gravity.mark != mark),
        )
    }

    /// Whether the two resources may disagree, so that the plugin must leave both alone.
    pub fn is_over(world: &World) -> bool {
        Self::replaced(world) != (false, false)
    }

    /// Marks the two resources, with a number that those of no other app have.
    pub fn mark(world: &mut World) {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let mark = NEXT.fetch_add(1, Ordering::Relaxed);
        world.resource_mut::<Self>().mark = mark;
        world.resource_mut::<Clock>().mark = mark;
        world.resource_mut::<OrbitalGravity>().mark = mark;
    }

    /// Tells trails, predictions and the like that what they hold is of another run.
    pub fn count_restore(world: &mut World) {
        let mut run = world.resource_mut::<Self>();
        run.restores += 1;
        let restores = run.restores;
        world.resource_mut::<OrbitalGravity>().restores = restores;
    }
}
