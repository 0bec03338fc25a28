//! The steps of a body that feels no force: it stays, glides, or turns with a carrier.

use bevy::math::DVec3;

use super::craft::room;
use crate::engine::model::{Drive, Segment, Step};
use crate::engine::numeric::{Stages, tables};
use crate::engine::topology::World;
use crate::orbit;
use crate::units::WorldTime;

/// The radians that a carrier may turn in one step of a rider.
const RIDER_TURN: f64 = 0.4;
/// A rider's shortest step in seconds. On anything that spins faster it is placed exactly at the
/// start of each step, and is not drawn right in between.
const SHORTEST_RIDE: f64 = 1e-3;

/// The step that starts now.
pub fn begin(world: &World, index: usize) -> Segment {
    let mut segment = world.rider_segment(index).unwrap_or(world.bodies[index].segment);
    let turning = (RIDER_TURN / carrier_spin(world, index).length()).max(SHORTEST_RIDE);
    let length = room(world, index).min(WorldTime::from_span_secs(turning));
    segment.step = Step::Running { length, next: length.span_secs() };
    with_polynomial(world, index, segment)
}

/// Gives its polynomial to a segment whose step is chosen.
pub fn with_polynomial(world: &World, index: usize, mut segment: Segment) -> Segment {
    let (spin, seconds) = (carrier_spin(world, index), segment.seconds());
    let mut acceleration = Stages::default();
    if spin != DVec3::ZERO {
        for (stage, node) in tables::NODES.into_iter().enumerate() {
            let position =
                orbit::rotation(spin * (node * seconds)) * segment.state.position.value();
            acceleration.set_stage(stage, spin.cross(spin.cross(position)));
        }
    }
    segment.run(segment.step, &acceleration);
    segment
}

/// The spin that moves a body around its carrier.
fn carrier_spin(world: &World, index: usize) -> DVec3 {
    match world.properties(index).drive {
        Drive::Carried { offset, .. } if offset != DVec3::ZERO => {
            world.bodies[world.root(index)].attitude.spin
        }
        _ => DVec3::ZERO,
    }
}
