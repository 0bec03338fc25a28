//! The inputs of a run, as a recorder hears them and a player gives them back.

use std::collections::VecDeque;

use serde::Serialize;

use crate::{clock::Rate, engine::Edit, units::WorldTime};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct JournalEntry {
    pub tick: u64,
    pub phase: Phase,
    pub input: Input,
}

/// A tick, and a point in it.
pub(crate) type Stamp = (u64, Phase);

/// When in a tick an input entered, so that game logic sees it at the same point in playback.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) enum Phase {
    /// In the frames before the tick.
    Before,
    Input,
    /// Inside the step, at a world time, after the run of a law. The runs at one instant are
    /// numbered from 0.
    At(WorldTime, u32),
    Step,
    React,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) enum Input {
    Edit(Edit),
    Rate(Rate),
    /// The tick ends early, for the governor or to pause at a time.
    EndAt(WorldTime),
    /// A law is added, removed, switched or given a new rate. Only the laws can read it.
    Law(Box<[u8]>),
}

#[derive(Default)]
pub(crate) enum Journal {
    #[default]
    Off,
    /// The game's inputs are applied and noted. `rate` is the last one noted.
    Recording { entries: Vec<JournalEntry>, rate: Rate },
    /// The game's inputs are dropped and `entries` applied. `rate` is the last one applied.
    Playing { entries: VecDeque<JournalEntry>, rate: Rate },
}

impl Journal {
    pub fn is_playing(&self) -> bool {
        matches!(self, Self::Playing { .. })
    }

    pub fn note(&mut self, (tick, phase): Stamp, input: impl FnOnce() -> Input) {
        if let Self::Recording { entries, .. } = self {
            entries.push(JournalEntry { tick, phase, input: input() });
        }
    }

    /// Notes a change of the clock's rate, or in playback undoes one.
    pub(super) fn match_rate(&mut self, (tick, phase): Stamp, current: Rate) -> Rate {
        match self {
            Self::Recording { entries, rate } if *rate != current => {
                *rate = current;
                entries.push(JournalEntry { tick, phase, input: Input::Rate(current) });
                current
            }
            Self::Playing { rate, .. } => *rate,
            _ => current,
        }
    }

    fn script(&self) -> impl Iterator<Item = &JournalEntry> {
        let script = if let Self::Playing { entries, .. } = self { Some(entries) } else { None };
        script.into_iter().flatten()
    }

    /// Whether a playback has an input that is due by `stamp`.
    pub fn is_due(&self, stamp: Stamp) -> bool {
        self.script().next().is_some_and(|entry| (entry.tick, entry.phase) <= stamp)
    }

    /// Where a playback ends a tick, if that is early.
    pub fn early_end(&self, tick: u64) -> Option<WorldTime> {
        let entries = self.script().take_while(|entry| entry.tick <= tick);
        let end = |entry: &JournalEntry| {
            if let Input::EndAt(end) = entry.input { Some(end) } else { None }
        };
        entries.filter_map(end).min()
    }

    /// The next world time inside a tick at which a playback has inputs.
    pub fn next_stop(&self, tick: u64) -> Option<WorldTime> {
        match *self.script().next()? {
            JournalEntry { tick: own, phase: Phase::At(time, _), .. } if own == tick => Some(time),
            _ => None,
        }
    }

    /// The next input of a playback, if it is due by `stamp`.
    pub fn next_due(&mut self, stamp: Stamp) -> Option<Input> {
        let Self::Playing { entries, rate } = self else { return None };
        let input = entries.pop_front_if(|entry| (entry.tick, entry.phase) <= stamp)?.input;
        if let Input::Rate(new) = input {
            *rate = new;
        }
        Some(input)
    }
}
