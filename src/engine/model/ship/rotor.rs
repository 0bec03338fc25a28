//! A rigid body that turns freely, or under a torque that is steady in its own axes.

use bevy::math::{DMat3, DQuat, DVec3};
use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use super::tumble::tumble;
use crate::engine::model::{Attitude, FrameAxes};
use crate::engine::numeric::principal_axes;
use crate::units::WorldTime;

/// A series under torque spans this many radians. Its last term is then below rounding.
const ARC: f64 = 0.2;
const TERMS: usize = 16;

/// Moments that agree to this share are equal, and none is a smaller share of the largest. Jacobi's
/// form would lose digits otherwise.
const ALIKE: f64 = 1e-12;

/// How a body resists turning, and the wheels that turn it.
///
/// A body with inertia tumbles as a rigid body does, and turns only as quickly as its torque allows.
/// As a component it gives its body this inertia, and is then taken off the entity.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::ship"]
pub struct Inertia {
    moments: DVec3,
    torque: f64,
}

impl Inertia {
    /// The principal moments about the body's own axes, in mass times squared length.
    pub const fn new(moments: DVec3) -> Self {
        Self { moments, torque: 0.0 }
    }

    /// Fits wheels that give this torque about any axis, and never saturate.
    pub const fn with_torque(self, torque: f64) -> Self {
        Self { torque, ..self }
    }

    /// The principal moments.
    pub fn moments(self) -> DVec3 {
        self.moments
    }

    /// The torque of its wheels.
    pub fn torque(self) -> f64 {
        self.torque
    }
}

/// An inertia tensor in a body's own axes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Principal {
    pub moments: DVec3,
    /// The rotation from the principal axes to the body's own.
    pub axes: DQuat,
}

impl Principal {
    pub fn of(tensor: DMat3) -> Self {
        let (mut moments, axes) = principal_axes(tensor);
        moments = moments.max(DVec3::splat(ALIKE * moments.max_element()));
        for (i, j) in [(0, 1), (0, 2), (1, 2)] {
            if (moments[i] - moments[j]).abs() < ALIKE * moments[i] {
                moments[j] = moments[i];
            }
        }
        Self { moments, axes }
    }

    pub fn times(&self, vector: DVec3) -> DVec3 {
        self.axes * (self.moments * (self.axes.conjugate() * vector))
    }

    pub fn solve(&self, vector: DVec3) -> DVec3 {
        self.axes * (self.axes.conjugate() * vector / self.moments)
    }

    /// A bound on a free body's angular acceleration over its squared spin. It is 1 for any real body.
    pub fn wildness(&self) -> f64 {
        let DVec3 { x, y, z } = self.moments;
        (DVec3::new(y - z, z - x, x - y).abs() / self.moments).max_element().max(1.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Rotor {
    pub inertia: Principal,
    /// In the body's own axes.
    pub torque: DVec3,
    pub duty: f64,
    pub until: WorldTime,
}

impl Rotor {
    /// The seconds in which it turns by [`ARC`] at most, from a spin of this size.
    pub fn span(&self, spin: f64) -> f64 {
        let (wildness, gain) = (self.inertia.wildness(), self.inertia.solve(self.torque).length());
        ARC / (wildness * spin + (wildness * gain).sqrt())
    }

    /// A bound on its spin while no torque acts, from its attitude at the start.
    pub fn fastest(&self, start: &Attitude) -> f64 {
        let Principal { moments, axes } = self.inertia;
        let spin = (start.orientation * axes).conjugate() * start.spin;
        // It is fastest where no spin is left about the middle axis.
        let (least, most) = (moments.min_element(), moments.max_element());
        (spin * spin).dot(moments / most * ((most - moments + least) / least)).sqrt()
    }

    /// Its axes at a time, from its attitude at the start.
    pub fn axes_at(&self, start: &Attitude, time: WorldTime) -> FrameAxes {
        if time == start.since {
            return start.axes_at(time);
        }
        let Principal { moments, axes } = self.inertia;
        let (first, seconds) = (start.orientation * axes, (time - start.since).span_secs());
        let spin = first.conjugate() * start.spin;
        let (turn, spin) = if self.torque == DVec3::ZERO {
            tumble(moments, spin, seconds)
        } else {
            let reach = 2.0 * self.span(spin.length());
            series(moments, spin, axes.conjugate() * self.torque, seconds.max(-reach).min(reach))
        };
        let last = (first * turn).normalize();
        let axes = FrameAxes { orientation: last * axes.conjugate(), spin: last * spin };
        // Only numbers at the very ends of their ranges overflow.
        if axes.spin.is_finite() { axes } else { start.axes_at(time) }
    }
}

/// As [`tumble`] under a torque, by the Taylor series of Euler's equations.
fn series(moments: DVec3, spin: DVec3, torque: DVec3, seconds: f64) -> (DQuat, DVec3) {
    let zero = DQuat::from_array([0.0; 4]);
    let (mut spins, mut turns) = ([spin; TERMS], [DQuat::IDENTITY; TERMS]);
    for term in 1..TERMS {
        let (mut change, mut turn) = (if term == 1 { torque } else { DVec3::ZERO }, zero);
        for (early, &late) in spins[..term].iter().rev().enumerate() {
            change += (moments * spins[early]).cross(late);
            turn += turns[early] * DQuat::from_vec4(late.extend(0.0));
        }
        let share = seconds / term as f64;
        (spins[term], turns[term]) = (change / moments * share, turn * (share / 2.0));
    }
    (turns.iter().rev().fold(zero, |sum, &term| sum + term), spins.iter().rev().sum())
}
