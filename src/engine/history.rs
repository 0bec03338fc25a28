//! The steps just taken, kept so that frames and trails can be drawn between ticks.

use std::collections::{BTreeMap, VecDeque};

use super::{Body, BodyId, CompensatedState, Engine, Segment};
use crate::units::WorldTime;

/// The most segments kept for a body: some thirty orbits. A tick that spans more is a blur anyway.
const MOST_LEGS: usize = 512;
/// Many bodies share this many segments, about 4 MB, down to a few each.
const SHARED_LEGS: usize = 8192;

#[derive(Clone, Default)]
pub(crate) struct History {
    kept: bool,
    segments: BTreeMap<BodyId, VecDeque<Segment>>,
}

impl History {
    /// Notes a body's segment as it ends or is cut.
    #[inline]
    pub fn push(&mut self, body: &Body) {
        if self.kept && body.segment.length().is_some() {
            let most = (SHARED_LEGS / self.segments.len().max(1)).clamp(4, MOST_LEGS);
            let segments = self.segments.entry(body.properties.id).or_default();
            while segments.len() >= most {
                segments.pop_front();
            }
            segments.push_back(body.segment);
        }
    }

    pub fn forget(&mut self, id: BodyId) {
        self.segments.remove(&id);
    }
}

impl Engine {
    /// Starts to keep past steps, and drops those that ended before `since`.
    pub fn keep_history(&mut self, since: WorldTime) {
        self.history.kept = true;
        for segments in self.history.segments.values_mut() {
            while segments.get(1).is_some_and(|next| next.start <= since) {
                segments.pop_front();
            }
        }
    }

    pub fn take_history(&mut self) -> History {
        core::mem::take(&mut self.history)
    }

    /// Takes over the steps that led to this state, from an engine that went on past it.
    pub fn inherit_history(&mut self, mut history: History) {
        history.segments.retain(|&id, segments| {
            let Some(body) = self.state.body(id) else { return false };
            segments
                .truncate(segments.partition_point(|segment| segment.start < body.segment.start));
            true
        });
        self.history = history;
    }

    /// The segment that a body was on at `time`, or its oldest one if that is longer ago.
    pub fn segment_at(&self, id: BodyId, time: WorldTime) -> Option<&Segment> {
        let current = &self.state.body(id)?.segment;
        if time >= current.start {
            return Some(current);
        }
        let past = self.history.segments.get(&id).and_then(|segments| {
            segments
                .get(segments.partition_point(|segment| segment.start <= time).saturating_sub(1))
        });
        Some(past.unwrap_or(current))
    }

    /// A body's state in world space at a recent `time`, or as near to it as is remembered.
    pub fn recall(&self, id: BodyId, time: WorldTime) -> Option<CompensatedState> {
        let (mut sum, mut next) = (None, Some(id));
        // A rider, its craft and their planet.
        for _ in 0..3 {
            let Some(segment) = next.and_then(|id| self.segment_at(id, time)) else { break };
            let own = segment.at(time);
            (sum, next) = (Some(sum.map_or(own, |sum| own + sum)), segment.anchor);
        }
        // If an anchor has gone or changed since, only the present is known.
        sum.filter(|_| next.is_none()).or_else(|| Some(self.absolute(self.state.body(id)?)))
    }
}
