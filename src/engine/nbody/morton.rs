//! The bodies in Morton order, in which every cell of an octree is one run.

use core::ops::Range;

use bevy::math::DVec3;

use super::Workers;
use super::points::{CHUNK, Input, LEAST_LENGTH, resize};

/// A key for each body: its cell in the high bits, its index in the low ones. No two are equal, so
/// every way to sort them gives the same order.
#[derive(Default)]
pub(super) struct Order {
    keys: Vec<u64>,
    index_bits: u32,
}

impl Order {
    pub fn sort(&mut self, workers: Workers, input: &Input) {
        resize(&mut self.keys, input.len());
        self.index_bits = input.len().next_power_of_two().ilog2();
        for (key, index) in self.keys.iter_mut().zip(0..) {
            *key = index;
        }
        self.sort_within(workers, input, 0..input.len(), input.bounds);
    }

    /// The index of the body in this place.
    #[inline]
    pub fn body(&self, place: usize) -> usize {
        (self.keys[place] & ((1 << self.index_bits) - 1)) as usize
    }

    /// The highest bit in which the cells of a run differ, if they do.
    pub fn widest_bit(&self, run: &Range<usize>) -> Option<u32> {
        let difference = self.keys[run.start] ^ self.keys[run.end - 1];
        difference.checked_ilog2().filter(|&bit| bit >= self.index_bits)
    }

    /// The level of the octree that a bit belongs to, counted from the smallest cells.
    pub fn level(&self, bit: u32) -> u32 {
        (bit - self.index_bits) / 3
    }

    /// The place at which a run's widest bit changes.
    pub fn boundary(&self, run: &Range<usize>, bit: u32) -> usize {
        run.start + self.keys[run.clone()].partition_point(|key| key >> bit & 1 == 0)
    }

    /// Gives the bodies of one smallest cell new keys that tell them apart. Those compare only
    /// within the run. This is why a distant body costs the others no resolution.
    pub fn refine(&mut self, workers: Workers, input: &Input, run: Range<usize>) {
        let (mut low, mut high) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        for place in run.clone() {
            let position = input.position(self.body(place));
            (low, high) = (low.min(position), high.max(position));
        }
        if (high - low).max_element() > LEAST_LENGTH {
            self.sort_within(workers, input, run, [low, high]);
        } else {
            // They are on one point, so any halves will do.
            for (place, rank) in run.zip(0u64..) {
                self.keys[place] = rank << self.index_bits | self.body(place) as u64;
            }
        }
    }

    fn sort_within(
        &mut self,
        workers: Workers,
        input: &Input,
        run: Range<usize>,
        bounds: [DVec3; 2],
    ) {
        let workers = workers.at_most(run.len() / (2 * CHUNK));
        let (keys, index_bits) = (&mut self.keys[run], self.index_bits);
        let cells = 1u32 << ((64 - index_bits) / 3);
        let per_cell = f64::from(cells) / (bounds[1] - bounds[0]).max_element();
        workers.each(keys.chunks_mut(CHUNK), |keys| {
            for key in keys {
                let index = *key & ((1 << index_bits) - 1);
                let cell = (input.position(index as usize) - bounds[0]) * per_cell;
                let [x, y, z] = cell.to_array().map(|along| spread((along as u32).min(cells - 1)));
                *key = (x << 2 | y << 1 | z) << index_bits | index;
            }
        });
        sort(workers, keys);
    }
}

/// Puts two zeros between each two of 21 bits.
#[inline]
fn spread(bits: u32) -> u64 {
    let mut bits = u64::from(bits);
    bits = (bits | bits << 32) & 0x001f_0000_0000_ffff;
    bits = (bits | bits << 16) & 0x001f_0000_ff00_00ff;
    bits = (bits | bits << 8) & 0x100f_00f0_0f00_f00f;
    bits = (bits | bits << 4) & 0x10c3_0c30_c30c_30c3;
    (bits | bits << 2) & 0x1249_2492_4924_9249
}

/// Halves the keys by value until there is a piece for each thread, and sorts the pieces.
fn sort(workers: Workers, keys: &mut [u64]) {
    let halvings = workers.threads().next_power_of_two().ilog2();
    let mut piece = keys.len().next_multiple_of(1 << halvings);
    for halving in 0..halvings {
        workers.at_most(1 << halving).each(keys.chunks_mut(piece), |keys| {
            if keys.len() > piece / 2 {
                keys.select_nth_unstable(piece / 2);
            }
        });
        piece /= 2;
    }
    workers.each(keys.chunks_mut(piece), <[u64]>::sort_unstable);
}
