//! Draws a gizmo group's lines in any view.
//!
//! A group has one set of render layers, so it serves the main view alone. Each further view gets
//! a retained gizmo on its own layers, with the group's other settings.

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::{MainView, Proxy, SceneAxes, View, layers};

/// A mark's radius as a share of its distance from the eye: 6 pixels of 720 with Bevy's camera.
const MARK_ANGLE: f32 = 0.007;
/// A mark's radius in a flat scene, whose units are usually pixels.
const FLAT_MARK: f32 = 6.0;

/// One group's lines in one further view.
#[derive(Default)]
struct Sheet {
    lines: GizmoAsset,
    shown: Option<(Entity, Handle<GizmoAsset>)>,
}

#[derive(SystemParam)]
pub(crate) struct Canvas<'w, 's, G: GizmoConfigGroup> {
    gizmos: Gizmos<'w, 's, G>,
    proxies: Query<'w, 's, &'static Proxy>,
    further: Query<'w, 's, Option<&'static RenderLayers>, (With<View>, Without<MainView>)>,
    sheets: Local<'s, EntityHashMap<Sheet>>,
    assets: ResMut<'w, Assets<GizmoAsset>>,
    commands: Commands<'w, 's>,
}

impl<G: GizmoConfigGroup> Canvas<'_, '_, G> {
    /// Draws a line in the view of `owner`, which is a body, a proxy or a view.
    pub fn gradient(&mut self, owner: Entity, points: impl Iterator<Item = (Vec3, LinearRgba)>) {
        let view = self.proxies.get(owner).map_or(owner, Proxy::view);
        if !self.further.contains(view) {
            self.gizmos.linestrip_gradient(points);
        } else if self.gizmos.config.enabled {
            self.sheets.entry(view).or_default().lines.linestrip_gradient(points);
        }
    }

    /// [`Self::gradient`] in one colour.
    pub fn line(
        &mut self,
        owner: Entity,
        points: impl IntoIterator<Item = Vec3>,
        color: LinearRgba,
    ) {
        self.gradient(owner, points.into_iter().map(|point| (point, color)));
    }

    /// Shows what was drawn in further views, in place of the last frame's lines.
    pub fn finish(mut self) {
        let config = self.gizmos.config;
        self.sheets.retain(|&view, sheet| {
            let lines = core::mem::take(&mut sheet.lines);
            let is_blank = lines.buffer().strip_positions.is_empty();
            let Some(layers) = self.further.get(view).ok().filter(|_| !is_blank) else {
                if let Some((entity, _)) = sheet.shown {
                    self.commands.entity(entity).try_despawn();
                }
                return false;
            };
            let (entity, handle) = sheet.shown.get_or_insert_with(|| {
                (self.commands.spawn_empty().id(), self.assets.reserve_handle())
            });
            // The handle is held, so its slot cannot have been given away.
            self.assets.insert(handle.id(), lines).ok();
            let (line_config, depth_bias) = (config.line.clone(), config.depth_bias);
            let gizmo = Gizmo { handle: handle.clone(), line_config, depth_bias };
            self.commands.entity(*entity).try_insert((gizmo, layers::or_default(layers)));
            true
        });
    }
}

/// The axes of a mark that faces the eye and looks as large at any distance.
pub(crate) fn facing(view: &View, centre: Vec3) -> (Vec3, Vec3) {
    if view.axes() == SceneAxes::Flat {
        return (Vec3::X * FLAT_MARK, Vec3::Y * FLAT_MARK);
    }
    let sight = (centre - view.eye.as_vec3()) * MARK_ANGLE;
    let right = sight.cross(Vec3::Y).normalize_or(Vec3::X);
    (right * sight.length(), right.cross(sight))
}
