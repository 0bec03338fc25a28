//! The measures of the run and of its laws, as Bevy diagnostics.
//!
//! Add [`OrreryDiagnosticsPlugin`], and look up the paths here in Bevy's `DiagnosticsStore`.

mod conservation;
mod paths;
mod publish;

use bevy::diagnostic::{Diagnostic, RegisterDiagnostic};
use bevy::prelude::*;

pub use crate::engine::{Conservation, Unmeasured};
pub use paths::{
    ACHIEVED_WARP, ANGULAR_MOMENTUM_DRIFT, DELAY, ENERGY_DRIFT, LawMeasure, PathMeasure, STEP_RATE,
    TICK_RATE,
};

use crate::clock::TickHooks;

/// Publishes the diagnostics four times a real second. The inspector's plugin adds it.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct OrreryDiagnosticsPlugin;

impl Plugin for OrreryDiagnosticsPlugin {
    fn build(&self, app: &mut App) {
        if app.world().contains_resource::<publish::Tally>() {
            return;
        }
        app.init_resource::<publish::Tally>().add_systems(Last, publish::publish);
        app.world_mut().get_resource_or_init::<TickHooks>().after.push(publish::count_tick);
        for (path, suffix) in paths::OF_THE_RUN {
            app.register_diagnostic(Diagnostic::new(path).with_suffix(suffix));
        }
    }

    /// A game may add it as well as the inspector, in either order.
    fn is_unique(&self) -> bool {
        false
    }
}
