//! Keeping predictions up to date: gather the stale ones, compute them, apply the results.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::forecast::{Forecast, Question};
use super::{Ending, Predict, PredictError, Prediction, PredictionLine};
use crate::engine::{self, BodyId, Scope};
use crate::gravity::OrbitalGravity;
use crate::orbit::Maneuver;
use crate::scene::{Reference, Subjects};
use crate::units::WorldTime;

/// The most bodies in one job, which bounds the copying in a frame. The rest go next.
const MOST_BODIES: usize = 32;
/// A path is renewed once one part in this many has been flown, so its far end hardly jumps.
const USED_PART: i128 = 8;
/// The engine's work in one job, after which the rest is left to the next. It is a few tenths of a
/// second on another thread, or a few milliseconds of a frame where there is none.
const SLICE: u64 = if engine::IS_SLICED { 30_000 } else { 2_000_000 };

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
            edits: gravity.edits.count(),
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

/// What a body's prediction depends on.
#[derive(Component)]
pub(super) struct Reach(Scope);

impl Reach {
    /// Whether the edits after the first `count` were all to craft that the path cannot meet.
    fn is_spared(&self, gravity: &OrbitalGravity, count: u64) -> bool {
        let is_near = |id| gravity.engine.view().is_in_scope(&self.0, id);
        gravity.edits.since(count).is_some_and(|mut edited| !edited.any(is_near))
    }
}

/// The predictions of one body, each with its frame. That of its own is `None`.
pub(super) struct BodyJob {
    entity: Entity,
    basis: Basis,
    open: Vec<(Option<Reference>, Question)>,
    done: Vec<(Option<Reference>, Result<Forecast, PredictError>)>,
}

/// The jobs that go on in the next slice.
#[derive(Resource, Default)]
pub(super) struct Unfinished(Vec<BodyJob>);

/// Whether the mere passing of time has put a prediction out of date.
fn has_expired(present: &Basis, request: &Predict, path: &Prediction) -> bool {
    let (start, now) = (path.start(), present.time);
    let end = path.gaps().next().map_or(path.end(), |gap| gap.start);
    let span = (end - start).as_attos();
    let life = if matches!(path.ending(), Ending::Impact | Ending::Landing) && end == path.end() {
        span
    } else {
        span / USED_PART
    };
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
    Option<(&'static mut Basis, Option<&'static Reach>)>,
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

/// Copies what the stale predictions need, if there are any, and takes up the unfinished ones.
pub(super) fn gather(
    gravity: Res<OrbitalGravity>,
    mut bodies: Query<Asking>,
    subjects: Subjects,
    lines: Query<Entity, With<PredictionLine>>,
    mut unfinished: ResMut<Unfinished>,
) -> Option<Vec<BodyJob>> {
    let frames = frames_shown(&subjects, lines.iter());
    let views = |entity: Entity| frames.get(&entity).map_or(&[][..], Vec::as_slice);
    let (mut stale, mut under_way) = (Vec::new(), core::mem::take(&mut unfinished.0));
    under_way.retain(|job| bodies.contains(job.entity));
    for (entity, &id, request, mut old, path) in &mut bodies {
        let new = Basis::new(&gravity, id, request, views(entity));
        // An edit does not stop a job, or a pilot who steers would never see a long path.
        let is_wanted = |old: Basis| old == Basis { time: old.time, edits: old.edits, ..new };
        under_way.retain(|job| job.entity != entity || is_wanted(job.basis));
        if let Some((old, Some(reach))) = &mut old
            && old.edits != new.edits
            && reach.is_spared(&gravity, old.edits)
        {
            old.edits = new.edits;
        }
        let old = old.map(|old| *old.0);
        let is_stale = old.is_none_or(|old| old != Basis { time: old.time, ..new })
            || path.is_some_and(|path| has_expired(&new, request, path));
        if is_stale && under_way.iter().all(|job| job.entity != entity) {
            stale.push((old.map(|old| (old.restores, old.time, old.edits)), entity, new, request));
        }
    }
    // The oldest go first, so that none starves.
    stale.sort_unstable_by_key(|&(age, _, new, _)| (age, new.id));
    stale.truncate(MOST_BODIES - under_way.len());
    under_way.extend(stale.into_iter().map(|(_, entity, basis, request)| {
        let mut job = BodyJob { entity, basis, open: Vec::new(), done: Vec::new() };
        for frame in views(entity).iter().copied().map(Some).chain([None]) {
            match Question::new(&gravity, basis.id, request, frame.unwrap_or(basis.frame.into())) {
                Ok(question) => job.open.push((frame, question)),
                Err(error) => job.done.push((frame, Err(error))),
            }
        }
        job
    }));
    (!under_way.is_empty()).then_some(under_way)
}

/// Gives each job its share of a slice.
pub(super) fn compute(mut jobs: Vec<BodyJob>) -> Vec<BodyJob> {
    let share = SLICE / jobs.len().max(1) as u64;
    for BodyJob { open, done, .. } in &mut jobs {
        let mut budget = share;
        open.retain_mut(|(frame, question)| {
            question.work(&mut budget).map(|answer| done.push((*frame, answer))).is_none()
        });
    }
    jobs
}

/// Puts the results on the entities that still want them. One that an edit has overtaken is
/// still the best there is, and [`gather`] will find it stale.
pub(super) fn apply(
    In(output): In<Vec<BodyJob>>,
    gravity: Res<OrbitalGravity>,
    asking: Query<Has<PredictError>, With<Predict>>,
    mut unfinished: ResMut<Unfinished>,
    mut commands: Commands,
) {
    for job in output.into_iter().filter(|body| body.basis.is_of(&gravity)) {
        let Ok(had_failed) = asking.get(job.entity) else { continue };
        if !job.open.is_empty() {
            unfinished.0.push(job);
            continue;
        }
        let (entity, mut body, mut framed) = (job.entity, commands.entity(job.entity), Vec::new());
        for answer in job.done {
            match answer {
                (Some(frame), path) => {
                    framed.extend(path.map(|path| (frame, path.into_prediction(&gravity))));
                }
                (None, Ok(path)) => {
                    let reach = Reach(path.scope.clone());
                    body.try_remove::<PredictError>()
                        .try_insert((reach, path.into_prediction(&gravity)));
                }
                (None, Err(error)) => {
                    if !had_failed {
                        warn!("{entity} has no prediction: {error}");
                    }
                    body.try_remove::<(Prediction, Reach)>().try_insert(error);
                }
            }
        }
        body.try_insert((job.basis, Framed(framed)));
    }
}

pub(super) fn forget(removed: On<Remove, Predict>, mut commands: Commands) {
    let mut body = commands.entity(removed.entity);
    body.try_remove::<(Basis, Reach, Prediction, Framed, PredictError, PredictionLine)>();
}
