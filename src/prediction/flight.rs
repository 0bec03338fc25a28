//! Flying a copy of the engine, and noting what one body does.

use core::f64::consts::TAU;

use bevy::math::DVec3;

use super::{Ending, PathPoint};
use crate::engine::{BodyId, Engine, Event, EventKind, Progress, ViewedBody, WorldView};
use crate::gravity::concerns;
use crate::orbit::{Maneuver, StateVector};
use crate::scene::Reference;
use crate::units::WorldTime;

/// The most that the velocity changes between points, as a share of itself: a turn of 2°. A chord
/// then strays from a circle by 1/6,500 of its radius, which is under a pixel.
const BEND: f64 = TAU / 180.0;
/// The most points and events together, between two gaps: about 85 orbits, in 1.3 MB.
const MOST_ENTRIES: usize = 16_384;
/// The most work, in the engine's units of about 100 ns.
const MOST_WORK: u64 = 20_000_000;
/// The work of stopping to look at the body.
const WORK_PER_LOOK: u64 = 8;
/// In a turning frame, no speed counts as less than this share of the frame's own at that place.
/// The direction of a body that nearly rests there is noise.
const SLOWEST: f64 = 0.01;
/// The most gaps in a path.
const MOST_GAPS: usize = 4;
const INSTANT: WorldTime = WorldTime::from_attos(1);

/// The change between two velocities as a share of the larger. For a small turn it is the angle.
pub(super) fn bend(from: DVec3, to: DVec3) -> f64 {
    from.distance(to) / from.length().max(to.length()).max(f64::MIN_POSITIVE)
}

/// The end of the first of as many equal parts of a span as its bend needs.
pub(super) fn first_part(start: WorldTime, end: WorldTime, bend: f64) -> WorldTime {
    let parts = ((bend / BEND).ceil() as i128).max(1);
    start + WorldTime::from_attos((end - start).as_attos() / parts).max(INSTANT)
}

/// Counts the orbits around one primary since the last manoeuvre.
#[derive(Default)]
struct Laps {
    last: Option<(BodyId, DVec3)>,
    count: f64,
}

impl Laps {
    fn update(&mut self, world: WorldView, body: ViewedBody) {
        let id = body.properties.id;
        let coasts = body.properties.controls.plan.is_empty() && !body.properties.is_burning();
        let primary = world.primary(id).filter(|_| coasts);
        let place =
            primary.and_then(|primary| Some((primary, world.relative(id, primary)?.position)));
        self.count = match (self.last, place) {
            (Some((old, from)), Some((new, to))) if old == new => {
                self.count + libm::atan2(from.cross(to).length(), from.dot(to)) / TAU
            }
            _ => 0.0,
        };
        self.last = place;
    }
}

/// A wait for a manoeuvre, of which no points are kept.
struct Gap {
    /// When points are looked for again, a little before the manoeuvre.
    until: WorldTime,
    /// When they are kept at the latest.
    deadline: WorldTime,
    /// The distance from the last point at the last look, and whether that had been falling. The
    /// gap ends where the orbit passes that point, so that a line across it is short.
    closing: (f64, bool),
}

/// The copy in flight. It is read just as a game reads the real engine, so the bits are the same.
pub(super) struct Flight {
    pub engine: Engine,
    id: BodyId,
    frame: Reference,
    horizon: WorldTime,
    orbits: f64,
    pub points: Vec<PathPoint>,
    pub events: Vec<Event>,
    /// The index of the point after each gap.
    pub gaps: Vec<usize>,
    gap: Option<Gap>,
    /// The points and events before the last gap.
    earlier: usize,
    laps: Laps,
    work: u64,
    /// The time of the next look, while the engine is on its way there.
    heading: Option<WorldTime>,
}

impl Flight {
    pub fn new(engine: Engine, id: BodyId, frame: Reference, span: WorldTime, orbits: f64) -> Self {
        let (points, events, gaps, gap, earlier, laps, work, heading) = Default::default();
        let horizon = engine.now() + span;
        Self {
            engine,
            id,
            frame,
            horizon,
            orbits,
            points,
            events,
            gaps,
            gap,
            earlier,
            laps,
            work,
            heading,
        }
    }

    /// Whether it is time for [`Self::look`].
    pub fn has_arrived(&self) -> bool {
        self.heading.is_none()
    }

    /// Flies toward the next look, and takes the work from `budget`. Running out of that changes
    /// nothing in the path.
    pub fn go_on(&mut self, budget: &mut u64) {
        let Self { engine, id, work, heading: Some(until), .. } = self else { return };
        let (before, mut has_news) = (*work, false);
        engine.advance(*until, |Progress { work: more, events }| {
            *work += more;
            has_news = *work >= MOST_WORK || events.iter().any(|event| concerns(event, *id));
            !has_news && *work - before < *budget
        });
        *budget = budget.saturating_sub(*work - before + WORK_PER_LOOK);
        if has_news || engine.now() == *until {
            self.heading = None;
        }
    }

    /// Notes what the body has done. Returns why the path ends here, or sets out for the next look.
    pub fn look(&mut self) -> Option<Ending> {
        let (id, now, known) = (self.id, self.engine.now(), self.events.len());

        let is_kept =
            |event: &Event| concerns(event, id) && !(self.gap.is_some() && event.kind.is_apsis());
        self.events.extend(self.engine.reports.events.drain(..).filter(is_kept));
        self.engine.reports.clear();
        let news = &self.events[known..];
        let impact = news.iter().find(|event| event.kind == EventKind::Impact);
        let point = impact.and_then(|impact| self.point_before(impact)).or_else(|| self.point());
        let body = self.engine.view().body(id);
        if let Some(body) = body.filter(|_| self.orbits.is_finite()) {
            self.laps.update(self.engine.view(), body);
        }
        let is_full = self.points.len() + self.events.len() + 1 >= self.earlier + MOST_ENTRIES;
        let wait = (is_full && self.gap.is_none()).then(|| self.wait()).flatten();
        let ending = match point {
            _ if impact.is_some() => Some(Ending::Impact),
            _ if news.iter().any(|it| it.kind == EventKind::Landing)
                && body.is_some_and(is_parked) =>
            {
                Some(Ending::Landing)
            }
            None => Some(Ending::FrameLost),
            _ if now >= self.horizon => Some(Ending::Horizon),
            _ if self.laps.count >= self.orbits => Some(Ending::Orbits),
            _ if self.work >= MOST_WORK || (is_full && wait.is_none()) => Some(Ending::Limit),
            _ => None,
        };
        // An impulse has a point on either side, so that no curve is fitted across it.
        let corner = body.and_then(next_impulse).map(|time| time - INSTANT);
        let is_needed = ending.is_some() || !news.is_empty() || corner == Some(now) || is_full;
        if let Some(point) = point {
            self.keep(point, is_needed);
        }
        if wait.is_some() {
            (self.gap, self.earlier) = (wait, self.points.len() + self.events.len());
        }
        if ending.is_none() {
            let skip = self.gap.as_ref().map(|gap| gap.until).filter(|&until| until > now);
            let until = skip.or_else(|| self.next_look()).unwrap_or(now + INSTANT);
            let limit = corner.filter(|&corner| corner > now).unwrap_or(self.horizon);
            self.heading = Some(until.min(limit).min(self.horizon));
            self.work += WORK_PER_LOOK;
        }
        ending
    }

    /// Adds a point if it is needed, if the path has turned since the last, or if it ends a gap.
    fn keep(&mut self, point: PathPoint, is_needed: bool) {
        let Some(last) = self.points.last() else { return self.points.push(point) };
        if let Some(gap) = &mut self.gap {
            let distance = point.state.position.distance(last.state.position);
            let has_passed = point.time >= gap.until && {
                let (before, was_closing) = gap.closing;
                gap.closing = (distance, distance < before);
                was_closing && distance >= before
            };
            if is_needed || has_passed || point.time >= gap.deadline {
                self.gap = None;
                self.gaps.push(self.points.len());
                self.points.push(point);
            }
        } else if is_needed || bend(last.state.velocity, point.state.velocity) > BEND / 3.0 {
            self.points.push(point);
        }
    }

    /// The gap to leave from now, if the body only goes round until a manoeuvre within the horizon.
    fn wait(&self) -> Option<Gap> {
        let world = self.engine.view();
        let next = world.body(self.id)?.properties.controls.plan.first()?.start();
        let period = world.conic(self.id, world.primary(self.id)?)?.period()?;
        let [until, deadline] = [2.5, 1.0].map(|laps| next - WorldTime::from_secs(laps * period));
        (self.gaps.len() < MOST_GAPS && world.now() < next && next < self.horizon).then_some(Gap {
            until,
            deadline,
            closing: (0.0, false),
        })
    }

    fn state(&self, id: BodyId) -> Option<StateVector> {
        match self.frame {
            Reference::Centred(frame) => self.engine.view().relative(id, frame),
            Reference::World => Some(self.engine.view().body(id)?.absolute().value()),
            frame => frame.state(self.engine.view(), id, self.engine.now()),
        }
    }

    fn point(&self) -> Option<PathPoint> {
        let world = self.engine.view();
        let mass = world.body(self.id)?.mass().mass(world.units());
        Some(PathPoint { time: world.now(), state: self.state(self.id)?, mass })
    }

    /// The body just before an impact that has already turned it back or swallowed it.
    fn point_before(&self, impact: &Event) -> Option<PathPoint> {
        if impact.body.0 != self.id
            || self.engine.view().passes_through(self.id, impact.other.as_ref()?.0)
        {
            return None;
        }
        let offset =
            self.frame.pose(self.engine.view(), self.engine.now())?.local_offset(impact.state);
        let state = self.state(impact.other.as_ref()?.0)? + offset;
        let mass = self.point().or(self.points.last().copied())?.mass;
        Some(PathPoint { time: impact.time, state, mass })
    }

    /// When the path will have bent enough for a point, or else the end of the step. `None` if
    /// the step has not begun, as it does once time moves.
    fn next_look(&self) -> Option<WorldTime> {
        let (world, now) = (self.engine.view(), self.engine.now());
        let step_end = |id| Some(world.body(id)?.step().end).filter(|&end| end > now);
        let end = (self.frame.bodies())
            .try_fold(step_end(self.id)?, |end, id| Some(end.min(step_end(id)?)))?;
        let state = |time| self.frame.state(world, self.id, time);
        let (from, to, spin) =
            (state(now)?, state(end)?, self.frame.pose(world, now)?.spin.length());
        let least = (SLOWEST * spin * from.position.length()).max(f64::MIN_POSITIVE);
        let turn =
            bend(from.velocity, to.velocity).min(from.velocity.distance(to.velocity) / least);
        Some(first_part(now, end, turn.max(spin * (end - now).span_secs())))
    }
}

/// Whether a craft that has landed has nothing planned, and no engine that could lift it again.
fn is_parked(body: ViewedBody) -> bool {
    body.properties.controls.plan.is_empty() && !body.properties.is_burning()
}

fn next_impulse(body: ViewedBody) -> Option<WorldTime> {
    body.properties.controls.plan.iter().find_map(|maneuver| match *maneuver {
        Maneuver::Impulse { at, .. } => Some(at),
        _ => None,
    })
}
