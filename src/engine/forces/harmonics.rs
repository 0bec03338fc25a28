//! The pull of a gravity field of any degree.
//!
//! The series is written in direction cosines and derived Legendre functions, after Pines (1973),
//! so nothing is singular at the poles. The fading of each degree is part of the potential, and the
//! pull is that potential's exact gradient.

use std::sync::{Arc, OnceLock};

use bevy::math::{DMat3, DVec3};
use fearless_simd::{dispatch, f64x8, prelude::*};
use smallvec::SmallVec;

use crate::engine::model::{Attitude, Column, GravityField, HIGHEST_DEGREE, Rotation};
use crate::engine::numeric::tables::{self, Row};
use crate::engine::numeric::{Lanes, Stages, lanes};
use crate::engine::topology::{Attractor, World, pose};
use crate::orbit::StateVector;
use crate::units::WorldTime;

/// Terms that vary with longitude begin to fade at this many radii of the synchronous orbit. Out
/// there they whirl past and average to nothing, and following them would take short steps.
const WHIRLING: f64 = 3.0;
/// Gauss's rule of 8 nodes misses this share of a wave that turns by a radian in the step. The
/// miss grows with the 16th power of the turn.
const QUADRATURE_MISS: f64 = 1.7e-23;
/// The share of the body's pull that a step may miss of any degree.
const TOLERATED_MISS: f64 = 1e-14;

/// The recursion in degree of the derived Legendre functions of one order.
struct Recursion {
    /// The function whose degree is the order.
    first: f64,
    /// For each further degree, the factors of the last function and of the one before.
    factors: Vec<(f64, f64)>,
}

fn recursion(order: usize) -> &'static Recursion {
    static ALL: [OnceLock<Recursion>; HIGHEST_DEGREE + 1] = [const { OnceLock::new() }; _];
    ALL[order].get_or_init(|| {
        let growth = (1..=order).map(|m| (2 * m + 1) as f64 / (2 * m) as f64);
        let first = (growth.product::<f64>() * if order > 0 { 2.0 } else { 1.0 }).sqrt();
        let factors = (order + 1..=HIGHEST_DEGREE).map(|n| {
            let (n, m) = (n as f64, order as f64);
            let common = (2.0 * n + 1.0) / ((n - m) * (n + m));
            let before = (n + m - 1.0) * (n - m - 1.0) / (2.0 * n - 3.0).abs();
            ((common * (2.0 * n - 1.0)).sqrt(), (common * before).abs().sqrt())
        });
        Recursion { first, factors: factors.collect() }
    })
}

fn cube(length: f64) -> f64 {
    length * length * length
}

/// A weight that falls smoothly from 1 to 0 as `ratio` goes from 1 to 2, and `ratio` times its slope.
#[cfg_attr(not(unoptimised), inline(always))]
fn fade<S: Simd>(simd: S, ratio: f64x8<S>) -> (f64x8<S>, f64x8<S>) {
    let (zero, one) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0));
    let x = ratio.simd_lt(1.0).select(zero, ratio.simd_gt(2.0).select(one, ratio - 1.0));
    let hump = x * (one - x);
    (one - x * x * x * ((x * 6.0 - 15.0) * x + 10.0), hump * hump * ratio * -30.0)
}

/// The potential, the distance times its derivative by the distance, and its derivatives by the
/// direction cosines.
#[derive(Clone, Copy)]
struct Sums<S: Simd> {
    potential: f64x8<S>,
    radial: f64x8<S>,
    across: Lanes<S>,
}

/// Sums a column's terms for the sine `height` of the latitude. The result holds the sums with `C`
/// and with `S` for the potential, the radial part and the derivative by `height`.
#[cfg_attr(not(unoptimised), inline(always))]
fn sum_column<S: Simd>(
    simd: S,
    column: &Column,
    height: f64x8<S>,
    weights: &[[Row; 2]],
) -> [[f64x8<S>; 2]; 3] {
    let (zero, recursion) = (f64x8::splat(simd, 0.0), recursion(column.order));
    let (mut value, mut last) = (f64x8::splat(simd, recursion.first), zero);
    let (mut slope, mut last_slope) = (zero, zero);
    let (mut sums, mut degree) = ([[zero; 2]; 3], column.order);
    for &(n, cosine, sine) in &column.terms {
        let Some([weight, radial]) = weights.get(n) else { break };
        for &(near, far) in &recursion.factors[degree - column.order..n - column.order] {
            (slope, last_slope) = ((value + height * slope) * near - last_slope * far, slope);
            (value, last) = (height * value * near - last * far, value);
        }
        degree = n;
        let weight = lanes::row(simd, weight);
        let parts = [weight * value, lanes::row(simd, radial) * value, weight * slope];
        for at in 0..3 {
            sums[at] = [sums[at][0] + parts[at] * cosine, sums[at][1] + parts[at] * sine];
        }
    }
    sums
}

/// The potential of a unit `GM` and its gradient, at places in the body's own axes. Terms that vary
/// with longitude begin to fade where the cube of the distance is `whirling`.
#[cfg_attr(not(unoptimised), inline(always))]
fn evaluate<S: Simd>(
    simd: S,
    field: &GravityField,
    place: Lanes<S>,
    whirling: f64,
) -> (f64x8<S>, Lanes<S>) {
    let (zero, one) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0));
    let distance = place.dot(place).sqrt();
    let distance = distance.simd_lt(field.core).select(f64x8::splat(simd, field.core), distance);
    let mut each = Row::default();
    distance.store_array(&mut each);
    let nearest = each.into_iter().fold(f64::INFINITY, f64::min);
    let farthest = each.into_iter().fold(0.0, f64::max);
    let degrees = field.degrees_at(nearest);
    let Some(highest) = degrees.last() else { return (zero, Lanes::zero(simd)) };

    let inverse = one / distance;
    let (unit, shrink) = (place.times(inverse), inverse * field.harmonics.radius());
    let mut weights = SmallVec::<[[Row; 2]; 13]>::new();
    weights.resize(highest.number + 1, Default::default());
    let (mut power, mut exponent) = (inverse, 0);
    for degree in degrees {
        while exponent < degree.number {
            (power, exponent) = (power * shrink, exponent + 1);
        }
        let (share, slope) = fade(simd, distance * (1.0 / degree.reach));
        let [weight, radial] = &mut weights[degree.number];
        (power * share).store_array(weight);
        (power * (slope - share * (degree.number + 1) as f64)).store_array(radial);
    }

    let none = Sums { potential: zero, radial: zero, across: Lanes::zero(simd) };
    let (mut zonal, mut rest) = (none, none);
    // The real and imaginary parts of `(x + iy)^m`, and of the power before it.
    let (mut wave, mut last_wave, mut order) = ([one, zero], [zero, zero], 0);
    let most = if cube(nearest / 2.0) < whirling { highest.number } else { 0 };
    for column in &field.columns[..field.columns.partition_point(|it| it.order <= most)] {
        while order < column.order {
            let [real, imaginary] = wave;
            (last_wave, order) = (wave, order + 1);
            wave = [real * unit.x - imaginary * unit.y, real * unit.y + imaginary * unit.x];
        }
        let [[cosine, sine], radial, slope] = sum_column(simd, column, unit.z, &weights);
        let sums = if order == 0 { &mut zonal } else { &mut rest };
        sums.potential = sums.potential + cosine * wave[0] + sine * wave[1];
        sums.radial = sums.radial + radial[0] * wave[0] + radial[1] * wave[1];
        sums.across = sums.across
            + Lanes {
                x: (cosine * last_wave[0] + sine * last_wave[1]) * order as f64,
                y: (sine * last_wave[0] - cosine * last_wave[1]) * order as f64,
                z: slope[0] * wave[0] + slope[1] * wave[1],
            };
    }
    let is_fading = most > 0 && cube(farthest) > whirling;
    let (share, slope) =
        if is_fading { fade(simd, distance * (1.0 / libm::cbrt(whirling))) } else { (one, zero) };
    let across = zonal.across + rest.across.times(share);
    let radial = zonal.radial + rest.radial * share + rest.potential * slope;
    let gradient = (across + unit.times(radial - across.dot(unit))).times(inverse);
    (zonal.potential + rest.potential * share, gradient)
}

/// A body's field as it is turned at the stages of one step.
#[derive(Clone)]
pub struct TurnedField {
    field: Arc<GravityField>,
    /// The body's index.
    index: usize,
    /// At the start of the step.
    attitude: Attitude,
    /// The body's own X, Y and Z at the stages.
    axes: [Stages; 3],
}

impl TurnedField {
    /// The field of an attractor, for a step that begins at `start`. A system that stands as a point has none.
    #[inline]
    pub fn of(world: &World, attractor: &Attractor, start: WorldTime) -> Option<Self> {
        let body = attractor.has_field.then(|| &world.bodies[attractor.index])?;
        let axes = pose::axes(world, body, start);
        Some(Self {
            field: body.properties.field.clone()?,
            index: attractor.index,
            attitude: Attitude { since: start, orientation: axes.orientation, spin: axes.spin },
            axes: Default::default(),
        })
    }

    /// Whether its turning follows from an orbit, so that the world must have reached the step's start.
    pub fn is_locked(&self, world: &World) -> bool {
        matches!(world.properties(self.index).rotation, Some(Rotation::Locked { .. }))
    }

    /// Turns it to the stages of a step of `seconds`.
    pub fn turn(&mut self, world: &World, seconds: f64) {
        let (body, is_locked) = (&world.bodies[self.index], self.is_locked(world));
        for (stage, node) in tables::NODES.into_iter().enumerate() {
            let time = self.attitude.since + WorldTime::from_span_secs(node * seconds);
            // The orbit that a lock follows is what the step is to find.
            let orientation = match is_locked {
                true => self.attitude.at(time),
                false => pose::axes(world, body, time).orientation,
            };
            let axes = DMat3::from_quat(orientation);
            (0..3).for_each(|axis| self.axes[axis].set_stage(stage, axes.col(axis)));
        }
    }

    /// The cube of the distance that [`WHIRLING`] gives. `gm` is the sum of those of the pair.
    fn whirling(&self, gm: f64) -> f64 {
        match self.field.is_zonal() {
            true => f64::INFINITY,
            false => cube(WHIRLING) * gm / self.attitude.spin.length_squared(),
        }
    }

    /// What the field adds to the pull of a unit `GM` at an offset from the body, in world axes.
    #[inline(never)]
    pub fn pull<S: Simd>(&self, simd: S, offset: &Stages, gm: f64) -> Stages {
        let whirling = self.whirling(gm);
        simd.vectorize(
            #[inline(always)]
            || {
                let (offset, [x, y, z]) = (offset.load(simd), &self.axes);
                let (x, y, z) = (x.load(simd), y.load(simd), z.load(simd));
                let place = Lanes { x: offset.dot(x), y: offset.dot(y), z: offset.dot(z) };
                let (own, mut pull) =
                    (evaluate(simd, &self.field, place, whirling).1, Stages::default());
                (x.times(own.x) + y.times(own.y) + z.times(own.z)).store(&mut pull);
                pull
            },
        )
    }

    /// The same at the start, for one offset.
    pub fn pull_at_start(&self, world: &World, offset: DVec3, gm: f64) -> DVec3 {
        let (turn, mut pull) = (self.attitude.orientation, Stages::default());
        dispatch!(world.simd, simd => {
            let place = Lanes::splat(simd, turn.conjugate() * offset);
            evaluate(simd, &self.field, place, self.whirling(gm)).1.store(&mut pull)
        });
        turn * pull.stage(0)
    }

    /// Whether a body that starts a step at this offset can come within its reach.
    pub fn reaches(&self, offset: DVec3) -> bool {
        !self.field.degrees_at(offset.length() / 8.0).is_empty()
    }

    /// The longest step that follows the field's ripples, for a body that starts in this state relative to it.
    pub fn cap(&self, StateVector { position, velocity }: StateVector, gm: f64) -> f64 {
        let distance = position.length().max(self.field.core);
        let mut speed = velocity.length();
        if !self.field.is_zonal() && cube(distance / 2.0) < self.whirling(gm) {
            speed = speed.max(velocity.distance(self.attitude.spin.cross(position)));
        }
        let shrink = self.field.harmonics.radius() / distance;
        let (mut power, mut exponent, mut worst) = (1.0, 0, 0.0_f64);
        for degree in self.field.degrees_at(distance) {
            while exponent < degree.number {
                (power, exponent) = (power * shrink, exponent + 1);
            }
            let waves = (0..4).fold((degree.number + 1) as f64, |waves, _| waves * waves);
            worst = worst.max(degree.strength * power * waves);
        }
        (TOLERATED_MISS / QUADRATURE_MISS / worst).sqrt().sqrt().sqrt().sqrt() * distance / speed
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;

    use super::*;
    use crate::engine::model::Harmonics;

    fn at(field: &GravityField, place: DVec3, whirling: f64) -> (f64, DVec3) {
        let (mut potential, mut pull) = (Row::default(), Stages::default());
        dispatch!(Level::new(), simd => {
            let found = evaluate(simd, field, Lanes::splat(simd, place), whirling);
            found.0.store_array(&mut potential);
            found.1.store(&mut pull);
        });
        (potential[0], pull.stage(0))
    }

    /// Every term up to a degree, with sizes that fall as those of real bodies do.
    fn rough(degree: u32) -> GravityField {
        let terms = (2..=degree).flat_map(|n| {
            (0..=n).map(move |m| {
                let (size, (sin, cos)) =
                    (1e-3 / f64::from(n * n), libm::sincos(f64::from(7 * n + 3 * m * m)));
                (n, m, size * cos, if m == 0 { 0.0 } else { size * sin })
            })
        });
        GravityField::new(Harmonics::new(1.0, terms))
    }

    #[test]
    fn the_pull_is_the_gradient_of_the_potential_also_over_the_poles_and_where_it_fades() {
        let field = rough(30);
        let directions = [
            DVec3::Z,
            DVec3::NEG_Z,
            DVec3::new(1e-9, 0.0, 1.0),
            DVec3::X,
            DVec3::new(0.36, -0.48, 0.8),
        ];
        for distance in [1.01, 1.5, 2.7, 6.0, 13.0, 500.0, 1.5 * field.degrees[0].reach] {
            for place in directions.map(|direction| direction * distance) {
                let step = 1e-6 * distance;
                let slope = |axis: DVec3| {
                    let [ahead, behind] =
                        [step, -step].map(|by| at(&field, place + axis * by, 1e3).0);
                    (ahead - behind) / (2.0 * step)
                };
                let (pull, gradient) =
                    (at(&field, place, 1e3).1, DVec3::from(DVec3::AXES.map(slope)));
                assert!(
                    pull.distance(gradient) < 1e-7 * pull.length(),
                    "{place}: {pull}, {gradient}"
                );
            }
        }
    }

    #[test]
    fn single_terms_have_the_potentials_of_the_closed_forms() {
        let (place, distance) = (DVec3::new(0.36, -0.48, 0.8) * 1.25, 1.25);
        let DVec3 { x, y, z } = place / distance;
        for (n, m, cosine, sine, expected) in [
            (2, 0, 1.0, 0.0, 5.0_f64.sqrt() * (1.5 * z * z - 0.5)),
            (2, 1, 1.0, 0.0, 15.0_f64.sqrt() * x * z),
            (2, 2, 0.0, 1.0, 15.0_f64.sqrt() * x * y),
            (3, 0, 1.0, 0.0, 7.0_f64.sqrt() * (2.5 * z * z - 1.5) * z),
            (3, 1, 0.0, 1.0, (21.0_f64 / 8.0).sqrt() * (5.0 * z * z - 1.0) * y),
            (3, 3, 1.0, 0.0, (35.0_f64 / 8.0).sqrt() * (x * x - 3.0 * y * y) * x),
        ] {
            let field = GravityField::new(Harmonics::new(1.0, [(n, m, cosine, sine)]));
            let found = at(&field, place, f64::INFINITY).0 * libm::pow(distance, f64::from(n + 1));
            assert!((found - expected).abs() < 1e-14, "({n}, {m}): {found}, not {expected}");
        }
    }

    #[test]
    fn the_highest_degree_is_finite_at_the_poles_and_the_centre() {
        let terms = [0, 1, 540, 1200].map(|order| (1200, order, 1.0, 0.0));
        let field = GravityField::new(Harmonics::new(1.0, terms));
        for place in [DVec3::Z, DVec3::Z * 0.99, DVec3::new(0.6, 0.0, 0.8), DVec3::ZERO] {
            assert!(at(&field, place, f64::INFINITY).1.is_finite(), "{place}");
        }
        // Every Legendre polynomial is 1 at the pole, so the normalised one is the root of 2n + 1.
        assert!((at(&field, DVec3::Z, f64::INFINITY).0 - 49.0).abs() < 1e-8);
    }
}
