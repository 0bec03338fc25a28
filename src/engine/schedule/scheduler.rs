use core::mem::take;

use bevy::tasks::{ComputeTaskPool, TaskPool};
use fearless_simd::dispatch;

use super::prefetch::Prefetch;
use super::queue::{Queue, Task};
use super::{own_step, shared_step};
use crate::engine::edit::{self, Change, Editor};
use crate::engine::events::{BroadPhase, Findings, Outlines, search};
use crate::engine::integrate::{Plan, swarm_step_cost};
use crate::engine::model::{Moment, Segment, StateError};
use crate::engine::reports::Event;
use crate::units::WorldTime;

/// How often a swarm's step is checked for being too long.
const SWARM_STEPS_BETWEEN_CHECKS: i128 = 64;

/// How far to run, and with what help.
#[derive(Clone, Copy)]
pub struct Advance<'a> {
    pub until: WorldTime,
    /// If true, the run ends early when the next step's forces are not ready, instead of waiting
    /// for the background to find them.
    pub hurried: bool,
    /// Threads on which to compute the steps of craft ahead.
    pub pool: Option<&'a TaskPool>,
}

/// An unhurried run to this time, on Bevy's compute pool if that has several threads.
impl From<WorldTime> for Advance<'_> {
    fn from(until: WorldTime) -> Self {
        let pool = ComputeTaskPool::try_get().filter(|pool| pool.thread_num() > 1);
        Self { until, hurried: false, pool: pool.map(|pool| &**pool) }
    }
}

/// What the engine has done since it last asked whether to go on.
pub struct Progress<'a> {
    pub work: u64,
    pub events: &'a [Event],
}

/// Keeps the steps in progress and their events in the order of world time.
#[derive(Clone, Default)]
pub struct Scheduler {
    queue: Queue,
    pub prefetch: Prefetch,
    outlines: Outlines,
    broad: BroadPhase,
    /// The bodies whose steps are being begun, and the events found in those steps. Both are kept
    /// so that a step allocates nothing.
    indices: Vec<usize>,
    found: Findings,
    /// The world time at which the last hurried run ended to wait for the background.
    stalled: Option<WorldTime>,
}

impl Scheduler {
    /// See [`Engine::advance`](crate::engine::Engine::advance).
    pub fn advance(
        &mut self,
        editor: &mut Editor,
        run: Advance,
        mut go_on: impl FnMut(Progress) -> bool,
    ) {
        while editor.world.now < run.until {
            let swarms_stop = editor.solvers.swarms.begin(editor.world, run.hurried);
            if run.hurried && (swarms_stop == Some(editor.world.now) || self.must_wait(editor)) {
                return;
            }
            self.begin_steps(editor, run);
            editor.time_lift_offs();
            if editor.work.is_spent() {
                // Some steps may not have begun, so begin from scratch if time is to move again.
                return editor.cut_all();
            }
            let due = self.queue.next_time().map_or(run.until, |due| due.min(run.until));
            let due = swarms_stop.map_or(due, |stop| stop.min(due));
            let now = editor.alarms.first().map_or(due, |alarm| alarm.0.min(due));
            editor.drift.follow(editor.world, now);
            editor.world.now = now;
            editor.world.fired.clear();
            let known_events = editor.reports.events.len();
            while let Some(task) = self.queue.pop_at(now) {
                perform(editor, task);
            }
            while let Some((_, id)) = editor.alarms.first().filter(|alarm| alarm.0 <= now) {
                match editor.world.index(id) {
                    Some(index) => edit::run_controls(editor, index),
                    None => editor.alarms.set(id, None),
                }
            }
            finish_swarm_steps(editor);
            let events = &editor.reports.events[known_events..];
            if !go_on(Progress { work: editor.work.fresh(), events }) {
                break;
            }
        }
    }

    /// Whether a hurried run must end here, because the background is still working on its next step.
    fn must_wait(&mut self, editor: &mut Editor) -> bool {
        // While edits keep dropping that work, time would never move unless it waits for it.
        let is_futile =
            take(&mut editor.dirty.forces_ahead) && self.stalled == Some(editor.world.now);
        let waits = !is_futile && !shared_step::is_ready(editor);
        self.stalled = waits.then_some(editor.world.now);
        waits
    }

    /// Computes the steps that are dirty, and queues their ends and their events. Taking away the
    /// cause of a failure can cut steps that have just begun, so it goes on until none is dirty.
    fn begin_steps(&mut self, editor: &mut Editor, run: Advance) {
        while editor.dirty.has_steps() && !editor.work.is_spent() {
            if editor.dirty.all || editor.dirty.events {
                self.restart_queue(editor, run.hurried);
                let is_there = |&&index: &&usize| !editor.world.properties(index).despawned;
                self.indices.extend(editor.world.followers().all.iter().filter(is_there));
                editor.dirty.cut.clear();
            } else {
                if !editor.dirty.cut.is_empty() {
                    self.queue.drop_cut(editor.dirty.cut.drain(..));
                }
                let indices = editor.dirty.bodies.iter().filter_map(|&id| editor.world.index(id));
                let waits = |&index: &usize| editor.world.bodies[index].segment.length().is_none();
                self.indices.extend(indices.filter(waits));
            }
            editor.dirty.bodies.clear();
            (editor.dirty.all, editor.dirty.events) = (false, false);
            self.begin_own_steps(editor, run);
            editor.solvers.close_looks += core::mem::take(&mut self.found.close_looks);
            let events = self.found.events.drain(..);
            for (time, finding) in events.filter(|&(time, _)| time > editor.world.now) {
                self.queue.push(time, Task::Commit(finding));
            }
        }
    }

    /// Empties the queue, begins the shared step unless it runs, and searches that for events.
    fn restart_queue(&mut self, editor: &mut Editor, hurried: bool) {
        let (is_new, leaps) = (editor.dirty.all, Plan::of(editor.world).is_some());
        if is_new {
            shared_step::begin(editor, hurried);
        } else if !leaps {
            editor.solvers.shared.resurvey(editor.world, editor.work);
        }
        let near = match leaps && !editor.work.is_spent() {
            true => self.broad.near_attractors(editor.world, editor.work),
            false => editor.solvers.shared.near(),
        };
        self.queue.clear();
        self.prefetch.clear();
        if let Some(shared) = editor.world.shared_segment().filter(|_| !editor.work.is_spent()) {
            self.queue.push(shared.end(), Task::FinishSharedStep);
            search::among_attractors(editor.world, near, &mut self.found);
        }
    }

    /// Begins the steps of the bodies in `indices`, and searches them for events.
    fn begin_own_steps(&mut self, editor: &mut Editor, run: Advance) {
        let Self { queue, prefetch, outlines, indices, found, .. } = self;
        // A rider's step is nested in its carrier's.
        indices.sort_unstable_by_key(|&index| (editor.world.properties(index).is_rider(), index));
        indices.dedup();
        for &index in &*indices {
            if editor.work.is_spent() {
                break;
            }
            if let Some(pool) = run.pool
                && let Some((segment, attempts)) =
                    prefetch.take(editor.world, pool, index, run.until, found)
            {
                editor.world.bodies[index].segment = segment;
                own_step::count(editor, attempts);
            } else {
                own_step::begin(editor, index);
                if editor.dirty.all {
                    break;
                }
                let (segment, gaps) =
                    (&editor.world.bodies[index].segment, editor.solvers.craft.gaps());
                let keeps = search::against_attractors(editor.world, index, segment, gaps, found);
                editor.world.bodies[index].segment.bounds.keeps_primary = keeps;
            }
            outlines.draw(editor.world, index);
            let body = &editor.world.bodies[index];
            queue.push(body.segment.end(), Task::FinishOwnStep(body.properties.id));
        }
        for index in indices.drain(..) {
            if !editor.work.is_spent() && !editor.dirty.all {
                editor
                    .work
                    .add(search::against_followers(editor.world, outlines, index, found) / 4);
            }
        }
    }

    /// Computes again the steps that were in progress when a state was stored.
    pub fn resume(editor: &mut Editor) -> Result<(), StateError> {
        let mut converged = true;
        if let Some(&shared) = editor.world.shared_segment() {
            match shared.length() {
                Some(_) => converged &= shared_step::redo(editor, shared.step, shared.seconds()),
                None => editor.dirty.all = true,
            }
        }
        for index in 0..editor.world.bodies.len() {
            let body = &editor.world.bodies[index];
            if !body.properties.is_attractor() && body.segment.length().is_some() {
                converged &= own_step::redo(editor, index);
            }
            editor.set_alarm(index);
        }
        editor.invalidate(Change::Events);
        converged.then_some(()).ok_or(StateError::Inconsistent("a step is too long to compute"))
    }
}

fn perform(editor: &mut Editor, task: Task) {
    let (leaps, level) =
        (task == Task::FinishSharedStep && Plan::of(editor.world).is_some(), editor.world.simd);
    match task {
        Task::FinishOwnStep(id) => {
            let Some(index) = editor.world.index(id) else { return };
            let body = &mut editor.world.bodies[index];
            editor.history.push(body);
            let end = Moment::end(body.segment.seconds());
            dispatch!(level, _ => body.segment.finish(&end));
            editor.dirty.bodies.push(id);
        }
        Task::FinishSharedStep => {
            let Some(seconds) = editor.world.shared_segment().map(Segment::seconds) else { return };
            let (end, (state, roster)) = (Moment::end(seconds), editor.world.state_and_roster());
            for (slot, attractor) in roster.attractors.iter().enumerate() {
                let body = &mut state.bodies[attractor.index];
                editor.history.push(body);
                dispatch!(level, _ => body.segment.finish(&end));
                // The next leap reuses the forces that were found for exactly these states.
                if let Some(&exact) = editor.solvers.leapfrog.ends().get(slot).filter(|_| leaps) {
                    body.segment.state = exact;
                }
            }
            edit::place_rails(editor, None);
            editor.invalidate(Change::SharedStep);
        }
        Task::Commit(finding) => edit::commit(editor, finding),
    }
}

/// Takes the steps of swarms that end now.
fn finish_swarm_steps(editor: &mut Editor) {
    for index in 0..editor.world.swarms.len() {
        let (now, swarm) = (editor.world.now, &editor.world.swarms[index]);
        let Some(step) = swarm.step().filter(|_| swarm.step_end() == Some(now)) else { continue };
        editor.work.add(swarm_step_cost(editor.world, swarm.spec()));
        if !editor.work.is_spent() {
            edit::swarm::step(editor, index, step.span_secs());
            if now.as_attos() / step.as_attos() % SWARM_STEPS_BETWEEN_CHECKS == 0 {
                edit::swarm::warn(editor, index);
            }
        }
    }
}
