//! Holding a body to a carrier or to SGP4, and letting it go.

use super::attitude::{place_rider, rebase, release_locked, set_rotation};
use super::rails::{release_rails, renew_conic};
use super::{Change, Editor};
use crate::engine::model::{BodyId, Drive, EditError, Obstacle, Segment, ensure};
use crate::engine::topology::assembly;
use crate::orbit::{ElementSet, StateVector};

/// Attaches a body, with its riders, to a holder where they are. The body must ride on nothing. If
/// the holder is a rider itself, its carrier carries them until the holder leaves.
pub fn attach(editor: &mut Editor, index: usize, holder: usize) {
    let (carrier, id) = (editor.world.root(holder), editor.world.properties(index).id);
    set_rotation(editor, index, None).ok();
    release_locked(editor, index);
    [index, carrier].into_iter().for_each(|body| rebase(editor, body));
    if editor.world.properties(index).attracts {
        editor.cut_with(&[index, carrier]);
    }
    editor.cut(index);
    editor.cut_load(carrier);
    release_rails(editor, index);
    let [own, held] = [index, holder].map(|index| editor.world.properties(index));
    // A body that attracts cannot leave on a craft.
    let mount = Some(held.id).filter(|_| holder != carrier && (held.attracts || !own.attracts));
    for rider in editor.world.riders().on(editor.world, index) {
        seat(editor, rider, carrier, editor.world.properties(rider).mount().or(Some(id)));
    }
    seat(editor, index, carrier, mount);
    if editor.world.properties(carrier).rotation.is_some() {
        editor.set_alarm(carrier);
    }
}

/// Makes a body whose step is cut ride on a carrier, where it is.
fn seat(editor: &mut Editor, index: usize, carrier: usize, mount: Option<BodyId>) {
    let (now, id) = (editor.world.now, editor.world.properties(carrier).id);
    let axes = editor.world.bodies[carrier].attitude.axes_at(now);
    let offset = axes.orientation.inverse() * editor.world.state_around(index, Some(id)).position;
    let body = &mut editor.world.bodies[index];
    body.properties.drive = Drive::Carried { offset, mount, landed: None };
    (body.attitude, body.segment.anchor) = (body.attitude.spun(now, axes.spin), Some(id));
    place_rider(editor, index);
    note_seat(editor, index);
}

fn note_seat(editor: &mut Editor, index: usize) {
    editor.invalidate(Change::Seat(editor.world.properties(index).id));
    if editor.world.properties(index).attracts {
        editor.invalidate(Change::Attractors);
    }
}

/// Has the riders that are attached to a rider stay on the carrier when that rider goes.
pub fn leave_stack_behind(editor: &mut Editor, index: usize) {
    let below = editor.world.properties(index).mount();
    for above in Vec::from_iter(editor.world.riders().mounted_on(editor.world, index)) {
        if let Drive::Carried { mount, .. } = &mut editor.world.bodies[above].properties.drive {
            *mount = below;
        }
        unjoin(editor, above);
        note_seat(editor, above);
    }
}

fn unjoin(editor: &mut Editor, index: usize) {
    editor.stir(assembly::lead(editor.world, index));
    if editor.world.properties(index).ship.is_joined {
        editor.world.bodies[index].properties.ship.is_joined = false;
    }
    editor.stir(index);
}

/// Lets a body go from its carrier, its local frame or SGP4, with its velocity and spin. What is
/// attached to it leaves with it.
pub fn detach(editor: &mut Editor, index: usize) {
    if editor.world.bodies[index].properties.local_frame.take().is_some() {
        editor.cut_lander(index);
    }
    leave_sgp4(editor, index);
    if editor.world.properties(index).is_rider() {
        let carrier = editor.world.root(index);
        rebase(editor, carrier);
        if editor.world.properties(index).ship.is_joined
            && !editor.world.properties(carrier).attracts
        {
            // Its engines may have been pushing a carrier on rails.
            editor.cut(carrier);
            renew_conic(editor, carrier);
        }
        unjoin(editor, index);
        if editor.world.properties(index).attracts {
            editor.cut_with(&[index]);
        }
        editor.cut_load(editor.world.root(index));
        let (stack, id) =
            (editor.world.riders().stack(editor.world, index), editor.world.properties(index).id);
        stack.iter().for_each(|&rider| editor.cut(rider));
        editor.world.set_anchor(index, None);
        editor.world.bodies[index].properties.drive = Drive::Forces;
        note_seat(editor, index);
        for &rider in &stack[1..] {
            let mount = editor.world.properties(rider).mount().filter(|&mount| mount != id);
            seat(editor, rider, index, mount);
        }
    }
}

pub fn follow_sgp4(
    editor: &mut Editor,
    index: usize,
    parent: BodyId,
    set: ElementSet,
) -> Result<(), EditError> {
    let (now, properties) = (editor.world.now, editor.world.properties(index));
    let earth = &editor.world.bodies[editor.world.find(parent)?];
    ensure(!properties.attracts, Obstacle::Sgp4NeedsCraft)?;
    ensure(!properties.is_burning(), Obstacle::Sgp4DuringBurn)?;
    ensure(earth.properties.is_attractor(), Obstacle::Sgp4NeedsEarth)?;
    let (date, km) = (editor.world.calendar(now)).ok_or(Obstacle::Sgp4NeedsEpoch)?;
    let StateVector { position, velocity } = set.state_at(date)?;
    detach(editor, index);
    rebase(editor, index);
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
