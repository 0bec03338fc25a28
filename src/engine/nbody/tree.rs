//! The building of the octree.
//!
//! The method is that of Barnes and Hut. A cell pulls as one mass on whatever lies beyond its
//! *reach*. Small cells add little to a force, so they are given a wider angle than large ones.

use core::{array, ops::Range};

use super::Workers;
use super::cell::{CELLS, Moments, Node};
use super::morton::Order;
use super::points::{Input, LANES, Points};

/// The most bodies that share one walk. More make the walks cheaper and their lists longer.
pub(super) const GROUP: usize = 64;
/// The most bodies in a cell with no node of its own: one vector of them.
const LEAF: usize = LANES;
/// A half or a quarter of a node is cut further only if it has more bodies than this.
const FEW: usize = 8;
/// The reach is at least this many times the distance to a cell's farthest body, at any angle.
const MARGIN: f32 = 1.1;
/// How much farther a flat cell reaches. More gains a disc little.
const FLAT: f32 = 2.0;
/// The nodes whose leaves are weighed in one job.
const BATCH: usize = 128;

#[derive(Default)]
pub(super) struct Tree {
    pub order: Order,
    /// The root is the first.
    pub nodes: Vec<Node>,
    /// The place in the order at which each group ends.
    pub groups: Vec<u32>,
}

impl Tree {
    /// Builds the tree of more than [`GROUP`] bodies, and fills `points` in its order.
    pub fn build(&mut self, workers: Workers, input: &Input, theta: f64, points: &mut Points) {
        self.order.sort(workers, input);
        self.nodes.clear();
        self.groups.clear();
        self.divide(workers, input, 0..input.len());
        self.groups.sort_unstable();
        points.fill(workers, input, |place| self.order.body(place));
        workers.at_most(self.nodes.len() / (2 * BATCH)).each(
            self.nodes.chunks_mut(BATCH),
            |nodes| {
                nodes.iter_mut().for_each(|node| weigh_leaves(node, points));
            },
        );
        self.finish(0, input, theta as f32);
    }

    /// Adds the node of a run of bodies and all below it, and returns its index.
    ///
    /// Each level halves a side of the cell, or the count of bodies on one point. The kernels'
    /// units span 51 halvings of three sides, which bounds the depth.
    fn divide(&mut self, workers: Workers, input: &Input, run: Range<usize>) -> usize {
        if self.order.widest_bit(&run).is_none() {
            self.order.refine(workers, input, run.clone());
        }
        let mut runs: [_; CELLS] = array::from_fn(|_| (0..0, None));
        runs[0] = (run.clone(), self.order.widest_bit(&run));
        // Only the widest level is cut, so that the cells are cubes. Oblong ones would all have
        // the same quadrupole, and their errors would add up.
        let level = runs[0].1.map(|bit| self.order.level(bit));
        let mut cells = 1;
        while cells < CELLS {
            let widest = (0..cells).max_by_key(|&cell| runs[cell].1).unwrap_or(0);
            let (whole, Some(bit)) = runs[widest].clone() else { break };
            let boundary = self.order.boundary(&whole, bit);
            for (cell, half) in [(widest, whole.start..boundary), (cells, boundary..whole.end)] {
                if whole.len() > GROUP && half.len() <= GROUP {
                    self.groups.push(half.end as u32);
                }
                let bit = self.order.widest_bit(&half);
                let cut = |&bit: &u32| half.len() > FEW && Some(self.order.level(bit)) == level;
                runs[cell] = (half.clone(), bit.filter(cut));
            }
            cells += 1;
        }

        let index = self.nodes.len();
        if index == self.nodes.capacity() {
            // The nodes are large, so doubling their room would waste much.
            self.nodes.reserve_exact(16 + index / 8);
        }
        self.nodes.push(Node::with_cells(cells));
        for (cell, (run, _)) in runs.into_iter().take(cells).enumerate() {
            if run.len() > LEAF {
                self.nodes[index].link[cell] = self.divide(workers, input, run) as u32;
            } else {
                let node = &mut self.nodes[index];
                (node.link[cell], node.bodies[cell]) = (run.start as u32, run.len() as u8);
                node.leaves |= 1 << cell;
            }
        }
        index
    }

    /// Weighs the cells above the leaves and sets every reach, in a node and all below it. Returns
    /// the moments of the whole node, and the number of its bodies.
    fn finish(&mut self, index: usize, input: &Input, theta: f32) -> (Moments, u32) {
        let Node { link, bodies, cells, .. } = self.nodes[index];
        let mut bodies = bodies.map(u32::from);
        let mut parts = [Moments::default(); CELLS];
        for cell in 0..usize::from(cells) {
            if bodies[cell] == 0 {
                (parts[cell], bodies[cell]) = self.finish(link[cell] as usize, input, theta);
                self.nodes[index].set(cell, &parts[cell]);
            } else {
                parts[cell] = self.nodes[index].get(cell);
            }
        }

        let node = &mut self.nodes[index];
        let (per_mass, per_body) = (1.0 / input.total_mass as f32, 1.0 / input.len() as f32);
        node.reach = array::from_fn(|cell| {
            // The share by count keeps the pull of a ring on itself, however heavy its planet is.
            let share = (node.mass[cell] * per_mass).max(bodies[cell] as f32 * per_body);
            // The side of an even cube with this spread.
            let side = 2.0 * node.variance(cell).sqrt();
            // At a share of 1/256 the side spans `theta`. The eighth root measured best.
            let widening = 2.0 * share.sqrt().sqrt().sqrt();
            // The cells of a disc all err the same way. A leaf's shape is mostly chance.
            let flatness = if node.bodies[cell] == 0 { node.flatness(cell) } else { 0.0 };
            (side * widening * (1.0 + FLAT * flatness) / theta).max(node.reach[cell] * MARGIN)
        });
        (Moments::join(&parts[..cells.into()]), bodies.iter().sum())
    }
}

fn weigh_leaves(node: &mut Node, points: &Points) {
    let mut parts = [Moments::default(); LEAF];
    for cell in 0..CELLS {
        let parts = &mut parts[..node.bodies[cell].into()];
        for (part, place) in parts.iter_mut().zip(node.link[cell] as usize..) {
            (part.centre, part.mass) = (points.position(place), points.mass[place].into());
        }
        node.set(cell, &Moments::join(parts));
    }
}
