//! Moving time forward: beginning, finishing and cutting steps in the order of world time.

use std::{
    cmp::{Ordering, Reverse},
    mem::take,
};

use bevy::tasks::{ComputeTaskPool, TaskPool};
use fearless_simd::dispatch;

use super::{
    BodyId, Engine, Event, Segment, StateError,
    events::Finding,
    record::Drive,
    segment::{Moment, Step},
};
use crate::units::WorldTime;

/// Something that the engine must do at a world time. They are done by time, and then by task.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Due {
    time: WorldTime,
    task: Task,
}

impl Ord for Due {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.time, self.task).cmp(&(other.time, other.task))
    }
}

impl PartialOrd for Due {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    /// The heap asks this at each level. Times seldom tie, so this form has no branch to mispredict.
    #[inline(always)]
    fn le(&self, other: &Self) -> bool {
        if self.time == other.time { self.task <= other.task } else { self.time < other.time }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Task {
    FinishOwnStep(BodyId),
    FinishSharedStep,
    Commit(Finding),
}

/// What must be computed before time can move again.
#[derive(Clone, Default)]
pub(super) struct Waiting {
    /// The shared step, and with it every other.
    all: bool,
    /// The steps of these bodies.
    bodies: Vec<BodyId>,
    /// Whether the queue holds tasks of steps that have been cut.
    stale: bool,
    /// The whole queue, although the steps stay as they are.
    rescan: bool,
    /// Buffers, kept so that a step allocates nothing.
    indices: Vec<usize>,
    found: Vec<(WorldTime, Finding)>,
}

/// What the engine has done since it last asked whether to go on.
pub(crate) struct Progress<'a> {
    pub work: u64,
    pub events: &'a [Event],
}

impl Engine {
    /// The segment of some attractor. All of them have the same start and step.
    pub(super) fn shared_segment(&self) -> Option<&Segment> {
        let first = self.roster().attractors.first()?;
        Some(&self.state.bodies[first.index].segment)
    }

    /// Runs up to `until`, or to an earlier event or end of a step if `go_on` returns false there.
    /// All that is due at the time reached has happened. Stopping cuts nothing.
    pub fn advance(&mut self, until: WorldTime, go_on: impl FnMut(Progress) -> bool) {
        let pool = ComputeTaskPool::try_get().filter(|pool| pool.thread_num() > 1);
        self.advance_on(pool.map(|pool| &**pool), until, go_on);
    }

    /// The same, with a pool on which to compute craft's steps ahead, or with none.
    pub(super) fn advance_on(
        &mut self,
        pool: Option<&TaskPool>,
        until: WorldTime,
        mut go_on: impl FnMut(Progress) -> bool,
    ) {
        while self.state.now < until {
            let swarms_stop = self.begin_swarm_steps();
            if self.hurried && (swarms_stop == Some(self.state.now) || !self.is_ready()) {
                return;
            }
            self.begin_steps(pool, until);
            if self.is_overworked() {
                // Some steps may not have begun, so begin from scratch if time is to move again.
                return self.cut_all();
            }
            let due = self.queue.peek().map_or(until, |due| due.0.time.min(until));
            let due = swarms_stop.map_or(due, |stop| stop.min(due));
            let now = self.alarms.first().map_or(due, |alarm| alarm.0.min(due));
            self.keep_ledger(now);
            self.state.now = now;
            self.state.fired.clear();
            let known_events = self.events.len();
            while let Some(&Reverse(due)) = self.queue.peek().filter(|due| due.0.time == now) {
                self.queue.pop();
                self.perform(due.task);
            }
            while let Some((_, id)) = self.alarms.first().filter(|alarm| alarm.0 <= now) {
                match self.state.index(id) {
                    Some(index) => self.run_controls(index),
                    None => self.alarms.set(id, None),
                }
            }
            self.finish_swarm_steps();
            if !go_on(Progress { work: self.work.fresh(), events: &self.events[known_events..] }) {
                break;
            }
        }
    }

    fn begin_steps(&mut self, pool: Option<&TaskPool>, until: WorldTime) {
        let Waiting { all, stale, rescan, ref bodies, .. } = self.waiting;
        if !(all || stale || rescan || !bodies.is_empty()) {
            return;
        }
        if all {
            self.begin_shared_step();
        } else if rescan {
            self.resurvey_attractors();
        }
        let (mut indices, mut found) =
            (take(&mut self.waiting.indices), take(&mut self.waiting.found));
        if all || rescan {
            self.queue.clear();
            self.foresight.clear();
            if let Some(time) =
                self.shared_segment().filter(|_| !self.is_overworked()).map(Segment::end)
            {
                self.queue.push(Reverse(Due { time, task: Task::FinishSharedStep }));
                self.scan_shared_step(&mut found);
            }
            indices.extend(&self.roster().followers);
        } else {
            if stale {
                self.drop_cut_tasks();
            }
            indices.extend(self.waiting.bodies.iter().filter_map(|&id| self.state.index(id)));
            indices.retain(|&index| self.state.bodies[index].segment.length().is_none());
        }
        // A rider's step is nested in its carrier's.
        indices.sort_unstable_by_key(|&index| (self.properties(index).is_rider(), index));
        indices.dedup();

        for &index in &indices {
            if self.is_overworked() {
                break;
            }
            if !pool.is_some_and(|pool| self.begin_foreseen_step(pool, index, until, &mut found)) {
                self.begin_own_step(index);
                let segment = &self.state.bodies[index].segment;
                let keeps_primary = self.scan_sky(index, segment, self.gaps(), &mut found);
                self.state.bodies[index].segment.bounds.keeps_primary = keeps_primary;
            }
            self.draw_outline(index);
            let body = &self.state.bodies[index];
            self.queue.push(Reverse(Due {
                time: body.segment.end(),
                task: Task::FinishOwnStep(body.properties.id),
            }));
        }
        for index in indices.drain(..) {
            if !self.is_overworked() {
                let looked_at = self.scan_peers(index, &mut found);
                self.work.add(looked_at / 4);
            }
        }
        let coming = found.drain(..).filter(|&(time, _)| time > self.state.now);
        self.queue.extend(
            coming.map(|(time, finding)| Reverse(Due { time, task: Task::Commit(finding) })),
        );
        self.waiting.bodies.clear();
        self.waiting = Waiting {
            bodies: take(&mut self.waiting.bodies),
            indices,
            found,
            ..Waiting::default()
        };
    }

    /// Whether time can move on without waiting for the background, which this sets to work.
    fn is_ready(&mut self) -> bool {
        // A leap that can be begun is begun here, so this must be the last thing to check.
        self.leap_plan().filter(|_| self.waiting.all).is_none_or(|plan| self.leap(plan, false))
    }

    /// The world seconds that the background gets through in a real one, if it has steps to work on.
    pub fn pace(&self) -> Option<f64> {
        self.leap_pace().into_iter().chain(self.swarm_pace()).reduce(f64::min)
    }

    fn drop_cut_tasks(&mut self) {
        let runs = |id| self.state.body(id).is_some_and(|body| body.segment.length().is_some());
        self.queue.retain(|due| match due.0.task {
            Task::FinishOwnStep(id) => runs(id),
            Task::FinishSharedStep => true,
            Task::Commit(finding) => runs(finding.body) && runs(finding.other),
        });
        self.work.add(self.queue.len() / 16);
    }

    /// Has the steps in progress searched for events again, without cutting them.
    pub(super) fn rescan(&mut self) {
        self.waiting.rescan = true;
    }

    /// Computes again the steps that were in progress when the state was stored.
    pub(super) fn resume(&mut self) -> Result<(), StateError> {
        let mut converged = true;
        if let Some(&segment) = self.shared_segment() {
            match segment.length() {
                Some(length) => converged &= self.redo_shared_step(segment.step, length),
                None => self.waiting.all = true,
            }
        }
        for index in 0..self.state.bodies.len() {
            let body = &self.state.bodies[index];
            if !body.properties.is_attractor() && body.segment.length().is_some() {
                converged &= self.redo_own_step(index);
            }
            self.set_alarm(index);
        }
        self.rescan();
        converged.then_some(()).ok_or(StateError::Inconsistent("a step is too long to compute"))
    }

    fn perform(&mut self, task: Task) {
        match task {
            Task::FinishOwnStep(id) => {
                if let Some(index) = self.state.index(id) {
                    self.finish(index, &Self::end_of(&self.state.bodies[index].segment));
                    self.waiting.bodies.push(id);
                }
            }
            Task::FinishSharedStep => {
                let Some(end) = self.shared_segment().map(Self::end_of) else { return };
                for slot in 0..self.roster().attractors.len() {
                    self.finish(self.roster().attractors[slot].index, &end);
                }
                if self.leap_plan().is_some() {
                    self.land_leap();
                }
                self.place_rails(None);
                self.spheres.take();
                self.waiting.all = true;
            }
            Task::Commit(finding) => self.commit(finding),
        }
    }

    fn end_of(segment: &Segment) -> Moment {
        Moment::end(segment.length().unwrap_or_default().span_secs())
    }

    fn finish(&mut self, index: usize, end: &Moment) {
        let body = &mut self.state.bodies[index];
        self.history.push(body);
        dispatch!(self.simd, _ => body.segment.finish(end));
    }

    /// Ends a body's step now, and those of its riders, so that its state can be changed. Cutting
    /// an attractor cuts all.
    pub(super) fn cut(&mut self, index: usize) {
        let body = &self.state.bodies[index];
        if body.properties.is_attractor() {
            return self.cut_all();
        }
        if body.segment.length().is_some() {
            self.waiting.bodies.push(body.properties.id);
            self.waiting.stale = true;
        }
        self.restart(index);
        for rider in self.roster().riders_of(index).collect::<Vec<_>>() {
            self.cut(rider);
        }
    }

    /// Ends every step now, so that the attractors can be changed. Craft are left in world space,
    /// where a change to their primary does not take them along.
    pub(super) fn cut_all(&mut self) {
        self.close_ledger();
        let done = self.waiting.all
            && self.shared_segment().is_some_and(|segment| segment.step == Step::Fresh);
        if !done {
            self.work.add(self.state.bodies.len() / 4);
            for index in 0..self.state.bodies.len() {
                self.restart(index);
            }
            for index in 0..self.state.bodies.len() {
                if self.properties(index).drive == Drive::Forces {
                    self.set_anchor(index, None);
                }
            }
        }
        self.waiting.all = true;
        self.spheres.take();
    }

    fn restart(&mut self, index: usize) {
        let (now, body) = (self.state.now, &mut self.state.bodies[index]);
        self.history.push(body);
        body.segment = Segment::new(now, body.segment.anchor, body.segment.at(now));
    }

    /// Notes a new body, whose first step is computed when time next moves.
    pub(super) fn await_first_step(&mut self, id: BodyId) {
        self.waiting.bodies.push(id);
    }
}
