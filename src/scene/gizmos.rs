//! Draws trails, orbit lines and Lagrange points with Bevy's gizmos.

use bevy::{asset::AssetEventSystems, gizmos::GizmoPlugin, prelude::*};

use super::{Canvas, OrbitLine, SceneSystems, Trail, View, facing};

/// Orbit lines are fainter than trails, so that a body can have both.
const ORBIT_LINE_OPACITY: f32 = 0.12;
/// The share of their distance by which orbit lines are drawn farther away. A trail lies on its
/// orbit line, and at equal depth the two would flicker.
const ORBIT_LINE_DEPTH_BIAS: f32 = 0.005;

/// The colour of an entity's [`Trail`], [`OrbitLine`] and prediction. Without it they are white.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Default)]
pub struct LineColor(pub Color);

/// The gizmo group of trails. Set their width or render layers, or turn them off, through Bevy's
/// `GizmoConfigStore`.
#[derive(GizmoConfigGroup, Debug, Default, Reflect)]
#[non_exhaustive]
pub struct TrailGizmos;

/// The gizmo group of orbit lines, as [`TrailGizmos`] is that of trails.
#[derive(GizmoConfigGroup, Debug, Default, Reflect)]
#[non_exhaustive]
pub struct OrbitLineGizmos;

/// On the entity of a [`View`] whose frame rotates with a pair, draws a cross at each of the pair's
/// Lagrange points, in that entity's [`LineColor`].
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct LagrangeMarks;

/// The gizmo group of [`LagrangeMarks`], as [`TrailGizmos`] is that of trails.
#[derive(GizmoConfigGroup, Debug, Default, Reflect)]
#[non_exhaustive]
pub struct LagrangeGizmos;

/// Call it once all plugins are built, so that their order does not matter.
pub(super) fn add_if_supported(app: &mut App) {
    if app.is_plugin_added::<GizmoPlugin>() {
        let behind = GizmoConfig { depth_bias: ORBIT_LINE_DEPTH_BIAS, ..default() };
        let store = app.world().get_resource::<GizmoConfigStore>();
        if store.is_none_or(|store| store.get_config::<OrbitLineGizmos>().is_none()) {
            app.insert_gizmo_config(OrbitLineGizmos, behind);
        }
        let draw = (draw_orbit_lines, draw_trails, draw_lagrange_points);
        app.init_gizmo_group::<TrailGizmos>()
            .init_gizmo_group::<LagrangeGizmos>()
            .add_systems(PostUpdate, draw.after(SceneSystems::Lines).before(AssetEventSystems));
    }
}

fn faded(color: Option<&LineColor>, opacity: f32) -> LinearRgba {
    let color = color.copied().unwrap_or_default().to_linear();
    color.with_alpha(color.alpha * opacity)
}

fn draw_orbit_lines(
    mut canvas: Canvas<OrbitLineGizmos>,
    lines: Query<(Entity, &OrbitLine, Option<&LineColor>)>,
) {
    for (entity, line, color) in &lines {
        canvas.line(entity, line.points().iter().copied(), faded(color, ORBIT_LINE_OPACITY));
    }
    canvas.finish();
}

fn draw_trails(
    mut canvas: Canvas<TrailGizmos>,
    trails: Query<(Entity, &Trail, Option<&LineColor>)>,
) {
    for (entity, trail, color) in &trails {
        let last = trail.points().len().saturating_sub(1).max(1) as f32;
        let full = faded(color, 1.0);
        // Newest first, or an old, faint turn would hide a new one that lies on it.
        let points = trail.points().iter().enumerate().rev();
        let color = |n: usize| full.with_alpha(full.alpha * n as f32 / last);
        canvas.gradient(entity, points.map(|(n, &point)| (point, color(n))));
    }
    canvas.finish();
}

fn draw_lagrange_points(
    mut canvas: Canvas<LagrangeGizmos>,
    views: Query<(Entity, &View, Option<&LineColor>), With<LagrangeMarks>>,
) {
    for (entity, view, color) in &views {
        for point in view.framing.lagrange_points.iter().flatten() {
            let centre = view.draw(point.offset_from(view.origin)).0;
            for arm in <[Vec3; 2]>::from(facing(view, centre)) {
                canvas.line(entity, [centre - arm, centre + arm], faded(color, 1.0));
            }
        }
    }
    canvas.finish();
}
