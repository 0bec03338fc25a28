//! The falling frame of a nested system's barycentre, and the outside bodies as they move in it.

use bevy::math::DVec3;
use fearless_simd::prelude::*;

use crate::engine::integrate::track::Reading;
use crate::engine::model::{BodyId, Segment, System, SystemKind};
use crate::engine::numeric::{Lanes, Stages};
use crate::engine::topology::{Tide, World};
use crate::units::WorldTime;

/// The frame through one step.
#[derive(Clone, Default)]
pub struct Frame {
    /// Its velocity at the start, on which relativity depends.
    pub velocity: DVec3,
    pub acceleration: Stages,
    pub tide: Tide,
    /// The bend and the acceleration of each near outsider.
    pub outsiders: Vec<(Stages, Stages)>,
}

impl Frame {
    /// Reads the steps around a nested system's group, through `seconds` from `start`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn read<S: Simd>(
        &mut self,
        simd: S,
        world: &World,
        group: usize,
        start: WorldTime,
        seconds: f64,
    ) {
        let (Some(system), Some(outside)) = (world.system(group), world.outside(group)) else {
            return;
        };
        // An isolated system is all that there is to what lies in it.
        let is_isolated = |it: &&System| it.kind == SystemKind::Isolated;
        let top = world.systems_around(&system.segment).find(is_isolated).map(System::centre);
        let reading = Reading::new(simd, &system.segment, start, seconds);
        let (bend, acceleration, velocity) = follow(simd, world, (&system.segment, top), &reading);
        acceleration.store(&mut self.acceleration);
        (self.velocity, self.tide) = (velocity, outside.weighed_tide(&reading.weights));
        self.outsiders.resize(outside.near.len(), Default::default());
        for (source, own) in outside.near.iter().zip(&mut self.outsiders) {
            let theirs = follow(simd, world, (source.segment(world), top), &reading);
            (theirs.0 - bend).store(&mut own.0);
            (theirs.1 - acceleration).store(&mut own.1);
        }
    }
}

/// The bend, the acceleration and the first velocity of a segment, relative to one of its anchors.
#[cfg_attr(not(unoptimised), inline(always))]
fn follow<S: Simd>(
    simd: S,
    world: &World,
    (segment, top): (&Segment, Option<BodyId>),
    reading: &Reading<S>,
) -> (Lanes<S>, Lanes<S>, DVec3) {
    let (mut bend, mut acceleration, mut velocity) =
        (Lanes::zero(simd), Lanes::zero(simd), DVec3::ZERO);
    for link in world.chain(segment) {
        let own = reading.of(simd, link);
        (bend, acceleration, velocity) = (bend + own.0, acceleration + own.1, velocity + own.2);
        if link.anchor == top {
            break;
        }
    }
    (bend, acceleration, velocity)
}
