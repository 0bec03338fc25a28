//! Handing a craft to the local frame of another body, and placing it there.

use super::{
    Editor,
    motion::{set_attitude, set_state},
};
use crate::{
    engine::model::{EditError, LocalState, Motion, limits},
    orbit::StateVector,
};

pub fn enter_frame(editor: &mut Editor, index: usize, anchor: usize) -> Result<(), EditError> {
    let (bodies, properties) = (&editor.world.bodies, editor.world.properties(index));
    let refusal = if properties.motion() != Motion::Craft {
        Some("only a craft in free flight can be handed to a local frame")
    } else if properties.controls.burn.is_some() {
        Some("stop its engine before handing it to a local frame")
    } else if editor.world.root(anchor) == index {
        Some("a craft cannot be handed to its own frame, or to that of what rides on it")
    } else if editor.world.frame_of(&bodies[editor.world.root(anchor)]).is_some()
        || bodies.iter().any(|body| editor.world.frame_of(body) == Some(properties.id))
    {
        Some("local frames do not nest: a member cannot be an anchor")
    } else {
        None
    };
    editor.work.add(editor.world.bodies.len() / 16);
    if let Some(reason) = refusal {
        return Err(EditError::NotPossible(reason));
    }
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
