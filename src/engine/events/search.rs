//! Which pairs to search for events when a step begins.

use fearless_simd::dispatch;

use super::pair::{Findings, Goal, Pair, Quest};
use super::path::travel;
use super::profile::is_uneventful;
use crate::engine::model::{Drive, Properties, Segment, Watch};
use crate::engine::numeric::larger;
use crate::engine::topology::{Assembly, Edge, Sky, World, assembly, contact, primaries};
use crate::orbit::StateVector;
use crate::units::WorldTime;

/// Searches the attractors of a group over their step. Only the pairs of slots in `near` may touch.
pub fn among_attractors(
    world: &World,
    group: usize,
    near: &[(usize, usize)],
    found: &mut Findings,
) {
    let (attractors, Some(step)) = (&world.members(group).attractors, world.step_of(group)) else {
        return;
    };
    if contact::are_collisions_on(world) {
        for &(first, second) in near {
            let [first, second] = [first, second].map(|slot| attractors[slot]);
            if let Some(pair) = Pair::new(world, second.index, first.index)
                .filter(|_| first.system.or(second.system).is_none())
            {
                pair.search(Goal::Impacts, step.end(), found);
            }
        }
    }
    for &watcher in world.followers().watching_attractors(group) {
        if let Some(pair) = primaries::primary(world, watcher)
            .and_then(|primary| Pair::new(world, watcher, primary))
        {
            pair.search(Goal::Altitudes, step.end(), found);
        }
    }
}

/// The searches for the approaches and the shadows that a body watches for. They go on until one of
/// the two is cut.
pub fn watches(world: &World, index: usize) -> impl Iterator<Item = Quest> {
    let Properties { id, watches, .. } = world.properties(index);
    let quest = |goal, other| Quest { goal, body: *id, other, until: WorldTime::MAX };
    let approaches = watches.iter().filter_map(move |watch| match *watch {
        Watch::Approach(other) => Some(quest(Goal::Approaches, other)),
        _ => None,
    });
    let stars = watches.iter().filter_map(|watch| match *watch {
        Watch::Shadow(star) => Some(star),
        _ => None,
    });
    approaches.chain(stars.flat_map(move |star| {
        primaries::casters(world, [*id, star])
            .map(move |caster| quest(Goal::Shadow(star), caster.id))
    }))
}

/// A body that does not attract, on a present or future segment, and what it sees from there.
pub struct Lookout<'a> {
    pub index: usize,
    pub segment: &'a Segment,
    pub sky: &'a Sky,
    /// Each attractor of the sky from the body, and a bound on its acceleration. The states are
    /// those at the start of a step, or the present ones for a closed form.
    pub located: (&'a [StateVector], &'a [f64]),
    /// When the body is searched again.
    pub until: WorldTime,
}

/// Searches a body's segment against the attractors. Returns whether the whole body stays clear of
/// the edges of all spheres, in that of the attractor that it moves around.
pub fn against_attractors(world: &World, lookout: &Lookout, found: &mut Findings) -> bool {
    let &Lookout { index, segment, sky, located: (gaps, bounds), until } = lookout;
    let properties = world.properties(index);
    let flies =
        matches!(properties.drive, Drive::Forces | Drive::Rails { .. } | Drive::Sgp4 { .. });
    let has_apsides = flies && !properties.muted && !world.mutes_apsides;
    let has_altitudes = flies && properties.watches_altitudes();
    let seconds = match segment.is_closed() {
        true => (until - world.now).span_secs(),
        false => segment.seconds(),
    };
    let carrier = &world.bodies[world.root(index)];
    let rides_craft = world.root(index) != index && !carrier.properties.attracts;
    let frame = if rides_craft { carrier.segment.anchor } else { segment.anchor };
    let frame = frame.and_then(|id| sky.slot(world.index(id)?));
    let frame_bound = frame.map_or(0.0, |slot| bounds[slot]);
    let carried = if rides_craft { carrier.segment.bounds.acceleration } else { 0.0 };
    let own_bound = segment.bounds.acceleration + carried + frame_bound;
    let swing = segment.shell().filter(|_| !rides_craft).zip(frame);

    // The distance from a slot at the start, and by how much that can change.
    let range = |slot: usize| {
        let mut change = travel(&gaps[slot], own_bound + bounds[slot], seconds);
        if let Some(((_, farthest), frame)) = swing {
            let apart = if slot == frame { 0.0 } else { frame_bound + bounds[slot] };
            change =
                change.min(2.0 * farthest + travel(&(gaps[slot] - gaps[frame]), apart, seconds));
        }
        (gaps[slot].position.length(), change)
    };
    // The same for the distance outside the edge of that slot's sphere.
    let clearance = |slot: usize, (distance, change): (f64, f64), heavier: usize, edge: Edge| {
        let span = gaps[heavier] - gaps[slot];
        let growth = edge.share * travel(&span, bounds[slot] + bounds[heavier], seconds);
        (distance - larger(edge.share * span.position.length(), edge.least), change + growth)
    };
    // A rougher test than those two, which passes over most attractors at a fraction of the cost.
    let group = sky.innermost().group;
    let is_plain = sky.levels.len() == 1 && world.members(group).rails.is_empty();
    let berths = if is_plain { &world.ephemeris(group).berths[..] } else { &[] };
    let is_far = |slot: usize| {
        berths.get(slot).is_some_and(|berth| {
            let reach =
                travel(&gaps[slot], own_bound + bounds[slot], seconds) + berth + properties.radius;
            gaps[slot].position.length_squared() > reach * reach
        })
    };
    let search = |slot: usize, goal: Goal, found: &mut Findings| {
        let pair = Pair::on(world, index, segment, sky.attractors[slot].id(world));
        pair.is_some_and(|pair| pair.search(goal, until, found))
    };
    let around = |slot: usize, found: &mut Findings| {
        for (goal, is_wanted) in [(Goal::Apsides, has_apsides), (Goal::Altitudes, has_altitudes)] {
            is_wanted.then(|| search(slot, goal, found));
        }
        in_air(world, lookout, slot, found);
    };

    let mut is_clear = true;
    for level in &sky.levels {
        for sphere in world.spheres(level.group) {
            let (slot, attractor) =
                (level.first + sphere.slot, &sky.attractors[level.first + sphere.slot]);
            if frame != Some(slot) && is_far(slot) {
                continue;
            }
            let ((distance, change), reach) =
                (range(slot), properties.radius + attractor.radius(world));
            if flies && frame == Some(slot) && !segment.is_closed() {
                let wanted = (has_apsides, has_altitudes);
                step_around_anchor(world, lookout, wanted, reach, found);
                in_air(world, lookout, slot, found);
            } else if let Some(system) = attractor.system {
                // What flies has its step cut where it enters the system, and then sees the members.
                let reach = reach + world.systems[system].size.least_sphere();
                if sky.is_closed(slot) && !flies && distance - change <= reach {
                    let members = world.bodies_in(system + 1).into_iter();
                    for pair in members.filter_map(|member| Pair::new(world, index, member)) {
                        pair.search(Goal::Impacts, until, found);
                    }
                }
            } else {
                if flies && frame == Some(slot) {
                    around(slot, found);
                }
                if reach > 0.0 && distance - change <= reach {
                    search(slot, Goal::Impacts, found);
                }
            }

            let Some(edge) = sphere.edge else { continue };
            let heavier = level.first + edge.heavier;
            let (outside, change) = clearance(slot, (distance, change), heavier, edge);
            if outside.abs() <= change + properties.radius {
                let (goal, known) = (
                    Goal::Edge(edge, sky.attractors[heavier].id(world)),
                    (found.events.len(), found.quests.len()),
                );
                is_clear &= (flies || segment.shell().is_some()) && search(slot, goal, found);
                if !flies {
                    found.events.truncate(known.0);
                    found.quests.truncate(known.1);
                }
            }
        }
    }

    // Any sphere that may hold it can become its primary inside the step. On rails that cuts it.
    if properties.drive == Drive::Forces && !is_clear {
        for level in &sky.levels {
            for sphere in world.spheres(level.group) {
                let slot = level.first + sphere.slot;
                let reach = sphere
                    .edge
                    .map(|edge| clearance(slot, range(slot), level.first + edge.heavier, edge));
                let may_hold = reach.is_none_or(|(outside, change)| outside <= change);
                if may_hold && frame != Some(slot) && sky.attractors[slot].system.is_none() {
                    around(slot, found);
                }
            }
        }
    }
    let is_at_home = || {
        primaries::primary_in_sky(world, sky, gaps)
            == Ok(frame.map(|slot| sky.attractors[slot].index))
    };
    is_clear && (properties.drive == Drive::Forces || is_at_home())
}

/// Searches a flying body against the air of the attractor in a slot: for its top, and for the heights
/// at which parachutes open.
#[inline]
fn in_air(world: &World, lookout: &Lookout, slot: usize, found: &mut Findings) {
    let &Lookout { index, segment, sky, until, .. } = lookout;
    let (own, planet) = (world.properties(index), world.properties(sky.attractors[slot].index));
    if planet.atmosphere.is_none() {
        return;
    }
    let is_above = |radius: f64| {
        segment.anchor == Some(planet.id)
            && !segment.is_closed()
            && dispatch!(world.simd, simd => is_uneventful(simd, segment, segment.seconds(), radius))
    };
    let minds = || {
        own.watches.contains(&Watch::Air) || (own.is_free() && assembly::minds_air(world, index))
    };
    let has_top = planet.air_radius().is_some_and(|radius| minds() && !is_above(radius));
    let has_parachutes = assembly::is_ship(world, index)
        && own.is_free()
        && !Assembly::of(world, index).parachute_heights().is_empty();
    for (goal, is_wanted) in [(Goal::Air, has_top), (Goal::Parachutes, has_parachutes)] {
        if is_wanted && let Some(pair) = Pair::on(world, index, segment, planet.id) {
            pair.search(goal, until, found);
        }
    }
}

/// Searches a step around its own anchor for apsides, watched altitudes and impacts, all at once.
#[inline]
fn step_around_anchor(
    world: &World,
    &Lookout { index, segment, until, .. }: &Lookout,
    (has_apsides, has_altitudes): (bool, bool),
    reach: f64,
    found: &mut Findings,
) {
    let seconds = segment.seconds();
    let is_dull = !has_altitudes
        && dispatch!(world.simd, simd => is_uneventful(simd, segment, seconds, reach));
    if !is_dull
        && let Some(pair) = segment.anchor.and_then(|id| Pair::on(world, index, segment, id))
    {
        let profile = pair.profile();
        for (goal, is_wanted) in [
            (Goal::Apsides, has_apsides),
            (Goal::Altitudes, has_altitudes),
            (Goal::Impacts, !pair.is_rough()),
        ] {
            is_wanted.then(|| pair.read(goal, &profile, found));
        }
        if pair.is_rough() && profile.least_distance() <= reach {
            pair.search(Goal::Impacts, until, found);
        }
    }
}
