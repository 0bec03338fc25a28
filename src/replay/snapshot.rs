use std::{path::Path, sync::Arc};

use bevy::prelude::*;
use serde::{Deserialize, Serialize, de::IgnoredAny};

use super::{
    Recording, Replay, ReplayError,
    file::{self, limits},
    game::{GameName, GameState, Registry},
    packed::Packed,
    recorder::Bookmark,
    resource::{self, Activity},
};
use crate::{
    engine,
    gravity::{self, Forces, RestoreError, RunState},
    units::{Epoch, Units, WorldTime},
};

/// All that a run needs to go on, at one moment between ticks. It is cheap to clone.
///
/// It holds the clock, every body with its integrator step in progress, and the game's registered
/// state. Going on from it gives the same bits as never stopping. Saves, seeks and rollback are
/// all snapshots.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub(super) parts: Arc<Parts>,
    /// Where in the running recording it was taken.
    bookmark: Option<Bookmark>,
    /// Whether it came from this process, and so is exempt from the limits on files.
    trusted: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Parts {
    pub game_name: GameName,
    pub run: RunState,
    pub game: GameState,
}

/// A snapshot as RON.
#[derive(Serialize, Deserialize)]
struct Text<T, S> {
    version: u16,
    snapshot: T,
    #[serde(default = "Vec::new", skip_serializing_if = "Vec::is_empty")]
    swarms: Vec<S>,
}

impl Parts {
    pub fn capture(world: &mut World) -> Result<Self, ReplayError> {
        let registry =
            world.get_resource::<Registry>().filter(|_| world.contains_resource::<Replay>());
        let game_name = registry.ok_or(RestoreError::NoPlugin)?.game.clone();
        let run = RunState::capture(world)?;
        Ok(Self { game_name, run, game: GameState::capture(world)? })
    }

    /// Checks and decodes everything. The result puts it into the world, and cannot fail.
    pub fn prepare(
        &self,
        world: &World,
        trusted: bool,
    ) -> Result<impl FnOnce(&mut World) + use<>, ReplayError> {
        Replay::check_world(world)?;
        let registry = world.resource::<Registry>();
        registry.check_game(&self.game_name)?;
        if !trusted {
            limits::check_bodies(&self.run.engine, &self.game.cast)?;
        }
        let restore_game = self.game.decode(registry)?;
        let run = self.run.clone().start(world.resource::<Forces>())?;
        Ok(move |world: &mut World| {
            let mut appeared = gravity::restore(world, run, true);
            appeared.extend(restore_game(world));
            gravity::announce(world, appeared);
        })
    }
}

impl Snapshot {
    pub(super) fn new(parts: Parts, trusted: bool) -> Self {
        Self { parts: Arc::new(parts), bookmark: None, trusted }
    }

    /// Takes a snapshot of a world between ticks. The run is not changed by it.
    pub fn capture(world: &mut World) -> Result<Self, ReplayError> {
        let snapshot = Self::new(Parts::capture(world)?, true);
        Ok(Self {
            bookmark: resource::with_recorder(world, super::recorder::Recorder::bookmark).flatten(),
            ..snapshot
        })
    }

    /// Puts a world back to this moment, or leaves it untouched and says why not.
    ///
    /// Bodies and recorded entities keep their entities where they still exist. The rest are
    /// despawned, or spawned with an [`Appeared`](crate::gravity::Appeared) event. If the
    /// snapshot was taken during the running recording, that is shortened to it and goes on. Any
    /// other recording or playback ends.
    pub fn restore(&self, world: &mut World) -> Result<(), ReplayError> {
        let restore = self.parts.prepare(world, self.trusted)?;
        let rewound = self.bookmark.and_then(|bookmark| {
            resource::with_recorder(world, |recorder, world| recorder.rewind(world, bookmark))
        });
        if rewound != Some(true) {
            resource::interrupt(world);
        }
        restore(world);
        if matches!(world.resource::<Replay>().activity, Activity::Recording(_)) {
            super::recorder::listen(world);
        }
        Ok(())
    }

    /// As [`Self::restore`], for netcode that goes back a few ticks of this run to run them again.
    ///
    /// Trails and predictions are kept, and [`Clock::is_rerun`](crate::clock::Clock::is_rerun)
    /// tells the ticks that come again. While the game drives the ticks,
    /// [`OrbitEvent::is_repeat`](crate::gravity::OrbitEvent::is_repeat) tells the events that do.
    pub fn roll_back(&self, world: &mut World) -> Result<(), ReplayError> {
        Replay::check_world(world)?;
        gravity::roll_back(world, |world| self.restore(world))
    }

    /// The number of ticks up to this moment.
    pub fn tick(&self) -> u64 {
        self.parts.run.clock.tick
    }

    /// The world time at this moment.
    pub fn world_time(&self) -> WorldTime {
        self.parts.run.engine.now
    }

    /// The units of its world.
    pub fn units(&self) -> Units {
        self.parts.run.engine.units
    }

    /// The date at world time zero, if there is one.
    pub fn epoch(&self) -> Option<Epoch> {
        self.parts.run.engine.epoch
    }

    /// The name and version of each registered type that it has values of.
    pub fn stored_types(&self) -> impl Iterator<Item = (&str, u32)> {
        let tables = self.parts.game.tables.iter().filter(|table| !table.rows.is_empty());
        tables.map(|table| (&*table.name, table.version))
    }

    /// The name of each body, in the order of creation.
    pub fn body_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.parts.run.engine.bodies.iter().map(|body| &*body.properties.name)
    }

    /// A hash of every bit of it.
    pub fn checksum(&self) -> u64 {
        self.parts.run.engine.hash_swarms(engine::hash(&(&self.parts.run, &self.parts.game)))
    }

    /// The bytes of a save, which is a recording of this one moment.
    pub fn to_bytes(&self) -> Vec<u8> {
        Recording::starting(&self.parts, Packed::of(&self.parts, None)).to_bytes()
    }

    /// Reads a save, or the last snapshot of a replay.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ReplayError> {
        Recording::from_bytes(bytes)?.last_snapshot()
    }

    /// Writes a save. The file is replaced whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), ReplayError> {
        file::save(path.as_ref(), &self.to_bytes())
    }

    /// Reads a save, or the last snapshot of a replay, from a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReplayError> {
        Recording::open(path)?.last_snapshot()
    }

    /// The snapshot as RON, with every bit kept, to read or to compare with another.
    pub fn to_ron(&self) -> String {
        let swarms = self.parts.run.engine.swarms.clone();
        let text = Text { version: file::VERSION, snapshot: &*self.parts, swarms };
        let style = ron::ser::PrettyConfig::new().compact_arrays(false).depth_limit(7);
        ron::ser::to_string_pretty(&text, style).unwrap_or_default()
    }

    /// Reads what [`Self::to_ron`] wrote.
    pub fn from_ron(text: &str) -> Result<Self, ReplayError> {
        limits::check_size(text.len())?;
        let text = text.trim_start_matches('\u{feff}');
        match ron::from_str::<Text<Parts, engine::Swarm>>(text) {
            Ok(Text { version, mut snapshot, swarms }) => {
                snapshot.run.engine.swarms = swarms;
                file::check_version(version).map(|()| Self::new(snapshot, false))
            }
            Err(error) => {
                if let Ok(Text { version, .. }) =
                    ron::from_str::<Text<IgnoredAny, IgnoredAny>>(text)
                {
                    file::check_version(version)?;
                }
                Err(ReplayError::damaged(error))
            }
        }
    }
}
