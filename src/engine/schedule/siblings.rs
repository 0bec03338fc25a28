//! Computing the coming steps of systems ahead of time, each system on a thread of Bevy's task pool.
//!
//! A system's step reads only the steps around it, so its next few are known until one of those ends.
//! They are all dropped at any cut, so the threads cannot change a bit.

use std::collections::VecDeque;

use bevy::tasks::TaskPool;

use crate::engine::integrate::{SharedSolver, SharedStart};
use crate::engine::model::{Moment, Segment, Step, SystemKind};
use crate::engine::numeric::{Stages, Work};
use crate::engine::topology::World;
use crate::units::WorldTime;

/// The most steps kept for a system: a few hundred microseconds of work.
const DEPTH: usize = 128;
/// Fewer steps than this, in all, have finished before another thread wakes.
const FEWEST: f64 = 48.0;
/// The most tasks. Each goes over a share of the systems.
const TASKS: usize = 16;

/// A step that was computed ahead.
#[derive(Default)]
pub struct SharedStep {
    start: WorldTime,
    pub step: Option<Step>,
    /// One for each slot.
    pub stages: Vec<Stages>,
    /// The pairs of slots that may touch.
    pub near: Vec<(usize, usize)>,
    pub work: u64,
}

#[derive(Default)]
struct Course {
    steps: VecDeque<SharedStep>,
    /// The members' segments after the last of those.
    ends: Vec<Segment>,
    /// Steps that have been used, for their buffers.
    spare: Vec<SharedStep>,
}

#[derive(Default)]
pub struct Siblings {
    /// One for each system.
    courses: Vec<Course>,
    solvers: Vec<SharedSolver>,
    /// The steps to begin before looking ahead is tried again.
    pause: usize,
}

/// A copy of the engine finds its steps again.
impl Clone for Siblings {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// The time up to which a system's steps are known.
fn horizon(world: &World, system: usize, until: WorldTime) -> WorldTime {
    match &world.systems[system] {
        _ if world.is_dormant(system + 1) => WorldTime::ZERO,
        system if system.kind == SystemKind::Nested => system.segment.end().min(until),
        _ => until,
    }
}

impl Course {
    fn extend(
        &mut self,
        world: &World,
        system: usize,
        until: WorldTime,
        solver: &mut SharedSolver,
    ) {
        let (roster, horizon) = (world.members(system + 1), horizon(world, system, until));
        let finish = |segment: &mut Segment| {
            if !segment.is_closed() {
                segment.finish(&Moment::end(segment.seconds()));
            }
        };
        if self.steps.is_empty() {
            self.ends.clear();
            self.ends.extend(roster.attractors.iter().map(|attractor| *attractor.segment(world)));
            self.ends.iter_mut().for_each(finish);
        }
        let mut states = Vec::new();
        while self.steps.len() < DEPTH {
            let first = self.ends.iter().find(|end| !end.is_closed());
            let Some(&Segment { start: time, step: step @ Step::Proposed(_), .. }) =
                first.filter(|it| it.start < horizon)
            else {
                return;
            };
            states.clear();
            states.extend(self.ends.iter().map(|end| end.state));
            roster.follow_rails(world, &mut states, time);
            let (start, mut work) = (
                SharedStart { group: system + 1, time, step, states: Some(&states) },
                Work::default(),
            );
            let Ok(Some(step)) = solver.begin(world, start, &mut work) else { return };
            let mut found = self.spare.pop().unwrap_or_default();
            (found.start, found.step, found.work) = (time, Some(step), work.done());
            found.near.clear();
            found.near.extend(solver.near());
            found.stages.clear();
            found.stages.extend((0..states.len()).map(|slot| *solver.acceleration(slot)));
            for (end, stages) in
                self.ends.iter_mut().zip(&found.stages).filter(|it| !it.0.is_closed())
            {
                end.run(step, stages);
            }
            fearless_simd::dispatch!(world.simd, _ => self.ends.iter_mut().for_each(finish));
            self.steps.push_back(found);
        }
    }
}

impl Siblings {
    #[cfg(test)]
    pub fn len(&self) -> usize {
        self.courses.iter().map(|course| course.steps.len()).sum()
    }

    pub fn clear(&mut self) {
        self.courses.clear();
    }

    /// The step that a system starts now, if it was or can now be computed ahead.
    pub fn take(
        &mut self,
        world: &World,
        pool: &TaskPool,
        system: usize,
        until: WorldTime,
    ) -> Option<&SharedStep> {
        if self.courses.get(system).is_none_or(|course| course.steps.is_empty()) {
            self.fill(world, pool, until);
        }
        self.pause = self.pause.saturating_sub(1);
        let course = self.courses.get_mut(system)?;
        course.spare.push(course.steps.pop_front_if(|step| step.start == world.now)?);
        course.spare.last()
    }

    /// Computes steps that start before `until`, if several systems have enough of them.
    fn fill(&mut self, world: &World, pool: &TaskPool, until: WorldTime) {
        let count = world.systems.len();
        if count < 2 || self.pause > 0 {
            return;
        }
        // Looking ahead passes over all systems, so it waits for its share of steps.
        self.pause = count;
        let rate = |system: usize| match world.step_of(system + 1)?.step {
            Step::Running { next, .. } | Step::Proposed(next) => Some(next.recip()),
            Step::Fresh => None,
        };
        // All go about as far as the quickest can, so that each thread has work each time.
        let quickest = (0..count).filter_map(rate).fold(0.0, f64::max);
        let until = until.min(world.now + WorldTime::from_span_secs(0.9 * DEPTH as f64 / quickest));
        let steps = |system| {
            Some((horizon(world, system, until) - world.now).span_secs().max(0.0) * rate(system)?)
        };
        if (0..count).filter_map(steps).sum::<f64>() < FEWEST {
            return;
        }
        self.courses.resize_with(count, Course::default);
        self.solvers.resize_with(TASKS, SharedSolver::default);
        let share = count.div_ceil(TASKS);
        pool.scope(|scope| {
            for (task, (courses, solver)) in
                self.courses.chunks_mut(share).zip(&mut self.solvers).enumerate()
            {
                scope.spawn(async move {
                    for (system, course) in (task * share..).zip(courses) {
                        course.extend(world, system, until, solver);
                    }
                });
            }
        });
    }
}
