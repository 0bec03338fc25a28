//! What a game asks a planner for, and what it gets.

use super::burn::Corrected;
use super::meeting::Meeting;
use super::rehearsal::Rehearsal;
use super::reshape::Reshaper;
use super::transfer::{Arrival, capture};
use crate::engine::{BodyId, Edit, FlightError};
use crate::gravity::{BodyRef, OrbitalGravity};
use crate::orbit::{Apsis, Maneuver, Thrust};
use crate::units::WorldTime;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Transfer(f64),
    Correction(f64),
    Capture,
    Intercept(f64),
    MatchVelocity,
    Apsis(Apsis, f64),
}

/// What a manoeuvre is to achieve, for [`OrbitalGravity::plan_flight`]. Altitudes are over the
/// radius of the body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Goal {
    kind: Kind,
    target: Option<BodyRef>,
    inclination: Option<f64>,
    engine: Option<Thrust>,
    after: WorldTime,
}

impl Goal {
    fn new(kind: Kind, target: Option<BodyRef>) -> Self {
        Self { kind, target, inclination: None, engine: None, after: WorldTime::ZERO }
    }

    /// Leaves in the cheapest window for a periapsis at this altitude over a moon of the primary,
    /// over the primary's own primary, or over another body that orbits that.
    pub fn transfer(to: impl Into<BodyRef>, altitude: f64) -> Self {
        Self::new(Kind::Transfer(altitude), Some(to.into()))
    }

    /// Mends the next pass by a body, as soon as can be, to a periapsis at this altitude.
    pub fn correction(to: impl Into<BodyRef>, altitude: f64) -> Self {
        Self::new(Kind::Correction(altitude), Some(to.into()))
    }

    /// Enters a circular orbit at the next periapsis around a body, which may be the primary.
    pub fn capture(at: impl Into<BodyRef>) -> Self {
        Self::new(Kind::Capture, Some(at.into()))
    }

    /// Leaves in the cheapest window to come within this distance of another craft that orbits the primary.
    pub fn intercept(craft: impl Into<BodyRef>, distance: f64) -> Self {
        Self::new(Kind::Intercept(distance), Some(craft.into()))
    }

    /// Takes on the velocity of another body at the next closest approach.
    pub fn match_velocity(with: impl Into<BodyRef>) -> Self {
        Self::new(Kind::MatchVelocity, Some(with.into()))
    }

    /// Moves one apsis to this altitude, by a burn at the other.
    pub fn apsis(apsis: Apsis, altitude: f64) -> Self {
        Self::new(Kind::Apsis(apsis, altitude), None)
    }

    /// Has a transfer or a correction arrive at this inclination to the target's equator, in
    /// radians, or as near to it as the direction of approach allows.
    pub fn with_inclination(self, inclination: f64) -> Self {
        Self { inclination: Some(inclination), ..self }
    }

    /// Plans a burn of this engine, whose direction does not count. Without one a vessel fires its
    /// own engines, and any other craft is given an impulse.
    pub fn with_engine(self, engine: Thrust) -> Self {
        Self { engine: Some(engine), ..self }
    }

    /// Plans nothing before this world time.
    pub fn after(self, time: WorldTime) -> Self {
        Self { after: time, ..self }
    }
}

/// The manoeuvres that reach a [`Goal`], ready to [plan](OrbitalGravity::adopt).
#[derive(Clone, Debug, PartialEq)]
pub struct FlightPlan {
    maneuvers: Vec<Maneuver>,
    delta_v: f64,
    arrival: WorldTime,
}

impl FlightPlan {
    fn of<T>(found: Corrected<T>, arrival: impl FnOnce(&T) -> Option<WorldTime>) -> Self {
        let arrival = arrival(&found.outcome).unwrap_or(found.maneuver.end());
        Self { maneuvers: vec![found.maneuver], delta_v: found.delta_v, arrival }
    }

    /// The manoeuvres in order of time.
    pub fn maneuvers(&self) -> &[Maneuver] {
        &self.maneuvers
    }

    /// The change of velocity that they take.
    pub fn delta_v(&self) -> f64 {
        self.delta_v
    }

    /// When the goal is reached: at the periapsis or the meeting, or else at the end of the burn.
    pub fn arrival(&self) -> WorldTime {
        self.arrival
    }
}

impl OrbitalGravity {
    /// Finds the manoeuvres that take a craft to a goal from the end of its present plan, or says why
    /// there are none. It changes nothing.
    ///
    /// Conics give a first guess, which is corrected by flying a copy of the world with finite burns.
    /// So the craft flies just as planned, and never through a body. The result depends on the state
    /// of the run alone. A transfer takes some milliseconds to find, and more from a low orbit that
    /// must be followed through a long wait.
    pub fn plan_flight(
        &self,
        body: impl Into<BodyRef>,
        goal: Goal,
    ) -> Result<FlightPlan, FlightError> {
        let id = |body: BodyRef| self.body(body).map(|it| it.id()).ok_or(FlightError::NoBody);
        let (ship, target, engine) =
            (id(body.into())?, goal.target.map(id).transpose()?, goal.engine);
        let mut start = Rehearsal::after_plan(&self.engine, ship, target)?;
        start.coast_to(goal.after)?;
        let (start, target): (_, BodyId) = (&start, target.map_or_else(|| start.primary(), Ok)?);
        let arrival =
            |altitude| Arrival { target, altitude, inclination: goal.inclination, engine };
        let (meeting, reshaper) =
            (Meeting { start, target, engine }, Reshaper { start, primary: target, engine });
        Ok(match goal.kind {
            _ if target == ship => return Err(FlightError::OutOfReach),
            Kind::Transfer(altitude) => {
                FlightPlan::of(arrival(altitude).depart(start)?, |pass| Some(pass.time))
            }
            Kind::Correction(altitude) => {
                FlightPlan::of(arrival(altitude).mend(start)?, |pass| Some(pass.time))
            }
            Kind::Capture => FlightPlan::of(capture(start, target, engine)?, |_| None),
            Kind::Intercept(distance) if distance >= 0.0 && distance.is_finite() => {
                let (found, arrival) = meeting.intercept(distance)?;
                FlightPlan::of(found, |_| Some(arrival))
            }
            Kind::Intercept(_) => return Err(FlightError::BadGoal),
            Kind::MatchVelocity => {
                FlightPlan::of(meeting.match_velocity(meeting.closest()?)?, |_| None)
            }
            Kind::Apsis(apsis, altitude) => {
                let at = if apsis == Apsis::Periapsis { Apsis::Apoapsis } else { Apsis::Periapsis };
                FlightPlan::of(
                    reshaper.at_apsis(at, Some(arrival(altitude).radius(start)?))?,
                    |_| None,
                )
            }
        })
    }

    /// Queues adding the manoeuvres of a flight plan to a craft's plan.
    pub fn adopt(&mut self, body: impl Into<BodyRef>, plan: &FlightPlan) {
        let body = body.into();
        plan.maneuvers.iter().for_each(|&maneuver| self.send(Edit::Plan(body, maneuver)));
    }
}
