//! Which pairs to search for events when a step begins.
//!
//! A pair is searched over the whole time in which both its steps run, when the later one begins.
//! The times found are thus the same wherever the ticks fall, and after a restore.

use bevy::math::DVec3;
use fearless_simd::dispatch;

use super::Outlines;
use super::pair::{Findings, Pair, travel};
use super::profile::{Path, Profile, is_uneventful};
use crate::engine::model::{Body, CollisionRule, Drive, EventKind, Segment, Watch};
use crate::engine::numeric::larger;
use crate::engine::topology::{Edge, World};
use crate::orbit::StateVector;

/// Searches the attractors over the shared step. Only the pairs of slots in `near` may touch.
pub fn among_attractors(world: &World, near: &[(usize, usize)], found: &mut Findings) {
    let roster = world.roster();
    if world.collisions != CollisionRule::Ignore {
        for &(first, second) in near {
            let [first, second] = [first, second].map(|slot| roster.attractors[slot].index);
            Pair::new(world, second, first).impacts_if_near(found);
        }
    }
    let indices = roster.attractors.iter().map(|attractor| attractor.index);
    for watcher in indices.filter(|&index| !world.properties(index).watches.is_empty()) {
        for target in
            targets(world, watcher).filter(|&target| world.properties(target).is_attractor())
        {
            Pair::new(world, watcher, target).approaches(found);
        }
        if let Some(primary) =
            world.primary(world.properties(watcher).id).and_then(|id| world.index(id))
        {
            let pair = Pair::new(world, watcher, primary);
            pair.altitudes(&pair.profile(), found);
        }
    }
}

fn targets(world: &World, index: usize) -> impl Iterator<Item = usize> {
    world.properties(index).watches.iter().filter_map(|watch| match watch {
        Watch::Approach(target) => world.index(*target),
        Watch::Altitude(_) => None,
    })
}

/// Searches a body's own step against the attractors, which are at `gaps` from it at its start.
/// Returns whether it stays clear of the edges of all spheres.
pub fn against_attractors(
    world: &World,
    index: usize,
    segment: &Segment,
    gaps: &[StateVector],
    found: &mut Findings,
) -> bool {
    let (attractors, bodies) = (&world.roster().attractors, &world.bodies);
    let properties = &bodies[index].properties;
    let mut keeps_primary = properties.drive == Drive::Forces;
    let seconds = segment.seconds();
    let anchors = core::iter::successors(Some(segment), |segment| {
        Some(&world.body(segment.anchor?)?.segment)
    });
    let own_bound: f64 = anchors.map(|segment| segment.bounds.acceleration).sum();
    let bound = |slot: usize| bodies[attractors[slot].index].segment.bounds.acceleration;
    let flies =
        matches!(properties.drive, Drive::Forces | Drive::Rails { .. } | Drive::Sgp4 { .. });
    // The distance from a slot at the start, and by how much that can change in the step.
    let range = |slot: usize| {
        (gaps[slot].position.length(), travel(&gaps[slot], own_bound + bound(slot), seconds))
    };
    // The same for the distance outside the edge of that slot's sphere.
    let clearance = |slot: usize, (distance, change): (f64, f64), edge: Edge| {
        let span = gaps[edge.heavier] - gaps[slot];
        let growth = edge.share * travel(&span, bound(slot) + bound(edge.heavier), seconds);
        (distance - larger(edge.share * span.position.length(), edge.least), change + growth)
    };

    for sphere in world.spheres() {
        let ((distance, change), other) = (range(sphere.slot), attractors[sphere.slot].index);
        if flies && segment.anchor == Some(bodies[other].properties.id) {
            let reach = properties.radius + bodies[other].properties.radius;
            let is_dull = properties.watches.is_empty()
                && dispatch!(world.simd, simd => is_uneventful(simd, segment, seconds, reach));
            if !is_dull {
                let pair = Pair::on(world, index, segment, other);
                let profile = pair.profile();
                pair.apsides(&profile, found);
                pair.altitudes(&profile, found);
                pair.impacts(&profile, found);
            }
        } else if distance - change <= properties.radius + bodies[other].properties.radius {
            Pair::on(world, index, segment, other).impacts_if_near(found);
        }

        let Some(edge) = sphere.edge.filter(|_| flies) else { continue };
        let (outside, change) = clearance(sphere.slot, (distance, change), edge);
        if outside.abs() <= change {
            keeps_primary = false;
            found.close_looks += 1;
            let pair = Pair::on(world, index, segment, other);
            let span = Path::new(world, attractors[edge.heavier].index, other, pair.window.start);
            let profile = Profile::new(pair.path(), Some((span, edge)), seconds);
            let kinds = [Some(EventKind::SoiExit), Some(EventKind::SoiEnter)];
            pair.crossings(&profile, 0.0, kinds, found);
        }
    }

    // Any sphere that may hold it can become its primary inside the step. On rails that cuts it.
    if properties.drive == Drive::Forces && !keeps_primary {
        for sphere in world.spheres() {
            let (slot, other) = (sphere.slot, attractors[sphere.slot].index);
            let reach = sphere.edge.map(|edge| clearance(slot, range(slot), edge));
            let may_hold = reach.is_none_or(|(outside, change)| outside <= change);
            if may_hold && segment.anchor != Some(bodies[other].properties.id) {
                found.close_looks += 1;
                let pair = Pair::on(world, index, segment, other);
                let profile = pair.profile();
                pair.apsides(&profile, found);
                pair.altitudes(&profile, found);
            }
        }
    }
    keeps_primary
}

/// The centre and the radius of a sphere in world space that holds a running segment.
fn bounds_in_world(world: &World, segment: &Segment) -> (DVec3, f64) {
    let segments = core::iter::successors(Some(segment), |segment| {
        Some(&world.body(segment.anchor?)?.segment)
    });
    let (centre, radius) = segments.fold((DVec3::ZERO, 0.0), |(centre, radius), segment| {
        (centre + segment.bounds.centre, radius + segment.bounds.radius)
    });
    // The centres are rounded.
    (centre, radius + 1e-15 * centre.length())
}

/// Searches a body's own step against the steps that began before it. Returns how many bodies
/// it looked at.
pub fn against_followers(
    world: &World,
    outlines: &Outlines,
    index: usize,
    found: &mut Findings,
) -> usize {
    let (followers, bodies) = (world.followers(), &world.bodies);
    let segment = &bodies[index].segment;
    let earlier = |other: usize| {
        let Body { properties, segment: theirs, .. } = &bodies[other];
        !properties.despawned
            && (properties.is_attractor() || (theirs.start, other) < (segment.start, index))
    };
    for target in targets(world, index).filter(|&target| earlier(target)) {
        Pair::new(world, index, target).approaches(found);
    }
    let mut watchers = 0;
    for watcher in followers.watchers_of(index).filter(|&watcher| earlier(watcher)) {
        Pair::new(world, watcher, index).approaches(found);
        watchers += 1;
    }

    let radius = bodies[index].properties.radius;
    let others = if radius > 0.0 { &followers.all } else { &followers.solids };
    if world.collisions == CollisionRule::Ignore {
        return watchers;
    }
    let in_world =
        if others.is_empty() { Default::default() } else { bounds_in_world(world, segment) };
    for &other in others {
        let theirs = &bodies[other].segment;
        let (own, other_own) = match theirs.anchor == segment.anchor {
            true => (
                (segment.bounds.centre, segment.bounds.radius),
                (theirs.bounds.centre, theirs.bounds.radius),
            ),
            false => (in_world, bounds_in_world(world, theirs)),
        };
        let reach = radius + bodies[other].properties.radius + own.1 + other_own.1;
        let apart = own.0.distance_squared(other_own.0) > reach * reach;
        if !apart
            && earlier(other)
            && (theirs.anchor != segment.anchor || outlines.may_touch(world, index, other))
        {
            Pair::new(world, index, other).impacts_if_near(found);
        }
    }
    watchers + others.len()
}
