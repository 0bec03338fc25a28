//! Beginning the step that the attractors share, by Gauss–Legendre or by leapfrog.

use crate::engine::edit::{self, Editor};
use crate::engine::integrate::Plan;
use crate::engine::model::{Integrator, Step};
use crate::engine::reports::Trouble;

/// Computes the shared step that starts now. What makes every step fail is taken away first.
pub fn begin(editor: &mut Editor, hurried: bool) {
    let plan = Plan::of(editor.world);
    let is_automatic = plan.is_some_and(|plan| plan.step.is_none());
    if !core::mem::replace(&mut editor.reports.leaps, is_automatic) && is_automatic {
        let attractors = editor.world.roster().attractors.len();
        editor.reports.troubles.push(Trouble::TurnedToLeapfrog { attractors });
    }
    if let Some(plan) = plan {
        editor.work.add(plan.work(editor.world.roster().attractors.len()) as usize);
        // `is_ready` may have begun it.
        let waits = editor.world.shared_segment().is_some_and(|segment| segment.length().is_none());
        if waits && !editor.work.is_spent() {
            leap(editor, plan, true, hurried);
        }
        return;
    }
    loop {
        match editor.solvers.shared.begin(editor.world, editor.work) {
            Ok(Some(step)) => {
                editor.solvers.steps += 1;
                return run_gauss(editor, step);
            }
            Ok(None) => return,
            Err(failure) => edit::recover(editor, failure),
        }
    }
}

/// Whether time can move on without waiting for the background, which this sets to work. A leap
/// whose forces are ready is begun here, so this must be the last check before time moves.
pub fn is_ready(editor: &mut Editor) -> bool {
    let plan = Plan::of(editor.world).filter(|_| editor.dirty.all);
    plan.is_none_or(|plan| leap(editor, plan, false, true))
}

/// Computes the polynomials of the step in progress again. Returns whether they converged.
pub fn redo(editor: &mut Editor, step: Step, seconds: f64) -> bool {
    if let Some(plan) = Plan::of(editor.world) {
        return leap(editor, plan, true, false);
    }
    let converged = editor.solvers.shared.redo(editor.world, editor.work, seconds);
    run_gauss(editor, step);
    // Format version 1 may hold a step that `Auto` took by leapfrog, for more than 256 attractors.
    let (is_automatic, count) =
        (editor.world.integrator == Integrator::Auto, editor.world.roster().census.count);
    converged || (is_automatic && count > 256 && leap(editor, Plan::automatic(count), true, false))
}

fn run_gauss(editor: &mut Editor, step: Step) {
    let (state, roster) = editor.world.state_and_roster();
    for (slot, attractor) in roster.attractors.iter().enumerate() {
        state.bodies[attractor.index].segment.run(step, editor.solvers.shared.acceleration(slot));
    }
}

/// Runs a leapfrog's step. If it is not `patient` and the forces are still being worked on, it
/// changes nothing and returns false. With `ahead`, the background starts on the step after.
fn leap(editor: &mut Editor, plan: Plan, patient: bool, ahead: bool) -> bool {
    let Some(shared) = editor.world.shared_segment() else { return true };
    let (is_new, leapfrog) = (shared.length().is_none(), &mut editor.solvers.leapfrog);
    let Some((step, warnings)) = leapfrog.leap(editor.world, plan, patient) else { return false };
    editor.solvers.steps += u64::from(is_new);
    editor.reports.troubles.extend(warnings);
    let (state, roster) = editor.world.state_and_roster();
    for (slot, attractor) in roster.attractors.iter().enumerate() {
        let segment = &mut state.bodies[attractor.index].segment;
        segment.run(step, &leapfrog.acceleration(slot, &segment.state));
    }
    if ahead {
        leapfrog.ask_ahead(editor.world);
    }
    true
}
