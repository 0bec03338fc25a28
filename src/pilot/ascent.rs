//! From the ground to a low orbit.
//!
//! The craft pitches over as it gains speed, until its apoapsis is high enough. It coasts toward
//! that, and then burns for orbital speed at the pitch that leaves it level. How quickly to pitch
//! over and how high to aim are chosen by flying some dozens of sketches.

use core::f64::consts::FRAC_PI_2;

use bevy::math::DVec3;
use serde::{Deserialize, Serialize};

use super::sketch::{Flight, Flyer, Order, Sketch};
use crate::engine::FlightError;
use crate::orbit::{Conic, StateVector};

/// The speeds at which the nose is level that are tried, as shares of orbital speed.
const TURNS: [f64; 13] = [0.01, 0.03, 0.06, 0.1, 0.16, 0.24, 0.33, 0.44, 0.57, 0.72, 0.9, 1.2, 1.7];

/// The apoapsides that are tried beside the one asked for, as multiples of the lowest safe one.
const HEIGHTS: [f64; 4] = [1.0, 1.3, 1.8, 2.6];

/// A sketch must clear the ground by this share of the radius, since the real flight differs a little.
const CLEARANCE: f64 = 5e-4;

/// The least rate of climb, as a share of orbital speed.
const LEAST_CLIMB: f64 = 0.005;

const MOST_STEPS: usize = 4000;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Phase {
    Boost,
    Coast,
    Insert,
    Over,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Ascent {
    /// That of the orbit's plane.
    normal: DVec3,
    turn_speed: f64,
    apoapsis: f64,
    phase: Phase,
}

impl Ascent {
    /// The cheapest way from where the craft is to a circle of this radius.
    pub fn choose(
        sketch: &Sketch,
        radius: f64,
        inclination: Option<f64>,
    ) -> Result<Self, FlightError> {
        let (up, pole) =
            (sketch.start.state.position.normalize(), sketch.orientation(0.0) * DVec3::Z);
        let east = pole.cross(up).normalize_or(up.any_orthonormal_vector());
        let eastward = inclination
            .map_or(1.0, |it| (libm::cos(it) / pole.cross(up).length().max(1e-9)).clamp(-1.0, 1.0));
        let normal =
            up.cross(east * eastward + up.cross(east) * (1.0 - eastward * eastward).sqrt());
        let (ground, speed) = (sketch.globe.radius, (sketch.gm / sketch.globe.radius).sqrt());
        let lowest = 1.05 * sketch.safe_altitude + 0.003 * ground;
        let (mut best, mut shortfall) = (None::<(f64, Self)>, f64::INFINITY);
        for apoapsis in HEIGHTS.map(|it| ground + it * lowest).into_iter().chain([radius]) {
            for turn_speed in TURNS.map(|share| share * speed) {
                let ascent = Self { normal, turn_speed, apoapsis, phase: Phase::Boost };
                match ascent.try_out(sketch, radius) {
                    Ok(cost) if best.is_none_or(|best| cost < best.0) => {
                        best = Some((cost, ascent))
                    }
                    Err(Some(missing)) => shortfall = shortfall.min(missing),
                    _ => {}
                }
            }
        }
        let left = sketch.rocket.delta_v(0.0);
        match best {
            Some((cost, ascent)) => sketch.rocket.afford(cost).map(|()| ascent),
            None if shortfall.is_finite() => {
                Err(FlightError::TooLittleFuel { needed: left + shortfall, left })
            }
            None => Err(FlightError::TooLittleThrust),
        }
    }

    /// The delta-v that a sketch takes to the circle. If its fuel runs out in flight, the error has
    /// the speed that it still lacks.
    fn try_out(mut self, sketch: &Sketch, radius: f64) -> Result<f64, Option<f64>> {
        let mut flyer = sketch.start;
        let first = sketch.read(&flyer);
        for _ in 0..MOST_STEPS {
            let flight = sketch.read(&flyer);
            let Some(mut order) = self.order(sketch, &flyer, &flight) else {
                let orbit = Conic::new(flyer.state, sketch.gm).map_err(|_| None)?.elements();
                let speeds = [orbit.semi_major_axis(), radius].map(|it| (sketch.gm / it).sqrt());
                let is_safe = orbit.periapsis() > sketch.globe.radius + sketch.safe_altitude;
                let cost = sketch.rocket.delta_v(0.0) - sketch.rocket.delta_v(flyer.burnt)
                    + (speeds[0] - speeds[1]).abs();
                return Some(cost).filter(|cost| is_safe && cost.is_finite()).ok_or(None);
            };
            let level = flight.velocity.reject_from_normalized(flight.up).length();
            let margin = (0.02 * level * flyer.seconds).min(CLEARANCE * sketch.globe.radius);
            if flight.push == 0.0 && sketch.rocket.delta_v(flyer.burnt) == 0.0 {
                let lacking = (sketch.gm / flight.distance).sqrt()
                    - flight.up.cross(flyer.state.velocity).length();
                return Err((!flyer.is_landed).then_some(lacking.max(0.0)));
            } else if !flyer.is_landed
                && flight.clearance < margin + first.clearance.min(0.0) - 1e-9 * flight.distance
            {
                return Err(None);
            }
            let is_low = flight.distance < sketch.globe.radius + 1.1 * sketch.safe_altitude;
            order.seconds =
                order.seconds.min(sketch.period(flight.push) * if is_low { 3.0 } else { 10.0 });
            flyer = sketch.step(&flyer, &flight, order);
        }
        Err(None)
    }

    /// What to do next, or `None` once the craft is in orbit.
    pub fn order(&mut self, sketch: &Sketch, flyer: &Flyer, flight: &Flight) -> Option<Order> {
        let Flight { up, distance, climb, push, .. } = *flight;
        let (speed, level) =
            ((sketch.gm / distance).sqrt(), flyer.state.velocity.reject_from_normalized(up));
        let to_go = self.normal.cross(up).normalize() * speed - level;
        let conic = Conic::new(flyer.state, sketch.gm).ok()?;
        let apoapsis = conic.elements().apoapsis().unwrap_or(f64::INFINITY);
        let (period, height) = (sketch.period(push), self.apoapsis - sketch.globe.radius);
        self.phase = match self.phase {
            Phase::Over => return None,
            Phase::Boost if apoapsis >= self.apoapsis => Phase::Coast,
            // The air has taken some of it back.
            Phase::Coast if apoapsis < self.apoapsis - 0.02 * height && climb > 0.0 => Phase::Boost,
            phase => phase,
        };

        if self.phase == Phase::Boost {
            let pitch =
                FRAC_PI_2 * (1.0 - libm::pow(flight.velocity.length() / self.turn_speed, 0.6));
            let least = (flight.weight + (LEAST_CLIMB * speed - climb) / (15.0 * period)) / push;
            let sin =
                if flyer.is_landed { 1.0 } else { libm::sin(pitch.max(0.0)).max(least).min(1.0) };
            // Near orbital speed what is left to go points anywhere.
            let ahead = (to_go + self.normal.cross(up) * (0.05 * speed)).normalize();
            let direction = up * sin + ahead * (1.0 - sin * sin).sqrt();
            // Beyond its terminal speed a rocket loses more to the air than it saves on gravity.
            let excess = flight.drag.length() / flight.gravity - 1.5;
            let most = if excess > -0.5 {
                flight.gravity * (2.5 - 4.0 * excess).max(1.0) / push
            } else {
                1.0
            };
            let nudged = StateVector::new(
                flyer.state.position,
                flyer.state.velocity + direction * (push * period),
            );
            let later =
                Conic::new(nudged, sketch.gm).ok()?.elements().apoapsis().unwrap_or(f64::INFINITY);
            let share = if later > self.apoapsis {
                ((self.apoapsis - apoapsis) / (later - apoapsis)).max(0.02) * 1.1
            } else {
                1.0
            };
            return Some(Order {
                direction,
                throttle: most.min(1.0),
                seconds: period * share.min(1.0),
            });
        }
        if self.phase == Phase::Coast {
            let top =
                conic.time_to_apoapsis().filter(|_| climb > -LEAST_CLIMB * speed).unwrap_or(0.0);
            let state = conic.state_after(top);
            let lacking = (sketch.gm / state.position.length()).sqrt() - state.velocity.length();
            let wait = top - sketch.rocket.seconds_for(flyer.burnt, lacking.max(0.0)) / 2.0;
            if wait > period / 2.0 {
                let is_in_air = flight.drag.length() > 1e-4 * flight.gravity;
                let seconds = (wait / 2.0).max(wait.min(period)).min(if is_in_air {
                    5.0 * period
                } else {
                    f64::INFINITY
                });
                return Some(Order { direction: level.normalize_or(up), throttle: 0.0, seconds });
            }
            self.phase = Phase::Insert;
        }
        // The mean weight, as the speed goes evenly from what it is to orbital speed.
        let share = level.length() / speed;
        let weight = flight.gravity * (1.0 - (1.0 + share + share * share) / 3.0);
        let (mut needed, mut seconds) = (to_go, 0.0);
        for _ in 0..3 {
            needed = to_go + up * (weight * seconds - climb);
            seconds = sketch.rocket.seconds_for(flyer.burnt, needed.length());
        }
        let direction = needed.normalize_or(up);
        let is_aimed = sketch.turn_time == 0.0 || direction.dot(flyer.nose) > 0.9;
        if needed.length() < 1e-4 * speed || (!is_aimed && needed.length() < 1e-3 * speed) {
            return None;
        } else if is_aimed && seconds <= period {
            self.phase = Phase::Over;
        }
        Some(Order {
            direction,
            throttle: f64::from(is_aimed),
            seconds: if is_aimed { seconds.min(period) } else { period },
        })
    }
}
