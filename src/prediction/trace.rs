//! Brings each [`PredictionLine`] up to date for the frame.

use bevy::{ecs::query::QueryData, math::DVec3, prelude::*};

use super::flight::{bend, first_part};
use super::refresh::{Basis, Framed};
use super::{Prediction, PredictionLine};
use crate::engine::BodyId;
use crate::gravity::OrbitEvent;
use crate::scene::{Reference, ShownSky, Subjects, View};
use crate::units::WorldTime;

/// The points up to which the line is refined, counted from the body.
const NEAR_POINTS: usize = 3;
/// How often the way to the last of those is halved. In low orbit that leaves about 10 m.
const HALVINGS: u32 = 16;
/// The most points between the moment shown and the start of a prediction: some 20 orbits.
const MOST_LEAD: usize = 4096;
/// On the way there, the most that the path counts as turning, in turns of its frame.
const MOST_SWEEPS: f64 = 100.0;

impl PredictionLine {
    fn update(
        &mut self,
        sky: &ShownSky,
        view: &View,
        id: BodyId,
        source: SourceItem,
    ) -> Option<()> {
        let (frame, path) = match view.framing.reference {
            Reference::World => (source.own.frame().into(), source.own),
            frame => (frame, &source.framed.0.iter().find(|known| known.0 == frame)?.1),
        };
        let shown = sky.moment(id);
        let here = sky.state(id, frame, shown)?.position;
        let body = sky.position(id)?.offset_from(view.origin);
        let draw = |position: DVec3| view.draw_beside(body, position - here);
        let position = |time| match path.at(time) {
            Some(point) => Some(point.state.position),
            None => Some(sky.state(id, frame, time)?.position),
        };

        let mut ahead = lead(sky, id, frame, path, shown).unwrap_or_default();
        let coming = &path.points()[path.points().partition_point(|point| point.time <= shown)..];
        ahead.extend(coming.iter().map(|point| (point.time, point.state.position)));
        let (near, far) = ahead.split_at(NEAR_POINTS.min(ahead.len()));
        let span = near.last()?.0 - shown;

        // Points crowd toward the body, where a camera is likely to be, so that the line leaves it
        // along its velocity. They also take up any gap that a newer input has opened.
        let part = |halvings| shown + WorldTime::from_attos(span.as_attos() >> halvings);
        let mut times: Vec<_> =
            (1..=HALVINGS).map(part).chain(near.iter().map(|at| at.0)).collect();
        times.sort_unstable();
        let gap = here - position(shown)?;
        self.points.push(draw(here));
        for time in times {
            let left = 1.0 - (time - shown).span_secs() / span.span_secs();
            self.points.push(draw(position(time)? + gap * left));
        }
        self.points.extend(far.iter().map(|at| draw(at.1)));
        self.points.retain(|point| point.is_finite());
        self.points.dedup();

        let mark = |event: &OrbitEvent| Some((draw(position(event.time())?), event.clone()));
        self.marks.extend(path.events_after(shown).iter().filter_map(mark));
        Some(())
    }
}

/// A frame shows a moment inside the last tick, and a prediction may start at that tick's end.
/// These are the points between the two, from the steps that were really taken.
fn lead(
    sky: &ShownSky,
    id: BodyId,
    frame: Reference,
    path: &Prediction,
    shown: WorldTime,
) -> Option<Vec<(WorldTime, DVec3)>> {
    let state = |time| sky.state(id, frame, time);
    let (mut points, mut time) = (Vec::new(), shown);
    while time < path.start() && points.len() < MOST_LEAD {
        let end = sky.engine().step_at(id, time)?.end.min(path.start());
        let sweep = frame.pose(sky.engine(), time)?.spin.length() * (end - time).span_secs();
        let turn = bend(state(time)?.velocity, state(end)?.velocity);
        // In a turning frame a body can nearly rest, and then its direction is noise.
        let turn = if sweep > 0.0 { turn.clamp(sweep, MOST_SWEEPS * sweep) } else { turn };
        time = first_part(time, end, turn);
        points.push((time, state(time)?.position));
    }
    points.pop_if(|last| last.0 >= path.start());
    Some(points)
}

#[derive(QueryData)]
pub(super) struct Source {
    own: &'static Prediction,
    framed: &'static Framed,
    basis: &'static Basis,
}

pub(super) fn trace(
    subjects: Subjects,
    sky: ShownSky,
    sources: Query<Source>,
    mut lines: Query<(Entity, &mut PredictionLine)>,
) {
    for (entity, mut line) in &mut lines {
        line.points.clear();
        line.marks.clear();
        if let Some(subject) = subjects.of(entity)
            && let Ok(source) = sources.get(subject.entity)
            && source.basis.is_of(&sky.gravity)
        {
            line.update(&sky, subject.view, subject.id, source);
        }
    }
}
