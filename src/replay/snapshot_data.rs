//! What a snapshot holds, and its way out of a world and back in.

use bevy::prelude::*;

use super::ReplayError;
use super::format::{GameName, GameState, Packed};
use super::game::{Registry, note_beginning};
use super::limits::{self, Trust};
use crate::encoding::Encoding;
use crate::gravity::{self, Forces, RunState};

/// A world that is given to its methods must have passed `Replay::check_world`.
#[derive(Clone, Debug)]
pub(super) struct SnapshotData {
    pub game_name: GameName,
    pub run: RunState,
    pub game: GameState,
}

impl SnapshotData {
    pub fn capture(world: &mut World, encoding: Encoding) -> Result<Self, ReplayError> {
        let game_name = world.resource::<Registry>().game.clone();
        Ok(Self {
            game_name,
            run: RunState::capture(world)?,
            game: GameState::capture(world, encoding)?,
        })
    }

    /// Cuts it into sections, sharing each that is the same in `previous`.
    pub fn pack(&self, previous: Option<&Packed>) -> Packed {
        Packed::of(&self.run, &self.game, previous)
    }

    /// Checks that restoring it costs no more than a stranger's file may.
    pub fn check_limits(&self, trust: Trust) -> Result<(), ReplayError> {
        if trust == Trust::Stranger {
            limits::check_count(self.game.entities.members.len())?;
            limits::check_bodies(&self.run.engine)?;
        }
        Ok(())
    }

    /// Checks and decodes everything. The result puts it into the world, and cannot fail.
    pub fn prepare(
        &self,
        world: &World,
        trust: Trust,
    ) -> Result<impl FnOnce(&mut World) + use<>, ReplayError> {
        let registry = world.resource::<Registry>();
        registry.check_game(&self.game_name)?;
        self.check_limits(trust)?;
        let restore_game = self.game.decode(registry)?;
        let run = self.run.clone().start(world.resource::<Forces>())?;
        Ok(move |world: &mut World| {
            note_beginning(world);
            let mut appeared = gravity::restore(world, run, true);
            appeared.extend(restore_game(world));
            gravity::announce(world, appeared);
        })
    }
}
