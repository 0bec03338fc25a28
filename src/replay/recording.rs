use std::{
    collections::{BTreeSet, VecDeque},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use super::{
    ReplayError, Snapshot,
    game::{GameInput, GameName},
    packed::{Checksums, Packed},
    snapshot::Parts,
};
use crate::{
    engine::{Edit, ForceLibrary},
    gravity::{Input, JournalEntry, RestoreError},
    units::WorldTime,
};

/// A run that can be played again: snapshots, and the journal of inputs between them.
///
/// Clones share their data. A recording never changes; recording on, or taking over from a moment
/// of it, makes another.
#[derive(Clone, Debug)]
pub struct Recording {
    pub(super) origin: Origin,
    /// Never empty. The first has a whole snapshot and no inputs.
    pub(super) segments: VecDeque<Arc<Segment>>,
    pub(super) cut_short: bool,
    pub(super) trusted: bool,
}

/// Who made a recording.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Origin {
    pub game: GameName,
    pub release: String,
}

/// A keyframe, and the inputs that lead to it from the one before.
#[derive(Clone, Debug)]
pub(super) struct Segment {
    pub inputs: Inputs,
    pub tick: u64,
    pub keyframe: Keyframe,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Inputs {
    pub entries: Vec<JournalEntry>,
    pub game: Vec<GameInput>,
}

#[derive(Clone, Debug)]
pub(super) enum Keyframe {
    Whole(Packed),
    Checksums(Checksums),
}

impl Segment {
    pub fn whole(&self) -> Option<&Packed> {
        match &self.keyframe {
            Keyframe::Whole(packed) => Some(packed),
            Keyframe::Checksums(_) => None,
        }
    }

    pub fn checksums(&self) -> Checksums {
        match &self.keyframe {
            Keyframe::Whole(packed) => packed.checksums(),
            Keyframe::Checksums(sums) => *sums,
        }
    }
}

impl Recording {
    pub(super) fn starting(parts: &Parts, packed: Packed) -> Self {
        let origin =
            Origin { game: parts.game_name.clone(), release: env!("CARGO_PKG_VERSION").into() };
        let (tick, keyframe) = (parts.run.clock.tick, Keyframe::Whole(packed));
        let segments = [Arc::new(Segment { inputs: Inputs::default(), tick, keyframe })].into();
        Self { origin, segments, cut_short: false, trusted: true }
    }

    /// The name of the game that made it, which is empty if the game gave none.
    pub fn game(&self) -> &str {
        &self.origin.game.name
    }

    /// The version of the game that made it.
    pub fn game_version(&self) -> &str {
        &self.origin.game.version
    }

    /// The release of this crate that made it.
    pub fn release(&self) -> &str {
        &self.origin.release
    }

    /// Whether its file ended early, as after a crash. All up to the last whole block is here.
    pub fn was_cut_short(&self) -> bool {
        self.cut_short
    }

    /// Whether checksums stand in for some of its snapshots, as in a short code.
    pub fn is_abridged(&self) -> bool {
        self.segments.iter().any(|segment| segment.whole().is_none())
    }

    /// Lifts the limits on bodies and on work per tick, for a file that is known to be harmless.
    pub fn trusted(self) -> Self {
        Self { trusted: true, ..self }
    }

    /// The tick that it starts after.
    pub fn first_tick(&self) -> u64 {
        self.segments[0].tick
    }

    /// The tick that it ends with.
    pub fn last_tick(&self) -> u64 {
        self.last().tick
    }

    /// The world times of its first and last whole snapshots.
    pub fn world_times(&self) -> Result<(WorldTime, WorldTime), ReplayError> {
        let time = |index| Ok::<_, ReplayError>(self.packed(index)?.head()?.engine.now);
        Ok((time(0)?, time(self.start_for(u64::MAX))?))
    }

    /// The tick of the last whole snapshot before a world time, or else the first tick. Seek
    /// there and run on to reach that time.
    pub fn tick_before(&self, time: WorldTime) -> u64 {
        let is_before = |packed: &Packed| packed.head().is_ok_and(|head| head.engine.now < time);
        let last = self.segments.iter().rfind(|segment| segment.whole().is_some_and(is_before));
        last.map_or(self.first_tick(), |segment| segment.tick)
    }

    /// The ticks that have a whole snapshot, in order. A short code has only the first.
    pub fn snapshot_ticks(&self) -> impl Iterator<Item = u64> {
        self.segments.iter().filter(|segment| segment.whole().is_some()).map(|segment| segment.tick)
    }

    /// The tick of each edit, change of warp and registered input, in no particular order.
    pub fn input_ticks(&self) -> impl Iterator<Item = u64> {
        self.segments.iter().flat_map(|segment| {
            let Inputs { entries, game } = &segment.inputs;
            let entries = entries.iter().filter(|entry| !matches!(entry.input, Input::EndAt(_)));
            entries.map(|entry| entry.tick).chain(game.iter().map(|input| input.tick))
        })
    }

    /// The names of the game's own forces that playing it takes.
    pub fn forces(&self) -> Result<BTreeSet<String>, ReplayError> {
        let start = self.unpack(0)?.run.engine;
        let entries = self.segments.iter().flat_map(|segment| &segment.inputs.entries);
        let added = entries.filter_map(|entry| match &entry.input {
            Input::Edit(Edit::SetForce(_, force)) => Some(force),
            _ => None,
        });
        let held = start.bodies.iter().flat_map(|body| &body.properties.forces);
        Ok(held.chain(added).map(|force| force.name().to_owned()).collect())
    }

    pub(super) fn check_forces(&self, known: &ForceLibrary) -> Result<(), ReplayError> {
        let missing = self.forces()?.into_iter().find(|name| !known.has(name));
        missing.map_or(Ok(()), |name| Err(RestoreError::UnknownForce(name).into()))
    }

    /// The moment that it starts from.
    pub fn first_snapshot(&self) -> Result<Snapshot, ReplayError> {
        Ok(Snapshot::new(self.unpack(0)?, self.trusted))
    }

    /// Its last whole snapshot.
    pub fn last_snapshot(&self) -> Result<Snapshot, ReplayError> {
        Ok(Snapshot::new(self.unpack(self.start_for(u64::MAX))?, self.trusted))
    }

    /// About how many bytes of memory it takes.
    pub fn memory(&self) -> usize {
        let mut seen = BTreeSet::new();
        let mut total = 0;
        for segment in &self.segments {
            let Inputs { entries, game } = &segment.inputs;
            total += size_of::<Segment>() + size_of_val(&entries[..]) + size_of_val(&game[..]);
            total += game.iter().map(|input| input.bytes.len()).sum::<usize>();
            for section in segment.whole().into_iter().flat_map(|packed| &packed.sections) {
                total += size_of_val(section);
                if seen.insert(section.1.as_ptr()) {
                    total += section.1.len() + 2 * size_of::<usize>();
                }
            }
        }
        total
    }

    pub(super) fn last(&self) -> &Arc<Segment> {
        &self.segments[self.segments.len() - 1]
    }

    /// The index of the last whole snapshot at or before a tick.
    pub(super) fn start_for(&self, tick: u64) -> usize {
        let after = self.segments.partition_point(|segment| segment.tick <= tick);
        (0..after).rfind(|&index| self.segments[index].whole().is_some()).unwrap_or(0)
    }

    pub(super) fn packed(&self, index: usize) -> Result<&Packed, ReplayError> {
        self.segments[index].whole().ok_or_else(|| ReplayError::damaged("a snapshot is missing"))
    }

    pub(super) fn unpack(&self, index: usize) -> Result<Parts, ReplayError> {
        let parts = self.packed(index)?.unpack(&self.origin.game)?;
        if parts.run.clock.tick != self.segments[index].tick {
            return Err(ReplayError::damaged("a snapshot is not of its tick"));
        }
        Ok(parts)
    }

    /// The journal from the keyframe with this index to the next.
    pub(super) fn script(&self, index: usize) -> VecDeque<JournalEntry> {
        let next = self.segments.get(index + 1);
        next.map(|segment| segment.inputs.entries.iter().cloned().collect()).unwrap_or_default()
    }
}
