//! Stiff drag, by 8-stage Radau IIA collocation and Newton's method (Hairer and Wanner, *Solving
//! Ordinary Differential Equations II*).
//!
//! Gauss–Legendre does not damp a fast decay, and its fixed-point iteration diverges on one. Here
//! the drag is met at the Radau nodes instead, the last of which is the end of the step. The other
//! forces are still those at the Gauss nodes, and the result is the same kind of polynomial.

use bevy::math::{DMat3, DVec3};

use crate::engine::forces::{Drag, Linearised, LocalForces};
use crate::engine::numeric::{Stages, solve_linear, tables};
use crate::orbit::StateVector;

/// The zeros of `P₈(2θ − 1) − P₇(2θ − 1)`, for the Legendre polynomials `P`.
const NODES: [f64; 8] = [
    0.022_479_386_438_712_497,
    0.114_679_053_160_904_24,
    0.265_789_822_784_589_46,
    0.452_846_373_669_444_64,
    0.647_375_282_886_830_3,
    0.819_759_308_263_107_6,
    0.943_737_439_463_077_9,
    1.0,
];

/// One step of Newton's method on the accelerations at the stages, given the sum of the `other`
/// forces there. Returns the largest of those accelerations.
pub fn improve(
    (local, drag): (&LocalForces, &Drag),
    start: StateVector,
    seconds: f64,
    other: &Stages,
    acceleration: &mut Stages,
) -> f64 {
    let (mut jacobian, mut residual) = ([[0.0; 24]; 24], [0.0; 24]);
    for (node, theta) in NODES.into_iter().enumerate() {
        let time = theta * seconds;
        let value = tables::weights(&tables::DENSE_ACCELERATION, theta);
        let gain = tables::weights(&tables::DENSE_VELOCITY, theta).map(|weight| weight * time);
        let bend =
            tables::weights(&tables::DENSE_POSITION, theta).map(|weight| weight * time * time);
        let position = start.position + start.velocity * time + acceleration.weigh(&bend);
        let state = StateVector::new(position, start.velocity + acceleration.weigh(&gain));
        let Linearised { acceleration: own, by_position, by_velocity } =
            drag.linearised(state, local.mass_after(time));
        let miss = other.weigh(&value) + own - acceleration.weigh(&value);
        residual[3 * node..][..3].copy_from_slice(&miss.to_array());
        for stage in 0..8 {
            let block = DMat3::IDENTITY * value[stage]
                - by_velocity * gain[stage]
                - by_position * bend[stage];
            for axis in 0..3 {
                jacobian[3 * node + axis][3 * stage..][..3]
                    .copy_from_slice(&block.row(axis).to_array());
            }
        }
    }
    let change = solve_linear(&mut jacobian, residual);
    for stage in 0..8 {
        acceleration
            .set_stage(stage, acceleration.stage(stage) + DVec3::from_slice(&change[3 * stage..]));
    }
    (0..8).map(|stage| acceleration.stage(stage).length()).fold(0.0, f64::max)
}

/// The step that keeps the error in speed within `tolerance`, after one of `seconds`. The error is
/// taken to be what the highest term of the polynomial adds to the velocity. A decay that the step
/// has passed over shows in that term, though it hardly shows in the jerk and the snap.
pub fn wanted_step(acceleration: &Stages, seconds: f64, tolerance: f64) -> f64 {
    // The part of `x⁷` that no lower power can stand for is a 64th of a Chebyshev polynomial, whose
    // integral over the step is within a 16th of its length.
    let error = acceleration.weigh(&tables::DENSE_ACCELERATION[7]).length() * seconds / 1024.0;
    0.8 * seconds * (tolerance / error).sqrt().sqrt().sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nodes_are_where_two_legendre_polynomials_meet() {
        for x in NODES.map(|node| 2.0 * node - 1.0) {
            let next = |(before, last): (f64, f64), k: f64| {
                (last, ((2.0 * k + 1.0) * x * last - k * before) / (k + 1.0))
            };
            let (seventh, eighth) = (1..8).map(f64::from).fold((1.0, x), next);
            assert!((eighth - seventh).abs() < 1e-14, "at {x}");
        }
    }
}
