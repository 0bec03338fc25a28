//! Planners that find manoeuvres, and autopilots that fly whole missions at any warp.
//!
//! [`plan_flight`](crate::gravity::OrbitalGravity::plan_flight) returns the manoeuvres for a [`Goal`].
//! [`set_autopilot`](crate::gravity::OrbitalGravity::set_autopilot) gives a vessel a list of
//! [`Task`]s. A game adds tasks of its own as [`Pilot`]s.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_orrery::{pilot::Task, prelude::*};
//! fn to_the_moon(gravity: &mut OrbitalGravity, ship: Entity, moon: Entity) {
//!     gravity.set_autopilot(ship, [Task::Ascend(100e3, None), Task::Transfer(moon, 30e3), Task::Land]);
//! }
//! ```

mod ascent;
mod burn;
#[cfg(feature = "inspector")]
pub(crate) mod chart;
mod descent;
mod driver;
mod encounter;
mod goal;
mod helm;
mod keeping;
pub(crate) mod leg;
mod meeting;
mod rehearsal;
mod reshape;
pub(crate) mod rocket;
mod sketch;
mod tasks;
mod transfer;
mod window;

use bevy::prelude::*;

pub use crate::engine::{FlightError, OwnTask, Task, TaskProgress};
pub use driver::{Pilot, PilotApp};
pub use goal::{FlightPlan, Goal};
pub use helm::{Decision, Helm};

use crate::gravity::{GravityPlugin, StepHooks};
use crate::plugin::require;

/// Has each craft's autopilot decide at its exact world times.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct PilotPlugin;

impl Plugin for PilotPlugin {
    fn build(&self, app: &mut App) {
        require::<GravityPlugin>(app);
        app.init_resource::<driver::OwnPilots>();
        app.world_mut().resource_mut::<StepHooks>().run_pilots = Some(driver::run);
    }
}
