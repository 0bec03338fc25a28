//! Gravity as it is felt in the local frame of a body.

use bevy::math::DVec3;

use super::{harmonics::TurnedField, push::Push};
use crate::engine::model::{BodyId, Drive, Figure};
use crate::engine::numeric::Compensated;
use crate::engine::topology::{Attractor, World, pose, primaries};

/// Gravity at an offset from a body, less that body's own acceleration, in world axes.
pub fn tide(world: &World, anchor: BodyId, offset: DVec3) -> Option<DVec3> {
    let index = world.index(anchor)?;
    Some(gravity_at(world, centre(world, index), offset) - frame_acceleration(world, index))
}

fn centre(world: &World, index: usize) -> Compensated {
    pose::absolute(world, &world.bodies[index]).position
}

/// How strongly a craft is pushed around its primary only because that primary is fixed, kinematic
/// or on rails, and so does not fall as the craft does. It is a share of the primary's own pull at
/// the semi-major axis, and there is none for a craft that is not in orbit.
pub fn false_force(world: &World, index: usize, primary: usize) -> Option<f64> {
    let properties = Some(world.properties(primary)).filter(|it| it.drive != Drive::Forces)?;
    let (state, gm) =
        (world.state_around(index, Some(properties.id)), properties.pull(world.units));
    let axis = 1.0 / (2.0 / state.position.length() - state.velocity.length_squared() / gm);
    let force = tide(world, properties.id, DVec3::ZERO)?.length();
    (axis > 0.0).then(|| force * axis * axis / gm)
}

/// The pull of one attractor, with its bulge and its field, on a point from which it lies at `toward`.
pub fn pull(world: &World, attractor: &Attractor, toward: DVec3) -> DVec3 {
    let bulge = attractor.figure.map_or(DVec3::ZERO, |Figure { strength, pole, core }| {
        let (square, height) = (toward.length_squared().max(core), toward.dot(pole));
        let along = toward * (1.0 - 5.0 * height * height / square) + pole * (2.0 * height);
        along * (strength / square) / (square * square.sqrt())
    });
    let bulge = match TurnedField::of(world, attractor, world.now) {
        Some(field) => bulge + field.pull_at_start(world, -toward, attractor.gm),
        None => bulge,
    };
    let soft = toward.length_squared() + world.softening * world.softening;
    (toward / (soft * soft.sqrt()) + bulge) * attractor.gm
}

/// The pull of every attractor that is not at the very point, with its bulge.
fn gravity_at(world: &World, origin: Compensated, offset: DVec3) -> DVec3 {
    let pulls = world.roster().attractors.iter().map(|attractor| {
        pull(world, attractor, centre(world, attractor.index).offset_from(origin) - offset)
    });
    pulls.filter(|pull| pull.is_finite()).fold(DVec3::ZERO, |sum, pull| sum + pull)
}

/// A body's acceleration from gravity, its engine, or what holds it.
fn frame_acceleration(world: &World, index: usize) -> DVec3 {
    let (mut index, mut sum) = (index, DVec3::ZERO);
    loop {
        let body = &world.bodies[index];
        let from = |other: usize| centre(world, index).offset_from(centre(world, other));
        match body.properties.drive {
            Drive::Carried { .. } if world.root(index) != index => {
                let carrier = world.root(index);
                let spin = pose::axes(world, &world.bodies[carrier], world.now).spin;
                sum += spin.cross(spin.cross(from(carrier)));
                index = carrier;
            }
            Drive::Rails { parent, conic, barycentric: false, .. } => {
                let Some(parent) = world.index(parent) else { return sum };
                let (offset, square) = (from(parent), from(parent).length_squared());
                sum -= offset * (conic.gm() / (square * square.sqrt()));
                sum += thrust_acceleration(world, index);
                index = parent;
            }
            Drive::Forces | Drive::Sgp4 { .. } | Drive::Rails { .. } => {
                return sum
                    + gravity_at(world, centre(world, index), DVec3::ZERO)
                    + thrust_acceleration(world, index);
            }
            _ => return sum,
        }
    }
}

/// The acceleration that a craft's engines give it, as in a vacuum.
fn thrust_acceleration(world: &World, index: usize) -> DVec3 {
    let (body, now, push) = (&world.bodies[index], world.now, Push::of(world, index));
    if !push.is_on() {
        return DVec3::ZERO;
    }
    let state = world.state_around(index, primaries::primary_id(world, index));
    push.acceleration(state, pose::axes(world, body, now).orientation, world.laden_mass(index, now))
}
