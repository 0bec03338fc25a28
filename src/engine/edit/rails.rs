//! Putting bodies on rails, and keeping their conics in line with their states.

use super::{Change, Editor};
use crate::engine::model::{BodyId, Drive, EditError, ensure};
use crate::engine::topology::World;
use crate::orbit::{Conic, StateVector};

/// Refuses a parent that would put a body on rails around itself.
pub fn can_be_parent(world: &World, index: usize, parent: BodyId) -> Result<(), EditError> {
    let mut ancestors =
        core::iter::successors(Some(parent), |&id| world.body(id)?.properties.rails_parent());
    let is_circle = ancestors.any(|id| id == world.properties(index).id);
    ensure(!is_circle, "a body cannot be on rails around itself, even through others")?;
    rails_centre(world, parent).map(drop)
}

fn rails_centre(world: &World, parent: BodyId) -> Result<f64, EditError> {
    let centre = &world.body(parent).ok_or(EditError::UnknownBody(parent))?.properties;
    let gm = centre.is_attractor().then(|| centre.pull(world.units));
    gm.ok_or(EditError::NotPossible("rails need a parent that attracts and is not attached"))
}

/// The rails through a state relative to `parent`, for a body that pulls with `own_gm`.
pub fn rails_from(
    world: &World,
    state: StateVector,
    parent: BodyId,
    own_gm: f64,
) -> Result<Drive, EditError> {
    let conic = Conic::new(state, rails_centre(world, parent)? + own_gm)?;
    Ok(Drive::Rails { parent, conic, since: world.now })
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
        editor.invalidate(Change::Roles);
    }
}

/// Passes a craft on rails to its next parent, as it enters or leaves a sphere of influence.
pub fn change_parent(editor: &mut Editor, index: usize, sphere: usize, entering: bool) {
    let (inner, outer) = (
        Some(editor.world.properties(sphere).id),
        editor.world.primary(editor.world.properties(sphere).id),
    );
    let (from, to) = if entering { (outer, inner) } else { (inner, outer) };
    let parent = editor.world.properties(index).rails_parent();
    // Between stars of like mass there is no outer parent, so the last one stays.
    if let Some(to) =
        to.filter(|&to| parent.is_some_and(|own| own != to) && from.is_none_or(|_| parent == from))
    {
        editor.cut(index);
        lay_rails(editor, index, to);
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
            editor.invalidate(Change::Roles);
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
