//! The Sun, the planets, 21 moons and the large asteroids, at true scale and under the real stars.
//!
//! Run it with `cargo run --all-features --example solar_system`. Add the name of a built-in scenario
//! or the path of a file to start there, or drop a file on the window. With
//! `-- --date "2024-04-08 18:17"` it starts paused on that date. With `--code` and a replay code it plays that.

mod bodies;
mod card;
mod chores;
mod coasts;
mod controls;
mod dates;
mod extras;
mod film;
#[path = "../host/mod.rs"]
mod host;
mod lines;
mod menu;
mod sky;
mod surfaces;
mod title;

use bevy::prelude::*;
use bevy_orrery::{prelude::*, scene::OrrerySkyPlugin};

use crate::{dates::Dates, menu::Menu};

fn main() {
    App::new()
        .add_plugins((host::plugins(), OrreryPlugins))
        .add_plugins((
            OrreryInspectorPlugin::default(),
            OrreryViewerPlugin::default(),
            OrrerySkyPlugin::default(),
        ))
        .add_plugins((bodies::plugin, controls::plugin, extras::plugin, menu::plugin, sky::plugin))
        .add_plugins((card::plugin, chores::plugin, dates::plugin, film::plugin, lines::plugin))
        .add_systems(Startup, set_up)
        .add_systems(Update, follow_options.run_if(run_once))
        .add_systems(Update, frame_scenario.run_if(on_message::<ScenarioLoaded>))
        .run();
}

/// Starts with the scenario that the command line names, or else with the solar system.
fn set_up(world: &mut World) -> Result {
    world.spawn((Camera3d::default(), OrbitCamera::default(), Overlay::default()));
    let source =
        std::env::args_os().nth(1).filter(|word| !word.to_string_lossy().starts_with("--"));
    if let Some(source) = source {
        world.run_system_cached_with(menu::open, source.into())?;
    }
    if world.resource::<Messages<ScenarioLoaded>>().is_empty() {
        Scenario::built_in(dates::SOLAR_SYSTEM)?.load(world)?;
    }
    Ok(())
}

/// Follows the options of the command line or the link, once the first scenario is there.
fn follow_options(mut dates: ResMut<Dates>, mut menu: ResMut<Menu>, mut replay: ResMut<Replay>) {
    if let Some(code) = host::option("code") {
        let recording = Recording::from_code(&code).map_err(|error| error.to_string());
        menu.report(recording.map(|recording| replay.request(ReplayCommand::Play(recording))));
    } else if let Some(date) = host::option("date") {
        menu.report(dates.go_to(&date, None));
    }
}

/// Shows a new scenario from above, around its heaviest body unless that has a peer.
fn frame_scenario(
    mut camera: Single<&mut OrbitCamera>,
    mut view: Single<&mut View, With<MainView>>,
    (gravity, mut dates): (Res<OrbitalGravity>, ResMut<Dates>),
) -> Result {
    let total: f64 = gravity.bodies().map(|body| body.gm()).sum();
    let centre = gravity.bodies().find(|body| body.gm() > 0.9 * total);
    **camera = OrbitCamera::default();
    camera.zoom_by(if gravity.find("Neptune").is_some() { 2.2 } else { 1.0 });
    view.set_focus(centre.map(|body| body.entity()));
    view.set_origin(default())?;
    if let Some(sight) = dates.sight.take().and_then(|name| gravity.find(name)) {
        camera.fly_to(sight.entity(), 3.6 * sight.radius());
    }
    Ok(view.set_scale(None)?)
}
