//! One walk of the tree for each group of nearby bodies. It lists the cells and bodies that pull
//! on the group, relative to the group's centre.

use core::{mem, ops::Range};
use std::sync::{Mutex, PoisonError};

use bevy::math::{DVec3, Vec3};
use fearless_simd::{dispatch, f32x8, f32x16, prelude::*};

use super::Workers;
use super::cell::Node;
use super::list::{Group, List};
use super::points::{Input, LANES, Points, split};
use super::tree::Tree;

/// The groups in one job: some 100 µs of work.
const BATCH: usize = 8;
/// The groups in one slice: a millisecond or two in a browser.
const SLICE: usize = 2 * BATCH;
/// A thread is woken for each so many groups.
const GROUPS_A_THREAD: usize = 16;
/// A group that is this many times as wide as the gap between two neighbours is cut in two, as
/// single precision from its centre would not give their separation to 1e-4.
const WIDEST: f32 = 2048.0;
/// A cell's quadrupole is taken once, at the centre of a group, if the group's radius spans less
/// than this angle from the cell. From nearer cells it would vary too much, and is left out.
const QUADRUPOLE_ANGLE: f32 = 0.6;

#[derive(Default)]
pub(super) struct Walks {
    walkers: Vec<Walker>,
}

/// The buffers of one thread.
#[derive(Default)]
struct Walker {
    nodes: Vec<u32>,
    /// The groups of this job that are still to do, the next one last.
    runs: Vec<Range<usize>>,
    /// The accelerations of those that are done.
    pulls: Vec<Vec3>,
    group: Group,
    list: List,
}

impl Walks {
    /// Does these slices of the groups, and returns whether the last is among them.
    pub fn sum(
        &mut self,
        workers: Workers,
        input: &Input,
        (theta, slices): (f64, Range<usize>),
        tree: &Tree,
        points: &Points,
        out: &mut [DVec3],
    ) -> bool {
        let out = Mutex::new(out);
        let [from, to] = [slices.start, slices.end]
            .map(|slice| slice.saturating_mul(SLICE).min(tree.groups.len()));
        let mut done = tree.groups[..from].last().copied().unwrap_or(0);
        let jobs = tree.groups[from..to]
            .chunks(BATCH)
            .map(|ends| (mem::replace(&mut done, ends[ends.len() - 1]), ends));
        let workers = workers.at_most(tree.groups.len() / GROUPS_A_THREAD);
        workers.each_with(&mut self.walkers, jobs, |walker, (first, ends)| {
            walker.list.prepare(input.softening_squared, theta);
            let mut start = first;
            let runs = ends.iter().map(|&end| mem::replace(&mut start, end) as usize..end as usize);
            walker.runs.extend(runs);
            walker.runs.reverse();
            while let Some(run) = walker.runs.pop() {
                if let Some(cut) = dispatch!(workers.simd, simd => {
                    walker.pull(simd, tree, points, input.softening_squared, run.clone())
                }) {
                    walker.runs.extend([cut..run.end, run.start..cut]);
                }
            }
            let mut out = out.lock().unwrap_or_else(PoisonError::into_inner);
            for (pull, place) in walker.pulls.drain(..).zip(first as usize..) {
                out[tree.order.body(place)] = pull.as_dvec3() * input.acceleration;
            }
        });
        to == tree.groups.len()
    }
}

impl Walker {
    /// Appends the pulls on a run of bodies to `self.pulls`, or returns where to cut the run.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn pull<S: Simd>(
        &mut self,
        simd: S,
        tree: &Tree,
        points: &Points,
        softening_squared: f32,
        run: Range<usize>,
    ) -> Option<usize> {
        let (mut low, mut high) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        let (mut least, mut most, mut cut) = (f64::INFINITY, 0.0, None);
        let mut last = points.position(run.start);
        for place in run.clone() {
            let position = points.position(place);
            (low, high) = (low.min(position), high.max(position));
            let gap = position.distance_squared(mem::replace(&mut last, position));
            least = if gap > 0.0 && gap < least { gap } else { least };
            (most, cut) = if gap > most { (gap, Some(place)) } else { (most, cut) };
        }
        let half = (0.5 * (high - low)).as_vec3();
        if half.length_squared() > (least as f32 + softening_squared) * (WIDEST * WIDEST) {
            return cut;
        }
        let centre = split(0.5 * (low + high));
        self.group.place(points, run, centre);

        // Breadth first, so that the test of one node need not wait for the last.
        self.nodes.clear();
        self.nodes.push(0);
        let (mut next, mut shared) = (0, [f32x8::splat(simd, 0.0); 3]);
        while next < self.nodes.len() {
            while next < self.nodes.len() && !self.list.is_full() {
                let node = &tree.nodes[self.nodes[next] as usize];
                next += 1;
                let open =
                    self.take_cells(simd, node, centre, half, softening_squared, &mut shared);
                let (mut leaves, mut inner) = (open & node.leaves, open & !node.leaves);
                while inner != 0 {
                    self.nodes.push(node.link[inner.trailing_zeros() as usize]);
                    inner &= inner - 1;
                }
                while leaves != 0 {
                    let cell = leaves.trailing_zeros() as usize;
                    let (first, count) = (node.link[cell] as usize, node.bodies[cell].into());
                    self.take_bodies(simd, points, first, count, centre);
                    leaves &= leaves - 1;
                }
            }
            self.list.drain(simd, &mut self.group);
        }
        let [x, y, z] = shared;
        self.pulls.extend(self.group.pulls(Vec3::new(
            x.reduce_sum(),
            y.reduce_sum(),
            z.reduce_sum(),
        )));
        None
    }

    /// Lists the cells of a node that do not reach the group's box, and adds their quadrupoles to
    /// `shared`. Returns a bit for each other cell.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn take_cells<S: Simd>(
        &mut self,
        simd: S,
        node: &Node,
        centre: (Vec3, Vec3),
        half: Vec3,
        softening_squared: f32,
        shared: &mut [f32x8<S>; 3],
    ) -> u8 {
        let zero = f32x8::splat(simd, 0.0);
        let (mut offset, mut gap_squared) = ([zero; 3], zero);
        for axis in 0..3 {
            offset[axis] = (f32x8::load_array_ref(simd, &node.coarse[axis]) - centre.0[axis])
                + (f32x8::load_array_ref(simd, &node.fine[axis]) - centre.1[axis]);
            let gap = offset[axis].abs() - half[axis];
            gap_squared += gap.simd_gt(zero).select(gap * gap, zero);
        }
        let mass = f32x8::load_array_ref(simd, &node.mass);
        let reach = f32x8::load_array_ref(simd, &node.reach);
        let open = gap_squared.simd_lt(reach * reach);
        self.list.push_where(offset, mass, !open & mass.simd_gt(zero));

        let [x, y, z] = offset;
        let square = (x * x + softening_squared) + (y * y + z * z);
        let nearest = self.group.radius * (1.0 / QUADRUPOLE_ANGLE);
        let smooth = !open & square.simd_gt(nearest * nearest);
        let per_length = smooth.select(f32x8::splat(simd, 1.0) / square.sqrt(), zero);
        for (sum, pull) in shared.iter_mut().zip(node.quadrupole(simd, offset, per_length)) {
            *sum += pull;
        }
        open.to_bitmask() as u8
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn take_bodies<S: Simd>(
        &mut self,
        simd: S,
        points: &Points,
        first: usize,
        count: usize,
        centre: (Vec3, Vec3),
    ) {
        let lanes = first..first + LANES;
        let mass = f32x16::from_slice(simd, &points.mass[lanes.clone()]);
        let mut offset = [mass; 3];
        for (axis, offset) in offset.iter_mut().enumerate() {
            let coarse = f32x16::from_slice(simd, &points.coarse[axis][lanes.clone()]);
            let fine = f32x16::from_slice(simd, &points.fine[axis][lanes.clone()]);
            *offset = (coarse - centre.0[axis]) + (fine - centre.1[axis]);
        }
        self.list.push_first(offset, mass, count);
    }
}
