//! The events of one pair of bodies.
//!
//! A pair is searched over the whole time in which all the segments between them run. A closed form
//! has no end, so it is searched in pieces that are fixed in world time, a few at once. Either way
//! the times found do not depend on when a search is made, on the ticks or on a restore.

use core::ops::Range;

use super::path::{Path, travel};
use super::profile::{Profile, Turn};
use crate::engine::model::{
    BodyId, CollisionRule, Curve, EventKind, Finding, Segment, Watch, piece,
};
use crate::engine::topology::{Edge, World};
use crate::units::WorldTime;

/// The pieces and leaps of one search along closed forms, after which the rest is put off.
const MOST_PIECES: usize = 8;
/// A distance that stays this share away from a radius cannot be taken for a crossing by rounding.
const MARGIN: f64 = 1e-8;

/// Within this share of the sum of their radii, rounding decides whether two bodies overlap.
const GRAZE: f64 = 1e-9;

/// What to look for.
#[derive(Clone, Copy)]
pub enum Goal {
    Impacts,
    /// Crossings of the edge of the other's sphere of influence, which this body sizes.
    Edge(Edge, BodyId),
    Apsides,
    Altitudes,
    Approaches,
}

/// A search of a pair that is to go on later.
#[derive(Clone, Copy)]
pub struct Quest {
    pub goal: Goal,
    pub body: BodyId,
    /// A body, or for an edge the barycentre of a system.
    pub other: BodyId,
    /// When another search takes over.
    pub until: WorldTime,
}

/// What a search has found, and what that took.
#[derive(Clone, Default)]
pub struct Findings {
    /// Events with their times.
    pub events: Vec<(WorldTime, Finding)>,
    /// Unfinished searches, with the times that they have reached.
    pub quests: Vec<(WorldTime, Quest)>,
    /// The times that a distance was followed through a step or a piece, other than that of a craft
    /// from its primary.
    pub close_looks: u64,
}

/// Two bodies being searched.
pub struct Pair<'a> {
    world: &'a World,
    body: usize,
    /// The head, if the other is a barycentre.
    other: usize,
    other_id: BodyId,
    path: Path<'a>,
    /// The time in which the segments of both, and those between them, run.
    window: Range<WorldTime>,
}

impl<'a> Pair<'a> {
    pub fn new(world: &'a World, body: usize, other: usize) -> Option<Self> {
        Self::on(world, body, &world.bodies[body].segment, world.properties(other).id)
    }

    /// With the body on its present segment, or on a later one that has the same anchor.
    pub fn on(
        world: &'a World,
        body: usize,
        segment: &'a Segment,
        other_id: BodyId,
    ) -> Option<Self> {
        let theirs = (other_id, world.segment(other_id)?);
        let path = Path::new(world, (world.properties(body).id, segment), theirs);
        let window = path.window(WorldTime::ZERO..WorldTime::MAX);
        Some(Self { world, body, other: world.index(other_id.head())?, other_id, path, window })
    }

    /// The profile of the whole window, which must be a step.
    pub fn profile(&self) -> Profile<'a> {
        Profile::new(&self.path, None, &self.window)
    }

    fn finding(&self, kind: EventKind) -> Finding {
        Finding { kind, body: self.world.properties(self.body).id, other: self.other_id.head() }
    }

    fn note(&self, kind: EventKind, time: WorldTime, found: &mut Findings) {
        found.events.push((time, self.finding(kind)));
    }

    /// Searches from now up to `until`, or leaves a quest for what it does not get to. Returns
    /// whether it has shown that the two stay far from any such event throughout.
    pub fn search(&self, goal: Goal, until: WorldTime, found: &mut Findings) -> bool {
        let sphere = match goal {
            Goal::Edge(edge, heavier) => {
                let end = |id| Some((id, self.world.segment(id)?));
                let Some((to, from)) = end(heavier).zip(end(self.other_id)) else { return false };
                Some((Path::new(self.world, to, from), edge))
            }
            Goal::Impacts if self.reach().is_none() => return true,
            _ => None,
        };
        let window =
            sphere.as_ref().map_or(self.window.clone(), |it| it.0.window(self.window.clone()));
        let (from, end) = (window.start.max(self.world.now), window.end.min(until));
        if from >= end {
            return false;
        }
        let (known, sphere) =
            (found.events.len(), sphere.as_ref().map(|(span, edge)| (span, *edge)));
        let (mut reached, mut is_clear) = (end, false);
        if matches!(goal, Goal::Impacts) && from > window.start && self.merge_at_once(-GRAZE) {
            self.note(EventKind::Impact, from + WorldTime::from_attos(1), found);
        } else if self.path.goes_round() || sphere.is_some_and(|it| it.0.goes_round()) {
            (reached, is_clear) = self.search_pieces(goal, sphere, &window, from..end, found);
        } else if !matches!(goal, Goal::Impacts) || self.may_meet() {
            self.look(goal, &Profile::new(&self.path, sphere, &window), found);
        }
        // The rule may have become `Merge` just as they touched, when they are not yet inside.
        let has_touched = || found.events[known..].iter().any(|event| event.0 <= from);
        if matches!(goal, Goal::Impacts) && has_touched() && self.merge_at_once(GRAZE) {
            found.events.truncate(known);
            self.note(EventKind::Impact, from + WorldTime::from_attos(1), found);
        }
        let is_due = |event: &mut (WorldTime, Finding)| from < event.0 && event.0 <= reached;
        found.events.extract_if(known.., |event| !is_due(event)).for_each(drop);
        if reached < until {
            let body = self.world.properties(self.body).id;
            found.quests.push((reached, Quest { goal, body, other: self.other_id, until }));
        }
        is_clear && reached == until
    }

    /// Searches the first pieces of a span. Returns the time reached, and whether all of it is clear.
    fn search_pieces(
        &self,
        goal: Goal,
        sphere: Option<(&Path<'a>, Edge)>,
        window: &Range<WorldTime>,
        span: Range<WorldTime>,
        found: &mut Findings,
    ) -> (WorldTime, bool) {
        let mut time = span.start;
        if let (Goal::Apsides, Some(Curve::Conic(kepler))) =
            (goal, self.path.sole_segment().map(|it| &it.curve))
        {
            for _ in 0..MOST_PIECES {
                let next = kepler.next_apsis(time).filter(|next| next.0 <= span.end);
                let Some((next, is_periapsis)) = next else { return (span.end, false) };
                self.note(
                    if is_periapsis { EventKind::Periapsis } else { EventKind::Apoapsis },
                    next,
                    found,
                );
                time = next;
            }
            return (time, false);
        }
        let band = self.band(goal, sphere, &span);
        let (nearest, farthest) = self.path.range(&span);
        if nearest > band.1 || farthest < band.0 {
            return (span.end, true);
        }
        let time_scale = |span: &Range<WorldTime>| {
            self.path.time_scale(span).min(sphere.map_or(f64::INFINITY, |it| it.0.time_scale(span)))
        };
        let mut is_clear = true;
        for _ in 0..MOST_PIECES {
            found.close_looks += 1;
            let clear = time + WorldTime::from_span_secs(self.path.clear_for(time, band));
            if clear >= span.end {
                return (span.end, is_clear);
            }
            // Any leap is safe. One that is short beside a piece would only put off the look.
            if (clear - time).span_secs() > time_scale(&(time..time)) / 8.0 {
                time = clear;
                continue;
            }
            let piece = piece(window.clone(), time, time_scale);
            self.look(goal, &Profile::new(&self.path, sphere, &piece), found);
            (time, is_clear) = (piece.end.min(span.end), false);
            if time == span.end {
                break;
            }
        }
        (time, false)
    }

    /// The distances between which alone there can be an event in a span.
    fn band(
        &self,
        goal: Goal,
        sphere: Option<(&Path, Edge)>,
        span: &Range<WorldTime>,
    ) -> (f64, f64) {
        let (low, high) = match (goal, sphere) {
            (Goal::Impacts, _) => (0.0, self.reach().unwrap_or(0.0)),
            (_, Some((heavier, Edge { share, least, .. }))) => {
                let (own, (nearest, farthest)) =
                    (self.world.properties(self.body).radius, heavier.range(span));
                // With its radius, so that a craft which is clear cannot touch one across the edge.
                ((share * nearest).max(least) - own, (share * farthest).max(least) + own)
            }
            (Goal::Altitudes, _) => self
                .watched_radii()
                .fold((f64::INFINITY, 0.0), |band, it| (it.min(band.0), it.max(band.1))),
            _ => (0.0, f64::INFINITY),
        };
        (low * (1.0 - MARGIN), high * (1.0 + MARGIN))
    }

    /// Notes the events in a profile.
    fn look(&self, goal: Goal, profile: &Profile, found: &mut Findings) {
        found.close_looks += 1;
        self.read(goal, profile, found);
    }

    /// As [`Self::look`], without counting it.
    pub fn read(&self, goal: Goal, profile: &Profile, found: &mut Findings) {
        match goal {
            Goal::Impacts => self.impacts(profile, found),
            Goal::Edge(..) => {
                self.crossings(
                    profile,
                    0.0,
                    [Some(EventKind::SoiExit), Some(EventKind::SoiEnter)],
                    found,
                );
            }
            Goal::Apsides => {
                for (time, turn) in profile.turns() {
                    let nearest = turn == Turn::Nearest;
                    self.note(
                        if nearest { EventKind::Periapsis } else { EventKind::Apoapsis },
                        time,
                        found,
                    );
                }
            }
            Goal::Altitudes => {
                for radius in self.watched_radii() {
                    self.crossings(
                        profile,
                        radius,
                        [Some(EventKind::Ascent), Some(EventKind::Descent)],
                        found,
                    );
                }
            }
            Goal::Approaches => {
                for (time, _) in profile.turns().filter(|turn| turn.1 == Turn::Nearest) {
                    self.note(EventKind::ClosestApproach, time, found);
                }
            }
        }
    }

    fn watched_radii(&self) -> impl Iterator<Item = f64> {
        self.world.properties(self.body).watches.iter().filter_map(|watch| match watch {
            Watch::Altitude(height) => {
                Some((self.world.properties(self.other).radius + height).max(0.0))
            }
            Watch::Approach(_) => None,
        })
    }

    /// Notes the crossings of a radius as the first of `kinds` outward and the second inward.
    fn crossings(
        &self,
        profile: &Profile,
        radius: f64,
        kinds: [Option<EventKind>; 2],
        found: &mut Findings,
    ) {
        let world = self.world;
        let fired = |kind| {
            let finding = self.finding(kind);
            let swapped = Finding { body: finding.other, other: finding.body, ..finding };
            // They happened in the order of the queue, which is theirs.
            let has_fired = |finding| world.fired.binary_search(finding).is_ok();
            has_fired(&finding) || (kind == EventKind::Impact && has_fired(&swapped))
        };
        let just_crossed = (profile.start() == world.now)
            .then(|| kinds.iter().position(|kind| kind.is_some_and(fired)))
            .flatten();
        for (time, inward) in profile.crossings(radius, just_crossed.map(|at| at == 1)) {
            if let Some(kind) = kinds[usize::from(inward)] {
                self.note(kind, time, found);
            }
        }
    }

    /// The sum of the radii, if the two can collide at all.
    fn reach(&self) -> Option<f64> {
        let world = self.world;
        let reach = world.properties(self.body).radius + world.properties(self.other).radius;
        let apart = || world.root(self.body) != world.root(self.other);
        (world.collisions != CollisionRule::Ignore && reach > 0.0 && apart()).then_some(reach)
    }

    /// Whether an edit has left the two inside each other, or has just asked that such bodies merge.
    /// They count as inside up to the share `slack` beyond touching.
    fn merge_at_once(&self, slack: f64) -> bool {
        let is_inside = |reach: f64| {
            self.path.from(self.world.now).at(0.0).position.length() < reach * (1.0 + slack)
        };
        self.world.collisions == CollisionRule::Merge && self.reach().is_some_and(is_inside)
    }

    /// Whether the two are near enough at the start of the window to touch in it.
    fn may_meet(&self) -> bool {
        let (gap, seconds) = (
            self.path.from(self.window.start).at(0.0),
            (self.window.end - self.window.start).span_secs(),
        );
        gap.position.length() - self.reach().unwrap_or(0.0)
            <= travel(&gap, self.path.strongest(), seconds)
    }

    fn impacts(&self, profile: &Profile, found: &mut Findings) {
        let (world, Some(reach)) = (self.world, self.reach()) else { return };
        match world.collisions {
            CollisionRule::Merge
                if profile.start() >= world.now && profile.starts_inside(reach) =>
            {
                self.note(EventKind::Impact, profile.start() + WorldTime::from_attos(1), found);
            }
            CollisionRule::Bounce(_) if !world.can_rebound(self.body, self.other) => {
                self.crossings(profile, reach, [None, Some(EventKind::Impact)], found);
            }
            CollisionRule::Merge | CollisionRule::Bounce(_) => {
                profile.contacts(reach).for_each(|time| self.note(EventKind::Impact, time, found));
            }
            _ => self.crossings(profile, reach, [None, Some(EventKind::Impact)], found),
        }
    }
}

impl Quest {
    /// Goes on with the search from now.
    pub fn resume(self, world: &World, found: &mut Findings) {
        let pair = world
            .index(self.body)
            .and_then(|body| Pair::on(world, body, &world.bodies[body].segment, self.other));
        pair.map(|pair| pair.search(self.goal, self.until, found));
    }
}
