//! One step of one body's path, and reading it at any moment.

use bevy::math::DVec3;
use serde::Serialize;

use super::BodyId;
use crate::engine::numeric::tables::{self, Row};
use crate::engine::numeric::{CompensatedState, Stages, larger};
use crate::orbit::StateVector;
use crate::units::WorldTime;

/// A body's state at the start of a step and, once the step runs, its polynomial.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Segment {
    pub start: WorldTime,
    /// The body that the segment is relative to.
    pub anchor: Option<BodyId>,
    pub state: CompensatedState,
    pub step: Step,
    /// The accelerations at the stages. They follow from the rest, so files leave them out.
    #[serde(skip)]
    pub acceleration: Stages,
    #[serde(skip)]
    pub bounds: Bounds,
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
    seconds: f64,
    position: Row,
    velocity: Row,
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
            acceleration: Stages::default(),
            bounds: Bounds::default(),
        }
    }

    /// Sets the step running, with the accelerations that it was solved to.
    #[inline]
    pub fn run(&mut self, step: Step, acceleration: &Stages) {
        (self.step, self.acceleration) = (step, *acceleration);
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

    /// The acceleration relative to the anchor, at a moment of this segment or at the end of the last.
    pub fn acceleration_at(&self, time: WorldTime) -> DVec3 {
        let theta = self
            .length()
            .map_or(1.0, |length| (time - self.start).span_secs() / length.span_secs());
        self.acceleration.weigh(&tables::weights(&tables::DENSE_ACCELERATION, theta))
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
                let seconds = (time - self.start).min(length).span_secs();
                self.read(&Moment::new(seconds, length.span_secs()))
            }
            _ => self.state,
        }
    }

    #[inline(always)]
    pub fn read(&self, moment: &Moment) -> CompensatedState {
        let CompensatedState { position, velocity } = self.state;
        let (bend, gained) = moment.bend(&self.acceleration);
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
        let (start, (bend, gained)) = (self.state.value(), moment.bend(&self.acceleration));
        let moved = start.velocity * moment.seconds + bend;
        StateVector::new(start.position + moved, start.velocity + gained)
    }

    /// Moves on to the start of the next step, given the [`Moment::end`] of its step.
    #[inline(always)]
    pub fn finish(&mut self, end: &Moment) {
        if let Step::Running { length, next } = self.step {
            self.state = self.read(end);
            self.start = self.start + length;
            self.step = Step::Proposed(next);
        }
    }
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
