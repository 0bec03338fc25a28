//! What a game does around its runs: pausing, loading, starting again and choosing plugins.

mod crowds;
mod messages;
mod piloting;
mod plugins;
mod runs;

use bevy::{math::DVec3, prelude::*};
use bevy_orrery::{clock::run_tick, prelude::*};

use crate::game::{EARTH_GM, Game, assert_near};

fn command(game: &mut Game, command: ReplayCommand) {
    command.run(game.world_mut()).unwrap();
}

fn snapshot(game: &mut Game) -> Snapshot {
    Snapshot::capture(game.world_mut()).unwrap()
}

fn through_a_file(snapshot: &Snapshot) -> Snapshot {
    Snapshot::from_bytes(&snapshot.to_bytes()).unwrap()
}

fn ticks(game: &mut Game, count: u64) {
    (0..count).for_each(|_| run_tick(game.world_mut()));
}

fn earth_and_moon() -> Scenario {
    Scenario::built_in("earth_moon").unwrap()
}
