//! Starting a scenario on another date.

use super::read::Contents;
use crate::engine::{Edit, Engine, Trouble, Work};
use crate::text::quoted;
use crate::units::{Epoch, WorldTime};

/// From J2000, this reaches all of the years 1900 to 2100.
const MOST_YEARS: f64 = 101.0;
const YEAR: f64 = 31_557_600.0;
/// In the units of [`Work`]: about a minute of computing.
const MOST_WORK: u64 = 1_000_000_000;

/// The scenario's engine at time zero, with its bodies where they are on `date`.
pub(super) fn engine_at(contents: &Contents, date: Epoch) -> Result<Engine, String> {
    let epoch = contents.engine.view().epoch().ok_or("it has no `epoch` to count from")?;
    let (to, from) = (date.since_j2000(), epoch.since_j2000());
    let (back, span) = (to < from, to.max(from) - to.min(from));
    if span > WorldTime::from_secs(MOST_YEARS * YEAR) {
        return Err(format!("that is over {MOST_YEARS} years from its epoch, {epoch}"));
    }
    check_only_gravity(contents)?;

    let mut engine = contents.engine.restarted(back).map_err(|error| error.to_string())?;
    engine.work = Work::limited(Some(MOST_WORK));
    engine.mute_apsides(true);
    while engine.now() < span {
        // Reports are taken as they come, or a century of them would pile up.
        engine.advance(span, |progress| progress.events.is_empty());
        if let Some(event) = engine.reports.events.drain(..).find(|event| event.kind.is_collision())
        {
            let (body, other) = (event.body.1, event.other.map(|it| it.1).unwrap_or_default());
            let when = epoch + if back { WorldTime::ZERO - event.time } else { event.time };
            let (body, other) = (quoted(&body), quoted(&other));
            return Err(format!("{body} meets {other} on the way, on {when:.0}"));
        }
        if let Some(trouble) = engine.reports.troubles.drain(..).find(|it| !is_advice(it)) {
            return Err(format!("on the way, {trouble}"));
        }
        if engine.work.is_spent() {
            return Err("its orbits are too many to compute; choose a nearer date".into());
        }
    }
    let mut engine = engine.restarted(back).map_err(|error| error.to_string())?;
    engine.apply(&Edit::SetEpoch(Some(date))).map_err(|error| error.to_string())?;
    Ok(engine)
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
