//! What is done to a body for which a solver finds no step, so that the run can go on.

use super::ship::staging::refit;
use super::{Change, Editor, carry::attach, controls::settle, motion::dock, rails::renew_conic};
use crate::engine::integrate::Failure;
use crate::engine::model::Drive;
use crate::engine::model::ship::{Part, Steering};
use crate::engine::reports::Trouble;
use crate::orbit::ElementSetError;

/// Takes away the cause of a failure.
pub fn recover(editor: &mut Editor, failure: Failure) {
    match failure {
        Failure::Collapsed { body, onto } => collapse(editor, body, onto),
        Failure::Runaway(index) => drop_local_forces(editor, index),
        Failure::Adrift(index) => {
            editor.world.bodies[index].properties.drive = Drive::Kinematic { goal: None }
        }
    }
    settle(editor);
}

/// Makes a craft of a satellite for which SGP4 has no further path, and says so.
pub fn decay(editor: &mut Editor, index: usize, error: ElementSetError) {
    let (time, properties) = (editor.world.now, &mut editor.world.bodies[index].properties);
    properties.drive = Drive::Forces;
    let (body, label) = (properties.id, properties.label());
    editor.reports.troubles.push(Trouble::Decayed { time, body, label, error });
}

/// Attaches a body to one whose centre it has fallen onto, and says so.
fn collapse(editor: &mut Editor, index: usize, onto: usize) {
    if editor.world.properties(index).attracts {
        editor.cut_with(&[index, onto]);
        dock(editor, index, onto);
    } else {
        attach(editor, index, onto);
    }
    let [body, onto] = [index, onto].map(|index| editor.world.properties(index));
    let (time, labels) = (editor.world.now, [body.label(), onto.label()]);
    editor.reports.troubles.push(Trouble::Collapsed { time, body: body.id, onto: onto.id, labels });
}

/// Takes from a body the forces that no step could follow, and says so.
fn drop_local_forces(editor: &mut Editor, index: usize) {
    if editor.world.properties(index).is_attractor() {
        editor.cut(index);
    }
    let (time, units) = (editor.world.now, editor.world.units);
    let properties = &mut editor.world.bodies[index].properties;
    properties.settle_mass(time, units);
    properties.forces.clear();
    properties.drag_area = 0.0;
    properties.controls.plan.retain(|step| step.start() > time);
    (properties.controls.manual, properties.controls.burn) = (None, None);
    editor.reports.troubles.push(Trouble::Runaway {
        time,
        body: properties.id,
        label: properties.label(),
    });
    // What rides on a craft adds to its drag.
    if !editor.world.properties(index).attracts {
        for rider in editor.world.riders().on(editor.world, index) {
            editor.world.bodies[rider].properties.drag_area = 0.0;
            editor.invalidate(Change::Seat(editor.world.properties(rider).id));
        }
    }
    for member in [index].into_iter().chain(editor.world.riders().on(editor.world, index)) {
        if !editor.world.properties(index).attracts
            && editor.world.properties(member).ship.get().is_some()
        {
            disarm(editor, member);
        }
    }
    renew_conic(editor, index);
    editor.set_alarm(index);
}

/// Stops a ship's engines, and takes from its parts all that the air acts on.
fn disarm(editor: &mut Editor, index: usize) {
    refit(editor, index, |vessel| {
        *vessel = core::mem::take(vessel).mapped(Part::without_air);
    });
    let (now, properties) = (editor.world.now, &mut editor.world.state.bodies[index].properties);
    properties.controls.manual = None;
    properties.controls.plan.retain(|step| step.start() > now);
    let ship = &mut *properties.ship;
    (ship.throttle, ship.steering, ship.hold) = (0.0, Steering::NONE, None);
    editor.dirty.controls.push(properties.id);
}
