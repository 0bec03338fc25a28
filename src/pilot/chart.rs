//! A craft's future as a map draws it: in one patch for each sphere of influence.

use core::f64::consts::TAU;

use bevy::math::DVec3;

use super::rehearsal::{Rehearsal, seconds};
use crate::engine::{BodyId, Edit, Engine, Event, EventKind, FlightError, Watch};
use crate::orbit::StateVector;
use crate::units::WorldTime;

/// The radians by which the path may turn between points.
const BEND: f64 = 0.03;

/// A path that leaves for ever ends at this many times the distance at which its patch began: for
/// the first patch, and for a later one.
const ESCAPE: [f64; 2] = [30.0, 1.5];

const MOST_POINTS: usize = 6000;
const MOST_PATCHES: usize = 5;

/// The part of a path around one primary, relative to that.
pub struct Patch {
    pub primary: BodyId,
    /// Where the primary is, when the craft is nearest to it, from itself and from each body in its chain of primaries.
    pub origins: Vec<(BodyId, DVec3)>,
    /// There is at least one.
    pub points: Vec<(WorldTime, StateVector)>,
    /// The apsides and the impact, with states relative to the primary.
    pub marks: Vec<Event>,
}

/// The closest approach to the target.
#[derive(Clone, Copy)]
pub struct Approach {
    pub time: WorldTime,
    pub patch: usize,
    /// The craft and the target relative to the primary of that patch.
    pub places: [DVec3; 2],
}

#[derive(Default)]
pub struct Chart {
    pub patches: Vec<Patch>,
    pub approach: Option<Approach>,
}

/// How far the charting has come.
struct Tally {
    /// The radians flown since the last manoeuvre or change of primary.
    turned: f64,
    /// The least distance from the primary in this patch.
    nearest: f64,
    count: usize,
}

impl Chart {
    /// Copies the world, and returns the work of charting a craft's path through its plan and one
    /// orbit more, as if its throttle were closed now. Call that until it gives the chart.
    pub fn begin(
        engine: &Engine,
        ship: BodyId,
        target: Option<BodyId>,
    ) -> impl FnMut() -> Option<Self> + use<> {
        let target = target.filter(|&target| target != ship);
        let mut flight = Rehearsal::new(engine, ship, target).and_then(|mut flight| {
            flight.report_apsides();
            target
                .map(|target| flight.edit(Edit::Watch(ship, Watch::Approach(target))))
                .transpose()?;
            Ok(flight)
        });
        let (mut chart, mut tally) =
            (Self::default(), Tally { turned: 0.0, nearest: f64::INFINITY, count: 0 });
        move || {
            // A path that ends in an impact, or that is too long to compute, is drawn as far as it goes.
            let goes_on = flight
                .as_mut()
                .is_ok_and(|flight| chart.fly_on(flight, &mut tally).unwrap_or(false));
            (!goes_on).then(|| core::mem::take(&mut chart))
        }
    }

    /// Whether half of its first patch has passed by a time.
    pub fn is_half_flown(&self, time: WorldTime) -> bool {
        self.patches.first().is_some_and(|patch| patch.points[patch.points.len() / 2].0 < time)
    }

    /// Charts one more point, and returns whether more are to come.
    fn fly_on(&mut self, flight: &mut Rehearsal, tally: &mut Tally) -> Result<bool, FlightError> {
        if !(tally.turned < TAU && tally.count < MOST_POINTS) {
            return Ok(false);
        }
        let (primary, now) = (flight.primary()?, flight.now());
        let state = flight.state(primary)?;
        if self.patches.last().is_none_or(|patch| patch.primary != primary) {
            if self.patches.len() == MOST_PATCHES {
                return Ok(false);
            }
            self.patches.push(Patch {
                primary,
                origins: Vec::new(),
                points: vec![(now, state)],
                marks: Vec::new(),
            });
            (tally.turned, tally.nearest) = (0.0, f64::INFINITY);
        }
        let (number, distance) = (self.patches.len() - 1, state.position.length());
        let patch = &mut self.patches[number];
        if distance < tally.nearest {
            let world = flight.view();
            let chain = core::iter::successors(Some(primary), |&body| world.primary(body))
                .take(MOST_PATCHES);
            let origins =
                chain.filter_map(|body| Some((body, world.relative(primary, body)?.position)));
            (tally.nearest, patch.origins) = (distance, origins.collect());
        }
        let (gm, speed) = (flight.gm(primary)?, state.velocity.length());
        let next = flight.properties(flight.ship)?.controls.plan.first().map(|it| it.start());
        let period = flight.conic(primary)?.period();
        let is_endless =
            period.or(flight.view().sphere_radius(primary)).is_none() && next.is_none();
        if is_endless && distance > ESCAPE[number.min(1)] * patch.points[0].1.position.length() {
            return Ok(false);
        }
        // A long wait for a manoeuvre is drawn as its first orbit and its last.
        let skip = next
            .zip(period)
            .map(|(next, period)| next - seconds(period))
            .filter(|&time| time > now);
        let is_round = tally.turned + BEND >= TAU;
        let step = BEND * (distance / speed).min((distance * distance * distance / gm).sqrt());
        patch.points.extend((patch.points[0].0 < now).then_some((now, state)));
        if is_round && next.is_some() {
            tally.turned = 0.0;
            if let Some(time) = skip {
                flight.fly_until(time, |event| {
                    matches!(event.kind, EventKind::SoiEnter | EventKind::SoiExit)
                })?;
                return Ok(true);
            }
        }
        let event =
            flight.fly_until(now + seconds(step).max(WorldTime::from_attos(1)), |_| true)?;
        let after = flight.state(primary)?;
        tally.turned += libm::atan2(
            state.position.cross(after.position).length(),
            state.position.dot(after.position),
        );
        tally.count += 1;
        let Some(event) = event else { return Ok(true) };
        match event.kind {
            EventKind::Impulse | EventKind::BurnEnd => tally.turned = 0.0,
            EventKind::SoiEnter | EventKind::SoiExit => patch.points.push((event.time, after)),
            EventKind::Periapsis | EventKind::Apoapsis => patch.marks.push(event),
            EventKind::Impact if event.other.as_ref().is_some_and(|other| other.0 == primary) => {
                patch.points.push((event.time, after));
                patch.marks.push(event);
                return Ok(false);
            }
            EventKind::ClosestApproach => {
                let gap = event.state.position;
                if self.approach.is_none_or(|it| gap.length() < it.places[0].distance(it.places[1]))
                {
                    self.approach = Some(Approach {
                        time: event.time,
                        patch: number,
                        places: [after.position, after.position - gap],
                    });
                }
            }
            _ => {}
        }
        Ok(true)
    }
}
