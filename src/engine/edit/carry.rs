//! Holding a body to a carrier or to SGP4, and letting it go.

use super::{Change, Editor, rails::release_rails};
use crate::engine::model::{Attitude, BodyId, Drive, EditError, Segment, ensure};
use crate::orbit::{ElementSet, StateVector};

/// Makes a body and its riders ride on a carrier, where they are. The body must ride on nothing.
pub fn attach(editor: &mut Editor, index: usize, carrier: usize) {
    editor.cut(index);
    editor.cut_load(carrier);
    release_rails(editor, index);
    let (now, carrier_id) = (editor.world.now, editor.world.properties(carrier).id);
    let Attitude { spin, .. } = editor.world.bodies[carrier].attitude;
    let to_carrier = editor.world.bodies[carrier].attitude.at(now).inverse();
    let group: Vec<_> = (editor.world.roster().riders_of(index).chain([index]))
        .map(|index| {
            (index, to_carrier * editor.world.state_around(index, Some(carrier_id)).position)
        })
        .collect();
    for (index, offset) in group {
        let body = &mut editor.world.bodies[index];
        body.properties.drive = Drive::Carried { offset };
        body.attitude = body.attitude.spun(now, spin);
        body.segment.anchor = Some(carrier_id);
        place_rider(editor, index);
    }
    editor.invalidate(Change::Roles);
}

/// Starts a rider's segment from its place on its carrier.
pub fn place_rider(editor: &mut Editor, index: usize) {
    if let Some(segment) = editor.world.rider_segment(index) {
        editor.world.bodies[index].segment = segment;
    }
}

/// Lets a body go from its carrier, its local frame or SGP4, with its velocity and spin.
pub fn detach(editor: &mut Editor, index: usize) {
    editor.world.bodies[index].properties.local_frame = None;
    leave_sgp4(editor, index);
    if editor.world.properties(index).is_rider() {
        if editor.world.properties(index).attracts {
            editor.cut_all();
        }
        editor.cut_load(editor.world.root(index));
        editor.cut(index);
        editor.world.set_anchor(index, None);
        editor.world.bodies[index].properties.drive = Drive::Forces;
        editor.invalidate(Change::Roles);
    }
}

pub fn follow_sgp4(
    editor: &mut Editor,
    index: usize,
    parent: BodyId,
    set: ElementSet,
) -> Result<(), EditError> {
    let (now, properties) = (editor.world.now, editor.world.properties(index));
    let earth = editor.world.body(parent).ok_or(EditError::UnknownBody(parent))?;
    ensure(!properties.attracts, "only a craft can follow SGP4")?;
    ensure(properties.controls.burn.is_none(), "a craft cannot follow SGP4 during a burn")?;
    ensure(
        earth.properties.is_attractor(),
        "SGP4 needs an Earth that attracts and is not attached",
    )?;
    let (date, km) = (editor.world.calendar(now))
        .ok_or(EditError::NotPossible("SGP4 needs a world with an epoch and real units"))?;
    let StateVector { position, velocity } = set.state_at(date)?;
    detach(editor, index);
    editor.cut(index);
    let body = &mut editor.world.bodies[index];
    body.properties.drive = Drive::Sgp4 { parent, set };
    body.segment =
        Segment::new(now, Some(parent), StateVector::new(position * km, velocity * km).into());
    Ok(())
}

/// Makes a craft of a body that follows SGP4.
pub fn leave_sgp4(editor: &mut Editor, index: usize) {
    if editor.world.properties(index).element_set().is_some() {
        editor.cut(index);
        editor.world.set_anchor(index, None);
        editor.world.bodies[index].properties.drive = Drive::Forces;
    }
}
