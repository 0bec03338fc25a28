//! What outlasts a rollback, so that ticks that are run again do not look new.

use std::collections::{BTreeMap, VecDeque};

use crate::engine::{BodyId, Event, EventKind};
use crate::units::WorldTime;

/// The ticks for which an event is remembered. Netcode seldom rolls back more than ten.
const MEMORY_TICKS: u64 = 128;
/// The ticks by which corrected input may move an event that still counts as the same one.
const SLACK_TICKS: u64 = 4;

type What = (EventKind, BodyId, Option<BodyId>);

struct Report {
    tick: u64,
    what: What,
}

#[derive(Default)]
pub(crate) struct Rollbacks {
    /// The recent events of the present run, oldest first.
    reported: VecDeque<Report>,
    /// How many of each event in each tick a rollback took back, that have not come again.
    undone: BTreeMap<(What, u64), usize>,
    /// The tick of the last event noted.
    last_tick: u64,
    /// Whether the restore that is being made is a rollback.
    pub(super) under_way: bool,
    /// The world time from which the last rollback went back.
    from: Option<WorldTime>,
}

impl Rollbacks {
    /// Notes an event, and returns whether it was reported before a rollback.
    pub(super) fn is_repeat(&mut self, tick: u64, event: &Event) -> bool {
        let what = (event.kind, event.body.0, event.other.as_ref().map(|other| other.0));
        let earliest = tick.saturating_sub(SLACK_TICKS);
        if core::mem::replace(&mut self.last_tick, tick) != tick {
            let is_old = |old: &mut Report| tick.saturating_sub(old.tick) > MEMORY_TICKS;
            while self.reported.pop_front_if(is_old).is_some() {}
            self.undone.retain(|&(_, old), _| old >= earliest);
        }
        self.reported.push_back(Report { tick, what });
        let near = (what, earliest)..=(what, tick.saturating_add(SLACK_TICKS));
        let Some((&key, count)) = self.undone.range_mut(near).next() else { return false };
        *count -= 1;
        if *count == 0 {
            self.undone.remove(&key);
        }
        true
    }

    /// Whether the path that was shown at `time` may have been corrected since.
    pub fn has_revised(&self, time: WorldTime) -> bool {
        self.from.is_some_and(|from| from >= time)
    }

    /// Takes back the events after `tick`, for a rollback that set out from the world time `from`.
    pub(super) fn undo_after(&mut self, tick: u64, from: WorldTime) {
        self.from = Some(from);
        let kept = self.reported.partition_point(|report| report.tick <= tick);
        for Report { tick, what } in self.reported.drain(kept..) {
            *self.undone.entry((what, tick)).or_default() += 1;
        }
    }
}
