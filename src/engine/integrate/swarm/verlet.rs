//! Particles under forces, by velocity Verlet, with one in each SIMD lane.

use bevy::math::DVec3;
use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use crate::engine::model::swarm::block::{BLOCKS_PER_TASK, Block, LANES, load, rows, set_lane};
use crate::engine::numeric::{Lanes, in_parallel, inverse_cube};

/// An attracting body as the particles feel it.
#[derive(Clone, Copy)]
pub struct Source {
    pub position: DVec3,
    pub gm: f64,
    /// The square of the radius inside which it pulls as an even ball.
    pub core: f64,
}

/// The bodies' pull at one moment, in the frame of a swarm's parent.
#[derive(Clone, Default)]
pub struct Field {
    pub sources: Vec<Source>,
    /// The acceleration of the frame.
    pub fall: DVec3,
    /// The square of the softening length.
    pub softening: f64,
}

impl Field {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn pull<S: Simd>(&self, simd: S, at: Lanes<S>) -> Lanes<S> {
        let mut sum = Lanes::splat(simd, -self.fall);
        for (index, source) in self.sources.iter().enumerate() {
            let gap = Lanes::splat(simd, source.position) - at;
            let square = at_least(gap.dot(gap) + self.softening, f64x8::splat(simd, source.core));
            // The divider works beside the multipliers, so they take turns.
            let factor = match index % 2 {
                0 => inverse_cube::double(square) * source.gm,
                _ => f64x8::splat(simd, source.gm) / (square * square.sqrt()),
            };
            sum = sum + gap.times(factor);
        }
        sum
    }

    /// The pull at a point, and the square of the angular rate of an orbit there.
    pub fn probe(&self, at: DVec3) -> (DVec3, f64) {
        self.sources.iter().fold((-self.fall, 0.0), |(pull, rate), source| {
            let gap = source.position - at;
            let square = (gap.length_squared() + self.softening).max(source.core);
            let factor = source.gm / (square * square.sqrt());
            (pull + gap * factor, rate + factor)
        })
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn at_least<S: Simd>(value: f64x8<S>, floor: f64x8<S>) -> f64x8<S> {
    value.simd_gt(floor).select(value, floor)
}

#[cfg_attr(not(unoptimised), inline(always))]
fn step_block<S: Simd>(simd: S, block: &mut Block, seconds: f64, field: &Field, mutual: &[DVec3]) {
    let mean = block.mean_velocity(simd, seconds);
    let position = load(simd, &block.position) + mean * seconds;
    let mut pull = field.pull(simd, position);
    if !mutual.is_empty() {
        let mut own = [[0.0; LANES]; 3];
        for (lane, &acceleration) in mutual.iter().take(LANES).enumerate() {
            set_lane(&mut own, lane, acceleration);
        }
        pull = pull + load(simd, &own);
    }
    block.position = rows(position);
    block.set_accelerations(&rows(pull));
    block.velocity = rows(mean + load(simd, &block.accelerations()) * (seconds / 2.0));
}

/// Takes one step, given the field at its end and the particles' pulls on each other there, if
/// they have any. A step of no length sets the first accelerations.
pub fn step(level: Level, blocks: &mut [Block], seconds: f64, field: &Field, mutual: &[DVec3]) {
    in_parallel(blocks, BLOCKS_PER_TASK, |first, blocks| {
        dispatch!(level, simd => {
            for (index, block) in (first..).zip(blocks) {
                step_block(simd, block, seconds, field, mutual.get(index * LANES..).unwrap_or_default());
            }
        });
    });
}
