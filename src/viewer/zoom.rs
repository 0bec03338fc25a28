//! How far the orbit camera is from its focus, and its flights from body to body.

use bevy::prelude::*;

use crate::gravity::{BodyView, OrbitalGravity};
use crate::scene::View;

/// Scene units from the camera to the centre of the focus.
pub(super) const DISTANCE: f32 = 40.0;
/// The least height in radii, above a body that attracts and above any other.
const LOWEST: [f64; 2] = [0.04, 0.25];
/// The distance in radii at which a flight ends, for the same two kinds.
/// A ship's radius seldom spans its parts.
const ARRIVAL: [f64; 2] = [6.0, 16.0];
/// The greatest height, in orbit scales, unless the world is wider.
const HIGHEST: f64 = 1000.0;
/// The least distance from a point, in orbit scales, unless a flight asks for less.
const NEAREST: f64 = 1e-9;
/// The most e-folds of zoom in a second. A metre to the Kuiper belt is 30.
const FASTEST: f32 = 6.0;

#[derive(Debug, Default)]
pub(super) struct Zoom {
    /// The e-folds of height still to come.
    left: f32,
    /// E-folds a second.
    speed: f32,
    flight: Option<(Entity, Option<f64>)>,
    /// The height above the ground in radii, if the focus has any ground.
    height: Option<f32>,
    /// The last focus, its primary, and the count of restores then.
    last: Option<(Entity, Option<Entity>, u64)>,
}

impl Zoom {
    pub fn fly_to(&mut self, body: Entity, distance: Option<f64>) {
        self.flight = Some((body, distance.filter(|distance| distance.is_finite())));
    }

    /// The body that it is flying to.
    pub fn goal(&self) -> Option<Entity> {
        self.flight.map(|flight| flight.0)
    }

    pub fn add(&mut self, folds: f32) {
        if folds.is_finite() && folds != 0.0 {
            self.left = folds + if self.flight.take().is_some() { 0.0 } else { self.left };
        }
    }

    pub fn height(&self) -> f32 {
        self.height.unwrap_or(f32::MAX)
    }

    /// If the focus has been despawned, sets out for its primary, or else for the heaviest body.
    fn leave_lost_focus(&mut self, view: &View, gravity: &OrbitalGravity) {
        let focus = view.focus().and_then(|focus| gravity.body(focus));
        let present =
            focus.map(|it| (it.entity(), it.primary().map(BodyView::entity), gravity.restores));
        if let Some((lost, primary, restores)) = core::mem::replace(&mut self.last, present)
            && (present.is_none() && self.flight.is_none() && restores == gravity.restores)
            && gravity.body(lost).is_none()
        {
            let heaviest = || gravity.bodies().max_by(|a, b| a.gm().total_cmp(&b.gm()));
            let next = primary.and_then(|primary| gravity.body(primary)).or_else(heaviest);
            self.flight = next.map(|next| (next.entity(), None));
        }
    }

    /// The e-folds of this frame.
    fn step(&mut self, seconds: f32) -> f32 {
        let wanted = (self.left * 5.0).clamp(-FASTEST, FASTEST);
        self.speed += (wanted - self.speed) * ease(seconds, 15.0);
        let step = (self.speed * seconds).clamp(self.left.min(0.0), self.left.max(0.0));
        self.left = Some(self.left - step).filter(|left| left.abs() > 1e-4).unwrap_or(0.0);
        step
    }
}

/// A body's radius, and its place in [`LOWEST`] and [`ARRIVAL`].
fn size(body: BodyView) -> (f64, usize) {
    (body.radius(), usize::from(body.gm() == 0.0 || body.radius() == 0.0))
}

/// The distance at which a flight to a body ends. A point has no size to go by, so a small orbit
/// is shown whole.
fn arrival(body: BodyView, orbit_scale: f64) -> f64 {
    match size(body) {
        (0.0, kind) => {
            let axis = body.conic().map(|conic| conic.elements().semi_major_axis());
            let whole = axis.filter(|&axis| axis > 0.0).map_or(f64::INFINITY, |axis| 3.0 * axis);
            whole.min(ARRIVAL[kind] * 1e-3 * orbit_scale)
        }
        (radius, kind) => ARRIVAL[kind] * radius,
    }
}

/// The distance from which all bodies are in sight.
fn overview(view: &View, gravity: &OrbitalGravity) -> f64 {
    let distances = gravity.bodies().map(|body| body.state().position.distance(view.origin()));
    4.0 * distances.fold(0.0, f64::max)
}

/// The share of a smooth move that this frame makes.
pub(super) fn ease(seconds: f32, rate: f32) -> f32 {
    1.0 - ops::exp(-rate * seconds)
}

/// Moves the zoom and any flight on by a frame of this many real seconds, and sets the view's scale
/// and focus to match.
pub(super) fn travel(zoom: &mut Zoom, view: &mut View, gravity: &OrbitalGravity, seconds: f32) {
    // In the first frame of a run, the view still has the orbit scale of the last one.
    let scale = gravity.scale();
    view.follow_scale(scale);
    let distance = f64::from(DISTANCE) / view.scale();
    let orbit_scale = scale.map_or(distance, |scale| scale.length());
    zoom.leave_lost_focus(view, gravity);
    let target = zoom.flight.and_then(|(body, distance)| Some((gravity.body(body)?, distance)));
    let away = |body: BodyView| match view.focus().and_then(|focus| body.relative_to(focus)) {
        Some(state) => state.position.length(),
        None => body.state().position.distance(view.origin()),
    };
    let out_of_reach = target.map(|(body, _)| away(body)).filter(|&away| away > distance);
    match target {
        None => zoom.flight = None,
        Some((body, _)) if out_of_reach.is_none() => view.set_focus(body.entity()),
        Some(_) => {}
    }

    let focus = view.focus().and_then(|focus| gravity.body(focus));
    let (radius, kind) = focus.map_or((0.0, 1), size);
    let was = distance - radius;
    let goal = target.map(|(body, asked)| match out_of_reach {
        Some(away) => 1.5 * away,
        None => asked.unwrap_or_else(|| arrival(body, orbit_scale)) - radius,
    });
    // The limits are for the wheel, and yield to a flight. Only the ground does not.
    let wanted = goal.filter(|&goal| goal > 0.0).unwrap_or(was);
    let lowest = match radius {
        0.0 => (NEAREST * orbit_scale).min(was).min(wanted),
        _ => LOWEST[kind] * radius,
    };
    let is_far_out = goal.is_none() && zoom.left > 0.0 && 2.0 * was > HIGHEST * orbit_scale;
    let widest = if is_far_out { overview(view, gravity) } else { 0.0 };
    let from = was.max(lowest);
    let highest = (HIGHEST * orbit_scale).max(widest).max(from).max(wanted);
    if let Some(goal) = goal {
        zoom.left = libm::log(goal.max(lowest) / from) as f32;
        zoom.flight.take_if(|_| out_of_reach.is_none() && zoom.left.abs() < 0.01);
    }
    let mut height = from * f64::from(ops::exp(zoom.step(seconds)));
    if out_of_reach.is_none() && !(lowest..=highest).contains(&height) {
        (height, zoom.left) = (height.clamp(lowest, highest), 0.0);
    }
    zoom.height = (kind == 0).then_some((height / radius) as f32);
    // At rest the scale is left alone, so that it can be automatic or set from elsewhere.
    if (height / was - 1.0).abs() > 1e-6
        && view.set_scale(f64::from(DISTANCE) / (radius + height)).is_err()
    {
        *zoom = Zoom::default();
    }
}
