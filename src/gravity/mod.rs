//! Bodies as entities: the [`OrbitalGravity`] resource, and the components that mirror it.

mod adopt;
mod awaited;
mod binding;
mod body;
mod body_view;
mod edit_log;
mod event;
mod flight;
mod journal;
mod orbit;
pub(crate) mod outfit;
mod resource;
mod restore;
mod rollback;
mod run;
mod ship;
mod step;
mod step_hooks;
mod swarm;
mod sync;
pub(crate) mod unread;

use bevy::{ecs::schedule::SingleThreadedExecutor, prelude::*, transform::TransformSystems};

pub use crate::engine::{
    Atmosphere, Belt, BodyId, BodyMass, BodySpec, CollisionRule, Edit, EditError, EventKind, Force,
    ForceInput, Harmonics, Integrator, Motion, NamedForce, Oblateness, Obstacle, Particles,
    Placement, PrimaryInput, RailsPace, RotationModel, Shadow, SwarmSpec, SystemKind, Trouble,
    Watch,
};
pub use binding::{Appeared, BodyRef, Disappearing};
pub use body::{Body, Radius, Spin, WorldOrientation, WorldPosition, WorldVelocity};
pub use body_view::BodyView;
pub use event::OrbitEvent;
pub use flight::ForceApp;
pub use orbit::Orbit;
pub use outfit::TidalLock;
pub use resource::OrbitalGravity;
pub use restore::RestoreError;
pub use step::WorldSample;
pub use swarm::{Swarm, SwarmView};

pub(crate) use adopt::adopt_replacements;
pub(crate) use event::concerns;
pub(crate) use flight::Forces;
pub(crate) use journal::{Input, Journal, JournalEntry, Phase, Stamp};
pub(crate) use restore::{
    Capturing, NewGame, Restored, Restoring, RunState, announce, restore, roll_back,
};
pub(crate) use step_hooks::StepHooks;
pub(crate) use sync::{apply_edits_before_tick, end_law_run, flush, show_instant};

use crate::clock::{self, ClockPlugin, Inboxes, Tick, TickHooks, TickSystems};
use crate::plugin::require;

impl Message for Trouble {}

/// The part of each frame that background work gets where there are no threads.
const BACKGROUND_SHARE: core::time::Duration = core::time::Duration::from_millis(5);

/// The work in `PostUpdate` that applies the edits made during a frame, also while paused.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ApplyEdits;

/// Adds [`OrbitalGravity`] and moves the bodies in each tick.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct GravityPlugin;

impl Plugin for GravityPlugin {
    fn build(&self, app: &mut App) {
        if app.is_plugin_added::<Self>() {
            return;
        }
        require::<ClockPlugin>(app);
        Inboxes::add::<Trouble>(app);
        // Game logic depends on each event, and only an edit causes one between ticks.
        Inboxes::add_with_room::<OrbitEvent>(app, usize::MAX);
        app.register_type::<Swarm>()
            .register_type_data::<Swarm, ReflectComponent>()
            .register_type::<Edit>()
            .register_type_data::<Edit, ReflectSerialize>()
            .register_type_data::<Edit, ReflectDeserialize>()
            .init_resource::<OrbitalGravity>()
            .init_resource::<binding::PendingSpawns>()
            .init_resource::<Forces>()
            .init_resource::<StepHooks>()
            .init_resource::<run::Run>()
            .add_systems(Tick, step::step.in_set(TickSystems::Step).before(clock::settle_time))
            .configure_sets(PostUpdate, ApplyEdits.before(TransformSystems::Propagate))
            .add_systems(PostUpdate, (adopt_replacements, flush).chain().in_set(ApplyEdits))
            .edit_schedule(WorldSample, |schedule| {
                schedule.set_executor(SingleThreadedExecutor::new());
            });
        if crate::engine::IS_SLICED {
            app.add_systems(Last, || crate::engine::work_in_slices(BACKGROUND_SHARE));
        }
        let mut hooks = app.world_mut().resource_mut::<TickHooks>();
        hooks.before.push(adopt_replacements);
        hooks.before.push(apply_edits_before_tick);
        hooks.after.push(adopt_replacements);
        hooks.after.push(|world| sync::sync(world, sync::Occasion::Edits(Phase::React)));
    }

    /// Other plugins add it if the app lacks it, so a game may add it before or after those.
    fn is_unique(&self) -> bool {
        false
    }
}
