//! Flying vessels: their engines, their stages, their turning, their joints and their landings.
//!
//! A change that disturbs a ship tells [`Editor::stir`]. Once the change is whole, [`settle`] brings
//! each such ship in line with its orders.

pub mod autopilot;
mod engines;
pub mod joint;
pub mod landing;
pub mod outfit;
pub mod staging;
mod steering;

pub use steering::freeze;

use super::Editor;
use crate::engine::topology::{Assembly, assembly};

/// Runs the engines and the holds of the ships that have been stirred.
#[inline]
pub fn settle(editor: &mut Editor) {
    while let Some(id) = editor.dirty.ships.pop() {
        if let Some(index) = editor.world.index(id) {
            operate(editor, assembly::lead(editor.world, index));
        }
    }
}

fn operate(editor: &mut Editor, lead: usize) {
    let members = Assembly::of(editor.world, lead).indices();
    let parts =
        members.iter().map(|&index| editor.world.properties(index).ship.vessel.parts().len());
    editor.work.add(8 * parts.fold(members.len(), |sum, parts| sum + parts + parts * parts / 64));
    members.iter().for_each(|&index| engines::run(editor, index, lead));
    landing::rise_or_wait(editor, lead);
    joint::rebalance(editor, lead);
    steering::steer(editor, lead);
    // The hold may have called on the thrusters.
    members.iter().for_each(|&index| engines::run_for_hold(editor, index, lead));
    members.iter().for_each(|&index| editor.set_alarm(index));
    let world = &*editor.world;
    editor.dirty.ships.retain(|&id| world.index(id).is_some_and(|index| !members.contains(&index)));
}
