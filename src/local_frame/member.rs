//! Lends each member's state to the game for the length of a tick.

use bevy::ecs::component::{Mutable, StorageType};
use bevy::prelude::*;

use super::LocalState;
use crate::{engine::BodyId, gravity::OrbitalGravity};

impl Component for LocalState {
    const STORAGE_TYPE: StorageType = StorageType::Table;
    type Mutability = Mutable;
}

/// Marks a member of a local frame. As each tick starts, the plugin puts this and a
/// [`LocalState`] on the members, and takes both from those that have left.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[component(immutable)]
#[reflect(Component)]
pub struct InFrame(BodyId);

impl InFrame {
    /// The body that its frame is anchored to.
    pub fn anchor(self) -> BodyId {
        self.0
    }
}

/// The engine is the only store of a member's state, so a restore or a playback needs no more.
pub(super) fn read(
    gravity: Res<OrbitalGravity>,
    mut members: Query<(Entity, &InFrame, &mut LocalState)>,
    mut commands: Commands,
) {
    for (entity, ..) in &members {
        if gravity.frame_of(entity).is_none() {
            commands.entity(entity).try_remove::<(InFrame, LocalState)>();
        }
    }
    for body in gravity.engine.view().followers() {
        if let Some(anchor) = body.local_frame()
            && let Some(body) = gravity.body(body.properties.id)
            && let Some(state) = gravity.local_frame(anchor).and_then(|frame| frame.state_of(body))
        {
            match members.get_mut(body.entity()) {
                Ok((_, frame, mut own)) if frame.0 == anchor => *own = state,
                _ => _ = commands.entity(body.entity()).try_insert((InFrame(anchor), state)),
            }
        }
    }
}

pub(super) fn write(
    mut gravity: ResMut<OrbitalGravity>,
    members: Query<(&BodyId, &InFrame, &LocalState)>,
) {
    if members.is_empty() {
        return;
    }
    for (&id, &InFrame(anchor), &state) in members.iter().sort::<&BodyId>() {
        // One that was handed back during this tick keeps the engine's path.
        if gravity.frame_of(id).is_some_and(|frame| frame.anchor().id() == anchor) {
            gravity.place_in_frame(id, anchor, state);
        }
    }
}
