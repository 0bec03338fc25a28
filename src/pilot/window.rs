//! Searching conics for the times at which to leave for another body.

use core::f64::consts::TAU;

use bevy::math::DVec3;

use super::burn::Guess;
use super::leg::{Ends, Leg, cheapest, hohmann_time, prograde, repeat_time, steps};
use super::rehearsal::{Rehearsal, seconds};
use super::rocket::Rocket;
use crate::engine::{BodyId, FlightError};
use crate::orbit::{Conic, StateVector, Thrust, rotation};
use crate::units::WorldTime;

/// The departures that a window is sampled at, and the most that are corrected in turn.
const SLOTS: u32 = 36;
const MOST_GUESSES: usize = 4;

/// Waiting through a whole window must save this share of the cost.
const IMPATIENCE: f64 = 0.03;

/// The flight times that are tried, as shares of Hohmann's.
const FLIGHTS: [f64; 3] = [0.75, 0.92, 1.1];

/// A departure that conics suggest.
#[derive(Clone, Copy)]
pub struct Window {
    time: WorldTime,
    pub flight: f64,
    /// The velocity to leave the primary with, or else `None` for a leg around the primary itself.
    escape: Option<DVec3>,
    cost: f64,
}

fn period(conic: &Conic) -> Result<f64, FlightError> {
    conic.period().ok_or(FlightError::NotInOrbit)
}

/// The cost of going between a circular orbit and a hyperbola whose plane is tilted against it.
fn escape_cost(gm: f64, radius: f64, excess: DVec3, normal: DVec3) -> f64 {
    let (circular, sin) = ((gm / radius).sqrt(), excess.normalize_or_zero().dot(normal));
    let fast = (excess.length_squared() + 2.0 * gm / radius).sqrt();
    (fast * fast + circular * circular - 2.0 * fast * circular * (1.0 - sin * sin).max(0.0).sqrt())
        .sqrt()
}

/// Keeps the slots that are cheaper than both of their neighbours, cheapest first.
fn troughs<T: Copy>(slots: &[Option<T>], cost: impl Fn(&T) -> f64) -> Vec<(usize, T)> {
    let biased = |at: usize| {
        let slot = slots.get(at).and_then(Option::as_ref);
        slot.map_or(f64::INFINITY, |it| {
            cost(it) * (1.0 + IMPATIENCE * at as f64 / slots.len() as f64)
        })
    };
    let is_trough =
        |&at: &usize| biased(at) < biased(at.wrapping_sub(1)) && biased(at) <= biased(at + 1);
    let mut found = Vec::from_iter((0..slots.len()).filter(is_trough));
    found.sort_by(|&a, &b| biased(a).total_cmp(&biased(b)));
    found.into_iter().filter_map(|at| Some((at, slots[at]?))).take(MOST_GUESSES).collect()
}

/// The hyperbola from a place that leaves with this velocity (Battin, *An Introduction to the
/// Mathematics and Methods of Astrodynamics*, §6.8). Returns its velocity there.
fn hyperbola(gm: f64, position: DVec3, excess: DVec3) -> DVec3 {
    let (out, away, half) =
        (position.normalize(), excess.normalize_or_zero(), excess.length() / 2.0);
    let mean = (gm / (position.length() * (1.0 + out.dot(away))) + half * half).sqrt();
    away * (mean + half) + out * (mean - half)
}

pub struct Search<'a> {
    start: &'a Rehearsal,
    target: BodyId,
    engine: Option<Thrust>,
    primary: BodyId,
    /// The periapsis at the target, from its centre.
    radius: f64,
    /// The seconds that the craft needs before the middle of its burn.
    lead: f64,
}

impl<'a> Search<'a> {
    pub fn new(
        start: &'a Rehearsal,
        target: BodyId,
        radius: f64,
        engine: Option<Thrust>,
    ) -> Result<Self, FlightError> {
        let primary = start.primary()?;
        let speed = start.state(primary)?.velocity.length();
        let burning =
            Rocket::of(start.view(), start.ship, engine, 0.0).seconds_for(0.0, 0.3 * speed);
        let lead = start.head_start() + burning + period(&start.conic(primary)?)? / 50.0;
        Ok(Self { start, target, engine, primary, radius, lead })
    }

    /// A few departures, cheapest first.
    pub fn windows(&self) -> Result<Vec<Window>, FlightError> {
        let [above, theirs] =
            [self.primary, self.target].map(|body| self.start.view().primary(body));
        let mut windows = match theirs {
            _ if above == Some(self.target) => self.return_windows(),
            Some(centre) if centre == self.primary => self.moon_windows(),
            Some(star) if above == theirs && self.primary != self.target => {
                self.planet_windows(star)
            }
            _ => Err(FlightError::OutOfReach),
        }?;
        windows.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        Ok(windows)
    }

    fn capture_cost(&self, excess: DVec3) -> f64 {
        escape_cost(self.start.gm(self.target).unwrap_or(0.0), self.radius, excess, DVec3::ZERO)
    }

    /// Calls back with the ends of a leg from the craft to a moon, as a rehearsal has them now.
    fn toward_moon<T>(
        &self,
        at: &Rehearsal,
        with: impl FnOnce(&Ends, &Conic) -> T,
    ) -> Result<T, FlightError> {
        let (own, moon) = (at.conic(self.primary)?, at.conic_of(self.target, self.primary)?);
        let ends = Ends {
            gm: own.gm(),
            from: &|time| own.state_after(time),
            to: &|time| moon.state_after(time),
            cost: &|leaving, arriving| leaving.length() + self.capture_cost(arriving),
            safe_radius: self.start.safe_radius(self.primary)?,
            earliest: self.lead - (at.now() - self.start.now()).as_secs().min(self.lead),
        };
        Ok(with(&ends, &own))
    }

    /// The craft's orbit may turn while it waits, so each slot is read from a rehearsal.
    fn moon_windows(&self) -> Result<Vec<Window>, FlightError> {
        let (own, moon) =
            (self.start.conic(self.primary)?, self.start.conic_of(self.target, self.primary)?);
        let (lap, span) = (period(&own)?, repeat_time(period(&own)?, period(&moon)?));
        let (mut coasting, mut samples, mut slots) = (self.start.clone(), Vec::new(), Vec::new());
        let through = lap.min(4.0 * span / f64::from(SLOTS));
        for wait in steps(0.0, span, SLOTS) {
            if coasting.coast_to(self.start.now() + seconds(wait)).is_err()
                || coasting.primary() != Ok(self.primary)
            {
                break;
            }
            slots.push(self.toward_moon(&coasting, |ends, own| {
                cheapest(steps(ends.earliest, through, 16).flat_map(|departure| {
                    let near = (ends.from)(departure).position.length();
                    let rough = hohmann_time(ends.gm, near, moon.elements().semi_major_axis());
                    let half =
                        hohmann_time(ends.gm, near, (ends.to)(departure + rough).position.length());
                    FLIGHTS.into_iter().filter_map(move |share| {
                        ends.leg(departure, departure + share * half, prograde(own))
                    })
                }))
            })?);
            samples.push(coasting.clone());
        }
        let polish = |(at, leg): (usize, Leg)| {
            let first = [through / 32.0, (leg.arrival - leg.departure) / 12.0];
            let leg = self.toward_moon(&samples[at], |ends, _| ends.polish(leg, first))?;
            let (time, flight) =
                (samples[at].now() + seconds(leg.departure), leg.arrival - leg.departure);
            Ok(Window {
                time,
                flight,
                escape: None,
                cost: leg.cost * (1.0 + IMPATIENCE * at as f64 / f64::from(SLOTS)),
            })
        };
        troughs(&slots, |leg| leg.cost).into_iter().map(polish).collect()
    }

    fn planet_windows(&self, star: BodyId) -> Result<Vec<Window>, FlightError> {
        let (start, own) = (self.start, self.start.conic(self.primary)?);
        let (home, away) =
            (start.conic_of(self.primary, star)?, start.conic_of(self.target, star)?);
        let (parking, normal) =
            (own.elements().semi_major_axis(), own.normal().unwrap_or_default());
        let (span, drift) = (repeat_time(period(&home)?, period(&away)?), self.precession(&own)?);
        let precesses = drift.length() * span > 1.0;
        let cost = |leaving, arriving, normal| {
            escape_cost(own.gm(), parking, leaving, normal) + self.capture_cost(arriving)
        };
        // An orbit that precesses will at some time be as near to a direction as its inclination allows.
        let nearest = |leaving: DVec3| {
            let (pole, away) = (drift.normalize_or_zero(), leaving.normalize_or_zero());
            let sin = pole.dot(away).abs() * pole.dot(normal).abs()
                - pole.cross(away).length() * pole.cross(normal).length();
            if precesses { away * sin.max(0.0) } else { normal }
        };
        let ends = Ends {
            gm: start.gm(star)?,
            from: &|time| home.state_after(time),
            to: &|time| away.state_after(time),
            cost: &|leaving, arriving| cost(leaving, arriving, nearest(leaving)),
            safe_radius: start.safe_radius(star)?,
            earliest: self.lead + period(&own)? / 2.0,
        };
        let half = hohmann_time(
            ends.gm,
            home.elements().semi_major_axis(),
            away.elements().semi_major_axis(),
        );
        let route = prograde(&home);
        let slot = |departure| {
            cheapest(
                FLIGHTS
                    .into_iter()
                    .filter_map(|it| ends.leg(departure, departure + it * half, route)),
            )
        };
        let slots = Vec::from_iter(steps(ends.earliest, span, SLOTS).map(slot));
        let mut found = troughs(&slots, |leg| leg.cost);
        let dearest = found.first().map_or(0.0, |first| 1.5 * first.1.cost);
        found.retain(|it| it.1.cost <= dearest);
        let polish = |(_, leg)| {
            let mut leg = ends.polish(leg, [span / f64::from(2 * SLOTS), half / 12.0]);
            if precesses {
                let cycle = (TAU / drift.length()).min(span / 6.0);
                let (mut near, from) =
                    (start.clone(), (leg.departure - cycle / 2.0).max(ends.earliest));
                near.coast_to(start.now() + seconds(from))?;
                let normal = near.conic(self.primary)?.normal().unwrap_or_default();
                let arrivals = steps(leg.arrival - half / 10.0, half / 4.0, 5);
                let legs = steps(from, cycle, 5 * SLOTS)
                    .flat_map(|it| arrivals.clone().map(move |arrival| (it, arrival)));
                let legs =
                    legs.filter_map(|(departure, arrival)| ends.leg(departure, arrival, route));
                let then = |it: &Leg| rotation(drift * (it.departure - from)) * normal;
                leg = cheapest(
                    legs.map(|it| Leg { cost: cost(it.leaving, it.arriving, then(&it)), ..it }),
                )
                .unwrap_or(leg);
            }
            let (time, flight) =
                (start.now() + seconds(leg.departure), leg.arrival - leg.departure);
            Ok(Window { time, flight, escape: Some(leg.leaving), cost: leg.cost })
        };
        found.into_iter().map(polish).collect()
    }

    /// The angular velocity at which the primary's bulge turns the plane of an orbit.
    fn precession(&self, orbit: &Conic) -> Result<DVec3, FlightError> {
        let Some(((bulge, pole), normal)) = self.start.bulge(self.primary).zip(orbit.normal())
        else {
            return Ok(DVec3::ZERO);
        };
        let elements = orbit.elements();
        let width = elements.periapsis() * (1.0 + elements.eccentricity());
        Ok(pole * (-1.5 * TAU / period(orbit)? * bulge / (width * width) * pole.dot(normal)))
    }

    /// From a moon down to its planet.
    fn return_windows(&self) -> Result<Vec<Window>, FlightError> {
        let (own, moon) =
            (self.start.conic(self.primary)?, self.start.conic_of(self.primary, self.target)?);
        let (gm, normal) = (self.start.gm(self.target)?, own.normal().unwrap_or_default());
        let edge = self.start.view().sphere_radius(self.primary).unwrap_or(f64::INFINITY);
        let slot = |wait: f64| {
            let StateVector { position, velocity } = moon.state_after(wait);
            let (far, near, out) = (position.length(), self.radius, position.normalize());
            let climb = velocity.dot(out);
            let square = (climb * climb + 2.0 * gm * (1.0 / near - 1.0 / far))
                / (far * far / (near * near) - 1.0);
            let level = velocity - out * climb;
            let leaving = level.normalize() * square.sqrt() - level;
            // It has that velocity at the edge of the sphere, which it has not quite escaped by then.
            let excess = leaving
                * (1.0 - 2.0 * own.gm() / (edge * leaving.length_squared())).max(0.1).sqrt();
            let cost = escape_cost(own.gm(), own.elements().semi_major_axis(), excess, normal);
            let flight = hohmann_time(gm, near, far);
            Some(Window {
                time: self.start.now() + seconds(wait),
                flight,
                escape: Some(excess),
                cost,
            })
            .filter(|_| cost.is_finite())
        };
        let slots =
            Vec::from_iter(steps(self.lead + period(&own)? / 2.0, period(&moon)?, SLOTS).map(slot));
        Ok(troughs(&slots, |window| window.cost).into_iter().map(|it| it.1).collect())
    }

    /// The impulse for a window, from the craft's real orbit shortly before it. Returns the rehearsal then too.
    pub fn guess(&self, window: Window) -> Result<(Rehearsal, Guess), FlightError> {
        let (mut near, lap) = (self.start.clone(), period(&self.start.conic(self.primary)?)?);
        let share =
            if window.escape.is_some() { 0.5 } else { (window.flight / lap / 4.0).min(0.5) };
        near.coast_to(window.time - seconds(share * lap + self.lead))?;
        let (own, wait) = (near.conic(self.primary)?, (window.time - near.now()).as_secs());
        let safe = near.safe_radius(self.primary)?.min(own.elements().periapsis());
        let (departure, change) = match window.escape {
            Some(excess) => {
                let change = |time: f64| {
                    let StateVector { position, velocity } = own.state_after(time);
                    let leaving = hyperbola(own.gm(), position, excess);
                    let path = Conic::new(StateVector::new(position, leaving), own.gm()).ok()?;
                    (leaving.dot(position) >= 0.0 || path.elements().periapsis() >= safe)
                        .then_some((time, leaving - velocity))
                };
                let best = |from, span| {
                    steps(from, span, 24)
                        .filter_map(change)
                        .min_by(|a, b| a.1.length().total_cmp(&b.1.length()))
                };
                let (rough, _) = best(self.lead, lap).ok_or(FlightError::NoWay)?;
                best((rough - lap / 24.0).max(self.lead), lap / 12.0).ok_or(FlightError::NoWay)?
            }
            None => self
                .toward_moon(&near, |ends, own| {
                    let legs = steps(wait - share * lap, 2.0 * share * lap, 16)
                        .map(|it| it.max(self.lead));
                    let leg = cheapest(
                        legs.filter_map(|it| ends.leg(it, wait + window.flight, prograde(own))),
                    )?;
                    Some(ends.polish(leg, [share * lap / 16.0, window.flight / 50.0]))
                        .map(|leg| (leg.departure, leg.leaving))
                })?
                .ok_or(FlightError::NoWay)?,
        };
        let (at, state) = (near.now() + seconds(departure), own.state_after(departure));
        Ok((near, Guess { at, change, state, may_slide: true, engine: self.engine }))
    }
}
