//! Making a recording.

use core::{mem::take, time::Duration};
use std::{path::PathBuf, sync::Arc};

use bevy::prelude::*;

use super::file::writer::{Destination, Writer};
use super::format::{Inputs, Interval, Keyframe};
use super::game::Registry;
use super::snapshot_data::SnapshotData;
use super::{Recording, ReplayError, limits};
use crate::clock::Clock;
use crate::engine;
use crate::gravity::{Journal, OrbitalGravity};

/// How to record. The default keeps everything, in memory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RecordOptions {
    interval: Duration,
    keep: Option<Duration>,
    file: Option<PathBuf>,
}

impl Default for RecordOptions {
    fn default() -> Self {
        Self { interval: Duration::from_secs(5), keep: None, file: None }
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

    /// Also appends to a file, off the main thread. A crash then loses at most one interval.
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

pub(super) struct Recorder {
    pub recording: Recording,
    pub options: RecordOptions,
    /// The inputs since the last keyframe.
    open: Inputs,
    writer: Option<Writer>,
    /// The game time of the last keyframe.
    since: Duration,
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
        let recording = Recording::starting(&SnapshotData::capture(world)?);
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
        Ok(Self { recording, options, open, writer, since })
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

    pub fn is_due(&self, clock: &Clock) -> bool {
        // The nearest tick to the interval, so that 5 s are 300 of the default step.
        clock.game_time().saturating_sub(self.since) + clock.step() / 2 >= self.options.interval
            || clock.tick() - self.recording.last_tick() >= limits::TICKS_BETWEEN_SNAPSHOTS
    }

    /// A keyframe of the present with no inputs yet, or `None` if it would repeat the last keyframe.
    fn present(&mut self, world: &mut World) -> Result<Option<Interval>, ReplayError> {
        let data = SnapshotData::capture(world)?;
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

    pub fn add_keyframe(&mut self, world: &mut World) -> Result<(), ReplayError> {
        let Some(interval) = self.present(world)? else { return Ok(()) };
        let interval = Arc::new(Interval { inputs: take(&mut self.open), ..interval });
        if let Some(writer) = &self.writer {
            writer.append(self.recording.last().clone(), interval.clone());
        }
        self.since = world.resource::<Clock>().game_time();
        let intervals = &mut self.recording.timeline.intervals;
        intervals.push_back(interval);
        if let Some(oldest) = self.options.keep.and_then(|keep| self.since.checked_sub(keep)) {
            // A branch of a short code may hold checksums, and a recording cannot start with those.
            while let Some(next) = (1..intervals.len()).find(|&at| intervals[at].whole().is_some())
                && game_time(&intervals[next]) <= oldest
            {
                intervals.drain(..next);
                Arc::make_mut(&mut intervals[0]).inputs = Inputs::default();
            }
        }
        Ok(())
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
            intervals.truncate(index + 1);
            self.since = game_time(&intervals[index]);
        }
        self.open.entries.truncate(mark.entries);
        self.open.game.truncate(mark.game_inputs);
        true
    }
}
