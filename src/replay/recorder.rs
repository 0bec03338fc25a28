//! Making a recording.

use core::{
    mem::{replace, take},
    time::Duration,
};
use std::{path::PathBuf, sync::Arc};

use bevy::prelude::*;

use super::file::writer::{Destination, Writer};
use super::format::{Inputs, Interval, Keyframe};
use super::game::Registry;
use super::snapshot_data::SnapshotData;
use super::{Recording, ReplayError, limits};
use crate::clock::Clock;
use crate::encoding::Encoding;
use crate::engine;
use crate::gravity::{Journal, OrbitalGravity};

const DEFAULT_MEMORY: usize = 1 << 30;
/// The limit on memory, divided by this, is what may wait to be written to the file.
const BACKLOG_DIVISOR: usize = 4;

/// How to record. The default keeps everything in memory, up to 1 GiB.
#[derive(Clone, Debug, PartialEq, Eq, Reflect)]
#[reflect(Default)]
#[type_path = "bevy_orrery::replay"]
#[non_exhaustive]
pub struct RecordOptions {
    interval: Duration,
    keep: Option<Duration>,
    memory: usize,
    file: Option<PathBuf>,
}

impl Default for RecordOptions {
    fn default() -> Self {
        Self { interval: Duration::from_secs(5), keep: None, memory: DEFAULT_MEMORY, file: None }
    }
}

impl RecordOptions {
    /// Sets the game time between snapshots: 5 s unless changed, and never over 10,000 ticks.
    pub fn snapshot_every(self, interval: Duration) -> Self {
        Self { interval, ..self }
    }

    /// Keeps in memory only the last stretch of game time, and up to one interval more. A file
    /// still gets everything.
    pub fn keep_last(self, keep: Duration) -> Self {
        Self { keep: Some(keep), ..self }
    }

    /// Sets the bytes of memory that the recording may take: 1 GiB unless changed. Past that, its
    /// oldest snapshots are dropped, down to the last two, with a
    /// [`ReplayNotice::Shortened`](super::ReplayNotice::Shortened). A file still gets everything.
    ///
    /// A quarter as much may wait to be written to the file. Past that, snapshots are put off, with
    /// a [`ReplayNotice::WriterBehind`](super::ReplayNotice::WriterBehind).
    pub fn memory_limit(self, bytes: usize) -> Self {
        Self { memory: bytes, ..self }
    }

    /// Also appends to a file, off the main thread. A crash then loses at most one interval. An old
    /// file of that name stays whole until the start of the recording is on disk.
    pub fn to_file(self, path: impl Into<PathBuf>) -> Self {
        Self { file: Some(path.into()), ..self }
    }

    pub(super) fn open_file(&self) -> Result<Option<Destination>, ReplayError> {
        self.file.as_deref().map(Destination::open).transpose()
    }

    /// The options to start again with after a load has ended the recording. Only one that keeps
    /// its last stretch in memory starts again, since its old content would be dropped anyway.
    pub(super) fn after_a_break(&self) -> Option<Self> {
        (self.keep.is_some() && self.file.is_none()).then(|| self.clone())
    }
}

/// A place in a recording. Its hash of the keyframe and the inputs since then tells it from the
/// same place in another branch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bookmark {
    keyframe_tick: u64,
    entries: usize,
    game_inputs: usize,
    hash: u64,
}

impl Bookmark {
    fn new(
        keyframe: &Interval,
        inputs: &Inputs,
        entries: usize,
        game_inputs: usize,
    ) -> Option<Self> {
        let since = (inputs.entries.get(..entries)?, inputs.game.get(..game_inputs)?);
        let hash = engine::hash(&(keyframe.checksums(), since));
        Some(Self { keyframe_tick: keyframe.tick, entries, game_inputs, hash })
    }
}

/// A bound that a recording has come up against.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bound {
    Memory,
    Backlog,
}

pub(super) struct Recorder {
    pub recording: Recording,
    pub options: RecordOptions,
    /// The inputs since the last keyframe.
    open: Inputs,
    writer: Option<Writer>,
    /// The game time of the last keyframe.
    since: Duration,
    /// [`Recording::memory`], kept up as intervals come and go.
    memory: usize,
    /// The bounds met so far, and how many of them have been reported.
    bounds: Vec<Bound>,
    reported: usize,
}

/// Has the gravity plugin note its inputs from now on.
pub(super) fn listen(world: &mut World) {
    let rate = world.resource::<Clock>().state.rate;
    world.resource_mut::<OrbitalGravity>().journal =
        Journal::Recording { entries: Vec::new(), rate };
}

fn game_time(interval: &Interval) -> Duration {
    let head = interval.whole().and_then(|packed| packed.head().ok());
    Duration::from_micros(head.map_or(0, |head| head.clock.game_micros))
}

impl Recorder {
    /// A recorder that starts from the world as it is.
    pub fn start(
        world: &mut World,
        options: RecordOptions,
        file: Option<Destination>,
    ) -> Result<Self, ReplayError> {
        let recording = Recording::starting(&SnapshotData::capture(world, Encoding::Described)?);
        Self::resume(recording, Inputs::default(), options, file)
    }

    /// A recorder that goes on from the end of `recording` and the `open` inputs after it.
    pub fn resume(
        mut recording: Recording,
        open: Inputs,
        options: RecordOptions,
        file: Option<Destination>,
    ) -> Result<Self, ReplayError> {
        let writer = file.map(|file| Writer::start(file, &recording.timeline)).transpose()?;
        let since = game_time(recording.last());
        recording.timeline.cut_short = false;
        let memory = recording.memory();
        Ok(Self {
            recording,
            options,
            open,
            writer,
            since,
            memory,
            bounds: Vec::new(),
            reported: 0,
        })
    }

    /// Moves the inputs that the gravity plugin has noted into the open interval.
    fn collect(&mut self, world: &mut World) {
        if let Journal::Recording { entries, .. } =
            &mut world.resource_mut::<OrbitalGravity>().journal
        {
            self.open.entries.append(entries);
        }
    }

    pub fn note_inputs(&mut self, world: &World) -> Result<(), ReplayError> {
        let tick = world.resource::<Clock>().tick().saturating_add(1);
        self.open.game.extend(world.resource::<Registry>().capture_inputs(world, tick)?);
        Ok(())
    }

    /// Adds a keyframe if one is due. While the file is behind, that is put off for as long as the
    /// format allows, and then waits for the file.
    pub fn after_tick(&mut self, world: &mut World) -> Result<(), ReplayError> {
        let clock = world.resource::<Clock>();
        // The nearest tick to the interval, so that 5 s are 300 of the default step.
        let is_due = clock.game_time().saturating_sub(self.since) + clock.step() / 2
            >= self.options.interval;
        let is_overdue = clock.tick().saturating_sub(self.recording.last_tick())
            >= limits::TICKS_BETWEEN_SNAPSHOTS;
        if !is_due && !is_overdue {
            return Ok(());
        }
        let most = self.options.memory / BACKLOG_DIVISOR;
        if self.writer.as_ref().is_some_and(|writer| writer.backlog() > most) {
            self.meet(Bound::Backlog);
            match &self.writer {
                Some(writer) if is_overdue => writer.catch_up(most),
                _ => return Ok(()),
            }
        }
        self.add_keyframe(world)
    }

    fn meet(&mut self, bound: Bound) {
        if !self.bounds.contains(&bound) {
            self.bounds.push(bound);
        }
    }

    /// The bounds that the recording has met, each once.
    pub fn take_bounds(&mut self) -> Vec<Bound> {
        self.bounds[replace(&mut self.reported, self.bounds.len())..].to_vec()
    }

    /// A keyframe of the present with no inputs yet, or `None` if it would repeat the last keyframe.
    fn present(&mut self, world: &mut World) -> Result<Option<Interval>, ReplayError> {
        let data = SnapshotData::capture(world, Encoding::Described)?;
        self.collect(world);
        let last = self.recording.last();
        let (tick, packed) = (data.run.clock.tick, data.pack(last.whole()));
        let news = tick != last.tick || !self.open.entries.is_empty();
        Ok(news.then(|| Interval {
            inputs: Inputs::default(),
            tick,
            keyframe: Keyframe::Whole(packed),
        }))
    }

    fn add_keyframe(&mut self, world: &mut World) -> Result<(), ReplayError> {
        let Some(interval) = self.present(world)? else { return Ok(()) };
        let interval = Arc::new(Interval { inputs: take(&mut self.open), ..interval });
        let previous = Some(self.recording.last());
        if let Some(writer) = &self.writer {
            writer.append(previous, &interval);
        }
        self.memory += interval.memory_after(previous);
        self.since = world.resource::<Clock>().game_time();
        self.recording.timeline.intervals.push_back(interval);
        self.trim();
        Ok(())
    }

    /// Drops the start of the recording, as far as the options ask.
    fn trim(&mut self) {
        let oldest = self.options.keep.and_then(|keep| self.since.checked_sub(keep));
        loop {
            let intervals = self.recording.intervals();
            // A branch of a short code may hold checksums, and a recording cannot start with those.
            let next = (1..intervals.len()).find(|&at| intervals[at].whole().is_some());
            let Some(next) = next else { return };
            if oldest.is_none_or(|oldest| game_time(&intervals[next]) > oldest) {
                if self.memory <= self.options.memory || next + 1 == intervals.len() {
                    return;
                }
                self.meet(Bound::Memory);
            }
            let timeline = &mut self.recording.timeline;
            let dropped = timeline.pairs().take(next + 1).map(|(old, new)| new.memory_after(old));
            self.memory = self.memory.saturating_sub(dropped.sum());
            timeline.intervals.drain(..next);
            Arc::make_mut(&mut timeline.intervals[0]).inputs = Inputs::default();
            self.memory += timeline.intervals[0].memory_after(None);
        }
    }

    /// The recording so far, with a keyframe of the present at its end.
    pub fn up_to_now(&mut self, world: &mut World) -> Result<Recording, ReplayError> {
        let end = self.present(world)?;
        let end = end.map(|end| Arc::new(Interval { inputs: self.open.clone(), ..end }));
        let mut recording = self.recording.clone();
        recording.timeline.intervals.extend(end);
        Ok(recording)
    }

    /// The first failure of the file, once. The recording goes on in memory.
    pub fn file_error(&self) -> Option<ReplayError> {
        self.writer.as_ref()?.take_error()
    }

    /// Ends with a keyframe of the present, and waits until the file is whole.
    pub fn finish(mut self, world: &mut World) -> (Recording, Result<(), ReplayError>) {
        // With no journal the game has replaced the clock or the sky, and the present is of another run.
        let is_own =
            matches!(world.resource::<OrbitalGravity>().journal, Journal::Recording { .. });
        let result = if is_own { self.add_keyframe(world) } else { Ok(()) };
        world.resource_mut::<OrbitalGravity>().journal = Journal::Off;
        let written = self.writer.map_or(Ok(()), Writer::finish);
        (self.recording, result.and(written))
    }

    pub fn bookmark(&mut self, world: &mut World) -> Option<Bookmark> {
        self.collect(world);
        Bookmark::new(
            self.recording.last(),
            &self.open,
            self.open.entries.len(),
            self.open.game.len(),
        )
    }

    /// Drops all that came after a bookmark. Returns false if this recording has no such place.
    pub fn rewind(&mut self, world: &mut World, mark: Bookmark) -> bool {
        self.collect(world);
        let intervals = &mut self.recording.timeline.intervals;
        let after = |index: usize| intervals.get(index + 1).map_or(&self.open, |next| &next.inputs);
        let Some(index) = (0..intervals.len()).rfind(|&index| {
            intervals[index].tick == mark.keyframe_tick
                && Bookmark::new(&intervals[index], after(index), mark.entries, mark.game_inputs)
                    == Some(mark)
        }) else {
            return false;
        };
        if let Some(next) = intervals.get(index + 1) {
            self.open = next.inputs.clone();
            if let Some(writer) = &self.writer {
                writer.drop_last(intervals.len() - index - 1);
            }
            let dropped = intervals.range(index..).zip(intervals.range(index + 1..));
            let dropped = dropped.map(|(old, new)| new.memory_after(Some(old)));
            self.memory = self.memory.saturating_sub(dropped.sum());
            intervals.truncate(index + 1);
            self.since = game_time(&intervals[index]);
        }
        self.open.entries.truncate(mark.entries);
        self.open.game.truncate(mark.game_inputs);
        true
    }
}
