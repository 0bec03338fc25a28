//! Reading the present.

use bevy::math::DVec3;

use super::{Body, BodyId, CompensatedState, Engine, Event, Properties, Trouble};
use crate::{
    orbit::{Conic, StateVector},
    units::{WorldScale, WorldTime},
};

impl Engine {
    pub fn now(&self) -> WorldTime {
        self.state.now
    }

    /// Steps taken since the engine was made or restored, counting the shared step as one.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    #[inline]
    pub(super) fn properties(&self, index: usize) -> &Properties {
        &self.state.bodies[index].properties
    }

    pub(super) fn mass(&self, index: usize) -> f64 {
        self.properties(index).mass_at(self.state.now, self.state.units).mass(self.state.units)
    }

    /// A body's mass at a time in its step, with that of its riders.
    pub(super) fn laden_mass(&self, index: usize, time: WorldTime) -> f64 {
        let mass =
            |index| self.properties(index).mass_at(time, self.state.units).mass(self.state.units);
        self.roster().riders_of(index).fold(mass(index), |sum, rider| sum + mass(rider))
    }

    /// A body's present acceleration in world space, which is zero just after a cut.
    ///
    /// It is for committing events only. Time has just moved then, so every segment has its polynomial,
    /// which a segment that was stored at the very end of its step lacks until the next begins.
    pub(super) fn acceleration(&self, index: usize) -> DVec3 {
        let segment = &self.state.bodies[index].segment;
        let anchor = segment.anchor.and_then(|id| self.state.index(id));
        segment.acceleration_at(self.state.now)
            + anchor.map_or(DVec3::ZERO, |anchor| self.acceleration(anchor))
    }

    /// A body's present state in world space.
    pub fn absolute(&self, body: &Body) -> CompensatedState {
        let own = body.segment.at(self.state.now);
        match body.segment.anchor.and_then(|anchor| self.state.body(anchor)) {
            Some(anchor) => self.absolute(anchor) + own,
            None => own,
        }
    }

    pub fn relative(&self, id: BodyId, origin: BodyId) -> Option<StateVector> {
        let body = self.state.body(id)?;
        if body.segment.anchor == Some(origin) {
            return Some(body.segment.at(self.state.now).value());
        }
        Some((self.absolute(body) - self.absolute(self.state.body(origin)?)).value())
    }

    /// The `GM` under which one body orbits another.
    pub fn orbit_gm(&self, id: BodyId, parent: BodyId) -> Option<f64> {
        let pull = |id| Some(self.state.body(id)?.properties.pull(self.state.units));
        Some(pull(id)? + pull(parent)?)
    }

    /// The two-body orbit that a body is on now, around `parent`.
    pub fn conic(&self, id: BodyId, parent: BodyId) -> Option<Conic> {
        Conic::new(self.relative(id, parent)?, self.orbit_gm(id, parent)?).ok()
    }

    /// The scale in force, or else the one that would be chosen now: the heaviest body, and the
    /// median distance of the others from it. There is none without mass.
    pub fn scale(&self) -> Option<WorldScale> {
        self.state.scale.or_else(|| {
            let attractors = self.roster().attractors.iter().rev();
            let heaviest = attractors.max_by(|a, b| a.gm.total_cmp(&b.gm))?;
            let centre = &self.state.bodies[heaviest.index];
            let origin = self.absolute(centre).position;
            let mut distances: Vec<f64> = (self.state.bodies.iter())
                .map(|body| self.absolute(body).position.offset_from(origin).length())
                .filter(|&distance| distance > 0.0)
                .collect();
            distances.sort_by(f64::total_cmp);
            let length = match distances.get(distances.len().saturating_sub(1) / 2) {
                Some(&median) => median,
                None if centre.properties.radius > 0.0 => 2.0 * centre.properties.radius,
                // A lone point offers no length, so take the orbit that lasts about a minute.
                None => libm::cbrt(100.0 * heaviest.gm),
            };
            let limit = |value: f64| value.clamp(1e-30, 1e30);
            Some(WorldScale::new(limit(length), centre.properties.mass.mass(self.state.units)))
        })
    }

    /// World seconds in one orbit at the orbit scale.
    pub fn orbit_period(&self) -> Option<f64> {
        Some(self.scale()?.period(self.state.units))
    }

    /// Keeps the present scale for good, if there is one.
    pub fn settle_scale(&mut self) {
        if self.state.scale.is_none() {
            self.state.scale = self.scale();
        }
    }

    /// Drops what an engine that nobody listens to has to say.
    pub fn discard_reports(&mut self) {
        self.troubles.clear();
        self.events.clear();
    }

    /// Takes the events so far, in the order that they happened.
    pub fn take_events(&mut self) -> impl Iterator<Item = Event> {
        self.events.drain(..)
    }

    pub fn take_troubles(&mut self) -> Vec<Trouble> {
        core::mem::take(&mut self.troubles)
    }
}
