//! The events of one pair of bodies.
//!
//! A pair is searched over the whole time in which all the segments between them run. A closed form
//! has no end, so it is searched in pieces that are fixed in world time, a few at once. Either way
//! the times found do not depend on when a search is made, on the ticks or on a restore.

use core::ops::Range;

use super::clearance::Clearance;
use super::path::{Path, travel};
use super::profile::{Profile, Turn};
use super::shadow::Cone;
use super::sweep::{Crossing, Start, sweep};
use crate::engine::model::{
    BodyId, CollisionRule, Curve, EventKind, Finding, Segment, Watch, piece,
};
use crate::engine::topology::{Assembly, Edge, World, contact};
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
    /// Crossings of the top of the other's air.
    Air,
    /// The heights over the other's ground at which this body's parachutes open.
    Parachutes,
    /// The edges of the other's shadow in the light of this star.
    Shadow(BodyId),
    /// No search, but the news that the other's terrain gave this height, which breaks its bounds. As
    /// a quest it reaches the scheduler from any thread, and only if the craft gets there.
    Fault(f64),
}

impl Goal {
    pub fn star(self) -> Option<BodyId> {
        if let Self::Shadow(star) = self { Some(star) } else { None }
    }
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
    /// The bodies whose terrains have broken their bounds, and what those gave.
    pub faults: Vec<(BodyId, f64)>,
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
        if matches!(goal, Goal::Parachutes | Goal::Shadow(_))
            || matches!(goal, Goal::Impacts if self.is_rough())
        {
            self.search_by_sweeps(goal, until, found);
            return false;
        }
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
        self.put_off(goal, reached..until, found);
        is_clear && reached == until
    }

    /// Leaves a quest for the rest of a search, if there is any.
    fn put_off(&self, goal: Goal, rest: Range<WorldTime>, found: &mut Findings) {
        if rest.start < rest.end {
            let (body, other) = (self.world.properties(self.body).id, self.other_id);
            found.quests.push((rest.start, Quest { goal, body, other, until: rest.end }));
        }
    }

    /// Whether the body meets the other at a ground that is no sphere.
    pub fn is_rough(&self) -> bool {
        contact::is_rough(self.world, self.body, self.other)
    }

    /// As [`Self::search`], for the events that are no crossing of a sphere.
    fn search_by_sweeps(&self, goal: Goal, until: WorldTime, found: &mut Findings) {
        let world = self.world;
        let end = |id| Some((id, world.segment(id)?));
        let light =
            goal.star().and_then(|star| Some(Path::new(world, end(star)?, end(self.other_id)?)));
        let window =
            light.as_ref().map_or(self.window.clone(), |it| it.window(self.window.clone()));
        let (mut time, end) = (window.start.max(world.now), window.end.min(until));
        if time >= end || light.is_some() != goal.star().is_some() {
            return;
        }
        let time_scale = |span: &Range<WorldTime>| {
            self.path
                .time_scale(span)
                .min(light.as_ref().map_or(f64::INFINITY, |it| it.time_scale(span)))
        };
        let band = self.band(goal, None, &(time..end));
        if self.path.range(&(time..end)).0 > band.1 {
            time = end;
        }
        for _ in 0..MOST_PIECES {
            if time >= end {
                break;
            }
            found.close_looks += 1;
            let clear = WorldTime::from_span_secs(self.path.clear_for(time, band)).min(end - time);
            if time + clear == end || clear.span_secs() > time_scale(&(time..time)) / 8.0 {
                time = time + clear;
                continue;
            }
            let piece = piece(window.clone(), time, time_scale);
            let (span, known) = (time..piece.end.min(end), found.events.len());
            time = match &light {
                Some(light) => self.sweep_shadow(goal, light, &piece, span, found),
                None if Profile::new(&self.path, None, &piece).least_distance() > band.1 => {
                    span.end
                }
                None => self.sweep_ground(goal, &piece, span, found),
            };
            found.events.extract_if(known.., |event| event.0 > time).for_each(drop);
            if found.events.len() > known {
                break;
            }
        }
        self.put_off(goal, time..until, found);
    }

    /// Sweeps for the first crossing of the ground or of a parachute's height. Returns the time reached.
    fn sweep_ground(
        &self,
        goal: Goal,
        piece: &Range<WorldTime>,
        mut span: Range<WorldTime>,
        found: &mut Findings,
    ) -> WorldTime {
        let (kind, heights) = match goal {
            Goal::Parachutes => (EventKind::Parachute, self.parachute_heights()),
            _ => (EventKind::Impact, vec![self.world.properties(self.body).radius]),
        };
        let start = match kind {
            EventKind::Impact if self.is_solid() => Start::Outside,
            _ => self.start([None, Some(kind)], piece),
        };
        for height in heights {
            let gauge = Clearance::new(
                self.world,
                &self.world.bodies[self.other],
                (&self.path, piece),
                height,
            );
            let crossing;
            (span.end, crossing) = sweep(&gauge, piece, span.clone(), start);
            if let Some(Crossing { time, is_inward: true, .. }) = crossing {
                self.note(kind, time, found);
            }
            let is_too_steep = crossing.is_some_and(|crossing| crossing.is_early);
            if let Some(height) = gauge.fault.get().or(is_too_steep.then_some(f64::INFINITY)) {
                let soon = span.start + WorldTime::from_attos(1);
                self.put_off(Goal::Fault(height), soon..WorldTime::MAX, found);
            }
        }
        span.end
    }

    /// Sweeps for the first edge of a shadow, with the star on the path `light`. Returns the time reached.
    fn sweep_shadow(
        &self,
        goal: Goal,
        light: &Path<'a>,
        piece: &Range<WorldTime>,
        mut span: Range<WorldTime>,
        found: &mut Findings,
    ) -> WorldTime {
        let star =
            goal.star().and_then(|id| self.world.body(id)).map_or(0.0, |it| it.properties.radius);
        for (kinds, star) in [
            ([EventKind::ShadowExit, EventKind::ShadowEnter], star),
            ([EventKind::UmbraExit, EventKind::UmbraEnter], -star),
        ] {
            let cone = Cone::new(
                [&self.path, light],
                piece,
                self.world.properties(self.other).radius,
                star,
            );
            let crossing;
            (span.end, crossing) =
                sweep(&cone, piece, span.clone(), self.start(kinds.map(Some), piece));
            if let Some(crossing) = crossing {
                self.note(kinds[usize::from(crossing.is_inward)], crossing.time, found);
            }
        }
        span.end
    }

    fn start(&self, kinds: [Option<EventKind>; 2], piece: &Range<WorldTime>) -> Start {
        self.just_crossed(kinds, piece.start).map_or(Start::AsRead, Start::Crossed)
    }

    /// The heights at which the packed parachutes of the body's assembly open.
    fn parachute_heights(&self) -> Vec<f64> {
        Assembly::of(self.world, self.body).parachute_heights()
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
            (Goal::Air, _) => {
                self.world.properties(self.other).air_radius().map_or((0.0, 0.0), |it| (it, it))
            }
            (Goal::Parachutes, _) => {
                let highest = self.parachute_heights().into_iter().fold(0.0, f64::max);
                (0.0, self.world.properties(self.other).outer_radius() + highest)
            }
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
            Goal::Air => {
                if let Some(radius) = self.world.properties(self.other).air_radius() {
                    let is_watched = self.world.properties(self.body).watches.contains(&Watch::Air);
                    let kinds =
                        [is_watched.then_some(EventKind::AirExit), Some(EventKind::AirEnter)];
                    self.crossings(profile, radius, kinds, found);
                }
            }
            Goal::Parachutes | Goal::Shadow(_) | Goal::Fault(_) => {}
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
            _ => None,
        })
    }

    /// Whether the first of `kinds`, outward, or the second, inward, has just happened at `start`.
    fn just_crossed(&self, kinds: [Option<EventKind>; 2], start: WorldTime) -> Option<bool> {
        let fired = |kind| {
            let finding = self.finding(kind);
            let swapped = Finding { body: finding.other, other: finding.body, ..finding };
            // They happened in the order of the queue, which is theirs.
            let has_fired = |finding| self.world.fired.binary_search(finding).is_ok();
            has_fired(&finding) || (kind == EventKind::Impact && has_fired(&swapped))
        };
        let place = || kinds.iter().position(|kind| kind.is_some_and(fired));
        Some((start == self.world.now).then(place)?? == 1)
    }

    /// Notes the crossings of a radius as the first of `kinds` outward and the second inward.
    fn crossings(
        &self,
        profile: &Profile,
        radius: f64,
        kinds: [Option<EventKind>; 2],
        found: &mut Findings,
    ) {
        for (time, inward) in profile.crossings(radius, self.just_crossed(kinds, profile.start())) {
            if let Some(kind) = kinds[usize::from(inward)] {
                self.note(kind, time, found);
            }
        }
    }

    fn rule(&self) -> CollisionRule {
        contact::rule(self.world, self.body, self.other)
    }

    fn lands(&self) -> bool {
        contact::landing_speed(self.world, self.body, self.other).is_some()
    }

    /// Whether the two cannot be inside each other, so that any pressing together is an impact.
    fn is_solid(&self) -> bool {
        match self.rule() {
            _ if self.lands() => true,
            _ if contact::have_parted(self.world, self.body, self.other) => false,
            CollisionRule::Bounce(_) => self.world.can_rebound(self.body, self.other),
            rule => rule == CollisionRule::Merge,
        }
    }

    fn merges(&self) -> bool {
        self.rule() == CollisionRule::Merge && self.is_solid() && !self.lands()
    }

    /// The distance within which the two may touch, if they can collide at all.
    fn reach(&self) -> Option<f64> {
        let (world, other) = (self.world, self.world.properties(self.other));
        let reach = world.properties(self.body).radius
            + if self.is_rough() { other.outer_radius() } else { other.radius };
        let apart = || world.root(self.body) != world.root(self.other);
        // In a local frame the game's own physics does the landing.
        let is_lent =
            || self.lands() && world.frame_of(&world.bodies[world.root(self.body)]).is_some();
        (self.rule() != CollisionRule::Ignore && reach > 0.0 && apart() && !is_lent())
            .then_some(reach)
    }

    /// Whether an edit has left the two inside each other, or has just asked that such bodies merge.
    /// They count as inside up to the share `slack` beyond touching.
    fn merge_at_once(&self, slack: f64) -> bool {
        let is_inside = |reach: f64| {
            self.path.from(self.world.now).at(0.0).position.length() < reach * (1.0 + slack)
        };
        self.merges() && self.reach().is_some_and(is_inside)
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
        let Some(reach) = self.reach() else { return };
        if self.merges() && profile.start() >= self.world.now && profile.starts_inside(reach) {
            self.note(EventKind::Impact, profile.start() + WorldTime::from_attos(1), found);
        } else if self.is_solid() {
            profile.contacts(reach).for_each(|time| self.note(EventKind::Impact, time, found));
        } else {
            self.crossings(profile, reach, [None, Some(EventKind::Impact)], found);
        }
    }
}

impl Quest {
    /// Goes on with the search from now.
    pub fn resume(self, world: &World, found: &mut Findings) {
        if let Goal::Fault(height) = self.goal {
            return found.faults.push((self.other, height));
        }
        let pair = world
            .index(self.body)
            .and_then(|body| Pair::on(world, body, &world.bodies[body].segment, self.other));
        pair.map(|pair| pair.search(self.goal, self.until, found));
    }
}
