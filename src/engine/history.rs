//! The steps just taken, kept so that frames and trails can be drawn between ticks.

use core::ops::Range;
use std::{borrow::Cow, collections::VecDeque};

use bevy::platform::collections::HashMap;

use super::model::{BodyId, Segment, State, Step, hermite};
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
    leaps: VecDeque<Leap>,
}

/// A leapfrog's step of very many bodies. It is written in one pass, and takes a third of the memory.
#[derive(Clone, Default)]
pub struct Leap {
    span: Range<WorldTime>,
    /// In order, each with its first and its last state.
    bodies: Vec<(BodyId, [CompensatedState; 2])>,
}

impl Leap {
    #[inline]
    pub fn add(&mut self, id: BodyId, ends: [CompensatedState; 2]) {
        self.bodies.push((id, ends));
    }

    fn segment(&self, id: BodyId) -> Option<Segment> {
        // Until a body is despawned, its number is mostly its place.
        let guess = usize::try_from(id.0)
            .ok()
            .filter(|&at| self.bodies.get(at).is_some_and(|it| it.0 == id));
        let at = guess
            .or_else(|| self.bodies.binary_search_by_key(&id.head(), |it| it.0.head()).ok())?;
        let (_, [first, last]) = self.bodies.get(at).filter(|it| it.0 == id)?;
        let (mut segment, length) =
            (Segment::new(self.span.start, None, *first), self.span.end - self.span.start);
        segment.run(Step::Running { length, next: 0.0 }, &hermite(first, last, length.span_secs()));
        Some(segment)
    }
}

/// One body's part of the history, while it is lent to another thread.
#[derive(Default)]
pub struct Past {
    segments: VecDeque<Segment>,
    most: usize,
}

/// Keeps a segment, unless so many more like it will come before `end` that it would be dropped.
#[inline]
fn push(segments: &mut VecDeque<Segment>, most: usize, segment: &Segment, end: WorldTime) {
    // Steps can lengthen, so this is a guess. It is made only where few are kept anyway.
    let is_outdated = || (end - segment.end()).span_secs() > 1.25 * most as f64 * segment.seconds();
    if most == 0 || (most <= 2 * FEWEST_SEGMENTS && is_outdated()) {
        return segments.clear();
    }
    while segments.len() >= most {
        segments.pop_front();
    }
    segments.push_back(*segment);
}

fn rewind(segments: &mut VecDeque<Segment>, start: WorldTime) {
    segments.truncate(segments.partition_point(|past| past.start < start));
}

impl Past {
    /// As [`History::push_before`].
    pub fn push(&mut self, segment: &Segment, end: WorldTime) {
        push(&mut self.segments, self.most, segment, end);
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
        self.push_before(id, segment, WorldTime::ZERO);
    }

    /// As [`Self::push`], in a run that is to go on until `end`.
    #[inline]
    pub fn push_before(&mut self, id: BodyId, segment: &Segment, end: WorldTime) {
        if self.kept && segment.length().is_some() {
            let most = self.most();
            push(self.segments.entry(id).or_default(), most, segment, end);
        }
    }

    /// An empty record of a leapfrog's step, if its `count` bodies are better kept together.
    pub fn begin_leap(&mut self, span: Range<WorldTime>, count: usize) -> Option<Leap> {
        if !self.kept || count < SHARED_SEGMENTS / FEWEST_SEGMENTS {
            return None;
        }
        let is_full = self.leaps.len() >= FEWEST_SEGMENTS;
        let mut bodies = self.leaps.pop_front_if(|_| is_full).unwrap_or_default().bodies;
        bodies.clear();
        Some(Leap { span, bodies })
    }

    pub fn push_leap(&mut self, leap: Leap) {
        self.leaps.push_back(leap);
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
        self.leaps.retain(|leap| leap.span.end <= state.now);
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
    ) -> Option<Cow<'a, Segment>> {
        // A system that has been dissolved has only a past.
        let current = state.segment(id);
        if current.is_some_and(|current| time >= current.start) {
            return current.map(Cow::Borrowed);
        }
        let past = self.segments.get(&id).and_then(|segments| {
            segments
                .get(segments.partition_point(|segment| segment.start <= time).saturating_sub(1))
        });
        let begun = self.leaps.partition_point(|leap| leap.span.start <= time);
        let is_nearer = |leap: &&Leap| {
            past.is_none_or(|past| {
                (past.start < leap.span.start) == (past.start.max(leap.span.start) <= time)
            })
        };
        let leap = self.leaps.get(begun.saturating_sub(1)).filter(is_nearer);
        leap.and_then(|leap| leap.segment(id))
            .map(Cow::Owned)
            .or(past.or(current).map(Cow::Borrowed))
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
