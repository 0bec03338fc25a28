//! An egui window to watch and change the clock, the scales, the bodies, their plans, the laws and
//! the recording.
//!
//! It has no way in of its own: it sends the same edits and requests as a game does, so what it
//! changes is recorded and plays back.

mod bodies;
mod body;
mod clipboard;
mod field;
mod figure;
mod form;
mod ground;
mod laws;
mod layout;
mod measures;
mod new_body;
mod notes;
mod panels;
mod physics;
mod place;
mod plan;
#[cfg(feature = "gizmos")]
mod preview;
mod replay;
mod saving;
mod scales;
mod search;
mod sharing;
mod ship;
mod sketch;
mod sky;
mod spaces;
mod survey;
mod time;
mod timeline;
mod warnings;
mod window;

use bevy::prelude::*;
use bevy_egui::{EguiPlugin, EguiPostUpdateSet, EguiPrimaryContextPass};

pub use panels::InspectorPanel;
pub use window::Inspector;

use self::sky::InspectedSky;
use crate::{diagnostics::OrreryDiagnosticsPlugin, gravity::ApplyEdits};

/// Adds the [`Inspector`] window, the diagnostics that it shows, and `EguiPlugin` if the app has none.
///
/// A game that adds `EguiPlugin` itself must do so before this plugin.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct OrreryInspectorPlugin;

impl Plugin for OrreryInspectorPlugin {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<EguiPlugin>() {
            app.add_plugins(EguiPlugin::default());
        }
        app.add_plugins(OrreryDiagnosticsPlugin);
        // A fixed order lets each step of a drag see the edit that the step before it sent.
        app.configure_sets(PostUpdate, EguiPostUpdateSet::EndPass.after(ApplyEdits))
            .register_type::<Inspector>()
            .init_resource::<Inspector>()
            .add_systems(Update, window::toggle)
            .add_systems(EguiPrimaryContextPass, window::draw);
    }

    #[cfg(feature = "gizmos")]
    fn finish(&self, app: &mut App) {
        preview::add_if_supported(app);
    }
}
