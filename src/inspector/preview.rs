//! Draws the typical orbit, that of a new body, or a prediction in the scene.

use bevy::{asset::AssetEventSystems, gizmos::GizmoPlugin, math::DVec3, prelude::*};
use bevy_egui::EguiPostUpdateSet;

use super::{Inspector, sketch::PATH};
use crate::scene::{MainView, SceneSystems, ShownSky, View};

/// Call it once all plugins are built, so that their order does not matter.
pub(super) fn add_if_supported(app: &mut App) {
    if app.is_plugin_added::<GizmoPlugin>() {
        let draw = draw.after(SceneSystems::Lines).after(EguiPostUpdateSet::EndPass);
        app.add_systems(PostUpdate, draw.before(AssetEventSystems));
    }
}

/// Takes the path that a panel has shown in this frame, and so stops when the panel is hidden.
fn draw(
    mut inspector: ResMut<Inspector>,
    view: Single<&View, With<MainView>>,
    sky: ShownSky,
    mut gizmos: Gizmos,
) {
    let Some(sketch) = inspector.panels.preview.take() else { return };
    let centre = sketch.centre.map_or(Some(DVec3::ZERO.into()), |id| sky.position(id));
    let Some(centre) = centre.map(|centre| centre.offset_from(view.origin)) else { return };
    let points = sketch.points.iter().map(|&point| view.draw(centre + point).0);
    let color = Color::srgb_u8(PATH.r(), PATH.g(), PATH.b());
    gizmos.linestrip(points.filter(|point| point.is_finite()), color);
    let place = view.draw(centre + sketch.body).0;
    if place.is_finite() {
        gizmos.sphere(place, 0.006 * place.distance(view.eye.as_vec3()), color).resolution(12);
    }
}
