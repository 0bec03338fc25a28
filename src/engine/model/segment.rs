//! One stretch of one body's path, and reading it at any moment.

use core::ops::Range;

use bevy::math::DVec3;
use serde::Serialize;

use super::{Attitude, BodyId, Kepler};
use crate::engine::numeric::tables::{self, Row};
use crate::engine::numeric::{CompensatedState, Stages, larger};
use crate::orbit::StateVector;
use crate::units::WorldTime;

/// A rider is followed in pieces of this many seconds at the least, however fast its carrier spins.
const SHORTEST_RIDE: f64 = 2.5e-3;
static NO_STAGES: Stages = Stages([[0.0; 8]; 3]);

/// A body's state at the start of a step and, once the step runs, its curve. A closed form needs no
/// steps, and runs until it is cut.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Segment {
    pub start: WorldTime,
    /// The body, or the barycentre of a system, that the segment is relative to.
    pub anchor: Option<BodyId>,
    pub state: CompensatedState,
    pub step: Step,
    /// It follows from the rest of the state, so files leave it out.
    #[serde(skip)]
    pub curve: Curve,
    #[serde(skip)]
    pub bounds: Bounds,
}

/// The shape of a running segment.
#[derive(Clone, Copy, Debug)]
pub enum Curve {
    /// The accelerations at the stages of a step.
    Polynomial(Stages),
    Line,
    Conic(Kepler),
    /// A place in the axes of a carrier that turns.
    Ride(Attitude, DVec3),
}

impl Default for Curve {
    fn default() -> Self {
        Self::Polynomial(Stages::default())
    }
}

/// What a running segment stays within, to rule out events without searching for them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bounds {
    pub acceleration: f64,
    /// A sphere around the whole segment, relative to its anchor.
    pub centre: DVec3,
    pub radius: f64,
    /// Whether the search for events has shown that the anchor is the primary throughout.
    pub keeps_primary: bool,
}

/// A step is computed only when time moves past its start, so that many edits at one instant
/// cost one step, and equal runs have equal states.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Step {
    /// After a cut, where the last step says nothing about the next.
    Fresh,
    /// After a whole step, with the seconds that it proposes for this one.
    Proposed(f64),
    Running {
        length: WorldTime,
        next: f64,
    },
}

impl Step {
    /// The seconds to try first for this step, under a cap.
    pub fn allowed(self, cap: f64) -> f64 {
        if let Self::Proposed(seconds) = self { seconds.min(cap) } else { cap }
    }
}

/// The weights that read one moment from any segment of one step.
#[derive(Clone, Copy)]
pub struct Moment {
    pub seconds: f64,
    pub position: Row,
    pub velocity: Row,
}

impl Moment {
    #[inline(always)]
    pub fn new(seconds: f64, length: f64) -> Self {
        Self {
            seconds,
            position: tables::weights(&tables::DENSE_POSITION, seconds / length),
            velocity: tables::weights(&tables::DENSE_VELOCITY, seconds / length),
        }
    }

    pub fn end(length: f64) -> Self {
        Self { seconds: length, position: tables::END_POSITION, velocity: tables::END_VELOCITY }
    }

    /// The displacement from a straight line, and the change of velocity.
    #[inline(always)]
    pub fn bend(&self, acceleration: &Stages) -> (DVec3, DVec3) {
        (
            acceleration.weigh(&self.position) * (self.seconds * self.seconds),
            acceleration.weigh(&self.velocity) * self.seconds,
        )
    }
}

impl Segment {
    pub fn new(start: WorldTime, anchor: Option<BodyId>, state: CompensatedState) -> Self {
        Self {
            start,
            anchor,
            state,
            step: Step::Fresh,
            curve: Curve::default(),
            bounds: Bounds::default(),
        }
    }

    /// Sets the step running, with the accelerations that it was solved to.
    #[inline]
    pub fn run(&mut self, step: Step, acceleration: &Stages) {
        (self.step, self.curve) = (step, Curve::Polynomial(*acceleration));
        let seconds = self.seconds();
        // A step is too short for the acceleration to double between these stages.
        let size = |stage| acceleration.stage(stage).abs().element_sum();
        let strongest = 2.0 * larger(size(0), larger(size(4), size(7)));
        let drift = self.state.velocity.value() * (seconds / 2.0);
        self.bounds = Bounds {
            acceleration: strongest,
            centre: self.state.position.value() + drift,
            radius: drift.length() + strongest * seconds * seconds / 2.0,
            keeps_primary: false,
        };
    }

    /// Sets a closed form running. Unless a length is stored, it runs until the end of time.
    pub fn follow(&mut self, curve: Curve) {
        if self.length().is_none() {
            self.step = Step::Running { length: WorldTime::MAX - self.start, next: 1.0 };
        }
        self.curve = curve;
        let drift = self.state.velocity.value() * (self.seconds() / 2.0);
        let (acceleration, centre, radius) = match curve {
            Curve::Conic(kepler) => {
                let (low, high) = kepler.shell();
                (kepler.gm() / (low * low), DVec3::ZERO, high)
            }
            Curve::Ride(attitude, offset) => {
                (attitude.spin.length_squared() * offset.length(), DVec3::ZERO, offset.length())
            }
            _ => (0.0, self.state.position.value() + drift, drift.length()),
        };
        self.bounds = Bounds { acceleration, centre, radius, keeps_primary: false };
    }

    /// Whether it is a closed form, and not the polynomial of a step.
    #[inline]
    pub fn is_closed(&self) -> bool {
        !matches!(self.curve, Curve::Polynomial(_))
    }

    /// Whether it runs until it is cut.
    pub fn is_endless(&self) -> bool {
        self.length().is_some() && self.end() == WorldTime::MAX
    }

    /// The accelerations at the stages, which are zero for a closed form.
    #[inline(always)]
    pub fn stages(&self) -> &Stages {
        if let Curve::Polynomial(stages) = &self.curve { stages } else { &NO_STAGES }
    }

    /// The least and the greatest distance from the anchor, if it goes round that in a closed form.
    pub fn shell(&self) -> Option<(f64, f64)> {
        match &self.curve {
            Curve::Conic(kepler) => Some(kepler.shell()),
            Curve::Ride(..) => Some((self.bounds.radius, self.bounds.radius)),
            Curve::Polynomial(_) | Curve::Line => None,
        }
    }

    /// Seconds in which it turns by under a radian anywhere in a span. A step is short enough as it is.
    pub fn time_scale(&self, span: &Range<WorldTime>) -> f64 {
        match &self.curve {
            Curve::Conic(kepler) => kepler.time_scale(span.start, span.end),
            Curve::Ride(attitude, _) => attitude.spin.length_recip().max(SHORTEST_RIDE),
            Curve::Polynomial(_) | Curve::Line => f64::INFINITY,
        }
    }

    /// The times of the step, or of the [`piece`] of a closed form that holds `time`.
    pub fn piece_at(&self, time: WorldTime) -> Range<WorldTime> {
        let whole = self.start..self.end();
        if self.is_closed() { piece(whole, time, |span| self.time_scale(span)) } else { whole }
    }

    /// The acceleration relative to the anchor, at a moment of this segment or at the end of the last.
    pub fn acceleration_at(&self, time: WorldTime) -> DVec3 {
        match &self.curve {
            Curve::Conic(kepler) => {
                let position = kepler.at(time).position;
                return position * (-kepler.gm() / (position.length_squared() * position.length()));
            }
            Curve::Ride(attitude, _) => return attitude.spin.cross(self.at(time).velocity.value()),
            Curve::Polynomial(_) | Curve::Line => {}
        }
        let theta = self
            .length()
            .map_or(1.0, |length| (time - self.start).span_secs() / length.span_secs());
        self.stages().weigh(&tables::weights(&tables::DENSE_ACCELERATION, theta))
    }

    /// The length of the step, if it runs.
    pub fn length(&self) -> Option<WorldTime> {
        match self.step {
            Step::Running { length, .. } => Some(length),
            Step::Fresh | Step::Proposed(_) => None,
        }
    }

    /// The length of the step in seconds, or zero if it does not run.
    #[inline]
    pub fn seconds(&self) -> f64 {
        self.length().unwrap_or_default().span_secs()
    }

    /// The last moment that can be read from this segment.
    pub fn end(&self) -> WorldTime {
        self.start + self.length().unwrap_or_default()
    }

    /// The state relative to the anchor, at the moment of this segment that is nearest to `time`.
    pub fn at(&self, time: WorldTime) -> CompensatedState {
        match self.length() {
            Some(length) if time > self.start => {
                let since = (time - self.start).min(length);
                match &self.curve {
                    Curve::Polynomial(_) => {
                        self.read(&Moment::new(since.span_secs(), length.span_secs()))
                    }
                    Curve::Line => self.read(&Moment::end(since.span_secs())),
                    Curve::Conic(kepler) => kepler.at(self.start + since).into(),
                    Curve::Ride(attitude, offset) => {
                        let position = attitude.at(self.start + since) * *offset;
                        StateVector::new(position, attitude.spin.cross(position)).into()
                    }
                }
            }
            _ => self.state,
        }
    }

    /// The state at a moment of a polynomial or a line.
    #[inline(always)]
    pub fn read(&self, moment: &Moment) -> CompensatedState {
        let CompensatedState { position, velocity } = self.state;
        let (bend, gained) = moment.bend(self.stages());
        let (drift, lost) = exact_product(velocity.value(), moment.seconds);
        let rest = lost + velocity.low() * moment.seconds;
        CompensatedState {
            position: position.plus(drift, rest).plus(bend, DVec3::ZERO),
            velocity: velocity.plus(gained, DVec3::ZERO),
        }
    }

    /// As [`Self::read`] to within a rounding, at half the cost.
    #[inline(always)]
    pub fn read_plain(&self, moment: &Moment) -> StateVector {
        let (start, (bend, gained)) = (self.state.value(), moment.bend(self.stages()));
        let moved = start.velocity * moment.seconds + bend;
        StateVector::new(start.position + moved, start.velocity + gained)
    }

    /// Moves on to the start of the next step, given the [`Moment::end`] of its step.
    #[inline(always)]
    pub fn finish(&mut self, end: &Moment) {
        if let Step::Running { length, next } = self.step {
            self.state = if self.is_closed() { self.at(self.end()) } else { self.read(end) };
            self.start = self.start + length;
            self.step = Step::Proposed(next);
        }
    }
}

/// The stages of the cubic that joins two states.
#[inline]
pub fn hermite(start: &CompensatedState, end: &CompensatedState, seconds: f64) -> Stages {
    let change = end.relative_to(start);
    let bend = (change.position / seconds - start.velocity.value()) / seconds;
    let mean = change.velocity / seconds;
    let (first, slope) = (bend * 6.0 - mean * 2.0, mean * 6.0 - bend * 12.0);
    let mut stages = Stages::default();
    for (stage, node) in tables::NODES.into_iter().enumerate() {
        stages.set_stage(stage, first + slope * node);
    }
    stages
}

/// The piece of `whole` that holds `time` and is no longer than its own time scale.
///
/// Unless `whole` is short enough, it is the longest such cell of a grid of powers of two that is
/// fixed in world time. So a path falls into the same pieces whenever it is looked at.
pub fn piece(
    whole: Range<WorldTime>,
    time: WorldTime,
    time_scale: impl Fn(&Range<WorldTime>) -> f64,
) -> Range<WorldTime> {
    let fits = |span: &Range<WorldTime>| (span.end - span.start).span_secs() <= time_scale(span);
    if fits(&whole) {
        return whole;
    }
    let time = time.min(whole.end - WorldTime::from_attos(1)).max(whole.start);
    let longest = WorldTime::from_span_secs(time_scale(&(time..time))).as_attos().max(1).ilog2();
    let cell = |bits: u32| {
        let start = time.as_attos() >> bits << bits;
        WorldTime::from_attos(start)..WorldTime::from_attos(start + (1 << bits))
    };
    let found = (1..=longest + 1).rev().map(cell).find(fits).unwrap_or_else(|| cell(0));
    found.start.max(whole.start)..found.end.min(whole.end)
}

/// Dekker's error-free product. A planet's drift in a step is far longer than its moon's orbit,
/// so rounding it would be the largest error in that orbit.
#[inline(always)]
fn exact_product(vector: DVec3, factor: f64) -> (DVec3, DVec3) {
    #[inline(always)]
    fn halves(value: DVec3) -> (DVec3, DVec3) {
        let spread = value * 134_217_729.0;
        let high = spread - (spread - value);
        (high, value - high)
    }
    let product = vector * factor;
    let ((a, a_low), (b, b_low)) = (halves(vector), halves(DVec3::splat(factor)));
    (product, ((a * b - product) + a * b_low + a_low * b) + a_low * b_low)
}
