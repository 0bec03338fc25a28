//! Samples a body's recent path from the integrator's steps.
//!
//! It walks back from the present and stops when it has a trail's length, so the cost is bounded
//! however many orbits a frame spans.

use core::ops::RangeInclusive;

use bevy::math::DVec3;

use super::path::{BEND, angle, turn};
use crate::engine::BodyId;
use crate::orbit::{Conic, StateVector};
use crate::scene::{Reference, ShownSky};
use crate::units::WorldTime;

/// The turn between two samples. It is a little over [`BEND`], so that a path keeps nearly all.
const SPACING: f64 = 1.5 * BEND;
/// The most samples of one trail in one frame: enough for the longest trail.
const MOST_SAMPLES: usize = 12_000;
/// How often the way between two samples may be halved, to round the tight loops of a view's frame.
const MOST_HALVINGS: u32 = 5;

/// A body's path in a frame.
#[derive(Clone, Copy)]
pub(super) struct Track<'a> {
    pub sky: &'a ShownSky<'a>,
    pub id: BodyId,
    pub frame: Reference,
    /// Whether the frame is a view's, in which the path need be nothing like a conic.
    pub is_of_view: bool,
}

impl Track<'_> {
    fn state(self, time: WorldTime) -> Option<StateVector> {
        self.sky.state(self.id, self.frame, time)
    }

    /// When the step that holds `time` began. In a view's frame, whose bodies may be the faster
    /// ones, their steps count too.
    fn step_start(self, time: WorldTime) -> Option<WorldTime> {
        let start = |id| Some(self.sky.engine().step_at(id, time)?.start);
        let mut others = self.frame.bodies().filter(|_| self.is_of_view);
        others.try_fold(start(self.id)?, |latest, id| Some(latest.max(start(id)?)))
    }

    /// The radians by which the frame turns from `start` to `end`.
    fn sweep(self, start: WorldTime, end: WorldTime) -> Option<f64> {
        if !self.is_of_view {
            return Some(0.0);
        }
        Some(self.frame.pose(self.sky.engine(), end)?.spin.length() * (end - start).span_secs())
    }

    fn conic(self, state: StateVector) -> Option<Conic> {
        let centre = self.frame.bodies().next().filter(|_| !self.is_of_view)?;
        Conic::new(state, self.sky.engine().orbit_gm(self.id, centre)?).ok()
    }
}

/// A part of a path.
pub(super) struct Stretch {
    /// Newest first.
    pub states: Vec<StateVector>,
    /// Whether it reaches back to the start of the time asked for.
    pub is_whole: bool,
    /// Whether its oldest part is a conic, which meets the true path only roughly.
    pub is_estimate: bool,
    turned: f64,
    length: f64,
}

impl Stretch {
    /// Adds an older state. Returns `None` once no more are wanted.
    fn add(&mut self, state: StateVector) -> Option<()> {
        self.turned += turn(self.states.last()?.velocity, state.velocity);
        self.states.push(state);
        (self.turned <= self.length && self.states.len() < MOST_SAMPLES).then_some(())
    }

    /// Adds the state at `time`, and before it those between there and `later`, the time of the
    /// last one added, if the path turns sharply.
    fn go_back(
        &mut self,
        track: Track,
        later: WorldTime,
        time: WorldTime,
        halvings: u32,
    ) -> Option<()> {
        let state = track.state(time)?;
        if halvings == 0 || angle(self.states.last()?.velocity, state.velocity) <= 2.0 * SPACING {
            return self.add(state);
        }
        let middle = time + WorldTime::from_attos((later - time).as_attos() / 2);
        self.go_back(track, later, middle, halvings - 1)?;
        self.go_back(track, middle, time, halvings - 1)
    }

    /// Goes back along the steps. Returns `None` if it stops short of `since`.
    fn follow_steps(&mut self, track: Track, since: WorldTime, mut end: WorldTime) -> Option<()> {
        let halvings = if track.is_of_view { MOST_HALVINGS } else { 0 };
        while end > since {
            let (later, just_before) = (*self.states.last()?, end - WorldTime::from_attos(1));
            let start = track.step_start(just_before)?.max(since);
            if start >= end {
                return self.follow_conic(&track.conic(later)?, (end - since).span_secs());
            }
            let last = track.state(just_before)?;
            if is_jump(last.position, later.position) {
                return None;
            }
            // A step is short enough that the path bends about evenly through it.
            let bend = angle(track.state(start)?.velocity, last.velocity);
            let pieces = (bend.max(track.sweep(start, end)?) / SPACING).ceil().max(1.0) as i128;
            let piece = (end - start).as_attos() / pieces;
            for n in (0..pieces).rev() {
                let time = start + WorldTime::from_attos(piece * n);
                self.go_back(track, end, time, halvings)?;
                end = time;
            }
        }
        Some(())
    }

    /// Goes back along a conic, which stands in for steps that are no longer remembered.
    fn follow_conic(&mut self, conic: &Conic, seconds: f64) -> Option<()> {
        let mut back = 0.0;
        while back < seconds {
            let StateVector { position, velocity } = *self.states.last()?;
            let pull = conic.gm() / position.length_squared();
            let crossing = position.length() / velocity.length();
            let turning = velocity.length() / pull;
            back = (back + SPACING * turning.min(4.0 * crossing)).min(seconds);
            self.add(Some(conic.state_after(-back)).filter(StateVector::is_finite)?)?;
        }
        self.is_estimate = true;
        Some(())
    }
}

/// Whether two positions at one moment differ by more than rounding, as when an edit moves a body.
pub(super) fn is_jump(from: DVec3, to: DVec3) -> bool {
    from.distance(to) > 1e-9 * from.length().max(to.length())
}

/// A track during `times`, or its last `length` radians of turning.
pub(super) fn retrace(
    track: Track,
    times: RangeInclusive<WorldTime>,
    length: f64,
) -> Option<Stretch> {
    let (since, end) = times.into_inner();
    let states = vec![track.state(end)?];
    let mut stretch = Stretch { states, is_whole: false, is_estimate: false, turned: 0.0, length };
    stretch.is_whole = stretch.follow_steps(track, since, end).is_some();
    Some(stretch)
}
