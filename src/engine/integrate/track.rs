//! Reading a segment at the stages of another body's step, which lies inside it.

use bevy::math::DVec3;
use fearless_simd::{f64x8, prelude::*};

use super::guess;
use crate::engine::model::{Curve, Moment, Segment};
use crate::engine::numeric::{Lanes, Stages, lanes, tables};
use crate::orbit::StateVector;
use crate::units::WorldTime;

/// Up to this many radians the series of a conic is as exact as Kepler's equation, and far quicker.
const SERIES_ARC: f64 = 0.015;

/// The displacement from the straight line through `state`, which is the segment's at `start`.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn bend<S: Simd>(
    simd: S,
    segment: &Segment,
    state: &StateVector,
    start: WorldTime,
    seconds: f64,
) -> Lanes<S> {
    let own_times = lanes::row(simd, &tables::NODES) * seconds;
    match &segment.curve {
        Curve::Polynomial(stages) => {
            let (since, length) = ((start - segment.start).span_secs(), segment.seconds());
            let (times, (bent, gained)) =
                (own_times + since, Moment::new(since, length).bend(stages));
            let weights =
                lanes::dense(simd, &tables::DENSE_POSITION, times * (1.0 / length), times * times);
            stages.weigh_lanes(&weights) - Lanes::line(bent, gained, own_times)
        }
        Curve::Conic(kepler) if seconds < SERIES_ARC * kepler.quickest() => {
            guess::conic_bend(simd, kepler.gm(), state, seconds)
        }
        _ => {
            sample(segment, start, seconds).load(simd)
                - Lanes::line(state.position, state.velocity, own_times)
        }
    }
}

fn sample(segment: &Segment, start: WorldTime, seconds: f64) -> Stages {
    let mut places = Stages::default();
    for (stage, node) in tables::NODES.into_iter().enumerate() {
        let time = start + WorldTime::from_span_secs(node * seconds);
        places.set_stage(stage, segment.at(time).position.value());
    }
    places
}

/// The acceleration of an attractor's segment, given its [`bend`].
#[cfg_attr(not(unoptimised), inline(always))]
pub fn acceleration<S: Simd>(
    simd: S,
    segment: &Segment,
    (state, bend): (&StateVector, Lanes<S>),
    start: WorldTime,
    seconds: f64,
) -> Lanes<S> {
    let own_times = lanes::row(simd, &tables::NODES) * seconds;
    if let Curve::Conic(kepler) = &segment.curve {
        let place = Lanes::line(state.position, state.velocity, own_times) + bend;
        return place.inverse_square() * -kepler.gm();
    }
    let theta = (own_times + (start - segment.start).span_secs()) * (1.0 / segment.seconds());
    let one = f64x8::splat(simd, 1.0);
    segment.stages().weigh_lanes(&lanes::dense(simd, &tables::DENSE_ACCELERATION, theta, one))
}

/// The weights for reading the polynomials of one outer step, which are the same for all of them.
pub struct Reading<S: Simd> {
    start: WorldTime,
    seconds: f64,
    /// The start and the length of the outer step.
    outer: (WorldTime, Option<WorldTime>),
    moment: Moment,
    bending: [f64x8<S>; 8],
    /// Those of the acceleration.
    pub weights: [f64x8<S>; 8],
}

impl<S: Simd> Reading<S> {
    /// For `seconds` from `start`, inside the step of `outer`.
    #[inline(always)]
    pub fn new(simd: S, outer: &Segment, start: WorldTime, seconds: f64) -> Self {
        let (since, length) = ((start - outer.start).span_secs(), outer.seconds());
        let times = lanes::row(simd, &tables::NODES) * seconds + since;
        let theta = times * (1.0 / length);
        Self {
            start,
            seconds,
            outer: (outer.start, outer.length()),
            moment: Moment::new(since, length),
            bending: lanes::dense(simd, &tables::DENSE_POSITION, theta, times * times),
            weights: lanes::dense(
                simd,
                &tables::DENSE_ACCELERATION,
                theta,
                f64x8::splat(simd, 1.0),
            ),
        }
    }

    /// The [`bend`], the [`acceleration`] and the first velocity of a segment of any step.
    #[inline(always)]
    pub fn of(&self, simd: S, segment: &Segment) -> (Lanes<S>, Lanes<S>, DVec3) {
        if let Curve::Polynomial(stages) = &segment.curve
            && (segment.start, segment.length()) == self.outer
        {
            let (bent, gained) = self.moment.bend(stages);
            let line = Lanes::line(bent, gained, lanes::row(simd, &tables::NODES) * self.seconds);
            let velocity = segment.state.velocity.value() + gained;
            return (
                stages.weigh_lanes(&self.bending) - line,
                stages.weigh_lanes(&self.weights),
                velocity,
            );
        }
        let state = segment.at(self.start).value();
        let own = bend(simd, segment, &state, self.start, self.seconds);
        (own, acceleration(simd, segment, (&state, own), self.start, self.seconds), state.velocity)
    }
}
