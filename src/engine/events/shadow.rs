//! The shadow that a sphere casts in the light of a star.

use core::ops::Range;

use super::path::Path;
use super::sweep::{Gauge, Reading, time_to_cover};
use crate::units::WorldTime;

/// A graze that is shorter than this share of the caster's radius can be missed.
const SHORTEST_GRAZE: f64 = 1.0 / 64.0;

/// How far a body is outside one of the two cones that touch both a star and a caster.
pub struct Cone<'a> {
    /// The body and the star from the caster, each with a bound on its acceleration.
    paths: [(Path<'a>, f64); 2],
    seconds: f64,
    caster: f64,
    /// The star's radius for the penumbra, and minus that for the umbra.
    star: f64,
}

impl<'a> Cone<'a> {
    pub fn new(paths: [&Path<'a>; 2], piece: &Range<WorldTime>, caster: f64, star: f64) -> Self {
        let paths = paths.map(|path| (path.from(piece.start), path.strongest_in(piece)));
        Self { paths, seconds: (piece.end - piece.start).span_secs(), caster, star }
    }

    /// The distance outside, and bounds on its speed and its acceleration.
    fn measure(&self, seconds: f64) -> (f64, f64, f64) {
        let [(body, own), (star, theirs)] =
            self.paths.each_ref().map(|it| (it.0.at(seconds), it.1));
        let (span, away) = (star.position.length(), -star.position.normalize_or_zero());
        let sin = ((self.caster + self.star) / span).clamp(-1.0, 1.0);
        let cos = (1.0 - sin * sin).sqrt();
        let (behind, aside) = (body.position.dot(away), body.position.cross(away).length());
        // The cone begins where it touches the caster.
        let outside = (aside * cos - behind * sin - self.caster).max(-behind * cos - aside * sin);
        let lever = 2.0 * body.position.length() / span;
        (outside, body.velocity.length() + lever * star.velocity.length(), own + lever * theirs)
    }
}

impl Gauge for Cone<'_> {
    fn read(&self, seconds: f64) -> Reading {
        let (value, speed, acceleration) = self.measure(seconds);
        // The lever grows in a leap, by less than the half allows for.
        Reading { value, seconds: time_to_cover(value.abs() / 2.0, speed, acceleration) }
    }

    fn cell(&self) -> f64 {
        let (_, speed, acceleration) = self.measure(0.0);
        let length =
            SHORTEST_GRAZE * self.caster.max(1e-4 * self.paths[0].0.at(0.0).position.length());
        time_to_cover(length, speed + (acceleration * self.seconds).min(speed), acceleration)
    }
}
