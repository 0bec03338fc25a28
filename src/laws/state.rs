//! One law in a running game: when it is next due, and what it has yet to do.

use core::time::Duration;
use std::{collections::VecDeque, sync::Arc};

use bevy::prelude::*;

use super::barrier::Sample;
use super::code::Code;
use super::job::Job;
use super::law::Declaration;
use super::saved::Status;
use super::{Every, LawError, LawKind};
use crate::{clock::Clock, engine::Event, gravity::OrbitalGravity, units::WorldTime};

#[derive(Clone, Copy)]
pub(super) struct Now {
    pub time: WorldTime,
    pub tick: u64,
}

impl Now {
    pub fn of(world: &World) -> Self {
        Self {
            time: world.get_resource().map_or(WorldTime::ZERO, OrbitalGravity::time),
            tick: world.get_resource().map_or(0, Clock::tick),
        }
    }
}

/// When the scheduler goes over the laws.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    /// At a world time inside the step.
    Instant,
    /// After the step.
    Tick,
    /// Late in a frame, at this real time.
    Frame(Duration),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Node {
    Law(usize),
    Value(usize),
}

/// The laws and values that a change has passed, so that it is not sent round a cycle again.
pub(super) type Route = Vec<Node>;

#[derive(Default)]
pub(super) struct LawState {
    /// What the law declares, with the rate that it has now.
    pub declared: Declaration,
    /// `None` for a law that is only known from a file.
    pub defaults: Option<Defaults>,
    /// Taken out while the law runs.
    pub code: Option<Box<dyn Code>>,
    /// Whether it can see or change bodies through their entities.
    pub uses_entities: bool,
    pub status: Status,
    /// The rate that the game has changed it to.
    pub new_rate: Option<Every>,
    pub agenda: Agenda,
    /// The real time at which it is next due.
    pub real_due: Duration,
    /// Whether its time has come, or a law that it overrides has run.
    pub called: bool,
    /// For each input, the laws and values that its change has passed in this pass.
    pub routes: Vec<Route>,
    pub meter: Meter,
    pub error: Option<LawError>,
}

/// The rate and the status that a law was added with.
#[derive(Clone, Copy)]
pub(super) struct Defaults {
    pub every: Every,
    /// The status that it has after a restore of a snapshot that does not name it.
    pub status: Status,
}

/// The part of a law's state that a snapshot holds.
#[derive(Default)]
pub(super) struct Agenda {
    pub last_run: WorldTime,
    pub due_time: WorldTime,
    pub due_tick: u64,
    /// For each input, whether it has changed since the last run.
    pub changed: Vec<bool>,
    /// For each input that is matched by timestamps, its values since the last one chosen.
    pub samples: Vec<Vec<Sample>>,
    /// The events that the law has yet to answer.
    pub events: VecDeque<Event>,
    /// Its work in the background, oldest first.
    pub jobs: VecDeque<PendingJob>,
}

pub(super) struct PendingJob {
    pub started: WorldTime,
    pub due: WorldTime,
    pub input: Vec<u8>,
    /// The work, and the time that gathering its input took. `None` if a save holds an input that
    /// the law cannot read.
    pub job: Option<(Job, Duration)>,
}

#[derive(Default)]
pub(super) struct Meter {
    pub skipped: u64,
    pub consistency: f64,
    pub runs: u64,
    pub run_time: Duration,
    pub rate: f64,
    /// `runs` when the rate was last measured.
    counted: u64,
}

impl Meter {
    pub fn count_run(&mut self, cost: Duration) {
        // A mean of the first eight runs, and then one that forgets at that pace.
        let weight = self.runs.min(7) as u32;
        self.run_time = (self.run_time * weight + cost) / (weight + 1);
        self.runs += 1;
    }

    pub fn measure_rate(&mut self, elapsed: Duration) {
        self.rate = (self.runs - self.counted) as f64 / elapsed.as_secs_f64();
        self.counted = self.runs;
    }
}

impl LawState {
    /// A law of which only the name is known so far.
    pub fn unknown(name: Arc<str>) -> Self {
        Self { declared: Declaration { name, ..default() }, ..default() }
    }

    pub fn set_rate(&mut self, new_rate: Option<Every>) {
        self.new_rate = new_rate;
        self.declared.every = new_rate.or(self.defaults.map(|o| o.every)).unwrap_or(Every::Tick);
    }

    /// Has its next run come one period from now.
    pub fn begin_period(&mut self, now: Now) {
        match self.declared.every {
            Every::Ticks(ticks) => self.agenda.due_tick = now.tick.saturating_add(ticks.into()),
            Every::WorldSeconds(period) => {
                self.agenda.due_time = now.time + WorldTime::from_secs(period);
            }
            Every::Tick | Every::RealSeconds(_) | Every::Change | Every::Event(_) => {}
        }
    }

    pub fn restart(&mut self, now: Now) {
        let at_once = self.declared.every == Every::Change && !self.declared.waits_for_all;
        let changed = vec![at_once; self.declared.inputs.len()];
        self.agenda = Agenda { last_run: now.time, changed, ..default() };
        self.real_due = Duration::ZERO;
        self.begin_period(now);
        self.resume();
    }

    /// Fits a stored agenda to the law as this game declares it, and starts its jobs again.
    pub fn resume(&mut self) {
        self.called = false;
        if self.defaults.is_none() {
            return;
        }
        let (inputs, agenda) = (self.declared.inputs.len(), &mut self.agenda);
        agenda.changed.resize(inputs, false);
        agenda.samples.resize(inputs, Vec::new());
        self.routes = vec![Vec::new(); inputs];
        for pending in &mut agenda.jobs {
            let job = self.code.as_ref().and_then(|code| code.start_again(&pending.input));
            pending.job = job.map(|job| (job, Duration::ZERO));
        }
    }

    /// Marks the law as called if its time has come, and starts its next period.
    pub fn call(&mut self, pass: Pass, now: Now) {
        let due = match (self.declared.every, pass) {
            (Every::Tick, Pass::Tick) => true,
            (Every::Ticks(_), Pass::Tick) => self.agenda.due_tick <= now.tick,
            (Every::WorldSeconds(_), Pass::Instant) => {
                self.agenda.due_time <= now.time && now.time < WorldTime::MAX
            }
            (Every::RealSeconds(period), Pass::Frame(real)) if self.real_due <= real => {
                let period = Duration::try_from_secs_f64(period).unwrap_or(Duration::MAX);
                let next = self.real_due.saturating_add(period);
                self.real_due = if next > real { next } else { real.saturating_add(period) };
                true
            }
            _ => false,
        };
        if due {
            self.begin_period(now);
            self.meter.skipped += u64::from(self.called);
            self.called = true;
        }
    }

    pub fn is_barrier_open(&self) -> bool {
        let (declared, agenda) = (&self.declared, &self.agenda);
        (!declared.waits_for_all || agenda.changed.iter().all(|&changed| changed))
            && (declared.inputs.iter().zip(&agenda.samples))
                .all(|(input, samples)| input.1.is_none() || !samples.is_empty())
    }

    /// The next world time at which the step must stop for this law.
    pub fn wake(&self) -> Option<WorldTime> {
        let timed = matches!(self.declared.every, Every::WorldSeconds(_));
        let is_awaited = self.declared.kind != LawKind::Undersampled;
        let job = self.agenda.jobs.front().filter(|_| is_awaited).map(|job| job.due);
        job.into_iter().chain(timed.then_some(self.agenda.due_time)).min()
    }
}
