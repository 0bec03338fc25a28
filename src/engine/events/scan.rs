//! Which pairs to search for events when a step begins.
//!
//! A pair is searched over the whole time in which both its steps run, when the later one begins.
//! The times found are thus the same wherever the ticks fall, and after a restore.

use bevy::math::DVec3;
use fearless_simd::dispatch;

use super::{
    CollisionRule, EventKind, Finding, Watch,
    profile::{Path, Profile, Turn, Window, is_uneventful},
};
use crate::{
    engine::{Engine, Segment, record::Drive},
    orbit::StateVector,
    units::WorldTime,
};

/// Events with their times.
pub(in crate::engine) type Findings = Vec<(WorldTime, Finding)>;

/// How far the distance of a pair can change in `seconds`, under a bound on its acceleration.
fn travel(gap: &StateVector, acceleration: f64, seconds: f64) -> f64 {
    (gap.velocity.abs().element_sum() + acceleration * seconds / 2.0) * seconds
}

/// Two bodies being searched.
struct Pair<'a> {
    engine: &'a Engine,
    body: usize,
    segment: &'a Segment,
    other: usize,
    window: Window,
}

impl<'a> Pair<'a> {
    fn new(engine: &'a Engine, body: usize, other: usize) -> Self {
        Self::on(engine, body, &engine.state.bodies[body].segment, other)
    }

    /// With the body on its present segment, or on a later one that has the same anchor.
    fn on(engine: &'a Engine, body: usize, segment: &'a Segment, other: usize) -> Self {
        Self {
            engine,
            body,
            segment,
            other,
            window: Window::of(segment, &engine.state.bodies[other].segment),
        }
    }

    fn path(&self) -> Path<'a> {
        Path::on(self.engine, self.body, self.segment, self.other, self.window.start)
    }

    fn profile(&self) -> Profile<'a> {
        Profile::new(self.path(), None, self.window.seconds())
    }

    fn finding(&self, kind: EventKind) -> Finding {
        Finding {
            kind,
            body: self.engine.properties(self.body).id,
            other: self.engine.properties(self.other).id,
        }
    }

    fn note(&self, kind: EventKind, seconds: f64, found: &mut Findings) {
        found.push((self.window.time(seconds), self.finding(kind)));
    }

    /// Notes the crossings of a radius as the first of `kinds` outward and the second inward.
    fn crossings(
        &self,
        profile: &Profile,
        radius: f64,
        kinds: [Option<EventKind>; 2],
        found: &mut Findings,
    ) {
        let state = &self.engine.state;
        let fired = |kind| {
            let finding = self.finding(kind);
            let swapped = Finding { body: finding.other, other: finding.body, ..finding };
            state.fired.contains(&finding)
                || (kind == EventKind::Impact && state.fired.contains(&swapped))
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
        let engine = self.engine;
        let reach = engine.properties(self.body).radius + engine.properties(self.other).radius;
        let apart = || engine.root(self.body) != engine.root(self.other);
        (engine.state.collisions != CollisionRule::Ignore && reach > 0.0 && apart())
            .then_some(reach)
    }

    fn impacts(&self, profile: &Profile, found: &mut Findings) {
        let (engine, Some(reach)) = (self.engine, self.reach()) else { return };
        let movable = |index| engine.properties(engine.root(index)).is_movable();
        match engine.state.collisions {
            CollisionRule::Merge if profile.starts_inside(reach) => {
                self.note(EventKind::Impact, 0.0, found)
            }
            CollisionRule::Bounce(_) if !movable(self.body) && !movable(self.other) => {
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
    fn impacts_if_near(&self, found: &mut Findings) {
        let Some(reach) = self.reach() else { return };
        let (path, seconds) = (self.path(), self.window.seconds());
        let gap = path.at(0.0);
        if gap.position.length() - reach <= travel(&gap, path.strongest(), seconds) {
            self.impacts(&Profile::new(path, None, seconds), found);
        }
    }

    fn apsides(&self, profile: &Profile, found: &mut Findings) {
        for (seconds, turn) in profile.turns() {
            let nearest = turn == Turn::Nearest;
            let kind = if nearest { EventKind::Periapsis } else { EventKind::Apoapsis };
            self.note(kind, seconds, found);
        }
    }

    fn altitudes(&self, profile: &Profile, found: &mut Findings) {
        for watch in &self.engine.properties(self.body).watches {
            if let Watch::Altitude(height) = watch {
                let radius = (self.engine.properties(self.other).radius + height).max(0.0);
                self.crossings(
                    profile,
                    radius,
                    [Some(EventKind::Ascent), Some(EventKind::Descent)],
                    found,
                );
            }
        }
    }

    fn approaches(&self, found: &mut Findings) {
        for (seconds, _) in self.profile().turns().filter(|turn| turn.1 == Turn::Nearest) {
            self.note(EventKind::ClosestApproach, seconds, found);
        }
    }
}

impl Engine {
    /// Searches the pairs of attractors over the shared step.
    pub(in crate::engine) fn scan_shared_step(&self, found: &mut Findings) {
        let roster = self.roster();
        if self.state.collisions != CollisionRule::Ignore {
            for (first, second) in self.near_attractors() {
                let [first, second] = [first, second].map(|slot| roster.attractors[slot].index);
                Pair::new(self, second, first).impacts_if_near(found);
            }
        }
        for &watcher in
            roster.watchers.iter().filter(|&&index| self.properties(index).is_attractor())
        {
            for target in
                self.targets(watcher).filter(|&target| self.properties(target).is_attractor())
            {
                Pair::new(self, watcher, target).approaches(found);
            }
            if let Some(primary) =
                self.primary(self.properties(watcher).id).and_then(|id| self.state.index(id))
            {
                let pair = Pair::new(self, watcher, primary);
                pair.altitudes(&pair.profile(), found);
            }
        }
    }

    fn targets(&self, index: usize) -> impl Iterator<Item = usize> {
        self.properties(index).watches.iter().filter_map(|watch| match watch {
            Watch::Approach(target) => self.state.index(*target),
            Watch::Altitude(_) => None,
        })
    }

    /// Searches a body's own step against the attractors, which are at `gaps` from it at its start.
    /// Returns whether it stays clear of the edges of all spheres.
    pub(in crate::engine) fn scan_sky(
        &self,
        index: usize,
        segment: &Segment,
        gaps: &[StateVector],
        found: &mut Findings,
    ) -> bool {
        let (attractors, bodies) = (&self.roster().attractors, &self.state.bodies);
        let properties = &bodies[index].properties;
        let mut keeps_primary = properties.drive == Drive::Forces;
        let seconds = segment.length().unwrap_or_default().span_secs();
        let anchors = core::iter::successors(Some(segment), |segment| {
            Some(&self.state.body(segment.anchor?)?.segment)
        });
        let own_bound: f64 = anchors.map(|segment| segment.bounds.acceleration).sum();
        let bound = |slot: usize| bodies[attractors[slot].index].segment.bounds.acceleration;
        let flies =
            matches!(properties.drive, Drive::Forces | Drive::Rails { .. } | Drive::Sgp4 { .. });
        // The slots that may become its primary inside the step. On rails that would cut it.
        let mut next_primaries = Vec::new();

        for sphere in self.spheres() {
            let (gap, other) = (&gaps[sphere.slot], attractors[sphere.slot].index);
            let (distance, change) =
                (gap.position.length(), travel(gap, own_bound + bound(sphere.slot), seconds));
            if flies && segment.anchor == Some(bodies[other].properties.id) {
                let reach = properties.radius + bodies[other].properties.radius;
                let is_dull = properties.watches.is_empty()
                    && dispatch!(self.simd, simd => is_uneventful(simd, segment, seconds, reach));
                if !is_dull {
                    let pair = Pair::on(self, index, segment, other);
                    let profile = pair.profile();
                    pair.apsides(&profile, found);
                    pair.altitudes(&profile, found);
                    pair.impacts(&profile, found);
                }
            } else if distance - change <= properties.radius + bodies[other].properties.radius {
                Pair::on(self, index, segment, other).impacts_if_near(found);
            }

            let Some((heavier, share)) = sphere.edge.filter(|_| flies) else { continue };
            let span = gaps[heavier] - *gap;
            let growth = share * travel(&span, bound(sphere.slot) + bound(heavier), seconds);
            if (distance - share * span.position.length()).abs() <= change + growth {
                keeps_primary = false;
                let pair = Pair::on(self, index, segment, other);
                let edge = Path::new(self, attractors[heavier].index, other, pair.window.start);
                let profile = Profile::new(pair.path(), Some((edge, share)), seconds);
                pair.crossings(
                    &profile,
                    0.0,
                    [Some(EventKind::SoiExit), Some(EventKind::SoiEnter)],
                    found,
                );
                if properties.drive == Drive::Forces {
                    next_primaries.extend(sphere.parent.into_iter().chain([sphere.slot]));
                }
            }
        }

        next_primaries.sort_unstable();
        next_primaries.dedup();
        for other in next_primaries.into_iter().map(|slot| attractors[slot].index) {
            if segment.anchor != Some(bodies[other].properties.id) {
                let pair = Pair::on(self, index, segment, other);
                let profile = pair.profile();
                pair.apsides(&profile, found);
                pair.altitudes(&profile, found);
            }
        }
        keeps_primary
    }

    /// The centre and the radius of a sphere in world space that holds a running segment.
    fn bounds_in_world(&self, segment: &Segment) -> (DVec3, f64) {
        let segments = core::iter::successors(Some(segment), |segment| {
            Some(&self.state.body(segment.anchor?)?.segment)
        });
        let (centre, radius) = segments.fold((DVec3::ZERO, 0.0), |(centre, radius), segment| {
            (centre + segment.bounds.centre, radius + segment.bounds.radius)
        });
        // The centres are rounded.
        (centre, radius + 1e-15 * centre.length())
    }

    /// Searches a body's own step against the steps that began before it. Returns how many bodies
    /// it looked at.
    pub(in crate::engine) fn scan_peers(&self, index: usize, found: &mut Findings) -> usize {
        let (roster, bodies) = (self.roster(), &self.state.bodies);
        let segment = &bodies[index].segment;
        let earlier = |other: usize| {
            bodies[other].properties.is_attractor()
                || (bodies[other].segment.start, other) < (segment.start, index)
        };
        for target in self.targets(index).filter(|&target| earlier(target)) {
            Pair::new(self, index, target).approaches(found);
        }
        for &watcher in &roster.watchers {
            if earlier(watcher) && self.targets(watcher).any(|target| target == index) {
                Pair::new(self, watcher, index).approaches(found);
            }
        }

        let radius = bodies[index].properties.radius;
        let others = if radius > 0.0 { &roster.followers } else { &roster.solids };
        if self.state.collisions == CollisionRule::Ignore {
            return roster.watchers.len();
        }
        let in_world =
            if others.is_empty() { Default::default() } else { self.bounds_in_world(segment) };
        for &other in others {
            let theirs = &bodies[other].segment;
            let (own, other_own) = match theirs.anchor == segment.anchor {
                true => (
                    (segment.bounds.centre, segment.bounds.radius),
                    (theirs.bounds.centre, theirs.bounds.radius),
                ),
                false => (in_world, self.bounds_in_world(theirs)),
            };
            let reach = radius + bodies[other].properties.radius + own.1 + other_own.1;
            let apart = own.0.distance_squared(other_own.0) > reach * reach;
            if !apart
                && earlier(other)
                && (theirs.anchor != segment.anchor || self.may_touch(index, other))
            {
                Pair::new(self, index, other).impacts_if_near(found);
            }
        }
        roster.watchers.len() + others.len()
    }
}
