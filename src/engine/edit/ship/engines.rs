//! Starting and stopping a vessel's own engines.

use super::staging::{book_fuel, cut_vessel, drop_stage};
use crate::engine::edit::attitude::rebase;
use crate::engine::edit::carry::leave_sgp4;
use crate::engine::edit::{Change, Editor};
use crate::engine::model::EventKind;
use crate::engine::model::ship::{Command, Firing};
use crate::engine::topology::{Assembly, World};
use crate::orbit::Maneuver;

fn command(world: &World, index: usize, lead: usize) -> Command {
    let (properties, mover) = (world.properties(index), world.properties(lead));
    let planned = properties.controls.begun(world.now).find_map(|maneuver| match *maneuver {
        Maneuver::Fire { throttle, .. } => Some(throttle),
        _ => None,
    });
    let manual = Some(properties.ship.throttle).filter(|&throttle| throttle > 0.0);
    let throttle = manual.or(planned).unwrap_or(0.0);
    let command =
        Command { throttle, steering: properties.ship.steering, duty: mover.ship.turning.duty() };
    if mover.has_engine() { command } else { Command::default() }
}

/// Brings a vessel's engines in line with its orders, and drops the stages that are spent.
pub fn run(editor: &mut Editor, index: usize, lead: usize) {
    let (now, ship) = (editor.world.now, &editor.world.properties(index).ship);
    let (old, command) = (ship.firing.as_ref(), command(editor.world, index, lead));
    let is_same =
        |old: &Firing| Command { duty: command.duty, ..old.command } == command && now < old.until;
    if old.is_some_and(is_same)
        || (old.is_none() && (command == Command::default() || ship.vessel.is_empty()))
    {
        return;
    }
    let was_on = old.is_some_and(|old| old.output.is_main);
    book_fuel(editor, index);
    while let vessel = &editor.world.properties(index).ship.vessel
        && (was_on || command.throttle > 0.0)
        && (!vessel.stages_on_command() || editor.world.properties(index).ship.autopilot.is_on())
        && vessel.is_stage_spent()
    {
        drop_stage(editor, index);
    }
    if fire(editor, index, command) && Assembly::of(editor.world, lead).inertia(now).is_some() {
        // The torque of the engines has changed.
        rebase(editor, lead);
    }
    match (
        was_on,
        editor.world.properties(index).ship.firing.as_ref().is_some_and(|it| it.output.is_main),
    ) {
        (false, true) => editor.report_flight(index, EventKind::BurnStart),
        (true, false) => editor.report_flight(index, EventKind::BurnEnd),
        _ => {}
    }
}

/// Has a vessel's thrusters burn what its assembly's hold now takes.
pub fn run_for_hold(editor: &mut Editor, index: usize, lead: usize) {
    let (ship, command) =
        (&editor.world.properties(index).ship, command(editor.world, index, lead));
    if ship.firing.as_ref().map_or(0.0, |firing| firing.command.duty) != command.duty
        && !ship.vessel.is_empty()
    {
        book_fuel(editor, index);
        fire(editor, index, command);
    }
}

/// Starts the firing of a command, on fuel that is booked. Returns whether any was or is under way.
fn fire(editor: &mut Editor, index: usize, command: Command) -> bool {
    let (moment, properties) =
        ((editor.world.now, editor.world.units), editor.world.properties(index));
    let centre = properties.bulk(moment.0, moment.1).centre;
    let (id, firing) =
        (properties.id, Firing::new(&properties.ship.vessel, command, centre, moment));
    let matters = firing.is_some() || properties.ship.firing.is_some();
    if matters {
        leave_sgp4(editor, editor.world.root(index));
        cut_vessel(editor, index);
        editor.world.bodies[index].properties.ship.firing = firing;
        editor.invalidate(Change::Seat(id));
    }
    matters
}
