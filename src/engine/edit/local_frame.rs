//! Handing a craft to the local frame of another body, and placing it there.

use super::Editor;
use super::motion::{set_attitude, set_state};
use crate::engine::model::{EditError, LocalState, Motion, Obstacle, ensure, limits};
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
    let (state, orientation, spin) = anchor.attitude.axes_at(editor.world.now).leave(local);
    limits::state(state)?;
    limits::vector("spin", spin)?;
    let frame =
        editor.world.frame_of(&editor.world.bodies[index]).filter(|&id| id == anchor.properties.id);
    set_state(editor, index, editor.world.absolute(anchor) + state.into());
    set_attitude(editor, index, Some(orientation.normalize()), Some(spin));
    editor.world.bodies[index].properties.local_frame = frame;
    Ok(())
}
