//! A fixed-step clock with time warp, N-body gravity, a floating origin and exact replays for Bevy.
//! A run has the same bits at any frame rate, time warp, thread count or CPU.
//!
//! Add [`OrreryPlugins`], and spawn bodies as entities in the game's own units:
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_orrery::prelude::*;
//!
//! fn spawn(mut commands: Commands) {
//!     let earth = commands.spawn((Body::massive(5.972e24), Radius(6.378e6))).id();
//!     let ship = commands.spawn((Body::craft(), Orbit::circular(6.778e6).around(earth))).id();
//!     commands.spawn((Camera3d::default(), FloatingOrigin, ChildOf(ship)));
//! }
//!
//! App::new().add_plugins((DefaultPlugins, OrreryPlugins)).add_systems(Startup, spawn).run();
//! ```
//!
//! | to | start at |
//! |---|---|
//! | pause, warp, or run game logic at a fixed step | [`clock::Clock`], [`clock::Tick`] |
//! | read and change bodies | [`gravity::OrbitalGravity`], [`gravity::Body`] |
//! | plan a flight | [`orbit`], [`prediction::Predict`] |
//! | choose what is drawn where | [`scene::View`] |
//! | load a file | [`scenario::Scenario`] |
//! | save, record and rewind | [`replay::Replay`] |
//! | run a system every world minute, at any warp | [`laws::Law`] |
//!
//! The manual is the package's `README.md` and the pages in its `docs` folder.

pub mod clock;
pub mod diagnostics;
mod disk;
mod encoding;
mod engine;
pub mod gravity;
mod import;
#[cfg(feature = "inspector")]
pub mod inspector;
pub mod laws;
pub mod local_frame;
#[cfg(any(doc, doctest))]
pub mod manual;
pub mod orbit;
pub mod pilot;
mod plugin;
pub mod prediction;
pub mod replay;
pub mod scene;
mod text;
pub mod units;
#[cfg(feature = "inspector")]
pub mod viewer;

use bevy::app::{App, Plugin, PluginGroup, PluginGroupBuilder};

/// Scenarios: the start of a run, read from RON and written to it, or imported from real data.
// Assembled here, because its public names include the importers, which build on the rest of it.
pub mod scenario {
    mod asset;
    mod date;
    mod error;
    mod load;
    mod looks;
    pub(crate) mod read;
    mod record;
    mod rotation;
    mod start;
    pub(crate) mod write;

    pub use date::DateJump;
    pub use error::ScenarioError;
    pub use load::{ScenarioCommands, ScenarioLoaded, ScenarioPlugin, ScenarioSource};
    pub use looks::Looks;
    pub use start::Scenario;
    pub use write::{ScenarioOptions, ScenarioText};

    pub(crate) use self::record::{Record, Value};
    pub(crate) use self::{error::advice, start::SOLAR_SYSTEM, write::HasSceneScale};
    pub use crate::import::{Import, Imported};
    pub use crate::text::read_file;
}

/// Ships that stage, turn and land, and the ground and the air that they meet.
///
/// Import it beside the prelude, with `use bevy_orrery::ship::*`. A [`Vessel`](ship::Vessel) gives a
/// craft its stages and engines, and [`Landed`](ship::Landed) stands it on a planet. Fly it with
/// [`set_throttle`](gravity::OrbitalGravity::set_throttle) and
/// [`set_hold`](gravity::OrbitalGravity::set_hold), and read its instruments with
/// [`readings`](gravity::BodyView::readings).
pub mod ship {
    pub use crate::engine::{
        AirProfile, ApsisReading, Feels, Ground, Hills, Hold, Inertia, NamedTerrain, Parachute,
        Part, Readings, Relief, RocketEngine, Site, Stage, StageBudget, Steering, Terrain, Vessel,
    };
    pub use crate::gravity::outfit::Landed;
}

/// The names that most games need. None collides with Bevy's prelude or avian's.
pub mod prelude {
    pub use crate::OrreryPlugins;
    pub use crate::clock::{Clock, Speed, Tick, TickInput, TickInputApp, TickSystems, TimeScale};
    pub use crate::diagnostics::OrreryDiagnosticsPlugin;
    pub use crate::gravity::{
        Appeared, Belt, Body, BodyId, CollisionRule, Disappearing, Edit, EventKind, Force,
        ForceApp, ForceInput, Integrator, Motion, Orbit, OrbitEvent, OrbitalGravity, Particles,
        Radius, Spin, Swarm, Trouble, Watch, WorldOrientation, WorldPosition, WorldVelocity,
    };
    #[cfg(feature = "inspector")]
    pub use crate::inspector::OrreryInspectorPlugin;
    pub use crate::laws::{Every, Law, LawApp, LawCommands, LawError, LawRun, Laws};
    pub use crate::local_frame::{InFrame, LocalFrame, LocalPhysics, LocalState};
    pub use crate::orbit::{Aim, Elements, Maneuver, StateVector, Thrust};
    pub use crate::prediction::{Predict, Prediction, PredictionLine};
    pub use crate::replay::{
        RecordApp, RecordOptions, Recorded, Recording, Replay, ReplayCommand, ReplayNotice,
        Snapshot,
    };
    pub use crate::scenario::{Looks, Scenario, ScenarioCommands, ScenarioError, ScenarioLoaded};
    pub use crate::scene::{
        FloatingOrigin, MainView, OrbitLine, OriginShifted, PathFrame, Proxy, ProxyAppeared,
        ReferenceFrame, ScaleToRadius, SceneAxes, SceneSystems, Trail, View,
    };
    #[cfg(feature = "gizmos")]
    pub use crate::scene::{LagrangeMarks, LineColor};
    pub use crate::units::{Units, WorldScale, WorldTime};
    #[cfg(feature = "inspector")]
    pub use crate::viewer::{BodyClicked, OrbitCamera, OrreryViewerPlugin, Overlay};
}

/// All the plugins that a game needs, apart from the diagnostics and the inspector.
///
/// Any but the clock's and gravity's can be disabled, or they can be added one by one in any order.
#[derive(Debug, Default)]
pub struct OrreryPlugins;

impl PluginGroup for OrreryPlugins {
    fn build(self) -> PluginGroupBuilder {
        PluginGroupBuilder::start::<Self>()
            .add(note_group)
            .add(clock::ClockPlugin)
            .add(gravity::GravityPlugin)
            .add(laws::LawsPlugin)
            .add(local_frame::LocalFramePlugin)
            .add(pilot::PilotPlugin)
            .add(replay::ReplayPlugin)
            .add(scenario::ScenarioPlugin)
            .add(scene::OrreryScenePlugin)
            .add(prediction::PredictionPlugin)
    }
}

fn note_group(app: &mut App) {
    app.insert_resource(plugin::Grouped);
}

// The scene, laws, replays and scenarios know nothing of each other. These two plugins join them,
// whichever of the others an app has and in whatever order.

impl Plugin for replay::ReplayPlugin {
    fn build(&self, app: &mut App) {
        replay::build(app);
        replay::RecordApp::record_resource::<laws::SavedLaws>(app, "orrery.laws");
        replay::RecordApp::record_component::<scenario::Looks>(app, "orrery.looks");
    }
}

impl Plugin for scene::OrreryScenePlugin {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<Self>() {
            scene::build(app);
            app.insert_resource(scenario::HasSceneScale(scene::has_own_scale));
        }
    }

    #[cfg(any(feature = "gizmos", feature = "render"))]
    fn finish(&self, app: &mut App) {
        scene::finish(app);
    }

    /// Other plugins add it if the app lacks it, so a game may add it before or after those.
    fn is_unique(&self) -> bool {
        false
    }
}
