//! The broad phase of collisions among attractors: which of many spheres overlap.

use bevy::math::DVec3;

use crate::engine::model::Segment;
use crate::engine::numeric::{CompensatedState, Work};
use crate::engine::topology::contact;
use crate::engine::topology::{Attractor, ROOT, World};

/// The most spheres in a leaf.
const LEAF: usize = 8;

/// The attractors that may touch in a step that does not go over their pairs anyway.
#[derive(Clone, Default)]
pub struct BroadPhase {
    tree: Tree,
    near: Vec<(usize, usize)>,
    starts: Vec<CompensatedState>,
    /// Around each slot's path.
    balls: Vec<(DVec3, f64)>,
}

impl BroadPhase {
    /// The pairs of slots outside all systems whose bodies may touch in the shared step.
    pub fn near_attractors(&mut self, world: &World, work: &mut Work) -> &[(usize, usize)] {
        let (roster, Self { tree, near, starts, balls }) = (world.members(ROOT), self);
        let seconds = roster.step(world).map_or(0.0, Segment::seconds);
        near.clear();
        if !contact::are_collisions_on(world) || !world.followers().has_solid_attractors {
            return near;
        }
        roster.starts(world, starts);
        // A motion that all share brings none closer.
        let mut common =
            starts.iter().map(|start| start.velocity.value()).sum::<DVec3>() / starts.len() as f64;
        if roster.is_still {
            common = DVec3::ZERO;
        }
        let ball = |start: &CompensatedState, strongest: f64| {
            let drift = (start.velocity.value() - common) * (seconds / 2.0);
            (start.position.value() + drift, drift.length() + strongest * seconds * seconds / 2.0)
        };
        let strongest = |it: &Attractor| {
            world.chain(it.segment(world)).map(|link| link.bounds.acceleration).sum()
        };
        balls.clear();
        balls.extend(
            starts.iter().zip(&roster.attractors).map(|(start, it)| ball(start, strongest(it))),
        );
        for &[slot, parent] in &roster.rails {
            let swing = balls[parent].1 + roster.attractors[slot].segment(world).bounds.radius;
            if swing < balls[slot].1 {
                balls[slot] = (balls[parent].0, swing);
            }
        }
        let whole = |(ball, it): (&(DVec3, f64), &Attractor)| {
            (ball.0, (ball.1 + it.radius(world)).min(f64::MAX))
        };
        tree.overlaps(balls.iter().zip(&roster.attractors).map(whole), work.left(), near);
        work.add(near.len());
        near
    }
}

#[derive(Clone, Copy)]
struct Sphere {
    centre: DVec3,
    radius: f64,
    number: usize,
}

#[derive(Clone, Copy)]
struct Node {
    low: DVec3,
    high: DVec3,
    /// Its spheres.
    range: (usize, usize),
    /// The index of its second half. The first follows it.
    second: Option<usize>,
}

/// Boxes around halves of halves of the spheres. It keeps its buffers from call to call.
#[derive(Clone, Default)]
struct Tree {
    spheres: Vec<Sphere>,
    nodes: Vec<Node>,
    open: Vec<(usize, usize)>,
}

impl Tree {
    /// Lists the pairs that overlap, by their places and in order. It gives up past `most` of them.
    fn overlaps(
        &mut self,
        spheres: impl Iterator<Item = (DVec3, f64)>,
        most: u64,
        pairs: &mut Vec<(usize, usize)>,
    ) {
        self.spheres.clear();
        let sphere = |(number, (centre, radius))| Sphere { centre, radius, number };
        self.spheres.extend(spheres.enumerate().map(sphere));
        self.nodes.clear();
        self.build(0, self.spheres.len());
        self.open.clear();
        self.open.push((0, 0));
        while let Some((i, j)) = self.open.pop().filter(|_| pairs.len() as u64 <= most) {
            let (a, b) = (&self.nodes[i], &self.nodes[j]);
            let count = |node: &Node| node.range.1 - node.range.0;
            match (a.second, b.second) {
                _ if a.low.cmpgt(b.high).any() || b.low.cmpgt(a.high).any() => {}
                (Some(second), _) if i == j => {
                    self.open.extend([(i + 1, i + 1), (i + 1, second), (second, second)]);
                }
                (Some(second), _) if count(a) >= count(b) => {
                    self.open.extend([(i + 1, j), (second, j)])
                }
                (_, Some(second)) => self.open.extend([(i, j + 1), (i, second)]),
                _ => {
                    for at in a.range.0..a.range.1 {
                        let own = &self.spheres[at];
                        for other in
                            &self.spheres[if i == j { at + 1 } else { b.range.0 }..b.range.1]
                        {
                            let reach = own.radius + other.radius;
                            if own.centre.distance_squared(other.centre) <= reach * reach {
                                pairs.push((
                                    own.number.min(other.number),
                                    own.number.max(other.number),
                                ));
                            }
                        }
                    }
                }
            }
        }
        pairs.sort_unstable();
    }

    fn build(&mut self, start: usize, end: usize) {
        let (at, spheres) = (self.nodes.len(), &mut self.spheres[start..end]);
        let (mut low, mut high) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        for sphere in &*spheres {
            (low, high) =
                (low.min(sphere.centre - sphere.radius), high.max(sphere.centre + sphere.radius));
        }
        self.nodes.push(Node { low, high, range: (start, end), second: None });
        if spheres.len() > LEAF {
            let (axis, half) = ((high - low).max_position(), spheres.len() / 2);
            spheres.select_nth_unstable_by(half, |a, b| a.centre[axis].total_cmp(&b.centre[axis]));
            self.build(start, start + half);
            self.nodes[at].second = Some(self.nodes.len());
            self.build(start + half, end);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default() })]

        #[test]
        fn it_finds_the_pairs_that_trying_all_finds(spheres in vec(([0..12, 0..12, 0..12], 0.0..1.2_f64), 0..300)) {
            let spheres: Vec<_> = (spheres.iter())
                .map(|(centre, size)| (DVec3::from_array(centre.map(f64::from)), size * size * size))
                .collect();
            let touch = |&(a, b): &(usize, usize)| spheres[a].0.distance(spheres[b].0) <= spheres[a].1 + spheres[b].1;
            let all = (0..spheres.len()).flat_map(|a| (a + 1..spheres.len()).map(move |b| (a, b)));
            let mut found = Vec::new();
            Tree::default().overlaps(spheres.iter().copied(), u64::MAX, &mut found);
            prop_assert_eq!(found, all.filter(touch).collect::<Vec<_>>());
        }
    }
}
