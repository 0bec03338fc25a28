use core::time::Duration;

use bevy::prelude::*;

use super::{ClockError, ClockState, Rate, TimeScale, pacer::Pacer};
use crate::units::WorldTime;

/// How fast ticks follow each other in real time. It never changes what they compute.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[non_exhaustive]
pub enum Speed {
    /// Game seconds per real second: 1 is normal, and less is slow motion.
    Factor(f64),
    /// As many ticks as fit in each frame's budget.
    Unlimited,
}

impl Speed {
    fn check(self) -> Result<(), ClockError> {
        match self {
            Self::Factor(factor) if !(factor.is_finite() && factor >= 0.0) => {
                Err(ClockError::Speed(factor))
            }
            _ => Ok(()),
        }
    }
}

/// Who decides when a tick runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum Driver {
    /// The clock, from real time.
    #[default]
    RealTime,
    /// The game, by calling [`run_tick`](super::run_tick), as a server or rollback netcode does.
    Game,
}

/// The game's clock: it counts ticks and says how much world time each one spans.
///
/// Use this resource to pause the game, to slow it down, and to warp time. It keeps three times apart. *Real*
/// time is the player's. *Game* time advances by a fixed step in each tick. *World* time is that of the
/// simulated sky.
///
/// [`Speed`] is game seconds per real second: it changes how often ticks run, so use it for slow motion.
/// [`TimeScale`] sets the *warp*, in world seconds per game second: it changes how much each tick covers,
/// so use it to skip a long coast. If the machine cannot keep up, [`Self::warp`] falls below the warp that
/// you set.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_orrery::prelude::*;
/// fn control(keys: Res<ButtonInput<KeyCode>>, mut clock: ResMut<Clock>) -> Result {
///     if keys.just_pressed(KeyCode::KeyW) {
///         // An hour of world time in each second of play.
///         clock.set_time_scale(TimeScale::World(3600.0))?;
///     }
///     if keys.just_pressed(KeyCode::KeyP) {
///         clock.pause();
///     }
///     Ok(())
/// }
/// ```
///
/// Time lost to a pause, to a tick that takes longer than its step, or to a stall such as a
/// breakpoint goes to [`Self::delay`] and is never caught up.
///
/// Inserting another `Clock` in a running app starts a new run at tick 0, from the bodies and the
/// world time as they are. See [Time](crate::manual::time) in the manual.
#[derive(Resource, Debug, Reflect)]
#[reflect(Resource, Default)]
pub struct Clock {
    /// For editors that use reflection. Writing to it changes nothing.
    pub(super) reading: Reading,
    pub(crate) state: ClockState,
    #[reflect(ignore)]
    pub(crate) time: WorldTime,
    /// World seconds in one orbit at the orbit scale.
    #[reflect(ignore)]
    pub(crate) orbit_period: Option<f64>,
    /// In playback, the last tick to run. The recording then decides the rate and where ticks end.
    #[reflect(ignore)]
    pub(crate) script_end: Option<u64>,
    /// The last tick that a rollback has taken back.
    #[reflect(ignore)]
    pub(crate) rerun_until: u64,
    /// Which run the gravity plugin has taken it for. A fresh clock has 0.
    #[reflect(ignore)]
    pub(crate) mark: u64,
    #[reflect(ignore)]
    pub(super) pacer: Pacer,
    pub(super) speed: Speed,
    pub(super) driver: Driver,
    pub(super) governed: bool,
    pub(super) paused: bool,
    pub(super) single_steps: u32,
    pub(super) pause_at: Option<WorldTime>,
    #[reflect(ignore)]
    pub(super) stage: TickStage,
    #[reflect(ignore)]
    pub(super) tick_start: WorldTime,
    #[reflect(ignore)]
    pub(super) shows_present: bool,
}

/// The tick and the world time as of the last frame.
#[derive(Clone, Copy, Debug, Default, Reflect)]
pub(super) struct Reading {
    pub tick: u64,
    pub world_seconds: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum TickStage {
    #[default]
    BetweenTicks,
    BeforeStep,
    AfterStep,
}

impl Default for Clock {
    fn default() -> Self {
        Self {
            reading: Reading::default(),
            state: ClockState::default(),
            time: WorldTime::ZERO,
            orbit_period: None,
            script_end: None,
            rerun_until: 0,
            mark: 0,
            pacer: Pacer::default(),
            speed: Speed::Factor(1.0),
            driver: Driver::RealTime,
            governed: true,
            paused: false,
            single_steps: 0,
            pause_at: None,
            stage: TickStage::BetweenTicks,
            tick_start: WorldTime::ZERO,
            shows_present: false,
        }
    }
}

impl Clock {
    /// The number of ticks so far, counting one that is running.
    pub fn tick(&self) -> u64 {
        self.state.tick
    }

    /// Whether the running or last tick had been run before a
    /// [rollback](crate::replay::Snapshot::roll_back). Use it to play a sound only once, and never
    /// to decide what happens.
    pub fn is_rerun(&self) -> bool {
        (1..=self.rerun_until).contains(&self.tick())
    }

    /// The game time in one tick: 16,666 µs unless changed.
    pub fn step(&self) -> Duration {
        Duration::from_micros(self.state.rate.step_micros.into())
    }

    /// Sets the game time in one tick.
    pub fn set_step(&mut self, step: Duration) -> Result<(), ClockError> {
        let step_micros = u32::try_from(step.as_micros()).unwrap_or(0);
        let rate = Rate { step_micros, ..self.state.rate };
        if !rate.is_valid() || step != Duration::from_micros(step_micros.into()) {
            return Err(ClockError::Step(step));
        }
        self.repace(|clock| clock.state.rate = rate);
        Ok(())
    }

    /// The sum of the steps of all ticks so far.
    pub fn game_time(&self) -> Duration {
        Duration::from_micros(self.state.game_micros)
    }

    /// The world time that the last tick reached.
    pub fn world_time(&self) -> WorldTime {
        self.time
    }

    /// The world time in the last tick; from `TickSystems::React`, in the one that is running.
    pub fn world_delta(&self) -> WorldTime {
        self.time - self.tick_start
    }

    /// The world time that this frame shows, which moves smoothly through the last tick.
    pub fn display_time(&self) -> WorldTime {
        self.shown_between(self.tick_start, self.time)
    }

    /// The moment that this frame shows of a tick from `start` to `end`.
    pub(crate) fn shown_between(&self, start: WorldTime, end: WorldTime) -> WorldTime {
        let progress = match self.period() {
            Some(period) if !self.shows_present && !self.in_tick() => self.pacer.progress(period),
            _ => 1.0,
        };
        (end - WorldTime::from_span_secs((end - start).span_secs() * (1.0 - progress))).max(start)
    }

    /// Has frames show the end of the last tick until the next one, so that they never step back.
    pub(crate) fn show_present(&mut self) {
        self.shows_present = true;
    }

    /// The real time in which the game stood still or could not keep up.
    pub fn delay(&self) -> Duration {
        self.pacer.delay()
    }

    /// Whether ticks are held.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Holds ticks. Called inside one, it lets that one finish and runs no more.
    pub fn pause(&mut self) {
        self.paused = true;
    }

    /// Goes on as if there had been no pause.
    pub fn resume(&mut self) {
        self.paused = false;
    }

    /// Pauses, and runs exactly one more tick in the next frame.
    pub fn step_once(&mut self) {
        self.paused = true;
        self.single_steps = self.single_steps.saturating_add(1);
    }

    /// Pauses at exactly this world time, by ending a tick early. `None` cancels that.
    ///
    /// A playback keeps the ticks of its recording, and pauses after the one that gets there.
    pub fn pause_at(&mut self, time: impl Into<Option<WorldTime>>) {
        self.pause_at = time.into();
    }

    /// How fast ticks follow each other.
    pub fn speed(&self) -> Speed {
        self.speed
    }

    /// Takes back a setting that no setter would have allowed, as an editor can make by reflection.
    pub(super) fn mend(&mut self) {
        if !self.state.rate.is_valid() {
            warn!("the clock's step or time scale is out of range, and both are reset");
            self.state.rate = ClockState::default().rate;
        }
        if let Err(error) = self.speed.check() {
            warn!("{error}");
            self.speed = Speed::Factor(1.0);
        }
    }

    /// Sets how fast ticks follow each other.
    pub fn set_speed(&mut self, speed: Speed) -> Result<(), ClockError> {
        speed.check()?;
        self.repace(|clock| clock.speed = speed);
        Ok(())
    }

    /// The time scale that was asked for.
    pub fn time_scale(&self) -> TimeScale {
        self.state.rate.scale
    }

    /// Sets the time warp. A playback keeps that of its recording.
    pub fn set_time_scale(&mut self, scale: TimeScale) -> Result<(), ClockError> {
        scale.check()?;
        self.state.rate.scale = scale;
        Ok(())
    }

    /// Holds the warp at 1, as contact physics needs, or lets it return to the time scale. Like
    /// the time scale, this is journalled and saved. A new scenario lets the warp go.
    pub fn hold_warp(&mut self, held: bool) {
        self.state.rate.held = held;
    }

    /// Whether the warp is held at 1.
    pub fn is_warp_held(&self) -> bool {
        self.state.rate.held
    }

    /// World seconds per game second, as held by the game or lowered by the governor.
    pub fn warp(&self) -> f64 {
        self.state.rate.warp(self.orbit_period)
    }

    /// World seconds per game second, as the time scale asks.
    pub fn asked_warp(&self) -> f64 {
        self.state.rate.scale.warp(self.orbit_period)
    }

    /// Whether the governor may lower the warp to keep the frame rate. It is on by default, but
    /// never acts in a playback or when the game drives the ticks.
    pub fn governor(&self) -> bool {
        self.governed
    }

    /// Turns the governor on or off.
    pub fn set_governor(&mut self, on: bool) {
        self.governed = on;
    }

    /// Who decides when a tick runs.
    pub fn driver(&self) -> Driver {
        self.driver
    }

    /// Sets who decides when a tick runs.
    pub fn set_driver(&mut self, driver: Driver) {
        self.driver = driver;
    }

    /// Sets the real time after which a frame starts no more ticks: 14 ms unless changed.
    pub fn set_frame_budget(&mut self, budget: Duration) {
        self.pacer.budget = budget;
    }

    /// Sets the gap between frames above which a sudden one is a stall: 100 ms unless changed,
    /// and never under two steps.
    pub fn set_stall_limit(&mut self, limit: Duration) {
        self.pacer.stall_limit = limit;
    }

    pub(crate) fn in_tick(&self) -> bool {
        self.stage != TickStage::BetweenTicks
    }

    pub(super) fn is_at_script_end(&self) -> bool {
        self.script_end.is_some_and(|end| self.tick() >= end)
    }

    /// Jumps to another moment of a run.
    pub(crate) fn restore(&mut self, state: ClockState, time: WorldTime) {
        self.repace(|clock| clock.state = state);
        (self.time, self.tick_start, self.rerun_until) = (time, time, 0);
    }

    /// The real time from one tick to the next, or `None` while real time brings no ticks.
    pub(super) fn period(&self) -> Option<Duration> {
        let period = self.running_period();
        (!self.paused
            && !self.is_at_script_end()
            && self.driver == Driver::RealTime
            && period != Duration::MAX)
            .then_some(period)
    }

    pub(super) fn running_period(&self) -> Duration {
        match self.speed {
            Speed::Factor(1.0) => self.step(),
            Speed::Factor(factor) => {
                Duration::try_from_secs_f64(self.step().as_secs_f64() / factor)
                    .unwrap_or(Duration::MAX)
            }
            Speed::Unlimited => Duration::ZERO,
        }
    }

    /// Makes a change that may alter the real time between ticks, and tells the pacer if it did.
    fn repace(&mut self, change: impl FnOnce(&mut Self)) {
        let old = self.running_period();
        change(self);
        let new = self.running_period();
        if new != old {
            self.pacer.change_period(old, new);
        }
    }
}
