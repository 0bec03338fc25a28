//! The [`Laws`] resource.

use core::{fmt, time::Duration};
use std::sync::Arc;

use bevy::prelude::*;

use super::error::Cause;
use super::graph::Graph;
use super::saved::{Change, Status};
use super::state::LawState;
use super::value::Value;
use super::{Every, LawError, LawKind};

/// The game's laws: their measures, and the way to change them while it runs.
///
/// A change takes effect like an [`Edit`](crate::gravity::Edit): at the same instant if a law makes
/// it at a world time, and else at the next part of the tick or the end of the frame. It is saved
/// and journalled, and a playback takes the journal's changes only.
#[derive(Resource, Default)]
pub struct Laws {
    /// A removed law keeps its entry, because a seek may bring it back.
    pub(super) entries: Vec<LawState>,
    pub(super) values: Vec<Value>,
    pub(super) graph: Graph,
    /// Whether the graph must be made again.
    pub(super) stale: bool,
    pub(super) changes: Vec<(Arc<str>, Change)>,
    pub(super) errors: Vec<LawError>,
    /// Whether the restore that is under way starts a new run that keeps the switches and rates.
    pub(super) new_run: bool,
    /// The real time at which the achieved rates were last measured.
    pub(super) measured_at: Duration,
}

impl fmt::Debug for Laws {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl Laws {
    /// One law, unless it was never added or has been removed.
    pub fn get(&self, name: &str) -> Option<LawView<'_>> {
        self.iter().find(|law| law.name() == name)
    }

    /// The laws that run, in their order, and then those that are off or at fault.
    pub fn iter(&self) -> impl Iterator<Item = LawView<'_>> {
        let order = &self.graph.order;
        let rest = (0..self.entries.len()).filter(|index| !order.contains(index));
        (order.iter().copied().chain(rest))
            .filter(|&index| self.entries[index].status != Status::Absent)
            .map(|index| LawView { laws: self, index })
    }

    /// Switches a law on or off. One that comes on starts a new period, and does not catch up.
    pub fn switch(&mut self, name: &str, on: bool) -> Result<(), LawError> {
        self.request(name, Change::Switch(on))
    }

    /// Gives a law a new rate, whose first period starts now.
    pub fn set_rate(&mut self, name: &str, every: Every) -> Result<(), LawError> {
        self.request(name, Change::Rate(every))
    }

    /// Removes a law, with any work that it has in the background. Its name is free again.
    pub fn remove(&mut self, name: &str) -> Result<(), LawError> {
        self.request(name, Change::Remove)
    }

    fn request(&mut self, name: &str, change: Change) -> Result<(), LawError> {
        let error = |cause| LawError::new(name, cause);
        let entry = &self.entries[self.index(name).ok_or_else(|| error(Cause::Unknown))?];
        if let Change::Rate(every) = change {
            entry.declared.check(every).map_err(error)?;
        }
        self.changes.push((entry.declared.name.clone(), change));
        Ok(())
    }

    pub(super) fn index(&self, name: &str) -> Option<usize> {
        self.entries.iter().position(|entry| *entry.declared.name == *name)
    }

    /// Sets what is wrong with a law, and has it reported if that is news.
    pub(super) fn blame(&mut self, index: usize, cause: Option<Cause>) {
        let entry = &mut self.entries[index];
        let error = cause.map(|cause| LawError::new(&entry.declared.name, cause));
        if error != entry.error {
            self.errors.extend(error.clone());
            entry.error = error;
        }
    }
}

/// The resource, which the plugin has added.
pub(super) fn laws(world: &mut World) -> &mut Laws {
    world.get_resource_or_init::<Laws>().into_inner()
}

/// One law as it is now, from [`Laws::get`].
#[derive(Clone, Copy)]
pub struct LawView<'a> {
    pub(super) laws: &'a Laws,
    pub(super) index: usize,
}

impl fmt::Debug for LawView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LawView")
            .field("name", &self.name())
            .field("every", &self.every())
            .field("kind", &self.kind())
            .field("is_on", &self.is_on())
            .field("error", &self.error())
            .finish_non_exhaustive()
    }
}

impl<'a> LawView<'a> {
    pub(super) fn entry(self) -> &'a LawState {
        &self.laws.entries[self.index]
    }

    /// Its name.
    pub fn name(self) -> &'a str {
        &self.entry().declared.name
    }

    /// The rate that it is asked to run at.
    pub fn every(self) -> Every {
        self.entry().declared.every
    }

    /// Where it does its work.
    pub fn kind(self) -> LawKind {
        self.entry().declared.kind
    }

    /// Whether it is switched on.
    pub fn is_on(self) -> bool {
        self.entry().status == Status::On
    }

    /// What is wrong with its declaration, or went wrong in its last run.
    pub fn error(self) -> Option<&'a LawError> {
        self.entry().error.as_ref()
    }

    /// The names of the types that it reads.
    pub fn inputs(self) -> impl Iterator<Item = &'a str> {
        self.entry().declared.inputs.iter().map(move |input| &*self.laws.values[input.0].name)
    }

    /// The names of the types that it sets or adds to.
    pub fn outputs(self) -> impl Iterator<Item = &'a str> {
        self.entry().declared.outputs.iter().map(move |output| &*self.laws.values[output.0].name)
    }

    /// The running laws that read its outputs.
    pub fn feeds(self) -> impl Iterator<Item = LawView<'a>> {
        let fed = self.laws.graph.feeds.get(self.index).into_iter().flatten();
        fed.map(move |&index| Self { index, ..self })
    }
}
