//! The events and troubles that no tick has read yet. They are part of the state of a run.

use bevy::prelude::*;

use super::{OrbitEvent, OrbitalGravity};
use crate::clock::{Inboxes, WarpGoverned};
use crate::engine::{Event, Trouble};

/// The events that the next tick is to read, oldest first.
pub(crate) fn events(world: &World) -> impl Iterator<Item = &Event> {
    let inbox = Inboxes::get::<OrbitEvent>(world);
    inbox.into_iter().flat_map(|inbox| &inbox.waiting).map(|message| &message.event)
}

/// Has the next tick read these events, in place of any that wait. Frames do not see them again.
pub(crate) fn set_events(world: &mut World, events: Vec<Event>) {
    let gravity = world.resource::<OrbitalGravity>();
    let messages = events.into_iter().map(|event| gravity.describe(event)).collect();
    if let Some(inbox) = Inboxes::get_mut::<OrbitEvent>(world) {
        inbox.waiting = messages;
    }
}

/// Leaves the waiting events out of snapshots, though the next tick still reads them.
pub(crate) fn deliver_events(world: &mut World) {
    if let Some(inbox) = Inboxes::get_mut::<OrbitEvent>(world) {
        inbox.deliver();
    }
}

/// Notes that a tick had read the waiting events before a rollback.
pub(super) fn mark_repeats(world: &mut World) {
    if let Some(inbox) = Inboxes::get_mut::<OrbitEvent>(world) {
        for message in &mut inbox.waiting {
            message.repeat = true;
        }
    }
}

/// The troubles that the next tick is to read, oldest first.
pub(crate) fn troubles(world: &World) -> impl Iterator<Item = &Trouble> {
    Inboxes::get::<Trouble>(world).into_iter().flat_map(|inbox| &inbox.waiting)
}

/// Has the next tick read these troubles too. Frames do not see them again.
pub(crate) fn add_troubles(world: &mut World, troubles: &[Trouble]) {
    if let Some(inbox) = Inboxes::get_mut::<Trouble>(world) {
        inbox.waiting.extend(troubles.iter().cloned());
    }
}

/// Keeps the messages of a state that is being replaced from later ticks, and its events from later
/// frames if `also_frames` is set. Frames always get a trouble, since that fault did occur.
pub(super) fn forget(world: &mut World, also_frames: bool) {
    Inboxes::forget::<OrbitEvent>(world);
    Inboxes::forget::<Trouble>(world);
    Inboxes::forget::<WarpGoverned>(world);
    if also_frames && let Some(mut events) = world.get_resource_mut::<Messages<OrbitEvent>>() {
        events.clear();
    }
}
