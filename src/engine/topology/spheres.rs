//! Spheres of influence.

use core::cmp::Ordering;

use bevy::math::DVec3;

use super::Attractor;
use crate::engine::model::{MOST_FOR_GAUSS, State};

/// An attractor's sphere of influence.
#[derive(Clone, Copy)]
pub struct Sphere {
    pub slot: usize,
    /// The slot of its primary.
    pub parent: Option<usize>,
    /// A slot, and the share of the distance to it that is the radius. A body that outweighs all
    /// others has no edge.
    pub edge: Option<(usize, f64)>,
}

/// A body with more than this share of the heaviest one's mass is its peer. Neither is the primary
/// of the other, or of what moves in the space between them.
const PEER: f64 = 0.5;

/// Among many attractors only this many of the heaviest have a sphere. Finding all is quadratic.
const SPHERES_AMONG_MANY: usize = 32;

/// How many of this many attractors have a sphere that can hold anything.
pub fn with_a_sphere(attractors: usize) -> usize {
    if attractors > MOST_FOR_GAUSS { SPHERES_AMONG_MANY } else { attractors }
}

/// The order of the spheres, for two slots.
pub fn heaviest_first(attractors: &[Attractor], a: usize, b: usize) -> Ordering {
    attractors[b].gm.total_cmp(&attractors[a].gm).then(a.cmp(&b))
}

/// The slot of the innermost of `spheres` that holds a point, given the offset of each slot from
/// that point. Parents come before their children, so one pass descends the tree.
pub fn innermost(spheres: &[Sphere], offset: impl Fn(usize) -> DVec3) -> Option<usize> {
    let mut found = None;
    for sphere in spheres {
        let inside = |(other, share): (usize, f64)| {
            let centre = offset(sphere.slot);
            centre.length_squared() < centre.distance_squared(offset(other)) * share * share
        };
        if sphere.parent == found && sphere.edge.is_none_or(inside) {
            found = Some(sphere.slot);
        }
    }
    found
}

/// Fills `spheres` with those at the start of the shared step, heaviest first.
pub fn find(state: &State, attractors: &[Attractor], spheres: &mut Vec<Sphere>) {
    let start = |slot: usize| state.bodies[attractors[slot].index].segment.state.position;
    spheres.clear();
    spheres.extend((0..attractors.len()).map(|slot| Sphere { slot, parent: None, edge: None }));
    spheres.sort_unstable_by(|a, b| heaviest_first(attractors, a.slot, b.slot));
    let most = with_a_sphere(spheres.len());
    for rank in 0..spheres.len() {
        let slot = spheres[rank].slot;
        let parent =
            innermost(&spheres[..rank.min(most)], |other| start(other).offset_from(start(slot)));
        let ratio = |light: usize, heavy: usize| attractors[light].gm / attractors[heavy].gm;
        let edge = if rank == 0 {
            let next = spheres.get(1).map(|next| next.slot);
            next.filter(|&next| ratio(next, slot) > PEER).map(|peer| (peer, 0.5))
        } else if rank >= most {
            Some((spheres[0].slot, 0.0))
        } else {
            // Laplace's radius, but never past halfway.
            let heavier = parent.unwrap_or(spheres[0].slot);
            Some((heavier, libm::pow(ratio(slot, heavier), 0.4).min(0.5)))
        };
        spheres[rank] = Sphere { slot, parent, edge };
    }
}
