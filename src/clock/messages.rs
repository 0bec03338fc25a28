//! Messages that reach ticks as surely as they reach frames.
//!
//! Bevy drops a message after two frames, and a pause is many frames with no tick. So ticks have a
//! `Messages` buffer of their own, which ages by ticks and stands in for Bevy's while
//! [`Tick`](super::Tick) runs. Whatever is written to one buffer is copied to the other.

use core::any::Any;
use core::mem::{swap, take};
use std::collections::VecDeque;

use bevy::ecs::message::MessageCursor;
use bevy::prelude::*;

/// The most notices of one type that wait for a tick. A moving camera sends one in each frame of a
/// pause, and this is some twenty minutes of that, or a few megabytes.
const MOST_NOTICES: usize = 1 << 16;

/// The ticks' side of one type of message.
pub(crate) struct Inbox<M: Message> {
    /// What was written between ticks, oldest first.
    pub waiting: VecDeque<M>,
    most_waiting: usize,
    /// The buffer that is not in the world: that of ticks, or during a tick that of frames.
    spare: Messages<M>,
    /// How far the buffer in the world has been copied.
    copied: MessageCursor<M>,
}

impl<M: Message + Clone> Inbox<M> {
    /// Moves the waiting messages into the buffer that the next tick reads.
    pub fn deliver(&mut self) {
        self.spare.extend(self.waiting.drain(..));
    }

    fn copy_from(&mut self, frames: &Messages<M>) {
        self.waiting.extend(self.copied.read(frames).cloned());
        self.waiting.drain(..self.waiting.len().saturating_sub(self.most_waiting));
    }
}

/// An [`Inbox`] without its type.
trait AnyInbox: Any + Send + Sync {
    fn collect(&mut self, world: &mut World);
    fn begin_tick(&mut self, world: &mut World);
    fn end_tick(&mut self, world: &mut World);
}

impl<M: Message + Clone> AnyInbox for Inbox<M> {
    fn collect(&mut self, world: &mut World) {
        if let Some(frames) = world.get_resource::<Messages<M>>() {
            self.copy_from(frames);
        }
    }

    fn begin_tick(&mut self, world: &mut World) {
        let Some(mut messages) = world.get_resource_mut::<Messages<M>>() else { return };
        self.copy_from(&messages);
        // The last tick's messages stay for this one, whose `Input` has yet to see those of `Step`.
        self.spare.update();
        self.deliver();
        self.copied = self.spare.get_cursor_current();
        swap(messages.bypass_change_detection(), &mut self.spare);
    }

    fn end_tick(&mut self, world: &mut World) {
        let Some(mut messages) = world.get_resource_mut::<Messages<M>>() else { return };
        swap(messages.bypass_change_detection(), &mut self.spare);
        if !self.copied.is_empty(&self.spare) {
            messages.write_batch(self.copied.read(&self.spare).cloned());
        }
        self.copied = messages.get_cursor_current();
    }
}

/// The inbox of each type of message that the plugins write.
#[derive(Resource, Default)]
pub(crate) struct Inboxes {
    all: Vec<Box<dyn AnyInbox>>,
    in_tick: bool,
}

impl Inboxes {
    /// Adds a message of which a very long pause may drop the oldest.
    pub fn add<M: Message + Clone>(app: &mut App) {
        Self::add_with_room::<M>(app, MOST_NOTICES);
    }

    /// Adds a message of which up to `most_waiting` wait for a tick.
    pub fn add_with_room<M: Message + Clone>(app: &mut App, most_waiting: usize) {
        let world = app.add_message::<M>().world_mut();
        let (waiting, spare, copied) = Default::default();
        let inbox = Inbox::<M> { waiting, most_waiting, spare, copied };
        world.get_resource_or_init::<Self>().all.push(Box::new(inbox));
    }

    pub fn get<M: Message>(world: &World) -> Option<&Inbox<M>> {
        let mut all = world.get_resource::<Self>()?.all.iter();
        all.find_map(|inbox| (&**inbox as &dyn Any).downcast_ref())
    }

    pub fn get_mut<M: Message>(world: &mut World) -> Option<&mut Inbox<M>> {
        let mut all = world.get_resource_mut::<Self>()?.into_inner().all.iter_mut();
        all.find_map(|inbox| (&mut **inbox as &mut dyn Any).downcast_mut())
    }

    /// Whether the ticks' buffers are in the world. Unlike the clock's own note of a running tick,
    /// this outlasts a `Clock` that the game replaces.
    pub fn in_tick(world: &World) -> bool {
        world.get_resource::<Self>().is_some_and(|inboxes| inboxes.in_tick)
    }

    /// Keeps for the next tick what has been written between ticks.
    pub fn collect(world: &mut World) {
        if !Self::in_tick(world) {
            Self::each(world, false, |inbox, world| inbox.collect(world));
        }
    }

    /// Sees to it that no tick reads the messages of this type so far. Call it between ticks.
    pub fn forget<M: Message>(world: &mut World) {
        let end = world.get_resource::<Messages<M>>().map(Messages::get_cursor_current);
        if let Some((inbox, end)) = Self::get_mut::<M>(world).zip(end) {
            inbox.waiting.clear();
            inbox.spare.clear();
            inbox.copied = end;
        }
    }

    pub(super) fn begin_tick(world: &mut World) {
        Self::each(world, true, |inbox, world| inbox.begin_tick(world));
    }

    pub(super) fn end_tick(world: &mut World) {
        Self::each(world, false, |inbox, world| inbox.end_tick(world));
    }

    fn each(world: &mut World, in_tick: bool, work: fn(&mut dyn AnyInbox, &mut World)) {
        let Some(mut inboxes) = world.get_resource_mut::<Self>() else { return };
        let mut all = take(&mut inboxes.all);
        for inbox in &mut all {
            work(&mut **inbox, world);
        }
        *world.resource_mut::<Self>() = Self { all, in_tick };
    }
}
