//! A predicted path and its events.

use core::ops::Range;

use bevy::prelude::*;

use crate::{engine::BodyId, gravity::OrbitEvent, orbit::StateVector, units::WorldTime};

/// A body at one moment of a [`Prediction`].
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[non_exhaustive]
pub struct PathPoint {
    /// The world time.
    pub time: WorldTime,
    /// Relative to where the [frame](Prediction::frame) is at that time, in world axes and units.
    pub state: StateVector,
    /// Its mass, which burns lower.
    pub mass: f64,
}

/// Why a [`Prediction`] goes no further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum Ending {
    /// It has reached its horizon.
    Horizon,
    /// It has made as many orbits as were asked for.
    Orbits,
    /// The body hits another.
    Impact,
    /// The body that it is relative to has merged into another.
    FrameLost,
    /// It has used all the work or all the points that one prediction may.
    Limit,
    /// The body lands, and has nothing more planned.
    Landing,
}

/// What a body will do if no new input comes: its points and events are those of the flight, bit
/// for bit.
///
/// It begins when it was computed, so on an entity its first part is soon in the past.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Prediction {
    pub(super) frame: Option<BodyId>,
    /// Never empty.
    pub(super) points: Vec<PathPoint>,
    pub(super) events: Vec<OrbitEvent>,
    /// The index of the point after each gap.
    pub(super) gaps: Vec<usize>,
    pub(super) ending: Ending,
}

impl Prediction {
    /// The body that the points are relative to, or `None` for world space.
    pub fn frame(&self) -> Option<BodyId> {
        self.frame
    }

    /// The path in order of time. It turns by about 2° from point to point, and has a point at
    /// each event.
    pub fn points(&self) -> &[PathPoint] {
        &self.points
    }

    /// The body's events in order of time, as the messages that will report them.
    pub fn events(&self) -> &[OrbitEvent] {
        &self.events
    }

    /// The events later than `time`.
    pub fn events_after(&self, time: WorldTime) -> &[OrbitEvent] {
        &self.events[self.events.partition_point(|event| event.time() <= time)..]
    }

    /// The world time that it was computed from.
    pub fn start(&self) -> WorldTime {
        self.points[0].time
    }

    /// The world time of its last point.
    pub fn end(&self) -> WorldTime {
        self.points[self.points.len() - 1].time
    }

    /// The spans that it has flown but has no points or apsides in. A path leaves one where it would
    /// otherwise use up its points while the body only goes round, waiting for a manoeuvre.
    pub fn gaps(&self) -> impl Iterator<Item = Range<WorldTime>> {
        self.gaps.iter().map(|&after| self.points[after - 1].time..self.points[after].time)
    }

    /// Why it goes no further.
    pub fn ending(&self) -> Ending {
        self.ending
    }

    /// The body at any time from the start to the end that is in none of the [gaps](Self::gaps).
    /// Between points, this is a cubic through the two on either side.
    pub fn at(&self, time: WorldTime) -> Option<PathPoint> {
        let next = self.points.partition_point(|point| point.time < time);
        let to = *self.points.get(next)?;
        if to.time == time {
            return Some(to);
        }
        let from = self.points[next.checked_sub(1).filter(|_| !self.gaps.contains(&next))?];
        let seconds = (to.time - from.time).span_secs();
        let share = (time - from.time).span_secs() / seconds;
        let (leaving, arriving) = (from.state.velocity, to.state.velocity);
        let mean = (to.state.position - from.state.position) / seconds;
        // Hermite's cubic, by powers of the share.
        let second = 3.0 * mean - 2.0 * leaving - arriving;
        let third = leaving + arriving - 2.0 * mean;
        let state = StateVector::new(
            from.state.position + (leaving + (second + third * share) * share) * (share * seconds),
            leaving + (2.0 * second + 3.0 * third * share) * share,
        );
        Some(PathPoint { time, state, mass: from.mass + (to.mass - from.mass) * share })
    }
}
