//! Beginning and finishing the step that the attractors of a group share.

use fearless_simd::dispatch;

use crate::engine::edit::{self, Editor};
use crate::engine::integrate::{Plan, SharedStart, closed};
use crate::engine::model::{Integrator, Moment, Step};
use crate::engine::numeric::{CompensatedState, Stages};
use crate::engine::reports::Trouble;
use crate::engine::topology::{ROOT, World};
use crate::units::WorldTime;

/// The seconds in a step of attractors that no force moves: some 30 million years.
const STILL_STEP: f64 = 1e15;

/// How a group is moved.
#[derive(Clone, Copy)]
pub enum Method {
    /// Its members stand, glide or run on rails.
    Still,
    Gauss,
    Leapfrog(Plan),
}

impl Method {
    #[inline]
    pub fn of(world: &World, group: usize) -> Self {
        match (group, Plan::of(world)) {
            (ROOT, Some(plan)) => Self::Leapfrog(plan),
            (ROOT, None) if world.members(ROOT).is_still => Self::Still,
            _ => Self::Gauss,
        }
    }
}

/// Computes the step that a group starts now. If no step can be found, it takes away the cause
/// instead, which cuts the steps of all attractors.
pub fn begin(editor: &mut Editor, group: usize, hurried: bool) {
    let Some(start) = SharedStart::of(editor.world, group) else { return };
    match Method::of(editor.world, group) {
        Method::Still => {
            let length = WorldTime::from_secs(STILL_STEP).min(WorldTime::MAX - start.time);
            editor.solvers.steps += 1;
            run(editor.world, ROOT, Step::Running { length, next: STILL_STEP }, |_, _| {
                Stages::default()
            });
        }
        Method::Leapfrog(plan) => {
            editor.work.add(plan.work(editor.world.members(ROOT).attractors.len()) as usize);
            if !editor.work.is_spent() {
                leap(editor, plan, true, hurried);
            }
        }
        Method::Gauss => match editor.solvers.shared.begin(editor.world, start, editor.work) {
            Ok(Some(step)) => {
                editor.solvers.steps += 1;
                run(editor.world, group, step, |slot, _| *editor.solvers.shared.acceleration(slot));
            }
            Ok(None) => {}
            Err(failure) => edit::recover(editor, failure),
        },
    }
}

/// Says so once when the automatic integrator turns to leapfrog, unless that moves mostly the
/// barycentres of systems, whose members stay as accurate as ever.
pub fn warn_of_leapfrog(editor: &mut Editor) {
    let is_automatic = Plan::of(editor.world).is_some_and(|plan| plan.step.is_none());
    if !core::mem::replace(&mut editor.reports.leaps, is_automatic) && is_automatic {
        let all = &editor.world.members(ROOT).attractors;
        if 2 * all.iter().filter(|it| it.system.is_some()).count() <= all.len() {
            editor.reports.troubles.push(Trouble::TurnedToLeapfrog { attractors: all.len() });
        }
    }
}

/// Whether time can move on without waiting for the background, which this sets to work. A leap
/// whose forces are ready is begun here, so this must be the last check before time moves.
pub fn is_ready(editor: &mut Editor) -> bool {
    let waits = editor.world.step_of(ROOT).is_some_and(|step| step.length().is_none());
    let Some(plan) = Plan::of(editor.world).filter(|_| waits) else { return true };
    // Forming systems changes the state, which must not happen unless time moves on.
    if !edit::systems::are_settled(editor) {
        return true;
    }
    let has_begun = leap(editor, plan, false, true);
    if has_begun {
        editor.work.add(plan.work(editor.world.members(ROOT).attractors.len()) as usize);
    }
    has_begun
}

/// Computes the polynomials of a group's step again, if it runs. Returns whether they converged.
pub fn redo(editor: &mut Editor, group: usize) -> bool {
    let Some(start @ SharedStart { step: step @ Step::Running { length, .. }, .. }) =
        SharedStart::of(editor.world, group)
    else {
        return true;
    };
    match Method::of(editor.world, group) {
        Method::Still => {
            run(editor.world, ROOT, step, |_, _| Stages::default());
            true
        }
        Method::Leapfrog(plan) => leap(editor, plan, true, false),
        Method::Gauss => {
            let converged =
                editor.solvers.shared.redo(editor.world, start, editor.work, length.span_secs());
            run(editor.world, group, step, |slot, _| *editor.solvers.shared.acceleration(slot));
            // Format version 1 may hold a step that `Auto` took by leapfrog, for more than 256 attractors.
            let count = editor.world.members(ROOT).census.count;
            let was_leap =
                group == ROOT && editor.world.integrator == Integrator::Auto && count > 256;
            converged || (was_leap && leap(editor, Plan::automatic(count), true, false))
        }
    }
}

/// Sets a group's step running, with the accelerations that `stages` gives for each slot and its start.
#[inline]
pub fn run(
    world: &mut World,
    group: usize,
    step: Step,
    stages: impl Fn(usize, &CompensatedState) -> Stages,
) {
    close_rails(world, group);
    let (state, roster) = world.state_and_members(group);
    for (slot, attractor) in roster.attractors.iter().enumerate() {
        let segment = attractor.segment_mut(state);
        if !segment.is_closed() {
            segment.run(step, &stages(slot, &segment.state));
        }
    }
}

/// Has the attractors of a group that are on rails follow their conics, if they do not yet.
pub fn close_rails(world: &mut World, group: usize) {
    for rail in 0..world.members(group).rails.len() {
        let roster = world.members(group);
        let index = roster.attractors[roster.rails[rail][0]].index;
        if !world.bodies[index].segment.is_closed()
            && let Some(segment) = closed::segment(world, index)
        {
            world.bodies[index].segment = segment;
        }
    }
}

/// Runs a leapfrog's step. If it is not `patient` and the forces are still being worked on, it
/// changes nothing and returns false. With `ahead`, the background starts on the step after.
fn leap(editor: &mut Editor, plan: Plan, patient: bool, ahead: bool) -> bool {
    let Some(shared) = editor.world.step_of(ROOT) else { return true };
    let (is_new, leapfrog) = (shared.length().is_none(), &mut editor.solvers.leapfrog);
    let Some((step, warnings)) = leapfrog.leap(editor.world, plan, patient) else { return false };
    editor.solvers.steps += u64::from(is_new);
    editor.reports.troubles.extend(warnings);
    run(editor.world, ROOT, step, |slot, start| leapfrog.acceleration(slot, start));
    if ahead {
        leapfrog.ask_ahead(editor.world);
    }
    true
}

/// Moves a group on to the start of its next step.
pub fn finish(editor: &mut Editor, group: usize) {
    let Some(step) = editor.world.step_of(group) else { return };
    let (span, end, level) =
        (step.start..step.end(), Moment::end(step.seconds()), editor.world.simd);
    let leaps = matches!(Method::of(editor.world, group), Method::Leapfrog(_));
    let (state, roster) = editor.world.state_and_members(group);
    let (ends, count) = (editor.solvers.leapfrog.ends(), roster.attractors.len());
    let mut kept = leaps.then(|| editor.history.begin_leap(span.clone(), count)).flatten();
    for (slot, attractor) in roster.attractors.iter().enumerate() {
        let (id, segment) = (attractor.id(state), attractor.segment_mut(state));
        if segment.is_closed() {
            continue;
        }
        match kept.as_mut().zip(ends.get(slot)) {
            Some((kept, &last)) => kept.add(id, [segment.state, last]),
            None => editor.history.push(id, segment),
        }
        match (ends.get(slot), segment.step) {
            // The next leap reuses the forces that were found for exactly these states.
            (Some(&exact), Step::Running { next, .. }) if leaps => {
                (segment.start, segment.state, segment.step) =
                    (span.end, exact, Step::Proposed(next));
            }
            _ => dispatch!(level, _ => segment.finish(&end)),
        }
    }
    if let Some(leap) = kept {
        editor.history.push_leap(leap);
    }
    editor.invalidate(edit::Change::StepEnded(group, span.start));
}
