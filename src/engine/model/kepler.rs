//! A conic in world time, ready to be read at any moment.

use core::f64::consts::{PI, TAU};

use crate::orbit::{Conic, StateVector};
use crate::units::WorldTime;

/// Up to this eccentricity the elliptic form of Kepler's equation loses at most a digit. The
/// universal form serves the rest, at four times the cost.
const ROUNDEST: f64 = 0.8;
/// Halley's method leaves the cube of its last correction, so one below this is the last.
const LAST_CORRECTION: f64 = 4e-6;
/// A period of this many seconds is as precise in attoseconds as in an `f64`.
const SHORTEST_COUNTED: f64 = 0.01;
/// An orbit with less eccentricity than this is a circle, and has no apsides.
const LEVEL: f64 = 1e-10;

/// The path of a body on rails, relative to its parent.
#[derive(Clone, Copy, Debug)]
pub struct Kepler {
    conic: Conic,
    since: WorldTime,
    /// `WorldTime::MAX` if the orbit is open.
    period: WorldTime,
    /// The time of one periapsis.
    passage: WorldTime,
    /// The least and the greatest distance.
    shell: (f64, f64),
    /// The seconds in which it turns by a radian at periapsis.
    quickest: f64,
    ellipse: Option<Ellipse>,
}

/// The terms of Kepler's equation in the eccentric anomaly `E` since the start.
#[derive(Clone, Copy, Debug)]
struct Ellipse {
    mean_motion: f64,
    /// `e·cos E` and `e·sin E` at the start.
    e_cos: f64,
    e_sin: f64,
}

impl Ellipse {
    /// The state after `seconds`, by Lagrange's `f` and `g`.
    #[inline]
    fn state_after(&self, start: StateVector, seconds: f64) -> Option<StateVector> {
        let Self { mean_motion, e_cos, e_sin } = *self;
        let turned = mean_motion * seconds;
        let mean = if turned > PI { turned - TAU } else { turned };
        let mut angle = mean;
        for _ in 0..12 {
            let (half_sin, half_cos) = libm::sincos(angle / 2.0);
            let (sin, versine) = (2.0 * half_sin * half_cos, 2.0 * half_sin * half_sin);
            let excess = angle - e_cos * sin + e_sin * versine - mean;
            let slope = 1.0 - e_cos * (1.0 - versine) + e_sin * sin;
            let bend = e_cos * sin + e_sin * (1.0 - versine);
            let change = -excess * slope / (slope * slope - 0.5 * excess * bend);
            if change.abs() < LAST_CORRECTION {
                let (cos, second) = (1.0 - versine, 0.5 * change * change);
                let (sin, versine) =
                    (sin + cos * change - sin * second, versine + sin * change + cos * second);
                // Both distances are in semi-major axes.
                let first = 1.0 - e_cos;
                let (over_first, over_last) =
                    (1.0 / first, 1.0 / (first + e_cos * versine + e_sin * sin));
                let (f, g) = (-versine * over_first, (first * sin + e_sin * versine) / mean_motion);
                let (f_rate, g_rate) =
                    (-mean_motion * sin * over_first * over_last, -versine * over_last);
                let StateVector { position, velocity } = start;
                return Some(StateVector::new(
                    position + (position * f + velocity * g),
                    velocity + (position * f_rate + velocity * g_rate),
                ));
            }
            angle += change.clamp(-1.0, 1.0);
        }
        None
    }
}

impl Kepler {
    /// The path that has the conic's own state at `since`.
    pub fn new(conic: Conic, since: WorldTime) -> Self {
        let (elements, gm, start) = (conic.elements(), conic.gm(), conic.state());
        let (periapsis, eccentricity) = (elements.periapsis(), elements.eccentricity());
        let seconds = conic.period().unwrap_or(f64::INFINITY);
        let (distance, period) = (start.position.length(), WorldTime::from_secs(seconds));
        let is_counted = seconds >= SHORTEST_COUNTED && period < WorldTime::MAX;
        let ellipse = (is_counted && eccentricity < ROUNDEST).then(|| {
            let e_cos = start.velocity.length_squared() * distance / gm - 1.0;
            let e_sin =
                start.position.dot(start.velocity) * ((1.0 - e_cos) / (gm * distance)).sqrt();
            Ellipse { mean_motion: TAU / seconds, e_cos, e_sin }
        });
        // A fall through the centre is followed as if it missed by a little.
        let closest = periapsis.max(1e-12 * distance);
        Self {
            conic,
            since,
            period: period.max(WorldTime::from_attos(2)),
            passage: since - WorldTime::from_secs(conic.time_since_periapsis()),
            shell: (periapsis, elements.apoapsis().unwrap_or(f64::INFINITY)),
            quickest: closest * (closest / (gm * (1.0 + eccentricity))).sqrt(),
            ellipse,
        }
    }

    pub fn gm(&self) -> f64 {
        self.conic.gm()
    }

    /// The least and the greatest distance from the parent.
    pub fn shell(&self) -> (f64, f64) {
        self.shell
    }

    /// The seconds in which it turns by a radian at periapsis.
    pub fn quickest(&self) -> f64 {
        self.quickest
    }

    /// Whether it falls all but straight onto its parent's centre.
    pub fn is_radial(&self) -> bool {
        self.shell.0 <= 1e-12 * self.conic.state().position.length()
    }

    /// Whole orbits are taken off in integers, so the path is as smooth after a billion as at first.
    #[inline]
    pub fn at(&self, time: WorldTime) -> StateVector {
        let mut elapsed = time - self.since;
        if let Some(ellipse) = &self.ellipse {
            if !(WorldTime::ZERO..self.period).contains(&elapsed) {
                elapsed = elapsed.as_attos().rem_euclid(self.period.as_attos()).into();
            }
            if let Some(state) = ellipse.state_after(self.conic.state(), elapsed.span_secs()) {
                return state;
            }
        }
        self.conic.state_after(elapsed.as_secs())
    }

    /// Seconds in which it turns by under a radian, and changes its distance by no more than a
    /// third or so, anywhere from `start` to `end`.
    pub fn time_scale(&self, start: WorldTime, end: WorldTime) -> f64 {
        let (mut after, length) = (start - self.passage, end - start);
        let mut before = WorldTime::ZERO - after - length;
        if self.period < WorldTime::MAX {
            after = after.as_attos().rem_euclid(self.period.as_attos()).into();
            before = self.period - after - length;
        }
        let from_periapsis =
            if self.period < WorldTime::MAX { after.min(before) } else { after.max(before) };
        self.quickest.max(0.3 * from_periapsis.span_secs())
    }

    /// The first apsis after `time`, and whether it is a periapsis. One at the very start of the
    /// conic has not been passed on it, and does not count.
    pub fn next_apsis(&self, time: WorldTime) -> Option<(WorldTime, bool)> {
        let (low, high) = self.shell;
        if high - low <= 2.0 * LEVEL * low {
            return None;
        }
        let StateVector { position, velocity } = self.conic.state();
        let starts_level =
            position.dot(velocity).abs() <= LEVEL * position.length() * velocity.length();
        let skipped = if starts_level { self.quickest / 2.0 } else { 0.0 };
        let time = time.max(self.since + WorldTime::from_span_secs(skipped));
        if self.period == WorldTime::MAX {
            return (self.passage > time).then_some((self.passage, true));
        }
        let (period, passed) = (self.period.as_attos(), (time - self.passage).as_attos());
        let (last, half) = (passed - passed.rem_euclid(period), period / 2);
        let (next, is_periapsis) =
            if last + half > passed { (last + half, false) } else { (last + period, true) };
        let next = self.passage + next.into();
        (next > time).then_some((next, is_periapsis))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::orbit::Elements;

    fn conic(eccentricity: f64, anomaly: f64) -> Conic {
        let elements = Elements::from_periapsis(1.0, eccentricity).with_inclination(0.4);
        Conic::new(elements.with_true_anomaly(anomaly).to_state(1.0).unwrap(), 1.0).unwrap()
    }

    #[test]
    fn it_agrees_with_universal_variables() {
        for eccentricity in [0.0, 1e-9, 0.1, 0.5, 0.79, 0.95, 1.0, 2.0] {
            for anomaly in [-2.0, 0.0, 0.3, 2.0] {
                let conic = conic(eccentricity, anomaly);
                let kepler = Kepler::new(conic, WorldTime::from_secs(5.0));
                for seconds in (0..400).map(|count| f64::from(count) * 0.375) {
                    let miss =
                        kepler.at(WorldTime::from_secs(5.0 + seconds)) - conic.state_after(seconds);
                    let size = miss.position.length() + miss.velocity.length();
                    assert!(size < 2e-12, "{size:e} at e = {eccentricity} after {seconds} s");
                }
            }
        }
    }

    #[test]
    fn apsides_alternate_at_half_periods_and_skip_the_start() {
        let conic = conic(0.3, 0.0);
        let (kepler, half) = (Kepler::new(conic, WorldTime::ZERO), conic.period().unwrap() / 2.0);
        let mut time = WorldTime::ZERO;
        for count in 1..6 {
            let (next, is_periapsis) = kepler.next_apsis(time).unwrap();
            assert!((next.as_secs() - half * f64::from(count)).abs() < 1e-12);
            assert_eq!(is_periapsis, count % 2 == 0);
            time = next;
        }
    }
}
