use std::collections::{BTreeMap, BTreeSet};

use crate::{engine::model::BodyId, units::WorldTime};

/// When each body's controls next need attention, as for a manoeuvre or an empty tank.
#[derive(Clone, Default)]
pub struct Alarms {
    order: BTreeSet<(WorldTime, BodyId)>,
    times: BTreeMap<BodyId, WorldTime>,
}

impl Alarms {
    pub fn first(&self) -> Option<(WorldTime, BodyId)> {
        self.order.first().copied()
    }

    pub fn set(&mut self, id: BodyId, time: Option<WorldTime>) {
        if let Some(old) = self.times.remove(&id) {
            self.order.remove(&(old, id));
        }
        if let Some(time) = time {
            self.times.insert(id, time);
            self.order.insert((time, id));
        }
    }
}
