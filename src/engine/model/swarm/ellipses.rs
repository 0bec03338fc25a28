//! Particles on ellipses, with one in each SIMD lane.

use core::f64::consts::TAU;

use fearless_simd::{f64x8, prelude::*};

use super::LANES;
use crate::engine::numeric::lanes::row;
use crate::engine::numeric::tables::Row;
use crate::engine::numeric::{Lanes, Stages, in_parallel};
use crate::orbit::StateVector;

/// Up to this eccentricity, Kepler's equation is solved to rounding within [`MOST_ROUNDS`].
const MOST_ECCENTRIC: f64 = 0.999_999;
const MOST_ROUNDS: usize = 16;
/// A correction below this share of `1 − e cos E` is the last: its fourth power is rounding.
const SETTLED: f64 = 1e-4;

/// Eight orbits. At eccentric anomaly `E` a particle is at `major·(cos E − e) + minor·sin E`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ellipses {
    major: Stages,
    minor: Stages,
    eccentricity: Row,
    /// The mean anomaly at the start, in turns.
    phase: Row,
    /// In turns a second.
    rate: Row,
}

/// The semi-major axis, `e cos E` and `e sin E` of a state, if it is on an ellipse.
pub fn ellipse(state: StateVector, gm: f64) -> Option<(f64, f64, f64)> {
    let distance = state.position.length();
    let axis = 1.0 / (2.0 / distance - state.velocity.length_squared() / gm);
    let (cos, sin) =
        (1.0 - distance / axis, state.position.dot(state.velocity) / (gm * axis).sqrt());
    let closed = axis > 1e-30 && (cos * cos + sin * sin).sqrt() <= MOST_ECCENTRIC;
    closed.then_some((axis, cos, sin))
}

/// The orbits of particles. One that has none stays at the centre.
pub fn lay(states: &[StateVector], gm: f64) -> Vec<Ellipses> {
    let mut blocks = vec![Ellipses::default(); states.len().div_ceil(LANES)];
    in_parallel(&mut blocks, 512, |first, blocks| {
        for (block, states) in blocks.iter_mut().zip(states[first * LANES..].chunks(LANES)) {
            for (lane, &state) in states.iter().enumerate() {
                block.set(lane, state, gm);
            }
        }
    });
    blocks
}

impl Ellipses {
    fn set(&mut self, lane: usize, state: StateVector, gm: f64) {
        let Some((axis, e_cos, e_sin)) = ellipse(state, gm) else { return };
        let (e, anomaly) = ((e_cos * e_cos + e_sin * e_sin).sqrt(), libm::atan2(e_sin, e_cos));
        let ((sin, cos), motion) = (libm::sincos(anomaly), (gm / axis).sqrt() / axis);
        let (along, across) = (state.position / (1.0 - e_cos), state.velocity / motion);
        self.major.set_stage(lane, along * cos - across * sin);
        self.minor.set_stage(lane, along * sin + across * (cos - e));
        self.eccentricity[lane] = e;
        (self.phase[lane], self.rate[lane]) = ((anomaly - e_sin) / TAU, motion / TAU);
    }

    /// The sine and cosine of the eccentric anomaly, by Householder's method of the fourth order
    /// from a [`first_guess`]. Most belts take two rounds, and most rings one.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn anomaly<S: Simd>(&self, simd: S, seconds: f64) -> (f64x8<S>, f64x8<S>) {
        let (e, one) = (row(simd, &self.eccentricity), f64x8::splat(simd, 1.0));
        let turns = row(simd, &self.rate) * seconds + row(simd, &self.phase);
        let mean = (turns - turns.round_ties_even()) * TAU;
        let (mut anomaly, mut rounds) = (first_guess(simd, mean, e), 1);
        loop {
            let (sin, cos) = sin_cos(simd, anomaly);
            let (bend, twist) = (e * sin, e * cos);
            let (miss, slope) = (mean - anomaly + bend, one - twist);
            let (square, curve) = (slope * slope, miss * bend);
            let change = miss * (square + curve * 0.5)
                / (slope * (square + curve) + twist * (miss * miss) * (1.0 / 6.0));
            if change.abs().simd_lt(slope * SETTLED).all_true() || rounds == MOST_ROUNDS {
                let half = change * change * 0.5;
                let (keep, turn) = (one - half, change - change * half * (1.0 / 3.0));
                return (sin * keep + cos * turn, cos * keep - sin * turn);
            }
            (anomaly, rounds) = (anomaly + change, rounds + 1);
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn positions<S: Simd>(&self, simd: S, seconds: f64) -> Lanes<S> {
        let (sin, cos) = self.anomaly(simd, seconds);
        let along = cos - row(simd, &self.eccentricity);
        self.major.load(simd).times(along) + self.minor.load(simd).times(sin)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn state<S: Simd>(&self, simd: S, lane: usize, seconds: f64) -> StateVector {
        let (sin, cos) = self.anomaly(simd, seconds);
        let (sin, cos, e) = (sin[lane], cos[lane], self.eccentricity[lane]);
        let (major, minor) = (self.major.stage(lane), self.minor.stage(lane));
        let rate = TAU * self.rate[lane] / (1.0 - e * cos);
        StateVector::new(major * (cos - e) + minor * sin, (minor * cos - major * sin) * rate)
    }
}

/// The eccentric anomaly to the second order in `e`, with a parabola for the sine and a line for
/// the cosine. For a long ellipse it is Danby's guess, from which the iteration always converges.
#[cfg_attr(not(unoptimised), inline(always))]
fn first_guess<S: Simd>(simd: S, mean: f64x8<S>, e: f64x8<S>) -> f64x8<S> {
    let one = f64x8::splat(simd, 1.0);
    let cos = one - mean.abs() * (4.0 / TAU);
    let sin = one - cos * cos;
    let share = e.simd_lt(0.5).select(sin * (one + e * cos), f64x8::splat(simd, 0.85));
    mean + (e * share).copysign(mean)
}

/// The eight coefficients of a Taylor series with alternating signs, from this power up by twos.
const fn taylor(first: usize) -> [f64; 8] {
    let (mut terms, mut index) = ([1.0; 8], 0);
    let (mut factorial, mut power) = (1.0, 0);
    while index < 8 {
        while power < first + 2 * index {
            power += 1;
            factorial *= power as f64;
        }
        terms[index] = if index % 2 == 0 { 1.0 } else { -1.0 } / factorial;
        index += 1;
    }
    terms
}

/// Estrin's scheme, whose chains are half as long as Horner's.
#[cfg_attr(not(unoptimised), inline(always))]
fn series<S: Simd>(c: &[f64; 8], x: f64x8<S>) -> f64x8<S> {
    let square = x * x;
    let low = (x * c[1] + c[0]) + (x * c[3] + c[2]) * square;
    let high = (x * c[5] + c[4]) + (x * c[7] + c[6]) * square;
    low + high * (square * square)
}

/// For angles up to a little over π: the series of a quarter of the angle, doubled twice.
#[cfg_attr(not(unoptimised), inline(always))]
fn sin_cos<S: Simd>(simd: S, angle: f64x8<S>) -> (f64x8<S>, f64x8<S>) {
    let (quarter, one) = (angle * 0.25, f64x8::splat(simd, 1.0));
    let square = quarter * quarter;
    let sin = quarter * series(&const { taylor(1) }, square);
    let cos = one - square * series(&const { taylor(2) }, square);
    let (sin, cos) = ((sin + sin) * cos, one - (sin + sin) * sin);
    ((sin + sin) * cos, one - (sin + sin) * sin)
}
