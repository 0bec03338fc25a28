use bevy::prelude::*;

use crate::gravity::OrbitEvent;

/// The part of a [`Prediction`](super::Prediction) that is still ahead, in scene space as of this
/// frame.
///
/// With the `gizmos` feature the plugin draws it; a game can also draw it itself. Put one on a
/// [`Proxy`](crate::scene::Proxy) to show the prediction of its source in a further view.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct PredictionLine {
    #[reflect(ignore)]
    pub(super) points: Vec<Vec3>,
    #[reflect(ignore)]
    pub(super) marks: Vec<(Vec3, OrbitEvent)>,
}

impl PredictionLine {
    /// The line from the body on. It is empty while there is no prediction.
    pub fn points(&self) -> &[Vec3] {
        &self.points
    }

    /// The events to come, each with its place on the line.
    pub fn marks(&self) -> &[(Vec3, OrbitEvent)] {
        &self.marks
    }
}
