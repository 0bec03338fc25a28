use std::{path::Path, sync::Arc};

use bevy::prelude::*;

use super::format::{hash_extensions, ron_text};
use super::game::Registry;
use super::limits::Trust;
use super::recorder::{self, Bookmark, Recorder};
use super::snapshot_data::SnapshotData;
use super::{Recording, Replay, ReplayError, ReplayMode, resource};
use crate::units::{Epoch, Units, WorldTime};
use crate::{engine, gravity};

/// All that a run needs to go on, at one moment between ticks. It is cheap to clone.
///
/// A snapshot holds the clock, every body with its integrator step in progress, and the game's registered
/// state. Going on from it gives the same bits as never stopping.
///
/// Take one yourself for a checkpoint, an undo or rollback netcode. That needs `&mut World`. To save to a
/// file from an ordinary system, request [`ReplayCommand::Save`](crate::replay::ReplayCommand::Save)
/// instead.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_orrery::{clock::run_tick, prelude::*};
/// fn try_a_tick_and_undo_it(world: &mut World) -> Result {
///     let checkpoint = Snapshot::capture(world)?;
///     run_tick(world);
///     checkpoint.restore(world)?;
///     Ok(())
/// }
/// ```
///
/// See [Replays](crate::manual::replays#snapshots-and-rollback) in the manual.
#[derive(Clone, Debug)]
pub struct Snapshot {
    data: Arc<SnapshotData>,
    /// Where in the running recording it was taken.
    bookmark: Option<Bookmark>,
    /// Whether it came from this process, and so is exempt from the limits on files.
    trust: Trust,
    /// The troubles that no tick had read. Files do not hold them.
    troubles: Arc<[gravity::Trouble]>,
}

impl Snapshot {
    fn new(data: SnapshotData, trust: Trust) -> Self {
        Self { data: Arc::new(data), bookmark: None, trust, troubles: Arc::default() }
    }

    /// Takes a snapshot of a world between ticks. The run is not changed by it.
    pub fn capture(world: &mut World) -> Result<Self, ReplayError> {
        Replay::check_world(world)?;
        let encoding = world.resource::<Registry>().restored;
        let data = Arc::new(SnapshotData::capture(world, encoding)?);
        let bookmark = resource::with_recorder(world, Recorder::bookmark).flatten();
        let troubles = gravity::unread::troubles(world).cloned().collect();
        Ok(Self { data, bookmark, trust: Trust::Trusted, troubles })
    }

    /// Puts a world back to this moment, or leaves it untouched and says why not.
    ///
    /// Bodies and recorded entities keep their entities where they still exist. The rest are
    /// despawned, or spawned with an [`Appeared`](crate::gravity::Appeared) event. If the
    /// snapshot was taken during the running recording, that is shortened to it and goes on. Any
    /// other recording or playback ends.
    pub fn restore(&self, world: &mut World) -> Result<(), ReplayError> {
        Replay::check_world(world)?;
        let restore = self.data.prepare(world, self.trust)?;
        let rewound = self.bookmark.and_then(|bookmark| {
            resource::with_recorder(world, |recorder, world| recorder.rewind(world, bookmark))
        });
        if rewound != Some(true) {
            resource::interrupt(world);
        }
        restore(world);
        gravity::unread::add_troubles(world, &self.troubles);
        if world.resource::<Replay>().mode() == ReplayMode::Recording {
            recorder::listen(world);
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
        self.data.run.clock.tick
    }

    /// The world time at this moment.
    pub fn world_time(&self) -> WorldTime {
        self.data.run.engine.now
    }

    /// The units of its world.
    pub fn units(&self) -> Units {
        self.data.run.engine.units
    }

    /// The date at world time zero, if there is one.
    pub fn epoch(&self) -> Option<Epoch> {
        self.data.run.engine.epoch
    }

    /// The name and version of each registered type that it has values of.
    pub fn stored_types(&self) -> impl Iterator<Item = (&str, u32)> {
        let tables = self.data.game.tables.iter().filter(|table| !table.rows.is_empty());
        tables.map(|table| (&*table.name, table.version))
    }

    /// The name of each body, in the order of creation.
    pub fn body_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.data.run.engine.all_properties().map(|properties| &*properties.name)
    }

    /// A hash of every bit of it.
    pub fn checksum(&self) -> u64 {
        let SnapshotData { run, game, .. } = &*self.data;
        hash_extensions(run, run.engine.hash_swarms(engine::hash(&(run, game))))
    }

    /// The bytes of a save, which is a recording of this one moment.
    pub fn to_bytes(&self) -> Vec<u8> {
        Recording::starting(&self.data).to_bytes()
    }

    /// Reads a save, or the last snapshot of a replay.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ReplayError> {
        Recording::from_bytes(bytes)?.last_snapshot()
    }

    /// Writes a save. The file is replaced whole or not at all, and is on disk when this returns.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), ReplayError> {
        Recording::starting(&self.data).save(path)
    }

    /// Reads a save, or the last snapshot of a replay, from a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReplayError> {
        Recording::open(path)?.last_snapshot()
    }

    /// The snapshot as RON, with every bit kept, to read or to compare with another.
    pub fn to_ron(&self) -> String {
        ron_text::write(&self.data.game_name, &self.data.run, &self.data.game)
    }

    /// Reads what [`Self::to_ron`] wrote.
    pub fn from_ron(text: &str) -> Result<Self, ReplayError> {
        let (game_name, run, game) = ron_text::read(text)?;
        Ok(Self::new(SnapshotData { game_name, run, game }, Trust::Stranger))
    }
}

impl Recording {
    /// The moment that it starts from.
    pub fn first_snapshot(&self) -> Result<Snapshot, ReplayError> {
        Ok(Snapshot::new(self.unpack(0)?, self.trust))
    }

    /// Its last whole snapshot.
    pub fn last_snapshot(&self) -> Result<Snapshot, ReplayError> {
        Ok(Snapshot::new(self.unpack(self.start_for(u64::MAX))?, self.trust))
    }
}
