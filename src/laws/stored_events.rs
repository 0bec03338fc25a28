//! The events that a law has yet to answer, as `orrery.laws` stores them. The order of the fields
//! here is frozen, so that the engine's own type is free to change.

use std::collections::VecDeque;

use serde::{Deserialize, Deserializer, Serializer};

use crate::engine::Event;

pub fn serialize<S: Serializer>(events: &VecDeque<Event>, writer: S) -> Result<S::Ok, S::Error> {
    let stored = events
        .iter()
        .map(|Event { time, kind, body, other, state }| (time, kind, body, other, state));
    writer.collect_seq(stored)
}

pub fn deserialize<'a, D: Deserializer<'a>>(reader: D) -> Result<VecDeque<Event>, D::Error> {
    let event = |(time, kind, body, other, state)| Event { time, kind, body, other, state };
    Ok(Vec::deserialize(reader)?.into_iter().map(event).collect())
}
