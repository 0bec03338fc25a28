//! A 2D game in pixel units: sling a ship past two planets, through the stars and into the goal.
//!
//! Run it with `cargo run --all-features --example slingshot`. The game itself is in `rules.rs`.
//! With `-- --code` and a rival's code, that rival flies too.

mod controls;
#[path = "../host/mod.rs"]
mod host;
mod hud;
mod looks;
mod rules;
mod sharing;

use bevy::prelude::*;
use bevy_egui::EguiPlugin;
use bevy_orrery::prelude::*;

fn main() {
    App::new()
        .add_plugins((host::plugins(), EguiPlugin::default(), OrreryPlugins))
        .add_plugins((rules::plugin, controls::plugin, hud::plugin, looks::plugin, sharing::plugin))
        .run();
}
