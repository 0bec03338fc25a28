//! One body as seen from another: the segments between them, and what can be ruled out on them.

use core::ops::Range;

use bevy::math::DVec3;
use fearless_simd::{Level, dispatch};
use smallvec::SmallVec;

use crate::engine::model::{BodyId, Curve, Moment, Segment};
use crate::engine::numeric::CompensatedState;
use crate::engine::topology::World;
use crate::orbit::StateVector;
use crate::units::WorldTime;

#[derive(Clone, Copy)]
struct Term<'a> {
    segment: &'a Segment,
    subtracted: bool,
    /// Seconds from the start of the segment to that of the path.
    since: f64,
    length: f64,
}

/// One body relative to another. Moments on it are counted in seconds from its `start`.
#[derive(Clone)]
pub struct Path<'a> {
    terms: SmallVec<[Term<'a>; 4]>,
    start: WorldTime,
    simd: Level,
}

impl<'a> Path<'a> {
    /// The segments that lead from one body or barycentre to another, each given with its own
    /// segment. Those above their common anchor cancel.
    pub fn new(world: &'a World, to: (BodyId, &'a Segment), from: (BodyId, &'a Segment)) -> Self {
        let chain = |end| {
            core::iter::successors(Some(end), |(_, segment): &(BodyId, &'a Segment)| {
                Some((segment.anchor?, world.segment(segment.anchor?)?))
            })
        };
        let mut terms = SmallVec::new();
        for (own, other, subtracted) in [(to, from, false), (from, to, true)] {
            let apart = chain(own).take_while(|link| chain(other).all(|shared| shared.0 != link.0));
            terms.extend(apart.map(|(_, segment)| Term {
                segment,
                subtracted,
                since: 0.0,
                length: segment.seconds(),
            }));
        }
        Self { terms, start: WorldTime::ZERO, simd: world.simd }
    }

    fn segments(&self) -> impl Iterator<Item = &'a Segment> + Clone {
        self.terms.iter().map(|term| term.segment)
    }

    /// The part of a span in which all its segments run.
    pub fn window(&self, within: Range<WorldTime>) -> Range<WorldTime> {
        self.segments().fold(within, |span, it| span.start.max(it.start)..span.end.min(it.end()))
    }

    /// The same path with its seconds counted from `start`.
    pub fn from(&self, start: WorldTime) -> Self {
        let mut path = Self { terms: self.terms.clone(), start, simd: self.simd };
        path.terms
            .iter_mut()
            .for_each(|term| term.since = (start - term.segment.start).span_secs());
        path
    }

    /// Whether any of its segments goes round and round, and so must be followed in pieces.
    pub fn goes_round(&self) -> bool {
        self.segments().any(|segment| segment.shell().is_some())
    }

    pub fn time_scale(&self, span: &Range<WorldTime>) -> f64 {
        self.segments().map(|segment| segment.time_scale(span)).fold(f64::INFINITY, f64::min)
    }

    /// Its one segment, if it is that of a body around its anchor.
    pub fn sole_segment(&self) -> Option<&'a Segment> {
        if let [Term { segment, subtracted: false, .. }] = self.terms[..] {
            Some(segment)
        } else {
            None
        }
    }

    pub fn at(&self, seconds: f64) -> StateVector {
        // A body around its anchor: nothing cancels, so plain precision is enough.
        if let [Term { segment, subtracted: false, since, length }] = self.terms[..]
            && since + seconds != 0.0
            && !segment.is_closed()
        {
            return dispatch!(self.simd, _ => segment.read_plain(&Moment::new(since + seconds, length)));
        }
        let mut sum = None;
        for term in &self.terms {
            let state = match term.segment.curve {
                Curve::Polynomial(_) if term.since + seconds == 0.0 => term.segment.state,
                Curve::Polynomial(_) => {
                    term.segment.read(&Moment::new(term.since + seconds, term.length))
                }
                _ => term.segment.at(self.start + WorldTime::from_span_secs(seconds)),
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
        self.segments().map(|segment| segment.bounds.acceleration).sum()
    }

    /// A tighter one through a piece, in which a conic does not come twice as near as it starts.
    pub fn strongest_in(&self, piece: &Range<WorldTime>) -> f64 {
        let bounds = self.segments().map(|segment| match &segment.curve {
            Curve::Conic(_) => (4.0 * segment.acceleration_at(piece.start).length())
                .min(segment.bounds.acceleration),
            _ => segment.bounds.acceleration,
        });
        bounds.sum()
    }

    /// The state at `time` of the sum of the segments that reach further than `swing` from their
    /// anchors, a bound on its acceleration, and how far the others can add up to.
    fn outline(&self, states: &[StateVector], swing: f64) -> (StateVector, f64, f64) {
        let (mut sum, mut strongest, mut ball) = (StateVector::default(), 0.0, 0.0);
        for (term, &state) in self.terms.iter().zip(states) {
            match term.segment.shell() {
                Some((_, farthest)) if farthest <= swing => ball += farthest,
                _ => {
                    sum = if term.subtracted { sum - state } else { sum + state };
                    strongest += term.segment.bounds.acceleration;
                }
            }
        }
        (sum, strongest, ball)
    }

    fn states(&self, time: WorldTime) -> SmallVec<[StateVector; 4]> {
        self.segments().map(|segment| segment.at(time).value()).collect()
    }

    /// The least and the greatest distance through a span, by the triangle inequality alone.
    pub fn range(&self, span: &Range<WorldTime>) -> (f64, f64) {
        let (mut rest, mut strongest) = (StateVector::default(), 0.0);
        for term in self.terms.iter().filter(|term| term.segment.shell().is_none()) {
            let state = term.segment.at(span.start).value();
            rest = if term.subtracted { rest - state } else { rest + state };
            strongest += term.segment.bounds.acceleration;
        }
        let (distance, change) =
            (rest.position.length(), travel(&rest, strongest, (span.end - span.start).span_secs()));
        let shells = self
            .segments()
            .filter_map(Segment::shell)
            .chain([(distance - change, distance + change)]);
        let farthest: f64 = shells.clone().map(|shell| shell.1).sum();
        let outreach = |(at, (nearest, _)): (usize, (f64, f64))| {
            nearest
                - shells.clone().enumerate().filter(|it| it.0 != at).map(|it| it.1.1).sum::<f64>()
        };
        (shells.clone().enumerate().map(outreach).fold(0.0, f64::max), farthest)
    }

    /// Seconds from `time` for which the distance is sure to stay outside a band. A quick, small
    /// orbit counts as a ball where that shows more.
    pub fn clear_for(&self, time: WorldTime, (low, high): (f64, f64)) -> f64 {
        let states = self.states(time);
        let rounding = 1e-14 * states.iter().map(|state| state.position.length()).sum::<f64>();
        let swings = self.segments().filter_map(|segment| Some(segment.shell()?.1)).chain([-1.0]);
        let seconds = swings.map(|swing| {
            let (StateVector { position, velocity }, strongest, ball) =
                self.outline(&states, swing);
            let margin = (position.length() - high).max(low - position.length()) - ball - rounding;
            // Far outside, only the speed of approach can bring it nearer.
            let toward = -velocity.dot(position.normalize_or(DVec3::X));
            let speed = if position.length() > high { toward.max(0.0) } else { velocity.length() };
            if margin > 0.0 {
                2.0 * margin / (speed + (speed * speed + 2.0 * strongest * margin).sqrt())
            } else {
                0.0
            }
        });
        seconds.fold(0.0, f64::max)
    }
}

/// How far the distance of a pair can change in `seconds`, under a bound on its acceleration.
#[inline]
pub fn travel(gap: &StateVector, acceleration: f64, seconds: f64) -> f64 {
    (gap.velocity.abs().element_sum() + acceleration * seconds / 2.0) * seconds
}
