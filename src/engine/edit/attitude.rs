//! Changing a body's orientation and spin.

use bevy::math::{DQuat, DVec3};

use super::{Change, Editor};
use crate::engine::forces::LocalForces;
use crate::engine::model::ship::Turning;
use crate::engine::model::{Attitude, Burn, EditError, Rotation, sky_limits};
use crate::engine::topology::pose;
use crate::orbit::Aim;

/// Gives a body a rotation model or a tidal lock, or with `None` the steady spin that it has now.
pub fn set_rotation(
    editor: &mut Editor,
    index: usize,
    rotation: Option<Rotation>,
) -> Result<(), EditError> {
    let (world, mut body) = (&*editor.world, editor.world.bodies[index].clone());
    if body.properties.rotation != rotation {
        let keeps_its_turn = rotation.is_none();
        body.properties.rotation = rotation;
        sky_limits::rotation(&body.properties)?;
        let axes =
            pose::axes(world, if keeps_its_turn { &world.bodies[index] } else { &body }, world.now);
        set_attitude(editor, index, Some(axes.orientation), Some(axes.spin));
        editor.world.bodies[index].properties.rotation = body.properties.rotation;
    }
    Ok(())
}

/// Lets the bodies that are tidally locked to this attractor go on with the spins that they have.
pub fn release_locked(editor: &mut Editor, index: usize) {
    if !editor.world.properties(index).attracts {
        return;
    }
    let id = editor.world.properties(index).id;
    for other in 0..editor.world.bodies.len() {
        if editor.world.properties(other).locked_to() == Some(id) {
            set_rotation(editor, other, None).ok();
        }
    }
}

/// Makes the attitude of a body that does not spin steadily exact now, with the places of its
/// riders. A ship then spins steadily until it [settles](super::ship::settle).
#[inline]
pub fn rebase(editor: &mut Editor, index: usize) {
    if !editor.world.properties(index).spins_steadily() {
        set_attitude(editor, index, None, None);
    }
    editor.stir(index);
}

/// Turns a body, or changes its spin, and with it all that rides on it. Either ends its [`Rotation`].
pub fn set_attitude(
    editor: &mut Editor,
    index: usize,
    orientation: Option<DQuat>,
    spin: Option<DVec3>,
) {
    if editor.world.root(index) != index {
        let carrier = editor.world.root(index);
        rebase(editor, carrier);
        if editor.world.properties(index).ship.is_joined {
            editor.cut_load(carrier);
        }
    }
    let (world, now, body) = (&*editor.world, editor.world.now, &editor.world.bodies[index]);
    let axes = pose::axes(world, body, now);
    let attitude = Attitude {
        since: now,
        orientation: orientation.unwrap_or(axes.orientation.normalize()),
        spin: spin.unwrap_or(axes.spin),
    };
    let turn = attitude.orientation * body.attitude.at(now).inverse();
    if body.properties.rotation.is_some() && orientation.is_none() && spin.is_none() {
        // No force reads the attitude of such a body.
        editor.dirty.lift_offs = true;
        return turn_with_riders(editor, index, attitude, turn);
    }
    let has_field = body.properties.field.is_some() && body.properties.is_attractor();
    let steers = |burn: Burn| matches!(burn.thrust.direction(), Aim::Body(_));
    let was_turning = !body.properties.spins_steadily();
    let (is_spun, is_rough) =
        (spin.is_some() || was_turning, !body.properties.surface.ground.is_sphere());
    let (attracts, stirs_air) =
        (body.properties.attracts, (is_spun || is_rough) && body.properties.atmosphere.is_some());
    if has_field
        || body.properties.controls.burn.is_some_and(steers)
        || !body.properties.forces.is_empty()
        || LocalForces::of(world, index, &body.segment).is_some_and(|forces| forces.turns())
    {
        editor.cut(index);
    }
    if attracts {
        editor.cut_around(index, stirs_air, is_spun || is_rough);
    }
    if is_rough {
        editor.invalidate(Change::Events);
    }
    let properties = &mut editor.world.bodies[index].properties;
    if properties.rotation.take().is_none() && was_turning {
        properties.ship.turning = Turning::Steady;
    }
    turn_with_riders(editor, index, attitude, turn);
}

/// Gives a body an attitude that differs from its last by `turn`.
fn turn_with_riders(editor: &mut Editor, index: usize, attitude: Attitude, turn: DQuat) {
    let now = editor.world.now;
    editor.world.bodies[index].attitude = attitude;
    editor.stir(index);
    for rider in editor.world.riders().on(editor.world, index) {
        editor.cut(rider);
        let own = &mut editor.world.bodies[rider].attitude;
        *own = Attitude { orientation: (turn * own.at(now)).normalize(), ..attitude };
        place_rider(editor, rider);
    }
}

/// Starts a rider's segment from its place on its carrier.
pub fn place_rider(editor: &mut Editor, index: usize) {
    if let Some(segment) = editor.world.rider_segment(index) {
        editor.world.bodies[index].segment = segment;
    }
}
