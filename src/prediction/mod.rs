//! The future path and events of a craft, from a copy of the engine.
//!
//! Put [`Predict`] on a craft to have a [`Prediction`] kept up to date in the background, or call
//! [`OrbitalGravity::predict`](crate::gravity::OrbitalGravity::predict) for one at once. Everything
//! here only reads the simulation.

mod alone;
mod flight;
mod forecast;
#[cfg(feature = "gizmos")]
mod gizmos;
mod line;
mod path;
mod refresh;
mod request;
mod trace;

use bevy::prelude::*;

pub use forecast::PendingPrediction;
#[cfg(feature = "gizmos")]
pub use gizmos::PredictionGizmos;
pub use line::PredictionLine;
pub use path::{Ending, PathPoint, Prediction};
pub use request::{Predict, PredictError};

#[cfg(feature = "inspector")]
pub(crate) use forecast::{Forecast, Question};

use crate::gravity::{ApplyEdits, GravityPlugin};
use crate::laws::{DisplayLaws, Every, Law, LawApp, LawsPlugin};
use crate::plugin::{Grouped, require};
use crate::scene::{OrreryScenePlugin, SceneSystems};

/// Keeps a [`Prediction`] and a [`PredictionLine`] for each body that has a [`Predict`].
///
/// On its own it adds the plugins of the scene and the laws. In [`OrreryPlugins`](crate::OrreryPlugins)
/// it does without one that is disabled, though with no scene there are no lines.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct PredictionPlugin;

impl Plugin for PredictionPlugin {
    fn build(&self, app: &mut App) {
        require::<GravityPlugin>(app);
        if !app.world().contains_resource::<Grouped>() {
            require::<OrreryScenePlugin>(app);
            require::<LawsPlugin>(app);
        }
        if app.is_plugin_added::<LawsPlugin>() {
            let (gather, compute, apply) = (refresh::gather, refresh::compute, refresh::apply);
            let every = Every::RealSeconds(0.01);
            let law = Law::undersampled("orrery.prediction", every, gather, compute, apply);
            app.add_law(law.sets::<Prediction>());
        } else {
            app.add_systems(
                PostUpdate,
                alone::keep_up.after(ApplyEdits).before(SceneSystems::Origin),
            );
        }
        app.init_resource::<refresh::Unfinished>()
            .add_observer(refresh::forget)
            .configure_sets(PostUpdate, DisplayLaws.before(SceneSystems::Origin))
            .add_systems(PostUpdate, trace::trace.in_set(SceneSystems::Lines));
    }

    #[cfg(feature = "gizmos")]
    fn finish(&self, app: &mut App) {
        gizmos::add_if_supported(app);
    }
}
