//! What the menu calls the world. A save or a replay does not know the name of its scenario.

use bevy_orrery::{prelude::*, replay::ReplayMode, units::Epoch};

/// The name of the last scenario that was loaded, and enough of its world to know it again.
#[derive(Default)]
pub struct Title {
    name: String,
    epoch: Option<Epoch>,
    bodies: Vec<(BodyId, String)>,
}

fn epoch(gravity: &OrbitalGravity) -> Option<Epoch> {
    gravity.date().map(|date| date + (WorldTime::ZERO - gravity.time()))
}

impl Title {
    pub fn new(name: &str, gravity: &OrbitalGravity) -> Self {
        let bodies = gravity.bodies().take(12).map(|body| (body.id(), body.name().into()));
        let name = if name.is_empty() { "Unnamed scenario" } else { name };
        Self { name: name.into(), epoch: epoch(gravity), bodies: bodies.collect() }
    }

    pub fn text(&self, gravity: &OrbitalGravity, mode: ReplayMode) -> &str {
        let is_same =
            |(id, name): &(BodyId, String)| gravity.body(*id).is_none_or(|it| it.name() == name);
        match mode {
            ReplayMode::Playing => "Replay",
            _ if self.epoch == epoch(gravity) && self.bodies.iter().all(is_same) => &self.name,
            _ => "Saved game",
        }
    }
}
