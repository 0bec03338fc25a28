//! Running ticks.

use core::time::Duration;

use bevy::ecs::schedule::ScheduleLabel;
use bevy::platform::time::Instant;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;

use super::control::TickStage;
use super::governor::{self, Outcome};
use super::{Clock, Driver, Inboxes, Speed, WarpGoverned};
use crate::units::WorldTime;

/// The schedule for game logic that must not depend on the frame rate.
///
/// Use it where another game would use `FixedUpdate`: for steering, scoring, and all else that must come
/// out the same in a replay. Keep the camera, the UI and the reading of keys in `Update`, and pass input on
/// through a [`TickInput`](crate::clock::TickInput).
///
/// It runs zero or more times a frame, before `Update`, on one thread. Inside it `Res<Time>`
/// reports the tick, so ordinary fixed-step code works unchanged. Put each system in one of the
/// [`TickSystems`]: `Input` to act before the bodies move, or `React` to respond afterwards.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_orrery::prelude::*;
/// fn report_impacts(mut events: MessageReader<OrbitEvent>) {
///     for event in events.read().filter(|event| event.kind() == EventKind::Impact) {
///         info!("an impact at {} s", event.time());
///     }
/// }
///
/// App::new().add_plugins(OrreryPlugins).add_systems(Tick, report_impacts.in_set(TickSystems::React));
/// ```
///
/// At a high warp one tick covers a long world time. For a rule that must run each world minute whatever the
/// warp, use a [`Law`](crate::laws::Law). See [Time](crate::manual::time) in the manual.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tick;

/// The parts of a [`Tick`], in the order that they run.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TickSystems {
    /// Read input and make edits, which take effect at the world time that the tick starts from.
    Input,
    /// The plugin moves world time and the bodies forward.
    Step,
    /// Respond to the new state. Edits take effect at the world time that the tick ends on.
    React,
}

/// The schedule that runs a frame's ticks.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TickLoop;

type Hook = fn(&mut World);

/// Work that must come before or after all of a tick, even the systems that are in no set.
///
/// These are plain functions in a fixed order, since two more schedules would slow every tick.
#[derive(Resource, Default)]
pub(crate) struct TickHooks {
    pub before: Vec<Hook>,
    pub after: Vec<Hook>,
    /// Each drops the inputs that wait for the next tick.
    pub discard: Vec<Hook>,
}

fn run_hooks(world: &mut World, list: fn(&TickHooks) -> &[Hook]) {
    let mut index = 0;
    while let Some(&hook) = world.get_resource().and_then(|hooks| list(hooks).get(index)) {
        hook(world);
        index += 1;
    }
}

/// Drops what the game has asked of coming ticks: queued inputs, single steps and a timed pause.
pub(crate) fn discard_requests(world: &mut World) {
    run_hooks(world, |hooks| &hooks.discard);
    let mut clock = world.resource_mut::<Clock>();
    (clock.single_steps, clock.pause_at) = (0, None);
}

/// Runs one tick now, paused or not, unless a playback is at its end. See [`Driver::Game`].
///
/// It does nothing but warn if called inside a tick or without the [`ClockPlugin`](super::ClockPlugin).
pub fn run_tick(world: &mut World) {
    if world.get_resource::<Clock>().is_none_or(Clock::in_tick) || Inboxes::in_tick(world) {
        warn!("run_tick needs the ClockPlugin, and cannot be called inside a tick");
        return;
    }
    if world.resource::<Clock>().is_at_script_end() {
        return;
    }
    world.resource_mut::<Clock>().mend();
    run_hooks(world, |hooks| &hooks.before);
    let mut clock = world.resource_mut::<Clock>();
    clock.stage = TickStage::BeforeStep;
    let mut time = Time::<()>::default();
    time.advance_to(clock.game_time());
    clock.state.count_tick();
    time.advance_to(clock.game_time());

    let frame_time = core::mem::replace(&mut *world.get_resource_or_init::<Time>(), time);
    Inboxes::begin_tick(world);
    world.try_run_schedule(Tick).ok();
    Inboxes::end_tick(world);
    *world.get_resource_or_init::<Time>() = frame_time;
    world.resource_mut::<Clock>().stage = TickStage::BetweenTicks;
    run_hooks(world, |hooks| &hooks.after);
}

pub(crate) fn run_frame(world: &mut World) {
    Inboxes::collect(world);
    let gap = world.get_resource::<Time<Real>>().map_or(Duration::ZERO, Time::delta);
    // Simulated frames do not contain the time that their ticks really took.
    let simulated = world
        .get_resource::<TimeUpdateStrategy>()
        .is_some_and(|strategy| !matches!(strategy, TimeUpdateStrategy::Automatic));
    let Some(mut clock) = world.get_resource_mut::<Clock>() else { return };
    clock.mend();
    let (step, period) = (clock.step(), clock.period());
    clock.pacer.begin_frame(gap, step, period.filter(|period| !period.is_zero()));

    while world.resource_mut::<Clock>().take_tick() {
        let started = Instant::now();
        run_tick(world);
        let cost = started.elapsed();
        let mut clock = world.resource_mut::<Clock>();
        if !simulated {
            clock.pacer.overrun(cost.saturating_sub(step));
        }
        if !simulated || !matches!(clock.speed, Speed::Factor(..=1.0)) {
            clock.pacer.spend(cost.max(Duration::from_nanos(1)));
        }
    }

    let mut clock = world.resource_mut::<Clock>();
    let period = clock.running_period();
    clock.pacer.end_frame(period);
    clock.reading =
        super::control::Reading { tick: clock.tick(), world_seconds: clock.time.as_secs() };
    if clock.period().is_none() {
        clock.show_present();
    }
}

/// Moves world time on in an app with no gravity plugin, whose step would have done so.
pub(crate) fn settle_time(mut clock: ResMut<Clock>) {
    if clock.stage == TickStage::BeforeStep {
        let end = clock.planned_end();
        clock.reach(end);
    }
}

impl Clock {
    fn take_tick(&mut self) -> bool {
        if self.driver == Driver::RealTime && self.single_steps > 0 {
            self.single_steps -= 1;
            return true;
        }
        if self.pause_at.is_some_and(|time| time <= self.time) {
            (self.paused, self.pause_at) = (true, None);
        }
        self.period().is_some_and(|period| self.pacer.take_tick(period))
    }

    /// Where this tick ends unless something ends it early.
    pub(crate) fn natural_end(&self) -> WorldTime {
        self.time + self.state.rate.span(self.orbit_period)
    }

    pub(crate) fn planned_end(&self) -> WorldTime {
        self.natural_end().min(self.stop())
    }

    /// The world time that no tick may pass.
    pub(crate) fn stop(&self) -> WorldTime {
        self.pause_at.filter(|_| self.script_end.is_none()).unwrap_or(WorldTime::MAX).max(self.time)
    }

    pub(crate) fn reach(&mut self, time: WorldTime) {
        (self.tick_start, self.shows_present) = (self.time, false);
        (self.time, self.stage) = (time, TickStage::AfterStep);
        if self.pause_at.is_some_and(|stop| stop <= time) {
            (self.paused, self.pause_at) = (true, None);
        }
    }

    /// The real time that a tick may spend on world time, if the governor is to act.
    pub(crate) fn tick_budget(&self) -> Option<Duration> {
        let acts = self.governed && self.script_end.is_none() && self.driver == Driver::RealTime;
        acts.then(|| self.step().min(self.pacer.budget) / 2)
    }

    /// Lets the governor judge the step just made, which took `cost`. `pace` is the warp that work
    /// in the background can keep.
    pub(crate) fn govern(
        &mut self,
        cost: Duration,
        ran_out: bool,
        pace: Option<f64>,
    ) -> Option<WarpGoverned> {
        let Some(budget) = self.tick_budget() else {
            let lifted = self.script_end.is_none() && self.state.rate.limit.take().is_some();
            return lifted.then_some(WarpGoverned::Restored);
        };
        let cut_short_at =
            ran_out.then(|| self.world_delta().span_secs() / self.step().as_secs_f64());
        let asked = self.asked_warp();
        let outcome = Outcome { cut_short_at, cost, budget, pace, step: self.step() };
        governor::govern(&mut self.state.rate.limit, asked, &outcome)
    }
}
