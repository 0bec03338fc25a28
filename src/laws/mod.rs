//! Game laws: Bevy systems that run at their own rates, in the order of their inputs and outputs.
//!
//! Declare a [`Law`], add it with [`LawApp`], and change or measure it through [`Laws`].

mod barrier;
mod change;
mod code;
mod error;
mod graph;
mod job;
mod law;
mod measure;
mod propagate;
mod resource;
mod run;
mod saved;
mod scheduler;
mod snapshot;
mod state;
mod value;

use bevy::{ecs::change_detection::CheckChangeTicks, prelude::*};

pub use barrier::Matched;
pub use change::{LawApp, LawCommands};
pub use error::LawError;
pub use law::{Every, Law, LawKind};
pub use measure::LawPath;
pub use resource::{LawView, Laws};
pub use run::LawRun;

pub(crate) use saved::SavedLaws;

use crate::clock::{self, Inboxes, Tick, TickSystems};
use crate::gravity::{ApplyEdits, GravityPlugin, StepHooks};
use crate::plugin::require;

/// The system in `PostUpdate` that runs real-time laws and applies undersampled results.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DisplayLaws;

/// Adds the [`Laws`] resource and runs the laws.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct LawsPlugin;

impl Plugin for LawsPlugin {
    fn build(&self, app: &mut App) {
        if app.is_plugin_added::<Self>() {
            return;
        }
        require::<GravityPlugin>(app);
        Inboxes::add::<LawError>(app);
        app.init_resource::<Laws>()
            .init_resource::<LawRun>()
            .add_systems(Tick, scheduler::tick.in_set(TickSystems::Step).after(clock::settle_time))
            .configure_sets(PostUpdate, DisplayLaws.after(ApplyEdits))
            .add_systems(PostUpdate, scheduler::frame.in_set(DisplayLaws))
            .add_observer(|check: On<CheckChangeTicks>, mut laws: ResMut<Laws>| {
                let codes = laws.entries.iter_mut().flat_map(|entry| &mut entry.code);
                codes.for_each(|code| code.check_change_tick(*check));
            });
        snapshot::observe(app);
        let mut hooks = app.world_mut().resource_mut::<StepHooks>();
        hooks.run_laws = Some(scheduler::instant);
        hooks.apply_law_changes = Some(change::settle);
    }

    /// Other plugins add it if the app lacks it, so a game may add it before or after those.
    fn is_unique(&self) -> bool {
        false
    }
}
