//! The broad phase among many craft: which of them may touch in a short slice of time.
//!
//! Through a slice each craft stays inside a *tube*, a ball that moves along a straight line. A grid
//! finds the tubes that are near each other, and a closest approach tells which of those overlap.

use bevy::math::{DVec3, I64Vec3};
use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use crate::engine::numeric::Lanes;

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
    sorted: Sorted,
}

/// The tubes in the order of their cells, with a list for each of their numbers and room to read
/// eight from any place.
#[derive(Clone, Default)]
struct Sorted {
    /// The place, the velocity and the radius.
    columns: [Vec<f64>; 7],
    numbers: Vec<u32>,
}

impl Sorted {
    fn resize(&mut self, count: usize) {
        self.columns.iter_mut().for_each(|column| column.resize(count + 8, 0.0));
        self.numbers.resize(count, 0);
    }

    #[inline(always)]
    fn set(&mut self, at: usize, number: u32, Tube { place, velocity, radius }: &Tube) {
        let values = [place.x, place.y, place.z, velocity.x, velocity.y, velocity.z, *radius];
        self.columns.iter_mut().zip(values).for_each(|(column, value)| column[at] = value);
        self.numbers[at] = number;
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn eight<S: Simd>(&self, simd: S, column: usize, from: usize) -> f64x8<S> {
        f64x8::from_slice(simd, &self.columns[column][from..from + 8])
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn vectors<S: Simd>(&self, simd: S, first: usize, from: usize) -> Lanes<S> {
        Lanes {
            x: self.eight(simd, first, from),
            y: self.eight(simd, first + 1, from),
            z: self.eight(simd, first + 2, from),
        }
    }

    /// A bit for each of eight tubes, which is clear if the endless lines of the two never come near enough.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn may_meet<S: Simd>(&self, simd: S, tube: &Tube, from: usize) -> u64 {
        let gap = self.vectors(simd, 0, from) - Lanes::splat(simd, tube.place);
        let velocity = self.vectors(simd, 3, from) - Lanes::splat(simd, tube.velocity);
        let (reach, closing) = (self.eight(simd, 6, from) + tube.radius, gap.dot(velocity));
        // The factor leaves room for rounding.
        let excess = gap.dot(gap) * (1.0 - 1e-12) - reach * reach;
        !(excess * velocity.dot(velocity)).simd_gt(closing * closing).to_bitmask() & 0xff
    }
}

impl Grid {
    /// Lists the pairs of tubes that meet, each once and in order. Returns how many pairs it tried,
    /// and gives up past `most`.
    pub fn pairs(
        &mut self,
        level: Level,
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
        sorted.resize(tubes.len());
        for ((number, tube), &key) in (0..).zip(tubes).zip(&*keys) {
            let next = &mut starts[key as usize + 1];
            sorted.set(*next as usize, number, tube);
            *next += 1;
        }

        let (in_grid, mut tried) = (starts[cells] as usize, 0);
        let [a, b, c, d] = [strides.y, strides.z - strides.y, strides.z, strides.z + strides.y]
            .map(|row| (row - 1, 3));
        let rows = [(0, 2), a, b, c, d];
        dispatch!(level, simd => {
            for (at, &number) in sorted.numbers.iter().enumerate() {
                let (tube, key) = (&tubes[number as usize], i64::from(keys[number as usize]));
                // The rest of its own cell with the next, and the four rows after those. A row that
                // passes the last key goes on at the first.
                let (mut stretches, mut count) = ([(0, at); 10], 1);
                if at < in_grid {
                    count = 0;
                    for (row, length) in rows {
                        let first = ((key + row) & mask) as usize;
                        let from = if row == 0 { at + 1 } else { starts[first] as usize };
                        stretches[count] = (from, starts[(first + length).min(cells)] as usize);
                        count += 1;
                        if first + length > cells {
                            stretches[count] = (0, starts[first + length - cells] as usize);
                            count += 1;
                        }
                    }
                }
                for &(mut from, to) in &stretches[..count] {
                    tried += (to - from) as u64;
                    loop {
                        let mut near = sorted.may_meet(simd, tube, from) & ((1 << (to - from).min(8)) - 1);
                        while near != 0 {
                            let other = sorted.numbers[from + near.trailing_zeros() as usize];
                            if other != number && tube.meets(&tubes[other as usize], half) {
                                pairs.push((number.min(other), number.max(other)));
                            }
                            near &= near - 1;
                        }
                        from += 8;
                        if from >= to {
                            break;
                        }
                    }
                }
                if tried > most {
                    break;
                }
            }
        });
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
            Grid::default().pairs(Level::baseline(), &tubes, 0.7, u64::MAX, &mut found);
            prop_assert_eq!(found, all.filter(meet).collect::<Vec<_>>());
        }
    }
}
