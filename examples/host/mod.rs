//! What differs between a desktop and a web page, for the examples that run on both.

use std::path::PathBuf;

use bevy::{app::PluginGroupBuilder, prelude::*};
use bevy_orrery::{prelude::*, replay::ReplayError};

/// Bevy's plugins, with a window that fills the page's canvas if there is one.
pub fn plugins() -> PluginGroupBuilder {
    let window = Window {
        canvas: Some("canvas".into()),
        fit_canvas_to_parent: true,
        // Otherwise the browser would never send a paste.
        prevent_default_event_handling: false,
        ..default()
    };
    DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() })
}

/// The text after `--name` on the command line, or after `name=` in the page's link.
pub fn option(name: &str) -> Option<String> {
    #[cfg(target_family = "wasm")]
    {
        let link = web_sys::window()?.location();
        let mut parts = [link.search(), link.hash()].into_iter().flatten();
        parts.find_map(|part| {
            // A form would mean a space by `+`, but codes and time zones mean the sign itself.
            let pairs = part.get(1..)?.replace('+', "%2B");
            web_sys::UrlSearchParams::new_with_str(&pairs).ok()?.get(name)
        })
    }
    #[cfg(not(target_family = "wasm"))]
    {
        let mut words = std::env::args_os().skip_while(|word| *word != *format!("--{name}"));
        words.nth(1).map(|word| word.to_string_lossy().into_owned())
    }
}

/// Saves on F5 and loads on F9. If either was pressed, it gives the outcome as a word.
pub fn quick_save(world: &mut World) -> Option<Result<&'static str, ReplayError>> {
    let slot = || {
        let folder =
            if cfg!(target_family = "wasm") { PathBuf::new() } else { std::env::temp_dir() };
        folder.join(concat!(env!("CARGO_CRATE_NAME"), "-quick.orrery"))
    };
    let (command, done) =
        match world.resource::<ButtonInput<KeyCode>>().get_just_pressed().next()? {
            KeyCode::F5 => (ReplayCommand::Save(slot()), "Saved."),
            KeyCode::F9 => (ReplayCommand::Load(slot()), LOADED),
            _ => return None,
        };
    Some(command.run(world).map(|()| {
        info!("{done} The checksum is {:016x}.", world.resource::<OrbitalGravity>().checksum());
        done
    }))
}

/// What [`quick_save`] gives after a load.
pub const LOADED: &str = "Loaded.";
