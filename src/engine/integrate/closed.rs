//! The paths that need no steps: rails, a ride on a carrier, and a straight line.

use bevy::math::DVec3;

use crate::engine::forces::LocalForces;
use crate::engine::model::{Body, Curve, Drive, Kepler, Segment};
use crate::engine::topology::{World, assembly};

/// Whether nothing but its parent, as a point, acts on a body on rails.
pub fn is_on_conic(world: &World, index: usize) -> bool {
    let Body { properties, segment, .. } = &world.bodies[index];
    if properties.attracts || !assembly::is_ship(world, index) {
        return properties.controls.burn.is_none();
    } else if properties.is_patched() && segment.length().is_some() {
        return segment.is_endless();
    }
    let parent = properties.rails_parent().filter(|_| properties.is_patched());
    parent.and_then(|id| world.body(id)).is_none_or(|parent| parent.properties.is_point_mass())
        && LocalForces::of(world, index, segment).is_none()
}

/// The closed form of a body's path, unless it must be followed step by step.
pub fn curve(world: &World, index: usize) -> Option<Curve> {
    let properties = world.properties(index);
    match properties.drive {
        Drive::Rails { conic, since, barycentric: false, .. } if is_on_conic(world, index) => {
            // A craft that falls onto a centre comes to rest there, as it does off the rails.
            let kepler = Kepler::new(conic, since);
            (properties.attracts || !kepler.is_radial()).then_some(Curve::Conic(kepler))
        }
        Drive::Carried { offset, .. } => {
            let attitude = world.bodies[world.root(index)].attitude;
            let turns = offset != DVec3::ZERO && attitude.spin != DVec3::ZERO;
            Some(if turns { Curve::Ride(attitude, offset) } else { Curve::Line })
        }
        Drive::Fixed | Drive::Kinematic { .. } => Some(Curve::Line),
        Drive::Forces | Drive::Rails { .. } | Drive::Sgp4 { .. } => None,
    }
}

/// A body's segment set running on its [`curve`], if it has one. A step in progress keeps its length.
pub fn segment(world: &World, index: usize) -> Option<Segment> {
    let (curve, mut segment) = (curve(world, index)?, world.bodies[index].segment);
    if let Curve::Conic(kepler) = curve
        && (segment.length().is_none() || world.properties(index).attracts && !segment.is_endless())
    {
        let parent = world.properties(index).rails_parent();
        segment = Segment::new(segment.start, parent, kepler.at(segment.start).into());
    } else if segment.length().is_none() {
        segment = world.rider_segment(index).unwrap_or(segment);
    }
    segment.follow(curve);
    Some(segment)
}
