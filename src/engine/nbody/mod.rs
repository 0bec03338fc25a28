//! The gravity of many bodies on each other, in single precision, by a direct sum or a tree.
//!
//! The result is a function of the arguments alone. Vectors have a fixed width, and every sum has
//! an order that the data gives, so neither the CPU nor the number of threads changes a bit.
//!
//! Of the crate it uses only `inverse_cube`, so that the benchmarks can include both by their paths.

mod cell;
mod direct;
mod far;
mod list;
mod morton;
mod pairs;
mod points;
#[cfg(test)]
mod samples;
#[cfg(test)]
mod tests;
mod tree;
mod walk;
mod workers;

use core::ops::Range;

use bevy::math::DVec3;

use points::{Input, Points};
pub(crate) use workers::Workers;

/// How the pulls of many bodies are summed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Method {
    /// Every pair, to about 1e-7 of the force.
    Direct,
    /// Distant bodies pull as one. A smaller opening angle `theta` is slower and more exact.
    Tree { theta: f64 },
}

impl Method {
    /// The opening angle that keeps the median error of a star cluster's forces under 0.2%.
    pub const THETA: f64 = 0.6;

    /// The tree is faster from about 2,000 bodies, but up to here the direct sum fits well in a
    /// frame, and it conserves momentum.
    const MOST_DIRECT: usize = 4096;

    /// The method for this many bodies.
    pub fn auto(count: usize) -> Self {
        if count <= Self::MOST_DIRECT { Self::Direct } else { Self::Tree { theta: Self::THETA } }
    }
}

/// Buffers that are kept between calls. They hold no state, so a clone starts empty.
#[derive(Default)]
pub(crate) struct Solver {
    points: Points,
    direct: direct::Direct,
    tree: tree::Tree,
    walks: walk::Walks,
}

impl Clone for Solver {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Solver {
    /// Sets `out[i]` to the sum over `j` of `gm[j]·d/(|d|² + softening²)^(3/2)`, where `d` is
    /// `positions[j] − positions[i]`. The three slices have one length, and any units will do.
    ///
    /// The softening is at least about 1e-15 of the extent of the bodies, so bodies on one point
    /// do not pull each other. A `gm` that is negative, not finite or under about 1e-27 of the
    /// total counts as zero. A body whose position is not finite neither pulls nor is pulled.
    pub fn accelerations(
        &mut self,
        method: Method,
        softening: f64,
        positions: &[DVec3],
        gm: &[f64],
        out: &mut [DVec3],
    ) {
        self.accelerations_by(Workers::available(), method, softening, positions, gm, out);
    }

    /// [`Self::accelerations`] on the given threads and instruction set.
    pub fn accelerations_by(
        &mut self,
        workers: Workers,
        method: Method,
        softening: f64,
        positions: &[DVec3],
        gm: &[f64],
        out: &mut [DVec3],
    ) {
        self.some(workers, (method, softening), (positions, gm), out, 0..usize::MAX);
    }

    /// Does one short part of [`Self::accelerations`], and returns whether it was the last. Call it
    /// with the same arguments and with `number` counting from 0. The result has the same bits.
    pub fn slice(
        &mut self,
        number: usize,
        how: (Method, f64),
        bodies: (&[DVec3], &[f64]),
        out: &mut [DVec3],
    ) -> bool {
        self.some(Workers::available(), how, bodies, out, number..number + 1)
    }

    /// Does these slices, and returns whether the last is among them.
    fn some(
        &mut self,
        workers: Workers,
        (method, softening): (Method, f64),
        (positions, gm): (&[DVec3], &[f64]),
        out: &mut [DVec3],
        slices: Range<usize>,
    ) -> bool {
        debug_assert!(positions.len() == gm.len() && gm.len() == out.len());
        let count = positions.len().min(gm.len()).min(out.len());
        let out = &mut out[..count];
        let Some(input) = Input::new(&positions[..count], &gm[..count], softening) else {
            out.fill(DVec3::ZERO);
            return true;
        };
        let is_done = match method {
            Method::Tree { theta } if count > tree::GROUP => {
                // `max` also replaces a NaN.
                let theta = theta.max(1e-6);
                if slices.start == 0 {
                    self.tree.build(workers, &input, theta, &mut self.points);
                }
                // The first slice only builds the tree.
                let slices = slices.start.saturating_sub(1)..slices.end - 1;
                self.walks.sum(workers, &input, (theta, slices), &self.tree, &self.points, out)
            }
            _ => {
                if slices.start == 0 {
                    self.points.fill(workers, &input, |index| index);
                }
                self.direct.sum(workers, &input, &self.points, slices, out)
            }
        };
        if is_done {
            input.clear_absent(out);
        }
        is_done
    }
}
