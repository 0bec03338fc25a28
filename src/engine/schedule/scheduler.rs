use core::mem::take;
use std::collections::BTreeMap;

use bevy::tasks::{ComputeTaskPool, TaskPool};
use fearless_simd::dispatch;

use super::prefetch::Prefetch;
use super::queue::{Queue, Task};
use super::shared_step::{self, Method};
use super::siblings::{SharedStep, Siblings};
use super::{own_step, sprint::Sprint};
use crate::engine::edit::{self, Change, Editor};
use crate::engine::events::{BroadPhase, Contacts, Findings, Quest, search};
use crate::engine::integrate::{SharedStart, swarm_step_cost};
use crate::engine::model::{BodyId, Drive, Moment, StateError, Step};
use crate::engine::reports::Event;
use crate::engine::topology::{ROOT, World};
use crate::units::WorldTime;

/// How often a swarm's step is checked for being too long.
const SWARM_STEPS_BETWEEN_CHECKS: i128 = 64;
/// The work of searching a pair until it is put off.
const WORK_PER_QUEST: usize = 32;

/// How far to run, and with what help.
#[derive(Clone, Copy)]
pub struct Advance<'a> {
    pub until: WorldTime,
    /// If true, the run ends early when the next step's forces are not ready, instead of waiting
    /// for the background to find them.
    pub hurried: bool,
    /// Whether the run need not stop at a craft's apsis or at the end of its step. Many of those
    /// may then have passed at once, each time that it asks whether to go on.
    pub may_sprint: bool,
    /// Threads on which to compute the steps of craft and systems ahead.
    pub pool: Option<&'a TaskPool>,
}

/// An unhurried run to this time, on Bevy's compute pool if that has several threads.
impl From<WorldTime> for Advance<'_> {
    fn from(until: WorldTime) -> Self {
        let pool = ComputeTaskPool::try_get().filter(|pool| pool.thread_num() > 1);
        Self { until, hurried: false, may_sprint: false, pool: pool.map(|pool| &**pool) }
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
    pub siblings: Siblings,
    sprint: Sprint,
    contacts: Contacts,
    broad: BroadPhase,
    /// The groups and the bodies whose segments are to be begun or searched again, the searches
    /// that are to go on, and what is found. All are kept so that a step allocates nothing.
    groups: Vec<usize>,
    indices: Vec<usize>,
    quests: Vec<Quest>,
    found: Findings,
    /// The closed forms that are to be searched again.
    renewed: Vec<BodyId>,
    /// For each of `indices`, until when it has been searched, and whether it roams.
    searched: Vec<(WorldTime, bool)>,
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
            } else if editor.dirty.has_woken {
                return;
            }
            let stop = swarms_stop.map_or(run.until, |stop| stop.min(run.until));
            let stop = editor.alarms.first().map_or(stop, |alarm| alarm.0.min(stop));
            let known_events = editor.reports.events.len();
            if run.may_sprint {
                self.sprint.try_to(editor, &mut self.queue, stop, (run.hurried, run.pool));
            }
            let now = self.queue.next_time().map_or(stop, |due| due.min(stop));
            editor.drift.follow(editor.world, now);
            editor.world.now = now;
            editor.world.fired.clear();
            while let Some(task) = self.queue.pop_at(now) {
                self.perform(editor, task, run);
            }
            edit::systems::review(editor);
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
        while self.has_work(editor) && !editor.work.is_spent() && !editor.dirty.has_woken {
            if self.contacts.have_begun(editor.world) || editor.dirty.all || editor.dirty.events {
                self.restart(editor);
            } else {
                self.gather(editor);
            }
            let dirty = &mut *editor.dirty;
            (dirty.all, dirty.events, dirty.is_flat) = (false, false, false);
            dirty.bodies.clear();
            dirty.ended.clear();
            self.renewed.clear();
            let is_whole = |editor: &Editor| {
                !editor.dirty.all && !editor.work.is_spent() && !editor.dirty.has_woken
            };
            self.begin_shared_steps(editor, run);
            if is_whole(editor) {
                self.begin_own_steps(editor, run);
            }
            if is_whole(editor) {
                self.search_pairs(editor);
            }
            self.indices.clear();
            self.quests.clear();
            editor.solvers.close_looks += take(&mut self.found.close_looks);
            let now = editor.world.now;
            for (time, finding) in self.found.events.drain(..).filter(|event| event.0 > now) {
                self.queue.push(time, Task::Commit(finding));
            }
            for (planet, height) in self.found.faults.drain(..) {
                edit::blame_terrain(editor, planet, height);
            }
            for (time, quest) in self.found.quests.drain(..) {
                editor.work.add(WORK_PER_QUEST);
                self.queue.put_off(time, quest);
            }
        }
    }

    #[inline]
    fn has_work(&self, editor: &Editor) -> bool {
        editor.dirty.has_steps()
            || !self.renewed.is_empty()
            || !self.quests.is_empty()
            || self.contacts.is_due()
    }

    /// Empties the queue, and lists every group, body and watch to be begun or searched.
    fn restart(&mut self, editor: &mut Editor) {
        edit::systems::form(editor);
        editor.dirty.cut.clear();
        self.queue.clear();
        self.prefetch.clear();
        self.siblings.clear();
        self.contacts.clear();
        let world = &*editor.world;
        self.groups.extend(ROOT..=world.systems.len());
        let is_there = |&&index: &&usize| !world.properties(index).despawned;
        self.indices.extend(world.followers().all.iter().filter(is_there));
        self.quests.clear();
        self.quests
            .extend(world.followers().watchers().flat_map(|index| search::watches(world, index)));
    }

    /// Lists the groups whose steps have ended, and the bodies that need a new step or search.
    fn gather(&mut self, editor: &mut Editor) {
        let (world, dirty) = (&*editor.world, &mut *editor.dirty);
        if !dirty.cut.is_empty() {
            dirty.cut.sort_unstable();
            self.quests.retain(|it| {
                [it.body, it.other].iter().all(|id| dirty.cut.binary_search(id).is_err())
            });
            self.queue.drop_cut(dirty.cut.iter().copied());
            // A watch goes on from step to step by itself, but not past a cut.
            let cut = dirty.cut.drain(..).filter_map(|id| world.index(id));
            let watches = cut.flat_map(|index| {
                let id = world.properties(index).id;
                let theirs =
                    world.followers().watchers_of(index).flat_map(|it| search::watches(world, it));
                search::watches(world, index).chain(theirs.filter(move |quest| quest.other == id))
            });
            let watches = BTreeMap::from_iter(
                watches.map(|quest| ((quest.body, quest.other, quest.goal.star()), quest)),
            );
            self.quests.extend(watches.into_values());
        }
        self.groups.extend(dirty.ended.iter().map(|ended| ended.0));
        let waits = |&index: &usize| world.bodies[index].segment.length().is_none();
        self.indices.extend(dirty.bodies.iter().filter_map(|&id| world.index(id)).filter(waits));
        self.indices.extend(self.renewed.iter().filter_map(|&id| world.index(id)));
    }

    /// Begins the steps of the groups that are listed, outermost first, and searches them for events.
    fn begin_shared_steps(&mut self, editor: &mut Editor, run: Advance) {
        let Self { queue, prefetch, siblings, broad, groups, found, .. } = self;
        outermost_first(editor.world, groups);
        for group in groups.drain(..) {
            // Taking away the cause of a failure dissolves systems, so their groups may be gone.
            if editor.dirty.all || editor.work.is_spent() || editor.world.is_dormant(group) {
                continue;
            }
            let Some(start) = SharedStart::of(editor.world, group) else { continue };
            if group == ROOT {
                shared_step::warn_of_leapfrog(editor);
            }
            let (method, runs) =
                (Method::of(editor.world, group), matches!(start.step, Step::Running { .. }));
            let pool = run.pool.filter(|_| group != ROOT && !runs);
            let ahead =
                pool.and_then(|pool| siblings.take(editor.world, pool, group - 1, run.until));
            match (ahead, method) {
                (Some(ahead @ &SharedStep { step: Some(step), .. }), _) => {
                    own_step::count(editor, ahead.work as usize);
                    shared_step::run(editor.world, group, step, |slot, _| ahead.stages[slot]);
                }
                _ if !runs => shared_step::begin(editor, group, run.hurried),
                (_, Method::Gauss) => {
                    editor.solvers.shared.resurvey(editor.world, start, editor.work)
                }
                _ => {}
            }
            if editor.dirty.all || editor.work.is_spent() {
                continue;
            }
            let near = match (ahead, method) {
                (Some(ahead), _) => &ahead.near,
                (_, Method::Gauss) => editor.solvers.shared.near(),
                _ => broad.near_attractors(editor.world, editor.work),
            };
            if let Some(step) = editor.world.step_of(group).filter(|_| !editor.work.is_spent()) {
                queue.push(step.end(), Task::FinishSharedStep(group));
                search::among_attractors(editor.world, group, near, found);
            }
            prefetch.wake(group);
        }
    }

    /// Begins the segments of the bodies that are listed, and searches them against the attractors.
    fn begin_own_steps(&mut self, editor: &mut Editor, run: Advance) {
        let Self { queue, prefetch, sprint, indices, found, searched, .. } = self;
        let pool = run.pool.filter(|_| !(run.may_sprint && sprint.is_under_way()));
        // A rider is searched for as long as its carrier's segment runs.
        indices.sort_unstable_by_key(|&index| (editor.world.properties(index).is_rider(), index));
        indices.dedup();
        searched.clear();
        for &index in &*indices {
            editor.wake_around(index);
            if editor.work.is_spent() || editor.dirty.has_woken {
                return;
            }
            let ahead =
                pool.and_then(|pool| prefetch.take(editor.world, pool, index, run.until, found));
            let (until, is_settled) = if let Some((segment, work, is_settled)) = ahead {
                editor.world.bodies[index].segment = segment;
                own_step::count(editor, work);
                (segment.end(), is_settled)
            } else {
                let is_located = own_step::begin(editor, index);
                editor.wake_around(index);
                if editor.dirty.all || editor.dirty.has_woken {
                    return;
                }
                let (world, solver) = (&*editor.world, &mut editor.solvers.craft);
                let (segment, root) = (&world.bodies[index].segment, world.root(index));
                let (leader, own) = if world.properties(root).attracts {
                    (index, segment)
                } else {
                    (root, &world.bodies[root].segment)
                };
                let sky = world.sky(leader, own);
                let until = if segment.is_closed() {
                    world.sky_end(sky).min(own.end())
                } else {
                    WorldTime::MAX
                };
                if !is_located {
                    solver.locate(world, sky, index, segment);
                }
                let lookout = search::Lookout {
                    index,
                    segment,
                    sky,
                    located: solver.located(),
                    until: until.min(segment.end()),
                };
                (lookout.until, search::against_attractors(world, &lookout, found))
            };
            let body = &mut editor.world.bodies[index];
            body.segment.bounds.keeps_primary =
                is_settled && body.properties.drive == Drive::Forces;
            let task =
                if until < body.segment.end() { Task::SearchAgain } else { Task::FinishOwnStep };
            queue.push(until, task(body.properties.id));
            searched.push((until, !is_settled));
        }
    }

    /// Searches the bodies that are listed against the other craft, and goes on with the quests.
    fn search_pairs(&mut self, editor: &mut Editor) {
        let Self { queue, contacts, indices, quests, found, searched, .. } = self;
        let world = &*editor.world;
        if Contacts::are_possible(world) || contacts.is_due() {
            contacts.expire(world, indices);
            for (&index, &searched) in indices.iter().zip(&*searched) {
                if !editor.work.is_spent() {
                    contacts.enter(world, index, searched, found, editor.work);
                }
            }
            contacts.begin_slices(world, found, editor.work, |frame, end| {
                queue.push(end, Task::EndSlice(frame))
            });
        }
        quests.iter().for_each(|quest| quest.resume(world, found));
    }

    fn perform(&mut self, editor: &mut Editor, task: Task, run: Advance) {
        match task {
            Task::FinishOwnStep(id) => {
                let Some(index) = editor.world.index(id) else { return };
                let (level, segment) = (editor.world.simd, &mut editor.world.bodies[index].segment);
                // The governor may end a hurried run at any time.
                editor.history.push_before(
                    id,
                    segment,
                    if run.hurried { WorldTime::ZERO } else { run.until },
                );
                let end = Moment::end(segment.seconds());
                dispatch!(level, _ => segment.finish(&end));
                editor.dirty.bodies.push(id);
            }
            Task::FinishSharedStep(group) => shared_step::finish(editor, group),
            Task::SearchAgain(id) => {
                // The spheres are found anew for each shared step.
                editor.world.index(id).inspect(|&index| edit::follow_primary(editor, index));
                self.renewed.push(id);
            }
            // A pair in a crowd can be searched in several slices.
            Task::Commit(finding)
                if finding.kind.is_collision() && editor.world.fired.last() == Some(&finding) => {}
            Task::Commit(finding) => edit::commit(editor, finding),
            Task::EndSlice(frame) => self.contacts.end_slice(frame, editor.world.now),
            Task::Resume(place) => self.quests.push(self.queue.take_quest(place)),
        }
    }

    /// Computes again the steps that were in progress when a state was stored.
    pub fn resume(editor: &mut Editor) -> Result<(), StateError> {
        let (mut converged, mut groups) = (true, Vec::from_iter(ROOT..=editor.world.systems.len()));
        outermost_first(editor.world, &mut groups);
        for group in groups {
            // A conic runs on while its group is between two steps.
            if editor.world.step_of(group).is_some_and(|step| step.step != Step::Fresh) {
                shared_step::close_rails(editor.world, group);
            }
            converged &= editor.world.is_dormant(group) || shared_step::redo(editor, group);
        }
        editor.dirty.systems =
            editor.world.step_of(ROOT).is_some_and(|step| step.step == Step::Fresh);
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

/// Puts groups in an order in which each comes after the one around it.
#[inline]
fn outermost_first(world: &World, groups: &mut [usize]) {
    groups.sort_unstable_by_key(|&group| (world.groups_around(group).count(), group));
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
