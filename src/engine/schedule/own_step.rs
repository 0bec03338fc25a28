//! Beginning the step of a body that does not attract, with the solver that its drive needs.

use crate::engine::edit::{self, Editor};
use crate::engine::integrate::craft::{self, Flight};
use crate::engine::integrate::{scripted, sgp4};

/// Computes the step that a body starts now, unless it runs already. Either way the craft solver is
/// left with the gaps from the body to the attractors at the start of that step.
pub fn begin(editor: &mut Editor, index: usize) {
    let mut segment = editor.world.bodies[index].segment;
    if segment.length().is_some() {
        editor.work.add(craft::step_cost(editor.world));
    } else if craft::coasts(editor.world, index)
        && let Some(attempts) = editor.solvers.craft.coast(editor.world, index, &mut segment)
    {
        editor.world.bodies[index].segment = segment;
        return count(editor, attempts);
    } else {
        count(editor, 1);
        if !follow_sgp4(editor, index) {
            while editor.world.properties(index).is_movable() {
                if fly(editor, index) {
                    return;
                }
            }
            editor.world.bodies[index].segment = scripted::begin(editor.world, index);
        }
    }
    editor.solvers.craft.locate(editor.world, index);
}

/// Counts a step that took this many attempts.
pub fn count(editor: &mut Editor, attempts: usize) {
    editor.solvers.steps += 1;
    editor.work.add(attempts * craft::step_cost(editor.world));
}

/// Begins the step of a body that follows SGP4, and returns whether it still does.
fn follow_sgp4(editor: &mut Editor, index: usize) -> bool {
    match sgp4::begin(editor.world, index, editor.work) {
        Some(Ok(segment)) => editor.world.bodies[index].segment = segment,
        Some(Err(error)) => edit::decay(editor, index, error),
        None => {}
    }
    editor.world.bodies[index].segment.length().is_some()
}

/// Begins a step under forces. If there is none, it takes away the cause and returns false.
fn fly(editor: &mut Editor, index: usize) -> bool {
    let Flight { segment, held, attempts, failure } = editor.solvers.craft.fly(editor.world, index);
    editor.work.add(attempts.saturating_sub(1) * craft::step_cost(editor.world));
    let body = &mut editor.world.bodies[index];
    body.segment = segment;
    if let Some(burn) = &mut body.properties.controls.burn {
        burn.held = held.or(burn.held);
    }
    failure.map(|failure| edit::recover(editor, failure)).is_none()
}

/// Computes the polynomial of a body's step in progress again. Returns whether it converged.
pub fn redo(editor: &mut Editor, index: usize) -> bool {
    let (world, segment) = (&*editor.world, editor.world.bodies[index].segment);
    let redone = match world.properties(index).element_set() {
        Some(set) => sgp4::redo(world, &set, segment),
        None if world.properties(index).is_movable() => editor.solvers.craft.redo(world, index),
        None => Some(scripted::with_polynomial(world, index, segment)),
    };
    redone.map(|segment| editor.world.bodies[index].segment = segment).is_some()
}
