//! Computing the coming steps of coasting craft and SGP4 satellites ahead of time, on Bevy's task pool.
//!
//! Steps begin one by one in the order of world time, which leaves nothing to share out. But a
//! step is a function of its start, so each craft's next few can be computed early and kept. One is
//! used only if the craft arrives at that very start, so the threads cannot change a bit.

use std::collections::VecDeque;

use bevy::tasks::TaskPool;

use crate::engine::events::{Findings, Quest, search};
use crate::engine::integrate::craft::{CraftSolver, coasts};
use crate::engine::integrate::sgp4;
use crate::engine::model::{Body, BodyId, Drive, Finding, Moment, Segment, Step};
use crate::engine::numeric::{CompensatedState, Work};
use crate::engine::topology::{ROOT, World};
use crate::units::WorldTime;

/// The bodies in one task: a few hundred microseconds of work.
const CHUNK: usize = 32;
/// The most steps kept for a craft. More would lose more to an edit, and hold up the governor.
const DEPTH: usize = 4;
/// Fewer craft than this have finished before another thread wakes.
const FEWEST: usize = 64;

#[derive(Default)]
pub struct Prefetch {
    /// One for each body, by index.
    courses: Vec<Course>,
    /// One for each task.
    scratch: Vec<(CraftSolver, Findings)>,
    /// The time that the engine was running to when it last looked ahead.
    until: Option<WorldTime>,
    /// The steps begun since then.
    begun: usize,
}

/// A copy of the engine finds its steps again.
impl Clone for Prefetch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// One body's coming steps.
#[derive(Default)]
struct Course {
    steps: VecDeque<Prefetched>,
    /// The events in those steps, in the same order.
    found: VecDeque<(WorldTime, Finding)>,
    quests: VecDeque<(WorldTime, Quest)>,
}

struct Prefetched {
    id: BodyId,
    /// What the segment's step and state were before it ran.
    from: (Step, CompensatedState),
    segment: Segment,
    work: usize,
    is_settled: bool,
    findings: usize,
    quests: usize,
    close_looks: u64,
}

/// Whether a body's steps are a function of their starts alone.
fn is_predictable(world: &World, index: usize) -> bool {
    let properties = world.properties(index);
    !properties.attracts && (matches!(properties.drive, Drive::Sgp4 { .. }) || coasts(world, index))
}

impl Course {
    fn clear(&mut self) {
        self.steps.clear();
        self.found.clear();
        self.quests.clear();
    }

    /// Computes the steps of the body with this index that start before `horizon`.
    fn extend(
        &mut self,
        world: &World,
        index: usize,
        horizon: WorldTime,
        solver: &mut CraftSolver,
        found: &mut Findings,
    ) {
        let body = &world.bodies[index];
        let id = body.properties.id;
        // A cut or a despawn leaves steps that do not follow on from this body's.
        let follows = |next: &Prefetched| {
            (next.id, next.segment.start) == (id, body.segment.end())
                && body.segment.step != Step::Fresh
        };
        if !self.steps.front().is_some_and(follows) {
            self.clear();
        }
        if !is_predictable(world, index) || body.segment.is_closed() {
            return;
        }
        let mut segment = self.steps.back().map_or(body.segment, |last| last.segment);
        while self.steps.len() < DEPTH && segment.end() < horizon && segment.step != Step::Fresh {
            // Its next step must lie in the steps that run now, whichever of them it turns out to need.
            if segment.end() >= world.nest_end(&segment) {
                return;
            }
            segment.finish(&Moment::end(segment.seconds()));
            let from = (segment.step, segment.state);
            let mut own = Work::default();
            let work = match sgp4::begin(world, index, segment, &mut own) {
                Some(Ok(next)) => {
                    let before = world.sky(index, &segment).attractors.len();
                    segment = next;
                    solver.locate(world, world.sky(index, &segment), index, &segment);
                    8 + before + own.done() as usize
                }
                Some(Err(_)) => return,
                None => match solver.coast(world, index, &mut segment) {
                    Some(attempts) => attempts * (8 + solver.located().0.len()),
                    None => return,
                },
            };
            let (sky, until) = (world.sky(index, &segment), segment.end());
            let lookout =
                search::Lookout { index, segment: &segment, sky, located: solver.located(), until };
            let is_settled = search::against_attractors(world, &lookout, found);
            let (findings, quests) = (found.events.len(), found.quests.len());
            let close_looks = core::mem::take(&mut found.close_looks);
            self.steps.push_back(Prefetched {
                id,
                from,
                segment,
                work,
                is_settled,
                findings,
                quests,
                close_looks,
            });
            self.quests.extend(found.quests.drain(..));
            self.found.extend(found.events.drain(..));
        }
    }
}

impl Prefetch {
    #[cfg(test)]
    pub fn len(&self) -> usize {
        self.courses.iter().map(|course| course.steps.len()).sum()
    }

    /// Drops all steps, because the attractors or the events to search for have changed.
    pub fn clear(&mut self) {
        if self.until.take().is_some() {
            self.courses.iter_mut().for_each(Course::clear);
        }
    }

    /// Has it look ahead again soon, because a step of this group has begun.
    pub fn wake(&mut self, group: usize) {
        self.begun = if group == ROOT { usize::MAX / 2 } else { self.begun + 1 };
    }

    /// The step that a body starts now, the work that it took and what the search against the
    /// attractors returned, if it was computed ahead. Its events are added to `found`.
    pub fn take(
        &mut self,
        world: &World,
        pool: &TaskPool,
        index: usize,
        until: WorldTime,
        found: &mut Findings,
    ) -> Option<(Segment, usize, bool)> {
        let count = world.followers().all.len();
        if count < FEWEST {
            return None;
        }
        // Looking ahead passes over all bodies, so it waits for its share of steps.
        if self.courses.get(index).is_none_or(|course| course.steps.is_empty())
            && (self.until != Some(until) || self.begun >= count / 4)
        {
            self.fill(world, pool, until);
        }
        self.begun += 1;

        // An event at this very instant bears on the search of a step that starts here.
        let usable = is_predictable(world, index) && world.fired.is_empty();
        let (course, Body { properties, segment, .. }) =
            (self.courses.get_mut(index)?, &world.bodies[index]);
        let start = (properties.id, segment.step, segment.start, segment.anchor, segment.state);
        let Some(next) = course.steps.front().filter(|Prefetched { id, from, segment, .. }| {
            usable && (*id, from.0, segment.start, segment.anchor, from.1) == start
        }) else {
            course.clear();
            return None;
        };
        found.events.extend(course.found.drain(..next.findings));
        found.quests.extend(course.quests.drain(..next.quests));
        found.close_looks += next.close_looks;
        course.steps.pop_front().map(|next| (next.segment, next.work, next.is_settled))
    }

    /// Computes steps that start before `until`, if enough craft have any.
    fn fill(&mut self, world: &World, pool: &TaskPool, until: WorldTime) {
        (self.until, self.begun) = (Some(until), 0);
        let Some(horizon) = world.step_of(ROOT).map(|segment| segment.end().min(until)) else {
            return;
        };
        let bodies = &world.bodies;
        let due = |&&index: &&usize| {
            bodies[index].segment.end() < horizon && is_predictable(world, index)
        };
        if world.followers().all.iter().filter(due).nth(FEWEST - 1).is_none() {
            return;
        }
        let Self { courses, scratch, .. } = self;
        courses.resize_with(bodies.len(), Course::default);
        scratch.resize_with(bodies.len().div_ceil(CHUNK), Default::default);
        pool.scope(|scope| {
            for (chunk, (courses, (solver, found))) in
                courses.chunks_mut(CHUNK).zip(scratch).enumerate()
            {
                scope.spawn(async move {
                    for (index, course) in (chunk * CHUNK..).zip(courses) {
                        course.extend(world, index, horizon, solver, found);
                    }
                });
            }
        });
    }
}
