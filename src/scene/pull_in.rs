//! The curve that brings any distance from the eye into a range that `f32` can draw.
//!
//! Up to [`NEAR`] it is the identity. Beyond, it is `NEAR + ROOM·u/(u + FOLDS)` with
//! `u = ln(1 + (distance − NEAR)/KNEE)`. The logarithm keeps the depth order of bodies at any
//! distance, the fraction bounds it, and the slope is 1 on both sides of `NEAR`.

use core::f64::consts::{LN_2, SQRT_2};

use fearless_simd::{f64x8, prelude::*};

/// Nothing within this distance of the eye is moved.
pub(super) const NEAR: f64 = 40_000.0;
/// The eye counts as no farther from the origin than this.
pub(super) const EYE_RANGE: f64 = 10_000.0;
/// What the limit of 100,000 leaves for everything else.
const ROOM: f64 = 100_000.0 - EYE_RANGE - NEAR;
/// The e-folds of distance that use half of the room. With 8, `f32` still tells apart distances
/// that differ by 2 parts in 100,000 at 30 au and one unit a metre.
const FOLDS: f64 = 8.0;
const KNEE: f64 = ROOM / FOLDS;

/// The factor by which something at this true distance is brought closer and shrunk.
pub(super) fn shrink(distance: f64) -> f64 {
    if distance <= NEAR {
        return 1.0;
    }
    let folds = libm::log1p((distance - NEAR) / KNEE);
    (NEAR + ROOM * (1.0 - FOLDS / (folds + FOLDS))) / distance
}

/// [`shrink`] for eight distances, to a part in 1e9.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn shrink_lanes<S: Simd>(simd: S, distance: f64x8<S>) -> f64x8<S> {
    /// A whole number put into the low bits of this one is added to it.
    const WHOLE: f64 = (1_u64 << 52) as f64;
    let grown = (distance - NEAR) * (1.0 / KNEE) + 1.0;
    // With `grown = rest·2^n` and `rest` near 1, the logarithm is `n·ln 2 + 2·artanh(ratio)`.
    let exponent = (grown * SQRT_2).to_bits() >> 52;
    let power = f64x8::from_bits(exponent << 52);
    let doublings = f64x8::from_bits(exponent | WHOLE.to_bits()) - (WHOLE + 1023.0);
    let ratio = (grown - power) / (grown + power);
    let square = ratio * ratio;
    let series =
        (((square * (2.0 / 9.0) + 2.0 / 7.0) * square + 0.4) * square + 2.0 / 3.0) * square;
    let folds = doublings * LN_2 + ratio * (series + 2.0);
    let pulled = (folds * (NEAR + ROOM) + NEAR * FOLDS) / ((folds + FOLDS) * distance);
    distance.simd_le(NEAR).select(f64x8::splat(simd, 1.0), pulled)
}

/// The factor that undoes [`shrink`] for something drawn at this distance.
pub(super) fn stretch(drawn: f64) -> f64 {
    /// Keeps the result finite for a point at or past the edge, where nothing is drawn.
    const MOST_FOLDS: f64 = 200.0;
    if drawn <= NEAR {
        return 1.0;
    }
    let used = ((drawn - NEAR) / ROOM).min(1.0);
    let folds = (FOLDS * used / (1.0 - used)).min(MOST_FOLDS);
    (NEAR + KNEE * libm::expm1(folds)) / drawn
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(distance: f64) -> f64 {
        distance * shrink(distance)
    }

    #[test]
    fn farther_is_drawn_farther_within_the_limit_and_can_be_undone() {
        let (mut distance, mut last) = (1.0, 0.0);
        while distance < 1e80 {
            let now = drawn(distance);
            assert!(last < now && now < 90_000.0, "{distance} is drawn at {now}");
            assert!((now * stretch(now) / distance - 1.0).abs() < 1e-11, "{distance}");
            (distance, last) = (distance * 1.1, now);
        }
    }

    #[test]
    fn the_pull_begins_without_a_kink() {
        assert!((drawn(NEAR + 1.0) - drawn(NEAR) - 1.0).abs() < 1e-3);
    }

    #[test]
    fn a_point_past_the_edge_is_finitely_far() {
        assert!(stretch(90_000.0).is_finite() && stretch(1e9).is_finite());
    }
}
