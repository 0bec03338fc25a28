//! A recording as a chain of intervals, and the bytes of one, which files and codes share.

use std::collections::VecDeque;
use std::sync::Arc;

use super::bytes::put;
use super::packed::Packed;
use super::v1::{Checksums, GameInput, IntervalHead, JournalEntry, KeyframeForm, Origin};
use super::v2::input::{Input, input_version};
use super::version::{self, V1};
use crate::encoding::{self, Encoding};
use crate::gravity;

/// All that a file or a code holds.
#[derive(Clone, Debug)]
pub(in crate::replay) struct Timeline {
    pub origin: Origin,
    /// Never empty. The first has a whole snapshot and no inputs.
    pub intervals: VecDeque<Arc<Interval>>,
    /// Whether its file lacked the end mark.
    pub cut_short: bool,
}

/// The inputs after one keyframe, and the next keyframe, which they lead to.
#[derive(Clone, Debug)]
pub(in crate::replay) struct Interval {
    pub inputs: Inputs,
    /// The tick of the keyframe.
    pub tick: u64,
    pub keyframe: Keyframe,
}

#[derive(Clone, Debug, Default)]
pub(in crate::replay) struct Inputs {
    pub entries: Vec<gravity::JournalEntry>,
    pub game: Vec<GameInput>,
}

#[derive(Clone, Debug)]
pub(in crate::replay) enum Keyframe {
    Whole(Packed),
    /// A short code's stand-in for a snapshot, with the format version of that code.
    Checksums(Checksums, u16),
}

impl Timeline {
    /// The lowest format version that can hold it.
    pub fn version(&self) -> u16 {
        self.pairs().map(|(previous, interval)| interval.version_after(previous)).fold(V1, u16::max)
    }

    /// Each interval, after the one before it if there is one.
    pub fn pairs(&self) -> impl Iterator<Item = (Option<&Arc<Interval>>, &Arc<Interval>)> {
        [None].into_iter().chain(self.intervals.iter().map(Some)).zip(&self.intervals)
    }

    /// About how many bytes of memory it takes. A shared section counts once.
    pub fn memory(&self) -> usize {
        self.pairs().map(|(previous, interval)| interval.memory_after(previous)).sum()
    }
}

impl Interval {
    /// Its snapshot, unless checksums stand in for that.
    pub fn whole(&self) -> Option<&Packed> {
        match &self.keyframe {
            Keyframe::Whole(packed) => Some(packed),
            Keyframe::Checksums(..) => None,
        }
    }

    pub fn checksums(&self) -> Checksums {
        match &self.keyframe {
            Keyframe::Whole(packed) => packed.checksums(),
            Keyframe::Checksums(sums, _) => *sums,
        }
    }

    /// The encoding that a snapshot needs to be compared with its keyframe.
    pub fn encoding(&self) -> Encoding {
        let is_described = match &self.keyframe {
            Keyframe::Whole(packed) => packed.has_described_game(),
            Keyframe::Checksums(_, version) => *version > V1,
        };
        if is_described { Encoding::Described } else { Encoding::Bare }
    }

    /// The lowest format version that can hold what it adds to `previous`.
    pub fn version_after(&self, previous: Option<&Arc<Self>>) -> u16 {
        let keyframe = match &self.keyframe {
            Keyframe::Whole(packed) => packed.version_after(previous.and_then(|old| old.whole())),
            Keyframe::Checksums(_, version) => *version,
        };
        let Inputs { entries, game } = &self.inputs;
        let game = version::needing(game.iter().any(|input| encoding::is_described(&input.bytes)));
        entries.iter().map(|entry| input_version(&entry.input)).fold(keyframe.max(game), u16::max)
    }

    /// About how many bytes of memory it adds to `previous`.
    pub fn memory_after(&self, previous: Option<&Arc<Self>>) -> usize {
        let (Inputs { entries, game }, old) = (&self.inputs, previous.and_then(|old| old.whole()));
        size_of::<Self>()
            + size_of_val(&entries[..])
            + size_of_val(&game[..])
            + game.iter().map(|input| input.bytes.len()).sum::<usize>()
            + self.whole().map_or(0, |packed| packed.memory_after(old))
    }

    /// Appends its bytes. A section that `previous` has too is only named. With `short`, checksums
    /// stand in for the snapshot.
    pub fn write(&self, out: &mut Vec<u8>, previous: Option<&Arc<Self>>, short: bool) {
        let Inputs { entries, game } = &self.inputs;
        let whole = self.whole().filter(|_| !short);
        let head = IntervalHead {
            ticks: self.tick - previous.map_or(0, |previous| previous.tick),
            entries: entries.len() as u64,
            game_inputs: game.len() as u64,
            keyframe: match whole {
                Some(packed) => KeyframeForm::Sections(packed.sections.len() as u64),
                None => KeyframeForm::Checksums(self.checksums()),
            },
        };
        put(out, &head);
        entries.iter().for_each(|entry| put(out, &JournalEntry::<Input>::from(entry)));
        game.iter().for_each(|input| put(out, input));
        let old = previous.and_then(|previous| previous.whole());
        for (part, bytes) in whole.into_iter().flat_map(|packed| &packed.sections) {
            let same = old.and_then(|old| old.get(*part)) == Some(bytes);
            put(out, &(part, (!same).then_some(&**bytes)));
        }
    }
}
