//! Starting a scenario on another date.

use core::{fmt, time::Duration};
use std::sync::Arc;

use bevy::platform::time::Instant;

use super::{error::ScenarioError, read::Contents, start::Scenario};
use crate::engine::{Edit, Engine, Trouble, Work};
use crate::text::quoted;
use crate::units::{Epoch, WorldTime};

/// From J2000, this reaches all of the years 1900 to 2100.
const MOST_YEARS: f64 = 101.0;
const YEAR: f64 = 31_557_600.0;
/// In the units of [`Work`]: about a minute of computing.
const MOST_WORK: u64 = 1_000_000_000;

/// A scenario on its way to another date, from [`Scenario::jump_to`].
///
/// [`Scenario::at_date`] does the same in one call. With this a game can show the progress, and
/// keep its frames coming. However the work is cut up, the result has the same bits.
///
/// ```
/// # use std::time::Duration;
/// # use bevy_orrery::prelude::*;
/// let mut jump = Scenario::built_in("solar_system")?.jump_to("2024-04-08T18:17:20 UTC".parse()?)?;
/// let scenario = loop {
///     match jump.advance(Duration::from_millis(8))? {
///         Some(scenario) => break scenario,
///         None => println!("{:.0}%", 100.0 * jump.progress()),
///     }
/// };
/// assert_eq!(scenario.epoch(), Some(jump.date()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct DateJump {
    scenario: Scenario,
    date: Epoch,
    /// `None` if the scenario starts on that date anyway.
    way: Option<Box<Way>>,
    failure: Option<ScenarioError>,
}

/// The run from a scenario's epoch to another date.
struct Way {
    engine: Engine,
    epoch: Epoch,
    span: WorldTime,
    is_back: bool,
}

impl Scenario {
    /// The same scenario starting on another date, to which its bodies are integrated forward or
    /// back. The date may be up to 101 years from its epoch: for `solar_system`, 1900 to 2100.
    ///
    /// It fails if the scenario has no epoch, if bodies collide on the way, or if it has anything
    /// but gravity to carry along: swarms, manoeuvres, drag, SGP4 or the game's own forces.
    ///
    /// ```
    /// # use bevy_orrery::prelude::*;
    /// let date = "1999-08-11T11:03:00 UTC".parse()?;
    /// let eclipse = Scenario::built_in("solar_system")?.at_date(date)?;
    /// assert_eq!(eclipse.epoch(), Some(date));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn at_date(self, date: Epoch) -> Result<Self, ScenarioError> {
        let mut jump = self.jump_to(date)?;
        loop {
            if let Some(scenario) = jump.run(|| true)? {
                return Ok(scenario);
            }
        }
    }

    /// Begins the work of [`Self::at_date`], to be done a little at a time.
    pub fn jump_to(self, date: Epoch) -> Result<DateJump, ScenarioError> {
        let way = (self.epoch() != Some(date)).then(|| Way::new(&self.contents, date)).transpose();
        let way = way.map_err(|cause| refusal(&self, date, &cause))?.map(Box::new);
        Ok(DateJump { scenario: self, date, way, failure: None })
    }
}

fn refusal(scenario: &Scenario, date: Epoch, cause: &str) -> ScenarioError {
    let name = scenario.file.as_deref().unwrap_or("the scenario");
    ScenarioError::new(format!("{name} cannot start on {date:.3}: {cause}"))
}

impl DateJump {
    /// The date that it leads to.
    pub fn date(&self) -> Epoch {
        self.date
    }

    /// The share of the way that is done, from 0 to 1.
    pub fn progress(&self) -> f32 {
        self.way
            .as_ref()
            .map_or(1.0, |way| (way.engine.now().as_secs() / way.span.as_secs()) as f32)
    }

    /// Works for about this long, and gives the scenario once it has arrived.
    pub fn advance(&mut self, budget: Duration) -> Result<Option<Scenario>, ScenarioError> {
        let started = Instant::now();
        self.run(|| started.elapsed() < budget)
    }

    fn run(&mut self, go_on: impl Fn() -> bool) -> Result<Option<Scenario>, ScenarioError> {
        if let Some(way) = self.way.as_mut().filter(|_| self.failure.is_none()) {
            match way.run(self.date, go_on) {
                Ok(None) => return Ok(None),
                Ok(Some(engine)) => {
                    (self.scenario.contents.engine, self.way) = (Arc::new(engine), None)
                }
                Err(cause) => self.failure = Some(refusal(&self.scenario, self.date, &cause)),
            }
        }
        self.failure.clone().map_or_else(|| Ok(Some(self.scenario.clone())), Err)
    }
}

impl fmt::Debug for DateJump {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("DateJump");
        fields.field("date", &self.date).field("progress", &self.progress()).finish_non_exhaustive()
    }
}

impl Way {
    fn new(contents: &Contents, date: Epoch) -> Result<Self, String> {
        let epoch = contents.engine.view().epoch().ok_or("it has no `epoch` to count from")?;
        let (to, from) = (date.since_j2000(), epoch.since_j2000());
        let (is_back, span) = (to < from, to.max(from) - to.min(from));
        if span > WorldTime::from_secs(MOST_YEARS * YEAR) {
            return Err(format!("that is over {MOST_YEARS} years from its epoch, {epoch}"));
        }
        check_only_gravity(contents)?;
        let mut engine = contents.engine.restarted(is_back).map_err(|error| error.to_string())?;
        engine.work = Work::limited(Some(MOST_WORK));
        engine.mute_apsides(true);
        Ok(Self { engine, epoch, span, is_back })
    }

    /// Runs on while `go_on` says so. At the end it gives an engine at time zero on `date`.
    fn run(&mut self, date: Epoch, go_on: impl Fn() -> bool) -> Result<Option<Engine>, String> {
        let Self { engine, epoch, span, is_back } = self;
        while engine.now() < *span {
            // Reports are taken as they come, or a century of them would pile up.
            engine.advance(*span, |progress| progress.events.is_empty() && go_on());
            if let Some(event) =
                engine.reports.events.drain(..).find(|event| event.kind.is_collision())
            {
                let (body, other) = (event.body.1, event.other.map(|it| it.1).unwrap_or_default());
                let when =
                    *epoch + if *is_back { WorldTime::ZERO - event.time } else { event.time };
                let (body, other) = (quoted(&body), quoted(&other));
                return Err(format!("{body} meets {other} on the way, on {when:.0}"));
            }
            if let Some(trouble) = engine.reports.troubles.drain(..).find(|it| !is_advice(it)) {
                return Err(format!("on the way, {trouble}"));
            }
            if engine.work.is_spent() {
                return Err("its orbits are too many to compute; choose a nearer date".into());
            } else if !go_on() {
                return Ok(None);
            }
        }
        let mut engine = engine.restarted(*is_back).map_err(|error| error.to_string())?;
        engine.apply(&Edit::SetEpoch(Some(date))).map_err(|error| error.to_string())?;
        Ok(Some(engine))
    }
}

/// Whether the bodies still move as the scenario asks. The game hears of these when it starts.
fn is_advice(trouble: &Trouble) -> bool {
    matches!(
        trouble,
        Trouble::FalseForce { .. }
            | Trouble::TurnedToLeapfrog { .. }
            | Trouble::NoSystem { .. }
            | Trouble::QuickMoon { .. }
    )
}

fn check_only_gravity(contents: &Contents) -> Result<(), String> {
    let world = contents.engine.view();
    if !world.swarms().is_empty() {
        return Err("it has swarms, which are made for its epoch".into());
    }
    if contents.unfinished.is_some() {
        return Err("it has a `terrain` that only its game can compute".into());
    }
    if !contents.forces.is_empty() {
        return Err("it has `forces`, which only its game can compute".into());
    }
    for properties in world.bodies().map(|body| body.properties) {
        if !properties.controls.plan.is_empty() || properties.controls.burn.is_some() {
            return Err(format!("{} has manoeuvres, timed from its epoch", properties.label()));
        }
        if properties.element_set().is_some() {
            let advice = "import its element set with that date, or change the `epoch`";
            return Err(format!("{} follows SGP4; {advice}", properties.label()));
        }
        if properties.ship.autopilot.is_on() {
            return Err(format!(
                "{} has an autopilot, and only gravity is followed",
                properties.label()
            ));
        }
        if properties.ship.is_restless() {
            return Err(format!(
                "{} fires, tumbles or keeps a hold, and only gravity is followed",
                properties.label()
            ));
        }
        if properties.whole_drag_area() != 0.0 || properties.ship.vessel.uses_air() {
            return Err(format!("{} feels drag, and only gravity is followed", properties.label()));
        }
    }
    Ok(())
}
