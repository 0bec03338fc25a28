//! What it takes to look around a solar system: an orbit camera, labels, picking, a scale bar and a map.
//!
//! All of it reads the pointer through egui. Only the map changes the simulation.

mod camera;
mod labels;
mod layout;
pub(crate) mod map;
mod scale_bar;
mod zoom;

use bevy::{camera::CameraUpdateSystems, prelude::*, transform::TransformSystems};
use bevy_egui::{EguiPlugin, EguiPostUpdateSet, EguiPrimaryContextPass};

pub use camera::OrbitCamera;
pub use labels::{BodyClicked, Overlay, Unlabelled};
pub use map::FlightMap;

use crate::clock::Inboxes;
use crate::scene::SceneSystems;

/// Moves each [`OrbitCamera`] and paints each [`Overlay`]. It adds `EguiPlugin` if the app has none.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct OrreryViewerPlugin;

impl Plugin for OrreryViewerPlugin {
    fn build(&self, app: &mut App) {
        // With no assets there is no window, and the camera is only moved from code.
        if !app.is_plugin_added::<EguiPlugin>() && app.world().contains_resource::<AssetServer>() {
            app.add_plugins(EguiPlugin::default());
        }
        // Without this order the labels could trail their bodies by a frame.
        let after_moving = EguiPostUpdateSet::EndPass
            .after(TransformSystems::Propagate)
            .after(CameraUpdateSystems);
        Inboxes::add::<BodyClicked>(app);
        app.configure_sets(PostUpdate, after_moving)
            .add_systems(
                PostUpdate,
                (
                    camera::travel.before(SceneSystems::Origin),
                    camera::aim.after(SceneSystems::Place).before(TransformSystems::Propagate),
                ),
            )
            .add_systems(EguiPrimaryContextPass, (steer, labels::paint, scale_bar::paint).chain());
    }
}

fn steer(mut context: labels::MainContext, mut camera: Single<&mut OrbitCamera>) {
    camera.read_pointer(context.get_mut());
}
