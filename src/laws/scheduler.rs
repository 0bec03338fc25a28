//! Finding the laws that are due, and running them in order.

use core::time::Duration;

use bevy::prelude::*;

use super::error::Cause;
use super::resource::laws;
use super::run::{Runner, Task};
use super::saved::Status;
use super::state::{Now, Pass, PendingJob};
use super::{Every, LawKind, Laws, change, propagate};
use crate::{clock::Clock, units::WorldTime};

/// How often in one instant laws may answer the events that laws have caused there.
const ECHOES: usize = 8;

/// Runs the laws of this instant, and returns the next world time at which one is due.
pub(super) fn instant(world: &mut World) -> Option<WorldTime> {
    let mut runner = Runner::new(Pass::Instant, Now::of(world));
    // Between the stops of one step nothing but laws can change a value.
    if runner.now.time == world.resource::<Clock>().world_time() {
        propagate::notice(world);
    } else {
        propagate::hear_events(world);
    }
    let mut rounds = 0;
    // A law that another has switched on may be due at once.
    while sweep(world, &mut runner) && (propagate::hear_events(world) | laws(world).stale) {
        change::tidy(world);
        rounds += 1;
        if rounds == ECHOES {
            laws(world).drop_events();
            break;
        }
    }
    let book = laws(world);
    let wake = book.graph.order.iter().flat_map(|&index| book.entries[index].wake()).min();
    if !book.errors.is_empty() {
        change::tidy(world);
    }
    wake
}

pub(super) fn tick(world: &mut World) {
    let book = laws(world);
    if book.graph.order.iter().any(|&index| !book.is_framed(index)) {
        propagate::notice(world);
        sweep(world, &mut Runner::new(Pass::Tick, Now::of(world)));
    }
}

pub(super) fn frame(world: &mut World) {
    let real = world.get_resource::<Time<Real>>().map_or(Duration::ZERO, Time::elapsed);
    propagate::notice(world);
    sweep(world, &mut Runner::new(Pass::Frame(real), Now::of(world)));
    laws(world).measure_rates(real);
    // A law behind a barrier would wait for an unknown input in silence.
    let book = world.resource::<Laws>();
    let lacking = |&index: &usize| Some((index, book.has_inputs(world, index).err()?));
    for (index, cause) in book.graph.order.iter().filter_map(lacking).collect::<Vec<_>>() {
        laws(world).blame(index, Some(cause));
    }
    change::tidy(world);
}

/// Runs each law that is due, and returns whether there was any.
fn sweep(world: &mut World, runner: &mut Runner) -> bool {
    let (pass, now) = (runner.pass, runner.now);
    let mut book = laws(world);
    for &index in &book.graph.order {
        book.entries[index].call(pass, now);
    }
    let (mut at, mut any) = (0, false);
    while let Some(&index) = book.graph.order.get(at) {
        let Some(task) = book.next_task(index, pass, now) else {
            at += 1;
            continue;
        };
        // In a cycle a change can concern a law that comes earlier.
        if runner.run(world, index, task) {
            at = 0;
        }
        (book, any) = (laws(world), true);
    }
    if any {
        // Snapshots hold no routes, so none may outlast the pass.
        book.entries.iter_mut().flat_map(|entry| &mut entry.routes).for_each(Vec::clear);
    }
    any
}

impl Laws {
    /// Whether a law runs in frames, and never in a tick.
    fn is_framed(&self, index: usize) -> bool {
        match self.entries[index].declared.every {
            Every::RealSeconds(_) => true,
            Every::Change => self.graph.display[index],
            _ => false,
        }
    }

    fn next_task(&mut self, index: usize, pass: Pass, now: Now) -> Option<Task> {
        let (framed, in_frame) = (self.is_framed(index), matches!(pass, Pass::Frame(_)));
        let entry = Some(&mut self.entries[index]).filter(|entry| entry.status == Status::On)?;
        let undersampled = entry.declared.kind == LawKind::Undersampled;
        let is_ready = |pending: &PendingJob| match undersampled {
            true => in_frame && pending.job.as_ref().is_none_or(|job| job.0.is_done()),
            false => !in_frame && pending.due <= now.time,
        };
        if entry.agenda.jobs.front().is_some_and(is_ready) {
            return Some(Task::Finish);
        }
        let events = &mut entry.agenda.events;
        if undersampled && events.len() > 1 {
            entry.meter.skipped += events.drain(..events.len() - 1).count() as u64;
        }
        let answers = !events.is_empty() && (pass == Pass::Instant || undersampled);
        let follows = entry.declared.every == Every::Change
            && framed == in_frame
            && entry.agenda.changed.contains(&true);
        // An undersampled law stays called, and takes the newest input as soon as it is free.
        let busy = undersampled && !entry.agenda.jobs.is_empty();
        if busy || !(entry.called || answers || follows) {
            return None;
        } else if entry.is_barrier_open() {
            return Some(Task::Start);
        }
        entry.meter.skipped += u64::from(entry.called) + entry.agenda.events.len() as u64;
        entry.called = false;
        entry.agenda.events.clear();
        None
    }

    fn drop_events(&mut self) {
        for index in self.graph.order.clone() {
            if !core::mem::take(&mut self.entries[index].agenda.events).is_empty() {
                self.blame(index, Some(Cause::Echo));
            }
        }
    }
}
