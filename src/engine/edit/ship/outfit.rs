//! The edits that fit out and fly a ship.

use super::landing::{place_at, usual_landing_speed};
use super::staging::{drop_part, drop_stage, refit, set_parachutes};
use super::{autopilot, joint::join};
use crate::engine::edit::attitude::rebase;
use crate::engine::edit::{Change, Edit, Editor};
use crate::engine::model::ship::{Ship, Steering, Task};
use crate::engine::model::{EditError, Obstacle, Properties, ensure, limits, ship_limits};
use crate::engine::topology::assembly;

/// Checks a body as it would be with a change to its ship, and returns it so.
fn checked(
    editor: &Editor,
    index: usize,
    change: impl FnOnce(&mut Ship),
) -> Result<Properties, EditError> {
    let mut properties = editor.world.properties(index).clone();
    change(&mut properties.ship);
    ship_limits::properties(&properties)?;
    limits::properties(&properties, editor.world.units)?;
    Ok(properties)
}

/// Makes a change that needs no cut of its own.
fn set(editor: &mut Editor, index: usize, change: impl FnOnce(&mut Ship)) -> Result<(), EditError> {
    editor.world.bodies[index].properties = checked(editor, index, change)?;
    Ok(())
}

/// Makes a change after which an assembly's turning must be worked out anew.
fn set_turning(
    editor: &mut Editor,
    index: usize,
    change: impl Fn(&mut Ship),
) -> Result<(), EditError> {
    checked(editor, index, &change)?;
    let lead = assembly::lead(editor.world, index);
    rebase(editor, lead);
    change(&mut editor.world.bodies[index].properties.ship);
    Ok(())
}

/// Carries out an edit of a ship. Returns whether it was one.
pub fn edit_ship(editor: &mut Editor, index: usize, edit: &Edit) -> Result<bool, EditError> {
    let (own, units) = (editor.world.properties(index), editor.world.units);
    let vessel = &own.ship.vessel;
    editor.work.add(vessel.parts().len());
    match *edit {
        Edit::SetVessel(_, ref new) => {
            ship_limits::vessel(new)?;
            checked(editor, index, |ship| ship.vessel = (**new).clone())?;
            refit(editor, index, |vessel| *vessel = (**new).clone());
            if !new.is_empty() {
                let ship = &mut editor.world.bodies[index].properties.ship;
                ship.landing_speed.get_or_insert(usual_landing_speed(units));
            }
        }
        Edit::SetThrottle(_, throttle) => {
            ensure(throttle == 0.0 || vessel.has_main_engine(), Obstacle::NoMainEngine)?;
            set(editor, index, |ship| ship.throttle = throttle)?;
            if throttle > 0.0 {
                autopilot::disengage(editor, index);
            }
        }
        Edit::SetSteering(_, steering) => {
            set_turning(editor, index, |ship| ship.steering = steering)?;
            if steering != Steering::NONE {
                autopilot::disengage(editor, index);
            }
        }
        Edit::SetInertia(_, inertia) => set_turning(editor, index, |ship| ship.inertia = inertia)?,
        Edit::SetHold(_, hold) => {
            hold.and_then(|hold| hold.target()).map(|id| editor.world.find(id)).transpose()?;
            set(editor, index, |ship| ship.hold = hold)?;
            editor.reports.blamed.remove(&editor.world.properties(index).id);
        }
        Edit::DropStage(_) => {
            let stage = vessel.next_stage().ok_or(Obstacle::NoStage)?;
            let stays = vessel.stages().into_iter().any(|own| own != stage);
            ensure(stays || own.mass.mass(units) > 0.0, Obstacle::NothingLeft)?;
            drop_stage(editor, index);
        }
        Edit::DropPart(_, ref name) => {
            vessel.part(name).ok_or(Obstacle::NoSuchPart)?;
            let stays = vessel.clone().split_off(name).parts().len() < vessel.parts().len();
            ensure(stays || own.mass.mass(units) > 0.0, Obstacle::NothingLeft)?;
            drop_part(editor, index, name);
        }
        Edit::SetParachutes(_, open) => {
            ensure(!open || vessel.parachutes().next().is_some(), Obstacle::NoParachute)?;
            set_parachutes(editor, index, open, |_| true);
        }
        Edit::SetAutopilot(_, ref tasks) => {
            tasks
                .iter()
                .filter_map(Task::target)
                .try_for_each(|&id| editor.world.find(id).map(drop))?;
            checked(editor, index, |ship| ship.autopilot.tasks.clone_from(tasks))?;
            autopilot::assign(editor, index, tasks.clone());
            if !tasks.is_empty() {
                set_turning(editor, index, |ship| {
                    (ship.throttle, ship.steering) = (0.0, Steering::NONE);
                    ship.landing_speed.get_or_insert(usual_landing_speed(units));
                })?;
                editor.cut_load(editor.world.root(index));
            }
        }
        Edit::NoteProgress(_, ref progress) => autopilot::note(editor, index, &progress.0)?,
        Edit::Join(_, holder) => join(editor, index, editor.world.find(holder)?)?,
        Edit::PlaceAt(_, planet, site) => place_at(editor, index, planet, site)?,
        Edit::SetLandingSpeed(_, speed) => {
            set(editor, index, |ship| ship.landing_speed = speed)?;
            editor.cut_load(editor.world.root(index));
        }
        Edit::SetOwnCollisions(_, rule) => {
            set(editor, index, |ship| ship.collisions = rule)?;
            editor.invalidate(Change::Events);
        }
        _ => return Ok(false),
    }
    Ok(true)
}
