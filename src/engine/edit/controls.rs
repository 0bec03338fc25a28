//! What happens to a body at a set time: manoeuvres, the end of its fuel, the end of a glide.

use bevy::math::DVec3;

use super::attitude::rebase;
use super::carry::{detach, leave_sgp4};
use super::motion::{kick, set_state};
use super::rails::renew_conic;
use super::{Change, Editor, ship};
use crate::engine::forces::lift_off;
use crate::engine::model::{Burn, Drive, EventKind};
use crate::engine::reports::Trouble;
use crate::engine::topology::assembly;
use crate::orbit::{Maneuver, StateVector, Thrust};

/// Does what is due for a body now, brings its engine in line with its controls, and sets its
/// next alarm.
pub fn run_controls(editor: &mut Editor, index: usize) {
    let (now, units) = (editor.world.now, editor.world.units);
    if editor.next_rebase(index).is_some_and(|time| time <= now) {
        rebase(editor, index);
    }
    if let Some((_, place)) = editor.world.properties(index).goal().filter(|goal| goal.0 <= now) {
        set_state(editor, index, StateVector::new(place, DVec3::ZERO).into());
    }
    while let Some(at) =
        { editor.world.properties(index).controls.begun(now).position(|step| step.end() <= now) }
    {
        let controls = &mut editor.world.bodies[index].properties.controls;
        match controls.plan.remove(at) {
            Maneuver::Impulse { dv, .. } => {
                if let Err(error) = kick(editor, index, dv) {
                    let properties = editor.world.properties(index);
                    let (body, label) = (Some(properties.id), properties.label());
                    editor.reports.troubles.push(Trouble::Refused { body, label, error });
                }
            }
            Maneuver::Burn { .. } if controls.manual.is_none() => set_burn(editor, index, None),
            Maneuver::Burn { .. } | Maneuver::Fire { .. } => {}
        }
    }

    let properties = editor.world.properties(index);
    let planned = properties.controls.begun(now).find_map(|step| match step {
        Maneuver::Burn { at, thrust, .. } => Some((*at, *thrust)),
        _ => None,
    });
    if let Some((at, _)) = planned.filter(|_| properties.controls.manual.is_some())
        && editor.reports.overridden.insert(properties.id, at) != Some(at)
    {
        let (body, label) = (properties.id, properties.label());
        editor.reports.troubles.push(Trouble::BurnOverridden { body, label, at });
    }
    let planned = planned.map(|(_, thrust)| thrust);
    let able = properties.has_engine()
        && properties.payload_at(now, units).mass(units) > properties.controls.dry_mass;
    let wanted =
        properties.controls.manual.or(planned).filter(|thrust| able && thrust.force() > 0.0);
    set_burn(editor, index, wanted);
    if assembly::is_ship(editor.world, index) {
        editor.stir(index);
    } else if lift_off(editor.world, index).is_some_and(|time| time <= now) {
        detach(editor, index);
    }
    editor.set_alarm(index);
    settle(editor);
}

/// Runs the controls and the ships that a change has disturbed.
#[inline]
pub fn settle(editor: &mut Editor) {
    while let Some(id) = editor.dirty.controls.pop() {
        editor.world.index(id).inspect(|&index| run_controls(editor, index));
    }
    ship::settle(editor);
}

fn set_burn(editor: &mut Editor, index: usize, thrust: Option<Thrust>) {
    let old = editor.world.properties(index).controls.burn.map(|burn| burn.thrust);
    if old == thrust {
        return;
    }
    let (own, carrier) = (editor.world.properties(index), editor.world.root(index));
    let stands = own.ship.landing_speed.is_some() && editor.world.properties(carrier).attracts;
    let is_joined = own.ship.is_joined;
    if thrust.is_some() && !stands && !is_joined {
        detach(editor, index);
    } else if is_joined {
        leave_sgp4(editor, carrier);
    }
    if editor.world.properties(index).is_rider() {
        editor.cut_load(editor.world.root(index));
    } else {
        editor.cut(index);
    }
    let (since, units) = (editor.world.now, editor.world.units);
    let properties = &mut editor.world.bodies[index].properties;
    properties.settle_mass(since, units);
    properties.controls.burn = thrust.map(|thrust| Burn { thrust, since, held: None });
    if let Drive::Carried { landed, .. } = &mut properties.drive {
        *landed = None;
        let change = Change::Seat(properties.id);
        editor.invalidate(change);
    }
    if is_joined && !editor.world.properties(carrier).attracts {
        renew_conic(editor, carrier);
    } else if old.is_some() {
        renew_conic(editor, index);
    }
    match (old, thrust) {
        (None, _) => editor.report_flight(index, EventKind::BurnStart),
        (_, None) => editor.report_flight(index, EventKind::BurnEnd),
        _ => {}
    }
}
