//! Changing a vessel's parts, and dropping some as a craft of their own.

use bevy::math::DVec3;

use crate::engine::edit::attitude::{place_rider, rebase};
use crate::engine::edit::carry::attach;
use crate::engine::edit::rails::renew_conic;
use crate::engine::edit::{Change, Editor};
use crate::engine::model::ship::{Feels, Parachute, Vessel};
use crate::engine::model::{
    Attitude, Body, BodyId, BodyMass, Drive, EventKind, Properties, Segment,
};
use crate::engine::topology::pose;
use crate::orbit::StateVector;

/// Cuts the step that a vessel's mass and forces bear on.
pub fn cut_vessel(editor: &mut Editor, index: usize) {
    let root = editor.world.root(index);
    editor.cut_load(root);
    if !editor.world.properties(root).attracts {
        renew_conic(editor, root);
    }
}

/// Books the fuel that a vessel has burnt. Its firing is then over, and is replaced as it settles.
pub fn book_fuel(editor: &mut Editor, index: usize) {
    if editor.world.properties(index).ship.firing.is_none() {
        return;
    }
    cut_vessel(editor, index);
    let (now, ship) = (editor.world.now, &mut *editor.world.state.bodies[index].properties.ship);
    ship.vessel = ship.vessel_at(now);
    if let Some(firing) = &mut ship.firing {
        (firing.since, firing.until) = (now, now);
    }
    editor.stir(index);
}

/// Changes a vessel's parts as they are now.
pub fn refit<T>(editor: &mut Editor, index: usize, change: impl FnOnce(&mut Vessel) -> T) -> T {
    book_fuel(editor, index);
    cut_vessel(editor, index);
    rebase(editor, editor.world.root(index));
    let properties = &mut editor.world.bodies[index].properties;
    let (id, outcome) = (properties.id, change(&mut properties.ship.vessel));
    editor.invalidate(Change::Seat(id));
    editor.stir(index);
    outcome
}

/// Opens or packs those of a vessel's parachutes whose heights are accepted.
pub fn set_parachutes(
    editor: &mut Editor,
    index: usize,
    open: bool,
    accepts: impl Fn(Option<f64>) -> bool,
) {
    let changes =
        |parachute: &Parachute| parachute.is_open() != open && accepts(parachute.height());
    if editor.world.properties(index).ship.vessel.parachutes().any(|it| changes(&it)) {
        refit(editor, index, |vessel| {
            *vessel =
                core::mem::take(vessel).mapped(|part| match part.parachute().filter(changes) {
                    Some(parachute) => part.with_parachute(parachute.opened(open)),
                    None => part,
                });
        });
        if open {
            editor.report_flight(index, EventKind::Parachute);
        }
    }
}

/// Drops a vessel's next stage. Each of its joints makes a craft.
pub fn drop_stage(editor: &mut Editor, index: usize) {
    for joint in editor.world.properties(index).ship.vessel.next_joints() {
        drop_part(editor, index, &joint);
    }
}

/// Makes a craft of a part and all that is on it. Every piece keeps its place and its velocity.
pub fn drop_part(editor: &mut Editor, index: usize, name: &str) {
    let (now, units) = (editor.world.now, editor.world.units);
    let centre = |editor: &Editor| editor.world.properties(index).bulk(now, units).centre;
    let before = centre(editor);
    let vessel = refit(editor, index, |vessel| vessel.split_off(name));
    let shift = centre(editor) - before;

    let (world, root) = (&*editor.world, editor.world.root(index));
    let (ship, carrier) = (&world.bodies[index], &world.bodies[root]);
    let (id, name) = (BodyId(world.next_id), format!("{} {name}", ship.properties.name));
    let mut properties =
        Properties::new(id, name.trim_start().into(), BodyMass::Mass(0.0), 0.0, units);
    properties.muted = ship.properties.muted;
    let own = &mut *properties.ship;
    let is_patched = ship.properties.is_patched() || ship.properties.rails_parent().is_some();
    (own.vessel, own.feels) = (vessel, if is_patched { Feels::Primary } else { Feels::All });
    (own.collisions, own.landing_speed) =
        (ship.properties.ship.collisions, ship.properties.ship.landing_speed);
    own.dropped_by = Some(ship.properties.id);

    let axes = pose::axes(world, ship, now);
    let offset = axes.orientation
        * (properties.bulk(now, units).centre - before + ship.properties.ship.lever);
    let stands = carrier.properties.attracts;
    let anchor = if stands { Some(carrier.properties.id) } else { carrier.segment.anchor };
    let state = world.place(&ship.segment, anchor, now)
        + StateVector::new(offset, axes.spin.cross(offset)).into();
    let attitude =
        Attitude { since: now, orientation: axes.orientation.normalize(), spin: axes.spin };
    let seat = pose::seat_turn(ship, carrier);

    let dropped =
        editor.add(Body { properties, attitude, segment: Segment::new(now, anchor, state) });
    if stands {
        attach(editor, dropped, root);
    }
    editor.stir(dropped);

    if shift != DVec3::ZERO {
        editor.cut(index);
        let properties = &mut editor.world.bodies[index].properties;
        match &mut properties.drive {
            Drive::Carried { offset, .. } => *offset += seat * shift,
            _ => properties.ship.lever += shift,
        }
        place_rider(editor, index);
    }
    editor.report(EventKind::Staging, index, Some(dropped));
}
