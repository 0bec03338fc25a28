//! How far each law has got, and the way of that into a snapshot and back.

use core::{mem::take, time::Duration};
use std::{collections::VecDeque, sync::Arc};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Every, Laws,
    barrier::Sample,
    change,
    job::Job,
    pass::Now,
    resource::{Entry, laws},
    spread,
};
use crate::{
    engine::Event,
    gravity::{Capturing, Interlude, Restored, Restoring},
    units::WorldTime,
};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Status {
    Absent,
    Off,
    On,
}

impl Status {
    pub fn of(on: bool) -> Self {
        if on { Self::On } else { Self::Off }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Progress {
    pub last_run: WorldTime,
    pub due_time: WorldTime,
    pub due_tick: u64,
    /// For each input, whether it has changed since the last run.
    pub changed: Vec<bool>,
    /// For each input that is matched by timestamps, its values since the last one chosen.
    pub samples: Vec<Vec<Sample>>,
    /// The events that it has yet to answer.
    #[serde(with = "super::stored_events")]
    pub events: VecDeque<Event>,
    /// Its work in the background, oldest first.
    pub orders: VecDeque<Order>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Order {
    pub placed: WorldTime,
    pub due: WorldTime,
    pub input: Vec<u8>,
    /// With the time that gathering its input took.
    #[serde(skip)]
    pub job: Option<(Job, Duration)>,
}

/// The laws' part of a snapshot, in the order of their names. It is only up to date while one is
/// being taken.
#[derive(Resource, Clone, Serialize, Deserialize)]
pub(crate) struct SavedLaws(Vec<Saved>);

#[derive(Clone, Serialize, Deserialize)]
struct Saved {
    name: Arc<str>,
    status: Status,
    new_rate: Option<Every>,
    /// That of a display law depends on real time, and is left out.
    progress: Option<Progress>,
}

impl Entry {
    /// Has its next run come one period from now.
    pub(super) fn begin_period(&mut self, now: Now) {
        match self.terms.every {
            Every::Ticks(ticks) => self.progress.due_tick = now.tick.saturating_add(ticks.into()),
            Every::WorldSeconds(period) => {
                self.progress.due_time = now.time + WorldTime::from_secs(period);
            }
            Every::Tick | Every::RealSeconds(_) | Every::Change | Every::Event(_) => {}
        }
    }

    pub(super) fn restart(&mut self, now: Now) {
        let at_once = self.terms.every == Every::Change && !self.terms.waits_for_all;
        let changed = vec![at_once; self.terms.inputs.len()];
        self.progress = Progress { last_run: now.time, changed, ..default() };
        self.real_due = Duration::ZERO;
        self.begin_period(now);
        self.resume();
    }

    /// Fits a stored progress to the law as this game has it, and starts its work again.
    pub(super) fn resume(&mut self) {
        self.called = false;
        if self.origin.is_none() {
            return;
        }
        let (inputs, progress) = (self.terms.inputs.len(), &mut self.progress);
        progress.changed.resize(inputs, false);
        progress.samples.resize(inputs, Vec::new());
        self.trails = vec![Vec::new(); inputs];
        for order in &mut progress.orders {
            let job = self.code.as_ref().and_then(|code| code.start_again(&order.input));
            order.job = job.map(|job| (job, Duration::ZERO));
        }
    }
}

impl Laws {
    fn save(&self) -> Vec<Saved> {
        let saved = self.entries.iter().zip(&self.graph.display).filter_map(|(entry, &display)| {
            let Entry { status, new_rate, .. } = *entry;
            let mut progress = (status == Status::On && (!display || entry.origin.is_none()))
                .then(|| entry.progress.clone());
            progress.iter_mut().flat_map(|p| &mut p.orders).for_each(|order| order.job = None);
            let usual = entry.origin.map_or(Status::Absent, |origin| origin.status);
            (status != usual || new_rate.is_some() || progress.is_some()).then(|| Saved {
                name: entry.terms.name.clone(),
                status,
                new_rate,
                progress,
            })
        });
        let mut saved: Vec<_> = saved.collect();
        saved.sort_by(|a, b| a.name.cmp(&b.name));
        saved
    }

    fn load(&mut self, saved: Vec<Saved>, now: Now) {
        self.changes.clear();
        for entry in &mut self.entries {
            entry.status = entry.origin.map_or(Status::Absent, |origin| origin.status);
            entry.set_rate(None);
            entry.restart(now);
        }
        for Saved { name, status, new_rate, progress } in saved {
            let Some(entry) = self.entry_for(&name) else { continue };
            entry.status = status;
            entry.set_rate(new_rate);
            entry.restart(now);
            if let Some(progress) = progress {
                entry.progress = progress;
                entry.resume();
            }
        }
    }
}

fn export(world: &mut World) {
    change::tidy(world);
    spread::notice(world);
    match laws(world).save() {
        saved if saved.is_empty() => _ = world.remove_resource::<SavedLaws>(),
        saved => world.insert_resource(SavedLaws(saved)),
    }
}

fn import(world: &mut World) {
    let saved = world.remove_resource::<SavedLaws>().map(|saved| saved.0);
    let mut interlude = world.resource_mut::<Interlude>();
    interlude.heard.clear();
    interlude.replayed.clear();
    let (now, change_tick) = (Now::of(world), world.increment_change_tick());
    let book = laws(world);
    if take(&mut book.new_run) {
        book.entries.iter_mut().for_each(|entry| entry.restart(now));
    } else {
        book.load(saved.unwrap_or_default(), now);
    }
    // Putting a value back is no change to it.
    for value in &mut book.values {
        value.forget_changes(change_tick);
        value.timestamp = now.time;
    }
    book.stale = true;
    change::tidy(world);
}

pub(super) fn observe(app: &mut App) {
    app.add_observer(|_: On<Capturing>, mut commands: Commands| commands.queue(export))
        .add_observer(|_: On<Restoring>, mut laws: ResMut<Laws>| laws.new_run = true)
        .add_observer(|_: On<Restored>, mut commands: Commands| commands.queue(import));
}
