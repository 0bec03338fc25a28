//! The steps of a satellite that follows SGP4.
//!
//! A step is the polynomial through ten of the model's positions, the first and the last at its
//! ends, so the path is continuous and no error builds up. Its velocity is the rate of that path.

use bevy::math::DVec3;

use super::craft::room;
use crate::engine::model::{Segment, Step};
use crate::engine::numeric::{Stages, Work, tables};
use crate::engine::topology::World;
use crate::orbit::sgp4::{GM, Model, teme};
use crate::orbit::{ElementSet, ElementSetError, StateVector};
use crate::units::{Epoch, WorldTime};

/// The Chebyshev–Lobatto points of [0, 1]: as many as a segment has degrees of freedom.
const SAMPLES: [f64; 10] = [
    0.0,
    0.030_153_689_607_045_8,
    0.116_977_778_440_511,
    0.25,
    0.413_175_911_166_535,
    0.586_824_088_833_465,
    0.75,
    0.883_022_221_559_489,
    0.969_846_310_392_954,
    1.0,
];
/// Where a step is compared with the model: between samples, and twice, as the error can change sign.
const CHECKS: [f64; 2] = [0.33, 0.67];
/// The longest step, in radians of a circular orbit at the satellite's height.
const LONGEST_ARC: f64 = 0.5;
/// For this many seconds the model's axes turn steadily, to 1e-11 rad, so their ends are enough.
const STEADY_TURN: f64 = 2000.0;
/// Steps are halved down to this many seconds, which is how closely a decay is timed.
const SHORTEST: f64 = 1.0;
/// The km by which a step may miss the model, and more for each minute from the
/// epoch, as the rounding of the model's angles grows.
const TOLERANCE: [f64; 2] = [1e-6, 4e-12];

/// A stretch of path in km and in world axes, as Newton's divided differences over [`SAMPLES`].
struct Stretch {
    seconds: f64,
    differences: [DVec3; 10],
}

impl Stretch {
    /// The longest stretch from a date that keeps to the model. It does not depend on where the
    /// step must end, since a fit to a very short span would give rounding noise for a velocity.
    fn find(set: &ElementSet, date: Epoch) -> Result<Self, ElementSetError> {
        let (model, minutes) = (Model::new(set), set.minutes_to(date));
        let (start, axes) = (model.state(minutes)?, teme::to_world(date));
        let radius = start.position.length();
        let mut seconds = (LONGEST_ARC * radius * (radius / GM).sqrt()).ceil();
        loop {
            let axes_at = |share| teme::to_world(date + WorldTime::from_span_secs(share * seconds));
            let turn = (seconds <= STEADY_TURN).then(|| axes_at(1.0) - axes);
            let position = |share: f64| {
                let state = model.state(minutes + share * seconds / 60.0)?;
                Ok(turn.map_or_else(|| axes_at(share), |turn| axes + turn * share) * state.position)
            };
            let tried = Self::through(seconds, position).and_then(|stretch| {
                let [one, other] =
                    CHECKS.map(|at| position(at).map(|it| it.distance(stretch.at(at)[0])));
                let miss = one?.max(other?);
                Ok((miss <= TOLERANCE[0] + TOLERANCE[1] * minutes.abs()).then_some(stretch))
            });
            match tried {
                Ok(Some(stretch)) => return Ok(stretch),
                _ if seconds > SHORTEST => seconds = (seconds / 2.0).ceil(),
                Err(error) => return Err(error),
                // The model jumps, as some deep-space orbits do. Fall freely up to the jump's far side.
                Ok(None) => {
                    let (place, velocity) = (axes * start.position, axes * start.velocity);
                    let fall = place * (-0.5 * GM / (radius * radius * radius));
                    let after = |time: f64| place + (velocity + fall * time) * time;
                    return Self::through(seconds, |share| Ok(after(share * seconds)));
                }
            }
        }
    }

    fn through(
        seconds: f64,
        position: impl Fn(f64) -> Result<DVec3, ElementSetError>,
    ) -> Result<Self, ElementSetError> {
        let mut differences = [DVec3::ZERO; 10];
        for (difference, share) in differences.iter_mut().zip(SAMPLES) {
            *difference = position(share)?;
        }
        for order in 1..SAMPLES.len() {
            for k in (order..SAMPLES.len()).rev() {
                differences[k] =
                    (differences[k] - differences[k - 1]) / (SAMPLES[k] - SAMPLES[k - order]);
            }
        }
        Ok(Self { seconds, differences })
    }

    /// The position, velocity and acceleration at a share of the stretch.
    fn at(&self, share: f64) -> [DVec3; 3] {
        let [mut value, mut slope, mut bend] = [DVec3::ZERO; 3];
        for (&difference, sample) in self.differences.iter().zip(SAMPLES).rev() {
            let x = share - sample;
            bend = bend * x + slope * 2.0;
            slope = slope * x + value;
            value = value * x + difference;
        }
        [value, slope / self.seconds, bend / (self.seconds * self.seconds)]
    }

    /// A segment made to run along the first part of the stretch, with `km` world units to the km.
    fn run(&self, mut segment: Segment, length: WorldTime, km: f64) -> Segment {
        let ([position, velocity, _], seconds) = (self.at(0.0), length.span_secs());
        let mut acceleration = Stages::default();
        for (stage, node) in tables::NODES.into_iter().enumerate() {
            acceleration.set_stage(stage, self.at(node * seconds / self.seconds)[2] * km);
        }
        segment.state = StateVector::new(position * km, velocity * km).into();
        segment.run(Step::Running { length, next: self.seconds }, &acceleration);
        segment
    }
}

/// A present or future segment set running, or why the model has no further path. `None` for a body
/// that does not follow SGP4.
pub fn begin(
    world: &World,
    index: usize,
    segment: Segment,
    work: &mut Work,
) -> Option<Result<Segment, ElementSetError>> {
    let (set, (date, km)) =
        (world.properties(index).element_set()?, world.calendar(segment.start)?);
    work.add(step_cost(&set, date));
    Some(Stretch::find(&set, date).map(|stretch| {
        let length = WorldTime::from_span_secs(stretch.seconds);
        // Its sky depends on where it starts, which the model says.
        let whole = stretch.run(segment, length, km);
        let room = room(world, index, &whole);
        if room < length { stretch.run(segment, room, km) } else { whole }
    }))
}

/// Computes a step in progress again, if the model holds for all of it.
pub fn redo(world: &World, set: &ElementSet, segment: Segment) -> Option<Segment> {
    let ((date, km), length) = (world.calendar(segment.start)?, segment.length()?);
    let stretch = Stretch::find(set, date).ok()?;
    (length <= WorldTime::from_span_secs(stretch.seconds)).then(|| stretch.run(segment, length, km))
}

/// The work of a step. An orbit slow enough to resonate is integrated from its epoch.
fn step_cost(set: &ElementSet, date: Epoch) -> usize {
    let half_days = if set.mean_motion < 2.2 { set.minutes_to(date).abs() / 720.0 } else { 0.0 };
    32 + half_days.min(1e5) as usize
}
