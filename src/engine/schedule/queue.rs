use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use crate::engine::model::{BodyId, Finding, State};
use crate::units::WorldTime;

/// The ends of the steps in progress, and the events found in them.
#[derive(Clone, Default)]
pub struct Queue(BinaryHeap<Reverse<Due>>);

/// Something that the engine must do at a world time. They are done by time, and then by task.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Due {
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
pub enum Task {
    FinishOwnStep(BodyId),
    FinishSharedStep,
    Commit(Finding),
}

impl Queue {
    #[inline]
    pub fn push(&mut self, time: WorldTime, task: Task) {
        self.0.push(Reverse(Due { time, task }));
    }

    pub fn next_time(&self) -> Option<WorldTime> {
        self.0.peek().map(|due| due.0.time)
    }

    /// Takes out the next task, if it is due at this time.
    #[inline]
    pub fn pop_at(&mut self, now: WorldTime) -> Option<Task> {
        self.0.peek().filter(|due| due.0.time == now)?;
        self.0.pop().map(|due| due.0.task)
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Drops the tasks of steps that have been cut, and returns how many tasks are left.
    pub fn drop_cut(&mut self, state: &State) -> usize {
        let runs = |id| state.body(id).is_some_and(|body| body.segment.length().is_some());
        self.0.retain(|due| match due.0.task {
            Task::FinishOwnStep(id) => runs(id),
            Task::FinishSharedStep => true,
            Task::Commit(finding) => runs(finding.body) && runs(finding.other),
        });
        self.0.len()
    }
}
