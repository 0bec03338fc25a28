//! The first guess at a step: each strong pair moves as if it were alone.

use fearless_simd::{f64x8, prelude::*};

use crate::engine::numeric::{Lanes, lanes, tables};
use crate::orbit::StateVector;

/// The series is not trusted where the square of the travel in a step, over that of the distance,
/// is above this. A circular orbit has 1 in the longest step.
const FARTHEST: f64 = 2.5;

/// How far a conic under `gm` bends away from the straight line through `gap`, at the stages of a
/// step of `seconds`. It is Lagrange's f and g series up to the seventh power of time, which
/// spares three rounds for the cost of one.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn conic_bend<S: Simd>(simd: S, gm: f64, gap: &StateVector, seconds: f64) -> Lanes<S> {
    let (position, travel) = (gap.position, gap.velocity * seconds);
    let square = position.length_squared();
    let inverse = 1.0 / square;
    let sweep = travel.length_squared() * inverse;
    if sweep > FARTHEST {
        return Lanes::zero(simd);
    }
    // Lagrange's invariants, with the step as the unit of time.
    let u = gm * seconds * seconds * inverse * inverse * square.sqrt();
    let (p, q) = (position.dot(travel) * inverse, sweep - u);
    let (pp, uu, uq, qq) = (p * p, u * u, u * q, q * q);
    let f = [
        -0.5,
        0.5 * p,
        (u + 3.0 * q - 15.0 * pp) * (1.0 / 24.0),
        (7.0 * pp - u - 3.0 * q) * p * 0.125,
        (pp * (630.0 * q + 210.0 * u - 945.0 * pp) - (uu + 24.0 * uq + 45.0 * qq)) * (1.0 / 720.0),
        (pp * (165.0 * pp - 150.0 * q - 50.0 * u) + (uu + 14.0 * uq + 25.0 * qq)) * p * 0.0125,
    ];
    let g = [
        0.0,
        -1.0 / 6.0,
        0.25 * p,
        (u + 9.0 * q - 45.0 * pp) * (1.0 / 120.0),
        (14.0 * pp - u - 6.0 * q) * p * (1.0 / 24.0),
        (pp * (3150.0 * q + 630.0 * u - 4725.0 * pp) - (uu + 54.0 * uq + 225.0 * qq))
            * (1.0 / 5040.0),
    ];
    let nodes = lanes::row(simd, &tables::NODES);
    let scale = nodes * nodes * u;
    Lanes::splat(simd, position).times(series(&f, nodes) * scale)
        + Lanes::splat(simd, travel).times(series(&g, nodes) * scale)
}

#[cfg_attr(not(unoptimised), inline(always))]
fn series<S: Simd>(terms: &[f64; 6], x: f64x8<S>) -> f64x8<S> {
    let square = x * x;
    (x * terms[1] + terms[0])
        + ((x * terms[3] + terms[2]) + (x * terms[5] + terms[4]) * square) * square
}

#[cfg(test)]
mod tests {
    use bevy::math::DVec3;
    use fearless_simd::{Level, dispatch};

    use super::*;
    use crate::{engine::numeric::Stages, orbit::Conic};

    #[test]
    fn the_guess_misses_the_conic_by_the_eighth_power_of_the_step() {
        let gap = StateVector::new(DVec3::new(1.0, 0.2, -0.1), DVec3::new(0.5, 1.1, 0.3));
        let miss = |seconds: f64| {
            let (mut bend, time) = (Stages::default(), tables::NODES[7] * seconds);
            dispatch!(Level::baseline(), simd => conic_bend(simd, 1.0, &gap, seconds).store(&mut bend));
            let exact = Conic::new(gap, 1.0).unwrap().state_after(time).position;
            exact.distance(gap.position + gap.velocity * time + bend.stage(7))
        };
        let ratio = miss(0.08) / miss(0.04);
        assert!((230.0..280.0).contains(&ratio), "{ratio}");
    }
}
