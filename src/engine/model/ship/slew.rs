//! The turn that takes a craft onto a hold, in closed form.
//!
//! The craft's error is a rotation vector in its own axes. One sweep takes that to zero along its
//! own direction, and a second stops any spin across it. Each is the quickest for its acceleration,
//! and the accelerations are lowered until the torque that the whole turn needs is there.

use bevy::math::{DQuat, DVec3};
use serde::Serialize;

use super::Principal;
use crate::orbit::rotation;
use crate::units::WorldTime;

/// A craft that cannot stop within this many radians must brake before it slews.
const LONGEST_STOP: f64 = 2.0;

/// A spin below this many rad/s needs no stopping.
const STILL: f64 = 1e-7;

/// The parts of a slew at whose ends its torque is checked, and the share of the torque that it may
/// use there.
const CHECKS: u32 = 32;
const MARGIN: f64 = 0.97;
const MOST_TRIES: usize = 8;

/// An angle about an axis that goes to rest at zero: full acceleration one way, and then the other.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Sweep {
    pub axis: DVec3,
    pub angle: f64,
    pub rate: f64,
    pub acceleration: f64,
}

impl Sweep {
    /// The first acceleration, and the seconds at which it is reversed and at which it ends.
    fn phases(&self) -> (f64, f64, f64) {
        let Self { angle, rate, acceleration, .. } = *self;
        if (angle, rate) == (0.0, 0.0) {
            return (0.0, 0.0, 0.0);
        }
        let sign = 1.0_f64.copysign(angle + rate * rate.abs() / (2.0 * acceleration));
        let peak = (sign * angle * acceleration + rate * rate / 2.0).max(0.0).sqrt();
        let switch = ((sign * rate + peak) / acceleration).max(0.0);
        (-sign * acceleration, switch, switch + peak / acceleration)
    }

    /// The rotation vector and its first two rates.
    fn at(&self, seconds: f64) -> [DVec3; 3] {
        let (first, switch, end) = self.phases();
        let left = end - seconds;
        let values = if left <= 0.0 {
            [0.0; 3]
        } else if seconds < switch {
            let rate = self.rate + first * seconds;
            [self.angle + (self.rate + rate) * seconds / 2.0, rate, first]
        } else {
            [-first * left * left / 2.0, first * left, -first]
        };
        values.map(|value| self.axis * value)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Slew {
    pub since: WorldTime,
    pub sweeps: [Sweep; 2],
}

/// The spin, in its own axes, of a body whose rotation vector changes at a rate.
fn spin_of(error: DVec3, rate: DVec3) -> DVec3 {
    let (angle, axis) = (error.length(), error.normalize_or_zero());
    if angle < 1e-9 {
        return rate;
    }
    let (sin, cos) = libm::sincos(angle / 2.0);
    let across = rate.reject_from_normalized(axis);
    rate - across + (across * cos - axis.cross(across) * sin) * (2.0 * sin / angle)
}

impl Slew {
    /// The slew from an error and a spin in the craft's own axes, or `None` if the craft spins too
    /// quickly for its torque.
    pub fn new(
        since: WorldTime,
        (error, spin): (DVec3, DVec3),
        inertia: &Principal,
        torque: f64,
    ) -> Option<Self> {
        let (angle, axis) = (error.length(), error.normalize_or(spin.normalize_or(DVec3::X)));
        // The inverse of `spin_of`.
        let (sin, cos) = libm::sincos(angle / 2.0);
        let across = spin.reject_from_normalized(axis);
        let stretch = if angle < 1e-9 { 1.0 } else { angle / (2.0 * sin) };
        let drift = (across * cos + axis.cross(across) * sin) * stretch;
        // Rounding must not call for a second sweep, which would take torque from the first.
        let drift = if drift.length() > STILL { drift } else { DVec3::ZERO };
        let sweep = |axis: DVec3, angle, rate| Sweep {
            axis,
            angle,
            rate,
            acceleration: torque / inertia.times(axis).length(),
        };
        let mut sweeps = [
            sweep(axis, angle, spin.dot(axis)),
            sweep(drift.normalize_or(DVec3::X), 0.0, drift.length()),
        ];
        // The torque is shared so that the two take about as long.
        let [main, cross] = sweeps.map(|sweep| sweep.phases().2);
        sweeps[1].acceleration *= (cross / main).clamp(0.05, 1.0);

        let mut slew = Self { since, sweeps };
        for _ in 0..MOST_TRIES {
            let stops = |it: &Sweep| it.rate * it.rate < 2.0 * it.acceleration * LONGEST_STOP;
            let share = slew.peak_torque(inertia) / torque;
            if !slew.sweeps.iter().all(stops) || !share.is_finite() {
                break;
            } else if share <= MARGIN {
                return Some(slew);
            }
            slew.sweeps.iter_mut().for_each(|it| it.acceleration *= MARGIN * MARGIN / share);
        }
        None
    }

    /// The seconds from the start at which an acceleration changes.
    pub fn corners(&self) -> [f64; 4] {
        let [(_, a, b), (_, c, d)] = self.sweeps.map(|sweep| sweep.phases());
        [a, b, c, d]
    }

    pub fn seconds(&self) -> f64 {
        self.corners().into_iter().fold(0.0, f64::max)
    }

    /// A bound on its spin.
    pub fn fastest(&self) -> f64 {
        let peak = |it: &Sweep| it.rate.abs() + (it.acceleration * it.angle.abs()).sqrt();
        self.sweeps.iter().map(peak).sum()
    }

    fn error(&self, seconds: f64) -> [DVec3; 3] {
        let [main, cross] = self.sweeps.map(|sweep| sweep.at(seconds));
        [0, 1, 2].map(|order| main[order] + cross[order])
    }

    /// The turn away from the hold, and the spin in the craft's own axes.
    pub fn at(&self, time: WorldTime) -> (DQuat, DVec3) {
        // A frame may be drawn a little before the start.
        let [error, rate, _] = self.error((time - self.since).span_secs().max(-0.1));
        (rotation(error), spin_of(error, rate))
    }

    fn peak_torque(&self, inertia: &Principal) -> f64 {
        let whole = self.seconds();
        let torque = |seconds: f64| {
            let ([error, rate, gain], instant) = (self.error(seconds), 1e-6 * whole);
            let spin = spin_of(error, rate);
            let later = spin_of(error + rate * instant, rate + gain * instant);
            (inertia.times((later - spin) / instant) + spin.cross(inertia.times(spin))).length()
        };
        let evenly = (0..CHECKS).map(|part| whole * f64::from(part) / f64::from(CHECKS));
        let sides = self.corners().map(|corner| [corner * (1.0 - 1e-9), corner]);
        evenly.chain(sides.into_iter().flatten()).map(torque).fold(0.0, f64::max)
    }
}
