//! The events that no tick has read yet, as a table of a snapshot.
//!
//! The table is beside the game's own state because only the game reads it: no body depends on it.
//! It is left out when it is empty, so that such a snapshot has the bytes of the first release.

use std::sync::Arc;

use bevy::{math::DVec3, prelude::*};

use super::state_type::{Insertion, StateType};
use crate::encoding::Encoding;
use crate::engine::{BodyId, Event, EventKind};
use crate::gravity::unread;
use crate::orbit::StateVector;
use crate::replay::ReplayError;
use crate::replay::format::{GameState, Key, Row};
use crate::units::WorldTime;

pub(super) const EVENTS: &str = "orrery.events";

/// The order of these fields is the file format.
type StoredEvent = (WorldTime, EventKind, NamedBody, Option<NamedBody>, StateVector, DVec3);
type NamedBody = (BodyId, Arc<str>);

pub(super) struct UnreadEvents;

impl StateType for UnreadEvents {
    fn version(&self) -> u32 {
        1
    }

    fn capture(
        &self,
        world: &World,
        _: &[(Key, Entity)],
        _: Encoding,
    ) -> Result<Vec<Row>, ReplayError> {
        let store = |event: Event| {
            (event.time, event.kind, event.body, event.other, event.state, event.spin)
        };
        let events: Vec<StoredEvent> = unread::events(world).cloned().map(store).collect();
        if events.is_empty() {
            return Ok(Vec::new());
        }
        let bytes = postcard::to_allocvec(&events).map_err(ReplayError::damaged)?;
        Ok(vec![Row { key: Key::Resource, bytes }])
    }

    fn decode(&self, version: u32, rows: &[Row]) -> Result<Insertion, ReplayError> {
        let current = self.version();
        if version != current {
            return Err(ReplayError::TypeVersion { name: EVENTS.into(), stored: version, current });
        }
        let stored: Vec<StoredEvent> = match rows.first() {
            Some(row) => postcard::from_bytes(&row.bytes).map_err(ReplayError::damaged)?,
            None => Vec::new(),
        };
        let load =
            |(time, kind, body, other, state, spin)| Event { time, kind, body, other, state, spin };
        let events: Vec<_> = stored.into_iter().map(load).collect();
        Ok(Box::new(move |world, _| unread::set_events(world, events)))
    }
}

/// Has a playback agree with a keyframe that holds no events, as those of the first release never
/// do, without losing the events that the playback itself has caused.
pub(in crate::replay) fn match_events(world: &mut World, stored: &GameState) {
    if stored.tables.iter().all(|table| &*table.name != EVENTS) {
        unread::deliver_events(world);
    }
}
