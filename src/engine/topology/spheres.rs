//! Spheres of influence, and the one rule that says which of them a body is in.

use core::cmp::Ordering;

use super::{Attractor, Roster};
use crate::engine::model::State;
use crate::engine::numeric::CompensatedState;
use crate::orbit::StateVector;

/// A body with more than this share of the heaviest one's mass is its peer. Together they are a
/// multiple star, and none of them is the primary of what moves outside their spheres.
const PEER: f64 = 0.5;
/// Among many attractors only this many of the heaviest have a sphere. Finding all is quadratic.
const SPHERES_AMONG_MANY: usize = 32;
/// Up to this many stars or systems all have one, which takes some tenths of a second.
const MOST_STARS: usize = 4096;
/// A sphere is at least this many times its body's radius. Laplace's for Phobos lies inside Phobos.
const LEAST_RADII: f64 = 1.3;
/// A body within this share of a sphere's radius of its edge is on the edge. It is far above the
/// rounding of a crossing.
const ON_EDGE: f64 = 1e-9;

/// An attractor's sphere of influence.
#[derive(Clone, Copy, Default)]
pub struct Sphere {
    pub slot: usize,
    /// The slot of its primary.
    pub parent: Option<usize>,
    /// How many spheres are above it in the tree.
    depth: usize,
    /// A body that outweighs all others has no edge.
    pub edge: Option<Edge>,
}

/// The radius of a sphere: a share of the distance to a heavier body, but no less than `least`.
#[derive(Clone, Copy)]
pub struct Edge {
    /// The slot of that body.
    pub heavier: usize,
    pub share: f64,
    pub least: f64,
}

impl Edge {
    /// The square of the radius and half its rate, given the heavier body's state from the centre.
    #[inline]
    pub fn square(&self, span: &StateVector) -> (f64, f64) {
        let scale = self.share * self.share;
        match scale * span.position.length_squared() {
            square if square < self.least * self.least => (self.least * self.least, 0.0),
            square => (square, scale * span.position.dot(span.velocity)),
        }
    }

    /// Whether a body at `gap` from the centre is inside. On the edge it is if it is moving in, so
    /// that the answer just after a crossing does not hang on rounding.
    #[inline]
    fn holds(&self, gap: &StateVector, span: &StateVector) -> bool {
        let (own, (square, growth)) = (gap.position.length_squared(), self.square(span));
        let is_on_edge = (own - square).abs() < 1e-3 * square && {
            let rounding = 1e-14 * (square * span.position.length_squared()).sqrt();
            (own - square).abs() <= 2.0 * ON_EDGE * square + rounding
        };
        if is_on_edge { gap.position.dot(gap.velocity) < growth } else { own < square }
    }
}

/// How many of the attractors, heaviest first, have a sphere that can hold anything.
fn with_a_sphere(roster: &Roster) -> usize {
    let count = roster.attractors.len();
    // Stars that stand still or hold systems take a step only once in a long while.
    let are_stars = || roster.is_still || roster.attractors.iter().any(|it| it.system.is_some());
    let has_all =
        roster.census.are_few() || (count - roster.rails.len() <= MOST_STARS && are_stars());
    if has_all { count } else { SPHERES_AMONG_MANY }
}

/// The order of the spheres, for two slots.
pub fn heaviest_first(attractors: &[Attractor], a: usize, b: usize) -> Ordering {
    attractors[b].gm.total_cmp(&attractors[a].gm).then(a.cmp(&b))
}

/// The slots of the stars of a multiple star, heaviest first. With no peer, the heaviest is alone.
pub fn peers(attractors: &[Attractor], spheres: &[Sphere]) -> impl Iterator<Item = usize> + Clone {
    let slots = spheres.iter().map(|sphere| sphere.slot);
    slots.take_while(|&slot| attractors[slot].gm / attractors[spheres[0].slot].gm > PEER)
}

/// The sphere of a body's primary, given the state of each slot relative to that body. Of all
/// spheres that hold the body it is the deepest in the tree, and of equally deep ones the heaviest.
/// A moon's sphere counts even where it sticks out of its planet's.
#[inline]
pub fn innermost(spheres: &[Sphere], gap: impl Fn(usize) -> StateVector) -> Option<&Sphere> {
    let mut found: Option<&Sphere> = None;
    for sphere in spheres {
        let holds = |edge: Edge| {
            let centre = gap(sphere.slot);
            edge.holds(&centre, &(gap(edge.heavier) - centre))
        };
        if found.is_none_or(|found| sphere.depth > found.depth) && sphere.edge.is_none_or(holds) {
            found = Some(sphere);
        }
    }
    found
}

/// The spheres of one group, and a buffer that finding them needs.
#[derive(Default)]
pub struct Spheres {
    /// Heaviest first.
    pub list: Vec<Sphere>,
    /// How many of them can hold anything.
    pub holding: usize,
    starts: Vec<CompensatedState>,
}

impl Spheres {
    /// Finds those at the start of the shared step.
    pub fn find(&mut self, state: &State, roster: &Roster) {
        let (Self { list, holding, starts }, attractors) = (self, &roster.attractors);
        *holding = with_a_sphere(roster);
        roster.starts(state, starts);
        list.clear();
        list.extend((0..attractors.len()).map(|slot| Sphere { slot, ..Sphere::default() }));
        list.sort_unstable_by(|a, b| heaviest_first(attractors, a.slot, b.slot));
        let stars = peers(attractors, list).take(*holding).count();
        for rank in 0..list.len() {
            let (slot, heavier) = (list[rank].slot, &list[..rank.min(*holding)]);
            let own = &attractors[slot];
            let gap = |other: usize| starts[other].relative_to(&starts[slot]);
            let square = |other: usize| gap(other).position.length_squared();
            let nearest = |among: &[Sphere]| {
                let others = among.iter().map(|it| it.slot).filter(|&other| other != slot);
                others.map(|other| (square(other), other)).min_by(|a, b| a.0.total_cmp(&b.0))
            };
            // Laplace's radius, but never past halfway.
            let share = |heavier: usize| libm::pow(own.gm / attractors[heavier].gm, 0.4).min(0.5);
            let least = match own.system {
                Some(system) => state.systems[system].size.least_sphere(),
                None => LEAST_RADII * own.radius(state),
            };
            let rails = state.properties(own.index).rails_parent().and_then(|id| state.index(id));
            let rails = rails
                .and_then(|index| heavier.iter().find(|it| attractors[it.slot].index == index));
            let above = rails.or_else(|| innermost(heavier, gap).filter(|_| rank >= stars));
            let (parent, depth) = (above.map(|it| it.slot), above.map_or(0, |it| it.depth + 1));
            let usual = parent.unwrap_or(list[0].slot);
            let edge = if rank >= *holding {
                Some(Edge { heavier: usual, share: 0.0, least: 0.0 })
            } else if rails.is_some() {
                Some(Edge { heavier: usual, share: share(usual), least })
            } else if rank < stars {
                nearest(&list[..stars]).map(|(_, heavier)| Edge { heavier, share: 0.5, least })
            } else {
                // Among many stars the usual sphere could swallow the planets of a heavier neighbour.
                let reach = 4.0 * share(usual) * share(usual) * square(usual);
                let heavier = nearest(heavier).filter(|it| it.0 < reach).map_or(usual, |it| it.1);
                Some(Edge { heavier, share: share(heavier), least })
            };
            list[rank] = Sphere { slot, parent, depth, edge };
        }
    }
}
