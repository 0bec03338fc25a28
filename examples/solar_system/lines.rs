//! Which bodies show their orbits and their names, by where the camera is.

use bevy::prelude::*;
use bevy_orrery::{gravity::BodyView, prelude::*, viewer::Unlabelled};

/// A moon shows once the camera is this many times as far from it as its planet is, or nearer.
const MOON_RANGE: f64 = 60.0;
/// An asteroid is named from within this share of its distance from the Sun.
const ASTEROID_RANGE: f64 = 0.7;
/// What has less than this share of its star's mass is an asteroid. Pluto has seven times as much.
const ASTEROID: f64 = 1e-9;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (reveal, fade_lines));
}

/// Whether a body has a name, an orbit line and a trail.
fn marks(body: BodyView, focus: Option<BodyView>, zoom: f64) -> [bool; 3] {
    let Some((primary, conic)) = body.primary().zip(body.conic()).filter(|_| body.gm() > 0.0)
    else {
        return [true; 3];
    };
    let away = focus.and_then(|focus| body.relative_to(focus)).unwrap_or_else(|| body.state());
    let (away, size) = (away.position.length() + zoom, conic.state().position.length());
    if primary.primary().is_some() {
        [away < MOON_RANGE * size, away < MOON_RANGE * size, false]
    } else if body.gm() < ASTEROID * primary.gm() {
        [away < ASTEROID_RANGE * size, focus.is_some_and(|it| it.id() == body.id()), false]
    } else {
        [true; 3]
    }
}

/// A body whose lines come and go by themselves.
#[derive(Component)]
pub struct Automatic;

type Marks = (Has<Unlabelled>, Has<OrbitLine>, Has<Trail>);

fn reveal(
    (camera, view): (Single<&OrbitCamera>, Single<&View, With<MainView>>),
    gravity: Res<OrbitalGravity>,
    bodies: Query<(Entity, Marks), With<Automatic>>,
    mut commands: Commands,
) {
    fn switch<C: Component + Default>(body: &mut EntityCommands, has: bool, wanted: bool) {
        match (has, wanted) {
            (false, true) => _ = body.try_insert(C::default()),
            (true, false) => _ = body.try_remove::<C>(),
            _ => {}
        }
    }
    let focus = view.focus().and_then(|focus| gravity.body(focus));
    for (entity, has) in &bodies {
        if let Some(body) = gravity.body(entity) {
            let ([name, line, trail], body) =
                (marks(body, focus, camera.distance(&view)), &mut commands.entity(entity));
            switch::<Unlabelled>(body, has.0, !name);
            switch::<OrbitLine>(body, has.1, line);
            switch::<Trail>(body, has.2, trail);
        }
    }
}

/// Hides the lines as the camera closes in on a body, where they would only cut across it.
fn fade_lines(
    (camera, view): (Single<&OrbitCamera>, Single<&View, With<MainView>>),
    gravity: Res<OrbitalGravity>,
    mut lines: Query<&mut LineColor>,
) {
    let focus = view.focus().and_then(|focus| gravity.body(focus));
    let radii_away = core::iter::successors(focus, |body| body.primary()).filter_map(|body| {
        Some(
            focus?.relative_to(body)?.position.length().max(camera.distance(&view)) / body.radius(),
        )
    });
    let opacity = ((radii_away.fold(f64::MAX, f64::min) - 8.0) / 30.0).clamp(0.0, 0.8);
    lines.iter_mut().for_each(|mut color| color.set_alpha(opacity as f32));
}
