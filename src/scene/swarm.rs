//! From the particles of a swarm to points in the scene.

use core::fmt;

use bevy::ecs::system::{NonSendMarker, SystemParam};
use bevy::math::DVec3;
use bevy::prelude::*;
use fearless_simd::prelude::*;

use super::{MainView, View, pull_in, sky::ShownSky};
use crate::engine::{Lanes, Projection};
use crate::gravity::{BodyRef, SwarmView};
use crate::units::WorldTime;

/// [`View::draw`] for eight offsets from one body.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Lens {
    /// The swarm's parent, from the view's origin.
    parent: DVec3,
    /// What the world's unit vectors span in the scene.
    axes: [DVec3; 3],
    eye: DVec3,
}

impl Projection for Lens {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn project<S: Simd>(&self, simd: S, positions: Lanes<S>) -> Lanes<S> {
        let Lanes { x, y, z } = positions + Lanes::splat(simd, self.parent);
        let real = Lanes::splat(simd, self.axes[0]).times(x)
            + Lanes::splat(simd, self.axes[1]).times(y)
            + Lanes::splat(simd, self.axes[2]).times(z);
        let sight = real - Lanes::splat(simd, self.eye);
        let square = sight.dot(sight);
        if square.simd_le(pull_in::NEAR * pull_in::NEAR).all_true() {
            return real;
        }
        Lanes::splat(simd, self.eye) + sight.times(pull_in::shrink_lanes(simd, square.sqrt()))
    }
}

/// Reads where the particles of swarms are drawn, for a game that draws them itself.
///
/// Use it in `PostUpdate`, after [`SceneSystems::Origin`](super::SceneSystems::Origin). It needs no
/// renderer. Its system runs on the main thread, which shares the work with the compute pool.
#[derive(SystemParam)]
pub struct SwarmPoints<'w, 's> {
    pub(super) sky: ShownSky<'w>,
    view: Single<'w, 's, &'static View, With<MainView>>,
    /// The main thread takes no tasks while it waits for systems, so from any other thread the
    /// work would go without one core, which may be one of two.
    _main_thread: NonSendMarker,
}

impl fmt::Debug for SwarmPoints<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SwarmPoints").finish_non_exhaustive()
    }
}

impl SwarmPoints<'_, '_> {
    /// Makes `points` the scene positions of a swarm's particles in this frame, by their numbers.
    /// Those that are gone are NaN, and a swarm that does not exist has none.
    pub fn write(&self, swarm: impl Into<BodyRef>, points: &mut Vec<[f32; 3]>) {
        let Some(swarm) = self.sky.gravity.swarm(swarm) else { return points.clear() };
        let (time, lens) = self.shot(swarm);
        points.resize(swarm.swarm.count(), [0.0; 3]);
        self.sky.engine().project(swarm.swarm, time, &lens, points);
    }

    /// All that the points of a swarm depend on, besides the swarm.
    pub(super) fn shot(&self, swarm: SwarmView) -> (WorldTime, Lens) {
        let parent = swarm.parent().and_then(|parent| self.sky.position(parent.id()));
        let view = *self.view;
        let parent = parent.unwrap_or_default().offset_from(view.origin);
        let lens = Lens { parent, axes: DVec3::AXES.map(|axis| view.span(axis)), eye: view.eye };
        (self.sky.time(), lens)
    }
}
