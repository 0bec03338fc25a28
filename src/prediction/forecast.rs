//! Flying a copy of the engine, and noting what one body does.

use core::f64::consts::TAU;

use bevy::math::DVec3;

use super::{Ending, PathPoint, Predict, PredictError, Prediction};
use crate::engine::{
    BodyId, CollisionRule, Edit, Engine, Event, EventKind, ForceLibrary, Progress, State,
    ViewedBody, WorldView,
};
use crate::gravity::{BodyRef, OrbitalGravity, concerns};
use crate::orbit::{Maneuver, StateVector};
use crate::scene::Reference;
use crate::units::WorldTime;

/// The most that the velocity changes between points, as a share of itself: a turn of 2°. A chord
/// then strays from a circle by 1/6,500 of its radius, which is under a pixel.
const BEND: f64 = TAU / 180.0;
/// The most points and events together: about 85 orbits, in 1.3 MB.
const MOST_ENTRIES: usize = 16_384;
/// The most work, in the engine's units of about 100 ns.
const MOST_WORK: u64 = 2_000_000;
/// The work of stopping to look at the body.
const WORK_PER_LOOK: u64 = 8;
/// In a turning frame, no speed counts as less than this share of the frame's own at that place.
/// The direction of a body that nearly rests there is noise.
const SLOWEST: f64 = 0.01;
const INSTANT: WorldTime = WorldTime::from_attos(1);

impl OrbitalGravity {
    /// A body's future, computed before this returns. Edits that are still queued are not in it.
    ///
    /// The result depends on the state of the run alone, so game logic may act on it. For a path
    /// to show, put the [`Predict`] on the entity instead.
    pub fn predict(
        &self,
        body: impl Into<BodyRef>,
        request: &Predict,
    ) -> Result<Prediction, PredictError> {
        let id = self.body(body).ok_or(PredictError::NotABody)?.id();
        let frame = request.frame.body(self, id).into();
        Ok(Question::new(self, id, request, frame)?.answer()?.into_prediction(self))
    }
}

/// All that one prediction is computed from.
pub(crate) struct Question {
    state: State,
    library: ForceLibrary,
    id: BodyId,
    frame: Reference,
    request: Predict,
}

/// A prediction whose events know no entities yet.
pub(crate) struct Forecast {
    frame: Option<BodyId>,
    points: Vec<PathPoint>,
    events: Vec<Event>,
    ending: Ending,
}

impl Forecast {
    pub fn into_prediction(self, gravity: &OrbitalGravity) -> Prediction {
        let Self { frame, points, events, ending } = self;
        let events = events.into_iter().map(|event| gravity.describe(event)).collect();
        Prediction { frame, points, events, ending }
    }
}

impl Question {
    pub fn new(
        gravity: &OrbitalGravity,
        id: BodyId,
        request: &Predict,
        frame: Reference,
    ) -> Result<Self, PredictError> {
        request.check()?;
        let engine = &gravity.engine;
        let state = engine.view().excerpt(id, &Vec::from_iter(frame.bodies()));
        let state = state.ok_or(PredictError::NotABody)?;
        Ok(Self { state, library: engine.library.clone(), id, frame, request: request.clone() })
    }

    pub fn answer(self) -> Result<Forecast, PredictError> {
        let Self { state, library, id, frame, request } = self;
        let mut engine = Engine::from_state(state, &library)
            .map_err(|error| PredictError::State(error.to_string()))?;
        let (now, release) = (engine.now(), Edit::SetThrust(id, None));
        if request.coasting && !engine.is_repeat(&release) {
            engine.apply(&release).map_err(|error| PredictError::State(error.to_string()))?;
            engine.reports.clear();
        }
        for (index, &maneuver) in request.trial.iter().enumerate() {
            if maneuver.start() >= now || maneuver.end() > now {
                let planned = engine.apply(&Edit::Plan(id, maneuver));
                planned.map_err(|error| PredictError::Trial(index, error))?;
            }
        }
        let mut flight = Flight {
            engine,
            id,
            frame,
            points: Vec::new(),
            events: Vec::new(),
            laps: Laps::default(),
        };
        let ending = flight.fly(now + request.horizon, request.orbits);
        if flight.points.is_empty() {
            return Err(PredictError::NotABody);
        }
        let frame = frame.bodies().next();
        Ok(Forecast { frame, points: flight.points, events: flight.events, ending })
    }
}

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
        let (id, controls) = (body.properties.id, &body.properties.controls);
        let coasts = controls.plan.is_empty() && controls.burn.is_none();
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

/// The copy in flight. It is read just as a game reads the real engine, so the bits are the same.
struct Flight {
    engine: Engine,
    id: BodyId,
    frame: Reference,
    points: Vec<PathPoint>,
    events: Vec<Event>,
    laps: Laps,
}

impl Flight {
    fn fly(&mut self, horizon: WorldTime, orbits: f64) -> Ending {
        let (id, mut work) = (self.id, 0);
        loop {
            let known = self.events.len();
            self.events
                .extend(self.engine.reports.events.drain(..).filter(|event| concerns(event, id)));
            self.engine.reports.clear();
            let news = &self.events[known..];
            let impact = news.iter().find(|event| event.kind == EventKind::Impact);
            let point =
                impact.and_then(|impact| self.point_before(impact)).or_else(|| self.point());
            let body = self.engine.view().body(id);
            if let Some(body) = body.filter(|_| orbits.is_finite()) {
                self.laps.update(self.engine.view(), body);
            }

            let now = self.engine.now();
            let ending = match point {
                _ if impact.is_some() => Some(Ending::Impact),
                None => Some(Ending::FrameLost),
                _ if now >= horizon => Some(Ending::Horizon),
                _ if self.laps.count >= orbits => Some(Ending::Orbits),
                _ if work >= MOST_WORK => Some(Ending::Limit),
                _ if self.points.len() + self.events.len() + 1 >= MOST_ENTRIES => {
                    Some(Ending::Limit)
                }
                _ => None,
            };
            // An impulse has a point on either side, so that no curve is fitted across it.
            let corner = body.and_then(next_impulse).map(|time| time - INSTANT);
            let is_needed = ending.is_some() || !news.is_empty() || corner == Some(now);
            let has_turned = |point: &PathPoint| {
                let last = self.points.last();
                last.is_none_or(|last| bend(last.state.velocity, point.state.velocity) > BEND / 3.0)
            };
            let kept = point.filter(|point| is_needed || has_turned(point));
            self.points.extend(kept);
            if let Some(ending) = ending {
                return ending;
            }

            let limit = corner.filter(|&corner| corner > now).map_or(horizon, |at| at.min(horizon));
            let until = self.next_look().unwrap_or(now + INSTANT).min(limit);
            work += WORK_PER_LOOK;
            self.engine.advance(until, |Progress { work: more, events }| {
                work += more;
                work < MOST_WORK && !events.iter().any(|event| concerns(event, id))
            });
        }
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
        if impact.body.0 != self.id || self.engine.view().collisions() == CollisionRule::Report {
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

fn next_impulse(body: ViewedBody) -> Option<WorldTime> {
    body.properties.controls.plan.iter().find_map(|maneuver| match *maneuver {
        Maneuver::Impulse { at, .. } => Some(at),
        _ => None,
    })
}
