//! Which body each one orbits.

use super::spheres::{heaviest_first, innermost, peers};
use super::{Attractor, Barycentre, ROOT, Sky, World, group_of};
use crate::engine::model::{BodyId, Properties, Segment};
use crate::orbit::StateVector;

/// What a craft on rails has its conic around.
#[derive(Clone, Copy, PartialEq)]
pub enum Centre {
    Body(BodyId),
    /// That of [`barycentre`].
    Barycentre,
}

/// A rider's carrier, the parent of a planet on rails or of a satellite under SGP4, or else the
/// body with the [`innermost`] sphere of influence around it. A body's own satellite is never
/// its primary, so following primaries upward always ends.
pub fn primary(world: &World, index: usize) -> Option<usize> {
    let primary = holder(world, index)?;
    // Spheres lead to heavier bodies, so a circle needs rails. It is cut just before them.
    let on_rails = |index| world.properties(index).rails_parent().is_some();
    let leads_back = || {
        let chain = core::iter::successors(Some(primary), |&index| holder(world, index));
        chain.take(world.bodies.len()).any(|other| other == index)
    };
    let is_free_attractor = world.properties(index).is_attractor() && !on_rails(index);
    (!(on_rails(primary) && is_free_attractor && leads_back())).then_some(primary)
}

/// The id of the [`primary`].
pub fn primary_id(world: &World, index: usize) -> Option<BodyId> {
    Some(world.properties(primary(world, index)?).id)
}

/// [`primary`], even where the answer is the body's own satellite.
fn holder(world: &World, index: usize) -> Option<usize> {
    let (properties, segment) = (world.properties(index), &world.bodies[index].segment);
    if properties.is_rider() || (segment.bounds.keeps_primary && segment.length().is_some()) {
        world.index(segment.anchor?)
    } else if let Some(parent) = properties.parent() {
        // A craft's rails are brought in line with the rule as its next step begins.
        let is_craft = !properties.attracts && properties.rails_parent().is_some();
        if is_craft && segment.length().is_none() {
            let centre = rails_centre(world, index, primary_on(world, segment));
            if let Centre::Body(id) = centre { world.index(id) } else { None }
        } else {
            world.index(parent).filter(|_| !properties.is_barycentric())
        }
    } else if properties.is_attractor() {
        world.groups_around(group_of(world, segment)).find_map(|group| {
            let parent = world.spheres(group)[rank(world, group, index)?].parent;
            let parent = parent.map(|slot| world.members(group).attractors[slot].index);
            parent.or_else(|| head(world, group)).filter(|&parent| parent != index)
        })
    } else {
        primary_on(world, segment)
    }
}

/// The head of a group's system. It is the primary of what no sphere in the system holds.
fn head(world: &World, group: usize) -> Option<usize> {
    world.index(world.system(group)?.head)
}

/// The place of a body's sphere among those of its group.
fn rank(world: &World, group: usize, index: usize) -> Option<usize> {
    let (attractors, slot) = (&world.members(group).attractors, world.members(group).slot(index)?);
    world.spheres(group).binary_search_by(|other| heaviest_first(attractors, other.slot, slot)).ok()
}

/// The primary of a craft that is on this segment now.
pub fn primary_on(world: &World, segment: &Segment) -> Option<usize> {
    primary_within(world, ROOT, segment)
}

fn primary_within(world: &World, group: usize, segment: &Segment) -> Option<usize> {
    let (attractors, system) = (&world.members(group).attractors, world.system(group));
    let centre = system.map(|system| system.centre());
    let own = world.place_in(segment, system, world.now);
    let gap = |slot: usize| {
        world.place(attractors[slot].segment(world), centre, world.now).relative_to(&own)
    };
    match innermost(world.holding_spheres(group), gap).map(|sphere| &attractors[sphere.slot]) {
        Some(&Attractor { system: Some(system), .. }) => primary_within(world, system + 1, segment),
        Some(attractor) => Some(attractor.index),
        None => head(world, group),
    }
}

/// The primary of a craft from which the attractors of its sky are at `gaps`. If that is in a
/// system that the sky has as a point, this is the system's slot instead.
#[inline]
pub fn primary_in_sky(
    world: &World,
    sky: &Sky,
    gaps: &[StateVector],
) -> Result<Option<usize>, usize> {
    let mut found = None;
    for level in &sky.levels {
        if level.centre != found {
            break;
        }
        let sphere = innermost(world.holding_spheres(level.group), |slot| gaps[level.first + slot]);
        let Some(sphere) = sphere else { return Ok(head(world, level.group)) };
        found = Some(level.first + sphere.slot);
    }
    match found {
        Some(slot) if sky.is_closed(slot) => Err(slot),
        _ => Ok(found.map(|slot| sky.attractors[slot].index)),
    }
}

/// The heaviest attractor and its peers.
fn stars(world: &World) -> impl Iterator<Item = Attractor> + Clone {
    let attractors = &world.members(ROOT).attractors;
    peers(attractors, world.spheres(ROOT)).map(|slot| attractors[slot])
}

pub fn barycentre(world: &World) -> Option<Barycentre<'_>> {
    Barycentre::of(world, stars(world))
}

/// What a craft on rails must have its conic around now, given its primary.
///
/// Outside every sphere of a multiple star that is the stars' barycentre. Among the stars,
/// where a conic around their barycentre would be no orbit, it is the star that pulls hardest.
/// A parent that is too light to have a sphere is kept.
pub fn rails_centre(world: &World, index: usize, primary: Option<usize>) -> Centre {
    let (parent, holding) =
        (world.properties(index).rails_parent(), world.holding_spheres(ROOT).len());
    let rank = || rank(world, ROOT, world.index(parent?)?);
    let is_kept = holding < world.spheres(ROOT).len() && rank() >= Some(holding);
    match (parent.filter(|_| is_kept), primary) {
        (Some(parent), _) => Centre::Body(parent),
        (None, Some(primary)) => Centre::Body(world.properties(primary).id),
        (None, None) => star_among(world, index).map_or(Centre::Barycentre, Centre::Body),
    }
}

/// The star that pulls a body hardest, if the body is nearer to the barycentre than some star is.
fn star_among(world: &World, index: usize) -> Option<BodyId> {
    let barycentre = barycentre(world)?;
    let place = |index: usize| world.absolute(&world.bodies[index]).position;
    let centre = place(barycentre.star) + barycentre.offset(world.now).position.into();
    let square = |index: usize, from| place(index).offset_from(from).length_squared();
    let (own, distance) = (place(index), square(index, centre));
    // Stars that hold systems are far apart, and their barycentre is nothing to orbit.
    stars(world).find(|star| star.system.is_some() || square(star.index, centre) > distance)?;
    let pull = |star: &Attractor| star.gm / square(star.index, own);
    let strongest = stars(world).max_by(|a, b| pull(a).total_cmp(&pull(b)))?;
    Some(world.properties(strongest.index).id)
}

/// The present radius of an attractor's sphere of influence, unless that has no edge.
pub fn sphere_radius(world: &World, index: usize) -> Option<f64> {
    world.groups_around(group_of(world, &world.bodies[index].segment)).find_map(|group| {
        let (sphere, attractors) =
            (&world.spheres(group)[rank(world, group, index)?], &world.members(group).attractors);
        let edge = sphere.edge?;
        let [own, heavier] =
            [sphere.slot, edge.heavier].map(|slot| attractors[slot].segment(world));
        let distance = world.between(heavier, own, world.now).position.value().length();
        Some((edge.share * distance).max(edge.least))
    })
}

/// The body whose ground and air a body is near: the attractor that it or its carrier stands on or
/// flies around.
pub fn world_below(world: &World, index: usize) -> Option<usize> {
    let root = world.root(index);
    if root != index && world.properties(root).attracts { Some(root) } else { primary(world, root) }
}

/// The bodies that cast shadows, other than these two: the first few hundred attractors with a radius.
pub fn casters(world: &World, except: [BodyId; 2]) -> impl Iterator<Item = &Properties> {
    const MOST: usize = 256;
    let attractors =
        world.roster().attractors.iter().map(|attractor| world.properties(attractor.index));
    attractors.filter(|it| it.radius > 0.0).take(MOST).filter(move |it| !except.contains(&it.id))
}
