//! Small numbers around one body, for contact physics such as avian's.
//!
//! A [`LocalFrame`] has its origin and its axes from a body, the *anchor*, and depends on no view.
//! A craft that is [handed over](crate::gravity::OrbitalGravity::hand_over) to it is a *member*:
//! in each tick the game moves its [`LocalState`], and the result enters the engine as an edit.
//! A member stays a body, so it is drawn, saved and played back like any other.

mod frame;
mod member;

use bevy::prelude::*;

pub use crate::engine::LocalState;
pub use frame::{LocalFrame, WorldState};
pub use member::InFrame;

use crate::clock::{Tick, TickSystems};
use crate::gravity::GravityPlugin;
use crate::plugin::require;

/// Where in a [`Tick`] the game moves the members of local frames: after `TickSystems::Step` and
/// before `TickSystems::React`.
///
/// Each [`LocalState`] is still that of the tick's start, and is to be advanced by
/// [`Clock::world_delta`](crate::clock::Clock::world_delta). One that is left alone holds its
/// place in the frame.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LocalPhysics;

/// Gives the members of local frames their [`LocalState`] in each tick, and takes it back.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct LocalFramePlugin;

impl Plugin for LocalFramePlugin {
    fn build(&self, app: &mut App) {
        require::<GravityPlugin>(app);
        app.configure_sets(Tick, LocalPhysics.after(TickSystems::Step)).add_systems(
            Tick,
            (
                member::read.before(TickSystems::Input),
                member::write.after(LocalPhysics).before(TickSystems::React),
            ),
        );
    }
}
