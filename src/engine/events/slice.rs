//! The broad phase among many craft: which of them may touch in a short slice of time.
//!
//! Through a slice each craft stays inside a *tube*, a ball that moves along a straight line. A grid
//! finds the tubes that are near each other, and a closest approach tells which of those overlap.

use bevy::math::{DVec3, I64Vec3};

/// Up to this many tubes that are [`OUTSIZE`] times as long as the rest are tried against all others,
/// so that they do not size the grid.
const LOOSE: usize = 16;
const OUTSIZE: f64 = 1.25;

#[derive(Clone, Copy, Default)]
pub struct Tube {
    /// In the middle of the slice.
    pub place: DVec3,
    pub velocity: DVec3,
    pub radius: f64,
}

impl Tube {
    /// Whether two overlap within `half` seconds of the middle.
    #[inline(always)]
    pub fn meets(&self, other: &Self, half: f64) -> bool {
        let (gap, velocity) = (other.place - self.place, other.velocity - self.velocity);
        let (reach, speed, closing) =
            (self.radius + other.radius, velocity.length_squared(), gap.dot(velocity));
        // With no relative speed this is NaN, which `max` passes over.
        let time = (-closing / speed).max(-half).min(half);
        (gap + velocity * time).length_squared() <= reach * reach
    }

    /// Whether it holds another from one time to a second, in seconds from the middle.
    pub fn holds(&self, other: &Self, times: [f64; 2]) -> bool {
        let (gap, velocity) = (other.place - self.place, other.velocity - self.velocity);
        times.iter().all(|&time| (gap + velocity * time).length() + other.radius <= self.radius)
    }
}

/// A hashed grid. It keeps its buffers from slice to slice.
#[derive(Clone, Default)]
pub struct Grid {
    sizes: Vec<f64>,
    ranked: Vec<f64>,
    keys: Vec<u32>,
    /// For each cell, where its tubes start in `sorted`.
    starts: Vec<u32>,
    /// The tubes in the order of their cells, each with its number.
    sorted: Vec<(Tube, u32)>,
}

impl Grid {
    /// Lists the pairs of tubes that meet, each once and in order. Returns how many pairs it tried,
    /// and gives up past `most`.
    pub fn pairs(
        &mut self,
        tubes: &[Tube],
        half: f64,
        most: u64,
        pairs: &mut Vec<(u32, u32)>,
    ) -> u64 {
        let Self { sizes, ranked, keys, starts, sorted } = self;
        pairs.clear();
        // A motion that all share brings none closer.
        let common = tubes.iter().map(|tube| tube.velocity).sum::<DVec3>() / tubes.len() as f64;
        sizes.clear();
        sizes.extend(tubes.iter().map(|tube| tube.velocity.distance(common) * half + tube.radius));
        ranked.clone_from(sizes);
        let Some(rank) = tubes.len().checked_sub(1) else { return 0 };
        let (_, &mut usual, longer) =
            ranked.select_nth_unstable_by(rank.saturating_sub(LOOSE), f64::total_cmp);
        let longest =
            longer.iter().copied().filter(|&size| size <= OUTSIZE * usual).fold(usual, f64::max);

        // Cells along X have keys in a row, so three of them are one stretch of `sorted`.
        let cells = (4 * tubes.len()).next_power_of_two().max(64);
        let (mask, side) = (cells as i64 - 1, (libm::cbrt(cells as f64) as i64) | 1);
        let (strides, scale) =
            (I64Vec3::new(1, side, side * side + 2), 0.5 / (longest * (1.0 + 1e-9)));
        let origin = tubes[0].place;
        keys.clear();
        keys.extend(tubes.iter().zip(&*sizes).map(|(tube, &size)| {
            let cell = (tube.place - origin) * scale;
            // The sum keeps it positive, so that the cast rounds down. Beyond that a cell is not exact.
            let is_in_grid = size <= longest && cell.abs().max_element() < 1e6;
            let key = (cell + 1e6).as_i64vec3().wrapping_mul(strides);
            if is_in_grid { (key.element_sum() & mask) as u32 } else { cells as u32 }
        }));
        starts.clear();
        starts.resize(cells + 3, 0);
        keys.iter().for_each(|&key| starts[key as usize + 2] += 1);
        (2..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
        sorted.resize(tubes.len(), Default::default());
        for ((number, tube), &key) in (0..).zip(tubes).zip(&*keys) {
            let next = &mut starts[key as usize + 1];
            (sorted[*next as usize], *next) = ((*tube, number), *next + 1);
        }

        let (in_grid, mut tried) = (starts[cells] as usize, 0);
        let rows = [strides.y, strides.z - strides.y, strides.z, strides.z + strides.y];
        for (at, (tube, number)) in sorted.iter().enumerate() {
            let mut try_all = |from: usize, to: usize| {
                tried += (to - from) as u64;
                for (other, theirs) in &sorted[from..to] {
                    if tube.meets(other, half) && theirs != number {
                        pairs.push((*number.min(theirs), *number.max(theirs)));
                    }
                }
            };
            let key = i64::from(keys[*number as usize]);
            if at >= in_grid {
                try_all(0, at);
            } else {
                try_all(at + 1, starts[key as usize + 1] as usize);
                for (first, count) in
                    rows.map(|row| (key + row - 1, 3)).into_iter().chain([(key + 1, 1)])
                {
                    let (first, last) = ((first & mask) as usize, (first & mask) as usize + count);
                    try_all(starts[first] as usize, starts[last.min(cells)] as usize);
                    if last > cells {
                        try_all(0, starts[last - cells] as usize);
                    }
                }
            }
            if tried > most {
                break;
            }
        }
        pairs.sort_unstable();
        pairs.dedup();
        tried
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..Default::default() })]

        #[test]
        fn it_finds_the_pairs_that_trying_all_finds(
            tubes in vec((prop::array::uniform6(-1.0..1.0_f64), 0.0..1.0_f64), 0..400),
            size in 1.0..60.0_f64,
        ) {
            let tubes = Vec::from_iter(tubes.iter().map(|(at, radius)| Tube {
                place: DVec3::from_slice(&at[..3]) * size,
                velocity: DVec3::from_slice(&at[3..]) + DVec3::X * 50.0,
                radius: radius * radius * radius,
            }));
            let all = (0..tubes.len() as u32).flat_map(|a| (a + 1..tubes.len() as u32).map(move |b| (a, b)));
            let meet = |&(a, b): &(u32, u32)| tubes[a as usize].meets(&tubes[b as usize], 0.7);
            let mut found = Vec::new();
            Grid::default().pairs(&tubes, 0.7, u64::MAX, &mut found);
            prop_assert_eq!(found, all.filter(meet).collect::<Vec<_>>());
        }
    }
}
