//! Leaving for another body: a moon, the primary's own primary, or another planet.
//!
//! Conics give a few first guesses, cheapest first. Each is then corrected against rehearsals.

use core::f64::consts::PI;

use bevy::math::DVec3;

use super::burn::{Corrected, Guess, correct};
use super::encounter::{Encounter, Pass, Side};
use super::leg::hohmann_time;
use super::rehearsal::{Rehearsal, seconds};
use super::reshape::{Reshaped, Reshaper};
use super::window::Search;
use crate::engine::{BodyId, FlightError};
use crate::orbit::{StateVector, Thrust};
use crate::units::WorldTime;

/// An orbit keeps within this share of its sphere of influence.
const INSIDE: f64 = 0.8;

/// Where a transfer is to arrive.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub target: BodyId,
    pub altitude: f64,
    pub inclination: Option<f64>,
    pub engine: Option<Thrust>,
}

impl Arrival {
    /// The distance from the target's centre, if a craft can have its periapsis there.
    pub fn radius(&self, start: &Rehearsal) -> Result<f64, FlightError> {
        let target = start.properties(self.target)?;
        let highest = start
            .view()
            .sphere_radius(self.target)
            .map_or(f64::INFINITY, |edge| INSIDE * edge - target.radius);
        let is_tilted = self.inclination.is_none_or(|it| (0.0..=PI).contains(&it));
        if !self.altitude.is_finite() || !is_tilted {
            Err(FlightError::BadGoal)
        } else if !target.is_attractor() {
            Err(FlightError::OutOfReach)
        } else if self.altitude <= target.outer_radius() - target.radius {
            Err(FlightError::TooLow(start.safe_radius(self.target)? - target.radius))
        } else if self.altitude > highest {
            Err(FlightError::TooHigh(highest))
        } else {
            Ok(target.radius + self.altitude)
        }
    }

    /// What to aim for, on a flight that takes about this long from a time.
    pub fn encounter(
        &self,
        start: &Rehearsal,
        (from, flight): (WorldTime, f64),
    ) -> Result<Encounter, FlightError> {
        let (target, world) = (self.target, start.view());
        let pole = world.body(target).map_or(DVec3::Z, |body| body.axes().orientation * DVec3::Z);
        let side =
            self.inclination.map_or(Side::Nearest, |inclination| Side::Inclined(pole, inclination));
        let mut encounter = Encounter {
            target,
            gm: start.gm(target)?,
            radius: self.radius(start)?,
            side,
            near: world.sphere_radius(target).unwrap_or(f64::INFINITY),
            times: (from + seconds(0.75 * flight), from + seconds(2.0 * flight)),
        };
        if let Some(moon) =
            start.primary().ok().filter(|&primary| world.primary(primary) == Some(target))
        {
            let distance =
                world.relative(moon, target).ok_or(FlightError::NoBody)?.position.length();
            encounter.near = distance - world.sphere_radius(moon).unwrap_or(0.0) * 1.2;
            encounter.times = (WorldTime::MAX, from + seconds(4.0 * flight));
        }
        Ok(encounter)
    }

    /// The manoeuvre that leaves for the target.
    pub fn depart(self, start: &Rehearsal) -> Result<Corrected<Pass>, FlightError> {
        let search = Search::new(start, self.target, self.radius(start)?, self.engine)?;
        let [above, theirs] =
            [start.primary()?, self.target].map(|body| start.view().primary(body));
        let along = theirs
            .filter(|_| above != Some(self.target))
            .and_then(|it| start.conic_of(self.target, it).ok()?.normal());
        let mut first_error = None;
        for window in search.windows()? {
            let attempt = search.guess(window).and_then(|(near, guess)| {
                let any = self.encounter(start, (guess.at, window.flight))?;
                // Passing the way that the target goes round makes the way back cheap, if it costs little now. From another planet it does.
                let along = along
                    .filter(|_| self.inclination.is_none())
                    .map(|pole| Encounter { side: Side::Around(pole), ..any });
                let found = along.and_then(|aim| correct(&near, guess, &aim).ok());
                match found {
                    Some(found)
                        if above == theirs || found.delta_v < 1.03 * guess.change.length() =>
                    {
                        Ok(found)
                    }
                    found => match (found, correct(&near, guess, &any)) {
                        (Some(found), Ok(other)) if found.delta_v < 1.02 * other.delta_v => {
                            Ok(found)
                        }
                        (found, other) => other.or_else(|error| found.ok_or(error)),
                    },
                }
            });
            match attempt {
                Ok(found) => return Ok(found),
                Err(error) => _ = first_error.get_or_insert(error),
            }
        }
        Err(first_error.unwrap_or(FlightError::NoWay))
    }

    /// The pass by the target that the craft makes as it is, within about an orbit, and what to aim for to mend it.
    pub fn next_pass(&self, start: &Rehearsal) -> Result<(Encounter, Pass), FlightError> {
        let (world, primary) = (start.view(), start.primary()?);
        let centre = if primary == self.target || world.primary(primary) == Some(self.target) {
            Some(self.target)
        } else {
            world.primary(self.target)
        };
        let centre = centre.ok_or(FlightError::OutOfReach)?;
        let distance = |id| world.relative(id, centre).map_or(0.0, |it| it.position.length());
        let far = distance(start.ship).max(distance(self.target));
        let lap = 2.0 * hohmann_time(start.gm(centre)?, far, far);
        let mut encounter = self.encounter(start, (start.now(), lap))?;

        // The nearest of all approaches, unless one is within the sphere.
        let (mut trial, mut nearest) = (start.clone(), None::<Pass>);
        let counts_from =
            if encounter.times.0 == WorldTime::MAX { WorldTime::MAX } else { start.now() };
        let each = Encounter { times: (counts_from, start.now() + seconds(lap)), ..encounter };
        while trial.now() < each.times.1
            && nearest.is_none_or(|it| it.state.position.length() >= each.near)
        {
            let now = trial.now();
            let pass = match each.pass(&mut trial, now) {
                Err(error) if nearest.is_none() => return Err(error),
                Err(_) => break,
                Ok(pass) => pass,
            };
            nearest = nearest
                .filter(|it| it.state.position.length() < pass.state.position.length())
                .or(Some(pass));
        }
        let pass = nearest.ok_or(FlightError::NoWay)?;
        let flight = (pass.time - start.now()).as_secs();
        encounter.times = (
            encounter.times.0.min(start.now() + seconds(0.75 * flight)),
            start.now() + seconds(2.0 * flight),
        );
        Ok((encounter, pass))
    }

    /// Whether the craft has left for the target already, and will enter its sphere.
    pub fn is_on_course(&self, start: &Rehearsal) -> bool {
        let primary = start.primary().ok().filter(|&primary| primary != self.target);
        // Following a parking orbit through the target's whole year would be slow, and show nothing.
        let has_left = primary
            .and_then(|it| start.conic(it).ok())
            .is_some_and(|it| it.elements().eccentricity() > 0.05);
        has_left
            && self
                .next_pass(start)
                .is_ok_and(|(aim, pass)| pass.state.position.length() < aim.near)
    }

    /// The manoeuvre, as soon as can be, that mends the craft's next pass by the target.
    pub fn mend(self, start: &Rehearsal) -> Result<Corrected<Pass>, FlightError> {
        let (encounter, pass) = self.next_pass(start)?;
        let at =
            start.now() + seconds(start.head_start() + (pass.time - start.now()).as_secs() / 100.0);
        let state = start.conic(start.primary()?)?.state_after((at - start.now()).as_secs());
        // A manoeuvre needs a direction, so the guess is next to nothing and not nothing.
        let change = state.position.normalize() * (1e-9 * state.velocity.length());
        correct(
            start,
            Guess { at, change, state, may_slide: false, engine: self.engine },
            &encounter,
        )
    }
}

/// The manoeuvre that enters a circular orbit at the craft's next periapsis around a body.
pub fn capture(start: &Rehearsal, target: BodyId, engine: Option<Thrust>) -> Reshaped {
    let (planet, reshaper) =
        (start.properties(target)?, Reshaper { start, primary: target, engine });
    let altitude = (planet.outer_radius() - planet.radius).next_up().max(1e-9 * planet.radius);
    let (encounter, pass) =
        Arrival { target, altitude, inclination: None, engine }.next_pass(start)?;
    let StateVector { position, velocity } = pass.state;
    if position.length() > encounter.near {
        Err(FlightError::NoWay)
    } else if position.dot(velocity) < -1e-6 * position.length() * velocity.length() {
        Err(FlightError::Hits(planet.name.to_string()))
    } else {
        reshaper.level_at((pass.time, pass.state), None, None)
    }
}
