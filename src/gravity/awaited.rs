//! The events at which the clock is to pause.

use bevy::platform::collections::HashMap;

use super::binding::{Bindings, BodyRef};
use crate::engine::{Event, EventKind};

/// The kinds of event that are awaited of each body, under the name that the game gave it. An
/// entity may have no body yet.
#[derive(Default)]
pub(super) struct Awaited(HashMap<BodyRef, Vec<EventKind>>);

impl Awaited {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Sets what is awaited of one body.
    pub fn set(&mut self, body: BodyRef, kinds: &[EventKind], bindings: &Bindings) {
        for name in bindings.id(body).into_iter().flat_map(|id| bindings.names(id)).chain([body]) {
            self.0.remove(&name);
        }
        if !kinds.is_empty() {
            self.0.insert(body, kinds.to_vec());
        }
    }

    pub fn has_apsides(&self) -> bool {
        self.0.values().flatten().any(|kind| kind.is_apsis())
    }

    /// Ends the requests that an event meets, and returns whether there were any.
    pub fn meet(&mut self, event: &Event, bindings: &Bindings) -> bool {
        let before = self.0.len();
        if before > 0 {
            // In a collision either of the two may be named first.
            let other = event.other.iter().filter(|_| event.kind.is_collision());
            for name in other.chain([&event.body]).flat_map(|body| bindings.names(body.0)) {
                if self.0.get(&name).is_some_and(|kinds| kinds.contains(&event.kind)) {
                    self.0.remove(&name);
                }
            }
        }
        self.0.len() < before
    }
}
