//! The steps just taken, kept so that frames and trails can be drawn between ticks.

use std::collections::VecDeque;

use bevy::platform::collections::HashMap;

use super::model::{BodyId, Segment, State};
use super::numeric::CompensatedState;
use crate::units::WorldTime;

/// The most segments kept for a body: some thirty orbits. A tick that spans more is a blur anyway.
const MOST_SEGMENTS: usize = 512;
/// Many bodies share this many segments, about 4 MB, down to [`FEWEST_SEGMENTS`] each.
const SHARED_SEGMENTS: usize = 8192;
const FEWEST_SEGMENTS: usize = 4;

/// More anchors in a row than any file has.
const LONGEST_CHAIN: usize = 128;

#[derive(Clone, Default)]
pub struct History {
    kept: bool,
    segments: HashMap<BodyId, VecDeque<Segment>>,
}

/// One body's part of the history, while it is lent to another thread.
#[derive(Default)]
pub struct Past {
    segments: VecDeque<Segment>,
    most: usize,
}

#[inline]
fn push(segments: &mut VecDeque<Segment>, most: usize, segment: &Segment) {
    while segments.len() >= most {
        segments.pop_front();
    }
    segments.push_back(*segment);
}

fn rewind(segments: &mut VecDeque<Segment>, start: WorldTime) {
    segments.truncate(segments.partition_point(|past| past.start < start));
}

impl Past {
    pub fn push(&mut self, segment: &Segment) {
        if self.most > 0 {
            push(&mut self.segments, self.most, segment);
        }
    }

    /// Keeps only the segments that began before a time.
    pub fn rewind_to(&mut self, start: WorldTime) {
        if self.segments.back().is_some_and(|last| last.start >= start) {
            rewind(&mut self.segments, start);
        }
    }
}

impl History {
    /// The segments that each body may keep.
    #[inline]
    fn most(&self) -> usize {
        (SHARED_SEGMENTS / self.segments.len().max(1)).clamp(FEWEST_SEGMENTS, MOST_SEGMENTS)
    }

    /// Notes the segment of a body or a barycentre as it ends or is cut.
    #[inline]
    pub fn push(&mut self, id: BodyId, segment: &Segment) {
        if self.kept && segment.length().is_some() {
            let most = self.most();
            push(self.segments.entry(id).or_default(), most, segment);
        }
    }

    /// Gives a body's past away, until [`Self::take_back`].
    pub fn lend(&mut self, id: BodyId) -> Past {
        if !self.kept {
            return Past::default();
        }
        let segments = core::mem::take(self.segments.entry(id).or_default());
        Past { segments, most: self.most() }
    }

    pub fn take_back(&mut self, id: BodyId, past: Past) {
        if self.kept {
            self.segments.insert(id, past.segments);
        }
    }

    pub fn forget(&mut self, id: BodyId) {
        self.segments.remove(&id);
    }

    /// Keeps only the steps that led to `state`, from a run that went on past it.
    pub fn rewind_to(&mut self, state: &State) {
        self.segments.retain(|&id, segments| {
            let Some(present) = state.segment(id) else { return false };
            rewind(segments, present.start);
            true
        });
    }

    /// Starts to keep past steps, and drops those that ended before `since`.
    pub fn keep_since(&mut self, since: WorldTime) {
        self.kept = true;
        for segments in self.segments.values_mut() {
            while segments.get(1).is_some_and(|next| next.start <= since) {
                segments.pop_front();
            }
        }
    }

    /// The segment that a body was on at `time`, or its oldest one if that is longer ago.
    pub fn segment_at<'a>(
        &'a self,
        state: &'a State,
        id: BodyId,
        time: WorldTime,
    ) -> Option<&'a Segment> {
        // A system that has been dissolved has only a past.
        let current = state.segment(id);
        if current.is_some_and(|current| time >= current.start) {
            return current;
        }
        let past = self.segments.get(&id).and_then(|segments| {
            segments
                .get(segments.partition_point(|segment| segment.start <= time).saturating_sub(1))
        });
        past.or(current)
    }

    /// A body's state in world space at a recent `time`, or as near to it as is remembered.
    pub fn recall(&self, state: &State, id: BodyId, time: WorldTime) -> Option<CompensatedState> {
        let (mut sum, mut next) = (None, Some(id));
        // Segments from different times could lead in a circle.
        for _ in 0..LONGEST_CHAIN {
            let Some(segment) = next.and_then(|id| self.segment_at(state, id, time)) else { break };
            let own = segment.at(time);
            (sum, next) = (Some(sum.map_or(own, |sum| own + sum)), segment.anchor);
        }
        // If an anchor has gone or changed since, only the present is known.
        sum.filter(|_| next.is_none()).or_else(|| Some(state.absolute(state.body(id)?)))
    }
}
