//! Draws predictions with Bevy's gizmos.

use core::f32::consts::TAU;

use bevy::{asset::AssetEventSystems, gizmos::GizmoPlugin, prelude::*};

use super::PredictionLine;
use crate::engine::EventKind;
use crate::scene::{Canvas, LineColor, SceneSystems, Subjects, facing};

/// The opacity of the far end of a line. It fades to show which way the body goes.
const FAR_OPACITY: f32 = 0.3;

/// The gizmo group of predictions. Set their width or render layers, or turn them off, through
/// Bevy's `GizmoConfigStore`.
#[derive(GizmoConfigGroup, Debug, Default, Reflect)]
#[non_exhaustive]
pub struct PredictionGizmos;

/// Call it once all plugins are built, so that their order does not matter.
pub(super) fn add_if_supported(app: &mut App) {
    if app.is_plugin_added::<GizmoPlugin>() {
        app.init_gizmo_group::<PredictionGizmos>()
            .add_systems(PostUpdate, draw.after(SceneSystems::Lines).before(AssetEventSystems));
    }
}

/// The outlines of an event's mark, each as its number of corners and its relative size.
fn outlines(kind: EventKind) -> &'static [(u8, f32)] {
    match kind {
        EventKind::Periapsis => &[(16, 1.0), (8, 0.3)],
        EventKind::Apoapsis => &[(16, 1.0)],
        EventKind::SoiEnter | EventKind::SoiExit => &[(4, 1.2)],
        EventKind::Impulse | EventKind::BurnStart => &[(3, 1.2)],
        EventKind::ClosestApproach => &[(6, 1.0)],
        _ => &[],
    }
}

fn draw(
    mut canvas: Canvas<PredictionGizmos>,
    subjects: Subjects,
    lines: Query<(Entity, &PredictionLine, Option<&LineColor>)>,
) {
    for (entity, line, color) in &lines {
        let Some(subject) = subjects.of(entity) else { continue };
        let color = color.copied().unwrap_or_default().to_linear();
        let fade = (1.0 - FAR_OPACITY) / line.points().len().max(1) as f32;
        let faded = |n: usize| color.with_alpha(color.alpha * (1.0 - fade * n as f32));
        canvas.gradient(entity, line.points().iter().enumerate().map(|(n, &at)| (at, faded(n))));

        for &(centre, ref event) in line.marks() {
            let (right, up) = facing(subject.view, centre);
            if event.kind() == EventKind::Impact {
                let red = LinearRgba::RED.with_alpha(color.alpha);
                for arm in [right + up, right - up] {
                    canvas.line(entity, [centre - arm, centre + arm], red);
                }
            }
            for &(corners, size) in outlines(event.kind()) {
                let corner = |n: u8| {
                    let (sin, cos) = libm::sincosf(TAU * f32::from(n) / f32::from(corners));
                    centre + (right * sin + up * cos) * size
                };
                canvas.line(entity, (0..=corners).map(corner), color);
            }
        }
    }
    canvas.finish();
}
