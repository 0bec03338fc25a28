//! Finding where a quantity changes its sign, given only a bound on how quickly it can change.
//!
//! The quantity is looked at on a fine grid that is fixed in its piece of the path. A sweep leaps
//! over all points at which the sign is sure to hold, so it finds the first point with another sign
//! wherever it sets out from. Only what is thinner than a cell of the grid can be missed.

use core::ops::Range;

use crate::engine::numeric::first_root;
use crate::units::WorldTime;

/// The readings of one sweep, after which the rest is put off.
const MOST_READINGS: usize = 64;

#[derive(Clone, Copy)]
pub struct Reading {
    /// Below zero it is inside.
    pub value: f64,
    /// For how long the sign is sure to hold.
    pub seconds: f64,
}

/// The seconds in which something at this speed, under this acceleration, cannot cover a distance.
pub fn time_to_cover(distance: f64, speed: f64, acceleration: f64) -> f64 {
    if distance > 0.0 {
        2.0 * distance / (speed + (speed * speed + 2.0 * acceleration * distance).sqrt())
    } else {
        0.0
    }
}

/// A quantity along one piece of a path.
pub trait Gauge {
    /// At this many seconds into the piece.
    fn read(&self, seconds: f64) -> Reading;

    /// The longest that a cell of the grid may be, in seconds.
    fn cell(&self) -> f64;
}

/// A change of sign.
#[derive(Clone, Copy)]
pub struct Crossing {
    pub time: WorldTime,
    pub is_inward: bool,
    /// Whether it came sooner than the gauge had promised.
    pub is_early: bool,
}

/// Where a sweep takes the quantity to be at its start, whatever it reads there.
#[derive(Clone, Copy)]
pub enum Start {
    AsRead,
    /// It has just crossed at the start of the piece, inward if true, and rounding may hide that.
    Crossed(bool),
    /// Outside, so that being inside is a crossing at once.
    Outside,
}

/// Sweeps a span of a piece up to its first crossing. Returns the time reached, and that crossing.
pub fn sweep(
    gauge: &impl Gauge,
    piece: &Range<WorldTime>,
    span: Range<WorldTime>,
    start: Start,
) -> (WorldTime, Option<Crossing>) {
    let bits = WorldTime::from_span_secs(gauge.cell()).as_attos().clamp(1, 1 << 100).ilog2();
    let floor = |offset: WorldTime| WorldTime::from_attos(offset.as_attos() >> bits << bits);
    let (cell, length) = (WorldTime::from_attos(1 << bits), piece.end - piece.start);
    let mut at = floor(span.start - piece.start);
    let mut here = gauge.read(at.span_secs());
    let mut is_inside = match start {
        Start::Crossed(is_inward) if at == WorldTime::ZERO => is_inward,
        Start::Outside => false,
        _ => here.value < 0.0,
    };
    for _ in 0..MOST_READINGS {
        let is_sure = is_inside == (here.value < 0.0);
        let leap =
            floor(WorldTime::from_span_secs(if is_sure { here.seconds.min(1e18) } else { 0.0 }));
        let next = (at + leap.max(cell)).min(length);
        let there = gauge.read(next.span_secs());
        if (there.value < 0.0) != is_inside {
            is_inside = !is_inside;
            let (sign, from) = (if is_inside { -1.0 } else { 1.0 }, at.span_secs());
            let ends = [(0.0, sign * here.value), ((next - at).span_secs(), sign * there.value)];
            let root =
                || first_root(ends[0], ends[1], |since| sign * gauge.read(from + since).value);
            let since = if is_sure { WorldTime::from_span_secs(root()) } else { next - at };
            let time = piece.start + (at + since.max(WorldTime::from_attos(1))).min(next);
            if time > span.start {
                let crossing = Crossing { time, is_inward: is_inside, is_early: leap > cell };
                return (time.min(span.end), Some(crossing));
            }
        }
        (at, here) = (next, there);
        if piece.start + at >= span.end {
            break;
        }
    }
    ((piece.start + at).min(span.end), None)
}
