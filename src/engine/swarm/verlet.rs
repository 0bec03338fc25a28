//! Particles under forces, by velocity Verlet, with one in each SIMD lane.
//!
//! Within a step a particle follows the parabola of its state and acceleration at the start, which
//! ends exactly where the next step begins. So nothing that is read depends on the future.

use bevy::math::DVec3;
use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use serde::{Deserialize, Serialize};

use super::{BLOCKS_PER_TASK, LANES, in_parallel};
use crate::{
    engine::{
        crowd::cube,
        lanes::{Lanes, row},
    },
    orbit::StateVector,
};

/// Accelerations are cut off here, so that a particle on top of a point mass stays finite.
const STRONGEST: f64 = 1e30;
/// Beyond what the strongest pull can reach by the end of time.
const FARTHEST: f64 = 1e75;

type Rows<T> = [[T; LANES]; 3];

/// Eight particles at the start of a step.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Block {
    pub position: Rows<f64>,
    pub velocity: Rows<f64>,
    /// Single precision is far finer than the method's error, and saves a sixth of the memory.
    pub acceleration: Rows<f32>,
}

/// An attracting body as the particles feel it.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub position: DVec3,
    pub gm: f64,
    /// The square of the radius inside which it pulls as an even ball.
    pub core: f64,
}

/// The bodies' pull at one moment, in the frame of a swarm's parent.
#[derive(Clone, Default)]
pub(super) struct Field {
    pub sources: Vec<Source>,
    /// The acceleration of the frame.
    pub fall: DVec3,
    /// The square of the softening length.
    pub softening: f64,
}

impl Field {
    #[inline(always)]
    fn pull<S: Simd>(&self, simd: S, at: Lanes<S>) -> Lanes<S> {
        let mut sum = Lanes::splat(simd, -self.fall);
        for (index, source) in self.sources.iter().enumerate() {
            let gap = Lanes::splat(simd, source.position) - at;
            let square = at_least(gap.dot(gap) + self.softening, f64x8::splat(simd, source.core));
            // The divider works beside the multipliers, so they take turns.
            let factor = match index % 2 {
                0 => cube::double(square) * source.gm,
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

#[inline(always)]
fn at_least<S: Simd>(value: f64x8<S>, floor: f64x8<S>) -> f64x8<S> {
    value.simd_gt(floor).select(value, floor)
}

#[inline(always)]
fn load<S: Simd>(simd: S, [x, y, z]: &Rows<f64>) -> Lanes<S> {
    Lanes { x: row(simd, x), y: row(simd, y), z: row(simd, z) }
}

#[inline(always)]
fn rows<S: Simd>(lanes: Lanes<S>) -> Rows<f64> {
    [lanes.x.to_array(), lanes.y.to_array(), lanes.z.to_array()]
}

fn lane_of(rows: &Rows<f64>, lane: usize) -> DVec3 {
    DVec3::new(rows[0][lane], rows[1][lane], rows[2][lane])
}

#[inline(always)]
fn set_lane(rows: &mut Rows<f64>, lane: usize, value: DVec3) {
    [rows[0][lane], rows[1][lane], rows[2][lane]] = value.to_array();
}

impl Block {
    pub(super) fn new(states: &[StateVector]) -> Self {
        let mut block = Self::default();
        for (lane, state) in states.iter().enumerate() {
            set_lane(&mut block.position, lane, state.position);
            set_lane(&mut block.velocity, lane, state.velocity);
        }
        block
    }

    pub(super) fn is_sound(&self) -> bool {
        let mut state = self.position.as_flattened().iter().chain(self.velocity.as_flattened());
        state.all(|value| value.abs() <= FARTHEST)
            && self.acceleration.as_flattened().iter().all(|value| value.is_finite())
    }

    #[inline(always)]
    fn accelerations(&self) -> Rows<f64> {
        let mut wide = [[0.0; LANES]; 3];
        for (wide, &narrow) in
            wide.as_flattened_mut().iter_mut().zip(self.acceleration.as_flattened())
        {
            *wide = f64::from(narrow);
        }
        wide
    }

    #[inline(always)]
    fn set_accelerations(&mut self, wide: &Rows<f64>) {
        for (narrow, &wide) in
            self.acceleration.as_flattened_mut().iter_mut().zip(wide.as_flattened())
        {
            // Unlike `clamp`, this leaves no NaN.
            let wide = if wide < STRONGEST { wide } else { STRONGEST };
            *narrow = if wide > -STRONGEST { wide } else { -STRONGEST } as f32;
        }
    }

    /// The mean velocity over the first `seconds` of the step.
    #[inline(always)]
    fn mean_velocity<S: Simd>(&self, simd: S, seconds: f64) -> Lanes<S> {
        load(simd, &self.velocity) + load(simd, &self.accelerations()) * (seconds / 2.0)
    }

    #[inline(always)]
    pub(super) fn positions<S: Simd>(&self, simd: S, seconds: f64) -> Lanes<S> {
        load(simd, &self.position) + self.mean_velocity(simd, seconds) * seconds
    }

    pub(super) fn acceleration(&self, lane: usize) -> DVec3 {
        DVec3::from_array(self.acceleration.each_ref().map(|row| f64::from(row[lane])))
    }

    /// One particle, with the same bits of position as [`Self::positions`].
    #[inline]
    pub(super) fn state(&self, lane: usize, seconds: f64) -> StateVector {
        let (velocity, acceleration) = (lane_of(&self.velocity, lane), self.acceleration(lane));
        StateVector::new(
            lane_of(&self.position, lane) + (velocity + acceleration * (seconds / 2.0)) * seconds,
            velocity + acceleration * seconds,
        )
    }

    pub(super) fn shift(&mut self, by: StateVector) {
        for axis in 0..3 {
            self.position[axis].iter_mut().for_each(|value| *value += by.position[axis]);
            self.velocity[axis].iter_mut().for_each(|value| *value += by.velocity[axis]);
        }
    }

    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S, seconds: f64, field: &Field, mutual: &[DVec3]) {
        let mean = self.mean_velocity(simd, seconds);
        let position = load(simd, &self.position) + mean * seconds;
        let mut pull = field.pull(simd, position);
        if !mutual.is_empty() {
            let mut own = [[0.0; LANES]; 3];
            for (lane, &acceleration) in mutual.iter().take(LANES).enumerate() {
                set_lane(&mut own, lane, acceleration);
            }
            pull = pull + load(simd, &own);
        }
        self.position = rows(position);
        self.set_accelerations(&rows(pull));
        self.velocity = rows(mean + load(simd, &self.accelerations()) * (seconds / 2.0));
    }
}

/// Takes one step, given the field at its end and the particles' pulls on each other there, if
/// they have any. A step of no length sets the first accelerations.
pub(super) fn step(
    level: Level,
    blocks: &mut [Block],
    seconds: f64,
    field: &Field,
    mutual: &[DVec3],
) {
    in_parallel(blocks, BLOCKS_PER_TASK, |first, blocks| {
        dispatch!(level, simd => {
            for (index, block) in (first..).zip(blocks) {
                block.step(simd, seconds, field, mutual.get(index * LANES..).unwrap_or_default());
            }
        });
    });
}
