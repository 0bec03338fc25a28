//! Aiming at a periapsis of a body that the craft has yet to reach.

use bevy::math::DVec3;

use super::burn::Aimed;
use super::rehearsal::{Rehearsal, seconds};
use crate::engine::{BodyId, Edit, Event, EventKind, FlightError, Watch};
use crate::orbit::{Maneuver, StateVector};
use crate::units::WorldTime;

/// Which way round the target the craft is to pass.
#[derive(Clone, Copy)]
pub enum Side {
    /// Whichever takes the least change.
    Nearest,
    /// With its orbit's normal as near to this as the approach allows.
    Around(DVec3),
    /// At this inclination to the equator with this pole.
    Inclined(DVec3, f64),
}

/// The craft relative to its target as it is closest, or as it is about to hit that.
#[derive(Clone, Copy)]
pub struct Pass {
    pub time: WorldTime,
    pub state: StateVector,
}

#[derive(Clone, Copy)]
pub struct Encounter {
    pub target: BodyId,
    pub gm: f64,
    /// The periapsis that is wanted, from the centre.
    pub radius: f64,
    pub side: Side,
    /// A closest approach counts if it is this near, or after the first of these times. The second
    /// ends the trial.
    pub near: f64,
    pub times: (WorldTime, WorldTime),
}

impl Encounter {
    /// Has a rehearsal report the approaches to the target, and stop short of its ground and its air.
    fn watch(rehearsal: &mut Rehearsal, target: BodyId) -> Result<(), FlightError> {
        let (ship, radius) = (rehearsal.ship, rehearsal.properties(target)?.radius);
        let height = rehearsal.safe_radius(target)? - radius
            + rehearsal.properties(ship)?.radius
            + 1e-6 * radius;
        rehearsal.edit(Edit::Watch(ship, Watch::Approach(target)))?;
        rehearsal.edit(Edit::Watch(ship, Watch::Altitude(height)))
    }

    /// Flies a rehearsal up to the pass.
    pub fn pass(&self, trial: &mut Rehearsal, after: WorldTime) -> Result<Pass, FlightError> {
        // Watching is most of the work, so it begins only where a pass could count.
        let comes_near = |event: &Event| match event.kind {
            EventKind::SoiEnter => event.other.as_ref().is_some_and(|other| other.0 == self.target),
            kind => kind == EventKind::SoiExit && self.times.0 == WorldTime::MAX,
        };
        if trial.primary() != Ok(self.target) {
            trial.fly_until(self.times.0.min(self.times.1), comes_near)?;
        }
        Self::watch(trial, self.target)?;
        let is_pass = |event: &Event| {
            let counts = event.time >= self.times.0 || event.state.position.length() < self.near;
            event.time > after
                && event.other.as_ref().is_some_and(|other| other.0 == self.target)
                && (event.kind == EventKind::Descent
                    || (event.kind == EventKind::ClosestApproach && counts))
        };
        trial.fly_until(self.times.1, is_pass)?;
        let mut nearest = Pass { time: trial.now(), state: trial.state(self.target)? };
        // The distance may dip far out on the way, before the pass that was meant.
        let patience =
            self.times.1 - seconds(0.6 * (self.times.1 - self.times.0.min(self.times.1)).as_secs());
        while nearest.state.position.length() >= self.near
            && matches!(trial.fly_until(patience, is_pass), Ok(Some(_)))
        {
            let state = trial.state(self.target)?;
            if state.position.length() < nearest.state.position.length() {
                nearest = Pass { time: trial.now(), state };
            }
        }
        Ok(nearest)
    }

    /// The direction in which a pass comes in from afar, which its angular momentum is square to.
    fn approach(&self, StateVector { position, velocity }: StateVector) -> DVec3 {
        let momentum = position.cross(velocity);
        let pointer = velocity.cross(momentum) / self.gm - position.normalize();
        let openness = (pointer.length_squared() - 1.0).max(0.0).sqrt();
        (pointer + momentum.normalize_or_zero().cross(pointer) * openness)
            .normalize_or(velocity.normalize_or(DVec3::X))
    }
}

impl Aimed for Encounter {
    type Outcome = Pass;

    fn fly(&self, trial: &mut Rehearsal, maneuver: Maneuver) -> Result<Pass, FlightError> {
        self.pass(trial, maneuver.end())
    }

    /// The errors of the angular momentum, as shares of the one that is wanted. That vector changes
    /// almost in proportion to the manoeuvre, from a wide miss down to a hit on the centre.
    fn residual(&self, pass: &Pass, best: &Pass) -> DVec3 {
        let (approach, momentum) =
            (self.approach(best.state), |it: &Pass| it.state.position.cross(it.state.velocity));
        let square = |axis: DVec3| {
            axis.reject_from_normalized(approach).normalize_or(approach.any_orthonormal_vector())
        };
        let normal = match self.side {
            Side::Nearest => square(momentum(best)),
            Side::Around(pole) => square(pole),
            Side::Inclined(pole, inclination) => {
                let cos = (libm::cos(inclination) / square(pole).dot(pole)).clamp(-1.0, 1.0);
                let aside = approach.cross(square(pole));
                square(pole) * cos
                    + aside * (1.0 - cos * cos).sqrt().copysign(aside.dot(momentum(best)))
            }
        };
        let StateVector { position, velocity } = pass.state;
        let gain = 2.0 * self.gm * (1.0 / self.radius - 1.0 / position.length());
        let wanted = self.radius
            * (velocity.length_squared() + gain).max(0.01 * self.gm / self.radius).sqrt();
        // A craft that is at rest far from its target has no angular momentum either.
        let least = if position.length() > self.near { (self.gm / self.near).sqrt() } else { 0.0 };
        let own = momentum(pass) / wanted * (least / velocity.length()).max(1.0);
        let aside =
            if matches!(self.side, Side::Nearest) { 0.0 } else { own.dot(approach.cross(normal)) };
        DVec3::new(own.dot(normal) - 1.0, aside, 0.0)
    }

    fn tolerances(&self) -> (f64, f64) {
        (1e-5, 1e-2)
    }
}
