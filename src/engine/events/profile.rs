//! The distance between two bodies over a stretch of time, cut into pieces in which it only rises
//! or only falls. Every event is a turning point of it, or a crossing inside one piece.

use fearless_simd::{f64x8, prelude::*};

use crate::engine::model::{Moment, Segment, State};
use crate::engine::numeric::tables::{self, Row};
use crate::engine::numeric::{CompensatedState, Lanes, first_root, lanes};
use crate::engine::topology::Edge;
use crate::orbit::StateVector;
use crate::units::WorldTime;

/// A step is at most a radian of any orbit in it, so each of this many parts holds at most one
/// turning point.
const PARTS: usize = 4;
/// A radial speed below this share of the speed is noise, so a circular orbit has no apsides.
const LEVEL: f64 = 1e-10;
/// Below this share it is rounding, and the search for a turning point can get no closer.
const ROUNDING: f64 = 4e-16;

/// The most segments in a difference of positions: a rider, its craft and their planet, twice.
const MOST_TERMS: usize = 6;

#[derive(Clone, Copy)]
struct Term<'a> {
    segment: &'a Segment,
    subtracted: bool,
    /// Seconds from the start of the segment to that of the window.
    since: f64,
    length: f64,
}

/// One body relative to another, from the start of a window.
#[derive(Clone, Copy)]
pub struct Path<'a>([Option<Term<'a>>; MOST_TERMS]);

/// The time in which the segments of two bodies both run.
#[derive(Clone, Copy)]
pub struct Window {
    pub start: WorldTime,
    pub end: WorldTime,
}

impl Window {
    pub fn of(a: &Segment, b: &Segment) -> Self {
        Self { start: a.start.max(b.start), end: a.end().min(b.end()) }
    }

    pub fn seconds(&self) -> f64 {
        (self.end - self.start).span_secs()
    }

    /// The world time of a moment. An event never falls on the start, which is already past.
    pub fn time(&self, seconds: f64) -> WorldTime {
        (self.start + WorldTime::from_span_secs(seconds).max(WorldTime::from_attos(1)))
            .min(self.end)
    }
}

impl<'a> Path<'a> {
    /// The segments that lead from `origin` to `body`. Those above their common anchor cancel.
    pub fn new(state: &'a State, body: usize, origin: usize, start: WorldTime) -> Self {
        Self::on(state, body, &state.bodies[body].segment, origin, start)
    }

    /// As [`Self::new`], with `body` on another segment that has the anchor of its present one.
    pub fn on(
        state: &'a State,
        body: usize,
        own_segment: &'a Segment,
        origin: usize,
        start: WorldTime,
    ) -> Self {
        let chain = |index| {
            core::iter::successors(Some(index), |&index: &usize| {
                state.index(state.bodies[index].segment.anchor?)
            })
        };
        let side = |own, other, subtracted| {
            chain(own).take_while(move |&index| chain(other).all(|shared| shared != index)).map(
                move |index| {
                    let segment =
                        if index == body { own_segment } else { &state.bodies[index].segment };
                    let length = segment.seconds();
                    Term { segment, subtracted, since: (start - segment.start).span_secs(), length }
                },
            )
        };
        let mut terms = side(body, origin, false).chain(side(origin, body, true));
        Self(core::array::from_fn(|_| terms.next()))
    }

    pub fn at(&self, seconds: f64) -> StateVector {
        // A body around its anchor: nothing cancels, so plain precision is enough.
        if let [Some(Term { segment, subtracted: false, since, length }), None, ..] = self.0
            && since + seconds != 0.0
        {
            return segment.read_plain(&Moment::new(since + seconds, length));
        }
        let mut sum = None;
        for term in self.0.iter().flatten() {
            let seconds = term.since + seconds;
            let state = if seconds == 0.0 {
                term.segment.state
            } else {
                term.segment.read(&Moment::new(seconds, term.length))
            };
            sum = Some(match (sum, term.subtracted) {
                (None, false) => state,
                (Some(sum), false) => sum + state,
                (sum, true) => sum.unwrap_or(CompensatedState::default()) - state,
            });
        }
        sum.map(|sum| sum.value()).unwrap_or_default()
    }

    /// A bound on the acceleration along it.
    pub fn strongest(&self) -> f64 {
        self.0.iter().flatten().map(|term| term.segment.bounds.acceleration).sum()
    }
}

/// The ends of the [`PARTS`] of a step, and their middles.
const EIGHTHS: Row = [0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 1.0];

/// Whether a segment of `seconds` clearly only rises or only falls from its anchor, and stays above
/// `radius`. Its [`Profile`] would then show nothing, at several times the cost.
#[inline(always)]
pub fn is_uneventful<S: Simd>(simd: S, segment: &Segment, seconds: f64, radius: f64) -> bool {
    let (start, theta) = (segment.state.value(), lanes::row(simd, &EIGHTHS));
    let times = theta * seconds;
    let bending = lanes::dense(simd, &tables::DENSE_POSITION, theta, times * times);
    let gaining = lanes::dense(simd, &tables::DENSE_VELOCITY, theta, times);
    let position = Lanes::line(start.position, start.velocity, times)
        + segment.acceleration.weigh_lanes(&bending);
    let velocity = Lanes::splat(simd, start.velocity) + segment.acceleration.weigh_lanes(&gaining);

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
}

impl<'a> Profile<'a> {
    pub fn new(path: Path<'a>, sphere: Option<(Path<'a>, Edge)>, seconds: f64) -> Self {
        let mut profile = Self { path, sphere, knots: Default::default(), count: 0 };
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

    pub fn turns(&self) -> impl Iterator<Item = (f64, Turn)> {
        self.knots[..self.count]
            .iter()
            .filter_map(|&(reading, turn)| Some((reading.seconds, turn?)))
    }

    fn pieces(&self) -> impl Iterator<Item = (Reading, Reading)> {
        self.knots[..self.count].windows(2).map(|pair| (pair[0].0, pair[1].0))
    }

    fn crossing(&self, (from, to): (Reading, Reading), level: f64) -> f64 {
        let sign = if to.value > level { 1.0 } else { -1.0 };
        let side = |reading: Reading| (reading.seconds, sign * (reading.value - level));
        if side(from).1 >= 0.0 {
            return from.seconds;
        }
        first_root(side(from), side(to), |at| side(self.read(at)).1)
    }

    /// The moments at which the distance crosses `radius`, or the sphere, and whether inward.
    ///
    /// `just_crossed` gives the direction of a crossing that happened at the very start. Rounding may
    /// have left the body a hair short of it, and it must not happen again.
    pub fn crossings(
        &self,
        radius: f64,
        just_crossed: Option<bool>,
    ) -> impl Iterator<Item = (f64, bool)> {
        let (level, start) = (radius * radius, self.knots[0].0);
        let at_edge = (start.value - level).abs() <= 1e-9 * start.distance_squared;
        let mut inside = just_crossed.filter(|_| at_edge).unwrap_or(start.value <= level);
        self.pieces().filter_map(move |piece| {
            let was_inside = core::mem::replace(&mut inside, piece.1.value <= level);
            (inside != was_inside).then(|| (self.crossing(piece, level), inside))
        })
    }

    /// The moments at which solid bodies with these radii in sum press into each other.
    pub fn contacts(&self, radius: f64) -> impl Iterator<Item = f64> {
        let level = radius * radius;
        let pressing = move |(from, to): &(Reading, Reading)| {
            to.value <= level && (to.slope < -to.noise || from.slope < -from.noise)
        };
        self.pieces().filter(pressing).map(move |piece| self.crossing(piece, level))
    }

    /// Whether they start deeper inside each other than rounding explains.
    pub fn starts_inside(&self, radius: f64) -> bool {
        self.knots[0].0.value < radius * radius * (1.0 - 1e-9)
    }
}
