//! The bodies in the kernels' units, which are chosen so that `f32` holds every term.
//!
//! The total mass is under 1, no coordinate is over 2¹¹, and no softened distance is under 2⁻⁴⁰.
//! So `m/r³` stays below 2¹²⁰, and it is a normal number for any mass over [`LEAST_MASS`].
//! The units are powers of two, so the change is exact.

use core::array;

use bevy::math::{DVec3, Vec3};

use super::Workers;

pub(super) const LANES: usize = 16;
pub(super) const LEAST_LENGTH: f64 = power(-40);
const LEAST_MASS: f64 = power(-88);
const EXTENT: f64 = power(10);
/// A larger number counts as infinite, so that sums and differences of the rest stay finite.
const HUGE: f64 = 1e290;
/// The bodies in one job of a pass that does little for each.
pub(super) const CHUNK: usize = 4096;

const fn power(exponent: i64) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// The power of two at or below a positive number, kept where its reciprocal is finite.
fn power_below(value: f64) -> f64 {
    f64::from_bits(value.to_bits() & (0x7ff << 52)).clamp(power(-1000), power(1000))
}

fn present(position: DVec3) -> bool {
    position.abs().cmplt(DVec3::splat(HUGE)).all()
}

fn usable(gm: f64) -> f64 {
    if gm > 0.0 && gm < HUGE { gm } else { 0.0 }
}

/// The caller's bodies, read in the kernels' units.
pub(super) struct Input<'a> {
    positions: &'a [DVec3],
    gm: &'a [f64],
    origin: DVec3,
    per_length: f64,
    per_mass: f64,
    all_present: bool,
    /// The corners of the box around the bodies.
    pub bounds: [DVec3; 2],
    pub total_mass: f64,
    pub softening_squared: f32,
    /// The kernels' unit of acceleration, in the caller's.
    pub acceleration: f64,
}

impl<'a> Input<'a> {
    /// `None` if no body can pull another.
    pub fn new(positions: &'a [DVec3], gm: &'a [f64], softening: f64) -> Option<Self> {
        let (mut low, mut high) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        let (mut total, mut all_present) = (0.0, true);
        for (&position, &gm) in positions.iter().zip(gm) {
            if present(position) {
                (low, high) = (low.min(position), high.max(position));
                total += usable(gm);
            } else {
                all_present = false;
            }
        }
        let extent = (high - low).max_element();
        if total == 0.0 || extent == 0.0 {
            return None;
        }
        let softening = if softening.is_nan() { 0.0 } else { softening.abs().min(HUGE) };
        let per_length = EXTENT / power_below(extent.max(softening));
        let mass = 2.0 * power_below(total);
        let origin = middle(positions).unwrap_or(low);
        let softening = (softening * per_length).max(LEAST_LENGTH);
        Some(Self {
            positions,
            gm,
            origin,
            per_length,
            per_mass: 1.0 / mass,
            all_present,
            bounds: [low, high].map(|corner| (corner - origin) * per_length),
            total_mass: total / mass,
            softening_squared: (softening * softening) as f32,
            acceleration: (mass * per_length * per_length).min(f64::MAX),
        })
    }

    pub fn len(&self) -> usize {
        self.positions.len()
    }

    /// An absent body is at the origin, with no mass.
    #[inline]
    pub fn position(&self, index: usize) -> DVec3 {
        let position = self.positions[index];
        if self.all_present || present(position) {
            (position - self.origin) * self.per_length
        } else {
            DVec3::ZERO
        }
    }

    #[inline]
    fn mass(&self, index: usize) -> f32 {
        let mass = usable(self.gm[index]) * self.per_mass;
        let counts = mass >= LEAST_MASS && (self.all_present || present(self.positions[index]));
        if counts { mass as f32 } else { 0.0 }
    }

    pub fn clear_absent(&self, out: &mut [DVec3]) {
        if !self.all_present {
            for (out, _) in out.iter_mut().zip(self.positions).filter(|(_, at)| !present(**at)) {
                *out = DVec3::ZERO;
            }
        }
    }
}

/// A point among most of the bodies, wherever a few stray: the median of a sample on each axis.
fn middle(positions: &[DVec3]) -> Option<DVec3> {
    const SAMPLE: usize = 15;
    let (mut axes, mut count) = ([[0.0; SAMPLE]; 3], 0);
    let sample = positions.iter().step_by(positions.len().div_ceil(SAMPLE));
    for position in sample.filter(|position| present(**position)) {
        [axes[0][count], axes[1][count], axes[2][count]] = position.to_array();
        count += 1;
    }
    let median = |mut axis: [f64; SAMPLE]| {
        *axis[..count].select_nth_unstable_by(count / 2, f64::total_cmp).1
    };
    (count > 0).then(|| DVec3::from_array(axes.map(median)))
}

/// A position as a rounded part and the rest. Subtracting part by part gives the separation of
/// two close bodies to single precision, even far from the origin.
#[inline(always)]
pub(super) fn split(position: DVec3) -> (Vec3, Vec3) {
    let coarse = position.as_vec3();
    (coarse, (position - coarse.as_dvec3()).as_vec3())
}

/// The bodies in rows for vector loads. Each row ends in [`LANES`] zeros.
#[derive(Default)]
pub(super) struct Points {
    pub coarse: [Vec<f32>; 3],
    pub fine: [Vec<f32>; 3],
    pub mass: Vec<f32>,
}

impl Points {
    /// Puts body `order(i)` in place `i`.
    pub fn fill(&mut self, workers: Workers, input: &Input, order: impl Fn(usize) -> usize + Sync) {
        let Self { coarse: [x, y, z], fine: [u, v, w], mass } = self;
        let count = input.len();
        let mut rows = [x, y, z, u, v, w, mass].map(|row| {
            resize(row, count + LANES);
            row[count..].fill(0.0);
            row[..count].chunks_mut(CHUNK)
        });
        let jobs = (0..count).step_by(CHUNK).map(|start| {
            (start, array::from_fn::<_, 7, _>(|row| rows[row].next().unwrap_or_default()))
        });
        workers.at_most(count / (2 * CHUNK)).each(jobs, |(start, [x, y, z, u, v, w, mass])| {
            for i in 0..mass.len() {
                let body = order(start + i);
                let (coarse, fine) = split(input.position(body));
                [x[i], y[i], z[i]] = coarse.to_array();
                [u[i], v[i], w[i]] = fine.to_array();
                mass[i] = input.mass(body);
            }
        });
    }

    #[inline(always)]
    pub fn parts(&self, index: usize) -> (Vec3, Vec3) {
        let Self { coarse: [x, y, z], fine: [u, v, w], .. } = self;
        (Vec3::new(x[index], y[index], z[index]), Vec3::new(u[index], v[index], w[index]))
    }

    #[inline(always)]
    pub fn position(&self, index: usize) -> DVec3 {
        let (coarse, fine) = self.parts(index);
        coarse.as_dvec3() + fine.as_dvec3()
    }
}

/// Sets the length of a buffer, without the spare room that a `Vec` takes when it grows.
pub(super) fn resize<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) {
    buffer.reserve_exact(len.saturating_sub(buffer.len()));
    buffer.resize(len, T::default());
}
