//! Adding laws and changing them, as journalled inputs.

use core::mem::take;
use std::sync::Arc;

use bevy::prelude::*;

use super::error::Cause;
use super::graph::Graph;
use super::resource::laws;
use super::saved::{Change, Status};
use super::state::{Defaults, LawState, Now};
use super::{Every, Law, LawError, Laws, propagate};
use crate::gravity::{Input, OrbitalGravity, Phase, Stamp, StepHooks};
use crate::plugin::Sealed;

/// The most laws that a file can name. Further ones are ignored.
const MOST_LAWS: usize = 4096;

/// Adds [`add_law`](Self::add_law) to `App`.
pub trait LawApp: Sealed {
    /// Adds a law that is part of the game, and so also runs in a save that knows nothing of it.
    /// What is wrong with it is reported as a [`LawError`].
    fn add_law(&mut self, law: Law) -> &mut Self;
}

/// Adds [`add_law`](Self::add_law) to `Commands`.
pub trait LawCommands: Sealed {
    /// Adds a law that is part of the run: a seek to before now takes it away. What is wrong with
    /// it is reported as a [`LawError`].
    ///
    /// Files hold no code, so a game must add the law again before it can run in a loaded one.
    fn add_law(&mut self, law: Law) -> &mut Self;
}

impl LawApp for App {
    fn add_law(&mut self, law: Law) -> &mut Self {
        let (world, status) = (self.world_mut(), Status::of(law.on));
        if let Some(index) = define(world, law, status) {
            let (now, entry) = (Now::of(world), &mut laws(world).entries[index]);
            if entry.status == Status::Absent {
                entry.status = status;
                entry.restart(now);
            }
        }
        self
    }
}

impl LawCommands for Commands<'_, '_> {
    fn add_law(&mut self, law: Law) -> &mut Self {
        self.queue(|world: &mut World| {
            let change = (law.declared.name.clone(), Change::Add { on: law.on });
            if define(world, law, Status::Absent).is_some() {
                laws(world).changes.push(change);
            }
        });
        self
    }
}

/// Gives a law's name its declaration and code, and returns its index.
fn define(world: &mut World, Law { declared, mut code, .. }: Law, status: Status) -> Option<usize> {
    let book = laws(world);
    let index = book.index(&declared.name).unwrap_or_else(|| {
        book.entries.push(LawState::unknown(declared.name.clone()));
        book.entries.len() - 1
    });
    let last_change = book.changes.iter().rev().find_map(|(name, change)| match change {
        Change::Add { .. } | Change::Remove if *name == declared.name => Some(*change),
        _ => None,
    });
    let present = last_change
        .map_or(book.entries[index].status != Status::Absent, |change| change != Change::Remove);
    if present && book.entries[index].defaults.is_some() {
        book.errors.push(LawError::new(&declared.name, Cause::Duplicate));
        return None;
    }
    let uses_entities = code.initialize(world);
    let declared = declared.numbered(|value| {
        laws(world).values.iter().position(|known| known.id == value.id).unwrap_or_else(|| {
            let (value, values) = ((value.register)(world), &mut laws(world).values);
            values.push(value);
            values.len() - 1
        })
    });
    if let Every::Event(kind) = declared.every {
        world.get_resource_or_init::<StepHooks>().kinds.push(kind);
    }
    let book = laws(world);
    let entry = &mut book.entries[index];
    entry.defaults = Some(Defaults { every: declared.every, status });
    (entry.declared, entry.code, entry.uses_entities) = (declared, Some(code), uses_entities);
    entry.set_rate(entry.new_rate);
    entry.resume();
    book.stale = true;
    Some(index)
}

impl Laws {
    /// The entry of a law that a file names.
    pub(super) fn entry_for(&mut self, name: &Arc<str>) -> Option<&mut LawState> {
        if self.index(name).is_none() && self.entries.len() < MOST_LAWS {
            self.entries.push(LawState::unknown(name.clone()));
        }
        self.entries.iter_mut().find(|entry| entry.declared.name == *name)
    }

    /// Carries out a change, and returns whether it made a difference.
    fn apply(&mut self, name: &Arc<str>, change: Change, now: Now) -> bool {
        let Some(entry) = self.entry_for(name) else { return false };
        match (change, entry.status) {
            (Change::Add { on }, Status::Absent) => entry.status = Status::of(on),
            (Change::Add { .. }, _) | (_, Status::Absent) => return false,
            (Change::Remove, _) => {
                entry.status = Status::Absent;
                entry.set_rate(None);
            }
            (Change::Switch(on), status) if status != Status::of(on) => {
                entry.status = Status::of(on);
            }
            (Change::Rate(every), _) if every != entry.declared.every => {
                entry.set_rate(Some(every))
            }
            (Change::Switch(_) | Change::Rate(_), _) => return false,
        }
        match change {
            Change::Rate(_) => entry.begin_period(now),
            _ => entry.restart(now),
        }
        self.stale = true;
        true
    }

    fn make_graph(&mut self) {
        let is_on = |&index: &usize| self.entries[index].status == Status::On;
        let (on, undefined): (Vec<_>, Vec<_>) = (0..self.entries.len())
            .filter(is_on)
            .partition(|&index| self.entries[index].defaults.is_some());
        let declared: Vec<_> = self.entries.iter().map(|entry| &entry.declared).collect();
        let values: Vec<_> = self.values.iter().map(|value| &*value.name).collect();
        self.graph = Graph::new(&declared, on, &values);
        for index in 0..self.entries.len() {
            let undefined = undefined.contains(&index).then_some(Cause::Undefined);
            self.blame(index, self.graph.faults[index].clone().or(undefined));
        }
    }
}

/// Makes the graph again if the laws have changed, and reports what has gone wrong.
pub(super) fn tidy(world: &mut World) {
    let (change_tick, book) = (world.increment_change_tick(), laws(world));
    if take(&mut book.stale) {
        for (index, value) in book.values.iter_mut().enumerate() {
            if !book.graph.is_heard(index) {
                value.forget_changes(change_tick);
            }
        }
        book.make_graph();
        let running = book.graph.order.iter().map(|&index| book.entries[index].declared.every);
        let in_steps = running.clone().any(|every| !matches!(every, Every::RealSeconds(_)));
        // Laws that are off count too: one may be switched on together with the edit that causes
        // its event.
        let kinds = book.entries.iter().filter_map(|entry| match entry.declared.every {
            Every::Event(kind) => Some(kind),
            _ => None,
        });
        let (kinds, mut hooks) = (kinds.collect(), world.resource_mut::<StepHooks>());
        (hooks.laws_run, hooks.kinds) = (in_steps, kinds);
    } else if book.errors.is_empty() {
        return;
    }
    for error in take(&mut laws(world).errors) {
        error!("{error}");
        world.write_message(error);
    }
}

/// Applies and journals the game's changes, or in playback applies the journal's.
pub(super) fn settle(world: &mut World, stamp: Stamp) {
    let mut changes = take(&mut laws(world).changes);
    let playing = world.resource::<OrbitalGravity>().journal.is_playing();
    if playing {
        let replayed = take(&mut world.resource_mut::<StepHooks>().replayed);
        changes = replayed.iter().flat_map(|bytes| postcard::from_bytes(bytes)).collect();
    }
    // Inside an instant the pass that is running still needs its graph.
    let between_passes = !matches!(stamp.1, Phase::At(..));
    if !changes.is_empty() && between_passes {
        // Hand out earlier changes and events first, so that a law that comes on misses them.
        propagate::notice(world);
    }
    for change in changes {
        let now = Now::of(world);
        if laws(world).apply(&change.0, change.1, now) {
            let input = || Input::Law(postcard::to_allocvec(&change).unwrap_or_default().into());
            world.resource_mut::<OrbitalGravity>().journal.note(stamp, input);
        }
    }
    if between_passes {
        tidy(world);
    }
}
