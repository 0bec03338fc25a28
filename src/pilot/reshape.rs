//! Changing the orbit around the present primary: one apsis, a capture, or its plane.

use bevy::math::{DQuat, DVec3};

use super::burn::{Aimed, Corrected, Guess, correct};
use super::rehearsal::{Rehearsal, seconds};
use super::rocket::Rocket;
use crate::engine::{BodyId, FlightError};
use crate::orbit::{Aim, Apsis, Conic, Maneuver, StateVector, Thrust, Transfer};
use crate::units::WorldTime;

/// An orbit with less eccentricity than this has no better place for a burn than the first.
const ROUND: f64 = 1e-6;

/// An orbit with an apsis toward `out`, and the other at a distance or else as far.
struct Shape {
    primary: BodyId,
    gm: f64,
    out: DVec3,
    far: Option<f64>,
    /// The plane to turn into, if it is to change.
    normal: Option<DVec3>,
}

impl Aimed for Shape {
    type Outcome = StateVector;

    fn fly(&self, trial: &mut Rehearsal, maneuver: Maneuver) -> Result<StateVector, FlightError> {
        trial.coast_to(maneuver.end())?;
        trial.state(self.primary)
    }

    fn residual(
        &self,
        &StateVector { position, velocity }: &StateVector,
        _: &StateVector,
    ) -> DVec3 {
        let momentum = position.cross(velocity);
        let pointer = velocity.cross(momentum) / self.gm - position.normalize();
        let (along, across) = (pointer.dot(self.out), momentum.normalize().cross(self.out));
        // A conic is at p / (1 + e cos ν), which goes smoothly on through a parabola.
        let size =
            self.far.map_or(along, |far| along - 1.0 + momentum.length_squared() / (self.gm * far));
        let tilt = self.normal.map_or(0.0, |normal| across.dot(normal));
        DVec3::new(size, pointer.dot(across), tilt)
    }

    fn tolerances(&self) -> (f64, f64) {
        (1e-7, 1e-3)
    }
}

/// Reshapes the orbit that a rehearsal has now around a primary.
pub struct Reshaper<'a> {
    pub start: &'a Rehearsal,
    pub primary: BodyId,
    pub engine: Option<Thrust>,
}

pub type Reshaped = Result<Corrected<StateVector>, FlightError>;

impl Reshaper<'_> {
    /// The manoeuvre where the craft is in this state at a time, after which it flies level with the
    /// opposite apsis at `far`, or in a circle.
    pub fn level_at(
        &self,
        (at, state): (WorldTime, StateVector),
        far: Option<f64>,
        normal: Option<DVec3>,
    ) -> Reshaped {
        let (gm, near, out) =
            (self.start.gm(self.primary)?, state.position.length(), state.position.normalize());
        let own = out.cross(state.velocity).normalize_or(out.any_orthonormal_vector());
        let opposite = far.unwrap_or(near);
        let wanted = normal.unwrap_or(own).cross(out)
            * (2.0 * gm / near * opposite / (near + opposite)).sqrt();
        let guess = Guess {
            at,
            change: wanted - state.velocity,
            state,
            may_slide: false,
            engine: self.engine,
        };
        correct(self.start, guess, &Shape { primary: self.primary, gm, out, far, normal })
    }

    /// The seconds that the craft needs before the middle of a burn of this size.
    fn lead(&self, delta_v: f64) -> f64 {
        let rocket = Rocket::of(self.start.view(), self.start.ship, self.engine, 0.0);
        self.start.head_start() + 0.7 * rocket.seconds_for(0.0, delta_v)
    }

    /// The moment after a wait on the present orbit, or after whole orbits more if that leaves too
    /// little time for a burn of this size.
    fn moment(&self, conic: &Conic, mut wait: f64, delta_v: f64) -> (WorldTime, StateVector) {
        let is_safe = self
            .start
            .safe_radius(self.primary)
            .is_ok_and(|safe| conic.elements().periapsis() > safe);
        if let Some(period) = conic.period().filter(|_| is_safe) {
            wait += period * ((self.lead(delta_v) - wait) / period).ceil().max(0.0);
        }
        (self.start.now() + seconds(wait), conic.state_after(wait))
    }

    /// At the next such apsis, sets the other to a distance, or makes the orbit a circle.
    pub fn at_apsis(&self, apsis: Apsis, far: Option<f64>) -> Reshaped {
        let conic = self.start.conic(self.primary)?;
        let wait = if apsis == Apsis::Periapsis {
            conic.time_to_periapsis()
        } else {
            conic.time_to_apoapsis()
        };
        let wait = wait.ok_or(FlightError::NotInOrbit)?;
        let state = conic.state_after(wait);
        let (near, opposite) = (state.position.length(), far.unwrap_or(state.position.length()));
        let size = ((2.0 * conic.gm() / near * opposite / (near + opposite)).sqrt()
            - state.velocity.length())
        .abs();
        let wait =
            if conic.elements().eccentricity() < ROUND { 1.01 * self.lead(size) } else { wait };
        self.level_at(self.moment(&conic, wait, size), far, None)
    }

    /// As soon as can be, makes the craft's place an apsis, with the other at a distance.
    pub fn soon(&self, far: f64) -> Reshaped {
        let conic = self.start.conic(self.primary)?;
        let wait = 1.01 * self.lead(0.1 * conic.state().velocity.length());
        self.level_at((self.start.now() + seconds(wait), conic.state_after(wait)), Some(far), None)
    }

    /// The next manoeuvre toward a circle of this radius, unless both apsides are within a margin of it.
    pub fn toward_circle(
        &self,
        radius: f64,
        margin: f64,
    ) -> Result<Option<Corrected<StateVector>>, FlightError> {
        let conic = self.start.conic(self.primary)?;
        let (low, high) =
            (conic.elements().periapsis(), conic.elements().apoapsis().unwrap_or(f64::INFINITY));
        let edge = self.start.view().sphere_radius(self.primary).unwrap_or(f64::INFINITY);
        let [is_low, is_high] = [low, high].map(|apsis| (apsis - radius).abs() <= margin);
        let apsis = match (is_low, is_high) {
            (true, true) => return Ok(None),
            _ if high > 0.9 * edge || high == f64::INFINITY => Apsis::Periapsis,
            _ if low < self.start.safe_radius(self.primary)? => Apsis::Apoapsis,
            (true, false) => Apsis::Periapsis,
            // From what is as good as a circle, no place is worth waiting for.
            (false, false) if high - low < 0.02 * (radius - low).abs() => {
                return self.soon(radius).map(Some);
            }
            (false, false) if high < radius || high > 2.0 * radius => Apsis::Periapsis,
            _ => Apsis::Apoapsis,
        };
        self.at_apsis(apsis, Some(radius)).map(Some)
    }

    /// Turns a nearly circular orbit to an inclination to the equator with this pole.
    pub fn incline(&self, pole: DVec3, inclination: f64) -> Reshaped {
        let conic = self.start.conic(self.primary)?;
        let own = conic.normal().ok_or(FlightError::NotInOrbit)?;
        let aside = own
            .reject_from_normalized(pole)
            .normalize_or(conic.state().position.normalize().cross(pole));
        let normal = pole * libm::cos(inclination) + aside * libm::sin(inclination);
        let turn = Transfer::plane_change(&conic, self.start.now(), normal)
            .map_err(|_| FlightError::NoWay)?;
        let wait = (turn.departure() - self.start.now()).as_secs();
        self.level_at(self.moment(&conic, wait, turn.delta_v()), None, Some(normal))
    }
}

/// A velocity to have, or a place to be at, relative to a body.
pub struct Relative {
    pub origin: BodyId,
    /// The time and the place. Without them the craft is to be at rest as the manoeuvre ends.
    pub place: Option<(WorldTime, DVec3)>,
    /// The error that is as good as none, and the most that will do.
    pub tolerances: (f64, f64),
}

impl Aimed for Relative {
    type Outcome = StateVector;

    fn fly(&self, trial: &mut Rehearsal, maneuver: Maneuver) -> Result<StateVector, FlightError> {
        trial.coast_to(self.place.map_or(maneuver.end(), |place| place.0))?;
        trial.state(self.origin)
    }

    fn residual(&self, state: &StateVector, _: &StateVector) -> DVec3 {
        self.place.map_or(state.velocity, |place| state.position - place.1)
    }

    fn tolerances(&self) -> (f64, f64) {
        self.tolerances
    }
}

/// The orbit that an impulse would give.
struct Like {
    primary: BodyId,
    at: WorldTime,
    orbit: Conic,
}

impl Aimed for Like {
    type Outcome = DVec3;

    fn fly(&self, trial: &mut Rehearsal, maneuver: Maneuver) -> Result<DVec3, FlightError> {
        trial.coast_to(maneuver.end())?;
        let (own, wanted) =
            (trial.state(self.primary)?, self.orbit.state_after((trial.now() - self.at).as_secs()));
        // A burn ends a little higher or lower than the impulse, and must have the same energy there.
        let fall =
            2.0 * self.orbit.gm() * (own.position.length_recip() - wanted.position.length_recip());
        let speed = (wanted.velocity.length_squared() + fall).max(0.0).sqrt();
        Ok((own.velocity - wanted.velocity.normalize_or_zero() * speed)
            / self.orbit.state().velocity.length())
    }

    fn residual(&self, error: &DVec3, _: &DVec3) -> DVec3 {
        *error
    }

    fn tolerances(&self) -> (f64, f64) {
        (1e-8, 1e-3)
    }
}

/// The firing that leaves a craft on the orbit that an impulse would. `start` has no such impulse in its plan.
pub fn fire_for(start: &Rehearsal, at: WorldTime, dv: Aim) -> Result<Maneuver, FlightError> {
    let mut then = start.clone();
    then.coast_to(at)?;
    let Ok((primary, conic)) =
        then.primary().and_then(|primary| Ok((primary, then.conic(primary)?)))
    else {
        let rocket = Rocket::of(start.view(), start.ship, None, 0.0);
        return rocket
            .afford(dv.components().length())
            .map(|()| rocket.maneuver(0.0, (at, dv), start.now()));
    };
    let (state, turn) = (
        conic.state(),
        then.view().body(then.ship).map_or(DQuat::IDENTITY, |it| it.axes().orientation),
    );
    let change = dv.in_world(state, turn);
    let orbit = Conic::new(StateVector::new(state.position, state.velocity + change), conic.gm());
    let aim = Like { primary, at, orbit: orbit.map_err(|_| FlightError::NoWay)? };
    Ok(correct(start, Guess { at, change, state, may_slide: false, engine: None }, &aim)?.maneuver)
}
