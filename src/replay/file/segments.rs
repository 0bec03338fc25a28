//! A segment as bytes, which files and codes share.

use std::{collections::VecDeque, sync::Arc};

use serde::{Deserialize, Serialize};

use super::limits::{self, Allowance};
use crate::{
    gravity::{Input, JournalEntry},
    replay::{
        Recording, ReplayError,
        game::GameInput,
        packed::{Checksums, Packed, Part, check_section},
        recording::{Inputs, Keyframe, Origin, Segment},
    },
};

/// The fixed part of a segment. Its counts come before their lists, to be checked first.
#[derive(Serialize, Deserialize)]
struct Head {
    /// Since the segment before, or since zero.
    ticks: u64,
    entries: u64,
    game_inputs: u64,
    keyframe: Form,
}

#[derive(Serialize, Deserialize)]
enum Form {
    Sections(u64),
    Checksums(Checksums),
}

pub(super) fn put(out: &mut Vec<u8>, value: &impl Serialize) {
    // Only a game's own types can fail to serialise, and they are bytes by now.
    *out = postcard::to_extend(value, core::mem::take(out)).unwrap_or_default();
}

/// Appends a segment. A section that `previous` has too is only named. With `short`, checksums
/// stand in for the snapshot.
pub(super) fn write(out: &mut Vec<u8>, segment: &Segment, previous: Option<&Segment>, short: bool) {
    let Inputs { entries, game } = &segment.inputs;
    let whole = segment.whole().filter(|_| !short);
    let head = Head {
        ticks: segment.tick - previous.map_or(0, |previous| previous.tick),
        entries: entries.len() as u64,
        game_inputs: game.len() as u64,
        keyframe: match whole {
            Some(packed) => Form::Sections(packed.sections.len() as u64),
            None => Form::Checksums(segment.checksums()),
        },
    };
    put(out, &head);
    entries.iter().for_each(|entry| put(out, entry));
    game.iter().for_each(|input| put(out, input));
    for (part, bytes) in whole.into_iter().flat_map(|packed| &packed.sections) {
        let same = previous.and_then(Segment::whole).and_then(|old| old.get(*part)) == Some(bytes);
        put(out, &(part, (!same).then_some(&**bytes)));
    }
}

fn take<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> Result<T, ReplayError> {
    let (value, rest) = postcard::take_from_bytes(bytes).map_err(ReplayError::damaged)?;
    *bytes = rest;
    Ok(value)
}

fn require(holds: bool, fault: &str) -> Result<(), ReplayError> {
    holds.then_some(()).ok_or_else(|| ReplayError::damaged(fault))
}

/// Builds a recording from segments, checking each.
pub(super) struct Reader {
    pub allowance: Allowance,
    origin: Option<Origin>,
    segments: VecDeque<Arc<Segment>>,
}

impl Reader {
    pub fn new(file_size: usize) -> Result<Self, ReplayError> {
        limits::check_size(file_size)?;
        Ok(Self {
            allowance: Allowance::for_file(file_size),
            origin: None,
            segments: VecDeque::new(),
        })
    }

    /// Reads the origin if it is yet to come, and then segments until the bytes run out.
    pub fn read(&mut self, mut bytes: &[u8]) -> Result<(), ReplayError> {
        self.allowance.spend(bytes.len() as u64)?;
        if self.origin.is_none() {
            self.origin = Some(take(&mut bytes)?);
        }
        while !bytes.is_empty() {
            let segment = self.segment(&mut bytes)?;
            self.segments.push_back(Arc::new(segment));
        }
        Ok(())
    }

    fn list<'a, T: Deserialize<'a>>(
        &mut self,
        count: u64,
        bytes: &mut &'a [u8],
    ) -> Result<Vec<T>, ReplayError> {
        self.allowance.spend(count.saturating_mul(size_of::<T>() as u64))?;
        (0..count).map(|_| take(bytes)).collect()
    }

    fn segment(&mut self, bytes: &mut &[u8]) -> Result<Segment, ReplayError> {
        self.allowance.spend(size_of::<Segment>() as u64)?;
        let head: Head = take(bytes)?;
        let previous = self.segments.back().cloned();
        let start = previous.as_ref().map_or(0, |previous| previous.tick);
        let tick = start.checked_add(head.ticks).filter(|&tick| tick < u64::MAX / 2);
        let tick = tick.ok_or_else(|| ReplayError::damaged("a tick is out of range"))?;

        let entries: Vec<JournalEntry> = self.list(head.entries, bytes)?;
        let game: Vec<GameInput> = self.list(head.game_inputs, bytes)?;
        let mut ticks =
            entries.iter().map(|entry| entry.tick).chain(game.iter().map(|input| input.tick));
        require(
            ticks.all(|at| (start + 1..=tick + 1).contains(&at)),
            "an input lies outside its interval",
        )?;
        let sorted =
            entries.is_sorted_by_key(|e| (e.tick, e.phase)) && game.is_sorted_by_key(|i| i.tick);
        require(sorted, "the inputs are out of order")?;
        let valid =
            |entry: &JournalEntry| !matches!(entry.input, Input::Rate(rate) if !rate.is_valid());
        require(entries.iter().all(valid), "a step or a warp is out of range")?;

        let keyframe = match head.keyframe {
            Form::Checksums(sums) => Keyframe::Checksums(sums),
            Form::Sections(count) => {
                let stored: Vec<(Part, Option<&[u8]>)> = self.list(count, bytes)?;
                require(stored.is_sorted_by(|a, b| a.0 < b.0), "the sections are out of order")?;
                let old = previous.as_ref().and_then(|previous| previous.whole());
                let sections = stored.into_iter().map(|(part, bytes)| match bytes.map(Arc::from) {
                    Some(bytes) => check_section(part, &bytes).map(|()| (part, bytes)),
                    None => (old.and_then(|old| Some((part, old.get(part)?.clone()))))
                        .ok_or_else(|| ReplayError::damaged("a section is missing")),
                });
                Keyframe::Whole(Packed { sections: sections.collect::<Result<_, _>>()? })
            }
        };
        let segment = Segment { inputs: Inputs { entries, game }, tick, keyframe };
        if previous.is_some() {
            limits::check(head.ticks, limits::TICKS_BETWEEN_SNAPSHOTS, "ticks between snapshots")?;
            let before = self.segments.iter().rev().take_while(|other| other.tick == tick).count();
            limits::check(
                before as u64 + 1,
                limits::SNAPSHOTS_AT_ONE_TICK,
                "snapshots at one tick",
            )?;
        } else {
            let bare = head.entries == 0 && head.game_inputs == 0;
            require(bare && segment.whole().is_some(), "it does not start with a snapshot")?;
        }
        Ok(segment)
    }

    pub fn finish(self, cut_short: bool) -> Result<Recording, ReplayError> {
        let origin = self.origin.filter(|_| !self.segments.is_empty()).ok_or(ReplayError::Cut)?;
        let recording = Recording { origin, segments: self.segments, cut_short, trusted: false };
        recording.unpack(0)?;
        Ok(recording)
    }
}

/// Decompresses within the allowance, which is charged when the result is read.
pub(super) fn inflate(compressed: &[u8], allowance: &Allowance) -> Result<Vec<u8>, ReplayError> {
    let limit = limits::BLOCK_BYTES.min(allowance.left());
    let most = usize::try_from(limit).unwrap_or(usize::MAX);
    miniz_oxide::inflate::decompress_to_vec_with_limit(compressed, most).map_err(
        |error| match error.status {
            miniz_oxide::inflate::TINFLStatus::HasMoreOutput => {
                ReplayError::OverLimit { what: "bytes once decompressed", limit }
            }
            _ => ReplayError::damaged("it does not decompress"),
        },
    )
}

pub(super) fn deflate(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec(bytes, 6)
}
