use std::collections::{BTreeSet, VecDeque};

use std::io::{self, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use bevy::log::warn;

use super::budget::{self, Budget};
use super::file::{blocks, code, saver};
use super::format::{Inputs, Interval, Keyframe, Origin, Packed, Timeline};
use super::limits::{self, Trust};
use super::snapshot_data::SnapshotData;
use super::{CodeKind, ReplayError};
use crate::engine::{Edit, EditError, ForceLibrary, NamedForce, NamedTerrain};
use crate::gravity::{Input, JournalEntry, RestoreError};
use crate::units::WorldTime;
use crate::{disk, text};

/// A run that can be played again: snapshots, and the journal of inputs between them.
///
/// The [`Replay`](crate::replay::Replay) resource makes recordings and plays them. Use this type to keep
/// one or to pass it on: write it to a file, turn it into a line of text that players can share, or race
/// against it as a [`Ghost`](crate::replay::Ghost).
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_orrery::{prelude::*, replay::CodeKind};
/// fn share(world: &mut World) -> Result<String> {
///     Ok(Recording::capture(world)?.to_code(CodeKind::Short))
/// }
///
/// fn watch(pasted: &str, replay: &mut Replay) -> Result {
///     replay.request(ReplayCommand::Play(Recording::from_code(pasted)?));
///     Ok(())
/// }
/// ```
///
/// Clones share their data. A recording never changes; recording on, or taking over from a moment
/// of it, makes another. See [Replays](crate::manual::replays) in the manual.
#[derive(Clone, Debug)]
pub struct Recording {
    pub(super) timeline: Timeline,
    pub(super) trust: Trust,
    /// The work that one pass through it may take.
    work_limit: u64,
}

impl Recording {
    /// A recording of one moment.
    pub(super) fn starting(data: &SnapshotData) -> Self {
        let origin =
            Origin { game: data.game_name.clone(), release: env!("CARGO_PKG_VERSION").into() };
        let (tick, keyframe) = (data.run.clock.tick, Keyframe::Whole(data.pack(None)));
        let intervals = [Arc::new(Interval { inputs: Inputs::default(), tick, keyframe })].into();
        let timeline = Timeline { origin, intervals, cut_short: false };
        Self { timeline, trust: Trust::Trusted, work_limit: u64::MAX }
    }

    /// A recording that was read from outside, if its first snapshot holds together.
    fn checked(timeline: Timeline, size: u64, trust: Trust) -> Result<Self, ReplayError> {
        let recording = Self { timeline, trust, work_limit: trust.limit(budget::for_file(size)) };
        recording.unpack(0)?;
        Ok(recording)
    }

    /// The bytes of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        if let Err(error) = blocks::write(&self.timeline, &mut bytes) {
            warn!("the bytes of a recording are cut short: {error}");
        }
        bytes
    }

    /// Reads the bytes of a file. If they end early, all up to the last whole block is read and
    /// [`Self::was_cut_short`] says so.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ReplayError> {
        Self::read_bytes(bytes, Trust::Stranger)
    }

    /// As [`Self::from_bytes`], with [no limits](Self::open_trusted).
    pub fn from_bytes_trusted(bytes: &[u8]) -> Result<Self, ReplayError> {
        Self::read_bytes(bytes, Trust::Trusted)
    }

    fn read_bytes(bytes: &[u8], trust: Trust) -> Result<Self, ReplayError> {
        let size = bytes.len() as u64;
        Self::checked(blocks::read(bytes, size, trust, ReplayError::damaged)?, size, trust)
    }

    /// The recording as one line of text, to paste into a chat.
    pub fn to_code(&self, kind: CodeKind) -> String {
        code::write(&self.timeline, kind)
    }

    /// Reads a code. Spaces and line breaks in it, and text around it, do no harm.
    pub fn from_code(text: &str) -> Result<Self, ReplayError> {
        Self::read_code(text, Trust::Stranger)
    }

    fn read_code(text: &str, trust: Trust) -> Result<Self, ReplayError> {
        Self::checked(code::read(text, trust)?, text.len() as u64, trust)
    }

    /// Writes it to a file, which is replaced whole or not at all. The file of a running recording
    /// is refused.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), ReplayError> {
        let path = path.as_ref();
        saver::wait_for(path);
        self.write_file(path).map_err(|error| ReplayError::io(path, &error))
    }

    pub(super) fn write_file(&self, path: &Path) -> io::Result<()> {
        disk::replace(path, |file| blocks::write(&self.timeline, file))
    }

    /// Reads a replay or a save, or a code that was saved as text.
    ///
    /// A file that was cut short opens up to its last whole block, with a warning in the log. One
    /// that this process is still saving is waited for.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReplayError> {
        Self::read_file(path.as_ref(), Trust::Stranger)
    }

    /// As [`Self::open`], with no limit on memory or on work: for a file that the game wrote itself.
    pub fn open_trusted(path: impl AsRef<Path>) -> Result<Self, ReplayError> {
        Self::read_file(path.as_ref(), Trust::Trusted)
    }

    fn read_file(path: &Path, trust: Trust) -> Result<Self, ReplayError> {
        saver::wait_for(path);
        let failed = |error| ReplayError::io(path, &error);
        let ((mut file, known), mut bytes) = (disk::open(path).map_err(failed)?, Vec::new());
        file.by_ref().take(1).read_to_end(&mut bytes).map_err(failed)?;
        let (is_binary, size) = (bytes == blocks::SIGNATURE[..1], known.unwrap_or(0));
        let recording = if is_binary && known.is_some() {
            let source = bytes.as_slice().chain(BufReader::new(file));
            Self::checked(blocks::read(source, size, trust, failed)?, size, trust)?
        } else {
            // A text is needed whole, and a pipe tells its size only by ending.
            let most = if is_binary { limits::UNCHECKED_BYTES } else { text::FILE_BYTES };
            let most = if known.is_some() { trust.limit(most) } else { most };
            limits::check(size, most, "bytes in a file")?;
            file.take(most).read_to_end(&mut bytes).map_err(failed)?;
            limits::check(bytes.len() as u64, most, "bytes in a file")?;
            match Self::read_bytes(&bytes, trust) {
                Err(ReplayError::NotAReplay) => {
                    let text = text::decode(&bytes).map_err(|_| ReplayError::NotAReplay)?;
                    Self::read_code(&text, trust)?
                }
                result => result?,
            }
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

    /// Lifts the limits on bodies and on work, for a file that is known to be harmless.
    pub fn trusted(self) -> Self {
        Self { trust: Trust::Trusted, work_limit: u64::MAX, ..self }
    }

    /// Sets the work that a playback, a ghost or [`Self::verify`] may take before it is refused, in
    /// pairs of bodies computed. Ten million take about a second.
    ///
    /// Unless it is trusted, a file starts with 30 million and 2,500 for each of its bytes. Ticks
    /// of ordinary cost that run at the pace of a game's frames do not count.
    pub fn with_work_limit(self, pairs: u64) -> Self {
        Self { work_limit: pairs, ..self }
    }

    pub(super) fn budget(&self) -> Budget {
        Budget::new(self.work_limit)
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
        Ok(self.stored_forces()?.0.iter().map(|force| force.name().to_owned()).collect())
    }

    /// The forces and the terrains that it starts with, and those that its edits set.
    fn stored_forces(&self) -> Result<(Vec<NamedForce>, Vec<NamedTerrain>), ReplayError> {
        let start = self.unpack(0)?.run.engine;
        let entries = self.intervals().iter().flat_map(|interval| &interval.inputs.entries);
        let shaped = entries.clone().filter_map(|entry| match &entry.input {
            Input::Edit(Edit::SetGround(_, ground)) => Some(&**ground),
            _ => None,
        });
        let grounds =
            start.all_properties().map(|properties| &properties.surface.ground).chain(shaped);
        let terrains = grounds.filter_map(|ground| ground.terrain().cloned()).collect();
        let added = entries.filter_map(|entry| match &entry.input {
            Input::Edit(Edit::SetForce(_, force)) => Some(force),
            _ => None,
        });
        let held = start.all_properties().flat_map(|properties| &properties.forces);
        Ok((held.chain(added).cloned().collect(), terrains))
    }

    pub(super) fn check_forces(&self, known: &ForceLibrary) -> Result<(), ReplayError> {
        let (forces, terrains) = self.stored_forces()?;
        for mut terrain in terrains {
            known.revive_terrain(&mut terrain).map_err(RestoreError::Terrain)?;
        }
        for mut force in forces {
            known.revive(&mut force).map_err(|error| match error {
                EditError::ForceParameters(name, why) => RestoreError::ForceParameters(name, why),
                _ => RestoreError::UnknownForce(force.name().into()),
            })?;
        }
        Ok(())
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
        let (run, game) = self.packed(index)?.unpack(self.trust)?;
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
