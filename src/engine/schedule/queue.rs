use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, BinaryHeap};

use crate::engine::events::{Frame, Quest};
use crate::engine::model::{BodyId, Finding};
use crate::units::WorldTime;

/// The ends of the steps in progress, the events found in them, and the searches that are put off.
#[derive(Clone, Default)]
pub struct Queue {
    heap: BinaryHeap<Reverse<Due>>,
    /// The quests that tasks name by their places, and the places that are free. They are kept apart
    /// so that the heap's entries stay small.
    quests: Vec<Quest>,
    free: Vec<usize>,
    /// For bodies whose steps have been cut, the last `round` in which a task of theirs is stale.
    /// Such tasks are passed over, since finding them at each cut would go over all others.
    cuts: BTreeMap<BodyId, u64>,
    round: u64,
    /// The cuts since the stale tasks were last swept out.
    unswept: usize,
}

/// Something that the engine must do at a world time. They are done by time, and then by task.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Due {
    time: WorldTime,
    task: Task,
    /// The queue's `round` when it was added.
    round: u64,
}

impl Ord for Due {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.time, self.task, self.round).cmp(&(other.time, other.task, other.round))
    }
}

impl PartialOrd for Due {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    /// The heap asks this at each level. Times seldom tie, so this form has no branch to mispredict.
    #[inline(always)]
    fn le(&self, other: &Self) -> bool {
        if self.time == other.time {
            (self.task, self.round) <= (other.task, other.round)
        } else {
            self.time < other.time
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Task {
    FinishOwnStep(BodyId),
    /// That of the group with this number.
    FinishSharedStep(usize),
    /// A step that a closed form was searched in has ended.
    SearchAgain(BodyId),
    Commit(Finding),
    EndSlice(Frame),
    /// The place of a quest, to pass to [`Queue::take_quest`].
    Resume(usize),
}

impl Due {
    fn is_stale(&self, cuts: &BTreeMap<BodyId, u64>, quests: &[Quest]) -> bool {
        let is_cut = |id| cuts.get(&id).is_some_and(|&round| self.round <= round);
        match self.task {
            Task::FinishOwnStep(id) | Task::SearchAgain(id) => is_cut(id),
            Task::FinishSharedStep(_) | Task::EndSlice(_) => false,
            Task::Resume(place) => is_cut(quests[place].body) || is_cut(quests[place].other),
            Task::Commit(finding) => is_cut(finding.body) || is_cut(finding.other),
        }
    }
}

impl Queue {
    #[inline]
    pub fn push(&mut self, time: WorldTime, task: Task) {
        self.heap.push(Reverse(Due { time, task, round: self.round }));
    }

    pub fn put_off(&mut self, time: WorldTime, quest: Quest) {
        let place = self.free.pop().unwrap_or(self.quests.len());
        self.quests.resize(self.quests.len().max(place + 1), quest);
        self.quests[place] = quest;
        self.push(time, Task::Resume(place));
    }

    pub fn take_quest(&mut self, place: usize) -> Quest {
        self.free.push(place);
        self.quests[place]
    }

    #[inline]
    pub fn next_time(&mut self) -> Option<WorldTime> {
        while !self.cuts.is_empty() && self.heap.peek()?.0.is_stale(&self.cuts, &self.quests) {
            if let Task::Resume(place) = self.heap.pop()?.0.task {
                self.free.push(place);
            }
        }
        self.heap.peek().map(|due| due.0.time)
    }

    /// Takes out the next task, if it is due at this time.
    #[inline]
    pub fn pop_at(&mut self, now: WorldTime) -> Option<Task> {
        self.next_time().filter(|&time| time == now)?;
        self.heap.pop().map(|due| due.0.task)
    }

    /// All tasks with their times, in no order.
    pub fn tasks(&self) -> impl Iterator<Item = (WorldTime, Task)> {
        let live = self.heap.iter().filter(|due| !due.0.is_stale(&self.cuts, &self.quests));
        live.map(|due| (due.0.time, due.0.task))
    }

    /// Takes out the tasks that are due before a time, in no order.
    pub fn take_before(&mut self, end: WorldTime, mut take: impl FnMut(WorldTime, Task)) {
        self.heap.retain(|Reverse(due)| {
            let stays = due.time >= end || due.is_stale(&self.cuts, &self.quests);
            if !stays {
                take(due.time, due.task);
            }
            stays
        });
    }

    pub fn clear(&mut self) {
        self.heap.clear();
        self.quests.clear();
        self.free.clear();
        self.cuts.clear();
    }

    /// Drops the tasks of these bodies so far.
    pub fn drop_cut(&mut self, bodies: impl ExactSizeIterator<Item = BodyId>) {
        self.unswept += bodies.len();
        self.cuts.extend(bodies.map(|id| (id, self.round)));
        self.round += 1;
        // One sweep for every so many cuts keeps the stale tasks few, at a constant cost for each.
        if self.unswept > self.heap.len() / 8 {
            self.unswept = 0;
            self.heap.retain(|Reverse(due)| {
                let is_stale = due.is_stale(&self.cuts, &self.quests);
                if is_stale && let Task::Resume(place) = due.task {
                    self.free.push(place);
                }
                !is_stale
            });
            self.cuts.clear();
        }
    }
}
