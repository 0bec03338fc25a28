//! Putting the state of the laws into a snapshot, and taking it out again.

use core::mem::take;

use bevy::prelude::*;

use super::barrier::Sample;
use super::resource::laws;
use super::saved::{SavedAgenda, SavedLaw, SavedLaws, Status};
use super::state::{Agenda, LawState, Now, PendingJob};
use super::{Laws, change, propagate};
use crate::engine::BodyId;
use crate::engine::Event;
use crate::gravity::{Capturing, NewGame, Restored, Restoring, StepHooks};
use crate::orbit::StateVector;
use std::collections::VecDeque;

use bevy::math::DVec3;

/// The stored form of an event has no place for the spin of the ground that was hit. That follows
/// it in a row of its own, which names this body.
const SPIN: BodyId = BodyId(u64::MAX);

fn store(agenda: &Agenda) -> SavedAgenda {
    let &Agenda { last_run, due_time, due_tick, .. } = agenda;
    let sample = |sample: &Sample| (sample.timestamp, sample.bytes.clone());
    let samples = agenda.samples.iter().map(|list| list.iter().map(sample).collect()).collect();
    let rows = |Event { time, kind, body, other, state, spin }| {
        let spin = (spin != DVec3::ZERO)
            .then(|| (time, kind, (SPIN, "".into()), None, StateVector::new(spin, spin)));
        [(time, kind, body, other, state)].into_iter().chain(spin)
    };
    let events = agenda.events.iter().cloned().flat_map(rows).collect();
    let jobs = agenda.jobs.iter().map(|job| (job.started, job.due, job.input.clone())).collect();
    let changed = agenda.changed.clone();
    SavedAgenda { last_run, due_time, due_tick, changed, samples, events, jobs }
}

fn load(saved: SavedAgenda) -> Agenda {
    let SavedAgenda { last_run, due_time, due_tick, changed, samples, events, jobs } = saved;
    let sample = |(timestamp, bytes)| Sample { timestamp, bytes };
    let samples = samples.into_iter().map(|list| list.into_iter().map(sample).collect()).collect();
    let (rows, mut events) = (events, VecDeque::<Event>::new());
    for (time, kind, body, other, state) in rows {
        match events.back_mut() {
            Some(last) if body.0 == SPIN => last.spin = state.position,
            _ => events.push_back(Event { time, kind, body, other, state, spin: DVec3::ZERO }),
        }
    }
    let job = |(started, due, input)| PendingJob { started, due, input, job: None };
    let jobs = jobs.into_iter().map(job).collect();
    Agenda { last_run, due_time, due_tick, changed, samples, events, jobs }
}

impl Laws {
    fn save(&self) -> Vec<SavedLaw> {
        let saved = self.entries.iter().zip(&self.graph.display).filter_map(|(entry, &display)| {
            let LawState { status, new_rate, .. } = *entry;
            let agenda = (status == Status::On && (!display || entry.defaults.is_none()))
                .then(|| store(&entry.agenda));
            let usual = entry.defaults.map_or(Status::Absent, |defaults| defaults.status);
            (status != usual || new_rate.is_some() || agenda.is_some()).then(|| SavedLaw {
                name: entry.declared.name.clone(),
                status,
                new_rate,
                agenda,
            })
        });
        let mut saved: Vec<_> = saved.collect();
        saved.sort_by(|a, b| a.name.cmp(&b.name));
        saved
    }

    fn load(&mut self, saved: Vec<SavedLaw>, now: Now) {
        self.changes.clear();
        for entry in &mut self.entries {
            entry.status = entry.defaults.map_or(Status::Absent, |defaults| defaults.status);
            entry.set_rate(None);
            entry.restart(now);
        }
        for SavedLaw { name, status, new_rate, agenda } in saved {
            let Some(entry) = self.entry_for(&name) else { continue };
            entry.status = status;
            entry.set_rate(new_rate);
            entry.restart(now);
            if let Some(agenda) = agenda {
                entry.agenda = load(agenda);
                entry.resume();
            }
        }
    }
}

fn export(world: &mut World) {
    change::tidy(world);
    propagate::notice(world);
    match laws(world).save() {
        saved if saved.is_empty() => _ = world.remove_resource::<SavedLaws>(),
        saved => world.insert_resource(SavedLaws(saved)),
    }
}

fn import(world: &mut World) {
    let saved = world.remove_resource::<SavedLaws>().map(|saved| saved.0);
    let mut hooks = world.resource_mut::<StepHooks>();
    hooks.heard.clear();
    hooks.replayed.clear();
    let (now, change_tick) = (Now::of(world), world.increment_change_tick());
    let book = laws(world);
    if take(&mut book.new_run) {
        book.entries.iter_mut().for_each(|entry| entry.restart(now));
    } else {
        book.load(saved.unwrap_or_default(), now);
    }
    // A value that a restore has put back does not count as changed.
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
        // A new game has the laws of a snapshot that names none.
        .add_observer(|_: On<NewGame>, mut laws: ResMut<Laws>, mut commands: Commands| {
            laws.new_run = false;
            commands.remove_resource::<SavedLaws>();
        })
        .add_observer(|_: On<Restored>, mut commands: Commands| commands.queue(import));
}
