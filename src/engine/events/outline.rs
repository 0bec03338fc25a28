//! A quintic close to each craft's segment, which rules out most collisions between craft at once.
//!
//! A segment in low orbit is thousands of kilometres long, so its bounding sphere meets a good part of
//! all others. The quintic also knows *when* the craft is where.

use bevy::math::DVec3;
use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use crate::engine::model::Body;
use crate::engine::numeric::tables::{self, Row};
use crate::engine::numeric::{Lanes, lanes};
use crate::orbit::StateVector;
use crate::units::WorldTime;

/// The quintic is within this times `h²` times the root mean square of what a cubic misses of the
/// acceleration. It is the Cauchy–Schwarz bound on the Legendre terms of degrees 4 to 7.
const MISS: f64 = 0.06;

/// The share of lengths and times that is allowed for rounding.
const ROUNDING: f64 = 1e-14;
const MIDDLES: Row = [0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5];

#[derive(Clone, Copy)]
pub struct Outline {
    /// The start of the segment that it was drawn for.
    pub since: WorldTime,
    /// Its start and its end in seconds of world time.
    start: f64,
    end: f64,
    /// The coefficients of the powers of the seconds since the start.
    powers: [DVec3; 6],
    /// A bound on the quintic's acceleration.
    pub strongest: f64,
    /// How far from the quintic the middle of the body can be.
    pub miss: f64,
    pub radius: f64,
}

impl Outline {
    pub fn new(Body { properties, segment, .. }: &Body) -> Self {
        let (start, seconds) = (segment.start.span_secs(), segment.seconds());
        let (weights, x) = (tables::END_VELOCITY, tables::NODES.map(|node| 2.0 * node - 1.0));
        let legendre =
            [[1.0; 8], x, x.map(|x| 1.5 * x * x - 0.5), x.map(|x| (2.5 * x * x - 1.5) * x)];
        let [a, b, c, d] = core::array::from_fn(|degree| {
            let scale = (2 * degree + 1) as f64;
            segment
                .stages()
                .weigh(&core::array::from_fn(|j| scale * weights[j] * legendre[degree][j]))
        });
        let missed = core::array::from_fn(|j| {
            let fit = a + b * legendre[1][j] + c * legendre[2][j] + d * legendre[3][j];
            segment.stages().stage(j).distance_squared(fit)
        });
        let StateVector { position, velocity } = segment.state.value();
        let strongest = (a - b).length().max((a + b).length()) + c.length() + d.length();
        let (speed, rate) = (velocity.length() + strongest * seconds, 1.0 / seconds);
        Self {
            since: segment.start,
            start,
            end: start + seconds,
            powers: [
                position,
                velocity,
                (a - b + c - d) * 0.5,
                (b * (1.0 / 3.0) - c + d * 2.0) * rate,
                (c * 0.5 - d * 2.5) * (rate * rate),
                d * (rate * rate * rate),
            ],
            strongest,
            radius: properties.radius,
            miss: MISS * seconds * seconds * tables::dot(&weights, &missed).sqrt()
                + ROUNDING * (position.length() + speed * (start + seconds)),
        }
    }

    /// The quintic's position and velocity this many seconds into the segment.
    #[inline]
    pub fn state(&self, seconds: f64) -> (DVec3, DVec3) {
        let horner = |(value, rate): (DVec3, DVec3), power: &DVec3| {
            (value * seconds + *power, rate * seconds + value)
        };
        self.powers[..5].iter().rev().fold((self.powers[5], DVec3::ZERO), horner)
    }

    /// False only if two bodies with the same anchor cannot touch while both their steps run.
    pub fn may_touch(&self, level: Level, other: &Self) -> bool {
        dispatch!(level, simd => self.come_close(simd, other))
    }

    /// As [`Self::state`], at eight world times.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn states<S: Simd>(&self, simd: S, times: f64x8<S>) -> [Lanes<S>; 2] {
        let (mut value, mut rate) = (Lanes::splat(simd, self.powers[5]), Lanes::zero(simd));
        let since = times - self.start;
        for &power in self.powers[..5].iter().rev() {
            (value, rate) =
                (value.times(since) + Lanes::splat(simd, power), rate.times(since) + value);
        }
        [value, rate]
    }

    /// A bit for each of eight parts of `width` seconds, set if the two may touch in it.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn close_parts<S: Simd>(&self, simd: S, other: &Self, from: f64, width: f64) -> u64 {
        let (times, half) = (lanes::row(simd, &MIDDLES) * width + from, width / 2.0);
        let (own, theirs) = (self.states(simd, times), other.states(simd, times));
        let (gap, velocity) = (own[0] - theirs[0], own[1] - theirs[1]);
        let time = -gap.dot(velocity) / (velocity.dot(velocity) + f64::MIN_POSITIVE);
        let limit = f64x8::splat(simd, half);
        let time = time.simd_lt(-limit).select(-limit, time.simd_gt(limit).select(limit, time));
        let nearest = gap + velocity.times(time);
        let bend = (self.strongest + other.strongest) * half * half / 2.0;
        let reach = self.radius + self.miss + other.radius + other.miss + bend;
        !nearest.dot(nearest).simd_gt(reach * reach).to_bitmask() & 0xff
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn come_close<S: Simd>(&self, simd: S, other: &Self) -> bool {
        let from = self.start.max(other.start);
        let width = (self.end.min(other.end) - from).max(0.0) / 8.0;
        let mut close = self.close_parts(simd, other, from, width);
        while close != 0 {
            let part = from + width * f64::from(close.trailing_zeros());
            if self.close_parts(simd, other, part, width / 8.0) != 0 {
                return true;
            }
            close &= close - 1;
        }
        false
    }
}
