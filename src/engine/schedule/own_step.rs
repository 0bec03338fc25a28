//! Beginning the step of a body that does not attract, with the solver that its drive needs.

use crate::engine::edit::{self, Editor};
use crate::engine::forces::false_force;
use crate::engine::integrate::craft::{self, Flight};
use crate::engine::integrate::{closed, sgp4};
use crate::engine::model::{Body, Drive, Step};
use crate::engine::reports::Trouble;
use crate::engine::topology::primaries;

/// A false force of this share of the primary's pull changes the eccentricity by about 0.1% in each
/// orbit, and so can bring a low one down.
const HARMFUL_SHARE: f64 = 1e-4;

/// Sets a body's segment running, unless it runs already. Returns whether the craft solver is left
/// with the gaps from the body to the attractors. It gives up if taking away the cause of a failure
/// has cut the shared step.
pub fn begin(editor: &mut Editor, index: usize) -> bool {
    let mut segment = editor.world.bodies[index].segment;
    let is_fresh = segment.step == Step::Fresh;
    if segment.length().is_some() {
        editor.work.add(craft::step_cost(editor.world, index));
        return false;
    } else if craft::coasts(editor.world, index)
        && let Some(attempts) = editor.solvers.craft.coast(editor.world, index, &mut segment)
    {
        editor.world.bodies[index].segment = segment;
        if is_fresh {
            warn_of_false_force(editor, index);
        }
        count(editor, attempts * (8 + editor.solvers.craft.located().0.len()));
        return true;
    }
    count(editor, craft::step_cost(editor.world, index));
    match sgp4::begin(editor.world, index, segment, editor.work) {
        Some(Ok(segment)) => {
            editor.world.bodies[index].segment = segment;
            return false;
        }
        Some(Err(error)) => edit::decay(editor, index, error),
        None => {}
    }
    if editor.world.properties(index).is_patched() {
        edit::patch_conic(editor, index);
    }
    if editor.world.properties(index).rails_parent().is_some() {
        let primary = primaries::primary_on(editor.world, &editor.world.bodies[index].segment);
        edit::settle_rails(editor, index, primary);
    }
    loop {
        if let Some(segment) = closed::segment(editor.world, index) {
            editor.world.bodies[index].segment = segment;
            return false;
        } else if fly(editor, index) || editor.dirty.all {
            return true;
        }
    }
}

/// Counts a step that took this much work.
pub fn count(editor: &mut Editor, work: usize) {
    editor.solvers.steps += 1;
    editor.work.add(work);
}

/// Begins a step under forces. If there is none, it takes away the cause and returns false.
fn fly(editor: &mut Editor, index: usize) -> bool {
    let Flight { segment, frozen, attempts, failure } =
        editor.solvers.craft.fly(editor.world, index);
    editor.work.add(attempts.saturating_sub(1) * craft::step_cost(editor.world, index));
    let body = &mut editor.world.bodies[index];
    let is_new = body.segment.step == Step::Fresh || body.segment.anchor != segment.anchor;
    body.segment = segment;
    edit::freeze(editor, index, frozen);
    if is_new && failure.is_none() {
        warn_of_false_force(editor, index);
    }
    failure.map(|failure| edit::recover(editor, failure)).is_none()
}

/// Warns, once for each primary, of a free craft that orbits one which does not fall as it does.
fn warn_of_false_force(editor: &mut Editor, index: usize) {
    let (world, said) = (&*editor.world, &mut editor.reports.false_forces);
    let Body { properties, segment, .. } = &world.bodies[index];
    if let Some(primary) =
        segment.anchor.filter(|id| properties.drive == Drive::Forces && !said.contains(id))
        && let Some(held) = world.index(primary)
        && let Some(share) = false_force(world, index, held).filter(|&share| share > HARMFUL_SHARE)
    {
        said.insert(primary);
        let (body, labels) = (properties.id, [properties.label(), world.properties(held).label()]);
        editor.reports.troubles.push(Trouble::FalseForce { body, primary, labels, share });
    }
}

/// Computes the curve of a body's running segment again. Returns whether it converged.
pub fn redo(editor: &mut Editor, index: usize) -> bool {
    let (world, segment) = (&*editor.world, editor.world.bodies[index].segment);
    let redone = match world.properties(index).element_set() {
        Some(set) => sgp4::redo(world, &set, segment),
        None => closed::segment(world, index).or_else(|| editor.solvers.craft.redo(world, index)),
    };
    redone.map(|segment| editor.world.bodies[index].segment = segment).is_some()
}
