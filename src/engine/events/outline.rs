//! A cubic close to each craft's segment, which rules out most collisions between craft at once.
//!
//! A segment in low orbit is thousands of kilometres long, so its bounding sphere meets a good part of
//! all others. The cubic also knows *when* the craft is where.

use bevy::math::DVec3;
use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use crate::engine::model::Body;
use crate::engine::numeric::tables::{self, Row};
use crate::engine::numeric::{Lanes, lanes};
use crate::units::WorldTime;

/// The cubic is within this times `h²` times the root mean square of what a line misses of the
/// acceleration. It is the Cauchy–Schwarz bound on the Legendre terms of degrees 2 to 7.
const MISS: f64 = 0.08;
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
    cubic: [DVec3; 4],
    /// A bound on the cubic's speed.
    speed: f64,
    /// A bound on the cubic's acceleration.
    pub strongest: f64,
    /// How far from the cubic the middle of the body can be.
    pub miss: f64,
    pub radius: f64,
}

impl Outline {
    pub fn new(Body { properties, segment, .. }: &Body) -> Self {
        let (start, seconds) =
            (segment.start.span_secs(), (segment.end() - segment.start).span_secs());
        let (weights, from_middle) = (tables::END_VELOCITY, tables::NODES.map(|node| node - 0.5));
        let mean = segment.stages().weigh(&weights);
        let rise =
            segment.stages().weigh(&core::array::from_fn(|j| 12.0 * weights[j] * from_middle[j]));
        let missed = core::array::from_fn(|j| {
            segment.stages().stage(j).distance_squared(mean + rise * from_middle[j])
        });
        let (position, velocity) = (segment.state.position.value(), segment.state.velocity.value());
        let first = mean - rise * 0.5;
        // The velocity stays inside the triangle of its Bézier points.
        let points = [velocity, velocity + first * (seconds / 2.0), velocity + mean * seconds];
        let speed = points.into_iter().map(DVec3::length).fold(0.0, f64::max);
        Self {
            since: segment.start,
            start,
            end: start + seconds,
            cubic: [position, velocity, first * 0.5, rise / (6.0 * seconds)],
            speed,
            strongest: first.length().max((first + rise).length()),
            radius: properties.radius,
            miss: MISS * seconds * seconds * tables::dot(&weights, &missed).sqrt()
                + ROUNDING * (position.length() + speed * (start + seconds)),
        }
    }

    /// The cubic's position and velocity this many seconds into the segment.
    #[inline]
    pub fn state(&self, seconds: f64) -> (DVec3, DVec3) {
        let [position, velocity, second, third] = self.cubic;
        (
            position + (velocity + (second + third * seconds) * seconds) * seconds,
            velocity + (second * 2.0 + third * (3.0 * seconds)) * seconds,
        )
    }

    /// False only if two bodies with the same anchor cannot touch while both their steps run.
    pub fn may_touch(&self, level: Level, other: &Self) -> bool {
        dispatch!(level, simd => self.come_close(simd, other))
    }

    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, times: f64x8<S>) -> Lanes<S> {
        let (since, [position, velocity, second, third]) = (times - self.start, self.cubic);
        (Lanes::line(second, third, since).times(since) + Lanes::splat(simd, velocity)).times(since)
            + Lanes::splat(simd, position)
    }

    /// A bit for each of eight parts of `width` seconds, set if the two may touch in it.
    #[inline(always)]
    fn close_parts<S: Simd>(&self, simd: S, other: &Self, from: f64, width: f64) -> u64 {
        let times = lanes::row(simd, &MIDDLES) * width + from;
        let gap = self.at(simd, times) - other.at(simd, times);
        let reach = self.radius
            + self.miss
            + other.radius
            + other.miss
            + (self.speed + other.speed) * (width / 2.0);
        gap.dot(gap).simd_le(reach * reach).to_bitmask()
    }

    #[inline(always)]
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
