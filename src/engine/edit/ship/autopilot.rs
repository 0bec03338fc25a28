//! Keeping an autopilot's list of tasks.

use crate::engine::edit::Editor;
use crate::engine::model::ship::{Autopilot, FlightError, Outcome, Task};
use crate::engine::model::{EditError, EventKind, Obstacle, ensure};
use crate::engine::reports::Trouble;

/// Gives a craft other tasks. What the old ones had planned goes with them.
pub fn assign(editor: &mut Editor, index: usize, tasks: Vec<Task>) {
    let (now, properties) = (editor.world.now, &mut editor.world.state.bodies[index].properties);
    if properties.ship.autopilot.is_on() {
        properties.controls.plan.clear();
        editor.dirty.controls.push(properties.id);
    }
    let wake = if tasks.is_empty() { Autopilot::OFF.wake } else { now };
    properties.ship.autopilot = Autopilot { tasks, wake, ..Autopilot::OFF };
    editor.set_alarm(index);
}

/// Turns a craft's autopilot off if it is on, as when the player takes over.
pub fn disengage(editor: &mut Editor, index: usize) {
    if editor.world.properties(index).ship.autopilot.is_on() {
        assign(editor, index, Vec::new());
    }
}

/// Ends a craft's tasks for a cause, if it has any.
pub fn fail(editor: &mut Editor, index: usize, error: FlightError) {
    let (time, properties) = (editor.world.now, editor.world.properties(index));
    let Some(task) = properties.ship.autopilot.tasks.first().cloned() else { return };
    let (body, label) = (properties.id, properties.label());
    editor.reports.troubles.push(Trouble::TaskFailed {
        time,
        body,
        label,
        task,
        error: error.clone(),
    });
    editor.report_flight(index, EventKind::TaskFailed);
    assign(editor, index, Vec::new());
    editor.world.bodies[index].properties.ship.autopilot.failure = Some(error);
}

pub fn note(editor: &mut Editor, index: usize, outcome: &Outcome) -> Result<(), EditError> {
    let now = editor.world.now;
    ensure(editor.world.properties(index).ship.autopilot.is_on(), Obstacle::NoTask)?;
    let autopilot = &mut editor.world.bodies[index].properties.ship.autopilot;
    match outcome {
        Outcome::Waits(at, _) if *at <= now => return Err(EditError::TooLate { at: *at, now }),
        Outcome::Waits(wake, notes) => (autopilot.wake, autopilot.notes) = (*wake, notes.clone()),
        Outcome::Done => {
            let tasks = autopilot.tasks.split_off(1);
            let wake = if tasks.is_empty() { Autopilot::OFF.wake } else { now };
            *autopilot = Autopilot { tasks, wake, ..Autopilot::OFF };
            editor.report_flight(index, EventKind::TaskDone);
        }
        Outcome::Failed(error) => fail(editor, index, error.clone()),
    }
    Ok(())
}
