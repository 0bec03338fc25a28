//! Down to the ground.
//!
//! The craft falls until a moment that is chosen by flying sketches from each of some dozens. From
//! then on it brakes: upward as much as the ground below and ahead asks for, and with the rest of its
//! thrust against its speed over the ground.

use bevy::math::DVec3;

use super::burn::{Aimed, Corrected, Guess, correct};
use super::leg::{Ends, cheapest, hohmann_time, prograde, steps};
use super::rehearsal::{Rehearsal, seconds};
use super::reshape::Reshaper;
use super::sketch::{Flight, Flyer, Order, Sketch};
use crate::engine::{BodyId, EventKind, FlightError, Site};
use crate::orbit::{Apsis, Maneuver, StateVector};
use crate::units::WorldTime;

/// The craft touches down at this share of its landing speed, and a sketch must at under the second.
const TOUCH: f64 = 0.12;
const SOFT: f64 = 0.25;

/// The share of its thrust beyond its weight that a craft plans to brake its fall with.
const BRAKING: f64 = 0.75;

/// Sketches have this share of the real thrust, so that the real flight has some in hand.
const DERATING: f64 = 0.94;

/// A landing within this share of the radius is at its site, and one within the second will do.
pub const NEAR: [f64; 2] = [2e-5, 2e-3];

const MOST_STEPS: usize = 3000;

#[derive(Clone)]
pub struct Descent<'a> {
    pub sketch: Sketch<'a>,
    pub site: Option<Site>,
    pub landing_speed: f64,
}

/// How a sketch ends.
#[derive(Clone, Copy)]
pub struct Touchdown {
    /// The seconds from now at which it begins to brake.
    pub ignition: f64,
    pub delta_v: f64,
    pub speed: f64,
    /// Whether its fuel has run out.
    pub is_dry: bool,
    /// What it is ranked by: its delta-v, and far more for a hard landing or a wrong place.
    cost: f64,
}

impl Descent<'_> {
    /// The level offset from a craft to its site.
    pub fn to_site(&self, flyer: &Flyer) -> Option<DVec3> {
        let (site, globe, turn) =
            (self.site?, &self.sketch.globe, self.sketch.orientation(flyer.seconds));
        let (up, _) = globe.locate(turn.conjugate() * flyer.state.position);
        let chord = turn * (globe.position_along(site.up(), 0.0) - globe.position_along(up, 0.0));
        Some(chord.reject_from(flyer.state.position).normalize_or_zero() * chord.length())
    }

    /// The order for a craft that only falls: engines first, for a time in which it stays clear.
    pub fn fall(&self, flight: &Flight) -> Order {
        let speed = flight.velocity.length();
        let gap = flight.clearance.max(0.0)
            / ((-flight.climb).max(0.0)
                + 0.1 * speed
                + (flight.gravity * flight.clearance.abs()).sqrt() / 8.0);
        let period = self.sketch.period(flight.push);
        let longest = if flight.drag.length() > 0.01 * flight.gravity { 1.0 } else { 8.0 } * period;
        let direction =
            -(flight.velocity - flight.up * self.landing_speed).normalize_or(-flight.up);
        Order { direction, throttle: 0.0, seconds: (gap / 6.0).max(period / 20.0).min(longest) }
    }

    /// The order for a craft that brakes.
    pub fn brake(&self, flyer: &Flyer, flight: &Flight) -> Order {
        let Flight { up, climb, gravity, push, .. } = *flight;
        if push == 0.0 {
            return self.fall(flight);
        }
        let (sketch, touch) = (&self.sketch, TOUCH * self.landing_speed);
        let (level, height) = (flight.velocity - up * climb, flight.clearance.max(0.0));
        let sideways = (push * push - gravity * gravity).max(0.1 * push * push).sqrt();
        let braking = (BRAKING * (push - gravity)).max(0.05 * gravity);
        let offset = self.to_site(flyer);
        let range = offset.map_or(0.0, DVec3::length);
        let mut stopping = (level.length() / sideways).max((2.0 * range / sideways).sqrt());

        let (longest, shortest) = (sketch.period(push), touch / (4.0 * gravity.max(braking)));
        let falling = height / ((-climb).max(0.0) + (gravity * height).sqrt() / 2.0 + touch);
        let seconds = (falling / 10.0).max(shortest.min(longest)).min(longest);
        let lag = (3.0 * seconds).max(2.0 * sketch.turn_time);
        let mut across = match offset {
            None => -level / lag,
            Some(offset) => {
                // It comes to rest over the site under an acceleration that changes evenly.
                let closing = level.dot(offset) / (range * range);
                let unhurried = (12.0 * range / sideways).sqrt();
                let time = if closing > 0.0 { unhurried.min(2.0 / closing) } else { unhurried }
                    .max(4.0 * lag);
                stopping =
                    stopping.max(if range > NEAR[0] * sketch.globe.radius { time } else { 0.0 });
                offset * (6.0 / (time * time)) - level * (4.0 / time)
            }
        } - flight.drag.reject_from_normalized(up);
        if across.dot(level) > 0.0 && offset.is_none() {
            // The air is braking it already.
            across = DVec3::ZERO;
        }

        // It brakes its fall ever more gently, to the speed of touchdown a little above the ground.
        let flare = braking * sketch.turn_time.max(2.0 * shortest);
        let rush =
            (flare * flare + 2.0 * braking * (height - 4.0 * touch * seconds).max(0.0)).sqrt();
        let sink = touch + rush - flare;
        let slowing = braking * (1.0 - flare / rush) * (-climb / sink).clamp(0.0, 1.2);
        let mut rise = slowing - (sink + climb) / (2.5 * seconds);
        let reach = (0.6 * level.length() * stopping).max(range);
        if level.length() > touch / 2.0 || range > NEAR[0] * sketch.globe.radius {
            // It stays over the ground ahead until it has stopped.
            let ahead = offset.unwrap_or(level).normalize_or_zero() * reach;
            let clearance = |share: f64| {
                let place = (flyer.state.position + ahead * share).normalize() * flight.distance;
                sketch.clearance(place, flyer.seconds)
            };
            let time = stopping + 2.0 * lag;
            for share in [0.1, 0.25, 0.45, 0.7, 1.0] {
                let room =
                    clearance(share).min(height) - (0.05 * reach).min(5e-4 * sketch.globe.radius);
                let time = (time * (1.0 - (1.0 - 0.9 * share).sqrt()) / 0.68).max(2.0 * lag);
                rise = rise.max(-2.0 * (room + climb * time) / (time * time));
            }
        }
        let mut upward = (rise + flight.weight - flight.drag.dot(up)).clamp(0.0, push);
        // The nose comes up as the speed over the ground dies away.
        let rest = 1.0 - (across.length() / push).min(1.0);
        upward = upward.max((3.0 * rest * rest * across.length()).min(gravity));
        across = across
            .clamp_length_max((push * push - upward * upward).max(0.0).sqrt().max(0.2 * push));
        let wanted = across + up * upward;
        let upright = (gravity * rest * rest * rest * rest - upward).max(0.02 * gravity);
        let direction = (wanted + up * upright).normalize();
        let nose = if sketch.turn_time == 0.0 { direction } else { flyer.nose };
        let aimed = wanted.dot(nose) * nose.dot(direction).max(0.0);
        let throttle = (if nose.dot(up) > 0.7 { aimed.max(upward / nose.dot(up)) } else { aimed }
            / push)
            .clamp(0.0, 1.0);
        Order { direction, throttle: if throttle > 1e-4 { throttle } else { 0.0 }, seconds }
    }

    fn try_out(&self, mut flyer: Flyer) -> Touchdown {
        let (sketch, ignition) = (&self.sketch, flyer.seconds);
        let mut flight = sketch.read(&flyer);
        for _ in 0..MOST_STEPS {
            if flight.clearance <= 0.0 {
                break;
            }
            flyer = sketch.step(&flyer, &flight, self.brake(&flyer, &flight));
            flight = sketch.read(&flyer);
        }
        let (left, orbital) =
            (sketch.rocket.delta_v(flyer.burnt), (sketch.gm / sketch.globe.radius).sqrt());
        let delta_v =
            Some(sketch.rocket.delta_v(0.0) - left).filter(|it| it.is_finite()).unwrap_or(0.0);
        let speed = if flight.clearance <= 0.0 { flight.velocity.length() } else { orbital };
        let miss = self.to_site(&flyer).map_or(0.0, |it| it.length() / sketch.globe.radius);
        let faults = [
            speed / self.landing_speed - SOFT,
            (speed / self.landing_speed - 0.9) * 10.0,
            (miss / NEAR[0] - 2.0) / 1e3,
        ];
        let cost = faults
            .iter()
            .filter(|&&fault| fault > 0.0)
            .fold(delta_v, |sum, fault| sum + orbital * (1.0 + fault));
        Touchdown { ignition, delta_v, speed, is_dry: left == 0.0, cost }
    }

    /// The best moment to begin braking, for a craft that falls from this state.
    pub fn choose(&self, mut flyer: Flyer) -> Touchdown {
        let weak = Self { sketch: self.sketch.derated(DERATING), ..*self };
        let (sketch, mut path, mut has_sunk) = (&weak.sketch, Vec::new(), false);
        let mut flight = sketch.read(&flyer);
        for _ in 0..4 * MOST_STEPS {
            path.push(flyer);
            let next = sketch.step(&flyer, &flight, weak.fall(&flight));
            let later = sketch.read(&next);
            let is_past = match weak.to_site(&next) {
                Some(offset) => {
                    offset.dot(later.velocity) < 0.0 && offset.length() < 0.3 * sketch.globe.radius
                }
                None => has_sunk && later.climb > 0.0,
            };
            if later.clearance <= 0.0 || (is_past && later.drag.length() < 0.01 * later.gravity) {
                break;
            }
            has_sunk |= later.climb < 0.0;
            (flyer, flight) = (next, later);
        }
        let (end, shortest) = (flyer.seconds, sketch.period(flight.push) / 4.0);
        let longest =
            6.0 * (sketch.gm / sketch.globe.radius).sqrt() / flight.push.max(flight.gravity);
        let before =
            |lead: f64| path.partition_point(|it| it.seconds < end - lead).min(path.len() - 1);
        let leads = core::iter::successors(Some(shortest), |lead| {
            Some(lead * 1.3).filter(|&it| it < longest)
        });
        let mut places = Vec::from_iter(leads.map(before));
        places.dedup();
        let attempt = |at: usize| (at, weak.try_out(path[at]));
        let better = |a: &(usize, Touchdown), b: &(usize, Touchdown)| a.1.cost.total_cmp(&b.1.cost);
        let rough = places.into_iter().map(attempt).min_by(better).unwrap_or_else(|| attempt(0));
        let lead = end - rough.1.ignition;
        let mut places = Vec::from_iter(steps(0.78 * lead, 0.48 * lead, 10).map(before));
        places.dedup();
        places.into_iter().map(attempt).chain([rough]).min_by(better).unwrap_or(rough).1
    }

    /// The distance from the centre that a craft in orbit lowers its periapsis to.
    pub fn periapsis(&self) -> f64 {
        let globe = &self.sketch.globe;
        let has_thick_air = globe.radius + self.sketch.safe_altitude > globe.outer_radius();
        if has_thick_air {
            globe.radius * globe.roundness()
        } else {
            globe.outer_radius() + 1e-3 * globe.radius
        }
    }

    /// The manoeuvre that leaves orbit, unless the craft is on its way down already.
    pub fn leave_orbit(
        &self,
        start: &Rehearsal,
    ) -> Result<Option<Corrected<StateVector>>, FlightError> {
        let (primary, radius) = (self.sketch.planet, self.sketch.globe.radius);
        let (conic, reshaper) = (start.conic(primary)?, Reshaper { start, primary, engine: None });
        let (elements, edge) =
            (conic.elements(), start.view().sphere_radius(primary).unwrap_or(f64::INFINITY));
        if elements.periapsis()
            < self.periapsis().max(self.sketch.globe.outer_radius()) + 2e-3 * radius
            && (self.site.is_none() || elements.periapsis() < radius)
        {
            Ok(None)
        } else if elements.apoapsis().is_none_or(|apoapsis| apoapsis > 0.9 * edge) {
            reshaper.at_apsis(Apsis::Periapsis, None).map(Some)
        } else if let Some(site) = self.site {
            self.aim_at(site, start).map(Some)
        } else if elements.eccentricity() < 0.02 {
            reshaper.soon(self.periapsis()).map(Some)
        } else {
            reshaper.at_apsis(Apsis::Apoapsis, Some(self.periapsis())).map(Some)
        }
    }

    /// The manoeuvre that passes low over a site or, through air, falls on it. It waits up to a day for the site to come round.
    fn aim_at(&self, site: Site, start: &Rehearsal) -> Result<Corrected<StateVector>, FlightError> {
        let (sketch, own) = (&self.sketch, start.conic(self.sketch.planet)?);
        let (globe, lap) = (&sketch.globe, own.period().ok_or(FlightError::NotInOrbit)?);
        let falls = self.periapsis() <= globe.radius;
        let height = if falls {
            globe.height(site.up())
        } else {
            self.periapsis() - globe.radius * globe.roundness() + 2e-3 * globe.radius
        };
        let place = globe.position(site.with_height(height));
        let ends = Ends {
            gm: sketch.gm,
            from: &|time| own.state_after(time),
            to: &|time| {
                let position = sketch.orientation(time) * place;
                StateVector::new(position, sketch.spin.cross(position))
            },
            cost: &|leaving, arriving| {
                leaving.length() + if falls { 0.0 } else { arriving.length() }
            },
            safe_radius: f64::INFINITY,
            earliest: start.head_start() + lap / 12.0,
        };
        let laps = (core::f64::consts::TAU / (sketch.spin.length() * lap)).clamp(1.0, 30.0).ceil();
        let route = prograde(&own);
        let half = hohmann_time(sketch.gm, own.elements().semi_major_axis(), place.length());
        let departures = steps(ends.earliest, (laps + 1.0) * lap, 24 * (laps as u32 + 1));
        // A fall through air is kept steep enough not to end far short of where it is aimed.
        let shares = if falls { [0.45, 0.55, 0.65] } else { [0.5, 0.7, 0.9] };
        let legs = departures
            .flat_map(|it| shares.map(|share| ends.leg(it, it + share * half, route)))
            .flatten();
        let leg = cheapest(legs).ok_or(FlightError::NoWay)?;
        let leg = if falls { leg } else { ends.polish(leg, [lap / 48.0, half / 20.0]) };
        let (at, state) = (start.now() + seconds(leg.departure), own.state_after(leg.departure));
        let aim = Over {
            planet: sketch.planet,
            place,
            falls,
            time: start.now() + seconds(leg.arrival + if falls { lap } else { 0.0 }),
        };
        correct(
            start,
            Guess { at, change: leg.leaving, state, may_slide: falls, engine: None },
            &aim,
        )
    }
}

/// A place in a planet's axes to be at, at a time or else as the craft hits the ground.
struct Over {
    planet: BodyId,
    place: DVec3,
    falls: bool,
    time: WorldTime,
}

impl Aimed for Over {
    type Outcome = StateVector;

    /// The craft's state in the planet's axes.
    fn fly(&self, trial: &mut Rehearsal, _: Maneuver) -> Result<StateVector, FlightError> {
        trial.fly_until(self.time, |event| event.kind == EventKind::Impact && self.falls)?;
        let back = trial
            .view()
            .body(self.planet)
            .ok_or(FlightError::NoBody)?
            .axes()
            .orientation
            .conjugate();
        trial.state(self.planet).map(|it| StateVector::new(back * it.position, back * it.velocity))
    }

    fn residual(&self, state: &StateVector, _: &StateVector) -> DVec3 {
        let miss = (state.position - self.place) / self.place.length();
        let (first, second) = self.place.normalize().any_orthonormal_pair();
        if self.falls { DVec3::new(miss.dot(first), miss.dot(second), 0.0) } else { miss }
    }

    fn tolerances(&self) -> (f64, f64) {
        (NEAR[0] / 4.0, NEAR[1] / 2.0)
    }
}
