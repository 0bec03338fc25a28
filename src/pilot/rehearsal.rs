//! A copy of the engine in which one craft's manoeuvres are tried.

use bevy::math::DVec3;

use crate::engine::{
    Advance, BodyId, CollisionRule, Edit, Engine, Event, EventKind, FlightError, HEAD_START,
    Progress, Properties, Work, WorldView,
};
use crate::orbit::{Conic, StateVector};
use crate::units::WorldTime;

/// The most work from the copy to the end of any one trial: some seconds, or five years of low orbit.
const MOST_WORK: u64 = 60_000_000;

/// Air that takes less than this share of the speed in each radian of an orbit counts as none.
const THIN_AIR: f64 = 1e-4;

/// The craft passes through whatever it hits, which ends the trial.
#[derive(Clone)]
pub struct Rehearsal {
    engine: Engine,
    pub ship: BodyId,
}

pub fn seconds(span: f64) -> WorldTime {
    WorldTime::from_secs(span)
}

/// The height over a planet's radius above which a craft meets no mountain and no air that matters.
pub fn safe_altitude(world: WorldView, ship: BodyId, planet: &Properties) -> f64 {
    let load =
        world.whole_drag_area(ship) / world.whole_mass(ship).unwrap_or(1.0) * planet.radius / 2.0;
    let level = world.body(planet.id).map_or(DVec3::X, |it| it.axes().orientation * DVec3::X);
    let is_thick = |height: f64| {
        world.weather(planet.id, level * (planet.radius + height)).0 * load > THIN_AIR
    };
    let (mut low, mut high) = (0.0, if is_thick(0.0) { planet.radius } else { 0.0 });
    while high - low > 1e-6 * planet.radius {
        let middle = (low + high) / 2.0;
        *(if is_thick(middle) { &mut low } else { &mut high }) = middle;
    }
    low.max(planet.outer_radius() - planet.radius)
}

impl Rehearsal {
    /// The present, with the attractors, the craft and its target. The craft keeps its plan.
    pub fn new(real: &Engine, ship: BodyId, target: Option<BodyId>) -> Result<Self, FlightError> {
        let craft = Vec::from_iter([ship].into_iter().chain(target));
        craft
            .iter()
            .try_for_each(|&id| real.view().body(id).map(drop))
            .ok_or(FlightError::NoBody)?;
        let state = real.view().stage_for(&craft);
        let mut engine = Engine::from_state(state, &real.library)
            .map_err(|error| FlightError::Other(error.to_string()))?;
        engine.work = Work::limited(Some(MOST_WORK));
        engine.mute_apsides(true);
        let mut rehearsal = Self { engine, ship };
        for id in real.view().assembly(ship) {
            let watches =
                real.view().body(id).into_iter().flat_map(|body| &body.properties.watches);
            let released = [Edit::SetThrust(id, None), Edit::SetThrottle(id, 0.0)];
            let ghostly = [
                Edit::SetLandingSpeed(id, None),
                Edit::SetOwnCollisions(id, Some(CollisionRule::Report)),
            ];
            let unwatched = watches.map(|&watch| Edit::Unwatch(id, watch));
            released
                .into_iter()
                .chain(ghostly)
                .chain(unwatched)
                .try_for_each(|edit| rehearsal.edit(edit))?;
        }
        Ok(rehearsal)
    }

    /// The same at the end of the craft's plan.
    pub fn after_plan(
        real: &Engine,
        ship: BodyId,
        target: Option<BodyId>,
    ) -> Result<Self, FlightError> {
        let mut rehearsal = Self::new(real, ship, target)?;
        let end = rehearsal.properties(ship)?.controls.plan.iter().map(|it| it.end()).max();
        rehearsal.coast_to(end.unwrap_or_default())?;
        Ok(rehearsal)
    }

    #[cfg(feature = "inspector")]
    pub fn report_apsides(&mut self) {
        self.engine.mute_apsides(false);
        self.engine.apply(&Edit::MuteApsides(self.ship, false)).ok();
    }

    pub fn view(&self) -> WorldView<'_> {
        self.engine.view()
    }

    pub fn now(&self) -> WorldTime {
        self.engine.now()
    }

    pub fn edit(&mut self, edit: Edit) -> Result<(), FlightError> {
        if self.engine.is_repeat(&edit) {
            return Ok(());
        }
        self.engine.apply(&edit).map_err(|error| FlightError::Other(error.to_string()))
    }

    pub fn properties(&self, id: BodyId) -> Result<&Properties, FlightError> {
        Ok(self.view().body(id).ok_or(FlightError::NoBody)?.properties)
    }

    pub fn gm(&self, id: BodyId) -> Result<f64, FlightError> {
        Ok(self.properties(id)?.pull(self.view().units()))
    }

    /// A body's J2 times the square of its radius, and the pole of that bulge.
    pub fn bulge(&self, id: BodyId) -> Option<(f64, DVec3)> {
        self.view().body(id)?.bulge()
    }

    /// The body that the craft flies around.
    pub fn primary(&self) -> Result<BodyId, FlightError> {
        let below = self.view().world_below(self.ship).ok_or(FlightError::NotInOrbit)?;
        let lead = self.view().assembly(self.ship).first().copied().ok_or(FlightError::NoBody)?;
        if self.properties(lead)?.is_movable() { Ok(below) } else { Err(FlightError::NotInOrbit) }
    }

    pub fn state(&self, around: BodyId) -> Result<StateVector, FlightError> {
        self.view().relative(self.ship, around).ok_or(FlightError::NoBody)
    }

    /// The present conic of a body around another.
    pub fn conic_of(&self, id: BodyId, around: BodyId) -> Result<Conic, FlightError> {
        self.view().conic(id, around).ok_or(FlightError::NotInOrbit)
    }

    pub fn conic(&self, around: BodyId) -> Result<Conic, FlightError> {
        self.conic_of(self.ship, around)
    }

    /// The distance from a planet's centre outside which the craft meets neither mountains nor air.
    pub fn safe_radius(&self, planet: BodyId) -> Result<f64, FlightError> {
        let planet = self.properties(planet)?;
        Ok(planet.radius + safe_altitude(self.view(), self.ship, planet))
    }

    /// The seconds that the craft needs to turn for a firing.
    pub fn head_start(&self) -> f64 {
        Some(HEAD_START * self.view().turn_time(self.ship))
            .filter(|it| it.is_finite())
            .unwrap_or(0.0)
    }

    /// Flies until a time, or until the first event of the craft that `stops` accepts, which it returns.
    pub fn fly_until(
        &mut self,
        until: WorldTime,
        stops: impl Fn(&Event) -> bool,
    ) -> Result<Option<Event>, FlightError> {
        while self.now() < until {
            self.engine.reports.clear();
            let ship = self.ship;
            let run = Advance { pool: None, ..until.into() };
            self.engine
                .advance(run, |Progress { events, .. }| events.iter().all(|it| it.body.0 != ship));
            for event in self.engine.reports.events.iter().filter(|event| event.body.0 == ship) {
                let other = event.other.as_ref();
                if stops(event) {
                    return Ok(Some(event.clone()));
                } else if let Some((id, name)) = other.filter(|_| event.kind == EventKind::Impact)
                    && self.gm(*id)? > 0.0
                {
                    return Err(FlightError::Hits(name.to_string()));
                }
            }
            if self.engine.work.is_spent() {
                return Err(FlightError::Other("the flight is too long to compute".into()));
            }
        }
        Ok(None)
    }

    pub fn coast_to(&mut self, time: WorldTime) -> Result<(), FlightError> {
        self.fly_until(time, |_| false).map(drop)
    }
}
