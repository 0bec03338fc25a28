//! What outlasts a rollback, so that ticks that are run again do not look new.

use std::collections::VecDeque;

use crate::engine::{BodyId, Event, EventKind};
use crate::units::WorldTime;

/// The ticks for which an event is remembered. Netcode seldom rolls back more than ten.
const MEMORY_TICKS: u64 = 128;
/// The ticks by which corrected input may move an event that still counts as the same one.
const SLACK_TICKS: u64 = 4;

struct Report {
    tick: u64,
    what: (EventKind, BodyId, Option<BodyId>),
}

#[derive(Default)]
pub(crate) struct Rollbacks {
    /// The recent events of the present run, oldest first.
    reported: VecDeque<Report>,
    /// The events that a rollback took back, and that have not come again.
    undone: VecDeque<Report>,
    /// The world time from which the last rollback went back.
    from: Option<WorldTime>,
}

impl Rollbacks {
    /// Notes an event, and returns whether it was reported before a rollback.
    pub(super) fn is_repeat(&mut self, tick: u64, event: &Event) -> bool {
        let what = (event.kind, event.body.0, event.other.as_ref().map(|other| other.0));
        for (list, age) in [(&mut self.reported, MEMORY_TICKS), (&mut self.undone, SLACK_TICKS)] {
            while list.pop_front_if(|old| tick.saturating_sub(old.tick) > age).is_some() {}
        }
        self.reported.push_back(Report { tick, what });
        let mut near = self.undone.iter().take_while(|old| old.tick.abs_diff(tick) <= SLACK_TICKS);
        near.position(|old| old.what == what).and_then(|at| self.undone.remove(at)).is_some()
    }

    /// Whether the path that was shown at `time` may have been corrected since.
    pub fn has_revised(&self, time: WorldTime) -> bool {
        self.from.is_some_and(|from| from >= time)
    }

    /// Takes back the events after `tick`, for a rollback that set out from the world time `from`.
    pub(super) fn undo_after(&mut self, tick: u64, from: WorldTime) {
        self.from = Some(from);
        let kept = self.reported.partition_point(|report| report.tick <= tick);
        self.undone.extend(self.reported.drain(kept..));
        self.undone.make_contiguous().sort_by_key(|report| report.tick);
    }
}
