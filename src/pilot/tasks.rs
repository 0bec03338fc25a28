//! The built-in tasks, each as a short sequence of phases.
//!
//! A task plans its next manoeuvre only when the last is over, from where the craft then is. So a
//! push from outside is made up for, and a task whose notes cannot be read can start again.

use bevy::math::DVec3;
use serde::{Deserialize, Serialize};

use super::ascent::Ascent;
use super::descent::{Descent, NEAR};
use super::helm::{Decision, Helm};
use super::keeping::Lap;
use super::meeting::Meeting;
use super::rehearsal::{Rehearsal, safe_altitude, seconds};
use super::reshape::{Reshaper, fire_for};
use super::sketch::{Flyer, Sketch};
use super::transfer::{Arrival, capture};
use crate::engine::{BodyId, Edit, FlightError, Hold, Site, Task};
use crate::orbit::{Conic, Maneuver};
use crate::units::WorldTime;

/// The most manoeuvres and the most decisions of one task, other than keeping an orbit.
const MOST_BURNS: u32 = 24;
const MOST_DECISIONS: u32 = 20_000;

/// An orbit is reached once both apsides are within this share of its altitude, and its inclination
/// within this many radians.
const CIRCULAR: f64 = 2e-3;
const INCLINED: f64 = 2e-3;

/// A rendezvous ends this many metres from the target's surface, and a craft docks from the second.
const GAPS: [f64; 2] = [50.0, 0.5];

/// In metres a second: the speed under which two craft are at rest beside each other.
const AT_REST: f64 = 0.05;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
enum Phase {
    #[default]
    Start,
    /// It only waits, and is then done.
    Last,
    Climb(Ascent),
    /// On the way to another body.
    Cruise,
    Circle,
    /// It has left orbit. If it has chosen when to brake, that is the time.
    Fall(Option<WorldTime>),
    Brake,
    /// On the way to another craft, which it reaches at this time.
    Close(WorldTime),
    /// When an orbit was last looked at, and its mean distance then.
    Keep(WorldTime, f64),
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Notes {
    phase: Phase,
    burns: u32,
    decisions: u32,
}

type Decided = Result<Decision, FlightError>;

/// One decision of one task.
struct Turn<'h, 'a> {
    helm: &'h mut Helm<'a>,
    ship: BodyId,
    now: WorldTime,
    notes: Notes,
}

/// Makes a task's next decision, and returns it with the notes to keep.
pub fn decide(
    task: &Task,
    notes: &[u8],
    helm: &mut Helm,
) -> Result<(Decision, Vec<u8>), FlightError> {
    let (ship, now) = (helm.ship(), helm.gravity().time());
    let mut turn =
        Turn { helm, ship: ship.id(), now, notes: postcard::from_bytes(notes).unwrap_or_default() };
    let vessel = &ship.properties().ship.vessel;
    let may_glide = matches!(task, Task::Land) && vessel.parachutes().next().is_some();
    turn.notes.decisions = turn.notes.decisions.saturating_add(1);
    let decision = match *task {
        _ if matches!(turn.notes.phase, Phase::Last) => Ok(Decision::Done),
        Task::Coast(time) => Ok(turn.go_on(Phase::Last, Decision::WakeAt(now + time))),
        _ if !vessel.has_main_engine() && !may_glide => Err(FlightError::NoEngine),
        _ if turn.helm.gravity().engine.view().turn_time(turn.ship).is_infinite() && !may_glide => {
            Err(FlightError::CannotTurn)
        }
        Task::KeepOrbit(altitude, margin) => turn.keep(altitude, margin),
        _ if turn.notes.burns > MOST_BURNS || turn.notes.decisions > MOST_DECISIONS => {
            Err(FlightError::Stuck)
        }
        Task::Execute => turn.execute(),
        // Manoeuvres that the craft had planned before are flown first.
        _ if let (Phase::Start, Some(end)) =
            (turn.notes.phase, ship.plan().iter().map(Maneuver::end).max()) =>
        {
            Ok(Decision::WakeAt(end))
        }
        Task::Ascend(altitude, inclination) => turn.ascend(altitude, inclination),
        Task::Transfer(target, altitude) => {
            turn.transfer(Arrival { target, altitude, inclination: None, engine: None })
        }
        Task::Land => turn.land(None),
        Task::LandAt(site) => turn.land(Some(site)),
        Task::Rendezvous(target) => turn.meet(target, false),
        Task::Dock(target) => turn.meet(target, true),
        Task::Own(_) => Err(FlightError::NoWay),
    }?;
    Ok((decision, postcard::to_allocvec(&turn.notes).unwrap_or_default()))
}

impl Turn<'_, '_> {
    fn go_on(&mut self, phase: Phase, decision: Decision) -> Decision {
        self.notes.phase = phase;
        decision
    }

    /// Plans a manoeuvre, and waits for its end.
    fn make(&mut self, phase: Phase, maneuver: Maneuver) -> Decision {
        (self.notes.phase, self.notes.burns) = (phase, self.notes.burns.saturating_add(1));
        self.helm.make(maneuver)
    }

    fn rehearsal(&self, target: Option<BodyId>) -> Result<Rehearsal, FlightError> {
        Rehearsal::after_plan(&self.helm.gravity().engine, self.ship, target)
    }

    /// Refuses an altitude that no circular orbit around a planet can have. Returns its radius.
    fn orbit_radius(
        &self,
        start: &Rehearsal,
        target: BodyId,
        altitude: f64,
    ) -> Result<f64, FlightError> {
        let safe = safe_altitude(start.view(), self.ship, start.properties(target)?);
        if altitude <= safe {
            return Err(FlightError::TooLow(safe));
        }
        Arrival { target, altitude, inclination: None, engine: None }.radius(start)
    }

    fn execute(&mut self) -> Decided {
        let next = *self.helm.ship().plan().first().ok_or(FlightError::NothingPlanned)?;
        let Maneuver::Impulse { at, dv } = next else {
            return Ok(self.go_on(Phase::Last, Decision::WakeAt(next.end())));
        };
        let mut start = Rehearsal::new(&self.helm.gravity().engine, self.ship, None)?;
        start.edit(Edit::SetPlan(self.ship, Vec::new()))?;
        let firing = fire_for(&start, at, dv)?;
        self.helm.send(Edit::Cancel(self.ship, next));
        Ok(self.make(Phase::Last, firing))
    }

    /// Trims the orbit around the present primary to a circle.
    fn circle(&mut self, altitude: f64, inclination: Option<f64>) -> Decided {
        let start = &self.rehearsal(None)?;
        let primary = start.primary()?;
        let radius = self.orbit_radius(start, primary, altitude)?;
        // A bulge swings the apsides by this much. The margin widens if other bodies swing them too.
        let bulge = start.bulge(primary).map_or(0.0, |(size, _)| 4.0 * size.abs() / radius);
        let margin =
            (CIRCULAR * altitude * f64::from(1 << (self.notes.burns / 3).min(8))).max(bulge);
        let reshaper = Reshaper { start, primary, engine: None };
        let pole =
            start.view().body(primary).ok_or(FlightError::NoBody)?.axes().orientation * DVec3::Z;
        let own =
            libm::acos(start.conic(primary)?.normal().unwrap_or(pole).dot(pole).clamp(-1.0, 1.0));
        let found = match (reshaper.toward_circle(radius, margin)?, inclination) {
            (Some(found), _) => found,
            (None, Some(wanted)) if (own - wanted).abs() > INCLINED => {
                reshaper.incline(pole, wanted)?
            }
            _ => return Ok(Decision::Done),
        };
        Ok(self.make(Phase::Circle, found.maneuver))
    }

    fn ascend(&mut self, altitude: f64, inclination: Option<f64>) -> Decided {
        let sketch = Sketch::of(self.helm.gravity().engine.view(), self.ship)?.without_parachutes();
        let mut ascent = match self.notes.phase {
            Phase::Climb(ascent) => ascent,
            Phase::Start => {
                let radius = self.orbit_radius(&self.rehearsal(None)?, sketch.planet, altitude)?;
                let periapsis = Conic::new(sketch.start.state, sketch.gm)
                    .map_or(0.0, |it| it.elements().periapsis());
                if !sketch.start.is_landed && periapsis > sketch.globe.radius + sketch.safe_altitude
                {
                    return self.circle(altitude, inclination);
                }
                Ascent::choose(&sketch, radius, inclination)?
            }
            _ => return self.circle(altitude, inclination),
        };
        sketch.rocket.afford(f64::MIN_POSITIVE)?;
        let (phase, decision) =
            match ascent.order(&sketch, &sketch.start, &sketch.read(&sketch.start)) {
                Some(order) => (Phase::Climb(ascent), sketch.give(self.helm, order)),
                None => {
                    self.helm.stop();
                    self.helm.send(Edit::SetHold(self.ship, None));
                    (Phase::Circle, self.helm.wait(0.0))
                }
            };
        Ok(self.go_on(phase, decision))
    }

    fn transfer(&mut self, arrival: Arrival) -> Decided {
        if matches!(self.notes.phase, Phase::Circle) {
            return self.circle(arrival.altitude, None);
        }
        let start = &self.rehearsal(Some(arrival.target))?;
        let radius = self.orbit_radius(start, arrival.target, arrival.altitude)?;
        let found = match self.notes.phase {
            _ if matches!(self.notes.phase, Phase::Cruise) || arrival.is_on_course(start) => {
                let pass = arrival.next_pass(start)?.1;
                let miss = (pass.state.position.length() - radius).abs();
                let room = arrival.altitude
                    - safe_altitude(start.view(), self.ship, start.properties(arrival.target)?);
                if miss < 0.05 * room || (self.notes.burns > 3 && miss < room) {
                    return Ok(
                        self.make(Phase::Circle, capture(start, arrival.target, None)?.maneuver)
                    );
                }
                arrival.mend(start)?
            }
            _ if start.primary()? == arrival.target => return self.circle(arrival.altitude, None),
            _ => arrival.depart(start)?,
        };
        // It looks again after a third of the way, where a correction is still cheap.
        let (end, pass) = (found.maneuver.end(), found.outcome.time);
        self.make(Phase::Cruise, found.maneuver);
        Ok(Decision::WakeAt(end + seconds((pass - end).as_secs() / 3.0)))
    }

    fn land(&mut self, site: Option<Site>) -> Decided {
        let (ship, sketch) =
            (self.helm.ship(), Sketch::of(self.helm.gravity().engine.view(), self.ship)?);
        let descent = Descent {
            sketch,
            site,
            landing_speed: ship.landing_speed().ok_or(FlightError::NoWay)?,
        };
        let (sketch, flyer) = (&descent.sketch, descent.sketch.start);
        let (flight, vessel) = (sketch.read(&flyer), &ship.properties().ship.vessel);
        let has_parachutes = sketch.has_air() && vessel.parachutes().next().is_some();
        if flyer.is_landed {
            self.helm.stop();
            self.helm.send(Edit::SetHold(self.ship, None));
            let miss = descent.to_site(&flyer).map_or(0.0, |offset| offset.length());
            return if miss <= NEAR[1] * sketch.globe.radius {
                Ok(Decision::Done)
            } else {
                Err(FlightError::Missed(miss))
            };
        }
        if matches!(self.notes.phase, Phase::Start) && vessel.has_main_engine() {
            let start = self.rehearsal(None)?;
            if let Some(found) = descent.leave_orbit(&start)? {
                let orbit = Conic::new(found.outcome, sketch.gm)
                    .map_err(|_| FlightError::NoWay)?
                    .elements();
                let is_down = site.is_none() || start.conic(sketch.planet)?.period().is_some();
                let is_down = is_down
                    && (site.is_some()
                        || orbit.periapsis() < descent.periapsis() + 2e-3 * sketch.globe.radius);
                if is_down && site.is_none() && !has_parachutes {
                    // It stays in orbit if it could not stop.
                    let burnt = sketch.rocket.seconds_for(0.0, found.delta_v);
                    let seconds = (found.maneuver.end() - self.now).as_secs();
                    let end =
                        descent.choose(Flyer { seconds, state: found.outcome, burnt, ..flyer });
                    if end.speed > descent.landing_speed {
                        let (needed, left) = (end.delta_v + end.speed, sketch.rocket.delta_v(0.0));
                        return Err(if end.is_dry {
                            FlightError::TooLittleFuel { needed, left }
                        } else {
                            FlightError::TooLittleThrust
                        });
                    }
                }
                return Ok(self
                    .make(if is_down { Phase::Fall(None) } else { Phase::Start }, found.maneuver));
            }
        }
        let is_packed = vessel.parachutes().any(|it| {
            !it.is_open() && it.height().is_none_or(|height| flight.clearance < 0.9 * height)
        });
        if has_parachutes && is_packed && flight.clearance < sketch.opening && flight.climb < 0.0 {
            self.helm.send(Edit::SetParachutes(self.ship, true));
        }

        let period = sketch.period(flight.push);
        let ignition = match self.notes.phase {
            Phase::Brake => self.now,
            Phase::Fall(Some(time)) if (time - self.now).as_secs() < period / 100.0 => self.now,
            _ => {
                let end = descent.choose(flyer);
                let keeps_parachute =
                    |name: &String| vessel.clone().split_off(name).parachutes().next().is_none();
                let joints = vessel.next_joints();
                if end.speed > 0.9 * descent.landing_speed
                    && has_parachutes
                    && !joints.is_empty()
                    && joints.iter().all(keeps_parachute)
                {
                    // The parachutes can only bring down a lighter craft.
                    self.helm.send(Edit::DropStage(self.ship));
                    return Ok(self.go_on(Phase::Fall(None), self.helm.wait(0.0)));
                }
                self.now + seconds(end.ignition)
            }
        };
        let wait = (ignition - self.now).as_secs();
        if wait < period / 100.0 {
            let decision = sketch.give(self.helm, descent.brake(&flyer, &flight));
            return Ok(self.go_on(Phase::Brake, decision));
        }
        // It chooses again as the moment nears, and is not late with a parachute meanwhile.
        let mut span = if wait > 4.0 * period { 0.7 * wait } else { wait };
        if has_parachutes && vessel.parachutes().any(|it| !it.is_open() && it.height().is_none()) {
            let speed = flight.velocity.length() + (flight.gravity * flight.clearance).sqrt();
            span = span.min(((flight.clearance - sketch.opening) / speed).max(period));
        }
        let decision = self.helm.fire(Hold::SURFACE_RETROGRADE, 0.0, span);
        Ok(self.go_on(Phase::Fall(Some(ignition).filter(|_| span == wait)), decision))
    }

    fn meet(&mut self, target: BodyId, docks: bool) -> Decided {
        let start = &self.rehearsal(Some(target))?;
        if start.view().assembly(self.ship).contains(&target) {
            return Ok(Decision::Done);
        }
        let (meeting, metres) =
            (Meeting { start, target, engine: None }, start.view().units().metres().unwrap_or(1.0));
        if let Phase::Close(arrival) = self.notes.phase {
            return Ok(
                self.make(Phase::Start, meeting.match_velocity(arrival.max(self.now))?.maneuver)
            );
        }
        let (state, hulls) = (
            start.state(target)?,
            start.properties(self.ship)?.radius + start.properties(target)?.radius,
        );
        let [far, near] = GAPS.map(|gap| gap / metres);
        let (gap, is_at_rest) =
            (state.position.length() - hulls, state.velocity.length() < AT_REST / metres);
        if is_at_rest && gap < 2.0 * if docks { near } else { far } {
            self.helm.edits.extend(docks.then_some(Edit::Join(self.ship, target)));
            return Ok(Decision::Done);
        }
        // A long burn ends off the mark, so the craft first stops well short.
        let (found, arrival) = meeting
            .intercept(hulls + if docks && gap < 4.0 * far { near } else { far }.max(gap * 1e-3))?;
        Ok(self.make(Phase::Close(arrival), found.maneuver))
    }

    fn keep(&mut self, altitude: f64, margin: f64) -> Decided {
        let start = &self.rehearsal(None)?;
        let primary = start.primary()?;
        let radius =
            Arrival { target: primary, altitude, inclination: None, engine: None }.radius(start)?;
        let lap = Lap::of(start, primary).ok().filter(|lap| lap.is_near(radius));
        let Some(lap) = lap else {
            let found =
                Reshaper { start, primary, engine: None }.toward_circle(radius, 0.005 * radius)?;
            return match found.filter(|_| self.notes.burns <= MOST_BURNS) {
                Some(found) => Ok(self.make(Phase::Start, found.maneuver)),
                None => Err(FlightError::Stuck),
            };
        };
        self.notes.burns = 0;
        let room = lap.room(radius, margin);
        // It looks again when most of the room should be gone, but never after a much longer wait than the last.
        let wait = match self.notes.phase {
            Phase::Keep(then, mean) => {
                (self.now - then).as_secs() * (0.7 * room / (mean - lap.mean).max(0.0)).min(3.0)
            }
            _ => 0.0,
        };
        if room > 0.02 * margin {
            let decision = self.helm.wait(lap.period * (wait / lap.period).round().max(1.0));
            return Ok(self.go_on(Phase::Keep(self.now, lap.mean), decision));
        }
        let burns = lap.mend(start, radius, margin)?;
        let decision =
            burns.into_iter().fold(self.helm.wait(lap.period), |_, burn| self.helm.make(burn));
        Ok(self.go_on(Phase::Start, decision))
    }
}
