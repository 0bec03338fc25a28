//! A fixed-step clock with time warp, N-body gravity, a floating origin and exact replays for Bevy.
//!
//! A space game meets problems that an ordinary physics engine does not solve. Orbits must stay true when
//! time runs a million times faster. A ship must be drawn steadily, billions of kilometres from the origin,
//! though Bevy draws with `f32`. And a save, a replay or another player's machine must arrive at the same
//! result, though the smallest error in an orbit grows.
//!
//! This crate moves planets and ships in `f64`, apart from the frame rate, and writes their `Transform`s
//! relative to the camera. A run gives the same result, to the last bit, at any frame rate, time warp, thread
//! count or CPU. You supply the meshes, the camera and the rules of the game.
//!
//! # A first game
//!
//! Add [`OrreryPlugins`], and spawn bodies as entities. The default units are metres, kilograms and seconds.
//! Here a ship circles Earth, and each press of Space raises its orbit.
//!
//! ```no_run
//! use bevy::{math::DVec3, prelude::*};
//! use bevy_orrery::prelude::*;
//!
//! struct Boost;
//!
//! fn main() {
//!     App::new()
//!         .add_plugins((DefaultPlugins, OrreryPlugins))
//!         .add_tick_input::<Boost>()
//!         .add_systems(Startup, spawn)
//!         .add_systems(Update, read_keys)
//!         .add_systems(Tick, steer.in_set(TickSystems::Input))
//!         .run();
//! }
//!
//! fn spawn(mut commands: Commands) {
//!     let earth = commands.spawn((Body::massive(5.972e24), Radius(6.378e6))).id();
//!     let orbit = Orbit::circular(2.0e7).around(earth);
//!     commands.spawn((Name::new("Ship"), Body::craft(), orbit, OrbitLine::default(), Trail::default()));
//!
//!     let above = Transform::from_xyz(0.0, 22.0, 32.0).looking_at(Vec3::ZERO, Vec3::Y);
//!     commands.spawn((Camera3d::default(), FloatingOrigin, above));
//! }
//!
//! // Runs in each frame, and queues the input for the next tick.
//! fn read_keys(keys: Res<ButtonInput<KeyCode>>, mut boosts: ResMut<TickInput<Boost>>) {
//!     if keys.just_pressed(KeyCode::Space) {
//!         boosts.send(Boost);
//!     }
//! }
//!
//! // Runs in each tick, before the bodies move.
//! fn steer(boosts: Res<TickInput<Boost>>, mut gravity: ResMut<OrbitalGravity>) {
//!     let Some(ship) = gravity.find("Ship").map(|ship| ship.id()) else { return };
//!     for Boost in boosts.iter() {
//!         // 100 m/s in the direction of flight.
//!         gravity.send(Edit::Impulse(ship, Aim::Orbital(DVec3::X * 100.0)));
//!     }
//! }
//! ```
//!
//! That draws the ship's orbit and trail as lines. [A first game](manual::first_game) goes on to meshes,
//! fuel, a score, a save and a rewind.
//!
//! # The model
//!
//! **Three times.** *Real time* is the player's. *Game time* advances in *ticks* of a fixed length, about 60
//! to the second. *World time* is the time in the simulated sky. The *warp* is the number of world seconds in
//! a game second. The [`Clock`](clock::Clock) controls all this, and your game's logic goes in the
//! [`Tick`](clock::Tick) schedule.
//!
//! **World space and scene space.** Bodies live in *world space*, in `f64` and in the units that you choose.
//! Bevy draws *scene space*, in `f32`, measured from a *floating origin* that stays near the camera. A
//! [`View`](scene::View) maps the first to the second. So a body's `Transform` is only output: read and write
//! its [`WorldPosition`](gravity::WorldPosition) instead.
//!
//! **Bodies and edits.** A [`Body`](gravity::Body) is anything that the simulation moves. A *massive* body,
//! such as a planet, pulls on the others, and a *craft* does not. The
//! [`OrbitalGravity`](gravity::OrbitalGravity) resource holds their exact state. Every change that you make,
//! from a spawn to a burn, becomes an [`Edit`](gravity::Edit), which is queued and then applied at a definite
//! world time. A replay applies the same edits again.
//!
//! **Steps and ticks.** The *integrator* computes paths in *steps*, whose length suits the orbits and has
//! nothing to do with ticks. One step may last for thousands of ticks, or one tick for thousands of steps.
//! A tick only reads where the bodies are along those paths, which is why the warp does not change them.
//! Planned burns, events and collisions happen at their exact world times, even in the middle of a tick.
//!
//! **Primaries.** A craft's *primary* is the body that it orbits at present, and changes as the craft flies
//! from a planet to a moon. The orbit line, the altitude and the direction "prograde" all refer to the
//! primary. The craft still feels every body's gravity, unless you choose otherwise.
//!
//! # The manual
//!
//! Start with [A first game](manual::first_game), and then the [guide](manual::guides) for your kind of game.
//! The [glossary](manual::glossary) defines the terms.
//!
//! | to | read | main types |
//! |---|---|---|
//! | pause, warp, and run game logic | [Time](manual::time) | [`clock::Clock`], [`clock::Tick`] |
//! | choose units | [Units and scales](manual::units) | [`units::Units`] |
//! | create, read and change bodies | [Gravity](manual::gravity) | [`gravity::Body`], [`gravity::Edit`] |
//! | run engines, and react to events | [Flight](manual::flight) | [`orbit::Thrust`], [`gravity::OrbitEvent`] |
//! | place the camera, and draw paths | [The scene](manual::scene) | [`scene::View`] |
//! | stage, turn, dock and land | [Ships](manual::ships) | [`ship::Vessel`] |
//! | have ships fly themselves | [Autopilots](manual::autopilots) | [`pilot::Task`], [`pilot::Goal`] |
//! | compute orbits and transfers | [Transfers](manual::transfers) | [`orbit::Conic`], [`orbit::Transfer`] |
//! | show a ship's future | [Prediction](manual::prediction) | [`prediction::Predict`] |
//! | add many moons or stars | [Systems](manual::systems) | [`gravity::SystemKind`] |
//! | simulate a star cluster | [Many bodies](manual::many_bodies) | [`gravity::Integrator`] |
//! | add belts, rings and debris | [Swarms](manual::swarms) | [`gravity::Swarm`] |
//! | load a level from a file | [Scenarios](manual::scenarios) | [`scenario::Scenario`] |
//! | use real data | [The real sky](manual::sky), [Importing](manual::importing) | [`scenario::Import`] |
//! | save, record and rewind | [Replays](manual::replays) | [`replay::Replay`], [`replay::Snapshot`] |
//! | keep replays and peers exact | [Determinism](manual::determinism) | [`replay::RecordApp`] |
//! | run a rule each world minute | [Laws](manual::laws) | [`laws::Law`] |
//! | add contact physics or netcode | [With avian and ggrs](manual::other_crates) | [`local_frame::LocalFrame`] |
//!
//! To look inside a running game, see [the inspector](manual::inspector), [the camera and
//! labels](manual::viewer) and [Diagnostics](manual::diagnostics). To run without a game, see [the `orrery`
//! command](manual::command). Before you ship, see [Platforms](manual::platforms),
//! [Performance](manual::performance) and [Accuracy](manual::accuracy).
//!
//! # Common problems
//!
//! Look in the log first. The plugin reports most problems there, and as [`Trouble`](gravity::Trouble)
//! messages.
//!
//! ## Nothing is drawn
//!
//! The plugin places bodies but gives them no mesh. Add your own, with a light and a camera. For bodies
//! from a scenario or a save, add the mesh in an observer of [`Appeared`](gravity::Appeared).
//!
//! Then check the scale. By default a typical orbit has a radius of 10 scene units, so put the camera a few
//! tens of units away. At that scale a ship of true size is far smaller than a pixel: give it a larger mesh
//! without [`ScaleToRadius`](scene::ScaleToRadius). Trails and orbit lines need the `gizmos` feature.
//!
//! ## A body ignores my change
//!
//! The plugin overwrites a body's `Transform`, so write its [`WorldPosition`](gravity::WorldPosition) or
//! insert an [`Orbit`](gravity::Orbit). A change is queued, so a read in the same system still gives the
//! old value. If the change never arrives, the log says why it was refused.
//!
//! ## My key presses are missed or doubled
//!
//! A frame may hold no tick or several, so do not read the keyboard in `Tick`. Read it in `Update`, and
//! pass it on through a [`TickInput`](clock::TickInput), as in the sample above.
//!
//! ## Everything moves too fast
//!
//! The default warp makes a typical orbit take a minute. For real time, pass `TimeScale::World(1.0)` to
//! [`Clock::set_time_scale`](clock::Clock::set_time_scale).
//!
//! ## With many stars, the zoom and the warp are absurd
//!
//! Both follow the [orbit scale](manual::units#scales), and the plugin has taken the distance between your
//! stars for a typical orbit. Pass a planet's orbit to [`set_scale`](gravity::OrbitalGravity::set_scale).
//!
//! ## My satellite crashes into a planet on rails
//!
//! The Sun pulls on the satellite, but a planet that is on rails or fixed does not respond to pulls as a
//! free body would. The difference wrecks the orbit. Give the satellite
//! [`Feels::Primary`](ship::Feels::Primary), or make the planet massive and free. See
//! [Flight](manual::flight#free-craft-among-rails).
//!
//! ## My ship's engine does nothing
//!
//! Only a craft with a mass has an engine, so spawn it with `Body::craft().with_mass(..)`. A body that is
//! spawned on rails with a mass becomes a small moon; spawn it as a craft, and then change its motion. If a
//! planned burn is skipped, a thrust that you set is overriding it, even at a throttle of 0. Pass `None` to
//! [`set_thrust`](gravity::OrbitalGravity::set_thrust).
//!
//! ## My ship flies through a planet
//!
//! By default a collision is only reported, as an `Impact` event. Give the planet a
//! [`Radius`](gravity::Radius), and choose another [`CollisionRule`](gravity::CollisionRule), or give the
//! ship a [landing speed](manual::ships#the-ground).
//!
//! ## The warp is lower than I asked
//!
//! The machine cannot simulate that much world time in a tick, so the [governor](manual::time#the-governor)
//! has lowered the warp to keep the frame rate. Paths are as accurate as before. To go faster, see the next
//! two answers, and put ships that only coast on [rails](manual::flight#rails).
//!
//! ## It is slow in a debug build
//!
//! The simulation relies on the optimiser. Run with `--release`, or optimise this crate in your `dev`
//! profile, as [Platforms](manual::platforms) describes.
//!
//! ## One moon slows everything
//!
//! All attracting bodies share one integrator step, which must suit the quickest orbit. Make the moon's
//! planet the head of a [system](manual::systems), and its moons take steps of their own.
//!
//! ## My replay drifts
//!
//! The bodies replay exactly within one release of this crate, so the cause is usually in the game's own
//! state. Change that state only in `Tick`, take input only from a recorded `TickInput`, and register all
//! that the logic reads. [`Replay::first_drift`](replay::Replay::first_drift) names what differed first,
//! and [Determinism](manual::determinism) has the full rules.
//!
//! ## My meshes vanish after a load or a rewind
//!
//! Saves hold no meshes, and a load may spawn a body's entity anew. Add meshes in an observer of
//! [`Appeared`](gravity::Appeared). That is not triggered for the bodies that you spawn yourself, so if your
//! game has such bodies, query for each new [`BodyId`](gravity::BodyId) instead:
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_orrery::prelude::*;
//! // Add this to `Update`. It sees the bodies from code, scenarios, saves and staging alike.
//! fn dress(new: Query<Entity, Added<BodyId>>, mut commands: Commands) {
//!     for body in &new {
//!         commands.entity(body).insert(OrbitLine::default()); // And a mesh.
//!     }
//! }
//! ```
//!
//! ## A marker jitters or lags beside a body
//!
//! Bodies are drawn between ticks, while a `WorldPosition` holds the last tick, and is coarse far from the
//! world's origin. Make the marker a child of the body, or give it a
//! [`RelativePosition`](scene::RelativePosition).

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
