//! One over the cube of a distance, from its square, by sums and products alone.
//!
//! A vector's square root and quotient wait for the CPU's one divider, and this leaves it free. The
//! CPU's own estimate of a reciprocal root is faster, but its bits differ between CPUs.
//!
//! Halving the bits of a number, read as an integer, about halves its logarithm. That gives a seed
//! `y` near `1/√x`, with `t = x·y²` between 3/4 and 27/32, and `x^-1.5` is exactly `y³·t^-1.5`.

use fearless_simd::{f32x16, f64x8, prelude::*, u32x16, u64x8};

/// The quartic that is closest to `t^-1.5` in ratio, within 1.2e-7, is this times
/// `(t − a)² + b` for each of the [`FACTORS`].
const LEADING: f32 = 8.616_898;
const FACTORS: [(f32, f32); 2] = [(0.637_843_6, 0.394_142_6), (1.310_424_4, 0.125_223_07)];

#[cfg_attr(not(unoptimised), inline(always))]
fn from_seed<S: Simd, V: SimdFloat<S, Element: From<f32>>>(square: V, seed: V) -> V {
    let [(a, b), (c, d)] = FACTORS;
    let seed_squared = seed * seed;
    let t = square * seed_squared;
    let (first, second) = (t - V::Element::from(a), t - V::Element::from(c));
    let scale = seed_squared * (seed * V::Element::from(LEADING));
    scale * ((first * first + V::Element::from(b)) * (second * second + V::Element::from(d)))
}

/// Good to a few roundings.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn single<S: Simd>(square: f32x16<S>) -> f32x16<S> {
    let seed = u32x16::splat(square.simd, 0x5f20_0000) - (square.bitcast::<u32x16<S>>() >> 1);
    from_seed(square, seed.bitcast())
}

/// Good to 2e-7, over the range of `f64`.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn rough<S: Simd>(square: f64x8<S>) -> f64x8<S> {
    let seed = u64x8::splat(square.simd, 0x5fe4 << 48) - (square.bitcast::<u64x8<S>>() >> 1);
    from_seed(square, seed.bitcast())
}

/// Good to a few roundings: [`rough`], corrected to the second order of its error.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn double<S: Simd>(square: f64x8<S>) -> f64x8<S> {
    let guess = rough(square);
    let inverse = square * guess;
    let excess = square * inverse * inverse - 1.0;
    guess + (guess * excess) * (excess * 0.375 - 0.5)
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    /// The worst and the mean relative error, over two octaves of the square at each scale.
    fn errors(scales: &[f64], inverse_cube: impl Fn(f64) -> f64) -> (f64, f64) {
        let squares = scales
            .iter()
            .flat_map(|scale| (0..8192).map(move |n| scale * (1.0 + 3.0 * f64::from(n) / 8192.0)));
        let all: Vec<_> = squares.map(|x| inverse_cube(x) * x * x.sqrt() - 1.0).collect();
        let worst = all.iter().fold(0.0, |worst, error| error.abs().max(worst));
        (worst, all.iter().sum::<f64>() / all.len() as f64)
    }

    #[test]
    fn each_is_as_close_to_the_root_and_quotient_as_it_says() {
        let level = Level::baseline();
        let narrow = |x| dispatch!(level, simd => single(f32x16::splat(simd, x as f32))[0].into());
        let (worst, mean) = errors(&[libm::exp2(-80.0), 1.0, libm::exp2(24.0)], narrow);
        assert!(worst < 7e-7 && mean.abs() < 1e-7, "{worst:e}, {mean:e}");

        let scales = [1e-200, 1.0, 1e200];
        let (worst, _) = errors(&scales, |x| dispatch!(level, s => rough(f64x8::splat(s, x))[0]));
        assert!(worst < 2e-7, "{worst:e}");
        let (worst, mean) =
            errors(&scales, |x| dispatch!(level, s => double(f64x8::splat(s, x))[0]));
        assert!(worst < 7e-16 && mean.abs() < 4e-17, "{worst:e}, {mean:e}");
    }
}
