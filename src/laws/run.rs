//! One run of one law.

use core::{mem::replace, time::Duration};

use bevy::{platform::time::Instant, prelude::*};

use super::code::Code;
use super::error::Cause;
use super::resource::laws;
use super::state::{Node, Now, Pass, PendingJob, Route};
use super::{Every, LawKind, Laws, barrier, measure, propagate};
use crate::gravity::{self, OrbitEvent, OrbitalGravity};
use crate::units::WorldTime;

/// What the law that is running needs to know of its run.
///
/// Use it in place of `Time` and [`Clock`](crate::clock::Clock), which speak of ticks.
#[derive(Resource, Debug, Default)]
pub struct LawRun {
    time: WorldTime,
    delta: WorldTime,
    event: Option<OrbitEvent>,
}

impl LawRun {
    /// The world time that it runs at.
    pub fn time(&self) -> WorldTime {
        self.time
    }

    /// The world seconds since its last run, or since it came on. Where a slow law applies its
    /// result, they are those since it gathered the input.
    pub fn delta_secs(&self) -> f64 {
        self.delta.as_secs()
    }

    /// The event that it answers, if it runs on [`Every::Event`].
    pub fn event(&self) -> Option<&OrbitEvent> {
        self.event.as_ref()
    }
}

/// What a law has to do next.
pub(super) enum Task {
    Start,
    /// Apply the result of its oldest job.
    Finish,
}

/// Runs the laws of one pass.
pub(super) struct Runner {
    pub pass: Pass,
    pub now: Now,
    /// The runs so far at this instant, not counting undersampled laws. The journal stamps each
    /// edit with it, so that a playback applies the edit after the same run.
    count: u32,
    /// Whether the bodies' components hold this instant.
    shown: bool,
}

/// What a run leaves to be done.
struct Outcome {
    result: Result<(), Cause>,
    /// If it has written its outputs: the time of its inputs, and how long it took in all.
    wrote: Option<(WorldTime, Duration)>,
}

impl Runner {
    pub fn new(pass: Pass, now: Now) -> Self {
        Self { pass, now, count: 0, shown: pass != Pass::Instant }
    }

    /// Runs a law, and returns whether it changed a value that another listens to.
    pub fn run(&mut self, world: &mut World, index: usize, task: Task) -> bool {
        let entry = &mut laws(world).entries[index];
        let (mut code, uses_entities) = (entry.code.take(), entry.uses_entities);
        let counts = self.pass == Pass::Instant && entry.declared.kind != LawKind::Undersampled;
        if uses_entities && !replace(&mut self.shown, true) {
            gravity::show_instant(world);
        }
        let mut route = Route::new();
        let outcome = match (task, code.as_deref_mut()) {
            (Task::Start, Some(code)) => self.start(world, index, code, &mut route),
            (Task::Finish, Some(code)) => self.finish(world, index, code),
            (_, None) => return false,
        };

        let book = laws(world);
        // The law may have replaced itself.
        book.entries[index].code = book.entries[index].code.take().or(code);
        if outcome.result.is_err() || outcome.wrote.is_some() {
            book.blame(index, outcome.result.err());
        }
        let changes_laws = !book.changes.is_empty();
        let heard = outcome.wrote.filter(|&(time, cost)| book.note_output(index, time, cost));
        let was_heard = heard.is_some_and(|(timestamp, _)| {
            let outputs = laws(world).entries[index].declared.outputs.clone();
            route.push(Node::Law(index));
            propagate::changes(world, outputs.into_iter().map(|output| output.0), &route, timestamp)
        });
        if counts {
            gravity::end_law_run(world, self.count, uses_entities || changes_laws);
            self.count = self.count.saturating_add(1);
        }
        was_heard
    }

    fn start(
        &self,
        world: &mut World,
        index: usize,
        code: &mut dyn Code,
        route: &mut Route,
    ) -> Outcome {
        let (time, entry) = (self.now.time, &mut laws(world).entries[index]);
        entry.called = false;
        let delta = time - replace(&mut entry.agenda.last_run, time);
        let (event, kind) = (entry.agenda.events.pop_front(), entry.declared.kind);
        for (slot, changed) in entry.agenda.changed.iter_mut().enumerate() {
            if replace(changed, false) && entry.declared.every == Every::Change {
                let way = entry.routes[slot].iter().copied();
                for node in way.chain([Node::Value(entry.declared.inputs[slot].0)]) {
                    route.extend((!route.contains(&node)).then_some(node));
                }
            }
        }
        if !entry.declared.inputs.is_empty() {
            match take_inputs(world, index, time) {
                Ok(true) => {}
                other => return Outcome { result: other.map(drop), wrote: None },
            }
        }
        let event = event.map(|event| world.resource::<OrbitalGravity>().describe(event));
        *world.get_resource_or_init() = LawRun { time, delta, event };

        let started = Instant::now();
        let result = code.start(world);
        let cost = started.elapsed();
        let wrote = (result.is_ok() && kind == LawKind::Immediate).then_some((time, cost));
        let result = result.map(|started| {
            let Some((job, input)) = started else { return };
            let delay = if let LawKind::BackSynchronised(delay) = kind { delay } else { 0.0 };
            let (due, job) = (time + WorldTime::from_secs(delay), Some((job, cost)));
            let jobs = &mut laws(world).entries[index].agenda.jobs;
            jobs.push_back(PendingJob { started: time, due, input, job });
        });
        Outcome { result, wrote }
    }

    fn finish(&self, world: &mut World, index: usize, code: &mut dyn Code) -> Outcome {
        let pending = laws(world).entries[index].agenda.jobs.pop_front();
        let done = pending.and_then(|pending| {
            let (job, gathering) = pending.job?;
            Some((pending.started, gathering, job.wait()?))
        });
        let Some((began, gathering, (output, computing))) = done else {
            let cause = Cause::Failed("the input that the save holds for it cannot be read".into());
            return Outcome { result: Err(cause), wrote: None };
        };
        let time = self.now.time;
        *world.get_resource_or_init() = LawRun { time, delta: time - began, event: None };
        let started = Instant::now();
        let result = output.and_then(|output| code.finish(world, output));
        let cost = gathering + computing + started.elapsed();
        Outcome { wrote: result.is_ok().then_some((began, cost)), result }
    }
}

/// Checks a law's inputs, hands it the matched ones, and measures their consistency. Returns false
/// if one is missing that another law is yet to make.
fn take_inputs(world: &mut World, index: usize, now: WorldTime) -> Result<bool, Cause> {
    let book = laws(world);
    let entry = &mut book.entries[index];
    let slots =
        (0..entry.declared.inputs.len()).filter(|&slot| entry.declared.inputs[slot].1.is_some());
    let lists: Vec<_> = slots.clone().map(|slot| &entry.agenda.samples[slot][..]).collect();
    let mut matched = Vec::new();
    for (slot, at) in slots.zip(barrier::closest(&lists).unwrap_or_default()) {
        let sample = entry.agenda.samples[slot].drain(..=at).next_back();
        matched.extend(entry.declared.inputs[slot].1.zip(sample).map(|chosen| (slot, chosen)));
    }
    // What no law writes is as new as it can be.
    let timestamps = entry.declared.inputs.iter().enumerate().map(|(slot, &(value, _))| {
        match matched.iter().find(|chosen| chosen.0 == slot) {
            Some((_, (_, sample))) => sample.timestamp,
            None if book.graph.written.get(value) == Some(&true) => book.values[value].timestamp,
            None => now,
        }
    });
    entry.meter.consistency = measure::consistency(timestamps);
    for (_, (sampler, sample)) in matched {
        (sampler.hand_over)(world, &sample)
            .map_err(|error| Cause::Failed(format!("a past input cannot be read: {error}")))?;
    }
    world.resource::<Laws>().has_inputs(world, index)
}

impl Laws {
    pub(super) fn has_inputs(&self, world: &World, index: usize) -> Result<bool, Cause> {
        let mut present = true;
        for &(value, _) in &self.entries[index].declared.inputs {
            if self.values[value].is_missing(world) {
                if self.graph.written.get(value) != Some(&true) {
                    return Err(Cause::UnknownInput(self.values[value].name.clone()));
                }
                present = false;
            }
        }
        Ok(present)
    }

    /// Notes that a law has written its outputs, and returns whether any has listeners.
    fn note_output(&mut self, index: usize, timestamp: WorldTime, cost: Duration) -> bool {
        self.entries[index].meter.count_run(cost);
        for &winner in &self.graph.winners[index] {
            let entry = &mut self.entries[winner];
            entry.called |= entry.declared.kind == LawKind::Immediate
                && !matches!(entry.declared.every, Every::Event(_))
                && self.graph.display[winner] == self.graph.display[index]
                // Laws that override each other in a ring must not call each other for ever.
                && self.graph.order.iter().find(|&&law| law == index || law == winner) == Some(&index);
        }
        let mut heard = false;
        for &(value, _) in &self.entries[index].declared.outputs {
            self.values[value].timestamp = timestamp;
            heard |= self.graph.is_heard(value);
        }
        heard
    }
}
