//! Running craft that cannot touch anything ahead by themselves, many steps at a time.
//!
//! A *loner* is a craft that coasts well inside its primary's sphere of influence, in a world where
//! craft cannot collide. Its steps and its apsides bear on nothing else. So up to the next task that is
//! not a loner's, each one can take its steps without the queue, on any thread. Only its last step is
//! then put in the world, and the apsides of all are reported in the order of time.

use bevy::{math::DVec3, tasks::TaskPool};
use fearless_simd::dispatch;

use super::queue::{Queue, Task};
use crate::engine::edit::Editor;
use crate::engine::events::{Contacts, Findings, search};
use crate::engine::history::Past;
use crate::engine::integrate::craft::{CraftSolver, coasts};
use crate::engine::model::{BodyId, Finding, Moment, Segment};
use crate::engine::reports::Event;
use crate::engine::topology::World;
use crate::orbit::StateVector;
use crate::units::WorldTime;

/// The loners in one task of the thread pool.
const SHARE: usize = 32;
/// Fewer loners than this are as quick through the queue.
const FEWEST: usize = 32;
/// The least and the most steps that a loner takes in one sprint, on average.
const DEPTHS: (f64, f64) = (8.0, 64.0);
/// The most steps of a sprint under the governor, which cannot look at the clock meanwhile: half a frame.
const HURRIED_STEPS: f64 = 4096.0;
/// After this many tries in a row that came to nothing, sprints are tried as seldom as they get.
const MOST_MISSES: u32 = 4;

#[derive(Default)]
pub struct Sprint {
    loners: Vec<Loner>,
    shares: Vec<Share>,
    apsides: Vec<Apsis>,
    /// The sprints in a row that no loner has cut short. Each is twice as long as the one before.
    streak: u8,
    misses: u32,
    /// The turns of the scheduler until the next try.
    pause: usize,
}

/// A copy of the engine needs none of the buffers.
impl Clone for Sprint {
    fn clone(&self) -> Self {
        Self::default()
    }
}

struct Loner {
    index: usize,
    /// The step that it has reached, if that is not the one in the world.
    reached: Option<Segment>,
    past: Past,
}

/// With the state relative to the primary.
type Apsis = (WorldTime, Finding, StateVector);

/// What one task of the thread pool has done.
#[derive(Default)]
struct Share {
    solver: CraftSolver,
    found: Findings,
    passed: Vec<Apsis>,
    /// The apsides in the last steps that lie beyond the sprint.
    coming: Vec<(WorldTime, Finding)>,
    steps: u64,
    work: usize,
    /// The end of the sprint, or the first moment before it at which a craft is no loner.
    end: WorldTime,
}

/// Whether a finding is sure to be reported, and to change nothing, when its time comes in a segment.
fn is_plain(segment: &Segment, (time, finding): &(WorldTime, Finding)) -> bool {
    finding.kind.is_apsis() && Some(finding.other) == segment.anchor && *time < segment.end()
}

/// The index of a body, if it is a loner.
fn loner(world: &World, id: BodyId) -> Option<usize> {
    let index = world.index(id)?;
    (world.bodies[index].segment.bounds.keeps_primary && coasts(world, index)).then_some(index)
}

impl Share {
    /// Takes the steps of each loner that end before `end`.
    fn run(&mut self, world: &World, loners: &mut [Loner], end: WorldTime) {
        self.passed.clear();
        self.coming.clear();
        (self.steps, self.work, self.found.close_looks, self.end) = (0, 0, 0, end);
        for Loner { index, reached, past } in loners {
            let mut segment = world.bodies[*index].segment;
            past.rewind_to(segment.start);
            *reached = None;
            while segment.end() < self.end {
                past.push(&segment, self.end);
                let last = Moment::end(segment.seconds());
                dispatch!(world.simd, _ => segment.finish(&last));
                if !self.begin(world, *index, &mut segment) {
                    self.end = segment.start;
                    break;
                }
                if segment.end() >= self.end {
                    *reached = Some(segment);
                }
            }
        }
    }

    /// Sets a segment running and searches it. Returns whether the craft is a loner throughout.
    fn begin(&mut self, world: &World, index: usize, segment: &mut Segment) -> bool {
        let Some(attempts) = self.solver.coast_on(world, index, segment) else { return false };
        let (sky, located) = (world.sky(index, segment), self.solver.located());
        let lookout = search::Lookout { index, segment, sky, located, until: segment.end() };
        self.found.events.clear();
        self.found.quests.clear();
        let is_loner = search::against_attractors(world, &lookout, &mut self.found)
            && self.found.quests.is_empty()
            && self.found.events.iter().all(|event| is_plain(segment, event));
        segment.bounds.keeps_primary = is_loner;
        (self.steps, self.work) = (self.steps + 1, self.work + attempts * (8 + located.0.len()));
        for &(time, finding) in &self.found.events {
            if time < self.end {
                self.passed.push((time, finding, segment.at(time).value()));
            } else {
                self.coming.push((time, finding));
            }
        }
        is_loner
    }
}

impl Sprint {
    /// Whether the last tries have been of use, so that steps computed ahead in another way would go to waste.
    pub fn is_under_way(&self) -> bool {
        !self.loners.is_empty() && self.misses < 2
    }

    /// Does the loners' tasks that are due before `until` and before any other task, if there are
    /// enough of them. The world's time must then move on to the next task, or to `until`.
    #[inline]
    pub fn try_to(
        &mut self,
        editor: &mut Editor,
        queue: &mut Queue,
        until: WorldTime,
        (hurried, pool): (bool, Option<&TaskPool>),
    ) {
        let count = editor.world.followers().all.len();
        self.pause = self.pause.saturating_sub(1);
        if count < FEWEST || self.pause > 0 || queue.next_time().is_none_or(|next| next >= until) {
            return;
        }
        if let Some(end) = self.muster(editor, queue, until, hurried) {
            let end = self.run(editor.world, end, pool);
            self.commit(editor, queue, end);
            self.misses = 0;
        } else {
            // A try passes over all tasks, so it waits for its share of them.
            self.misses = (self.misses + 1).min(MOST_MISSES);
            self.pause = count >> (MOST_MISSES - self.misses);
        }
    }

    /// Lists the loners and returns the end of the sprint, unless it is not worth making.
    fn muster(
        &mut self,
        editor: &mut Editor,
        queue: &Queue,
        mut end: WorldTime,
        hurried: bool,
    ) -> Option<WorldTime> {
        let world = &*editor.world;
        if Contacts::are_possible(world) {
            return None;
        }
        let (mut due, mut rate, mut tasks) = (Vec::new(), 0.0, 0);
        for (time, task) in queue.tasks() {
            tasks += 1;
            let is_plain_apsis = |finding: Finding| {
                let index = loner(world, finding.body);
                index.is_some_and(|index| is_plain(&world.bodies[index].segment, &(time, finding)))
            };
            match task {
                Task::FinishOwnStep(id) if let Some(index) = loner(world, id) => {
                    rate += 1.0 / world.bodies[index].segment.seconds();
                    due.push((index, time));
                }
                Task::Commit(finding) if is_plain_apsis(finding) => {}
                _ => end = end.min(time),
            }
        }
        let count = due.len() as f64;
        let depth = (DEPTHS.0 * f64::from(1 << self.streak)).min(DEPTHS.1);
        let steps = if hurried { HURRIED_STEPS.min(depth * count) } else { depth * count };
        // The last sprint before the end is not left too short to be made.
        if (end - world.now).span_secs() > 1.5 * steps / rate {
            end = world.now + WorldTime::from_span_secs(steps / rate);
        }
        due.retain(|&(_, time)| time < end);
        if due.len() < FEWEST.max(tasks / 4) {
            return None;
        }
        due.sort_unstable_by_key(|&(index, _)| index);
        self.loners.clear();
        self.loners.extend(due.into_iter().map(|(index, _)| Loner {
            index,
            reached: None,
            past: editor.history.lend(world.properties(index).id),
        }));
        Some(end)
    }

    /// Runs all loners to `end`, or to the first moment at which one is a loner no more, and returns that.
    fn run(&mut self, world: &World, mut end: WorldTime, pool: Option<&TaskPool>) -> WorldTime {
        self.shares.resize_with(self.loners.len().div_ceil(SHARE), Share::default);
        self.streak = (self.streak + 1).min(8);
        loop {
            let shares = self.shares.iter_mut().zip(self.loners.chunks_mut(SHARE));
            match pool {
                Some(pool) => drop(pool.scope(|scope| {
                    for (share, loners) in shares {
                        scope.spawn(async move { share.run(world, loners, end) });
                    }
                })),
                None => shares.for_each(|(share, loners)| share.run(world, loners, end)),
            }
            let reached = self.shares.iter().map(|share| share.end).fold(end, WorldTime::min);
            if core::mem::replace(&mut end, reached) == reached {
                return end;
            }
            self.streak = 0;
        }
    }

    /// Puts the outcome in the world, the queue and the reports.
    fn commit(&mut self, editor: &mut Editor, queue: &mut Queue, end: WorldTime) {
        let world = &mut *editor.world;
        queue.take_before(end, |time, task| {
            if let Task::Commit(finding) = task
                && let Some(body) = world.body(finding.body)
            {
                self.apsides.push((time, finding, body.segment.at(time).value()));
            }
        });
        for Loner { index, reached, past } in &mut self.loners {
            let body = &mut world.bodies[*index];
            editor.history.take_back(body.properties.id, core::mem::take(past));
            if let Some(segment) = reached {
                body.segment = *segment;
                queue.push(segment.end(), Task::FinishOwnStep(body.properties.id));
            }
        }
        for share in &mut self.shares {
            self.apsides.append(&mut share.passed);
            share
                .coming
                .iter()
                .for_each(|&(time, finding)| queue.push(time, Task::Commit(finding)));
            editor.work.add(share.work);
            editor.solvers.steps += share.steps;
            editor.solvers.close_looks += share.found.close_looks;
        }
        let mut order = Vec::from_iter(self.apsides.iter().map(|apsis| apsis.0).zip(0..));
        order.sort_unstable_by(|a, b| {
            a.0.cmp(&b.0).then_with(|| self.apsides[a.1].1.cmp(&self.apsides[b.1].1))
        });
        let named = |id| Some((id, world.body(id)?.properties.name.clone()));
        editor.reports.events.extend(order.into_iter().filter_map(|(_, place)| {
            let (time, Finding { kind, body, other }, state) = self.apsides[place];
            Some(Event {
                time,
                kind,
                body: named(body)?,
                other: named(other),
                state,
                spin: DVec3::ZERO,
            })
        }));
        self.apsides.clear();
    }
}
