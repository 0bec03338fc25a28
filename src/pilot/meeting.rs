//! Meeting another craft around the same primary.

use bevy::math::DVec3;

use super::burn::{Corrected, Guess, correct};
use super::leg::{Ends, Leg, cheapest, prograde, repeat_time, steps};
use super::rehearsal::{Rehearsal, seconds};
use super::reshape::Relative;
use super::rocket::Rocket;
use crate::engine::{BodyId, Edit, Event, EventKind, FlightError, Watch};
use crate::orbit::{Branch, StateVector, Thrust};
use crate::units::WorldTime;

/// The longest flight to a meeting, in orbits. One of several orbits changes the phase cheaply.
const MOST_LAPS: f64 = 8.0;

/// A whole window's wait, or the longest flight, must save this share of the orbital speed.
const IMPATIENCE: f64 = 1e-3;

/// Within this share of the orbit's radius, a craft goes straight for its target.
const CLOSE: f64 = 2e-3;

pub struct Meeting<'a> {
    pub start: &'a Rehearsal,
    pub target: BodyId,
    pub engine: Option<Thrust>,
}

impl Meeting<'_> {
    /// The manoeuvre that brings the craft to this distance short of the target, and when it is there.
    pub fn intercept(
        &self,
        distance: f64,
    ) -> Result<(Corrected<StateVector>, WorldTime), FlightError> {
        let (start, primary) = (self.start, self.start.primary()?);
        if start.view().world_below(self.target) != Some(primary) || start.gm(self.target)? > 0.0 {
            return Err(FlightError::OutOfReach);
        }
        let (own, theirs) = (start.conic(primary)?, start.conic_of(self.target, primary)?);
        let safe_radius = start.safe_radius(primary)?;
        let lap = own.period().ok_or(FlightError::NotInOrbit)?;
        let their_lap = theirs.period().filter(|_| theirs.elements().periapsis() > safe_radius);
        let their_lap =
            their_lap.ok_or_else(|| FlightError::Other("its target is not in orbit".into()))?;
        let (gap, speed) = (start.state(self.target)?.position, own.state().velocity.length());
        let is_close = gap.length() < CLOSE * own.state().position.length();
        let rocket = Rocket::of(start.view(), start.ship, self.engine, 0.0);
        let burning = rocket.seconds_for(0.0, if is_close { 0.005 } else { 0.1 } * speed);
        let ends = Ends {
            gm: own.gm(),
            from: &|time| own.state_after(time),
            to: &|time| theirs.state_after(time),
            cost: &|leaving, arriving| leaving.length() + arriving.length(),
            safe_radius,
            earliest: start.head_start() + burning + lap / 500.0,
        };
        let route = prograde(&own);
        let leg = if is_close {
            let flight = (lap / 20.0).max(2.0 * ends.earliest).min(0.4 * lap);
            ends.leg(ends.earliest, ends.earliest + flight, route)
        } else {
            let (span, mean) = (repeat_time(lap, their_lap), (lap + their_lap) / 2.0);
            let ends = &ends;
            let mut legs =
                Vec::from_iter(steps(ends.earliest, span, 48).zip(0..).flat_map(
                    |(departure, slot)| {
                        // The phases of the slots are spread, whatever the span is in orbits.
                        let departure = departure + lap * (f64::from(slot) * 0.382).fract();
                        cheapest(steps(0.3 * mean, MOST_LAPS * mean, 48).flat_map(move |flight| {
                            let laps = (flight / mean) as u32;
                            let branches = [Branch::Low, Branch::High]
                                .into_iter()
                                .take(if laps == 0 { 1 } else { 2 });
                            branches.filter_map(move |it| {
                                ends.leg(
                                    departure,
                                    departure + flight,
                                    route.with_revolutions(laps, it),
                                )
                            })
                        }))
                    },
                ));
            legs.sort_by(|a, b| a.cost.total_cmp(&b.cost));
            let polished =
                legs.into_iter().take(8).map(|leg| ends.polish(leg, [lap / 16.0, mean / 16.0]));
            let wait =
                |leg: &Leg| leg.cost + IMPATIENCE * speed * leg.arrival / (span + MOST_LAPS * mean);
            polished.min_by(|a, b| wait(a).total_cmp(&wait(b)))
        };
        let leg = leg.ok_or(FlightError::NoWay)?;
        rocket.afford(leg.cost)?;
        let arrival = start.now() + seconds(leg.arrival);
        let side = if is_close { gap } else { -leg.arriving };
        let place = Some((arrival, side.normalize_or(DVec3::X) * distance));
        let size = own.state().position.length();
        let aim = Relative {
            origin: self.target,
            place,
            tolerances: (1e-3 * distance + 1e-10 * size, CLOSE * size / 2.0),
        };
        let (at, state) = (start.now() + seconds(leg.departure), own.state_after(leg.departure));
        Ok((
            correct(
                start,
                Guess { at, change: leg.leaving, state, may_slide: false, engine: self.engine },
                &aim,
            )?,
            arrival,
        ))
    }

    /// When the craft is next closest to the target, within an orbit, or else as soon as it can burn.
    pub fn closest(&self) -> Result<WorldTime, FlightError> {
        let (mut trial, soon) =
            (self.start.clone(), self.start.now() + seconds(self.start.head_start()));
        let lap = trial
            .primary()
            .and_then(|it| trial.conic(it))
            .ok()
            .and_then(|it| it.period())
            .unwrap_or(0.0);
        trial.edit(Edit::Watch(trial.ship, Watch::Approach(self.target)))?;
        let is_closest =
            |event: &Event| event.kind == EventKind::ClosestApproach && event.time > soon;
        Ok(trial.fly_until(soon + seconds(lap), is_closest)?.map_or(soon, |event| event.time))
    }

    /// The manoeuvre around a time after which the craft has the target's velocity.
    pub fn match_velocity(&self, at: WorldTime) -> Result<Corrected<StateVector>, FlightError> {
        let mut then = self.start.clone();
        then.coast_to(at)?;
        let gap = then.state(self.target)?;
        let state = then.primary().and_then(|primary| then.state(primary)).unwrap_or(gap);
        let speed = state.velocity.length();
        let aim =
            Relative { origin: self.target, place: None, tolerances: (1e-8 * speed, 1e-4 * speed) };
        correct(
            self.start,
            Guess { at, change: -gap.velocity, state, may_slide: false, engine: self.engine },
            &aim,
        )
    }
}
