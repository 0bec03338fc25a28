//! Changing a body's orientation and spin.

use bevy::math::{DQuat, DVec3};

use super::{Change, Editor};
use crate::engine::forces::LocalForces;
use crate::engine::model::ship::Turning;
use crate::engine::model::{Attitude, Burn};
use crate::engine::topology::pose;
use crate::orbit::Aim;

/// Makes the attitude of a body that tumbles or holds a direction exact now, with the places of its
/// riders. It spins steadily until it [settles](super::ship::settle).
#[inline]
pub fn rebase(editor: &mut Editor, index: usize) {
    if !matches!(editor.world.properties(index).ship.turning, Turning::Steady) {
        set_attitude(editor, index, None, None);
    }
    editor.stir(index);
}

/// Turns a body, or changes its spin, and with it all that rides on it.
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
    let steers = |burn: Burn| matches!(burn.thrust.direction(), Aim::Body(_));
    let was_turning = body.properties.ship.turning != Turning::Steady;
    let (is_spun, is_rough) =
        (spin.is_some() || was_turning, !body.properties.surface.ground.is_sphere());
    let (attracts, stirs_air) =
        (body.properties.attracts, (is_spun || is_rough) && body.properties.atmosphere.is_some());
    if body.properties.controls.burn.is_some_and(steers)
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
    editor.world.bodies[index].attitude = attitude;
    if was_turning {
        editor.world.bodies[index].properties.ship.turning = Turning::Steady;
    }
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
