use std::collections::{BTreeSet, VecDeque};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use bevy::log::warn;

use super::file::{blocks, code};
use super::format::{Inputs, Interval, Keyframe, Origin, Packed, Timeline};
use super::snapshot_data::SnapshotData;
use super::{CodeKind, ReplayError, limits};
use crate::engine::{Edit, ForceLibrary};
use crate::gravity::{Input, JournalEntry, RestoreError};
use crate::units::WorldTime;
use crate::{disk, text};

/// A run that can be played again: snapshots, and the journal of inputs between them.
///
/// Clones share their data. A recording never changes; recording on, or taking over from a moment
/// of it, makes another.
#[derive(Clone, Debug)]
pub struct Recording {
    pub(super) timeline: Timeline,
    /// Whether it is exempt from the limits on bodies and on work.
    pub(super) trusted: bool,
}

impl Recording {
    /// A recording of one moment.
    pub(super) fn starting(data: &SnapshotData) -> Self {
        let origin =
            Origin { game: data.game_name.clone(), release: env!("CARGO_PKG_VERSION").into() };
        let (tick, keyframe) = (data.run.clock.tick, Keyframe::Whole(data.pack(None)));
        let intervals = [Arc::new(Interval { inputs: Inputs::default(), tick, keyframe })].into();
        Self { timeline: Timeline { origin, intervals, cut_short: false }, trusted: true }
    }

    /// A recording that was read from outside, if its first snapshot holds together.
    fn checked(timeline: Timeline) -> Result<Self, ReplayError> {
        let recording = Self { timeline, trusted: false };
        recording.unpack(0)?;
        Ok(recording)
    }

    /// The bytes of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        blocks::write(&self.timeline)
    }

    /// Reads the bytes of a file. If they end early, all up to the last whole block is read and
    /// [`Self::was_cut_short`] says so.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ReplayError> {
        Self::checked(blocks::read(bytes)?)
    }

    /// The recording as one line of text, to paste into a chat.
    pub fn to_code(&self, kind: CodeKind) -> String {
        code::write(&self.timeline, kind)
    }

    /// Reads a code. Spaces and line breaks in it, and text around it, do no harm.
    pub fn from_code(text: &str) -> Result<Self, ReplayError> {
        Self::checked(code::read(text)?)
    }

    /// Writes it to a file, which is replaced whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), ReplayError> {
        let path = path.as_ref();
        disk::write_atomically(path, &self.to_bytes())
            .map_err(|error| ReplayError::io(path, &error))
    }

    /// Reads a replay or a save, or a code that was saved as text.
    ///
    /// A file that was cut short opens up to its last whole block, with a warning in the log.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReplayError> {
        let path = path.as_ref();
        let failed = |error| ReplayError::io(path, &error);
        let file = File::open(path).map_err(failed)?;
        let mut bytes = Vec::new();
        (&file).take(1).read_to_end(&mut bytes).map_err(failed)?;
        let most =
            if bytes == blocks::SIGNATURE[..1] { limits::FILE_BYTES } else { text::FILE_BYTES };
        limits::check(file.metadata().map_err(failed)?.len(), most, "bytes in a file")?;
        file.take(most).read_to_end(&mut bytes).map_err(failed)?;
        limits::check(bytes.len() as u64, most, "bytes in a file")?;
        let recording = match Self::from_bytes(&bytes) {
            Err(ReplayError::NotAReplay) => {
                Self::from_code(&text::decode(&bytes).map_err(|_| ReplayError::NotAReplay)?)?
            }
            result => result?,
        };
        if recording.was_cut_short() {
            warn!("{} was cut short, and ends at tick {}", path.display(), recording.last_tick());
        }
        Ok(recording)
    }

    /// The name of the game that made it, which is empty if the game gave none.
    pub fn game(&self) -> &str {
        &self.timeline.origin.game.name
    }

    /// The version of the game that made it.
    pub fn game_version(&self) -> &str {
        &self.timeline.origin.game.version
    }

    /// The release of this crate that made it.
    pub fn release(&self) -> &str {
        &self.timeline.origin.release
    }

    /// Whether its file ended early, as after a crash. All up to the last whole block is here.
    pub fn was_cut_short(&self) -> bool {
        self.timeline.cut_short
    }

    /// Whether checksums stand in for some of its snapshots, as in a short code.
    pub fn is_abridged(&self) -> bool {
        self.intervals().iter().any(|interval| interval.whole().is_none())
    }

    /// Lifts the limits on bodies and on work per tick, for a file that is known to be harmless.
    pub fn trusted(self) -> Self {
        Self { trusted: true, ..self }
    }

    /// The tick that it starts after.
    pub fn first_tick(&self) -> u64 {
        self.intervals()[0].tick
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
        let last =
            self.intervals().iter().rfind(|interval| interval.whole().is_some_and(is_before));
        last.map_or(self.first_tick(), |interval| interval.tick)
    }

    /// The ticks that have a whole snapshot, in order. A short code has only the first.
    pub fn snapshot_ticks(&self) -> impl Iterator<Item = u64> {
        self.intervals()
            .iter()
            .filter(|interval| interval.whole().is_some())
            .map(|interval| interval.tick)
    }

    /// The tick of each edit, change of warp and registered input, in no particular order.
    pub fn input_ticks(&self) -> impl Iterator<Item = u64> {
        self.intervals().iter().flat_map(|interval| {
            let Inputs { entries, game } = &interval.inputs;
            let entries = entries.iter().filter(|entry| !matches!(entry.input, Input::EndAt(_)));
            entries.map(|entry| entry.tick).chain(game.iter().map(|input| input.tick))
        })
    }

    /// The names of the game's own forces that playing it takes.
    pub fn forces(&self) -> Result<BTreeSet<String>, ReplayError> {
        let start = self.unpack(0)?.run.engine;
        let entries = self.intervals().iter().flat_map(|interval| &interval.inputs.entries);
        let added = entries.filter_map(|entry| match &entry.input {
            Input::Edit(Edit::SetForce(_, force)) => Some(force),
            _ => None,
        });
        let held = start.all_properties().flat_map(|properties| &properties.forces);
        Ok(held.chain(added).map(|force| force.name().to_owned()).collect())
    }

    pub(super) fn check_forces(&self, known: &ForceLibrary) -> Result<(), ReplayError> {
        let missing = self.forces()?.into_iter().find(|name| !known.has(name));
        missing.map_or(Ok(()), |name| Err(RestoreError::UnknownForce(name).into()))
    }

    /// About how many bytes of memory it takes.
    pub fn memory(&self) -> usize {
        self.timeline.memory()
    }

    pub(super) fn intervals(&self) -> &VecDeque<Arc<Interval>> {
        &self.timeline.intervals
    }

    pub(super) fn last(&self) -> &Arc<Interval> {
        &self.intervals()[self.intervals().len() - 1]
    }

    /// The index of the last whole snapshot at or before a tick.
    pub(super) fn start_for(&self, tick: u64) -> usize {
        let after = self.intervals().partition_point(|interval| interval.tick <= tick);
        (0..after).rfind(|&index| self.intervals()[index].whole().is_some()).unwrap_or(0)
    }

    pub(super) fn packed(&self, index: usize) -> Result<&Packed, ReplayError> {
        self.intervals()[index].whole().ok_or_else(|| ReplayError::damaged("a snapshot is missing"))
    }

    pub(super) fn unpack(&self, index: usize) -> Result<SnapshotData, ReplayError> {
        let (run, game) = self.packed(index)?.unpack()?;
        if run.clock.tick != self.intervals()[index].tick {
            return Err(ReplayError::damaged("a snapshot is not of its tick"));
        }
        Ok(SnapshotData { game_name: self.timeline.origin.game.clone(), run, game })
    }

    /// The journal from the keyframe with this index to the next.
    pub(super) fn script(&self, index: usize) -> VecDeque<JournalEntry> {
        let next = self.intervals().get(index + 1);
        next.map(|interval| interval.inputs.entries.iter().cloned().collect()).unwrap_or_default()
    }
}
