//! Fly a staged rocket from its pad to the moon and back, by hand or on autopilot.
//!
//! Run it with `cargo run --all-features --example spaceflight`, and press P to watch the whole mission.
//! With `-- --code` and a replay code it plays that, until R takes over.

mod controls;
#[path = "../host/mod.rs"]
mod host;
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
        .add_plugins((host::plugins(), OrreryPlugins, OrreryViewerPlugin::default()))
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
    if let Some(code) = host::option("code") {
        match Recording::from_code(&code).and_then(|it| ReplayCommand::Play(it).run(world)) {
            Ok(()) => return Ok(()),
            Err(error) => world.resource_mut::<hud::Hud>().say(error.to_string()),
        }
    }
    // The recording is what a rewind goes back through.
    Ok(ReplayCommand::Record(default()).run(world)?)
}
