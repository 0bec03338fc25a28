//! A k-d tree, to look for points near a place without going over all.

use bevy::math::DVec3;

/// The most points in a leaf.
const LEAF: usize = 8;

#[derive(Clone, Copy)]
pub struct Point {
    pub place: DVec3,
    pub weight: f64,
    /// The caller's name for it.
    pub number: usize,
}

#[derive(Clone, Copy)]
struct Node {
    low: DVec3,
    high: DVec3,
    heaviest: f64,
    range: (usize, usize),
    /// The index of its second half. The first follows it.
    second: Option<usize>,
}

#[derive(Clone)]
pub struct PointTree {
    points: Vec<Point>,
    nodes: Vec<Node>,
}

impl PointTree {
    pub fn new(points: Vec<Point>) -> Self {
        let mut tree = Self { points, nodes: Vec::new() };
        tree.build(0, tree.points.len());
        tree
    }

    fn build(&mut self, start: usize, end: usize) {
        let (at, points) = (self.nodes.len(), &mut self.points[start..end]);
        let (mut low, mut high, mut heaviest) = (DVec3::INFINITY, DVec3::NEG_INFINITY, 0.0_f64);
        for Point { place, weight, .. } in &*points {
            (low, high, heaviest) = (low.min(*place), high.max(*place), heaviest.max(*weight));
        }
        self.nodes.push(Node { low, high, heaviest, range: (start, end), second: None });
        if points.len() > LEAF {
            let (axis, half) = ((high - low).max_position(), points.len() / 2);
            points.select_nth_unstable_by(half, |a, b| {
                a.place[axis].total_cmp(&b.place[axis]).then(a.number.cmp(&b.number))
            });
            self.build(start, start + half);
            self.nodes[at].second = Some(self.nodes.len());
            self.build(start + half, end);
        }
    }

    /// Offers points to `visit` with their distances from a place, roughly the nearest first.
    ///
    /// `matters` is asked about each group, with the greatest weight and the least distance in it.
    /// Both get `found`, so what has been found can narrow the search.
    pub fn search<T>(
        &self,
        place: DVec3,
        mut found: T,
        matters: impl Fn(&T, f64, f64) -> bool,
        mut visit: impl FnMut(&mut T, &Point, f64),
    ) -> T {
        let with_distance = |at: usize| {
            let Node { low, high, .. } = self.nodes[at];
            (at, (low - place).max(place - high).max(DVec3::ZERO).length())
        };
        let mut open = smallvec::SmallVec::<[_; 48]>::from_elem(with_distance(0), 1);
        while let Some((at, distance)) = open.pop() {
            let node = &self.nodes[at];
            match node.second {
                _ if !matters(&found, node.heaviest, distance) => {}
                Some(second) => {
                    let (a, b) = (with_distance(at + 1), with_distance(second));
                    open.extend(if a.1 <= b.1 { [b, a] } else { [a, b] });
                }
                None => {
                    for point in &self.points[node.range.0..node.range.1] {
                        visit(&mut found, point, point.place.distance(place));
                    }
                }
            }
        }
        found
    }
}
