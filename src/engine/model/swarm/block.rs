//! Integrated particles, with one in each SIMD lane.
//!
//! Within a step a particle follows the parabola of its state and acceleration at the start, which
//! ends exactly where the next step begins. So nothing that is read depends on the future.

use bevy::math::DVec3;
use fearless_simd::prelude::*;
use serde::Serialize;

use crate::engine::numeric::Lanes;
use crate::engine::numeric::lanes::row;
use crate::orbit::StateVector;

/// The particles in a block.
pub const LANES: usize = 8;
/// About 100 µs of work, so that threads finish together and tasks cost little.
pub const BLOCKS_PER_TASK: usize = 2048;
/// Accelerations are cut off here, so that a particle on top of a point mass stays finite.
const STRONGEST: f64 = 1e30;
/// Beyond what the strongest pull can reach by the end of time.
const FARTHEST: f64 = 1e75;

type Rows<T> = [[T; LANES]; 3];

/// Eight particles at the start of a step.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Block {
    pub position: Rows<f64>,
    pub velocity: Rows<f64>,
    /// Single precision is far finer than the method's error, and saves a sixth of the memory.
    pub acceleration: Rows<f32>,
}

#[cfg_attr(not(unoptimised), inline(always))]
pub fn load<S: Simd>(simd: S, [x, y, z]: &Rows<f64>) -> Lanes<S> {
    Lanes { x: row(simd, x), y: row(simd, y), z: row(simd, z) }
}

#[cfg_attr(not(unoptimised), inline(always))]
pub fn rows<S: Simd>(lanes: Lanes<S>) -> Rows<f64> {
    [lanes.x.to_array(), lanes.y.to_array(), lanes.z.to_array()]
}

fn lane_of(rows: &Rows<f64>, lane: usize) -> DVec3 {
    DVec3::new(rows[0][lane], rows[1][lane], rows[2][lane])
}

#[inline(always)]
pub fn set_lane(rows: &mut Rows<f64>, lane: usize, value: DVec3) {
    [rows[0][lane], rows[1][lane], rows[2][lane]] = value.to_array();
}

impl Block {
    pub fn new(states: &[StateVector]) -> Self {
        let mut block = Self::default();
        for (lane, state) in states.iter().enumerate() {
            set_lane(&mut block.position, lane, state.position);
            set_lane(&mut block.velocity, lane, state.velocity);
        }
        block
    }

    pub fn is_sound(&self) -> bool {
        let mut state = self.position.as_flattened().iter().chain(self.velocity.as_flattened());
        state.all(|value| value.abs() <= FARTHEST)
            && self.acceleration.as_flattened().iter().all(|value| value.is_finite())
    }

    #[inline(always)]
    pub fn accelerations(&self) -> Rows<f64> {
        let mut wide = [[0.0; LANES]; 3];
        for (wide, &narrow) in
            wide.as_flattened_mut().iter_mut().zip(self.acceleration.as_flattened())
        {
            *wide = f64::from(narrow);
        }
        wide
    }

    #[inline(always)]
    pub fn set_accelerations(&mut self, wide: &Rows<f64>) {
        for (narrow, &wide) in
            self.acceleration.as_flattened_mut().iter_mut().zip(wide.as_flattened())
        {
            // Unlike `clamp`, this leaves no NaN.
            let wide = if wide < STRONGEST { wide } else { STRONGEST };
            *narrow = if wide > -STRONGEST { wide } else { -STRONGEST } as f32;
        }
    }

    /// The mean velocity over the first `seconds` of the step.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn mean_velocity<S: Simd>(&self, simd: S, seconds: f64) -> Lanes<S> {
        load(simd, &self.velocity) + load(simd, &self.accelerations()) * (seconds / 2.0)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn positions<S: Simd>(&self, simd: S, seconds: f64) -> Lanes<S> {
        load(simd, &self.position) + self.mean_velocity(simd, seconds) * seconds
    }

    pub fn acceleration(&self, lane: usize) -> DVec3 {
        DVec3::from_array(self.acceleration.each_ref().map(|row| f64::from(row[lane])))
    }

    /// One particle, with the same bits of position as [`Self::positions`].
    #[inline]
    pub fn state(&self, lane: usize, seconds: f64) -> StateVector {
        let (velocity, acceleration) = (lane_of(&self.velocity, lane), self.acceleration(lane));
        StateVector::new(
            lane_of(&self.position, lane) + (velocity + acceleration * (seconds / 2.0)) * seconds,
            velocity + acceleration * seconds,
        )
    }

    pub fn shift(&mut self, by: StateVector) {
        for axis in 0..3 {
            self.position[axis].iter_mut().for_each(|value| *value += by.position[axis]);
            self.velocity[axis].iter_mut().for_each(|value| *value += by.velocity[axis]);
        }
    }
}
