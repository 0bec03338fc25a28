//! Reading the intervals of a file or a code, which may come from a stranger.

use std::{collections::VecDeque, sync::Arc};

use serde::Deserialize;

use super::bytes::{require, take};
use super::interval::{Inputs, Interval, Keyframe, Timeline};
use super::packed::Packed;
use super::part::Part;
use super::v1::{GameInput, IntervalHead, JournalEntry, KeyframeForm, Origin};
use super::v2::input::Input;
use super::version;
use crate::gravity;
use crate::replay::ReplayError;
use crate::replay::limits::{self, Allowance, Trust};

/// Builds a timeline from the bytes of its intervals, and checks each.
pub(in crate::replay) struct Reader {
    pub allowance: Allowance,
    /// The format version that the header states.
    version: u16,
    trust: Trust,
    origin: Option<Origin>,
    intervals: VecDeque<Arc<Interval>>,
}

impl Reader {
    pub fn new(file_size: u64, version: u16, trust: Trust) -> Result<Self, ReplayError> {
        version::check(version)?;
        let allowance = Allowance::for_file(file_size, trust);
        Ok(Self { allowance, version, trust, origin: None, intervals: VecDeque::new() })
    }

    /// Reads the origin if it is yet to come, and then intervals until the bytes run out.
    pub fn read(&mut self, mut bytes: &[u8]) -> Result<(), ReplayError> {
        self.allowance.spend(bytes.len() as u64)?;
        if self.origin.is_none() {
            self.origin = Some(take(&mut bytes)?);
        }
        while !bytes.is_empty() {
            let interval = self.interval(&mut bytes)?;
            self.intervals.push_back(Arc::new(interval));
        }
        Ok(())
    }

    /// Reads `count` values that are stored as `S` and kept as `T`.
    fn list<'a, S: Deserialize<'a>, T: From<S>>(
        &mut self,
        count: u64,
        bytes: &mut &'a [u8],
    ) -> Result<Vec<T>, ReplayError> {
        self.allowance.spend(count.saturating_mul(size_of::<T>() as u64))?;
        require(count <= bytes.len() as u64, "a list is longer than its bytes")?;
        (0..count).map(|_| take(bytes).map(T::from)).collect()
    }

    fn interval(&mut self, bytes: &mut &[u8]) -> Result<Interval, ReplayError> {
        self.allowance.spend(size_of::<Interval>() as u64)?;
        let head: IntervalHead = take(bytes)?;
        let start = self.intervals.back().map_or(0, |previous| previous.tick);
        let tick = start.checked_add(head.ticks).filter(|&tick| tick < u64::MAX / 2);
        let tick = tick.ok_or_else(|| ReplayError::damaged("a tick is out of range"))?;
        let inputs = Inputs {
            entries: self.list::<JournalEntry<Input>, _>(head.entries, bytes)?,
            game: self.list::<GameInput, _>(head.game_inputs, bytes)?,
        };
        check_inputs(&inputs, start, tick)?;
        let keyframe = match head.keyframe {
            KeyframeForm::Checksums(sums) => Keyframe::Checksums(sums, self.version),
            KeyframeForm::Sections(count) => Keyframe::Whole(self.sections(count, bytes)?),
        };
        let interval = Interval { inputs, tick, keyframe };
        if self.intervals.is_empty() {
            let bare = head.entries == 0 && head.game_inputs == 0;
            require(bare && interval.whole().is_some(), "it does not start with a snapshot")?;
        } else {
            self.trust.check(
                head.ticks,
                limits::TICKS_BETWEEN_SNAPSHOTS,
                "ticks between snapshots",
            )?;
            let before = self.intervals.iter().rev().take_while(|other| other.tick == tick).count();
            let at_this_tick = before as u64 + 1;
            self.trust.check(
                at_this_tick,
                limits::SNAPSHOTS_AT_ONE_TICK,
                "snapshots at one tick",
            )?;
        }
        Ok(interval)
    }

    /// Reads a snapshot. A section with no bytes is shared with the snapshot before.
    fn sections(&mut self, count: u64, bytes: &mut &[u8]) -> Result<Packed, ReplayError> {
        let stored: Vec<(Part, Option<&[u8]>)> = self.list::<(_, _), _>(count, bytes)?;
        require(stored.is_sorted_by(|a, b| a.0 < b.0), "the sections are out of order")?;
        let old = self.intervals.back().and_then(|previous| previous.whole());
        let sections = stored.iter().map(|&(part, bytes)| {
            let bytes = bytes.map(Arc::from).or_else(|| old?.get(part).cloned());
            Ok((part, bytes.ok_or_else(|| ReplayError::damaged("a section is missing"))?))
        });
        let packed = Packed { sections: sections.collect::<Result<_, ReplayError>>()? };
        let mut unchecked =
            packed.sections.iter().zip(&stored).filter(|(_, (_, own))| own.is_some());
        unchecked.try_for_each(|(section, _)| packed.check(section, self.trust))?;
        Ok(packed)
    }

    pub fn finish(self, cut_short: bool) -> Result<Timeline, ReplayError> {
        let origin = self.origin.filter(|_| !self.intervals.is_empty()).ok_or(ReplayError::Cut)?;
        let timeline = Timeline { origin, intervals: self.intervals, cut_short };
        // No checksum covers the version, so the content must bear it out. A file that was cut
        // short may have lost the intervals that raised it.
        let needed = timeline.version();
        if needed > self.version || (needed < self.version && !cut_short) {
            return Err(version::mismatch(self.version, needed));
        }
        Ok(timeline)
    }
}

/// Checks the inputs between the keyframes at the ticks `start` and `end`.
fn check_inputs(
    Inputs { entries, game }: &Inputs,
    start: u64,
    end: u64,
) -> Result<(), ReplayError> {
    let mut ticks =
        entries.iter().map(|entry| entry.tick).chain(game.iter().map(|input| input.tick));
    require(
        ticks.all(|at| (start + 1..=end + 1).contains(&at)),
        "an input lies outside its interval",
    )?;
    let sorted = entries.is_sorted_by_key(|entry| (entry.tick, entry.phase))
        && game.is_sorted_by_key(|input| input.tick);
    require(sorted, "the inputs are out of order")?;
    let has_bad_rate = entries
        .iter()
        .any(|entry| matches!(entry.input, gravity::Input::Rate(rate) if !rate.is_valid()));
    require(!has_bad_rate, "a step or a warp is out of range")
}
