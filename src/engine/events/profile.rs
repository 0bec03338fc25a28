//! The distance between two bodies over a stretch of time, cut into pieces in which it only rises
//! or only falls. Every event is a turning point of it, or a crossing inside one piece.

use core::ops::Range;

use fearless_simd::{f64x8, prelude::*};

use super::path::Path;
use crate::engine::model::Segment;
use crate::engine::numeric::tables::{self, Row, Table};
use crate::engine::numeric::{Lanes, first_root, lanes};
use crate::engine::topology::Edge;
use crate::orbit::StateVector;
use crate::units::WorldTime;

/// A step or a piece is at most a radian of any orbit in it, so each of this many parts holds at most one
/// turning point.
const PARTS: usize = 4;
/// A radial speed below this share of the speed is noise, so a circular orbit has no apsides.
const LEVEL: f64 = 1e-10;
/// Below this share it is rounding, and the search for a turning point can get no closer.
const ROUNDING: f64 = 4e-16;

/// The ends of the [`PARTS`] of a step, and their middles.
const EIGHTHS: Row = [0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 1.0];

/// [`lanes::dense`] at the [`EIGHTHS`].
const fn at_eighths(table: &Table) -> Table {
    let (mut sums, mut term) = ([[0.0; 8]; 8], 0);
    while term < 512 {
        let (power, stage, lane) = (7 - term / 64, term / 8 % 8, term % 8);
        sums[stage][lane] = sums[stage][lane] * (2.0 * EIGHTHS[lane] - 1.0) + table[power][stage];
        term += 1;
    }
    sums
}

/// Whether a segment of `seconds` clearly only rises or only falls from its anchor, and stays above
/// `radius`. Its [`Profile`] would then show nothing, at several times the cost.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn is_uneventful<S: Simd>(simd: S, segment: &Segment, seconds: f64, radius: f64) -> bool {
    const BENDING: Table = at_eighths(&tables::DENSE_POSITION);
    const GAINING: Table = at_eighths(&tables::DENSE_VELOCITY);
    let (start, times) = (segment.state.value(), lanes::row(simd, &EIGHTHS) * seconds);
    let bend =
        segment.stages().weigh_lanes(&lanes::scaled(simd, &BENDING, 1.0)).times(times * times);
    let gain = segment.stages().weigh_lanes(&lanes::scaled(simd, &GAINING, 1.0)).times(times);
    let position = Lanes::line(start.position, start.velocity, times) + bend;
    let velocity = Lanes::splat(simd, start.velocity) + gain;

    // The margins are far above rounding, so that this never disagrees with the profile.
    let (level, floor) = (4.0 * LEVEL * LEVEL, radius * radius * (1.0 + LEVEL));
    let (square, slope) = (position.dot(position), position.dot(velocity));
    let (first_square, first) =
        (start.position.length_squared(), start.position.dot(start.velocity));
    let steady = (slope * first).simd_gt(f64x8::splat(simd, 0.0))
        & (slope * slope).simd_gt(square * velocity.dot(velocity) * level);
    (steady & square.simd_gt(floor)).all_true()
        && first * first > first_square * start.velocity.length_squared() * level
        && first_square > floor
}

#[derive(Clone, Copy, Default)]
struct Reading {
    seconds: f64,
    /// The square of the distance, less that of the sphere's radius if there is one.
    value: f64,
    /// Half the rate of `value`.
    slope: f64,
    /// The size of `slope` that is noise.
    noise: f64,
    distance_squared: f64,
}

/// A turning point of the distance.
#[derive(Clone, Copy, PartialEq)]
pub enum Turn {
    Nearest,
    Farthest,
}

pub struct Profile<'a> {
    path: Path<'a>,
    /// A sphere of influence around the origin, with the path of the heavier body that sizes it.
    sphere: Option<(Path<'a>, Edge)>,
    knots: [(Reading, Option<Turn>); 2 * PARTS + 1],
    count: usize,
    window: Range<WorldTime>,
}

impl<'a> Profile<'a> {
    pub fn new(
        path: &Path<'a>,
        sphere: Option<(&Path<'a>, Edge)>,
        window: &Range<WorldTime>,
    ) -> Self {
        let (path, seconds) = (path.from(window.start), (window.end - window.start).span_secs());
        let sphere = sphere.map(|(span, edge)| (span.from(window.start), edge));
        let mut profile =
            Self { path, sphere, knots: Default::default(), count: 0, window: window.clone() };
        let mut before = profile.read(0.0);
        profile.push(before, None);
        for part in 1..=PARTS {
            let after = profile.read(seconds * part as f64 / PARTS as f64);
            for (turn, sign) in [(Turn::Nearest, 1.0), (Turn::Farthest, -1.0)] {
                let (low, high) =
                    ((before.seconds, sign * before.slope), (after.seconds, sign * after.slope));
                if low.1 < -before.noise && high.1 >= -after.noise {
                    let at = if high.1 < 0.0 {
                        high.0
                    } else {
                        first_root(low, high, |at| {
                            let Reading { slope, noise, .. } = profile.read(at);
                            if slope.abs() < noise * (ROUNDING / LEVEL) {
                                0.0
                            } else {
                                sign * slope
                            }
                        })
                    };
                    profile.push(profile.read(at), Some(turn));
                }
            }
            profile.push(after, None);
            before = after;
        }
        profile
    }

    pub fn start(&self) -> WorldTime {
        self.window.start
    }

    /// The world time of a moment. An event never falls on the start, which is already past.
    fn time(&self, seconds: f64) -> WorldTime {
        let since = WorldTime::from_span_secs(seconds).max(WorldTime::from_attos(1));
        (self.window.start + since).min(self.window.end)
    }

    fn push(&mut self, reading: Reading, turn: Option<Turn>) {
        self.knots[self.count] = (reading, turn);
        self.count += 1;
    }

    fn read(&self, seconds: f64) -> Reading {
        let StateVector { position, velocity } = self.path.at(seconds);
        let distance_squared = position.length_squared();
        let noise = LEVEL * (distance_squared * velocity.length_squared()).sqrt();
        let (mut value, mut slope) = (distance_squared, position.dot(velocity));
        if let Some((path, edge)) = &self.sphere {
            let (square, growth) = edge.square(&path.at(seconds));
            (value, slope) = (value - square, slope - growth);
        }
        Reading { seconds, value, slope, noise, distance_squared }
    }

    pub fn turns(&self) -> impl Iterator<Item = (WorldTime, Turn)> {
        self.knots[..self.count]
            .iter()
            .filter_map(|&(reading, turn)| Some((self.time(reading.seconds), turn?)))
    }

    fn pieces(&self) -> impl Iterator<Item = (Reading, Reading)> {
        self.knots[..self.count].windows(2).map(|pair| (pair[0].0, pair[1].0))
    }

    fn crossing(&self, (from, to): (Reading, Reading), level: f64) -> WorldTime {
        let sign = if to.value > level { 1.0 } else { -1.0 };
        let side = |reading: Reading| (reading.seconds, sign * (reading.value - level));
        if side(from).1 >= 0.0 {
            return self.time(from.seconds);
        }
        self.time(first_root(side(from), side(to), |at| side(self.read(at)).1))
    }

    /// The moments at which the distance crosses `radius`, or the sphere, and whether inward.
    ///
    /// `just_crossed` gives the direction of a crossing that happened at the very start. Rounding may
    /// have left the body a hair short of it, and it must not happen again.
    pub fn crossings(
        &self,
        radius: f64,
        just_crossed: Option<bool>,
    ) -> impl Iterator<Item = (WorldTime, bool)> {
        let (level, start) = (radius * radius, self.knots[0].0);
        let at_edge = (start.value - level).abs() <= 1e-9 * start.distance_squared;
        let mut inside = just_crossed.filter(|_| at_edge).unwrap_or(start.value <= level);
        self.pieces().filter_map(move |piece| {
            let was_inside = core::mem::replace(&mut inside, piece.1.value <= level);
            (inside != was_inside).then(|| (self.crossing(piece, level), inside))
        })
    }

    /// The moments at which solid bodies with these radii in sum press into each other.
    pub fn contacts(&self, radius: f64) -> impl Iterator<Item = WorldTime> {
        let level = radius * radius;
        let pressing = move |(from, to): &(Reading, Reading)| {
            to.value <= level && (to.slope < -to.noise || from.slope < -from.noise)
        };
        self.pieces().filter(pressing).map(move |piece| self.crossing(piece, level))
    }

    pub fn least_distance(&self) -> f64 {
        let knots = self.knots[..self.count].iter();
        knots.map(|knot| knot.0.distance_squared).fold(f64::INFINITY, f64::min).sqrt()
    }

    /// Whether they start deeper inside each other than rounding explains.
    pub fn starts_inside(&self, radius: f64) -> bool {
        self.knots[0].0.value < radius * radius * (1.0 - 1e-9)
    }
}
