//! The part of a tick in which world time passes.

use core::time::Duration;

use bevy::{ecs::schedule::ScheduleLabel, platform::time::Instant, prelude::*};

use super::run::Run;
use super::sync::{Occasion, sync};
use super::{Input, OrbitalGravity, Phase, StepHooks, end_law_run};
use crate::clock::Clock;
use crate::engine::{Advance, EventKind, Progress};
use crate::units::WorldTime;

/// The engine's work between two looks at the wall clock: some tens of microseconds.
const WORK_PER_LOOK: u64 = 500;

/// The work that a stop inside a step counts as, so that a file cannot ask for endless stops.
const WORK_PER_STOP: usize = 10;

/// A schedule that runs at exact world times, wherever the ticks fall, to log or to plot.
///
/// Set its period with [`OrbitalGravity::sample_every`]. Inside it, read bodies through
/// [`OrbitalGravity`]; their components still hold the last tick. Sampling changes no path.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WorldSample;

/// Watches a step for the governor, and reads the wall clock only if there is work to time.
struct Stopwatch {
    budget: Option<Duration>,
    started: Option<Instant>,
    work: u64,
    next_look: u64,
    ran_out: bool,
}

impl Stopwatch {
    fn elapsed(&self) -> Duration {
        self.started.map_or(Duration::ZERO, |started| started.elapsed())
    }

    fn allows(&mut self, more_work: u64) -> bool {
        self.work += more_work;
        if let Some(budget) = self.budget.filter(|_| self.work >= self.next_look) {
            self.next_look = self.work + WORK_PER_LOOK;
            self.ran_out = self.elapsed() > budget;
        }
        !self.ran_out
    }
}

pub(super) fn step(world: &mut World) {
    sync(world, Occasion::Edits(Phase::Input));
    if Run::is_over(world) {
        return;
    }
    let Some(mut gravity) = world.get_resource_mut::<OrbitalGravity>() else { return };
    gravity.engine.settle_scale();
    let clock = world.resource::<Clock>();
    let (tick, natural_end, budget) = (clock.tick(), clock.natural_end(), clock.tick_budget());
    let started = budget.map(|_| Instant::now());
    let mut watch =
        Stopwatch { budget, started, work: 0, next_look: WORK_PER_LOOK, ran_out: false };
    let early_end = world.resource::<OrbitalGravity>().journal.early_end(tick);
    let end = clock.planned_end().min(early_end.unwrap_or(WorldTime::MAX));

    let Some((reached, awaited)) = advance(world, tick, end, &mut watch) else { return };
    let journal = &mut world.resource_mut::<OrbitalGravity>().into_inner().journal;
    while journal.next_due((tick, Phase::Step)).is_some() {}
    if reached != natural_end {
        journal.note((tick, Phase::Step), || Input::EndAt(reached));
    }
    let pace = budget.and_then(|_| world.resource::<OrbitalGravity>().engine.pace());
    let mut clock = world.resource_mut::<Clock>();
    clock.reach(reached);
    if awaited {
        clock.pause();
    }
    if let Some(message) = clock.govern(watch.elapsed(), watch.ran_out && reached < end, pace) {
        world.write_message(message);
    }
    sync(world, Occasion::Moved);
}

/// Whether there are events that a law answers and has yet to get.
fn has_news_for_laws(world: &World) -> bool {
    let (hooks, gravity) = (world.resource::<StepHooks>(), world.get_resource::<OrbitalGravity>());
    let mut events = gravity.iter().flat_map(|gravity| &gravity.engine.reports.events);
    !hooks.heard.is_empty()
        || (!hooks.kinds.is_empty() && events.any(|it| hooks.kinds.contains(&it.kind)))
}

/// Runs the engine to `end`, or until time is up or an awaited event has come, stopping on the way
/// for laws, autopilots, samples and a playback's inputs. Returns the time reached, and whether that event came,
/// or `None` if the game has replaced the clock or the sky at a stop.
fn advance(
    world: &mut World,
    tick: u64,
    mut end: WorldTime,
    watch: &mut Stopwatch,
) -> Option<(WorldTime, bool)> {
    let hooks = world.resource::<StepHooks>();
    let run_laws = hooks.run_laws.filter(|_| hooks.laws_run);
    let run_pilots = hooks.run_pilots;
    let may_stop = !world.resource::<OrbitalGravity>().journal.is_playing();
    let (mut came, mut sample_due, mut heard, mut merged) = (false, false, false, false);
    let (mut wake, mut kinds) = (None, Vec::new());
    world.resource_mut::<StepHooks>().in_step = true;
    let reached = loop {
        if let Some(run_laws) = run_laws {
            // After a merge a law must not find the entity of the body that is gone, and after
            // staging it must find that of the stage.
            if heard || merged {
                sync(world, Occasion::Stopped);
            }
            wake = run_laws(world);
            kinds.clone_from(&world.resource::<StepHooks>().kinds);
            // A law may have asked for a pause.
            end = end.min(world.resource::<Clock>().stop());
        }
        if !may_stop {
            end_law_run(world, u32::MAX, false);
        } else if let Some(run_pilots) = run_pilots.filter(|_| !Run::is_over(world)) {
            let engine = &world.resource::<OrbitalGravity>().engine;
            let (now, known) = (engine.now(), engine.reports.events.len());
            if engine.next_wake().is_some_and(|wake| wake.0 <= now) {
                run_pilots(world, (tick, Phase::At(now, u32::MAX)));
                watch.allows(WORK_PER_LOOK);
                let OrbitalGravity { engine, bindings, awaited, .. } =
                    world.resource_mut::<OrbitalGravity>().into_inner();
                engine.reports.events[known..]
                    .iter()
                    .for_each(|event| came |= awaited.meet(event, bindings));
            }
        }
        // Laws hear what an autopilot has caused an instant later, in a playback as in the live game.
        let is_unheard = run_laws.is_some() && has_news_for_laws(world);
        if sample_due {
            world.try_run_schedule(WorldSample).ok();
        }
        if Run::is_over(world) {
            break None;
        }

        let OrbitalGravity { engine, bindings, journal, awaited, sample_period, .. } =
            world.resource_mut::<OrbitalGravity>().into_inner();
        let now = engine.now();
        if now >= end || watch.ran_out || engine.work.is_spent() || (came && may_stop) {
            break Some(now);
        }
        let sample = sample_period
            .map(|period| now + period - WorldTime::from_attos(now.as_attos() % period.as_attos()));
        let pilot =
            engine.next_wake().filter(|_| may_stop && run_pilots.is_some()).map(|wake| wake.0);
        let echo = is_unheard.then(|| now + WorldTime::from_attos(1));
        let stops = [sample, wake, pilot, echo, journal.next_stop(tick)].into_iter().flatten();
        let until = stops.filter(|&time| time > now).fold(end, WorldTime::min);
        (heard, merged) = (false, is_unheard);
        let mut went_on = true;
        let may_sprint =
            !awaited.has_apsides() && !kinds.iter().any(|kind: &EventKind| kind.is_apsis());
        let run = Advance { hurried: watch.budget.is_some(), may_sprint, ..until.into() };
        engine.advance(run, |Progress { work, events }| {
            for event in events {
                came |= awaited.meet(event, bindings);
                heard |= kinds.contains(&event.kind);
                merged |= matches!(event.kind, EventKind::Merge | EventKind::Staging);
            }
            went_on = watch.allows(work) && !heard && !(came && may_stop);
            went_on
        });
        // The engine stopped short by itself, because its next step is still in the background.
        if went_on && engine.now() < until {
            end = engine.now();
        }
        sample_due = Some(engine.now()) == sample;
        if engine.now() < end {
            engine.work.add(WORK_PER_STOP);
            watch.allows(WORK_PER_LOOK);
        }
    };
    world.resource_mut::<StepHooks>().in_step = false;
    Some((reached?, came))
}
