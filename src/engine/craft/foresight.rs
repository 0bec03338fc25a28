//! Computing the coming steps of coasting craft ahead of time, on Bevy's task pool.
//!
//! Steps begin one by one in the order of world time, which leaves nothing to share out. But a
//! step is a function of its start, so each craft's next few can be computed early and kept. One is
//! used only if the craft arrives at that very start, so the threads cannot change a bit.

use std::collections::VecDeque;

use bevy::tasks::TaskPool;

use super::Workspace;
use crate::{
    engine::{
        BodyId, Engine, Segment,
        events::{Finding, Findings},
        segment::{Moment, Step},
    },
    units::WorldTime,
};

/// The bodies in one task: a few hundred microseconds of work.
const CHUNK: usize = 32;
/// The most steps kept for a craft. More would lose more to an edit, and hold up the governor.
const DEPTH: usize = 4;
/// Fewer craft than this have finished before another thread wakes.
const FEWEST: usize = 64;

#[derive(Default)]
pub(in crate::engine) struct Foresight {
    /// One for each body, by index.
    courses: Vec<Course>,
    /// One for each task.
    scratch: Vec<(Workspace, Findings)>,
    /// The time that the engine was running to when it last looked ahead.
    until: Option<WorldTime>,
    /// The steps begun since then.
    begun: usize,
}

/// A copy of the engine finds its steps again.
impl Clone for Foresight {
    fn clone(&self) -> Self {
        Self::default()
    }
}

#[derive(Default)]
struct Course {
    steps: VecDeque<Foreseen>,
    /// The events in those steps, in the same order.
    found: VecDeque<(WorldTime, Finding)>,
}

struct Foreseen {
    id: BodyId,
    /// What the segment's step was before it ran.
    from: Step,
    segment: Segment,
    attempts: usize,
    findings: usize,
}

impl Course {
    fn clear(&mut self) {
        self.steps.clear();
        self.found.clear();
    }
}

impl Foresight {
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
}

impl Engine {
    /// Begins a body's step from one computed ahead, and returns whether there was one.
    pub(in crate::engine) fn begin_foreseen_step(
        &mut self,
        pool: &TaskPool,
        index: usize,
        until: WorldTime,
        found: &mut Findings,
    ) -> bool {
        let count = self.roster().followers.len();
        if count < FEWEST {
            return false;
        }
        let Foresight { ref courses, begun, .. } = self.foresight;
        // Looking ahead passes over all bodies, so it waits for its share of steps.
        if courses.get(index).is_none_or(|course| course.steps.is_empty())
            && (self.foresight.until != Some(until) || begun >= count / 4)
        {
            self.foresee(pool, until);
        }
        self.foresight.begun += 1;

        // An event at this very instant bears on the search of a step that starts here.
        let usable = self.coasts(index) && self.state.fired.is_empty();
        let Some(course) = self.foresight.courses.get_mut(index) else { return false };
        let body = &mut self.state.bodies[index];
        let start = (
            body.properties.id,
            body.segment.step,
            body.segment.start,
            body.segment.anchor,
            body.segment.state,
        );
        let Some(next) = course.steps.front().filter(|Foreseen { id, from, segment, .. }| {
            usable && (*id, *from, segment.start, segment.anchor, segment.state) == start
        }) else {
            course.clear();
            return false;
        };
        let (attempts, findings) = (next.attempts, next.findings);
        body.segment = next.segment;
        course.steps.pop_front();
        found.extend(course.found.drain(..findings));
        self.count_own_step(attempts);
        true
    }

    /// Computes steps that start before `until`, if enough craft have any.
    fn foresee(&mut self, pool: &TaskPool, until: WorldTime) {
        (self.foresight.until, self.foresight.begun) = (Some(until), 0);
        let Some(horizon) = self.shared_segment().map(|segment| segment.end().min(until)) else {
            return;
        };
        let bodies = &self.state.bodies;
        let due = |&&index: &&usize| bodies[index].segment.end() < horizon && self.coasts(index);
        if self.roster().followers.iter().filter(due).nth(FEWEST - 1).is_none() {
            return;
        }
        let mut foresight = core::mem::take(&mut self.foresight);
        let Foresight { courses, scratch, .. } = &mut foresight;
        courses.resize_with(bodies.len(), Course::default);
        scratch.resize_with(bodies.len().div_ceil(CHUNK), Default::default);
        let engine = &*self;
        pool.scope(|scope| {
            for (chunk, (courses, (space, found))) in
                courses.chunks_mut(CHUNK).zip(scratch).enumerate()
            {
                scope.spawn(async move {
                    for (index, course) in (chunk * CHUNK..).zip(courses) {
                        engine.extend_course(index, course, horizon, space, found);
                    }
                });
            }
        });
        self.foresight = foresight;
    }

    fn extend_course(
        &self,
        index: usize,
        course: &mut Course,
        horizon: WorldTime,
        space: &mut Workspace,
        found: &mut Findings,
    ) {
        let body = &self.state.bodies[index];
        let id = body.properties.id;
        // A cut or a despawn leaves steps that do not follow on from this body's.
        let follows = |next: &Foreseen| {
            (next.id, next.segment.start) == (id, body.segment.end())
                && body.segment.step != Step::Fresh
        };
        if !course.steps.front().is_some_and(follows) {
            course.clear();
        }
        if body.properties.attracts || !self.coasts(index) {
            return;
        }
        let mut segment = course.steps.back().map_or(body.segment, |last| last.segment);
        while course.steps.len() < DEPTH && segment.end() < horizon {
            segment.finish(&Moment::end(segment.length().unwrap_or_default().span_secs()));
            let from = segment.step;
            let Some(attempts) = self.coast(space, index, &mut segment) else { return };
            segment.bounds.keeps_primary = self.scan_sky(index, &segment, &space.gaps, found);
            course.steps.push_back(Foreseen { id, from, segment, attempts, findings: found.len() });
            course.found.extend(found.drain(..));
        }
    }
}
