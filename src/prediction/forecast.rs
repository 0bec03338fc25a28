//! A prediction from its question to its answer, at once or in slices.

use core::{fmt, time::Duration};
use std::collections::BTreeSet;

use bevy::platform::time::Instant;

use super::flight::Flight;
use super::{Ending, PathPoint, Predict, PredictError, Prediction};
use crate::engine::{BodyId, Edit, Engine, Event, Excerpt, ForceLibrary, Motion, Scope};
use crate::gravity::{BodyRef, OrbitalGravity};
use crate::scene::Reference;

/// The engine's work between two looks at the wall clock: about a tenth of a millisecond.
const WORK_PER_LOOK: u64 = 1000;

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
        Ok(self.begin_prediction(body, request)?.0.answer()?.into_prediction(self))
    }

    /// Starts what [`Self::predict`] does, to be done a slice at a time and without threads.
    pub fn begin_prediction(
        &self,
        body: impl Into<BodyRef>,
        request: &Predict,
    ) -> Result<PendingPrediction, PredictError> {
        let id = self.body(body).ok_or(PredictError::NotABody)?.id();
        let frame = request.frame.body(self, id).into();
        Question::new(self, id, request, frame).map(PendingPrediction)
    }
}

/// A prediction that is under way, from [`OrbitalGravity::begin_prediction`].
///
/// It is of the world as it was then, and its result is the same however it is sliced.
pub struct PendingPrediction(Question);

impl fmt::Debug for PendingPrediction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PendingPrediction").field("body", &self.0.id).finish_non_exhaustive()
    }
}

impl PendingPrediction {
    /// Works for about this much real time, and always a little. Returns the result if that finishes
    /// it; a call after that starts over. `gravity` only gives the events their entities.
    pub fn work_for(
        &mut self,
        time: Duration,
        gravity: &OrbitalGravity,
    ) -> Option<Result<Prediction, PredictError>> {
        let started = Instant::now();
        loop {
            if let Some(answer) = self.0.slice() {
                return Some(answer.map(|forecast| forecast.into_prediction(gravity)));
            } else if started.elapsed() >= time {
                return None;
            }
        }
    }
}

/// All that one prediction is computed from, and how far that has come.
///
/// The flight leaves out far craft and the inner motion of other systems. If the body turns out to
/// need one, the flight begins again with it.
pub(crate) struct Question {
    excerpt: Excerpt,
    library: ForceLibrary,
    mutes_apsides: bool,
    id: BodyId,
    frame: Reference,
    request: Predict,
    /// The heads of the systems that the body enters, or `None` if all systems must move.
    awake: Option<BTreeSet<BodyId>>,
    flight: Option<Box<Trip>>,
}

/// A flight with the systems that it has stopped, once time has moved and so formed them.
type Trip = (Flight, Option<BTreeSet<BodyId>>);

/// A prediction whose events know no entities yet.
pub(crate) struct Forecast {
    frame: Option<BodyId>,
    points: Vec<PathPoint>,
    events: Vec<Event>,
    gaps: Vec<usize>,
    ending: Ending,
    pub(super) scope: Scope,
}

impl Forecast {
    pub fn into_prediction(self, gravity: &OrbitalGravity) -> Prediction {
        let Self { frame, points, events, gaps, ending, .. } = self;
        let events = events.into_iter().map(|event| gravity.describe(event)).collect();
        Prediction { frame, points, events, gaps, ending }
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
        let excerpt = engine.view().excerpt(id, &Vec::from_iter(frame.bodies()));
        // These pass through a system without entering it.
        let is_held = |motion| matches!(motion, Motion::Fixed | Motion::Kinematic);
        let glides = gravity.body(id).is_some_and(|body| is_held(body.motion()));
        Ok(Self {
            excerpt: excerpt.ok_or(PredictError::NotABody)?,
            library: engine.library.clone(),
            mutes_apsides: engine.mutes_apsides(),
            id,
            frame,
            request: request.clone(),
            awake: (!glides).then(BTreeSet::new),
            flight: None,
        })
    }

    pub fn answer(mut self) -> Result<Forecast, PredictError> {
        loop {
            if let Some(answer) = self.work(&mut { u64::MAX }) {
                return answer;
            }
        }
    }

    /// Does a little of the work, and gives the answer if that finishes it.
    pub fn slice(&mut self) -> Option<Result<Forecast, PredictError>> {
        self.work(&mut { WORK_PER_LOOK })
    }

    /// Goes on until it has the answer or has used up `budget`, in the engine's units of work.
    pub(super) fn work(&mut self, budget: &mut u64) -> Option<Result<Forecast, PredictError>> {
        while *budget > 0 {
            let mut trip = match self.flight.take().map_or_else(|| self.take_off(), Ok) {
                Ok(trip) => trip,
                Err(error) => return Some(Err(error)),
            };
            let (flight, resting) = &mut *trip;
            flight.go_on(budget);
            if flight.engine.has_woken() {
                let entered = resting.iter().flat_map(|all| all - flight.engine.resting_systems());
                let entered = Vec::from_iter(entered);
                self.awake.take_if(|_| entered.is_empty());
                self.awake.iter_mut().for_each(|awake| awake.extend(&entered));
                continue;
            }
            if flight.has_arrived() {
                if flight.engine.view().calls_in(&mut self.excerpt) {
                    continue;
                }
                if resting.is_none() && !flight.points.is_empty() {
                    *resting = Some(self.rest_systems(&mut flight.engine));
                }
                if let Some(ending) = flight.look() {
                    let Flight { points, events, gaps, .. } = trip.0;
                    let (frame, scope) = (self.frame.bodies().next(), self.excerpt.scope());
                    let forecast = Forecast { frame, points, events, gaps, ending, scope };
                    return Some(
                        Some(forecast)
                            .filter(|it| !it.points.is_empty())
                            .ok_or(PredictError::NotABody),
                    );
                }
            }
            self.flight = Some(trip);
        }
        None
    }

    fn take_off(&self) -> Result<Box<Trip>, PredictError> {
        let Self { id, request, .. } = self;
        let mut engine = Engine::from_state(self.excerpt.state(), &self.library)
            .map_err(|error| PredictError::State(error.to_string()))?;
        engine.mute_apsides(self.mutes_apsides);
        let (now, release) = (engine.now(), Edit::SetThrust(*id, None));
        if request.coasting && !engine.is_repeat(&release) {
            engine.apply(&release).map_err(|error| PredictError::State(error.to_string()))?;
            engine.reports.clear();
        }
        for (index, &maneuver) in request.trial.iter().enumerate() {
            if maneuver.start() >= now || maneuver.end() > now {
                let planned = engine.apply(&Edit::Plan(*id, maneuver));
                planned.map_err(|error| PredictError::Trial(index, error))?;
            }
        }
        Ok(Box::new((Flight::new(engine, *id, self.frame, request.horizon, request.orbits), None)))
    }

    /// Stops the systems that the flight has no use for, and returns their heads.
    fn rest_systems(&self, engine: &mut Engine) -> BTreeSet<BodyId> {
        if let Some((awake, body)) = self.awake.as_ref().zip(engine.view().body(self.id)) {
            let targets = body.properties.watches.iter().filter_map(|watch| watch.target());
            engine.rest_systems(
                &Vec::from_iter(targets.chain(self.frame.bodies()).chain([self.id])),
                awake,
            );
        }
        engine.resting_systems().clone()
    }
}
