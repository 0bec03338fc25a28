//! Fly a staged rocket from its pad to the moon and back, by hand or on autopilot.
//!
//! Run it with `cargo run --release --example spaceflight`, and press P to watch the whole mission.

mod controls;
mod hud;
mod models;
mod navball;
mod planets;
mod sky;

use bevy::prelude::*;
use bevy_orrery::prelude::*;

/// Marks the rocket that the player flies.
#[derive(Component)]
struct Ship;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, OrreryPlugins, OrreryViewerPlugin::default()))
        .add_plugins((controls::plugin, hud::plugin, models::plugin, planets::plugin, sky::plugin))
        .add_terrain::<planets::Coasts>()
        .add_systems(Startup, start)
        .run();
}

fn start(world: &mut World) -> Result {
    let mut camera = OrbitCamera::default();
    camera.set_angles(0.6, 0.12);
    world.spawn((Camera3d::default(), camera, DistanceFog::default()));
    Scenario::from_ron(include_str!("world.ron"))?.load(world)?;
    world.resource_mut::<Clock>().set_time_scale(TimeScale::World(1.0))?;
    // The recording is what a rewind goes back through.
    Ok(ReplayCommand::Record(default()).run(world)?)
}
