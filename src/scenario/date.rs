//! Starting a scenario on another date.

use std::sync::Arc;

use super::{Scenario, ScenarioError};
use crate::{
    engine::{Edit, Engine},
    text::quoted,
    units::{Epoch, WorldTime},
};

/// From J2000, this reaches all of the years 1900 to 2100.
const MOST_YEARS: f64 = 101.0;
const YEAR: f64 = 31_557_600.0;
/// About a minute of computing.
const MOST_WORK: u64 = 1_000_000_000;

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
        if self.epoch() == Some(date) {
            return Ok(self);
        }
        match self.engine_at(date) {
            Ok(engine) => Ok(Self { engine: Arc::new(engine), ..self }),
            Err(cause) => {
                let name = self.file.as_deref().unwrap_or("the scenario");
                Err(ScenarioError::new(format!("{name} cannot start on {date:.3}: {cause}")))
            }
        }
    }

    fn engine_at(&self, date: Epoch) -> Result<Engine, String> {
        let epoch = self.epoch().ok_or("it has no `epoch` to count from")?;
        let (to, from) = (date.since_j2000(), epoch.since_j2000());
        let (back, span) = (to < from, to.max(from) - to.min(from));
        if span > WorldTime::from_secs(MOST_YEARS * YEAR) {
            return Err(format!("that is over {MOST_YEARS} years from its epoch, {epoch}"));
        }
        self.check_only_gravity()?;

        let mut engine = self.engine.restarted(back).map_err(|error| error.to_string())?;
        engine.limit_work(Some(MOST_WORK));
        while engine.now() < span {
            // Reports are taken as they come, or a century of apsides would pile up.
            engine.advance(span, |progress| progress.events.is_empty());
            if let Some(event) = engine.take_events().find(|event| event.kind.is_collision()) {
                let (body, other) = (event.body.1, event.other.map(|it| it.1).unwrap_or_default());
                let when = epoch + if back { WorldTime::ZERO - event.time } else { event.time };
                return Err(format!(
                    "{} meets {} on the way, on {when:.0}",
                    quoted(&body),
                    quoted(&other)
                ));
            }
            if let Some(trouble) = engine.take_troubles().first() {
                return Err(format!("on the way, {trouble}"));
            }
            if engine.is_overworked() {
                return Err("its orbits are too many to compute; choose a nearer date".into());
            }
        }
        let mut engine = engine.restarted(back).map_err(|error| error.to_string())?;
        engine.apply(&Edit::SetEpoch(Some(date))).map_err(|error| error.to_string())?;
        Ok(engine)
    }

    fn check_only_gravity(&self) -> Result<(), String> {
        let state = self.engine.state();
        if !state.swarms.is_empty() {
            return Err("it has swarms, which are made for its epoch".into());
        }
        if !self.forces.is_empty() {
            return Err("it has `forces`, which only its game can compute".into());
        }
        for properties in state.bodies.iter().map(|body| &body.properties) {
            if !properties.controls.plan.is_empty() || properties.controls.burn.is_some() {
                return Err(format!("{} has manoeuvres, timed from its epoch", properties.label()));
            }
            if properties.element_set().is_some() {
                let advice = "import its element set with that date, or change the `epoch`";
                return Err(format!("{} follows SGP4; {advice}", properties.label()));
            }
            if properties.drag_area != 0.0 {
                return Err(format!(
                    "{} feels drag, and only gravity is followed",
                    properties.label()
                ));
            }
        }
        Ok(())
    }
}
