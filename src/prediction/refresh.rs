//! Keeping predictions up to date: gather the stale ones, compute them, apply the results.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::forecast::{Forecast, Question};
use super::{Ending, Predict, PredictError, Prediction, PredictionLine};
use crate::engine::{self, BodyId};
use crate::gravity::OrbitalGravity;
use crate::orbit::Maneuver;
use crate::scene::{Reference, Subjects};
use crate::units::WorldTime;

/// The most bodies in one job, which bounds the copying in a frame. The rest go next.
const MOST_BODIES: usize = 32;
/// A path is renewed once one part in this many has been flown, so its far end hardly jumps.
const USED_PART: i128 = 8;

/// What a body's prediction, or its error, was computed from.
#[derive(Component, Clone, Copy, PartialEq)]
pub(super) struct Basis {
    time: WorldTime,
    edits: u64,
    restores: u64,
    id: BodyId,
    frame: Option<BodyId>,
    request: u64,
    /// A hash of the frames of the views that show the prediction.
    views: u64,
    /// Whether the copy coasts while the real craft burns on.
    ignores_throttle: bool,
}

impl Basis {
    fn new(gravity: &OrbitalGravity, id: BodyId, request: &Predict, views: &[Reference]) -> Self {
        let controls = gravity.engine.view().body(id).map(|body| &body.properties.controls);
        let burns = controls.is_some_and(|set| set.manual.is_some() && set.burn.is_some());
        Self {
            time: gravity.time(),
            edits: gravity.edits,
            restores: gravity.restores,
            id,
            frame: request.frame.body(gravity, id),
            request: request.fingerprint(),
            views: engine::hash(&views),
            ignores_throttle: request.coasting && burns,
        }
    }

    /// Whether the prediction is of the run in progress, and not of one that a restore has replaced.
    pub fn is_of(&self, gravity: &OrbitalGravity) -> bool {
        self.restores == gravity.restores
    }
}

/// A body's path in the frame of each view that shows it and is not inertial. These are flown
/// apart from its [`Prediction`], so that no view changes what a game reads there.
#[derive(Component)]
pub(super) struct Framed(pub Vec<(Reference, Prediction)>);

/// The predictions to compute for one body, or their results.
pub(super) struct BodyJob<T> {
    entity: Entity,
    basis: Basis,
    own: Result<T, PredictError>,
    framed: Vec<(Reference, T)>,
}

/// Whether the mere passing of time has put a prediction out of date.
fn has_expired(present: &Basis, request: &Predict, path: &Prediction) -> bool {
    let (start, now) = (path.start(), present.time);
    let span = (path.end() - start).as_attos();
    let life = if path.ending() == Ending::Impact { span } else { span / USED_PART };
    let is_missed = |trial: &Maneuver| trial.start() < now && trial.end() >= start;
    now != start
        && ((now - start).as_attos() >= life
            || present.ignores_throttle
            || request.trial.iter().any(is_missed))
}

type Asking = (
    Entity,
    &'static BodyId,
    &'static Predict,
    Option<&'static Basis>,
    Option<&'static Prediction>,
);

/// The frames, other than the inertial one, in which each body's prediction is shown.
fn frames_shown(
    subjects: &Subjects,
    lines: impl Iterator<Item = Entity>,
) -> EntityHashMap<Vec<Reference>> {
    let mut frames = EntityHashMap::<Vec<_>>::default();
    for subject in lines.filter_map(|line| subjects.of(line)) {
        let frame = subject.view.framing.reference;
        if frame != Reference::World {
            let known = frames.entry(subject.entity).or_default();
            if let Err(place) = known.binary_search(&frame) {
                known.insert(place, frame);
            }
        }
    }
    frames
}

/// Copies what the stale predictions need, if there are any.
pub(super) fn gather(
    gravity: Res<OrbitalGravity>,
    bodies: Query<Asking>,
    subjects: Subjects,
    lines: Query<Entity, With<PredictionLine>>,
) -> Option<Vec<BodyJob<Question>>> {
    let frames = frames_shown(&subjects, lines.iter());
    let views = |entity: Entity| frames.get(&entity).map_or(&[][..], Vec::as_slice);
    let mut stale = Vec::new();
    for (entity, &id, request, old, path) in &bodies {
        let new = Basis::new(&gravity, id, request, views(entity));
        if old.is_none_or(|&old| old != Basis { time: old.time, ..new })
            || path.is_some_and(|path| has_expired(&new, request, path))
        {
            stale.push((old.map(|old| (old.restores, old.time, old.edits)), entity, new, request));
        }
    }
    // The oldest go first, so that none starves.
    stale.sort_unstable_by_key(|&(age, _, new, _)| (age, new.id));
    let questions: Vec<_> = (stale.into_iter().take(MOST_BODIES))
        .map(|(_, entity, basis, request)| {
            let ask = |frame| Question::new(&gravity, basis.id, request, frame);
            let framed = views(entity).iter().filter_map(|&frame| Some((frame, ask(frame).ok()?)));
            BodyJob { entity, basis, own: ask(basis.frame.into()), framed: framed.collect() }
        })
        .collect();
    (!questions.is_empty()).then_some(questions)
}

pub(super) fn compute(jobs: Vec<BodyJob<Question>>) -> Vec<BodyJob<Forecast>> {
    let answers = jobs.into_iter().map(|BodyJob { entity, basis, own, framed }| {
        let framed = framed.into_iter().filter_map(|(frame, it)| Some((frame, it.answer().ok()?)));
        BodyJob { entity, basis, own: own.and_then(Question::answer), framed: framed.collect() }
    });
    answers.collect()
}

/// Puts the results on the entities that still want them. One that an edit has overtaken is
/// still the best there is, and [`gather`] will find it stale.
pub(super) fn apply(
    In(output): In<Vec<BodyJob<Forecast>>>,
    gravity: Res<OrbitalGravity>,
    asking: Query<Has<PredictError>, With<Predict>>,
    mut commands: Commands,
) {
    let current = output.into_iter().filter(|body| body.basis.is_of(&gravity));
    for BodyJob { entity, basis, own, framed } in current {
        let Ok(had_failed) = asking.get(entity) else { continue };
        let mut body = commands.entity(entity);
        match own {
            Ok(forecast) => {
                body.try_remove::<PredictError>();
                let framed =
                    framed.into_iter().map(|(frame, it)| (frame, it.into_prediction(&gravity)));
                let own = forecast.into_prediction(&gravity);
                body.try_insert((basis, own, Framed(framed.collect())));
            }
            Err(error) => {
                if !had_failed {
                    warn!("{entity} has no prediction: {error}");
                }
                body.try_remove::<(Prediction, Framed)>().try_insert((basis, error));
            }
        }
    }
}

pub(super) fn forget(removed: On<Remove, Predict>, mut commands: Commands) {
    let mut body = commands.entity(removed.entity);
    body.try_remove::<(Basis, Prediction, Framed, PredictError, PredictionLine)>();
}
