//! Putting the game's own state back to how the app began, for a new game.

use bevy::prelude::*;

use super::Registry;
use super::schema::is_built_in;
use crate::encoding::Encoding;
use crate::replay::format::{GameState, Key};

/// The game's registered resources as they were before the first tick or load, and no entities.
#[derive(Resource)]
struct Beginning(GameState);

/// Keeps the registered resources, unless that has been done.
pub(in crate::replay) fn note_beginning(world: &mut World) {
    if world.contains_resource::<Beginning>() {
        return;
    }
    // A value that cannot be stored is reported by the first save or recording.
    let mut tables = GameState::capture(world, Encoding::Described)
        .map(|state| state.tables)
        .unwrap_or_default();
    tables.retain(|table| {
        !is_built_in(&table.name) && table.rows.iter().any(|row| row.key == Key::Resource)
    });
    world.insert_resource(Beginning(GameState { tables, ..default() }));
}

/// Despawns the recorded entities, and gives the registered resources their first values.
pub(in crate::replay) fn begin_again(world: &mut World) {
    let (registry, nothing) = (world.resource::<Registry>(), GameState::default());
    let state = world.get_resource::<Beginning>().map_or(&nothing, |beginning| &beginning.0);
    let restore = state.decode(registry).or_else(|error| {
        error!("the new game keeps the resources of the old one: {error}");
        nothing.decode(registry)
    });
    if let Ok(restore) = restore {
        restore(world);
    }
}
