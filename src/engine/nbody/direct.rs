//! The direct sum. Each pair is computed once and pulls both ways, which halves the distances to find.
//!
//! The bodies are cut into blocks, and a job is a pair of blocks. The jobs form a round-robin
//! tournament, in which each block plays once a round, and a block takes its results in the order
//! of the rounds. So threads need neither a barrier nor sums of their own.

use core::ops::Range;
use std::sync::{Condvar, Mutex, PoisonError};

use bevy::math::{DVec3, Vec3};
use fearless_simd::{dispatch, f32x16, prelude::*};

use super::Workers;
use super::pairs::{Pair, RUN, Vector, offsets, vectors};
use super::points::{Input, LANES, Points};

/// A pair of blocks takes some 130 µs and fits the first cache.
const BLOCK: usize = RUN;
/// A pair that is closer than this part of its distance from the origin needs the fine parts of
/// its positions. Without them, the separation of any other is good to 3e-5 or better.
const CLOSE: f32 = 1.0 / 512.0;

#[derive(Default)]
pub(super) struct Direct {
    /// For each block, the round whose result it takes next.
    turns: Vec<usize>,
}

/// Numbers of one block, in rows whose vectors lie in one cache line each.
#[repr(align(64))]
struct Rows<const N: usize>([[f32; BLOCK]; N]);

impl Direct {
    /// Plays these rounds, and returns whether the last is among them.
    pub fn sum(
        &mut self,
        workers: Workers,
        input: &Input,
        points: &Points,
        rounds: Range<usize>,
        out: &mut [DVec3],
    ) -> bool {
        let count = out.len();
        let blocks = count.div_ceil(BLOCK);
        let bodies = |block: usize| block * BLOCK..count.min((block + 1) * BLOCK);
        if rounds.start == 0 {
            out.fill(DVec3::ZERO);
            self.turns.clear();
            self.turns.resize(blocks, 0);
        }
        let (totals, changed) = (Mutex::new((out, &mut self.turns)), Condvar::new());
        let jobs = (rounds.start..rounds.end.min(blocks))
            .flat_map(|round| (0..blocks).map(move |a| (round, a, (round + blocks - a) % blocks)))
            .filter(|(_, a, b)| a <= b);

        workers.at_most(blocks.div_ceil(2)).each(jobs, |(round, a, b)| {
            let mut sums = [const { Rows([[0.0; BLOCK]; 3]) }; 2];
            dispatch!(workers.simd, simd => {
                pull(simd, points, input.softening_squared, bodies(a), bodies(b), &mut sums);
            });
            // Jobs start in order, so any that this waits for is already running.
            let totals = totals.lock().unwrap_or_else(PoisonError::into_inner);
            let mut totals = changed
                .wait_while(totals, |(_, turns)| turns[a] != round || turns[b] != round)
                .unwrap_or_else(PoisonError::into_inner);
            let (out, turns) = &mut *totals;
            for (block, Rows([x, y, z])) in [a, b].into_iter().zip(&sums) {
                for (i, out) in out[bodies(block)].iter_mut().enumerate() {
                    *out += Vec3::new(x[i], y[i], z[i]).as_dvec3() * input.acceleration;
                }
                turns[block] = round + 1;
            }
            drop(totals);
            changed.notify_all();
        });
        rounds.end >= blocks
    }
}

/// The pulls between two blocks, or within one. The bodies of the second are in the lanes, and
/// those of the first go two at a time. After an odd one comes the padding, which has no mass.
#[cfg_attr(not(unoptimised), inline(always))]
fn pull<S: Simd>(
    simd: S,
    points: &Points,
    softening_squared: f32,
    first: Range<usize>,
    second: Range<usize>,
    [Rows(first_sums), Rows(second_sums)]: &mut [Rows<3>; 2],
) {
    let Points { coarse: [x, y, z], fine: [u, v, w], mass } = points;
    let [u, v, w] = [u, v, w].map(|row| vectors(row, second.start, second.len()));
    let (mut aligned, len) = (Rows([[0.0; BLOCK]; 4]), u.len() * LANES);
    for (copy, row) in aligned.0.iter_mut().zip([x, y, z, mass]) {
        copy[..len].copy_from_slice(&row[second.start..][..len]);
    }
    let [x, y, z, masses] = aligned.0.each_ref().map(|row| vectors(row, 0, len));
    let [bx, by, bz] = second_sums.each_mut().map(|row| row.as_chunks_mut::<LANES>().0);
    let mut pairs = [(Pair::<true>::default(), Pair::<false>::default()); BLOCK / LANES];

    for (i, body) in first.clone().enumerate().step_by(2) {
        let own = [mass[body], mass[body + 1]];
        // Within a block, a body starts at its own vector, whose pairs are all met twice.
        let (start, mut back) = if first == second { (i / LANES, [0.0; 2]) } else { (0, own) };
        let ((one, one_fine), (two, two_fine)) = (points.parts(body), points.parts(body + 1));
        let close = [one, two].map(|coarse| coarse.length_squared() * (CLOSE * CLOSE));
        let (pairs, masses) = (&mut pairs[start..masses.len()], &masses[start..]);
        let count = pairs.len();
        let (x, y, z) = (&x[start..][..count], &y[start..][..count], &z[start..][..count]);

        // A body is always close to itself.
        let mut any_close = first == second;
        if !any_close {
            let mut least = [f32x16::splat(simd, f32::MAX); 2];
            #[expect(clippy::disallowed_methods, reason = "a square is never NaN or zero here")]
            for (k, (a, b)) in pairs.iter_mut().enumerate() {
                let at = [&x[k], &y[k], &z[k]];
                least[0] = least[0].min(a.set(offsets(simd, at, one), softening_squared));
                least[1] = least[1].min(b.set(offsets(simd, at, two), softening_squared));
            }
            any_close = (least[0].simd_lt(close[0]) | least[1].simd_lt(close[1])).any_true();
        }
        if any_close {
            let (u, v, w) = (&u[start..][..count], &v[start..][..count], &w[start..][..count]);
            for (k, (a, b)) in pairs.iter_mut().enumerate() {
                let at = ([&x[k], &y[k], &z[k]], [&u[k], &v[k], &w[k]]);
                a.set(fine_offsets(simd, at, (one, one_fine)), softening_squared);
                b.set(fine_offsets(simd, at, (two, two_fine)), softening_squared);
            }
        }

        let (bx, by) = (&mut bx[start..][..count], &mut by[start..][..count]);
        let (bz, masses) = (&mut bz[start..][..count], &masses[..count]);
        let mut sums = [[f32x16::splat(simd, 0.0); 3]; 2];
        for (k, (a, b)) in pairs.iter().enumerate() {
            let ((a, per_a), (b, per_b)) = (a.get(simd), b.get(simd));
            let masses = f32x16::load_array_ref(simd, &masses[k]);
            let (on_one, on_two) = (per_a * masses, per_b * masses);
            let (by_one, by_two) = (per_a * back[0], per_b * back[1]);
            for (axis, theirs) in [&mut bx[k], &mut by[k], &mut bz[k]].into_iter().enumerate() {
                sums[0][axis] += a[axis] * on_one;
                sums[1][axis] += b[axis] * on_two;
                let pulled = a[axis] * by_one + b[axis] * by_two;
                (f32x16::load_array_ref(simd, theirs) - pulled).store_array(theirs);
            }
            back = own;
        }
        for (axis, row) in first_sums.iter_mut().enumerate() {
            (row[i], row[i + 1]) = (sums[0][axis].reduce_sum(), sums[1][axis].reduce_sum());
        }
    }
}

/// [`offsets`] from both parts of the positions.
#[cfg_attr(not(unoptimised), inline(always))]
fn fine_offsets<S: Simd>(
    simd: S,
    at: ([&Vector; 3], [&Vector; 3]),
    from: (Vec3, Vec3),
) -> [f32x16<S>; 3] {
    let ([x, y, z], [u, v, w]) = (offsets(simd, at.0, from.0), offsets(simd, at.1, from.1));
    [x + u, y + v, z + w]
}
