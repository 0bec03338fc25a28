//! Bodies to try the kernels on, and the plain sum to judge them by. The benchmarks use them too.

use bevy::math::DVec3;

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    /// A number in [0, 1).
    pub fn next(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((bits ^ bits >> 31) >> 11) as f64 / (1u64 << 53) as f64
    }

    /// A point in the unit ball.
    pub fn in_ball(&mut self) -> DVec3 {
        loop {
            let point = DVec3::new(self.next(), self.next(), self.next()) * 2.0 - 1.0;
            if point.length_squared() < 1.0 {
                return point;
            }
        }
    }
}

/// Equal bodies in a Plummer sphere of unit scale and unit `GM`, with no outer edge.
pub fn plummer(count: usize) -> (Vec<DVec3>, Vec<f64>) {
    let mut random = Random(count as u64);
    // The mass within r is (r/√(1 + r²))³, so this map stretches an even ball into the sphere.
    let stretch = |point: DVec3| point / (1.0 - point.length_squared()).sqrt();
    ((0..count).map(|_| stretch(random.in_ball())).collect(), vec![1.0 / count as f64; count])
}

/// The accelerations of evenly spaced bodies, by a plain sum in `f64`.
pub struct Reference(Vec<(usize, DVec3)>);

impl Reference {
    /// Takes about `sample` of the bodies, or all if there are fewer.
    pub fn new(softening: f64, positions: &[DVec3], gm: &[f64], sample: usize) -> Self {
        let pull_on = |body: usize| {
            let mut sum = DVec3::ZERO;
            for (&position, gm) in positions.iter().zip(gm) {
                let offset = position - positions[body];
                if offset != DVec3::ZERO {
                    let square = offset.length_squared() + softening * softening;
                    sum += offset / square.sqrt() * (gm / square);
                }
            }
            (body, sum)
        };
        Self((0..gm.len()).step_by((gm.len() / sample).max(1)).map(pull_on).collect())
    }

    /// The relative error that this share of the bodies stay within: 0.5 gives the median.
    pub fn error(&self, accelerations: &[DVec3], share: f64) -> f64 {
        let relative = |&(body, exact): &(usize, DVec3)| {
            let scale = exact.abs().max_element().max(f64::MIN_POSITIVE);
            ((accelerations[body] - exact) / scale).length() / (exact / scale).length().max(1.0)
        };
        let mut errors: Vec<f64> = self.0.iter().map(relative).map(f64::abs).collect();
        errors.sort_by(f64::total_cmp);
        errors[((errors.len() - 1) as f64 * share).round() as usize]
    }
}
