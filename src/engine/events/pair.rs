//! The events of one pair of bodies, over the time in which both their steps run.

use super::profile::{Path, Profile, Turn, Window};
use crate::engine::model::{CollisionRule, EventKind, Finding, Segment, State, Watch};
use crate::orbit::StateVector;
use crate::units::WorldTime;

/// What a search has found, and what that took.
#[derive(Clone, Default)]
pub struct Findings {
    /// Events with their times.
    pub events: Vec<(WorldTime, Finding)>,
    /// The pairs whose distance was followed through a step, other than a body and its primary.
    pub close_looks: u64,
}

/// How far the distance of a pair can change in `seconds`, under a bound on its acceleration.
pub fn travel(gap: &StateVector, acceleration: f64, seconds: f64) -> f64 {
    (gap.velocity.abs().element_sum() + acceleration * seconds / 2.0) * seconds
}

/// Two bodies being searched.
pub struct Pair<'a> {
    state: &'a State,
    body: usize,
    segment: &'a Segment,
    other: usize,
    pub window: Window,
}

impl<'a> Pair<'a> {
    pub fn new(state: &'a State, body: usize, other: usize) -> Self {
        Self::on(state, body, &state.bodies[body].segment, other)
    }

    /// With the body on its present segment, or on a later one that has the same anchor.
    pub fn on(state: &'a State, body: usize, segment: &'a Segment, other: usize) -> Self {
        Self {
            state,
            body,
            segment,
            other,
            window: Window::of(segment, &state.bodies[other].segment),
        }
    }

    pub fn path(&self) -> Path<'a> {
        Path::on(self.state, self.body, self.segment, self.other, self.window.start)
    }

    pub fn profile(&self) -> Profile<'a> {
        Profile::new(self.path(), None, self.window.seconds())
    }

    fn finding(&self, kind: EventKind) -> Finding {
        Finding {
            kind,
            body: self.state.properties(self.body).id,
            other: self.state.properties(self.other).id,
        }
    }

    fn note(&self, kind: EventKind, seconds: f64, found: &mut Findings) {
        found.events.push((self.window.time(seconds), self.finding(kind)));
    }

    /// Notes the crossings of a radius as the first of `kinds` outward and the second inward.
    pub fn crossings(
        &self,
        profile: &Profile,
        radius: f64,
        kinds: [Option<EventKind>; 2],
        found: &mut Findings,
    ) {
        let state = self.state;
        let fired = |kind| {
            let finding = self.finding(kind);
            let swapped = Finding { body: finding.other, other: finding.body, ..finding };
            // They happened in the order of the queue, which is theirs.
            let has_fired = |finding| state.fired.binary_search(finding).is_ok();
            has_fired(&finding) || (kind == EventKind::Impact && has_fired(&swapped))
        };
        let just_crossed = (self.window.start == state.now)
            .then(|| kinds.iter().position(|kind| kind.is_some_and(fired)))
            .flatten();
        for (seconds, inward) in profile.crossings(radius, just_crossed.map(|at| at == 1)) {
            if let Some(kind) = kinds[usize::from(inward)] {
                self.note(kind, seconds, found);
            }
        }
    }

    /// The sum of the radii, if the two can collide at all.
    fn reach(&self) -> Option<f64> {
        let state = self.state;
        let reach = state.properties(self.body).radius + state.properties(self.other).radius;
        let apart = || state.root(self.body) != state.root(self.other);
        (state.collisions != CollisionRule::Ignore && reach > 0.0 && apart()).then_some(reach)
    }

    pub fn impacts(&self, profile: &Profile, found: &mut Findings) {
        let (state, Some(reach)) = (self.state, self.reach()) else { return };
        match state.collisions {
            CollisionRule::Merge if profile.starts_inside(reach) => {
                self.note(EventKind::Impact, 0.0, found)
            }
            CollisionRule::Bounce(_) if !state.can_rebound(self.body, self.other) => {
                self.crossings(profile, reach, [None, Some(EventKind::Impact)], found);
            }
            CollisionRule::Merge | CollisionRule::Bounce(_) => {
                profile
                    .contacts(reach)
                    .for_each(|seconds| self.note(EventKind::Impact, seconds, found));
            }
            _ => self.crossings(profile, reach, [None, Some(EventKind::Impact)], found),
        }
    }

    /// Searches for impacts, unless the two are too far apart at the start to meet.
    pub fn impacts_if_near(&self, found: &mut Findings) {
        let Some(reach) = self.reach() else { return };
        let (path, seconds) = (self.path(), self.window.seconds());
        let gap = path.at(0.0);
        if gap.position.length() - reach <= travel(&gap, path.strongest(), seconds) {
            found.close_looks += 1;
            self.impacts(&Profile::new(path, None, seconds), found);
        }
    }

    pub fn apsides(&self, profile: &Profile, found: &mut Findings) {
        for (seconds, turn) in profile.turns() {
            let nearest = turn == Turn::Nearest;
            let kind = if nearest { EventKind::Periapsis } else { EventKind::Apoapsis };
            self.note(kind, seconds, found);
        }
    }

    pub fn altitudes(&self, profile: &Profile, found: &mut Findings) {
        for watch in &self.state.properties(self.body).watches {
            if let Watch::Altitude(height) = watch {
                let radius = (self.state.properties(self.other).radius + height).max(0.0);
                self.crossings(
                    profile,
                    radius,
                    [Some(EventKind::Ascent), Some(EventKind::Descent)],
                    found,
                );
            }
        }
    }

    pub fn approaches(&self, found: &mut Findings) {
        found.close_looks += 1;
        for (seconds, _) in self.profile().turns().filter(|turn| turn.1 == Turn::Nearest) {
            self.note(EventKind::ClosestApproach, seconds, found);
        }
    }
}
