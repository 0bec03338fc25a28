//! Putting bodies on rails, and keeping their conics in line with their states.

use super::{Change, Editor};
use crate::engine::model::{BodyId, Burn, Drive, EditError, Obstacle, ensure};
use crate::engine::topology::{Barycentre, Centre, World};
use crate::orbit::{Aim, Conic, StateVector};

/// Refuses a parent that would put a body on rails around itself.
pub fn can_be_parent(world: &World, index: usize, parent: BodyId) -> Result<(), EditError> {
    let mut ancestors =
        core::iter::successors(Some(parent), |&id| world.body(id)?.properties.rails_parent());
    let is_circle = ancestors.any(|id| id == world.properties(index).id);
    ensure(!is_circle, Obstacle::RailsInCircle)?;
    rails_centre(world, parent).map(drop)
}

fn rails_centre(world: &World, parent: BodyId) -> Result<f64, EditError> {
    let centre = &world.body(parent).ok_or(EditError::UnknownBody(parent))?.properties;
    let gm = centre.is_attractor().then(|| centre.pull(world.units));
    gm.ok_or(Obstacle::RailsAroundNonAttractor.into())
}

/// The rails through a state relative to `parent`, for a body that pulls with `own_gm`.
pub fn rails_from(
    world: &World,
    state: StateVector,
    parent: BodyId,
    own_gm: f64,
) -> Result<Drive, EditError> {
    let conic = Conic::new(state, rails_centre(world, parent)? + own_gm)?;
    Ok(Drive::Rails { parent, conic, since: world.now, barycentric: false })
}

/// If a body whose step is cut is on rails, gives it the conic of its present state.
pub fn renew_conic(editor: &mut Editor, index: usize) {
    if let Some(parent) = editor.world.properties(index).rails_parent() {
        lay_rails(editor, index, parent);
    }
}

/// Puts a body whose step is cut on rails. At the parent's very centre there are none, and it
/// is left to collapse as any other body there does.
pub fn lay_rails(editor: &mut Editor, index: usize, parent: BodyId) {
    let (attracts, own_gm) = (
        editor.world.properties(index).attracts,
        editor.world.properties(index).pull(editor.world.units),
    );
    let rails =
        rails_from(editor.world, editor.world.state_around(index, Some(parent)), parent, own_gm);
    editor.world.set_anchor(index, Some(parent).filter(|_| rails.is_ok() && !attracts));
    editor.world.bodies[index].properties.drive = rails.unwrap_or(Drive::Forces);
    if attracts {
        editor.invalidate(Change::Attractors);
    }
}

/// Whether a craft on rails has its conic around this centre.
fn is_around(world: &World, index: usize, centre: Centre) -> bool {
    let Drive::Rails { parent, conic, barycentric, .. } = world.properties(index).drive else {
        return false;
    };
    let is_same = |it: Barycentre| (world.properties(it.star).id, it.gm) == (parent, conic.gm());
    match centre {
        Centre::Body(id) => !barycentric && id == parent,
        Centre::Barycentre => barycentric && world.barycentre().is_some_and(is_same),
    }
}

/// Gives a craft on rails that is about to begin a step the conic that the slot of its primary asks for.
pub fn settle_rails(editor: &mut Editor, index: usize, primary: Option<usize>) {
    let centre = editor.world.rails_centre(index, primary);
    if is_around(editor.world, index, centre) {
        return;
    }
    match centre {
        Centre::Body(parent) => lay_rails(editor, index, parent),
        Centre::Barycentre => {
            let world = &mut *editor.world;
            let Some(Barycentre { star, gm, offset }) = world.barycentre() else { return };
            let (parent, since) = (world.properties(star).id, world.now);
            let state = world.state_around(index, Some(parent)) - offset.at(since).value();
            if let Ok(conic) = Conic::new(state, gm) {
                world.set_anchor(index, Some(parent));
                let drive = Drive::Rails { parent, conic, since, barycentric: true };
                world.bodies[index].properties.drive = drive;
            }
        }
    }
}

/// Asks who a craft's primary is now, and cuts its step if that was computed for another one: on
/// rails, in air, under thrust in orbital axes, or under a force of the game's.
pub fn follow_primary(editor: &mut Editor, index: usize) {
    let (world, body) = (&*editor.world, &editor.world.bodies[index]);
    let (properties, primary) = (&body.properties, || world.primary_slot(world.absolute(body)));
    let is_orbital =
        |burn: Burn| burn.held.is_none() && matches!(burn.thrust.direction(), Aim::Orbital(_));
    let is_stale = match properties.drive {
        _ if properties.attracts || body.segment.length().is_none() => false,
        Drive::Rails { .. } => !is_around(world, index, world.rails_centre(index, primary())),
        Drive::Forces => {
            (properties.controls.burn.is_some_and(is_orbital)
                || !properties.forces.is_empty()
                || world.laden_drag_area(index) > 0.0)
                && primary().map(|slot| world.attractor(slot).properties.id) != body.segment.anchor
        }
        _ => false,
    };
    if is_stale {
        editor.cut(index);
    }
}

/// Lets the bodies held to a path around this one fall freely. Its step must have been cut.
pub fn release_rails(editor: &mut Editor, index: usize) {
    let properties = editor.world.properties(index);
    let has_any = properties.attracts && !editor.world.is_in_bulk();
    let (id, count) = (properties.id, if has_any { editor.world.bodies.len() } else { 0 });
    for other in 0..count {
        if editor.world.properties(other).parent() == Some(id) {
            editor.world.set_anchor(other, None);
            editor.world.bodies[other].properties.drive = Drive::Forces;
            if editor.world.properties(other).attracts {
                editor.invalidate(Change::Attractors);
            }
        }
    }
}

/// Moves the attractors on rails to their conics, parents first. `except` stays where it is.
pub fn place_rails(editor: &mut Editor, except: Option<usize>) {
    let (state, roster) = editor.world.state_and_roster();
    for slots in &roster.rails {
        let [index, parent] = slots.map(|slot| roster.attractors[slot].index);
        if let Drive::Rails { conic, since, .. } = state.properties(index).drive
            && except != Some(index)
        {
            let own = conic.state_after((state.now - since).as_secs());
            state.bodies[index].segment.state = state.bodies[parent].segment.state + own.into();
        }
    }
}
