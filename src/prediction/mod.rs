//! The future path and events of a craft, from a copy of the engine.
//!
//! Put [`Predict`] on a craft to have a [`Prediction`] kept up to date in the background, or call
//! [`OrbitalGravity::predict`](crate::gravity::OrbitalGravity::predict) for one at once. Everything
//! here only reads the simulation.

mod forecast;
#[cfg(feature = "gizmos")]
mod gizmos;
mod line;
mod path;
mod refresh;
mod request;
mod trace;

use bevy::prelude::*;

#[cfg(feature = "gizmos")]
pub use gizmos::PredictionGizmos;
pub use line::PredictionLine;
pub use path::{Ending, PathPoint, Prediction};
pub use request::{Predict, PredictError};

#[cfg(feature = "inspector")]
pub(crate) use forecast::{Forecast, Question};

use crate::laws::{DisplayLaws, Every, Law, LawApp, LawsPlugin};
use crate::plugin::require;
use crate::scene::{OrreryScenePlugin, SceneSystems};

/// Keeps a [`Prediction`] and a [`PredictionLine`] for each body that has a [`Predict`].
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct PredictionPlugin;

impl Plugin for PredictionPlugin {
    fn build(&self, app: &mut App) {
        require::<OrreryScenePlugin>(app);
        require::<LawsPlugin>(app);
        let (gather, compute, apply) = (refresh::gather, refresh::compute, refresh::apply);
        let every = Every::RealSeconds(0.01);
        let law = Law::undersampled("orrery.prediction", every, gather, compute, apply);
        app.add_law(law.sets::<Prediction>())
            .add_observer(refresh::forget)
            .configure_sets(PostUpdate, DisplayLaws.before(SceneSystems::Origin))
            .add_systems(PostUpdate, trace::trace.in_set(SceneSystems::Lines));
    }

    #[cfg(feature = "gizmos")]
    fn finish(&self, app: &mut App) {
        gizmos::add_if_supported(app);
    }
}
