//! Handing a craft to the local frame of another body, and placing it there.

use bevy::math::DVec3;

use super::Editor;
use super::{attitude::set_attitude, motion::set_state};
use crate::engine::model::{EditError, LocalState, Motion, Obstacle, ensure, limits};
use crate::engine::topology::pose;
use crate::orbit::StateVector;

pub fn enter_frame(editor: &mut Editor, index: usize, anchor: usize) -> Result<(), EditError> {
    editor.work.add(editor.world.bodies.len() / 16);
    let (world, own, root) =
        (&*editor.world, editor.world.properties(index), editor.world.root(anchor));
    let is_free = own.motion() == Motion::Craft;
    ensure(is_free, Obstacle::NotInFreeFlight)?;
    ensure(own.controls.burn.is_none(), Obstacle::EngineRunning)?;
    ensure(root != index, Obstacle::OwnFrame)?;
    let nests = world.frame_of(&world.bodies[root]).is_some()
        || world.bodies.iter().any(|body| world.frame_of(body) == Some(own.id));
    ensure(!nests, Obstacle::NestedFrames)?;
    editor.world.bodies[index].properties.local_frame = Some(editor.world.properties(anchor).id);
    editor.cut_lander(index);
    Ok(())
}

pub fn place_in_frame(
    editor: &mut Editor,
    index: usize,
    anchor: usize,
    local: LocalState,
) -> Result<(), EditError> {
    limits::state(StateVector::new(local.position, local.velocity))?;
    limits::vector("spin", local.spin)?;
    let local = LocalState { orientation: limits::orientation(local.orientation)?, ..local };
    let anchor = &editor.world.bodies[anchor];
    let (state, orientation, spin) =
        pose::axes(editor.world, anchor, editor.world.now).leave(local);
    limits::state(state)?;
    limits::vector("spin", spin)?;
    let frame =
        editor.world.frame_of(&editor.world.bodies[index]).filter(|&id| id == anchor.properties.id);
    let state = pose::absolute(editor.world, anchor) + state.into();
    set_state(editor, index, state);
    set_attitude(editor, index, Some(orientation.normalize()), Some(spin));
    if editor.world.properties(index).ship.lever != DVec3::ZERO {
        // It has been turned about the centre of mass of all that is joined to it.
        set_state(editor, index, state);
    }
    editor.world.bodies[index].properties.local_frame = frame;
    Ok(())
}
