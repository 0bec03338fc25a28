//! What the plugins and their extension traits share.

use bevy::prelude::*;

/// Keeps games from implementing the extension traits, so that those can gain methods.
#[expect(unnameable_types, reason = "that is what seals it")]
pub trait Sealed {}

impl Sealed for App {}
impl Sealed for Commands<'_, '_> {}

/// Present if the game chose its plugins from the group, so that one which is absent is unwanted.
#[derive(Resource)]
pub(crate) struct Grouped;

/// Adds a plugin that another needs, unless the app has it. The game may still add `P` later, so
/// `P` must not be unique, and must build only once.
pub(crate) fn require<P: Plugin + Default>(app: &mut App) {
    if !app.is_plugin_added::<P>() {
        app.add_plugins(P::default());
    }
}
