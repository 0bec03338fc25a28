//! What the panels work on, lent out of the world for one pass.

use bevy::prelude::{Entity, Mut};

use super::{notes::Notes, sketch::Sketch, survey::Survey};
use crate::clock::{Clock, TimeScale};
use crate::engine::BodyId;
use crate::gravity::{BodyView, OrbitalGravity};
use crate::scene::View;
use crate::units::WorldScale;

/// Each resource is marked as changed only if a panel writes to it.
pub(super) struct InspectedSky<'a> {
    pub clock: Mut<'a, Clock>,
    pub gravity: Mut<'a, OrbitalGravity>,
    pub view: Option<Mut<'a, View>>,
    pub survey: &'a Survey,
    pub selected: &'a mut Option<BodyId>,
    /// The view's focus that the selection last followed.
    pub focus: &'a mut Option<Entity>,
    /// A path to draw in the scene in this frame.
    pub preview: &'a mut Option<Sketch>,
    /// The time scale that the user last gave, and the count of restores then.
    pub typed: &'a mut Option<(TimeScale, u64)>,
}

impl InspectedSky<'_> {
    pub fn scale(&self) -> Option<WorldScale> {
        self.survey.scale(&self.gravity)
    }

    pub fn set_time_scale(&mut self, scale: TimeScale, notes: &mut Notes) {
        if notes.check(self.clock.set_time_scale(scale)).is_some() {
            *self.typed = Some((scale, self.gravity.restores));
        }
    }

    /// The selected body.
    pub fn body(&self) -> Option<BodyView<'_>> {
        self.gravity.body((*self.selected)?)
    }

    /// The primary of the selected body.
    pub fn primary(&self) -> Option<BodyView<'_>> {
        self.survey.primary(&self.gravity, (*self.selected)?)
    }

    /// The period of the selected body's orbit, or else that of the typical one.
    pub fn period(&self) -> f64 {
        let own = self.body().and_then(|body| body.conic_around(self.primary()?)?.period());
        own.or_else(|| Some(self.scale()?.period(self.gravity.units()))).unwrap_or(1.0)
    }
}
